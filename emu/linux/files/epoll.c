/* epoll. Events come in the order in which their descriptors were added or last reported. */
#include <fcntl.h>
#include <poll.h>
#include <sys/epoll.h>

#include "linux/handlers.h"

enum { MAX_NESTING = 4 };

struct interest {
    int descriptor;
    struct file *file; /* not a reference: closing the file ends the interest */
    uint32_t events;   /* 0 once a one-shot interest has fired */
    uint64_t data;
    uint64_t changes_reported;
};

typedef ARRAY(struct interest) interest_list;

static const struct file_kind EPOLL;

static uint32_t ready_events(struct process *process, const struct interest *interest)
{
    if (interest->events & EPOLLET && interest->changes_reported == interest->file->changes &&
        !interest->file->kind->changes_unseen)
        return 0;
    return file_poll(process, interest->file) & interest->events;
}

static int poll_epoll(struct process *process, struct file *file)
{
    array_each(interest, (interest_list *)file->state)
        if (ready_events(process, interest))
            return POLLIN;
    return 0;
}

static void close_epoll(UNUSED struct process *process, struct file *file)
{
    free(((interest_list *)file->state)->items);
}

static void forget_file(struct file *file, const struct file *closed)
{
    interest_list *interests = file->state;
    for (size_t i = interests->count; i-- > 0;)
        if (interests->items[i].file == closed)
            array_remove(interests, &interests->items[i]);
}

static const struct file_kind EPOLL = {
    .poll = poll_epoll, .close = close_epoll, .forget = forget_file, .changes_unseen = true};

static interest_list *interests_of(const struct file *file)
{
    return file && file->kind == &EPOLL ? file->state : NULL;
}

int64_t sys_epoll_create1(struct process *process, int flags)
{
    if (flags & ~EPOLL_CLOEXEC)
        return -EINVAL;
    struct file *file = file_create(process, &EPOLL, O_RDWR, "anon_inode:[eventpoll]");
    file->state = NEW(interest_list);
    return descriptor_add(process, file, flags);
}

int64_t sys_epoll_create(struct process *process, int size)
{
    return size > 0 ? sys_epoll_create1(process, 0) : -EINVAL;
}

/* The events come first and the data last, with padding between them on some instruction sets. */
static uint64_t data_address(const struct process *process, uint64_t event)
{
    return event + process->kernel->abi->epoll_event_size - sizeof(uint64_t);
}

static bool watches(const struct file *watcher, const struct file *file)
{
    const interest_list *interests = interests_of(watcher);
    for (size_t i = 0; interests && i < interests->count; i++)
        if (watches(interests->items[i].file, file))
            return true;
    return watcher == file;
}

static int nesting(const struct file *file)
{
    const interest_list *interests = interests_of(file);
    int deepest = 0;
    for (size_t i = 0; interests && i < interests->count; i++) {
        int depth = nesting(interests->items[i].file);
        deepest = MAX(deepest, depth);
    }
    return deepest + (interests != NULL);
}

int64_t sys_epoll_ctl(struct process *process, int epoll, int operation, int descriptor, uint64_t event)
{
    struct file *watcher = descriptor_file(process, epoll), *file = descriptor_open_file(process, descriptor);
    interest_list *interests = interests_of(watcher);
    if (!watcher || !file)
        return -EBADF;
    if (!file->kind->poll)
        return -EPERM;
    if (!interests || watcher == file || operation < EPOLL_CTL_ADD || operation > EPOLL_CTL_MOD)
        return -EINVAL;
    if (watches(file, watcher) || nesting(file) > MAX_NESTING)
        return -ELOOP;

    struct interest *old = NULL;
    array_each(interest, interests)
        if (interest->descriptor == descriptor && interest->file == file)
            old = interest;
    if ((operation == EPOLL_CTL_ADD) == (old != NULL))
        return old ? -EEXIST : -ENOENT;
    if (operation == EPOLL_CTL_DEL) {
        array_remove(interests, old);
        return 0;
    }

    struct interest fresh = {.descriptor = descriptor, .file = file, .changes_reported = file->changes - 1};
    if (guest_get(process, event, &fresh.events) ||
        guest_get(process, data_address(process, event), &fresh.data))
        return -EFAULT;
    fresh.events |= EPOLLERR | EPOLLHUP;
    *(old ? old : array_push(interests)) = fresh;
    file_changed(process->kernel, watcher);
    return 0;
}

static int collect(struct process *process, int epoll, uint64_t event, int most)
{
    const struct file *watcher = descriptor_file(process, epoll);
    interest_list *interests = interests_of(watcher);
    if (!interests || most <= 0)
        return watcher ? -EINVAL : -EBADF;

    int count = 0;
    for (size_t i = 0; i + count < interests->count && count < most;) {
        struct interest interest = interests->items[i];
        uint32_t events = ready_events(process, &interest);
        if (!events) {
            i++;
            continue;
        }
        if (guest_put(process, event, &events) ||
            guest_put(process, data_address(process, event), &interest.data))
            return count ? count : -EFAULT;
        event += process->kernel->abi->epoll_event_size;
        count++;

        /* To the back, so that a busy file cannot starve the others. */
        interest.changes_reported = interest.file->changes;
        interest.events = interest.events & EPOLLONESHOT ? 0 : interest.events;
        array_remove(interests, &interests->items[i]);
        *array_push(interests) = interest;
    }
    return count ? count : files_await(process);
}

int64_t sys_epoll_pwait(struct process *process, int epoll, uint64_t events, int most, int milliseconds,
                        uint64_t mask, uint64_t mask_size)
{
    call_set_milliseconds(process, milliseconds);
    int failure = signals_borrow_mask(process, mask, mask_size);
    return failure ? failure : collect(process, epoll, events, most);
}

int64_t sys_epoll_wait(struct process *process, int epoll, uint64_t events, int most, int milliseconds)
{
    return sys_epoll_pwait(process, epoll, events, most, milliseconds, 0, 0);
}

int64_t sys_epoll_pwait2(struct process *process, int epoll, uint64_t events, int most, uint64_t timeout,
                         uint64_t mask, uint64_t mask_size)
{
    int failure = call_read_timeout(process, timeout);
    return failure ? failure : sys_epoll_pwait(process, epoll, events, most, -1, mask, mask_size);
}
