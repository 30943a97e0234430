#include "engine/space.h"

#include <errno.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>

#include "base/names.h"
#include "engine/arenas.h"

struct space {
    /* Highest first, since new mappings mostly go below the others. Indexes count from the lowest. */
    ARRAY(struct mapping) entries;
    /* The last search for room found no gap of `length` from `found` up to `high`. */
    struct {
        uint64_t length, found, high;
    } searched;
    bool may_pass_files; /* Some mapping may be `past_file`. */
    struct arenas arenas;
    struct names names;
    space_observer *changing;
    void *context;
};

struct space *space_open(void)
{
    return NEW(struct space);
}

void space_close(struct space *space)
{
    if (!space)
        return;
    array_each(mapping, &space->entries)
        mapped_file_release(mapping->file);
    arenas_close(&space->arenas);
    names_clear(&space->names);
    free(space->entries.items);
    free(space);
}

void space_observe(struct space *space, space_observer *changing, void *context)
{
    space->changing = changing;
    space->context = context;
}

static void announce(struct space *space, uint64_t start, uint64_t end, bool replaced)
{
    if (space->changing)
        space->changing(space->context, start, end, replaced);
}

static struct mapping *entry_at(const struct space *space, size_t index)
{
    return &space->entries.items[space->entries.count - 1 - index];
}

static struct mapping *mapping_at(const struct space *space, size_t index)
{
    return index < space->entries.count ? entry_at(space, index) : NULL;
}

/* The index of the first mapping that ends above `address`. */
static size_t search(const struct space *space, uint64_t address)
{
    size_t low = 0, high = space->entries.count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (entry_at(space, middle)->end > address)
            high = middle;
        else
            low = middle + 1;
    }
    return low;
}

static void insert(struct space *space, size_t index, struct mapping mapping)
{
    array_extend(&space->entries, space->entries.count + 1);
    struct mapping *slot = entry_at(space, index);
    memmove(slot + 1, slot, index * sizeof mapping);
    *slot = mapping;
    mapped_file_hold(mapping.file);
    space->may_pass_files |= mapping.past_file;
}

static void erase(struct space *space, size_t first, size_t end)
{
    if (first == end)
        return;
    for (size_t i = first; i < end; i++)
        mapped_file_release(entry_at(space, i)->file);
    memmove(entry_at(space, end - 1), entry_at(space, first) + 1, first * sizeof(struct mapping));
    space->entries.count -= end - first;
}

/* Makes `address` a border between mappings, and returns the index of the first one above it. */
static size_t split(struct space *space, uint64_t address)
{
    size_t index = search(space, address);
    struct mapping *lower = mapping_at(space, index);
    if (!lower || lower->start >= address)
        return index;
    struct mapping upper = *lower;
    upper.offset += lower->file ? address - lower->start : 0;
    upper.start = lower->end = address;
    insert(space, index + 1, upper);
    return index + 1;
}

/* Each thread's stack stays a mapping of its own. */
static bool continues(const struct mapping *lower, const struct mapping *upper)
{
    return lower->end == upper->start && lower->protection == upper->protection &&
           lower->name == upper->name && lower->file == upper->file && lower->version == upper->version &&
           lower->shared == upper->shared && lower->only_reserved == upper->only_reserved &&
           lower->inheritance == upper->inheritance &&
           (lower->name || !(lower->is_stack || upper->is_stack)) && !lower->past_file && !upper->past_file &&
           (!lower->file || upper->offset - lower->offset == lower->end - lower->start);
}

/* Joins like neighbours in and around the range. */
static void merge(struct space *space, uint64_t start, uint64_t end)
{
    size_t index = MAX(search(space, start), 1);
    for (struct mapping *upper; (upper = mapping_at(space, index)) && upper->start <= end;) {
        struct mapping *lower = mapping_at(space, index - 1);
        if (continues(lower, upper)) {
            lower->end = upper->end;
            erase(space, index, index + 1);
        } else {
            index++;
        }
    }
}

void space_unmap(struct space *space, uint64_t start, uint64_t end)
{
    announce(space, start, end, true);
    size_t first = split(space, start), last = split(space, end);
    for (size_t i = first; i < last; i++)
        arenas_reset(&space->arenas, mapping_at(space, i)->start, mapping_at(space, i)->end);
    if (first < last)
        space->searched.high = 0;
    erase(space, first, last);
}

/* Where the file's pages end within `mapping`. */
static uint64_t end_of_file(const struct mapping *mapping)
{
    struct stat file;
    if (fstat(mapping->file->descriptor, &file) != 0 || !S_ISREG(file.st_mode))
        return mapping->end;
    uint64_t size = align_up(file.st_size, GUEST_PAGE);
    return mapping->start + MIN(size - MIN(size, mapping->offset), mapping->end - mapping->start);
}

static bool is_read_only(const struct mapping *mapping)
{
    return mapping->shared && !mapping->file->is_writable;
}

/* A private view follows the file just as well until it is written, and the engine can patch it. */
static int show_file(struct space *space, const struct mapping *mapping, uint64_t end)
{
    return arenas_map_file(&space->arenas, mapping->start, end, mapping->file->descriptor, mapping->offset,
                           mapping->shared && !is_read_only(mapping));
}

/* Backs the `past_file` mapping at `index` with as much of the file as there is. */
static int attach_file(struct space *space, size_t index)
{
    struct mapping mapping = *mapping_at(space, index);
    uint64_t end = end_of_file(&mapping);
    if (end == mapping.start)
        return 0;
    announce(space, mapping.start, end, false);
    int result = show_file(space, &mapping, end);
    if (result == 0) {
        split(space, end);
        mapping_at(space, index)->past_file = false;
    }
    return result;
}

static const char *keep_name(struct space *space, const char *name)
{
    return name ? names_intern(&space->names, name)->text : NULL;
}

int space_map(struct space *space, struct mapping mapping)
{
    assert(mapping.start < mapping.end && mapping.end <= SPACE_END && (mapping.file || !mapping.shared));
    if (is_read_only(&mapping) && mapping.protection & PROT_WRITE)
        return -EACCES;
    mapping.name = keep_name(space, mapping.name);
    mapping.past_file =
        mapped_file_hold(mapping.file); /* What it replaces may have the only other reference. */
    space_unmap(space, mapping.start, mapping.end);
    size_t index = search(space, mapping.start);
    insert(space, index, mapping);
    mapped_file_release(mapping.file);

    int result = mapping.file ? attach_file(space, index) : 0;
    if (result == 0)
        merge(space, mapping.start, mapping.end);
    else
        erase(space, index, index + 1);
    return result;
}

void space_refresh(struct space *space)
{
    if (!space->may_pass_files)
        return;
    space->may_pass_files = false;
    for (size_t i = 0; i < space->entries.count; i++) {
        if (mapping_at(space, i)->past_file) {
            attach_file(space, i);
            space->may_pass_files = true;
        }
    }
}

int space_protect(struct space *space, uint64_t start, uint64_t end, int protection)
{
    for (uint64_t at = start; at < end;) {
        const struct mapping *mapping = space_next(space, at);
        if (!mapping || mapping->start > at)
            return -ENOMEM;
        if (is_read_only(mapping) && protection & PROT_WRITE)
            return -EACCES;
        at = mapping->end;
    }
    announce(space, start, end, false);
    size_t first = split(space, start), last = split(space, end);
    for (size_t i = first; i < last; i++)
        mapping_at(space, i)->protection = protection;
    merge(space, start, end);
    return 0;
}

void space_set_inheritance(struct space *space, uint64_t start, uint64_t end, enum inheritance inheritance)
{
    size_t first = split(space, start), last = split(space, end);
    for (size_t i = first; i < last; i++)
        mapping_at(space, i)->inheritance = inheritance;
    merge(space, start, end);
}

/* Puts the like of a mapping of `source` in a free range of `space`, which may be the same. */
static int duplicate(struct space *space, uint64_t destination, const struct space *source,
                     struct mapping mapping, bool with_changes)
{
    struct mapping copy = mapping;
    copy.start = destination;
    copy.end = destination + (mapping.end - mapping.start);
    copy.name = keep_name(space, mapping.name);
    int result = copy.file && !copy.past_file ? show_file(space, &copy, copy.end) : 0;
    if (result != 0)
        return result;
    insert(space, search(space, copy.start), copy);
    if (with_changes && !mapping.shared && !mapping.past_file)
        arenas_copy_changes(&space->arenas, destination, &source->arenas, mapping.start, mapping.end,
                            !mapping.file);
    return 0;
}

struct space *space_copy(const struct space *space)
{
    struct space *copy = space_open();
    array_each(mapping, &space->entries) {
        if (mapping->inheritance != INHERIT_NOTHING &&
            duplicate(copy, mapping->start, space, *mapping, mapping->inheritance == INHERIT_CONTENT) != 0) {
            space_close(copy);
            return NULL;
        }
    }
    return copy;
}

int space_move(struct space *space, uint64_t start, uint64_t end, uint64_t destination)
{
    uint64_t shift = destination - start;
    space_unmap(space, destination, end + shift);
    split(space, start);
    split(space, end);
    for (const struct mapping *next; (next = space_next(space, start)) && next->start < end;) {
        struct mapping mapping = *next;
        int result = duplicate(space, mapping.start + shift, space, mapping, true);
        if (result != 0)
            return result;
        space_unmap(space, mapping.start, mapping.end);
    }
    merge(space, destination, end + shift);
    return 0;
}

void space_discard(struct space *space, uint64_t start, uint64_t end)
{
    announce(space, start, end, false);
    const struct mapping *mapping;
    for (size_t i = search(space, start); (mapping = mapping_at(space, i)) && mapping->start < end; i++)
        if (!mapping->shared)
            arenas_discard(&space->arenas, MAX(start, mapping->start), MIN(end, mapping->end));
}

const struct mapping *space_next(const struct space *space, uint64_t address)
{
    return mapping_at(space, search(space, address));
}

const struct mapping *space_at(const struct space *space, uint64_t address)
{
    const struct mapping *mapping = space_next(space, address);
    return mapping && mapping->start <= address ? mapping : NULL;
}

size_t space_mapping_count(const struct space *space)
{
    return space->entries.count;
}

bool space_is_free(const struct space *space, uint64_t start, uint64_t end)
{
    const struct mapping *next = space_next(space, start);
    return !next || next->start >= end;
}

uint64_t space_find_free(struct space *space, uint64_t length, uint64_t low, uint64_t high)
{
    bool resumes = high == space->searched.high && length >= space->searched.length;
    uint64_t top = resumes ? space->searched.found : high;
    size_t index = search(space, top);
    if (mapping_at(space, index))
        top = MIN(top, mapping_at(space, index)->start);
    while (top >= low && top - low >= length) {
        const struct mapping *below = mapping_at(space, --index);
        if (!below || top - below->end >= length) {
            space->searched = (typeof(space->searched)){length, top, high};
            return top - length;
        }
        top = below->start;
    }
    return 0;
}

/* As on the hardware, a page that allows anything can be read. */
static bool allows(const struct mapping *mapping, int access)
{
    return mapping->protection && !mapping->past_file && !(access & ~(mapping->protection | PROT_READ));
}

struct window space_arena(struct space *space, uint64_t address)
{
    uint64_t start = align_down(address, ARENA_SIZE);
    return (struct window){start, start + ARENA_SIZE, arenas_host(&space->arenas, start)};
}

struct window space_window(struct space *space, uint64_t address, int access)
{
    enum { NEIGHBOURS = 8 }; /* on each side: a bound for spaces with thousands of mappings */
    size_t index = search(space, address);
    const struct mapping *mapping = mapping_at(space, index), *other;
    if (!mapping || mapping->start > address || !allows(mapping, access))
        return (struct window){0};

    uint64_t start = mapping->start, end = mapping->end;
    for (size_t i = 1; i <= NEIGHBOURS; i++) {
        if ((other = mapping_at(space, index - i)) && other->end == start && allows(other, access))
            start = other->start;
        if ((other = mapping_at(space, index + i)) && other->start == end && allows(other, access))
            end = other->end;
    }
    struct window arena = space_arena(space, address);
    start = MAX(start, arena.start);
    return (struct window){start, MIN(end, arena.end), arena.host + (start - arena.start)};
}

uint64_t space_reach(const struct space *space, uint64_t address, uint64_t size, int access)
{
    uint64_t at = address;
    for (size_t i = search(space, address); at - address < size; i++) {
        const struct mapping *mapping = mapping_at(space, i);
        if (!mapping || mapping->start > at || !allows(mapping, access))
            break;
        at = mapping->end;
    }
    return MIN(at - address, size);
}

static bool transfer(struct space *space, uint64_t address, uint8_t *buffer, size_t size, int access)
{
    if (space_reach(space, address, size, access) < size)
        return false;
    for (size_t done = 0, piece; done < size; done += piece) {
        uint8_t *host = arenas_host(&space->arenas, address + done);
        piece = MIN(size - done, ARENA_SIZE - (address + done) % ARENA_SIZE);
        if (access == PROT_WRITE)
            memcpy(host, buffer + done, piece);
        else
            memcpy(buffer + done, host, piece);
    }
    return true;
}

bool space_read(struct space *space, uint64_t address, void *buffer, size_t size)
{
    return transfer(space, address, buffer, size, PROT_READ);
}

bool space_write(struct space *space, uint64_t address, const void *buffer, size_t size)
{
    return transfer(space, address, (uint8_t *)buffer, size, PROT_WRITE);
}
