/* process_vm_readv and process_vm_writev. */
#include <sys/uio.h>

#include "linux/handlers.h"

struct side {
    struct process *process;
    struct piece pieces[IOV_MAX], *next, *end;
};

static int read_side(struct process *caller, struct side *side, uint64_t list, uint64_t count)
{
    if (count > IOV_MAX)
        return -EINVAL;
    side->next = side->pieces;
    side->end = side->pieces + count;
    int failure = guest_read(caller, list, side->pieces, count * sizeof *side->pieces);
    for (const struct piece *piece = side->pieces; !failure && piece < side->end; piece++)
        failure = piece->size > INT64_MAX ? -EINVAL : 0;
    return failure;
}

/* How much can be taken at one go; 0 at the end. */
static uint64_t room_in(struct side *side)
{
    while (side->next < side->end && !side->next->size)
        side->next++;
    return side->next < side->end ? MIN(side->next->size, GUEST_PAGE - side->next->address % GUEST_PAGE) : 0;
}

static void advance(struct side *side, uint64_t size)
{
    side->next->address += size;
    side->next->size -= size;
}

static int64_t copy(struct side *from, struct side *to)
{
    uint8_t bytes[GUEST_PAGE];
    int64_t done = 0;
    for (uint64_t size; (size = MIN(room_in(from), room_in(to))); done += size) {
        if (guest_read(from->process, from->next->address, bytes, size) ||
            guest_write(to->process, to->next->address, bytes, size))
            return done ?: -EFAULT;
        advance(from, size);
        advance(to, size);
    }
    return done;
}

static int64_t transfer(struct process *process, int id, const uint64_t lists[4], uint64_t flags, bool writes)
{
    struct side own = {.process = process}, other = {.process = process_find(process->kernel, id)};
    int failure = flags ? -EINVAL : read_side(process, &own, lists[0], lists[1]);
    if (failure || (failure = read_side(process, &other, lists[2], lists[3])))
        return failure;
    if (!other.process || process_is_zombie(other.process))
        return -ESRCH;
    return writes ? copy(&own, &other) : copy(&other, &own);
}

int64_t sys_process_vm_readv(struct process *process, int id, uint64_t own, uint64_t own_count,
                             uint64_t other, uint64_t other_count, uint64_t flags)
{
    return transfer(process, id, (uint64_t[]){own, own_count, other, other_count}, flags, false);
}

int64_t sys_process_vm_writev(struct process *process, int id, uint64_t own, uint64_t own_count,
                              uint64_t other, uint64_t other_count, uint64_t flags)
{
    return transfer(process, id, (uint64_t[]){own, own_count, other, other_count}, flags, true);
}
