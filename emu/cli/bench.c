/* cyclometer bench: measures each benchmark of a harness. */
#include <unistd.h>

#include "base/text.h"
#include "cli/command.h"
#include "cli/option_values.h"
#include "cli/report_options.h"
#include "cli/run_options.h"
#include "harness/harness.h"
#include "report/benchmarks.h"
#include "report/caveats.h"

struct arguments {
    const char *profile_path, *harness;
    struct run_options run;
    struct report_options report;
};

enum { OPTION_HARNESS = 0x100, OPTION_EVENTS, OPTION_FORMAT };

static error_t parse_option(int key, char *value, struct argp_state *state)
{
    struct arguments *arguments = state->input;
    struct error error;
    switch (key) {
    case ARGP_KEY_INIT:
        state->child_inputs[0] = &arguments->run;
        break;
    case 'o':
        arguments->profile_path = value;
        break;
    case OPTION_HARNESS:
        if (!harness_check_name(arguments->harness = value, &error))
            argp_error(state, "%s", error.message);
        break;
    case OPTION_EVENTS:
        arguments->report.events = option_events(state, value);
        break;
    case OPTION_FORMAT:
        arguments->report.format = option_choice(state, "--format", value, report_format_names);
        break;
    case ARGP_KEY_END:
        if (arguments->run.measure)
            argp_error(state, "the harness says what to measure, so leave out --measure");
        break;
    default:
        return ARGP_ERR_UNKNOWN;
    }
    return 0;
}

static const struct argp parser = {
    .options =
        (const struct argp_option[]){
            {"harness", OPTION_HARNESS, "NAME", 0, HARNESS_NAMES " (default: the one that PROGRAM has)", 0},
            {"events", OPTION_EVENTS, "A,B", 0, "The columns", 0},
            {"format", OPTION_FORMAT, "FORMAT", 0, "table (the default), csv or json", 0},
            {"output", 'o', "FILE", 0, "The profile (default " DEFAULT_PROFILE ")", 0},
            {0},
        },
    .parser = parse_option,
    .args_doc = "[--] PROGRAM [ARG...]",
    .doc = "Runs the benchmarks of Google Benchmark, Catch2, Criterion, libtest, Go or pytest-benchmark, and "
           "prints "
           "the cost of one iteration of each. In the profile, each is a region."
           "\vExamples:\n"
           "  cyclometer bench -- ./benchmarks --benchmark_filter=Parse\n"
           "  cyclometer bench --format json -- python3 -m pytest\n"
           "  cyclometer annotate --region BM_Parse\n\n"
           "The exit status is 1 if a benchmark has no figure, and otherwise as for run.",
    .children = (const struct argp_child[]){{&run_argp, 0, NULL, 1}, {0}},
};

static int present(const struct arguments *arguments, const struct harness *harness)
{
    struct error error;
    warning_list warnings = {0};
    struct profile *profile = profile_open(arguments->profile_path, &error);
    struct benchmark_report report = {profile, harness_name(harness), arguments->report.format,
                                      arguments->report.events};
    int status =
        profile && benchmarks_print(&report, stdout, &warnings, &error) ? STATUS_OK : STATUS_RUN_FAILED;
    fflush(stdout);
    if (status != STATUS_OK)
        complain("%s", error.message);
    caveats_warn(&warnings, NULL);
    if (status == STATUS_OK && !arguments->run.quiet && report.format == REPORT_TABLE) {
        struct screen screen = screen_of(stderr);
        screen_newline(&screen);
        screen_paragraph(&screen, STYLE_FAINT, "One iteration of each, on %s. %s", profile->cpu,
                         arguments->run.untimed ? "" : profile->accuracy);
        screen_paragraph(&screen, STYLE_PLAIN,
                         "Saved. To see the hot lines: cyclometer annotate %s --region NAME", profile->path);
    }
    array_each(warning, &warnings)
        if (warning->kind == WARNING_BENCHMARK_UNREAD)
            status = MAX(status, STATUS_NO);
    warnings_clear(&warnings);
    profile_close(profile);
    return status;
}

static int measure(const struct arguments *arguments, const struct program *program, struct error *error)
{
    const struct harness *harness = harness_find(arguments->harness, program, arguments->run.command, error);
    struct model *model = harness ? simulation_model(&arguments->run, program, error) : NULL;
    struct simulation_request request = {program,
                                         &arguments->run,
                                         {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO},
                                         &(struct simulation_target){model, arguments->profile_path},
                                         .target_count = 1};
    struct simulation_result result = {.status = STATUS_RUN_FAILED};
    if (model)
        result = harness_run(harness, &request, error);
    model_close(model);
    if (result.saved && result.status == STATUS_OK)
        return present(arguments, harness);
    complain("%s", error->message);
    return result.status;
}

static int bench_main(int argc, char **argv)
{
    struct arguments arguments = {
        .profile_path = DEFAULT_PROFILE, .harness = HARNESS_AUTO, .run.counts_laps = true};
    argp_err_exit_status = fatal_status = STATUS_RUN_FAILED;
    argp_parse(&parser, argc, argv, ARGP_IN_ORDER, NULL, &arguments);
    if (!report_options_suit_run(&arguments.report, &arguments.run))
        return STATUS_RUN_FAILED;

    struct error error;
    struct program program;
    int status = program_find(&program, arguments.run.command[0], arguments.run.sysroot, &error);
    if (status == PROGRAM_RUNNABLE) {
        status = measure(&arguments, &program, &error);
        program_release(&program);
    } else {
        complain("%s", error.message);
    }
    run_options_clear(&arguments.run);
    return status;
}

const struct command bench_command = {
    "bench", "Measure each benchmark of a harness, such as Google Benchmark", bench_main};
