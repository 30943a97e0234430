/* Making sockets, and joining them. */
#include <fcntl.h>

#include "linux/sockets/socket.h"

enum { SOCKET_FLAGS = SOCK_CLOEXEC | SOCK_NONBLOCK };

static int check_kind(struct process *process, int domain, int type, int protocol)
{
    bool is_internet = domain == AF_INET || domain == AF_INET6;
    if (domain == AF_NETLINK) /* glibc asks that way which addresses there are, and does as well without. */
        return -EAFNOSUPPORT;
    if (domain != AF_UNIX && !is_internet)
        return kernel_refuse(process->kernel, "other kinds of socket", -EAFNOSUPPORT);
    if (type != SOCK_STREAM && type != SOCK_DGRAM && (type != SOCK_SEQPACKET || is_internet))
        return (unsigned)type > SOCK_PACKET
                   ? -EINVAL
                   : kernel_refuse(process->kernel, "other kinds of socket",
                                   type == SOCK_RAW ? (protocol ? -EPERM : -EPROTONOSUPPORT)
                                                    : -ESOCKTNOSUPPORT);
    int usual = !is_internet ? PF_UNIX : type == SOCK_STREAM ? IPPROTO_TCP : IPPROTO_UDP;
    return protocol && protocol != usual ? -EPROTONOSUPPORT : 0;
}

int64_t sys_socket(struct process *process, int domain, int type, int protocol)
{
    int flags = type & SOCKET_FLAGS;
    return check_kind(process, domain, type & ~flags, protocol)
               ?: descriptor_add(process, socket_create(process, domain, type & ~flags, flags)->file, flags);
}

static void point_at(struct socket *socket, struct socket *peer)
{
    socket->state = SOCKET_CONNECTED;
    socket->peer = peer;
    socket->peer_maker = peer->maker;
    socket->peer_name = name_as_seen(peer->name, socket->domain);
}

int64_t sys_socketpair(struct process *process, int domain, int type, int protocol, uint64_t address)
{
    int flags = type & SOCKET_FLAGS, failure = check_kind(process, domain, type & ~flags, protocol);
    if (failure || domain != AF_UNIX)
        return failure ?: -EOPNOTSUPP;
    struct socket *first = socket_create(process, domain, type & ~flags, flags);
    struct socket *second = socket_create(process, domain, type & ~flags, flags);
    point_at(first, second);
    point_at(second, first);
    return descriptors_add_pair(process, first->file, second->file, flags, address);
}

int64_t sys_bind(struct process *process, int descriptor, uint64_t address, int size)
{
    struct socket *socket;
    struct socket_name name;
    return socket_find(process, descriptor, &socket) ?: name_read(process, socket, address, size, &name) ?: name_bind(process, socket, name);
}

int64_t sys_listen(struct process *process, int descriptor, int backlog)
{
    struct socket *socket;
    int failure = socket_find(process, descriptor, &socket);
    if (failure || socket->type == SOCK_DGRAM)
        return failure ?: -EOPNOTSUPP;
    if (socket->state == SOCKET_CONNECTED || (socket->domain == AF_UNIX && !socket->name.size))
        return -EINVAL;
    if ((failure = name_bind_any(process, socket)))
        return failure;
    socket->state = SOCKET_LISTENING;
    socket->most_backlog = MIN((unsigned)backlog, SOMAXCONN) + 1;
    return 0;
}

static int wait_unless_nonblocking(struct process *process, const struct socket *socket, bool writes)
{
    return socket->file->flags & O_NONBLOCK ? -EAGAIN : file_await(process, socket->file, writes);
}

/* An Internet socket that held a wildcard takes the address that it has reached. */
static void settle_name(struct socket *socket)
{
    in_port_t port = socket->name.v4.sin_port;
    struct socket_name wildcard = name_of_family(socket->domain);
    wildcard.v4.sin_port = port;
    if (socket->domain != AF_UNIX && name_equal(&socket->name, &wildcard)) {
        socket->name = socket->peer_name;
        socket->name.v4.sin_port = port;
    }
}

static int connect_datagrams(struct process *process, struct socket *socket, const struct socket_name *name)
{
    struct socket *peer = NULL;
    int failure = socket->domain == AF_UNIX ? name_look_up(process, socket, name, &peer)
                                            : name_check_reach(process, name);
    if (failure || (failure = name_bind_any(process, socket)))
        return failure;
    socket->state = SOCKET_CONNECTED;
    socket->peer = peer;
    socket->peer_name = name_as_seen(*name, socket->domain);
    settle_name(socket);
    return 0;
}

/* The connection is whole at once. Its other end waits in the backlog to be accepted. */
static int connect_to_listener(struct process *process, struct socket *socket, const struct socket_name *name)
{
    struct socket *listener;
    if (socket->state != SOCKET_FRESH)
        return socket->state == SOCKET_CONNECTED || socket->domain != AF_UNIX ? -EISCONN : -EINVAL;
    int failure = name_look_up(process, socket, name, &listener);
    if (failure || listener->state != SOCKET_LISTENING || listener->stopped_reading)
        return failure ?: -ECONNREFUSED;
    /* TCP would try again until there was room, and no program could tell that from there being room. */
    if (socket->domain == AF_UNIX && listener->backlog.count >= listener->most_backlog)
        return wait_unless_nonblocking(process, socket, true);
    if ((failure = name_bind_any(process, socket)))
        return failure;

    struct socket *accepted = socket_create(process, listener->domain, listener->type, 0);
    accepted->name = socket->domain == AF_UNIX
                         ? listener->name
                         : name_as_seen(name_as_seen(*name, socket->domain), listener->domain);
    accepted->maker = listener->maker;
    socket->maker = process->id;
    array_each(option, &listener->options)
        *array_push(&accepted->options) = *option;
    point_at(socket, accepted);
    settle_name(socket);
    point_at(accepted, socket);
    (*array_push(&listener->backlog) = accepted->file)->references++;
    file_changed(process->kernel, listener->file);
    file_changed(process->kernel, socket->file);
    return socket->domain != AF_UNIX && socket->file->flags & O_NONBLOCK ? -EINPROGRESS : 0;
}

int64_t sys_connect(struct process *process, int descriptor, uint64_t address, int size)
{
    struct socket *socket;
    struct socket_name name;
    return socket_find(process, descriptor, &socket) ?: name_read(process, socket, address, size, &name) ?:
        (socket->type == SOCK_DGRAM ? connect_datagrams : connect_to_listener)(process, socket, &name);
}

/* One that has none shows its family. */
static int write_own_name(struct process *process, const struct socket *socket, struct socket_name name,
                          uint64_t address, uint64_t size_address)
{
    if (!name.size)
        name = name_of_family(socket->domain);
    return name_write(process, &name, address, size_address);
}

int64_t sys_accept4(struct process *process, int descriptor, uint64_t address, uint64_t size_address,
                    int flags)
{
    struct socket *socket;
    int failure = flags & ~SOCKET_FLAGS ? -EINVAL : socket_find(process, descriptor, &socket);
    if (failure || socket->state != SOCKET_LISTENING)
        return failure ?: socket->type == SOCK_DGRAM ? -EOPNOTSUPP : -EINVAL;
    if (!socket->backlog.count)
        return socket->stopped_reading ? -EINVAL : wait_unless_nonblocking(process, socket, false);

    struct file *file = socket->backlog.items[0];
    int accepted =
        write_own_name(process, socket, ((struct socket *)file->state)->peer_name, address, size_address)
            ?: descriptor_add(process, file, flags);
    if (accepted >= 0) {
        file->flags |= flags & SOCK_NONBLOCK;
        array_remove(&socket->backlog, socket->backlog.items);
        file_release(process, file);
        scheduler_wake_all(process->kernel, WAIT_FOR_FILES);
    }
    return accepted;
}

int64_t sys_accept(struct process *process, int descriptor, uint64_t address, uint64_t size_address)
{
    return sys_accept4(process, descriptor, address, size_address, 0);
}

int64_t sys_shutdown(struct process *process, int descriptor, int how)
{
    struct socket *socket;
    int failure = socket_find(process, descriptor, &socket);
    if (failure || (unsigned)how > SHUT_RDWR)
        return failure ?: -EINVAL;
    if (socket->state == SOCKET_FRESH && socket->domain != AF_UNIX)
        return -ENOTCONN;
    socket->stopped_reading |= how != SHUT_WR;
    socket->stopped_writing |= how != SHUT_RD;
    file_changed(process->kernel, socket->file);
    if (socket->peer)
        file_changed(process->kernel, socket->peer->file);
    return 0;
}

int64_t sys_getsockname(struct process *process, int descriptor, uint64_t address, uint64_t size_address)
{
    struct socket *socket;
    return socket_find(process, descriptor, &socket)
               ?: !address ? -EFAULT
                           : write_own_name(process, socket, socket->name, address, size_address);
}

int64_t sys_getpeername(struct process *process, int descriptor, uint64_t address, uint64_t size_address)
{
    struct socket *socket;
    int failure = socket_find(process, descriptor, &socket);
    if (failure || socket->state != SOCKET_CONNECTED)
        return failure ?: -ENOTCONN;
    return address ? write_own_name(process, socket, socket->peer_name, address, size_address) : -EFAULT;
}
