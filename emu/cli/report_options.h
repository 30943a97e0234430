/* The options that choose a report, for every command that can print one. */
#pragma once

#include <argp.h>

#include "report/report.h"
#include "sim/options.h"

/* The defaults when zeroed. */
struct report_options {
    bool given;         /* The user typed at least one. */
    struct query query; /* as typed: report_options_query fills in the defaults */
    bool has_threshold;
    struct event_list events;
    enum report_format format;
};

/* A child parser, whose input is a struct report_options. It has no short options, and checks
 * all that it can before a run. */
extern const struct argp report_argp;

extern const char *const report_format_names[]; /* ended by NULL */

struct query report_options_query(const struct report_options *options);

/* Makes the run record what the report needs. If it cannot, complains and returns false. */
bool report_options_suit_run(const struct report_options *options, struct run_options *run);

/* Prints the report on `out`, and any complaint or caveat on standard error. Returns the exit status
 * of `cyclometer report`. */
int report_options_print(const struct report_options *options, const char *profile_path, FILE *out);
