/* Address spaces as wholes: making, copying, entering and ending them. */
#include <sys/mman.h>
#include <unistd.h>

#include "base/hash.h"
#include "linux/internal.h"

/* Where Linux puts them when it does not randomise. */
#define IMAGE_BASE UINT64_C(0x555555554000)
#define STACK_TOP (SPACE_END - GUEST_PAGE)

static struct memory *add(struct kernel *kernel, struct memory content)
{
    struct memories *memories = &kernel->memories;
    struct memory *memory = NEW(struct memory);
    *memory = content;
    memory->kernel = kernel;
    memory->references = 1;
    for (memory->number = 0;
         memory->number < memories->by_number.count && memories->by_number.items[memory->number];)
        memory->number++;
    array_extend(&memories->by_number, memory->number + 1);
    return memories->by_number.items[memory->number] = memory;
}

struct memory *memory_open(struct kernel *kernel)
{
    enum { PAGES_OF_SHIFT = 4096, STACK_ALIGNMENT = 16, GAP_BELOW_STACK = 2 * HUGE_PAGE };
    struct memory memory = {
        .space = space_open(),
        .image_base = IMAGE_BASE,
        .mappings_top = SPACE_END - MAX_STACK_SIZE - GAP_BELOW_STACK,
        .stack_bottom = STACK_TOP,
        .stack_top = STACK_TOP,
    };
    uint64_t seed = kernel->config.layout;
    if (seed) {
        memory.image_base += random_next(&seed) % PAGES_OF_SHIFT * GUEST_PAGE;
        memory.mappings_top -= random_next(&seed) % PAGES_OF_SHIFT * GUEST_PAGE;
        memory.break_gap = random_next(&seed) % PAGES_OF_SHIFT * GUEST_PAGE;
        memory.stack_gap = random_next(&seed) % PAGES_OF_SHIFT * STACK_ALIGNMENT;
    }
    return add(kernel, memory);
}

struct memory *memory_copy(const struct memory *memory)
{
    struct kernel *kernel = memory->kernel;
    struct space *space = space_copy(memory->space);
    if (!space)
        return NULL;
    struct memory *copy = add(kernel, *memory);
    copy->space = space;
    copy->locked = (range_list){0};
    copy->future_locks = 0;
    copy->executable_name = text_copy(memory->executable_name);
    copy->executable_host_path = text_copy(memory->executable_host_path);
    engine_copy_watches(kernel->engine, space);
    kernel_emit(kernel, RECORD_SPACE_COPY, (struct trace_event){.value = copy->number});
    kernel_work_emit(kernel, WORK_FORK, 0, 0);
    return copy;
}

struct memory *memory_hold(struct memory *memory)
{
    memory->references++;
    return memory;
}

void memory_release(struct memory *memory)
{
    if (!memory || --memory->references)
        return;
    struct kernel *kernel = memory->kernel;
    if (kernel->engine) {
        engine_leave(kernel->engine, memory->space);
        kernel_emit(kernel, RECORD_SPACE_END, (struct trace_event){.value = memory->number});
    }
    kernel->memories.by_number.items[memory->number] = NULL;
    space_close(memory->space);
    free(memory->locked.items);
    free(memory->executable_name);
    free(memory->executable_host_path);
    free(memory);
}

void memory_enter(struct memory *memory)
{
    struct kernel *kernel = memory->kernel;
    struct memory *last = kernel->entered;
    if (memory == last)
        return;
    kernel->entered = memory_hold(memory);
    engine_enter(kernel->engine, memory->space);
    kernel_emit(kernel, RECORD_SPACE, (struct trace_event){.value = memory->number});
    memory_release(last);
}

struct residence memory_residence(const struct memory *memory, uint64_t start, uint64_t end)
{
    const struct platform_config *config = &memory->kernel->config;
    return config->read_residence(config->context, memory->number, start, end);
}

int memory_create_file(struct kernel *kernel, uint64_t size)
{
    int descriptor = memfd_create("shared", MFD_CLOEXEC);
    if (descriptor < 0 || ftruncate(descriptor, size) != 0) {
        close(descriptor);
        return kernel_refuse(kernel, "shared memory past the host's limits", -ENOMEM);
    }
    inode_made(kernel, descriptor, "", ACCESSPERMS);
    return descriptor;
}

static void cut_file(struct space *space, const struct stat *file, uint64_t size)
{
    for (const struct mapping *next = space_next(space, 0); next;) {
        struct mapping tail = *next;
        uint64_t left = size - MIN(size, tail.offset);
        if (mapped_file_is(tail.file, file->st_dev, file->st_ino) && !tail.past_file &&
            left < tail.end - tail.start) {
            tail.start += left;
            tail.offset += left;
            space_map(space, tail);
        }
        next = space_next(space, tail.end);
    }
}

void memory_cut_file(struct kernel *kernel, int descriptor, uint64_t size)
{
    struct stat file;
    if (fstat(descriptor, &file) != 0)
        return;
    array_each(memory, &kernel->memories.by_number)
        if (*memory)
            cut_file((*memory)->space, &file, align_up(size, GUEST_PAGE));
}

void memory_set_locked(struct memory *memory, uint64_t start, uint64_t end, bool locked)
{
    if (start < end && (locked || memory->locked.count))
        ranges_assign(&memory->locked, (struct owned_range){start, end, locked});
}

uint64_t memory_locked(const struct memory *memory, uint64_t start, uint64_t end)
{
    uint64_t bytes = 0;
    array_each(range, &memory->locked)
        if (range->owner && range->start < end && start < range->end)
            bytes += MIN(range->end, end) - MAX(range->start, start);
    return bytes;
}
