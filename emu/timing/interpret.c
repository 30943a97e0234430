/* The pipeline's mechanisms, interpreted. */
#include "jit/interpreted.h"
#include "timing/mechanisms.h"
#include "timing/special.h"

void pipeline_interpret(struct pipeline *pipeline)
{
    const struct plan *plan = pipeline->block->plan;
    struct run run = {pipeline->parameters, pipeline->width, .pipeline = pointer_to(pipeline)};
    begin_block(&run);
    for (const struct uop *uop = plan->uops, *end = uop + plan->uop_count; uop < end; uop++) {
        if (likely(!(uop->flags & UOP_SPECIAL))) {
            run_uop(&run, uop, uop->flags);
            continue;
        }
        struct run copy = run; /* so that the usual path can keep its own in registers */
        run_special_uop(&copy, uop);
        run = copy;
    }
    end_block(&run, plan);
    pipeline->block++;
}
