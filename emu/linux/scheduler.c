#include "linux/handlers.h"

void scheduler_open(struct scheduler *scheduler, unsigned cores)
{
    TAILQ_INIT(&scheduler->runnable);
    TAILQ_INIT(&scheduler->waiting);
    for (unsigned core = 0; core < cores; core++)
        scheduler->cores[core].slice_left = SLICE_INSTRUCTIONS;
    scheduler->running = scheduler->cores;
    scheduler->idle = cores_up_to(cores);
}

void scheduler_add(struct thread *thread)
{
    struct scheduler *scheduler = &thread->process->kernel->scheduler;
    TAILQ_INSERT_TAIL(&scheduler->runnable, thread, in_queue);
    scheduler->turn_end = 0;
}

void scheduler_remove(struct thread *thread)
{
    struct scheduler *scheduler = &thread->process->kernel->scheduler;
    struct core *core = &scheduler->cores[thread->core];
    if (core->thread == thread) {
        core->thread = NULL;
        scheduler->idle |= CORE_BIT(thread->core);
        scheduler->turn_end = 0;
    } else {
        TAILQ_REMOVE(thread->wait.kind == WAIT_NONE ? &scheduler->runnable : &scheduler->waiting, thread,
                     in_queue);
    }
}

void scheduler_block(struct thread *thread, enum wait_kind kind)
{
    scheduler_remove(thread);
    thread->wait.kind = kind;
    thread->wait.file = NULL;
    thread->clock_readings = 0;
    TAILQ_INSERT_TAIL(&thread->process->kernel->scheduler.waiting, thread, in_queue);
}

int scheduler_wait(struct process *process, enum wait_kind kind)
{
    struct thread *thread = current_thread(process);
    uint64_t deadline = thread->call.deadline;
    if (deadline == 0 || (deadline != NEVER && deadline <= clock_now(process->kernel)))
        return -ETIMEDOUT;
    if (signals_are_due(&process->signals, &thread->signals))
        return deadline == NEVER ? CALL_INTERRUPTED : -EINTR;
    scheduler_block(thread, kind);
    return CALL_BLOCKED;
}

void scheduler_wake(struct thread *thread)
{
    if (thread->wait.kind == WAIT_NONE)
        return;
    scheduler_remove(thread);
    thread->wait.kind = WAIT_NONE;
    scheduler_add(thread);
}

/* A NULL `process` or `file` stands for any. */
static void wake_matching(struct kernel *kernel, enum wait_kind kind, const struct process *process,
                          const struct file *file)
{
    for (struct thread *thread = TAILQ_FIRST(&kernel->scheduler.waiting), *next; thread; thread = next) {
        next = TAILQ_NEXT(thread, in_queue);
        if (thread->wait.kind == kind && (!process || thread->process == process) &&
            (!file || !thread->wait.file || thread->wait.file == file))
            scheduler_wake(thread);
    }
}

void scheduler_wake_all(struct kernel *kernel, enum wait_kind kind)
{
    wake_matching(kernel, kind, NULL, NULL);
}

void scheduler_wake_in(struct process *process, enum wait_kind kind)
{
    wake_matching(process->kernel, kind, process, NULL);
}

void scheduler_wake_for(struct kernel *kernel, const struct file *file)
{
    wake_matching(kernel, WAIT_FOR_FILES, NULL, file);
}

void scheduler_yield(struct thread *thread)
{
    scheduler_remove(thread);
    scheduler_add(thread);
}

int64_t sys_sched_yield(struct process *process)
{
    scheduler_yield(current_thread(process));
    return 0;
}
