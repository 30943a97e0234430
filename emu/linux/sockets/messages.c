/* send, recv and their relatives: names, flags and passed descriptors. */
#include <fcntl.h>

#include "linux/sockets/socket.h"

enum { MAX_CONTROL = 20480 };
enum {
    SEND_FLAGS = MSG_DONTWAIT | MSG_NOSIGNAL | MSG_EOR | MSG_CONFIRM | MSG_DONTROUTE,
    RECEIVE_FLAGS = MSG_DONTWAIT | MSG_NOSIGNAL | MSG_PEEK | MSG_WAITALL | MSG_CMSG_CLOEXEC,
};

/* The guest's struct msghdr. */
struct header {
    uint64_t name;
    int name_size;
    uint64_t list, count, control, control_size;
    int flags;
};

static int begin_message(struct process *process, const struct message *message, struct socket **socket)
{
    int failure = socket_find(process, message->descriptor, socket);
    if (failure)
        return failure;
    if (!message->writes && message->flags & (MSG_OOB | MSG_ERRQUEUE)) /* There never is either. */
        return message->flags & MSG_OOB ? -EINVAL : -EAGAIN;
    bool keeps_messages = (*socket)->file->keeps_messages;
    int known = message->writes ? SEND_FLAGS | (keeps_messages ? 0 : MSG_MORE)
                                : RECEIVE_FLAGS | (keeps_messages ? MSG_TRUNC : 0);
    message->envelope->flags = message->flags;
    return message->flags & ~known ? kernel_refuse(process->kernel, "flags of send and recv", -EOPNOTSUPP)
                                   : 0;
}

/* A connection has no use for one. */
static int read_receiver(struct process *process, const struct socket *socket, uint64_t address, int size,
                         struct envelope *envelope)
{
    return address && size && socket->type == SOCK_DGRAM
               ? name_read(process, socket, address, size, &envelope->name)
               : 0;
}

static int64_t received_size(const struct envelope *envelope, int64_t result)
{
    return result >= 0 && envelope->flags & MSG_TRUNC ? (int64_t)envelope->whole_size : result;
}

int64_t sys_sendto(struct process *process, int descriptor, uint64_t address, uint64_t size, int flags,
                   uint64_t name, int name_size)
{
    struct socket *socket;
    struct message message = {descriptor, flags, true, &(struct envelope){0}};
    return begin_message(process, &message, &socket) ?: read_receiver(process, socket, name, name_size, message.envelope) ?:
        file_pass_message(process, message, (struct piece){address, size});
}

int64_t sys_recvfrom(struct process *process, int descriptor, uint64_t address, uint64_t size, int flags,
                     uint64_t name, uint64_t name_size)
{
    struct socket *socket;
    struct envelope envelope = {0};
    struct message message = {descriptor, flags, false, &envelope};
    int64_t result = begin_message(process, &message, &socket)
                         ?: file_pass_message(process, message, (struct piece){address, size});
    files_release(process, &envelope.files);
    return result < 0 ? result : name_write(process, &envelope.name, name, name_size) ?: received_size(&envelope, result);
}

static int read_descriptors(struct process *process, uint64_t address, size_t count, file_list *files)
{
    if (files->count + count > MAX_PASSED_FILES)
        return -EINVAL;
    for (int descriptor; count > 0; count--, address += sizeof descriptor) {
        if (guest_get(process, address, &descriptor))
            return -EFAULT;
        struct file *file = descriptor_file(process, descriptor);
        if (!file)
            return -EBADF;
        (*array_push(files) = file)->references++;
    }
    return 0;
}

static int read_control(struct process *process, const struct socket *socket, const struct header *header,
                        file_list *files)
{
    struct cmsghdr part;
    int failure = header->control_size > MAX_CONTROL ? -ENOBUFS : 0;
    for (uint64_t at = 0; !failure && at + sizeof part <= header->control_size;
         at += CMSG_ALIGN(part.cmsg_len)) {
        if (guest_get(process, header->control + at, &part))
            return -EFAULT;
        if (part.cmsg_len < sizeof part || part.cmsg_len > header->control_size - at)
            return -EINVAL;
        if (socket->domain != AF_UNIX || part.cmsg_level != SOL_SOCKET || part.cmsg_type != SCM_RIGHTS)
            return kernel_refuse(process->kernel, "control messages but SCM_RIGHTS", -EINVAL);
        failure = read_descriptors(process, header->control + at + sizeof part,
                                   (part.cmsg_len - sizeof part) / sizeof(int), files);
    }
    return failure;
}

static int read_header(struct process *process, uint64_t address, struct header *header)
{
    return guest_get(process, address, header)
               ?: header->name && header->name_size < 0 ? -EINVAL
              : header->count > IOV_MAX                 ? -EMSGSIZE
                                                        : 0;
}

/* The files go with the first bytes. */
int64_t sys_sendmsg(struct process *process, int descriptor, uint64_t address, int flags)
{
    struct socket *socket;
    struct header header;
    struct envelope envelope = {0};
    struct message message = {descriptor, flags, true, &envelope};
    int64_t result = begin_message(process, &message, &socket) ?: read_header(process, address, &header) ?:
        read_receiver(process, socket, header.name, header.name_size, &envelope);
    if (!result && !current_thread(process)->call.progress)
        result = read_control(process, socket, &header, &envelope.files);
    result = result ?: file_pass_pieces(process, message, header.list, (int)header.count);
    files_release(process, &envelope.files);
    return result;
}

/* Those that do not fit are lost. */
static void write_control(struct process *process, const struct envelope *envelope, struct header *header)
{
    struct cmsghdr part = {.cmsg_len = sizeof part, .cmsg_level = SOL_SOCKET, .cmsg_type = SCM_RIGHTS};
    array_each(file, &envelope->files) {
        int descriptor =
            part.cmsg_len + sizeof descriptor > header->control_size
                ? -ENOBUFS
                : descriptor_add(process, *file, envelope->flags & MSG_CMSG_CLOEXEC ? O_CLOEXEC : 0);
        if (descriptor < 0 || guest_put(process, header->control + part.cmsg_len, &descriptor)) {
            sys_close(process, descriptor);
            header->flags |= MSG_CTRUNC;
            break;
        }
        part.cmsg_len += sizeof descriptor;
    }
    bool has_any = part.cmsg_len > sizeof part && guest_put(process, header->control, &part) == 0;
    header->control_size = has_any ? MIN(CMSG_ALIGN(part.cmsg_len), header->control_size) : 0;
}

int64_t sys_recvmsg(struct process *process, int descriptor, uint64_t address, int flags)
{
    struct socket *socket;
    struct header header;
    struct envelope envelope = {0};
    struct message message = {descriptor, flags, false, &envelope};
    int64_t result = begin_message(process, &message, &socket) ?: read_header(process, address, &header) ?:
        file_pass_pieces(process, message, header.list, (int)header.count);
    if (result >= 0) {
        header.flags =
            (flags & MSG_CMSG_CLOEXEC) |
            (socket->file->keeps_messages && envelope.whole_size > (uint64_t)result ? MSG_TRUNC : 0);
        write_control(process, &envelope, &header);
        result = guest_put(process, address, &header) ?:
            name_write(process, &envelope.name, header.name, address + offsetof(struct header, name_size)) ?: received_size(&envelope, result);
    }
    files_release(process, &envelope.files);
    return result;
}
