/* cyclometer explain: what bounds the hot code, and why it misses. */
#include "report/explain/explain.h"

#include "cli/command.h"
#include "cli/option_values.h"
#include "cli/reading.h"

enum {
    OPTION_FUNCTION = 0x100,
    OPTION_REGION,
    OPTION_LOOPS,
    OPTION_ACCESSES,
    OPTION_TIMELINE,
    OPTION_FORMAT,
    USUAL_LOOPS = 3
};

struct arguments {
    const char *profile;
    struct query query;
    uint64_t loops;
    bool has_loops, accesses, timeline, is_json;
};

static error_t parse_option(int key, char *value, struct argp_state *state)
{
    struct arguments *arguments = state->input;
    switch (key) {
    case ARGP_KEY_INIT:
        state->child_inputs[0] = &arguments->query;
        return 0;
    case OPTION_FUNCTION:
        arguments->query.function = value;
        return 0;
    case OPTION_REGION:
        arguments->query.region = value;
        return 0;
    case OPTION_LOOPS:
        arguments->loops = option_count(state, "--loops", value, 0);
        arguments->has_loops = true;
        return 0;
    case OPTION_ACCESSES:
        arguments->accesses = true;
        return 0;
    case OPTION_TIMELINE:
        arguments->timeline = true;
        return 0;
    case OPTION_FORMAT:
        arguments->is_json =
            option_choice(state, "--format", value, (const char *const[]){"text", "json", NULL});
        return 0;
    case ARGP_KEY_END:
        if (arguments->accesses && (arguments->timeline || arguments->is_json))
            argp_error(
                state,
                "--accesses prints only its table. For those figures as data, read the SQL view by_access.");
        return 0;
    case ARGP_KEY_ARG:
        take_profile_path(&arguments->profile, value, state);
        return 0;
    default:
        return ARGP_ERR_UNKNOWN;
    }
}

static const struct argp parser = {
    .options =
        (const struct argp_option[]){
            {"function", OPTION_FUNCTION, "NAME", 0, "Only this function's own code", 0},
            {"region", OPTION_REGION, "NAME", 0, "Only what ran inside this region", 0},
            {"loops", OPTION_LOOPS, "N", 0, "Explain up to this many loops (default 3, or 1 with --timeline)",
             0},
            {"timeline", OPTION_TIMELINE, NULL, 0,
             "Show a few rounds as they ran, and the pressure on each port", 0},
            {"format", OPTION_FORMAT, "text|json", 0, "How to print it (default text)", 0},
            {"accesses", OPTION_ACCESSES, NULL, 0,
             "Instead, list the memory instructions' strides, sets and prefetches", 0},
            {0},
        },
    .parser = parse_option,
    .args_doc = "[PROFILE]",
    .doc =
        "Says what bounds the hottest loops, and times them again to find what would help. After 'cyclometer "
        "run --explain' it also says which data "
        "they miss on and why, and draws the miss-ratio curve. PROFILE is " DEFAULT_PROFILE " unless given.\v"
        "Example:\n"
        "  cyclometer run --explain ./a.out && cyclometer explain",
    .children = (const struct argp_child[]){{&naming_argp, 0, NULL, 0}, {0}},
};

static bool print_json(const struct selection *selection, struct explain_options options, struct error *error)
{
    const struct profile *profile = selection->profile;
    struct figures total = figures_of(&selection->total, profile->width);
    json_t *findings = explain_find(selection, options, error);
    if (findings)
        json_print(json_pack("{si so sb so so so}", "schema", JSON_SCHEMA, "cpu", json_text(profile->cpu),
                             "complete", profile->complete, "warnings", json_warnings(&selection->warnings),
                             "cycles", json_figure(&total, EVENT_CYCLES), "findings", findings),
                   stdout);
    return findings;
}

static bool explain(const struct selection *selection, void *context, struct error *error)
{
    const struct arguments *arguments = context;
    struct screen screen = screen_of(stdout);
    screen.keeps_lines = true;
    if (arguments->accesses)
        return explain_print_accesses(selection, &screen, error);
    struct explain_options options = {arguments->has_loops  ? arguments->loops
                                      : arguments->timeline ? 1
                                                            : USUAL_LOOPS,
                                      arguments->timeline};
    return arguments->is_json ? print_json(selection, options, error)
                              : explain_print(selection, options, &screen, error);
}

static int explain_main(int argc, char **argv)
{
    struct arguments arguments = {.profile = DEFAULT_PROFILE, .query.own_lines = true};
    argp_parse(&parser, argc, argv, 0, NULL, &arguments);
    return read_selection(arguments.profile, &arguments.query, &(struct event_list)EVENT_LIST(EVENT_CYCLES),
                          explain, &arguments);
}

const struct command explain_command = {"explain", "Say what bounds the hot code, and what would help",
                                        explain_main};
