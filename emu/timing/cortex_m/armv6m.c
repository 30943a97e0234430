/* The Cortex-M0 and M0+. They have one bus, so each instruction takes a fixed number of cycles, and any wait
 * state holds up everything. The figures are those of their reference manuals. */
#include "timing/cortex_m/internal.h"

/* It asks for a word of code so many cycles before it runs the first half. */
enum { FETCH_LEAD = 2 };

void armv6m_begin(struct mcu_pipeline *pipeline)
{
    const struct thumb_instruction *in = pipeline->running;
    struct fetch_unit *fetch = &pipeline->fetch;
    for (; (int32_t)(thumb_end(in) - fetch->next) > 0; fetch->next += 4)
        spend(pipeline,
              wait_states(pipeline, code_slave(pipeline, fetch->next), fetch->next, TRANSFER_FETCH,
                          pipeline->now - FETCH_LEAD),
              EVENT_STALL_FRONTEND);
    retire(pipeline);
    if (in->operation == T_MLA)
        spend(pipeline, pipeline->parameters->multiply - 1, EVENT_STALL_PORTS);
    else if (thumb_is_between(in, T_BARRIER, T_MSR))
        spend(pipeline, pipeline->parameters->refill + 1, EVENT_STALL_SYSTEM);
    else if (thumb_is_between(in, T_WFI, T_WFE))
        spend(pipeline, 1, EVENT_STALL_SYSTEM);
}

uint64_t armv6m_access(struct mcu_pipeline *pipeline, struct slave *slave, uint32_t address, bool writes)
{
    unsigned waits =
        wait_states(pipeline, slave, address, writes ? TRANSFER_WRITE : TRANSFER_READ, pipeline->now - 1);
    spend(pipeline, waits + (slave->area.kind != AREA_IO), EVENT_STALL_MEMORY);
    return pipeline->now - 1;
}

void armv6m_end(struct mcu_pipeline *pipeline, bool branches, uint32_t target)
{
    if (!branches)
        return;
    spend(pipeline, pipeline->parameters->refill + (pipeline->running->operation == T_BL),
          EVENT_STALL_MISPREDICT);
    pipeline->fetch.next = target & ~3U;
}
