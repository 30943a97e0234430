#include "profile/recording/call_tracker.h"

#include "isa/isa.h"

/* A jump out of a function with the stack pointer further down than this is to another stack. */
enum { MAX_JUMPING_FRAME = 4096 };

void call_tracker_start(struct call_tracker *tracker, enum isa isa)
{
    *tracker = (struct call_tracker){.stack = stack_open(),
                                     .call_push = isa_describe(isa)->call_push,
                                     .jumps_by_call = isa_describe(isa)->jumps_by_call};
}

void call_tracker_clear(struct call_tracker *tracker)
{
    stack_release(tracker->stack);

    *tracker = (struct call_tracker){0};
}

/* A PLT stub that is bound has one indirect jump. Until then, that leads to a second stub, whose own goes
 * to the dynamic linker. */
static bool binds(const struct departure *departure)
{
    return departure->plt_jumps > 1;
}

/* One arrival, with all that the functions below need to know of it. */
struct arrival {
    struct call_tracker *tracker;
    struct stacks *stacks;
    struct departure *from;
    struct function *function;
    bool at_entry;
};

/* `frame` lacks its path and call. */
ALWAYS_INLINE void enter(const struct arrival *arrival, struct frame frame)
{
    struct stacks *stacks = arrival->stacks;
    struct call *call = stacks_call(stacks, arrival->from->info, arrival->function);
    if (frame.kind != FRAME_SIGNAL && !frame.is_resolver)
        call->is_intended = true;
    struct path *path = paths_step(&stacks->paths, arrival->from->path, arrival->function);
    struct frame *pushed = stack_push(stacks, arrival->tracker->stack, path, call);
    pushed->kind = frame.kind;
    pushed->is_resolver = frame.is_resolver;
    pushed->return_stack = frame.return_stack;
    pushed->return_address = frame.return_address;
    if (frame.kind != FRAME_BOTTOM || arrival->at_entry)
        stacks_count_call(stacks, call, path);
}

/* Drops all but `count` frames. Whatever happens next comes from the call that has just ended. */
static void unwind(const struct arrival *arrival, size_t count)
{
    struct stack *stack = arrival->tracker->stack;
    if (count == stack->frames.count)
        return;
    arrival->from->info = stack->frames.items[count].call->info;
    arrival->from->path = count ? stack->frames.items[count - 1].path : NULL;
    stack_cut(arrival->stacks, stack, count);
}

static void switch_stack(const struct arrival *arrival, struct stack *stack)
{
    stack_pause(arrival->stacks, arrival->tracker->stack);
    stacks_park(arrival->stacks, arrival->tracker->stack);
    arrival->tracker->stack = stack;
    stack_resume(arrival->stacks, stack);
}

static void start_stack(const struct arrival *arrival)
{
    if (arrival->tracker->stack->frames.count)
        switch_stack(arrival, stack_open());
    *arrival->from = (struct departure){0};
    enter(arrival, (struct frame){.kind = FRAME_BOTTOM, .return_stack = UINT64_MAX});
}

/* The index of the frame that the top one and any tail calls under it will return for. */
static size_t returning_frame(const struct stack *stack)
{
    size_t index = stack->frames.count - 1;
    while (stack->frames.items[index].kind == FRAME_TAIL)
        index--;
    return index;
}

static void call(const struct arrival *arrival)
{
    const struct departure *from = arrival->from;
    struct call_tracker *tracker = arrival->tracker;
    struct frame frame = {
        .kind = FRAME_CALL,
        .return_stack = from->stack + tracker->call_push,
        .return_address = instruction_end(from->info->instruction),
        .is_resolver = binds(from),
    };
    /* Code that calls only to learn its address pops that itself, and never returns. */
    const struct frame *top = stack_top(tracker->stack);
    if (unlikely(top->return_stack == frame.return_stack) && tracker->call_push && top->kind == FRAME_CALL &&
        frame_function(top - 1) == frame_function(top))
        stack_cut(arrival->stacks, tracker->stack, tracker->stack->frames.count - 1);
    enter(arrival, frame);
}

/* Goes to a function other than the top one, with no call. */
static void tail_call(const struct arrival *arrival)
{
    struct stack *stack = arrival->tracker->stack;
    struct frame top = *stack_top(stack);
    if (top.is_resolver) {
        unwind(arrival, stack->frames.count - 1);
        arrival->from->path =
            paths_step_inside(&arrival->stacks->paths, arrival->from->path, arrival->from->info->scope);
        top.is_resolver = false;
        enter(arrival, top);
    } else if (arrival->function->innermost > returning_frame(stack)) {
        /* Functions that jump to each other in a ring use no guest stack, so they must use none here. */
        struct call *call = stacks_call(arrival->stacks, arrival->from->info, arrival->function);
        unwind(arrival, arrival->function->innermost);
        if (arrival->at_entry)
            stacks_count_call(arrival->stacks, call, stack_top(stack)->path);
    } else {
        top.kind = FRAME_TAIL;
        top.is_resolver = binds(arrival->from);
        enter(arrival, top);
    }
}

static void go_on(const struct arrival *arrival)
{
    if (frame_function(stack_top(arrival->tracker->stack)) != arrival->function)
        tail_call(arrival);
}

/* A handler's frame outlasts its return, to take in the code that calls sigreturn. */
static void return_from_top(const struct arrival *arrival)
{
    struct stack *stack = arrival->tracker->stack;
    size_t index = returning_frame(stack);
    unwind(arrival, stack->frames.items[index].kind == FRAME_CALL ? index : index + 1);
    go_on(arrival);
}

/* As a coroutine is resumed. */
static bool resume_parked(const struct arrival *arrival)
{
    size_t count;
    struct stack *stack =
        stacks_find_parked(arrival->stacks, arrival->from->stack, arrival->function, &count);
    if (stack) {
        switch_stack(arrival, stack);
        unwind(arrival, count);
    }
    return stack;
}

/* As longjmp or an exception lands: in the innermost frame of the function that the stack pointer
 * has not passed. If it has passed them all, the stack has been moved, as Go moves them. */
static bool land_in_function(const struct arrival *arrival)
{
    const struct frame *frames = arrival->tracker->stack->frames.items;
    uint32_t innermost = arrival->function->innermost, count = innermost;
    while (count && frames[count - 1].return_stack <= arrival->from->stack)
        count = frames[count - 1].outer;
    if (innermost)
        unwind(arrival, count ? count : innermost);
    return innermost;
}

/* In stripped code, the cold part of a function looks like one that is not on the stack. */
static bool land_by_pointer(const struct arrival *arrival)
{
    const struct stack *stack = arrival->tracker->stack;
    size_t count = stack->frames.count;
    while (stack->frames.items[count - 1].return_stack <= arrival->from->stack && count > 1)
        count--;
    if (count == stack->frames.count || stack->frames.items[count].return_stack != arrival->from->stack)
        return false;
    unwind(arrival, count);
    go_on(arrival);
    return true;
}

/* Execution has left the top frame, and not for a parked stack. */
static void land(const struct arrival *arrival)
{
    if (arrival->at_entry || (!land_in_function(arrival) && !land_by_pointer(arrival)))
        start_stack(arrival);
}

static void return_to(const struct arrival *arrival)
{
    const struct frame *top = stack_top(arrival->tracker->stack);
    bool same_stack = top->return_stack == arrival->from->stack;
    if (unlikely(!same_stack) && resume_parked(arrival))
        return;
    /* With only the address right, the stack has been moved or the callee popped its arguments. */
    if (same_stack || top->return_address == arrival->from->next)
        return_from_top(arrival);
    else
        land(arrival);
}

static void jump_indirectly(const struct arrival *arrival)
{
    if (!arrival->at_entry && resume_parked(arrival))
        return;
    /* Where calls push nothing, a tail call and a longjmp to the caller leave the same pointer. */
    uint64_t in_use = stack_top(arrival->tracker->stack)->return_stack - arrival->from->stack;
    if (in_use <= MAX_JUMPING_FRAME && (in_use > 0 || arrival->at_entry))
        go_on(arrival);
    else
        land(arrival);
}

void call_tracker_arrive(struct call_tracker *tracker, struct stacks *stacks, struct function *function,
                         uint64_t entry, const struct block *block)
{
    struct departure *from = &tracker->departure;
    uint64_t address = likely(from->info) ? from->next : block->instructions[0].address;
    struct arrival arrival = {tracker, stacks, from, function, address == entry};
    if (unlikely(!from->info)) {
        start_stack(&arrival);
        return;
    }
    if (unlikely(from->to_handler)) {
        enter(&arrival,
              (struct frame){.kind = FRAME_SIGNAL, .return_stack = from->stack + tracker->call_push});
        return;
    }
    switch (from->flow) {
    case FLOW_CALL:
        if (!tracker->jumps_by_call || arrival.at_entry || from->outer_function != function)
            call(&arrival);
        break;
    case FLOW_INDIRECT_CALL:
        call(&arrival);
        break;
    case FLOW_RETURN:
        return_to(&arrival);
        break;
    case FLOW_INDIRECT_JUMP:
        jump_indirectly(&arrival);
        break;
    default:
        go_on(&arrival);
    }
}

struct function *call_tracker_expected(const struct call_tracker *tracker)
{
    const struct departure *from = &tracker->departure;
    if (from->flow == FLOW_CALL || from->flow == FLOW_INDIRECT_CALL)
        return NULL;
    size_t returning = from->flow == FLOW_RETURN ? returning_frame(tracker->stack) : 0;
    return returning ? frame_function(&tracker->stack->frames.items[returning - 1]) : from->outer_function;
}

struct function *call_tracker_identify(const struct call_tracker *tracker, struct code *code,
                                       struct function *shared)
{
    const struct departure *from = &tracker->departure;
    struct function *expected = call_tracker_expected(tracker);
    if (expected && expected->shared == shared)
        return expected;
    if (!from->info || from->to_handler)
        return shared;
    if (from->outer_function && from->outer_function->shared == shared) /* It calls itself. */
        return from->outer_function;
    return code_merged_callee(code, shared, from->info);
}

void call_tracker_pass_plt(struct call_tracker *tracker, enum flow flow, const struct record *record)
{
    struct departure *from = &tracker->departure;
    from->next = record->next;
    if (from->flow == FLOW_INDIRECT_JUMP)
        from->flow = FLOW_JUMP;
    if (flow == FLOW_INDIRECT_JUMP)
        from->plt_jumps++;
}

/* The innermost one whose handler is still on the stack, or NULL. Those that left by longjmp go. */
static const struct interruption *latest_interruption(struct stack *stack)
{
    for (; stack->interruptions.count; stack->interruptions.count--) {
        const struct interruption *last = &stack->interruptions.items[stack->interruptions.count - 1];
        if (last->frame < stack->frames.count && stack->frames.items[last->frame].kind == FRAME_SIGNAL)
            return last;
    }
    return NULL;
}

void call_tracker_enter_signal(struct call_tracker *tracker, uint64_t stack_pointer)
{
    struct stack *stack = tracker->stack;
    struct departure *from = &tracker->departure;
    /* Signals can come together, and then the earlier one's handler has no frame yet. */
    if (!from->to_handler)
        latest_interruption(stack);
    *array_push(&stack->interruptions) = (struct interruption){stack->frames.count, *from};
    *from = (struct departure){
        .to_handler = true, .info = from->info, .path = from->path, .stack = stack_pointer};
}

void call_tracker_leave_signal(struct call_tracker *tracker, struct stacks *stacks)
{
    const struct interruption *interruption = latest_interruption(tracker->stack);
    if (!interruption)
        return;
    tracker->departure = interruption->departure;
    stack_cut(stacks, tracker->stack, interruption->frame);
    tracker->stack->interruptions.count--;
}
