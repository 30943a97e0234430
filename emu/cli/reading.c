#include "cli/reading.h"

#include "base/file.h"
#include "cli/option_values.h"
#include "report/caveats.h"
#include "report/export/export.h"

enum { OPTION_OWN_LINES = 0x4000, OPTION_SHORT_NAMES };

static error_t parse_naming(int key, char *value UNUSED, struct argp_state *state)
{
    struct query *query = state->input;
    if (key != OPTION_OWN_LINES && key != OPTION_SHORT_NAMES)
        return ARGP_ERR_UNKNOWN;
    *(key == OPTION_OWN_LINES ? &query->own_lines : &query->short_names) = true;
    return 0;
}

const struct argp naming_argp = {
    .options =
        (const struct argp_option[]){
            {"own-lines", OPTION_OWN_LINES, NULL, 0,
             "Give code inlined from system and library headers to the line that used it", 0},
            {"short-names", OPTION_SHORT_NAMES, NULL, 0,
             "Name functions without their parameters and template arguments", 0},
            {0},
        },
    .parser = parse_naming,
};

struct event_list take_code_events(const char *argument, const struct argp_state *state)
{
    struct event_list events = option_events(state, argument);
    enum event other = events_first(event_list_set(&events) & ~PROFILE_EVENTS);
    if (other != EVENT_COUNT)
        argp_error(state, "instructions have no %s. See it with: cyclometer report", event_name(other));
    return events;
}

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

bool check_output_spares(const char *path, const struct profile *profile, const struct sources *sources,
                         struct error *error)
{
    if (file_same(path, profile->path))
        return error_set(error, "cannot write %s: it is the profile. Choose another file.", path);
    bool is_read = false;
    array_each(module, &profile->modules)
        is_read |= module->path && file_same(path, export_module_path(module).text);
    array_each(file, &profile->files) {
        char *mapped = sources_locate(sources, file);
        is_read |= file_same(path, mapped);
        free(mapped);
    }
    return !is_read || !file_exists(path) ||
           error_set(error, "cannot write %s: it is part of the program or its source. Choose another file.",
                     path);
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
