/* The layout of a program's data, from its debug information. All that these return lives as long as the
 * source, and equal types are one. */
#pragma once

#include "image/source.h"

struct source_member {
    const char *name;      /* empty for a base class, or a struct with no name */
    uint64_t offset, size; /* for a bit field, of the bytes that it is in */
    const struct source_type *type;
};

/* An array has an element, and a struct has members. A union, and a library's own struct, have neither. */
struct source_type {
    const char *name;
    uint64_t size;
    const struct source_type *element;
    ARRAY(struct source_member) members; /* by offset */
};

/* Of the global or static variable that starts at `address`; or NULL. */
const struct source_type *types_of_variable(struct source *source, uint64_t address);

/* How directly some code has a pointer to a type. */
enum pointer_tie {
    TIE_REACHABLE, /* It is a member of something in scope, or a global variable. */
    TIE_IN_SCOPE,
    TIE_EXACT, /* It is in the register, or declared on the line, that was asked about. */
};

struct pointer_search {
    uint64_t address; /* of an instruction */
    int in_register;  /* by DWARF's number; or -1 */
    unsigned on_line; /* or 0 */
    void (*visit)(void *context, const struct source_type *pointee, enum pointer_tie tie);
    void *context;
};

/* A type may be visited more than once. */
void types_find_pointers(struct source *source, const struct pointer_search *search);
