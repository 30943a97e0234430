/* getsockopt and setsockopt. */
#include <netinet/tcp.h>

#include "linux/sockets/socket.h"

/* These are remembered. Apart from those about names, they tune a network that loses nothing and has no
 * delay. */
static const struct rule {
    struct socket_option option; /* with its first value */
    enum { IS_FLAG, IS_NUMBER, IS_DOUBLED } kind;
} rules[] = {
    {{SOL_SOCKET, SO_REUSEADDR, 0}, IS_FLAG},
    {{SOL_SOCKET, SO_REUSEPORT, 0}, IS_FLAG},
    {{SOL_SOCKET, SO_KEEPALIVE, 0}, IS_FLAG},
    {{SOL_SOCKET, SO_BROADCAST, 0}, IS_FLAG},
    {{SOL_SOCKET, SO_OOBINLINE, 0}, IS_FLAG},
    {{SOL_SOCKET, SO_SNDBUF, SOCKET_CAPACITY}, IS_DOUBLED},
    {{SOL_SOCKET, SO_RCVBUF, SOCKET_CAPACITY}, IS_DOUBLED},
    {{IPPROTO_TCP, TCP_NODELAY, 0}, IS_FLAG},
    {{IPPROTO_TCP, TCP_CORK, 0}, IS_FLAG},
    {{IPPROTO_TCP, TCP_QUICKACK, 1}, IS_FLAG},
    {{IPPROTO_TCP, TCP_KEEPIDLE, 7200}, IS_NUMBER},
    {{IPPROTO_TCP, TCP_KEEPINTVL, 75}, IS_NUMBER},
    {{IPPROTO_TCP, TCP_KEEPCNT, 9}, IS_NUMBER},
    {{IPPROTO_IP, IP_TOS, 0}, IS_NUMBER},
    {{IPPROTO_IP, IP_TTL, 64}, IS_NUMBER},
    {{IPPROTO_IPV6, IPV6_V6ONLY, 0}, IS_FLAG},
};

static const struct rule *find_rule(int level, int name)
{
    for (const struct rule *rule = rules; rule < rules + COUNT_OF(rules); rule++)
        if (rule->option.level == level && rule->option.name == name)
            return rule;
    return NULL;
}

static struct socket_option *find_set(const struct socket *socket, int level, int name)
{
    array_each(option, &socket->options)
        if (option->level == level && option->name == name)
            return option;
    return NULL;
}

int socket_option(const struct socket *socket, int level, int name)
{
    return (find_set(socket, level, name) ?: &find_rule(level, name)->option)->value;
}

static int check_option(struct process *process, const struct socket *socket, int level, int name)
{
    if (level != SOL_SOCKET && socket->domain == AF_UNIX)
        return -EOPNOTSUPP;
    if ((level == IPPROTO_TCP && socket->type != SOCK_STREAM) ||
        (level == IPPROTO_IPV6 && socket->domain != AF_INET6))
        return -ENOPROTOOPT;
    char what[sizeof "socket option -2147483648 at level -2147483648"];
    snprintf(what, sizeof what, "socket option %d at level %d", name, level);
    return find_rule(level, name) ? 0 : kernel_refuse(process->kernel, what, -ENOPROTOOPT);
}

static bool is_timeout(int level, int name)
{
    return level == SOL_SOCKET && (name == SO_RCVTIMEO || name == SO_SNDTIMEO);
}

static int read_timeout(struct process *process, uint64_t address, int size, uint64_t *timeout)
{
    struct timeval time;
    if (size < (int)sizeof time)
        return -EINVAL;
    return guest_get(process, address, &time)
               ?: time_from_timespec(timespec_from_timeval(time), timeout) ? 0
                                                                           : -EDOM;
}

int64_t sys_setsockopt(struct process *process, int descriptor, int level, int name, uint64_t address,
                       int size)
{
    struct socket *socket;
    int value, failure = socket_find(process, descriptor, &socket);
    if (!failure && is_timeout(level, name))
        return read_timeout(process, address, size, &socket->file->timeouts[name == SO_SNDTIMEO]);
    failure = failure ?: check_option(process, socket, level, name) ?: size < (int)sizeof value ? -EINVAL : guest_get(process, address, &value);
    if (failure)
        return failure;
    const struct rule *rule = find_rule(level, name);
    value = rule->kind == IS_FLAG      ? value != 0
            : rule->kind == IS_DOUBLED ? 2 * (int)MIN((unsigned)value, SOCKET_CAPACITY)
                                       : value;
    *(find_set(socket, level, name) ?: array_push(&socket->options)) =
        (struct socket_option){level, name, value};
    return 0;
}

static int answer(struct process *process, const void *value, int size, uint64_t address,
                  uint64_t size_address)
{
    int room;
    if (guest_get(process, size_address, &room))
        return -EFAULT;
    size = MIN(size, room);
    return room < 0 ? -EINVAL : guest_write(process, address, value, size) ?: guest_put(process, size_address, &size);
}

/* Of those that cannot be set. */
static bool find_fact(struct socket *socket, int name, int *value)
{
    switch (name) {
    case SO_TYPE:
        *value = socket->type;
        return true;
    case SO_DOMAIN:
        *value = socket->domain;
        return true;
    case SO_PROTOCOL:
        *value = socket->domain == AF_UNIX ? 0 : socket->type == SOCK_STREAM ? IPPROTO_TCP : IPPROTO_UDP;
        return true;
    case SO_ACCEPTCONN:
        *value = socket->state == SOCKET_LISTENING;
        return true;
    case SO_ERROR:
        *value = socket->error;
        socket->error = 0;
        return true;
    default:
        return false;
    }
}

int64_t sys_getsockopt(struct process *process, int descriptor, int level, int name, uint64_t address,
                       uint64_t size_address)
{
    struct socket *socket;
    int value, failure = socket_find(process, descriptor, &socket);
    if (failure)
        return failure;
    if (is_timeout(level, name)) {
        struct timeval time =
            timespec_to_timeval(time_to_timespec(socket->file->timeouts[name == SO_SNDTIMEO]));
        return answer(process, &time, sizeof time, address, size_address);
    }
    if (level == SOL_SOCKET && name == SO_PEERCRED)
        return answer(process,
                      &(struct ucred){socket->peer_maker, process->kernel->user, process->kernel->group},
                      sizeof(struct ucred), address, size_address);
    if (level != SOL_SOCKET || !find_fact(socket, name, &value)) {
        if (level != SOL_SOCKET && level != IPPROTO_IP && level != IPPROTO_IPV6 &&
            level != (socket->type == SOCK_STREAM ? IPPROTO_TCP : IPPROTO_UDP))
            return -EOPNOTSUPP;
        if ((failure = check_option(process, socket, level, name)))
            return failure;
        value = socket_option(socket, level, name);
    }
    return answer(process, &value, sizeof value, address, size_address);
}
