/* The table of processes: who is there, in which group and session. */
#include "linux/handlers.h"

struct process *process_create(struct kernel *kernel)
{
    struct process *process = *array_push(&kernel->processes) = NEW(struct process);
    process->kernel = kernel;
    process->number = ++kernel->processes_made;
    process->id = GUEST_PID + kernel->threads_made; /* as its first thread will have */
    kernel->live_processes++;
    return process;
}

void process_destroy(struct process *process)
{
    struct process **place = process->kernel->processes.items;
    while (*place != process)
        place++;
    array_remove(&process->kernel->processes, place);
    free(process->threads.items);
    free(process->signals.pending.infos.items);
    free(process);
}

void process_announce(struct process *process, const char *command)
{
    struct kernel *kernel = process->kernel;
    bool has_room = kernel->commands.all.count < MAX_THREADS_APART;
    process->command = has_room ? names_intern(&kernel->commands, command)->text : "...";
    kernel_emit(kernel, RECORD_PROCESS,
                (struct trace_event){.value = process->number,
                                     .other = process->parent ? process->parent->number : 0,
                                     .data = (char *)process->command});
}

struct process *process_find(const struct kernel *kernel, int id)
{
    array_each(process, &kernel->processes)
        if ((*process)->id == id || thread_find(*process, id))
            return *process == kernel->program && process_is_zombie(*process) ? NULL : *process;
    return NULL;
}

struct process *process_named(struct process *caller, int id)
{
    return id ? process_find(caller->kernel, id) : caller;
}

struct thread *thread_find(const struct process *process, int id)
{
    array_each(thread, &process->threads)
        if ((*thread)->id == id)
            return *thread;
    return NULL;
}

struct thread *thread_named(const struct process *caller, int id)
{
    if (!id)
        return current_thread(caller);
    const struct process *process = process_find(caller->kernel, id);
    return process ? thread_find(process, id) : NULL;
}

int process_parent_id(const struct process *process)
{
    return process->parent                       ? process->parent->id
           : process == process->kernel->program ? GUEST_PARENT_PID
                                                 : INIT_PID;
}

int64_t sys_getpid(struct process *process)
{
    return process->id;
}

int64_t sys_getppid(struct process *process)
{
    return process_parent_id(process);
}

int64_t sys_getpgid(struct process *process, int id)
{
    const struct process *named = process_named(process, id);
    return named ? named->group : -ESRCH;
}

int64_t sys_getpgrp(struct process *process)
{
    return process->group;
}

int64_t sys_getsid(struct process *process, int id)
{
    const struct process *named = process_named(process, id);
    return named ? named->session : -ESRCH;
}

static const struct process *member_of(const struct kernel *kernel, int group)
{
    array_each(process, &kernel->processes)
        if ((*process)->group == group)
            return *process;
    return NULL;
}

int64_t sys_setpgid(struct process *process, int id, int group)
{
    struct process *named = process_named(process, id);
    if ((group ?: id) < 0)
        return -EINVAL;
    if (!named || (named != process && named->parent != process))
        return -ESRCH;
    if (named->session != process->session || named->session == named->id)
        return -EPERM;
    if (named != process && named->has_execed)
        return -EACCES;
    const struct process *member = member_of(process->kernel, group);
    if (group && group != named->id && (!member || member->session != process->session))
        return -EPERM;
    named->group = group ?: named->id;
    return 0;
}

int64_t sys_setsid(struct process *process)
{
    if (member_of(process->kernel, process->id))
        return -EPERM;
    return process->group = process->session = process->id;
}
