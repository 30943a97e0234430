/* A socket as a file: its queue of packets, and its end. */
#include "linux/sockets/socket.h"

#include <fcntl.h>
#include <inttypes.h>
#include <poll.h>

/* So that empty datagrams too fill a queue. */
enum { PACKET_COST = 256, MAX_INTERNET_DATAGRAM = 65507 };

void files_release(struct process *process, file_list *files)
{
    file_list held = *files;
    *files = (file_list){0};
    array_each(file, &held)
        file_release(process, *file);
    free(held.items);
}

static size_t cost_of(const struct socket *socket, size_t size)
{
    return size + (socket->file->keeps_messages ? PACKET_COST : 0);
}

static int take_error(struct socket *socket)
{
    int error = socket->error;
    socket->error = 0;
    return -error;
}

static bool has_ended(const struct socket *socket)
{
    bool is_connection = socket->state == SOCKET_CONNECTED && socket->type != SOCK_DGRAM;
    return socket->stopped_reading || (is_connection && (!socket->peer || socket->peer->stopped_writing));
}

/* Reading */

static void drop_packet(struct process *process, struct socket *socket)
{
    struct packet *packet = STAILQ_FIRST(&socket->packets);
    STAILQ_REMOVE_HEAD(&socket->packets, next);
    socket->unread -= packet->size - packet->taken;
    socket->charged -= cost_of(socket, packet->size - packet->taken);
    files_release(process, &packet->files);
    free(packet);
}

static void tell_writers(struct process *process, const struct socket *socket)
{
    array_each(other, &process->kernel->files.sockets)
        if ((*other)->peer == socket)
            file_changed(process->kernel, (*other)->file);
    scheduler_wake_all(process->kernel, WAIT_FOR_FILES);
}

/* A stream's bytes run on from packet to packet, but stop after one that brings files. */
static int64_t receive(struct process *process, struct file *file, void *buffer, size_t size,
                       struct envelope *envelope)
{
    struct socket *socket = file->state;
    struct packet *packet = STAILQ_FIRST(&socket->packets), *next;
    if (!packet && socket->error)
        return take_error(socket);
    if (socket->type != SOCK_DGRAM && socket->state != SOCKET_CONNECTED)
        return socket->domain == AF_UNIX && socket->type == SOCK_STREAM ? -EINVAL : -ENOTCONN;
    if (!packet)
        return has_ended(socket) ? 0 : -EAGAIN;

    size_t done = 0;
    envelope->name = packet->sender;
    envelope->whole_size = packet->size;
    for (bool goes_on = true; goes_on; packet = next) {
        size_t part = MIN(size - done, packet->size - packet->taken);
        memcpy((char *)buffer + done, packet->bytes + packet->taken, part);
        done += part;
        next = STAILQ_NEXT(packet, next);
        goes_on = next && done < size && !packet->files.count && !file->keeps_messages;
        array_each(passed, &packet->files)
            (*array_push(&envelope->files) = *passed)->references++;
        if (envelope->flags & MSG_PEEK)
            continue;
        files_release(process, &packet->files);
        packet->taken += part;
        socket->unread -= part;
        socket->charged -= part;
        if (file->keeps_messages || packet->taken == packet->size)
            drop_packet(process, socket);
    }
    if (!(envelope->flags & MSG_PEEK))
        tell_writers(process, socket);
    return done;
}

/* Writing */

static void deliver(struct process *process, const struct socket *from, struct socket *to, const void *buffer,
                    size_t size, struct envelope *envelope)
{
    struct packet *packet = allocate(1, sizeof *packet + size);
    *packet = (struct packet){.files = envelope->files, .size = size};
    if (from->domain == AF_UNIX || from->type == SOCK_DGRAM)
        packet->sender = name_as_seen(from->name, to->domain);
    memcpy(packet->bytes, buffer, size);
    envelope->files = (file_list){0};
    STAILQ_INSERT_TAIL(&to->packets, packet, next);
    to->unread += size;
    to->charged += cost_of(to, size);
    file_changed(process->kernel, to->file);
}

static bool is_full(const struct socket *socket)
{
    return socket->charged >= SOCKET_CAPACITY;
}

/* One that is connected listens to no other. */
static bool listens_to(const struct socket *to, const struct socket *from)
{
    struct socket_name sender = name_as_seen(from->name, to->domain);
    return to->state != SOCKET_CONNECTED ||
           (to->domain == AF_UNIX ? to->peer == from : name_equal(&to->peer_name, &sender));
}

/* An Internet datagram that cannot be delivered is lost, and only a connected sender hears of it. */
static int64_t send_datagram(struct process *process, struct socket *socket, const void *buffer, size_t size,
                             struct envelope *envelope)
{
    bool is_local = socket->domain == AF_UNIX, is_connected = socket->state == SOCKET_CONNECTED;
    struct socket *to = socket->peer;
    if (!envelope->name.size && !is_connected)
        return is_local ? -ENOTCONN : -EDESTADDRREQ;
    int failure = name_bind_any(process, socket);
    if (!failure && (envelope->name.size || !is_local))
        failure =
            name_look_up(process, socket, envelope->name.size ? &envelope->name : &socket->peer_name, &to);
    if (!is_local && failure == -ECONNREFUSED) {
        socket->error = is_connected ? ECONNREFUSED : 0;
        file_changed(process->kernel, socket->file);
        return size;
    }
    if (failure || !to)
        return failure ?: -ECONNREFUSED;
    if (is_full(to) || !listens_to(to, socket))
        return !is_local ? (int64_t)size : listens_to(to, socket) ? -EAGAIN : -EPERM;
    deliver(process, socket, to, buffer, size, envelope);
    return size;
}

/* TCP learns that its peer has gone only from the answer to its next bytes. */
static int64_t send_to_peer(struct process *process, struct socket *socket, const void *buffer, size_t size,
                            struct envelope *envelope)
{
    bool is_local = socket->domain == AF_UNIX;
    if (socket->state != SOCKET_CONNECTED)
        return is_local ? -ENOTCONN : -EPIPE;
    if (!socket->peer && !is_local && !socket->was_reset) {
        socket->was_reset = true;
        return size;
    }
    if (!socket->peer || (is_local && socket->peer->stopped_reading))
        return -EPIPE;
    if (is_full(socket->peer))
        return -EAGAIN;
    deliver(process, socket, socket->peer, buffer, size, envelope);
    return size;
}

static int64_t send_message(struct process *process, struct file *file, const void *buffer, size_t size,
                            struct envelope *envelope)
{
    static_assert((size_t)SOCKET_CAPACITY < FILE_BUFFER_SIZE,
                  "a message that is too long shows in its first part");
    struct socket *socket = file->state;
    if (file->keeps_messages && size > (socket->domain == AF_UNIX ? SOCKET_CAPACITY : MAX_INTERNET_DATAGRAM))
        return -EMSGSIZE;
    if (socket->error && socket->domain != AF_UNIX)
        return take_error(socket);
    if (socket->stopped_writing)
        return -EPIPE;
    return (socket->type == SOCK_DGRAM ? send_datagram : send_to_peer)(process, socket, buffer, size,
                                                                       envelope);
}

/* The file */

static int64_t read_socket(struct process *process, struct file *file, void *buffer, size_t size)
{
    struct envelope envelope = {0};
    int64_t result = receive(process, file, buffer, size, &envelope);
    files_release(process, &envelope.files);
    return result;
}

static int64_t write_socket(struct process *process, struct file *file, const void *buffer, size_t size)
{
    return send_message(process, file, buffer, size, &(struct envelope){0});
}

static int poll_socket(UNUSED struct process *process, struct file *file)
{
    const struct socket *socket = file->state;
    if (socket->state == SOCKET_LISTENING)
        return socket->backlog.count ? POLLIN : socket->stopped_reading ? POLLIN | POLLHUP : 0;
    bool is_connection = socket->type != SOCK_DGRAM;
    bool cannot_write = socket->stopped_writing || socket->was_reset ||
                        (is_connection && !socket->peer && socket->domain == AF_UNIX);
    bool has_hung_up =
        (has_ended(socket) && cannot_write) || (is_connection && socket->state == SOCKET_FRESH);
    return (STAILQ_EMPTY(&socket->packets) ? 0 : POLLIN) | (has_ended(socket) ? POLLIN | POLLRDHUP : 0) |
           (socket->peer && is_full(socket->peer) ? 0 : POLLOUT) | (has_hung_up ? POLLHUP : 0) |
           (socket->error ? POLLERR : 0);
}

static size_t unread_in_socket(const struct file *file)
{
    const struct socket *socket = file->state;
    const struct packet *first = STAILQ_FIRST(&socket->packets);
    return socket->type == SOCK_DGRAM && first ? first->size : socket->unread;
}

static void drop_all(struct process *process, struct socket *socket)
{
    while (!STAILQ_EMPTY(&socket->packets))
        drop_packet(process, socket);
    files_release(process, &socket->backlog);
}

static void close_socket(struct process *process, struct file *file)
{
    struct socket *socket = file->state, **listed = process->kernel->files.sockets.items;
    while (*listed != socket)
        listed++;
    array_remove(&process->kernel->files.sockets, listed);
    tell_writers(process, socket);
    if (socket->peer && socket->unread && socket->type != SOCK_DGRAM) {
        socket->peer->error = ECONNRESET;
        socket->peer->was_reset = true;
    }
    array_each(other, &process->kernel->files.sockets)
        if ((*other)->peer == socket)
            (*other)->peer = NULL;
    drop_all(process, socket);
    free(socket->options.items);
}

static const struct file_kind SOCKET = {.read = read_socket,
                                        .write = write_socket,
                                        .receive = receive,
                                        .send = send_message,
                                        .poll = poll_socket,
                                        .close = close_socket,
                                        .unread = unread_in_socket};

struct socket *socket_create(struct process *process, int domain, int type, int flags)
{
    char name[sizeof "socket:[18446744073709551615]"];
    snprintf(name, sizeof name, "socket:[%" PRIu64 "]", process->kernel->files.last_inode + 1);
    struct file *file = file_create(process, &SOCKET, O_RDWR | flags, name);
    struct socket *socket = file->state = NEW(struct socket);
    *socket = (struct socket){.file = file, .domain = domain, .type = type, .maker = process->id};
    STAILQ_INIT(&socket->packets);
    file->type = S_IFSOCK;
    file->keeps_messages = type != SOCK_STREAM;
    return *array_push(&process->kernel->files.sockets) = socket;
}

void sockets_close(struct process *process)
{
    file_list left = {0};
    array_each(socket, &process->kernel->files.sockets)
        (*array_push(&left) = (*socket)->file)->references++;
    array_each(file, &left)
        drop_all(process, (*file)->state);
    files_release(process, &left);
}
