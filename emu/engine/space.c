#include "engine/space.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/names.h"
#include "engine/arenas.h"

struct entry {
    struct mapping mapping;
    int descriptor; /* of a `past_file` mapping's file; one of `held` */
};

struct space {
    /* Highest first, since new mappings mostly go below the others. Indexes count from the lowest. */
    ARRAY(struct entry) entries;
    /* The last search for room found no gap of `length` from `found` up to `high`. */
    struct {
        uint64_t length, found, high;
    } searched;
    ARRAY(int) held;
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
    array_each(descriptor, &space->held)
        close(*descriptor);
    arenas_close(&space->arenas);
    names_clear(&space->names);
    free(space->entries.items);
    free(space->held.items);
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

static struct entry *entry_at(const struct space *space, size_t index)
{
    return &space->entries.items[space->entries.count - 1 - index];
}

static struct mapping *mapping_at(const struct space *space, size_t index)
{
    return index < space->entries.count ? &entry_at(space, index)->mapping : NULL;
}

/* The index of the first mapping that ends above `address`. */
static size_t search(const struct space *space, uint64_t address)
{
    size_t low = 0, high = space->entries.count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (entry_at(space, middle)->mapping.end > address)
            high = middle;
        else
            low = middle + 1;
    }
    return low;
}

static void insert(struct space *space, size_t index, struct entry entry)
{
    array_extend(&space->entries, space->entries.count + 1);
    struct entry *slot = entry_at(space, index);
    memmove(slot + 1, slot, index * sizeof entry);
    *slot = entry;
}

static void erase(struct space *space, size_t first, size_t end)
{
    if (first == end)
        return;
    memmove(entry_at(space, end - 1), entry_at(space, first) + 1, first * sizeof(struct entry));
    space->entries.count -= end - first;
}

/* Makes `address` a border between mappings, and returns the index of the first one above it. */
static size_t split(struct space *space, uint64_t address)
{
    size_t index = search(space, address);
    struct mapping *lower = mapping_at(space, index);
    if (!lower || lower->start >= address)
        return index;
    struct entry upper = *entry_at(space, index);
    upper.mapping.offset += lower->from_file ? address - lower->start : 0;
    upper.mapping.start = lower->end = address;
    insert(space, index + 1, upper);
    return index + 1;
}

static bool continues(const struct mapping *lower, const struct mapping *upper)
{
    return lower->end == upper->start && lower->protection == upper->protection &&
           lower->name == upper->name && lower->file == upper->file &&
           lower->only_reserved == upper->only_reserved && !lower->shared && !upper->shared &&
           !lower->past_file && !upper->past_file && lower->from_file == upper->from_file &&
           (!lower->from_file || upper->offset - lower->offset == lower->end - lower->start);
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
static uint64_t end_of_file(const struct mapping *mapping, int descriptor)
{
    struct stat file;
    if (fstat(descriptor, &file) != 0 || !S_ISREG(file.st_mode))
        return mapping->end;
    uint64_t size = align_up(file.st_size, GUEST_PAGE);
    return mapping->start + MIN(size - MIN(size, mapping->offset), mapping->end - mapping->start);
}

/* Backs the `past_file` mapping at `index` with as much of the file as there is. */
static int attach_file(struct space *space, size_t index, int descriptor)
{
    struct mapping mapping = *mapping_at(space, index);
    uint64_t end = end_of_file(&mapping, descriptor);
    if (end == mapping.start)
        return 0;
    announce(space, mapping.start, end, false);
    /* A private view follows the file just as well until it is written, and the engine can patch it. */
    int result = arenas_map_file(&space->arenas, mapping.start, end, descriptor, mapping.offset,
                                 mapping.shared && !mapping.read_only);
    if (result == 0) {
        split(space, end);
        mapping_at(space, index)->past_file = false;
    }
    return result;
}

int space_map(struct space *space, struct mapping mapping, int descriptor)
{
    assert(mapping.start < mapping.end && mapping.end <= SPACE_END);
    mapping.name = mapping.name ? names_intern(&space->names, mapping.name)->text : NULL;
    mapping.from_file = mapping.past_file = descriptor != -1;
    mapping.read_only = false;
    if (mapping.from_file) {
        int mode = fcntl(descriptor, F_GETFL);
        if (mode == -1)
            return -errno;
        mapping.read_only = mapping.shared && (mode & O_ACCMODE) != O_RDWR;
        if ((mode & O_ACCMODE) == O_WRONLY || (mapping.read_only && mapping.protection & PROT_WRITE))
            return -EACCES;
    }

    space_unmap(space, mapping.start, mapping.end);
    size_t index = search(space, mapping.start);
    insert(space, index, (struct entry){mapping, -1});
    int result = mapping.from_file ? attach_file(space, index, descriptor) : 0;
    if (result != 0) {
        erase(space, index, index + 1);
        return result;
    }

    struct entry *tail = entry_at(space, search(space, mapping.end - 1));
    if (tail->mapping.past_file)
        *array_push(&space->held) = tail->descriptor = fcntl(descriptor, F_DUPFD_CLOEXEC, 0);
    merge(space, mapping.start, mapping.end);
    return 0;
}

void space_refresh(struct space *space)
{
    size_t kept = 0;
    array_each(descriptor, &space->held) {
        bool wanted = false;
        for (size_t i = 0; i < space->entries.count; i++) {
            if (mapping_at(space, i)->past_file && entry_at(space, i)->descriptor == *descriptor) {
                attach_file(space, i, *descriptor);
                wanted = true;
            }
        }
        if (wanted)
            space->held.items[kept++] = *descriptor;
        else
            close(*descriptor);
    }
    space->held.count = kept;
}

int space_protect(struct space *space, uint64_t start, uint64_t end, int protection)
{
    for (uint64_t at = start; at < end;) {
        const struct mapping *mapping = space_next(space, at);
        if (!mapping || mapping->start > at)
            return -ENOMEM;
        if (mapping->read_only && protection & PROT_WRITE)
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

int space_move(struct space *space, uint64_t start, uint64_t end, uint64_t destination)
{
    uint64_t shift = destination - start;
    space_unmap(space, destination, end + shift);
    split(space, start);
    split(space, end);
    for (const struct mapping *next; (next = space_next(space, start)) && next->start < end;) {
        struct entry entry = *entry_at(space, search(space, start));
        struct mapping *mapping = &entry.mapping;
        if (mapping->shared && mapping->from_file && !mapping->read_only && !mapping->past_file) {
            int result = arenas_alias(&space->arenas, mapping->start, mapping->end, mapping->start + shift);
            if (result != 0)
                return result;
        } else {
            arenas_copy(&space->arenas, mapping->start, mapping->end, mapping->start + shift);
        }
        space_unmap(space, mapping->start, mapping->end);
        mapping->start += shift;
        mapping->end += shift;
        insert(space, search(space, mapping->start), entry);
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
