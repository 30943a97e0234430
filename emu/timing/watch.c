/* The pipeline's mechanisms, interpreted, with a note of each instruction's times and ports. */
#include "jit/interpreted.h"
#include "timing/mechanisms.h"
#include "timing/special.h"

void pipeline_watch(struct pipeline *pipeline, passage_list *passages)
{
    pipeline->passages = passages;
}

/* The cycles of each port that were idle in `earlier` and are not now. It catches up. */
static void count_bookings(struct passage *passage, struct port_table *earlier, const struct port_table *now)
{
    enum { STRETCH = 64 };
    for (size_t first = 0; first < PORT_TABLE_CYCLES; first += STRETCH) {
        if (memcmp(earlier->idle + first, now->idle + first, STRETCH * sizeof *now->idle) == 0)
            continue;
        for (size_t at = first; at < first + STRETCH; at++) {
            for (uint32_t taken = ports_reversed(earlier->idle[at] & ~now->idle[at]); taken;
                 taken &= taken - 1)
                passage->port_cycles[__builtin_ctz(taken)]++;
            earlier->idle[at] = now->idle[at];
        }
    }
}

void pipeline_interpret_watched(struct pipeline *pipeline)
{
    const struct plan *plan = pipeline->block->plan;
    struct run run = {pipeline->parameters, pipeline->width, .pipeline = pointer_to(pipeline)};
    struct port_table ports = pipeline->ports;
    begin_block(&run);
    for (const struct uop *uop = plan->uops; uop < plan->uops + plan->uop_count; uop++) {
        if (uop->place & UOP_BEGINS_INSTRUCTION)
            *array_push(pipeline->passages) =
                (struct passage){pipeline->block, .instruction = uop->instruction};
        struct passage *passage = &pipeline->passages->items[pipeline->passages->count - 1];
        const uint64_t *issued = as_pointer(run.waiting);
        uint64_t addressed = uop->flags & UOP_LOADS ? address_ready(&run, &uop->load, 0) : UINT64_MAX;
        if (uop->flags & UOP_SPECIAL)
            run_special_uop(&run, uop);
        else
            run_uop(&run, uop, uop->flags);
        count_bookings(passage, &ports, &pipeline->ports);

        passage->renamed = run.renamed;
        if (uop->cost || !passage->started)
            passage->started = MAX(MIN(addressed, *issued), run.renamed);
        passage->finished = MAX(run.finished, passage->started);
        passage->retired = MAX(pipeline_cycle(pipeline, time_beyond(run.retired, 1)), passage->finished);
    }
    end_block(&run, plan);
    pipeline->block++;
}
