#include "timing/port_table.h"

uint64_t port_table_book_later(struct port_table *table, uint32_t ports, unsigned turns, uint64_t cycle)
{
    struct backlog *backlog = &table->backlogs[ports * 0x9e3779b9U >> (32 - BACKLOG_BITS)];
    if (backlog->ports != ports || cycle < backlog->start || cycle > backlog->end)
        *backlog = (struct backlog){ports, cycle, cycle};

    cycle = MAX(cycle, backlog->end);
    for (; turns > 0; turns--)
        while (!port_table_try(table, ports, 0, cycle))
            cycle++;
    backlog->end = cycle;
    return cycle;
}
