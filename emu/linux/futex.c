/* Futexes. */
#include <limits.h>
#include <linux/futex.h>

#include "base/hash.h"
#include "linux/handlers.h"

static int read_word(struct process *process, uint64_t address, uint32_t *word)
{
    return address % sizeof *word ? -EINVAL : guest_get(process, address, word);
}

/* Unless the call says that it is private, a futex in shared memory is the same wherever that is mapped. */
static struct futex_key key_of(const struct process *process, uint64_t address, int operation)
{
    address = guest_address(process, address);
    const struct mapping *mapping =
        operation & FUTEX_PRIVATE_FLAG ? NULL : space_at(process->memory->space, address);
    if (!mapping || !mapping->shared)
        return (struct futex_key){(uintptr_t)process->memory, address};
    const struct mapped_file *file = mapping->file;
    return (struct futex_key){hash_bytes(&file->device, sizeof file->device) ^ file->inode,
                              address - mapping->start + mapping->offset};
}

/* The longest-waiting thread at `key` from `thread` on, or NULL. */
static struct thread *next_waiter(struct thread *thread, struct futex_key key, uint32_t bits)
{
    for (; thread; thread = TAILQ_NEXT(thread, in_queue))
        if (thread->wait.kind == WAIT_FOR_FUTEX && thread->wait.futex.offset == key.offset &&
            thread->wait.futex.object == key.object && thread->wait.futex_bits & bits)
            break;
    return thread;
}

static int wake(struct process *process, struct futex_key key, int most, uint32_t bits)
{
    int woken = 0;
    struct thread *rest = TAILQ_FIRST(&process->kernel->scheduler.waiting), *thread;
    for (; woken < most && (thread = next_waiter(rest, key, bits)); woken++) {
        rest = TAILQ_NEXT(thread, in_queue);
        thread->wait.futex_woken = true;
        scheduler_wake(thread);
    }
    return woken;
}

/* A thread that was woken for another reason may have missed its own, so it looks at the word again. */
static int wait_at(struct process *process, uint64_t address, struct futex_key key, uint32_t expected,
                   uint32_t bits)
{
    struct thread *thread = current_thread(process);
    if (thread->call.repeated && thread->wait.futex_woken)
        return 0;
    uint32_t word;
    int failure = bits ? read_word(process, address, &word) : -EINVAL;
    if (failure || word != expected)
        return failure ?: thread->call.repeated ? 0 : -EAGAIN;
    if (!thread->call.repeated)
        thread->wait = (struct wait){.futex_address = address, .futex = key, .futex_bits = bits};
    return scheduler_wait(process, WAIT_FOR_FUTEX);
}

static int requeue(struct process *process, struct futex_key from, struct futex_key to, int most_woken,
                   int most_moved)
{
    if (most_woken < 0 || most_moved < 0)
        return -EINVAL;
    int woken = wake(process, from, most_woken, FUTEX_BITSET_MATCH_ANY), moved = 0;
    struct thread *thread = TAILQ_FIRST(&process->kernel->scheduler.waiting);
    for (; moved < most_moved && (thread = next_waiter(thread, from, FUTEX_BITSET_MATCH_ANY)); moved++) {
        thread->wait.futex = to;
        thread = TAILQ_NEXT(thread, in_queue);
    }
    return woken + moved;
}

static int32_t signed_12_bits(uint32_t bits)
{
    return (int32_t)(bits << 20) >> 20;
}

/* Changes the word at `address` as FUTEX_WAKE_OP's `code` says. Returns whether its old value passes. */
static int change_and_compare(struct process *process, uint64_t address, uint32_t code)
{
    unsigned change = code >> 28 & 7, comparison = code >> 24 & 15;
    uint32_t operand = signed_12_bits(code >> 12), word;
    if (code >> 28 & FUTEX_OP_OPARG_SHIFT)
        operand = 1U << (operand & 31);
    int failure = read_word(process, address, &word);
    if (failure)
        return failure;

    int32_t old = word, bound = signed_12_bits(code);
    const uint32_t changed[] = {
        [FUTEX_OP_SET] = operand,          [FUTEX_OP_ADD] = word + operand, [FUTEX_OP_OR] = word | operand,
        [FUTEX_OP_ANDN] = word & ~operand, [FUTEX_OP_XOR] = word ^ operand,
    };
    const bool passes[] = {
        [FUTEX_OP_CMP_EQ] = (old == bound), [FUTEX_OP_CMP_NE] = (old != bound),
        [FUTEX_OP_CMP_LT] = (old < bound),  [FUTEX_OP_CMP_LE] = (old <= bound),
        [FUTEX_OP_CMP_GT] = (old > bound),  [FUTEX_OP_CMP_GE] = (old >= bound),
    };
    if (change >= COUNT_OF(changed) || comparison >= COUNT_OF(passes))
        return -ENOSYS;
    return guest_put(process, address, &changed[change]) ? -EFAULT : passes[comparison];
}

/* Threads have no priorities to inherit, so these are plain locks whose word holds the owner's id. */
static int lock_inheriting(struct process *process, uint64_t address, struct futex_key key, bool may_wait)
{
    struct thread *thread = current_thread(process);
    uint32_t word;
    int failure = read_word(process, address, &word);
    if (failure)
        return failure;

    int owner = word & FUTEX_TID_MASK;
    if (owner == thread->id)
        return -EDEADLK;
    word |= owner ? FUTEX_WAITERS : (uint32_t)thread->id;
    if (guest_put(process, address, &word))
        return -EFAULT;
    if (!owner || !may_wait)
        return owner ? -EAGAIN : 0;
    thread->wait =
        (struct wait){.futex_address = address, .futex = key, .futex_bits = FUTEX_BITSET_MATCH_ANY};
    int result = scheduler_wait(process, WAIT_FOR_FUTEX);
    return result == -EINTR || result == CALL_INTERRUPTED ? CALL_RESTARTED : result;
}

static int unlock_inheriting(struct process *process, uint64_t address, struct futex_key key)
{
    uint32_t word;
    int failure = read_word(process, address, &word);
    if (failure)
        return failure;
    if ((int)(word & FUTEX_TID_MASK) != current_thread(process)->id)
        return -EPERM;
    wake(process, key, INT_MAX, FUTEX_BITSET_MATCH_ANY);
    return guest_put(process, address, &(uint32_t){0});
}

static int set_deadline(struct process *process, int operation, uint64_t timeout)
{
    int command = operation & FUTEX_CMD_MASK;
    bool real_time = operation & FUTEX_CLOCK_REALTIME || command == FUTEX_LOCK_PI;
    if (command == FUTEX_WAIT)
        return call_read_timeout(process, timeout);
    if (command == FUTEX_WAIT_BITSET || command == FUTEX_LOCK_PI || command == FUTEX_LOCK_PI2)
        return call_read_deadline(process, real_time ? CLOCK_REALTIME : CLOCK_MONOTONIC, timeout);
    return 0;
}

/* `fourth` is the address of a time-out for the commands that wait, and a count for the others. */
int64_t sys_futex(struct process *process, uint64_t address, int operation, int value, uint64_t fourth,
                  uint64_t other, int last)
{
    int result = address % sizeof(uint32_t) ? -EINVAL : set_deadline(process, operation, fourth);
    if (result)
        return result;

    int command = operation & FUTEX_CMD_MASK;
    uint32_t word;
    bool has_other = command == FUTEX_REQUEUE || command == FUTEX_CMP_REQUEUE;
    if (!(operation & FUTEX_PRIVATE_FLAG) &&
        (guest_get(process, address, &word) || (has_other && guest_get(process, other, &word))))
        return -EFAULT;

    struct futex_key key = key_of(process, address, operation), other_key = key_of(process, other, operation);
    switch (command) {
    case FUTEX_WAIT:
        return wait_at(process, address, key, value, FUTEX_BITSET_MATCH_ANY);
    case FUTEX_WAIT_BITSET:
        return wait_at(process, address, key, value, last);
    case FUTEX_WAKE:
        return wake(process, key, MAX(value, 1), FUTEX_BITSET_MATCH_ANY);
    case FUTEX_WAKE_BITSET:
        return last ? wake(process, key, MAX(value, 1), last) : -EINVAL;
    case FUTEX_REQUEUE:
        return requeue(process, key, other_key, value, fourth);
    case FUTEX_CMP_REQUEUE:
        if (guest_get(process, address, &word))
            return -EFAULT;
        return word == (uint32_t)last ? requeue(process, key, other_key, value, fourth) : -EAGAIN;
    case FUTEX_WAKE_OP:
        result = change_and_compare(process, other, last);
        if (result < 0)
            return result;
        value = wake(process, key, value, FUTEX_BITSET_MATCH_ANY);
        return value + wake(process, other_key, result ? fourth : 0, FUTEX_BITSET_MATCH_ANY);
    case FUTEX_LOCK_PI:
    case FUTEX_LOCK_PI2:
        return lock_inheriting(process, address, key, true);
    case FUTEX_TRYLOCK_PI:
        return lock_inheriting(process, address, key, false);
    case FUTEX_UNLOCK_PI:
        return unlock_inheriting(process, address, key);
    default:
        return kernel_refuse(process->kernel, "an unknown futex operation", -ENOSYS);
    }
}

static void abandon_lock(struct process *process, const struct thread *thread, uint64_t address)
{
    uint32_t word;
    if (read_word(process, address, &word) || (int)(word & FUTEX_TID_MASK) != thread->id)
        return;
    word = (word & FUTEX_WAITERS) | FUTEX_OWNER_DIED;
    guest_put(process, address, &word);
    wake(process, key_of(process, address, 0), INT_MAX, FUTEX_BITSET_MATCH_ANY);
}

static void abandon_robust_locks(struct process *process, const struct thread *thread)
{
    const uint64_t link_mask = ~UINT64_C(1); /* The low bit marks an inheriting lock. */
    struct {
        uint64_t first, word_offset, pending;
    } head;
    if (guest_get(process, thread->robust_list, &head))
        return;

    uint64_t entry = head.first & link_mask;
    for (int count = 0; entry != thread->robust_list && count < ROBUST_LIST_LIMIT; count++) {
        abandon_lock(process, thread, entry + head.word_offset);
        if (guest_get(process, entry, &entry))
            break;
        entry &= link_mask;
    }
    if (head.pending)
        abandon_lock(process, thread, (head.pending & link_mask) + head.word_offset);
}

void futex_release_all(const struct thread *thread)
{
    struct process *process = thread->process;
    abandon_robust_locks(process, thread);
    if (guest_put(process, thread->id_address, &(uint32_t){0}) == 0)
        wake(process, key_of(process, thread->id_address, 0), 1, FUTEX_BITSET_MATCH_ANY);
}
