/* Processes and their threads. */
#pragma once

#include <sys/resource.h>

#include "linux/files/file.h"
#include "linux/files/path.h"
#include "linux/memory/memory.h"
#include "linux/scheduler.h"
#include "linux/signals/signals.h"
#include "linux/system_call.h"
#include "linux/time/clock.h"

/* A zombie counts as a thread, and not as a process. */
enum { MAX_PROCESSES = 512, MAX_THREADS = 4096, THREAD_NAME_SIZE = 16 };

struct thread {
    struct process *process;
    unsigned number; /* as the trace knows it */
    int id;          /* as the guest does */
    char name[THREAD_NAME_SIZE];

    /* These two are stale while it is the current thread. */
    uint64_t registers[REGISTER_GS_BASE + 1];
    void *vectors;

    struct thread_settings {
        int nice, policy; /* These are only remembered: threads take equal turns. */
        uint64_t timer_slack, first_timer_slack;
        core_set affinity;
    } settings;
    unsigned core;       /* that it has, or last had */
    uint64_t last_cycle; /* at which its last turn ended */

    struct call call;
    struct wait wait;
    TAILQ_ENTRY(thread) in_queue;
    struct thread_signals signals;
    uint64_t id_address;  /* to clear and wake when it ends */
    uint64_t robust_list; /* of the locks that it holds */
    struct cpu_usage usage;
    uint64_t clock_readings; /* since it last waited */

    const struct process *tracer; /* It stands still for as long as it has one. */
    bool owes_trace_stop;         /* which the tracer has yet to wait for */
};

/* News of a process for its parent. */
struct state_change {
    int code;   /* CLD_*, or 0 for none */
    int status; /* an exit status, or a signal */
};

struct process {
    struct kernel *kernel;
    unsigned number; /* as the trace knows it */
    const char *command;
    int id, group, session;
    struct process *parent; /* NULL for the program and for orphans */

    /* A zombie has none of these. The last three may be shared with other processes. */
    ARRAY(struct thread *) threads; /* oldest first */
    struct memory *memory;
    struct descriptors *descriptors;
    struct fs_state *fs;

    struct signals signals;
    int next_timer_id;
    struct rlimit limits[RLIM_NLIMITS];
    struct process_settings {
        uint32_t personality;
        uint64_t tag_bits; /* that system calls ignore in its pointers */
        bool forbids_dumps, forbids_privileges, forbids_huge_pages;
    } settings;
    int death_signal, exit_signal; /* that it gets when its parent ends, and the other way round */
    bool adopts_orphans, sees_real_files;

    bool is_stopped, has_execed;
    bool holds_parent; /* in vfork */
    struct state_change change;
    struct cpu_usage usage, children_usage;
    uint64_t most_mapped, children_most_mapped; /* in bytes, once they have ended */
};

static inline bool process_is_zombie(const struct process *process)
{
    return !process->memory;
}

/* table.c. The searches give NULL if there is none. An `id` of 0 names the caller. */
struct process *process_find(const struct kernel *kernel, int id);
struct process *process_named(struct process *caller, int id); /* by its own id or a thread's */
struct thread *thread_find(const struct process *process, int id);
struct thread *thread_named(const struct process *caller, int id); /* in any process */
int process_parent_id(const struct process *process);

/* With no thread, and none of what a zombie lacks. */
struct process *process_create(struct kernel *kernel);
void process_destroy(struct process *process);

/* Tells the trace what it runs. */
void process_announce(struct process *process, const char *command);

/* thread.c. The first makes a runnable one, with a copy of the engine's registers. */
struct thread *thread_create(struct process *process, bool continues_calls);
void thread_destroy(struct thread *thread);
void thread_end(struct thread *thread); /* and tells the trace, and those that wait for it */
void thread_switch(struct thread *thread);

/* From `registers` and `vectors` to the engine. */
void thread_load(const struct thread *thread);

/* exit.c. The first two are for the running process, which they may destroy. `cause` may be NULL. */
void process_exit(struct process *process, int status);
void process_kill(struct process *process, int signal, const char *cause);
void process_release_all(struct process *process);
void process_release_parent(struct process *process);

/* Once the program has exited, ends the run whatever is left. */
void processes_abandon(struct kernel *kernel);

/* pidfd.c. Returns the descriptor, or the process's id. */
int pidfd_add(struct process *process, int id, int flags);
int pidfd_target(const struct process *process, int descriptor);

void trace_release_all(const struct process *tracer);

void limits_reset(struct process *process);

/* Tells the waiters of an ending thread's robust locks, and those that join it. */
void futex_release_all(const struct thread *thread);
