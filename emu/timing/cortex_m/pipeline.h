/* A Cortex-M's pipeline and buses.
 *
 * On a microcontroller, time decides which instruction runs next, since an interrupt can come at any cycle.
 * So this pipeline is no later stage: the platform tells it of each instruction and access as it happens. */
#pragma once

#include "isa/thumb/thumb.h"
#include "model/events.h"
#include "timing/cortex_m/flash.h"

#define MCU_EVENTS                                                                                        \
    (EVENT_RANGE(EVENT_CYCLES, EVENT_L1D_READ_MISSES) | EVENT_RANGE(EVENT_RETIRING, EVENT_STALL_SYSTEM) | \
     EVENT_BIT(EVENT_WAIT_CYCLES))

/* A charge travels as one word of a block's record. */
static inline uint64_t charge_word(uint64_t amount, unsigned instruction, enum event event)
{
    return amount << 24 | instruction << 8 | event;
}

static inline struct charge charge_of_word(uint64_t word, uint32_t block)
{
    return (struct charge){word >> 24, block, word >> 8, word};
}

/* An instruction takes one cycle of `retiring`, which is not charged; unless it can vanish behind another. */
static inline bool mcu_may_vanish(const struct thumb_instruction *in)
{
    return in->it || in->operation == T_IT || in->operation == T_NOP || in->operation == T_STORE ||
           in->operation == T_VSTORE;
}

/* The first cycles in which it can take an address. */
struct bus {
    uint64_t free, free_for_fetch;
};

struct slave {
    struct area area;
    struct bus *bus, own_bus;
    bool is_on_system_bus, is_private;
};

enum { FETCH_RING = 8 }; /* more than the words that can be queued or on their way */

/* Words of code are asked for only once something depends on when they were. */
struct fetch_unit {
    uint32_t next, limit;      /* the first word that has not been asked for; and that there is no room for */
    uint64_t room[FETCH_RING]; /* when there was, by word */
    uint64_t arrival[FETCH_RING]; /* when it can be decoded */
    uint64_t accepted, data_end;  /* of the last transfer */
    struct slave *slave;
};

struct mcu_pipeline {
    uint64_t now;        /* the cycle in which the execute stage is next free */
    uint64_t *words;     /* where the next charge goes */
    unsigned index;      /* of the running instruction, in its block */
    bool buffers_writes; /* firmware can turn this off */
    struct flash flash;

    /* The rest is private. */
    const struct mcu_parameters *parameters;
    const uint32_t *registers;
    bool has_three_buses;

    const struct thumb_instruction *running, *last;
    bool is_skipped, last_was_skipped;
    uint64_t start;               /* of the running instruction, or else the last */
    uint64_t decode_from;         /* when the next can be decoded */
    uint64_t head_moved;          /* when the last left the fetch queue */
    thumb_registers written_last; /* in the last one's final cycle: too late to form an address */
    uint64_t float_ready[THUMB_FLOAT_REGISTERS], divider_free;

    unsigned accesses;  /* of the running instruction */
    bool can_overlap;   /* The next one's first cycle may be the last one's data phase. */
    bool is_overlapped; /* The running one's is. */
    /* Of the last data transfer. For the core it ends sooner than on the bus, if the write buffer takes it.
     */
    const struct bus *data_bus;
    uint64_t granted, data_end, bus_end;
    bool has_written, is_buffer_full;

    struct fetch_unit fetch;
    struct slave slaves[MAX_AREAS + 1];
    size_t slave_count;
    struct bus system_bus;
};

/* It must not move, and the parameters and the core's registers must outlive it. */
void mcu_open(struct mcu_pipeline *pipeline, const struct parameters *parameters, const uint32_t *registers,
              uint32_t pc);
void mcu_close(struct mcu_pipeline *pipeline);

/* For a nop that is left out of the trace. */
void mcu_pass(struct mcu_pipeline *pipeline, uint32_t end);
void mcu_sleep(struct mcu_pipeline *pipeline, uint64_t cycles);

/* The stacking or unstacking of so many words, which the fixed costs of an exception leave out. */
struct frame_transfer {
    size_t area;
    unsigned words, words_included;
};

/* The first goes before the handler's first instruction, and is charged to it. The others are part of the
 * running one. */
void mcu_enter_exception(struct mcu_pipeline *pipeline, const struct frame_transfer *frame, uint32_t vector,
                         uint32_t handler);
void mcu_save_floats(struct mcu_pipeline *pipeline, struct frame_transfer frame);
void mcu_leave_exception(struct mcu_pipeline *pipeline, struct frame_transfer frame, uint32_t target);

ALWAYS_INLINE void mcu_charge(struct mcu_pipeline *pipeline, enum event event, uint64_t amount)
{
    *pipeline->words++ = charge_word(amount, pipeline->index, event);
}

/* The two kinds of pipeline, for the functions below. */
void armv6m_begin(struct mcu_pipeline *pipeline);
uint64_t armv6m_access(struct mcu_pipeline *pipeline, struct slave *slave, uint32_t address, bool writes);
void armv6m_end(struct mcu_pipeline *pipeline, bool branches, uint32_t target);

void armv7m_begin(struct mcu_pipeline *pipeline);
uint64_t armv7m_access(struct mcu_pipeline *pipeline, struct slave *slave, uint32_t address, unsigned size,
                       bool writes);
void armv7m_end(struct mcu_pipeline *pipeline, bool branches, uint32_t target);

/* For each instruction, in this order. `area` is an index in the chip's, or their count for an address in
 * none. An access returns the cycle of its data phase. */
ALWAYS_INLINE void mcu_begin(struct mcu_pipeline *pipeline, const struct thumb_instruction *in,
                             bool is_skipped)
{
    pipeline->running = in;
    pipeline->is_skipped = is_skipped;
    pipeline->accesses = 0;
    if (in->it && !is_skipped && thumb_accesses_memory(in))
        mcu_charge(pipeline, thumb_stores(in) ? EVENT_STORES : EVENT_LOADS, 1);
    if (pipeline->has_three_buses)
        armv7m_begin(pipeline);
    else
        armv6m_begin(pipeline);
}

ALWAYS_INLINE uint64_t mcu_access(struct mcu_pipeline *pipeline, size_t area, uint32_t address, unsigned size,
                                  bool writes)
{
    struct slave *slave = &pipeline->slaves[area];
    return pipeline->has_three_buses ? armv7m_access(pipeline, slave, address, size, writes)
                                     : armv6m_access(pipeline, slave, address, writes);
}

ALWAYS_INLINE void mcu_end(struct mcu_pipeline *pipeline, bool branches, uint32_t target)
{
    if (branches)
        mcu_charge(pipeline, EVENT_MISPREDICTS, 1);
    if (pipeline->has_three_buses)
        armv7m_end(pipeline, branches, target);
    else
        armv6m_end(pipeline, branches, target);
}
