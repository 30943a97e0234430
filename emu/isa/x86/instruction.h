/* What it takes to carry out one x86-64 instruction outside Unicorn: who can run it, and exactly which
 * registers, flags and memory it uses. `struct instruction` tells the timing model a simpler story. */
#pragma once

#include "isa/instruction.h"
#include "isa/x86/features.h"

/* clang-format off */
enum __attribute__((packed)) x86_general {
    RAX, RCX, RDX, RBX, RSP, RBP, RSI, RDI, R8, R9, R10, R11, R12, R13, R14, R15,
    X86_GENERAL_COUNT,
    X86_NO_REGISTER = 0xff
};
/* clang-format on */

enum x86_flag {
    FLAG_CARRY = 1 << 0,
    FLAG_PARITY = 1 << 2,
    FLAG_ADJUST = 1 << 4,
    FLAG_ZERO = 1 << 6,
    FLAG_SIGN = 1 << 7,
    FLAG_TRAP = 1 << 8,
    FLAG_DIRECTION = 1 << 10,
    FLAG_OVERFLOW = 1 << 11,
    STATUS_FLAGS = FLAG_CARRY | FLAG_PARITY | FLAG_ADJUST | FLAG_ZERO | FLAG_SIGN | FLAG_OVERFLOW,
};

enum __attribute__((packed)) x86_method {
    METHOD_UNSUPPORTED,
    METHOD_UNICORN, /* only Unicorn runs it */

    /* A stub can run these. */
    METHOD_NOP,
    METHOD_HOST, /* the host runs the same instruction */
    METHOD_LEA,
    METHOD_PUSH,
    METHOD_POP,
    METHOD_LEAVE,
    METHOD_BRANCH, /* These four set the frame's `next`. */
    METHOD_JUMP,
    METHOD_CALL,
    METHOD_RETURN,
    METHOD_PUSH_MEMORY, /* These two read their operand, and then write the stack. */
    METHOD_CALL_MEMORY,
    METHOD_PREFETCH,
    METHOD_FLUSH,
    METHOD_MASKED, /* the host runs it, once its caller has checked the lanes that touch memory */

    /* The rest are the engine's to work out. */
    METHOD_GATHER,
    METHOD_SCATTER,
    METHOD_STORE_BYTES, /* maskmovdqu */
    METHOD_RECIPROCAL,
    METHOD_RECIPROCAL_ROOT,
    METHOD_LOAD_MXCSR,
    METHOD_STORE_MXCSR,
    METHOD_FXSAVE,
    METHOD_FXRSTOR,
    METHOD_XSAVE,
    METHOD_XSAVEC,
    METHOD_XRSTOR,
    METHOD_MOVS,
    METHOD_STOS,
    METHOD_LODS,
    METHOD_CMPS,
    METHOD_SCAS,

    /* These it works out between blocks. */
    METHOD_CPUID,
    METHOD_XGETBV,
    METHOD_RDTSC,
    METHOD_RDTSCP,
    METHOD_RDPID,
    METHOD_RANDOM,
    METHOD_READ_BASE, /* of the segment in `address` */
    METHOD_WRITE_BASE,
    METHOD_POPF,
    METHOD_SYSTEM_CALL,
    METHOD_BREAKPOINT,
    METHOD_ILLEGAL,
    METHOD_PRIVILEGED,
    METHOD_COUNT
};

enum __attribute__((packed)) x86_segment { SEGMENT_FLAT, SEGMENT_FS, SEGMENT_GS, SEGMENT_COUNT };

struct x86_address {
    int64_t displacement; /* includes the instruction's own address, where it is relative to that */
    uint8_t base, index;  /* the index of a gather or scatter is a vector */
    uint8_t scale;
    enum x86_segment segment;
    bool narrow; /* it wraps at 32 bits */
};

#define X86_PUSH_ADDRESS ((struct x86_address){.base = RSP, .index = X86_NO_REGISTER, .displacement = -8})

struct memory_operand {
    struct x86_address address;
    uint16_t size;
    bool stores, aligned;
};

#define X86_PUSH_OPERAND ((struct memory_operand){X86_PUSH_ADDRESS, 8, .stores = true})

/* Sets of registers, a bit each. */
struct x86_usage {
    uint32_t vectors;
    uint16_t general;
    uint8_t masks;
};

enum __attribute__((packed)) x86_masking {
    MASKING_NONE,
    MASKING_BITS,   /* lane i is on if bit i of mask register `mask` is set */
    MASKING_SIGNS,  /* if element i of vector `mask` is negative */
    MASKING_PACKED, /* as many lanes as `mask` has bits set, from the first: compress and expand */
};

struct x86_instruction {
    uint64_t features;     /* all that it needs */
    const char *extension; /* the manuals' name for its family, for messages */
    enum x86_method method;
    bool unicorn_can; /* Unicorn runs it correctly too, and reports its accesses in order */

    /* A register that is written only in part, or only sometimes, is read too. */
    struct x86_usage read, written;
    uint16_t flags_read;
    uint16_t flags_changed;   /* status flags that it may change */
    uint16_t flags_replaced;  /* those whose old value never survives */
    uint16_t flags_undefined; /* those whose new value differs between processors */

    bool sse, avx, x87; /* the register files that it uses; MMX counts as x87 */
    bool uses_mxcsr;
    bool may_trap;         /* with an arithmetic fault */
    bool saves_x87_origin; /* it stores the address of the x87 instruction before it */

    struct x86_address address;
    uint16_t memory_size; /* 0 without a memory operand */
    bool loads, stores;
    bool aligned; /* to its size, on pain of a fault */

    enum x86_masking masking;
    uint8_t mask;
    bool zeroing;      /* lanes that are off become zero */
    bool loads_always; /* lanes that are off still touch memory */
    uint8_t lanes;     /* lane i uses element i of memory, wrapping round if it is a broadcast */
    uint8_t element_size;
    uint8_t index_size;   /* of a gather or scatter */
    bool repeats;         /* a string instruction */
    bool while_equal;     /* repe, not repne */
    bool names_high_byte; /* ah, ch, dh or bh, which cannot be encoded beside r8 to r15 */
    uint8_t condition;    /* of a branch, as its opcode holds it */

    /* The numbers of its general or vector register operands, destination first, without any mask. */
    uint8_t operands[3];
    uint8_t operand_count;
    uint8_t operand_size; /* of the first */
    int32_t immediate;    /* of a push */
};

void x86_describe(const struct instruction *instruction, struct x86_instruction *insn);

static inline bool x86_fits_stub(const struct x86_instruction *insn)
{
    return insn->method >= METHOD_NOP && insn->method <= METHOD_MASKED;
}

static inline void x86_usage_add(struct x86_usage *usage, struct x86_usage more)
{
    usage->vectors |= more.vectors;
    usage->general |= more.general;
    usage->masks |= more.masks;
}

/* The status flags that matter before the instruction, given those that matter after it. */
static inline uint16_t x86_live_before(const struct x86_instruction *insn, uint16_t live_after)
{
    return ((live_after & ~insn->flags_replaced) | insn->flags_read) & STATUS_FLAGS;
}

static inline uint16_t x86_live_before_all(const struct x86_instruction *insns, size_t count,
                                           uint16_t live_after)
{
    while (count)
        live_after = x86_live_before(&insns[--count], live_after);
    return live_after;
}

static inline bool x86_pushes_from_memory(const struct x86_instruction *insn)
{
    return insn->method == METHOD_PUSH_MEMORY || insn->method == METHOD_CALL_MEMORY;
}

static inline struct memory_operand x86_memory_operand(const struct x86_instruction *insn)
{
    return (struct memory_operand){insn->address, insn->memory_size, insn->stores, insn->aligned};
}
