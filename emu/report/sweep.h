/* The answers to one query from the profiles of a sweep, side by side. */
#pragma once

#include "report/report.h"

enum { MAX_SWEEP_KEYS = 8 };

#define LAYOUT_KEY "layout"
#define CORES_KEY "cores"

struct sweep_row {
    const char *values[MAX_SWEEP_KEYS];
    struct profile *profile;
    struct answer answer;
};

struct sweep {
    const char *keys[MAX_SWEEP_KEYS];
    size_t key_count;
    ARRAY(struct sweep_row) rows; /* at least one */
    struct query query;           /* Unless it is BY_NOTHING, each row's own rows are shown too. */
    struct event_list events;     /* If empty: a few in a table, otherwise all. */
};

void sweep_print(const struct sweep *sweep, enum report_format format, FILE *out);
