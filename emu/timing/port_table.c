#include "timing/port_table.h"

#include <string.h>

void port_table_init(struct port_table *table)
{
    memset(table, 0, sizeof *table);
    memset(table->idle, UINT8_MAX, sizeof table->idle);
}

void port_table_advance(struct port_table *table, uint64_t cycle)
{
    size_t count = MIN(cycle - table->first, PORT_TABLE_CYCLES), start = table->first % PORT_TABLE_CYCLES;
    size_t before_end = MIN(count, PORT_TABLE_CYCLES - start);
    memset(table->idle + start, UINT8_MAX, before_end * sizeof *table->idle);
    memset(table->idle, UINT8_MAX, (count - before_end) * sizeof *table->idle);
    table->first = cycle;
}

uint64_t port_table_book(struct port_table *table, uint32_t ports, uint32_t preferred, unsigned turns,
                         uint64_t cycle)
{
    if (!ports)
        return cycle;
    struct backlog *backlog = &table->backlogs[ports * 0x9e3779b97f4a7c15U >> (64 - BACKLOG_BITS)];
    bool joins = backlog->ports == ports && cycle - backlog->start <= backlog->end - backlog->start;
    backlog->ports = ports;
    backlog->start = joins ? backlog->start : cycle;
    cycle = joins ? backlog->end : cycle;

    uint64_t horizon = table->first + PORT_TABLE_CYCLES;
    for (; powerof2(ports) && cycle < horizon; cycle++) { /* as for a divider, which is held for many turns */
        uint32_t *entry = &table->idle[cycle % PORT_TABLE_CYCLES], idle = *entry;
        *entry = idle & ~ports;
        if (idle & ports && --turns == 0)
            return backlog->end = cycle;
    }
    while (cycle < horizon) {
        if (!(table->idle[cycle % PORT_TABLE_CYCLES] & ports))
            cycle++;
        else if (port_table_try(table, ports, preferred, cycle) && --turns == 0)
            return backlog->end = cycle;
    }
    /* Beyond the ring, the backlog alone says what is taken. */
    backlog->end = cycle + turns / __builtin_popcount(ports);
    return cycle + (turns - 1) / __builtin_popcount(ports);
}
