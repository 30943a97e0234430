/* Reading the clocks, and sleeping. */
#include <sys/times.h>

#include "linux/handlers.h"

#define EPOCH_SECONDS UINT64_C(1735689600) /* 2025-01-01 00:00:00 UTC */
#define UPTIME_SECONDS UINT64_C(1000)
#define MAX_WAIT_CYCLES (UINT64_C(1) << 62)

static uint64_t scale(uint64_t value, uint64_t numerator, uint64_t denominator)
{
    return (unsigned __int128)value * numerator / denominator;
}

static uint64_t cycles_to_time(const struct process *process, uint64_t cycles)
{
    return scale(cycles, NANOSECONDS, process->config.cpu.frequency);
}

static uint64_t read_cycles(struct process *process)
{
    struct clocks *clocks = &process->clocks;
    uint64_t instructions = engine_instructions(process->engine);
    if (instructions != clocks->cycles_read_at) {
        clocks->cycles = process->config.read_cycles(process->config.context);
        clocks->cycles_read_at = instructions;
    }
    return clocks->cycles;
}

uint64_t clock_cpu_time(struct process *process)
{
    return cycles_to_time(process, read_cycles(process));
}

uint64_t clock_now(struct process *process)
{
    return clock_cpu_time(process) + process->clocks.skipped;
}

static void count_reading(struct process *process)
{
    uint64_t readings = ++process->current->clock_readings;
    process->outcome.clock_readings = MAX(process->outcome.clock_readings, readings);
}

uint64_t clock_counter(struct process *process)
{
    count_reading(process);
    uint64_t skipped = scale(process->clocks.skipped, process->config.cpu.frequency, NANOSECONDS);
    return process->config.read_cycles(process->config.context) + skipped;
}

/* Counts of centuries would overflow, so they stop here. */
static uint64_t waited_cycles(const struct process *process)
{
    return MIN((unsigned __int128)process->clocks.skipped * process->config.cpu.frequency / NANOSECONDS,
               MAX_WAIT_CYCLES);
}

void clock_skip_to(struct process *process, uint64_t time, unsigned sleeper)
{
    uint64_t now = clock_now(process), before = waited_cycles(process);
    process->clocks.skipped += MAX(time, now) - now;
    trace_emit(process->config.trace, RECORD_WAIT,
               (struct trace_event){.length = waited_cycles(process) - before, .value = sleeper});
}

void clock_charge_thread(struct process *process)
{
    struct clocks *clocks = &process->clocks;
    if (!clocks->times_threads || !process->current)
        return;
    process->current->cycles += read_cycles(process) - clocks->cycles_at_switch;
    clocks->cycles_at_switch = read_cycles(process);
}

static uint64_t thread_cpu_time(struct process *process, const struct thread *thread)
{
    struct clocks *clocks = &process->clocks;
    if (!clocks->times_threads) {
        /* Nobody has asked before, so the past is shared out by instructions. */
        uint64_t instructions = MAX(engine_instructions(process->engine), 1);
        clocks->times_threads = true;
        clocks->cycles_at_switch = read_cycles(process);
        array_each(each, &process->threads)
            (*each)->cycles = scale(clocks->cycles_at_switch, (*each)->instructions, instructions);
    }
    clock_charge_thread(process);
    return cycles_to_time(process, thread->cycles);
}

/* A negative clock is the CPU time of a process or a thread: its id inverted, above three bits. */
enum { CLOCK_ID_SHIFT = 3, CLOCK_IS_OF_THREAD = 4 };

static bool is_thread_clock(clockid_t clock)
{
    return clock == CLOCK_THREAD_CPUTIME_ID || (clock < 0 && clock & CLOCK_IS_OF_THREAD);
}

static struct thread *clock_thread(const struct process *process, clockid_t clock)
{
    int id = clock < 0 ? ~clock >> CLOCK_ID_SHIFT : 0;
    return id ? thread_find(process, id) : process->current;
}

clockid_t clock_pin(const struct process *process, clockid_t clock)
{
    if (!is_thread_clock(clock))
        return clock;
    return ~(clock_thread(process, clock)->id << CLOCK_ID_SHIFT);
}

bool clock_exists(const struct process *process, clockid_t clock)
{
    return clock < 0 ? clock_thread(process, clock) != NULL : clock <= CLOCK_TAI;
}

bool clock_counts_cpu_time(clockid_t clock)
{
    return clock < 0 || clock == CLOCK_PROCESS_CPUTIME_ID || clock == CLOCK_THREAD_CPUTIME_ID;
}

uint64_t clock_origin(clockid_t clock)
{
    if (clock == CLOCK_REALTIME || clock == CLOCK_REALTIME_COARSE || clock == CLOCK_REALTIME_ALARM ||
        clock == CLOCK_TAI)
        return EPOCH_SECONDS * NANOSECONDS;
    return clock_counts_cpu_time(clock) ? 0 : UPTIME_SECONDS * NANOSECONDS;
}

uint64_t clock_elapsed(struct process *process, clockid_t clock)
{
    if (!is_thread_clock(clock))
        return clock_counts_cpu_time(clock) ? clock_cpu_time(process) : clock_now(process);
    const struct thread *thread = clock_thread(process, clock);
    return thread ? thread_cpu_time(process, thread) : 0;
}

uint64_t time_add(uint64_t a, uint64_t b)
{
    const uint64_t most = UINT64_C(1) << 62; /* 146 years, which leaves room for any origin */
    return a < most && b < most - a ? a + b : NEVER;
}

bool time_from_timespec(struct timespec given, uint64_t *time)
{
    if (given.tv_sec < 0 || given.tv_nsec < 0 || given.tv_nsec >= NANOSECONDS)
        return false;
    *time =
        given.tv_sec < INT64_MAX / NANOSECONDS ? (uint64_t)given.tv_sec * NANOSECONDS + given.tv_nsec : NEVER;
    return true;
}

struct timespec time_to_timespec(uint64_t time)
{
    return (struct timespec){time / NANOSECONDS, time % NANOSECONDS};
}

struct timespec timespec_from_timeval(struct timeval given)
{
    bool well_formed = (uint64_t)given.tv_usec < NANOSECONDS / NANOSECONDS_PER_MICROSECOND;
    return (struct timespec){given.tv_sec, well_formed ? given.tv_usec * NANOSECONDS_PER_MICROSECOND : -1};
}

struct timeval timespec_to_timeval(struct timespec given)
{
    return (struct timeval){given.tv_sec, given.tv_nsec / NANOSECONDS_PER_MICROSECOND};
}

void call_set_timeout(struct process *process, uint64_t duration)
{
    struct call *call = &process->current->call;
    if (!call->repeated)
        call->deadline = duration ? time_add(clock_now(process), duration) : 0;
}

void call_set_milliseconds(struct process *process, int milliseconds)
{
    if (milliseconds >= 0)
        call_set_timeout(process, (uint64_t)milliseconds * (NANOSECONDS / 1000));
}

/* Returns 1 if there is a time to use. */
static int read_call_time(struct process *process, uint64_t address, uint64_t *time)
{
    struct timespec given;
    if (!address || process->current->call.repeated)
        return 0;
    if (guest_get(process, address, &given))
        return -EFAULT;
    return time_from_timespec(given, time) ? 1 : -EINVAL;
}

int call_read_timeout(struct process *process, uint64_t address)
{
    uint64_t duration;
    int result = read_call_time(process, address, &duration);
    if (result > 0)
        call_set_timeout(process, duration);
    return MIN(result, 0);
}

int call_read_deadline(struct process *process, clockid_t clock, uint64_t address)
{
    uint64_t time;
    int result = read_call_time(process, address, &time);
    if (result > 0)
        process->current->call.deadline = time_add(time - MIN(time, clock_origin(clock)), 0);
    return MIN(result, 0);
}

struct timespec call_time_left(struct process *process)
{
    uint64_t deadline = process->current->call.deadline;
    return time_to_timespec(deadline ? deadline - MIN(deadline, clock_now(process)) : 0);
}

static struct timespec read_clock(struct process *process, clockid_t clock)
{
    count_reading(process);
    return time_to_timespec(clock_origin(clock) + clock_elapsed(process, clock));
}

int64_t sys_clock_gettime(struct process *process, int clock, uint64_t address)
{
    if (!clock_exists(process, clock))
        return -EINVAL;
    struct timespec now = read_clock(process, clock);
    return guest_put(process, address, &now);
}

int64_t sys_clock_getres(struct process *process, int clock, uint64_t address)
{
    struct timespec resolution = {.tv_nsec = 1};
    return clock_exists(process, clock) ? guest_offer(process, address, &resolution) : -EINVAL;
}

int64_t sys_gettimeofday(struct process *process, uint64_t address, uint64_t zone_address)
{
    struct timeval now = timespec_to_timeval(read_clock(process, CLOCK_REALTIME));
    struct timezone utc = {0};
    return guest_offer(process, address, &now) ? -EFAULT : guest_offer(process, zone_address, &utc);
}

int64_t sys_time(struct process *process, uint64_t address)
{
    time_t now = read_clock(process, CLOCK_REALTIME).tv_sec;
    return guest_offer(process, address, &now) ? -EFAULT : now;
}

int64_t sys_times(struct process *process, uint64_t address)
{
    const uint64_t tick = NANOSECONDS / TICKS_PER_SECOND;
    count_reading(process);
    struct tms used = {.tms_utime = clock_cpu_time(process) / tick};
    if (guest_offer(process, address, &used))
        return -EFAULT;
    return (clock_origin(CLOCK_MONOTONIC) + clock_now(process)) / tick;
}

int64_t sys_getrusage(struct process *process, int who, uint64_t address)
{
    struct rusage usage = {0};
    if (who == RUSAGE_SELF || who == RUSAGE_THREAD) {
        clockid_t clock = who == RUSAGE_SELF ? CLOCK_PROCESS_CPUTIME_ID : CLOCK_THREAD_CPUTIME_ID;
        usage.ru_utime = timespec_to_timeval(read_clock(process, clock));
        usage.ru_maxrss = process->memory.most_usable / 1024;
    } else if (who != RUSAGE_CHILDREN) {
        return -EINVAL;
    }
    return guest_put(process, address, &usage);
}

int64_t sys_clock_nanosleep(struct process *process, int clock, int flags, uint64_t request,
                            uint64_t left_address)
{
    bool absolute = flags & TIMER_ABSTIME;
    if (!clock_exists(process, clock) || clock_counts_cpu_time(clock))
        return -EINVAL;
    if (!request)
        return -EFAULT;
    int result = absolute ? call_read_deadline(process, clock, request) : call_read_timeout(process, request);
    if (result)
        return result;

    result = scheduler_wait(process, WAIT_FOR_SIGNAL);
    if (result == -ETIMEDOUT || result == CALL_BLOCKED)
        return result == CALL_BLOCKED ? result : 0;
    struct timespec left = call_time_left(process);
    return !absolute && guest_offer(process, left_address, &left) ? -EFAULT : -EINTR;
}

int64_t sys_nanosleep(struct process *process, uint64_t request, uint64_t left_address)
{
    return sys_clock_nanosleep(process, CLOCK_MONOTONIC, 0, request, left_address);
}
