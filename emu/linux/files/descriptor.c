/* The table of descriptors, and the system calls that work on a descriptor of any kind. */
#include <fcntl.h>
#include <poll.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "linux/handlers.h"

struct file *file_create(struct process *process, const struct file_kind *kind, int flags, const char *name)
{
    struct file *file = NEW(struct file);
    file->kind = kind;
    file->flags = flags & ~(O_CLOEXEC | O_CREAT | O_EXCL | O_TRUNC | O_NOCTTY);
    file->name = text_copy(name);
    file->host = -1;
    file->inode = ++process->files.last_inode;
    return file;
}

void file_discard(struct process *process, struct file *file)
{
    if (file->references)
        return;
    epoll_forget(process, file);
    if (file->kind->close)
        file->kind->close(process, file);
    if (file->host >= 0) {
        close(file->host);
        scheduler_wake_all(process, WAIT_FOR_LOCK);
    }
    free(file->state);
    free(file->name);
    free(file);
}

void file_release(struct process *process, struct file *file)
{
    file->references--;
    file_discard(process, file);
}

int file_poll(struct process *process, struct file *file)
{
    return file->kind->poll ? file->kind->poll(process, file) : POLLIN | POLLOUT;
}

void file_changed(struct process *process, struct file *file)
{
    file->changes++;
    scheduler_wake_all(process, WAIT_FOR_FILES);
}

struct file *descriptor_file(const struct process *process, int descriptor)
{
    return (unsigned)descriptor < process->files.table.count ? process->files.table.items[descriptor].file
                                                             : NULL;
}

int64_t sys_close(struct process *process, int descriptor)
{
    struct file *file = descriptor_file(process, descriptor);
    if (!file)
        return -EBADF;
    process->files.table.items[descriptor] = (struct descriptor){0};
    file_release(process, file);
    return 0;
}

static bool is_allowed(const struct process *process, int descriptor)
{
    return (unsigned)descriptor < process->limits[RLIMIT_NOFILE].rlim_cur;
}

static int install(struct process *process, struct file *file, int descriptor, int flags)
{
    file->references++;
    sys_close(process, descriptor);
    array_extend(&process->files.table, descriptor + 1);
    process->files.table.items[descriptor] = (struct descriptor){file, flags & O_CLOEXEC};
    return descriptor;
}

static int add_from(struct process *process, struct file *file, int lowest, int flags)
{
    while (descriptor_file(process, lowest))
        lowest++;
    if (is_allowed(process, lowest))
        return install(process, file, lowest, flags);
    file_discard(process, file);
    return -EMFILE;
}

int descriptor_add(struct process *process, struct file *file, int flags)
{
    return add_from(process, file, 0, flags);
}

int descriptors_add_pair(struct process *process, struct file *first, struct file *second, int flags,
                         uint64_t address)
{
    int descriptors[2];
    descriptors[0] = descriptor_add(process, first, flags);
    descriptors[1] = descriptor_add(process, second, flags);
    int failure = descriptors[1] < 0 ? descriptors[1] : guest_put(process, address, &descriptors);
    if (failure) {
        sys_close(process, descriptors[0]);
        sys_close(process, descriptors[1]);
    }
    return failure;
}

/* So that the guest meets its own limit, and not the host's. */
static void raise_host_limit(void)
{
    struct rlimit limit;
    if (getrlimit(RLIMIT_NOFILE, &limit) != 0)
        return;
    limit.rlim_cur = limit.rlim_max;
    setrlimit(RLIMIT_NOFILE, &limit);
}

void files_open(struct process *process)
{
    static const char *const names[] = {"pipe:[1]", "pipe:[2]", "pipe:[3]"};
    struct files *files = &process->files;
    *files =
        (struct files){.buffer = allocate(FILE_BUFFER_SIZE, 1), .umask = S_IWGRP | S_IWOTH, .host_umask = -1};
    raise_host_limit();
    for (int i = 0; i < (int)COUNT_OF(names); i++) {
        int host = fcntl(process->config.streams[i], F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
        install(process, stream_create(process, host, i == STDIN_FILENO ? O_RDONLY : O_WRONLY, names[i]), i,
                0);
    }
}

void files_close(struct process *process)
{
    struct files *files = &process->files;
    sys_close_range(process, 0, MAX_DESCRIPTORS, 0);
    sockets_close(process);
    if (files->host_umask >= 0)
        umask(files->host_umask);
    map_free_values(&files->inodes);
    free(files->table.items);
    free(files->buffer);
    *files = (struct files){.host_umask = -1};
}

void descriptors_close_on_exec(struct process *process)
{
    for (size_t descriptor = 0; descriptor < process->files.table.count; descriptor++)
        if (process->files.table.items[descriptor].close_on_exec)
            sys_close(process, descriptor);
}

int64_t sys_close_range(struct process *process, int first, int last, int flags)
{
    if ((unsigned)first > (unsigned)last || flags & ~(CLOSE_RANGE_CLOEXEC | CLOSE_RANGE_UNSHARE))
        return -EINVAL;
    for (unsigned descriptor = first; descriptor <= (unsigned)last && descriptor < process->files.table.count;
         descriptor++) {
        if (flags & CLOSE_RANGE_CLOEXEC)
            process->files.table.items[descriptor].close_on_exec = true;
        else
            sys_close(process, descriptor);
    }
    return 0;
}

int64_t sys_dup(struct process *process, int descriptor)
{
    return sys_fcntl(process, descriptor, F_DUPFD, 0);
}

int64_t sys_dup3(struct process *process, int descriptor, int copy, int flags)
{
    struct file *file = descriptor_file(process, descriptor);
    if (descriptor == copy || flags & ~O_CLOEXEC)
        return -EINVAL;
    return file && is_allowed(process, copy) ? install(process, file, copy, flags) : -EBADF;
}

int64_t sys_dup2(struct process *process, int descriptor, int copy)
{
    if (descriptor == copy)
        return descriptor_file(process, descriptor) ? copy : -EBADF;
    return sys_dup3(process, descriptor, copy, 0);
}

static int set_flags(struct file *file, int flags)
{
    const int settable = O_APPEND | O_NONBLOCK;
    file->flags = (file->flags & ~settable) | (flags & settable);
    return file->type == S_IFREG ? host_result(fcntl(file->host, F_SETFL, flags & O_APPEND)) : 0;
}

int64_t sys_fcntl(struct process *process, int descriptor, int command, uint64_t argument)
{
    struct file *file = descriptor_file(process, descriptor);
    if (!file)
        return -EBADF;
    struct descriptor *entry = &process->files.table.items[descriptor];
    switch (command) {
    case F_DUPFD:
    case F_DUPFD_CLOEXEC:
        if (!is_allowed(process, argument))
            return -EINVAL;
        return add_from(process, file, argument, command == F_DUPFD ? 0 : O_CLOEXEC);
    case F_GETFD:
        return entry->close_on_exec ? FD_CLOEXEC : 0;
    case F_SETFD:
        entry->close_on_exec = argument & FD_CLOEXEC;
        return 0;
    case F_GETFL:
        return open_flags_to_guest(process, file->flags) |
               (file->on_disk ? process->abi->open_flags.large_file : 0);
    case F_SETFL:
        return set_flags(file, argument);
    case F_GETPIPE_SZ:
    case F_SETPIPE_SZ:
        return file->type == S_IFIFO
                   ? pipe_resize(process, file, command == F_SETPIPE_SZ ? MAX((uint32_t)argument, 1) : 0)
                   : -EBADF;
    case F_ADD_SEALS:
    case F_GET_SEALS:
        return file->type == S_IFREG ? host_result(fcntl(file->host, command, (int)argument)) : -EINVAL;
    default:
        return lock_records(process, file, command, argument);
    }
}

/* Nothing is a terminal, and no request reaches a device of the host. */
int64_t sys_ioctl(struct process *process, int descriptor, int request, uint64_t argument)
{
    struct file *file = descriptor_file(process, descriptor);
    int value;
    if (!file)
        return -EBADF;
    switch (request) {
    case FIOCLEX:
    case FIONCLEX:
        return sys_fcntl(process, descriptor, F_SETFD, request == FIOCLEX);
    case FIONBIO:
        if (guest_get(process, argument, &value))
            return -EFAULT;
        return set_flags(file, value ? file->flags | O_NONBLOCK : file->flags & ~O_NONBLOCK);
    case FIONREAD:
        if (file->type != S_IFREG)
            value = file->kind->unread ? (int)file->kind->unread(file) : 0;
        else if (ioctl(file->host, FIONREAD, &value) != 0)
            return -errno;
        return guest_put(process, argument, &value);
    default:
        return -ENOTTY;
    }
}
