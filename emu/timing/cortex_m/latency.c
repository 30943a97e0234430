/* How long the Cortex-M3 and M4 take to compute. What depends on operands is as CMEmu's authors measured it.
 */
#include "base/bits.h"
#include "timing/cortex_m/internal.h"

static uint32_t magnitude(uint32_t value, bool is_signed)
{
    return is_signed && (int32_t)value < 0 ? -value : value;
}

/* The divider lines its operands up, and then makes four bits a cycle. */
static unsigned divide(uint32_t n, uint32_t m, bool is_signed)
{
    if (!n || !m)
        return 2;
    /* It sizes a negative divisor by its complement, which is a bit shorter for a power of two. */
    uint32_t divisor = is_signed && (int32_t)m < 0 ? ~m : m;
    int bits = (int)bit_length(magnitude(n, is_signed)) - (int)bit_length(divisor);
    bits -= n == UINT32_C(1) << 31 && divisor != m;
    return bits < 0 ? 3 : 5 + bits / 4;
}

/* Which halves of an operand are not zero. */
enum halves { NEITHER, LOW, HIGH, BOTH };

static enum halves halves_of(uint32_t value)
{
    return ((uint16_t)value ? LOW : 0) | (value >> 16 ? HIGH : 0);
}

/* The M3 makes a long product from products of halves, and leaves out those that are zero. */
static unsigned multiply_by_halves(const struct thumb_instruction *in, uint32_t n, uint32_t m)
{
    static const uint8_t plain[4][4] = {{3, 3, 3, 3}, {3, 3, 4, 4}, {3, 4, 3, 4}, {3, 4, 4, 5}};
    static const uint8_t adding[4][4] = {{3, 3, 3, 3}, {3, 3, 5, 5}, {3, 5, 5, 6}, {3, 5, 6, 7}};
    enum halves first = halves_of(n), second = halves_of(m);
    bool n_is_negative = in->is_signed && n >> 31, m_is_negative = in->is_signed && m >> 31;
    /* A sign costs one more, unless the step for it is one that is taken anyway. */
    bool corrects = first && second &&
                    (second == HIGH && first != LOW ? n_is_negative || m_is_negative
                                                    : m_is_negative && !(first >= HIGH && second == BOTH));
    return (in->variant ? adding : plain)[first][second] + corrects;
}

unsigned armv7m_latency(const struct mcu_parameters *parameters, const struct thumb_instruction *in,
                        const uint32_t *registers)
{
    switch (in->operation) {
    case T_MLA:
    case T_MLS:
        return in->a == THUMB_ZERO ? parameters->multiply : MAX(parameters->multiply_add, 1U);
    case T_MULL:
        return parameters->multiplies_by_halves ? multiply_by_halves(in, registers[in->n], registers[in->m])
                                                : 1;
    case T_DIV:
        return divide(registers[in->n], registers[in->m], in->is_signed);
    case T_VMOV_TO_CORE:
    case T_VMOV_FROM_CORE:
        return in->variant;
    case T_VMLA:
    case T_VFMA:
        return MAX(parameters->float_multiply_add, 1U);
    case T_MRS:
    case T_MSR:
    case T_CPS:
        return in->immediate > 3 || in->operation == T_CPS ? 2 : 1;
    default:
        return 1;
    }
}
