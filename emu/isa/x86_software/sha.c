/* The SHA extension, in the terms of FIPS 180. SHA-1 keeps its first word in the highest lane. */
#include "isa/x86_software/computation.h"

static uint32_t left(uint32_t word, unsigned places)
{
    return word << places | word >> (32 - places);
}

static uint32_t right(uint32_t word, unsigned places)
{
    return left(word, 32 - places);
}

static uint32_t choice(uint32_t x, uint32_t y, uint32_t z)
{
    return (x & y) ^ (~x & z);
}

static uint32_t parity(uint32_t x, uint32_t y, uint32_t z)
{
    return x ^ y ^ z;
}

static uint32_t majority(uint32_t x, uint32_t y, uint32_t z)
{
    return (x & y) ^ (x & z) ^ (y & z);
}

static void set_words(union x86_vector *result, uint32_t highest, uint32_t high, uint32_t low,
                      uint32_t lowest)
{
    result->quadwords[1] = (uint64_t)highest << 32 | high;
    result->quadwords[0] = (uint64_t)low << 32 | lowest;
}

void soft_sha1_rounds(union x86_vector *restrict result, struct computation *in)
{
    static const struct stage {
        uint32_t (*function)(uint32_t x, uint32_t y, uint32_t z);
        uint32_t constant;
    } stages[] = {{choice, 0x5a827999}, {parity, 0x6ed9eba1}, {majority, 0x8f1bbcdc}, {parity, 0xca62c1d6}};
    const struct stage *stage = &stages[in->immediate % COUNT_OF(stages)];
    const uint32_t *state = in->a->doublewords;
    uint32_t a = state[3], b = state[2], c = state[1], d = state[0], e = 0; /* The first word includes e. */
    for (unsigned i = 4; i--;) {
        uint32_t next = stage->function(b, c, d) + left(a, 5) + in->b->doublewords[i] + e + stage->constant;
        e = d;
        d = c;
        c = left(b, 30);
        b = a;
        a = next;
    }
    set_words(result, a, b, c, d);
}

void soft_sha1_next_e(union x86_vector *restrict result, struct computation *in)
{
    const uint32_t *words = in->b->doublewords;
    set_words(result, words[3] + left(in->a->doublewords[3], 30), words[2], words[1], words[0]);
}

void soft_sha1_message_1(union x86_vector *restrict result, struct computation *in)
{
    result->quadwords[1] = in->a->quadwords[1] ^ in->a->quadwords[0];
    result->quadwords[0] = in->a->quadwords[0] ^ in->b->quadwords[1];
}

void soft_sha1_message_2(union x86_vector *restrict result, struct computation *in)
{
    const uint32_t *a = in->a->doublewords, *b = in->b->doublewords;
    uint32_t first = left(a[3] ^ b[2], 1);
    set_words(result, first, left(a[2] ^ b[1], 1), left(a[1] ^ b[0], 1), left(a[0] ^ first, 1));
}

void soft_sha256_rounds(union x86_vector *restrict result, struct computation *in)
{
    const uint32_t *cdgh = in->a->doublewords, *abef = in->b->doublewords;
    uint32_t a = abef[3], b = abef[2], c = cdgh[3], d = cdgh[2];
    uint32_t e = abef[1], f = abef[0], g = cdgh[1], h = cdgh[0];
    for (unsigned i = 0; i < 2; i++) {
        uint32_t t1 =
            h + (right(e, 6) ^ right(e, 11) ^ right(e, 25)) + choice(e, f, g) + in->c->doublewords[i];
        uint32_t t2 = (right(a, 2) ^ right(a, 13) ^ right(a, 22)) + majority(a, b, c);
        h = g;
        g = f;
        f = e;
        e = d + t1;
        d = c;
        c = b;
        b = a;
        a = t1 + t2;
    }
    set_words(result, a, b, e, f);
}

void soft_sha256_message_1(union x86_vector *restrict result, struct computation *in)
{
    for (unsigned i = 0; i < 4; i++) {
        uint32_t next = i < 3 ? in->a->doublewords[i + 1] : in->b->doublewords[0];
        result->doublewords[i] = in->a->doublewords[i] + (right(next, 7) ^ right(next, 18) ^ next >> 3);
    }
}

void soft_sha256_message_2(union x86_vector *restrict result, struct computation *in)
{
    for (unsigned i = 0; i < 4; i++) {
        uint32_t earlier = i < 2 ? in->b->doublewords[i + 2] : result->doublewords[i - 2];
        result->doublewords[i] =
            in->a->doublewords[i] + (right(earlier, 17) ^ right(earlier, 19) ^ earlier >> 10);
    }
}
