/* How long each of several cores runs before another has its turn. Long turns are quick to simulate, but a
 * line can change hands only between them. So they shrink while lines bounce, and grow back when those rest.
 */
#pragma once

#include "isa/identity.h"

/* What some turns did, or all so far. */
struct turn_work {
    uint64_t instructions, cycles;
    uint64_t memory_cycles; /* those of the cycles that waited for data */
};

/* The state of the run as a turn begins. */
struct turn_start {
    unsigned core;
    uint64_t cycle;
    struct turn_work work;
    uint64_t bounces;
};

/* Set the first two, and zero the rest. */
struct turn_taking {
    uint64_t hold;   /* the shortest turn, in cycles that wait for no data */
    uint64_t random; /* 0 if turns are not to vary */

    uint64_t shortening; /* from the longest turn */
    struct turn_start last;
    struct turn_work recent[MAX_CORES]; /* older turns count for less */
};

/* Returns the turn's length in instructions. */
uint64_t turns_begin(struct turn_taking *turns, struct turn_start start);
