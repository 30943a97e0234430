/* Asking about a file. Its type, permissions, size and modification time are input, and are the host's
 * until the guest changes them. All that depends on the file system or the user is made up, but for
 * --real-files. */
#include <fcntl.h>
#include <linux/magic.h>
#include <sys/sysmacros.h>
#include <sys/vfs.h>
#include <unistd.h>

#include "linux/handlers.h"

enum { BLOCK_SIZE = 4096, SECTOR_SIZE = 512, DISK_DEVICE = 0x801, OTHER_DEVICE = 0xc };

static struct stat made_up_status(const struct process *process, mode_t mode, uint64_t inode, off_t size)
{
    struct timespec start = time_to_timespec(clock_origin(CLOCK_REALTIME));
    return (struct stat){
        .st_dev = OTHER_DEVICE,
        .st_ino = inode,
        .st_nlink = 1,
        .st_mode = mode,
        .st_uid = process->kernel->user,
        .st_gid = process->kernel->group,
        .st_size = size,
        .st_blksize = BLOCK_SIZE,
        .st_blocks = S_ISLNK(mode) ? 0 : align_up(size, BLOCK_SIZE) / SECTOR_SIZE,
        .st_atim = start,
        .st_mtim = start,
        .st_ctim = start,
    };
}

static int host_status(struct process *process, int directory, const char *path, int flags,
                       struct stat *status)
{
    struct stat real;
    if (fstatat(directory, path, &real, flags) != 0)
        return -errno;
    *status = real;
    if (process->kernel->config.real_files ||
        (!inode_hide_host(process->kernel, &real) && process->sees_real_files))
        return 0;
    bool is_directory = S_ISDIR(real.st_mode);
    *status = made_up_status(process, real.st_mode, inode_number(process->kernel, real.st_dev, real.st_ino),
                             is_directory ? BLOCK_SIZE : real.st_size);
    status->st_dev = DISK_DEVICE;
    status->st_rdev = real.st_rdev;
    status->st_nlink = is_directory ? 1 : real.st_nlink; /* 1 says that subdirectories are not counted */
    if (is_directory || S_ISREG(real.st_mode) || S_ISLNK(real.st_mode)) {
        status->st_atim = real.st_atim;
        status->st_mtim = real.st_mtim;
        status->st_ctim = real.st_ctim;
    }
    return 0;
}

static int file_status(struct process *process, const struct file *file, struct stat *status)
{
    if (file->on_disk)
        return host_status(process, file->host, "", AT_EMPTY_PATH, status);
    struct stat content = {0};
    if (file->type == S_IFREG)
        fstat(file->host, &content);
    mode_t permissions = file->type == S_IFDIR ? S_IRUSR | S_IXUSR : S_IRUSR | S_IWUSR;
    *status = made_up_status(process, file->type | permissions, file->inode, content.st_size);
    return 0;
}

static int path_status(struct process *process, const struct path *path, int flags, struct stat *status)
{
    if (path->link && flags & AT_SYMLINK_NOFOLLOW) {
        *status = made_up_status(process, S_IFLNK | ACCESSPERMS, ++process->kernel->files.last_inode,
                                 strlen(path->link));
        return 0;
    }
    if (path->file)
        return file_status(process, path->file, status);
    if (!path->synthetic)
        return host_status(process, path->directory, path->host, flags & AT_SYMLINK_NOFOLLOW, status);

    struct file *file;
    int failure = synthetic_open(process, path->guest, O_RDONLY, &file);
    if (failure)
        return failure;
    file_status(process, file, status);
    file_discard(process, file);
    return 0;
}

static int named_status(struct process *process, int directory, uint64_t name, int flags, struct stat *status)
{
    struct path path;
    int failure = flags & ~(AT_SYMLINK_NOFOLLOW | AT_EMPTY_PATH | AT_NO_AUTOMOUNT | AT_STATX_SYNC_TYPE)
                      ? -EINVAL
                      : path_read(process, directory, name, flags, &path);
    return failure ? failure : path_status(process, &path, flags, status);
}

static int put_status(struct process *process, uint64_t address, const struct stat *status)
{
    const struct status_layout *layout = &process->kernel->abi->status_layout;
    struct {
        uint64_t device, inode;
        uint8_t by_layout[32];
        uint64_t size, block_size, blocks;
        struct timespec times[3];
        uint64_t unused[3];
    } guest = {
        .device = status->st_dev,
        .inode = status->st_ino,
        .size = status->st_size,
        .block_size = status->st_blksize,
        .blocks = status->st_blocks,
        .times = {status->st_atim, status->st_mtim, status->st_ctim},
    };
    const uint32_t fields[][2] = {
        {layout->links, status->st_nlink},
        {layout->mode, status->st_mode},
        {layout->user, status->st_uid},
        {layout->group, status->st_gid},
        {layout->special_device, status->st_rdev},
    };
    for (size_t i = 0; i < COUNT_OF(fields); i++)
        memcpy((char *)&guest + fields[i][0], &fields[i][1], sizeof fields[i][1]);
    return guest_write(process, address, &guest, layout->size);
}

int64_t sys_newfstatat(struct process *process, int directory, uint64_t name, uint64_t address, int flags)
{
    struct stat status;
    int failure = named_status(process, directory, name, flags, &status);
    return failure ? failure : put_status(process, address, &status);
}

int64_t sys_stat(struct process *process, uint64_t name, uint64_t address)
{
    return sys_newfstatat(process, AT_FDCWD, name, address, 0);
}

int64_t sys_lstat(struct process *process, uint64_t name, uint64_t address)
{
    return sys_newfstatat(process, AT_FDCWD, name, address, AT_SYMLINK_NOFOLLOW);
}

int64_t sys_fstat(struct process *process, int descriptor, uint64_t address)
{
    const struct file *file = descriptor_file(process, descriptor);
    struct stat status;
    int failure = file ? file_status(process, file, &status) : -EBADF;
    return failure ? failure : put_status(process, address, &status);
}

static struct statx_timestamp timestamp_of(struct timespec time)
{
    return (struct statx_timestamp){.tv_sec = time.tv_sec, .tv_nsec = time.tv_nsec};
}

int64_t sys_statx(struct process *process, int directory, uint64_t name, int flags, int wanted,
                  uint64_t address)
{
    struct stat status;
    bool is_well_formed = !(wanted & STATX__RESERVED) && (flags & AT_STATX_SYNC_TYPE) != AT_STATX_SYNC_TYPE;
    int failure = is_well_formed ? named_status(process, directory, name, flags, &status) : -EINVAL;
    if (failure)
        return failure;
    struct statx extended = {
        .stx_mask = STATX_BASIC_STATS,
        .stx_blksize = status.st_blksize,
        .stx_nlink = status.st_nlink,
        .stx_uid = status.st_uid,
        .stx_gid = status.st_gid,
        .stx_mode = status.st_mode,
        .stx_ino = status.st_ino,
        .stx_size = status.st_size,
        .stx_blocks = status.st_blocks,
        .stx_atime = timestamp_of(status.st_atim),
        .stx_ctime = timestamp_of(status.st_ctim),
        .stx_mtime = timestamp_of(status.st_mtim),
        .stx_rdev_major = major(status.st_rdev),
        .stx_rdev_minor = minor(status.st_rdev),
        .stx_dev_major = major(status.st_dev),
        .stx_dev_minor = minor(status.st_dev),
    };
    return guest_put(process, address, &extended);
}

/* Every file is on a terabyte of ext4, half full. */
static int put_file_system(struct process *process, uint64_t address)
{
    enum { BLOCKS = 1 << 28 };
    struct statfs disk = {
        .f_type = EXT4_SUPER_MAGIC,
        .f_bsize = BLOCK_SIZE,
        .f_frsize = BLOCK_SIZE,
        .f_blocks = BLOCKS,
        .f_bfree = BLOCKS / 2,
        .f_bavail = BLOCKS / 2,
        .f_files = BLOCKS,
        .f_ffree = BLOCKS / 2,
        .f_namelen = NAME_MAX,
    };
    return guest_put(process, address, &disk);
}

int64_t sys_statfs(struct process *process, uint64_t name, uint64_t address)
{
    struct stat status;
    int failure = named_status(process, AT_FDCWD, name, 0, &status);
    return failure ? failure : put_file_system(process, address);
}

int64_t sys_fstatfs(struct process *process, int descriptor, uint64_t address)
{
    return descriptor_file(process, descriptor) ? put_file_system(process, address) : -EBADF;
}

int64_t sys_faccessat2(struct process *process, int directory, uint64_t name, int mode, int flags)
{
    struct path path;
    struct stat status;
    bool is_well_formed =
        !(flags & ~(AT_SYMLINK_NOFOLLOW | AT_EMPTY_PATH | AT_EACCESS)) && !(mode & ~(R_OK | W_OK | X_OK));
    int failure = is_well_formed ? path_read(process, directory, name, flags, &path) : -EINVAL;
    if (failure || !path.host[0])
        return failure ? failure : path_status(process, &path, flags, &status);
    return host_result(faccessat(path.directory, path.host, mode, flags & AT_SYMLINK_NOFOLLOW));
}

int64_t sys_faccessat(struct process *process, int directory, uint64_t name, int mode)
{
    return sys_faccessat2(process, directory, name, mode, 0);
}

int64_t sys_access(struct process *process, uint64_t name, int mode)
{
    return sys_faccessat2(process, AT_FDCWD, name, mode, 0);
}

int64_t sys_readlinkat(struct process *process, int directory, uint64_t name, uint64_t address, int size)
{
    struct path path;
    int failure = size > 0
                      ? path_read(process, directory, name, directory == AT_FDCWD ? 0 : AT_EMPTY_PATH, &path)
                      : -EINVAL;
    if (failure)
        return failure;
    if (path.synthetic && !path.link)
        return synthetic_exists(process, path.guest) ? -EINVAL : -ENOENT;
    if (path.file && !path.link) /* The name was empty, so the descriptor is of the link itself. */
        path = (struct path){.directory = path.file->host};

    char target[PATH_MAX];
    int64_t length = path.link ? (int64_t)strlen(path.link)
                               : host_result(readlinkat(path.directory, path.host, target, sizeof target));
    if (length < 0)
        return length;
    length = MIN(length, size);
    return guest_write(process, address, path.link ? path.link : target, length) ? -EFAULT : length;
}

int64_t sys_readlink(struct process *process, uint64_t name, uint64_t address, int size)
{
    return sys_readlinkat(process, AT_FDCWD, name, address, size);
}

/* Extended attributes differ between file systems, so the guest's has none. */
int64_t sys_fgetxattr(struct process *process, int descriptor)
{
    return descriptor_open_file(process, descriptor) ? -ENOTSUP : -EBADF;
}
