#include "linux/files/inode.h"

#include <fcntl.h>
#include <libgen.h>

#include "base/hash.h"
#include "linux/handlers.h"

struct inode {
    uint64_t number;
    struct pipe *pipe; /* while it is open */
    bool is_the_guests, has_permissions;
    mode_t permissions;
    /* Reading the guest's clock is slow, so a change is dated when the guest first looks. */
    enum { TIME_OF_HOST, TIME_PENDING, TIME_OF_GUEST } time_source;
    struct timespec modified;
};

static struct inode *inode_of(struct files *files, dev_t device, ino_t host_number)
{
    uint64_t key = hash_bytes(&device, sizeof device) ^ host_number;
    struct inode *inode = map_get(&files->inodes, key);
    if (!inode) {
        inode = NEW(struct inode);
        map_put(&files->inodes, key, inode);
    }
    return inode;
}

/* `flags` are for fstatat. A file that has gone has the inode that no file has. */
static struct inode *inode_at(struct files *files, int directory, const char *path, int flags)
{
    struct stat status = {0};
    fstatat(directory, path, &status, AT_EMPTY_PATH | flags);
    return inode_of(files, status.st_dev, status.st_ino);
}

uint64_t inode_number(struct files *files, dev_t device, ino_t host_number)
{
    struct inode *inode = inode_of(files, device, host_number);
    if (!inode->number)
        inode->number = ++files->last_inode;
    return inode->number;
}

void inode_made(struct files *files, int directory, const char *path, mode_t permissions)
{
    *inode_at(files, directory, path, AT_SYMLINK_NOFOLLOW) =
        (struct inode){.is_the_guests = true,
                       .has_permissions = true,
                       .permissions = permissions & ALLPERMS,
                       .time_source = TIME_PENDING};
}

struct pipe **inode_pipe(struct files *files, int directory, const char *path)
{
    struct stat status;
    if (fstatat(directory, path, &status, 0) != 0 || !S_ISFIFO(status.st_mode))
        return NULL;
    struct inode *inode = inode_of(files, status.st_dev, status.st_ino);
    return inode->is_the_guests ? &inode->pipe : NULL;
}

void inode_modified(struct files *files, int directory, const char *path)
{
    inode_at(files, directory, path, 0)->time_source = TIME_PENDING;
}

void inode_entry_changed(struct files *files, int directory, const char *path)
{
    char *copy = text_copy(path);
    inode_modified(files, directory, dirname(copy));
    free(copy);
}

void inode_time_set(struct files *files, int directory, const char *path)
{
    inode_at(files, directory, path, 0)->time_source = TIME_OF_HOST;
}

void inode_mode_set(struct files *files, int directory, const char *path)
{
    inode_at(files, directory, path, 0)->has_permissions = false;
}

void inode_hide_host(struct process *process, struct stat *status)
{
    struct inode *inode = inode_of(&process->files, status->st_dev, status->st_ino);
    if (inode->time_source == TIME_PENDING) {
        inode->modified = time_to_timespec(clock_origin(CLOCK_REALTIME) + clock_now(process));
        inode->time_source = TIME_OF_GUEST;
    }
    if (inode->time_source == TIME_OF_GUEST)
        status->st_mtim = inode->modified;
    if (inode->has_permissions)
        status->st_mode = (status->st_mode & S_IFMT) | inode->permissions;
}
