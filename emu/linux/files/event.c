/* eventfd and signalfd. The state of each is 64 bits: a count, or a set of signals. */
#include <fcntl.h>
#include <poll.h>
#include <sys/eventfd.h>
#include <sys/signalfd.h>

#include "linux/handlers.h"

#define MAX_COUNT (UINT64_MAX - 1)

static uint64_t *value_of(const struct file *file)
{
    return file->state;
}

static int add_file(struct process *process, const struct file_kind *kind, int flags, const char *name,
                    uint64_t value)
{
    if (flags & ~(O_CLOEXEC | O_NONBLOCK))
        return -EINVAL;
    struct file *file = file_create(process, kind, O_RDWR | flags, name);
    file->state = NEW(uint64_t);
    *value_of(file) = value;
    return descriptor_add(process, file, flags);
}

static int64_t take(struct process *process, struct file *file, void *buffer, size_t size, uint64_t amount)
{
    if (size < sizeof amount || !*value_of(file))
        return size < sizeof amount ? -EINVAL : -EAGAIN;
    memcpy(buffer, &amount, sizeof amount);
    *value_of(file) -= amount;
    file_changed(process->kernel, file);
    return sizeof amount;
}

static int64_t read_counter(struct process *process, struct file *file, void *buffer, size_t size)
{
    return take(process, file, buffer, size, *value_of(file));
}

static int64_t read_semaphore(struct process *process, struct file *file, void *buffer, size_t size)
{
    return take(process, file, buffer, size, 1);
}

static int64_t write_counter(struct process *process, struct file *file, const void *buffer, size_t size)
{
    uint64_t amount = UINT64_MAX;
    if (size >= sizeof amount)
        memcpy(&amount, buffer, sizeof amount);
    if (amount > MAX_COUNT - *value_of(file))
        return amount > MAX_COUNT ? -EINVAL : -EAGAIN;
    *value_of(file) += amount;
    file_changed(process->kernel, file);
    return sizeof amount;
}

static int poll_counter(UNUSED struct process *process, struct file *file)
{
    return (*value_of(file) ? POLLIN : 0) | (*value_of(file) < MAX_COUNT ? POLLOUT : 0);
}

int64_t sys_eventfd2(struct process *process, int count, int flags)
{
    static const struct file_kind counter = {
        .read = read_counter, .write = write_counter, .poll = poll_counter};
    static const struct file_kind semaphore = {
        .read = read_semaphore, .write = write_counter, .poll = poll_counter};
    return add_file(process, flags & EFD_SEMAPHORE ? &semaphore : &counter, flags & ~EFD_SEMAPHORE,
                    "anon_inode:[eventfd]", (unsigned)count);
}

int64_t sys_eventfd(struct process *process, int count)
{
    return sys_eventfd2(process, count, 0);
}

static int64_t read_signal(struct process *process, struct file *file, void *buffer, size_t size)
{
    siginfo_t info;
    if (size < sizeof(struct signalfd_siginfo))
        return -EINVAL;
    if (!signals_take(process, *value_of(file), &info))
        return -EAGAIN;
    struct signalfd_siginfo record = {
        .ssi_signo = info.si_signo,
        .ssi_code = info.si_code,
        .ssi_pid = info.si_pid,
        .ssi_uid = info.si_uid,
        .ssi_status = info.si_status,
        .ssi_int = info.si_int,
        .ssi_ptr = (uintptr_t)info.si_ptr,
    };
    memcpy(buffer, &record, sizeof record);
    return sizeof record;
}

static int poll_signal(struct process *process, struct file *file)
{
    return signals_pending(&process->signals, &current_thread(process)->signals) & *value_of(file) ? POLLIN
                                                                                                   : 0;
}

static const struct file_kind SIGNAL_FILE = {
    .read = read_signal, .poll = poll_signal, .follows_signals = true};

int64_t sys_signalfd4(struct process *process, int descriptor, uint64_t set_address, uint64_t set_size,
                      int flags)
{
    uint64_t set;
    int failure = signals_read_set(process, set_address, set_size, &set);
    if (failure)
        return failure;
    if (descriptor == -1)
        return add_file(process, &SIGNAL_FILE, flags, "anon_inode:[signalfd]", set);

    struct file *file = descriptor_file(process, descriptor);
    if (!file || file->kind != &SIGNAL_FILE)
        return file ? -EINVAL : -EBADF;
    *value_of(file) = set;
    file_changed(process->kernel, file);
    return descriptor;
}

int64_t sys_signalfd(struct process *process, int descriptor, uint64_t set_address, uint64_t set_size)
{
    return sys_signalfd4(process, descriptor, set_address, set_size, 0);
}
