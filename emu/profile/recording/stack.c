#include "profile/recording/stack.h"

void stacks_clear(struct stacks *stacks)
{
    stacks_forget_parked(&stacks->parked);
    paths_clear(&stacks->paths);
    free(stacks->calls.items);
    map_clear(&stacks->call_of);
    ledger_clear(&stacks->ledger);
    pool_clear(&stacks->pool);
}

struct stack *stack_open(void)
{
    struct stack *stack = NEW(struct stack);
    stack->references = 1;
    return stack;
}

struct stack *stack_copy(const struct stack *paused)
{
    struct stack *copy = stack_open();
    array_each(frame, &paused->frames)
        *array_push(&copy->frames) = *frame;
    array_each(interruption, &paused->interruptions)
        *array_push(&copy->interruptions) = *interruption;
    array_each(presence, &paused->present)
        *array_push(&copy->present) = *presence;
    return copy;
}

void stack_release(struct stack *stack)
{
    if (!stack || --stack->references > 0)
        return;
    free(stack->frames.items);
    free(stack->interruptions.items);
    free(stack->present.items);
    free(stack);
}

struct call *stacks_call(struct stacks *stacks, struct instruction_info *info, struct function *callee)
{
    uint64_t key = pair_key(info ? info->id : 0, callee->id);
    struct call *call = map_get(&stacks->call_of, key);
    if (unlikely(!call)) {
        call = POOL_NEW(&stacks->pool, struct call);
        *call = (struct call){.id = stacks->calls.count + 1, .info = info, .callee = callee};
        *array_push(&stacks->calls) = call;
        map_put(&stacks->call_of, key, call);
    }
    return call;
}

static struct account *account_of(struct stacks *stacks, struct call *call)
{
    return ledger_recent(&stacks->ledger, &call->account, call->id, stacks->context);
}

void stacks_count_call(struct stacks *stacks, struct call *call, struct path *path)
{
    account_of(stacks, call)->calls++;
    paths_account(&stacks->paths, path, stacks->context)->calls++;
}

static void start_account(struct stacks *stacks, const struct frame *frame)
{
    counts_subtract(&account_of(stacks, frame->call)->counts, &stacks->total);
}

static void stop_account(struct stacks *stacks, const struct frame *frame)
{
    counts_add(&frame->call->account->counts, &stacks->total);
}

/* As `outer` is 1 + an index, frames[outer] is the call that the outer frame has made. When a function
 * calls itself, that is the very call being pushed or popped, and its account never runs. */

struct frame *stack_push(struct stacks *stacks, struct stack *stack, struct path *path, struct call *call)
{
    struct function *function = path->function;
    size_t index = stack->frames.count;
    struct frame *frame = array_append(&stack->frames);
    frame->path = path;
    frame->call = call;
    frame->outer = function->innermost;
    function->innermost = index + 1;

    if (!frame->outer) {
        array_append(&stack->present)->function = function;
        start_account(stacks, frame);
    } else if (frame->outer != index) {
        stop_account(stacks, &stack->frames.items[frame->outer]);
        start_account(stacks, frame);
    }
    return frame;
}

void stack_cut(struct stacks *stacks, struct stack *stack, size_t count)
{
    while (stack->frames.count > count) {
        size_t index = --stack->frames.count;
        const struct frame *frame = &stack->frames.items[index];
        frame_function(frame)->innermost = frame->outer;
        if (!frame->outer) {
            stack->present.count--;
            stop_account(stacks, frame);
        } else if (frame->outer != index) {
            stop_account(stacks, frame);
            start_account(stacks, &stack->frames.items[frame->outer]);
        }
    }
    stack->indexed = MIN(stack->indexed, count);
}

void stack_pause(struct stacks *stacks, struct stack *stack)
{
    if (stack->frames.count)
        stop_account(stacks, &stack->frames.items[0]);
    array_each(presence, &stack->present) {
        presence->innermost = presence->function->innermost;
        presence->function->innermost = 0;
        if (presence->innermost < stack->frames.count)
            stop_account(stacks, &stack->frames.items[presence->innermost]);
    }
}

void stack_resume(struct stacks *stacks, struct stack *stack)
{
    if (stack->frames.count)
        start_account(stacks, &stack->frames.items[0]);
    array_each(presence, &stack->present) {
        presence->function->innermost = presence->innermost;
        if (presence->innermost < stack->frames.count)
            start_account(stacks, &stack->frames.items[presence->innermost]);
    }
}

void stack_keep_paths(const struct stack *stack)
{
    array_each(frame, &stack->frames)
        path_keep(frame->path);
    array_each(interruption, &stack->interruptions)
        path_keep(interruption->departure.path);
}

/* Entries for frames that have since returned stay, and are checked when they are found. A stack that
 * will never run again goes once others have taken all of its entries, as happens when its memory is
 * used again. */
void stacks_park(struct stacks *stacks, struct stack *stack)
{
    for (; stack->indexed < stack->frames.count; stack->indexed++) {
        const struct frame *frame = &stack->frames.items[stack->indexed];
        if (frame->kind != FRAME_CALL)
            continue;
        stack->references++;
        stack_release(map_get(&stacks->parked, frame->return_stack));
        map_put(&stacks->parked, frame->return_stack, stack);
    }
    stack->is_parked = true;
    stack_release(stack);
}

struct stack *stacks_find_parked(struct stacks *stacks, uint64_t pointer, const struct function *caller,
                                 size_t *count)
{
    struct stack *stack = map_get(&stacks->parked, pointer);
    if (!stack || !stack->is_parked)
        return NULL;
    for (*count = stack->frames.count; --*count > 0;) {
        const struct frame *frame = &stack->frames.items[*count];
        if (frame->kind == FRAME_CALL && frame->return_stack == pointer &&
            frame_function(frame - 1) == caller) {
            stack->is_parked = false;
            stack->references++;
            return stack;
        }
    }
    return NULL;
}

void stacks_keep_parked_paths(const struct stacks *stacks, const struct map *parked)
{
    map_each(entry, parked) {
        struct stack *stack = entry->value;
        if (stack->kept_until != stacks->paths.generation + 1)
            stack_keep_paths(stack);
        stack->kept_until = stacks->paths.generation + 1;
    }
}

void stacks_forget_parked(struct map *parked)
{
    map_each(entry, parked)
        stack_release(entry->value);
    map_clear(parked);
}
