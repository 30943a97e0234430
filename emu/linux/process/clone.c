/* Starting threads and processes. */
#include <linux/sched.h>
#include <sched.h>

#include "linux/handlers.h"

enum { SHARED_BY_THREADS = CLONE_VM | CLONE_SIGHAND | CLONE_FILES | CLONE_FS };

/* The last four concern nothing that the guest has. */
#define KNOWN_FLAGS                                                                                          \
    (SHARED_BY_THREADS | CLONE_THREAD | CLONE_VFORK | CLONE_PARENT | CLONE_PIDFD | CLONE_SETTLS |            \
     CLONE_PARENT_SETTID | CLONE_CHILD_SETTID | CLONE_CHILD_CLEARTID | CLONE_CLEAR_SIGHAND | CLONE_SYSVSEM | \
     CLONE_UNTRACED | CLONE_DETACHED | CLONE_IO)

static bool has_all(uint64_t flags, uint64_t wanted)
{
    return (flags & wanted) == wanted;
}

static int check_request(struct process *process, const struct clone_args *request)
{
    struct kernel *kernel = process->kernel;
    uint64_t flags = request->flags;
    bool is_thread = flags & CLONE_THREAD;
    if ((is_thread && !(flags & CLONE_SIGHAND)) || (flags & CLONE_SIGHAND && !(flags & CLONE_VM)) ||
        has_all(flags, CLONE_SIGHAND | CLONE_CLEAR_SIGHAND) || has_all(flags, CLONE_FS | CLONE_NEWNS) ||
        (is_thread && flags & CLONE_PIDFD) || request->exit_signal > LAST_SIGNAL)
        return -EINVAL;
    if (flags & ~KNOWN_FLAGS || request->set_tid_size ||
        (is_thread ? !has_all(flags, SHARED_BY_THREADS) || flags & CLONE_VFORK : flags & CLONE_SIGHAND))
        return kernel_refuse(kernel, LIMIT_OF_CLONES, -EINVAL);
    if (flags & CLONE_PIDFD && guest_put(process, request->pidfd, &(int){-1}))
        return -EFAULT;

    size_t tasks = kernel->live_threads + kernel->processes.count - kernel->live_processes;
    if (tasks >= MAX_THREADS)
        return kernel_refuse(kernel, LIMIT_OF_THREADS, -EAGAIN);
    if (tasks >= process->limits[RLIMIT_NPROC].rlim_cur)
        return -EAGAIN;
    if (is_thread || kernel->live_processes < MAX_PROCESSES)
        return 0;
    /* A failure would not do: a fork bomb tries again for ever. */
    kernel_end(kernel, ENDED_BY_CROWD, STATUS_RUN_FAILED, "stopped at the limit of %d processes at once",
               MAX_PROCESSES);
    return -EAGAIN;
}

/* NULL if the host has no room. */
static struct process *copy_process(struct process *parent, const struct clone_args *request)
{
    uint64_t flags = request->flags;
    struct memory *memory = flags & CLONE_VM ? memory_hold(parent->memory) : memory_copy(parent->memory);
    if (!memory)
        return NULL;
    clock_prepare_for_child(parent->kernel);
    struct process *child = process_create(parent->kernel);
    child->parent = flags & CLONE_PARENT ? parent->parent : parent;
    child->exit_signal = flags & CLONE_PARENT ? parent->exit_signal : (int)request->exit_signal;
    child->group = parent->group;
    child->session = parent->session;
    child->memory = memory;
    child->descriptors =
        flags & CLONE_FILES ? descriptors_hold(parent->descriptors) : descriptors_copy(parent->descriptors);
    child->fs = flags & CLONE_FS ? fs_hold(parent->fs) : fs_copy(parent->fs);
    child->settings = parent->settings;
    child->sees_real_files = parent->sees_real_files;
    child->holds_parent = flags & CLONE_VFORK;
    memcpy(child->limits, parent->limits, sizeof child->limits);
    memcpy(child->signals.actions, parent->signals.actions, sizeof child->signals.actions);
    if (flags & CLONE_CLEAR_SIGHAND)
        signals_forget_handlers(child);
    process_announce(child, parent->command);
    return child;
}

/* `request->stack` is the new stack pointer. */
static struct thread *copy_thread(struct process *process, const struct clone_args *request)
{
    const struct thread *model = current_thread(process);
    struct thread *thread = thread_create(process, !request->stack);
    thread->registers[process->kernel->abi->result_register] = 0;
    thread->signals.mask = model->signals.mask;
    if ((request->flags & (CLONE_VM | CLONE_VFORK)) != CLONE_VM)
        thread->signals.alternate_stack = model->signals.alternate_stack;
    thread->settings = model->settings;
    thread->settings.first_timer_slack = model->settings.timer_slack;
    thread->settings.policy &= ~SCHED_RESET_ON_FORK;
    memcpy(thread->name, model->name, sizeof thread->name);
    if (request->stack)
        thread->registers[REGISTER_SP] = request->stack;
    if (request->flags & CLONE_SETTLS)
        thread->registers[REGISTER_THREAD_POINTER] = request->tls;
    if (request->flags & CLONE_CHILD_CLEARTID)
        thread->id_address = request->child_tid;
    return thread;
}

/* In vfork, only SIGKILL ends the wait. */
static int await_release(struct process *process, int id)
{
    struct thread *thread = current_thread(process);
    const struct process *child = process_find(process->kernel, id);
    if (!child || !child->holds_parent ||
        signals_pending(&process->signals, &thread->signals) & signal_bit(SIGKILL))
        return id;
    thread->call.progress = id;
    scheduler_block(thread, WAIT_FOR_CHILD);
    return CALL_BLOCKED;
}

static int start(struct process *process, const struct clone_args *request)
{
    if (current_thread(process)->call.repeated)
        return await_release(process, (int)current_thread(process)->call.progress);
    int failure = check_request(process, request);
    if (failure)
        return failure;
    struct process *home = request->flags & CLONE_THREAD ? process : copy_process(process, request);
    if (!home)
        return kernel_refuse(process->kernel, LIMIT_OF_CLONES, -ENOMEM);
    int id = copy_thread(home, request)->id;

    /* Linux too goes on if it cannot write these. */
    if (request->flags & CLONE_CHILD_SETTID)
        guest_put(home, request->child_tid, &id);
    if (request->flags & CLONE_PARENT_SETTID)
        guest_put(process, request->parent_tid, &id);
    if (request->flags & CLONE_PIDFD)
        guest_put(process, request->pidfd, &(int){pidfd_add(process, id, 0)});
    return request->flags & CLONE_VFORK ? await_release(process, id) : id;
}

int64_t sys_clone(struct process *process, uint64_t flags, uint64_t stack, uint64_t parent_id,
                  uint64_t fourth, uint64_t fifth)
{
    bool tls_first = process->kernel->abi->clone_takes_tls_first;
    struct clone_args request = {
        .flags = (uint32_t)flags & ~CSIGNAL,
        .exit_signal = flags & CSIGNAL,
        .stack = stack,
        .pidfd = parent_id,
        .parent_tid = parent_id,
        .child_tid = tls_first ? fifth : fourth,
        .tls = tls_first ? fourth : fifth,
    };
    return has_all(flags, CLONE_PIDFD | CLONE_PARENT_SETTID) ? -EINVAL : start(process, &request);
}

int64_t sys_clone3(struct process *process, uint64_t address, uint64_t size)
{
    struct clone_args request = {0};
    if (size < CLONE_ARGS_SIZE_VER0 || size > GUEST_PAGE)
        return size > GUEST_PAGE ? -E2BIG : -EINVAL;
    if (space_reach(process->memory->space, address, size, 0) < size)
        return -EFAULT;
    guest_read(process, address, &request, MIN(size, sizeof request));
    if (!request.stack != !request.stack_size || request.flags & (CSIGNAL | CLONE_DETACHED))
        return -EINVAL;
    request.stack += request.stack_size;
    return start(process, &request);
}

int64_t sys_fork(struct process *process)
{
    return start(process, &(struct clone_args){.exit_signal = SIGCHLD});
}

int64_t sys_vfork(struct process *process)
{
    return start(process, &(struct clone_args){.flags = CLONE_VM | CLONE_VFORK, .exit_signal = SIGCHLD});
}

/* A process's threads have one table and one working directory between them. */
int64_t sys_unshare(struct process *process, int flags)
{
    if (flags & ~(CLONE_FILES | CLONE_FS | CLONE_SYSVSEM) || (flags && process->threads.count > 1))
        return kernel_refuse(process->kernel, "other kinds of unshare", flags & CSIGNAL ? -EINVAL : -EPERM);
    if (flags & CLONE_FILES)
        descriptors_unshare(process);
    if (flags & CLONE_FS) {
        struct fs_state *shared = process->fs;
        process->fs = fs_copy(shared);
        fs_release(shared);
    }
    return 0;
}
