/* Sockets' names: who may hold one, and whom it reaches. */
#include <fcntl.h>
#include <sys/stat.h>

#include "linux/sockets/socket.h"

enum {
    FIRST_EPHEMERAL_PORT = 32768,
    EPHEMERAL_PORTS = 28232,
    FIRST_UNPRIVILEGED_PORT = 1024,
    V4_OFFSET = 12
};

static socklen_t size_in(int domain)
{
    return domain == AF_UNIX   ? sizeof(sa_family_t)
           : domain == AF_INET ? sizeof(struct sockaddr_in)
                               : sizeof(struct sockaddr_in6);
}

struct socket_name name_of_family(int domain)
{
    struct socket_name name = {.size = size_in(domain)};
    name.family = domain;
    return name;
}

static bool is_path(const struct socket_name *name)
{
    return name->family == AF_UNIX && name->local.sun_path[0];
}

int name_read(struct process *process, const struct socket *socket, uint64_t address, int size,
              struct socket_name *name)
{
    *name = (struct socket_name){0};
    if (size < (int)size_in(socket->domain) ||
        size > (int)(socket->domain == AF_UNIX ? sizeof name->local : sizeof(struct sockaddr_storage)))
        return -EINVAL;
    name->size = socket->domain == AF_UNIX ? (socklen_t)size : size_in(socket->domain);
    if (guest_read(process, address, &name->local, name->size))
        return -EFAULT;
    if (name->family != socket->domain)
        return socket->domain == AF_UNIX ? -EINVAL : -EAFNOSUPPORT;
    if (is_path(name))
        name->size = MIN(sizeof name->family + strnlen(name->local.sun_path, sizeof name->local.sun_path) + 1,
                         sizeof name->local);
    return 0;
}

int name_write(struct process *process, const struct socket_name *name, uint64_t address,
               uint64_t size_address)
{
    int room;
    if (!address)
        return 0;
    if (guest_get(process, size_address, &room))
        return -EFAULT;
    if (room < 0)
        return -EINVAL;
    return guest_write(process, address, &name->local, MIN((socklen_t)room, name->size))
               ?: guest_put(process, size_address, &name->size);
}

/* The Internet. An address of version 4 is taken as its image in version 6. */

static struct in6_addr host_of(const struct socket_name *name)
{
    if (name->family == AF_INET6)
        return name->v6.sin6_addr;
    return (struct in6_addr){.s6_addr32 = {0, 0, htonl(UINT16_MAX), name->v4.sin_addr.s_addr}};
}

static bool is_wildcard(struct in6_addr host)
{
    return IN6_IS_ADDR_UNSPECIFIED(&host) || (IN6_IS_ADDR_V4MAPPED(&host) && !host.s6_addr32[3]);
}

static bool is_here(struct in6_addr host)
{
    return is_wildcard(host) || IN6_IS_ADDR_LOOPBACK(&host) ||
           (IN6_IS_ADDR_V4MAPPED(&host) && host.s6_addr[V4_OFFSET] == IN_LOOPBACKNET);
}

struct socket_name name_as_seen(struct socket_name name, int domain)
{
    if (domain == AF_UNIX)
        return name;
    struct in6_addr host = host_of(&name);
    if (is_wildcard(host))
        host.s6_addr32[3] = htonl(IN6_IS_ADDR_V4MAPPED(&host) || domain == AF_INET ? INADDR_LOOPBACK : 1);
    struct socket_name seen = {.size = size_in(domain)};
    if (domain == AF_INET)
        seen.v4 = (struct sockaddr_in){
            .sin_family = AF_INET, .sin_port = name.v4.sin_port, .sin_addr = {host.s6_addr32[3]}};
    else
        seen.v6 =
            (struct sockaddr_in6){.sin6_family = AF_INET6, .sin6_port = name.v4.sin_port, .sin6_addr = host};
    return seen;
}

bool name_equal(const struct socket_name *a, const struct socket_name *b)
{
    if (a->family == AF_UNIX || b->family == AF_UNIX)
        return a->size == b->size && memcmp(&a->local, &b->local, a->size) == 0;
    struct in6_addr left = host_of(a), right = host_of(b);
    return a->v4.sin_port == b->v4.sin_port && IN6_ARE_ADDR_EQUAL(&left, &right);
}

/* Whether the socket, under that name, takes what is sent to `wanted`. */
static bool covers(const struct socket *socket, const struct socket_name *name,
                   const struct socket_name *wanted)
{
    struct in6_addr host = host_of(name), other = host_of(wanted);
    if (name->v4.sin_port != wanted->v4.sin_port || !is_wildcard(host))
        return name_equal(name, wanted);
    if (!IN6_IS_ADDR_V4MAPPED(&other))
        return !IN6_IS_ADDR_V4MAPPED(&host);
    return !socket_option(socket, IPPROTO_IPV6, IPV6_V6ONLY);
}

static bool is_rival(const struct socket *a, const struct socket *b)
{
    return a->holds_name && a->type == b->type && (a->domain == AF_UNIX) == (b->domain == AF_UNIX);
}

static bool both_have(const struct socket *a, const struct socket *b, int option)
{
    return socket_option(a, SOL_SOCKET, option) && socket_option(b, SOL_SOCKET, option);
}

static bool is_taken(const struct process *process, const struct socket *socket,
                     const struct socket_name *name, bool shares)
{
    array_each(each, &process->kernel->files.sockets) {
        const struct socket *other = *each;
        if (!is_rival(other, socket))
            continue;
        if (socket->domain == AF_UNIX && name_equal(&other->name, name))
            return true;
        bool may_share =
            shares && (both_have(socket, other, SO_REUSEPORT) ||
                       (both_have(socket, other, SO_REUSEADDR) && other->state != SOCKET_LISTENING));
        if (socket->domain != AF_UNIX && !may_share &&
            (covers(other, &other->name, name) || covers(socket, name, &other->name)))
            return true;
    }
    return false;
}

static int choose_port(struct process *process, const struct socket *socket, struct socket_name *name)
{
    for (int tries = 0; tries < EPHEMERAL_PORTS; tries++) {
        name->v4.sin_port =
            htons(FIRST_EPHEMERAL_PORT + process->kernel->files.ports_given++ % EPHEMERAL_PORTS);
        if (!is_taken(process, socket, name, false))
            return 0;
    }
    return -EADDRINUSE;
}

static int claim_port(struct process *process, const struct socket *socket, struct socket_name *name)
{
    if (!is_here(host_of(name)))
        return kernel_refuse(process->kernel, LIMIT_OF_SOCKETS, -EADDRNOTAVAIL);
    if (!name->v4.sin_port)
        return choose_port(process, socket, name);
    if (ntohs(name->v4.sin_port) < FIRST_UNPRIVILEGED_PORT)
        return -EACCES;
    return is_taken(process, socket, name, true) ? -EADDRINUSE : 0;
}

/* Paths. The host gets only a node of the right type, which leads to no socket there. */

static int resolve(struct process *process, const struct socket_name *name, struct path *path)
{
    char *text = text_format("%.*s", (int)sizeof name->local.sun_path, name->local.sun_path);
    int failure = path_resolve(process, text, path);
    free(text);
    return failure;
}

static int find_node(struct process *process, const struct path *path, uint64_t *node)
{
    struct stat status;
    if (fstatat(path->directory, path->host, &status, 0) != 0)
        return -errno;
    *node = inode_number(process->kernel, status.st_dev, status.st_ino);
    return S_ISSOCK(status.st_mode) ? 0 : -ECONNREFUSED;
}

static int may_write(const struct path *path)
{
    return host_result(faccessat(path->directory, path->host, W_OK, AT_EACCESS));
}

static int claim_path(struct process *process, struct socket *socket, const struct socket_name *name)
{
    struct path path;
    mode_t mode = ACCESSPERMS & ~process->fs->umask;
    int failure =
        resolve(process, name, &path)
            ?: host_result(mknodat(path.directory, path.host, S_IFSOCK | fs_host_mode(process->fs, mode), 0));
    if (failure)
        return failure == -EEXIST ? -EADDRINUSE : failure;
    inode_made(process->kernel, path.directory, path.host, mode);
    inode_entry_changed(process->kernel, path.directory, path.host);
    return find_node(process, &path, &socket->node);
}

int name_bind(struct process *process, struct socket *socket, struct socket_name name)
{
    enum { AUTOMATIC_DIGITS = 5 };
    if (socket->name.size)
        return -EINVAL;
    if (name.size == size_in(AF_UNIX))
        name.size += 1 + sprintf(name.local.sun_path + 1, "%0*x", AUTOMATIC_DIGITS,
                                 process->kernel->files.ports_given++);
    int failure = socket->domain != AF_UNIX ? claim_port(process, socket, &name)
                  : is_path(&name)          ? claim_path(process, socket, &name)
                                            : -EADDRINUSE * is_taken(process, socket, &name, false);
    if (!failure) {
        socket->name = name;
        socket->holds_name = true;
    }
    return failure;
}

int name_bind_any(struct process *process, struct socket *socket)
{
    if (socket->domain == AF_UNIX || socket->name.size)
        return 0;
    return name_bind(process, socket, name_of_family(socket->domain));
}

int name_check_reach(struct process *process, const struct socket_name *name)
{
    return name->family == AF_UNIX || is_here(host_of(name))
               ? 0
               : kernel_refuse(process->kernel, LIMIT_OF_SOCKETS, -ENETUNREACH);
}

static bool answers_to(const struct socket *socket, const struct socket_name *name, uint64_t node)
{
    if (socket->domain == AF_UNIX)
        return node ? socket->node == node : name_equal(&socket->name, name);
    return covers(socket, &socket->name, name) &&
           (socket->type == SOCK_DGRAM || socket->state == SOCKET_LISTENING);
}

/* What no socket of the guest's answers to may be a server's on the host, so that counts as a limit. */
int name_look_up(struct process *process, const struct socket *from, const struct socket_name *name,
                 struct socket **found)
{
    struct socket_name wanted = name_as_seen(*name, from->domain);
    struct path path;
    uint64_t node = 0;
    /* glibc tries its cache daemon before it looks up a user, and does as well without. */
    if (is_path(name) &&
        strncmp(name->local.sun_path, "/var/run/nscd/socket", sizeof name->local.sun_path) == 0)
        return -ENOENT;
    int failure = is_path(name) ? resolve(process, name, &path) ?: may_write(&path) ?: find_node(process, &path, &node)
                                : name_check_reach(process, name);
    if (failure)
        return failure;
    array_each(other, &process->kernel->files.sockets) {
        if (node && (*other)->node == node && (*other)->type != from->type)
            return -EPROTOTYPE;
        if (is_rival(*other, from) && answers_to(*other, &wanted, node)) {
            *found = *other;
            return 0;
        }
    }
    return kernel_refuse(process->kernel, LIMIT_OF_SOCKETS, -ECONNREFUSED);
}
