/* Tables of descriptors. */
#include <fcntl.h>
#include <unistd.h>

#include "linux/handlers.h"

int64_t sys_close(struct process *process, int descriptor)
{
    struct file *file = descriptor_file(process, descriptor);
    if (!file)
        return -EBADF;
    process->descriptors->table.items[descriptor] = (struct descriptor){0};
    locks_release(process->kernel, process->descriptors, file);
    file_release(process, file);
    return 0;
}

static bool is_allowed(const struct process *process, int descriptor)
{
    return (unsigned)descriptor < process->limits[RLIMIT_NOFILE].rlim_cur;
}

static int install(struct process *process, struct file *file, int descriptor, int flags)
{
    file->references++;
    sys_close(process, descriptor);
    array_extend(&process->descriptors->table, descriptor + 1);
    process->descriptors->table.items[descriptor] = (struct descriptor){file, flags & O_CLOEXEC};
    return descriptor;
}

int descriptor_add_from(struct process *process, struct file *file, int lowest, int flags)
{
    while (descriptor_file(process, lowest))
        lowest++;
    if (is_allowed(process, lowest))
        return install(process, file, lowest, flags);
    file_discard(process, file);
    return -EMFILE;
}

int descriptor_add(struct process *process, struct file *file, int flags)
{
    return descriptor_add_from(process, file, 0, flags);
}

int descriptors_add_pair(struct process *process, struct file *first, struct file *second, int flags,
                         uint64_t address)
{
    int descriptors[2];
    descriptors[0] = descriptor_add(process, first, flags);
    descriptors[1] = descriptor_add(process, second, flags);
    int failure = descriptors[1] < 0 ? descriptors[1] : guest_put(process, address, &descriptors);
    if (failure) {
        sys_close(process, descriptors[0]);
        sys_close(process, descriptors[1]);
    }
    return failure;
}

struct descriptors *descriptors_hold(struct descriptors *descriptors)
{
    descriptors->references++;
    return descriptors;
}

struct descriptors *descriptors_copy(const struct descriptors *descriptors)
{
    struct descriptors *copy = NEW(struct descriptors);
    for (size_t i = 0; descriptors && i < descriptors->table.count; i++) {
        struct descriptor entry = *array_push(&copy->table) = descriptors->table.items[i];
        if (entry.file)
            entry.file->references++;
    }
    return descriptors_hold(copy);
}

void descriptors_release(struct process *process)
{
    struct descriptors *descriptors = process->descriptors;
    if (descriptors && --descriptors->references == 0) {
        sys_close_range(process, 0, MAX_DESCRIPTORS, 0);
        free(descriptors->table.items);
        free(descriptors);
    }
    process->descriptors = NULL;
}

void descriptors_unshare(struct process *process)
{
    if (process->descriptors->references > 1) {
        process->descriptors->references--;
        process->descriptors = descriptors_copy(process->descriptors);
    }
}

void descriptors_close_on_exec(struct process *process)
{
    descriptors_unshare(process);
    for (size_t descriptor = 0; descriptor < process->descriptors->table.count; descriptor++)
        if (process->descriptors->table.items[descriptor].close_on_exec)
            sys_close(process, descriptor);
}

int64_t sys_close_range(struct process *process, int first, int last, int flags)
{
    if ((unsigned)first > (unsigned)last || flags & ~(CLOSE_RANGE_CLOEXEC | CLOSE_RANGE_UNSHARE))
        return -EINVAL;
    if (flags & CLOSE_RANGE_UNSHARE)
        descriptors_unshare(process);
    for (unsigned descriptor = first;
         descriptor <= (unsigned)last && descriptor < process->descriptors->table.count; descriptor++) {
        if (flags & CLOSE_RANGE_CLOEXEC)
            process->descriptors->table.items[descriptor].close_on_exec = true;
        else
            sys_close(process, descriptor);
    }
    return 0;
}

int64_t sys_dup(struct process *process, int descriptor)
{
    struct file *file = descriptor_file(process, descriptor);
    return file ? descriptor_add(process, file, 0) : -EBADF;
}

int64_t sys_dup3(struct process *process, int descriptor, int copy, int flags)
{
    struct file *file = descriptor_file(process, descriptor);
    if (descriptor == copy || flags & ~O_CLOEXEC)
        return -EINVAL;
    return file && is_allowed(process, copy) ? install(process, file, copy, flags) : -EBADF;
}

int64_t sys_dup2(struct process *process, int descriptor, int copy)
{
    if (descriptor == copy)
        return descriptor_file(process, descriptor) ? copy : -EBADF;
    return sys_dup3(process, descriptor, copy, 0);
}
