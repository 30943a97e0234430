#include "sim/lane.h"

void lane_open(struct lane *lane, const struct model *model, event_set events)
{
    const struct parameters *parameters = model_parameters(model);
    lane->planner.model = model;
    lane->annotator = annotator_open(&lane->planner, parameters,
                                     (struct annotator_options){.classifies = events & MISS_CLASS_EVENTS});
    lane->pipeline = events & TIME_EVENTS ? pipeline_open(parameters, model_ports(model)->count) : NULL;
    lane->recorder =
        recorder_open((struct recorder_options){model_isa(model), events, &parameters->hierarchy});
}

static void clear_slot(struct lane *lane, size_t slot)
{
    outcomes_clear(&lane->outcomes[slot]);
    timed_batch_clear(&lane->timed[slot]);
}

void lane_close(struct lane *lane)
{
    recorder_close(lane->recorder);
    pipeline_close(lane->pipeline);
    annotator_close(lane->annotator);
    planner_release(&lane->planner);
    for (size_t slot = 0; slot < RING_SLOTS; slot++)
        clear_slot(lane, slot);
}

void lane_annotate(void *context, const struct batch *batch, size_t slot)
{
    struct lane *lane = context;
    annotator_read(lane->annotator, batch_first(batch), batch->end, &lane->outcomes[slot]);
}

static bool times(const struct lane *lane, const struct batch *batch)
{
    return lane->pipeline && batch->is_timed;
}

void lane_time(void *context, const struct batch *batch, size_t slot)
{
    struct lane *lane = context;
    if (times(lane, batch))
        pipeline_run(lane->pipeline, &lane->outcomes[slot], &lane->timed[slot]);
}

void lane_record(void *context, const struct batch *batch, size_t slot)
{
    struct lane *lane = context;
    recorder_read(lane->recorder, batch_first(batch), batch->end, &lane->outcomes[slot],
                  times(lane, batch) ? &lane->timed[slot] : NULL);
    if (lane->outcomes[slot].accesses.count > 4 * BATCH_WORDS) /* after a long string */
        clear_slot(lane, slot);
}

uint64_t lane_cycles(const struct lane *lane, uint64_t instructions)
{
    if (!lane->pipeline)
        return instructions;
    return recorder_total(lane->recorder, EVENT_CYCLES) / model_parameters(lane->planner.model)->core.width +
           instructions - recorder_total(lane->recorder, EVENT_INSTRUCTIONS);
}
