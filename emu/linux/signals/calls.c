/* The system calls that set up, send and wait for signals. None reaches a process of the host. */
#include "linux/handlers.h"

int64_t sys_rt_sigaction(struct process *process, int signal, uint64_t address, uint64_t old_address,
                         uint64_t set_size)
{
    if (!signal_exists(signal) || set_size != sizeof(uint64_t) ||
        (address && (signal == SIGKILL || signal == SIGSTOP)))
        return -EINVAL;
    struct signal_action old = process->signals.actions[signal], action;
    if (address) {
        if (guest_get(process, address, &action))
            return -EFAULT;
        signals_set_action(process, signal, action);
    }
    return guest_offer(process, old_address, &old);
}

int64_t sys_rt_sigprocmask(struct process *process, int how, uint64_t address, uint64_t old_address,
                           uint64_t set_size)
{
    uint64_t old = current_thread(process)->signals.mask, set;
    if (set_size != sizeof set)
        return -EINVAL;
    if (address) {
        if (guest_get(process, address, &set))
            return -EFAULT;
        const uint64_t masks[] = {[SIG_BLOCK] = old | set, [SIG_UNBLOCK] = old & ~set, [SIG_SETMASK] = set};
        if ((unsigned)how >= COUNT_OF(masks))
            return -EINVAL;
        signals_set_mask(process, masks[how]);
    }
    return guest_offer(process, old_address, &old);
}

int64_t sys_rt_sigpending(struct process *process, uint64_t address, uint64_t set_size)
{
    uint64_t set = signals_pending(&process->signals, &current_thread(process)->signals) &
                   current_thread(process)->signals.mask;
    return set_size > sizeof set ? -EINVAL : guest_write(process, address, &set, set_size);
}

int64_t sys_sigaltstack(struct process *process, uint64_t address, uint64_t old_address)
{
    struct signal_stack old = signals_get_stack(process), stack;
    if (address && guest_get(process, address, &stack))
        return -EFAULT;
    int failure = address ? signals_set_stack(process, stack) : 0;
    return failure ? failure : guest_offer(process, old_address, &old);
}

int64_t sys_pause(struct process *process)
{
    return scheduler_wait(process, WAIT_FOR_SIGNAL) == CALL_BLOCKED ? CALL_BLOCKED : -EINTR;
}

int64_t sys_rt_sigsuspend(struct process *process, uint64_t mask, uint64_t set_size)
{
    int failure = mask ? signals_borrow_mask(process, mask, set_size) : -EFAULT;
    return failure ? failure : sys_pause(process);
}

int64_t sys_rt_sigtimedwait(struct process *process, uint64_t set_address, uint64_t info_address,
                            uint64_t timeout, uint64_t set_size)
{
    uint64_t set;
    int result = signals_read_set(process, set_address, set_size, &set);
    if (result || (result = call_read_timeout(process, timeout)))
        return result;

    siginfo_t info;
    if (signals_take(process, set & ~signal_bit(SIGKILL), &info))
        return guest_offer(process, info_address, &info) ? -EFAULT : info.si_signo;
    result = scheduler_wait(process, WAIT_FOR_SIGNAL);
    return result == CALL_BLOCKED ? result : result == -ETIMEDOUT ? -EAGAIN : -EINTR;
}

/* To a thread, or with an id of 0 to the process. Signal 0 only asks whether that exists. */
static int send_to(struct process *target, int thread_id, siginfo_t info)
{
    struct thread *thread = target ? thread_find(target, thread_id) : NULL;
    if (!target || (thread_id && !thread))
        return -ESRCH;
    if (info.si_signo && !signal_exists(info.si_signo))
        return -EINVAL;
    return info.si_signo ? signals_send(target, thread, &info) : 0;
}

int64_t sys_kill(struct process *process, int id, int signal)
{
    siginfo_t info = signal_info(process, signal, SI_USER);
    if (id > 0)
        return send_to(process_find(process->kernel, id), 0, info);
    int result = -ESRCH;
    array_each(target, &process->kernel->processes)
        if (id == -1 ? *target != process : -(*target)->group == (id ?: -process->group))
            result = send_to(*target, 0, info);
    return result;
}

int64_t sys_tgkill(struct process *process, int id, int thread_id, int signal)
{
    if (id <= 0 || thread_id <= 0)
        return -EINVAL;
    return send_to(process_find(process->kernel, id), thread_id, signal_info(process, signal, SI_TKILL));
}

int64_t sys_tkill(struct process *process, int thread_id, int signal)
{
    return sys_tgkill(process, thread_id, thread_id, signal);
}

/* Only to itself may a process pass a signal off as the kernel's, or as kill's. */
static int send_info(struct process *process, int id, int thread_id, int signal, uint64_t address)
{
    siginfo_t info;
    struct process *target = process_find(process->kernel, id);
    if (guest_get(process, address, &info))
        return -EFAULT;
    if (target != process && (info.si_code >= 0 || info.si_code == SI_TKILL))
        return -EPERM;
    info.si_signo = signal;
    return send_to(target, thread_id, info);
}

int64_t sys_rt_tgsigqueueinfo(struct process *process, int id, int thread_id, int signal, uint64_t address)
{
    return id <= 0 || thread_id <= 0 ? -EINVAL : send_info(process, id, thread_id, signal, address);
}

int64_t sys_rt_sigqueueinfo(struct process *process, int id, int signal, uint64_t address)
{
    return send_info(process, id, 0, signal, address);
}

int64_t sys_pidfd_send_signal(struct process *process, int descriptor, int signal, uint64_t address,
                              int flags)
{
    int id = flags ? -EINVAL : pidfd_target(process, descriptor);
    return id < 0 ? id : address ? send_info(process, id, 0, signal, address) : sys_kill(process, id, signal);
}
