/* The tables of slices.sql. */
#include <zlib.h>

#include "profile/writing/internal.h"

struct block_numbers {
    struct inserter *row;
    struct map of_costs; /* from 1 */
};

static uint32_t number_of(struct block_numbers *numbers, const struct block_costs *costs)
{
    uintptr_t number = (uintptr_t)map_get(&numbers->of_costs, costs->id);
    if (number)
        return number;
    map_put(&numbers->of_costs, costs->id, (void *)(number = numbers->of_costs.count + 1));

    uint32_t ids[MAX_BLOCK_INSTRUCTIONS], count = 0;
    uint8_t bytes[MAX_BLOCK_INSTRUCTIONS * MAX_INSTRUCTION_BYTES], *end = bytes;
    for (const struct block_costs *part = costs; part; part = part->rest)
        for (unsigned i = 0; i < part->count; i++, count++) {
            const struct instruction *instruction = &costs->block->instructions[count];
            ids[count] = part->infos[i]->id;
            end = mempcpy(end, instruction->bytes, instruction->length);
        }
    put_number(numbers->row, number);
    put_number(numbers->row, costs->block->instructions[0].address);
    put_number(numbers->row, costs->is_partial);
    put_bytes(numbers->row, ids, count * sizeof *ids);
    put_bytes(numbers->row, bytes, end - bytes);
    return number;
}

/* That of a load with no earlier store is noise. */
static void drop_distances(struct slice *slice)
{
    struct outcome_cursor cursor = {slice->accesses.items, slice->transfers.items};
    array_each(block, &slice->blocks) {
        outcome_cursor_pass_fetches(&cursor, block);
        for (const struct plan_access *access = block->plan->accesses;
             access < block->plan->accesses + block->plan->access_count; access++) {
            if (access->kind == ACCESS_READ && !access->spans &&
                cursor.access->stores_since == NO_EARLIER_STORE)
                slice->accesses.items[cursor.access - slice->accesses.items].distance = 0;
            outcome_cursor_pass(&cursor, access);
        }
    }
}

static void put_outcomes(struct inserter *row, struct sample *sample, struct block_numbers *numbers)
{
    struct slice *slice = &sample->slice;
    uint64_t *words = allocate(slice->blocks.count, sizeof *words);
    for (size_t i = 0; i < slice->blocks.count; i++) {
        slice->blocks.items[i].block_id = number_of(numbers, sample->costs.items[i]) - 1;
        words[i] = slice->blocks.items[i].word;
    }
    drop_distances(slice);

    uLongf size = slice_stored_size(slice->blocks.count, slice->accesses.count, slice->transfers.count),
           packed_size = compressBound(size);
    uint8_t *plain = allocate(size, 1), *packed = allocate(packed_size, 1);
    uint8_t *end = planes_write(plain, words, slice->blocks.count, sizeof *words);
    end = planes_write(end, slice->contexts.items, slice->contexts.count, sizeof(uint32_t));
    end = planes_write(end, slice->accesses.items, slice->accesses.count, sizeof(struct access_outcome));
    planes_write(end, slice->transfers.items, slice->transfers.count, sizeof(struct transfer));
    if (compress2(packed, &packed_size, plain, size, Z_BEST_SPEED) != Z_OK)
        out_of_memory();
    put_bytes(row, packed, packed_size);
    free(packed);
    free(plain);
    free(words);
}

void write_slices(struct writer *writer)
{
    struct block_numbers numbers = {.row = database_inserter(writer->database, "slice_block")};
    struct inserter *row = database_inserter(writer->database, "slice");
    array_each(sample, &writer->recorder->sampler.kept) {
        put_null(row);
        put_number(row, sample->stratum->instructions / sample->stratum->kept);
        put_number(row, sample->instructions);
        put_number(row, sample->slots);
        put_number(row, sample->slice.blocks.count);
        put_number(row, sample->slice.accesses.count);
        put_number(row, sample->slice.transfers.count);
        put_outcomes(row, sample, &numbers);
    }
    map_clear(&numbers.of_costs);
}
