/* The inside of a struct source: DWARF's compilation units, and the scopes in them. Private to
 * this folder. */
#pragma once

#include <elfutils/libdw.h>

#include "base/names.h"
#include "image/source.h"
#include "image/spans.h"

/* A function's entry in a unit, or an inlined call's. Naming one takes time, so `scope` has only
 * its parent until units_describe. */
struct copy {
    struct source_scope scope; /* first, so that a scope's address is its copy's */
    Dwarf_Die die;
    uint64_t entry; /* 0 if it has no code */
};

/* A namespace, class or function that others are declared in. */
struct enclosure {
    const char *name;
    const struct enclosure *outer;
};

struct unit {
    Dwarf_Die die;
    bool is_read;
    ARRAY(struct copy *) copies;
    ARRAY(struct enclosure *) enclosures;
    struct spans code;        /* of copies */
    ARRAY(Dwarf_Die) statics; /* variables that have a fixed address */
};

struct source {
    const struct elf_file *file;
    Dwarf *dwarf; /* NULL if there is no debug information */
    const char *problem;
    ARRAY(struct unit) units;
    struct spans code;       /* of units */
    struct map enclosure_of; /* by the address of a function's entry in the DWARF */
    struct map path_of;      /* by the address of a file's name in libdw */
    struct names texts;
    struct map functions; /* by the number in `texts` of a name with its file and line */
    struct map type_of;   /* by the address of an entry in the DWARF */
    struct map types;     /* each once, by a hash of its name and layout */
    struct map statics;   /* entries, by the variable's address, in the units up to the next */
    size_t units_with_statics;
};

/* Fills in the units, unread. */
void units_list(struct source *source);
void units_read(struct source *source, struct unit *unit);
void units_free(struct source *source);
void types_free(struct source *source);

/* Fills in the copy's scope, and those that it is inlined into. */
const struct source_scope *units_describe(struct source *source, struct copy *copy);

/* 0 unless it has a fixed one. */
uint64_t units_address_of(Dwarf_Die *variable);

/* The full and tidy path of a file that libdw names in the line table of `unit`. */
const char *units_path(struct source *source, Dwarf_Die *unit, const char *name);

/* As source_callee, among the call sites inside `function`. */
const struct source_function *units_find_callee(struct source *source, Dwarf_Die *function, uint64_t start,
                                                uint64_t end);
