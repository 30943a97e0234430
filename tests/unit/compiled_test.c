/* Compiled mechanisms against interpreted ones, on seeded random traces of random code, for every model. */
#include "base/hash.h"
#include "base/text.h"
#include "outcome/internal.h"
#include "rig.h"
#include "test.h"
#include "timing/internal.h"

enum { BLOCKS = 60, BATCHES = 40, RECORDS_IN_BATCH = 600, MOST_INSTRUCTIONS = 24 };

static uint64_t seed;

static uint64_t below(uint64_t limit)
{
    return random_next(&seed) % limit;
}

/* Whatever random bytes decode to, with or without a branch. */
static struct instruction random_instruction(struct decoder *decoder, uint64_t address, bool branches)
{
    for (;;) {
        uint64_t bytes[] = {random_next(&seed), random_next(&seed)};
        struct instruction instruction;
        if (decoder_decode(decoder, (uint8_t *)bytes, sizeof bytes, address, &instruction) &&
            (branches ? flow_is_branch(instruction.flow) : instruction.flow == FLOW_NEXT) &&
            (instruction.operation < OP_STRING || below(10) == 0))
            return instruction;
    }
}

static void make_blocks(struct rig *rig)
{
    for (uint32_t id = 0; id < BLOCKS; id++) {
        uint32_t count = 1 + below(1 + below(MOST_INSTRUCTIONS));
        struct block *block = allocate(1, sizeof *block + count * sizeof *block->instructions);
        *block = (struct block){id, .count = count};
        uint64_t address = RIG_CODE + id * 4096 + 4 * below(32);
        for (uint32_t i = 0; i < count; address = instruction_end(&block->instructions[i++]))
            block->instructions[i] = random_instruction(rig->decoder, address, i + 1 == count && below(8));
        *array_push(&rig->blocks) = block;
    }
}

/* Mostly among a few words, so that loads meet stores; sometimes in a stream, or anywhere. */
static uint64_t random_address(void)
{
    static uint64_t stream;
    uint64_t kind = below(100);
    return RIG_DATA + (kind < 60   ? 8 * below(12)
                       : kind < 80 ? below(3) * 4096 + below(256)
                       : kind < 97 ? stream += 24
                                   : below(1 << 28));
}

/* Some branches always go one way, some take turns, and some are random. */
static struct record *add_record(struct record *record, const struct block *block, uint64_t serial)
{
    const struct instruction *last = &block->instructions[block->count - 1];
    bool falls_through = last->flow == FLOW_NEXT ||
                         (last->flow == FLOW_BRANCH && (block->id % 3 ? serial & block->id : below(2)) & 1);
    uint64_t next = falls_through ? instruction_end(last) : last->target ?: RIG_CODE + 64 * below(2);
    *record = (struct record){RECORD_BLOCK, 0, block->id, block, next, 0};
    for (const struct instruction *instruction = block->instructions; instruction <= last; instruction++) {
        for (size_t i = 0; i < instruction->access_count; i++) {
            if (instruction->accesses[i].spans)
                record->words[record->word_count++] = 1;
            record->words[record->word_count++] = random_address();
            if (instruction->accesses[i].spans)
                record->words[record->word_count++] = 1 + below(300);
        }
    }
    return (struct record *)record_after(record);
}

static const struct record *make_batch(const struct rig *rig, struct record *record)
{
    size_t id = 0;
    for (uint64_t i = 0; i < RECORDS_IN_BATCH; i++) {
        id = below(3) ? id : below(BLOCKS);
        record = add_record(record, rig->blocks.items[id], i);
    }
    return record;
}

static void assert_same_charges(const struct charge *a, const struct charge *b, size_t count)
{
    for (; count > 0; count--, a++, b++) {
        assert_int_equal(a->block, b->block);
        assert_int_equal(a->instruction, b->instruction);
        assert_int_equal(a->event, b->event);
        assert_int_equal(a->amount, b->amount);
    }
}

static void run_both(struct rig *rigs[2], const struct record *first, const struct record *end)
{
    for (int i = 0; i < 2; i++) {
        annotator_read(rigs[i]->annotator, first, end, &rigs[i]->outcomes);
        pipeline_run(rigs[i]->pipeline, &rigs[i]->outcomes, &rigs[i]->timed);
    }
    const struct rig *a = rigs[0], *b = rigs[1];
    assert_int_equal(a->outcomes.charges.count, b->outcomes.charges.count);
    assert_same_charges(a->outcomes.charges.items, b->outcomes.charges.items, a->outcomes.charges.count);
    assert_int_equal(a->timed.stalls.count, b->timed.stalls.count);
    assert_same_charges(a->timed.stalls.items, b->timed.stalls.items, a->timed.stalls.count);
    assert_int_equal(pipeline_slots(a->pipeline), pipeline_slots(b->pipeline));
}

/* Or else the comparison would prove nothing. A rare block needs more registers than the host has. */
static void assert_plain_blocks_were_compiled(const struct rig *rig)
{
    const struct annotator *annotator = rig->annotator;
    size_t plain = 0, compiled = 0;
    for (size_t id = 0; id < BLOCKS; id++) {
        plain += annotator->blocks.items[id]->plan->is_plain;
        compiled += annotator->routines.items[id] != jit_exit(annotator->jit) &&
                    pipeline_has_compiled(rig->pipeline, id);
    }
    assert_in_range(plain, BLOCKS / 3, compiled + 2);
}

static void compare(const char *choice)
{
    struct rig *rigs[] = {rig_open(choice), rig_open_compiling(choice)};
    struct record *first =
        allocate(RECORDS_IN_BATCH, sizeof *first + 6 * MOST_INSTRUCTIONS * sizeof(uint64_t));
    make_blocks(rigs[0]);
    for (int batch = 0; batch < BATCHES; batch++)
        run_both(rigs, first, make_batch(rigs[0], first));
    assert_plain_blocks_were_compiled(rigs[1]);
    free(first);
    rig_close(rigs[1]);
    rig_close(rigs[0]);
}

TEST(compiled_blocks_have_the_same_stalls_and_misses_as_interpreted_ones)
{
    static const char *const settings[] = {"", ";core.width=7;core.reorder_buffer=9;l1d.policy=fifo",
                                           ";core.in_order=yes;frontend.loop_buffer=40"};
    struct jit *jit = jit_open(NULL);
    if (!jit)
        skip();
    jit_close(jit);
    char *model;
    for (size_t i = 0; (model = model_builtin_name(i)); i++) {
        struct model *opened =
            model_open(&(struct model_request){model, .isa = ISA_COUNT}, &(struct error){0});
        for (size_t j = 0; j < COUNT_OF(settings) && !model_is_microcontroller(opened); j++) {
            char *choice = text_format("%s%s", model, settings[j]);
            compare(choice);
            free(choice);
        }
        model_close(opened);
        free(model);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(compiled_blocks_have_the_same_stalls_and_misses_as_interpreted_ones),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
