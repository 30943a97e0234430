/* cyclometer export: a profile for another viewer, or as a page. */
#include <errno.h>
#include <unistd.h>

#include "base/file.h"
#include "base/text.h"
#include "cli/command.h"
#include "cli/option_values.h"
#include "cli/reading.h"
#include "report/export/export.h"

#define FORMAT_NAMES "callgrind, pprof, folded or html"

static const struct format {
    const char *name;
    exporter *write;
    bool suits_terminal;
} formats[] = {
    {"callgrind", export_callgrind, true},
    {"pprof", export_pprof, false},
    {"folded", export_folded, true},
    {"html", export_html, false},
};

struct arguments {
    const char *profile, *output;
    const struct format *format;
    struct query query;
    struct event_list events;
    struct sources sources;
};

enum { OPTION_OUTPUT = 'o', OPTION_FORMAT = 0x100, OPTION_REGION, OPTION_EVENTS, OPTION_SOURCE_MAP };

static const struct argp_option option_table[] = {
    {"format", OPTION_FORMAT, "FORMAT", 0, FORMAT_NAMES, 0},
    {"output", OPTION_OUTPUT, "FILE", 0, "The file to write (default: standard output)", 0},
    {"region", OPTION_REGION, "NAME", 0, "Only the cost inside this region", 0},
    {"events", OPTION_EVENTS, "A,B", 0,
     "Only these events; folded stacks have just the first (default: cycles)", 0},
    {"source-map", OPTION_SOURCE_MAP, "OLD=NEW", 0, SOURCE_MAP_HELP, 0},
    {0},
};

static const struct format *find_format(const char *name, const struct argp_state *state)
{
    for (size_t i = 0; i < COUNT_OF(formats); i++)
        if (strcasecmp(name, formats[i].name) == 0)
            return &formats[i];
    argp_error(state, "--format takes " FORMAT_NAMES ", not '%s'. For CSV and JSON, see 'cyclometer report'.",
               name);
    return NULL;
}

static void check_arguments(const struct arguments *arguments, const struct argp_state *state)
{
    if (!arguments->format)
        argp_error(state, "choose a --format: " FORMAT_NAMES);
    else if (arguments->output && file_same(arguments->output, arguments->profile))
        argp_error(state, "-o names the profile itself. Choose another file.");
    else if (!arguments->output && !arguments->format->suits_terminal && isatty(STDOUT_FILENO))
        argp_error(state, "name a file for the %s with -o FILE", arguments->format->name);
}

static error_t parse_option(int key, char *value, struct argp_state *state)
{
    struct arguments *arguments = state->input;
    switch (key) {
    case ARGP_KEY_INIT:
        state->child_inputs[0] = &arguments->query;
        return 0;
    case OPTION_FORMAT:
        arguments->format = find_format(value, state);
        return 0;
    case OPTION_OUTPUT:
        arguments->output = text_equal(value, "-") ? NULL : value;
        return 0;
    case OPTION_REGION:
        arguments->query.region = value;
        return 0;
    case OPTION_EVENTS:
        arguments->events = take_code_events(value, state);
        return 0;
    case OPTION_SOURCE_MAP:
        take_source_map(&arguments->sources, value, state);
        return 0;
    case ARGP_KEY_ARG:
        take_profile_path(&arguments->profile, value, state);
        return 0;
    case ARGP_KEY_END:
        check_arguments(arguments, state);
        return 0;
    default:
        return ARGP_ERR_UNKNOWN;
    }
}

static const struct argp parser = {
    .options = option_table,
    .parser = parse_option,
    .args_doc = "[PROFILE]",
    .doc = "Writes a profile for another viewer, or as one HTML page that works offline. PROFILE "
           "is " DEFAULT_PROFILE " unless given.\v"
           "Examples:\n"
           "  cyclometer export --format html -o profile.html\n"
           "  cyclometer export --format callgrind -o callgrind.out.1 && kcachegrind\n"
           "  cyclometer export --format folded --events l2_misses | flamegraph.pl >l2.svg",
    .children = (const struct argp_child[]){{&naming_argp, 0, NULL, 0}, {0}},
};

static bool write_draft(const struct draft *draft, exporter *write, struct export *export,
                        struct error *error)
{
    export->out = fopen(draft->path, "wbe");
    if (!export->out)
        return error_set(error, "cannot write %s: %s", draft->final_path, strerror(errno));
    bool sound = write(export, error), failed = ferror(export->out);
    if (fclose(export->out) != 0 || failed)
        return error_set(error, "cannot write %s: %s", draft->final_path, strerror(errno));
    return sound;
}

static bool write_export(const struct selection *selection, void *context, struct error *error)
{
    struct arguments *arguments = context;
    struct export export = {selection, arguments->events, &arguments->sources, stdout};
    if (!export.events.count)
        export.events = event_list_of(selection->profile->events);
    if (!arguments->output)
        return arguments->format->write(&export, error);

    struct draft draft;
    if (!check_output_spares(arguments->output, selection->profile, &arguments->sources, error) ||
        !draft_open(&draft, arguments->output, error))
        return false;
    if (write_draft(&draft, arguments->format->write, &export, error))
        return draft_commit(&draft, error);
    draft_discard(&draft);
    return false;
}

static int export_main(int argc, char **argv)
{
    struct arguments arguments = {.profile = DEFAULT_PROFILE};
    argp_parse(&parser, argc, argv, 0, NULL, &arguments);
    int status =
        read_selection(arguments.profile, &arguments.query, &arguments.events, write_export, &arguments);
    sources_clear(&arguments.sources);
    return status;
}

const struct command export_command = {
    "export", "Write a profile as an HTML page, or for KCachegrind, pprof or a flame graph", export_main};
