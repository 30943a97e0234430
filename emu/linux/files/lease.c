/* Leases, by which a process hears that another opens its file. Only the guest's own opening breaks one. */
#include "linux/internal.h"

static bool is_same_file(const struct file *file, const struct stat *wanted)
{
    struct stat status;
    return file && file->type == S_IFREG && fstat(file->host, &status) == 0 &&
           status.st_dev == wanted->st_dev && status.st_ino == wanted->st_ino;
}

static bool conflicts(int type, int open_flags)
{
    return !(open_flags & O_PATH) && (type == F_WRLCK || (open_flags & O_ACCMODE) != O_RDONLY);
}

int lease_get(const struct kernel *kernel, const struct file *file)
{
    array_each(lease, &kernel->files.leases)
        if (lease->file == file)
            return lease->type;
    return F_UNLCK;
}

int lease_set(struct process *process, const struct file *file, int type)
{
    struct kernel *kernel = process->kernel;
    struct stat status;
    if (file->type != S_IFREG || fstat(file->host, &status) != 0 || (unsigned)type > F_UNLCK)
        return -EINVAL;
    array_each(each, &kernel->processes) {
        for (size_t i = 0; type != F_UNLCK && (*each)->descriptors && i < (*each)->descriptors->table.count;
             i++) {
            const struct file *other = descriptor_file(*each, (int)i);
            if (is_same_file(other, &status) && conflicts(type, other->flags) &&
                (other != file || type == F_RDLCK))
                return -EAGAIN;
        }
    }
    lease_release(kernel, file);
    if (type != F_UNLCK)
        *array_push(&kernel->files.leases) = (struct lease){file, type, .holder = process->id};
    return 0;
}

int leases_break(struct process *process, const struct path *path, int flags)
{
    enum { SECONDS_TO_GIVE_UP = 45 };
    struct kernel *kernel = process->kernel;
    struct stat status;
    if (!kernel->files.leases.count || fstatat(path->directory, path->host, &status, 0) != 0)
        return 0;
    for (size_t i = kernel->files.leases.count; i-- > 0;) {
        struct lease *lease = &kernel->files.leases.items[i];
        struct process *holder = process_find(kernel, lease->holder);
        if (!conflicts(lease->type, flags) || !is_same_file(lease->file, &status))
            continue;
        siginfo_t info = signal_info(process, SIGIO, SI_KERNEL);
        if (holder && !lease->is_breaking)
            signals_send(holder, NULL, &info);
        lease->is_breaking = true;
        call_set_timeout(process, (uint64_t)SECONDS_TO_GIVE_UP * NANOSECONDS);
        int result = flags & O_NONBLOCK ? -EAGAIN : scheduler_wait(process, WAIT_FOR_LOCK);
        if (result != -ETIMEDOUT)
            return result == -EINTR ? CALL_INTERRUPTED : result;
        array_remove(&kernel->files.leases, lease);
    }
    return 0;
}
