/* cyclometer run: simulates a program, saves its profile, and says what it found. */
#include <unistd.h>

#include "cli/command.h"
#include "cli/report_options.h"
#include "cli/run_options.h"
#include "harness/harness.h"
#include "report/caveats.h"
#include "report/summary.h"
#include "sim/simulation.h"

struct arguments {
    const char *profile_path;
    struct run_options run;
    struct report_options report;
};

static error_t parse_option(int key, char *value, struct argp_state *state)
{
    struct arguments *arguments = state->input;
    if (key == ARGP_KEY_INIT) {
        state->child_inputs[0] = &arguments->run;
        state->child_inputs[1] = &arguments->report;
    } else if (key == 'o') {
        arguments->profile_path = value;
    } else {
        return ARGP_ERR_UNKNOWN;
    }
    return 0;
}

static const struct argp parser = {
    .options =
        (const struct argp_option[]){
            {"output", 'o', "FILE", 0, "The profile (default " DEFAULT_PROFILE ")", 0},
            {0},
        },
    .parser = parse_option,
    .args_doc = "[--] PROGRAM [ARG...]",
    .doc = "Runs PROGRAM on a model of a CPU, saves a profile, and summarises it on standard error. "
           "The program's input, output and exit status pass through."
           "\vExamples:\n"
           "  cyclometer run ./a.out input.txt\n"
           "  cyclometer run --cpu skylake --set l2.size=1M -- gzip -k big.tar\n"
           "  cyclometer run --function walk --events l2_read_misses ./a.out\n\n"
           "The exit status is the program's, or 128+N if signal N ended it; 125 if Cyclometer failed, "
           "126 if it cannot run the file, and 127 if there is none.",
    .children =
        (const struct argp_child[]){
            {&run_argp, 0, NULL, 1},
            {&report_argp, 0, "A report to print on standard output, in place of the summary:", 2},
            {0},
        },
};

/* Says what there is to say of a saved profile. Returns 0, or a status if that fails. */
static int present(const struct arguments *arguments)
{
    struct error error;
    if (arguments->report.given) {
        int status = report_options_print(&arguments->report, arguments->profile_path, stdout);
        return status == STATUS_BAD_INPUT ? STATUS_RUN_FAILED : status;
    }
    struct profile *profile = profile_open(arguments->profile_path, &error);
    bool presented = profile && (arguments->run.quiet || summary_print(stderr, profile, &error));
    if (!presented)
        complain("%s", error.message);
    else if (arguments->run.quiet)
        caveats_when_quiet(profile);
    profile_close(profile);
    return presented ? STATUS_OK : STATUS_RUN_FAILED;
}

static int profile_program(const struct arguments *arguments, const struct program *program)
{
    struct error error;
    struct model *model = simulation_model(&arguments->run, program, &error);
    if (!model) {
        complain("%s", error.message);
        return STATUS_RUN_FAILED;
    }
    /* This comes first too, as the run may never end. */
    warning_list warnings = {0};
    if (!arguments->run.clock_scale)
        harness_warn(program, arguments->run.command, "use 'cyclometer bench' in place of 'cyclometer run'.",
                     &warnings);
    caveats_warn(&warnings, NULL);
    struct simulation_request request = {
        .program = program,
        .options = &arguments->run,
        .streams = {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO},
        .targets = &(struct simulation_target){model, arguments->profile_path},
        .target_count = 1,
        .warnings = &warnings,
    };
    struct simulation_result result = simulation_run(&request, &error);
    int own_status = STATUS_OK;
    if (result.saved)
        own_status = present(arguments);
    else
        complain("%s", error.message);
    if (result.kept_last)
        complain("the last complete profile is now %s" KEPT_PROFILE_SUFFIX, arguments->profile_path);
    warnings_clear(&warnings);
    model_close(model);
    return result.status ? result.status : own_status;
}

static int run_main(int argc, char **argv)
{
    struct arguments arguments = {.profile_path = DEFAULT_PROFILE};
    argp_err_exit_status = fatal_status = STATUS_RUN_FAILED;
    argp_parse(&parser, argc, argv, ARGP_IN_ORDER, NULL, &arguments);
    if (!report_options_suit_run(&arguments.report, &arguments.run))
        return STATUS_RUN_FAILED;

    struct error error;
    struct program program;
    int status = program_find(&program, arguments.run.command[0], arguments.run.sysroot, &error);
    if (status == PROGRAM_RUNNABLE) {
        status = profile_program(&arguments, &program);
        program_release(&program);
    } else {
        complain("%s", error.message);
    }
    run_options_clear(&arguments.run);
    return status;
}

const struct command run_command = {"run", "Run a program, save its profile and summarise it", run_main};
