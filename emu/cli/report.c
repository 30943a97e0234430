/* cyclometer report: tables from a profile. */
#include "cli/command.h"
#include "cli/reading.h"
#include "cli/report_options.h"

struct arguments {
    const char *profile;
    struct report_options report;
};

static error_t parse_option(int key, char *value, struct argp_state *state)
{
    struct arguments *arguments = state->input;
    if (key == ARGP_KEY_INIT)
        state->child_inputs[0] = &arguments->report;
    else if (key == ARGP_KEY_ARG)
        take_profile_path(&arguments->profile, value, state);
    else
        return ARGP_ERR_UNKNOWN;
    return 0;
}

/* The help lists the events as if they were options. */
static const struct argp_option event_help[] = {
    {NULL, 0, NULL, 0,
     "Events (retiring and the stalls add up to cycles; the classes of misses need 'run --explain'):", 1},
#define X(constant, name, meaning) {#name, 0, NULL, OPTION_DOC | OPTION_NO_USAGE, meaning, 1},
    EVENTS(X)
#undef X
        {0},
};

static const struct argp parser = {
    .parser = parse_option,
    .args_doc = "[PROFILE]",
    .doc = "Prints where a run's cycles and misses went. PROFILE is " DEFAULT_PROFILE " unless given.\v"
           "Examples:\n"
           "  cyclometer report --by line --events l2_misses,cycles\n"
           "  cyclometer report --function walk --events l2_read_misses\n"
           "  cyclometer report --tree --region parse",
    .children = (const struct argp_child[]){{&report_argp, 0, "Options:", 1},
                                            {&(const struct argp){.options = event_help}, 0, "", 2},
                                            {0}},
};

static int report_main(int argc, char **argv)
{
    struct arguments arguments = {.profile = DEFAULT_PROFILE};
    argp_parse(&parser, argc, argv, 0, NULL, &arguments);
    return report_options_print(&arguments.report, arguments.profile, stdout);
}

const struct command report_command = {"report", "Print tables from a profile", report_main};
