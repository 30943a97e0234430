/* The notation for instructions after Armv8.2, whose fields lie in too many places to have fixed ones. It
 * extends that of encodings.h, and gives operands whole, since we print these instructions and run most.
 *
 * In `bits`, the places that hold one letter make up a field:
 *
 *     d n m a  registers     g  the governing predicate     M  1 if that merges     f  1 for x, 0 for w
 *     s  the size, or s or d if it is one bit     t, u  the size, as their highest or lowest bit that is set
 *     i j  constants or an index     I  a bit above those of i     h  1 to shift i by 8     p  a pattern
 *     q  1 for 128 bits     x  1 to extend offsets by their sign, 0 by zeros     k  1 to scale them
 *
 * With no field for it, the size is the first of the shapes. `$` in a mnemonic is the size's letter.
 *
 * A register is a kind and a field, such as `zn`. The kinds are z, p, v, f for a scalar in a vector register,
 * x, w, and r for either. A size may follow: `.b` and the like, `.W` for twice the instruction's, `.N` for
 * half, `.Q` for a quarter, or `.` for none. `[]` adds an index, and braces make a list. constants.c has the
 * words that begin with `#`, and an address is a base and an offset in brackets. */
#pragma once

#include "base/bits.h"
#include "isa/aarch64/encodings.h"

#define SIZES(letters) .size = SIZE_BY_FIELDS, .shapes = (letters)
#define ANY_SIZE SIZES("bhsd")

/* clang-format off */
#define BY_ELEMENT(first_byte, opcode, mnemonics, operands) \
    {first_byte " 0i1iimmm " opcode "nn nnnddddd", mnemonics, operands, SIZES("h")}, \
    {first_byte " 101iimmm " opcode "nn nnnddddd", mnemonics, operands, SIZES("s")}, \
    {first_byte " 111immmm " opcode "nn nnnddddd", mnemonics, operands, SIZES("d")}
/* clang-format on */

enum __attribute__((packed)) operand_kind {
    OPERAND_NONE,
    OPERAND_VECTOR,
    OPERAND_SCALAR, /* the first lane of a vector */
    OPERAND_PREDICATE,
    OPERAND_GENERAL,
    OPERAND_CONSTANT,
};

enum { PATTERN_ALL = 31 };

struct operand {
    enum operand_kind kind;
    uint8_t number; /* as records have it */
    uint8_t size;   /* of its elements: log2 of the bytes */
    uint8_t bytes;  /* of a NEON vector; 0 for a scalable one */
    bool is_indexed;
    uint8_t index;  /* or the multiplier of a pattern */
    uint64_t value; /* of a constant. A float's is its bits, and a rotation's is in quarter turns. */
};

/* base + (offset << shift) + displacement, where a vector stands for each of its lanes in turn. */
struct address {
    struct operand base, offset;
    enum __attribute__((packed)) { EXTEND_NOTHING, EXTEND_ZEROS, EXTEND_SIGN } extension; /* from 32 bits */
    uint8_t shift;
    uint8_t size;     /* of an element in memory */
    bool is_scalable; /* The displacement is for each 128 bits of a vector. */
    int32_t displacement;
};

enum __attribute__((packed)) predication { PREDICATION_NONE, PREDICATION_MERGING, PREDICATION_ZEROING };

enum { MAX_OPERAND_SOURCES = 4 };

struct operands {
    unsigned size;
    struct operand destination, governing;
    struct operand sources[MAX_OPERAND_SOURCES]; /* in the assembler's order, without `governing` */
    uint8_t source_count;
    uint8_t list_length;          /* of the registers that it loads or stores */
    enum predication predication; /* what becomes of lanes that are off */
    bool accumulates;             /* It reads its destination, apart from merging. */
    bool tests_result;            /* It sets the flags by the predicate that it makes. */
    struct address address;
};
