/* Signals: sending them, holding them while they are blocked, and running their handlers.
 * A set of signals is 64 bits, the lowest for signal 1. */
#pragma once

#include "base/memory.h"
#include "linux/abi.h"

struct process;
struct thread;

enum { LAST_SIGNAL = 64, FIRST_QUEUED_SIGNAL = 32, MAX_QUEUED_SIGNALS = 4096 };
enum { HANDLER_DEFAULT = 0, HANDLER_IGNORE = 1 };
enum { STACK_DISARMS_ITSELF = INT32_MIN }; /* SS_AUTODISARM */

struct signal_action {
    uint64_t handler, flags, restorer, mask;
};

struct pending_signals {
    uint64_t set;
    ARRAY(siginfo_t) infos; /* oldest first */
};

struct signals {
    struct signal_action actions[LAST_SIGNAL + 1];
    struct pending_signals pending; /* for whichever thread will take them */
};

struct thread_signals {
    uint64_t mask;
    bool mask_is_borrowed; /* for one system call, after which `own_mask` comes back */
    uint64_t own_mask;
    struct pending_signals pending;
    struct signal_stack alternate_stack; /* none if its size is 0 */
    struct stop fault;
};

static inline bool signal_exists(int signal)
{
    return signal >= 1 && signal <= LAST_SIGNAL;
}

static inline uint64_t signal_bit(int signal)
{
    return UINT64_C(1) << (signal - 1);
}

static inline uint64_t signals_pending(const struct signals *of_process,
                                       const struct thread_signals *of_thread)
{
    return of_process->pending.set | of_thread->pending.set;
}

static inline bool signals_are_due(const struct signals *of_process, const struct thread_signals *of_thread)
{
    return signals_pending(of_process, of_thread) & ~of_thread->mask;
}

siginfo_t signal_info(const struct process *sender, int signal, int code);

/* These two are about the child's `change`. */
siginfo_t signal_info_of_change(const struct process *child);
void signals_tell_parent(struct process *child);

/* In these two, a NULL `thread` stands for the whole process. The second tells whether a signal would
 * be neither dropped nor merged with one that is pending. */
int signals_send(struct process *process, struct thread *thread, const siginfo_t *info);
bool signals_would_queue(struct process *process, struct thread *thread, int signal);

/* Runs the guest's handler for a fault of the current thread, or kills its process. */
void signals_raise_fault(struct process *process, const struct stop *fault);

/* Starts the handler of a signal that is due in the current thread, or lets it kill the process. Returns
 * false if none is due. */
bool signals_deliver(struct process *process);
bool signals_next_restarts(const struct process *process); /* has SA_RESTART */

/* Wakes a thread to take the process's pending signals, unless a runnable one will. */
void signals_wake_a_taker(struct process *process);

/* These remove the first pending signal of the current thread, if there is one: in `set`, or neither
 * blocked nor ignored. */
bool signals_take(struct process *process, uint64_t set, siginfo_t *info);
bool signals_take_due(struct process *process, siginfo_t *info);

void signals_set_action(struct process *process, int signal, struct signal_action action);
void signals_forget_handlers(struct process *process);
void signals_set_mask(struct process *process, uint64_t mask);
int signals_read_set(struct process *process, uint64_t address, uint64_t size, uint64_t *set);

/* Uses the mask at `address`, unless that is null, until the current system call has returned. */
int signals_borrow_mask(struct process *process, uint64_t address, uint64_t size);

/* The current thread's alternate stack as sigaltstack shows it, and as it sets it. */
struct signal_stack signals_get_stack(struct process *process);
int signals_set_stack(struct process *process, struct signal_stack stack);
