/* System V shared memory. Segments are the run's own: the host's are out of sight, and none outlasts it. */
#include <sys/mman.h>
#include <sys/shm.h>
#include <unistd.h>

#include "linux/handlers.h"

enum { MAX_SEGMENTS = 4096 };

struct segment {
    int id;
    struct mapped_file *file;
    struct shmid_ds status; /* but for its attachments */
};

static time_t now(struct process *process)
{
    return clock_stamp(process->kernel).tv_sec;
}

static size_t attachments(const struct memories *memories, const struct segment *segment)
{
    size_t count = 0;
    array_each(memory, &memories->by_number) {
        /* The engine keeps the memory of the last process to run, even once that has ended. */
        if (*memory && (*memory)->references > (*memory == (*memory)->kernel->entered))
            space_each(mapping, (*memory)->space)
                count += mapping->file == segment->file && !mapping->offset;
    }
    return count;
}

static void destroy(struct memories *memories, struct segment **segment)
{
    mapped_file_release((*segment)->file);
    free(*segment);
    array_remove(&memories->segments, segment);
}

void segments_close(struct memories *memories)
{
    while (memories->segments.count)
        destroy(memories, memories->segments.items);
    free(memories->segments.items);
}

/* One that has been removed lasts while it is attached. */
static void sweep(struct memories *memories)
{
    for (size_t i = memories->segments.count; i-- > 0;) {
        struct segment **segment = &memories->segments.items[i];
        if ((*segment)->status.shm_perm.mode & SHM_DEST && !attachments(memories, *segment))
            destroy(memories, segment);
    }
}

static struct segment *find(struct process *process, int id)
{
    sweep(&process->kernel->memories);
    array_each(segment, &process->kernel->memories.segments)
        if ((*segment)->id == id)
            return *segment;
    return NULL;
}

/* The one user owns them all, so only the owner's bits matter. */
static bool allows(const struct segment *segment, int mode)
{
    return !((mode | mode << 3 | mode << 6) & S_IRWXU & ~segment->status.shm_perm.mode);
}

static int create(struct process *process, int key, uint64_t size, int flags)
{
    struct kernel *kernel = process->kernel;
    struct memories *memories = &kernel->memories;
    sweep(memories);
    if (!size || size > SPACE_END || memories->segments.count == MAX_SEGMENTS)
        return memories->segments.count == MAX_SEGMENTS ? -ENOSPC : -EINVAL;
    if (flags & SHM_HUGETLB)
        return kernel_refuse(kernel, "SHM_HUGETLB", -EPERM);
    struct mapped_file *file;
    int descriptor = memory_create_file(kernel, size);
    int failure = descriptor < 0 ? descriptor : mapped_file_open(&memories->files, descriptor, &file);
    close(descriptor);
    if (failure)
        return failure;

    struct segment *segment = *array_push(&memories->segments) = NEW(struct segment);
    segment->file = file;
    segment->status.shm_perm = (struct ipc_perm){key,          kernel->user,  kernel->group,
                                                 kernel->user, kernel->group, .mode = flags & ACCESSPERMS};
    segment->status.shm_segsz = size;
    segment->status.shm_ctime = now(process);
    segment->status.shm_cpid = process->id;
    return segment->id = memories->segments_made++;
}

int64_t sys_shmget(struct process *process, int key, uint64_t size, int flags)
{
    array_each(each, &process->kernel->memories.segments) {
        const struct segment *segment = *each;
        if (key == IPC_PRIVATE || segment->status.shm_perm.__key != key)
            continue;
        if (flags & IPC_CREAT && flags & IPC_EXCL)
            return -EEXIST;
        return size > segment->status.shm_segsz       ? -EINVAL
               : allows(segment, flags & ACCESSPERMS) ? segment->id
                                                      : -EACCES;
    }
    return key == IPC_PRIVATE || flags & IPC_CREAT ? create(process, key, size, flags) : -ENOENT;
}

int64_t sys_shmat(struct process *process, int id, uint64_t address, int flags)
{
    struct segment *segment = find(process, id);
    address = flags & SHM_RND ? align_down(address, GUEST_PAGE) : address;
    if (!segment || address % GUEST_PAGE || (flags & SHM_REMAP && !address))
        return -EINVAL;
    if (!allows(segment, S_IRUSR | (flags & SHM_RDONLY ? 0 : S_IWUSR) | (flags & SHM_EXEC ? S_IXUSR : 0)))
        return -EACCES;

    uint64_t length = align_up(segment->status.shm_segsz, GUEST_PAGE);
    char name[sizeof "/SYSV00000000 (deleted)"];
    snprintf(name, sizeof name, "/SYSV%08x (deleted)", (unsigned)segment->status.shm_perm.__key);
    address = address ?: memory_find_room(process, length, GUEST_PAGE);
    if (address < LOWEST_ADDRESS || address > SPACE_END - length ||
        (!(flags & SHM_REMAP) && !space_is_free(process->memory->space, address, address + length)))
        return address ? -EINVAL : -ENOMEM;
    struct mapping mapping = {
        .start = address,
        .end = address + length,
        .protection = PROT_READ | (flags & SHM_RDONLY ? 0 : PROT_WRITE) | (flags & SHM_EXEC ? PROT_EXEC : 0),
        .shared = true,
        .name = name,
    };
    segment->status.shm_atime = now(process);
    segment->status.shm_lpid = process->id;
    return memory_map_file(process, mapping, segment->file->descriptor, MAP_FOR_DATA) ?: (int64_t)address;
}

int64_t sys_shmdt(struct process *process, uint64_t address)
{
    const struct mapping *first = space_at(process->memory->space, address);
    array_each(each, &process->kernel->memories.segments) {
        struct segment *segment = *each;
        if (!first || first->start != address || first->offset || first->file != segment->file)
            continue;
        const struct mapping *part;
        while ((part = space_next(process->memory->space, address)) && part->file == segment->file &&
               part->start - part->offset == address)
            memory_unmap(process, part->start, part->end);
        segment->status.shm_dtime = now(process);
        segment->status.shm_lpid = process->id;
        sweep(&process->kernel->memories);
        return 0;
    }
    return -EINVAL;
}

/* Returns the highest index, which here is the highest id. */
static int describe_all(struct process *process, int command, uint64_t address)
{
    const uint64_t unlimited = UINT64_MAX - (1 << 24);
    const struct shminfo limits = {unlimited, 1, MAX_SEGMENTS, MAX_SEGMENTS, .shmall = unlimited};
    struct shm_info use;
    memset(&use, 0, sizeof use);
    int highest = 0;
    sweep(&process->kernel->memories);
    array_each(segment, &process->kernel->memories.segments) {
        use.used_ids++;
        use.shm_tot += align_up((*segment)->status.shm_segsz, GUEST_PAGE) / GUEST_PAGE;
        highest = (*segment)->id;
    }
    return (command == IPC_INFO ? guest_put(process, address, &limits) : guest_put(process, address, &use))
               ?: highest;
}

int64_t sys_shmctl(struct process *process, int id, int command, uint64_t address)
{
    if (command == IPC_INFO || command == SHM_INFO)
        return describe_all(process, command, address);
    struct segment *segment = find(process, id);
    if (!segment)
        return -EINVAL;
    struct shmid_ds *status = &segment->status, wanted;
    switch (command) {
    case IPC_STAT:
    case SHM_STAT:
    case SHM_STAT_ANY:
        status->shm_nattch = attachments(&process->kernel->memories, segment);
        if (command != SHM_STAT_ANY && !allows(segment, S_IRUSR))
            return -EACCES;
        return guest_put(process, address, status) ?: command == IPC_STAT ? 0 : id;
    case IPC_SET:
        if (guest_get(process, address, &wanted))
            return -EFAULT;
        status->shm_perm.mode = (status->shm_perm.mode & ~ACCESSPERMS) | (wanted.shm_perm.mode & ACCESSPERMS);
        status->shm_ctime = now(process);
        return 0;
    case IPC_RMID:
        status->shm_perm.mode |= SHM_DEST;
        status->shm_perm.__key = IPC_PRIVATE;
        sweep(&process->kernel->memories);
        return 0;
    case SHM_LOCK:
    case SHM_UNLOCK:
        status->shm_perm.mode =
            (status->shm_perm.mode & ~SHM_LOCKED) | (command == SHM_LOCK ? SHM_LOCKED : 0);
        return 0;
    default:
        return -EINVAL;
    }
}
