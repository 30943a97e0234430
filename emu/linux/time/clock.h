/* Virtual time: the running core's modelled cycles, plus whatever was skipped while every thread slept. Times
 * are in nanoseconds from the start of the run. */
#pragma once

#include <signal.h>
#include <sys/resource.h>
#include <sys/time.h>
#include <time.h>

#include "base/memory.h"

struct kernel;
struct process;
struct file;

#define NEVER UINT64_MAX
enum { NANOSECONDS = 1000000000, NANOSECONDS_PER_MICROSECOND = 1000, TICKS_PER_SECOND = 100 };

struct timer {
    struct process *process; /* NULL for a file's */
    int id;                  /* timer_create's; NO_TIMER_ID for the others */
    int which;               /* setitimer's; NO_TIMER_ID for the others */
    clockid_t clock;         /* pinned */
    uint64_t expiry;         /* on clock_elapsed's scale, or NEVER */
    uint64_t interval;
    uint64_t expirations; /* since its file was read, or since its signal was sent */

    /* How it tells the guest: through a file, or by a signal, if that is not 0. */
    struct file *file;
    int signal;
    int thread_id; /* to send it to, or 0 for any */
    uint64_t value;
};
enum { NO_TIMER_ID = -1 };

/* Timing each thread takes a reading at every switch, so it starts only when the guest first asks. What ran
 * before then is known in instructions, which share out its cycles. */
struct cpu_usage {
    uint64_t early_instructions, cycles;
};

static inline struct cpu_usage cpu_usage_sum(struct cpu_usage a, struct cpu_usage b)
{
    return (struct cpu_usage){a.early_instructions + b.early_instructions, a.cycles + b.cycles};
}

struct clocks {
    uint64_t skipped;
    uint64_t cycles, cycles_read_at; /* the last reading, and the instructions run by then */
    uint64_t lead; /* of the running core's clock over those readings, which add up all cores; modulo 2^64 */
    uint64_t last_stamp;
    bool has_told_cpu_time, times_threads;
    struct cpu_usage before_timing; /* the same stretch, in both units */
    uint64_t cycles_at_switch;
};

uint64_t clock_now(struct kernel *kernel);
uint64_t clock_counter(struct kernel *kernel); /* clock_now in cycles, for rdtsc and its like */
void clock_skip_to(struct kernel *kernel, uint64_t time, unsigned sleeper); /* a thread's number */

/* With several cores: the running one's cycle, and the same for the one that takes over. */
uint64_t clock_cycle(struct kernel *kernel);
void clock_set_cycle(struct kernel *kernel, uint64_t cycle);

/* A date for a change to a file: after all earlier readings and stamps, and before all later ones. It takes
 * no reading, which is slow. */
struct timespec clock_stamp(struct kernel *kernel);

/* These are for the current thread. The second gives it the cycles since the last switch. */
void clock_count_instructions(struct kernel *kernel, uint64_t instructions);
void clock_charge_thread(struct kernel *kernel);
void clock_count_reading(struct kernel *kernel);

void clock_prepare_for_child(struct kernel *kernel);
uint64_t clock_process_time(const struct process *process);
uint64_t clock_usage_time(struct kernel *kernel, struct cpu_usage usage);
struct rusage clock_rusage(uint64_t cpu_time, uint64_t most_bytes);

/* A name for `clock` that means the same to every thread. */
clockid_t clock_pin(const struct process *process, clockid_t clock);

/* Each of the guest's clocks reads its origin plus its elapsed time: clock_now, or some CPU time. */
bool clock_exists(const struct process *process, clockid_t clock);
bool clock_counts_cpu_time(clockid_t clock);
uint64_t clock_origin(clockid_t clock);
uint64_t clock_elapsed(struct kernel *kernel, clockid_t pinned);

/* Times too large to count become NEVER. The first fails on a malformed one. */
bool time_from_timespec(struct timespec given, uint64_t *time);
struct timespec time_to_timespec(uint64_t time);
struct timespec timespec_from_timeval(struct timeval given);
struct timeval timespec_to_timeval(struct timespec given);
uint64_t time_add(uint64_t a, uint64_t b);

/* These set the deadline of the current system call, unless it is being repeated. A negative number of
 * milliseconds, or a null address of a timespec, means none. */
void call_set_timeout(struct process *process, uint64_t duration);
void call_set_milliseconds(struct process *process, int milliseconds);
int call_read_timeout(struct process *process, uint64_t address);
int call_read_deadline(struct process *process, clockid_t clock, uint64_t address);
struct timespec call_time_left(struct process *process);

/* Fires the timers that are due. */
void timers_fire(struct kernel *kernel);

/* When the next timer fires that could wake a thread, or NEVER. */
uint64_t timers_next_wake(struct kernel *kernel);

/* Those of timer_create, which execve ends, and perhaps setitimer's too. */
void timers_delete(struct process *process, bool all);
