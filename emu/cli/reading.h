/* What the commands that read one profile share. */
#pragma once

#include <argp.h>

#include "profile/reading/selection.h"
#include "report/event_list.h"
#include "report/sources.h"

#define SOURCE_MAP_HELP "Look for sources that were under the folder OLD in NEW; may be repeated"
#define ALL_THREADS_HELP "Include what other threads and processes did during the function or region"

/* A child parser for --own-lines and --short-names, whose input is a struct query. */
extern const struct argp naming_argp;

/* These exit on bad usage. The first is for listings and exports, which have only what instructions own. */
struct event_list take_code_events(const char *argument, const struct argp_state *state);
void take_profile_path(const char **path, const char *argument, const struct argp_state *state);
void take_source_map(struct sources *sources, const char *argument, const struct argp_state *state);

/* Fails if writing to `path` would lose the profile, its program or its source. */
bool check_output_spares(const char *path, const struct profile *profile, const struct sources *sources,
                         struct error *error);

typedef bool selection_user(const struct selection *selection, void *context, struct error *error);

/* Opens the profile, checks that it has the events, and passes the query's selection to `use`. Then
 * prints any complaint or caveat, and returns the exit status. */
int read_selection(const char *path, const struct query *query, const struct event_list *events,
                   selection_user *use, void *context);
