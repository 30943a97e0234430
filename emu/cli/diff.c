/* cyclometer diff: what moved between two profiles, and a gate on it. */

#include <unistd.h>

#include "base/file.h"
#include "base/text.h"
#include "cli/command.h"
#include "cli/option_values.h"
#include "cli/reading.h"
#include "report/caveats.h"
#include "report/gate/comparison_page.h"
#include "report/json.h"

enum diff_format { DIFF_TABLE, DIFF_JSON, DIFF_MARKDOWN, DIFF_HTML };
static const char *const format_names[] = {"table", "json", "markdown", "html", NULL};

enum { SIDE_OLD, SIDE_NEW, SIDE_COUNT };

struct arguments {
    const char *paths[SIDE_COUNT], *output;
    struct sources sources;
    struct measuring how;
    warning_set accepted;
    struct limits limits;
    enum event order;
    enum diff_format format;
    uint64_t rows;
    bool force;
};

enum {
    OPTION_FAIL_ABOVE = 0x100,
    OPTION_FUNCTION,
    OPTION_REGION,
    OPTION_INCLUSIVE,
    OPTION_ALL_THREADS,
    OPTION_PER,
    OPTION_ACCEPT,
    OPTION_SORT,
    OPTION_ROWS,
    OPTION_FORMAT,
    OPTION_SOURCE_MAP,
    OPTION_FORCE,
};

static const struct argp_option option_table[] = {
    {"fail-above", OPTION_FAIL_ABOVE, "LIMITS", 0, "Fail if events grow by more, as in cycles=1%,l2_misses=0",
     0},
    {"function", OPTION_FUNCTION, "NAME", 0, "Only the cost inside this function", 0},
    {"region", OPTION_REGION, "NAME", 0, "Only the cost inside this region", 0},
    {"inclusive", OPTION_INCLUSIVE, 0, 0, "Include the function's callees", 0},
    {"all-threads", OPTION_ALL_THREADS, 0, 0, ALL_THREADS_HELP, 0},
    {"per", OPTION_PER, "call|visit|iteration", 0,
     "Compare the mean of one call of the function, one visit to the region, or one iteration of the "
     "benchmark",
     0},
    {"accept", OPTION_ACCEPT, "WARNING,...", 0, "Let the gate pass in spite of these", 0},
    {"sort", OPTION_SORT, "EVENT", 0, "The event to list by (default: the one that fails, or cycles)", 0},
    {"rows", OPTION_ROWS, "N", 0, "The most rows in a table (default 10)", 0},
    {"format", OPTION_FORMAT, "table|json|markdown|html", 0, "How to print it (default table)", 0},
    {"output", 'o', "FILE", 0, "The file to write (default: standard output)", 0},
    {"source-map", OPTION_SOURCE_MAP, "OLD=NEW", 0, SOURCE_MAP_HELP, 0},
    {"force", OPTION_FORCE, 0, 0, "Compare other models or counting rules, or incomplete runs", 0},
    {0},
};

static error_t parse_option(int key, char *value, struct argp_state *state)
{
    struct arguments *arguments = state->input;
    struct event_list events;
    struct error error;
    switch (key) {
    case ARGP_KEY_INIT:
        state->child_inputs[0] = &arguments->how.query;
        break;
    case OPTION_FAIL_ABOVE:
        if (!limits_parse(&arguments->limits, value, &error))
            argp_error(state, "--fail-above: %s", error.message);
        break;
    case OPTION_FUNCTION:
        arguments->how.query.function = value;
        break;
    case OPTION_REGION:
        arguments->how.query.region = value;
        break;
    case OPTION_INCLUSIVE:
        arguments->how.query.inclusive = true;
        break;
    case OPTION_ALL_THREADS:
        arguments->how.query.all_threads = true;
        break;
    case OPTION_PER:
        arguments->how.per = option_choice(state, "--per", value, per_names);
        break;
    case OPTION_ACCEPT:
        if (!warning_set_parse(&arguments->accepted, value, &error))
            argp_error(state, "--accept: %s", error.message);
        break;
    case OPTION_SORT:
        events = option_events(state, value);
        if (events.count > 1)
            argp_error(state, "--sort takes one event, not '%s'", value);
        if (events.items[0] == EVENT_ELAPSED_CYCLES)
            argp_error(state, "--sort: " ELAPSED_HAS_NO_PARTS);
        arguments->order = events.items[0];
        break;
    case OPTION_ROWS:
        arguments->rows = option_count(state, "--rows", value, 1);
        break;
    case OPTION_FORMAT:
        arguments->format = option_choice(state, "--format", value, format_names);
        break;
    case 'o':
        arguments->output = text_equal(value, "-") ? NULL : value;
        break;
    case OPTION_SOURCE_MAP:
        take_source_map(&arguments->sources, value, state);
        break;
    case OPTION_FORCE:
        arguments->force = true;
        break;
    case ARGP_KEY_ARG:
        if (state->arg_num < SIDE_COUNT)
            arguments->paths[state->arg_num] = value;
        break;
    case ARGP_KEY_END:
        if (state->arg_num != SIDE_COUNT)
            argp_error(state, "name two profiles, the old and then the new");
        if (arguments->format == DIFF_HTML && !arguments->output && isatty(STDOUT_FILENO))
            argp_error(state, "name a file for the page with -o FILE");
        arguments->how.limited =
            limits_events(&arguments->limits) | (EVENT_BIT(arguments->order) & EVENT_BIT(EVENT_NS));
        if (!measuring_check(&arguments->how, &error))
            argp_error(state, "%s", error.message);
        break;
    default:
        return ARGP_ERR_UNKNOWN;
    }
    return 0;
}

static const struct argp parser = {
    .options = option_table,
    .parser = parse_option,
    .args_doc = "OLD NEW",
    .doc =
        "Compares two profiles: the totals, then the functions, lines and regions that moved most, and why."
        "\vExamples:\n"
        "  cyclometer diff before.db after.db\n"
        "  cyclometer diff before.db after.db --format html -o change.html\n"
        "  cyclometer diff before.db after.db --fail-above cycles=1%,l2_misses=0\n\n"
        "The exit status is 0, 1 if the gate fails or a name has no cost, or 2 if the profiles cannot be "
        "compared.",
    .children = (const struct argp_child[]){{&naming_argp, 0, NULL, 0}, {0}},
};

struct diff {
    struct arguments *arguments;
    struct profile *profiles[SIDE_COUNT];
    struct measurement measurements[SIDE_COUNT];
    struct comparison comparison;
};

/* Returns an exit status. */
static int measure_side(struct diff *diff, int side, struct error *error)
{
    const struct arguments *arguments = diff->arguments;
    struct profile *profile = diff->profiles[side] = profile_open(arguments->paths[side], error);
    event_set sorted_by = arguments->order == EVENT_COUNT ? 0 : EVENT_BIT(arguments->order);
    struct event_list needed =
        event_list_of((limits_events(&arguments->limits) & ~EVENT_BIT(EVENT_CALLS)) | sorted_by);
    if (!profile || !event_list_check(&needed, profile, error))
        return STATUS_BAD_INPUT;
    if (!profile->complete && !arguments->force) {
        error_set(error, "%s is incomplete: %s.\nRun the program to its end, or pass --force to look anyway.",
                  profile->path, profile->ending);
        return STATUS_BAD_INPUT;
    }
    enum query_result result = measurement_take(&diff->measurements[side], profile, &arguments->how, error);
    if (result == QUERY_NO_COST) {
        caveats_warn(&diff->measurements[side].warnings, profile->path);
        error_set(error, "in %s, %s", profile->path, error->message);
    }
    return (int)result;
}

/* A program that gives up early is quick, and must not pass for that. */
static bool ended_alike(const struct diff *diff, struct error *error)
{
    const struct profile *old = diff->profiles[SIDE_OLD], *new = diff->profiles[SIDE_NEW];
    for (int side = 0; side < SIDE_COUNT; side++)
        if (!diff->profiles[side]->complete)
            return error_set(error, "%s is incomplete: %s.", diff->profiles[side]->path,
                             diff->profiles[side]->ending);
    return old->exit_status == new->exit_status ||
           error_set(error, "The program exited with status %d in %s, but %d in %s.", old->exit_status,
                     old->path, new->exit_status, new->path);
}

/* Why the gate fails, for the caller to free; or NULL. */
static char *judge(const struct diff *diff)
{
    for (int side = 0; side < SIDE_COUNT; side++) {
        const struct warning *spoiling =
            warnings_find_spoiling(&diff->measurements[side].warnings, diff->arguments->accepted);
        if (spoiling)
            return text_format("%s did not measure its work. To gate it all the same: --accept %s",
                               diff->profiles[side]->path, warning_name(spoiling->kind));
    }
    return diff->comparison.breach.kind ? comparison_describe_failure(&diff->comparison) : NULL;
}

static void print_diff(const struct diff *diff, const char *failure, FILE *out)
{
    const struct arguments *arguments = diff->arguments;
    const struct measurement *new = &diff->measurements[SIDE_NEW];
    if (arguments->format == DIFF_JSON) {
        json_t *json = json_pack("{si ss ss sb so so so}", "schema", JSON_SCHEMA, "cpu", new->cpu,
                                 "selection", new->selection, "passed", !failure, "failure",
                                 json_text(failure), "warnings", json_warnings(&new->warnings),
                                 "old_warnings", json_warnings(&diff->measurements[SIDE_OLD].warnings));
        json_print(comparison_add_json(json, &diff->comparison), out);
        return;
    }
    struct document document = {screen_of(out), .is_markdown = arguments->format == DIFF_MARKDOWN};
    if (!diff->comparison.is_identical)
        document_heading(&document, STYLE_STRONG, "From %s to %s: %s, on %s", arguments->paths[SIDE_OLD],
                         arguments->paths[SIDE_NEW], new->selection, new->cpu);
    comparison_print(&diff->comparison, &document, arguments->rows);
    if (failure)
        document_paragraph(&document, STYLE_HOT, "Failed: %s", failure);
    else if (arguments->limits.count && !diff->comparison.is_identical)
        document_paragraph(&document, STYLE_GOOD, "Passed: every event is within its limit.");
}

static bool write_diff(const struct diff *diff, const char *failure, FILE *out, struct error *error)
{
    struct arguments *arguments = diff->arguments;
    if (arguments->format != DIFF_HTML) {
        print_diff(diff, failure, out);
        return true;
    }
    if (failure)
        complain("failed: %s", failure);
    return comparison_write_page((struct compared_profiles){&diff->comparison, failure, &arguments->how.query,
                                                            diff->profiles[SIDE_OLD],
                                                            diff->profiles[SIDE_NEW]},
                                 &arguments->sources, out, error);
}

static bool save_diff(const struct diff *diff, const char *failure, struct error *error)
{
    const char *path = diff->arguments->output;
    for (int side = 0; side < SIDE_COUNT; side++)
        if (!check_output_spares(path, diff->profiles[side], &diff->arguments->sources, error))
            return false;
    struct text_stream stream;
    bool is_written = write_diff(diff, failure, text_stream_open(&stream), error);
    char *text = text_stream_close(&stream);
    is_written = is_written && file_replace(path, text, stream.size, error);
    free(text);
    return is_written;
}

static int compare(struct diff *diff)
{
    const struct arguments *arguments = diff->arguments;
    struct comparison *comparison = &diff->comparison;
    struct error error;
    bool fair = comparison_is_fair(&diff->measurements[SIDE_OLD], &diff->measurements[SIDE_NEW], &error);
    if (!fair && !arguments->force) {
        complain("cannot compare %s with %s: %s.\n"
                 "To refresh the baseline, run the old program again with the new one's options and "
                 "Cyclometer: cyclometer run -o %s ...\nOr pass --force to compare them anyway.",
                 arguments->paths[SIDE_OLD], arguments->paths[SIDE_NEW], error.message,
                 arguments->paths[SIDE_OLD]);
        return STATUS_BAD_INPUT;
    }

    comparison_make(comparison, &diff->measurements[SIDE_OLD], &diff->measurements[SIDE_NEW],
                    &arguments->limits, arguments->order);
    if (!fair)
        *array_push(&comparison->remarks) = text_format("Compared by force, though %s.", error.message);
    char *failure = NULL;
    if (ended_alike(diff, &error))
        failure = arguments->limits.count ? judge(diff) : NULL;
    else if (arguments->limits.count)
        failure = text_copy(error.message);
    else
        *array_push(&comparison->remarks) = text_copy(error.message);

    int status = failure ? STATUS_NO : STATUS_OK;
    if (!(arguments->output ? save_diff(diff, failure, &error) : write_diff(diff, failure, stdout, &error))) {
        complain("%s", error.message);
        status = STATUS_BAD_INPUT;
    }
    free(failure);
    return status;
}

static int diff_main(int argc, char **argv)
{
    struct arguments arguments = {.order = EVENT_COUNT, .rows = COMPARISON_USUAL_ROWS};
    argp_parse(&parser, argc, argv, 0, NULL, &arguments);

    struct diff diff = {.arguments = &arguments};
    struct error error;
    int status = STATUS_OK;
    for (int side = 0; side < SIDE_COUNT && status == STATUS_OK; side++)
        status = measure_side(&diff, side, &error);
    if (status == STATUS_OK)
        status = compare(&diff);
    else
        complain("%s", error.message);

    sources_clear(&arguments.sources);
    comparison_clear(&diff.comparison);
    for (int side = 0; side < SIDE_COUNT; side++) {
        measurement_clear(&diff.measurements[side]);
        if (diff.profiles[side])
            profile_close(diff.profiles[side]);
    }
    return status;
}

const struct command diff_command = {"diff", "Compare two profiles, and fail on a slowdown", diff_main};
