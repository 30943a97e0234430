/* The pipeline's mechanisms, compiled for one block. The code serves any pipeline of the same model. */
#include "jit/compiled.h"
#include "timing/mechanisms.h"

static value routine_for(struct run *run, value block)
{
    value id = get(MEMBER(block, struct block_outcome, block_id));
    return get(cell_after(cell_at(get(OWN(routines.items)), sizeof(void *)), id, sizeof(void *)));
}

const void *pipeline_compile(const struct pipeline *pipeline, struct jit *jit, const struct plan *plan)
{
    struct run *run = &(struct run){pipeline->parameters, pipeline->width, .pipeline = ROUTINE_STATE};
    jit_begin(jit);
    begin_block(run);
    for (const struct uop *uop = plan->uops; uop < plan->uops + plan->uop_count; uop++) {
        if (uop->flags & UOP_PIECES)
            run_uop_of_pieces(run, uop);
        else
            run_uop(run, uop, uop->flags);
    }
    end_block(run, plan);

    value next = plus(get(OWN(block)), sizeof(struct block_outcome));
    set(OWN(block), next);
    value routine = routine_for(run, next);
    go_to(choose(is_equal(next, get(OWN(stop))), pointer_to(jit_exit(jit)), routine));
    return jit_finish(jit);
}
