/* The fetch unit of the Cortex-M3 and M4, with its queue of three words. */
#pragma once

#include "timing/cortex_m/internal.h"

/* A word of code is asked for once it is no further than this from the instruction in decode. */
enum { FETCH_AHEAD = 8 };

ALWAYS_INLINE unsigned ring_index(uint32_t address)
{
    return address / 4 % FETCH_RING;
}

ALWAYS_INLINE void move_head(struct mcu_pipeline *pipeline, uint32_t head, uint64_t cycle)
{
    struct fetch_unit *fetch = &pipeline->fetch;
    pipeline->head_moved = cycle;
    for (; (int32_t)(fetch->limit - head) <= FETCH_AHEAD; fetch->limit += 4)
        fetch->room[ring_index(fetch->limit)] = cycle;
}

ALWAYS_INLINE uint64_t fetch_grant(const struct fetch_unit *fetch, const struct slave *slave,
                                   uint64_t presented)
{
    return MAX(MAX(presented, fetch->data_end),
               slave->area.kind == AREA_TCM ? 0 : slave->bus->free_for_fetch);
}

/* A fetch over the system bus waits a cycle in a register. */
ALWAYS_INLINE void transfer_code(struct mcu_pipeline *pipeline, uint32_t address, uint64_t presented)
{
    struct fetch_unit *fetch = &pipeline->fetch;
    struct slave *slave = code_slave(pipeline, address);
    uint64_t grant = MAX(presented, fetch->data_end) + slave->is_on_system_bus;
    grant = fetch_grant(fetch, slave, grant);
    fetch->accepted = grant - slave->is_on_system_bus;
    fetch->data_end = grant + 1 + wait_states(pipeline, slave, address, TRANSFER_FETCH, grant);
    if (slave->area.kind != AREA_TCM)
        *slave->bus = (struct bus){fetch->data_end, fetch->data_end};
}

ALWAYS_INLINE uint64_t next_presented(const struct fetch_unit *fetch)
{
    return MAX(fetch->room[ring_index(fetch->next)], fetch->accepted + 1);
}

ALWAYS_INLINE void fetch_next(struct mcu_pipeline *pipeline)
{
    struct fetch_unit *fetch = &pipeline->fetch;
    transfer_code(pipeline, fetch->next, next_presented(fetch));
    fetch->arrival[ring_index(fetch->next)] = fetch->data_end + 1;
    fetch->next += 4;
}

/* When the code up to `end` can be decoded. */
ALWAYS_INLINE uint64_t arrival_of(struct mcu_pipeline *pipeline, uint32_t end)
{
    while ((int32_t)(end - pipeline->fetch.next) > 0)
        fetch_next(pipeline);
    return pipeline->fetch.arrival[ring_index(end - 2)];
}

/* An address that has been put on the bus cannot be taken back. */
ALWAYS_INLINE void fetch_before(struct mcu_pipeline *pipeline, uint64_t cycle)
{
    struct fetch_unit *fetch = &pipeline->fetch;
    while (fetch->next != fetch->limit &&
           MAX(next_presented(fetch), fetch->slave->is_on_system_bus ? fetch->data_end : 0) < cycle)
        fetch_next(pipeline);
}

/* Code and data that share a bus take turns on the system bus. Elsewhere a fetch goes first only if it has
 * already put its address there when the data is `wanted`. */
static inline void let_fetch_go_first(struct mcu_pipeline *pipeline, const struct slave *slave,
                                      uint64_t wanted, uint64_t cycle)
{
    struct fetch_unit *fetch = &pipeline->fetch;
    while (fetch->next != fetch->limit) {
        uint64_t presented = next_presented(fetch),
                 grant = fetch_grant(fetch, slave, MAX(presented, fetch->data_end) + 1);
        if (slave->is_on_system_bus ? grant >= cycle + (presented < cycle)
                                    : MAX(presented, pipeline->granted + 1) >= wanted)
            return;
        fetch_next(pipeline);
    }
}
