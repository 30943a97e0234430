#include <inttypes.h>
#include <unistd.h>

#include "linux/handlers.h"

void scheduler_open(struct scheduler *scheduler)
{
    TAILQ_INIT(&scheduler->runnable);
    TAILQ_INIT(&scheduler->waiting);
    scheduler->slice_end = SLICE_INSTRUCTIONS;
}

void scheduler_switch(struct process *process, struct thread *thread)
{
    clock_charge_thread(process);
    if (process->current)
        thread_save(process, process->current);
    thread_load(process, thread);
    process->current = thread;
    process->scheduler.last_run = thread->number;
    trace_emit(process->config.trace, RECORD_THREAD, (struct trace_event){.value = thread->number});
}

int scheduler_wait(struct process *process, enum wait_kind kind)
{
    struct thread *thread = process->current;
    uint64_t deadline = thread->call.deadline;
    if (deadline == 0 || (deadline != NEVER && deadline <= clock_now(process)))
        return -ETIMEDOUT;
    if (signals_are_due(process, thread))
        return deadline == NEVER ? CALL_INTERRUPTED : -EINTR;

    thread->wait.kind = kind;
    thread->clock_readings = 0;
    TAILQ_REMOVE(&process->scheduler.runnable, thread, in_queue);
    TAILQ_INSERT_TAIL(&process->scheduler.waiting, thread, in_queue);
    return CALL_BLOCKED;
}

void scheduler_wake(struct process *process, struct thread *thread)
{
    if (thread->wait.kind == WAIT_NONE)
        return;
    thread->wait.kind = WAIT_NONE;
    TAILQ_REMOVE(&process->scheduler.waiting, thread, in_queue);
    TAILQ_INSERT_TAIL(&process->scheduler.runnable, thread, in_queue);
}

void scheduler_wake_all(struct process *process, enum wait_kind kind)
{
    for (struct thread *thread = TAILQ_FIRST(&process->scheduler.waiting), *next; thread; thread = next) {
        next = TAILQ_NEXT(thread, in_queue);
        if (thread->wait.kind == kind)
            scheduler_wake(process, thread);
    }
}

/* The waiting thread with the earliest deadline, or NULL if none has one. */
static struct thread *first_to_time_out(const struct process *process)
{
    struct thread *first = NULL, *thread;
    TAILQ_FOREACH(thread, &process->scheduler.waiting, in_queue)
    if (thread->call.deadline < (first ? first->call.deadline : NEVER))
        first = thread;
    return first;
}

static void wake_those_due(struct process *process)
{
    timers_fire(process);
    struct thread *thread;
    while ((thread = first_to_time_out(process)) && thread->call.deadline <= clock_now(process))
        scheduler_wake(process, thread);
}

static void yield(struct process *process)
{
    TAILQ_REMOVE(&process->scheduler.runnable, process->current, in_queue);
    TAILQ_INSERT_TAIL(&process->scheduler.runnable, process->current, in_queue);
}

void scheduler_end_slice(struct process *process)
{
    wake_those_due(process);
    yield(process);
    process->scheduler.slice_end = engine_instructions(process->engine) + SLICE_INSTRUCTIONS;
}

int64_t sys_sched_yield(struct process *process)
{
    yield(process);
    return 0;
}

static void report_deadlock(struct process *process)
{
    array_each(each, &process->threads) {
        const struct thread *thread = *each;
        struct stuck_thread *stuck = array_push(&process->stuck);
        stuck->thread = thread->number;
        stuck->pc = thread == process->current ? engine_get(process->engine, REGISTER_PC)
                                               : thread->registers[REGISTER_PC];
        if (thread->wait.kind == WAIT_FOR_FUTEX)
            snprintf(stuck->waits_for, sizeof stuck->waits_for, "the futex at %#" PRIx64, thread->wait.futex);
        else
            snprintf(stuck->waits_for, sizeof stuck->waits_for, "%s, in %s",
                     thread->wait.kind == WAIT_FOR_SIGNAL ? "a signal" : "a descriptor",
                     thread->call.row->name);
    }
    process_end(process, ENDED_IN_DEADLOCK, STATUS_RUN_FAILED,
                "deadlock: every thread waits for something that nothing is left to do");
}

void scheduler_idle(struct process *process)
{
    enum { LOCK_RETRY_MICROSECONDS = 10000 };
    const struct thread *sleeper = first_to_time_out(process);
    uint64_t next = MIN(timers_next_wake(process), sleeper ? sleeper->call.deadline : NEVER);
    scheduler_wake_all(process, WAIT_FOR_LOCK);

    if (next != NEVER) {
        bool is_time_out = sleeper && sleeper->call.deadline == next;
        clock_skip_to(process, next, is_time_out ? sleeper->number : process->scheduler.last_run);
        wake_those_due(process);
    } else if (TAILQ_EMPTY(&process->scheduler.runnable)) {
        report_deadlock(process);
    } else {
        usleep(LOCK_RETRY_MICROSECONDS);
    }
}
