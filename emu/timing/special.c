#include "timing/special.h"

#include "jit/interpreted.h"
#include "timing/mechanisms.h"

/* A string instruction that only compares goes an element at a time. */
enum { CYCLES_PER_COMPARISON = 2 };

/* One access of one execution of an instruction. */
struct movement {
    struct run *run;
    struct pipeline *pipeline;
    const struct instruction *instruction;
    const struct access *access;
    const struct uop_access *planned;
    uint64_t cycle; /* at which its next span can start */
};

static struct retirement *entry_of(const struct run *run)
{
    return as_pointer(run->history);
}

static const struct access_outcome *take_outcome(struct run *run)
{
    const struct access_outcome *outcome = as_pointer(run->access);
    run->access += sizeof *outcome;
    return outcome;
}

static bool writes(const struct access *access)
{
    return access_kind_writes(access->kind);
}

/* From the start of a span to so many bytes into it. */
static uint64_t string_cycles(const struct movement *movement, unsigned flags, uint64_t bytes)
{
    const struct parameters *parameters = movement->pipeline->parameters;
    const struct core_parameters *core = &parameters->core;
    const struct instruction *instruction = movement->instruction;
    uint64_t elements = bytes / movement->planned->size;
    if (!writes(&instruction->accesses[instruction->access_count - 1]))
        return elements * CYCLES_PER_COMPARISON;
    if (!(flags & OUTCOME_BY_ELEMENTS) || !core->slow_string_element)
        return bytes / core->string_bytes;
    uint64_t forward = flags & OUTCOME_FEEDS_ITSELF ? parameters->access.forward * HUNDREDTHS : 0;
    return core->slow_string_startup + elements * (core->slow_string_element + forward) / HUNDREDTHS;
}

/* Returns when the last of the pieces is done. */
static uint64_t move_pieces(struct movement *movement)
{
    struct pipeline *pipeline = movement->pipeline;
    uint32_t ports = writes(movement->access) ? movement->planned->data_ports : movement->planned->ports;
    uint64_t done = 0, moved = 0; /* bytes of the span */
    for (const struct access_outcome *piece;
         !((piece = take_outcome(movement->run))->flags & OUTCOME_ABSENT);) {
        if (!(piece->flags & OUTCOME_IN_STRING))
            movement->cycle = port_table_book(&pipeline->ports, ports, 0, 1, movement->cycle);
        uint64_t ready = memory_access(&pipeline->memory, piece->fill,
                                       movement->cycle + string_cycles(movement, piece->flags, moved));
        done = MAX(done, ready);
        moved += piece->flags & OUTCOME_IN_STRING ? piece->size : 0;
        if (piece->flags & OUTCOME_ENDS_SPAN) {
            movement->cycle += string_cycles(movement, piece->flags, moved);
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
        pipeline->renamed = MAX(pipeline->renamed, pipeline_slot(pipeline, movement->cycle));

    if (writes(movement->access) && !is_string) {
        *pipeline->stores = (struct pending_store){.committed = MAX(done, pipeline->stores[-1].committed)};
        pipeline->stores++;
        times->stored = MAX(times->stored, movement->cycle + 1);
    } else {
        uint64_t unhindered = movement->cycle + pipeline->memory.l1d_latency;
        note_memory_wait(entry_of(movement->run), time_beyond(done, unhindered));
        times->ready = MAX(times->ready, MAX(done, unhindered) + movement->planned->latency);
    }
}

uint64_t pipeline_move_pieces(struct pipeline *pipeline, struct retirement *entry, const struct uop *uop,
                              uint64_t cycle)
{
    const struct instruction *instruction = &pipeline->block->plan->block->instructions[uop->instruction];
    struct run run = {.access = pointer_to(pipeline->access), .history = pointer_to(entry)};
    struct uop_times times = {0};
    run_pieces(&(struct movement){&run, pipeline, instruction, instruction->accesses, uop->accesses, cycle},
               &times);
    pipeline->access = as_pointer(run.access);
    return MAX(times.ready, times.stored);
}

/* A flush waits until it is done, and a prefetch only for a miss buffer. */
static void run_hint(const struct movement *movement, struct uop_times *times)
{
    struct pipeline *pipeline = movement->pipeline;
    enum access_kind kind = movement->access->kind;
    uint64_t start = book_for_access(movement->run, movement->planned->ports, 1, movement->cycle);
    uint64_t accepted =
        memory_accepts_prefetch(&pipeline->memory, kind == ACCESS_PREFETCH_L1 ? LEVEL_L1D : LEVEL_L2, start);
    uint64_t done = memory_transfer(&pipeline->memory, start), end = kind == ACCESS_FLUSH ? done : accepted;
    take_outcome(movement->run);
    note_memory_wait(entry_of(movement->run), end - start);
    times->stored = end + 1;
}

static void run_access(struct movement *movement, struct uop_times *times)
{
    const struct access_outcome *outcome = as_pointer(movement->run->access);
    enum access_kind kind = movement->access->kind;
    if (movement->access->spans || kind == ACCESS_WRITE_STREAMING)
        run_pieces(movement, times);
    else if (outcome->flags & OUTCOME_ABSENT)
        take_outcome(movement->run);
    else if (kind == ACCESS_READ)
        run_load(movement->run, movement->planned, times);
    else if (kind == ACCESS_WRITE)
        run_store(movement->run, movement->planned, times);
    else
        run_hint(movement, times);
}

static void run_accesses(struct run *run, const struct uop *uop, const struct instruction *instruction,
                         struct uop_times *times)
{
    /* A string's loads and stores run side by side, and its latency is that of setting it up. */
    bool is_string = instruction->operation == OP_STRING;
    uint64_t begin =
        times->ready + (is_string ? run->parameters->core.string_startup + time_beyond(uop->latency, 1) : 0);
    bool executed = is_string;
    for (unsigned i = 0; i < instruction->access_count; i++) {
        struct movement movement = {run, as_pointer(run->pipeline), instruction, &instruction->accesses[i],
                                    .planned = &uop->accesses[i]};
        bool stores_result = writes(movement.access) && !is_string;
        if (stores_result && !executed) {
            execute(run, uop, uop->flags, times);
            executed = true;
        }
        movement.cycle = address_ready(run, movement.planned, stores_result ? times->ready : begin);
        run_access(&movement, times);
    }
    if (!executed)
        execute(run, uop, uop->flags, times);
}

/* The cycles for which it has the core to itself, or 0 if it does not serialise. */
static uint64_t serial_cycles(const struct core_parameters *parameters, const struct uop *uop,
                              const struct instruction *instruction)
{
    if (instruction->flow == FLOW_SYSTEM_CALL)
        return MAX(parameters->system_call, 1);
    if (instruction->traits & TRAIT_ATOMIC && !parameters->atomic_overlaps)
        return MAX(parameters->atomic, 1);
    return instruction->operation == OP_SYSTEM || instruction->operation == OP_FENCE ? MAX(uop->latency, 1)
                                                                                     : 0;
}

/* It starts once everything before it has retired and every store is in the cache, and has retired by its
 * end. */
static void run_alone(struct run *run, const struct uop *uop, const struct instruction *instruction,
                      uint64_t cycles, struct uop_times *times)
{
    struct pipeline *pipeline = as_pointer(run->pipeline);
    uint64_t drained = time_beyond(pipeline->stores[-1].committed, COMMIT_DELAY);
    uint64_t start = MAX(MAX(times->ready, pipeline_cycle(pipeline, run->retired)), drained);
    times->ready = times->issued = run->renamed = start;
    if (instruction->access_count)
        run_accesses(run, uop, instruction, times);

    uint64_t end = pipeline_slot(pipeline, start + cycles + entry_of(run)->memory_wait);
    entry_of(run)->kind = STALL_OF_SYSTEM;
    run->retired = MAX(run->retired, time_beyond(end, uop->slots));
    pipeline->renamed = MAX(pipeline->renamed, end);
    times->ready = times->stored = pipeline_cycle(pipeline, run->retired);
}

void run_special_uop(struct run *run, const struct uop *uop)
{
    const struct pipeline *pipeline = as_pointer(run->pipeline);
    const struct instruction *instruction = &pipeline->block->plan->block->instructions[uop->instruction];
    uint64_t alone = serial_cycles(&run->parameters->core, uop, instruction);
    struct uop_times times = begin_uop(run, uop);
    if (alone)
        run_alone(run, uop, instruction, alone, &times);
    else
        run_accesses(run, uop, instruction, &times);
    end_uop(run, uop, uop->flags, &times);
}
