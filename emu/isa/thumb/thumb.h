/* Thumb, as ARMv6-M and ARMv7E-M have it, decoded far enough to run and to time. */
#pragma once

#include "isa/instruction.h"

enum {
    THUMB_SP = 13,
    THUMB_LR,
    THUMB_PC,
    THUMB_ZERO, /* stands for a source that an instruction lacks, so that mov is an orr and mul an mla */
    THUMB_SINK, /* and for a destination, so that cmp is a subs */
    THUMB_REGISTERS,
    THUMB_FLOAT_REGISTERS = 32,
};

/* A bit for each general register, and from this one up for each floating-point one. */
typedef uint64_t thumb_registers;
enum { THUMB_FIRST_FLOAT_BIT = 32 };
#define THUMB_BIT(number) ((thumb_registers)1 << (number))

/* What a core must have beyond ARMv6-M. */
enum thumb_extension { THUMB_2 = 1 << 0, THUMB_DSP = 1 << 1, THUMB_FPU = 1 << 2 };

/* The comments say what `variant` holds. */
enum __attribute__((packed)) thumb_operation {
    /* d = n with the second operand: m, shifted, plus the immediate */
    T_AND,
    T_BIC,
    T_ORR,
    T_ORN,
    T_EOR,
    T_ADD,
    T_ADC,
    T_SUB,
    T_SBC,
    T_RSB,

    T_SHIFT, /* of n by m */
    T_MOVT,
    T_BFI, /* These two have the lowest bit in `amount`, and the highest or the width less one in `variant`.
            */
    T_BFX,
    T_SAT, /* the bits, less one if signed */
    T_EXTEND,
    T_CLZ,
    T_RBIT,
    T_REV,
    T_REV16,
    T_REVSH,
    T_MLA,
    T_MLS,
    T_MULL, /* whether it adds. Like all with a long result, it has the high half in a. */
    T_DIV,

    T_SAT16,
    T_EXTEND16,
    T_PARALLEL, /* bits 22 to 20 of the encoding, then 6 to 4 */
    T_QADD,     /* 2 if it subtracts, and 1 if it doubles */
    T_SEL,
    T_PKH,
    T_USADA8,
    T_SMLAXY, /* 2 for the top half of n, and 1 for that of m */
    T_SMLAW,
    T_SMLAD, /* 2 if it subtracts, and 1 if it swaps the halves of m */
    T_SMMLA, /* 2 if it subtracts, and 1 if it rounds */
    T_SMLALXY,
    T_SMLALD,
    T_UMAAL,

    /* d, and a for a pair, at n and the second operand */
    T_LOAD,
    T_STORE,
    T_LOAD_EXCLUSIVE,
    T_STORE_EXCLUSIVE, /* with its status in a */
    T_LOAD_PAIR,
    T_STORE_PAIR,
    T_LOAD_MULTIPLE,
    T_STORE_MULTIPLE,
    T_VLOAD, /* how many words */
    T_VSTORE,
    T_TABLE_BRANCH,

    T_B,
    T_BL,
    T_CBZ, /* 1 for cbnz */
    T_BX,
    T_BLX,
    T_JUMP, /* mov or add to the PC */

    T_VMOV_TO_CORE, /* d and a, from m on; how many words */
    T_VMOV_FROM_CORE,
    T_VMRS,
    T_VMSR,
    T_VMOV_IMMEDIATE,
    T_VMOV,
    T_VABS,
    T_VNEG,
    T_VSQRT,
    T_VADD, /* 1 if it subtracts */
    T_VMUL, /* 1 if it negates */
    T_VDIV,
    T_VMLA, /* 2 if it negates d, and 1 if it negates the product */
    T_VFMA,
    T_VCMP,      /* 2 if a quiet NaN is invalid, and 1 to compare with zero */
    T_VTO_FLOAT, /* These two have the fraction's bits in `amount`. */
    T_VTO_FIXED, /* 1 if it rounds toward zero */
    T_VHALF,     /* 2 if it makes one, and 1 for the top half */

    T_IT,
    T_NOP,
    T_CLREX,
    T_BARRIER,
    T_ISB,

    /* These concern the system around the core. */
    T_MRS,
    T_MSR, /* the mask */
    T_CPS, /* 1 if it disables */
    T_WFI,
    T_WFE,
    T_SEV,
    T_SVC,
    T_BKPT,
    T_UDF,
    T_UNKNOWN,
};

enum __attribute__((packed)) thumb_shift {
    SHIFT_NONE,
    SHIFT_LSL,
    SHIFT_LSR,
    SHIFT_ASR,
    SHIFT_ROR,
    SHIFT_RRX,
    SHIFT_IMMEDIATE, /* A rotation has made the immediate, so its top bit is the carry. */
};

enum { THUMB_ALWAYS = 14 };

struct thumb_instruction {
    enum thumb_operation operation;
    uint8_t length, condition;
    uint8_t d, n, m, a;
    enum thumb_shift shift;
    uint8_t amount, variant;
    uint8_t size;        /* bytes, of an access or of what is extended or converted */
    uint8_t it, next_it; /* the IT state before it and after it */
    uint8_t extensions;  /* that it needs */
    bool sets_flags, is_signed, is_fixed_point;
    bool post_indexes, writes_back; /* The first means that the access is at n itself. */
    enum flow flow;
    uint16_t list;
    uint32_t address;
    uint32_t immediate; /* Whatever is relative to the PC has been made absolute. */
    thumb_registers reads, writes;
    thumb_registers addressing; /* those that it reads to form an address */
};

static inline unsigned thumb_length(uint16_t first_halfword)
{
    return first_halfword >= 0xe800 ? 4 : 2;
}

/* `code` holds all of it. What is no instruction of a Cortex-M4 comes out as T_UNKNOWN. */
struct thumb_instruction thumb_decode(const uint8_t *code, uint32_t address, uint8_t it);

/* For the stages that serve every instruction set. It has no form, registers or accesses. */
struct instruction thumb_summarise(const struct thumb_instruction *instruction, const uint8_t *code);

static inline bool thumb_is_between(const struct thumb_instruction *instruction, enum thumb_operation first,
                                    enum thumb_operation last)
{
    return instruction->operation >= first && instruction->operation <= last;
}

static inline bool thumb_accesses_memory(const struct thumb_instruction *instruction)
{
    return thumb_is_between(instruction, T_LOAD, T_TABLE_BRANCH);
}

/* In their stretch of the operations, loads and stores alternate. */
static inline bool thumb_stores(const struct thumb_instruction *instruction)
{
    return thumb_accesses_memory(instruction) && (instruction->operation - T_LOAD) % 2;
}

static inline uint32_t thumb_end(const struct thumb_instruction *instruction)
{
    return instruction->address + instruction->length;
}
