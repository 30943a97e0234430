/* Open files of every kind, and the guest's table of descriptors for them. */
#pragma once

#include <sys/stat.h>

#include "base/map.h"
#include "base/memory.h"
#include "linux/files/inode.h"

struct process;
struct path;
struct file;

enum { FILE_BUFFER_SIZE = 256 << 10, PIPE_CAPACITY = 64 << 10, MAX_TRANSFER = 0x7ffff000 };

/* What sets one kind of file apart. Any may be NULL: such a file cannot be read or written, is always
 * ready, or has nothing to clean up. Reads and writes give -EAGAIN where they would have to wait. */
struct file_kind {
    int64_t (*read)(struct process *process, struct file *file, void *buffer, size_t size);
    int64_t (*write)(struct process *process, struct file *file, const void *buffer, size_t size);
    int (*poll)(struct process *process, struct file *file); /* the POLL* events that hold now */
    int64_t (*seek)(struct file *file, int64_t offset, int whence);
    void (*close)(struct process *process, struct file *file);
};

struct file {
    const struct file_kind *kind;
    unsigned references;
    int flags;        /* the host's O_* values: how it was opened, and O_NONBLOCK and O_APPEND */
    mode_t type;      /* S_IFREG and so on; 0 for event counters and their like */
    char *name;       /* as the guest knows it */
    int host;         /* its own descriptor on the host, or -1 */
    bool on_disk;     /* so that its size, mode and times are the host's to tell */
    uint64_t inode;   /* if it is not */
    uint64_t changes; /* counts up, for edge-triggered epoll */
    void *state;      /* its kind's; freed with it */
};

struct descriptor {
    struct file *file;
    bool close_on_exec;
};

struct files {
    ARRAY(struct descriptor) table;
    void *buffer;      /* of FILE_BUFFER_SIZE bytes, for the length of one system call */
    struct map inodes; /* of the host's files that the guest has seen or changed */
    uint64_t last_inode;
    mode_t umask;
    int host_umask; /* to go back to, or -1 */
};

/* The first opens the standard streams. The second may be repeated. */
void files_open(struct process *process);
void files_close(struct process *process);

/* The new file has no references: descriptor_add takes it. */
struct file *file_create(struct process *process, const struct file_kind *kind, int flags, const char *name);
void file_discard(struct process *process, struct file *file); /* if it has no references */
int file_poll(struct process *process, struct file *file);

/* Tells those who wait for `file` to look again. */
void file_changed(struct process *process, struct file *file);

/* Returns the lowest free number. Of `flags`, only O_CLOEXEC matters. */
int descriptor_add(struct process *process, struct file *file, int flags);
struct file *descriptor_file(const struct process *process, int descriptor); /* or NULL */
void descriptors_close_on_exec(struct process *process);

/* From the host's O_* values to the guest's. */
int open_flags_to_guest(const struct process *process, int flags);

/* These make a file of the host's descriptor, which it then owns. A stream looks like a pipe whatever it
 * is, and every read of it is filled. */
struct file *host_file_create(struct process *process, int host, int flags, const char *name);
struct file *stream_create(struct process *process, int host, int flags, const char *name);

/* With no host descriptor, synthetic_list gives the entries. */
struct file *directory_create(struct process *process, int host, int flags, const char *name);

/* The files under /proc, /sys and /dev that the guest may see. */
bool synthetic_exists(const char *name);
int synthetic_open(struct process *process, const char *name, int flags, struct file **file);
void synthetic_list(struct process *process, const char *folder,
                    void (*add)(void *context, const char *name, mode_t type), void *context);

/* Joins two new files so that each reads what the other writes; or, if not `both_ways`, the first what the
 * second does. Writes their descriptors at `address`. */
int pipe_create(struct process *process, bool both_ways, int flags, uint64_t address);
bool pipe_is_socket(const struct file *file);
void pipe_shut_down(struct process *process, struct file *file, bool reading, bool writing);
int pipe_unread_bytes(const struct file *file); /* 0 for any other kind */

/* read and write, with the flags of recv and send. */
int64_t file_receive(struct process *process, int descriptor, uint64_t address, uint64_t size, int flags);
int64_t file_send(struct process *process, int descriptor, uint64_t address, uint64_t size, int flags);

int lock_records(struct process *process, struct file *file, int command, uint64_t address);
void epoll_forget(struct process *process, const struct file *file);
void files_notice_signal(struct process *process);

/* For poll and its like, when nothing is ready: CALL_BLOCKED, 0 after the time-out, or -EINTR. */
int files_await(struct process *process);
