#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/hash.h"
#include "linux/internal.h"

/* Where Linux puts them when it does not randomise. */
#define IMAGE_BASE UINT64_C(0x555555554000)
#define STACK_TOP (SPACE_END - GUEST_PAGE)

/* Of memory that can be touched. Without a limit of our own, the host's would show. */
#define MAX_USABLE (UINT64_C(256) << 30)

static void emit(struct process *process, enum record_kind kind, uint64_t start, uint64_t end, uint64_t value)
{
    trace_emit(process->config.trace, kind,
               (struct trace_event){.address = start, .length = end - start, .value = value});
}

void memory_reset(struct process *process)
{
    enum { PAGES_OF_SHIFT = 4096, STACK_ALIGNMENT = 16, GAP_BELOW_STACK = 2 * HUGE_PAGE };
    struct memory *memory = &process->memory;
    space_unmap(process->space, 0, SPACE_END);
    memory_close(memory);
    *memory = (struct memory){
        .image_base = IMAGE_BASE,
        .mappings_top = SPACE_END - MAX_STACK_SIZE - GAP_BELOW_STACK,
        .stack_bottom = STACK_TOP,
        .stack_top = STACK_TOP,
    };

    uint64_t seed = process->config.layout;
    if (!seed)
        return;
    memory->image_base += random_next(&seed) % PAGES_OF_SHIFT * GUEST_PAGE;
    memory->mappings_top -= random_next(&seed) % PAGES_OF_SHIFT * GUEST_PAGE;
    memory->break_gap = random_next(&seed) % PAGES_OF_SHIFT * GUEST_PAGE;
    memory->stack_gap = random_next(&seed) % PAGES_OF_SHIFT * STACK_ALIGNMENT;
}

void memory_close(struct memory *memory)
{
    mapped_files_close(&memory->files);
}

/* Calls code_mapped for each part of a file in the range that has the given right to execute. */
static void announce_code(struct process *process, uint64_t start, uint64_t end, int executable)
{
    const struct mapping *mapping;
    for (uint64_t at = start;
         at < end && (mapping = space_next(process->space, at)) && mapping->start < end;) {
        struct code_mapping code = {.start = MAX(at, mapping->start), .end = MIN(end, mapping->end)};
        at = mapping->end;
        if (!process->config.code_mapped || !mapping->from_file ||
            (mapping->protection & PROT_EXEC) != executable)
            continue;
        char *host_path = path_of_host_descriptor(mapping->file);
        code.host_path = host_path;
        code.guest_path = mapping->name;
        code.offset = mapping->offset + (code.start - mapping->start);
        process->config.code_mapped(process->config.context, process->engine, &code);
        free(host_path);
    }
}

static bool is_usable(const struct mapping *mapping)
{
    return mapping->protection && !mapping->only_reserved;
}

static uint64_t usable_in(const struct process *process, uint64_t start, uint64_t end)
{
    uint64_t bytes = 0;
    for (const struct mapping *mapping = space_next(process->space, start); mapping && mapping->start < end;
         mapping = space_next(process->space, mapping->end))
        if (is_usable(mapping))
            bytes += MIN(end, mapping->end) - MAX(start, mapping->start);
    return bytes;
}

static bool is_data(const struct process *process, const struct mapping *mapping)
{
    return mapping->protection & PROT_WRITE && !mapping->shared &&
           mapping->start < process->memory.stack_bottom;
}

static bool exceeds_data_limit(const struct process *process, const struct mapping *wanted)
{
    uint64_t limit = process->limits[RLIMIT_DATA].rlim_cur, bytes = wanted->end - wanted->start;
    if (limit == RLIM_INFINITY || !is_data(process, wanted))
        return false;
    for (const struct mapping *mapping = space_next(process->space, 0); mapping;
         mapping = space_next(process->space, mapping->end)) {
        uint64_t from = MAX(mapping->start, wanted->start),
                 replaced = MAX(MIN(mapping->end, wanted->end), from) - from;
        bytes += is_data(process, mapping) ? mapping->end - mapping->start - replaced : 0;
    }
    return bytes > limit;
}

/* Whether the range may become as wanted. */
static int check_room(struct process *process, const struct mapping *wanted)
{
    uint64_t usable = process->memory.usable - usable_in(process, wanted->start, wanted->end) +
                      (is_usable(wanted) ? wanted->end - wanted->start : 0);
    bool grows = usable > process->memory.usable;
    if (space_mapping_count(process->space) >= MAX_MAPPINGS ||
        (grows && usable > process->limits[RLIMIT_AS].rlim_cur) || exceeds_data_limit(process, wanted))
        return -ENOMEM;
    return usable > MAX_USABLE ? process_refuse(process, "more than 256 GiB of memory", -ENOMEM) : 0;
}

static void recount(struct process *process, uint64_t start, uint64_t end, uint64_t usable_before)
{
    struct memory *memory = &process->memory;
    memory->usable += usable_in(process, start, end) - usable_before;
    memory->most_usable = MAX(memory->most_usable, memory->usable);
}

int memory_map(struct process *process, struct mapping mapping, int descriptor, enum map_purpose purpose)
{
    int failure = check_room(process, &mapping);
    if (failure)
        return failure;
    if (descriptor >= 0 &&
        (mapping.file = mapped_files_hold(&process->memory.files, process->space, descriptor)) < 0)
        return mapping.file;
    bool replaces = !space_is_free(process->space, mapping.start, mapping.end);
    uint64_t usable_before = usable_in(process, mapping.start, mapping.end);
    failure = space_map(process->space, mapping, descriptor);
    recount(process, mapping.start, mapping.end, usable_before);
    if (failure)
        return failure;

    if (replaces)
        emit(process, RECORD_UNMAP, mapping.start, mapping.end, 0);
    emit(process, RECORD_MAP, mapping.start, mapping.end, purpose);
    if (descriptor >= 0)
        announce_code(process, mapping.start, mapping.end, PROT_EXEC);
    return 0;
}

void memory_unmap(struct process *process, uint64_t start, uint64_t end)
{
    if (start >= end || space_is_free(process->space, start, end))
        return;
    process->memory.usable -= usable_in(process, start, end);
    space_unmap(process->space, start, end);
    emit(process, RECORD_UNMAP, start, end, 0);
}

void memory_discard(struct process *process, uint64_t start, uint64_t end)
{
    space_discard(process->space, start, end);
    emit(process, RECORD_DISCARD, start, end, 0);
}

int memory_protect(struct process *process, uint64_t start, uint64_t end, int protection)
{
    if (!memory_is_mapped(process, start, end))
        return -ENOMEM;
    struct mapping wanted = *space_next(process->space, start);
    wanted.start = start;
    wanted.end = end;
    wanted.protection = protection;
    int failure = check_room(process, &wanted);
    if (failure)
        return failure;
    if (protection & PROT_EXEC)
        announce_code(process, start, end, 0);
    uint64_t usable_before = usable_in(process, start, end);
    failure = space_protect(process->space, start, end, protection);
    recount(process, start, end, usable_before);
    return failure;
}

static enum map_purpose purpose_of(const struct mapping *mapping)
{
    return mapping->from_file ? MAP_FOR_FILE : MAP_FOR_DATA;
}

int memory_move(struct process *process, uint64_t start, uint64_t end, uint64_t destination)
{
    uint64_t destination_end = destination + (end - start);
    enum map_purpose purpose = purpose_of(space_next(process->space, start));
    memory_unmap(process, destination, destination_end);
    int failure = space_move(process->space, start, end, destination);
    if (failure)
        return failure;
    emit(process, RECORD_MAP, destination, destination_end, purpose);
    emit(process, RECORD_MOVE, start, end, destination);
    emit(process, RECORD_UNMAP, start, end, 0);
    announce_code(process, destination, destination_end, PROT_EXEC);
    return 0;
}

int memory_extend(struct process *process, struct mapping mapping, uint64_t length)
{
    mapping.offset += mapping.from_file ? mapping.end - mapping.start : 0;
    mapping.start = mapping.end;
    mapping.end += length;
    if (!mapping.from_file)
        return memory_map(process, mapping, -1, MAP_FOR_DATA);

    int access = mapping.shared && !mapping.read_only ? O_RDWR : O_RDONLY;
    int descriptor = reopen_host_file(mapping.file, access);
    if (descriptor < 0)
        return -ENOMEM;
    int failure = memory_map(process, mapping, descriptor, MAP_FOR_FILE);
    close(descriptor);
    return failure;
}

void memory_cut_file(struct process *process, int descriptor, uint64_t size)
{
    int file = mapped_files_find(&process->memory.files, descriptor);
    const struct mapping *next = file >= 0 ? space_next(process->space, 0) : NULL;
    while (next) {
        struct mapping kept = *next;
        uint64_t end = next->end,
                 left = align_up(size, GUEST_PAGE) - MIN(align_up(size, GUEST_PAGE), kept.offset);
        if (kept.from_file && !kept.past_file && kept.file == file && left < end - kept.start) {
            kept.end = kept.start + left;
            memory_extend(process, kept, end - kept.end);
        }
        next = space_next(process->space, end);
    }
}

void memory_use_huge_pages(struct process *process, uint64_t start, uint64_t end, bool huge)
{
    emit(process, RECORD_HUGE_PAGES, start, end, huge);
}

uint64_t memory_find_room(const struct process *process, uint64_t length, uint64_t alignment)
{
    uint64_t padded = length + alignment - GUEST_PAGE;
    return align_up(space_find_free(process->space, padded, LOWEST_ADDRESS, process->memory.mappings_top),
                    alignment);
}

bool memory_is_mapped(const struct process *process, uint64_t start, uint64_t end)
{
    while (start < end) {
        const struct mapping *mapping = space_next(process->space, start);
        if (!mapping || mapping->start > start)
            return false;
        start = mapping->end;
    }
    return true;
}

void memory_grow_stack(struct process *process)
{
    struct memory *memory = &process->memory;
    uint64_t size = MIN(MAX(process->limits[RLIMIT_STACK].rlim_cur, DEFAULT_STACK_SIZE), MAX_STACK_SIZE);
    struct mapping more = {
        .start = memory->stack_top - align_down(size, GUEST_PAGE),
        .end = memory->stack_bottom,
        .protection = memory->stack_protection,
        .name = "[stack]",
    };
    if (more.start < more.end && space_is_free(process->space, more.start, more.end) &&
        memory_map(process, more, -1, MAP_FOR_STACK) == 0)
        memory->stack_bottom = more.start;
}
