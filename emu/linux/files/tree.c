/* Changing the tree of files: making, removing, renaming and linking, and modes, owners and times. */
#include <fcntl.h>
#include <unistd.h>

#include "linux/handlers.h"

/* For the calls that work on a name and not on what it leads to: /proc/self/exe is not ours to remove. */
static int read_entry(struct process *process, int directory, uint64_t name, struct path *path)
{
    int failure = path_read(process, directory, name, 0, path);
    return !failure && (path->link || path->synthetic) ? -EPERM : failure;
}

static int after_entry_change(struct process *process, const struct path *path, int host_status)
{
    if (host_status != 0)
        return -errno;
    inode_entry_changed(process->kernel, path->directory, path->host);
    return 0;
}

static int after_making(struct process *process, const struct path *path, mode_t mode, int host_status)
{
    if (host_status == 0)
        inode_made(process->kernel, path->directory, path->host, mode);
    return after_entry_change(process, path, host_status);
}

int64_t sys_mkdirat(struct process *process, int directory, uint64_t name, int mode)
{
    struct path path;
    int failure = read_entry(process, directory, name, &path);
    return failure ? failure
                   : after_making(process, &path, mode & ~process->fs->umask,
                                  mkdirat(path.directory, path.host, fs_host_mode(process->fs, mode)));
}

int64_t sys_mkdir(struct process *process, uint64_t name, int mode)
{
    return sys_mkdirat(process, AT_FDCWD, name, mode);
}

int64_t sys_mknodat(struct process *process, int directory, uint64_t name, int mode)
{
    struct path path;
    int failure = S_ISCHR(mode) || S_ISBLK(mode) ? -EPERM : read_entry(process, directory, name, &path);
    return failure ? failure
                   : after_making(process, &path, mode & ~process->fs->umask,
                                  mknodat(path.directory, path.host, fs_host_mode(process->fs, mode), 0));
}

int64_t sys_mknod(struct process *process, uint64_t name, int mode)
{
    return sys_mknodat(process, AT_FDCWD, name, mode);
}

int64_t sys_unlinkat(struct process *process, int directory, uint64_t name, int flags)
{
    struct path path;
    int failure = read_entry(process, directory, name, &path);
    return failure ? failure : after_entry_change(process, &path, unlinkat(path.directory, path.host, flags));
}

int64_t sys_unlink(struct process *process, uint64_t name)
{
    return sys_unlinkat(process, AT_FDCWD, name, 0);
}

int64_t sys_rmdir(struct process *process, uint64_t name)
{
    return sys_unlinkat(process, AT_FDCWD, name, AT_REMOVEDIR);
}

int64_t sys_renameat2(struct process *process, int old_directory, uint64_t old_name, int directory,
                      uint64_t name, int flags)
{
    struct path old, path;
    int failure = read_entry(process, old_directory, old_name, &old);
    if (failure || (failure = read_entry(process, directory, name, &path)))
        return failure;
    int status = renameat2(old.directory, old.host, path.directory, path.host, flags);
    after_entry_change(process, &old, status);
    return after_entry_change(process, &path, status);
}

int64_t sys_renameat(struct process *process, int old_directory, uint64_t old_name, int directory,
                     uint64_t name)
{
    return sys_renameat2(process, old_directory, old_name, directory, name, 0);
}

int64_t sys_rename(struct process *process, uint64_t old_name, uint64_t name)
{
    return sys_renameat2(process, AT_FDCWD, old_name, AT_FDCWD, name, 0);
}

int64_t sys_linkat(struct process *process, int old_directory, uint64_t old_name, int directory,
                   uint64_t name, int flags)
{
    struct path old, path;
    int failure = flags & ~(AT_SYMLINK_FOLLOW | AT_EMPTY_PATH)
                      ? -EINVAL
                      : path_read(process, old_directory, old_name, flags, &old);
    if (failure || (failure = read_entry(process, directory, name, &path)))
        return failure;
    if (old.synthetic && synthetic_exists(process, old.guest))
        return -EXDEV;
    flags = old.file ? AT_SYMLINK_FOLLOW : flags & AT_SYMLINK_FOLLOW;
    return after_entry_change(process, &path,
                              linkat(old.directory, old.host, path.directory, path.host, flags));
}

int64_t sys_link(struct process *process, uint64_t old_name, uint64_t name)
{
    return sys_linkat(process, AT_FDCWD, old_name, AT_FDCWD, name, 0);
}

int64_t sys_symlinkat(struct process *process, uint64_t target_address, int directory, uint64_t name)
{
    char target[PATH_MAX];
    struct path path, pointed_at;
    int failure = MIN(guest_read_string(process, target_address, target, sizeof target), 0);
    if (failure || (failure = read_entry(process, directory, name, &path)))
        return failure;

    /* The host follows links, now and after the run, and it knows nothing of our aliases. */
    bool translated =
        path_is_aliased(target) && path_read(process, AT_FDCWD, target_address, 0, &pointed_at) == 0;
    return after_making(process, &path, ACCESSPERMS,
                        symlinkat(translated ? pointed_at.host : target, path.directory, path.host));
}

int64_t sys_symlink(struct process *process, uint64_t target, uint64_t name)
{
    return sys_symlinkat(process, target, AT_FDCWD, name);
}

static int after_setting_mode(struct process *process, int directory, const char *host_path, int host_status)
{
    if (host_status != 0)
        return -errno;
    inode_mode_set(process->kernel, directory, host_path);
    return 0;
}

int64_t sys_fchmodat(struct process *process, int directory, uint64_t name, int mode)
{
    struct path path;
    int failure = path_read(process, directory, name, 0, &path);
    return failure ? failure
                   : after_setting_mode(process, path.directory, path.host,
                                        fchmodat(path.directory, path.host, mode, 0));
}

int64_t sys_chmod(struct process *process, uint64_t name, int mode)
{
    return sys_fchmodat(process, AT_FDCWD, name, mode);
}

int64_t sys_fchmod(struct process *process, int descriptor, int mode)
{
    const struct file *file = descriptor_file(process, descriptor);
    if (!file)
        return -EBADF;
    return file->on_disk ? after_setting_mode(process, file->host, "", fchmod(file->host, mode)) : 0;
}

/* The guest appears to own every file, and like any ordinary user it cannot give one away. */
static int check_owner(const struct process *process, int user, int group)
{
    return (user == -1 || user == process->kernel->user) && (group == -1 || group == process->kernel->group)
               ? 0
               : -EPERM;
}

int64_t sys_fchownat(struct process *process, int directory, uint64_t name, int user, int group, int flags)
{
    int failure = sys_faccessat2(process, directory, name, F_OK, flags);
    return failure ? failure : check_owner(process, user, group);
}

int64_t sys_chown(struct process *process, uint64_t name, int user, int group)
{
    return sys_fchownat(process, AT_FDCWD, name, user, group, 0);
}

int64_t sys_lchown(struct process *process, uint64_t name, int user, int group)
{
    return sys_fchownat(process, AT_FDCWD, name, user, group, AT_SYMLINK_NOFOLLOW);
}

int64_t sys_fchown(struct process *process, int descriptor, int user, int group)
{
    return descriptor_open_file(process, descriptor) ? check_owner(process, user, group) : -EBADF;
}

/* A date that came from the guest's clock would be in the host's future, so the host gets the same age. */
static struct timespec time_for_host(struct kernel *kernel, struct timespec time)
{
    enum { YEAR = 365 * 24 * 60 * 60 };
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    time_t guest_now = clock_stamp(kernel).tv_sec;
    if (time.tv_sec > guest_now - YEAR && time.tv_sec < guest_now + YEAR)
        time.tv_sec += now.tv_sec - guest_now - 1;
    return time;
}

int64_t sys_utimensat(struct process *process, int directory, uint64_t name, uint64_t times_address,
                      int flags)
{
    struct timespec times[2] = {{.tv_nsec = UTIME_NOW}, {.tv_nsec = UTIME_NOW}};
    if (times_address && guest_get(process, times_address, &times))
        return -EFAULT;
    if (flags & ~(name ? AT_SYMLINK_NOFOLLOW | AT_EMPTY_PATH : 0))
        return -EINVAL;
    struct path path = {0};
    const struct file *file = descriptor_file(process, directory);
    if (!name && (!file || !file->on_disk))
        return file ? 0 : directory == AT_FDCWD ? -EFAULT : -EBADF;
    int failure = name ? path_read(process, directory, name, flags, &path) : 0;
    if (failure)
        return failure;

    struct timespec on_host[2] = {time_for_host(process->kernel, times[0]),
                                  time_for_host(process->kernel, times[1])};
    flags &= AT_SYMLINK_NOFOLLOW;
    if ((name ? utimensat(path.directory, path.host, on_host, flags) : futimens(file->host, on_host)) != 0)
        return -errno;
    inode_times_set(process->kernel, name ? path.directory : file->host, path.host, flags, times);
    return 0;
}
