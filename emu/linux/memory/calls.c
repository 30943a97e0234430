/* brk, and mmap with its relatives. */
#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include "linux/handlers.h"

enum { ANY_ACCESS = PROT_READ | PROT_WRITE | PROT_EXEC };
enum { MAP_BELOW_2_GIB = 0x40 }; /* x86's MAP_32BIT, which is no flag elsewhere */

/* Gives the end of the last page of the range, unless that would leave the space. */
static bool find_end(uint64_t start, uint64_t length, uint64_t *end)
{
    *end = start + align_up(length, GUEST_PAGE);
    return start <= SPACE_END && length <= SPACE_END - start;
}

int64_t sys_brk(struct process *process, uint64_t wanted)
{
    struct memory *memory = process->memory;
    if (wanted < memory->break_start || wanted > SPACE_END)
        return memory->break_end;

    struct mapping growth = {
        .start = align_up(memory->break_end, GUEST_PAGE),
        .end = align_up(wanted, GUEST_PAGE),
        .protection = PROT_READ | PROT_WRITE,
        .name = "[heap]",
    };
    if (growth.end <= growth.start)
        memory_unmap(process, growth.end, growth.start);
    else if (memory_is_absurd(growth.end - growth.start) ||
             !space_is_free(process->memory->space, growth.start, growth.end) ||
             memory_map(process, growth, MAP_FOR_BREAK))
        return memory->break_end;
    memory->break_end = wanted;
    return wanted;
}

static int64_t choose_address(const struct process *process, uint64_t hint, uint64_t length, int flags)
{
    uint64_t end;
    if (flags & (MAP_FIXED | MAP_FIXED_NOREPLACE)) {
        if (hint % GUEST_PAGE)
            return -EINVAL;
        if (!find_end(hint, length, &end))
            return -ENOMEM;
        if (hint < LOWEST_ADDRESS)
            return -EPERM;
        return flags & MAP_FIXED_NOREPLACE && !space_is_free(process->memory->space, hint, end)
                   ? -EEXIST
                   : (int64_t)hint;
    }

    hint = align_down(hint, GUEST_PAGE);
    if (hint >= LOWEST_ADDRESS && find_end(hint, length, &end) &&
        space_is_free(process->memory->space, hint, end))
        return hint;
    uint64_t address =
        flags & MAP_BELOW_2_GIB
            ? space_find_free(process->memory->space, length, UINT64_C(1) << 30, UINT64_C(2) << 30)
            : memory_find_room(process, length, length % HUGE_PAGE ? GUEST_PAGE : HUGE_PAGE);
    return address ? (int64_t)address : -ENOMEM;
}

/* The file to map, or NULL for zeros. */
static int find_content(struct process *process, int flags, int descriptor, const struct file **content)
{
    *content = NULL;
    if (flags & MAP_ANONYMOUS)
        return 0;
    const struct file *file = descriptor_open_file(process, descriptor);
    if (!file)
        return -EBADF;
    if (file->type == S_IFREG)
        *content = file;
    return *content || text_equal(file->name, "/dev/zero") ? 0 : -ENODEV;
}

static int map_zeros(struct process *process, struct mapping mapping, int flags)
{
    if (!mapping.shared)
        return memory_map(process, mapping, flags & MAP_STACK ? MAP_FOR_STACK : MAP_FOR_DATA);
    int descriptor = memory_create_file(process->kernel, mapping.end - mapping.start);
    if (descriptor < 0)
        return descriptor;
    mapping.name = "/dev/zero (deleted)";
    int failure = memory_map_file(process, mapping, descriptor, MAP_FOR_DATA);
    close(descriptor);
    return failure;
}

/* As on Linux, only MAP_SHARED_VALIDATE minds others. */
enum {
    KNOWN_MAP_FLAGS = MAP_TYPE | MAP_FIXED | MAP_ANONYMOUS | MAP_BELOW_2_GIB | MAP_GROWSDOWN | MAP_DENYWRITE |
                      MAP_EXECUTABLE | MAP_LOCKED | MAP_NORESERVE | MAP_POPULATE | MAP_NONBLOCK | MAP_STACK |
                      MAP_HUGETLB
};

int64_t sys_mmap(struct process *process, uint64_t hint, uint64_t length, int protection, int flags,
                 int descriptor, int64_t offset)
{
    int type = flags & MAP_TYPE;
    const struct file *file;
    int failure = find_content(process, flags, descriptor, &file);
    if (failure)
        return failure;
    if (!length || offset % GUEST_PAGE ||
        (type != MAP_PRIVATE && type != MAP_SHARED && type != MAP_SHARED_VALIDATE))
        return -EINVAL;
    if (type == MAP_SHARED_VALIDATE && flags & ~KNOWN_MAP_FLAGS)
        return -EOPNOTSUPP;
    if (flags & MAP_GROWSDOWN)
        return kernel_refuse(process->kernel, "MAP_GROWSDOWN", -EINVAL);
    if (length > SPACE_END ||
        (memory_is_absurd(length) && protection & PROT_WRITE && !file && !(flags & MAP_NORESERVE)))
        return -ENOMEM;
    if (file && (offset < 0 || (uint64_t)(INT64_MAX - offset) < length))
        return -EOVERFLOW;

    length = align_up(length, flags & MAP_HUGETLB ? HUGE_PAGE : GUEST_PAGE);
    /* Its size follows whatever the host has installed, and must not move the libraries. */
    if (file && !hint && text_equal(file->name, "/etc/ld.so.cache"))
        hint = process->memory->restorer + GUEST_PAGE;
    int64_t start = choose_address(process, hint, length, flags);
    if (start < 0)
        return start;
    if (file && file->on_disk && type != MAP_PRIVATE && protection & PROT_WRITE)
        inode_modified(process->kernel, file->host, "");
    struct mapping mapping = {
        .start = start,
        .end = start + length,
        .protection = protection & ANY_ACCESS,
        .shared = type != MAP_PRIVATE,
        .only_reserved = flags & MAP_NORESERVE && memory_is_absurd(length),
        .name = file ? file->name : NULL,
        .offset = file ? offset : 0,
    };
    failure = file ? memory_map_file(process, mapping, file->host, MAP_FOR_FILE)
                   : map_zeros(process, mapping, flags);
    if (!failure && flags & MAP_HUGETLB)
        memory_use_huge_pages(process, mapping.start, mapping.end, true);
    int future_locks = process->memory->future_locks;
    if (!failure && (flags & MAP_LOCKED || future_locks))
        memory_set_locked(process->memory, mapping.start, mapping.end, true);
    bool populates = flags & (MAP_POPULATE | MAP_LOCKED) || (future_locks && !(future_locks & MCL_ONFAULT));
    if (!failure && populates && protection && !memory_is_absurd(length))
        kernel_work_emit(process->kernel, WORK_POPULATE, mapping.start, length);
    return failure ? failure : start;
}

int64_t sys_munmap(struct process *process, uint64_t start, uint64_t length)
{
    uint64_t end;
    if (start % GUEST_PAGE || !length || !find_end(start, length, &end))
        return -EINVAL;
    memory_unmap(process, start, end);
    return 0;
}

/* For the calls that work only on what is mapped. */
static int check_mapped(const struct process *process, uint64_t start, uint64_t length, uint64_t *end)
{
    if (start % GUEST_PAGE)
        return -EINVAL;
    return find_end(start, length, end) && memory_is_mapped(process, start, *end) ? 0 : -ENOMEM;
}

int64_t sys_mprotect(struct process *process, uint64_t start, uint64_t length, int protection)
{
    uint64_t end;
    int failure =
        protection & ~(ANY_ACCESS | PROT_GROWSDOWN) ? -EINVAL : check_mapped(process, start, length, &end);
    if (failure || !length)
        return failure;
    if (protection & PROT_GROWSDOWN)
        start = space_next(process->memory->space, start)->start;
    return memory_protect(process, start, end, protection & ANY_ACCESS);
}

/* Moves `old` to `destination`, which may be where it is, with `length` bytes in all. */
static int64_t resize(struct process *process, struct mapping old, uint64_t destination, uint64_t length)
{
    uint64_t kept = MIN(length, old.end - old.start);
    if (length > kept) {
        /* This comes first because it is what can fail. */
        struct mapping moved = old;
        moved.start = destination;
        moved.end = destination + kept;
        int failure =
            memory_is_absurd(length - kept) ? -ENOMEM : memory_extend(process, moved, length - kept);
        if (failure)
            return failure;
    }
    memory_unmap(process, old.start + kept, old.end);
    int failure = destination == old.start || !kept
                      ? 0
                      : memory_move(process, old.start, old.start + kept, destination);
    return failure ? failure : (int64_t)destination;
}

int64_t sys_mremap(struct process *process, uint64_t start, uint64_t old_length, uint64_t length, int flags,
                   uint64_t destination)
{
    uint64_t old_end, end;
    bool keeps_old = flags & MREMAP_DONTUNMAP;
    if (flags & ~(MREMAP_MAYMOVE | MREMAP_FIXED | MREMAP_DONTUNMAP) || (flags && !(flags & MREMAP_MAYMOVE)) ||
        start % GUEST_PAGE || !length || length > SPACE_END || (keeps_old && length != old_length))
        return -EINVAL;
    if (check_mapped(process, start, MAX(old_length, 1), &old_end))
        return -EFAULT;
    struct mapping old = *space_next(process->memory->space, start);
    if (!old_length && !old.shared)
        return -EINVAL;
    if (keeps_old && old.file)
        return kernel_refuse(process->kernel, "MREMAP_DONTUNMAP of a file", -EINVAL);
    old.offset += old.file ? start - old.start : 0;
    old.start = start;
    old.end = old_end = old_length ? old_end : start; /* With no length, it makes a second view. */
    length = align_up(length, GUEST_PAGE);

    if (flags & MREMAP_FIXED) {
        if (destination % GUEST_PAGE || destination < LOWEST_ADDRESS ||
            !find_end(destination, length, &end) || (destination < old_end && start < end))
            return -EINVAL;
    } else if (!keeps_old && find_end(start, length, &end) &&
               (end <= old_end || space_is_free(process->memory->space, old_end, end))) {
        destination = start;
    } else {
        destination = flags & MREMAP_MAYMOVE ? memory_find_room(process, length, GUEST_PAGE) : 0;
    }
    int64_t result = destination ? resize(process, old, destination, length) : -ENOMEM;
    return keeps_old && result >= 0 && memory_map(process, old, MAP_FOR_DATA) ? -ENOMEM : result;
}

/* Shared memory keeps its content when its pages are discarded, so this writes zeros over it. */
static int remove_content(struct process *process, uint64_t start, uint64_t end)
{
    static const char zeros[GUEST_PAGE];
    for (uint64_t page = start; page < end; page += GUEST_PAGE) {
        const struct mapping *mapping = space_next(process->memory->space, page);
        if (!mapping->shared && !mapping->file)
            return -EINVAL;
        if (!mapping->shared || (!mapping->past_file && guest_put(process, page, &zeros)))
            return -EACCES;
    }
    memory_discard(process, start, end);
    return 0;
}

static bool has_file(const struct process *process, uint64_t start, uint64_t end)
{
    const struct mapping *mapping = space_next(process->memory->space, start);
    while (!mapping->file && mapping->end < end)
        mapping = space_next(process->memory->space, mapping->end);
    return mapping->file;
}

static int set_inheritance(struct process *process, uint64_t start, uint64_t end, int advice)
{
    if (advice == MADV_WIPEONFORK && has_file(process, start, end))
        return -EINVAL;
    space_set_inheritance(process->memory->space, start, end,
                          advice == MADV_DONTFORK     ? INHERIT_NOTHING
                          : advice == MADV_WIPEONFORK ? INHERIT_ZEROS
                                                      : INHERIT_CONTENT);
    return 0;
}

int64_t sys_madvise(struct process *process, uint64_t start, uint64_t length, int advice)
{
    enum { DONTNEED_LOCKED = 24, COLLAPSE = 25 };
    uint64_t end;
    bool is_known = (unsigned)advice <= MADV_DONTNEED || (advice >= MADV_FREE && advice <= COLLAPSE);
    int failure = is_known ? check_mapped(process, start, length, &end) : -EINVAL;
    if (failure || !length)
        return failure;
    if (advice == MADV_REMOVE)
        return remove_content(process, start, end);
    if (advice == MADV_DONTFORK || advice == MADV_DOFORK || advice == MADV_WIPEONFORK ||
        advice == MADV_KEEPONFORK)
        return set_inheritance(process, start, end, advice);
    if (advice == MADV_FREE && has_file(process, start, end))
        return -EINVAL;
    if (advice == MADV_DONTNEED || advice == DONTNEED_LOCKED)
        memory_discard(process, start, end);
    else if (advice == MADV_HUGEPAGE || advice == COLLAPSE || advice == MADV_NOHUGEPAGE)
        memory_use_huge_pages(process, start, end,
                              advice != MADV_NOHUGEPAGE && !process->settings.forbids_huge_pages);
    else if ((advice == MADV_POPULATE_READ || advice == MADV_POPULATE_WRITE) && !memory_is_absurd(length))
        kernel_work_emit(process->kernel, WORK_POPULATE, start, end - start);
    return 0;
}

/* A shared mapping is the host's own view of the file, so there is nothing to write. */
int64_t sys_msync(struct process *process, uint64_t start, uint64_t length, int flags)
{
    uint64_t end;
    if (flags & ~(MS_ASYNC | MS_SYNC | MS_INVALIDATE) || (flags & MS_ASYNC && flags & MS_SYNC))
        return -EINVAL;
    return check_mapped(process, start, length, &end)
               ?: flags & MS_INVALIDATE && memory_locked(process->memory, start, end) ? -EBUSY
                                                                                      : 0;
}

/* Every file is in the page cache. Other pages are in memory once the model has taken their faults. */
int64_t sys_mincore(struct process *process, uint64_t start, uint64_t length, uint64_t vector)
{
    uint64_t end;
    int failure = check_mapped(process, start, length, &end);
    for (uint64_t page = start; !failure && page < end; page += GUEST_PAGE) {
        uint8_t is_resident = space_at(process->memory->space, page)->file ||
                              memory_residence(process->memory, page, page + GUEST_PAGE).in_range;
        failure = guest_put(process, vector++, &is_resident);
    }
    return failure;
}
