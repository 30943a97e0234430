/* A row for each of a harness's benchmarks, with the figures of one iteration. */
#pragma once

#include "report/report.h"

struct benchmark_report {
    struct profile *profile;
    const char *harness;
    enum report_format format;
    struct event_list events; /* as in struct report */
};

/* Adds the warnings that go with them to the list. */
bool benchmarks_print(const struct benchmark_report *report, FILE *out, warning_list *warnings,
                      struct error *error);
