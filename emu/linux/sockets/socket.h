/* Unix and loopback sockets. They reach only one another: none of them is a socket of the host's. */
#pragma once

#include <fcntl.h>
#include <netinet/in.h>
#include <sys/socket.h>
#include <sys/un.h>

#include "linux/handlers.h"

enum { SOCKET_CAPACITY = 212992, MAX_PASSED_FILES = 253 };

#define LIMIT_OF_SOCKETS "sockets outside the program"

struct socket_name {
    socklen_t size; /* 0 for no name */
    union {
        sa_family_t family;
        struct sockaddr_un local;
        struct sockaddr_in v4;
        struct sockaddr_in6 v6;
    };
};

typedef ARRAY(struct file *) file_list; /* with a reference to each */

/* What goes with the bytes of a message. */
struct envelope {
    int flags;               /* MSG_* */
    struct socket_name name; /* of its receiver when it is sent, and of its sender when it is received */
    file_list files;         /* These move with it. */
    size_t whole_size;       /* of a datagram, which may not have fitted */
};

struct packet {
    STAILQ_ENTRY(packet) next;
    struct socket_name sender;
    file_list files;
    size_t size, taken;
    char bytes[];
};

struct socket_option {
    int level, name, value;
};

struct socket {
    struct file *file;
    int domain, type;
    int maker, peer_maker; /* the ids of processes */
    enum { SOCKET_FRESH, SOCKET_LISTENING, SOCKET_CONNECTED } state;
    struct socket_name name, peer_name;
    bool holds_name; /* as one that was accepted does not */
    uint64_t node;   /* the inode that its path leads to, if it holds one */

    struct socket *peer; /* of a connection, a pair or a local datagram socket; NULL once that is closed */
    file_list backlog;
    size_t most_backlog;

    STAILQ_HEAD(, packet) packets; /* that it has yet to read */
    size_t unread, charged;        /* bytes; and the same with what packets cost */
    bool stopped_reading, stopped_writing, was_reset;
    int error; /* for the next call to give */
    ARRAY(struct socket_option) options;
};

static inline int socket_find(const struct process *process, int descriptor, struct socket **socket)
{
    const struct file *file = descriptor_file(process, descriptor);
    if (!file || file->flags & O_PATH)
        return -EBADF;
    *socket = file->state;
    return file->kind->receive ? 0 : -ENOTSOCK;
}

/* socket.c */
struct socket *socket_create(struct process *process, int domain, int type, int flags);
void files_release(struct process *process, file_list *files);

/* names.c */
struct socket_name name_of_family(int domain); /* and all zeros after it */
int name_check_reach(struct process *process, const struct socket_name *name);
int name_read(struct process *process, const struct socket *socket, uint64_t address, int size,
              struct socket_name *name);

/* Does nothing for a null `address`. */
int name_write(struct process *process, const struct socket_name *name, uint64_t address,
               uint64_t size_address);
int name_bind(struct process *process, struct socket *socket, struct socket_name name);

/* Gives an Internet socket a port, if it has none. */
int name_bind_any(struct process *process, struct socket *socket);

/* The socket of the same type that holds the name. */
int name_look_up(struct process *process, const struct socket *from, const struct socket_name *name,
                 struct socket **found);

/* A socket's name, as one that it reaches sees it: never a wildcard, and in that one's family. */
struct socket_name name_as_seen(struct socket_name name, int domain);
bool name_equal(const struct socket_name *a, const struct socket_name *b);

/* options.c */
int socket_option(const struct socket *socket, int level, int name);
