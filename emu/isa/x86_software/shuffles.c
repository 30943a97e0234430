/* Instructions that move elements from lane to lane. A vector's count of lanes is a power of two. */
#include <string.h>

#include "isa/x86_software/elements.h"

void soft_copy(union x86_vector *restrict result, struct computation *in)
{
    *result = *in->a;
}

/* Or the only source, if there is just one. */
void soft_copy_second(union x86_vector *restrict result, struct computation *in)
{
    *result = in->source_count == 2 ? *in->b : *in->a;
}

/* A chunk that is smaller than an element is extended with zeros. */
void soft_broadcast(union x86_vector *restrict result, struct computation *in)
{
    if (in->chunk < in->size)
        elements_fill(result, element_get(in->a, in->chunk, 0), in->size);
    else
        elements_repeat(result, in->a, in->chunk);
}

/* Where the chunk that the immediate names lies. */
static size_t chunk_offset(const struct computation *in)
{
    return in->immediate * in->chunk & (in->length - 1);
}

void soft_insert(union x86_vector *restrict result, struct computation *in)
{
    *result = *in->a;
    memcpy(result->bytes + chunk_offset(in), in->b, in->chunk);
}

void soft_extract(union x86_vector *restrict result, struct computation *in)
{
    memset(result, 0, XMM_SIZE);
    memcpy(result, in->a->bytes + chunk_offset(in), in->chunk);
}

/* vmovhps and its like, whose loads and stores share a name. */
void soft_move_half(union x86_vector *restrict result, struct computation *in)
{
    (in->source_count == 2 ? soft_insert : soft_extract)(result, in);
}

/* vinsertps. From memory, every element of `b` is the same. */
void soft_insert_float(union x86_vector *restrict result, struct computation *in)
{
    *result = *in->a;
    result->doublewords[in->immediate >> 4 & 3] = in->b->doublewords[in->immediate >> 6];
    elements_merge(result, &(union x86_vector){0}, ~in->immediate, sizeof(float));
}

void soft_align(union x86_vector *restrict result, struct computation *in)
{
    size_t dropped = in->immediate * in->size & (in->length - 1), kept = in->length - dropped;
    memcpy(mempcpy(result, in->b->bytes + dropped, kept), in->a, dropped);
}

/* The bit of an index above those that name a lane chooses the table. */
ALWAYS_INLINE void look_up(union x86_vector *restrict result, const union x86_vector *indices,
                           const union x86_vector *low, const union x86_vector *high, unsigned lanes,
                           unsigned size)
{
    const union x86_vector *tables[] = {low, high};
    for (unsigned lane = 0; lane < lanes; lane++) {
        unsigned index = element_get(indices, size, lane);
        element_set(result, size, lane, element_get(tables[(index & lanes) != 0], size, index & (lanes - 1)));
    }
}

void soft_permute(union x86_vector *restrict result, struct computation *in)
{
    if (in->source_count == 2) {
        WITH_CONSTANT_SIZE(in->size, look_up, result, in->a, in->b, in->b, in->lanes);
        return;
    }
    for (unsigned lane = 0; lane < in->lanes; lane++)
        result->quadwords[lane] = in->a->quadwords[(lane & ~3) + (in->immediate >> lane % 4 * 2 & 3)];
}

/* vpermi2 and vpermt2 are named for which operand their result replaces. */
void soft_permute_over_index(union x86_vector *restrict result, struct computation *in)
{
    WITH_CONSTANT_SIZE(in->size, look_up, result, in->a, in->b, in->c, in->lanes);
}

void soft_permute_over_table(union x86_vector *restrict result, struct computation *in)
{
    WITH_CONSTANT_SIZE(in->size, look_up, result, in->b, in->a, in->c, in->lanes);
}

/* vpermilpd and vshufpd have a bit of the immediate for each lane, so no one narrower instruction serves. */
void soft_permute_pairs(union x86_vector *restrict result, struct computation *in)
{
    for (unsigned lane = 0; lane < in->lanes; lane++) {
        uint64_t choice =
            in->source_count == 2 ? in->b->quadwords[lane] >> 1 : (uint64_t)in->immediate >> lane;
        result->quadwords[lane] = in->a->quadwords[(lane & ~1) + (choice & 1)];
    }
}

void soft_shuffle_pairs(union x86_vector *restrict result, struct computation *in)
{
    for (unsigned lane = 0; lane < in->lanes; lane++)
        result->quadwords[lane] =
            (lane & 1 ? in->b : in->a)->quadwords[(lane & ~1) + (in->immediate >> lane & 1)];
}

/* vshuff32x4 and its like */
void soft_shuffle_quarters(union x86_vector *restrict result, struct computation *in)
{
    unsigned count = in->length / XMM_SIZE, choices = in->immediate;
    for (unsigned i = 0; i < count; i++, choices /= count) {
        const union x86_vector *source = i < count / 2 ? in->a : in->b;
        memcpy(result->bytes + i * XMM_SIZE, source->bytes + choices % count * XMM_SIZE, XMM_SIZE);
    }
}

/* It changes which lanes are active, to those that it has filled. */
void soft_compress(union x86_vector *restrict result, struct computation *in)
{
    unsigned count = 0;
    for (uint64_t rest = in->active; rest; rest &= rest - 1)
        element_set(result, in->size, count++, element_get(in->a, in->size, __builtin_ctzll(rest)));
    in->active = low_bits(count);
}

void soft_expand(union x86_vector *restrict result, struct computation *in)
{
    unsigned count = 0;
    for (uint64_t rest = in->active; rest; rest &= rest - 1)
        element_set(result, in->size, __builtin_ctzll(rest), element_get(in->a, in->size, count++));
}

void soft_conflicts(union x86_vector *restrict result, struct computation *in)
{
    for (unsigned lane = 0; lane < in->lanes; lane++) {
        uint64_t value = element_get(in->a, in->size, lane), equals = 0;
        for (unsigned earlier = 0; earlier < lane; earlier++)
            equals |= (uint64_t)(element_get(in->a, in->size, earlier) == value) << earlier;
        element_set(result, in->size, lane, equals);
    }
}
