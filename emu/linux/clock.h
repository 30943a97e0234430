/* Virtual time: the modelled cycles, plus whatever was skipped while every thread slept. Times are in
 * nanoseconds from the start of the run. */
#pragma once

#include <signal.h>
#include <sys/time.h>
#include <time.h>

#include "base/memory.h"

struct process;
struct file;

#define NEVER UINT64_MAX
enum { NANOSECONDS = 1000000000, NANOSECONDS_PER_MICROSECOND = 1000, TICKS_PER_SECOND = 100 };

struct timer {
    int id;    /* timer_create's; NO_TIMER_ID for the others */
    int which; /* setitimer's; NO_TIMER_ID for the others */
    clockid_t clock;
    uint64_t expiry; /* on clock_elapsed's scale, or NEVER */
    uint64_t interval;
    uint64_t expirations; /* since its file was read, or since its signal was sent */

    /* How it tells the guest: through a file, or by a signal, if that is not 0. */
    struct file *file;
    int signal;
    int thread_id; /* to send it to, or 0 for any */
    uint64_t value;
};
enum { NO_TIMER_ID = -1 };

struct clocks {
    uint64_t skipped;
    uint64_t cycles, cycles_read_at; /* the last reading, and the instructions run by then */
    bool times_threads;              /* It takes a reading at every switch, so it starts only on demand. */
    uint64_t cycles_at_switch;
    ARRAY(struct timer) timers;
    int next_timer_id;
};

uint64_t clock_now(struct process *process);
uint64_t clock_cpu_time(struct process *process);
uint64_t clock_counter(struct process *process); /* clock_now in cycles, for rdtsc and its like */
void clock_skip_to(struct process *process, uint64_t time, unsigned sleeper); /* a thread's number */

/* Gives the current thread the cycles since the last switch. */
void clock_charge_thread(struct process *process);

/* Each of the guest's clocks reads its origin plus its elapsed time: clock_now, or some CPU time. */
bool clock_exists(const struct process *process, clockid_t clock);
bool clock_counts_cpu_time(clockid_t clock);
uint64_t clock_origin(clockid_t clock);
uint64_t clock_elapsed(struct process *process, clockid_t clock);

/* A name for `clock` that means the same to every thread. */
clockid_t clock_pin(const struct process *process, clockid_t clock);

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
void timers_fire(struct process *process);

/* When the next timer fires that could wake a thread, or NEVER. */
uint64_t timers_next_wake(struct process *process);

/* For execve, which keeps all but timer_create's. */
void timers_delete_created(struct process *process);
