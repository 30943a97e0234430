/* Exact reuse distances: how many other lines were used since a line's last use. A fully associative
 * LRU cache of N lines hits exactly when that is less than N. A use takes O(log n) time, and the
 * memory is in proportion to n, the number of lines. */
#pragma once

#include "base/map.h"
#include "cache/cache_event.h"

/* Empty when zeroed. Uses are numbered by a clock, and each line's latest is marked, so a distance is
 * a count of marks. When the clock runs out of room the marks are packed together. */
struct reuse {
    struct map groups; /* of neighbouring lines, with the time of each one's mark */
    uint64_t *marks;   /* a bit for each time */
    uint32_t *tree;    /* a binary tree of counts of marks: node 1 has all, and `words` + N has word N's */
    uint32_t words, clock;
};

void reuse_clear(struct reuse *reuse);

/* Where the time of a line's mark is kept, until the next reuse_clear. */
uint32_t *reuse_find(struct reuse *reuse, uint64_t line);

/* Notes a use of the line that was found. Returns its distance, or NEVER_USED. */
uint32_t reuse_note(struct reuse *reuse, uint32_t *time);
