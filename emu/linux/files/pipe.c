/* Pipes between the guest's own processes, with names or without. */
#include <fcntl.h>
#include <inttypes.h>
#include <poll.h>

#include "linux/handlers.h"

enum { MAX_PIPE_CAPACITY = 1 << 20 };
enum role { READER, WRITER, ROLE_COUNT };

struct pipe {
    ARRAY(char) bytes;
    size_t taken, capacity; /* The first bytes have been read. */
    ARRAY(struct file *) ends;
    uint64_t open[ROLE_COUNT], ever_opened[ROLE_COUNT];
    struct pipe **home; /* of one that has a name */
};

struct pipe_end {
    struct pipe *pipe;
    uint64_t others_before; /* how many of the other role had come and gone when it was opened */
};

static struct pipe *pipe_of(const struct file *file)
{
    return ((struct pipe_end *)file->state)->pipe;
}

static bool has_role(const struct file *file, enum role role)
{
    return (file->flags & O_ACCMODE) != (role == READER ? O_WRONLY : O_RDONLY);
}

static enum role other_role(const struct file *file)
{
    return has_role(file, READER) ? WRITER : READER;
}

static bool has_met_other_end(const struct file *file)
{
    const struct pipe_end *end = file->state;
    return end->pipe->ever_opened[other_role(file)] > end->others_before;
}

static void tell(struct process *process, const struct pipe *pipe, enum role role)
{
    array_each(end, &pipe->ends)
        if (has_role(*end, role))
            file_changed(process->kernel, *end);
}

static size_t unread_in_pipe(const struct file *file)
{
    return pipe_of(file)->bytes.count - pipe_of(file)->taken;
}

static int64_t read_pipe(struct process *process, struct file *file, void *buffer, size_t size)
{
    struct pipe *pipe = pipe_of(file);
    if (!unread_in_pipe(file))
        return pipe->open[WRITER] ? -EAGAIN : 0;
    size = MIN(size, unread_in_pipe(file));
    memcpy(buffer, pipe->bytes.items + pipe->taken, size);
    pipe->taken += size;
    if (pipe->taken >= unread_in_pipe(file)) {
        pipe->bytes.count -= pipe->taken;
        memmove(pipe->bytes.items, pipe->bytes.items + pipe->taken, pipe->bytes.count);
        pipe->taken = 0;
    }
    tell(process, pipe, WRITER);
    return size;
}

static int64_t write_pipe(struct process *process, struct file *file, const void *buffer, size_t size)
{
    struct pipe *pipe = pipe_of(file);
    size_t room = pipe->capacity - unread_in_pipe(file);
    if (!pipe->open[READER])
        return -EPIPE;
    if (room < MIN(size, PIPE_BUF))
        return -EAGAIN;
    size = MIN(size, room);
    memcpy(array_reserve(&pipe->bytes, size), buffer, size);
    pipe->bytes.count += size;
    tell(process, pipe, READER);
    return size;
}

static int poll_pipe(UNUSED struct process *process, struct file *file)
{
    const struct pipe *pipe = pipe_of(file);
    int events = 0;
    if (has_role(file, READER))
        events |= (unread_in_pipe(file) ? POLLIN : 0) |
                  (!pipe->open[WRITER] && has_met_other_end(file) ? POLLHUP : 0);
    if (has_role(file, WRITER))
        events |= (pipe->capacity - unread_in_pipe(file) >= PIPE_BUF ? POLLOUT : 0) |
                  (pipe->open[READER] ? 0 : POLLERR);
    return events;
}

static void close_pipe(struct process *process, struct file *file)
{
    struct pipe *pipe = pipe_of(file);
    struct file **end = pipe->ends.items;
    while (*end != file)
        end++;
    array_remove(&pipe->ends, end);
    for (enum role role = READER; role < ROLE_COUNT; role++)
        pipe->open[role] -= has_role(file, role);
    array_each(other, &pipe->ends)
        file_changed(process->kernel, *other);
    if (pipe->ends.count)
        return;
    if (pipe->home && *pipe->home == pipe)
        *pipe->home = NULL;
    free(pipe->bytes.items);
    free(pipe->ends.items);
    free(pipe);
}

static const struct file_kind PIPE = {
    .read = read_pipe, .write = write_pipe, .poll = poll_pipe, .close = close_pipe, .unread = unread_in_pipe};

static struct pipe *create_pipe(struct pipe **home)
{
    struct pipe *pipe = NEW(struct pipe);
    *pipe = (struct pipe){.capacity = PIPE_CAPACITY, .home = home};
    return pipe;
}

static struct file *create_end(struct process *process, struct pipe *pipe, int flags, const char *name)
{
    struct file *file = file_create(process, &PIPE, flags, name);
    struct pipe_end *end = file->state = NEW(struct pipe_end);
    file->type = S_IFIFO;
    *end = (struct pipe_end){pipe, pipe->ever_opened[other_role(file)] - pipe->open[other_role(file)]};
    *array_push(&pipe->ends) = file;
    for (enum role role = READER; role < ROLE_COUNT; role++) {
        pipe->open[role] += has_role(file, role);
        pipe->ever_opened[role] += has_role(file, role);
    }
    return file;
}

int pipe_open_named(struct process *process, struct pipe **pipe, const struct path *path, int flags)
{
    if (flags & O_NONBLOCK && (flags & O_ACCMODE) == O_WRONLY && !(*pipe && (*pipe)->open[READER]))
        return -ENXIO;
    *pipe = *pipe ?: create_pipe(pipe);
    int descriptor = descriptor_add(process, create_end(process, *pipe, flags, path->guest), flags);
    scheduler_wake_all(process->kernel, WAIT_FOR_FILES);
    if (descriptor < 0 || flags & O_NONBLOCK)
        return descriptor;
    current_thread(process)->call.progress = descriptor + 1;
    return pipe_await_other_end(process);
}

int pipe_await_other_end(struct process *process)
{
    int descriptor = (int)current_thread(process)->call.progress - 1;
    const struct file *file = descriptor_file(process, descriptor);
    if (!file || file->kind != &PIPE)
        return -EBADF; /* Another thread has closed it. */
    int result = has_met_other_end(file) ? descriptor : scheduler_wait(process, WAIT_FOR_FILES);
    if (result < 0 && result != CALL_BLOCKED)
        sys_close(process, descriptor);
    return result;
}

/* A stream never fills, so any size suits it. */
int pipe_resize(struct process *process, struct file *file, uint64_t size)
{
    size_t capacity = GUEST_PAGE;
    while (capacity < size)
        capacity *= 2;
    if (capacity > MAX_PIPE_CAPACITY)
        return size > UINT64_C(1) << 31 ? -EINVAL : -EPERM;
    if (file->kind != &PIPE)
        return size ? (int)capacity : PIPE_CAPACITY;
    if (size && capacity < unread_in_pipe(file))
        return -EBUSY;
    if (size) {
        pipe_of(file)->capacity = capacity;
        tell(process, pipe_of(file), WRITER);
    }
    return (int)pipe_of(file)->capacity;
}

int64_t sys_pipe2(struct process *process, uint64_t address, int flags)
{
    if (flags & process->kernel->abi->open_flags.direct)
        return kernel_refuse(process->kernel, "pipes of packets", -EINVAL);
    if (flags & ~(O_CLOEXEC | O_NONBLOCK))
        return -EINVAL;
    char name[sizeof "pipe:[18446744073709551615]"];
    snprintf(name, sizeof name, "pipe:[%" PRIu64 "]", process->kernel->files.last_inode + 1);
    struct pipe *pipe = create_pipe(NULL);
    struct file *reader = create_end(process, pipe, flags | O_RDONLY, name);
    struct file *writer = create_end(process, pipe, flags | O_WRONLY, name);
    writer->inode = reader->inode;
    return descriptors_add_pair(process, reader, writer, flags, address);
}

int64_t sys_pipe(struct process *process, uint64_t address)
{
    return sys_pipe2(process, address, 0);
}
