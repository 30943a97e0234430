/* Reading the clocks, and sleeping. */
#include <sys/times.h>

#include "linux/handlers.h"

static struct timespec read_clock(struct process *process, clockid_t clock)
{
    struct kernel *kernel = process->kernel;
    uint64_t elapsed = clock_elapsed(kernel, clock_pin(process, clock));
    clock_count_reading(kernel);
    if (kernel->config.clock_read)
        kernel->config.clock_read(kernel->config.context, engine_processor(kernel->engine), clock, elapsed);
    return time_to_timespec(clock_origin(clock) + elapsed);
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

int64_t sys_clock_settime(struct process *process, int clock, uint64_t address)
{
    struct timespec time;
    uint64_t unused;
    if (guest_get(process, address, &time))
        return -EFAULT;
    return clock == CLOCK_REALTIME && time_from_timespec(time, &unused) ? -EPERM : -EINVAL;
}

int64_t sys_time(struct process *process, uint64_t address)
{
    time_t now = read_clock(process, CLOCK_REALTIME).tv_sec;
    return guest_offer(process, address, &now) ? -EFAULT : now;
}

int64_t sys_times(struct process *process, uint64_t address)
{
    const uint64_t tick = NANOSECONDS / TICKS_PER_SECOND;
    clock_count_reading(process->kernel);
    struct tms used = {.tms_utime = clock_process_time(process) / tick,
                       .tms_cutime = clock_usage_time(process->kernel, process->children_usage) / tick};
    if (guest_offer(process, address, &used))
        return -EFAULT;
    return (clock_origin(CLOCK_MONOTONIC) + clock_now(process->kernel)) / tick;
}

int64_t sys_getrusage(struct process *process, int who, uint64_t address)
{
    struct rusage usage;
    if (who == RUSAGE_SELF || who == RUSAGE_THREAD) {
        usage = clock_rusage(0, memory_residence(process->memory, 0, 0).most_ever * GUEST_PAGE);
        usage.ru_utime = timespec_to_timeval(
            read_clock(process, who == RUSAGE_SELF ? CLOCK_PROCESS_CPUTIME_ID : CLOCK_THREAD_CPUTIME_ID));
    } else if (who == RUSAGE_CHILDREN) {
        usage = clock_rusage(clock_usage_time(process->kernel, process->children_usage),
                             process->children_most_mapped);
    } else {
        return -EINVAL;
    }
    return guest_put(process, address, &usage);
}

int64_t sys_clock_nanosleep(struct process *process, int clock, int flags, uint64_t request,
                            uint64_t left_address)
{
    bool absolute = flags & TIMER_ABSTIME;
    if (!clock_exists(process, clock) || clock == CLOCK_THREAD_CPUTIME_ID)
        return clock == CLOCK_THREAD_CPUTIME_ID ? -EOPNOTSUPP : -EINVAL;
    if (!request)
        return -EFAULT;
    int result = absolute ? call_read_deadline(process, clock, request) : call_read_timeout(process, request);
    if (result)
        return result;
    if (clock_counts_cpu_time(clock) && current_thread(process)->call.deadline)
        return kernel_refuse(process->kernel, "sleeping by CPU time", -EOPNOTSUPP);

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
