/* The code that a recorder has seen run: which module, function and line each instruction is in.
 * Ids count from 1 in the order of first sight, and nothing moves or is freed before code_clear. */
#pragma once

#include "base/map.h"
#include "image/image.h"
#include "isa/instruction.h"
#include "profile/recording/pool.h"

struct module {
    uint32_t id;
    struct image *image; /* NULL for generated code */
    uint64_t base;
    struct map functions; /* out of line, by the address of their entry */
    struct map inlined;   /* by their struct source_function */
    struct map merged;    /* by their struct symbol */
    uint32_t open_frames; /* for inclusive.c */
};

struct function {
    uint32_t id;
    uint32_t innermost; /* 1 + the index of its innermost frame on the running stack, or 0 */
    struct module *module;
    char *name;
    char *imported_as;                    /* for want of a symbol, the one by which it was called; or NULL */
    uint64_t address;                     /* of its entry, in its module's file */
    const struct symbol *symbol;          /* NULL if it is inlined, or nothing describes it */
    const struct source_function *source; /* NULL without debug information */
    struct scope *scope;                  /* of its own code; NULL if it is inlined */
    struct family *family;                /* NULL until family_of is asked */

    /* Where several functions were merged, one of these stands for the shared code. It gets the calls that
     * could be for any of them, and each of the others has one that points to it. */
    struct function *shared; /* itself, for that one; NULL if nothing was merged */
    bool ran_unidentified;
};

struct scope {
    uint32_t id;
    struct function *function, *outer_function;
    struct scope *parent;
    struct source_line call;
};

/* An instruction at a place in the source. */
struct instruction_info {
    uint32_t id;
    bool is_plt, is_guessed;
    const struct instruction *instruction;
    uint64_t address; /* in its module's file */
    struct module *module;
    struct scope *scope;
    struct source_line line;
    struct instruction_info *neighbour; /* the next in its list in `infos_near` */
};

/* Where a module's code is in the guest's memory. */
struct code_range {
    uint64_t start, end, bias;
    struct module *module;
};

typedef ARRAY(struct code_range) code_range_list;

/* Empty when zeroed. */
struct code {
    ARRAY(struct module *) modules;
    ARRAY(struct function *) functions;
    ARRAY(struct scope *) scopes;
    ARRAY(struct instruction_info *) infos;
    code_range_list ranges;      /* of the running address space */
    struct code_range generated; /* stands for every other address */
    struct map scope_of;         /* by struct source_scope */
    struct map merged_callees;   /* by the ids of a calling instruction and of shared code */
    struct map infos_near;       /* a list for each few bytes of the guest's memory */
    struct pool pool;
};

void code_clear(struct code *code);

struct module *code_map(struct code *code, uint64_t start, uint64_t end, struct image *image, uint64_t bias);
void code_unmap(struct code *code, uint64_t start, uint64_t end);

/* NULL if no module's code is at `address`. Valid until the next change. */
const struct code_range *code_range_at(const struct code *code, uint64_t address);

bool code_is_plt(const struct code *code, uint64_t address);

/* The out-of-line function that holds `address`. Where no symbol or unwinding table says, that is
 * `running`, if it is in the same module; or else one that starts there. `running` may be NULL. */
struct function *code_function_at(struct code *code, uint64_t address, struct function *running);

/* Which of the functions that were merged into `shared` the instruction calls; `shared` if that is unknown.
 */
struct function *code_merged_callee(struct code *code, struct function *shared,
                                    const struct instruction_info *site);

/* A function with no code, to stand on call paths. */
struct function *code_add_placeholder(struct code *code, const char *name);

struct instruction_info *code_instruction(struct code *code, const struct instruction *instruction,
                                          struct function *outer_function);

/* A PLT stub's instruction, as part of the call or jump at `caller`. */
struct instruction_info *code_plt_instruction(struct code *code, const struct instruction *instruction,
                                              const struct instruction_info *caller);
