/* Listing a directory. Each file system has its own order, so the guest gets the names sorted. */
#include <dirent.h>
#include <fcntl.h>
#include <unistd.h>

#include "linux/handlers.h"

struct entry {
    char *name;
    mode_t type;
    dev_t device;
    ino_t inode; /* the host's, or 0 */
};

struct listing {
    ARRAY(struct entry) entries; /* empty until the first read, and again after a rewind */
    size_t next;
    directory_lister *make_up; /* NULL for one of the host's */
};

static void forget_entries(struct listing *listing)
{
    array_each(entry, &listing->entries)
        free(entry->name);
    free(listing->entries.items);
    *listing = (struct listing){.make_up = listing->make_up};
}

static void add_entry(void *context, const char *name, mode_t type)
{
    struct listing *listing = context;
    *array_push(&listing->entries) = (struct entry){.name = text_copy(name), .type = type};
}

static bool is_or_was(const char *path, const char *name, const struct stat *status)
{
    if (!path || !text_starts_with(name, basename(path)))
        return false;
    const char *suffix = name + strlen(basename(path));
    char *whole = text_format("%s%s", path, suffix);
    struct stat ours;
    bool is_ours = (!*suffix || text_equal(suffix, KEPT_PROFILE_SUFFIX)) && lstat(whole, &ours) == 0 &&
                   ours.st_ino == status->st_ino && ours.st_dev == status->st_dev;
    free(whole);
    return is_ours;
}

static int list_host(const struct process *process, int directory, struct listing *listing)
{
    struct dirent **found;
    int count = scandirat(directory, ".", &found, NULL, NULL);
    if (count < 0)
        return -errno;
    for (int i = 0; i < count; i++) {
        /* Not every file system tells the type, or the inode that stat does. */
        struct stat status = {.st_mode = DTTOIF(found[i]->d_type)};
        fstatat(directory, found[i]->d_name, &status, AT_SYMLINK_NOFOLLOW);
        const char *const *unlisted = process->kernel->config.unlisted, *name = found[i]->d_name;
        if (!is_or_was(unlisted[0], name, &status) && !is_or_was(unlisted[1], name, &status))
            *array_push(&listing->entries) =
                (struct entry){text_copy(name), status.st_mode, status.st_dev, status.st_ino};
        free(found[i]);
    }
    free(found);
    return 0;
}

static int compare_names(const void *a, const void *b)
{
    return strcmp(((const struct entry *)a)->name, ((const struct entry *)b)->name);
}

static int list(struct process *process, const struct file *file, struct listing *listing)
{
    int failure = 0;
    if (file->host >= 0)
        failure = list_host(process, file->host, listing);
    else
        listing->make_up(process, file->name, add_entry, listing);
    array_sort(&listing->entries, compare_names);
    return failure;
}

/* The old record has the same length, with the type at its end and not before the name. */
static int64_t read_entries(struct process *process, int descriptor, uint64_t address, int size, bool is_old)
{
    const struct file *file = descriptor_file(process, descriptor);
    if (!file || file->type != S_IFDIR)
        return file ? -ENOTDIR : -EBADF;
    struct listing *listing = file->state;
    int failure = listing->entries.count ? 0 : list(process, file, listing);

    uint64_t done = 0;
    while (!failure && listing->next < listing->entries.count) {
        const struct entry *entry = &listing->entries.items[listing->next];
        struct dirent64 record = {
            .d_ino = process->sees_real_files && entry->inode
                         ? entry->inode
                         : inode_number(process->kernel, entry->device, entry->inode),
            .d_off = listing->next + 1,
            .d_reclen =
                align_up(offsetof(struct dirent64, d_name) + strlen(entry->name) + 1, sizeof(uint64_t)),
            .d_type = IFTODT(entry->type),
        };
        char bytes[sizeof record] = {0};
        size_t head = is_old ? offsetof(struct dirent64, d_type) : offsetof(struct dirent64, d_name);
        snprintf(mempcpy(bytes, &record, head), sizeof record.d_name, "%s", entry->name);
        if (is_old)
            bytes[record.d_reclen - 1] = (char)record.d_type;
        bool fits = done + record.d_reclen <= (unsigned)size;
        failure = fits ? guest_write(process, address + done, bytes, record.d_reclen) : -EINVAL;
        if (!failure) {
            done += record.d_reclen;
            listing->next++;
        }
    }
    return done ? (int64_t)done : failure;
}

int64_t sys_getdents(struct process *process, int descriptor, uint64_t address, int size)
{
    return read_entries(process, descriptor, address, size, true);
}

int64_t sys_getdents64(struct process *process, int descriptor, uint64_t address, int size)
{
    return read_entries(process, descriptor, address, size, false);
}

static int64_t seek_directory(struct file *file, int64_t offset, int whence)
{
    struct listing *listing = file->state;
    if (whence == SEEK_CUR && !offset)
        return listing->next;
    if (whence != SEEK_SET || offset < 0)
        return -EINVAL;
    if (!offset)
        forget_entries(listing);
    listing->next = offset;
    return offset;
}

static void close_directory(UNUSED struct process *process, struct file *file)
{
    forget_entries(file->state);
}

struct file *directory_create(struct process *process, int host, int flags, const char *name)
{
    static const struct file_kind kind = {.seek = seek_directory, .close = close_directory};
    struct file *file = file_create(process, &kind, flags, name);
    file->host = host;
    file->type = S_IFDIR;
    file->state = NEW(struct listing);
    return file;
}

struct file *directory_make_up(struct process *process, directory_lister *list_entries, int flags,
                               const char *name)
{
    struct file *file = directory_create(process, -1, flags, name);
    ((struct listing *)file->state)->make_up = list_entries;
    return file;
}
