#include "cli/reading.h"

#include "report/caveats.h"

void take_profile_path(const char **path, const char *argument, const struct argp_state *state)
{
    if (state->arg_num > 0)
        argp_error(state, "give one profile. To name a function: --function '%s'", argument);
    *path = argument;
}

void take_source_map(struct sources *sources, const char *argument, const struct argp_state *state)
{
    if (!strchr(argument, '='))
        argp_error(state, "--source-map takes OLD=NEW, such as /build/project=., not '%s'", argument);
    *array_push(&sources->maps) = argument;
}

int read_selection(const char *path, const struct query *query, const struct event_list *events,
                   selection_user *use, void *context)
{
    struct error error;
    struct selection selection = {0};
    struct profile *profile = profile_open(path, &error);

    enum query_result result = QUERY_FAILED;
    if (profile && event_list_check(events, profile, &error))
        result = selection_make(&selection, profile, query, &error);
    if (result == QUERY_ANSWERED && !use(&selection, context, &error))
        result = QUERY_FAILED;

    fflush(stdout);
    if (result != QUERY_ANSWERED)
        complain("%s", error.message);
    if (result != QUERY_FAILED) {
        caveats_warn(&selection.warnings, NULL);
        caveat_if_incomplete(profile);
    }
    selection_clear(&selection);
    profile_close(profile);
    return result;
}
