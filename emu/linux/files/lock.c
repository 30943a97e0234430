/* File locks. They are the host's own, so that they hold against its processes too, but the host never waits
 * for one. To the host all of ours are one process, so each table's record locks are those of a descriptor.
 */
#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include "linux/handlers.h"

static struct file_lock lock_on(const struct file *file, const void *owner, bool is_whole)
{
    struct stat status = {0};
    fstat(file->host, &status);
    return (struct file_lock){status.st_dev, status.st_ino, file->host, -1, owner, is_whole};
}

static bool are_alike(const struct file_lock *a, const struct file_lock *b)
{
    return a->device == b->device && a->inode == b->inode && a->is_whole == b->is_whole;
}

static struct file_lock *find(struct files *files, const struct file_lock *wanted)
{
    array_each(lock, &files->locks)
        if (lock->owner == wanted->owner && are_alike(lock, wanted))
            return lock;
    return NULL;
}

static void wake_waiters(struct kernel *kernel)
{
    scheduler_wake_all(kernel, WAIT_FOR_LOCK);
    scheduler_wake_all(kernel, WAIT_FOR_HOST);
}

/* Closing would not be enough, as a mapping may have a copy of the descriptor. */
static void release(struct kernel *kernel, struct file_lock wanted)
{
    struct file_lock *lock = find(&kernel->files, &wanted);
    if (!lock)
        return;
    if (lock->is_whole)
        flock(lock->host, LOCK_UN);
    else
        fcntl(lock->host, F_OFD_SETLK, &(struct flock){.l_type = F_UNLCK});
    if (lock->host != wanted.host)
        close(lock->host);
    array_remove(&kernel->files.locks, lock);
    wake_waiters(kernel);
}

void locks_release(struct kernel *kernel, const void *owner, const struct file *file)
{
    if (!kernel->files.locks.count || file->host < 0)
        return;
    release(kernel, lock_on(file, owner, false));
    release(kernel, lock_on(file, owner, true));
}

void lease_release(struct kernel *kernel, const struct file *file)
{
    array_each(lease, &kernel->files.leases) {
        if (lease->file == file) {
            array_remove(&kernel->files.leases, lease);
            wake_waiters(kernel);
            return;
        }
    }
}

int64_t sys_flock(struct process *process, int descriptor, int operation)
{
    struct kernel *kernel = process->kernel;
    const struct file *file = descriptor_file(process, descriptor);
    if (!file || !file->on_disk)
        return file ? 0 : -EBADF;
    struct file_lock wanted = lock_on(file, file, true);
    int result = host_result(flock(file->host, operation | LOCK_NB));
    if (result == -EAGAIN || (result == 0 && operation & LOCK_UN)) {
        release(kernel, wanted);
    } else if (result == 0) {
        *(find(&kernel->files, &wanted) ?: array_push(&kernel->files.locks)) = wanted;
        wake_waiters(kernel);
    }
    if (result != -EAGAIN || operation & LOCK_NB)
        return result;
    array_each(lock, &kernel->files.locks)
        if (are_alike(lock, &wanted))
            return scheduler_wait(process, WAIT_FOR_LOCK);
    return scheduler_wait(process, WAIT_FOR_HOST);
}

/* Record locks */

static int open_for_table(const struct file *file)
{
    char *path = text_format("/proc/self/fd/%d", file->host);
    int host = open(path, O_RDWR | O_CLOEXEC);
    if (host < 0)
        host = open(path, (file->flags & O_ACCMODE) | O_CLOEXEC);
    free(path);
    return host;
}

/* NULL if the host has no descriptor to spare. */
static struct file_lock *require(struct process *process, const struct file *file, bool is_of_file)
{
    struct files *files = &process->kernel->files;
    struct file_lock wanted = lock_on(file, is_of_file ? (const void *)file : process->descriptors, false);
    struct file_lock *lock = find(files, &wanted);
    if (lock || (!is_of_file && (wanted.host = open_for_table(file)) < 0))
        return lock;
    wanted.process_id = is_of_file ? -1 : process->id;
    return memcpy(array_push(&files->locks), &wanted, sizeof wanted);
}

/* The holder of a lock is the one that does not find it in its own way. NULL if that is none of the guest's.
 */
static const struct file_lock *holder_of(const struct files *files, const struct file_lock *asker,
                                         struct flock held)
{
    array_each(lock, &files->locks) {
        struct flock seen = {.l_type = F_WRLCK, .l_start = held.l_start, .l_len = held.l_len};
        if (lock != asker && are_alike(lock, asker) && fcntl(lock->host, F_OFD_GETLK, &seen) == 0 &&
            (seen.l_type != held.l_type || seen.l_start != held.l_start || seen.l_len != held.l_len))
            return lock;
    }
    /* Several have the same lock for reading. */
    array_each(lock, &files->locks)
        if (lock != asker && are_alike(lock, asker) && held.l_type == F_RDLCK && held.l_pid < 0)
            return lock;
    return NULL;
}

static bool waits_for(const struct kernel *kernel, int waiter, int holder)
{
    for (size_t steps = 0; waiter > 0 && waiter != holder && steps < kernel->processes.count; steps++) {
        const struct process *process = process_find(kernel, waiter);
        const struct thread *thread =
            process && process->threads.count == 1 ? process->threads.items[0] : NULL;
        waiter = thread && thread->call.under_way ? thread->wait.lock_holder : 0;
    }
    return waiter == holder;
}

static int await_holder(struct process *process, const struct file_lock *own, struct flock wanted)
{
    fcntl(own->host, F_OFD_GETLK, &wanted);
    const struct file_lock *holder = holder_of(&process->kernel->files, own, wanted);
    if (holder && own->process_id > 0 && waits_for(process->kernel, holder->process_id, process->id))
        return -EDEADLK;
    int result = scheduler_wait(process, holder ? WAIT_FOR_LOCK : WAIT_FOR_HOST);
    current_thread(process)->wait.lock_holder = holder && result == CALL_BLOCKED ? holder->process_id : 0;
    return result;
}

static int report_conflict(struct process *process, const struct file_lock *own, struct flock given,
                           struct flock wanted, uint64_t address)
{
    if (fcntl(own->host, F_OFD_GETLK, &wanted) != 0)
        return -errno;
    if (wanted.l_type == F_UNLCK) {
        given.l_type = F_UNLCK;
        return guest_put(process, address, &given);
    }
    const struct file_lock *holder = holder_of(&process->kernel->files, own, wanted);
    wanted.l_pid = holder ? holder->process_id : GUEST_PARENT_PID;
    return guest_put(process, address, &wanted);
}

int lock_records(struct process *process, struct file *file, int command, uint64_t address)
{
    bool is_of_file = command == F_OFD_GETLK || command == F_OFD_SETLK || command == F_OFD_SETLKW;
    bool asks = command == F_GETLK || command == F_OFD_GETLK,
         waits = command == F_SETLKW || command == F_OFD_SETLKW;
    struct flock given;
    if (!is_of_file && !asks && !waits && command != F_SETLK)
        return -EINVAL;
    if (guest_get(process, address, &given))
        return -EFAULT;
    if (file->host < 0 || file->type == S_IFIFO || (is_of_file && given.l_pid))
        return -EINVAL;
    if (!asks && given.l_type != F_UNLCK &&
        (file->flags & O_ACCMODE) == (given.l_type == F_RDLCK ? O_WRONLY : O_RDONLY))
        return -EBADF;

    struct flock wanted = given;
    wanted.l_pid = 0;
    if (given.l_whence == SEEK_CUR) {
        wanted.l_whence = SEEK_SET;
        wanted.l_start = (off_t)((uint64_t)given.l_start + lseek(file->host, 0, SEEK_CUR));
    }
    const struct file_lock *own = require(process, file, is_of_file);
    current_thread(process)->wait.lock_holder = 0;
    if (!own || asks)
        return own ? report_conflict(process, own, given, wanted, address) : -ENOLCK;
    int result = host_result(fcntl(own->host, F_OFD_SETLK, &wanted));
    if (result == 0)
        wake_waiters(process->kernel);
    return waits && result == -EAGAIN ? await_holder(process, own, wanted) : result;
}
