/* One instruction while its group's operands are being read into a record, a key and perhaps a text. */
#pragma once

#include "isa/aarch64/aarch64.h"
#include "isa/set.h"

struct reading {
    uint32_t word;
    const struct encoding *encoding;
    unsigned size; /* of its element: log2 of the bytes */
    struct instruction *instruction;
    struct form_key *key;
    struct form_key *text; /* or NULL */
    unsigned shown;        /* operands so far */
    struct operands operands;
};

/* False if the word turns out not to be an instruction. */
bool aarch64_read_operands(struct reading *reading);

/* `mode` is an operand such as "<>base", and `count` its multiplier. */
bool aarch64_read_memory(struct reading *reading, const char *mode, unsigned count);

/* These are for the words of fields.h. */
bool aarch64_is_field(const char *word);
bool aarch64_read_field(struct reading *reading, char role, const char *word, unsigned count);
bool aarch64_read_address(struct reading *reading, char *word);
bool aarch64_read_constant(struct reading *reading, const char *name);
void aarch64_add_operand(struct reading *reading, char role, struct operand operand);
uint32_t aarch64_field(const struct reading *reading, const char *letters);
int32_t aarch64_signed_field(const struct reading *reading, const char *letters);

/* Adds a register to the record. The role `*` is that of a destination that is the accumulator too. */
void aarch64_use(struct reading *reading, char role, uint8_t number);

/* Appends an operand to the key, and to the text if one is wanted. */
void aarch64_show(struct reading *reading, const char *key, const char *format, ...) PRINTF_LIKE(3);

const char *aarch64_register_name(uint8_t number);
