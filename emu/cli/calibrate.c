/* cyclometer calibrate: measures this machine, and writes a model of it. */
#include <inttypes.h>

#include "base/file.h"
#include "base/text.h"
#include "calibrate/fit.h"
#include "calibrate/host.h"
#include "cli/command.h"
#include "isa/isa.h"
#include "report/screen.h"
#include "sim/interruption.h"

enum { OPTION_CPU = 0x100, OPTION_MEASURED };

struct options {
    const char *output, *cpu, *measured;
};

struct calibration {
    struct options options;
    struct screen screen;
    struct host host;
    struct workloads workloads;
    struct candidate candidate;
};

static error_t parse_option(int key, char *value, struct argp_state *state)
{
    struct options *options = state->input;
    if (key == 'o')
        options->output = value;
    else if (key == OPTION_CPU)
        options->cpu = value;
    else if (key == OPTION_MEASURED)
        options->measured = value;
    else if (key == ARGP_KEY_END && !options->output)
        argp_error(state, "say where the model goes, as in -o mine.ini");
    else if (key == ARGP_KEY_END && options->measured && !options->cpu)
        argp_error(state, "--measured needs --cpu, the model to start from");
    else if (key == ARGP_KEY_END && options->cpu && file_same(options->cpu, options->output))
        argp_error(state, "the new model extends the one that it starts from, so it needs another file");
    else
        return ARGP_ERR_UNKNOWN;
    return 0;
}

static const struct argp parser = {
    .options =
        (const struct argp_option[]){
            {"output", 'o', "FILE", 0, "The model file to write", 0},
            {"cpu", OPTION_CPU, "NAME|FILE", 0,
             "The model to start from (default: the nearest to this machine)", 0},
            {"measured", OPTION_MEASURED, "FILE", 0, "Fit to these timings, and measure nothing", 0},
            {0},
        },
    .parser = parse_option,
    .args_doc = "-o FILE",
    .doc = "Times small workloads on this machine, fits a model to some, and gives its error on the others. "
           "It takes "
           "a few minutes, and needs neither root nor performance counters. Run nothing else meanwhile."
           "\vExample:\n"
           "  cyclometer calibrate -o mine.ini\n"
           "  cyclometer run --cpu mine.ini ./a.out\n\n"
           "The exit status is 1 if the machine was too noisy for the model to be trusted.",
};

/* Finds what is wrong with the start or the output before the minutes are spent. */
static bool check_files(const struct calibration *calibration, struct error *error)
{
    struct model *model = candidate_open(&calibration->candidate, error);
    struct draft draft;
    bool is_fine = model && draft_open(&draft, calibration->options.output, error);
    if (is_fine)
        draft_discard(&draft);
    model_close(model);
    return is_fine;
}

static bool measure(struct calibration *calibration, struct error *error)
{
    if (calibration->options.measured)
        return workloads_read_timings(&calibration->workloads, calibration->options.measured, error);
    screen_paragraph(&calibration->screen, STYLE_PLAIN,
                     "Measuring this machine (%s), to fit a model that starts from %s.",
                     calibration->host.name, calibration->candidate.start);
    fflush(stdout);
    uint64_t megahertz;
    if (!workloads_measure(&calibration->workloads, fit_needs, error) ||
        !workloads_megahertz(&calibration->workloads, &megahertz, error))
        return false;
    candidate_set(&calibration->candidate, "cpu.megahertz", text_format("%" PRIu64, megahertz), "measured");
    host_give_caches(&calibration->host, &calibration->candidate);
    return true;
}

static bool fit(struct calibration *calibration, struct error *error)
{
    screen_print(&calibration->screen, STYLE_STRONG, "%-24s %6s %6s  %-22s %7s %7s", "key", "was", "now",
                 "fitted to", "was off", "now off");
    screen_newline(&calibration->screen);
    for (const struct dial *dial = dials; dial->key; dial++) {
        struct fitted fitted;
        if (!workloads_find(&calibration->workloads, dial->workload))
            continue;
        if (!fit_dial(&calibration->candidate, dial, &calibration->workloads, &fitted, error))
            return false;
        printf("%-24s %6g %6g  %-22s %+6.1f%% %+6.1f%%\n", dial->key, fitted.old_value, fitted.value,
               dial->workload, 100 * fitted.old_error, 100 * fitted.error);
        fflush(stdout);
    }
    return true;
}

static char *state_accuracy(struct score score, struct noise noise)
{
    if (!score.count)
        return text_copy("Not checked on any held-out workload.");
    return text_format("Mean error %.1f%% (median %.1f%%) on %zu held-out kernels%s.", 100 * score.mean,
                       100 * score.median, score.count,
                       noise.is_too_much ? ", on a machine too noisy to trust" : "");
}

static bool conclude(const struct calibration *calibration, struct noise noise, struct error *error)
{
    const struct options *options = &calibration->options;
    struct score before, after;
    if (!fit_score(&(struct candidate){.start = calibration->candidate.start}, &calibration->workloads,
                   &before, error) ||
        !fit_score(&calibration->candidate, &calibration->workloads, &after, error))
        return false;
    char *accuracy = state_accuracy(after, noise);
    char *text = candidate_format(&calibration->candidate,
                                  options->measured ? "Fitted to timings" : calibration->host.name, accuracy);
    bool is_written = file_replace(options->output, text, strlen(text), error);
    if (is_written) {
        screen_newline(&calibration->screen);
        screen_paragraph(&calibration->screen, STYLE_STRONG, "Wrote %s. %s", options->output, accuracy);
    }
    if (is_written && after.count)
        screen_paragraph(&calibration->screen, STYLE_PLAIN,
                         "On the same kernels, %s has %.1f%% (median %.1f%%).", calibration->candidate.start,
                         100 * before.mean, 100 * before.median);
    free(text);
    free(accuracy);
    return is_written;
}

static int calibrate(struct calibration *calibration)
{
    struct error error;
    if (check_files(calibration, &error) && workloads_open(&calibration->workloads, &error) &&
        measure(calibration, &error)) {
        struct noise noise = fit_noise(&calibration->workloads);
        if (noise.is_too_much)
            complain("the machine was too noisy: %zu of %zu timings were unsteady. Try again when it is idle",
                     noise.unsteady, noise.measured);
        if (fit(calibration, &error) && conclude(calibration, noise, &error))
            return noise.is_too_much ? STATUS_NO : STATUS_OK;
    }
    complain("%s", interruption_signal ? "interrupted; no model was written" : error.message);
    return interruption_signal ? STATUS_SIGNAL_BASE + interruption_signal : STATUS_BAD_INPUT;
}

static int calibrate_main(int argc, char **argv)
{
    struct calibration calibration = {.screen = screen_of(stdout)};
    argp_parse(&parser, argc, argv, 0, NULL, &calibration.options);
    if (!isa_runs_on_host(ISA_X86_64)) {
        complain(
            "calibrate needs an x86-64 machine, since its workloads are x86-64 code. For this one, start "
            "from the nearest model that 'cyclometer cpus' lists");
        return STATUS_BAD_INPUT;
    }
    struct error error;
    if (!host_read(&calibration.host, &error))
        fatal("%s", error.message);
    char *nearest = host_nearest_model(&calibration.host);
    calibration.candidate.start = calibration.options.cpu ?: nearest;

    interruption_catch(); /* so that the workloads are removed */
    int status = calibrate(&calibration);
    workloads_close(&calibration.workloads);
    candidate_clear(&calibration.candidate);
    host_clear(&calibration.host);
    free(nearest);
    return status;
}

const struct command calibrate_command = {"calibrate", "Measure this machine, and write a model of it",
                                          calibrate_main};
