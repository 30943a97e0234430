#include "engine/mapped_file.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/memory.h"

int mapped_file_open(struct mapped_files *files, int descriptor, struct mapped_file **file)
{
    struct stat status;
    if (fstat(descriptor, &status) != 0)
        return -errno;
    int access = fcntl(descriptor, F_GETFL) & O_ACCMODE;
    if (access == O_WRONLY)
        return -EACCES;

    struct mapped_file *found = LIST_FIRST(files);
    while (found &&
           !(mapped_file_is(found, status.st_dev, status.st_ino) && found->is_writable == (access == O_RDWR)))
        found = LIST_NEXT(found, listed);
    if (!found) {
        int copy = fcntl(descriptor, F_DUPFD_CLOEXEC, 0);
        if (copy < 0)
            return -ENFILE;
        found = NEW(struct mapped_file);
        *found = (struct mapped_file){copy, access == O_RDWR, status.st_dev, .inode = status.st_ino};
        LIST_INSERT_HEAD(files, found, listed);
    }
    *file = mapped_file_hold(found);
    return 0;
}

struct mapped_file *mapped_file_hold(struct mapped_file *file)
{
    if (file)
        file->references++;
    return file;
}

void mapped_file_release(struct mapped_file *file)
{
    if (!file || --file->references)
        return;
    LIST_REMOVE(file, listed);
    close(file->descriptor);
    free(file);
}
