/* Integer arithmetic, logic and comparisons, lane by lane and across lanes. */
#include "isa/aarch64_software/computation.h"
#include "isa/galois.h"

static wide power_of_two(unsigned exponent)
{
    return (wide)1 << exponent;
}

/* Left, or right by a negative amount. If that leaves no bit in a lane, the result still saturates. */
static wide shifted(wide value, wide amount, bool rounds)
{
    if (amount >= 0)
        return amount < 64 ? value * power_of_two(amount) : ((value > 0) - (value < 0)) * power_of_two(64);
    unsigned places = MIN(-amount, 65);
    return (value + rounds * power_of_two(places - 1)) >> places;
}

static wide distance(wide a, wide b)
{
    return a > b ? a - b : b - a;
}

static uint64_t reversed(uint64_t value, unsigned bits, unsigned unit)
{
    uint64_t result = 0;
    for (unsigned place = 0; place < bits; place += unit)
        result = result << unit | (value >> place & low_bits(unit));
    return result;
}

static uint64_t grouped(uint64_t value, uint64_t mask, unsigned bits)
{
    mask &= low_bits(bits);
    return gather_bits(value, mask) | shifted(gather_bits(value, ~mask), __builtin_popcountll(mask), false);
}

/* The `index`th element of so many bits. */
static wide part(uint64_t lane, unsigned bits, unsigned index, bool is_signed)
{
    lane >>= bits * index;
    return is_signed ? sign_extended(lane, bits) : (wide)(lane & low_bits(bits));
}

static wide dot(uint64_t a, uint64_t b, unsigned bits, bool a_is_signed, bool b_is_signed)
{
    wide total = 0;
    for (unsigned i = 0; i < 4; i++)
        total += part(a, bits / 4, i, a_is_signed) * part(b, bits / 4, i, b_is_signed);
    return total;
}

static wide complex_dot(uint64_t a, uint64_t b, unsigned bits, unsigned quarter_turns)
{
    wide total = 0;
    for (unsigned i = 0; i < 4; i++) {
        wide product = part(a, bits / 4, i, true) * part(b, bits / 4, i ^ quarter_turns % 2, true);
        total += i % 2 && quarter_turns % 3 == 0 ? -product : product;
    }
    return total;
}

/* For a fraction in 32 bits. One below `least` has no estimate. */
static uint64_t estimated(unsigned (*estimate)(unsigned), uint32_t fraction, unsigned least)
{
    enum { DROPPED = 23 };
    return fraction >> DROPPED < least ? UINT32_MAX : estimate(fraction >> DROPPED) << DROPPED;
}

#define UNSIGNED(value) part(value, bits, 0, false)
#define SIGNED(value) part(value, bits, 0, true)
#define DOUBLED(product) saturated(2 * (product), bits, false)
#define ROUNDED_HIGH(product) shifted(shifted(d, bits - 1, false) + (product), 1 - (int)bits, true)

/* clang-format off */
#define INTEGER_ROUTINES(X) \
    X(copy, "movprfx dupm fmov", a) \
    X(select_lane, "sel", is_active(in, i) ? a : b) \
    X(series, "index", a + i * b) \
    X(lane_address, "adr", aarch64_address(&in->operands->address, in->registers, i)) \
    \
    X(add, "add addp [su]qadd ?add[lw]? saddlbt cadd sqcadd", a + b) \
    X(add_unsigned, "suqadd", a + UNSIGNED(b)) \
    X(add_signed, "usqadd", a + SIGNED(b)) \
    X(subtract, "sub subr ?qsub* ?sub[lw]*", a - b) \
    X(halve_sum, "?hadd", (a + b) >> 1) \
    X(round_half_sum, "?rhadd", (a + b + 1) >> 1) \
    X(halve_difference, "?hsub*", (a - b) >> 1) \
    X(high_sum, "addhn?", (a + b) >> bits / 2) \
    X(high_difference, "subhn?", (a - b) >> bits / 2) \
    X(round_high_sum, "raddhn?", shifted(a + b, -(int)bits / 2, true)) \
    X(round_high_difference, "rsubhn?", shifted(a - b, -(int)bits / 2, true)) \
    X(add_halves, "?adalp", d + extended(in, a, bits / 2) + extended(in, a >> bits / 2, bits / 2)) \
    X(negate, "neg sqneg", -a) \
    X(absolute, "abs sqabs", distance(a, 0)) \
    X(absolute_difference, "[su]abd*", distance(a, b)) \
    X(add_absolute_difference, "?aba*", d + distance(a, b)) \
    X(maximum, "[su]max [su]maxp", MAX(a, b)) \
    X(minimum, "[su]min [su]minp", MIN(a, b)) \
    X(narrow, "?qxt*", a) \
    X(extend_byte, "?xtb", extended(in, a, 8)) \
    X(extend_half, "?xth", extended(in, a, 16)) \
    X(extend_word, "?xtw", extended(in, a, 32)) \
    \
    X(multiply, "mul [su]mull?", a * b) \
    X(multiply_high, "?mulh", (unsigned __int128)a * b >> bits) \
    X(multiply_add, "mla [su]mlal? cmla", d + a * b) \
    X(multiply_subtract, "mls [su]mlsl?", d - a * b) \
    X(add_product, "mad", b + d * a) \
    X(subtract_product, "msb", b - d * a) \
    X(double_product, "sqdmull?", 2 * a * b) \
    X(add_doubled, "sqdmlal*", d + DOUBLED(a * b)) \
    X(subtract_doubled, "sqdmlsl*", d - DOUBLED(a * b)) \
    X(double_high, "sqdmulh", a * b >> (bits - 1)) \
    X(round_doubled, "sqrdmulh", shifted(a * b, 1 - (int)bits, true)) \
    X(add_rounded, "sqrdmlah sqrdcmlah", ROUNDED_HIGH(a * b)) \
    X(subtract_rounded, "sqrdmlsh", ROUNDED_HIGH(-a * b)) \
    X(multiply_polynomials, "pmul", carryless_product(a, b)) \
    X(divide, "[su]div*", b ? a / b : 0) \
    X(signed_dot, "sdot", d + dot(a, b, bits, true, true)) \
    X(unsigned_dot, "udot", d + dot(a, b, bits, false, false)) \
    X(unsigned_signed_dot, "usdot", d + dot(a, b, bits, false, true)) \
    X(signed_unsigned_dot, "sudot", d + dot(a, b, bits, true, false)) \
    X(add_complex_dot, "cdot", d + complex_dot(a, b, bits, c)) \
    X(estimate_reciprocal, "urecpe", estimated(reciprocal_estimate, a, 256)) \
    X(estimate_reciprocal_root, "ursqrte", estimated(reciprocal_root_estimate, a, 128)) \
    \
    X(shift_left, "lsl lslr ?shll?", shifted(a, (uint64_t)b, false)) \
    X(shift_right, "[al]sr [al]srr shrn? ?qshr*", shifted(a, -(wide)(uint64_t)b, false)) \
    X(round_right, "?rshr rshrn? ?qrshr*", shifted(a, -b, true)) \
    X(shift_either_way, "?qshl*", shifted(a, SIGNED(b), false)) \
    X(round_either_way, "?rshl* ?qrshl*", shifted(a, SIGNED(b), true)) \
    X(divide_by_power, "asrd", a / power_of_two(b)) \
    X(add_shifted, "?sra", d + (a >> b)) \
    X(add_rounded_right, "?rsra", d + shifted(a, -b, true)) \
    X(insert_left, "sli", (d & low_bits(b)) | shifted(a, b, false)) \
    X(insert_right, "sri", (d & ~low_bits(bits - b)) | a >> b) \
    X(xor_and_rotate, "xar", (a ^ b) >> c | shifted(a ^ b, bits - c, false)) \
    X(rotate_and_xor, "rax1", a ^ (b << 1 | b >> 63)) \
    \
    X(bits_and, "and ands", a & b) \
    X(bits_or, "orr orrs", a | b) \
    X(bits_xor, "eor eors", a ^ b) \
    X(bits_clear, "bic bics", a & ~b) \
    X(bits_or_not, "orn orns", a | ~b) \
    X(bits_nor, "nor nors", ~(a | b)) \
    X(bits_nand, "nand nands", ~(a & b)) \
    X(bits_not, "not", ~a) \
    X(xor_three, "eor3", a ^ b ^ c) \
    X(clear_and_xor, "bcax", a ^ (b & ~c)) \
    X(select_bits, "bsl", (a & c) | (b & ~c)) \
    X(select_not_first, "bsl1n", (~a & c) | (b & ~c)) \
    X(select_not_second, "bsl2n", (a & c) | (~b & ~c)) \
    X(select_neither, "nbsl", (~a & c) | (~b & ~c)) \
    X(is_zero, "cnot", !a) \
    X(count_ones, "cnt", __builtin_popcountll(UNSIGNED(a))) \
    X(count_zeros, "clz", bits - bit_length(UNSIGNED(a))) \
    X(count_signs, "cls", bits - 1 - bit_length(a < 0 ? ~a : a)) \
    X(reverse_bits, "rbit", reversed(a, bits, 1)) \
    X(reverse_bytes, "revb", reversed(a, bits, 8)) \
    X(reverse_halves, "revh", reversed(a, bits, 16)) \
    X(reverse_words, "revw", reversed(a, bits, 32)) \
    X(extract_bits, "bext", gather_bits(a, UNSIGNED(b))) \
    X(deposit_bits, "bdep", spread_bits(a, b)) \
    X(group_by_mask, "bgrp", grouped(a, b, bits)) \
    \
    X(is_equal, "cmpeq", a == b) \
    X(is_unequal, "cmpne", a != b) \
    X(is_greater, "cmpgt cmphi", a > b) \
    X(is_no_less, "cmpge cmphs", a >= b) \
    X(is_less, "cmplt cmplo", a < b) \
    X(is_no_greater, "cmple cmpls", a <= b)

/* Each has what it gives for no lanes, and how it takes the lane a into the total d. */
#define INTEGER_REDUCTIONS(X) \
    X(add_lanes, "[su]addv", 0, d + a) \
    X(find_maximum, "[su]maxv", saturated(-power_of_two(64), bits, in->style & STYLE_UNSIGNED), MAX(d, a)) \
    X(find_minimum, "[su]minv", saturated(power_of_two(64), bits, in->style & STYLE_UNSIGNED), MIN(d, a)) \
    X(and_lanes, "andv", -1, d & a) \
    X(or_lanes, "orv", 0, d | a) \
    X(xor_lanes, "eorv", 0, d ^ a)
/* clang-format on */

#define AS_ROUTINE(name, patterns, expression) LANEWISE(name, wide, expression)
INTEGER_ROUTINES(AS_ROUTINE)

#define AS_REDUCTION(name, patterns, start, expression)         \
    static void name(struct computation *in)                    \
    {                                                           \
        const unsigned bits = 8 << in->size;                    \
        wide d = start;                                         \
        for (unsigned i = 0; i < in->lanes; i++) {              \
            wide a = extended(in, source_lane(in, 0, i), bits); \
            d = is_active(in, i) ? (expression) : d;            \
        }                                                       \
        in->result.doubles[0] = d;                              \
    }
INTEGER_REDUCTIONS(AS_REDUCTION)

/* An index after `mov` counts through the whole vector. */
static void move(struct computation *in)
{
    const struct operand *source = in->operands->sources;
    if (!source->is_indexed) {
        copy(in);
        return;
    }
    for (unsigned i = 0; i < in->lanes << in->size && source->index < in->lanes; i++)
        in->result.bytes[i] = in->sources[0]->bytes[(source->index << in->size) + i % (1 << in->size)];
}

const struct rule integer_rules[] = {INTEGER_ROUTINES(AS_RULE) INTEGER_REDUCTIONS(AS_RULE){"mov", move}, {0}};
