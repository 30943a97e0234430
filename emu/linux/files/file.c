/* An open file's life, whatever its kind. */
#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

#include "linux/internal.h"

/* So that the guest meets its own limit, and not the host's. */
static void raise_host_limit(void)
{
    struct rlimit limit;
    if (getrlimit(RLIMIT_NOFILE, &limit) != 0)
        return;
    limit.rlim_cur = limit.rlim_max;
    setrlimit(RLIMIT_NOFILE, &limit);
}

void files_open(struct files *files)
{
    *files = (struct files){.buffer = allocate(FILE_BUFFER_SIZE, 1), .host_umask = umask(0)};
    raise_host_limit();
}

void files_close(struct files *files)
{
    if (files->buffer)
        umask(files->host_umask);
    map_free_values(&files->inodes);
    free(files->watchers.items);
    free(files->locks.items);
    free(files->leases.items);
    free(files->sockets.items);
    free(files->buffer);
    *files = (struct files){0};
}

struct file *file_create(struct process *process, const struct file_kind *kind, int flags, const char *name)
{
    struct file *file = NEW(struct file);
    file->kind = kind;
    file->flags = flags & ~(O_CLOEXEC | O_CREAT | O_EXCL | O_TRUNC | O_NOCTTY);
    file->name = text_copy(name);
    file->host = -1;
    file->inode = ++process->kernel->files.last_inode;
    if (kind->forget)
        *array_push(&process->kernel->files.watchers) = file;
    return file;
}

void file_discard(struct process *process, struct file *file)
{
    if (file->references)
        return;
    struct files *files = &process->kernel->files;
    for (size_t i = files->watchers.count; i-- > 0;) {
        struct file **watcher = &files->watchers.items[i];
        if (*watcher == file)
            array_remove(&files->watchers, watcher);
        else
            (*watcher)->kind->forget(*watcher, file);
    }
    locks_release(process->kernel, file, file);
    lease_release(process->kernel, file);
    if (file->kind->close)
        file->kind->close(process, file);
    if (file->host >= 0)
        close(file->host);
    free(file->state);
    free(file->name);
    free(file);
}

void file_release(struct process *process, struct file *file)
{
    file->references--;
    file_discard(process, file);
}

int file_poll(struct process *process, struct file *file)
{
    return file->kind->poll ? file->kind->poll(process, file) : POLLIN | POLLOUT;
}

void file_changed(struct kernel *kernel, struct file *file)
{
    file->changes++;
    scheduler_wake_for(kernel, file);
}
