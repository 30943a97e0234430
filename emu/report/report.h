/* Prints the answer to a query as a table, CSV or JSON. */
#pragma once

#include "profile/reading/query.h"
#include "report/event_list.h"
#include "report/table.h"

enum report_format { REPORT_TABLE, REPORT_CSV, REPORT_JSON };

struct report {
    const struct profile *profile;
    const struct query *query;
    const struct answer *answer;
    struct event_list events; /* If empty: a few in a table, otherwise all. */
};

void report_print_table(const struct report *report, const struct screen *screen);
void report_print_csv(const struct report *report, FILE *out);
void report_print_json(const struct report *report, FILE *out);

/* Adds a cell with the name, marked if inlined. In a narrow terminal, a function's name loses its types
 * first. */
void report_add_name(struct table *table, enum style style, const char *before, const char *name,
                     const struct row *row);

/* Whether the row is a whole region, so that the least and most of a visit apply to it. */
bool report_has_visits(const struct report *report, const struct row *row);

struct visit_figures {
    struct figures least, most;
};
struct visit_figures report_visit_figures(const struct report *report, const struct row *row);
double report_visit_mean(const struct row *row, enum event event);
