/* What an ELF file's debug information says of its source: lines, functions and inlined calls.
 * It reads a compilation unit only when asked about it. Addresses are the file's own, and all that
 * it returns lives as long as it does. */
#pragma once

#include "base/memory.h"

struct source_line {
    const char *file; /* NULL if unknown. One file of one module always has the same pointer. */
    unsigned number;  /* 0 for code that the compiler puts on no line */
};

/* A function as it was written. All its copies in a module share one of these. */
struct source_function {
    const char *name;   /* demangled */
    const char *symbol; /* as it would be linked */
    struct source_line line;
};

/* One copy of a function's code. */
struct source_scope {
    const struct source_function *function;
    struct source_scope *parent; /* what it was inlined into, or NULL */
    struct source_line call;     /* where the parent calls it */
};

struct source_place {
    struct source_line line;
    const struct source_scope *scope; /* the innermost; NULL if unknown */
};

typedef ARRAY(uint64_t) address_list;

struct elf_file;
struct source;

/* `dwarf_file` holds the debug information of `file`, or has none. Both must outlive the source. */
struct source *source_open(const struct elf_file *file, const struct elf_file *dwarf_file);
void source_close(struct source *source);

/* Why some of the debug information asked for so far could not be read, or NULL. */
const char *source_problem(const struct source *source);

struct source_place source_locate(struct source *source, uint64_t address);

/* The out-of-line function that holds `address`, or NULL. */
const struct source_function *source_function_at(struct source *source, uint64_t address);

/* The function that the source calls with the instruction from `start` to `end`, or NULL if unknown. */
const struct source_function *source_callee(struct source *source, uint64_t start, uint64_t end);

/* Adds the first address of the line in each copy of its function. `file` is a path's last parts. */
void source_find_line(struct source *source, const char *file, unsigned line, address_list *found);

/* Visits the first address of each inlined copy of each function. */
typedef void inlined_visitor(void *context, const struct source_function *function, uint64_t entry);
void source_each_inlined(struct source *source, inlined_visitor *visit, void *context);

/* Whether all of it can be read in a moment. */
bool source_is_small(const struct source *source);

/* Visits each function that is defined, saying whether any code is left of it. Unless the source is
 * small, visits only those with code in the units read so far. */
typedef void source_visitor(void *context, const struct source_function *function, bool has_code);
void source_each_function(struct source *source, source_visitor *visit, void *context);
