/* Where an ELF file's functions are, from its symbols and, where those are stripped, from its
 * unwinding tables. Addresses are the file's own. */
#pragma once

#include "base/common.h"

/* An IFUNC symbol is not the function that it names, but one that picks a variant of it for the CPU.
 * So its name is given this suffix. */
#define RESOLVER_SUFFIX ".resolver"

struct symbol {
    uint64_t address, size;
    const char *name;           /* as linked, with no version; NULL if only the unwinding tables know it */
    uint32_t alias_count;       /* so many symbols after it are other names for it */
    const struct symbol *whole; /* the function that this is the cold part of, or NULL */
    bool is_merged;             /* It was a function of its own, and now shares another's code. */
    uint32_t object;            /* numbers the object file of a local symbol; 0 for an exported one */
};

struct elf_file;
struct symbols;

/* Both files must outlive the symbols. */
struct symbols *symbols_read(const struct elf_file *file, const struct elf_file *separate);
void symbols_free(struct symbols *symbols);

/* The function around `address`, under its best name and never a cold part; or NULL. */
const struct symbol *symbols_find(const struct symbols *symbols, uint64_t address);

/* For what symbols_find gives: whether the compiler or linker merged several functions into it. */
bool symbol_is_shared(const struct symbol *symbol);

/* Their names, as in "decode and encode", for the caller to free. */
char *symbol_describe_shared(const struct symbol *symbol);

/* Whether `address` is in the procedure linkage table. */
bool symbols_is_plt(const struct symbols *symbols, uint64_t address);

/* Every symbol, by address. */
const struct symbol *symbols_all(const struct symbols *symbols, size_t *count);
