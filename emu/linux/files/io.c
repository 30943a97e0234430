/* Reading and writing, for every kind of file. Data goes by way of our own buffer, so the host never sees
 * a guest's address. */
#include <fcntl.h>
#include <poll.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/uio.h>
#include <unistd.h>

#include "linux/handlers.h"
#include "linux/process/exec.h"

enum { MAX_PIECES = 1024, AT_POSITION = -1 };

struct transfer {
    bool writes;
    int descriptor;
    struct piece *pieces;
    size_t piece_count;
    int64_t offset;            /* in the file, or AT_POSITION */
    int flags;                 /* MSG_* */
    struct envelope *envelope; /* or NULL */
};

/* How many bytes there are up to the first that the guest may not touch, or a failure if that leaves none. */
static int64_t reachable_size(struct process *process, const struct transfer *transfer)
{
    uint64_t total = 0;
    for (const struct piece *piece = transfer->pieces; piece < transfer->pieces + transfer->piece_count;
         piece++) {
        uint64_t address = guest_address(process, piece->address);
        if (piece->size > SPACE_END - MIN(address, SPACE_END))
            return -EFAULT;
        uint64_t reach = space_reach(process->memory->space, address, piece->size,
                                     transfer->writes ? PROT_READ : PROT_WRITE);
        total += reach;
        if (reach < piece->size && !total)
            return -EFAULT;
        if (reach < piece->size)
            break;
    }
    return MIN(total, MAX_TRANSFER);
}

/* Copies between the buffer and the guest's pieces, from `skip` bytes into them. */
static void copy_pieces(struct process *process, const struct transfer *transfer, uint64_t skip, size_t size)
{
    char *buffer = process->kernel->files.buffer;
    for (const struct piece *piece = transfer->pieces; size; piece++) {
        uint64_t start = MIN(skip, piece->size), part = MIN(size, piece->size - start);
        if (transfer->writes)
            guest_read(process, piece->address + start, buffer, part);
        else
            guest_write(process, piece->address + start, buffer, part);
        skip -= start;
        buffer += part;
        size -= part;
    }
}

static int64_t read_buffer(struct process *process, struct file *file, const struct transfer *transfer,
                           uint64_t done, size_t size)
{
    void *buffer = process->kernel->files.buffer;
    if (transfer->envelope)
        return file->kind->receive(process, file, buffer, size, transfer->envelope);
    return transfer->offset == AT_POSITION
               ? file->kind->read(process, file, buffer, size)
               : host_result(pread(file->host, buffer, size, transfer->offset + done));
}

static int64_t read_part(struct process *process, struct file *file, const struct transfer *transfer,
                         uint64_t done, size_t size)
{
    int64_t result = read_buffer(process, file, transfer, done, size);
    if (result > 0)
        copy_pieces(process, transfer, done, result);
    return result;
}

/* How many of `size` bytes RLIMIT_FSIZE lets in. */
static size_t size_allowed(const struct process *process, const struct file *file, int64_t offset,
                           size_t size)
{
    rlim_t limit = process->limits[RLIMIT_FSIZE].rlim_cur;
    if (limit == RLIM_INFINITY || file->type != S_IFREG)
        return size;
    uint64_t start =
        offset != AT_POSITION ? offset : lseek(file->host, 0, file->flags & O_APPEND ? SEEK_END : SEEK_CUR);
    return MIN(size, limit - MIN(start, limit));
}

static int64_t write_buffer(struct process *process, struct file *file, const struct transfer *transfer,
                            uint64_t done, size_t size)
{
    const void *buffer = process->kernel->files.buffer;
    if (transfer->descriptor == STDERR_FILENO && exec_catch_complaint(process, buffer, size))
        return size;
    if (!process->kernel->paths.real && path_mentions_alias(buffer, size))
        process->kernel->outcome.wrote_alias = true;
    int64_t offset = transfer->offset == AT_POSITION ? AT_POSITION : transfer->offset + (int64_t)done;
    size_t allowed = size_allowed(process, file, offset, size);
    int64_t result = size && !allowed     ? -EFBIG
                     : transfer->envelope ? file->kind->send(process, file, buffer, size, transfer->envelope)
                     : offset == AT_POSITION ? file->kind->write(process, file, buffer, allowed)
                                             : host_result(pwrite(file->host, buffer, allowed, offset));
    if (file->on_disk && result > 0)
        inode_modified(process->kernel, file->host, "");
    if (file->type == S_IFREG)
        space_refresh(process->memory->space);
    if ((result == -EPIPE && !(transfer->flags & MSG_NOSIGNAL)) || (result == -EFBIG && !done)) {
        siginfo_t info = signal_info(process, result == -EPIPE ? SIGPIPE : SIGXFSZ, SI_USER);
        signals_send(process, current_thread(process), &info);
    }
    return result;
}

static int64_t write_part(struct process *process, struct file *file, const struct transfer *transfer,
                          uint64_t done, size_t size)
{
    copy_pieces(process, transfer, done, size);
    return write_buffer(process, file, transfer, done, size);
}

static int check_file(const struct file *file, const struct transfer *transfer)
{
    if (file && transfer->offset != AT_POSITION && !file->kind->seek)
        return -ESPIPE;
    if (!file || file->flags & O_PATH ||
        (file->flags & O_ACCMODE) == (transfer->writes ? O_RDONLY : O_WRONLY))
        return -EBADF;
    if (file->type == S_IFDIR)
        return -EISDIR;
    return (transfer->writes ? file->kind->write != NULL : file->kind->read != NULL) ? 0 : -EINVAL;
}

int file_await(struct process *process, const struct file *file, bool writes)
{
    if (file->timeouts[writes])
        call_set_timeout(process, file->timeouts[writes]);
    int result = scheduler_wait(process, WAIT_FOR_FILES);
    current_thread(process)->wait.file = file;
    return result == -ETIMEDOUT ? -EAGAIN : result;
}

/* A read returns with what there is. A write goes on, waiting if it must, until all is written. */
static int64_t perform(struct process *process, const struct transfer *transfer)
{
    struct file *file = descriptor_file(process, transfer->descriptor);
    int64_t result = check_file(file, transfer), total = result ? result : reachable_size(process, transfer);
    if (total < 0 || (!total && !(file->keeps_messages && (transfer->writes || transfer->envelope))))
        return total;

    bool insists = transfer->writes || transfer->flags & MSG_WAITALL;
    bool is_single = file->keeps_messages || transfer->flags & MSG_PEEK;
    uint64_t *done = &current_thread(process)->call.progress;
    while (*done <= (uint64_t)total && !kernel_check_interrupt(process->kernel)) {
        size_t size = MIN(total - *done, FILE_BUFFER_SIZE);
        result = (transfer->writes ? write_part : read_part)(process, file, transfer, *done, size);
        *done += MAX(result, 0);
        if (result <= 0 || is_single || *done == (uint64_t)total || (!insists && (size_t)result < size))
            break;
    }

    bool may_wait = !(file->flags & O_NONBLOCK) && !(transfer->flags & MSG_DONTWAIT);
    if (result == -EAGAIN && may_wait && (insists || !*done))
        result = file_await(process, file, transfer->writes);
    return *done && result != CALL_BLOCKED ? (int64_t)*done : result;
}

static int64_t transfer_one(struct process *process, struct transfer transfer, uint64_t address,
                            uint64_t size)
{
    transfer.pieces = &(struct piece){address, size};
    transfer.piece_count = 1;
    return perform(process, &transfer);
}

static int64_t transfer_many(struct process *process, struct transfer transfer, uint64_t list, int count)
{
    struct piece pieces[MAX_PIECES];
    if ((unsigned)count > MAX_PIECES || transfer.offset < AT_POSITION)
        return -EINVAL;
    if (guest_read(process, list, pieces, count * sizeof *pieces))
        return -EFAULT;
    for (int i = 0; i < count; i++)
        if (pieces[i].size > INT64_MAX)
            return -EINVAL;
    transfer.pieces = pieces;
    transfer.piece_count = count;
    return perform(process, &transfer);
}

static struct transfer reading(int descriptor, int64_t offset, int flags)
{
    return (struct transfer){.descriptor = descriptor, .offset = offset, .flags = flags};
}

static struct transfer writing(int descriptor, int64_t offset, int flags)
{
    return (struct transfer){.writes = true, .descriptor = descriptor, .offset = offset, .flags = flags};
}

static struct transfer passing(struct message message)
{
    struct transfer transfer =
        (message.writes ? writing : reading)(message.descriptor, AT_POSITION, message.flags);
    transfer.envelope = message.envelope;
    return transfer;
}

int64_t file_pass_message(struct process *process, struct message message, struct piece piece)
{
    return transfer_one(process, passing(message), piece.address, piece.size);
}

int64_t file_pass_pieces(struct process *process, struct message message, uint64_t list, int count)
{
    return transfer_many(process, passing(message), list, count);
}

int64_t sys_read(struct process *process, int descriptor, uint64_t address, uint64_t size)
{
    return transfer_one(process, reading(descriptor, AT_POSITION, 0), address, size);
}

int64_t sys_write(struct process *process, int descriptor, uint64_t address, uint64_t size)
{
    return transfer_one(process, writing(descriptor, AT_POSITION, 0), address, size);
}

int64_t sys_pread64(struct process *process, int descriptor, uint64_t address, uint64_t size, int64_t offset)
{
    return offset < 0 ? -EINVAL : transfer_one(process, reading(descriptor, offset, 0), address, size);
}

int64_t sys_pwrite64(struct process *process, int descriptor, uint64_t address, uint64_t size, int64_t offset)
{
    return offset < 0 ? -EINVAL : transfer_one(process, writing(descriptor, offset, 0), address, size);
}

static int64_t transfer_with_flags(struct process *process, struct transfer transfer, uint64_t list,
                                   int count, int flags)
{
    if (flags & ~(RWF_NOWAIT | RWF_HIPRI))
        return kernel_refuse(process->kernel, "flags of preadv2 and pwritev2", -EOPNOTSUPP);
    transfer.flags = flags & RWF_NOWAIT ? MSG_DONTWAIT : 0;
    return transfer_many(process, transfer, list, count);
}

int64_t sys_preadv2(struct process *process, int descriptor, uint64_t list, int count, int64_t offset,
                    UNUSED int64_t high, int flags)
{
    return transfer_with_flags(process, reading(descriptor, offset, 0), list, count, flags);
}

int64_t sys_pwritev2(struct process *process, int descriptor, uint64_t list, int count, int64_t offset,
                     UNUSED int64_t high, int flags)
{
    return transfer_with_flags(process, writing(descriptor, offset, 0), list, count, flags);
}

int64_t sys_readv(struct process *process, int descriptor, uint64_t list, int count)
{
    return transfer_many(process, reading(descriptor, AT_POSITION, 0), list, count);
}

int64_t sys_writev(struct process *process, int descriptor, uint64_t list, int count)
{
    return transfer_many(process, writing(descriptor, AT_POSITION, 0), list, count);
}

int64_t sys_preadv(struct process *process, int descriptor, uint64_t list, int count, int64_t offset)
{
    return offset < 0 ? -EINVAL : transfer_many(process, reading(descriptor, offset, 0), list, count);
}

int64_t sys_pwritev(struct process *process, int descriptor, uint64_t list, int count, int64_t offset)
{
    return offset < 0 ? -EINVAL : transfer_many(process, writing(descriptor, offset, 0), list, count);
}

/* Copying between files */

struct side {
    int descriptor;
    uint64_t offset_address; /* 0 to go by the file's position */
    struct file *file;
    struct transfer transfer;
};

static int open_side(struct process *process, struct side *side, bool writes)
{
    side->file = descriptor_file(process, side->descriptor);
    side->transfer =
        (struct transfer){.writes = writes, .descriptor = side->descriptor, .offset = AT_POSITION};
    if (side->offset_address && guest_get(process, side->offset_address, &side->transfer.offset))
        return -EFAULT;
    return side->offset_address && side->transfer.offset < 0 ? -EINVAL
                                                             : check_file(side->file, &side->transfer);
}

/* A regular file takes all, or can go back for the rest. Between others goes what a ready sink is sure to
 * take. */
static int64_t copy_across(struct process *process, struct side *from, struct side *to, uint64_t size,
                           bool may_wait)
{
    bool is_piecemeal = from->file->type != S_IFREG && to->file->type != S_IFREG;
    bool is_full = is_piecemeal && !(file_poll(process, to->file) & (POLLOUT | POLLERR));
    int64_t taken = is_full ? -EAGAIN
                            : read_buffer(process, from->file, &from->transfer, 0,
                                          MIN(size, is_piecemeal ? PIPE_BUF : FILE_BUFFER_SIZE));
    int64_t result = taken > 0 ? write_buffer(process, to->file, &to->transfer, 0, taken) : taken;
    if (taken > result && !from->offset_address && from->file->type == S_IFREG)
        lseek(from->file->host, MAX(result, 0) - taken, SEEK_CUR);
    if (result == -EAGAIN && may_wait && !((taken > 0 || is_full ? to : from)->file->flags & O_NONBLOCK))
        return scheduler_wait(process, WAIT_FOR_FILES);
    from->transfer.offset += MAX(result, 0);
    to->transfer.offset += MAX(result, 0);
    return guest_offer(process, from->offset_address, &from->transfer.offset) ?: guest_offer(process, to->offset_address, &to->transfer.offset) ?: result;
}

int64_t sys_sendfile(struct process *process, int sink, int source, uint64_t offset_address, uint64_t size)
{
    struct side from = {.descriptor = source, .offset_address = offset_address}, to = {.descriptor = sink};
    int failure = open_side(process, &from, false) ?: open_side(process, &to, true);
    if (failure || from.file->type != S_IFREG)
        return failure && failure != -EISDIR ? failure : -EINVAL;
    return copy_across(process, &from, &to, size, true);
}

int64_t sys_copy_file_range(struct process *process, int source, uint64_t source_offset, int sink,
                            uint64_t sink_offset, uint64_t size, int flags)
{
    struct side from = {.descriptor = source, .offset_address = source_offset},
                to = {.descriptor = sink, .offset_address = sink_offset};
    int failure = open_side(process, &from, false) ?: open_side(process, &to, true);
    if (failure || flags || from.file->type != S_IFREG || to.file->type != S_IFREG)
        return failure && failure != -ESPIPE ? failure : -EINVAL;
    return to.file->flags & O_APPEND ? -EBADF : copy_across(process, &from, &to, size, true);
}

int64_t sys_splice(struct process *process, int source, uint64_t source_offset, int sink,
                   uint64_t sink_offset, uint64_t size, int flags)
{
    struct side from = {.descriptor = source, .offset_address = source_offset},
                to = {.descriptor = sink, .offset_address = sink_offset};
    int failure = open_side(process, &from, false) ?: open_side(process, &to, true);
    if (failure)
        return failure == -EISDIR ? -EINVAL : failure;
    mode_t in = from.file->type, out = to.file->type;
    if ((in != S_IFIFO && out != S_IFIFO) || !in || !out || in == S_IFCHR ||
        from.file->inode == to.file->inode || to.file->flags & O_APPEND ||
        flags & ~(SPLICE_F_MOVE | SPLICE_F_NONBLOCK | SPLICE_F_MORE | SPLICE_F_GIFT))
        return -EINVAL;
    return copy_across(process, &from, &to, size, !(flags & SPLICE_F_NONBLOCK));
}

int64_t sys_lseek(struct process *process, int descriptor, int64_t offset, int whence)
{
    struct file *file = descriptor_file(process, descriptor);
    if (!file)
        return -EBADF;
    return file->kind->seek ? file->kind->seek(file, offset, whence) : -ESPIPE;
}
