/* A Cortex-M's registers, and an interpreter for its instructions. It knows nothing of exceptions or time.
 *
 * Unicorn is not used here. An interrupt must be able to come between any two instructions, and the pipeline
 * must hear of each, even one that an IT block skips. Unicorn can do neither. */
#pragma once

#include "isa/thumb/thumb.h"

/* These return false if nothing answers at the address. */
struct thumb_bus {
    bool (*read)(void *context, uint32_t address, unsigned size, uint32_t *value);
    bool (*write)(void *context, uint32_t address, unsigned size, uint32_t value);
    void *context;
};

struct thumb_core {
    uint32_t r[THUMB_REGISTERS];
    uint8_t nzcv;
    bool q;
    uint8_t ge;
    bool is_exclusive; /* An ldrex is waiting for its strex. */
    bool traps_unaligned, traps_division;
    uint32_t target; /* of the last branch, with bit 0 set unless it leaves Thumb */
    uint32_t s[THUMB_FLOAT_REGISTERS], fpscr;
    struct thumb_bus bus;
};

enum { THUMB_V = 1 << 0, THUMB_C = 1 << 1, THUMB_Z = 1 << 2, THUMB_N = 1 << 3 };

enum thumb_result {
    THUMB_WENT_ON,
    THUMB_BRANCHED,
    /* With the rest, no register has changed. */
    THUMB_FOR_SYSTEM, /* It is from T_MRS on. */
    THUMB_BUS_ERROR,
    THUMB_UNALIGNED,
    THUMB_DIVIDED_BY_ZERO,
};

static inline bool thumb_condition_holds(const struct thumb_core *core, unsigned condition)
{
    /* For each condition, a bit for each value of the flags. */
    static const uint16_t truth[] = {0xf0f0, 0x0f0f, 0xcccc, 0x3333, 0xff00, 0x00ff, 0xaaaa, 0x5555,
                                     0x0c0c, 0xf3f3, 0xaa55, 0x55aa, 0x0a05, 0xf5fa, 0xffff};
    return truth[condition] >> core->nzcv & 1;
}

/* For an instruction whose condition holds. */
enum thumb_result thumb_execute(struct thumb_core *core, const struct thumb_instruction *in);

uint32_t thumb_apsr(const struct thumb_core *core);

/* `mask` is as msr has it: 2 for the flags, and 1 for GE. */
void thumb_set_apsr(struct thumb_core *core, uint32_t value, unsigned mask);

/* dsp.c and float.c, for execute.c */
void thumb_execute_dsp(struct thumb_core *core, const struct thumb_instruction *in, uint32_t operand);
void thumb_execute_float(struct thumb_core *core, const struct thumb_instruction *in);

/* To so many bits, not counting a sign. */
static inline int64_t thumb_clamp(int64_t value, unsigned bits, bool is_signed)
{
    int64_t most = (INT64_C(1) << bits) - 1;
    return MAX(MIN(value, most), is_signed ? -most - 1 : 0);
}

/* Likewise, and sets Q if that changes it. */
static inline int64_t thumb_saturate(struct thumb_core *core, int64_t value, unsigned bits, bool is_signed)
{
    int64_t clamped = thumb_clamp(value, bits, is_signed);
    core->q |= clamped != value;
    return clamped;
}
