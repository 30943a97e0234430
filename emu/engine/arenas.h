/* The host memory behind a space. Each aligned gigabyte of guest addresses has, from its first use, one
 * stretch of host addresses that never moves and is readable and writable throughout. So neighbouring
 * mappings are neighbours on the host too, and Unicorn needs one region for all of them.
 *
 * Arenas know nothing of protections. Empty when zeroed. */
#pragma once

#include "base/map.h"

enum { ARENA_SIZE = 1 << 30 };

struct arenas {
    struct map by_start;
};

void arenas_close(struct arenas *arenas);

/* The host address of `address`, good up to the end of its arena. */
uint8_t *arenas_host(struct arenas *arenas, uint64_t address);

/* Returns 0 or a negative errno. */
int arenas_map_file(struct arenas *arenas, uint64_t start, uint64_t end, int descriptor, uint64_t offset,
                    bool shared);

/* Copies the pages that have been written in a private range. The destination must show the same file, or
 * like it be `of_zeros`. */
void arenas_copy_changes(struct arenas *arenas, uint64_t destination, const struct arenas *source,
                         uint64_t start, uint64_t end, bool of_zeros);

/* The first leaves zeros, and the second whatever file is behind the range. */
void arenas_reset(struct arenas *arenas, uint64_t start, uint64_t end);
void arenas_discard(struct arenas *arenas, uint64_t start, uint64_t end);
