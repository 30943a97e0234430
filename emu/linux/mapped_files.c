#include "linux/mapped_files.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

int reopen_host_file(int descriptor, int flags)
{
    char path[sizeof "/proc/self/fd/-2147483648"];
    snprintf(path, sizeof path, "/proc/self/fd/%d", descriptor);
    int reopened = open(path, flags | O_CLOEXEC);
    return reopened < 0 ? -errno : reopened;
}

static int find(const struct mapped_files *files, const struct stat *status)
{
    array_each(file, &files->list)
        if (file->device == status->st_dev && file->inode == status->st_ino)
            return file->held;
    return -ENOENT;
}

int mapped_files_find(const struct mapped_files *files, int descriptor)
{
    struct stat status;
    return fstat(descriptor, &status) == 0 ? find(files, &status) : -errno;
}

static bool is_mapped(const struct space *space, int held)
{
    const struct mapping *mapping = space_next(space, 0);
    while (mapping && !(mapping->from_file && mapping->file == held))
        mapping = space_next(space, mapping->end);
    return mapping;
}

static void sweep(struct mapped_files *files, const struct space *space)
{
    enum { LEAST_GROWTH = 16 };
    size_t kept = 0;
    array_each(file, &files->list) {
        if (is_mapped(space, file->held))
            files->list.items[kept++] = *file;
        else
            close(file->held);
    }
    files->list.count = kept;
    files->sweep_at = 2 * kept + LEAST_GROWTH;
}

int mapped_files_hold(struct mapped_files *files, const struct space *space, int descriptor)
{
    struct stat status;
    int held = fstat(descriptor, &status) == 0 ? find(files, &status) : -errno;
    if (held != -ENOENT)
        return held;
    if (files->list.count >= files->sweep_at)
        sweep(files, space);
    if ((held = reopen_host_file(descriptor, O_PATH)) >= 0)
        *array_push(&files->list) = (struct mapped_file){status.st_dev, status.st_ino, held};
    return held;
}

void mapped_files_close(struct mapped_files *files)
{
    array_each(file, &files->list)
        close(file->held);
    free(files->list.items);
}
