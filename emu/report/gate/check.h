/* A suite's results judged against its baseline, and the formats in which that is told. */
#pragma once

#include "report/gate/baseline.h"
#include "report/gate/comparison.h"

enum verdict_kind {
    VERDICT_PASSED,
    VERDICT_IMPROVED, /* It passed, and going back to the baseline would exceed a limit. */
    VERDICT_UPDATED,
    VERDICT_REGRESSED, /* From here on, they fail the check. */
    VERDICT_NO_BASELINE,
    VERDICT_BROKEN, /* It failed, or did not measure its work. */
    VERDICT_GONE,   /* The baseline has it, and its harness does not. An update accepts that. */
};

struct verdict {
    const struct result *result;
    const char *cpu; /* the same whether or not it is broken */
    enum verdict_kind kind;
    char *failure;                /* why it fails the check, or NULL */
    struct comparison comparison; /* zeroed if there was nothing to compare */
};

/* It points into the results and the baseline. */
struct check {
    ARRAY(struct verdict) verdicts; /* one for each wanted result */
    ARRAY(struct result *) gone;
    size_t failures;
    const char *baseline_name;
    const char *profile_folder; /* or NULL */
    bool updates; /* The results are to become the baseline, which they do only if nothing fails. */
};

struct check_rules {
    bool updates;
    bool force; /* Compare even what was not counted alike. */
};

void check_judge(struct check *check, const struct results *results, const struct baseline *baseline,
                 struct check_rules rules);
void check_clear(struct check *check);

/* "passed", "no baseline" and so on. */
const char *verdict_name(enum verdict_kind kind);

static inline bool verdict_has_figures(const struct verdict *verdict)
{
    return verdict->kind < VERDICT_BROKEN;
}

/* Whether the table gives its reasons, and its warnings with them. */
static inline bool verdict_is_explained(const struct verdict *verdict)
{
    return verdict->kind >= VERDICT_IMPROVED && verdict->kind <= VERDICT_REGRESSED;
}

struct check_format {
    const char *name;
    void (*print)(const struct check *check, FILE *out);
    enum { TELLS_FIGURES, TELLS_FAILURES, TELLS_WARNINGS } tells; /* each with all that come before */
    bool reads_profiles;
};

/* In any letter case. NULL if there is none; the error lists them. */
const struct check_format *check_format_find(const char *name, struct error *error);

void check_print_table(const struct check *check, FILE *out);
void check_print_markdown(const struct check *check, FILE *out);
