/* The buses, exceptions, and the choice between the two kinds of pipeline. */
#include "timing/cortex_m/internal.h"

#define SYSTEM_BUS_START UINT32_C(0x20000000)
#define SYSTEM_BUS_END UINT32_C(0xe0000000)

static const struct thumb_instruction nothing = {T_ISB, .length = 4};

struct slave *mcu_find_slave(struct mcu_pipeline *pipeline, uint32_t address)
{
    struct slave *slave = pipeline->slaves;
    while (slave < pipeline->slaves + pipeline->slave_count && !area_holds(&slave->area, address))
        slave++;
    return slave;
}

/* Its first instruction can start in `cycle`, if it has no wait states. */
static void restart(struct mcu_pipeline *pipeline, uint32_t target, uint64_t cycle)
{
    pipeline->last = &nothing;
    pipeline->can_overlap = false;
    pipeline->written_last = 0;
    if (pipeline->has_three_buses)
        armv7m_restart(pipeline, target, cycle - FETCH_TO_EXECUTE);
    else
        pipeline->fetch.next = target & ~3U;
}

void mcu_open(struct mcu_pipeline *pipeline, const struct parameters *parameters, const uint32_t *registers,
              uint32_t pc)
{
    *pipeline = (struct mcu_pipeline){.now = FETCH_TO_EXECUTE + 1,
                                      .buffers_writes = parameters->mcu.write_buffer,
                                      .parameters = &parameters->mcu,
                                      .registers = registers,
                                      .has_three_buses = parameters->mcu.extensions & THUMB_2,
                                      .slave_count = parameters->chip.areas.count};
    flash_open(&pipeline->flash, &parameters->flash);
    for (size_t i = 0; i <= pipeline->slave_count; i++) {
        struct slave *slave = &pipeline->slaves[i];
        slave->area =
            i < pipeline->slave_count ? parameters->chip.areas.items[i] : (struct area){.kind = AREA_DEVICE};
        slave->is_on_system_bus = slave->area.start >= SYSTEM_BUS_START && slave->area.start < SYSTEM_BUS_END;
        slave->is_private = slave->area.start >= SYSTEM_BUS_END;
        slave->bus = slave->is_on_system_bus ? &pipeline->system_bus : &slave->own_bus;
    }
    pipeline->fetch.slave = pipeline->slaves;
    restart(pipeline, pc, pipeline->now);
}

void mcu_close(struct mcu_pipeline *pipeline)
{
    flash_close(&pipeline->flash);
}

void mcu_pass(struct mcu_pipeline *pipeline, uint32_t end)
{
    if (pipeline->has_three_buses)
        armv7m_pass(pipeline, end);
}

void mcu_sleep(struct mcu_pipeline *pipeline, uint64_t cycles)
{
    pipeline->now += cycles;
    pipeline->decode_from = pipeline->now - 1;
}

static unsigned further_cycles(const struct mcu_pipeline *pipeline, struct frame_transfer frame)
{
    return frame.words * (1 + pipeline->slaves[frame.area].area.wait_states) - frame.words_included;
}

/* The vector is read while the frame is stacked, so its wait states count only between two handlers. */
void mcu_enter_exception(struct mcu_pipeline *pipeline, const struct frame_transfer *frame, uint32_t vector,
                         uint32_t handler)
{
    const struct mcu_parameters *parameters = pipeline->parameters;
    unsigned waits =
        wait_states(pipeline, mcu_find_slave(pipeline, vector), vector, TRANSFER_FETCH, pipeline->now);
    spend(pipeline,
          frame ? parameters->exception_entry + further_cycles(pipeline, *frame)
                : parameters->tail_chain - 1 + waits,
          EVENT_STALL_SYSTEM);
    restart(pipeline, handler, pipeline->now);
}

void mcu_save_floats(struct mcu_pipeline *pipeline, struct frame_transfer frame)
{
    spend(pipeline, further_cycles(pipeline, frame), EVENT_STALL_SYSTEM);
}

void mcu_leave_exception(struct mcu_pipeline *pipeline, struct frame_transfer frame, uint32_t target)
{
    spend(pipeline, pipeline->parameters->exception_return - 1 + further_cycles(pipeline, frame),
          EVENT_STALL_SYSTEM);
    restart(pipeline, target, pipeline->now);
}
