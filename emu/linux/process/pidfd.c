/* Descriptors that stand for processes. Ids are never used again, so one is all that such a file holds. */
#include <fcntl.h>
#include <poll.h>

#include "linux/handlers.h"

static int poll_process(struct process *process, struct file *file)
{
    const struct process *target = process_find(process->kernel, *(int *)file->state);
    return !target || process_is_zombie(target) ? POLLIN : 0;
}

static const struct file_kind PIDFD = {.poll = poll_process, .changes_unseen = true};

int pidfd_add(struct process *process, int id, int flags)
{
    struct file *file = file_create(process, &PIDFD, O_RDWR | flags, "anon_inode:[pidfd]");
    file->state = memcpy(NEW(int), &id, sizeof id);
    return descriptor_add(process, file, O_CLOEXEC);
}

int pidfd_target(const struct process *process, int descriptor)
{
    const struct file *file = descriptor_file(process, descriptor);
    int id, length = 0;
    if (file && sscanf(file->name, "/proc/%9d%n", &id, &length) == 1 && !file->name[length])
        return id;
    if (file && text_equal(file->name, "/proc/self"))
        return process->id;
    return file && file->kind == &PIDFD ? *(int *)file->state : -EBADF;
}

int64_t sys_pidfd_open(struct process *process, int id, int flags)
{
    const struct process *target = process_find(process->kernel, id);
    if (flags & ~O_NONBLOCK || id <= 0 || (target && target->id != id))
        return -EINVAL;
    return target ? pidfd_add(process, id, flags) : -ESRCH;
}
