/* What the rest of the program knows about one machine instruction, whatever its instruction set. */
#pragma once

#include "base/names.h"

/* X(CONSTANT, prefix, name). Each has a descriptor PREFIX_instruction_set here. Those of Linux also have a
 * PREFIX_backend in engine/ and a PREFIX_abi in linux/. Nothing else tells them apart. */
#define LINUX_INSTRUCTION_SETS(X)   \
    X(ISA_X86_64, x86_64, "x86-64") \
    X(ISA_AARCH64, aarch64, "aarch64")
#define INSTRUCTION_SETS(X) LINUX_INSTRUCTION_SETS(X) X(ISA_THUMB, thumb, "thumb")

enum isa {
#define X(constant, prefix, name) constant,
    INSTRUCTION_SETS(X)
#undef X
        ISA_COUNT
};

/* Registers are numbered from 1 and below REGISTER_COUNT, as each instruction set likes. Parts that
 * a core renames together share a number (al and rax); parts that it renames apart do not (the
 * carry flag and the other flags). 0 is no register. */
enum { NO_REGISTER = 0, REGISTER_COUNT = 128 };

enum { MAX_INSTRUCTION_BYTES = 15, MAX_SOURCES = 8, MAX_DESTINATIONS = 6, MAX_ACCESSES = 2 };

/* Where execution goes next. Anything but FLOW_NEXT ends a block. */
enum __attribute__((packed)) flow {
    FLOW_NEXT,
    FLOW_BRANCH, /* conditional, to `target` */
    FLOW_JUMP,
    FLOW_INDIRECT_JUMP,
    FLOW_CALL,
    FLOW_INDIRECT_CALL,
    FLOW_RETURN,
    FLOW_SYSTEM_CALL,
    FLOW_TRAP, /* always raises a signal: ud2, int3, hlt, brk */
};

/* The kind of work, apart from any loads and stores. It picks the cost of a form that has none. */
enum __attribute__((packed)) operation {
    OP_NOP,
    OP_MOVE, /* a plain copy, load or store, of any register file */
    OP_ALU,
    OP_SHIFT,
    OP_MULTIPLY,
    OP_DIVIDE,
    OP_BRANCH,
    OP_VECTOR_ALU,
    OP_VECTOR_MULTIPLY,
    OP_VECTOR_SHUFFLE,
    OP_FLOAT_ADD,
    OP_FLOAT_MULTIPLY,
    OP_FLOAT_DIVIDE,
    OP_CONVERT,
    OP_STRING, /* repeats over its spans: rep movs */
    OP_FENCE,
    OP_SYSTEM, /* waits for everything before it: syscall, cpuid */
    OP_COMPLEX,
    OP_COUNT
};

static inline bool operation_is_float(enum operation operation)
{
    return operation >= OP_FLOAT_ADD && operation <= OP_FLOAT_DIVIDE;
}

enum trait {
    TRAIT_ZERO_IDIOM = 1 << 0,        /* gives zero whatever its inputs, so it lists no sources */
    TRAIT_REGISTER_COPY = 1 << 1,     /* copies a whole register to another: renaming could do it */
    TRAIT_VECTOR = 1 << 2,            /* its data is in vector or floating-point registers */
    TRAIT_ATOMIC = 1 << 3,            /* a locked read-modify-write */
    TRAIT_STACK_STEP = 1 << 4,        /* push, pop, call, ret: `stepped` is the stack pointer */
    TRAIT_LENGTH_CHANGING = 1 << 5,   /* a prefix changes its length, which stalls some decoders */
    TRAIT_COMPARE = 1 << 6,           /* writes only flags */
    TRAIT_ADD_CONSTANT = 1 << 7,      /* adds a small constant to a register: add, sub, inc, dec, lea */
    TRAIT_SPLITS_IF_INDEXED = 1 << 8, /* its load stays fused with it only without an index register */
    TRAIT_SPIN_HINT = 1 << 9,         /* says that its loop waits for another core: pause, yield */
};

/* What an instruction does to a stack of registers, such as x87's. It numbers them from the top, as that is
 * after a push and before a pop. */
enum { REGISTER_STACK_DEPTH = 8 };
enum __attribute__((packed)) rotation {
    ROTATE_NOTHING,
    ROTATE_PUSH,
    ROTATE_POP,
    ROTATE_POP_TWICE,
    ROTATE_SWAP, /* of its two sources */
};

/* Kinds of neighbouring pair that some cores run as one micro-op. */
enum fusion {
    FUSION_TEST = 1 << 0,    /* test or and, then any conditional branch */
    FUSION_COMPARE = 1 << 1, /* cmp, add or sub, then a branch on equality or order */
    FUSION_COUNT = 1 << 2,   /* inc or dec, then a branch on equality or signed order */
    FUSION_ALU = 1 << 3,     /* any of those, or or xor, then any conditional branch */
    FUSION_AES = 1 << 4,     /* an AES round, then its mixing of columns */
};

enum __attribute__((packed)) access_kind {
    ACCESS_READ,
    ACCESS_WRITE,
    ACCESS_WRITE_STREAMING, /* non-temporal */
    ACCESS_PREFETCH_L1,
    ACCESS_PREFETCH_L2,
    ACCESS_FLUSH,
};

static inline bool access_kind_writes(enum access_kind kind)
{
    return kind == ACCESS_WRITE || kind == ACCESS_WRITE_STREAMING;
}

/* One use of memory. A read-modify-write is two, the read first. */
struct access {
    enum access_kind kind;
    bool spans;           /* what it touches is known only when it runs: rep, masks, gathers, xsave */
    uint16_t size;        /* bytes; with `spans`, of one element */
    uint8_t base, index;  /* the registers that form its address */
    uint8_t scale;        /* of the index */
    uint8_t lanes;        /* of a gather or scatter; otherwise 0 */
    int32_t displacement; /* 0 when the address is relative to the instruction's */
};

struct instruction {
    uint64_t address;
    uint64_t target;         /* of a direct branch, jump or call */
    const struct name *form; /* its key in the cost tables, such as "add r64,m64"; the decoder owns it */
    struct access accesses[MAX_ACCESSES];
    int32_t constant; /* what it adds with TRAIT_ADD_CONSTANT, or to `stepped` if that is a fixed amount */
    uint8_t bytes[MAX_INSTRUCTION_BYTES];
    uint8_t length;
    uint8_t mode;          /* what else decides how its bytes are read: Thumb's IT state */
    uint8_t opcode_offset; /* the bytes of prefixes and escapes that it starts with */
    /* Data registers. One that only forms an address is in `accesses`, not here. A register that is
     * written in part, or only sometimes, is a source too. */
    uint8_t sources[MAX_SOURCES];
    uint8_t destinations[MAX_DESTINATIONS];
    uint8_t source_count, destination_count, access_count;
    uint8_t stepped;     /* an address register that it also advances (push, post-index), in neither list */
    uint8_t accumulator; /* the source, if any, that it needs only for its last step: the a of a + b * c */
    /* It can fuse with the next instruction if this one's `fuses_before` and that one's `fuses_after`
     * share an `enum fusion`. The model says which kinds of pair its core really fuses. */
    uint8_t fuses_before, fuses_after;
    enum flow flow;
    enum operation operation;
    enum rotation rotation;
    uint16_t traits;
};

/* A bit for each register, by its number. That of NO_REGISTER means nothing. */
typedef unsigned __int128 register_set;

#define REGISTER_BIT(number) ((register_set)1 << (number))

static inline register_set registers_read(const struct instruction *instruction)
{
    register_set set = 0;
    for (size_t i = 0; i < instruction->source_count; i++)
        set |= REGISTER_BIT(instruction->sources[i]);
    for (size_t i = 0; i < instruction->access_count; i++)
        set |= REGISTER_BIT(instruction->accesses[i].base) | REGISTER_BIT(instruction->accesses[i].index);
    return set;
}

static inline register_set registers_written(const struct instruction *instruction)
{
    register_set set = REGISTER_BIT(instruction->stepped);
    for (size_t i = 0; i < instruction->destination_count; i++)
        set |= REGISTER_BIT(instruction->destinations[i]);
    return set;
}

static inline uint64_t instruction_end(const struct instruction *instruction)
{
    return instruction->address + instruction->length;
}
