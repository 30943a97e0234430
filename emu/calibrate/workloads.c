#include "calibrate/workloads.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/command.h"
#include "base/embedded.h"
#include "base/file.h"
#include "profile/reading/query.h"
#include "sim/simulation.h"

enum { MAX_OUTPUT = 1 << 20 };

/* The C library must pick the routines that it does under a model, which offers x86-64-v3. */
static char *const as_modelled[] = {
    "GLIBC_TUNABLES=glibc.cpu.hwcaps=-AVX512F,-AVX512VL,-AVX512BW,-AVX512DQ,-AVX512CD,-RTM", NULL};

/* Returns what the command prints, for the caller to free; or NULL. */
static char *run_natively(const struct workloads *workloads, char *const *command, struct error *error)
{
    char *path = text_format("%s/output", workloads->folder), *output = NULL;
    int status = command_run(command, as_modelled, STDOUT_FILENO, path);
    if (status < 0)
        error_set(error, "cannot run %s: %m. Set TMPDIR to a folder that programs can run from", command[0]);
    else if (status != 0)
        error_set(error, "the workloads did not run to their end. They need AVX2, and 600 MiB of memory");
    else
        output = file_read(path, MAX_OUTPUT, NULL, error);
    unlink(path);
    free(path);
    return output;
}

static bool read_list(struct workloads *workloads, struct error *error)
{
    char *text = run_natively(workloads, (char *[]){workloads->program, "list", NULL}, error);
    if (!text)
        return false;
    for (char *rest = text, *line; *(line = strsep(&rest, "\n"));) {
        struct workload *workload = array_push(&workloads->list);
        workload->name = text_copy(strsep(&line, ","));
        workload->is_held_out = text_equal(strsep(&line, ","), "held-out");
        workload->is_kernel = text_equal(strsep(&line, ","), "kernel");
    }
    free(text);
    return true;
}

bool workloads_open(struct workloads *workloads, struct error *error)
{
    if (!(workloads->folder = file_make_scratch_folder()))
        return error_set(error, "there is nowhere to put the workloads: %s. Set TMPDIR to a folder",
                         strerror(errno));
    workloads->program = text_format("%s/workloads", workloads->folder);
    workloads->profile = text_format("%s/profile.db", workloads->folder);
    const struct embedded_file *file = embedded_find("workloads.stripped");
    if (!file_replace(workloads->program, file->text, file->size, error))
        return false;
    chmod(workloads->program, S_IRWXU);
    return read_list(workloads, error);
}

void workloads_close(struct workloads *workloads)
{
    if (workloads->folder) {
        unlink(workloads->program);
        rmdir(workloads->folder);
    }
    array_each(workload, &workloads->list)
        free(workload->name);
    free(workloads->list.items);
    free(workloads->folder);
    free(workloads->program);
    free(workloads->profile);
}

static struct workload *named(const struct workloads *workloads, const char *name)
{
    array_each(workload, &workloads->list)
        if (text_equal(workload->name, name))
            return workload;
    return NULL;
}

const struct workload *workloads_find(const struct workloads *workloads, const char *name)
{
    const struct workload *workload = named(workloads, name);
    return workload && workload->cycles ? workload : NULL;
}

/* Each line is NAME,CYCLES,PERCENTILE_5,MEDIAN,QUIET_SAMPLES. Those that name no workload are passed over. */
static bool take_timings(struct workloads *workloads, char *text, struct error *error)
{
    enum { CYCLES, PERCENTILE_5, MEDIAN, QUIET_SAMPLES, FIELDS };
    bool has_any = false;
    for (char *rest = text + (text_after_byte_order_mark(text) - text), *line;
         (line = strsep(&rest, "\r\n"));) {
        struct workload *workload = named(workloads, text_lower_case(text_trim(strsep(&line, ","))));
        uint64_t fields[FIELDS];
        if (!workload)
            continue;
        for (size_t i = 0; i < FIELDS; i++)
            if (!line || !text_to_count(text_trim(strsep(&line, ",")), &fields[i]) || !fields[CYCLES])
                return error_set(error,
                                 "the line for %s is not NAME,CYCLES,PERCENTILE_5,MEDIAN,QUIET_SAMPLES",
                                 workload->name);
        workload->cycles = (double)fields[CYCLES];
        workload->spread = ((double)fields[MEDIAN] - (double)fields[PERCENTILE_5]) / workload->cycles;
        workload->quiet_samples = fields[QUIET_SAMPLES];
        has_any = true;
    }
    return has_any || error_set(error, "no line gives a workload's timing");
}

bool workloads_measure(struct workloads *workloads, bool (*wanted)(const struct workload *),
                       struct error *error)
{
    ARRAY(char *) command = {0};
    *array_push(&command) = workloads->program;
    *array_push(&command) = "measure";
    array_each(workload, &workloads->list)
        if (wanted(workload))
            *array_push(&command) = workload->name;
    *array_push(&command) = NULL;
    char *text = run_natively(workloads, command.items, error);
    bool measured = text && take_timings(workloads, text, error);
    free(text);
    free(command.items);
    return measured;
}

bool workloads_read_timings(struct workloads *workloads, const char *path, struct error *error)
{
    char *text = file_read(path, MAX_OUTPUT, NULL, error);
    bool taken =
        text && (take_timings(workloads, text, error) || error_set(error, "%s: %s", path, error->message));
    free(text);
    return taken;
}

bool workloads_megahertz(const struct workloads *workloads, uint64_t *megahertz, struct error *error)
{
    char *text = run_natively(workloads, (char *[]){workloads->program, "megahertz", NULL}, error);
    bool has_read =
        text && (text_to_count(text_trim(text), megahertz) || error_set(error, "the clock cannot be read"));
    free(text);
    return has_read;
}

static bool read_cycles(const char *path, double *cycles, struct error *error)
{
    struct profile *profile = profile_open(path, error);
    struct answer answer = {0};
    bool has_read = profile && query_run(profile, &(struct query){.region = "workload"}, &answer, error) ==
                                   QUERY_ANSWERED;
    *cycles = (double)answer.total_figures.of[EVENT_CYCLES] / THOUSANDTHS;
    answer_clear(&answer);
    profile_close(profile);
    return has_read;
}

bool workloads_predict(const struct workloads *workloads, const struct workload *workload,
                       const struct model *model, double *cycles, struct error *error)
{
    struct program program;
    if (program_find(&program, workloads->program, NULL, error) != PROGRAM_RUNNABLE)
        return false;
    struct run_options options = {.command = (char *[]){workloads->program, "once", workload->name, NULL},
                                  .quiet = true};
    struct simulation_request request = {&program,
                                         &options,
                                         {STDIN_FILENO, STDERR_FILENO, STDERR_FILENO},
                                         &(struct simulation_target){model, workloads->profile},
                                         1,
                                         .totals_only = true};
    struct simulation_result result = simulation_run(&request, error);
    if (result.complete && result.status)
        error_set(error, "%s exited with status %d", workload->name, result.status);
    bool predicted =
        result.saved && result.complete && !result.status && read_cycles(workloads->profile, cycles, error);
    unlink(workloads->profile);
    program_release(&program);
    return predicted;
}
