/* fcntl and ioctl. */
#include <fcntl.h>
#include <sys/ioctl.h>

#include "linux/handlers.h"

static int set_flags(struct file *file, int flags)
{
    const int settable = O_APPEND | O_NONBLOCK;
    file->flags = (file->flags & ~settable) | (flags & settable);
    return file->type == S_IFREG ? host_result(fcntl(file->host, F_SETFL, flags & O_APPEND)) : 0;
}

static int refuse_signals(struct process *process)
{
    return kernel_refuse(process->kernel, "signal-driven I/O", -EINVAL);
}

int64_t sys_fcntl(struct process *process, int descriptor, int command, uint64_t argument)
{
    struct file *file = descriptor_file(process, descriptor);
    if (!file)
        return -EBADF;
    struct descriptor *entry = &process->descriptors->table.items[descriptor];
    switch (command) {
    case F_DUPFD:
    case F_DUPFD_CLOEXEC:
        if ((unsigned)argument >= process->limits[RLIMIT_NOFILE].rlim_cur)
            return -EINVAL;
        return descriptor_add_from(process, file, argument, command == F_DUPFD ? 0 : O_CLOEXEC);
    case F_GETFD:
        return entry->close_on_exec ? FD_CLOEXEC : 0;
    case F_SETFD:
        entry->close_on_exec = argument & FD_CLOEXEC;
        return 0;
    case F_GETFL:
        return open_flags_to_guest(process, file->flags) |
               (file->on_disk ? process->kernel->abi->open_flags.large_file : 0);
    case F_SETFL:
        return argument & O_ASYNC ? refuse_signals(process) : set_flags(file, argument);
    case F_SETOWN:
    case F_SETOWN_EX:
    case F_SETSIG:
    case F_NOTIFY:
        return refuse_signals(process);
    case F_GETOWN_EX:
        return guest_put(process, argument, &(struct f_owner_ex){.type = F_OWNER_PID});
    case F_GETOWN:
    case F_GETSIG:
        return 0;
    case F_GETLEASE:
        return lease_get(process->kernel, file);
    case F_SETLEASE:
        return lease_set(process, file, (int)argument);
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
    struct file *file = descriptor_open_file(process, descriptor);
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
    case FIOASYNC:
        return guest_get(process, argument, &value) ?: value ? refuse_signals(process) : 0;
    case FIONREAD:
        if (file->type != S_IFREG)
            value = file->kind->unread ? (int)file->kind->unread(file) : 0;
        else if (ioctl(file->host, FIONREAD, &value) != 0)
            return -errno;
        return guest_put(process, argument, &value);
    case (int)TIOCGPTN:
    case TIOCSPTLCK:
        return kernel_refuse(process->kernel, "pseudo-terminals", -ENOTTY);
    default:
        return _IOC_TYPE(request) == _IOC_TYPE(SIOCGIFCONF) && file->type == S_IFSOCK
                   ? kernel_refuse(process->kernel, "network interfaces", -ENOTTY)
                   : -ENOTTY;
    }
}
