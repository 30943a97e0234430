/* A model of one CPU: the values of its INI file, of the files that it extends and of any --set,
 * with its table of instruction costs. It has been checked, and never changes. */
#pragma once

#include "base/error.h"
#include "isa/identity.h"
#include "isa/instruction.h"
#include "isa/isa.h"

struct model;

struct model_request {
    const char *cpu;             /* a built-in model's name or a file's path; NULL for the default */
    enum isa isa;                /* that the model must have; ISA_COUNT for any, with x86-64's default */
    const char *const *settings; /* each KEY=VALUE, applied in order */
    size_t setting_count;
};

struct model *model_open(const struct model_request *request, struct error *error);

/* Takes what model_text gave. */
struct model *model_from_text(const char *text, struct error *error);
void model_close(struct model *model);

/* These strings live as long as the model. */
const char *model_name(const struct model *model);        /* "zen5" */
const char *model_description(const struct model *model); /* "AMD Zen 5" */

/* One sentence: the error measured against hardware, or that none has been. A model that changes
 * any value of a measured one says so, and does not claim its figures. */
const char *model_accuracy(const struct model *model);

/* Every value, as an INI file that extends nothing. */
const char *model_text(const struct model *model);

/* Sixteen hexadecimal digits, from all that can change a count: every value, every table entry, and the
 * simulator's revision. Comments, order and spelling do not move it. */
const char *model_digest(const struct model *model);

enum isa model_isa(const struct model *model);

/* If so it has no ports, costs or hierarchy, and only timing/cortex_m can time code on it. */
bool model_is_microcontroller(const struct model *model);

/* Its `level` is NULL, for the caller to fill in. */
struct cpu_identity model_identity(const struct model *model);
struct arithmetic model_arithmetic(const struct model *model, const struct instruction *instruction);

const char *model_default_name(enum isa isa);

/* The built-in models by name, from index 0; NULL after the last. The caller frees the name. */
char *model_builtin_name(size_t index);
