/* Timers of all three interfaces: setitimer, timer_create and timerfd. */
#include <fcntl.h>
#include <poll.h>
#include <sys/timerfd.h>

#include "linux/handlers.h"

enum { MAX_TIMERS = 4096 };

static struct timer *add_timer(struct process *process, clockid_t clock)
{
    struct timer *timer = array_push(&process->kernel->timers);
    *timer = (struct timer){process, NO_TIMER_ID, NO_TIMER_ID, clock_pin(process, clock), .expiry = NEVER};
    return timer;
}

/* NULL stands for the whole process. */
static struct thread *target_of(const struct timer *timer)
{
    return timer->thread_id ? thread_find(timer->process, timer->thread_id) : NULL;
}

/* Whether its firing now would be news to the guest. */
static bool would_tell(const struct timer *timer)
{
    if (timer->file)
        return !timer->expirations;
    struct thread *thread = target_of(timer);
    return timer->signal && (thread || !timer->thread_id) &&
           signals_would_queue(timer->process, thread, timer->signal);
}

static void fire(struct kernel *kernel, struct timer *timer, uint64_t now)
{
    uint64_t count = timer->interval ? (now - timer->expiry) / timer->interval + 1 : 1;
    timer->expiry = timer->interval ? time_add(timer->expiry, count * timer->interval) : NEVER;
    if (timer->file || !would_tell(timer)) {
        timer->expirations += count;
        if (timer->file)
            file_changed(kernel, timer->file);
        return;
    }

    timer->expirations = count;
    siginfo_t info =
        signal_info(timer->process, timer->signal, timer->id == NO_TIMER_ID ? SI_KERNEL : SI_TIMER);
    info.si_timerid = MAX(timer->id, 0);
    info.si_overrun = MIN(count - 1, INT32_MAX);
    memcpy(&info.si_value, &timer->value, sizeof timer->value);
    signals_send(timer->process, target_of(timer), &info);
}

void timers_fire(struct kernel *kernel)
{
    array_each(timer, &kernel->timers)
        if (timer->expiry != NEVER && timer->expiry <= clock_elapsed(kernel, timer->clock))
            fire(kernel, timer, clock_elapsed(kernel, timer->clock));
}

uint64_t timers_next_wake(struct kernel *kernel)
{
    uint64_t next = NEVER;
    array_each(timer, &kernel->timers)
        if (!clock_counts_cpu_time(timer->clock) && would_tell(timer))
            next = MIN(next, timer->expiry);
    return next;
}

static struct itimerspec get_setting(struct process *process, const struct timer *timer)
{
    struct itimerspec setting = {.it_interval = time_to_timespec(timer->interval)};
    if (timer->expiry != NEVER) {
        /* Zero would say that it is not set. */
        uint64_t now = clock_elapsed(process->kernel, timer->clock);
        setting.it_value = time_to_timespec(MAX(timer->expiry, now + NANOSECONDS_PER_MICROSECOND) - now);
    }
    return setting;
}

static int set(struct process *process, struct timer *timer, struct itimerspec setting, bool absolute)
{
    uint64_t value, interval;
    if (!time_from_timespec(setting.it_value, &value) || !time_from_timespec(setting.it_interval, &interval))
        return -EINVAL;
    timer->interval = interval;
    timer->expirations = 0;
    if (!value)
        timer->expiry = NEVER;
    else if (absolute)
        timer->expiry = time_add(value - MIN(value, clock_origin(timer->clock)), 0);
    else
        timer->expiry = time_add(clock_elapsed(process->kernel, timer->clock), value);
    timers_fire(process->kernel);
    return 0;
}

static int put_setting(struct process *process, const struct timer *timer, uint64_t address)
{
    if (!timer)
        return -EINVAL;
    struct itimerspec setting = get_setting(process, timer);
    return guest_put(process, address, &setting);
}

static int exchange_setting(struct process *process, struct timer *timer, int flags, uint64_t address,
                            uint64_t old_address)
{
    struct itimerspec setting;
    if (!timer)
        return -EINVAL;
    if (guest_get(process, address, &setting) || (old_address && put_setting(process, timer, old_address)))
        return -EFAULT;
    return set(process, timer, setting, flags & TIMER_ABSTIME);
}

/* setitimer */

static struct timer *interval_timer(struct process *process, int which)
{
    static const int signals[] = {
        [ITIMER_REAL] = SIGALRM, [ITIMER_VIRTUAL] = SIGVTALRM, [ITIMER_PROF] = SIGPROF};
    if ((unsigned)which >= COUNT_OF(signals))
        return NULL;
    array_each(timer, &process->kernel->timers)
        if (timer->process == process && timer->which == which)
            return timer;

    struct timer *timer =
        add_timer(process, which == ITIMER_REAL ? CLOCK_MONOTONIC : CLOCK_PROCESS_CPUTIME_ID);
    timer->which = which;
    timer->signal = signals[which];
    return timer;
}

int64_t sys_getitimer(struct process *process, int which, uint64_t address)
{
    const struct timer *timer = interval_timer(process, which);
    if (!timer)
        return -EINVAL;
    struct itimerspec setting = get_setting(process, timer);
    struct itimerval coarse = {timespec_to_timeval(setting.it_interval),
                               timespec_to_timeval(setting.it_value)};
    return guest_put(process, address, &coarse);
}

int64_t sys_setitimer(struct process *process, int which, uint64_t address, uint64_t old_address)
{
    struct timer *timer = interval_timer(process, which);
    struct itimerval coarse = {0};
    if (!timer)
        return -EINVAL;
    if ((address && guest_get(process, address, &coarse)) ||
        (old_address && sys_getitimer(process, which, old_address)))
        return -EFAULT;
    struct itimerspec setting = {timespec_from_timeval(coarse.it_interval),
                                 timespec_from_timeval(coarse.it_value)};
    return set(process, timer, setting, false);
}

int64_t sys_alarm(struct process *process, int seconds)
{
    struct timer *timer = interval_timer(process, ITIMER_REAL);
    struct timespec left = get_setting(process, timer).it_value;
    set(process, timer, (struct itimerspec){.it_value.tv_sec = (unsigned)seconds}, false);
    bool rounds_up = left.tv_nsec >= NANOSECONDS / 2 || (!left.tv_sec && left.tv_nsec);
    return left.tv_sec + rounds_up;
}

/* timer_create */

static struct timer *created_timer(struct process *process, int id)
{
    array_each(timer, &process->kernel->timers)
        if (timer->process == process && timer->id == id && id != NO_TIMER_ID)
            return timer;
    return NULL;
}

int64_t sys_timer_create(struct process *process, int clock, uint64_t event_address, uint64_t id_address)
{
    int id = process->next_timer_id;
    struct {
        uint64_t value;
        int signal, notify, thread_id;
    } event = {.value = id, .signal = SIGALRM, .notify = SIGEV_SIGNAL};
    if (event_address && guest_get(process, event_address, &event))
        return -EFAULT;
    bool silent = event.notify == SIGEV_NONE, aimed = event.notify == SIGEV_THREAD_ID;
    if (!clock_exists(process, clock) || (!aimed && (unsigned)event.notify > SIGEV_THREAD) ||
        (!silent && !signal_exists(event.signal)) || (aimed && !thread_find(process, event.thread_id)))
        return -EINVAL;
    if (process->kernel->timers.count >= MAX_TIMERS)
        return -EAGAIN;
    if (guest_put(process, id_address, &id))
        return -EFAULT;

    struct timer *timer = add_timer(process, clock);
    timer->id = process->next_timer_id++;
    timer->signal = silent ? 0 : event.signal;
    timer->thread_id = aimed ? event.thread_id : 0;
    timer->value = event.value;
    return 0;
}

int64_t sys_timer_settime(struct process *process, int id, int flags, uint64_t address, uint64_t old_address)
{
    return exchange_setting(process, created_timer(process, id), flags, address, old_address);
}

int64_t sys_timer_gettime(struct process *process, int id, uint64_t address)
{
    return put_setting(process, created_timer(process, id), address);
}

int64_t sys_timer_getoverrun(struct process *process, int id)
{
    const struct timer *timer = created_timer(process, id);
    return timer ? (int)MIN(MAX(timer->expirations, 1) - 1, INT32_MAX) : -EINVAL;
}

int64_t sys_timer_delete(struct process *process, int id)
{
    struct timer *timer = created_timer(process, id);
    if (!timer)
        return -EINVAL;
    array_remove(&process->kernel->timers, timer);
    return 0;
}

void timers_delete(struct process *process, bool all)
{
    for (size_t i = process->kernel->timers.count; i-- > 0;) {
        struct timer *timer = &process->kernel->timers.items[i];
        if (timer->process == process && (all || timer->id != NO_TIMER_ID))
            array_remove(&process->kernel->timers, timer);
    }
}

/* timerfd */

static struct timer *timer_of_file(struct process *process, const struct file *file)
{
    array_each(timer, &process->kernel->timers)
        if (file && timer->file == file)
            return timer;
    return NULL;
}

static int poll_timer(struct process *process, struct file *file)
{
    timers_fire(process->kernel);
    return timer_of_file(process, file)->expirations ? POLLIN : 0;
}

static int64_t read_timer(struct process *process, struct file *file, void *buffer, size_t size)
{
    struct timer *timer = timer_of_file(process, file);
    if (size < sizeof timer->expirations)
        return -EINVAL;
    if (!poll_timer(process, file))
        return -EAGAIN;
    memcpy(buffer, &timer->expirations, sizeof timer->expirations);
    timer->expirations = 0;
    return sizeof timer->expirations;
}

static void close_timer(struct process *process, struct file *file)
{
    struct timer *timer = timer_of_file(process, file);
    array_remove(&process->kernel->timers, timer);
}

int64_t sys_timerfd_create(struct process *process, int clock, int flags)
{
    static const struct file_kind kind = {.read = read_timer, .poll = poll_timer, .close = close_timer};
    if (!clock_exists(process, clock) || clock_counts_cpu_time(clock) ||
        flags & ~(TFD_CLOEXEC | TFD_NONBLOCK))
        return -EINVAL;
    struct file *file = file_create(process, &kind, O_RDWR | flags, "anon_inode:[timerfd]");
    struct timer *timer = add_timer(process, clock);
    timer->process = NULL;
    timer->file = file;
    return descriptor_add(process, file, flags);
}

int64_t sys_timerfd_settime(struct process *process, int descriptor, int flags, uint64_t address,
                            uint64_t old_address)
{
    const struct file *file = descriptor_file(process, descriptor);
    if (flags & ~(TFD_TIMER_ABSTIME | TFD_TIMER_CANCEL_ON_SET)) /* Nobody can set the clock. */
        return -EINVAL;
    return file ? exchange_setting(process, timer_of_file(process, file), flags, address, old_address)
                : -EBADF;
}

int64_t sys_timerfd_gettime(struct process *process, int descriptor, uint64_t address)
{
    const struct file *file = descriptor_file(process, descriptor);
    return file ? put_setting(process, timer_of_file(process, file), address) : -EBADF;
}
