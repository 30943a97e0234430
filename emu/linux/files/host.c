/* Files whose content is the host's: those on disk, and streams. */
#include <fcntl.h>
#include <inttypes.h>
#include <poll.h>
#include <sys/mman.h>
#include <unistd.h>

#include "linux/handlers.h"

static int64_t read_host(UNUSED struct process *process, struct file *file, void *buffer, size_t size)
{
    return host_result(read(file->host, buffer, size));
}

static int64_t write_host(UNUSED struct process *process, struct file *file, const void *buffer, size_t size)
{
    return host_result(write(file->host, buffer, size));
}

/* Where the holes are depends on the file system, so the guest sees none. */
static int64_t seek_host(struct file *file, int64_t offset, int whence)
{
    struct stat status;
    if (whence != SEEK_DATA && whence != SEEK_HOLE)
        return host_result(lseek(file->host, offset, whence));
    if (fstat(file->host, &status) != 0 || offset < 0 || offset >= status.st_size)
        return -ENXIO;
    return host_result(lseek(file->host, whence == SEEK_DATA ? offset : status.st_size, SEEK_SET));
}

struct file *host_file_create(struct process *process, int host, int flags, const char *name)
{
    static const struct file_kind kind = {.read = read_host, .write = write_host, .seek = seek_host};
    struct file *file = file_create(process, &kind, flags, name);
    file->host = host;
    file->type = S_IFREG;
    return file;
}

/* The whole machine stands still while a stream waits, so no time passes and no other thread runs. Returns
 * false if the user has interrupted the run, which another of our threads may have been the one to hear. */
static bool await_stream(struct process *process, const struct file *file, short event)
{
    enum { MILLISECONDS_BETWEEN_CHECKS = 100 };
    struct pollfd stream = {.fd = file->host, .events = event};
    while (!kernel_check_interrupt(process->kernel))
        if (file->host < 0 || poll(&stream, 1, MILLISECONDS_BETWEEN_CHECKS) > 0)
            return true;
    return false;
}

static int64_t read_stream(struct process *process, struct file *file, void *buffer, size_t size)
{
    bool *ended = file->state; /* A terminal says so only once. */
    size_t done = 0;
    while (done < size && !*ended && await_stream(process, file, POLLIN)) {
        int64_t result = read_host(process, file, (char *)buffer + done, size - done);
        if (result < 0 && result != -EAGAIN && result != -EINTR)
            return done ? (int64_t)done : result;
        done += MAX(result, 0);
        *ended = result == 0;
    }
    return done;
}

static int64_t write_stream(struct process *process, struct file *file, const void *buffer, size_t size)
{
    size_t done = 0;
    while (done < size && await_stream(process, file, POLLOUT)) {
        int64_t result = write_host(process, file, (const char *)buffer + done, size - done);
        if (result < 0 && result != -EAGAIN && result != -EINTR)
            return done ? (int64_t)done : result;
        done += MAX(result, 0);
    }
    return done;
}

static int poll_stream(UNUSED struct process *process, struct file *file)
{
    int access = file->flags & O_ACCMODE;
    return (access != O_WRONLY ? POLLIN : 0) | (access != O_RDONLY ? POLLOUT : 0);
}

struct file *stream_create(struct process *process, int host, int flags, const char *name)
{
    static const struct file_kind kind = {.read = read_stream, .write = write_stream, .poll = poll_stream};
    struct file *file = file_create(process, &kind, flags, name);
    file->host = host;
    file->type = S_IFIFO;
    file->state = NEW(bool);
    return file;
}

void streams_open(struct process *process)
{
    static const char *const names[] = {"pipe:[1]", "pipe:[2]", "pipe:[3]"};
    for (int i = 0; i < (int)COUNT_OF(names); i++) {
        int host = fcntl(process->kernel->config.streams[i], F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
        descriptor_add(process,
                       stream_create(process, host, i == STDIN_FILENO ? O_RDONLY : O_WRONLY, names[i]), 0);
    }
}

/* The host's descriptor for a regular file. */
static int regular_file(const struct process *process, int descriptor)
{
    const struct file *file = descriptor_file(process, descriptor);
    if (!file)
        return -EBADF;
    return file->type == S_IFREG ? file->host : -EINVAL;
}

static int after_resizing(struct process *process, int host, int host_status)
{
    int result = host_result(host_status);
    if (result == 0)
        inode_modified(process->kernel, host, "");
    space_refresh(process->memory->space);
    return result;
}

int64_t sys_ftruncate(struct process *process, int descriptor, int64_t length)
{
    int host = regular_file(process, descriptor);
    int result = host < 0 ? host : after_resizing(process, host, ftruncate(host, length));
    if (result == 0)
        memory_cut_file(process->kernel, host, length);
    return result;
}

/* File systems differ in which modes they have, so the guest's has only those that all do. */
int64_t sys_fallocate(struct process *process, int descriptor, int mode, int64_t offset, int64_t length)
{
    int host = regular_file(process, descriptor);
    if (host < 0)
        return host;
    if (mode && (mode & ~FALLOC_FL_PUNCH_HOLE) != FALLOC_FL_KEEP_SIZE)
        return kernel_refuse(process->kernel, "other modes of fallocate", -EOPNOTSUPP);
    if (mode)
        return after_resizing(process, host, fallocate(host, mode, offset, length));
    errno = posix_fallocate(host, offset, length);
    return after_resizing(process, host, errno ? -1 : 0);
}

int64_t sys_fsync(struct process *process, int descriptor)
{
    const struct file *file = descriptor_file(process, descriptor);
    if (!file)
        return -EBADF;
    return file->on_disk ? host_result(fsync(file->host)) : -EINVAL;
}

int64_t sys_fdatasync(struct process *process, int descriptor)
{
    return sys_fsync(process, descriptor);
}

int64_t sys_memfd_create(struct process *process, uint64_t label_address, int flags)
{
    char label[250];
    int length = guest_read_string(process, label_address, label, sizeof label);
    if (length < 0 || flags & ~(MFD_CLOEXEC | MFD_ALLOW_SEALING))
        return length == -EFAULT ? length : -EINVAL;
    int host = memfd_create(label, flags | MFD_CLOEXEC);
    if (host < 0)
        return -errno;
    inode_made(process->kernel, host, "", ACCESSPERMS);

    /* A profile tells modules apart by name, so the name must be its own. */
    char *name = text_format("/memfd:%s#%" PRIu64, label, process->kernel->files.last_inode);
    struct file *file = host_file_create(process, host, O_RDWR, name);
    free(name);
    return descriptor_add(process, file, flags & MFD_CLOEXEC ? O_CLOEXEC : 0);
}
