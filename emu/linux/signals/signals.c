/* Signals on their way to a thread. */
#include "linux/internal.h"

siginfo_t signal_info(const struct process *sender, int signal, int code)
{
    siginfo_t info;
    memset(&info, 0, sizeof info); /* padding and all, since the guest sees every byte */
    info.si_signo = signal;
    info.si_code = code;
    info.si_pid = sender->id;
    info.si_uid = sender->kernel->user;
    return info;
}

#define STOP_SIGNALS (signal_bit(SIGSTOP) | signal_bit(SIGTSTP) | signal_bit(SIGTTIN) | signal_bit(SIGTTOU))

/* Nothing could continue a process that is alone, so the signals that would stop it do nothing. */
static bool is_ignored(const struct process *process, int signal)
{
    uint64_t harmless = signal_bit(SIGCHLD) | signal_bit(SIGURG) | signal_bit(SIGWINCH) |
                        signal_bit(SIGCONT) | (process->kernel->live_processes == 1 ? STOP_SIGNALS : 0);
    uint64_t handler = process->signals.actions[signal].handler;
    return handler == HANDLER_IGNORE || (handler == HANDLER_DEFAULT && harmless & signal_bit(signal));
}

static struct pending_signals *queue_of(struct process *process, struct thread *thread)
{
    return thread ? &thread->signals.pending : &process->signals.pending;
}

/* A blocked signal is kept even if ignored, since it may be waited for or get a handler. */
static bool is_dropped(const struct process *process, const struct thread *thread, int signal)
{
    const struct thread *taker = thread ? thread : process->threads.items[0];
    return is_ignored(process, signal) && !(taker->signals.mask & signal_bit(signal));
}

bool signals_would_queue(struct process *process, struct thread *thread, int signal)
{
    return !is_dropped(process, thread, signal) && !(queue_of(process, thread)->set & signal_bit(signal));
}

void signals_wake_a_taker(struct process *process)
{
    array_each(thread, &process->threads) {
        if (process->signals.pending.set & ~(*thread)->signals.mask) {
            scheduler_wake(*thread);
            return;
        }
    }
}

static bool take_from(struct pending_signals *queue, uint64_t set, siginfo_t *info)
{
    if (!(queue->set & set))
        return false;
    int signal = __builtin_ffsll(queue->set & set);
    siginfo_t *oldest = queue->infos.items;
    while (oldest->si_signo != signal)
        oldest++;
    *info = *oldest;
    array_remove(&queue->infos, oldest);

    queue->set = 0;
    array_each(other, &queue->infos)
        queue->set |= signal_bit(other->si_signo);
    return true;
}

static void discard(struct process *process, uint64_t set)
{
    siginfo_t info;
    while (take_from(&process->signals.pending, set, &info))
        continue;
    array_each(thread, &process->threads)
        while (take_from(&(*thread)->signals.pending, set, &info))
            continue;
}

/* Stopping and continuing */

siginfo_t signal_info_of_change(const struct process *child)
{
    siginfo_t info = signal_info(child, SIGCHLD, child->change.code);
    info.si_status = child->change.status;
    return info;
}

void signals_tell_parent(struct process *child)
{
    struct process *parent = child->parent;
    if (!parent)
        return;
    siginfo_t info = signal_info_of_change(child);
    const struct signal_action *action = &parent->signals.actions[SIGCHLD];
    if (process_is_zombie(child))
        info.si_signo = child->exit_signal;
    else if (action->flags & SA_NOCLDSTOP)
        info.si_signo = 0;
    if (info.si_signo && !(info.si_signo == SIGCHLD && action->handler == HANDLER_IGNORE))
        signals_send(parent, NULL, &info);
    scheduler_wake_in(parent, WAIT_FOR_CHILD);
}

static bool would_stop(const struct process *process, int signal)
{
    return STOP_SIGNALS & signal_bit(signal) && process->signals.actions[signal].handler == HANDLER_DEFAULT &&
           !is_ignored(process, signal);
}

static void set_stopped(struct process *process, int signal)
{
    bool stops = signal != SIGCONT && signal != SIGKILL;
    if (process->is_stopped == stops)
        return;
    process->is_stopped = stops;
    scheduler_wake_in(process, WAIT_FOR_CONTINUE);
    process->change = (struct state_change){signal == SIGKILL ? 0
                                            : stops           ? CLD_STOPPED
                                                              : CLD_CONTINUED,
                                            signal};
    if (process->change.code)
        signals_tell_parent(process);
}

/* What a signal does as it is sent. A stop then interrupts no system call. Returns whether that is all. */
static bool act_at_once(struct process *process, const struct thread *thread, int signal)
{
    if (signal == SIGCONT || STOP_SIGNALS & signal_bit(signal))
        discard(process, signal == SIGCONT ? STOP_SIGNALS : signal_bit(SIGCONT));
    bool stops = would_stop(process, signal) &&
                 !((thread ?: process->threads.items[0])->signals.mask & signal_bit(signal));
    if (stops || signal == SIGCONT || signal == SIGKILL)
        set_stopped(process, signal);
    return stops;
}

/* Sending and taking */

int signals_send(struct process *process, struct thread *thread, const siginfo_t *info)
{
    int signal = info->si_signo;
    if (process_is_zombie(process) || act_at_once(process, thread, signal))
        return 0;
    struct pending_signals *queue = queue_of(process, thread);
    if (is_dropped(process, thread, signal) ||
        (signal < FIRST_QUEUED_SIGNAL && queue->set & signal_bit(signal)))
        return 0;
    if (signal >= FIRST_QUEUED_SIGNAL && queue->infos.count >= process->limits[RLIMIT_SIGPENDING].rlim_cur)
        return -EAGAIN;
    *array_push(&queue->infos) = *info;
    queue->set |= signal_bit(signal);

    if (!thread)
        signals_wake_a_taker(process);
    else if (signals_are_due(&process->signals, &thread->signals))
        scheduler_wake(thread);

    /* For those in sigtimedwait, or reading a signalfd. */
    scheduler_wake_in(process, WAIT_FOR_SIGNAL);
    array_each(entry, &process->descriptors->table)
        if (entry->file && entry->file->kind->follows_signals)
            file_changed(process->kernel, entry->file);
    return 0;
}

bool signals_take(struct process *process, uint64_t set, siginfo_t *info)
{
    return take_from(&current_thread(process)->signals.pending, set, info) ||
           take_from(&process->signals.pending, set, info);
}

bool signals_next_restarts(const struct process *process)
{
    const struct thread_signals *own = &current_thread(process)->signals;
    uint64_t due = own->pending.set & ~own->mask;
    int signal = __builtin_ffsll(due ? due : process->signals.pending.set & ~own->mask);
    return is_ignored(process, signal) || would_stop(process, signal) ||
           process->signals.actions[signal].flags & SA_RESTART;
}

void signals_set_action(struct process *process, int signal, struct signal_action action)
{
    process->signals.actions[signal] = action;
    if (is_ignored(process, signal))
        discard(process, signal_bit(signal));
}

void signals_forget_handlers(struct process *process)
{
    for (struct signal_action *action = process->signals.actions;
         action <= &process->signals.actions[LAST_SIGNAL]; action++)
        *action = (struct signal_action){.handler = action->handler == HANDLER_IGNORE ? HANDLER_IGNORE
                                                                                      : HANDLER_DEFAULT};
}

bool signals_take_due(struct process *process, siginfo_t *info)
{
    while (signals_take(process, ~current_thread(process)->signals.mask, info)) {
        if (would_stop(process, info->si_signo))
            set_stopped(process, info->si_signo);
        else if (!is_ignored(process, info->si_signo))
            return true;
    }
    return false;
}

void signals_set_mask(struct process *process, uint64_t mask)
{
    current_thread(process)->signals.mask = mask & ~(signal_bit(SIGKILL) | signal_bit(SIGSTOP));
    if (process->signals.pending.set & mask)
        signals_wake_a_taker(process);
}

int signals_read_set(struct process *process, uint64_t address, uint64_t size, uint64_t *set)
{
    return size == sizeof *set ? guest_get(process, address, set) : -EINVAL;
}

int signals_borrow_mask(struct process *process, uint64_t address, uint64_t size)
{
    struct thread_signals *own = &current_thread(process)->signals;
    uint64_t mask;
    if (!address || own->mask_is_borrowed)
        return 0;
    int failure = signals_read_set(process, address, size, &mask);
    if (failure)
        return failure;
    own->own_mask = own->mask;
    own->mask_is_borrowed = true;
    signals_set_mask(process, mask);
    return 0;
}
