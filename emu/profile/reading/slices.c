#include "profile/reading/slices.h"

#include <zlib.h>

#include "profile/reading/cursor.h"
#include "profile/reading/load.h"

enum { MAX_SLICES = 256, MAX_SLICE_ITEMS = 1 << 18 };

static bool read_code(struct slices *slices, struct profile *profile, struct error *error)
{
    struct cursor row =
        cursor_open(profile, "SELECT address, is_partial, instructions, bytes FROM slice_block ORDER BY id");
    while (cursor_next(&row)) {
        struct slice_code *code = array_push(&slices->code);
        uint32_t ids[MAX_BLOCK_INSTRUCTIONS];
        uint8_t bytes[MAX_BLOCK_INSTRUCTIONS * MAX_INSTRUCTION_BYTES];
        code->address = cursor_number(&row);
        code->is_partial = cursor_number(&row);
        size_t count = cursor_bytes(&row, ids, sizeof ids) / sizeof *ids,
               size = cursor_bytes(&row, bytes, sizeof bytes);
        array_add_all(&code->bytes, bytes, size);
        for (size_t i = 0; i < count; i++)
            cursor_expect(&row, (*array_push(&code->instructions) = ids[i] - 1) < profile->instructions.count,
                          "a slice has an unknown instruction");
    }
    return cursor_close(&row, error);
}

/* Takes the last four columns. */
static bool unpack(struct cursor *row, struct slice *slice)
{
    uint64_t blocks = cursor_number(row), accesses = cursor_number(row), transfers = cursor_number(row);
    if (!blocks || MAX(blocks, MAX(accesses, transfers)) > MAX_SLICE_ITEMS)
        return false;
    uLongf size = slice_stored_size(blocks, accesses, transfers), unpacked = size;
    uint8_t *packed = allocate(compressBound(size), 1), *plain = allocate(size, 1);
    bool is_whole =
        uncompress(plain, &unpacked, packed, cursor_bytes(row, packed, compressBound(size))) == Z_OK &&
        unpacked == size;

    uint64_t *words = allocate(blocks, sizeof *words);
    const uint8_t *at = planes_read(plain, words, blocks, sizeof *words);
    at = planes_read(at, array_extend(&slice->contexts, blocks), blocks, sizeof(uint32_t));
    at = planes_read(at, array_extend(&slice->accesses, accesses), accesses, sizeof(struct access_outcome));
    planes_read(at, array_extend(&slice->transfers, transfers), transfers, sizeof(struct transfer));
    for (size_t i = 0; i < blocks; i++)
        array_push(&slice->blocks)->word = words[i];
    free(words);
    free(packed);
    free(plain);
    return is_whole;
}

static bool read_outcomes(struct slices *slices, struct profile *profile, struct error *error)
{
    struct cursor row = cursor_open(profile,
                                    "SELECT stands_for, instructions, slots, blocks, accesses, transfers, "
                                    "outcomes FROM slice ORDER BY id LIMIT %d",
                                    MAX_SLICES);
    while (cursor_next(&row)) {
        struct profile_slice *read = array_push(&slices->all);
        read->stands_for = cursor_number(&row);
        read->instructions = cursor_number(&row);
        read->slots = cursor_number(&row);
        bool is_sound = unpack(&row, &read->slice) && read->instructions;
        array_each(block, &read->slice.blocks)
            is_sound &= block->block_id < slices->code.count;
        array_each(context, &read->slice.contexts)
            is_sound &= *context - 1 < profile->contexts.count;
        cursor_expect(&row, is_sound, "a slice cannot be read");
    }
    return cursor_close(&row, error);
}

bool slices_read(struct slices *slices, struct profile *profile, struct error *error)
{
    return profile->format == 1 || !(profile->events & TIME_EVENTS) ||
           (load_instructions(profile, error) && read_code(slices, profile, error) &&
            read_outcomes(slices, profile, error));
}

void slices_clear(struct slices *slices)
{
    array_each(code, &slices->code) {
        free(code->instructions.items);
        free(code->bytes.items);
    }
    array_each(read, &slices->all)
        slice_clear(&read->slice);
    free(slices->code.items);
    free(slices->all.items);
}
