#include "cli/check_options.h"

#include <argp.h>

#include "base/text.h"
#include "cli/option_values.h"

enum {
    OPTION_UPDATE = 0x100,
    OPTION_BASELINE,
    OPTION_FORCE,
    OPTION_ONLY,
    OPTION_PROFILES,
    OPTION_FORMAT,
    OPTION_WRITE,
    OPTION_SHARD,
    OPTION_SAVE,
    OPTION_MERGE,
};

static const struct argp_option option_table[] = {
    {0, 0, 0, 0, "The baseline:", 1},
    {"update", OPTION_UPDATE, 0, 0, "Make the results the new baseline", 0},
    {"baseline", OPTION_BASELINE, "FILE", 0,
     "Where it is (default: cyclometer.baseline.json, beside the suite)", 0},
    {"force", OPTION_FORCE, 0, 0, "Compare with one from another model or counting rules", 0},

    {0, 0, 0, 0, "Running:", 2},
    {"jobs", 'j', "N", 0, "Run this many benchmarks at once (default 1)", 0},
    {"only", OPTION_ONLY, "PATTERN", 0, "Only the benchmarks whose names match, as in 'parse*'", 0},
    {"profiles", OPTION_PROFILES, "DIR", 0, "Keep the profiles, as DIR/BENCHMARK.CPU.db", 0},

    {0, 0, 0, 0, "Output:", 3},
    {"format", OPTION_FORMAT, "table|markdown|json|junit|bencher|bencher-v1|github|html", 0,
     "What to print (default table)", 0},
    {"write", OPTION_WRITE, "FORMAT=FILE", 0, "Also write a format to a file; may be repeated", 0},

    {0, 0, 0, 0, "Spreading a suite over machines:", 4},
    {"shard", OPTION_SHARD, "I/N", 0, "Only the Ith of N parts, from 1", 0},
    {"save", OPTION_SAVE, "FILE", 0, "Save the results for --merge, and do not judge them", 0},
    {"merge", OPTION_MERGE, "FILE...", 0, "Run nothing, and judge the results saved in these files", 0},
    {0},
};

static void parse_shard(struct job_choice *choice, const char *text, const struct argp_state *state)
{
    char *copy = text_copy(text), *count = copy;
    bool valid = text_to_count(strsep(&count, "/"), &choice->shard) && count &&
                 text_to_count(count, &choice->shard_count) && choice->shard &&
                 choice->shard <= choice->shard_count;
    free(copy);
    if (!valid)
        argp_error(state, "--shard takes I/N with I from 1 to N, such as 2/4, not '%s'", text);
}

static const struct check_format *parse_format(const char *name, const struct argp_state *state)
{
    struct error error;
    const struct check_format *format = check_format_find(name, &error);
    if (!format)
        argp_error(state, "%s", error.message);
    return format;
}

static struct check_output parse_output(char *text, const struct argp_state *state)
{
    char *path = text, *name = strsep(&path, "=");
    if (!path || !*path)
        argp_error(state, "--write takes FORMAT=FILE, such as junit=results.xml");
    return (struct check_output){parse_format(name, state), path};
}

static void take_argument(struct check_options *options, const char *path, const struct argp_state *state)
{
    if (options->merge_paths.count)
        *array_push(&options->merge_paths) = path;
    else if (options->suite_path)
        argp_error(state, "name one suite, not also '%s'", path);
    else
        options->suite_path = path;
}

static void check_combination(const struct check_options *options, const struct argp_state *state)
{
    if (options->choice.shard_count > 1 && options->rules.updates)
        argp_error(state, "shards would write over each other's baseline. Use --save on each, and then "
                          "--update --merge FILE...");
    if (options->save_path && (options->rules.updates || options->format || options->outputs.count))
        argp_error(state, "--save only measures. Give --update, --format and --write with --merge.");
    if (options->merge_paths.count && options->profile_folder)
        argp_error(state, "--merge runs nothing, so it has no profiles to keep");
}

static error_t parse_option(int key, char *value, struct argp_state *state)
{
    struct check_options *options = state->input;
    switch (key) {
    case OPTION_UPDATE:
        options->rules.updates = true;
        break;
    case OPTION_BASELINE:
        options->baseline_path = value;
        break;
    case OPTION_FORCE:
        options->rules.force = true;
        break;
    case 'j':
        options->jobs = option_count(state, "--jobs", value, 1);
        break;
    case OPTION_ONLY:
        options->choice.pattern = value;
        break;
    case OPTION_PROFILES:
        options->profile_folder = value;
        break;
    case OPTION_FORMAT:
        options->format = parse_format(value, state);
        break;
    case OPTION_WRITE:
        *array_push(&options->outputs) = parse_output(value, state);
        break;
    case OPTION_SHARD:
        parse_shard(&options->choice, value, state);
        break;
    case OPTION_SAVE:
        options->save_path = value;
        break;
    case OPTION_MERGE:
        *array_push(&options->merge_paths) = value;
        break;
    case ARGP_KEY_ARG:
        take_argument(options, value, state);
        break;
    case ARGP_KEY_END:
        check_combination(options, state);
        break;
    default:
        return ARGP_ERR_UNKNOWN;
    }
    return 0;
}

static const struct argp parser = {
    .options = option_table,
    .parser = parse_option,
    .args_doc = "[SUITE]",
    .doc =
        "Runs the benchmarks in SUITE, which is " DEFAULT_SUITE " unless given, and fails if any has grown "
        "past its limits since the baseline."
        "\vA suite has a section for each benchmark. Keys before the first apply to all:\n"
        "  cpus = zen5, skylake\n"
        "  limits = cycles=1%, l2_misses=2%\n"
        "  [parse]\n"
        "  command = build/parser --fast\n"
        "  input = data/large.json\n"
        "  function = parse\n\n"
        "The other keys are region, inclusive, all_threads, per, layouts, accept, exit_status and baseline, "
        "and these "
        "options of 'run': set, env, isa, argv0, sysroot, between, measure, visits, warm_up, untimed, seed, "
        "layout, "
        "as_valgrind, cold, explain and max_instructions.\n\n"
        "Examples:\n"
        "  cyclometer check --update\n"
        "  cyclometer check --jobs 4 --write junit=results.xml\n\n"
        "The exit status is 0; 1 if a benchmark regressed, failed, measured nothing or has no baseline; or 2 "
        "for a bad option or file.",
};

void check_options_parse(struct check_options *options, int argc, char **argv)
{
    *options = (struct check_options){.jobs = 1, .choice = {.shard = 1, .shard_count = 1}};
    argp_parse(&parser, argc, argv, ARGP_IN_ORDER, NULL, options);
    if (!options->suite_path)
        options->suite_path = DEFAULT_SUITE;
    if (!options->format)
        options->format = parse_format("table", NULL);
}

void check_options_clear(struct check_options *options)
{
    free(options->merge_paths.items);
    free(options->outputs.items);
}
