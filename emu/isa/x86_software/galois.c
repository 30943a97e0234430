/* Arithmetic on polynomials over GF(2): GFNI, carry-less multiplication, and AES as FIPS 197 defines it. */
#include "isa/x86_software/elements.h"

enum { REDUCTION = 0x1b }; /* x^8, in the field of AES and GFNI */
enum { AES_CONSTANT = 0x63 };
#define AES_MATRIX UINT64_C(0xf1e3c78f1f3e7cf8)
#define EACH_BYTE UINT64_C(0x0101010101010101)

static uint8_t inverses[256], substitutes[256], originals[256];

/* Multiplies each byte by x. */
static uint64_t doubled(uint64_t bytes)
{
    return (bytes & 0x7f * EACH_BYTE) << 1 ^ (bytes >> 7 & EACH_BYTE) * REDUCTION;
}

/* Bit i of the result is the parity of the value under byte 7 - i of the matrix. */
static uint8_t transformed(uint64_t matrix, uint8_t value)
{
    uint64_t parities = matrix & value * EACH_BYTE;
    parities ^= parities >> 4;
    parities ^= parities >> 2;
    parities ^= parities >> 1;
    return (parities & EACH_BYTE) * 0x8040201008040201 >> 56;
}

/* The powers of x + 1 are all of the field but zero. */
__attribute__((constructor)) static void make_tables(void)
{
    uint8_t powers[255] = {1};
    for (size_t i = 1; i < sizeof powers; i++)
        powers[i] = powers[i - 1] ^ doubled(powers[i - 1]);
    for (size_t i = 0; i < sizeof powers; i++)
        inverses[powers[i]] = powers[(sizeof powers - i) % sizeof powers];
    for (size_t i = 0; i < sizeof substitutes; i++) {
        substitutes[i] = transformed(AES_MATRIX, inverses[i]) ^ AES_CONSTANT;
        originals[substitutes[i]] = i;
    }
}

void soft_field_multiply(union x86_vector *restrict result, struct computation *in)
{
    for (unsigned i = 0; i < in->length / sizeof(uint64_t); i++) {
        uint64_t product = 0, a = in->a->quadwords[i], b = in->b->quadwords[i];
        for (unsigned bit = 0; bit < 8; bit++, a = doubled(a))
            product ^= a & (b >> bit & EACH_BYTE) * 0xff;
        result->quadwords[i] = product;
    }
}

void soft_affine(union x86_vector *restrict result, struct computation *in)
{
    for (unsigned i = 0; i < in->length; i++)
        result->bytes[i] = transformed(in->b->quadwords[i / 8], in->a->bytes[i]) ^ in->immediate;
}

void soft_affine_of_inverse(union x86_vector *restrict result, struct computation *in)
{
    for (unsigned i = 0; i < in->length; i++)
        result->bytes[i] = transformed(in->b->quadwords[i / 8], inverses[in->a->bytes[i]]) ^ in->immediate;
}

void soft_carryless_multiply(union x86_vector *restrict result, struct computation *in)
{
    for (unsigned i = 0; i < in->length / sizeof(uint64_t); i += 2) {
        unsigned __int128 a = in->a->quadwords[i + (in->immediate & 1)], product = 0;
        for (uint64_t b = in->b->quadwords[i + (in->immediate >> 4 & 1)]; b; b &= b - 1)
            product ^= a << __builtin_ctzll(b);
        result->quadwords[i] = product;
        result->quadwords[i + 1] = product >> 64;
    }
}

/* A column of AES's state is a doubleword. This moves each of its bytes up by so many rows. */
static uint32_t rotated(uint32_t column, unsigned rows)
{
    return column >> 8 * rows | column << (32 - 8 * rows);
}

static uint32_t unchanged(uint32_t column)
{
    return column;
}

static uint32_t mixed(uint32_t column)
{
    uint32_t next = rotated(column, 1);
    return doubled(column ^ next) ^ next ^ rotated(column, 2) ^ rotated(column, 3);
}

/* The inverse's polynomial is the forward one times 4y^2 + 5. */
static uint32_t unmixed(uint32_t column)
{
    return mixed(column ^ doubled(doubled(column ^ rotated(column, 2))));
}

/* Row r of each column comes from the column `r * step` further on, in the same block of four. */
ALWAYS_INLINE void aes_round(union x86_vector *restrict result, const struct computation *in,
                             const uint8_t *box, unsigned step, uint32_t (*mix)(uint32_t))
{
    for (unsigned i = 0; i < in->length / sizeof(uint32_t); i++) {
        uint32_t column = 0;
        for (unsigned row = 0; row < 4; row++)
            column |= (uint32_t)box[in->a->bytes[4 * ((i & ~3) + (i + row * step) % 4) + row]] << 8 * row;
        result->doublewords[i] = mix(column) ^ in->b->doublewords[i];
    }
}

void soft_aes_encrypt(union x86_vector *restrict result, struct computation *in)
{
    aes_round(result, in, substitutes, 1, mixed);
}

void soft_aes_encrypt_last(union x86_vector *restrict result, struct computation *in)
{
    aes_round(result, in, substitutes, 1, unchanged);
}

void soft_aes_decrypt(union x86_vector *restrict result, struct computation *in)
{
    aes_round(result, in, originals, 3, unmixed);
}

void soft_aes_decrypt_last(union x86_vector *restrict result, struct computation *in)
{
    aes_round(result, in, originals, 3, unchanged);
}

void soft_aes_unmix(union x86_vector *restrict result, struct computation *in)
{
    for (unsigned i = 0; i < 4; i++)
        result->doublewords[i] = unmixed(in->a->doublewords[i]);
}

void soft_aes_assist(union x86_vector *restrict result, struct computation *in)
{
    for (unsigned i = 0; i < 4; i += 2) {
        for (unsigned row = 0; row < 4; row++)
            result->bytes[4 * i + row] = substitutes[in->a->bytes[4 * (i + 1) + row]];
        result->doublewords[i + 1] = rotated(result->doublewords[i], 1) ^ in->immediate;
    }
}
