/* The inside of the virtual kernel: a process, its threads, and the way to the guest's memory.
 * Functions that return int or int64_t give a negative errno for the guest's failures. */
#pragma once

#include <errno.h>
#include <sys/queue.h>
#include <sys/resource.h>

#include "base/memory.h"
#include "base/text.h"
#include "linux/abi.h"
#include "linux/clock.h"
#include "linux/files/file.h"
#include "linux/files/path.h"
#include "linux/memory.h"
#include "linux/process.h"
#include "linux/scheduler.h"
#include "linux/signals.h"
#include "linux/system_call.h"

/* Who and where the guest is, on every host. */
enum { GUEST_PID = 1000, GUEST_PARENT_PID = 999, GUEST_USER = 1000, GUEST_GROUP = 1000 };
enum { MAX_THREADS = 4096, MAX_DESCRIPTORS = 65536, THREAD_NAME_SIZE = 16 };
#define GUEST_MEMORY (UINT64_C(16) << 30)

struct thread {
    unsigned number; /* as the trace knows it */
    int id;          /* as the guest does */
    char name[THREAD_NAME_SIZE];

    /* These two are stale while it is the current thread. */
    uint64_t registers[REGISTER_GS_BASE + 1];
    void *vectors;

    struct thread_settings {
        int nice, policy; /* These are only remembered: threads take equal turns. */
        uint64_t timer_slack;
    } settings;

    struct call call;
    struct wait wait;
    TAILQ_ENTRY(thread) in_queue;
    struct thread_signals signals;
    uint64_t id_address;  /* to clear and wake when it ends */
    uint64_t robust_list; /* of the locks that it holds */
    uint64_t instructions, cycles;
    uint64_t clock_readings; /* since it last waited */
};

struct process {
    struct process_config config;
    const struct abi *abi;
    struct space *space;
    struct engine *engine;

    ARRAY(struct thread *) threads; /* oldest first */
    struct thread *current;         /* whose registers the engine holds; NULL once it has ended */
    unsigned threads_made;
    struct scheduler scheduler;
    struct signals signals;
    struct clocks clocks;
    struct memory memory;
    struct files files;
    struct paths paths;
    struct rlimit limits[RLIM_NLIMITS];
    struct {
        uint32_t personality;
        int death_signal;
        bool forbids_dumps, forbids_privileges, forbids_huge_pages;
    } settings;
    uint64_t random; /* the state of the one random stream */

    bool ended;
    struct outcome outcome;
    ARRAY(struct stuck_thread) stuck;
    ARRAY(struct limit_met) limits_met;
};

/* Ends the run where the current thread is. The first ending stands. */
void process_end(struct process *process, enum ending ending, int status, const char *format, ...)
    PRINTF_LIKE(4);

/* Ends the run, and returns true, if the user has interrupted it. */
bool process_check_interrupt(struct process *process);

/* Notes that the guest was refused something that Linux would have done, and returns `result`. */
int process_refuse(struct process *process, const char *what, int result);

void process_fill_random(struct process *process, void *buffer, size_t size);
void limits_reset(struct process *process);

/* A new runnable thread, with a copy of the engine's registers. */
struct thread *thread_create(struct process *process);
void thread_destroy(struct process *process, struct thread *thread);
struct thread *thread_find(const struct process *process, int id); /* or NULL */

/* The same, for the calls in which 0 is the caller. */
static inline struct thread *thread_named(const struct process *process, int id)
{
    return id ? thread_find(process, id) : process->current;
}

/* Between the engine and `registers` and `vectors`. */
void thread_save(struct process *process, struct thread *thread);
void thread_load(struct process *process, const struct thread *thread);

/* Tells the waiters of an ending thread's robust locks, and those that join it. */
void futex_release_all(struct process *process, const struct thread *thread);

static inline int guest_read(struct process *process, uint64_t address, void *buffer, size_t size)
{
    return space_read(process->space, address, buffer, size) ? 0 : -EFAULT;
}

static inline int guest_write(struct process *process, uint64_t address, const void *buffer, size_t size)
{
    return space_write(process->space, address, buffer, size) ? 0 : -EFAULT;
}

/* The same for one object. The last does nothing for a null address. */
#define guest_get(process, address, object) guest_read(process, address, object, sizeof *(object))
#define guest_put(process, address, object) guest_write(process, address, object, sizeof *(object))
#define guest_offer(process, address, object) ((address) ? guest_put(process, address, object) : 0)

/* Returns the length. A string that does not fit is -ENAMETOOLONG, and `text` holds its start. */
int guest_read_string(struct process *process, uint64_t address, char *text, size_t size);

/* What a call to the host has just returned, as the guest should see it. */
static inline int64_t host_result(int64_t result)
{
    return result < 0 ? -errno : result;
}
