/* The inside of the decoder: what each instruction set provides, and the helpers that they share. */
#pragma once

#include <elf.h>

#include "isa/isa.h"

/* A form's key while it is being put together. */
struct form_key {
    char text[96];
    size_t length;
};

struct instruction_set {
    struct isa_descriptor descriptor;

    void *(*open)(void);
    void (*close)(void *state);

    /* `instruction` comes zeroed but for its address. The caller fills in its bytes and form. */
    bool (*decode)(void *state, const uint8_t *code, size_t size, struct instruction *instruction,
                   struct form_key *key);
    bool (*print)(void *state, const uint8_t *code, size_t size, uint64_t address,
                  struct instruction_text *text);
    void (*set_mode)(void *state, uint8_t mode); /* for the next `print`; optional */
};

#define X(constant, prefix, name) extern const struct instruction_set prefix##_instruction_set;
INSTRUCTION_SETS(X)
#undef X

void form_key_append(struct form_key *key, const char *text);

/* These ignore NO_REGISTER, a register that is already listed, and one that there is no room for. */
void instruction_add_source(struct instruction *instruction, uint8_t number);
void instruction_add_destination(struct instruction *instruction, uint8_t number);

void instruction_add_access(struct instruction *instruction, struct access access);

/* `patterns` are the shell's, between spaces. */
bool mnemonic_matches(const char *patterns, const char *mnemonic);

/* Mnemonics that do one kind of work. */
struct operation_rule {
    enum operation operation;
    const char *patterns;
};

/* The operation of the first rule that matches. The last rule must match everything. */
enum operation operation_by_rules(const struct operation_rule *rules, const char *mnemonic);
