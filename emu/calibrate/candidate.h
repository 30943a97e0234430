/* A model in the making: another, with some values changed. */
#pragma once

#include "base/memory.h"
#include "model/model.h"

struct change {
    char *key, *value;
    const char *source; /* as model files name one */
};

struct candidate {
    const char *start; /* a built-in model's name, or a file's path */
    ARRAY(struct change) changes;
};

/* Takes over `value`. A NULL one undoes the key's change. */
void candidate_set(struct candidate *candidate, const char *key, char *value, const char *source);
void candidate_clear(struct candidate *candidate);

struct model *candidate_open(const struct candidate *candidate, struct error *error);

/* As a model file that extends its start, for the caller to free. */
char *candidate_format(const struct candidate *candidate, const char *description, const char *accuracy);
