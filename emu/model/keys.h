/* The keys of a model file: one table says where each value goes, what it may be and what it means. */
#pragma once

#include "model/parameters.h"

enum value_kind {
    VALUE_COUNT,
    VALUE_HEX,
    VALUE_FRACTION, /* up to two decimals, held in hundredths */
    VALUE_SIZE,
    VALUE_SEED,
    VALUE_FLAG,
    VALUE_CHOICE,
    VALUE_CHOICES, /* any number of them, held as bits */
    VALUE_TEXT,
    VALUE_NOTE, /* text that cannot change a count */
};

struct key {
    const char *name;    /* "l2.size" */
    const char *meaning; /* NULL if an earlier key's says enough */
    size_t offset;       /* in struct parameters */
    enum value_kind kind;
    uint32_t least, most;
    const char *const *choices; /* `most` + 1 of them */
};

/* In the order of a model file, and ended by one with no name. */
extern const struct key model_keys[];

/* Ignores letter case. The error names the nearest key. */
const struct key *key_find(const char *name, struct error *error);

bool key_assign(const struct key *key, struct parameters *parameters, const char *value, struct error *error);

/* A microcontroller has its own keys, and shares only a few with other cores. */
bool key_applies(const struct key *key, const struct parameters *parameters);
bool key_is_set(const struct key *key, const struct parameters *parameters); /* to other than 0 or nothing */

/* Whether a key that a model cannot do without is still unset. */
bool key_is_missing(const struct key *key, const struct parameters *parameters);

/* The value as a file would spell it, for the caller to free. */
char *key_value(const struct key *key, const struct parameters *parameters);

void parameters_release(struct parameters *parameters);
