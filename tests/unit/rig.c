#include "rig.h"

#include "base/text.h"
#include "test.h"

struct model *open_model(const char *choice, struct error *error)
{
    char *copy = text_copy(choice), *rest = copy;
    const char *settings[16];
    struct model_request request = {strsep(&rest, ";"), ISA_COUNT, settings, 0};
    while (rest)
        settings[request.setting_count++] = strsep(&rest, ";");
    struct model *model = model_open(&request, error);
    free(copy);
    return model;
}

static struct rig *open_rig(const char *choice, bool compiles)
{
    struct rig *rig = NEW(struct rig);
    struct error error;
    rig->model = open_model(choice, &error);
    if (!rig->model)
        fail_msg("%s", error.message);
    rig->planner.model = rig->model;
    rig->annotator = annotator_open(&rig->planner, model_parameters(rig->model),
                                    (struct annotator_options){.is_timed = true, .compiles = compiles});
    rig->code = compiles ? pipeline_code_open() : NULL;
    rig->pipeline = pipeline_open(model_parameters(rig->model), model_ports(rig->model)->count, rig->code);
    rig->decoder = decoder_open(model_isa(rig->model));
    return rig;
}

struct rig *rig_open(const char *choice)
{
    return open_rig(choice, false);
}

struct rig *rig_open_compiling(const char *choice)
{
    return open_rig(choice, true);
}

void rig_close(struct rig *rig)
{
    pipeline_close(rig->pipeline);
    pipeline_code_close(rig->code);
    annotator_close(rig->annotator);
    planner_release(&rig->planner);
    outcomes_clear(&rig->outcomes);
    timed_batch_clear(&rig->timed);
    decoder_close(rig->decoder);
    model_close(rig->model);
    array_each(block, &rig->blocks)
        free(*block);
    free(rig->blocks.items);
    free(rig);
}

static struct loop decode_loop(struct rig *rig, uint64_t address, const char *hex, enum loop_shape shape)
{
    uint8_t code[1024];
    size_t size = 0;
    for (; *hex; hex += 2 + (hex[2] == ' '))
        code[size++] = strtoul((char[]){hex[0], hex[1], '\0'}, NULL, 16);
    struct loop loop = {.shape = shape};
    struct error error;
    if (!loop_append(&loop, rig->decoder, code, size, address, &error))
        fail_msg("%s", error.message);
    return loop;
}

const struct block *rig_block(struct rig *rig, uint64_t address, const char *hex)
{
    struct loop loop = decode_loop(rig, address, hex, LOOP_CLOSED);
    size_t size = loop.body.count * sizeof *loop.body.items;
    struct block *block = allocate(1, sizeof *block + size);
    block->id = rig->blocks.count;
    block->count = loop.body.count;
    memcpy(block->instructions, loop.body.items, size);
    loop_release(&loop);
    return *array_push(&rig->blocks) = block;
}

static void count(struct rig *rig, uint32_t instruction, enum event event, uint64_t amount)
{
    rig->totals[event] += amount;
    rig->totals[EVENT_CYCLES] += event_is_cause(event) ? amount : 0;
    if (instruction < RIG_INSTRUCTIONS)
        rig->owned[instruction][event] += amount;
}

static void count_charge(struct rig *rig, const struct block *block, const struct charge *charge)
{
    assert_in_range(charge->instruction, 0, block->count - 1);
    count(rig, charge->instruction, charge->event, charge->amount);
}

void rig_emit(struct rig *rig, enum record_kind kind, struct trace_event event)
{
    struct record *record = allocate(1, sizeof *record + sizeof event);
    *record = (struct record){kind, sizeof event / sizeof *record->words, .block_id = NOT_A_BLOCK};
    memcpy(record->words, &event, sizeof event);
    annotator_read(rig->annotator, record, record_after(record), &rig->outcomes);
    free(record);
}

void rig_run_words(struct rig *rig, const struct block *block, uint64_t next, const uint64_t *words,
                   size_t word_count)
{
    struct record *record = allocate(1, sizeof *record + word_count * sizeof *words);
    *record = (struct record){RECORD_BLOCK, word_count, block->id, block, next, 0};
    if (!next)
        record->next = instruction_end(&block->instructions[block->count - 1]);
    memcpy(record->words, words, word_count * sizeof *words);

    uint64_t before = pipeline_slots(rig->pipeline) - rig->totals[EVENT_CYCLES];
    annotator_read(rig->annotator, record, record_after(record), &rig->outcomes);
    pipeline_run(rig->pipeline, &rig->outcomes, &rig->timed);
    array_each(charge, &rig->outcomes.charges)
        count_charge(rig, block, charge);
    array_each(charge, &rig->timed.stalls)
        count_charge(rig, block, charge);
    const struct fixed_cost *fixed = rig->outcomes.blocks.items->plan->fixed;
    for (uint32_t i = 0; i < block->count; i++) {
        count(rig, i, EVENT_RETIRING, fixed[i].retiring);
        count(rig, i, EVENT_LOADS, fixed[i].loads);
        count(rig, i, EVENT_STORES, fixed[i].stores);
        count(rig, i, EVENT_BRANCHES, fixed[i].branches);
    }
    /* So every test also checks that each slot has exactly one owner. */
    assert_int_equal(pipeline_slots(rig->pipeline), before + rig->totals[EVENT_CYCLES]);
    free(record);
}

void rig_reset(struct rig *rig)
{
    memset(rig->totals, 0, sizeof rig->totals);
    memset(rig->owned, 0, sizeof rig->owned);
}

double rig_cycles(const struct rig *rig, enum event event)
{
    return (double)rig->totals[event] / model_parameters(rig->model)->core.width;
}

struct loop_analysis analyse_hex(const char *choice, const char *hex, enum loop_shape shape)
{
    struct rig *rig = rig_open(choice);
    struct loop loop = decode_loop(rig, RIG_CODE, hex, shape);
    struct loop_analysis analysis;
    struct error error;
    if (!loop_analyse(rig->model, &loop, &analysis, &error))
        fail_msg("%s", error.message);
    loop_release(&loop);
    rig_close(rig);
    return analysis;
}

double unrolled_cycles(const char *choice, const char *hex)
{
    return (double)analyse_hex(choice, hex, LOOP_UNROLLED).millicycles / MILLICYCLES;
}

double loop_cycles(const char *choice, const char *hex)
{
    return (double)analyse_hex(choice, hex, LOOP_CLOSED).millicycles / MILLICYCLES;
}
