/* What the cores of one chip know of each other's lines. The lines' states are in the caches themselves: one
 * that is dirty in a core is in no other. This says where to look, and which lines are being fought over.
 *
 * Cores run one at a time, in turns. */
#pragma once

#include "base/map.h"
#include "cache/transfer.h"
#include "isa/identity.h"

/* A line that has lately gone from core to core. */
struct moved_line {
    uint64_t line;
    uint64_t turn;        /* in which it last did */
    uint32_t uses_to_log; /* before it is left in peace, unless it moves again */
};

/* Empty when zeroed. */
struct directory {
    struct hierarchy *cores[MAX_CORES]; /* NULL until each has run */
    unsigned core_count;                /* of those that have */
    uint64_t turn;                      /* rises whenever another core runs */
    uint64_t bounces;  /* moves of a line within a few turns of its last. Shorter turns would show more. */
    struct map users;  /* a core_set by stretch of lines: those that have ever had one of them */
    struct map losers; /* a core_set by line: those that have lost it to another, and not had it since */
    struct moved_line moved[LINE_HASHES];
};

void directory_clear(struct directory *directory);

/* The core is about to have the line. Returns the others that may have it. */
core_set directory_add_user(struct directory *directory, unsigned core, uint64_t line);

/* The second says whether the core was one of them, and forgets that. */
void directory_add_losers(struct directory *directory, core_set cores, uint64_t line);
bool directory_take_loser(struct directory *directory, unsigned core, uint64_t line);

static inline uint16_t line_hash(uint64_t line)
{
    return (line * 0x9e3779b97f4a7c15U >> 32) % LINE_HASHES;
}

void directory_note_move(struct directory *directory, uint64_t line);

/* Counts a use of the line, and says whether that is worth logging. */
static inline bool directory_is_contended(struct directory *directory, uint64_t line)
{
    struct moved_line *moved = &directory->moved[line_hash(line)];
    return moved->line == line && moved->uses_to_log && moved->uses_to_log--;
}
