/* Polynomials over GF(2), and AES as FIPS 197 defines it. Both instruction sets use them. */
#pragma once

#include "base/common.h"

#define EACH_BYTE UINT64_C(0x0101010101010101)

enum { AES_BLOCK_BYTES = 16, AES_COLUMNS = 4 };

unsigned __int128 carryless_product(uint64_t a, uint64_t b);

/* These work on each byte, in the field of AES. */
uint64_t galois_products(uint64_t a, uint64_t b);
uint8_t galois_inverse(uint8_t value);

/* Bit i of the result is the parity of the value under byte 7 - i of the matrix. */
uint8_t galois_transform(uint64_t matrix, uint8_t value);

uint8_t aes_substitute(uint8_t value);

/* One column of a block after ShiftRows and SubBytes, or after their inverses. */
uint32_t aes_column(const uint8_t block[AES_BLOCK_BYTES], unsigned column, bool decrypts);

uint32_t aes_mixed(uint32_t column);
uint32_t aes_unmixed(uint32_t column);
