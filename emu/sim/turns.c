#include "sim/turns.h"

#include "base/hash.h"
#include "timing/interconnect.h"

enum {
    LONGEST_TURN = INTERCONNECT_HORIZON / 32, /* cycles */
    /* After a quiet stretch, a turn is this many times shorter than that. So a thread that waits for another
     * learns its news within about that share of the wait. */
    REGROWTH = 16,
};

/* Returns the next turn's length in cycles. */
static uint64_t follow_bounces(struct turn_taking *turns, struct turn_start start)
{
    const uint64_t most = (uint64_t)LONGEST_TURN * REGROWTH;
    uint64_t length = most - turns->shortening;
    length = start.bounces > turns->last.bounces ? length / 2 : length + (start.cycle - turns->last.cycle);
    turns->shortening = most - MIN(length, most);
    return MIN(length, most) / REGROWTH;
}

static void add_turn(struct turn_work *recent, struct turn_work before, struct turn_work after)
{
    enum { MEMORY = 4 }; /* turns, roughly */
    recent->instructions += after.instructions - before.instructions - recent->instructions / MEMORY;
    recent->cycles += after.cycles - before.cycles - recent->cycles / MEMORY;
    recent->memory_cycles += after.memory_cycles - before.memory_cycles - recent->memory_cycles / MEMORY;
}

uint64_t turns_begin(struct turn_taking *turns, struct turn_start start)
{
    add_turn(&turns->recent[turns->last.core], turns->last.work, start.work);
    uint64_t cycles = follow_bounces(turns, start);
    turns->last = start;

    const struct turn_work *pace = &turns->recent[start.core];
    uint64_t working = pace->cycles - MIN(pace->cycles, pace->memory_cycles);
    uint64_t instructions = MAX(cycles * pace->instructions / MAX(pace->cycles, 1),
                                turns->hold * pace->instructions / MAX(working, 1));
    /* A thread may start to miss at any time, so a turn is no longer than the last few together. */
    instructions = MIN(instructions, pace->instructions) + 1;
    return turns->random ? instructions / 2 + 1 + random_next(&turns->random) % instructions : instructions;
}
