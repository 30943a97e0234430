/* What the two kinds of pipeline share. */
#pragma once

#include "timing/cortex_m/pipeline.h"

/* From asking for a word of code to running it. An exception's fixed costs include it. */
enum { FETCH_TO_EXECUTE = 3 };

/* Holds up the running instruction until `cycle`, if that is still to come. */
ALWAYS_INLINE void wait_until(struct mcu_pipeline *pipeline, uint64_t cycle, enum event cause)
{
    if (cycle > pipeline->now) {
        mcu_charge(pipeline, cause, cycle - pipeline->now);
        pipeline->now = cycle;
    }
}

ALWAYS_INLINE void spend(struct mcu_pipeline *pipeline, uint64_t cycles, enum event cause)
{
    wait_until(pipeline, pipeline->now + cycles, cause);
}

ALWAYS_INLINE void retire(struct mcu_pipeline *pipeline)
{
    if (mcu_may_vanish(pipeline->running))
        mcu_charge(pipeline, EVENT_RETIRING, 1);
    pipeline->now++;
}

enum transfer_kind { TRANSFER_FETCH, TRANSFER_READ, TRANSFER_WRITE };

/* For a transfer whose address phase is in `cycle`. It charges any miss. */
ALWAYS_INLINE unsigned wait_states(struct mcu_pipeline *pipeline, const struct slave *slave, uint32_t address,
                                   enum transfer_kind kind, uint64_t cycle)
{
    if (slave->area.kind != AREA_FLASH || !pipeline->flash.wait_states)
        return slave->area.wait_states;
    unsigned waits = flash_read(&pipeline->flash, address, kind != TRANSFER_FETCH, cycle);
    if (pipeline->flash.missed)
        mcu_charge(pipeline, kind == TRANSFER_FETCH ? EVENT_L1I_MISSES : EVENT_L1D_READ_MISSES, 1);
    return waits;
}

struct slave *mcu_find_slave(struct mcu_pipeline *pipeline, uint32_t address);

ALWAYS_INLINE struct slave *code_slave(struct mcu_pipeline *pipeline, uint32_t address)
{
    if (unlikely(!area_holds(&pipeline->fetch.slave->area, address)))
        pipeline->fetch.slave = mcu_find_slave(pipeline, address);
    return pipeline->fetch.slave;
}

/* The second empties the pipeline, and asks for `target` in `cycle`. */
void armv7m_pass(struct mcu_pipeline *pipeline, uint32_t end);
void armv7m_restart(struct mcu_pipeline *pipeline, uint32_t target, uint64_t cycle);

/* latency.c: the cycles for which an instruction with no access keeps the execute stage. */
unsigned armv7m_latency(const struct mcu_parameters *parameters, const struct thumb_instruction *in,
                        const uint32_t *registers);
