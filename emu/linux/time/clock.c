#include "linux/internal.h"

/* 2037-01-01 00:00:00 UTC: after every file that the guest will meet, and before 31 bits run out. */
#define EPOCH_SECONDS UINT64_C(2114380800)
#define UPTIME_SECONDS UINT64_C(1000)
#define MAX_WAIT_CYCLES (UINT64_C(1) << 62)

static uint64_t scale(uint64_t value, uint64_t numerator, uint64_t denominator)
{
    return (unsigned __int128)value * numerator / denominator;
}

static uint64_t cycles_to_time(const struct kernel *kernel, uint64_t cycles)
{
    return scale(cycles, NANOSECONDS * kernel->config.clock_scale, kernel->config.cpu.frequency);
}

static uint64_t read_cycles(struct kernel *kernel)
{
    struct clocks *clocks = &kernel->clocks;
    uint64_t instructions = engine_instructions(kernel->engine);
    if (instructions != clocks->cycles_read_at) {
        clocks->cycles = kernel->config.read_cycles(kernel->config.context);
        clocks->cycles_read_at = instructions;
    }
    return clocks->cycles;
}

uint64_t clock_now(struct kernel *kernel)
{
    return cycles_to_time(kernel, read_cycles(kernel) + kernel->clocks.lead) + kernel->clocks.skipped;
}

/* The kernel may have worked since the last reading, though no instruction has run. */
uint64_t clock_cycle(struct kernel *kernel)
{
    kernel->clocks.cycles = kernel->config.read_cycles(kernel->config.context);
    kernel->clocks.cycles_read_at = engine_instructions(kernel->engine);
    return kernel->clocks.cycles + kernel->clocks.lead;
}

void clock_set_cycle(struct kernel *kernel, uint64_t cycle)
{
    kernel->clocks.lead = cycle - read_cycles(kernel);
}

struct timespec clock_stamp(struct kernel *kernel)
{
    enum { MOST_PER_CYCLE = 32 };
    struct clocks *clocks = &kernel->clocks;
    uint64_t cycles = clocks->cycles + clocks->lead +
                      (engine_instructions(kernel->engine) - clocks->cycles_read_at) / MOST_PER_CYCLE;
    clocks->last_stamp = MAX(cycles_to_time(kernel, cycles) + clocks->skipped, clocks->last_stamp + 1);
    return time_to_timespec(clock_origin(CLOCK_REALTIME) + clocks->last_stamp);
}

void clock_count_reading(struct kernel *kernel)
{
    uint64_t readings = ++kernel->current->clock_readings;
    kernel->outcome.clock_readings = MAX(kernel->outcome.clock_readings, readings);
}

uint64_t clock_counter(struct kernel *kernel)
{
    clock_count_reading(kernel);
    uint64_t skipped = scale(kernel->clocks.skipped, kernel->config.cpu.frequency, NANOSECONDS);
    return (kernel->config.read_cycles(kernel->config.context) + kernel->clocks.lead) *
               kernel->config.clock_scale +
           skipped;
}

/* Counts of centuries would overflow, so they stop here. */
static uint64_t waited_cycles(const struct kernel *kernel)
{
    return MIN((unsigned __int128)kernel->clocks.skipped * kernel->config.cpu.frequency / NANOSECONDS,
               MAX_WAIT_CYCLES);
}

void clock_skip_to(struct kernel *kernel, uint64_t time, unsigned sleeper)
{
    uint64_t now = clock_now(kernel), before = waited_cycles(kernel);
    kernel->clocks.skipped += MAX(time, now) - now;
    kernel_emit(kernel, RECORD_WAIT,
                (struct trace_event){.length = waited_cycles(kernel) - before, .value = sleeper});
}

/* CPU time */

static void add_usage(struct thread *thread, struct cpu_usage more)
{
    thread->usage = cpu_usage_sum(thread->usage, more);
    thread->process->usage = cpu_usage_sum(thread->process->usage, more);
}

void clock_count_instructions(struct kernel *kernel, uint64_t instructions)
{
    if (!kernel->clocks.times_threads)
        add_usage(kernel->current, (struct cpu_usage){.early_instructions = instructions});
}

void clock_charge_thread(struct kernel *kernel)
{
    struct clocks *clocks = &kernel->clocks;
    if (!clocks->times_threads || !kernel->current)
        return;
    add_usage(kernel->current, (struct cpu_usage){.cycles = read_cycles(kernel) - clocks->cycles_at_switch});
    clocks->cycles_at_switch = read_cycles(kernel);
}

static void update_usage(struct kernel *kernel)
{
    struct clocks *clocks = &kernel->clocks;
    if (!clocks->times_threads) {
        clocks->times_threads = true;
        clocks->cycles_at_switch = read_cycles(kernel);
        clocks->before_timing =
            (struct cpu_usage){MAX(engine_instructions(kernel->engine), 1), clocks->cycles_at_switch};
    }
    clock_charge_thread(kernel);
}

/* A share by instructions might be less than what the parent has already been told. */
void clock_prepare_for_child(struct kernel *kernel)
{
    if (kernel->clocks.has_told_cpu_time)
        update_usage(kernel);
}

uint64_t clock_usage_time(struct kernel *kernel, struct cpu_usage usage)
{
    if (!usage.early_instructions)
        return cycles_to_time(kernel, usage.cycles);
    update_usage(kernel);
    struct cpu_usage early = kernel->clocks.before_timing;
    return cycles_to_time(
        kernel, usage.cycles + scale(early.cycles, usage.early_instructions, early.early_instructions));
}

uint64_t clock_process_time(const struct process *process)
{
    struct kernel *kernel = process->kernel;
    kernel->clocks.has_told_cpu_time = true;
    if (kernel->processes_made == 1)
        return cycles_to_time(kernel, read_cycles(kernel));
    update_usage(kernel);
    return clock_usage_time(kernel, process->usage);
}

struct rusage clock_rusage(uint64_t cpu_time, uint64_t most_bytes)
{
    return (struct rusage){.ru_utime = timespec_to_timeval(time_to_timespec(cpu_time)),
                           .ru_maxrss = most_bytes / 1024};
}

/* Names of clocks */

/* A negative clock is the CPU time of a process or a thread: its id inverted, above three bits. */
enum { CLOCK_ID_SHIFT = 3, CLOCK_IS_OF_THREAD = 4 };

static bool is_thread_clock(clockid_t clock)
{
    return clock == CLOCK_THREAD_CPUTIME_ID || (clock < 0 && clock & CLOCK_IS_OF_THREAD);
}

static int owner_of(clockid_t clock)
{
    return clock < 0 ? ~clock >> CLOCK_ID_SHIFT : 0;
}

clockid_t clock_pin(const struct process *process, clockid_t clock)
{
    if (!clock_counts_cpu_time(clock) || owner_of(clock))
        return clock;
    return is_thread_clock(clock) ? ~(current_thread(process)->id << CLOCK_ID_SHIFT)
                                  : ~(process->id << CLOCK_ID_SHIFT | CLOCK_IS_OF_THREAD);
}

bool clock_exists(const struct process *process, clockid_t clock)
{
    enum { RETIRED_CLOCK = 10 };
    int owner = owner_of(clock);
    if (!owner)
        return clock <= CLOCK_TAI && clock != RETIRED_CLOCK && clock != -1;
    return is_thread_clock(clock) ? thread_find(process, owner) != NULL
                                  : process_find(process->kernel, owner) != NULL;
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

uint64_t clock_elapsed(struct kernel *kernel, clockid_t pinned)
{
    if (!clock_counts_cpu_time(pinned))
        return clock_now(kernel);
    const struct process *process = process_find(kernel, owner_of(pinned));
    if (!process || !is_thread_clock(pinned))
        return process ? clock_process_time(process) : 0;
    const struct thread *thread = thread_find(process, owner_of(pinned));
    update_usage(kernel);
    return thread ? clock_usage_time(kernel, thread->usage) : 0;
}

/* Times in system calls */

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
    struct call *call = &current_thread(process)->call;
    if (!call->repeated)
        call->deadline = duration ? time_add(clock_now(process->kernel), duration) : 0;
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
    if (!address || current_thread(process)->call.repeated)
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
        current_thread(process)->call.deadline = time_add(time - MIN(time, clock_origin(clock)), 0);
    return MIN(result, 0);
}

struct timespec call_time_left(struct process *process)
{
    uint64_t deadline = current_thread(process)->call.deadline;
    return time_to_timespec(deadline ? deadline - MIN(deadline, clock_now(process->kernel)) : 0);
}
