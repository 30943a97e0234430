/* Gives each lane the elements that it works on, and puts the results in place. */
#include "isa/aarch64_software/computation.h"

ALWAYS_INLINE void read_elements(const struct computation *in, wide *values, const union vector *vector,
                                 unsigned size, unsigned first, unsigned step)
{
    uint64_t sign = in->style & STYLE_UNSIGNED ? 0 : UINT64_C(1) << ((8 << size) - 1);
    for (unsigned i = 0; i < in->lanes; i++)
        values[i] = (wide)(vector_get(vector, size, first + i * step) ^ sign) - sign;
}

static void read_source(const struct computation *in, wide *values, const struct operand *operand,
                        const union vector *vector, bool takes_top)
{
    unsigned size = in->style & STYLE_WHOLE_LANES ? in->size : operand->size;
    if (operand->kind == OPERAND_CONSTANT) {
        for (unsigned i = 0; i < in->lanes; i++)
            values[i] = (int64_t)operand->value;
    } else if (operand->is_indexed) { /* An index counts from the start of the lane's segment. */
        bool in_pairs = in->style & STYLE_COMPLEX_PRODUCT;
        for (unsigned i = 0; i < in->lanes; i++) {
            unsigned first = align_down(i << in->size, SEGMENT_BYTES) >> size,
                     index = in_pairs ? 2 * operand->index + i % 2 : operand->index;
            values[i] = extended(in, vector_get(vector, size, first + index), 8 << size);
        }
    } else if (operand->kind == OPERAND_GENERAL || operand->kind == OPERAND_SCALAR) {
        read_elements(in, values, vector, size, 0, 0);
    } else if (size > in->size) {
        for (unsigned i = 0; i < in->lanes; i++)
            values[i] = extended(in, vector_get(vector, size, i >> (size - in->size)), 8 << size);
    } else {
        read_elements(in, values, vector, size, takes_top && size < in->size, 1 << (in->size - size));
    }
}

static void swap(wide *a, wide *b)
{
    wide first = *a;
    *a = *b;
    *b = first;
}

static wide negated(const struct computation *in, wide value)
{
    return in->style & STYLE_FLOAT ? value ^ float_sign(in->size) : -value;
}

/* Turns the second source's numbers. A product takes one part of the first source's for both of its own. */
static void rotate(const struct computation *in, wide *a, wide *b, unsigned quarter_turns)
{
    for (unsigned i = 0; i < in->lanes; i += 2) {
        for (unsigned turn = 0; turn < quarter_turns; turn++) {
            swap(&b[i], &b[i + 1]);
            b[i] = negated(in, b[i]);
        }
        if (in->style & STYLE_COMPLEX_PRODUCT)
            a[i] = a[i + 1] = a[i + quarter_turns % 2];
    }
}

void lanes_unpack(const struct computation *in, struct lanes *lanes)
{
    const struct operands *operands = in->operands;
    for (unsigned i = 0; i < MIN(operands->source_count, COUNT_OF(lanes->sources)); i++)
        read_source(in, lanes->sources[i], &operands->sources[i], in->sources[i],
                    in->style & (i ? STYLE_SECOND_TOP : STYLE_FIRST_TOP));
    if (operands->accumulates)
        read_elements(in, lanes->results, in->old, in->size, 0, 1);

    wide *a = lanes->sources[0], *b = lanes->sources[1];
    for (unsigned i = 0; in->style & STYLE_REVERSED && i < in->lanes; i++)
        swap(&a[i], &b[i]);
    for (unsigned i = 0; in->style & STYLE_PAIRWISE && i < in->lanes; i += 2)
        swap(&a[i + 1], &b[i]);
    if (in->style & (STYLE_COMPLEX_SUM | STYLE_COMPLEX_PRODUCT))
        rotate(in, a, b, operands->sources[2].value);
}

void lanes_pack(struct computation *in, const struct lanes *lanes)
{
    unsigned size = in->operands->destination.size, bits = 8 << size;
    bool is_narrow = size < in->size && !(in->style & STYLE_FILLS_LANE);
    for (unsigned i = 0; i < in->lanes; i++) {
        uint64_t value = lanes->results[i];
        if (in->style & STYLE_SATURATES)
            value = saturated(lanes->results[i], bits, in->style & STYLE_UNSIGNED_RESULT);
        if (is_narrow)
            value = in->style & STYLE_FIRST_TOP ? value << bits | vector_get(in->old, size, 2 * i)
                                                : value & low_bits(bits);
        set_result(in, i, value);
    }
}
