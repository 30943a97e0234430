#include "engine/arenas.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/error.h"
#include "engine/space.h"

enum { READ_WRITE = PROT_READ | PROT_WRITE, ZEROS = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE };

/* How much of the range lies in the arena of its start. */
static uint64_t piece_length(uint64_t start, uint64_t end)
{
    return MIN(end, align_down(start, ARENA_SIZE) + ARENA_SIZE) - start;
}

static uint8_t *host_if_used(const struct arenas *arenas, uint64_t address)
{
    uint8_t *arena = map_get(&arenas->by_start, align_down(address, ARENA_SIZE));
    return arena ? arena + address % ARENA_SIZE : NULL;
}

static void *map_zeros(void *host, uint64_t length)
{
    host = mmap(host, length, READ_WRITE, ZEROS | (host ? MAP_FIXED : 0), -1, 0);
    if (host == MAP_FAILED)
        fatal("cannot reserve address space for the program: %s. If 'ulimit -v' is set, raise it.",
              strerror(errno));
    return host;
}

void arenas_close(struct arenas *arenas)
{
    map_each(entry, &arenas->by_start)
        munmap(entry->value, ARENA_SIZE);
    map_clear(&arenas->by_start);
}

uint8_t *arenas_host(struct arenas *arenas, uint64_t address)
{
    if (!host_if_used(arenas, address))
        map_put(&arenas->by_start, align_down(address, ARENA_SIZE), map_zeros(NULL, ARENA_SIZE));
    return host_if_used(arenas, address);
}

int arenas_map_file(struct arenas *arenas, uint64_t start, uint64_t end, int descriptor, uint64_t offset,
                    bool shared)
{
    int flags = MAP_FIXED | MAP_NORESERVE | (shared ? MAP_SHARED : MAP_PRIVATE);
    for (uint64_t at = start; at < end; at += piece_length(at, end)) {
        void *host = arenas_host(arenas, at);
        if (mmap(host, piece_length(at, end), READ_WRITE, flags, descriptor, offset + at - start) != host) {
            int failure = -errno;
            arenas_reset(arenas, start, end);
            return failure;
        }
    }
    return 0;
}

/* By its entry in the host's page map. */
static bool may_be_changed(uint64_t entry)
{
    enum { IS_OF_FILE = 61, IS_SWAPPED, IS_PRESENT };
    return !(entry >> IS_OF_FILE & 1) && (entry >> IS_SWAPPED & 1 || entry >> IS_PRESENT & 1);
}

/* Moving the pages with mremap would open a hole in the arena, which another thread's malloc could take. The
 * page map spares reading those that were never touched, which are most. Without it, all count as swapped. */
void arenas_copy_changes(struct arenas *arenas, uint64_t destination, const struct arenas *source,
                         uint64_t start, uint64_t end, bool of_zeros)
{
    enum { PAGES_AT_ONCE = 2048, SWAPPED_BYTE = 0x40 };
    static const uint8_t zeros[GUEST_PAGE];
    int page_map = open("/proc/self/pagemap", O_RDONLY | O_CLOEXEC);
    for (uint64_t at = start; at < end;) {
        const uint8_t *page = host_if_used(source, at);
        if (!page) {
            at += piece_length(at, end);
            continue;
        }
        uint64_t entries[PAGES_AT_ONCE];
        size_t count = MIN(piece_length(at, end) / GUEST_PAGE, PAGES_AT_ONCE), size = count * sizeof *entries;
        if (pread(page_map, entries, size, (uintptr_t)page / GUEST_PAGE * sizeof *entries) != (ssize_t)size)
            memset(entries, SWAPPED_BYTE, size);
        for (size_t i = 0; i < count; i++, at += GUEST_PAGE, page += GUEST_PAGE)
            if (may_be_changed(entries[i]) && !(of_zeros && memcmp(page, zeros, GUEST_PAGE) == 0))
                memcpy(arenas_host(arenas, destination + at - start), page, GUEST_PAGE);
    }
    close(page_map);
}

void arenas_reset(struct arenas *arenas, uint64_t start, uint64_t end)
{
    for (uint64_t at = start; at < end; at += piece_length(at, end))
        if (host_if_used(arenas, at))
            map_zeros(host_if_used(arenas, at), piece_length(at, end));
}

void arenas_discard(struct arenas *arenas, uint64_t start, uint64_t end)
{
    for (uint64_t at = start; at < end; at += piece_length(at, end))
        if (host_if_used(arenas, at))
            madvise(host_if_used(arenas, at), piece_length(at, end), MADV_DONTNEED);
}
