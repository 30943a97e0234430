/* Advice about the page cache. Every file is in it already, so these only check their arguments. */
#include "linux/handlers.h"

int64_t sys_fadvise64(struct process *process, int descriptor, UNUSED int64_t offset, int64_t length,
                      int advice)
{
    const struct file *file = descriptor_open_file(process, descriptor);
    if (!file || file->type == S_IFIFO)
        return file ? -ESPIPE : -EBADF;
    return length < 0 || (unsigned)advice > POSIX_FADV_NOREUSE ? -EINVAL : 0;
}

int64_t sys_readahead(struct process *process, int descriptor)
{
    const struct file *file = descriptor_open_file(process, descriptor);
    if (!file || (file->flags & O_ACCMODE) == O_WRONLY)
        return -EBADF;
    return file->type == S_IFREG ? 0 : -EINVAL;
}

int64_t sys_sync_file_range(struct process *process, int descriptor, int64_t offset, int64_t length,
                            int flags)
{
    const struct file *file = descriptor_open_file(process, descriptor);
    if (!file)
        return -EBADF;
    if (offset < 0 || length < 0 || flags & ~SYNC_FILE_RANGE_WRITE_AND_WAIT)
        return -EINVAL;
    return file->type == S_IFREG || file->type == S_IFDIR ? 0 : -ESPIPE;
}

int64_t sys_syncfs(struct process *process, int descriptor)
{
    return descriptor_open_file(process, descriptor) ? 0 : -EBADF;
}
