#include "sim/simulation.h"

#include <sched.h>

#include "base/text.h"
#include "sim/interruption.h"
#include "sim/lane.h"
#include "sim/probes.h"
#include "sim/progress.h"
#include "sim/request.h"
#include "sim/run_warnings.h"
#include "sim/saving.h"
#include "sim/turns.h"
#include "timing/cortex_m/pipeline.h"

struct simulation {
    const struct simulation_request *request;
    struct lane *lanes; /* one for each target */
    struct ring *ring;
    struct feed feed;
    struct visits visits;
    struct turn_taking turns;
    struct probes *probes;
    char **environment;
    const struct platform *platform;
    void *platform_state;
    struct progress progress;
    struct stage_clock *clock; /* or NULL */
};

/* Then every instruction is timed as it runs, even one that is skipped. */
static bool is_microcontroller(const struct simulation_request *request)
{
    return model_is_microcontroller(request->targets->model);
}

/* The recorders share their images, so they are one reader between them. */
static void record_in_every_lane(void *context, const struct batch *batch, size_t slot)
{
    const struct simulation *simulation = context;
    for (size_t i = 0; i < simulation->request->target_count; i++)
        lane_record(&simulation->lanes[i], batch, slot);
}

/* The ways in which the later stages affect the engine. */

static uint64_t read_cycles(void *context)
{
    struct simulation *simulation = context;
    if (simulation->request->stopwatch)
        return simulation->feed.trace.instructions;
    if (!simulation->request->options->untimed)
        feed_sync(&simulation->feed);
    return lane_cycles(simulation->lanes, simulation->feed.trace.instructions);
}

static struct residence read_residence(void *context, unsigned space, uint64_t start, uint64_t end)
{
    struct simulation *simulation = context;
    if (simulation->request->stopwatch) /* The answer would hang on how far the skipping has got. */
        return (struct residence){0};
    feed_sync(&simulation->feed);
    const struct page_table *table = annotator_page_table(simulation->lanes->annotator, space);
    return (struct residence){page_table_count(table, start, end), table->most_resident};
}

/* What is skipped gives no word of bounces, so its turns are of a middling length. */
static uint64_t begin_turn(void *context, unsigned core, uint64_t cycle)
{
    enum { SKIPPED_TURN = 2000 };
    struct simulation *simulation = context;
    struct feed *feed = &simulation->feed;
    feed_sync(feed);
    const struct lane *lane = simulation->lanes;
    struct turn_work work = {feed->trace.instructions, lane_cycles(lane, feed->trace.instructions),
                             recorder_total(lane->recorder, EVENT_STALL_MEMORY) /
                                 model_parameters(lane->planner.model)->core.width};
    uint64_t length = turns_begin(&simulation->turns,
                                  (struct turn_start){core, cycle, work, annotator_bounces(lane->annotator)});
    feed_begin_turn(feed, core, cycle);
    trace_emit(&feed->trace, RECORD_CORE, (struct trace_event){.length = cycle - work.cycles, .value = core});
    return feed->is_skipping ? SKIPPED_TURN : length;
}

static void tick(void *context)
{
    struct simulation *simulation = context;
    if (!progress_is_due(&simulation->progress))
        return;
    feed_sync(&simulation->feed);
    char *function = simulation->feed.is_skipping ? text_copy("code that is skipped")
                                                  : recorder_describe_running(simulation->lanes->recorder);
    progress_show(&simulation->progress, simulation->feed.trace.instructions, function);
    free(function);
}

static void code_mapped(void *context, struct processor *processor, const struct code_mapping *code)
{
    const struct simulation *simulation = context;
    probes_code_mapped(simulation->probes, processor, code);
}

static void clock_read(void *context, struct processor *processor, clockid_t clock, uint64_t time)
{
    const struct simulation *simulation = context;
    stopwatch_note(simulation->request->stopwatch, processor, clock, time);
}

static void visits_finished(void *context)
{
    const struct simulation *simulation = context;
    simulation->platform->stop(simulation->platform_state);
}

static void visits_cooled(void *context)
{
    const struct simulation *simulation = context;
    if (simulation->platform->empty_caches)
        simulation->platform->empty_caches(simulation->platform_state);
}

unsigned simulation_host_cores(void)
{
    cpu_set_t cores;
    return sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : 2;
}

static event_set events_for(const struct run_options *options, const struct model *model)
{
    if (model_is_microcontroller(model))
        return MCU_EVENTS;
    return PROFILE_EVENTS & ~(options->untimed ? TIME_EVENTS : 0) &
           ~(options->explain ? 0 : MISS_CLASS_EVENTS) &
           ~(options->cores ? 0 : EVENT_BIT(EVENT_COHERENCE_MISSES));
}

/* With few threads, the stages themselves keep all busy. Past that, the ring holds a chunk for each further
 * one. */
static void open_ring(struct simulation *simulation)
{
    enum { SERIAL_STAGES = 3, CHUNK_BATCHES = 40 };
    const struct simulation_request *request = simulation->request;
    const struct run_options *options = request->options;
    size_t lanes = request->target_count;
    size_t threads =
        MIN(options->host_threads ?: simulation_host_cores(), SERIAL_STAGES + MAX(MAX_TIMERS, 2 * lanes));
    size_t timers = (threads - 1) / lanes;
    bool runs_chunks_together = threads > 2 * lanes && !options->untimed && options->cores <= 1;
    simulation->ring =
        ring_open(threads - 1, runs_chunks_together ? timers * CHUNK_BATCHES : USUAL_RING_SLOTS);

    unsigned stage = 0;
    for (struct lane *lane = simulation->lanes; lane < simulation->lanes + lanes; lane++) {
        lane_open(lane, request->targets[lane - simulation->lanes].model,
                  (struct lane_options){events_for(options, request->targets->model), MAX(options->cores, 1),
                                        timers, !options->interpret, simulation->clock});
        ring_add_reader(simulation->ring, stage++, lane_annotate, lane);
        for (size_t i = 0; i < lane->timer_count; i++)
            ring_add_reader(simulation->ring, stage, lane_time, &lane->timers[i]);
        stage += lane->timer_count > 0;
    }
    ring_add_reader(simulation->ring, stage, record_in_every_lane, simulation);
}

static void open_stages(struct simulation *simulation)
{
    const struct run_options *options = simulation->request->options;
    struct stopwatch *stopwatch = simulation->request->stopwatch;
    simulation->lanes = allocate(simulation->request->target_count, sizeof *simulation->lanes);
    open_ring(simulation);
    feed_open(&simulation->feed, simulation->ring,
              is_microcontroller(simulation->request) ? 0 : run_options_warm_up(options),
              options->one_chunk || options->cores > 1 || is_microcontroller(simulation->request)
                  ? ENDLESS_CHUNK
                  : CHUNK_INSTRUCTIONS);
    simulation->turns =
        (struct turn_taking){model_parameters(simulation->request->targets->model)->hierarchy.coherence.hold,
                             .random = options->seed};
    visits_open(&simulation->visits, &simulation->feed,
                (struct visits_options){options->cold, options->measure, stopwatch != NULL, options->visits,
                                        visits_finished, visits_cooled, simulation});
    if (stopwatch)
        stopwatch_start(stopwatch, &simulation->visits);
}

static bool open_platform(struct simulation *simulation, struct error *error)
{
    const struct simulation_request *request = simulation->request;
    const struct run_options *options = request->options;
    simulation->probes = probes_open(&simulation->visits, options, request->program->sysroot, error);
    if (!simulation->probes)
        return false;

    simulation->environment = allocate(options->environment.count + 1, sizeof(char *));
    for (size_t i = 0; i < options->environment.count; i++)
        simulation->environment[i] = options->environment.items[i];

    struct platform_config config = {
        .program = request->program,
        .arguments = request->arguments ?: options->command + 1,
        .argv0 = options->argv0,
        .environment = simulation->environment,
        .streams = {request->streams[0], request->streams[1], request->streams[2]},
        .unlisted = {request->targets->profile_path, request->baseline},
        .real_paths = options->real_paths,
        .real_files = options->real_files,
        .scratch = request->scratch,
        .clock_scale = MAX(options->clock_scale, 1),
        .seed = options->seed,
        .layout = options->layout,
        .max_instructions = options->max_instructions,
        .system_call_log = options->trace_syscalls ? stderr : NULL,
        .interrupted = &interruption_signal,
        .model = request->targets->model,
        .cpu = model_identity(request->targets->model),
        .host_isa = options->host_isa,
        .stepwise = options->stepwise,
        .as_valgrind = options->as_valgrind,
        .trace = &simulation->feed.trace,
        .read_cycles = read_cycles,
        .read_residence = read_residence,
        .begin_turn = begin_turn,
        .tick = tick,
        .clock_read = request->stopwatch ? clock_read : NULL,
        .code_mapped = code_mapped,
        .context = simulation,
    };
    config.cpu.level = options->isa_level;
    config.cpu.cores = MAX(options->cores, 1);
    simulation->platform_state = simulation->platform->open(&config, error);
    return simulation->platform_state;
}

/* How the run ended, and where: a phrase for the caller to free. */
static char *describe_ending(const struct simulation *simulation, const struct outcome *outcome)
{
    if (outcome->ending == ENDED_BY_EXIT)
        return text_format("exited with status %d", outcome->status);
    uint64_t visits = simulation->request->options->visits;
    if (outcome->ending == ENDED_ON_REQUEST)
        return text_format("stopped after %s visit%s", text_grouped(visits).text, visits == 1 ? "" : "s");
    if (outcome->ending == ENDED_NOT_LOADED || outcome->ending == ENDED_IN_DEADLOCK ||
        outcome->ending == ENDED_BY_CROWD)
        return text_copy(outcome->message);
    char *place = recorder_describe_address(simulation->lanes->recorder, outcome->pc);
    char *ending = outcome->ending == ENDED_UNSUPPORTED
                       ? text_format("stopped in %s: %s", place, outcome->message)
                       : text_format("%s in %s", outcome->message, place);
    free(place);
    if (ending[strlen(ending) - 1] == '.') /* The engine's refusals are whole sentences. */
        ending[strlen(ending) - 1] = '\0';
    return ending;
}

static void complain_of_deadlock(const struct simulation *simulation, const struct outcome *outcome)
{
    for (size_t i = 0; i < outcome->stuck_count; i++)
        complain("thread %u waits for %s", outcome->stuck[i].thread, outcome->stuck[i].waits_for);
    char *stacks = recorder_describe_stacks(simulation->lanes->recorder);
    for (char *rest = stacks, *line; (line = strsep(&rest, "\n")) && *line;) {
        text_print_visible(stderr, line);
        fputc('\n', stderr);
    }
    free(stacks);
}

/* The caller frees the names. */
static void name_stacks(struct recorder *recorder, const struct outcome *outcome, stack_depth_list *stacks)
{
    for (const struct stack_use *use = outcome->stacks; use && use < outcome->stacks + outcome->stack_count;
         use++)
        if (use->lowest < use->top)
            *array_push(stacks) = (struct stack_depth){
                use == outcome->stacks ? text_copy("main")
                                       : recorder_describe_function(recorder, use->first_user),
                use->top, use->top - use->lowest};
}

/* `facts` has what is the same for every target. */
static bool save(const struct simulation *simulation, size_t index, const struct outcome *outcome,
                 struct run_facts facts, bool *kept, struct error *error)
{
    const struct simulation_target *target = &simulation->request->targets[index];
    struct recorder *recorder = simulation->lanes[index].recorder;
    facts.model = target->model;
    facts.coverage.skipped =
        simulation->feed.trace.instructions - recorder_total(recorder, EVENT_INSTRUCTIONS);
    if (facts.coverage.measured)
        warn_of_skipping(&simulation->feed, recorder, &facts);
    if (simulation->request->warnings)
        warnings_merge(&facts.warnings, simulation->request->warnings);
    struct outcome notable = *outcome;
    if (simulation->request->stopwatch) { /* A harness does both, and does no harm. */
        notable.clock_readings = 0;
        notable.wrote_alias = false;
    }
    if (simulation->lanes[index].annotator)
        warn_of_contention(annotator_contention(simulation->lanes[index].annotator), &facts.warnings);
    warn_of_outcome(&notable, facts.ending, &facts.warnings);
    name_stacks(recorder, outcome, &facts.stacks);
    probes_warn(simulation->probes, &facts.warnings);

    bool saved = saving_write(target->profile_path, recorder, &facts, kept, error);
    warnings_clear(&facts.warnings);
    array_each(stack, &facts.stacks)
        free((char *)stack->name);
    free(facts.stacks.items);
    return saved;
}

/* A run that counted nothing has no profile worth replacing the last one with. `error` says how it ended. */
static bool save_all(const struct simulation *simulation, const struct outcome *outcome,
                     struct simulation_result *result, struct error *error)
{
    const struct run_options *options = simulation->request->options;
    struct error ending = *error;
    if (options->measure && !simulation->visits.begun) {
        probes_explain_unmeasured(simulation->probes, error);
        return result->complete && result->status == 0
                   ? false
                   : error_set(error, "%s It %s%s.", error->message,
                               result->complete ? "" : "did not finish: ", ending.message);
    }
    struct run_facts facts = {
        .command = options->command,
        .cold = options->cold,
        .coverage = {simulation->request->stopwatch ? "benchmarks" : options->measure, options->visits,
                     .warm_up = is_microcontroller(simulation->request) ? WARM_UP_ALL
                                                                        : run_options_warm_up(options)},
        .totals_only = simulation->request->totals_only,
        .complete = result->complete,
        .ending = ending.message,
        .exit_status = result->status,
    };
    for (size_t i = 0; i < simulation->request->target_count; i++)
        if (!save(simulation, i, outcome, facts, &result->kept_last, error))
            return false;
    return true;
}

static struct simulation_result run_and_save(struct simulation *simulation, struct error *error)
{
    const struct run_options *options = simulation->request->options;
    progress_start(&simulation->progress, !options->quiet && !options->trace_syscalls);
    interruption_catch();
    const struct outcome *outcome = simulation->platform->run(simulation->platform_state);
    feed_close(&simulation->feed);
    progress_erase(&simulation->progress);

    struct simulation_result result = {.complete = outcome->ending == ENDED_BY_EXIT ||
                                                   outcome->ending == ENDED_AT_REST ||
                                                   outcome->ending == ENDED_ON_REQUEST,
                                       .status = outcome->status};
    if (outcome->ending == ENDED_BY_INTERRUPT)
        result.status = STATUS_SIGNAL_BASE + interruption_signal;
    if (outcome->ending == ENDED_IN_DEADLOCK)
        complain_of_deadlock(simulation, outcome);
    char *ending = describe_ending(simulation, outcome);
    error_set(error, "%s", ending);
    free(ending);

    const struct stopwatch *stopwatch = simulation->request->stopwatch;
    if (outcome->ending != ENDED_NOT_LOADED && (!stopwatch || stopwatch_kept_to_plan(stopwatch))) {
        uint64_t start = stage_clock_start(simulation->clock);
        result.saved = save_all(simulation, outcome, &result, error);
        stage_clock_stop(simulation->clock, STAGE_WRITER, start);
        stage_clock_print(simulation->clock);
        if (!result.saved)
            result.status = STATUS_RUN_FAILED;
    }
    interruption_release();
    return result;
}

static void close_simulation(struct simulation *simulation)
{
    feed_close(&simulation->feed);
    ring_close(simulation->ring);
    if (simulation->platform_state)
        simulation->platform->close(simulation->platform_state);
    for (size_t i = 0; i < simulation->request->target_count; i++)
        lane_close(&simulation->lanes[i]);
    probes_close(simulation->probes);
    visits_close(&simulation->visits);
    free(simulation->environment);
    free(simulation->lanes);
}

struct simulation_result simulation_run(const struct simulation_request *request, struct error *error)
{
    struct stage_clock clock = {0};
    struct simulation simulation = {request, .platform = request->program->platform,
                                    .clock = request->options->time_stages ? &clock : NULL};
    struct simulation_result result = {.status = STATUS_RUN_FAILED};
    if (!request_suits_model(request, error))
        return result;
    for (size_t i = 0; i < request->target_count; i++)
        if (!saving_can_replace(request->targets[i].profile_path, request, error))
            return result;
    open_stages(&simulation);
    if (open_platform(&simulation, error))
        result = run_and_save(&simulation, error);
    close_simulation(&simulation);
    return result;
}

struct model *simulation_model(const struct run_options *options, const struct program *program,
                               struct error *error)
{
    struct model_request request = {options->cpu ?: program->default_model, program->isa,
                                    options->settings.items, options->settings.count};
    return model_open(&request, error);
}

static bool same_shape(struct cache_shape a, struct cache_shape b)
{
    return a.size == b.size && a.ways == b.ways;
}

bool simulation_same_guest(const struct model *a, const struct model *b)
{
    struct cpu_identity x = model_identity(a), y = model_identity(b);
    return !model_is_microcontroller(a) && !model_is_microcontroller(b) && text_equal(x.name, y.name) &&
           text_equal(x.vendor, y.vendor) && x.signature == y.signature &&
           text_equal(x.features, y.features) && x.sve_bits == y.sve_bits && x.frequency == y.frequency &&
           x.line_size == y.line_size && same_shape(x.l1i, y.l1i) && same_shape(x.l1d, y.l1d) &&
           same_shape(x.l2, y.l2) && same_shape(x.l3, y.l3);
}
