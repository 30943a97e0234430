/* The scheduler's dealings with time: waking threads when theirs is up, and finding that it never will be. */
#include <inttypes.h>
#include <unistd.h>

#include "linux/internal.h"

/* The waiting thread with the earliest deadline, or NULL if none has one. */
static struct thread *first_to_time_out(const struct kernel *kernel)
{
    struct thread *first = NULL, *thread;
    TAILQ_FOREACH(thread, &kernel->scheduler.waiting, in_queue)
        if (thread->wait.kind != WAIT_FOR_CONTINUE &&
            thread->call.deadline < (first ? first->call.deadline : NEVER))
            first = thread;
    return first;
}

void scheduler_wake_due(struct kernel *kernel)
{
    timers_fire(kernel);
    struct thread *thread;
    while ((thread = first_to_time_out(kernel)) && thread->call.deadline <= clock_now(kernel))
        scheduler_wake(thread);
}

static void note_stuck(struct kernel *kernel, const struct thread *thread)
{
    static const char *const awaited[] = {[WAIT_FOR_SIGNAL] = "a signal",
                                          [WAIT_FOR_FILES] = "a descriptor",
                                          [WAIT_FOR_LOCK] = "a file's lock",
                                          [WAIT_FOR_CHILD] = "a child process"};
    struct stuck_thread *stuck = array_push(&kernel->stuck);
    stuck->thread = thread->number;
    if (thread->wait.kind == WAIT_FOR_FUTEX)
        snprintf(stuck->waits_for, sizeof stuck->waits_for, "the futex at %#" PRIx64,
                 thread->wait.futex_address);
    else if (thread->wait.kind == WAIT_FOR_CONTINUE)
        snprintf(stuck->waits_for, sizeof stuck->waits_for, "SIGCONT");
    else
        snprintf(stuck->waits_for, sizeof stuck->waits_for, "%s, in %s", awaited[thread->wait.kind],
                 thread->call.row->name);
}

static void report_deadlock(struct kernel *kernel)
{
    array_each(process, &kernel->processes)
        array_each(thread, &(*process)->threads)
            note_stuck(kernel, *thread);
    kernel_end(kernel, ENDED_IN_DEADLOCK, STATUS_RUN_FAILED,
               "deadlock: every thread waits for something that nothing is left to do");
}

void scheduler_idle(struct kernel *kernel)
{
    enum { LOCK_RETRY_MICROSECONDS = 10000 };
    const struct thread *sleeper = first_to_time_out(kernel);
    uint64_t next = MIN(timers_next_wake(kernel), sleeper ? sleeper->call.deadline : NEVER);
    scheduler_wake_all(kernel, WAIT_FOR_HOST);

    if (next != NEVER) {
        bool is_time_out = sleeper && sleeper->call.deadline == next;
        clock_skip_to(kernel, next, is_time_out ? sleeper->number : kernel->scheduler.last_run);
        scheduler_wake_due(kernel);
    } else if (TAILQ_EMPTY(&kernel->scheduler.runnable)) {
        report_deadlock(kernel);
    } else {
        usleep(LOCK_RETRY_MICROSECONDS);
    }
}
