/* The instructions of ARMv7-M, without its extensions. */
#include "base/bits.h"
#include "engine/thumb/core.h"

uint32_t thumb_apsr(const struct thumb_core *core)
{
    return (uint32_t)core->nzcv << 28 | core->q << 27 | core->ge << 16;
}

void thumb_set_apsr(struct thumb_core *core, uint32_t value, unsigned mask)
{
    if (mask & 2) {
        core->nzcv = value >> 28;
        core->q = value >> 27 & 1;
    }
    if (mask & 1)
        core->ge = value >> 16 & 15;
}

static uint32_t rotated(uint32_t value, unsigned amount)
{
    return value >> (amount & 31) | value << (-amount & 31);
}

/* A value, and the carry that goes with it. */
struct shifted {
    uint32_t value;
    bool carry;
};

ALWAYS_INLINE struct shifted shift(struct shifted from, enum thumb_shift kind, unsigned amount)
{
    uint64_t wide;
    if (kind == SHIFT_RRX)
        return (struct shifted){(uint32_t)from.carry << 31 | from.value >> 1, from.value & 1};
    if (kind == SHIFT_IMMEDIATE)
        return (struct shifted){from.value, from.value >> 31};
    if (!amount)
        return from;
    switch (kind) {
    case SHIFT_LSL:
        wide = (uint64_t)from.value << MIN(amount, 33U);
        return (struct shifted){wide, wide >> 32 & 1};
    case SHIFT_ROR:
        return (struct shifted){rotated(from.value, amount), rotated(from.value, amount) >> 31};
    default:
        wide = (kind == SHIFT_ASR ? (int64_t)(int32_t)from.value : from.value) >> MIN(amount - 1, 32U);
        return (struct shifted){wide >> 1, wide & 1};
    }
}

ALWAYS_INLINE unsigned sign_and_zero(uint32_t result)
{
    return (result >> 31) * THUMB_N | !result * THUMB_Z;
}

ALWAYS_INLINE uint32_t logical(struct thumb_core *core, const struct thumb_instruction *in, uint32_t result,
                               bool carry)
{
    if (in->sets_flags)
        core->nzcv = sign_and_zero(result) | carry * THUMB_C | (core->nzcv & THUMB_V);
    return result;
}

ALWAYS_INLINE uint32_t sum(struct thumb_core *core, const struct thumb_instruction *in, uint32_t a,
                           uint32_t b, bool carry)
{
    uint64_t wide = (uint64_t)a + b + carry;
    uint32_t result = wide;
    if (in->sets_flags)
        core->nzcv = sign_and_zero(result) | (wide >> 32) * THUMB_C | ((a ^ result) & (b ^ result)) >> 31;
    return result;
}

ALWAYS_INLINE uint32_t extended(uint32_t value, unsigned bits, bool is_signed)
{
    return is_signed ? (uint32_t)sign_extended(value, bits) : value & low_bits(bits);
}

static uint32_t reversed_bits(uint32_t value)
{
    value = (value & 0x55555555) << 1 | (value >> 1 & 0x55555555);
    value = (value & 0x33333333) << 2 | (value >> 2 & 0x33333333);
    return __builtin_bswap32((value & 0x0f0f0f0f) << 4 | (value >> 4 & 0x0f0f0f0f));
}

static void multiply_long(struct thumb_core *core, const struct thumb_instruction *in, uint32_t n, uint32_t m)
{
    uint64_t result = in->is_signed ? (uint64_t)((int64_t)(int32_t)n * (int32_t)m) : (uint64_t)n * m;
    if (in->variant)
        result += (uint64_t)core->r[in->a] << 32 | core->r[in->d];
    core->r[in->d] = result;
    core->r[in->a] = result >> 32;
}

static enum thumb_result branch(struct thumb_core *core, uint32_t target)
{
    core->target = target;
    return THUMB_BRANCHED;
}

/* Memory */

ALWAYS_INLINE enum thumb_result finish_access(struct thumb_core *core, const struct thumb_instruction *in,
                                              uint32_t offset_address)
{
    if (in->writes_back)
        core->r[in->n] = offset_address;
    return unlikely(in->flow != FLOW_NEXT) ? branch(core, core->r[THUMB_PC]) : THUMB_WENT_ON;
}

ALWAYS_INLINE enum thumb_result transfer_one(struct thumb_core *core, const struct thumb_instruction *in,
                                             uint32_t offset, bool stores)
{
    uint32_t base = core->r[in->n], address = in->post_indexes ? base : base + offset, value;
    if (unlikely(address & (in->size - 1)) && core->traps_unaligned)
        return THUMB_UNALIGNED;
    if (unlikely(stores ? !core->bus.write(core->bus.context, address, in->size, core->r[in->d])
                        : !core->bus.read(core->bus.context, address, in->size, &value)))
        return THUMB_BUS_ERROR;
    if (!stores)
        core->r[in->d] = in->is_signed ? extended(value, 8 * in->size, true) : value;
    return finish_access(core, in, base + offset);
}

static enum thumb_result transfer_exclusively(struct thumb_core *core, const struct thumb_instruction *in)
{
    bool stores = in->operation == T_STORE_EXCLUSIVE;
    if ((core->r[in->n] + in->immediate) & (in->size - 1))
        return THUMB_UNALIGNED;
    enum thumb_result result =
        stores && !core->is_exclusive ? THUMB_WENT_ON : transfer_one(core, in, in->immediate, stores);
    if (result != THUMB_WENT_ON)
        return result;
    if (stores)
        core->r[in->a] = !core->is_exclusive;
    core->is_exclusive = !stores;
    return result;
}

/* Points `places` at the registers that it moves, in the order of their addresses. Returns how many. */
static unsigned list_places(struct thumb_core *core, const struct thumb_instruction *in, uint32_t **places)
{
    unsigned count = 0;
    if (thumb_is_between(in, T_LOAD_PAIR, T_STORE_PAIR)) {
        places[count++] = &core->r[in->d];
        places[count++] = &core->r[in->a];
    }
    for (unsigned list = in->list; list; list &= list - 1)
        places[count++] = &core->r[__builtin_ctz(list)];
    for (unsigned i = 0; i < in->variant; i++)
        places[count++] = &core->s[in->d + i];
    return count;
}

static enum thumb_result transfer_words(struct thumb_core *core, const struct thumb_instruction *in)
{
    uint32_t *places[THUMB_FLOAT_REGISTERS], values[THUMB_FLOAT_REGISTERS];
    uint32_t base = core->r[in->n], address = in->post_indexes ? base : base + in->immediate;
    unsigned count = list_places(core, in, places);
    bool stores = thumb_stores(in);
    if (address & 3)
        return THUMB_UNALIGNED;
    for (unsigned i = 0; i < count; i++, address += 4)
        if (stores ? !core->bus.write(core->bus.context, address, 4, *places[i])
                   : !core->bus.read(core->bus.context, address, 4, &values[i]))
            return THUMB_BUS_ERROR;
    for (unsigned i = 0; !stores && i < count; i++)
        *places[i] = values[i];
    return finish_access(core, in, base + in->immediate);
}

static enum thumb_result branch_by_table(struct thumb_core *core, const struct thumb_instruction *in,
                                         uint32_t address)
{
    uint32_t halfwords;
    if (address & (in->size - 1) && core->traps_unaligned)
        return THUMB_UNALIGNED;
    if (!core->bus.read(core->bus.context, address, in->size, &halfwords))
        return THUMB_BUS_ERROR;
    return branch(core, (in->address + 4 + 2 * halfwords) | 1);
}

enum thumb_result thumb_execute(struct thumb_core *core, const struct thumb_instruction *in)
{
    uint32_t *r = core->r, *d = &r[in->d];
    r[THUMB_PC] = in->address + 4;
    bool carry = core->nzcv & THUMB_C;
    struct shifted second = {r[in->m] + in->immediate, carry};
    uint32_t n = r[in->n], m = second.value;
    if (in->shift)
        second = shift(second, in->shift, in->amount);

    switch (in->operation) {
    case T_AND:
        *d = logical(core, in, n & second.value, second.carry);
        break;
    case T_BIC:
        *d = logical(core, in, n & ~second.value, second.carry);
        break;
    case T_ORR:
        *d = logical(core, in, n | second.value, second.carry);
        break;
    case T_ORN:
        *d = logical(core, in, n | ~second.value, second.carry);
        break;
    case T_EOR:
        *d = logical(core, in, n ^ second.value, second.carry);
        break;
    case T_ADD:
        *d = sum(core, in, n, second.value, false);
        break;
    case T_ADC:
        *d = sum(core, in, n, second.value, carry);
        break;
    case T_SUB:
        *d = sum(core, in, n, ~second.value, true);
        break;
    case T_SBC:
        *d = sum(core, in, n, ~second.value, carry);
        break;
    case T_RSB:
        *d = sum(core, in, ~n, second.value, true);
        break;
    case T_SHIFT:
        second = shift((struct shifted){n, carry}, in->shift, m & 0xff);
        *d = logical(core, in, second.value, second.carry);
        break;
    case T_MOVT:
        *d = (*d & 0xffff) | m << 16;
        break;
    case T_BFI:
        *d ^= (*d ^ n << in->amount) & low_bits(in->variant + 1) & ~low_bits(in->amount);
        break;
    case T_BFX:
        *d = extended(n >> in->amount, in->variant + 1, in->is_signed);
        break;
    case T_SAT:
        *d = thumb_saturate(core, (int32_t)second.value, in->variant, in->is_signed);
        break;
    case T_EXTEND:
        *d = n + extended(rotated(m, in->amount), 8 * in->size, in->is_signed);
        break;
    case T_CLZ:
        *d = 32 - bit_length(m);
        break;
    case T_RBIT:
        *d = reversed_bits(m);
        break;
    case T_REV:
        *d = __builtin_bswap32(m);
        break;
    case T_REV16:
        *d = rotated(__builtin_bswap32(m), 16);
        break;
    case T_REVSH:
        *d = (int16_t)__builtin_bswap16(m);
        break;
    case T_MLA:
        *d = logical(core, in, r[in->a] + n * m, carry);
        break;
    case T_MLS:
        *d = r[in->a] - n * m;
        break;
    case T_MULL:
        multiply_long(core, in, n, m);
        break;
    case T_DIV:
        if (!m && core->traps_division)
            return THUMB_DIVIDED_BY_ZERO;
        *d = !m ? 0 : in->is_signed ? (uint32_t)((int64_t)(int32_t)n / (int32_t)m) : n / m;
        break;
    case T_EXTEND16:
        thumb_execute_dsp(core, in, rotated(m, in->amount));
        break;
    case T_SAT16:
    case T_PARALLEL ... T_UMAAL:
        thumb_execute_dsp(core, in, second.value);
        break;

    case T_LOAD:
        return transfer_one(core, in, second.value, false);
    case T_STORE:
        return transfer_one(core, in, second.value, true);
    case T_LOAD_EXCLUSIVE:
    case T_STORE_EXCLUSIVE:
        return transfer_exclusively(core, in);
    case T_LOAD_PAIR ... T_VSTORE:
        return transfer_words(core, in);
    case T_TABLE_BRANCH:
        return branch_by_table(core, in, n + second.value);

    case T_CBZ:
        return (n != 0) == in->variant ? branch(core, m | 1) : THUMB_WENT_ON;
    case T_B:
    case T_BL:
        *d = thumb_end(in) | 1;
        return branch(core, m | 1);
    case T_BX:
    case T_BLX:
        *d = thumb_end(in) | 1;
        return branch(core, m);
    case T_JUMP:
        return branch(core, (n + m) | 1);

    case T_VMOV_TO_CORE ... T_VHALF:
        thumb_execute_float(core, in);
        break;
    case T_CLREX:
        core->is_exclusive = false;
        break;
    case T_IT:
    case T_NOP:
    case T_BARRIER:
    case T_ISB:
        break;
    default:
        return THUMB_FOR_SYSTEM;
    }
    return THUMB_WENT_ON;
}
