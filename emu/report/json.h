/* Our values as Jansson's. */
#pragma once

#include <jansson.h>

#include "profile/reading/tally.h"
#include "report/event_list.h"

/* Flags for dumping: enough digits for a figure's three decimals, and no noise after them. */
#define JSON_FIGURES (JSON_ENCODE_ANY | JSON_REAL_PRECISION(15))

enum { JSON_SCHEMA = 1 }; /* the "schema" member of what commands print */

/* Prints a whole document, indented and in ASCII, and releases it. */
void json_print(json_t *json, FILE *out);

static inline json_t *json_count(uint64_t count)
{
    return json_integer((json_int_t)count);
}

/* To three decimals. */
json_t *json_rounded(double number);

/* A string, whatever its bytes; or null for NULL. */
json_t *json_text(const char *text);

/* An array of their texts; and one of objects with a name, a text and `spoils`. */
json_t *json_notes(const warning_list *warnings);
json_t *json_stacks(const stack_depth_list *stacks);
json_t *json_warnings(const warning_list *warnings);

json_t *json_figure(const struct figures *figures, enum event event);

/* Adds a member for each event to `object`, and returns it. */
json_t *json_add_figures(json_t *object, const struct figures *figures, const struct event_list *events);
