/* Opening a file by name. */
#include <fcntl.h>
#include <sys/sysmacros.h>
#include <unistd.h>

#include "linux/handlers.h"

/* To a 64-bit program, O_LARGEFILE is 0. O_DIRECT is dropped: only some file systems have it. */
static const struct open_flags HOST_FLAGS = {.directory = O_DIRECTORY, .no_follow = O_NOFOLLOW};

static int translate(int flags, const struct open_flags *from, const struct open_flags *to)
{
    int common = flags & ~(from->directory | from->no_follow | from->direct | from->large_file);
    return common | (flags & from->directory ? to->directory : 0) |
           (flags & from->no_follow ? to->no_follow : 0);
}

static int open_flags_to_host(const struct process *process, int flags)
{
    return translate(flags, &process->kernel->abi->open_flags, &HOST_FLAGS);
}

int open_flags_to_guest(const struct process *process, int flags)
{
    return translate(flags, &HOST_FLAGS, &process->kernel->abi->open_flags);
}

static struct file *adopt(struct process *process, int host, int flags, const char *name)
{
    enum { MEMORY_DEVICES = 1 }; /* null, zero and full, which never wait */
    struct stat status = {0};
    fstat(host, &status);
    mode_t type = status.st_mode & S_IFMT;
    if (type == S_IFIFO || (type == S_IFCHR && major(status.st_rdev) != MEMORY_DEVICES))
        return stream_create(process, host, flags, name);

    struct file *file = (type == S_IFDIR ? directory_create : host_file_create)(process, host, flags, name);
    file->type = type;
    file->on_disk = true;
    return file;
}

/* Git keeps each file's inode, owner and times in its index. With made-up ones it would hash every file
 * again, and store them there. */
static void notice_git(struct process *process, int host, const char *name)
{
    char magic[4];
    if (process->sees_real_files || !text_equal(basename(name), "index") ||
        pread(host, magic, sizeof magic, 0) != sizeof magic || memcmp(magic, "DIRC", sizeof magic) != 0)
        return;
    process->sees_real_files = true;
}

static int open_on_host(struct process *process, const struct path *path, int flags, int mode,
                        struct file **file)
{
    bool is_new = (flags & O_TMPFILE) == O_TMPFILE ||
                  (flags & O_CREAT && faccessat(path->directory, path->host, F_OK, 0) != 0);
    int host_flags = (flags & ~(O_ASYNC | O_NOATIME)) | O_CLOEXEC | O_NOCTTY;
    int host = openat(path->directory, path->host, host_flags, fs_host_mode(process->fs, mode));
    if (host < 0)
        return -errno;
    if (is_new) {
        inode_made(process->kernel, host, "", mode & ~process->fs->umask);
        inode_entry_changed(process->kernel, path->directory, path->host);
    } else if (flags & O_TRUNC) {
        inode_modified(process->kernel, host, "");
    }
    notice_git(process, host, path->guest);
    *file = adopt(process, host, flags, path->link ? path->link : path->guest);
    if (flags & O_TRUNC)
        memory_cut_file(process->kernel, host, 0);
    return 0;
}

int64_t sys_openat(struct process *process, int directory, uint64_t name, int guest_flags, int mode)
{
    int flags = open_flags_to_host(process, guest_flags);
    if (current_thread(process)->call.progress)
        return pipe_await_other_end(process);
    struct path path;
    int failure = path_read(process, directory, name, 0, &path);
    if (failure)
        return failure;
    struct pipe **pipe = flags & (O_PATH | O_DIRECTORY | O_EXCL)
                             ? NULL
                             : inode_pipe(process->kernel, path.directory, path.host);
    if (pipe)
        return pipe_open_named(process, pipe, &path, flags);

    struct file *file = path.file;
    if (path.synthetic)
        failure = synthetic_open(process, path.guest, flags, &file);
    else if (!file || path.host[0])
        failure = leases_break(process, &path, flags) ?: open_on_host(process, &path, flags, mode, &file);
    return failure ? failure : descriptor_add(process, file, flags);
}

int64_t sys_open(struct process *process, uint64_t name, int flags, int mode)
{
    return sys_openat(process, AT_FDCWD, name, flags, mode);
}

int64_t sys_creat(struct process *process, uint64_t name, int mode)
{
    return sys_open(process, name, O_WRONLY | O_CREAT | O_TRUNC, mode);
}

int64_t sys_truncate(struct process *process, uint64_t name, int64_t length)
{
    int descriptor = sys_open(process, name, O_WRONLY | O_NONBLOCK, 0);
    if (descriptor < 0)
        return descriptor;
    int result = sys_ftruncate(process, descriptor, length);
    sys_close(process, descriptor);
    return result;
}

/* The guest is told a fixed mask, but the user's own applies as well until the guest sets one. */
int64_t sys_umask(struct process *process, int mask)
{
    mode_t old = process->fs->umask;
    process->fs->umask = process->fs->host_umask = mask & ACCESSPERMS;
    return old;
}
