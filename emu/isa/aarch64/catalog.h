/* The encoding groups, taken apart into one entry for each mnemonic, ready to match words against. */
#pragma once

#include "base/bits.h"
#include "isa/aarch64/encodings.h"

struct encoding {
    const struct encoding_group *group;
    const char *extension; /* the group's, or else that of its list */
    uint32_t mask, value;
    char mnemonic[12];
    char shapes[12];          /* empty for any */
    char role;                /* what the mnemonic makes of the destination: '&', '+' or 0 */
    enum operation operation; /* OP_COUNT until the decoder first needs it */
};

enum { CATALOG_CLASSES = 16 };

/* By bits 28 to 25, which give the broad class. An encoding that leaves one open is in two lists. */
struct catalog {
    ARRAY(struct encoding) classes[CATALOG_CLASSES];
};

/* The first group that fits a word is the one. A list with no groups ends them. */
extern const struct group_list {
    const struct encoding_group *groups;
    const char *extension; /* of those that name none */
} aarch64_group_lists[];

void catalog_fill(struct catalog *catalog);
void catalog_clear(struct catalog *catalog);

/* The encoding of `word`, and the size of its element; or NULL. */
struct encoding *catalog_find(const struct catalog *catalog, uint32_t word, unsigned *size);

/* The mask of the places in a group's `bits` that hold one of `marks`. */
uint32_t group_bits(const struct encoding_group *group, const char *marks);

/* An instruction is a little-endian word. */
enum { AARCH64_LENGTH = 4 };

static inline uint32_t aarch64_word(const uint8_t *code)
{
    return code[0] | code[1] << 8 | code[2] << 16 | (uint32_t)code[3] << 24;
}

static inline void aarch64_put_word(uint8_t *code, uint32_t word)
{
    for (unsigned i = 0; i < AARCH64_LENGTH; i++)
        code[i] = word >> 8 * i;
}
