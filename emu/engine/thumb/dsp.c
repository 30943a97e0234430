/* The DSP extension. */
#include "base/bits.h"
#include "engine/thumb/core.h"

static int64_t lane(uint32_t word, unsigned index, unsigned bits, bool is_signed)
{
    word >>= index * bits;
    return is_signed ? sign_extended(word, bits) : (int64_t)(word & low_bits(bits));
}

static int64_t half(uint32_t word, bool top)
{
    return lane(word, top, 16, true);
}

static uint32_t halves(int64_t bottom, int64_t top)
{
    return (uint32_t)top << 16 | (uint16_t)bottom;
}

static uint32_t in_parallel(struct thumb_core *core, unsigned variant, uint32_t n, uint32_t m)
{
    enum { ADD8, ADD16, ADD_THEN_SUBTRACT, SUBTRACT8 = 4, SUBTRACT16, SUBTRACT_THEN_ADD };
    enum { WRAPS, SATURATES, HALVES };
    unsigned operation = variant >> 3, overflow = variant & 3, bits = operation & 3 ? 16 : 8, ge = 0;
    bool is_signed = !(variant & 4),
         exchanges = operation == ADD_THEN_SUBTRACT || operation == SUBTRACT_THEN_ADD;
    uint32_t result = 0;
    for (unsigned i = 0; i < 32 / bits; i++) {
        bool subtracts = (operation >= SUBTRACT8) != (exchanges && i == 0);
        int64_t other = lane(m, i ^ exchanges, bits, is_signed);
        int64_t value = lane(n, i, bits, is_signed) + (subtracts ? -other : other);
        if (value >= (is_signed || subtracts ? 0 : INT64_C(1) << bits))
            ge |= low_bits(bits / 8) << i * bits / 8;
        value = overflow == SATURATES ? thumb_clamp(value, bits - is_signed, is_signed)
                                      : value >> (overflow == HALVES);
        result |= (value & low_bits(bits)) << i * bits;
    }
    core->ge = overflow == WRAPS ? ge : core->ge;
    return result;
}

static uint32_t selected(unsigned ge, uint32_t n, uint32_t m)
{
    uint32_t mask = spread_bits(ge, 0x01010101) * 0xff;
    return (n & mask) | (m & ~mask);
}

static uint32_t absolute_differences(uint32_t n, uint32_t m)
{
    uint32_t sum = 0;
    for (unsigned i = 0; i < 4; i++)
        sum += __builtin_labs(lane(n, i, 8, false) - lane(m, i, 8, false));
    return sum;
}

static int64_t dual_product(unsigned variant, uint32_t n, uint32_t m)
{
    int64_t top = half(n, true) * half(m, !(variant & 1));
    return half(n, false) * half(m, variant & 1) + (variant & 2 ? -top : top);
}

/* It wraps, but says so in Q. */
static uint32_t accumulated(struct thumb_core *core, int64_t product, uint32_t accumulator)
{
    thumb_saturate(core, product + (int32_t)accumulator, 31, true);
    return product + accumulator;
}

static uint32_t most_significant(unsigned variant, uint32_t n, uint32_t m, uint32_t accumulator)
{
    uint64_t product = (int64_t)(int32_t)n * (int32_t)m;
    return (((uint64_t)accumulator << 32) + (variant & 2 ? -product : product) + ((variant & 1U) << 31)) >>
           32;
}

static void set_long(struct thumb_core *core, const struct thumb_instruction *in, uint64_t value)
{
    core->r[in->d] = value;
    core->r[in->a] = value >> 32;
}

void thumb_execute_dsp(struct thumb_core *core, const struct thumb_instruction *in, uint32_t operand)
{
    uint32_t *d = &core->r[in->d], n = core->r[in->n], m = operand, a = core->r[in->a];
    uint64_t accumulator = (uint64_t)a << 32 | *d;
    unsigned variant = in->variant;
    int64_t term;
    switch (in->operation) {
    case T_SAT16:
        term = thumb_saturate(core, half(m, false), variant, in->is_signed);
        *d = halves(term, thumb_saturate(core, half(m, true), variant, in->is_signed));
        break;
    case T_EXTEND16:
        *d = halves(n + lane(m, 0, 8, in->is_signed), (n >> 16) + lane(m, 2, 8, in->is_signed));
        break;
    case T_PARALLEL:
        *d = in_parallel(core, variant, n, m);
        break;
    case T_QADD:
        term = thumb_saturate(core, (int64_t)(int32_t)n * (1 + (variant & 1)), 31, true);
        *d = thumb_saturate(core, (int32_t)m + (variant & 2 ? -term : term), 31, true);
        break;
    case T_SEL:
        *d = selected(core->ge, n, m);
        break;
    case T_PKH:
        *d = in->shift == SHIFT_ASR ? halves(m, n >> 16) : halves(n, m >> 16);
        break;
    case T_USADA8:
        *d = a + absolute_differences(n, m);
        break;
    case T_SMLAXY:
        *d = accumulated(core, half(n, variant & 2) * half(m, variant & 1), a);
        break;
    case T_SMLAW:
        *d = accumulated(core, (int32_t)n * half(m, variant) >> 16, a);
        break;
    case T_SMLAD:
        *d = accumulated(core, dual_product(variant, n, m), a);
        break;
    case T_SMMLA:
        *d = most_significant(variant, n, m, a);
        break;
    case T_SMLALXY:
        set_long(core, in, accumulator + half(n, variant & 2) * half(m, variant & 1));
        break;
    case T_SMLALD:
        set_long(core, in, accumulator + dual_product(variant, n, m));
        break;
    default:
        set_long(core, in, (uint64_t)n * m + *d + a);
    }
}
