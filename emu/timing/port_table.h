/* Which execution ports are taken in each coming cycle. Micro-ops book in program order, so the oldest
 * always has first choice. */
#pragma once

#include "base/common.h"

enum { PORT_TABLE_CYCLES = 1024, BACKLOG_BITS = 5 };

/* Empty when zeroed. */
struct port_table {
    uint32_t plentiful; /* Other ports are taken only when none of these will do. */
    /* Each has its cycle in the high half, and the ports taken in the low. One that shows another cycle
     * counts as blank, so nothing needs clearing. */
    uint64_t entries[PORT_TABLE_CYCLES];
    /* Stretches in which a set of ports is known to be full, for a search to jump over. */
    struct backlog {
        uint32_t ports;
        uint64_t start, end;
    } backlogs[1 << BACKLOG_BITS];
};

ALWAYS_INLINE uint64_t port_table_entry(const struct port_table *table, uint64_t cycle)
{
    uint64_t entry = table->entries[cycle % PORT_TABLE_CYCLES], blank = cycle << 32;
    return (entry ^ blank) >> 32 ? blank : entry;
}

/* Takes one of `ports` in `cycle`, unless all are busy, or any of the `required` ones is. */
ALWAYS_INLINE bool port_table_try(struct port_table *table, uint32_t ports, uint32_t required, uint64_t cycle)
{
    uint64_t entry = port_table_entry(table, cycle);
    uint32_t idle = ports & ~entry;
    if (!idle || (entry & required))
        return false;
    /* Cores put their rarer units on their lower ports, so those are best left free too. */
    idle = idle & table->plentiful ?: idle;
    table->entries[cycle % PORT_TABLE_CYCLES] = entry | UINT64_C(1) << (31 ^ __builtin_clz(idle));
    return true;
}

/* port_table_book_turns() for when `cycle` may well be full. */
uint64_t port_table_book_later(struct port_table *table, uint32_t ports, unsigned turns, uint64_t cycle);

/* Takes one of `ports` in the first cycle from `cycle` on that has one free, and does so `turns` times.
 * Returns the last such cycle. With no ports it is `cycle`. */
ALWAYS_INLINE uint64_t port_table_book_turns(struct port_table *table, uint32_t ports, unsigned turns,
                                             uint64_t cycle)
{
    if (likely(turns == 1) && port_table_try(table, ports, 0, cycle))
        return cycle;
    return ports ? port_table_book_later(table, ports, turns, cycle) : cycle;
}

ALWAYS_INLINE uint64_t port_table_book(struct port_table *table, uint32_t ports, uint64_t cycle)
{
    return port_table_book_turns(table, ports, 1, cycle);
}
