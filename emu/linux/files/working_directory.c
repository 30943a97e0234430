/* Each process's working directory, with its umask. */
#include <fcntl.h>
#include <unistd.h>

#include "linux/handlers.h"

struct fs_state *fs_hold(struct fs_state *fs)
{
    fs->references++;
    return fs;
}

struct fs_state *fs_open(const struct paths *paths, mode_t host_umask)
{
    struct fs_state *fs = NEW(struct fs_state);
    *fs = (struct fs_state){.work = open(".", O_PATH | O_CLOEXEC),
                            .work_name =
                                text_copy(paths->real ? paths->aliased[ALIAS_WORK] : path_work_alias()),
                            .umask = S_IWGRP | S_IWOTH,
                            .host_umask = host_umask};
    return fs_hold(fs);
}

struct fs_state *fs_copy(const struct fs_state *fs)
{
    struct fs_state *copy = NEW(struct fs_state);
    *copy = (struct fs_state){0, fcntl(fs->work, F_DUPFD_CLOEXEC, 0), text_copy(fs->work_name), fs->umask,
                              fs->host_umask};
    return fs_hold(copy);
}

void fs_release(struct fs_state *fs)
{
    if (!fs || --fs->references)
        return;
    close(fs->work);
    free(fs->work_name);
    free(fs);
}

/* The working directory's name has no links in it. */
static char *name_of_directory(const struct paths *paths, const char *name, int descriptor)
{
    if (!path_beneath(name, path_work_alias()) || text_equal(paths->aliased[ALIAS_WORK], "/"))
        return paths_settled_name(paths, name, descriptor);
    char *real = path_of_host_descriptor(descriptor);
    const char *rest = path_beneath(real, paths->aliased[ALIAS_WORK]);
    char *settled = rest ? text_format("%s%s", path_work_alias(), rest) : text_copy(real);
    free(real);
    return settled;
}

static int enter_directory(struct process *process, int directory, const char *host_path, const char *name)
{
    struct fs_state *fs = process->fs;
    int entered = openat(directory, host_path, O_PATH | O_DIRECTORY | O_CLOEXEC);
    if (entered < 0 || faccessat(entered, ".", X_OK, 0) != 0) {
        int failure = -errno;
        close(entered);
        return failure;
    }
    close(fs->work);
    free(fs->work_name);
    fs->work = entered;
    fs->work_name = name_of_directory(&process->kernel->paths, name, entered);
    return 0;
}

int64_t sys_chdir(struct process *process, uint64_t name)
{
    struct path path;
    int failure = path_read(process, AT_FDCWD, name, 0, &path);
    return failure ? failure : enter_directory(process, path.directory, path.host, path.guest);
}

int64_t sys_fchdir(struct process *process, int descriptor)
{
    const struct file *file = descriptor_file(process, descriptor);
    if (!file || file->type != S_IFDIR)
        return file ? -ENOTDIR : -EBADF;
    return enter_directory(process, file->host, ".", file->name);
}

int64_t sys_getcwd(struct process *process, uint64_t buffer, uint64_t size)
{
    size_t needed = strlen(process->fs->work_name) + 1;
    if (size < needed)
        return -ERANGE;
    return guest_write(process, buffer, process->fs->work_name, needed) ? -EFAULT : (int64_t)needed;
}
