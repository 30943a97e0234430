/* The lines that changed hands in a run with --cores, and why. sharing.sql says what each field means. */
#pragma once

#include "profile/reading/fields.h"

enum sharing_kind {
    SHARING_FALSE,     /* The threads use different bytes. */
    SHARING_TRUE,      /* One uses bytes that another writes. */
    SHARING_MIXED,     /* Each explains a good part of the misses. */
    SHARING_MIGRATION, /* One thread uses it, on one core after another. */
    SHARING_PASSED_ON, /* It stands for lines that did not go back and forth. */
};

struct sharing_use {
    const struct profile_instruction *instruction;
    const struct data_object *object;
    unsigned thread;
    int64_t offset;
    uint64_t read, written, accesses;
    uint64_t misses; /* those in the selection */
    bool is_notable; /* It is frequent, and does not just set the line up or add up its results. */
    bool is_true;    /* Its bytes meet another thread's, and one of the two writes. */
};

struct sharing_line {
    uint64_t address; /* 0 for SHARING_PASSED_ON */
    uint64_t size, misses;
    enum sharing_kind kind;
    ARRAY(struct sharing_use)
    uses; /* in all of the run; the busiest first, and at least one if it has misses */
};

struct sharing_report {
    struct data data;                 /* with only types and objects */
    ARRAY(struct sharing_line) lines; /* the most misses first */
};

/* Fails, and says how to get it, if the profile has none. Clear the report whatever the result. */
bool sharing_read(struct sharing_report *report, const struct selection *selection, struct error *error);
void sharing_clear(struct sharing_report *report);

/* "false", "true" and so on. */
const char *sharing_kind_name(enum sharing_kind kind);

/* The first field that a use has bytes of, among those of `*bytes`, which loses that field's. */
struct field sharing_take_field(const struct sharing_line *line, const struct sharing_use *use,
                                uint64_t *bytes);

/* The caller frees these: "counters+64", "2, 3", and "counters[8], counters[9]". */
char *sharing_name_line(const struct sharing_line *line);
char *sharing_name_threads(const struct sharing_line *line);
char *sharing_name_fields(const struct sharing_line *line);
