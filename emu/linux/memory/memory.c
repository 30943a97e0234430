#include <sys/mman.h>

#include "linux/internal.h"

/* Of memory that can be touched. Without a limit of our own, the host's would show. */
#define MAX_USABLE (UINT64_C(256) << 30)

static void emit(struct process *process, enum record_kind kind, uint64_t start, uint64_t end, uint64_t value)
{
    kernel_emit(process->kernel, kind,
                (struct trace_event){.address = start, .length = end - start, .value = value});
}

static void emit_map(struct process *process, const struct mapping *mapping, enum map_purpose purpose)
{
    const struct mapped_file *file = mapping->file;
    uint64_t source =
        file ? inode_identity(process->kernel, file->device, file->inode) + mapping->start - mapping->offset
             : 0;
    kernel_emit(process->kernel, RECORD_MAP,
                (struct trace_event){mapping->start, mapping->end - mapping->start,
                                     mapping->shared ? MAP_FOR_SHARING : purpose, .other = source});
}

/* Calls code_mapped for each part of a file in the range that has the given right to execute. */
static void announce_code(struct process *process, uint64_t start, uint64_t end, int executable)
{
    const struct mapping *mapping;
    for (uint64_t at = start;
         at < end && (mapping = space_next(process->memory->space, at)) && mapping->start < end;) {
        struct code_mapping code = {.start = MAX(at, mapping->start), .end = MIN(end, mapping->end)};
        at = mapping->end;
        if (!process->kernel->config.code_mapped || !mapping->file ||
            (mapping->protection & PROT_EXEC) != executable)
            continue;
        char *host_path = path_of_host_descriptor(mapping->file->descriptor);
        code.host_path = host_path;
        code.guest_path = mapping->name;
        code.offset = mapping->offset + (code.start - mapping->start);
        process->kernel->config.code_mapped(process->kernel->config.context,
                                            engine_processor(process->kernel->engine), &code);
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
    for (const struct mapping *mapping = space_next(process->memory->space, start);
         mapping && mapping->start < end; mapping = space_next(process->memory->space, mapping->end))
        if (is_usable(mapping))
            bytes += MIN(end, mapping->end) - MAX(start, mapping->start);
    return bytes;
}

static bool is_data(const struct process *process, const struct mapping *mapping)
{
    return mapping->protection & PROT_WRITE && !mapping->shared &&
           mapping->start < process->memory->stack_bottom;
}

static bool exceeds_data_limit(const struct process *process, const struct mapping *wanted)
{
    uint64_t limit = process->limits[RLIMIT_DATA].rlim_cur, bytes = wanted->end - wanted->start;
    if (limit == RLIM_INFINITY || !is_data(process, wanted))
        return false;
    space_each(mapping, process->memory->space) {
        uint64_t from = MAX(mapping->start, wanted->start),
                 replaced = MAX(MIN(mapping->end, wanted->end), from) - from;
        bytes += is_data(process, mapping) ? mapping->end - mapping->start - replaced : 0;
    }
    return bytes > limit;
}

/* Whether the range may become as wanted. */
static int check_room(struct process *process, const struct mapping *wanted)
{
    uint64_t usable = process->memory->usable - usable_in(process, wanted->start, wanted->end) +
                      (is_usable(wanted) ? wanted->end - wanted->start : 0);
    bool grows = usable > process->memory->usable;
    if (space_mapping_count(process->memory->space) >= MAX_MAPPINGS ||
        (grows && usable > process->limits[RLIMIT_AS].rlim_cur) || exceeds_data_limit(process, wanted))
        return -ENOMEM;
    return usable > MAX_USABLE ? kernel_refuse(process->kernel, "more than 256 GiB of memory", -ENOMEM) : 0;
}

static void recount(struct process *process, uint64_t start, uint64_t end, uint64_t usable_before)
{
    struct memory *memory = process->memory;
    memory->usable += usable_in(process, start, end) - usable_before;
    memory->most_usable = MAX(memory->most_usable, memory->usable);
}

int memory_map(struct process *process, struct mapping mapping, enum map_purpose purpose)
{
    int failure = check_room(process, &mapping);
    if (failure)
        return failure;
    mapping.is_stack |= purpose == MAP_FOR_STACK;
    bool replaces = !space_is_free(process->memory->space, mapping.start, mapping.end);
    uint64_t usable_before = usable_in(process, mapping.start, mapping.end);
    failure = space_map(process->memory->space, mapping);
    recount(process, mapping.start, mapping.end, usable_before);
    if (failure)
        return failure;

    if (replaces)
        emit(process, RECORD_UNMAP, mapping.start, mapping.end, 0);
    emit_map(process, &mapping, purpose);
    if (mapping.file)
        announce_code(process, mapping.start, mapping.end, PROT_EXEC);
    return 0;
}

int memory_map_file(struct process *process, struct mapping mapping, int descriptor, enum map_purpose purpose)
{
    int failure = mapped_file_open(&process->kernel->memories.files, descriptor, &mapping.file);
    if (failure)
        return failure;
    mapping.version = inode_version(process->kernel, mapping.file->device, mapping.file->inode);
    failure = memory_map(process, mapping, purpose);
    mapped_file_release(mapping.file);
    return failure;
}

void memory_unmap(struct process *process, uint64_t start, uint64_t end)
{
    if (start >= end || space_is_free(process->memory->space, start, end))
        return;
    process->memory->usable -= usable_in(process, start, end);
    memory_set_locked(process->memory, start, end, false);
    space_unmap(process->memory->space, start, end);
    emit(process, RECORD_UNMAP, start, end, 0);
}

void memory_discard(struct process *process, uint64_t start, uint64_t end)
{
    space_discard(process->memory->space, start, end);
    emit(process, RECORD_DISCARD, start, end, 0);
}

int memory_protect(struct process *process, uint64_t start, uint64_t end, int protection)
{
    if (!memory_is_mapped(process, start, end))
        return -ENOMEM;
    struct mapping wanted = *space_next(process->memory->space, start);
    wanted.start = start;
    wanted.end = end;
    wanted.protection = protection;
    int failure = check_room(process, &wanted);
    if (failure)
        return failure;
    if (protection & PROT_EXEC)
        announce_code(process, start, end, 0);
    uint64_t usable_before = usable_in(process, start, end);
    failure = space_protect(process->memory->space, start, end, protection);
    recount(process, start, end, usable_before);
    return failure;
}

static enum map_purpose purpose_of(const struct mapping *mapping)
{
    return mapping->file ? MAP_FOR_FILE : MAP_FOR_DATA;
}

int memory_move(struct process *process, uint64_t start, uint64_t end, uint64_t destination)
{
    uint64_t destination_end = destination + (end - start);
    struct mapping moved = *space_next(process->memory->space, start);
    moved.offset += start - moved.start;
    moved.start = destination;
    moved.end = destination_end;
    memory_unmap(process, destination, destination_end);
    int failure = space_move(process->memory->space, start, end, destination);
    if (failure)
        return failure;
    emit_map(process, &moved, purpose_of(&moved));
    emit(process, RECORD_MOVE, start, end, destination);
    emit(process, RECORD_UNMAP, start, end, 0);
    announce_code(process, destination, destination_end, PROT_EXEC);
    return 0;
}

int memory_extend(struct process *process, struct mapping mapping, uint64_t length)
{
    mapping.offset += mapping.file ? mapping.end - mapping.start : 0;
    mapping.start = mapping.end;
    mapping.end += length;
    return memory_map(process, mapping, purpose_of(&mapping));
}

void memory_use_huge_pages(struct process *process, uint64_t start, uint64_t end, bool huge)
{
    emit(process, RECORD_HUGE_PAGES, start, end, huge);
}

uint64_t memory_find_room(const struct process *process, uint64_t length, uint64_t alignment)
{
    uint64_t padded = length + alignment - GUEST_PAGE;
    return align_up(
        space_find_free(process->memory->space, padded, LOWEST_ADDRESS, process->memory->mappings_top),
        alignment);
}

bool memory_is_mapped(const struct process *process, uint64_t start, uint64_t end)
{
    while (start < end) {
        const struct mapping *mapping = space_next(process->memory->space, start);
        if (!mapping || mapping->start > start)
            return false;
        start = mapping->end;
    }
    return true;
}

void memory_grow_stack(struct process *process)
{
    struct memory *memory = process->memory;
    uint64_t size = MIN(MAX(process->limits[RLIMIT_STACK].rlim_cur, DEFAULT_STACK_SIZE), MAX_STACK_SIZE);
    struct mapping more = {
        .start = memory->stack_top - align_down(size, GUEST_PAGE),
        .end = memory->stack_bottom,
        .protection = memory->stack_protection,
        .name = "[stack]",
    };
    if (more.start < more.end && space_is_free(process->memory->space, more.start, more.end) &&
        memory_map(process, more, MAP_FOR_STACK) == 0)
        memory->stack_bottom = more.start;
}
