/* cyclometer explain: what bounds the hot code, and why it misses. */
#include "report/explain/explain.h"

#include "cli/command.h"
#include "cli/option_values.h"
#include "cli/reading.h"

enum { OPTION_FUNCTION = 0x100, OPTION_REGION, OPTION_LOOPS, OPTION_ACCESSES, USUAL_LOOPS = 3 };

struct arguments {
    const char *profile;
    struct query query;
    uint64_t loops;
    bool accesses;
};

static error_t parse_option(int key, char *value, struct argp_state *state)
{
    struct arguments *arguments = state->input;
    switch (key) {
    case OPTION_FUNCTION:
        arguments->query.function = value;
        return 0;
    case OPTION_REGION:
        arguments->query.region = value;
        return 0;
    case OPTION_LOOPS:
        arguments->loops = option_count(state, "--loops", value, 0);
        return 0;
    case OPTION_ACCESSES:
        arguments->accesses = true;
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
            {"loops", OPTION_LOOPS, "N", 0, "Explain up to this many loops (default 3)", 0},
            {"accesses", OPTION_ACCESSES, NULL, 0,
             "Instead, list the memory instructions' strides, sets and prefetches", 0},
            {0},
        },
    .parser = parse_option,
    .args_doc = "[PROFILE]",
    .doc =
        "Says what bounds the hottest loops. After 'cyclometer run --explain' it also says which data "
        "they miss on and why, and draws the miss-ratio curve. PROFILE is " DEFAULT_PROFILE " unless given.\v"
        "Example:\n"
        "  cyclometer run --explain ./a.out && cyclometer explain",
};

static bool explain(const struct selection *selection, void *context, struct error *error)
{
    const struct arguments *arguments = context;
    struct screen screen = screen_of(stdout);
    screen.keeps_lines = true;
    if (arguments->accesses)
        return explain_print_accesses(selection, &screen, error);
    return explain_print(selection, arguments->loops, &screen, error);
}

static int explain_main(int argc, char **argv)
{
    struct arguments arguments = {.profile = DEFAULT_PROFILE, .loops = USUAL_LOOPS};
    argp_parse(&parser, argc, argv, 0, NULL, &arguments);
    return read_selection(arguments.profile, &arguments.query, &(struct event_list)EVENT_LIST(EVENT_CYCLES),
                          explain, &arguments);
}

const struct command explain_command = {"explain", "Say what bounds the hot code, and why it misses",
                                        explain_main};
