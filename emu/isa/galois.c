#include "isa/galois.h"

enum { REDUCTION = 0x1b }; /* x^8, in the field of AES */
enum { AES_CONSTANT = 0x63 };
#define AES_MATRIX UINT64_C(0xf1e3c78f1f3e7cf8)

static uint8_t inverses[256], substitutes[256], originals[256];

unsigned __int128 carryless_product(uint64_t a, uint64_t b)
{
    unsigned __int128 product = 0;
    for (; b; b &= b - 1)
        product ^= (unsigned __int128)a << __builtin_ctzll(b);
    return product;
}

/* Multiplies each byte by x. */
static uint64_t doubled(uint64_t bytes)
{
    return (bytes & 0x7f * EACH_BYTE) << 1 ^ (bytes >> 7 & EACH_BYTE) * REDUCTION;
}

uint64_t galois_products(uint64_t a, uint64_t b)
{
    uint64_t products = 0;
    for (unsigned bit = 0; bit < 8; bit++, a = doubled(a))
        products ^= a & (b >> bit & EACH_BYTE) * 0xff;
    return products;
}

uint8_t galois_transform(uint64_t matrix, uint8_t value)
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
        substitutes[i] = galois_transform(AES_MATRIX, inverses[i]) ^ AES_CONSTANT;
        originals[substitutes[i]] = i;
    }
}

uint8_t galois_inverse(uint8_t value)
{
    return inverses[value];
}

uint8_t aes_substitute(uint8_t value)
{
    return substitutes[value];
}

uint32_t aes_column(const uint8_t block[AES_BLOCK_BYTES], unsigned column, bool decrypts)
{
    const uint8_t *box = decrypts ? originals : substitutes;
    unsigned step = decrypts ? AES_COLUMNS - 1 : 1;
    uint32_t rows = 0;
    for (unsigned row = 0; row < 4; row++)
        rows |= (uint32_t)box[block[4 * ((column + row * step) % AES_COLUMNS) + row]] << 8 * row;
    return rows;
}

/* Moves each byte of a column up by so many rows. */
static uint32_t rotated(uint32_t column, unsigned rows)
{
    return column >> 8 * rows | column << (32 - 8 * rows);
}

uint32_t aes_mixed(uint32_t column)
{
    uint32_t next = rotated(column, 1);
    return doubled(column ^ next) ^ next ^ rotated(column, 2) ^ rotated(column, 3);
}

/* The inverse's polynomial is the forward one times 4y^2 + 5. */
uint32_t aes_unmixed(uint32_t column)
{
    return aes_mixed(column ^ doubled(doubled(column ^ rotated(column, 2))));
}
