/* One benchmark on one CPU. Its errors name no folder, so that they too are the same everywhere. */
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <unistd.h>
#include <wordexp.h>

#include "base/file.h"
#include "base/text.h"
#include "cli/check_jobs.h"
#include "cli/run_options.h"
#include "harness/harness.h"
#include "report/caveats.h"
#include "report/gate/stack_limits.h"

struct attempt {
    const struct benchmark *benchmark;
    const char *profile_folder, *baseline;
    struct run_options options;
    struct simulation_request request;
    struct result *result;
};

static bool split_command(wordexp_t *words, const char *command, struct error *error)
{
    /* WRDE_UNDEF would also refuse a variable with a default, as in ${BUILD:-build}. */
    switch (wordexp(command, words, WRDE_NOCMD | (strstr(command, ":-") ? 0 : WRDE_UNDEF))) {
    case 0:
        return words->we_wordc || error_set(error, "The command is empty.");
    case WRDE_BADVAL:
        return error_set(error, "The command uses a variable that is not set: %s", command);
    case WRDE_BADCHAR:
    case WRDE_CMDSUB:
        return error_set(error,
                         "No shell runs the command, so quote any of |&;<>(){}` in it, and give its "
                         "input with the key 'input': %s",
                         command);
    default:
        return error_set(error, "The command has an unclosed quote or bracket: %s", command);
    }
}

static struct run_options options_for(const struct job *job, char **command)
{
    const struct benchmark *benchmark = job->benchmark;
    struct run_options options = benchmark->run;
    options.command = command;
    options.cpu = job->cpu;
    options.quiet = true;
    array_each(setting, &benchmark->settings)
        *array_push(&options.settings) = *setting;
    array_each(variable, &benchmark->environment)
        run_options_set_variable(&options, *variable);
    return options;
}

static bool take(struct measurement *measurement, struct profile *profile, const struct measuring *how,
                 struct error *error)
{
    enum query_result result = measurement_take(measurement, profile, how, error);
    if (result == QUERY_NO_COST)
        error_set(error, "It measured nothing: %s", error->message);
    return result == QUERY_ANSWERED;
}

static void take_parts(struct result *result, struct profile *profile, struct measuring how)
{
    array_each(region, &profile->regions) {
        if (!region->is_benchmark)
            continue;
        struct result *part = result_add_part(result, region->name);
        struct error error;
        how.query.region = region->name;
        if (take(&part->measurement, profile, &how, &error))
            continue;
        array_each(warning, &profile->warnings)
            if (warning->kind == WARNING_BENCHMARK_UNREAD && warning->region &&
                text_equal(warning->region, region->name))
                error_set(&error, "%s", warning->text);
        warnings_clear(&part->measurement.warnings);
        part->problem = text_copy(error.message);
    }
}

static bool read_profile(const struct attempt *attempt, const char *path, struct error *error)
{
    struct profile *profile = profile_open(path, error);
    struct measuring how = benchmark_measuring(attempt->benchmark);
    if (profile && attempt->benchmark->harness)
        take_parts(attempt->result, profile, how);
    bool has_read =
        profile && (attempt->benchmark->harness || take(&attempt->result->measurement, profile, &how, error));
    if (has_read && attempt->benchmark->max_stack)
        has_read = stack_limits_check(attempt->benchmark->max_stack, &profile->stacks, error);
    profile_close(profile);
    return has_read;
}

static bool simulate_harness(const struct attempt *attempt, const char *path, struct error *error)
{
    const struct harness *harness =
        harness_find(attempt->benchmark->harness, attempt->request.program, attempt->options.command, error);
    struct simulation_result result =
        harness ? harness_run(harness, &attempt->request, error) : (struct simulation_result){0};
    return result.saved && result.status == STATUS_OK
               ? read_profile(attempt, path, error)
               : error_set(error, "It measured nothing: %s", error->message);
}

/* The warning comes first too, as the run may never end. */
static struct simulation_result simulate_plainly(const struct attempt *attempt, struct error *error)
{
    warning_list warnings = {0};
    struct simulation_request request = attempt->request;
    if (!attempt->options.clock_scale)
        harness_warn(request.program, attempt->options.command,
                     "set 'harness = auto', and try it with 'cyclometer bench'.", &warnings);
    caveats_warn(&warnings, attempt->benchmark->name);
    request.warnings = &warnings;
    struct simulation_result result = simulation_run(&request, error);
    warnings_clear(&warnings);
    return result;
}

static bool simulate(struct attempt *attempt, const struct model *model, const char *path,
                     struct error *error)
{
    attempt->request.targets = &(struct simulation_target){model, path};
    attempt->request.target_count = 1;
    if (attempt->benchmark->harness)
        return simulate_harness(attempt, path, error);
    struct simulation_result result = simulate_plainly(attempt, error);
    if (!result.saved && result.complete)
        return error_set(error, "It measured nothing: %s", error->message);
    if (!result.complete)
        return error_set(error, "It did not finish: %s.", error->message);
    /* Its warnings may tell why it failed. */
    bool has_read = read_profile(attempt, path, error);
    if ((uint64_t)result.status != attempt->benchmark->exit_status)
        return error_set(error, "It exited with status %d, not %" PRIu64 ".", result.status,
                         attempt->benchmark->exit_status);
    return has_read;
}

static bool simulate_in_scratch(struct attempt *attempt, const struct model *model, struct error *error)
{
    char *folder = file_make_scratch_folder();
    if (!folder)
        return error_set(error, "There is nowhere to put its profile: %s. Set TMPDIR to a folder.",
                         strerror(errno));

    char *path = text_format("%s/profile.db", folder);
    bool measured = simulate(attempt, model, path, error);
    unlink(path);
    rmdir(folder);
    free(path);
    free(folder);
    return measured;
}

static bool run_on_model(struct attempt *attempt, struct error *error)
{
    struct model *model = simulation_model(&attempt->options, attempt->request.program, error);
    if (!model)
        return false;
    struct measurement *measurement = &attempt->result->measurement;
    measurement->cpu = measurement_keep(measurement, model_name(model));
    bool measured;
    if (attempt->profile_folder) {
        char *path =
            benchmark_profile_path(attempt->profile_folder, attempt->benchmark->name, model_name(model));
        measured = simulate(attempt, model, path, error);
        free(path);
    } else {
        measured = simulate_in_scratch(attempt, model, error);
    }
    model_close(model);
    return measured;
}

static bool run_program(struct attempt *attempt, int errors, struct error *error)
{
    const char *input_path = attempt->benchmark->input ? attempt->benchmark->input : "/dev/null";
    int input = open(input_path, O_RDONLY | O_CLOEXEC);
    if (input < 0)
        return error_set(error, "Its input cannot be read: %s: %s.", input_path, strerror(errno));
    int output = open("/dev/null", O_WRONLY | O_CLOEXEC);

    struct program program;
    bool measured = false;
    if (program_find(&program, attempt->options.command[0], attempt->options.sysroot, error) ==
        PROGRAM_RUNNABLE) {
        attempt->request = (struct simulation_request){
            &program, &attempt->options, .streams = {input, output, errors}, .baseline = attempt->baseline};
        measured = run_on_model(attempt, error);
        program_release(&program);
    }
    close(input);
    close(output);
    return measured;
}

static bool add_layout(struct result *first, const struct result *other, struct error *error)
{
    if (other->parts.count != first->parts.count || other->problem)
        return error_set(error, "%s", other->problem ?: "Its harness has other benchmarks.");
    for (size_t i = 0; i < first->parts.count; i++)
        if (!first->parts.items[i].problem &&
            !add_layout(&first->parts.items[i], &other->parts.items[i], error))
            return false;
    measurement_add_layout(&first->measurement, &other->measurement);
    return true;
}

/* Each has its own random numbers too, since programs seed hash tables with either. */
static bool run_other_layouts(struct attempt attempt, int errors, struct error *error)
{
    struct result *first = attempt.result, other;
    attempt.result = &other;
    attempt.profile_folder = NULL;
    bool measured = true;
    for (uint64_t layouts = 1; measured && layouts < attempt.benchmark->layouts; layouts++) {
        attempt.options.layout++;
        attempt.options.seed++;
        other = (struct result){.job = first->job};
        measured = run_program(&attempt, errors, error) && add_layout(first, &other, error);
        result_clear(&other);
    }
    return measured || error_set(error, "With layout and seed %" PRIu64 " and %" PRIu64 ": %s",
                                 attempt.options.layout, attempt.options.seed, error->message);
}

bool check_job_measure(const struct suite *suite, struct job_options options, int errors,
                       struct result *result, struct error *error)
{
    const struct job *job = result->job;
    char baseline[PATH_MAX];
    bool has_baseline = realpath(suite->baseline_path, baseline);
    if (chdir(suite->folder) != 0)
        return error_set(error, "The suite's folder cannot be entered: %s.", strerror(errno));
    wordexp_t words = {0};
    if (!split_command(&words, job->benchmark->command, error))
        return false;
    struct attempt attempt = {job->benchmark, options.profile_folder, has_baseline ? baseline : NULL,
                              options_for(job, words.we_wordv), .result = result};
    attempt.options.host_threads = MAX(1, simulation_host_cores() / options.at_once);
    bool measured = run_program(&attempt, errors, error) && run_other_layouts(attempt, errors, error);
    run_options_clear(&attempt.options);
    wordfree(&words);
    return measured;
}
