/* cyclometer annotate: source and assembly, with counts. */
#include "report/annotate/annotate.h"
#include "cli/command.h"
#include "cli/option_values.h"
#include "cli/reading.h"

#define DEFAULT_THRESHOLD 1

struct arguments {
    const char *profile;
    struct query query;
    struct annotate_options options;
    struct sources sources;
};

enum {
    OPTION_FUNCTION = 0x100,
    OPTION_REGION,
    OPTION_INCLUSIVE,
    OPTION_EVENTS,
    OPTION_THRESHOLD,
    OPTION_SOURCE,
    OPTION_SOURCE_MAP
};

static const struct argp_option option_table[] = {
    {"function", OPTION_FUNCTION, "NAME", 0, "The function to list (default: the hottest few)", 0},
    {"region", OPTION_REGION, "NAME", 0, "Only the cost inside this region", 0},
    {"inclusive", OPTION_INCLUSIVE, NULL, 0, "Add to each call what its callee costs", 0},
    {"events", OPTION_EVENTS, "A,B", 0, "The columns; the first says what is hot", 0},
    {"threshold", OPTION_THRESHOLD, "PERCENT", 0,
     "Fold stretches of code with smaller shares (default: 1; 0 shows all)", 0},
    {"source", OPTION_SOURCE, NULL, 0, "Source lines alone, without the assembly", 0},
    {"source-map", OPTION_SOURCE_MAP, "OLD=NEW", 0, SOURCE_MAP_HELP, 0},
    {0},
};

static error_t parse_option(int key, char *value, struct argp_state *state)
{
    struct arguments *arguments = state->input;

    switch (key) {
    case ARGP_KEY_INIT:
        state->child_inputs[0] = &arguments->query;
        break;
    case OPTION_FUNCTION:
        arguments->query.function = value;
        break;
    case OPTION_REGION:
        arguments->query.region = value;
        break;
    case OPTION_INCLUSIVE:
        arguments->query.inclusive = true;
        break;
    case OPTION_EVENTS:
        arguments->options.events = take_code_events(value, state);
        break;
    case OPTION_THRESHOLD:
        arguments->options.threshold = option_threshold(state, value);
        break;
    case OPTION_SOURCE:
        arguments->options.source_only = true;
        break;
    case OPTION_SOURCE_MAP:
        take_source_map(&arguments->sources, value, state);
        break;
    case ARGP_KEY_ARG:
        take_profile_path(&arguments->profile, value, state);
        break;
    default:
        return ARGP_ERR_UNKNOWN;
    }

    return 0;
}

static const struct argp parser = {
    .options = option_table,
    .parser = parse_option,
    .args_doc = "[PROFILE]",
    .doc = "Lists source and assembly, with a column for each event. PROFILE is " DEFAULT_PROFILE
           " unless given.\v"
           "Examples:\n"
           "  cyclometer annotate --function walk --events cycles,l2_misses\n"
           "  cyclometer annotate --source --source-map /build/project=.",
    .children = (const struct argp_child[]){{&naming_argp, 0, NULL, 0}, {0}},
};

static bool annotate(const struct selection *selection, void *context, struct error *error)
{
    struct arguments *arguments = context;
    struct screen screen = screen_of(stdout);
    return annotate_print(selection, &arguments->options, &arguments->sources, &screen, error);
}

static int annotate_main(int argc, char **argv)
{
    struct arguments arguments = {.profile = DEFAULT_PROFILE, .options.threshold = DEFAULT_THRESHOLD};
    argp_parse(&parser, argc, argv, 0, NULL, &arguments);
    int status =
        read_selection(arguments.profile, &arguments.query, &arguments.options.events, annotate, &arguments);
    sources_clear(&arguments.sources);
    return status;
}

const struct command annotate_command = {"annotate", "List source and assembly, with a column for each event",
                                         annotate_main};
