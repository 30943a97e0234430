#include "sim/lane.h"

void lane_open(struct lane *lane, const struct model *model, struct lane_options options)
{
    const struct parameters *parameters = model_parameters(model);
    bool is_timed = options.events & TIME_EVENTS;
    lane->planner.model = model;
    lane->clock = options.clock;
    lane->annotator =
        annotator_open(&lane->planner, parameters,
                       (struct annotator_options){is_timed, options.compiles,
                                                  .classifies = options.events & MISS_CLASS_EVENTS});
    lane->code = is_timed && options.compiles ? pipeline_code_open() : NULL;
    lane->timer_count = is_timed ? MAX(2, MIN(options.timers, MAX_TIMERS)) : 0;
    for (size_t i = 0; i < lane->timer_count; i++)
        lane->timers[i] = (struct timer){
            lane, pipeline_open(parameters, model_ports(model)->count, lane->code), .chunk = i};
    lane->recorder =
        recorder_open((struct recorder_options){model_isa(model), options.events, &parameters->hierarchy});
}

static void clear_slot(struct lane *lane, size_t slot)
{
    outcomes_clear(&lane->outcomes[slot]);
    timed_batch_clear(&lane->timed[slot]);
}

void lane_close(struct lane *lane)
{
    recorder_close(lane->recorder);
    for (struct timer *timer = lane->timers; timer < lane->timers + lane->timer_count; timer++) {
        pipeline_close(timer->pipeline);
        timed_batch_clear(&timer->warming);
    }
    pipeline_code_close(lane->code);
    annotator_close(lane->annotator);
    planner_release(&lane->planner);
    for (size_t slot = 0; slot < MAX_RING_SLOTS; slot++)
        clear_slot(lane, slot);
}

void lane_annotate(void *context, const struct batch *batch, size_t slot)
{
    struct lane *lane = context;
    uint64_t start = stage_clock_start(lane->clock);
    (batch->treatment == TREAT_SKIM ? annotator_skim : annotator_read)(lane->annotator, batch_first(batch),
                                                                       batch->end, &lane->outcomes[slot]);
    stage_clock_stop(lane->clock, STAGE_ANNOTATOR, start);
}

static bool times(const struct lane *lane, const struct batch *batch)
{
    return lane->timer_count && batch->treatment == TREAT_TIME;
}

void lane_time(void *context, const struct batch *batch, size_t slot)
{
    struct timer *timer = context;
    struct lane *lane = timer->lane;
    if (!times(lane, batch))
        return;
    uint64_t start = stage_clock_start(lane->clock);
    if (batch->chunk > timer->chunk) {
        timer->chunk += lane->timer_count;
        pipeline_reset(timer->pipeline);
    }
    if (batch->chunk == timer->chunk)
        pipeline_run(timer->pipeline, &lane->outcomes[slot], &lane->timed[slot]);
    else if (batch->ends_chunk && batch->chunk + 1 == timer->chunk)
        pipeline_run(timer->pipeline, &lane->outcomes[slot], &timer->warming);
    stage_clock_stop(lane->clock, STAGE_PIPELINE, start);
}

void lane_record(void *context, const struct batch *batch, size_t slot)
{
    struct lane *lane = context;
    if (batch->treatment == TREAT_SKIM && !batch->has_events)
        return;
    uint64_t start = stage_clock_start(lane->clock);
    recorder_read(lane->recorder, batch_first(batch), batch->end, &lane->outcomes[slot],
                  times(lane, batch) ? &lane->timed[slot] : NULL);
    if (lane->outcomes[slot].accesses.count > 4 * BATCH_WORDS) /* after a long string */
        clear_slot(lane, slot);
    stage_clock_stop(lane->clock, STAGE_RECORDER, start);
}

uint64_t lane_cycles(const struct lane *lane, uint64_t instructions)
{
    if (!lane->timer_count)
        return instructions;
    return recorder_total(lane->recorder, EVENT_CYCLES) / model_parameters(lane->planner.model)->core.width +
           instructions - recorder_total(lane->recorder, EVENT_INSTRUCTIONS);
}
