#include "sim/lane.h"

static struct pipeline *open_pipeline(const struct lane *lane)
{
    const struct model *model = lane->planner.model;
    return pipeline_open(model_parameters(model), model_ports(model)->count, lane->code);
}

void lane_open(struct lane *lane, const struct model *model, struct lane_options options)
{
    const struct parameters *parameters = model_parameters(model);
    bool is_timed = options.events & TIME_EVENTS;
    lane->planner.model = model;
    lane->clock = options.clock;
    lane->recorder = recorder_open((struct recorder_options){
        model_isa(model), options.events, &parameters->hierarchy, parameters->core.width, options.cores});
    if (model_is_microcontroller(model))
        return;
    lane->annotator =
        annotator_open(&lane->planner, parameters,
                       (struct annotator_options){is_timed, options.compiles,
                                                  .classifies = options.events & MISS_CLASS_EVENTS,
                                                  .has_cores = options.cores > 1});
    lane->code = is_timed && options.compiles ? pipeline_code_open() : NULL;
    lane->interconnect = options.cores > 1 ? interconnect_open(&parameters->hierarchy) : NULL;
    lane->timer_count = !is_timed || lane->interconnect ? is_timed : MAX(2, MIN(options.timers, MAX_TIMERS));
    for (size_t i = 0; i < lane->timer_count; i++)
        lane->timers[i] = (struct timer){lane, lane->interconnect ? NULL : open_pipeline(lane), .chunk = i};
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
    for (unsigned core = 0; core < MAX_CORES; core++)
        pipeline_close(lane->cores[core]);
    interconnect_close(lane->interconnect);
    pipeline_code_close(lane->code);
    annotator_close(lane->annotator);
    charge_reader_clear(&lane->charges);
    planner_release(&lane->planner);
    for (size_t slot = 0; slot < MAX_RING_SLOTS; slot++)
        clear_slot(lane, slot);
}

void lane_annotate(void *context, const struct batch *batch, size_t slot)
{
    struct lane *lane = context;
    uint64_t start = stage_clock_start(lane->clock);
    if (!lane->annotator)
        charges_read(&lane->charges, batch_first(batch), batch->end, &lane->outcomes[slot]);
    else
        (batch->treatment == TREAT_SKIM ? annotator_skim : annotator_read)(
            annotator_of_core(lane->annotator, batch->core), batch_first(batch), batch->end,
            &lane->outcomes[slot]);
    stage_clock_stop(lane->clock, STAGE_ANNOTATOR, start);
}

static bool times(const struct lane *lane, const struct batch *batch)
{
    return lane->timer_count && batch->treatment == TREAT_TIME;
}

static void time_on_core(struct lane *lane, const struct batch *batch, size_t slot)
{
    struct pipeline **pipeline = &lane->cores[batch->core];
    if (!*pipeline || batch->turn_start)
        pipeline_join(*pipeline = *pipeline ?: open_pipeline(lane), lane->interconnect, batch->turn_start);
    pipeline_run(*pipeline, &lane->outcomes[slot], &lane->timed[slot]);
}

static void time_in_chunk(struct timer *timer, const struct batch *batch, size_t slot)
{
    struct lane *lane = timer->lane;
    if (batch->chunk > timer->chunk) {
        timer->chunk += lane->timer_count;
        pipeline_reset(timer->pipeline);
    }
    if (batch->chunk == timer->chunk)
        pipeline_run(timer->pipeline, &lane->outcomes[slot], &lane->timed[slot]);
    else if (batch->ends_chunk && batch->chunk + 1 == timer->chunk)
        pipeline_run(timer->pipeline, &lane->outcomes[slot], &timer->warming);
}

void lane_time(void *context, const struct batch *batch, size_t slot)
{
    struct timer *timer = context;
    struct lane *lane = timer->lane;
    if (!times(lane, batch))
        return;
    uint64_t start = stage_clock_start(lane->clock);
    if (lane->interconnect)
        time_on_core(lane, batch, slot);
    else
        time_in_chunk(timer, batch, slot);
    stage_clock_stop(lane->clock, STAGE_PIPELINE, start);
}

void lane_record(void *context, const struct batch *batch, size_t slot)
{
    struct lane *lane = context;
    if (batch->treatment == TREAT_SKIM && !batch->has_events)
        return;
    uint64_t start = stage_clock_start(lane->clock);
    recorder_read(lane->recorder, batch_first(batch), batch->end, batch->to - batch->from,
                  &lane->outcomes[slot], times(lane, batch) ? &lane->timed[slot] : NULL);
    if (lane->outcomes[slot].accesses.count > 4 * BATCH_WORDS) /* after a long string */
        clear_slot(lane, slot);
    stage_clock_stop(lane->clock, STAGE_RECORDER, start);
}

uint64_t lane_cycles(const struct lane *lane, uint64_t instructions)
{
    if (!lane->timer_count)
        return instructions;
    return recorder_whole_cycles(lane->recorder) + instructions -
           recorder_total(lane->recorder, EVENT_INSTRUCTIONS);
}
