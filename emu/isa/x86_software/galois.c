/* GFNI, carry-less multiplication and AES. */
#include "isa/galois.h"

#include "isa/x86_software/elements.h"

void soft_field_multiply(union x86_vector *restrict result, struct computation *in)
{
    for (unsigned i = 0; i < in->length / sizeof(uint64_t); i++)
        result->quadwords[i] = galois_products(in->a->quadwords[i], in->b->quadwords[i]);
}

void soft_affine(union x86_vector *restrict result, struct computation *in)
{
    for (unsigned i = 0; i < in->length; i++)
        result->bytes[i] = galois_transform(in->b->quadwords[i / 8], in->a->bytes[i]) ^ in->immediate;
}

void soft_affine_of_inverse(union x86_vector *restrict result, struct computation *in)
{
    for (unsigned i = 0; i < in->length; i++)
        result->bytes[i] =
            galois_transform(in->b->quadwords[i / 8], galois_inverse(in->a->bytes[i])) ^ in->immediate;
}

void soft_carryless_multiply(union x86_vector *restrict result, struct computation *in)
{
    for (unsigned i = 0; i < in->length / sizeof(uint64_t); i += 2) {
        unsigned __int128 product = carryless_product(in->a->quadwords[i + (in->immediate & 1)],
                                                      in->b->quadwords[i + (in->immediate >> 4 & 1)]);
        result->quadwords[i] = product;
        result->quadwords[i + 1] = product >> 64;
    }
}

static uint32_t unchanged(uint32_t column)
{
    return column;
}

/* A column of AES's state is a doubleword. */
ALWAYS_INLINE void aes_round(union x86_vector *restrict result, const struct computation *in, bool decrypts,
                             uint32_t (*mix)(uint32_t))
{
    for (unsigned i = 0; i < in->length / sizeof(uint32_t); i++) {
        const uint8_t *block = &in->a->bytes[i / AES_COLUMNS * AES_BLOCK_BYTES];
        result->doublewords[i] = mix(aes_column(block, i % AES_COLUMNS, decrypts)) ^ in->b->doublewords[i];
    }
}

void soft_aes_encrypt(union x86_vector *restrict result, struct computation *in)
{
    aes_round(result, in, false, aes_mixed);
}

void soft_aes_encrypt_last(union x86_vector *restrict result, struct computation *in)
{
    aes_round(result, in, false, unchanged);
}

void soft_aes_decrypt(union x86_vector *restrict result, struct computation *in)
{
    aes_round(result, in, true, aes_unmixed);
}

void soft_aes_decrypt_last(union x86_vector *restrict result, struct computation *in)
{
    aes_round(result, in, true, unchanged);
}

void soft_aes_unmix(union x86_vector *restrict result, struct computation *in)
{
    for (unsigned i = 0; i < AES_COLUMNS; i++)
        result->doublewords[i] = aes_unmixed(in->a->doublewords[i]);
}

void soft_aes_assist(union x86_vector *restrict result, struct computation *in)
{
    for (unsigned i = 0; i < AES_COLUMNS; i += 2) {
        for (unsigned row = 0; row < 4; row++)
            result->bytes[4 * i + row] = aes_substitute(in->a->bytes[4 * (i + 1) + row]);
        result->doublewords[i + 1] =
            (result->doublewords[i] >> 8 | result->doublewords[i] << 24) ^ in->immediate;
    }
}
