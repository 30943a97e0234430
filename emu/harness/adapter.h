/* What sets one harness apart: how to know it, how to run it briefly, and how to read its report. */
#pragma once

#include <jansson.h>

#include "base/text.h"
#include "harness/harness.h"

/* In the scratch folder: standard output and error together, and the report if that has a file of its own. */
#define OUTPUT_FILE "output"
#define REPORT_FILE "report"

/* What a harness says of one benchmark. Times are in nanoseconds. */
struct claim {
    char *name;
    size_t offset;         /* in the progress file, of something that it wrote just afterwards; or SIZE_MAX */
    bool repeats;          /* It is the last one again, and replaces it. */
    char *problem;         /* why it has no figure, or NULL */
    uint64_t iterations;   /* in all the samples */
    ARRAY(double) samples; /* the time of each, in order */
    double tolerance;      /* of each */
};

typedef ARRAY(struct claim) claim_list;
typedef ARRAY(struct lap) lap_list;

/* The readings that are of the harness's clock, from the claim before to this one. */
struct stretch {
    const struct clock_reading *all;
    ARRAY(size_t) picked;
};

struct harness {
    const char *name, *title;

    const char *marks[3];    /* texts, of which its programs hold one */
    const char *commands[4]; /* or else words, of which its command has one */
    const char *trigger;     /* how a flag starts that makes it run benchmarks, if it needs one */
    const char *runner_flag; /* one that its build tool passes to every test program, or NULL */

    /* Each of the second is left out if the user gives that flag. */
    const char *flags[5], *defaults[5], *variables[3];
    unsigned nanoseconds; /* on its clock, for each instruction: this makes its usual durations brief */
    const char *progress_file;
    bool needs_own_path; /* in argv[0] */

    /* `progress` is that file's text. The error is a clause. */
    bool (*read)(const char *folder, const char *progress, claim_list *claims, struct error *error);
    bool (*times_with)(const struct clock_reading *reading); /* NULL for the monotonic clock */
    bool (*find_laps)(struct claim *claim, const struct stretch *stretch, lap_list *laps);
};

extern const struct harness google_harness, catch2_harness, criterion_harness, libtest_harness, go_harness,
    pytest_harness;

/* It takes a copy of the name. */
struct claim *claims_add(claim_list *claims, const char *name, size_t offset);
void claims_clear(claim_list *claims);

/* Of the first `text` from `from` on; or SIZE_MAX. */
size_t offset_of_text(const char *progress, size_t from, const char *text);

static inline const struct clock_reading *stretch_at(const struct stretch *stretch, size_t index)
{
    return &stretch->all[stretch->picked.items[index]];
}

/* Adds the lap between two of the stretch's readings, and returns its time. */
double laps_add(lap_list *laps, const struct stretch *stretch, size_t start, size_t stop);

/* Finds the last laps that took the times claimed. */
bool laps_find(struct claim *claim, const struct stretch *stretch, lap_list *laps);
