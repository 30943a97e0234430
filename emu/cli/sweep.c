/* cyclometer sweep: programs on models, with as few executions as will serve them. */
#include "report/sweep.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "base/text.h"
#include "cli/command.h"
#include "cli/replay.h"
#include "cli/report_options.h"
#include "cli/run_options.h"
#include "cli/sweep_variant.h"
#include "report/caveats.h"
#include "sim/interruption.h"

enum { OPTION_VARY = 0x3000, MAX_ROWS = 256 };

struct arguments {
    axis_list axes;
    size_t row_count;
    const char *folder;
    struct run_options run;
    struct report_options report;
};

struct job {
    const struct arguments *arguments;
    char *folder;
    struct variant *variants;
    struct sweep sweep;
    struct replay input;
};

static bool parse_axis(struct arguments *arguments, const char *text, struct error *error)
{
    struct axis *axis = array_push(&arguments->axes);
    char *rest = axis->key = text_copy(text + strspn(text, " \t"));
    text_trim(strsep(&rest, "="));
    if (strncasecmp(axis->key, VARIABLE_KEY, strlen(VARIABLE_KEY)) == 0)
        memcpy(axis->key, VARIABLE_KEY, sizeof VARIABLE_KEY - 1);
    else
        text_lower_case(axis->key);
    arguments->run.may_lack_command |= text_equal(axis->key, PROGRAM_KEY);
    for (char *value; (value = strsep(&rest, ","));)
        if (*(value = text_trim(value)))
            *array_push(&axis->values) = value;
    if (!*axis->key || !axis->values.count)
        return error_set(error, "--vary takes KEY=A,B,C, such as l2.size=256K,1M; not '%s'", text);

    for (const struct axis *earlier = arguments->axes.items; earlier < axis; earlier++)
        if (text_equal(earlier->key, axis->key))
            return error_set(error, "%s is varied twice: give all its values in one --vary", axis->key);
    arguments->row_count *= axis->values.count;
    if (arguments->axes.count > MAX_SWEEP_KEYS || arguments->row_count > MAX_ROWS)
        return error_set(error, "a sweep can have at most %d keys and %d rows", MAX_SWEEP_KEYS, MAX_ROWS);
    return true;
}

static error_t parse_option(int key, char *value, struct argp_state *state)
{
    struct arguments *arguments = state->input;
    struct error error;
    switch (key) {
    case ARGP_KEY_INIT:
        state->child_inputs[0] = &arguments->run;
        state->child_inputs[1] = &arguments->report;
        return 0;
    case OPTION_VARY:
        if (!parse_axis(arguments, value, &error))
            argp_error(state, "%s", error.message);
        return 0;
    case 'o':
        arguments->folder = value;
        return 0;
    case ARGP_KEY_END:
        if (!arguments->axes.count)
            argp_error(state, "say what to vary, as in --vary l2.size=256K,1M");
        return 0;
    default:
        return ARGP_ERR_UNKNOWN;
    }
}

static const struct argp parser = {
    .options =
        (const struct argp_option[]){
            {"vary", OPTION_VARY, "KEY=A,B,C", 0,
             "A value of the model; or cpu, cores, layout, program, arg or env.NAME. With several, every "
             "combination is a row",
             0},
            {"output", 'o', "FOLDER", 0, "Keep each row's profile there, as 1.db, 2.db and so on", 0},
            {0},
        },
    .parser = parse_option,
    .args_doc = "--vary KEY=A,B,C [--] PROGRAM [ARG...]",
    .doc = "Times PROGRAM in several ways, and prints a row for each. The program's output goes to "
           "standard error. An arg takes the place of {} in the arguments, or else comes after them."
           "\vExamples:\n"
           "  cyclometer sweep --vary l2.size=256K,512K,1M,2M ./a.out\n"
           "  cyclometer sweep --vary cpu=skylake,zen5 --region parse ./a.out\n"
           "  cyclometer sweep --vary layout=1,2,3,4,5 ./a.out\n"
           "  cyclometer sweep --vary program=./O2,./O3 --vary arg=10,1000 -- --size={}\n\n"
           "With --events that name no cycles, it is quicker. Rows that differ only in the model's values "
           "share one "
           "execution. 'cyclometer cpus "
           "zen5' lists the keys.",
    .children = (const struct argp_child[]){{&run_argp, 0, NULL, 1},
                                            {&report_argp, 0, "What each row shows:", 2},
                                            {0}},
};

/* A CPU or a program that is in no row would be left out in silence. */
static bool check_all_used(const struct job *job, struct error *error)
{
    array_each(axis, &job->arguments->axes)
        array_each(value, &axis->values) {
            bool is_used = false;
            array_each(row, &job->sweep.rows)
                is_used |= row->values[axis - job->arguments->axes.items] == *value;
            if (!is_used)
                return error_set(error,
                                 "%s=%s has no partner: each cpu needs a program of its instruction set, and "
                                 "each program a cpu",
                                 axis->key, *value);
        }
    return true;
}

/* Every row is checked before anything runs. The last key changes fastest. */
static bool plan(struct job *job, struct error *error)
{
    const struct arguments *arguments = job->arguments;
    array_each(axis, &arguments->axes)
        job->sweep.keys[job->sweep.key_count++] = axis->key;
    for (size_t index = 0; index < arguments->row_count; index++) {
        struct variant *variant = &job->variants[job->sweep.rows.count], *first = job->variants;
        struct sweep_row *row = array_push(&job->sweep.rows);
        for (size_t i = arguments->axes.count, rest = index; i-- > 0;) {
            const struct axis *axis = &arguments->axes.items[i];
            row->values[i] = axis->values.items[rest % axis->values.count];
            rest /= axis->values.count;
        }
        if (!variant_open(variant, &arguments->run, &arguments->axes, row->values, error))
            return false;
        if (model_isa(variant->model) != variant->program.isa) {
            variant_close(variant);
            job->sweep.rows.count--;
            continue;
        }
        while (first != variant && !variants_share_execution(first, variant))
            first++;
        variant->execution = first - job->variants;
    }
    return check_all_used(job, error);
}

static bool make_folder(struct job *job, struct error *error)
{
    const char *kept = job->arguments->folder;
    if (kept && mkdir(kept, 0777) != 0 && errno != EEXIST)
        return error_set(error, "cannot make the folder %s: %m", kept);
    job->folder = kept ? text_copy(kept) : file_make_scratch_folder();
    if (!job->folder)
        return error_set(
            error, "cannot make a folder for the profiles: %m. Set TMPDIR to a folder, or name one with -o.");
    for (size_t i = 0; i < job->sweep.rows.count; i++)
        job->variants[i].profile_path = text_format("%s/%zu.db", job->folder, i + 1);
    return true;
}

/* These two save what work they can. Kept profiles must be right for any question. */

static bool needs_timing(const struct arguments *arguments)
{
    bool is_needed = !arguments->report.events.count || arguments->folder;
    array_each(event, &arguments->report.events)
        is_needed |= event_is_time(*event) || *event == EVENT_ELAPSED_CYCLES;
    return is_needed;
}

static bool needs_code(const struct arguments *arguments)
{
    return arguments->folder || arguments->report.query.function || arguments->report.query.by != BY_NOTHING;
}

/* Only the first execution's output is shown. A terminal is left for each to read. */
static bool execute(struct job *job, size_t execution, struct error *error)
{
    struct simulation_target targets[MAX_ROWS];
    struct run_options options = job->variants[execution].options;
    options.untimed |= !needs_timing(job->arguments) && options.cores <= 1;
    struct simulation_request request = {.program = &job->variants[execution].program,
                                         .options = &options,
                                         .targets = targets,
                                         .totals_only = !needs_code(job->arguments)};
    for (const struct variant *variant = job->variants; variant < job->variants + job->sweep.rows.count;
         variant++)
        if (variant->execution == execution)
            targets[request.target_count++] =
                (struct simulation_target){variant->model, variant->profile_path};

    bool replays = request.target_count < job->sweep.rows.count && !isatty(STDIN_FILENO);
    int output = execution ? open("/dev/null", O_WRONLY | O_CLOEXEC) : dup(STDERR_FILENO);
    request.streams[STDIN_FILENO] = replays ? replay_start(&job->input) : STDIN_FILENO;
    request.streams[STDOUT_FILENO] = request.streams[STDERR_FILENO] = output;
    struct simulation_result result = simulation_run(&request, error);
    if (replays)
        replay_stop(&job->input);
    close(output);

    /* Rows cut short by --max-instructions are what was asked for, and can be compared. */
    if (result.saved && !result.complete && (!options.max_instructions || interruption_signal))
        return error_set(error, "the program did not finish, so there is nothing to compare: %s",
                         error->message);
    if (result.saved && result.status != 0)
        complain("the program %s%s", result.complete ? "" : "did not finish: ", error->message);
    return result.saved;
}

static enum query_result ask(struct job *job, size_t index, struct error *error)
{
    struct sweep_row *row = &job->sweep.rows.items[index];
    row->profile = profile_open(job->variants[index].profile_path, error);
    if (!row->profile || !event_list_check(&job->sweep.events, row->profile, error))
        return QUERY_FAILED;
    enum query_result result = query_run(row->profile, &job->sweep.query, &row->answer, error);
    if (result == QUERY_ANSWERED &&
        !event_list_check_answer(&job->sweep.events, &row->answer, job->sweep.query.by, error))
        return QUERY_FAILED;
    return result;
}

/* Most rows have the same ones, in words that may differ by a count. */
static void warn_once_of_each_kind(const struct sweep *sweep)
{
    warning_list shown = {0};
    warning_set earlier = 0;
    array_each(row, &sweep->rows) {
        array_each(warning, &row->answer.warnings)
            if (!(earlier & WARNING_BIT(warning->kind)))
                warnings_add_copy(&shown, warning);
        array_each(warning, &row->answer.warnings)
            earlier |= WARNING_BIT(warning->kind);
    }
    fflush(stdout);
    caveats_warn(&shown, NULL);
    warnings_clear(&shown);
}

static int run_job(struct job *job, struct error *error)
{
    const struct arguments *arguments = job->arguments;
    job->sweep.events = arguments->report.events;
    job->sweep.query = report_options_query(&arguments->report);
    job->sweep.query.by = arguments->report.query.by;
    if (!plan(job, error) || !make_folder(job, error))
        return STATUS_BAD_INPUT;
    for (size_t i = 0; i < job->sweep.rows.count; i++) {
        if (job->variants[i].execution == i && !execute(job, i, error))
            return STATUS_BAD_INPUT;
        enum query_result result = ask(job, i, error);
        if (result != QUERY_ANSWERED)
            return result;
    }
    sweep_print(&job->sweep, arguments->report.format, stdout);
    return STATUS_OK;
}

static void clear_job(struct job *job)
{
    bool is_scratch = !job->arguments->folder;
    for (size_t i = 0; i < job->sweep.rows.count; i++) {
        answer_clear(&job->sweep.rows.items[i].answer);
        profile_close(job->sweep.rows.items[i].profile);
        if (is_scratch && job->variants[i].profile_path)
            unlink(job->variants[i].profile_path);
        variant_close(&job->variants[i]);
    }
    if (is_scratch && job->folder)
        rmdir(job->folder);
    free(job->folder);
    free(job->variants);
    free(job->sweep.rows.items);
    replay_clear(&job->input);
}

static int sweep_main(int argc, char **argv)
{
    struct arguments arguments = {.row_count = 1};
    argp_parse(&parser, argc, argv, ARGP_IN_ORDER, NULL, &arguments);
    array_each(axis, &arguments.axes)
        arguments.run.cores = text_equal(axis->key, CORES_KEY) ? 1 : arguments.run.cores;
    if (!report_options_suit_run(&arguments.report, &arguments.run))
        return STATUS_BAD_INPUT;

    struct error error;
    struct job job = {&arguments, .variants = allocate(arguments.row_count, sizeof *job.variants)};
    int status = run_job(&job, &error);
    warn_once_of_each_kind(&job.sweep);
    clear_job(&job);
    if (status != STATUS_OK)
        complain("%s", error.message);

    array_each(axis, &arguments.axes) {
        free(axis->key);
        free(axis->values.items);
    }
    free(arguments.axes.items);
    run_options_clear(&arguments.run);
    return status;
}

const struct command sweep_command = {"sweep", "Compare CPUs, cache shapes, layouts, programs or arguments",
                                      sweep_main};
