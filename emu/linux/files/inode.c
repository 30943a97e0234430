#include "linux/files/inode.h"

#include <fcntl.h>
#include <libgen.h>

#include "base/hash.h"
#include "linux/internal.h"

enum { ACCESSED, MODIFIED, CHANGED, TIME_COUNT };

struct inode {
    uint64_t number, identity, version; /* 0 until they are asked for */
    struct pipe *pipe;                  /* while it is open */
    bool is_the_guests, has_permissions;
    mode_t permissions;
    bool has_time[TIME_COUNT];
    struct timespec times[TIME_COUNT];
};

static struct inode *inode_of(struct kernel *kernel, dev_t device, ino_t host_number)
{
    uint64_t key = hash_bytes(&device, sizeof device) ^ host_number;
    struct inode *inode = map_get(&kernel->files.inodes, key);
    if (!inode) {
        inode = NEW(struct inode);
        map_put(&kernel->files.inodes, key, inode);
    }
    return inode;
}

/* `flags` are for fstatat. A file that has gone has the inode that no file has. */
static struct inode *inode_at(struct kernel *kernel, int directory, const char *path, int flags)
{
    struct stat status = {0};
    fstatat(directory, path, &status, AT_EMPTY_PATH | flags);
    return inode_of(kernel, status.st_dev, status.st_ino);
}

uint64_t inode_number(struct kernel *kernel, dev_t device, ino_t host_number)
{
    struct inode *inode = inode_of(kernel, device, host_number);
    if (!inode->number)
        inode->number = ++kernel->files.last_inode;
    return inode->number;
}

static uint64_t unique_hash(struct kernel *kernel, uint64_t *kept)
{
    return *kept = *kept ?: random_next(&kernel->files.versions);
}

uint64_t inode_identity(struct kernel *kernel, dev_t device, ino_t host_number)
{
    return unique_hash(kernel, &inode_of(kernel, device, host_number)->identity);
}

uint64_t inode_version(struct kernel *kernel, dev_t device, ino_t host_number)
{
    return unique_hash(kernel, &inode_of(kernel, device, host_number)->version);
}

/* Dates this one of its times, and those after it. */
static void stamp(struct kernel *kernel, struct inode *inode, int first)
{
    struct timespec now = clock_stamp(kernel);
    for (int time = first; time < TIME_COUNT; time++) {
        inode->has_time[time] = true;
        inode->times[time] = now;
    }
}

void inode_made(struct kernel *kernel, int directory, const char *path, mode_t permissions)
{
    struct inode *inode = inode_at(kernel, directory, path, AT_SYMLINK_NOFOLLOW);
    *inode =
        (struct inode){.is_the_guests = true, .has_permissions = true, .permissions = permissions & ALLPERMS};
    stamp(kernel, inode, ACCESSED);
}

struct pipe **inode_pipe(struct kernel *kernel, int directory, const char *path)
{
    struct stat status;
    if (fstatat(directory, path, &status, 0) != 0 || !S_ISFIFO(status.st_mode))
        return NULL;
    struct inode *inode = inode_of(kernel, status.st_dev, status.st_ino);
    return inode->is_the_guests ? &inode->pipe : NULL;
}

void inode_modified(struct kernel *kernel, int directory, const char *path)
{
    struct inode *inode = inode_at(kernel, directory, path, 0);
    inode->version = 0;
    stamp(kernel, inode, MODIFIED);
}

void inode_entry_changed(struct kernel *kernel, int directory, const char *path)
{
    char *copy = text_copy(path);
    inode_modified(kernel, directory, dirname(copy));
    free(copy);
}

void inode_times_set(struct kernel *kernel, int directory, const char *path, int flags,
                     const struct timespec times[2])
{
    struct inode *inode = inode_at(kernel, directory, path, flags);
    stamp(kernel, inode, CHANGED);
    for (int time = ACCESSED; time <= MODIFIED; time++) {
        if (times[time].tv_nsec == UTIME_OMIT)
            continue;
        inode->has_time[time] = true;
        inode->times[time] = times[time].tv_nsec == UTIME_NOW ? inode->times[CHANGED] : times[time];
    }
}

void inode_mode_set(struct kernel *kernel, int directory, const char *path)
{
    struct inode *inode = inode_at(kernel, directory, path, 0);
    inode->has_permissions = false;
    stamp(kernel, inode, CHANGED);
}

/* When a file was last read or moved is no part of its content. */
bool inode_hide_host(struct kernel *kernel, struct stat *status)
{
    const struct inode *inode = inode_of(kernel, status->st_dev, status->st_ino);
    status->st_mtim = inode->has_time[MODIFIED] ? inode->times[MODIFIED] : status->st_mtim;
    status->st_atim = inode->has_time[ACCESSED] ? inode->times[ACCESSED] : status->st_mtim;
    status->st_ctim = inode->has_time[CHANGED] ? inode->times[CHANGED] : status->st_mtim;
    if (inode->has_permissions)
        status->st_mode = (status->st_mode & S_IFMT) | inode->permissions;
    return inode->has_time[CHANGED];
}
