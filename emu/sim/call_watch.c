#include "sim/call_watch.h"

/* The outermost call on one thread. */
struct call {
    uint32_t thread;
    uint64_t return_address, stack;
    /* Of the thread's stack. 0 if the call is on one that the program made itself and may move, as Go does:
     * then only its return address can show that it is over. */
    uint64_t stack_end;
};

struct call_watch {
    struct visits *visits;
    const char *region;
    struct processor *processor;
    ARRAY(struct call) calls;
};

struct call_watch *call_watch_open(struct visits *visits, const char *region)
{
    struct call_watch *watch = NEW(struct call_watch);
    watch->visits = visits;
    watch->region = region;
    return watch;
}

void call_watch_close(struct call_watch *watch)
{
    if (!watch)
        return;
    free(watch->calls.items);
    free(watch);
}

static struct call *call_of(const struct call_watch *watch, uint32_t thread)
{
    array_each(call, &watch->calls)
        if (call->thread == thread)
            return call;
    return NULL;
}

static void stack_passed(void *context, struct processor *processor, uint64_t next, uint64_t stack);

static void watch_running_stack(struct call_watch *watch)
{
    const struct call *call = call_of(watch, watch->visits->thread);
    if (watch->processor)
        watch->processor->watch_stack(
            watch->processor, call && call->stack_end ? (struct stack_watch){call->stack, stack_passed, watch}
                                                      : (struct stack_watch){0});
}

static void end_call(struct call_watch *watch, struct call *call)
{
    array_remove(&watch->calls, call);
    watch_running_stack(watch);
    visits_end(watch->visits, watch->region, VISIT_OF_THREAD, MARK_SWITCH);
}

/* Where calls push nothing, a tail call leaves the stack pointer where a return does. They differ in that a
 * return, like a longjmp or an exception that lands in the caller, goes to the address in the link register.
 */
static void stack_passed(void *context, struct processor *processor, uint64_t next, uint64_t stack)
{
    struct call_watch *watch = context;
    struct call *call = call_of(watch, watch->visits->thread);
    bool is_same_stack = stack <= call->stack_end;
    if (is_same_stack && (stack > call->stack || next == call->return_address ||
                          next == processor->get(processor, ABI_RETURN_ADDRESS)))
        end_call(watch, call);
}

static void returned(void *context, struct processor *processor)
{
    struct call_watch *watch = context;
    struct call *call = call_of(watch, watch->visits->thread);
    if (call && !call->stack_end && call->return_address == processor->get(processor, ABI_PC))
        end_call(watch, call);
}

static void entered(void *context, struct processor *processor)
{
    struct call_watch *watch = context;
    if (call_of(watch, watch->visits->thread))
        return;
    uint64_t stack = processor->get(processor, ABI_STACK_POINTER);
    struct call call = {watch->visits->thread, processor->get(processor, ABI_RETURN_ADDRESS), stack,
                        processor->stack_end(processor, stack)};
    if (!call.stack_end)
        processor->watch(
            processor, (struct watch){.address = call.return_address, .reached = returned, .context = watch});
    *array_push(&watch->calls) = call;
    watch_running_stack(watch);
    visits_begin(watch->visits, watch->region, VISIT_OF_THREAD, MARK_SWITCH);
}

void call_watch_entry(struct call_watch *watch, struct processor *processor, uint64_t address)
{
    watch->processor = processor;
    processor->watch(processor, (struct watch){.address = address, .reached = entered, .context = watch});
}

void call_watch_hear(struct call_watch *watch, enum record_kind kind, const struct trace_event *event)
{
    struct call *call;
    if (kind == RECORD_THREAD) {
        watch_running_stack(watch);
    } else if (kind == RECORD_THREAD_EXIT && (call = call_of(watch, event->value))) {
        array_remove(&watch->calls, call);
    } else if (kind == RECORD_EXEC && (call = call_of(watch, watch->visits->thread))) {
        end_call(watch, call);
    }
}
