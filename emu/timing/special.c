/* The instructions that leave the usual path: those that serialise, and those whose accesses are not
 * one plain load and one plain store. */
#include "timing/internal.h"

/* A string instruction that only compares goes an element at a time. */
enum { CYCLES_PER_COMPARISON = 2 };

/* One access of one execution of an instruction. */
struct movement {
    struct pipeline *pipeline;
    const struct instruction *instruction;
    const struct access *access;
    const struct uop_access *planned;
    uint64_t cycle; /* at which its next span can start */
};

static bool writes(const struct access *access)
{
    return access_kind_writes(access->kind);
}

static uint64_t string_cycles(const struct movement *movement, uint64_t bytes)
{
    const struct instruction *instruction = movement->instruction;
    if (!writes(&instruction->accesses[instruction->access_count - 1]))
        return bytes / movement->planned->size * CYCLES_PER_COMPARISON;
    return bytes / movement->pipeline->parameters->core.string_bytes;
}

/* Returns when the last of the pieces is done. */
static uint64_t move_pieces(struct movement *movement)
{
    struct pipeline *pipeline = movement->pipeline;
    uint32_t ports = writes(movement->access) ? movement->planned->data_ports : movement->planned->ports;
    uint64_t done = 0, moved = 0; /* bytes of the span */
    for (const struct access_outcome *piece; !((piece = pipeline->access++)->flags & OUTCOME_ABSENT);) {
        if (!(piece->flags & OUTCOME_IN_STRING))
            movement->cycle = port_table_book(&pipeline->ports, ports, movement->cycle);
        uint64_t start = movement->cycle + string_cycles(movement, moved);
        uint64_t ready = piece->flags & OUTCOME_TRANSFERS ? memory_transfer(&pipeline->memory, start)
                                                          : memory_hit(&pipeline->memory, piece->hit, start);
        done = MAX(done, ready);
        moved += piece->flags & OUTCOME_IN_STRING ? piece->size : 0;
        if (piece->flags & OUTCOME_ENDS_SPAN) {
            movement->cycle += string_cycles(movement, moved);
            moved = 0;
        }
    }
    return done;
}

static void run_pieces(struct movement *movement, struct uop_times *times)
{
    struct pipeline *pipeline = movement->pipeline;
    uint64_t done = move_pieces(movement);

    /* Its microcode keeps the renamer busy for as long as a string runs. */
    bool is_string = movement->instruction->operation == OP_STRING;
    if (is_string)
        pipeline->renamed = MAX(pipeline->renamed, clock_slot(&pipeline->clock, movement->cycle));

    if (writes(movement->access) && !is_string) {
        uint64_t committed = MAX(done, store_queue_recent(&pipeline->stores, 1)->committed);
        store_queue_add(&pipeline->stores, (struct pending_store){.committed = committed});
        times->finished = MAX(times->finished, movement->cycle + 1);
    } else {
        uint64_t unhindered = movement->cycle + pipeline->memory.l1d_latency;
        times->memory_wait = MAX(times->memory_wait, time_beyond(done, unhindered));
        times->ready = MAX(times->ready, MAX(done, unhindered) + movement->planned->latency);
    }
}

/* A flush waits until it is done, and a prefetch only for a miss buffer. */
static void run_hint(const struct movement *movement, struct uop_times *times)
{
    struct pipeline *pipeline = movement->pipeline;
    enum access_kind kind = movement->access->kind;
    uint64_t start = port_table_book(&pipeline->ports, movement->planned->ports, movement->cycle);
    uint64_t accepted =
        memory_accepts_prefetch(&pipeline->memory, kind == ACCESS_PREFETCH_L1 ? LEVEL_L1D : LEVEL_L2, start);
    uint64_t done = memory_transfer(&pipeline->memory, start);
    pipeline->access++;
    times->memory_wait = (kind == ACCESS_FLUSH ? done : accepted) - start;
    times->finished = start + times->memory_wait + 1;
}

static void run_access(struct movement *movement, uint32_t instruction, struct uop_times *times)
{
    struct pipeline *pipeline = movement->pipeline;
    enum access_kind kind = movement->access->kind;
    if (movement->access->spans || kind == ACCESS_WRITE_STREAMING)
        run_pieces(movement, times);
    else if (pipeline->access->flags & OUTCOME_ABSENT)
        pipeline->access++;
    else if (kind == ACCESS_READ)
        pipeline_load(pipeline, instruction, movement->planned, times);
    else if (kind == ACCESS_WRITE)
        pipeline_store(pipeline, movement->planned, times);
    else
        run_hint(movement, times);
}

static void run_accesses(struct pipeline *pipeline, const struct uop *uop,
                         const struct instruction *instruction, struct uop_times *times)
{
    /* A string's loads and stores run side by side, and its table entry is only for setting it up. */
    bool is_string = instruction->operation == OP_STRING;
    uint64_t begin = times->ready + (is_string ? pipeline->parameters->core.string_startup : 0);
    bool executed = is_string;
    for (unsigned i = 0; i < instruction->access_count; i++) {
        struct movement movement = {pipeline, instruction, &instruction->accesses[i],
                                    .planned = &uop->accesses[i]};
        bool stores_result = writes(movement.access) && !is_string;
        if (stores_result && !executed) {
            pipeline_execute(pipeline, uop, uop->flags, times);
            executed = true;
        }
        movement.cycle =
            MAX(stores_result ? times->ready : begin, pipeline_address_ready(pipeline, movement.planned));
        run_access(&movement, uop->instruction, times);
    }
    if (!executed)
        pipeline_execute(pipeline, uop, uop->flags, times);
}

/* The cycles for which it has the core to itself, or 0 if it does not serialise. */
static uint64_t serial_cycles(const struct core_parameters *parameters, const struct uop *uop,
                              const struct instruction *instruction)
{
    if (instruction->flow == FLOW_SYSTEM_CALL)
        return MAX(parameters->system_call, 1);
    if (instruction->traits & TRAIT_ATOMIC)
        return MAX(parameters->atomic, 1);
    return instruction->operation == OP_SYSTEM || instruction->operation == OP_FENCE ? MAX(uop->latency, 1)
                                                                                     : 0;
}

void pipeline_run_special(struct pipeline *pipeline, const struct uop *uop, struct uop_times *times)
{
    const struct instruction *instruction = &pipeline->block->plan->block->instructions[uop->instruction];
    uint64_t alone = serial_cycles(&pipeline->parameters->core, uop, instruction);
    if (!alone) {
        run_accesses(pipeline, uop, instruction, times);
        return;
    }

    /* It starts once everything before it has retired, and every store is in the cache. */
    uint64_t drained = time_beyond(store_queue_recent(&pipeline->stores, 1)->committed, COMMIT_DELAY);
    uint64_t start = MAX(MAX(times->ready, clock_cycle(&pipeline->clock, pipeline->retired)), drained);
    times->ready = times->renamed = start;
    if (instruction->access_count)
        run_accesses(pipeline, uop, instruction, times);
    times->ready = times->finished = start + alone + times->memory_wait;

    uint64_t end = clock_slot(&pipeline->clock, times->ready);
    uint64_t exposed = time_beyond(end - MIN(end, uop->slots), pipeline->retired);
    uint64_t in_memory = MIN(exposed, clock_slot(&pipeline->clock, times->memory_wait));
    pipeline_charge(pipeline, uop->instruction, EVENT_STALL_MEMORY, in_memory);
    pipeline_charge(pipeline, uop->instruction, EVENT_STALL_SYSTEM, exposed - in_memory);
    pipeline->retired += exposed;
    pipeline->renamed = MAX(pipeline->renamed, end);
    pipeline->lost_to_frontend = pipeline->lost_to_stores = 0;
    /* Its time has been charged, so it must not hold up retirement again. */
    times->ready = times->finished = clock_cycle(&pipeline->clock, pipeline->retired);
}
