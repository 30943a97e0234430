/* Which execution ports are idle in each coming cycle. Micro-ops book in program order, so the oldest always
 * has first choice. Sets of ports are as plans have them. */
#pragma once

#include "base/common.h"

enum { PORT_TABLE_CYCLES = 4096, PORT_CLEARING_CYCLES = 512, BACKLOG_BITS = 5 };

/* A ring, which stands for the cycles from `first` on. */
struct port_table {
    uint32_t idle[PORT_TABLE_CYCLES];
    uint64_t first;
    /* Stretches in which a set of ports is known to be full, for a search to jump over. */
    struct backlog {
        uint32_t ports;
        uint64_t start, end;
    } backlogs[1 << BACKLOG_BITS];
};

void port_table_init(struct port_table *table);

/* Nothing will be booked before `cycle` from now on. */
void port_table_advance(struct port_table *table, uint64_t cycle);

/* Takes one of `ports` in the first cycle from `cycle` on that has one idle, and does so `turns` times.
 * Returns the last such cycle. With no ports it is `cycle`. */
uint64_t port_table_book(struct port_table *table, uint32_t ports, uint32_t preferred, unsigned turns,
                         uint64_t cycle);

/* Takes one of `ports` in that very cycle, if one is idle. */
static inline bool port_table_try(struct port_table *table, uint32_t ports, uint32_t preferred,
                                  uint64_t cycle)
{
    uint32_t *entry = &table->idle[cycle % PORT_TABLE_CYCLES], idle = *entry & ports;
    idle = idle & preferred ?: idle;
    *entry ^= idle & -idle;
    return idle;
}
