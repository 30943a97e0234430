/* The end of a process, and of the run with it. */
#include "linux/handlers.h"

void process_release_all(struct process *process)
{
    while (process->threads.count)
        thread_destroy(process->threads.items[0]);
    timers_delete(process, true);
    descriptors_release(process);
    fs_release(process->fs);
    memory_release(process->memory);
    process->fs = NULL;
    process->memory = NULL;
}

void process_release_parent(struct process *process)
{
    if (process->holds_parent)
        scheduler_wake_all(process->kernel, WAIT_FOR_CHILD);
    process->holds_parent = false;
}

/* Nobody will wait for it, if it has no parent or one that has said so. */
static void tell_parent_or_vanish(struct process *zombie)
{
    const struct signal_action *action = zombie->parent ? &zombie->parent->signals.actions[SIGCHLD] : NULL;
    signals_tell_parent(zombie);
    if (zombie != zombie->kernel->program &&
        (!action || (zombie->exit_signal == SIGCHLD &&
                     (action->handler == HANDLER_IGNORE || action->flags & SA_NOCLDWAIT))))
        process_destroy(zombie);
}

static void orphan_children(struct process *process)
{
    struct kernel *kernel = process->kernel;
    struct process *adopter = process->parent;
    while (adopter && !adopter->adopts_orphans)
        adopter = adopter->parent;
    for (size_t i = kernel->processes.count; i-- > 0;) {
        struct process *child = kernel->processes.items[i];
        if (child->parent != process)
            continue;
        child->parent = adopter;
        child->exit_signal = SIGCHLD;
        if (process_is_zombie(child)) {
            tell_parent_or_vanish(child);
        } else if (child->death_signal) {
            siginfo_t info = signal_info(process, child->death_signal, SI_USER);
            signals_send(child, NULL, &info);
        }
    }
}

static void become_zombie(struct process *process, struct state_change change)
{
    struct kernel *kernel = process->kernel;
    while (process->threads.count)
        thread_end(process->threads.items[0]);
    process->most_mapped = process->memory->most_usable;
    process->change = change;
    process_release_all(process);
    process_release_parent(process);
    trace_release_all(process);
    kernel->live_processes--;
    orphan_children(process);
    scheduler_wake_all(kernel, WAIT_FOR_FILES); /* for its pidfd */
    tell_parent_or_vanish(process);
}

static void end_run(struct kernel *kernel, int status)
{
    kernel_end(kernel, ENDED_BY_EXIT, status, "exited with status %d", status);
}

void process_exit(struct process *process, int status)
{
    struct kernel *kernel = process->kernel;
    if (process == kernel->program && kernel->live_processes == 1) {
        end_run(kernel, status);
        return;
    }
    if (process == kernel->program)
        kernel->instruction_limit =
            MIN(kernel->instruction_limit, engine_instructions(kernel->engine) + GRACE_INSTRUCTIONS);
    become_zombie(process, (struct state_change){CLD_EXITED, status});
}

/* The parent hears of a dump, though none is written. */
static bool would_dump(const struct process *process, int signal)
{
    static const int dumping[] = {SIGQUIT, SIGILL,  SIGTRAP, SIGABRT, SIGBUS,
                                  SIGFPE,  SIGSEGV, SIGXCPU, SIGXFSZ, SIGSYS};
    for (size_t i = 0; i < COUNT_OF(dumping); i++)
        if (dumping[i] == signal)
            return process->limits[RLIMIT_CORE].rlim_cur && !process->settings.forbids_dumps;
    return false;
}

void process_kill(struct process *process, int signal, const char *cause)
{
    char *name =
        sigabbrev_np(signal) ? text_format("SIG%s", sigabbrev_np(signal)) : text_format("signal %d", signal);
    char *message = cause ? text_format("killed by %s (%s)", name, cause) : text_format("killed by %s", name);
    if (process == process->kernel->program) {
        kernel_end(process->kernel, ENDED_BY_SIGNAL, STATUS_SIGNAL_BASE + signal, "%s", message);
    } else {
        if (cause || signal == SIGABRT)
            kernel_note_mishap(process, MISHAP_CRASHED, message);
        become_zombie(process,
                      (struct state_change){would_dump(process, signal) ? CLD_DUMPED : CLD_KILLED, signal});
    }
    free(name);
    free(message);
}

static bool is_runnable(const struct process *process)
{
    array_each(thread, &process->threads)
        if ((*thread)->wait.kind == WAIT_NONE)
            return true;
    return false;
}

void processes_abandon(struct kernel *kernel)
{
    array_each(process, &kernel->processes)
        if (!process_is_zombie(*process))
            kernel_note_mishap(*process, is_runnable(*process) ? MISHAP_LEFT_RUNNING : MISHAP_LEFT_WAITING,
                               NULL);
    end_run(kernel, kernel->program->change.status);
}

int64_t sys_exit_group(struct process *process, int status)
{
    process_exit(process, status & UINT8_MAX);
    return CALL_NO_RESULT;
}

int64_t sys_exit(struct process *process, int status)
{
    if (process->threads.count == 1)
        return sys_exit_group(process, status);
    thread_end(current_thread(process));
    signals_wake_a_taker(process);
    return CALL_NO_RESULT;
}
