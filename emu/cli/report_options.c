#include "cli/report_options.h"

#include "base/text.h"
#include "cli/option_values.h"
#include "cli/reading.h"

enum { TABLE_THRESHOLD = 1 /* per cent */ };

enum {
    OPTION_BY = 0x1000,
    OPTION_FUNCTION,
    OPTION_REGION,
    OPTION_INCLUSIVE,
    OPTION_ALL_THREADS,
    OPTION_TREE,
    OPTION_CALLERS,
    OPTION_CALLEES,
    OPTION_EVENTS,
    OPTION_THRESHOLD,
    OPTION_FORMAT,
};

const char *const report_format_names[] = {
    [REPORT_TABLE] = "table", [REPORT_CSV] = "csv", [REPORT_JSON] = "json", NULL};

static const struct argp_option option_table[] = {
    {"by", OPTION_BY, "ROWS", 0,
     "function (the default), line, instruction, module, region, path, thread, process, visit, time, data, "
     "field or sharing",
     0},
    {"function", OPTION_FUNCTION, "NAME", 0, "Only the cost inside this function; with no --by, one row", 0},
    {"region", OPTION_REGION, "NAME", 0, "Only the cost inside this region; with no --by, one row", 0},
    {"inclusive", OPTION_INCLUSIVE, NULL, 0, "Include callees", 0},
    {"all-threads", OPTION_ALL_THREADS, NULL, 0, ALL_THREADS_HELP, 0},
    {"tree", OPTION_TREE, NULL, 0, "The call tree, from main or from --function", 0},
    {"callers", OPTION_CALLERS, "NAME", 0, "Who calls this function, how often, and at what cost", 0},
    {"callees", OPTION_CALLEES, "NAME", 0, "What this function calls, how often, and at what cost", 0},
    {"events", OPTION_EVENTS, "A,B", 0, "The columns; rows are sorted by the first", 0},
    {"threshold", OPTION_THRESHOLD, "PERCENT", 0,
     "Hide smaller rows behind one \"rest\" row (default: 1 in tables, otherwise 0)", 0},
    {"format", OPTION_FORMAT, "FORMAT", 0, "table (the default), csv or json", 0},
    {0},
};

static void set_grouping(const struct argp_state *state, struct query *query, enum grouping by)
{
    if (query->by != BY_NOTHING && query->by != by && MAX(query->by, by) > BY_SHARING)
        argp_error(state, "use only one of --by, --tree, --callers and --callees");
    query->by = by;
}

/* --function, --callers and --callees all name the query's one function. */
static void set_function(const struct argp_state *state, struct query *query, const char *name)
{
    if (query->function && !text_equal(query->function, name))
        argp_error(state, "a report is about one function, not both '%s' and '%s'", query->function, name);
    query->function = name;
}

static enum grouping parse_grouping(const struct argp_state *state, const char *text)
{
    const char *names[BY_SHARING - BY_FUNCTION + 2] = {NULL};
    for (enum grouping by = BY_FUNCTION; by <= BY_SHARING; by++)
        names[by - BY_FUNCTION] = grouping_name(by);
    return BY_FUNCTION + option_choice(state, "--by", text, names);
}

static error_t parse_option(int key, char *value, struct argp_state *state)
{
    struct report_options *options = state->input;
    struct query *query = &options->query;
    switch (key) {
    case ARGP_KEY_INIT:
        state->child_inputs[0] = query;
        return 0;
    case ARGP_KEY_END:
        options->given |= query->own_lines || query->short_names;
        return 0;
    case OPTION_BY:
        set_grouping(state, query, parse_grouping(state, value));
        break;
    case OPTION_FUNCTION:
        set_function(state, query, value);
        break;
    case OPTION_REGION:
        query->region = value;
        break;
    case OPTION_INCLUSIVE:
        query->inclusive = true;
        break;
    case OPTION_ALL_THREADS:
        query->all_threads = true;
        break;
    case OPTION_TREE:
        set_grouping(state, query, BY_TREE);
        break;
    case OPTION_CALLERS:
    case OPTION_CALLEES:
        set_grouping(state, query, key == OPTION_CALLERS ? BY_CALLER : BY_CALLEE);
        set_function(state, query, value);
        break;
    case OPTION_EVENTS:
        options->events = option_events(state, value);
        break;
    case OPTION_THRESHOLD:
        options->has_threshold = true;
        query->threshold = option_threshold(state, value);
        break;
    case OPTION_FORMAT:
        options->format = option_choice(state, "--format", value, report_format_names);
        break;
    default:
        return ARGP_ERR_UNKNOWN;
    }
    options->given = true;
    return 0;
}

const struct argp report_argp = {.options = option_table,
                                 .parser = parse_option,
                                 .children = (const struct argp_child[]){{&naming_argp, 0, NULL, 0}, {0}}};

struct query report_options_query(const struct report_options *options)
{
    struct query query = options->query;
    if (query.by == BY_NOTHING && !query.function && !query.region &&
        !(event_list_set(&options->events) & EVENT_BIT(EVENT_ELAPSED_CYCLES)))
        query.by = BY_FUNCTION;
    if (options->events.count)
        query.order = options->events.items[0];
    else if (grouping_is_of_data(query.by) || query.by == BY_SHARING)
        query.order = query.by == BY_SHARING ? EVENT_COHERENCE_MISSES : EVENT_L1D_READ_MISSES;
    query.adds_writes = grouping_is_of_data(query.by) && !options->events.count;

    /* Whoever placed a bookmark wants to see its region, however small. */
    if (!options->has_threshold && options->format == REPORT_TABLE && query.by != BY_REGION &&
        !grouping_is_in_order(query.by))
        query.threshold = TABLE_THRESHOLD;
    return query;
}

bool report_options_suit_run(const struct report_options *options, struct run_options *run)
{
    event_set events = event_list_set(&options->events);
    run->explain |= grouping_is_of_data(options->query.by) || events & MISS_CLASS_EVENTS;
    event_set lacking = run->untimed ? events & (TIME_EVENTS | EVENT_BIT(EVENT_ELAPSED_CYCLES)) : 0;
    bool lacks_cores =
        !run->cores && (options->query.by == BY_SHARING || events & EVENT_BIT(EVENT_COHERENCE_MISSES));
    if (lacking)
        complain("--untimed counts no %s. Leave out one or the other.", event_name(events_first(lacking)));
    else if (lacks_cores)
        complain("lines are shared only between several cores. Add --cores N.");
    return !lacking && !lacks_cores;
}

struct request {
    const struct report_options *options;
    struct query query;
    FILE *out;
};

static bool print_answer(const struct report *report, const struct request *request, struct error *error)
{
    if (!event_list_check_answer(&report->events, report->answer, report->query->by, error))
        return false;

    struct screen screen = screen_of(request->out);
    if (request->options->format == REPORT_JSON)
        report_print_json(report, request->out);
    else if (request->options->format == REPORT_CSV)
        report_print_csv(report, request->out);
    else
        report_print_table(report, &screen);
    fflush(request->out);

    if ((report->query->by == BY_REGION || report->query->by == BY_VISIT) && !report->profile->regions.count)
        complain("the program has no regions. Mark one with CYCLOMETER_BEGIN and CYCLOMETER_END,\n"
                 "or use 'cyclometer run --between FROM,TO'.");
    return true;
}

static bool print_report(const struct selection *selection, void *context, struct error *error)
{
    const struct request *request = context;
    struct answer answer;
    struct report report = {selection->profile, &request->query, &answer, request->options->events};
    bool printed =
        query_answer(selection, &request->query, &answer, error) && print_answer(&report, request, error);
    answer_clear(&answer);
    return printed;
}

int report_options_print(const struct report_options *options, const char *profile_path, FILE *out)
{
    struct request request = {options, report_options_query(options), out};
    return read_selection(profile_path, &request.query, &options->events, print_report, &request);
}
