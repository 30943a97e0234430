/* Questions to a profile: a selection in, rows out. */
#pragma once

#include "profile/reading/profile.h"

enum grouping {
    BY_NOTHING, /* one row, named after the function or region */
    BY_FUNCTION,
    BY_LINE,
    BY_INSTRUCTION,
    BY_MODULE,
    BY_REGION, /* A region includes those nested in it. */
    BY_PATH,
    BY_THREAD,
    BY_PROCESS,
    BY_VISIT, /* These two come in the order of time. */
    BY_TIME,
    BY_DATA,
    BY_FIELD,
    BY_SHARING,
    BY_CALLER, /* These two need a function, */
    BY_CALLEE,
    BY_TREE, /* and like them this one is always inclusive. Each path comes before its children. */
};

/* When zeroed, it asks for the total. */
struct query {
    const char *function; /* as the user typed it, or NULL. It covers code inlined into the function. */
    const char *region;
    bool inclusive;
    bool all_threads; /* It includes what other threads did meanwhile, and so a function's callees too. */
    bool own_lines, short_names; /* These last for as long as the profile is open: see naming.h. */
    enum grouping by;
    enum event order; /* Rows come largest first. Instructions stand in for cycles that were not counted. */
    bool adds_writes; /* The order is that of L1D's read and write misses together; for fields, of loads and
                         stores. */
    double threshold; /* in per cent of the total of `order` */
};

struct row {
    char *name;
    struct tally tally;
    struct figures figures;

    /* What the row stands for. What does not apply to the grouping is zero. A line's function is the
     * first that has code on it. */
    const struct profile_function *function;
    const struct profile_instruction *instruction;
    const struct profile_module *module;
    const struct profile_region *region;
    struct profile_line line;
    unsigned thread;
    const struct profile_process *process;
    struct {
        const char *kind, *threads, *fields; /* as phrases */
        uint64_t address;
    } sharing;
    struct {
        const char *object, *field; /* The second is NULL if the type is unknown. */
        uint64_t offset, size;
        uint64_t late_prefetches;
    } data;
    uint64_t first; /* its first visit, or the instructions before its period */

    uint64_t calls;            /* or a region's visits */
    bool inlined, out_of_line; /* how the function ran; it may be both */
    unsigned depth;            /* in a tree, from 0 */
    uint64_t own;              /* in a tree, its count of the order's event without its children */
    bool is_rest;              /* the sum of the rows below the threshold; it comes last */
};

struct answer {
    ARRAY(struct row) rows;
    bool adds_up;  /* The rows' tallies and figures add up exactly to the total's. */
    size_t hidden; /* rows below the threshold. There is a rest row only if the rows add up. */

    struct tally total; /* of the selection */
    struct figures total_figures;
    event_set events;   /* a bit for each event that the rows have */
    bool has_elapsed;   /* The total has that too, whether or not they do. */
    uint64_t meanwhile; /* instructions that other threads ran during the function or region */
    warning_list warnings;
};

enum query_result {
    QUERY_ANSWERED = STATUS_OK,
    QUERY_NO_COST = STATUS_NO,       /* The function or region has none; the error says why. */
    QUERY_FAILED = STATUS_BAD_INPUT, /* The profile is damaged, or did not record what was asked for. */
};

/* Clear the answer afterwards, whatever the result, and before closing the profile. */
enum query_result query_run(struct profile *profile, const struct query *query, struct answer *answer,
                            struct error *error);
void answer_clear(struct answer *answer);

/* The second half of query_run, for a caller that has made the selection: see selection.h. */
struct selection;
bool query_answer(const struct selection *selection, const struct query *asked, struct answer *answer,
                  struct error *error);

static inline bool grouping_is_in_order(enum grouping by)
{
    return by == BY_VISIT || by == BY_TIME;
}

static inline bool grouping_is_of_data(enum grouping by)
{
    return by == BY_DATA || by == BY_FIELD;
}

/* "function", "line" and so on. */
const char *grouping_name(enum grouping by);
