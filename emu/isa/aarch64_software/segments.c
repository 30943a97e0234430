/* Integer instructions whose lanes work together, most of them within a segment of 128 bits. */
#include <string.h>

#include "isa/aarch64_software/computation.h"
#include "isa/galois.h"

/* Each segment of a source is two rows of eight, and each of the result is two of two. */
static void multiply_matrices(struct computation *in, bool a_is_signed, bool b_is_signed)
{
    for (size_t i = 0; i < in->lanes; i++) {
        const uint8_t *a = &in->sources[0]->bytes[i / 2 * 8],
                      *b = &in->sources[1]->bytes[i / 4 * 16 + i % 2 * 8];
        in->result.words[i] = in->old->words[i];
        for (unsigned k = 0; k < 8; k++)
            in->result.words[i] += (a_is_signed ? (int8_t)a[k] : a[k]) * (b_is_signed ? (int8_t)b[k] : b[k]);
    }
}

static void multiply_like_matrices(struct computation *in)
{
    multiply_matrices(in, !(in->style & STYLE_UNSIGNED), !(in->style & STYLE_UNSIGNED));
}

static void multiply_mixed_matrices(struct computation *in)
{
    multiply_matrices(in, false, true);
}

/* How often a lane of the first source occurs in the second, among some lanes from `first` to before `end`.
 */
static unsigned occurrences(const struct computation *in, unsigned lane, unsigned first, unsigned end,
                            uint64_t among)
{
    unsigned count = 0;
    for (unsigned i = first; i < end; i++)
        count += among >> (i << in->size) & 1 && source_lane(in, 1, i) == source_lane(in, 0, lane);
    return count;
}

static unsigned occurrences_in_segment(const struct computation *in, unsigned lane)
{
    unsigned count = SEGMENT_BYTES >> in->size, first = align_down(lane, count);
    return occurrences(in, lane, first, first + count, UINT64_MAX);
}

/* An even lane gets the sum, and the odd one after it the carry. */
static uint64_t add_with_carry(const struct computation *in, unsigned lane)
{
    unsigned even = lane & ~1, bits = 8 << in->size;
    uint64_t term = source_lane(in, 0, even + !!(in->style & STYLE_FIRST_TOP));
    wide sum = (wide)vector_get(in->old, in->size, even) + (source_lane(in, 1, even + 1) & 1) +
               (in->style & STYLE_SUBTRACTS ? ~term & low_bits(bits) : term);
    return lane == even ? sum : sum >> bits;
}

static uint64_t xor_with_neighbour(const struct computation *in, unsigned lane)
{
    if (lane % 2 != !!(in->style & STYLE_FIRST_TOP))
        return vector_get(in->old, in->size, lane);
    return source_lane(in, 0, lane) ^ source_lane(in, 1, lane ^ 1);
}

/* clang-format off */
#define SEGMENT_ROUTINES(X) \
    X(match, "match", occurrences_in_segment(in, i) > 0) \
    X(match_none, "nmatch", occurrences_in_segment(in, i) == 0) \
    X(count_in_segment, "histseg", occurrences_in_segment(in, i)) \
    X(count_so_far, "histcnt", occurrences(in, i, 0, i + 1, in->active)) \
    X(add_long, "adcl? sbcl?", add_with_carry(in, i)) \
    X(xor_interleaved, "eorbt eortb", xor_with_neighbour(in, i))
/* clang-format on */

#define AS_ROUTINE(name, patterns, expression) EACH_LANE(name, expression)
SEGMENT_ROUTINES(AS_ROUTINE)

static void multiply_polynomials(struct computation *in)
{
    for (unsigned i = 0; i < in->lanes; i++) {
        unsigned half = 2 * i + !!(in->style & STYLE_FIRST_TOP);
        unsigned __int128 product = carryless_product(vector_get(in->sources[0], in->size - 1, half),
                                                      vector_get(in->sources[1], in->size - 1, half));
        memcpy(&in->result.bytes[i << in->size], &product, 1 << in->size);
    }
}

static void aes_round(struct computation *in, bool decrypts)
{
    union vector keyed;
    for (unsigned i = 0; i < in->lanes; i++)
        keyed.bytes[i] = in->sources[0]->bytes[i] ^ in->sources[1]->bytes[i];
    for (size_t i = 0; i < in->lanes / 4; i++)
        in->result.words[i] =
            aes_column(&keyed.bytes[i / AES_COLUMNS * AES_BLOCK_BYTES], i % AES_COLUMNS, decrypts);
}

static void encrypt_round(struct computation *in)
{
    aes_round(in, false);
}

static void decrypt_round(struct computation *in)
{
    aes_round(in, true);
}

static void mix_columns(struct computation *in)
{
    for (unsigned i = 0; i < in->lanes / 4; i++)
        in->result.words[i] = aes_mixed(in->sources[0]->words[i]);
}

static void unmix_columns(struct computation *in)
{
    for (unsigned i = 0; i < in->lanes / 4; i++)
        in->result.words[i] = aes_unmixed(in->sources[0]->words[i]);
}

const struct rule segment_rules[] = {
    {"[su]mmla", multiply_like_matrices},
    {"usmmla", multiply_mixed_matrices},
    {"pmull?", multiply_polynomials},
    {"aese", encrypt_round},
    {"aesd", decrypt_round},
    {"aesmc", mix_columns},
    {"aesimc", unmix_columns},
    SEGMENT_ROUTINES(AS_RULE){0},
};
