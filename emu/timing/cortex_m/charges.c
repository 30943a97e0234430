#include "timing/cortex_m/charges.h"

#include "timing/cortex_m/pipeline.h"

/* In an IT block, a load or store is charged only when it happens. */
static struct plan *make_plan(const struct block *block)
{
    struct plan *plan = allocate(1, sizeof *plan + block->count * sizeof *plan->fixed);
    plan->fixed = (struct fixed_cost *)(plan + 1);
    for (uint32_t i = 0; i < block->count; i++) {
        const struct instruction *summary = &block->instructions[i];
        struct thumb_instruction in = thumb_decode(summary->bytes, summary->address, summary->mode);
        bool accesses = thumb_accesses_memory(&in) && !in.it;
        plan->fixed[i] = (struct fixed_cost){!mcu_may_vanish(&in),           1,
                                             accesses && !thumb_stores(&in), accesses && thumb_stores(&in),
                                             in.flow != FLOW_NEXT,           false};
    }
    return plan;
}

void charges_read(struct charge_reader *reader, const struct record *first, const struct record *end,
                  struct outcomes *outcomes)
{
    outcomes->blocks.count = outcomes->charges.count = 0;
    for (const struct record *record = first; record < end; record = record_after(record)) {
        if (record->kind != RECORD_BLOCK)
            continue;
        if (unlikely(record->block_id >= reader->plans.count))
            array_extend(&reader->plans, record->block_id + 1);
        struct plan **plan = &reader->plans.items[record->block_id];
        *plan = *plan ?: make_plan(record->block);
        struct charge *charges = array_reserve(&outcomes->charges, record->word_count + 1);
        for (size_t i = 0; i < record->word_count; i++)
            charges[i] = charge_of_word(record->words[i], outcomes->blocks.count);
        outcomes->charges.count += record->word_count;
        *array_append(&outcomes->blocks) = (struct block_outcome){*plan, .block_id = record->block_id};
    }
    memset(array_reserve(&outcomes->blocks, OUTCOME_LOOKAHEAD), 0,
           OUTCOME_LOOKAHEAD * sizeof *outcomes->blocks.items);
}

void charge_reader_clear(struct charge_reader *reader)
{
    array_each(plan, &reader->plans)
        free(*plan);
    free((void *)reader->plans.items);
}
