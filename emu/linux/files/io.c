/* Reading and writing, for every kind of file. Data goes by way of our own buffer, so the host never sees
 * a guest's address. */
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <unistd.h>

#include "linux/exec.h"
#include "linux/handlers.h"

enum { MAX_PIECES = 1024, AT_POSITION = -1 };

struct piece {
    uint64_t address, size;
};

struct transfer {
    bool writes;
    int descriptor;
    struct piece *pieces;
    size_t piece_count;
    int64_t offset; /* in the file, or AT_POSITION */
    int flags;      /* MSG_* */
};

/* How many bytes there are up to the first that the guest may not touch, or a failure if that leaves none. */
static int64_t reachable_size(struct process *process, const struct transfer *transfer)
{
    uint64_t total = 0;
    for (const struct piece *piece = transfer->pieces; piece < transfer->pieces + transfer->piece_count;
         piece++) {
        if (piece->size > SPACE_END - MIN(piece->address, SPACE_END))
            return -EFAULT;
        uint64_t reach = space_reach(process->space, piece->address, piece->size,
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
    char *buffer = process->files.buffer;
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

static int64_t read_part(struct process *process, struct file *file, const struct transfer *transfer,
                         uint64_t done, size_t size)
{
    void *buffer = process->files.buffer;
    int64_t result = transfer->offset == AT_POSITION
                         ? file->kind->read(process, file, buffer, size)
                         : host_result(pread(file->host, buffer, size, transfer->offset + done));
    if (result > 0)
        copy_pieces(process, transfer, done, result);
    return result;
}

static int64_t write_buffer(struct process *process, struct file *file, const struct transfer *transfer,
                            uint64_t done, size_t size)
{
    const void *buffer = process->files.buffer;
    if (transfer->descriptor == STDERR_FILENO && exec_catch_complaint(process, buffer, size))
        return size;
    if (!process->paths.real && path_mentions_alias(buffer, size))
        process->outcome.wrote_alias = true;
    int64_t result = transfer->offset == AT_POSITION
                         ? file->kind->write(process, file, buffer, size)
                         : host_result(pwrite(file->host, buffer, size, transfer->offset + done));
    if (file->on_disk && result > 0)
        inode_modified(&process->files, file->host, "");
    if (file->type == S_IFREG)
        space_refresh(process->space);
    if ((result == -EPIPE && !(transfer->flags & MSG_NOSIGNAL)) || result == -EFBIG) {
        siginfo_t info = signal_info(result == -EPIPE ? SIGPIPE : SIGXFSZ, SI_USER);
        signals_send(process, process->current, &info);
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
    if (!file || file->flags & O_PATH ||
        (file->flags & O_ACCMODE) == (transfer->writes ? O_RDONLY : O_WRONLY))
        return -EBADF;
    if (file->type == S_IFDIR)
        return -EISDIR;
    if (transfer->offset != AT_POSITION && !file->kind->seek)
        return -ESPIPE;
    return (transfer->writes ? file->kind->write != NULL : file->kind->read != NULL) ? 0 : -EINVAL;
}

/* A read returns with what there is. A write goes on, waiting if it must, until all is written. */
static int64_t perform(struct process *process, const struct transfer *transfer)
{
    struct file *file = descriptor_file(process, transfer->descriptor);
    int64_t result = check_file(file, transfer), total = result ? result : reachable_size(process, transfer);
    if (total <= 0)
        return total;

    bool insists = transfer->writes || transfer->flags & MSG_WAITALL;
    uint64_t *done = &process->current->call.progress;
    while (*done < (uint64_t)total && !process_check_interrupt(process)) {
        size_t size = MIN(total - *done, FILE_BUFFER_SIZE);
        result = (transfer->writes ? write_part : read_part)(process, file, transfer, *done, size);
        *done += MAX(result, 0);
        if (result <= 0 || (!insists && (size_t)result < size))
            break;
    }
    bool may_wait = !(file->flags & O_NONBLOCK) && !(transfer->flags & MSG_DONTWAIT);
    if (result == -EAGAIN && may_wait && (insists || !*done))
        result = scheduler_wait(process, WAIT_FOR_FILES);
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

int64_t file_receive(struct process *process, int descriptor, uint64_t address, uint64_t size, int flags)
{
    return transfer_one(process, reading(descriptor, AT_POSITION, flags), address, size);
}

int64_t file_send(struct process *process, int descriptor, uint64_t address, uint64_t size, int flags)
{
    return transfer_one(process, writing(descriptor, AT_POSITION, flags), address, size);
}

int64_t sys_read(struct process *process, int descriptor, uint64_t address, uint64_t size)
{
    return file_receive(process, descriptor, address, size, 0);
}

int64_t sys_write(struct process *process, int descriptor, uint64_t address, uint64_t size)
{
    return file_send(process, descriptor, address, size, 0);
}

int64_t sys_pread64(struct process *process, int descriptor, uint64_t address, uint64_t size, int64_t offset)
{
    return offset < 0 ? -EINVAL : transfer_one(process, reading(descriptor, offset, 0), address, size);
}

int64_t sys_pwrite64(struct process *process, int descriptor, uint64_t address, uint64_t size, int64_t offset)
{
    return offset < 0 ? -EINVAL : transfer_one(process, writing(descriptor, offset, 0), address, size);
}

int64_t sys_preadv2(struct process *process, int descriptor, uint64_t list, int count, int64_t offset)
{
    return transfer_many(process, reading(descriptor, offset, 0), list, count);
}

int64_t sys_pwritev2(struct process *process, int descriptor, uint64_t list, int count, int64_t offset)
{
    return transfer_many(process, writing(descriptor, offset, 0), list, count);
}

int64_t sys_readv(struct process *process, int descriptor, uint64_t list, int count)
{
    return sys_preadv2(process, descriptor, list, count, AT_POSITION);
}

int64_t sys_writev(struct process *process, int descriptor, uint64_t list, int count)
{
    return sys_pwritev2(process, descriptor, list, count, AT_POSITION);
}

int64_t sys_preadv(struct process *process, int descriptor, uint64_t list, int count, int64_t offset)
{
    return offset < 0 ? -EINVAL : sys_preadv2(process, descriptor, list, count, offset);
}

int64_t sys_pwritev(struct process *process, int descriptor, uint64_t list, int count, int64_t offset)
{
    return offset < 0 ? -EINVAL : sys_pwritev2(process, descriptor, list, count, offset);
}

int64_t sys_sendfile(struct process *process, int to, int from, uint64_t offset_address, uint64_t size)
{
    struct file *source = descriptor_file(process, from), *sink = descriptor_file(process, to);
    struct transfer out = writing(to, AT_POSITION, 0);
    int64_t offset, result = source ? check_file(sink, &out) : -EBADF;
    if (result || source->type != S_IFREG)
        return result ? result : -EINVAL;
    if (!offset_address)
        offset = lseek(source->host, 0, SEEK_CUR);
    else if (guest_get(process, offset_address, &offset))
        return -EFAULT;

    result = host_result(pread(source->host, process->files.buffer, MIN(size, FILE_BUFFER_SIZE), offset));
    if (result > 0)
        result = write_buffer(process, sink, &out, 0, result);
    if (result == -EAGAIN && !(sink->flags & O_NONBLOCK))
        return scheduler_wait(process, WAIT_FOR_FILES);
    if (result <= 0)
        return result;
    offset += result;
    if (!offset_address)
        lseek(source->host, offset, SEEK_SET);
    return guest_offer(process, offset_address, &offset) ? -EFAULT : result;
}

int64_t sys_lseek(struct process *process, int descriptor, int64_t offset, int whence)
{
    struct file *file = descriptor_file(process, descriptor);
    if (!file)
        return -EBADF;
    return file->kind->seek ? file->kind->seek(file, offset, whence) : -ESPIPE;
}
