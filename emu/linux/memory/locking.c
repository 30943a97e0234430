/* mlock. Nothing is ever swapped out, so a lock only brings the pages in, and counts against a limit. */
#include <sys/mman.h>

#include "linux/handlers.h"

static int lock(struct process *process, uint64_t start, uint64_t end, bool populates)
{
    struct memory *memory = process->memory;
    rlim_t limit = process->limits[RLIMIT_MEMLOCK].rlim_cur;
    if (memory_locked(memory, 0, start) + (end - start) + memory_locked(memory, end, SPACE_END) > limit)
        return limit ? -ENOMEM : -EPERM;
    memory_set_locked(memory, start, end, true);
    if (populates && !memory_is_absurd(end - start))
        kernel_work_emit(process->kernel, WORK_POPULATE, start, end - start);
    return 0;
}

static int find_pages(const struct process *process, uint64_t start, uint64_t length, struct range *pages)
{
    *pages = (struct range){align_down(start, GUEST_PAGE), align_up(start + length, GUEST_PAGE)};
    bool fits = start <= SPACE_END && length <= SPACE_END - start;
    return fits && memory_is_mapped(process, pages->start, pages->end) ? 0 : -ENOMEM;
}

int64_t sys_mlock2(struct process *process, uint64_t start, uint64_t length, int flags)
{
    struct range pages;
    if (flags & ~MLOCK_ONFAULT)
        return -EINVAL;
    return find_pages(process, start, length, &pages) ?: lock(process, pages.start, pages.end, !flags);
}

int64_t sys_mlock(struct process *process, uint64_t start, uint64_t length)
{
    return sys_mlock2(process, start, length, 0);
}

int64_t sys_munlock(struct process *process, uint64_t start, uint64_t length)
{
    struct range pages;
    int failure = find_pages(process, start, length, &pages);
    if (!failure)
        memory_set_locked(process->memory, pages.start, pages.end, false);
    return failure;
}

/* Linux's main stack grows on demand, so its unused part is none of what is locked. */
int64_t sys_mlockall(struct process *process, int flags)
{
    if (flags & ~(MCL_CURRENT | MCL_FUTURE | MCL_ONFAULT) || !(flags & (MCL_CURRENT | MCL_FUTURE)))
        return -EINVAL;
    struct memory *memory = process->memory;
    memory->future_locks = flags & MCL_FUTURE ? flags : 0;
    int failure = 0;
    space_each(mapping, memory->space)
        if (!failure && flags & MCL_CURRENT && mapping->protection && mapping->end != memory->stack_top)
            failure = lock(process, mapping->start, mapping->end, !(flags & MCL_ONFAULT));
    return failure;
}

int64_t sys_munlockall(struct process *process)
{
    memory_set_locked(process->memory, 0, SPACE_END, false);
    process->memory->future_locks = 0;
    return 0;
}
