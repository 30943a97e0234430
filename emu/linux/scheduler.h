/* The threads of all processes share the cores in a fixed order, for a time slice of a fixed number of
 * instructions each. Each core has its own clock, and the one that is furthest behind has the next turn. */
#pragma once

#include <sys/queue.h>

#include "isa/identity.h"

struct kernel;
struct process;
struct thread;

enum { SLICE_INSTRUCTIONS = 100000 };

enum wait_kind {
    WAIT_NONE,
    WAIT_FOR_SIGNAL, /* or for its deadline, which makes it a sleep */
    WAIT_FOR_FUTEX,
    WAIT_FOR_FILES, /* for a change in the guest's pipes, event counters and the like */
    WAIT_FOR_LOCK,  /* on a file */
    WAIT_FOR_HOST,  /* the same, when it is none of the guest's processes that holds it */
    WAIT_FOR_CHILD,
    WAIT_FOR_CONTINUE, /* Its process is stopped. */
};

/* A word of an address space, or of a file that several may map. */
struct futex_key {
    uint64_t object, offset;
};

struct wait {
    enum wait_kind kind;
    const struct file *file; /* the only one whose change matters, or NULL */
    int lock_holder;         /* a process's id, or 0 */
    uint64_t futex_address;
    struct futex_key futex;
    uint32_t futex_bits;
    bool futex_woken;
};

struct core {
    struct thread *thread; /* NULL if it is idle */
    uint64_t cycle;        /* at which its last turn ended */
    uint64_t slice_left;   /* in instructions */
};

struct scheduler {
    /* The runnable threads that have no core queue for one in the order in which they arrived. */
    TAILQ_HEAD(thread_queue, thread) runnable, waiting;
    struct core cores[MAX_CORES], *running;
    core_set idle;
    uint64_t turn_end; /* in instructions; 0 once it is time to choose again */
    unsigned last_run; /* a thread's number */
};

void scheduler_open(struct scheduler *scheduler, unsigned cores);

/* A thread's life in the queues. It starts runnable. */
void scheduler_add(struct thread *thread);
void scheduler_remove(struct thread *thread);

/* cores.c: the thread whose turn it is, or NULL if none is runnable. */
struct thread *cores_choose(struct kernel *kernel);

/* For a system call that cannot finish yet. Returns CALL_BLOCKED, and its handler is called again when
 * something may have changed; or -ETIMEDOUT after the call's deadline; or, if a signal is due,
 * CALL_INTERRUPTED, or -EINTR for a call with a deadline. */
int scheduler_wait(struct process *process, enum wait_kind kind);

/* Makes a runnable thread wait, whatever its deadline and signals. */
void scheduler_block(struct thread *thread, enum wait_kind kind);

/* Sends a runnable thread to the back of the queue. */
void scheduler_yield(struct thread *thread);

void scheduler_wake(struct thread *thread); /* if it is waiting */
void scheduler_wake_all(struct kernel *kernel, enum wait_kind kind);
void scheduler_wake_in(struct process *process, enum wait_kind kind);
void scheduler_wake_for(struct kernel *kernel, const struct file *file);

/* deadlines.c. The first fires the timers and ends the waits that are due. The second is for when no thread
 * is runnable: it jumps ahead to the next deadline, or reports a deadlock. */
void scheduler_wake_due(struct kernel *kernel);
void scheduler_idle(struct kernel *kernel);
