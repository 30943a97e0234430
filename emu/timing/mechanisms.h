/* What the pipeline does for each block, in the language of jit/staged.h. */
#pragma once

#include "timing/internal.h"

/* A uop that leaves the scheduler within so many cycles cannot fill it: at most a few dozen are renamed
 * meanwhile. */
enum { BRIEF_WAIT_CYCLES = 6 };

#define OWN(member) MEMBER(run->pipeline, struct pipeline, member)
#define BLOCK(member) MEMBER(get(OWN(block)), struct block_outcome, member)
#define ACCESS(member) MEMBER(run->access, struct access_outcome, member)
#define ENTRY(member) MEMBER(run->history, struct retirement, member)

/* Of the store so many places from the next. */
#define STORE(stores, offset, member)                                                                     \
    MEMBER(plus(stores, (int64_t)(offset) * (int64_t)sizeof(struct pending_store)), struct pending_store, \
           member)

/* One execution of a block. */
struct run {
    const struct parameters *parameters;
    struct divisor width;
    value pipeline;
    value access, history, waiting, retired; /* The pipeline gets these back at the end. */
    value renamed;                           /* the cycle of the group at hand */
    value finished;                          /* the cycle at which the instruction at hand can retire */
    unsigned loads, in_group, slots; /* so far in the block; places so far in the group; of the instruction */
    bool can_stall, is_load;         /* of the instruction at hand */
};

/* One uop on its way through, in cycles. */
struct uop_times {
    value ready;  /* its operands, and after it has executed, its results */
    value issued; /* when it left the scheduler */
    value stored; /* when it can retire, if it stores */
};

/* The front end. How long a block takes by each path is in its plan; an execution only picks the path, and
 * pays for the branch at its end. */

STAGED value by_path(struct run *run, const uint32_t times[PATH_COUNT])
{
    if (!run->parameters->frontend.op_cache)
        return constant(times[PATH_DECODERS]);
    static_assert(BLOCK_IS_DECODED == 1, "it is a factor");
    return plus(multiply(mask(get(BLOCK(flags)), BLOCK_IS_DECODED),
                         (int64_t)times[PATH_DECODERS] - times[PATH_OP_CACHE]),
                times[PATH_OP_CACHE]);
}

STAGED void begin_block(struct run *run)
{
    const struct parameters *parameters = run->parameters;
    set(OWN(fetched),
        greatest(plus(get(OWN(renamed)), -(int64_t)parameters->frontend.queue), get(OWN(fetched))));
    value block = get(OWN(block));
    will_read(block);
    do_if(is_unequal(get(MEMBER(block, struct block_outcome, unusual_start)), constant(0)),
          pipeline_start_unusually, as_pointer(run->pipeline));

    if (parameters->core.port_clash)
        set(OWN(first_clash), get(MEMBER(block, struct block_outcome, execution)));
    run->access = get(OWN(access));
    run->history = get(OWN(history));
    run->waiting = get(OWN(waiting));
    run->retired = get(OWN(retired));
}

/* A taken branch wastes the rest of its cycle's fetch, and the predictor takes time to follow it. That runs
 * ahead, so its time may never show. */
STAGED value follow_branch(struct run *run, const struct plan *plan, value flags, value fetched)
{
    const struct parameters *parameters = run->parameters;
    int64_t width = (int64_t)run->width.number, near = plan->fetch.taken_gap;
    int64_t far = MAX(near, (int64_t)hundredths_to_slots(parameters->branch.far_target, width));
    struct test taken = has_any(flags, constant(BLOCK_NEAR_TARGET | BLOCK_FAR_TARGET));

    value after = near >= width ? multiply(divide(plus(fetched, width - 1), run->width), width) : fetched;
    value gap = choose(has_any(flags, constant(BLOCK_FAR_TARGET)), constant(far), constant(near));
    value before = get(OWN(predicted));
    value predicted =
        greatest(add(gap, before), plus(after, -(int64_t)parameters->frontend.fetch_ahead * width));
    after = greatest(after, predicted);
    set(OWN(predicted), choose(taken, predicted, before));
    if (parameters->frontend.loop_buffer)
        set(OWN(last_taken), choose(taken, after, get(OWN(last_taken))));
    return choose(taken, after, fetched);
}

STAGED void end_block(struct run *run, const struct plan *plan)
{
    enum {
        UNUSUAL = BLOCK_UNKNOWN_TARGET | BLOCK_IN_LOOP_BUFFER | BLOCK_PREDICTED_LATE | BLOCK_MISPREDICTED
    };
    if (plan->access_count) {
        will_read(run->access);
        set(OWN(access), run->access);
    }
    if (run->loads)
        increase(OWN(loads), constant(run->loads * sizeof(uint64_t)));
    set(OWN(history), run->history);
    set(OWN(waiting), run->waiting);
    set(OWN(retired), run->retired);

    value fetched = add(by_path(run, plan->fetch.duration), get(OWN(fetched)));
    if (!flow_is_branch(plan->branch.flow)) {
        set(OWN(fetched), fetched);
        return;
    }
    value flags = get(BLOCK(flags));
    set(OWN(fetched), follow_branch(run, plan, flags, fetched));
    do_if(has_any(flags, constant(UNUSUAL)), pipeline_end_unusually, as_pointer(run->pipeline),
          run->finished);
}

/* Renaming */

STAGED struct cell word_at(value next, int64_t offset)
{
    return cell_at(plus(next, offset * (int64_t)sizeof(uint64_t)), sizeof(uint64_t));
}

/* A group needs room in each queue for its first uop. Issue is in order if the scheduler has room for just
 * one. */
STAGED value find_room(struct run *run, unsigned flags)
{
    const struct core_parameters *core = &run->parameters->core;
    value oldest = plus(run->history, -(int64_t)(core->reorder_buffer * sizeof(struct retirement)));
    value slot = plus(
        multiply(get(word_at(run->waiting, core->in_order ? -1 : -(int64_t)core->scheduler)), core->width),
        1);
    slot = greatest(slot, get(MEMBER(oldest, struct retirement, retired)));
    slot = greatest(slot, get(OWN(renamed)));
    if (flags & UOP_LOADS)
        slot = greatest(slot, get(word_at(get(OWN(loads)), (int64_t)run->loads - core->load_queue)));
    return slot;
}

STAGED void rename_group(struct run *run, const struct uop *first)
{
    const struct core_parameters *core = &run->parameters->core;
    value slot = find_room(run, first->group_flags), lost = get(OWN(lost));
    if (first->group_flags & (UOP_STORES | UOP_SPECIAL)) {
        value drained = greatest(
            multiply(get(STORE(get(OWN(stores)), -(int64_t)core->store_queue, committed)), core->width),
            slot);
        lost = add(lost, shift_left(subtract(drained, slot), 32));
        slot = drained;
    }
    lost = subtract(lost, slot);
    slot = greatest(slot, add(by_path(run, first->delivered), get(OWN(fetched))));
    lost = add(lost, slot);
    set(OWN(lost), lost);
    set(ENTRY(lost), lost);
    set(ENTRY(renamed), slot);
    set(ENTRY(block), get(OWN(block)));
    set(OWN(renamed), plus(slot, first->group_slots));

    run->renamed = divide(slot, run->width);
    run->in_group = 0;
    do_if(is_greater(run->renamed, get(OWN(advance_ports_at))), pipeline_advance_ports,
          as_pointer(run->pipeline), run->renamed);
}

/* Execution */

/* NO_REGISTER is always ready. Only compiled code gains by looking for it. */
STAGED value after_register(struct run *run, value cycle, uint8_t number)
{
    return COMPILING && number == NO_REGISTER
               ? cycle
               : greatest(cycle, get(cell_after(OWN(ready[0]), constant(number), sizeof(uint64_t))));
}

STAGED value address_ready(struct run *run, const struct uop_access *access, value cycle)
{
    return after_register(run, after_register(run, cycle, access->base), access->index);
}

/* Returns the cycle from `cycle` on in which it has one of the ports. If any of `clashes` is busy, that is a
 * later one. */
STAGED value book(struct run *run, uint32_t ports, uint32_t preferred, struct cell clashes, bool can_clash,
                  value cycle)
{
    struct cell entry = cell_after(OWN(ports.idle[0]), mask(cycle, PORT_TABLE_CYCLES - 1), sizeof(uint32_t));
    value idle = mask(get(entry), ports);
    if (can_clash)
        idle = choose(has_any(differing_bits(idle, constant(ports)), get(clashes)), constant(0), idle);
    if (preferred) {
        value better = mask(idle, preferred);
        idle = choose(is_equal(better, constant(0)), idle, better);
    }
    value port = lowest_bit(idle);
    flip(entry, port);
    return call_if(is_equal(port, constant(0)), cycle, pipeline_book_later, as_pointer(run->pipeline),
                   as_pointer(run->history), constant((uint64_t)preferred << 32 | ports), cycle);
}

STAGED value book_for_access(struct run *run, uint32_t ports, unsigned turns, value cycle)
{
    if (!ports)
        return cycle;
    if (turns == 1)
        return book(run, ports, 0, OWN(clashes[0]), false, cycle);
    return call_if(always(), cycle, pipeline_book_turns, as_pointer(run->pipeline), as_pointer(run->history),
                   constant(ports), constant(turns), cycle);
}

STAGED value fill_clear_at(struct run *run)
{
    return get(cell_after(OWN(memory.clear_at[0]), get(ACCESS(fill)), sizeof(uint64_t)));
}

/* It is a plain hit unless its line is on its way, or the store that it could meet is still queued. */
STAGED void run_load(struct run *run, const struct uop_access *load, struct uop_times *times)
{
    value start = book_for_access(run, load->ports, load->turns, address_ready(run, load, run->renamed));
    value committed = get(cell_after(STORE(get(OWN(stores)), -1, committed), get(ACCESS(stores_since)),
                                     -sizeof(struct pending_store)));
    value loaded = call_if(is_greater(greatest(committed, fill_clear_at(run)), start),
                           plus(start, run->parameters->hierarchy.levels[LEVEL_L1D].latency + load->latency),
                           pipeline_finish_load, as_pointer(run->pipeline), as_pointer(run->history),
                           known_pair(*load), as_pointer(run->access), start);
    run->access = plus(run->access, sizeof(struct access_outcome));
    times->issued = start;
    times->ready = greatest(loaded, times->ready);
}

/* A core that ties a micro-op to one port while renaming it may find that port busy and another idle.
 * Its choice hangs on more than we know, so seeded random numbers say whether a busy port is the one. */
STAGED void execute(struct run *run, const struct uop *uop, unsigned flags, struct uop_times *times)
{
    value start = times->ready;
    if (uop->ports) {
        bool can_clash = run->parameters->core.port_clash && !(COMPILING && powerof2(uop->ports));
        start = book(run, uop->ports, uop->preferred,
                     cell_after(OWN(clashes[0]), plus(get(OWN(first_clash)), uop->instruction % CLASH_SETS),
                                sizeof(uint64_t)),
                     can_clash, start);
        if (flags & UOP_MORE_USES)
            start = call_if(always(), start, pipeline_book_more, as_pointer(run->pipeline),
                            as_pointer(run->history), known(uop), times->ready, start);
        times->issued = start;
    }
    times->ready = plus(start, uop->latency);
}

/* Renaming knows registers, not addresses: it matches a load with a store if they name the same ones and
 * nothing has written those in between. It follows the stack pointer through its changes.
 *
 * A register's ready time serves as its version. A write that reads the old value finishes later than that,
 * and one that does not is renamed later, so the time all but never stays the same. If it does, the only
 * effect is to rename a load that meets this very store, since versions are compared only then. */
STAGED value address_version(struct run *run, const struct uop_access *access)
{
    if (access->on_stack || !access->renamable)
        return constant(0);
    value base = get(cell_after(OWN(ready[0]), constant(access->base), sizeof(uint64_t)));
    return access->index == NO_REGISTER
               ? base
               : add(base, get(cell_after(OWN(ready[0]), constant(access->index), sizeof(uint64_t))));
}

/* Stores leave for the cache in order, once they have retired and have their line. */
STAGED void run_store(struct run *run, const struct uop_access *store, struct uop_times *times)
{
    const struct access_parameters *parameters = &run->parameters->access;
    value addressed = book_for_access(run, store->ports, 1, address_ready(run, store, run->renamed));
    times->issued = greatest(addressed, book_for_access(run, store->data_ports, store->turns, times->ready));
    times->stored = plus(times->issued, 1);

    value stores = get(OWN(stores));
    set(STORE(stores, 0, data), times->ready);
    set(STORE(stores, 0, known), times->issued);
    set(STORE(stores, 0, version), address_version(run, store));
    set(STORE(stores, 0, shape), constant(access_shape(store)));

    value asked = plus(greatest(plus(divide(run->retired, run->width), -1), times->issued), 1);
    if (parameters->store_lookahead)
        asked = greatest(asked, get(STORE(stores, -(int64_t)parameters->store_lookahead, committed)));
    value committed =
        call_if(is_greater(fill_clear_at(run), asked), plus(asked, COMMIT_DELAY), pipeline_finish_store,
                as_pointer(run->pipeline), as_pointer(run->access), asked);
    value turn = add(get(ACCESS(commit_gap)), get(STORE(stores, -1, committed)));
    set(STORE(stores, 0, committed), greatest(committed, turn));
    set(OWN(stores), plus(stores, sizeof(struct pending_store)));
    run->access = plus(run->access, sizeof(struct access_outcome));
}

/* A uop from end to end */

STAGED uint64_t entry_word(uint16_t instruction, bool takes_slot, unsigned in_group)
{
    return (struct retirement){.instruction = instruction, .takes_slot = takes_slot, .in_group = in_group}
        .word;
}

/* Returns its times as far as its operands. */
STAGED struct uop_times begin_uop(struct run *run, const struct uop *uop)
{
    if (uop->place & UOP_BEGINS_GROUP)
        rename_group(run, uop);
    if (uop->place & UOP_BEGINS_INSTRUCTION) {
        set(ENTRY(word), constant(entry_word(uop->instruction, uop->instruction_slots > 0, run->in_group)));
        run->can_stall = uop->place & UOP_BEGINS_GROUP;
        run->slots = uop->instruction_slots;
    }
    value ready = run->renamed;
    for (size_t i = 0; i < UOP_REGISTERS; i++)
        ready = after_register(run, ready, uop->sources[i]);
    return (struct uop_times){ready, .issued = run->renamed};
}

/* The scheduler's places come free out of order. Those that are held only briefly are left out of its queue,
 * and the rest come free nearly in order. */
STAGED void leave_scheduler(struct run *run, value issued)
{
    value brief = plus(run->renamed, run->parameters->core.in_order ? 0 : BRIEF_WAIT_CYCLES);
    set(word_at(run->waiting, 0), issued);
    run->waiting = choose(is_greater(issued, brief), plus(run->waiting, sizeof(uint64_t)), run->waiting);
}

/* An instruction that takes no time, and is not its group's first, has waited only for what has retired. */
STAGED void retire_instruction(struct run *run)
{
    if (run->can_stall || !COMPILING)
        run->retired = greatest(multiply(run->finished, (int64_t)run->width.number), run->retired);
    for (unsigned place = 0; place < MAX(run->slots, 1); place++, run->in_group++) {
        if (place)
            set(ENTRY(word), constant(entry_word(0, true, 0)));
        run->retired = plus(run->retired, run->slots > 0);
        set(ENTRY(retired), run->retired);
        run->history = plus(run->history, sizeof(struct retirement));
    }
    if (run->is_load)
        set(word_at(get(OWN(loads)), run->loads++), run->retired);
    run->is_load = false;
}

/* `flags` are the uop's, passed apart so that they can be a constant. */
STAGED void end_uop(struct run *run, const struct uop *uop, unsigned flags, const struct uop_times *times)
{
    for (size_t i = 0; i < UOP_REGISTERS; i++)
        if (!COMPILING || uop->destinations[i] != SINK_REGISTER)
            set(cell_after(OWN(ready[0]), constant(uop->destinations[i]), sizeof(uint64_t)), times->ready);
    if (!COMPILING || flags || uop->ports)
        leave_scheduler(run, times->issued);

    value finished =
        flags & (UOP_STORES | UOP_SPECIAL) ? greatest(times->ready, times->stored) : times->ready;
    run->finished = uop->place & UOP_BEGINS_INSTRUCTION ? finished : greatest(run->finished, finished);
    run->can_stall |= flags || uop->ports || uop->latency;
    run->is_load |= flags & UOP_LOADS;
    if (uop->place & UOP_ENDS_INSTRUCTION)
        retire_instruction(run);
}

/* Returns when a load's result is ready, or when a store can retire. */
STAGED value move_pieces_from(struct run *run, const struct uop *uop, value ready)
{
    set(OWN(access), run->access);
    value done = call_if(always(), ready, pipeline_move_pieces, as_pointer(run->pipeline),
                         as_pointer(run->history), known(uop), address_ready(run, uop->accesses, ready));
    run->access = get(OWN(access));
    return done;
}

/* For one with UOP_PIECES. */
STAGED void run_uop_of_pieces(struct run *run, const struct uop *uop)
{
    struct uop_times times = begin_uop(run, uop);
    if (uop->flags & UOP_LOADS_PIECES)
        times.ready = move_pieces_from(run, uop, times.ready);
    execute(run, uop, uop->flags, &times);
    times.stored = uop->flags & UOP_STORES_PIECES ? move_pieces_from(run, uop, times.ready) : times.ready;
    end_uop(run, uop, uop->flags, &times);
}

/* For one that is not special. */
STAGED void run_uop(struct run *run, const struct uop *uop, unsigned flags)
{
    struct uop_times times = begin_uop(run, uop);
    if (flags & UOP_LOADS)
        run_load(run, &uop->load, &times);
    execute(run, uop, flags, &times);
    if (flags & UOP_STORES)
        run_store(run, &uop->store, &times);
    end_uop(run, uop, flags, &times);
}
