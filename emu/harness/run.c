/* Runs a harness: once to learn its laps, and again to count them. */
#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "harness/plan.h"

/* The first may leave files that change the second. */
enum { MOST_RUNS = 3 };

struct attempt {
    const struct harness *harness;
    const struct simulation_request *request;
    struct run_options options;
    ARRAY(char *) arguments;
    double nanoseconds; /* for each instruction */
    struct lap_plan plan;
    warning_list warnings;
};

/* Whether two flags or variables have one name, whatever their dashes and values. */
static bool are_alike(const char *a, const char *b)
{
    a += strspn(a, "-");
    b += strspn(b, "-");
    return strcspn(a, "=") == strcspn(b, "=") && strncmp(a, b, strcspn(a, "=")) == 0;
}

static bool has_flag(char *const *command, const char *flag)
{
    for (char *const *word = command + 1; flag && *word; word++)
        if (**word == '-' && are_alike(*word, flag))
            return true;
    return false;
}

static void add_flags(struct attempt *attempt)
{
    const struct harness *harness = attempt->harness;
    char **given = attempt->options.command;
    for (char **word = given + 1; *word; word++)
        *array_push(&attempt->arguments) = *word;
    for (size_t i = 0; i < COUNT_OF(harness->defaults) && harness->defaults[i]; i++)
        if (!has_flag(given, harness->defaults[i]))
            *array_push(&attempt->arguments) = (char *)harness->defaults[i];
    for (size_t i = 0; i < COUNT_OF(harness->flags) && harness->flags[i]; i++)
        *array_push(&attempt->arguments) = (char *)harness->flags[i];
    *array_push(&attempt->arguments) = NULL;
}

static void add_variables(struct attempt *attempt)
{
    const struct harness *harness = attempt->harness;
    attempt->options.environment = (typeof(attempt->options.environment)){0};
    for (size_t i = 0; i < COUNT_OF(harness->variables) && harness->variables[i]; i++)
        *array_push(&attempt->options.environment) = (char *)harness->variables[i];
    size_t own = attempt->options.environment.count;
    array_each(given, &attempt->request->options->environment) {
        bool is_ours = false;
        for (size_t i = 0; i < own; i++)
            is_ours |= are_alike(*given, harness->variables[i]);
        if (!is_ours)
            *array_push(&attempt->options.environment) = *given;
    }
}

static void set_clock(struct attempt *attempt)
{
    double gigahertz = (double)model_identity(attempt->request->targets->model).frequency / 1e9;
    if (!attempt->options.clock_scale)
        attempt->options.clock_scale = MAX(llround(attempt->harness->nanoseconds * gigahertz), 1);
    attempt->nanoseconds = (double)attempt->options.clock_scale / gigahertz;
}

static void pass_on_last_words(int output, int errors)
{
    enum { LAST_BYTES = 4000 };
    char bytes[LAST_BYTES];
    ssize_t size = pread(output, bytes, sizeof bytes, MAX(lseek(output, 0, SEEK_END) - LAST_BYTES, 0));
    dprintf(errors, "%.*s", (int)MAX(size, 0), bytes);
}

/* Input that cannot be given twice is not given. */
static int open_input(const struct attempt *attempt)
{
    int given = attempt->request->streams[STDIN_FILENO];
    return lseek(given, 0, SEEK_SET) == 0 ? fcntl(given, F_DUPFD_CLOEXEC, 0)
                                          : open("/dev/null", O_RDONLY | O_CLOEXEC);
}

/* Unless it saves a profile, it leaves a new plan. That has no laps if there is no point in going on. */
static struct simulation_result run_in(struct attempt *attempt, const char *folder, struct error *error)
{
    char *output_path = text_format("%s/" OUTPUT_FILE, folder);
    char *progress_path = text_format("%s/%s", folder, attempt->harness->progress_file);
    int input = open_input(attempt), output = open(output_path, O_RDWR | O_CREAT | O_CLOEXEC, S_IRWXU);
    struct stopwatch stopwatch = {.progress_path = progress_path, .plan = &attempt->plan};
    struct run_options options = attempt->options;
    options.warm_up = !attempt->plan.laps.count ? 0 : options.has_warm_up ? options.warm_up : WARM_UP_ALL;
    options.has_warm_up = true;
    struct simulation_request request = {attempt->request->program,
                                         &options,
                                         {input, output, output},
                                         attempt->request->targets,
                                         1,
                                         .warnings = &attempt->warnings,
                                         .arguments = attempt->arguments.items,
                                         .baseline = attempt->request->baseline,
                                         .scratch = folder,
                                         .stopwatch = &stopwatch};

    struct simulation_result result = simulation_run(&request, error);
    lap_plan_clear(&attempt->plan);
    warnings_clear(&attempt->warnings);
    if (result.status == STATUS_OK && !result.saved) {
        attempt->plan.readings = stopwatch.readings;
        stopwatch.readings = (reading_list){0};
        if (!plan_laps(&attempt->plan, attempt->harness, folder, attempt->nanoseconds, &attempt->warnings,
                       error))
            result.status = STATUS_RUN_FAILED;
    } else if (result.status != STATUS_OK && result.complete && !stopwatch_kept_to_plan(&stopwatch)) {
        error_set(error, "%s %s", request.program->name, error->message);
    }
    if (result.status != STATUS_OK)
        pass_on_last_words(output, attempt->request->streams[STDERR_FILENO]);
    stopwatch_clear(&stopwatch);
    close(input);
    close(output);
    free(output_path);
    free(progress_path);
    return result;
}

static struct simulation_result run_once(struct attempt *attempt, struct error *error)
{
    char *folder = file_make_scratch_folder();
    if (!folder) {
        error_set(error, "there is nowhere to put the harness's report: %s. Set TMPDIR to a folder.",
                  strerror(errno));
        return (struct simulation_result){.status = STATUS_RUN_FAILED};
    }
    struct simulation_result result = run_in(attempt, folder, error);
    file_remove_scratch_folder(folder);
    free(folder);
    return result;
}

static int explain_lack_of_laps(const struct attempt *attempt, struct error *error)
{
    const struct simulation_request *request = attempt->request;
    if (attempt->warnings.count) {
        error_set(error, "no benchmark could be measured. %s", attempt->warnings.items->text);
        return STATUS_NO;
    }
    error_set(error, "%s ran no benchmark of %s", request->program->name, attempt->harness->title);
    return has_flag(request->options->command, attempt->harness->runner_flag) ? STATUS_OK : STATUS_NO;
}

struct simulation_result harness_run(const struct harness *harness, const struct simulation_request *request,
                                     struct error *error)
{
    struct attempt attempt = {harness, request, .options = *request->options};
    if (harness->needs_own_path && !attempt.options.argv0)
        attempt.options.argv0 = request->program->path;
    add_flags(&attempt);
    add_variables(&attempt);
    set_clock(&attempt);

    struct simulation_result result;
    int runs = 0;
    do
        result = run_once(&attempt, error);
    while (attempt.plan.laps.count && ++runs < MOST_RUNS);

    if (attempt.plan.laps.count) {
        error_set(error,
                  "%s does not run the same way twice. It must leave the files that it reads as they were.",
                  request->program->name);
        result.status = STATUS_RUN_FAILED;
    } else if (!result.saved && result.status == STATUS_OK) {
        result.status = explain_lack_of_laps(&attempt, error);
    }
    lap_plan_clear(&attempt.plan);
    warnings_clear(&attempt.warnings);
    free(attempt.arguments.items);
    free(attempt.options.environment.items);
    return result;
}
