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
    bool has_three_buses;
    const struct thumb_instruction *running, *last;
    const uint32_t *registers;
    bool is_skipped, last_was_skipped;
    uint64_t start;               /* of the running instruction, or else the last */
    uint64_t decode_from;         /* when the next can be decoded */
    thumb_registers written_last; /* by the last, in its last cycle */
    const struct bus *data_bus;
    bool has_written, is_buffer_full, is_overlapped;
    uint64_t head_moved;                 /* when the fetch queue lost the last */
    uint64_t granted, data_end, bus_end; /* of the data bus */
    unsigned accesses;                   /* of the running instruction */
    bool can_overlap;                    /* The next one's first cycle may be the last one's data phase. */
    uint64_t float_ready[THUMB_FLOAT_REGISTERS], divider_free;
    struct fetch_unit fetch;
    struct slave slaves[MAX_AREAS + 1];
    size_t slave_count;
    struct bus system_bus;
};

/* It must not move, and the parameters must outlive it. */
void mcu_open(struct mcu_pipeline *pipeline, const struct parameters *parameters, uint32_t pc);
void mcu_close(struct mcu_pipeline *pipeline);

/* For each instruction, in this order. `area` is an index in the
 * chip's, or their count for an address in none. An access returns the cycle of its data phase. */
void mcu_begin(struct mcu_pipeline *pipeline, const struct thumb_instruction *in, bool is_skipped,
               const uint32_t *registers);
uint64_t mcu_access(struct mcu_pipeline *pipeline, size_t area, uint32_t address, unsigned size, bool writes);
void mcu_end(struct mcu_pipeline *pipeline, bool branches, uint32_t target);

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
