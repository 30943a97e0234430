/* Every socket here reaches only another of this program's: by a path in the working folder, or a port that
 * it was given. */
#include "cases.h"

#include <arpa/inet.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <sys/epoll.h>
#include <sys/ioctl.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>

static char bytes[1 << 20];

struct name {
    struct sockaddr_storage storage;
    socklen_t size;
};
#define NAME(name) (struct sockaddr *)&(name).storage, (name).size
#define ROOM(name) (struct sockaddr *)&(name).storage, ((name).size = sizeof(name).storage, &(name).size)

static struct name path(const char *text)
{
    struct name name = {{.ss_family = AF_UNIX}, sizeof(struct sockaddr_un)};
    snprintf(((struct sockaddr_un *)&name.storage)->sun_path, sizeof(struct sockaddr_un) - 2, "%s", text);
    return name;
}

static struct name loopback(void)
{
    struct name name = {.size = sizeof(struct sockaddr_in)};
    *(struct sockaddr_in *)&name.storage =
        (struct sockaddr_in){.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    return name;
}

static int bound(int type, struct name *name)
{
    int made = socket(name->storage.ss_family, type, 0);
    SHOW(bind(made, NAME(*name)));
    SHOW(getsockname(made, ROOM(*name)));
    SHOW(name->size);
    return made;
}

static int events(int descriptor)
{
    struct pollfd request = {descriptor, POLLIN | POLLOUT | POLLRDHUP, 0};
    poll(&request, 1, 0);
    return request.revents;
}

static int option(int descriptor, int level, int name)
{
    int value;
    return getsockopt(descriptor, level, name, &value, &(socklen_t){sizeof value}) ?: value;
}

static int same(struct name a, struct name b)
{
    return a.size == b.size && memcmp(&a.storage, &b.storage, a.size) == 0;
}

static void *count_bytes(void *listener)
{
    static char part[5000];
    long total = 0;
    int connection = accept((int)(long)listener, NULL, NULL);
    for (long size; (size = read(connection, part, sizeof part)) > 0;)
        total += size;
    return (void *)total;
}

static void stream(struct name name)
{
    struct name from, own;
    signal(SIGPIPE, SIG_IGN);
    int listener = bound(SOCK_STREAM, &name), client = socket(name.storage.ss_family, SOCK_STREAM, 0), unread;
    SHOW(accept(listener, NULL, NULL));
    SHOW(listen(listener, 4));
    SHOW(bind(socket(name.storage.ss_family, SOCK_STREAM, 0), NAME(name)));
    SHOW(events(listener) + 1000 * events(client));
    SHOW(send(client, "x", 1, 0));
    SHOW(getpeername(client, ROOM(from)));
    SHOW(connect(client, NAME(name)));
    SHOW(connect(client, NAME(name)));
    int server = accept4(listener, ROOM(from), SOCK_NONBLOCK);
    getsockname(client, ROOM(own));
    SHOW(same(from, own));
    getpeername(client, ROOM(from));
    SHOW(same(from, name));

    SHOW(read(server, bytes, 9));
    SHOW(write(client, "one", 3) + write(client, "two", 3));
    SHOW(ioctl(server, FIONREAD, &unread) ?: unread);
    SHOW(recv(server, bytes, 4, MSG_PEEK));
    SHOW(recv(server, bytes, 5, 0));
    puts(bytes);
    SHOW(shutdown(client, SHUT_WR));
    SHOW(events(server));
    SHOW(read(server, bytes, 9) + 10 * read(server, bytes, 9));
    SHOW(write(client, "x", 1));
    SHOW(write(server, "back", 4));
    close(client); /* with bytes unread */
    SHOW(events(server) & POLLHUP);

    pthread_t counter = start(count_bytes, (void *)(long)listener);
    client = socket(name.storage.ss_family, SOCK_STREAM, 0);
    SHOW(connect(client, NAME(name)));
    SHOW(write(client, bytes, sizeof bytes));
    close(client);
    SHOW(join(counter));
}

static void unix_stream(void)
{
    struct stat status;
    struct name absent = path("absent");
    unlink("socket");
    stream(path("socket"));
    SHOW(stat("socket", &status) ?: S_ISSOCK(status.st_mode));
    SHOW(connect(socket(AF_UNIX, SOCK_STREAM, 0), NAME(absent)));
}

static void tcp(void)
{
    stream(loopback());
}

static void datagrams(struct name first, struct name second)
{
    struct name from;
    int receiver = bound(SOCK_DGRAM, &first), sender = bound(SOCK_DGRAM, &second);
    SHOW(send(sender, "x", 1, 0));
    SHOW(listen(receiver, 1));
    SHOW(sendto(sender, "first", 5, 0, NAME(first)) + sendto(sender, "", 0, 0, NAME(first)));
    SHOW(connect(sender, NAME(first)));
    SHOW(write(sender, "second", 6));
    SHOW(send(sender, bytes, sizeof bytes, 0));
    SHOW(recvfrom(receiver, bytes, 2, MSG_TRUNC, ROOM(from)));
    SHOW(same(from, second));
    SHOW(recv(receiver, bytes, 99, 0));
    SHOW(read(receiver, bytes, 99));
    SHOW(recv(receiver, bytes, 99, MSG_DONTWAIT));
    SHOW(setsockopt(receiver, SOL_SOCKET, SO_RCVTIMEO, &(struct timeval){0, 20000}, sizeof(struct timeval)));
    long before = nanoseconds(CLOCK_MONOTONIC);
    SHOW(recv(receiver, bytes, 99, 0));
    SHOW(nanoseconds(CLOCK_MONOTONIC) - before > 15000000);
}

static void unix_datagrams(void)
{
    unlink("first");
    unlink("second");
    datagrams(path("first"), path("second"));
}

static void udp(void)
{
    datagrams(loopback(), loopback());
}

static void passing(void)
{
    int pair[2], pipe_ends[2], passed;
    char control[CMSG_SPACE(sizeof passed)] __attribute__((aligned(8))) = {0};
    struct iovec pieces[] = {{bytes, 1}, {bytes + 1, 2}};
    struct msghdr header = {
        .msg_iov = pieces, .msg_iovlen = 2, .msg_control = control, .msg_controllen = sizeof control};
    SHOW(socketpair(AF_UNIX, SOCK_SEQPACKET, 0, pair) + pipe(pipe_ends));
    *(struct cmsghdr *)control = (struct cmsghdr){CMSG_LEN(sizeof passed), SOL_SOCKET, SCM_RIGHTS};
    memcpy(control + CMSG_LEN(0), &pipe_ends[1], sizeof passed);
    SHOW(sendmsg(pair[0], &header, 0) + sendmsg(pair[0], &header, 0));
    close(pipe_ends[1]);
    SHOW(events(pipe_ends[0]));

    SHOW(recvmsg(pair[1], &header, MSG_CMSG_CLOEXEC));
    memcpy(&passed, control + CMSG_LEN(0), sizeof passed);
    SHOW(header.msg_controllen + 1000L * fcntl(passed, F_GETFD));
    SHOW(write(passed, "through", 7) + read(pipe_ends[0], bytes, 99));
    close(passed);
    header.msg_iovlen = 1;
    header.msg_controllen = 0;
    SHOW(recvmsg(pair[1], &header, 0));
    SHOW(header.msg_flags);
    SHOW(events(pipe_ends[0]));

    /* A socket that is left holding itself must not outlast the run. */
    header.msg_controllen = sizeof control;
    memcpy(control + CMSG_LEN(0), &pair[1], sizeof passed);
    SHOW(sendmsg(pair[0], &header, 0));
}

static void options(void)
{
    struct name name = loopback();
    int listener = bound(SOCK_STREAM, &name), client = socket(AF_INET, SOCK_STREAM | SOCK_NONBLOCK, 0),
        epoll = epoll_create1(0);
    struct epoll_event event = {.events = EPOLLIN | EPOLLET};
    SHOW(option(client, SOL_SOCKET, SO_TYPE) + 10 * option(client, SOL_SOCKET, SO_DOMAIN) +
         100 * option(client, SOL_SOCKET, SO_PROTOCOL));
    SHOW(setsockopt(listener, IPPROTO_TCP, TCP_NODELAY, &(int){7}, sizeof(int)));
    SHOW(setsockopt(client, SOL_SOCKET, SO_SNDBUF, &(int){50000}, sizeof(int))
             ?: option(client, SOL_SOCKET, SO_SNDBUF));
    SHOW(setsockopt(client, SOL_SOCKET, SO_KEEPALIVE, "", 1));
    SHOW(option(epoll, SOL_SOCKET, SO_TYPE));
    SHOW(listen(listener, 1) + option(listener, SOL_SOCKET, SO_ACCEPTCONN));
    SHOW(epoll_ctl(epoll, EPOLL_CTL_ADD, listener, &event));
    SHOW(connect(client, NAME(name)));
    SHOW(epoll_wait(epoll, &event, 1, 1000));
    SHOW(epoll_wait(epoll, &event, 1, 0));
    SHOW(option(client, SOL_SOCKET, SO_ERROR));
    SHOW(option(accept(listener, NULL, NULL), IPPROTO_TCP, TCP_NODELAY));
}

/* It is never run natively: the test gives it the port of a listener that the test has started. */
static void outside(void)
{
    struct name name = loopback();
    struct sockaddr_in *address = (struct sockaddr_in *)&name.storage;
    address->sin_port = htons(strtol(getenv("PORT"), NULL, 10));
    SHOW(connect(socket(AF_INET, SOCK_STREAM, 0), NAME(name)));
}

MAIN(CASE(unix_stream), CASE(tcp), CASE(unix_datagrams), CASE(udp), CASE(passing), CASE(options),
     CASE(outside))
