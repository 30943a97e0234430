/* The user-mode instructions, as one table. Records, form keys and the list of forms all
 * come from it, because Capstone's operand facts are wrong, and differ between its versions. */
#pragma once

#include "isa/instruction.h"

/* Where an encoding keeps the size of its element: log2 of the bytes. */
enum size_rule {
    SIZE_BYTE,
    SIZE_HALF,
    SIZE_WORD,
    SIZE_DOUBLE,
    SIZE_QUAD,
    SIZE_AT_10,
    SIZE_AT_22,
    SIZE_AT_30,
    SIZE_FLOAT_TYPE,    /* scalar floating point's ftype */
    SIZE_FLOAT,         /* single or double, by bit 22 */
    SIZE_FLOAT_UNARY,   /* likewise, or half if bits 22 to 19 are all set */
    SIZE_FLOAT_REDUCE,  /* likewise, or half if bit 29 is clear */
    SIZE_FLOAT_ELEMENT, /* likewise, or half if bit 23 is clear */
    SIZE_SHIFT,         /* the highest bit set in immh */
    SIZE_COPY,          /* the lowest bit set in imm5 */
    SIZE_VECTOR_LOAD,
    SIZE_VECTOR_PAIR,
    SIZE_LANE,
    SIZE_BY_FIELDS, /* see fields.h */
};

/* Instructions that differ only in a few bits, which pick the mnemonic. */
struct encoding_group {
    /* Bits 31 to 0. `0` and `1` must match, and the `o` bits are an index into `mnemonics`. The rest
     * may be anything, and say what to put in a sample of the form: `?` both values, `.` 0, `:` 1, and
     * `d`, `n`, `a` and `m` a register. */
    const char *bits;

    /* `-` is none. After `&` the destination is a source too, and after `+` it is the accumulator.
     * `%` stands for the b or h of a narrow access, and `@` for an atomic's a and l. A colon brings
     * shapes of its own. */
    const char *mnemonics;

    /* A register is a kind and a field, such as `Rn`. It is read, or written after `=`, or both after
     * `&`, or the accumulator after `+`; `*2` makes a list. The kinds are:
     *
     *     R  w or x by bit 31     S  likewise, with sp     W, X  always so     Z  w or x by the size
     *     V  a vector of the size, or a scalar if bit 28 is set                L  twice as wide as V
     *     A  a vector of 128 bits     B  of bytes     H  of two elements       P  of pairs, added
     *     F  a scalar     G  twice as wide     Q  of 128 bits     C  of the type in bits 16 and 15
     *     I  a lane       E  a lane as a multiplier      D  four bytes as a multiplier
     *
     * Memory is `<` for a read, `>` for a write or both, then one of memory.c's modes, then any `*2`.
     * `flags` and `lr` take roles as registers do. operands.c knows a few other words, and puts the
     * rest in the form's key as they are. */
    const char *operands;

    enum size_rule size;
    const char *shapes;    /* the sizes allowed, of "bhsd" for vectors and "BHSD" for scalars; NULL for any */
    const char *extension; /* that it needs, by /proc/cpuinfo's name; or NULL */
    enum flow flow;
    uint16_t traits;
    bool same_sources; /* it applies only when fields n and m are equal */
};

/* Each list ends with a group that has no bits. The last is of extensions that we know only well enough to
 * refuse them by name. */
extern const struct encoding_group aarch64_integer_groups[], aarch64_memory_groups[], aarch64_vector_groups[],
    aarch64_later_groups[], aarch64_sve_groups[], aarch64_sve_float_groups[], aarch64_sve_memory_groups[],
    aarch64_sve2_groups[], aarch64_refused_groups[];

static inline unsigned bits_at(uint32_t word, unsigned low, unsigned count)
{
    return word >> low & ((1U << count) - 1);
}

static inline int32_t signed_bits_at(uint32_t word, unsigned low, unsigned count)
{
    int32_t sign = 1 << (count - 1);
    return ((int32_t)bits_at(word, low, count) ^ sign) - sign;
}

/* The lowest bits of the register fields, and of some others that many groups share. */
enum { FIELD_D = 0, FIELD_N = 5, FIELD_A = 10, FIELD_M = 16, BIT_SCALAR = 28, BIT_Q = 30, BIT_SF = 31 };
enum { ZERO_OR_SP = 31 };

static inline unsigned register_at(uint32_t word, unsigned field)
{
    return bits_at(word, field, 5);
}
