/* Takes blocks through the mechanisms: compiled for one that is hot, and otherwise interpreted. */
#include <pthread.h>

#include "base/hash.h"
#include "base/host_cache.h"
#include "timing/internal.h"

/* Blocks run in slices, with room made in the queues before each. A larger block has a slice to itself. */
enum { SLICE_BLOCKS = 256, USUAL_PLACES = 128 };

struct pipeline_code {
    pthread_mutex_t lock;
    struct jit *jit;
    ARRAY(const void *) routines; /* by block id; NULL until one is tried */
};

struct pipeline_code *pipeline_code_open(void)
{
    struct jit *jit = jit_open(NULL);
    if (!jit)
        return NULL;
    struct pipeline_code *code = NEW(struct pipeline_code);
    *code = (struct pipeline_code){PTHREAD_MUTEX_INITIALIZER, .jit = jit};
    return code;
}

void pipeline_code_close(struct pipeline_code *code)
{
    if (!code)
        return;
    jit_close(code->jit);
    free(code->routines.items);
    free(code);
}

static const void *not_compiled(const struct pipeline *pipeline)
{
    return pipeline->code ? jit_exit(pipeline->code->jit) : NULL;
}

bool pipeline_has_compiled(const struct pipeline *pipeline, uint32_t block_id)
{
    return pipeline->routines.items[block_id] != not_compiled(pipeline);
}

static const void *find_or_compile(const struct pipeline *pipeline, const struct plan *plan)
{
    struct pipeline_code *code = pipeline->code;
    pthread_mutex_lock(&code->lock);
    array_extend(&code->routines, (size_t)plan->block_id + 1);
    const void **place = &code->routines.items[plan->block_id];
    if (!*place)
        *place = pipeline_compile(pipeline, code->jit, plan) ?: not_compiled(pipeline);
    const void *routine = *place;
    pthread_mutex_unlock(&code->lock);
    return routine;
}

static void draw_clashes(struct pipeline *pipeline, unsigned port_count)
{
    uint64_t seed = 0;
    unsigned percent = pipeline->parameters->core.port_clash;
    for (size_t i = 0; percent > 0 && i < CLASH_SETS; i++)
        for (unsigned port = 0; port < port_count; port++)
            pipeline->clashes[i] |= ports_reversed((uint32_t)(random_next(&seed) % 100 < percent) << port);
    memcpy(pipeline->clashes + CLASH_SETS, pipeline->clashes, CLASH_SETS * sizeof *pipeline->clashes);
}

struct pipeline *pipeline_open(const struct parameters *parameters, unsigned port_count,
                               struct pipeline_code *code)
{
    struct pipeline *pipeline = NEW(struct pipeline);
    pipeline->parameters = parameters;
    pipeline->width = divisor_of(parameters->core.width);
    pipeline->code = code;
    window_open(&pipeline->history_window, sizeof *pipeline->history, parameters->core.reorder_buffer);
    window_open(&pipeline->load_window, sizeof *pipeline->loads, parameters->core.load_queue);
    window_open(&pipeline->waiting_window, sizeof *pipeline->waiting, parameters->core.scheduler);
    window_open(&pipeline->store_window, sizeof *pipeline->stores, MAX_STORE_QUEUE);
    draw_clashes(pipeline, port_count);
    pipeline_reset(pipeline);
    return pipeline;
}

void pipeline_reset(struct pipeline *pipeline)
{
    pipeline->history = window_empty(&pipeline->history_window);
    pipeline->loads = window_empty(&pipeline->load_window);
    pipeline->waiting = window_empty(&pipeline->waiting_window);
    pipeline->stores = window_empty(&pipeline->store_window);
    pipeline->fetched = pipeline->predicted = pipeline->last_taken = pipeline->renamed = pipeline->retired =
        0;
    pipeline->lost = pipeline->lost_seen = pipeline->lost_to_frontend = pipeline->lost_to_stores = 0;
    pipeline->advance_ports_at = pipeline->replayed = 0;
    memset(pipeline->ready, 0, sizeof pipeline->ready);
    port_table_init(&pipeline->ports);
    pipeline->reloads =
        (struct reload_predictor){.known.capacity = pipeline->parameters->access.predicted_reloads};
    fifo_empty(&pipeline->reloads.known);
    memory_timing_release(&pipeline->memory);
    memory_timing_init(&pipeline->memory, &pipeline->parameters->hierarchy);
}

void pipeline_join(struct pipeline *pipeline, struct interconnect *interconnect, uint64_t cycle)
{
    pipeline->memory.interconnect = interconnect;
    pipeline->memory.lag = time_beyond(cycle, pipeline_cycle(pipeline, pipeline->retired));
}

void pipeline_close(struct pipeline *pipeline)
{
    if (!pipeline)
        return;
    free(pipeline->history_window.items);
    free(pipeline->load_window.items);
    free(pipeline->waiting_window.items);
    free(pipeline->store_window.items);
    free(pipeline->routines.items);
    free(pipeline->heats.items);
    memory_timing_release(&pipeline->memory);
    free(pipeline);
}

/* A mispredict takes a place too, and a special uop can make two stores. */
static void make_room(struct pipeline *pipeline, size_t blocks, size_t places)
{
    size_t room = blocks * (places + 1);
    pipeline->history = window_make_room(&pipeline->history_window, pipeline->history, room);
    pipeline->loads = window_make_room(&pipeline->load_window, pipeline->loads, room);
    pipeline->waiting = window_make_room(&pipeline->waiting_window, pipeline->waiting, room);
    pipeline->stores = window_make_room(&pipeline->store_window, pipeline->stores, MAX_ACCESSES * room);
}

static void interpret(struct pipeline *pipeline)
{
    enum { USUAL_PLAN_SIZE = sizeof(struct plan) + 4 * sizeof(struct uop) };
    const struct plan *plan = pipeline->block->plan;
    host_prefetch(pipeline->block[OUTCOME_LOOKAHEAD].plan, USUAL_PLAN_SIZE);
    (unlikely(pipeline->passages) ? pipeline_interpret_watched : pipeline_interpret)(pipeline);
    uint8_t *heat = &pipeline->heats.items[plan->block_id];
    if (*heat < JIT_HOT && ++*heat == JIT_HOT && pipeline->code && plan->is_staged &&
        plan->places <= USUAL_PLACES)
        pipeline->routines.items[plan->block_id] = find_or_compile(pipeline, plan);
}

/* It stops before a block that would need more room. */
static void run_slice(struct pipeline *pipeline, size_t places)
{
    while (pipeline->block < pipeline->stop) {
        uint32_t id = pipeline->block->block_id;
        if (pipeline_has_compiled(pipeline, id))
            jit_run(pipeline->code->jit, pipeline, pipeline->routines.items[id]);
        else if (pipeline->block->plan->places <= places)
            interpret(pipeline);
        else
            return;
    }
}

void pipeline_run(struct pipeline *pipeline, const struct outcomes *outcomes, struct timed_batch *timed)
{
    timed->stalls.count = timed->late_prefetches.count = 0;
    pipeline->block = outcomes->blocks.items;
    pipeline->access = outcomes->accesses.items;
    pipeline->memory.next = outcomes->caches.transfers.items;
    pipeline->memory.timed = timed;
    array_extend(&pipeline->heats, outcomes->block_ids);
    while (pipeline->routines.count < outcomes->block_ids)
        *array_append(&pipeline->routines) = not_compiled(pipeline);

    for (size_t left; (left = outcomes->blocks.count - (pipeline->block - outcomes->blocks.items));) {
        size_t places = MAX(pipeline->block->plan->places, USUAL_PLACES);
        size_t blocks = places > USUAL_PLACES ? 1 : MIN(left, SLICE_BLOCKS);
        make_room(pipeline, blocks, places);
        const struct retirement *first = pipeline->history;
        pipeline->stop = pipeline->block + blocks;
        run_slice(pipeline, places);
        pipeline_find_stalls(pipeline, first, outcomes->blocks.items, timed);
    }
}

uint64_t pipeline_slots(const struct pipeline *pipeline)
{
    return pipeline->retired;
}
