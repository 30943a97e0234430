/* Open files of every kind, and the tables of descriptors for them. */
#pragma once

#include <sys/stat.h>

#include "base/map.h"
#include "base/memory.h"
#include "linux/files/inode.h"

struct kernel;
struct process;
struct path;
struct file;
struct envelope;

enum {
    MAX_DESCRIPTORS = 65536,
    FILE_BUFFER_SIZE = 256 << 10,
    PIPE_CAPACITY = 64 << 10,
    MAX_TRANSFER = 0x7ffff000
};

/* What sets one kind of file apart. Any may be NULL: such a file cannot be read or written, is always
 * ready, or has nothing to clean up. Reads and writes give -EAGAIN where they would have to wait. */
struct file_kind {
    int64_t (*read)(struct process *process, struct file *file, void *buffer, size_t size);
    int64_t (*write)(struct process *process, struct file *file, const void *buffer, size_t size);
    /* A socket has these too. */
    int64_t (*receive)(struct process *process, struct file *file, void *buffer, size_t size,
                       struct envelope *envelope);
    int64_t (*send)(struct process *process, struct file *file, const void *buffer, size_t size,
                    struct envelope *envelope);
    int (*poll)(struct process *process, struct file *file); /* the POLL* events that hold now */
    int64_t (*seek)(struct file *file, int64_t offset, int whence);
    void (*close)(struct process *process, struct file *file);
    size_t (*unread)(const struct file *file);
    void (*forget)(struct file *file, const struct file *closed); /* for one that watches others */
    bool follows_signals;                                         /* It changes when the process gets one. */
    bool changes_unseen; /* It does so with no call of file_changed. */
};

struct file {
    const struct file_kind *kind;
    unsigned references;
    int flags;            /* the host's O_* values: how it was opened, and O_NONBLOCK and O_APPEND */
    mode_t type;          /* S_IFREG and so on; 0 for event counters and their like */
    char *name;           /* as the guest knows it */
    int host;             /* its own descriptor on the host, or -1 */
    bool on_disk;         /* so that its size, mode and times are the host's to tell */
    uint64_t inode;       /* if it is not */
    uint64_t changes;     /* counts up, for edge-triggered epoll */
    bool keeps_messages;  /* Each read or write is of one, however short. */
    uint64_t timeouts[2]; /* of reads and of writes, in nanoseconds; 0 for none */
    void *state;          /* its kind's; freed with it */
};

struct descriptor {
    struct file *file;
    bool close_on_exec;
};

/* A table, which processes may share. */
struct descriptors {
    unsigned references;
    ARRAY(struct descriptor) table;
};

/* What all processes share. */
struct files {
    void *buffer;      /* of FILE_BUFFER_SIZE bytes, for the length of one system call */
    struct map inodes; /* of the host's files that the guest has seen or changed */
    uint64_t last_inode, versions;
    ARRAY(struct file *) watchers; /* those that have `forget` */
    ARRAY(struct file_lock) locks;
    ARRAY(struct lease) leases;
    ARRAY(struct socket *) sockets; /* oldest first */
    unsigned ports_given;
    mode_t host_umask; /* to go back to */
};

/* The second may be repeated. */
void files_open(struct files *files);
void files_close(struct files *files);

/* The new file has no references: descriptor_add takes it. */
struct file *file_create(struct process *process, const struct file_kind *kind, int flags, const char *name);
void file_discard(struct process *process, struct file *file); /* if it has no references */
void file_release(struct process *process, struct file *file); /* one reference */
int file_poll(struct process *process, struct file *file);

/* Tells those who wait for `file` to look again. */
void file_changed(struct kernel *kernel, struct file *file);

/* These give a reference. A copy of NULL is empty. */
struct descriptors *descriptors_copy(const struct descriptors *descriptors);
struct descriptors *descriptors_hold(struct descriptors *descriptors);

void descriptors_release(struct process *process); /* if it has any */
void descriptors_unshare(struct process *process);
void descriptors_close_on_exec(struct process *process);

/* These return the number: the lowest that is free, from 0 or from `lowest`. Of `flags`, only O_CLOEXEC
 * matters. */
int descriptor_add(struct process *process, struct file *file, int flags);
int descriptor_add_from(struct process *process, struct file *file, int lowest, int flags);

/* Gives the first process its standard streams. */
void streams_open(struct process *process);

/* From the host's O_* values to the guest's. */
int open_flags_to_guest(const struct process *process, int flags);

/* These make a file of the host's descriptor, which it then owns. A stream looks like a pipe whatever it
 * is, and every read of it is filled. */
struct file *host_file_create(struct process *process, int host, int flags, const char *name);
struct file *stream_create(struct process *process, int host, int flags, const char *name);

/* The entries of a directory that is not the host's. */
typedef void entry_adder(void *context, const char *name, mode_t type);
typedef void directory_lister(struct process *process, const char *folder, entry_adder *add, void *context);

struct file *directory_create(struct process *process, int host, int flags, const char *name);
struct file *directory_make_up(struct process *process, directory_lister *list, int flags, const char *name);

/* The files under /proc, /sys and /dev that the guest may see. */
bool synthetic_exists(struct process *process, const char *name);
int synthetic_open(struct process *process, const char *name, int flags, struct file **file);

/* Adds both files, and writes their descriptors at `address`. */
int descriptors_add_pair(struct process *process, struct file *first, struct file *second, int flags,
                         uint64_t address);

/* Opens a named pipe that the guest has made. The wait for its other end may give CALL_BLOCKED: then the
 * call's handler must go straight to the second, for as long as the call has `progress`. */
int pipe_open_named(struct process *process, struct pipe **pipe, const struct path *path, int flags);
int pipe_await_other_end(struct process *process);

/* For F_GETPIPE_SZ, with a `size` of 0, and F_SETPIPE_SZ. */
int pipe_resize(struct process *process, struct file *file, uint64_t size);

/* Part of the guest's memory, as in its struct iovec. */
struct piece {
    uint64_t address, size;
};

/* What send and recv add to write and read. `flags` are MSG_*. */
struct message {
    int descriptor, flags;
    bool writes;
    struct envelope *envelope;
};
int64_t file_pass_message(struct process *process, struct message message, struct piece piece);
int64_t file_pass_pieces(struct process *process, struct message message, uint64_t list, int count);

/* Lets go of the files that were on their way through sockets, which may hold one another. */
void sockets_close(struct process *process);

/* A descriptor of the host's that holds locks for the guest: a file's own, or one that stands for a table. */
struct file_lock {
    dev_t device;
    ino_t inode;
    int host, process_id;
    const void *owner; /* that file or table */
    bool is_whole;     /* as flock's is */
};

int lock_records(struct process *process, struct file *file, int command, uint64_t address);

/* Lets go of the locks that a file or a table has on `file`. */
void locks_release(struct kernel *kernel, const void *owner, const struct file *file);

struct lease {
    const struct file *file;
    int type, holder; /* F_RDLCK or F_WRLCK, and a process's id */
    bool is_breaking;
};

int lease_get(const struct kernel *kernel, const struct file *file);
int lease_set(struct process *process, const struct file *file, int type);
void lease_release(struct kernel *kernel, const struct file *file);

/* Before opening a file with `flags`. It may have to wait. */
int leases_break(struct process *process, const struct path *path, int flags);

/* For a call that has had -EAGAIN: as scheduler_wait, but -EAGAIN again after the file's time-out. */
int file_await(struct process *process, const struct file *file, bool writes);

/* For poll and its like, when nothing is ready: CALL_BLOCKED, 0 after the time-out, or -EINTR. */
int files_await(struct process *process);
