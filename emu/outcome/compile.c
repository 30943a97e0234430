/* The annotator's mechanisms, compiled for one block. */
#include "jit/compiled.h"
#include "outcome/mechanisms.h"

const void *annotator_compile(struct annotator *annotator, struct block_state *state)
{
    static const struct record no_block = {.block_id = NOT_A_BLOCK};
    struct run run = {annotator, .state = state};
    jit_begin(annotator->jit);
    begin_block(&run);
    access_data(&run);
    value next =
        plus(run.record, offsetof(struct record, words) + state->plan->access_count * sizeof(uint64_t));
    end_block(&run, next);

    next = choose(is_equal(next, get(CELL(annotator->end))), pointer_to(&no_block), next);
    value id = least(get(MEMBER(next, struct record, block_id)), get(CELL(annotator->last_routine)));
    go_to(get(cell_after(cell_at(get(CELL(annotator->routines.items)), sizeof(void *)), id, sizeof(void *))));
    return jit_finish(annotator->jit);
}
