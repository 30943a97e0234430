/* cyclometer check: runs a suite of benchmarks, and judges them against a baseline. */
#include <errno.h>
#include <sys/stat.h>

#include "base/file.h"
#include "base/text.h"
#include "cli/check_files.h"
#include "cli/check_jobs.h"
#include "cli/check_options.h"
#include "cli/command.h"
#include "report/caveats.h"

struct session {
    struct check_options options;
    struct suite suite;
    struct baseline baseline;
    struct results results;
    struct check check;
    char *profile_folder; /* or NULL; a scratch one unless the options name it */
};

static bool can_write(const char *path, struct error *error)
{
    struct draft draft = {0};
    bool opened = draft_open(&draft, path, error);
    draft_discard(&draft);
    return opened;
}

static bool read_baseline(struct session *session, struct error *error)
{
    const struct check_options *options = &session->options;
    if (options->baseline_path)
        session->suite.baseline_path = options->baseline_path;
    const char *path = session->suite.baseline_path;
    if (options->rules.updates && !(baseline_can_replace(path, error) && can_write(path, error)))
        return false;
    /* Updating every benchmark is the way out of a damaged baseline. */
    return baseline_read(&session->baseline, path, error) ||
           (options->rules.updates && !options->choice.pattern);
}

/* Finds every fault that it can before the benchmarks take their time. */
static bool prepare(struct session *session, struct error *error)
{
    const struct check_options *options = &session->options;
    if (!suite_read(&session->suite, options->suite_path, error) ||
        !results_plan(&session->results, &session->suite, options->choice, error) ||
        !check_files_are_apart(options, &session->suite, error))
        return false;
    array_each(output, &options->outputs)
        if (!can_write(output->path, error))
            return false;
    return options->save_path ? can_write(options->save_path, error) : read_baseline(session, error);
}

static bool reads_profiles(const struct check_options *options)
{
    bool reads = options->format && options->format->reads_profiles;
    array_each(output, &options->outputs)
        reads |= output->format->reads_profiles;
    return reads;
}

static bool get_results(struct session *session, struct error *error)
{
    const struct check_options *options = &session->options;
    if (options->merge_paths.count)
        return results_merge(&session->results, &options->merge_paths, error);

    if (options->profile_folder) {
        if (mkdir(options->profile_folder, 0777) == 0 || errno == EEXIST)
            session->profile_folder = realpath(options->profile_folder, NULL);
        if (!session->profile_folder)
            return error_set(error, "cannot make the folder %s: %m", options->profile_folder);
    } else if (reads_profiles(options) && !(session->profile_folder = file_make_scratch_folder())) {
        return error_set(error, "cannot make a folder for the profiles: %m. Set TMPDIR to a folder.");
    }
    check_jobs_run(&session->results, (struct job_options){options->jobs, session->profile_folder});
    return true;
}

static bool write_output(const struct check *check, const struct check_output *output, struct error *error)
{
    struct text_stream stream;
    output->format->print(check, text_stream_open(&stream));
    char *text = text_stream_close(&stream);
    bool written = file_replace(output->path, text, stream.size, error);
    free(text);
    return written;
}

/* What standard output has no place for. */
static void tell_the_rest(const struct verdict *verdict, const struct check_format *format)
{
    char *subject = text_format("%s on %s", result_name(verdict->result), verdict->cpu);
    if (verdict->failure && format->tells == TELLS_FIGURES)
        complain("%s: %s", subject, verdict->failure);
    if (format->tells == TELLS_FIGURES || (format->tells == TELLS_FAILURES && !verdict_is_explained(verdict)))
        caveats_warn(&verdict->result->measurement.warnings, subject);
    free(subject);
}

static bool judge_and_tell(struct session *session, struct error *error)
{
    const struct check_options *options = &session->options;
    struct check *check = &session->check;
    check_judge(check, &session->results, &session->baseline, options->rules);
    check->profile_folder = session->profile_folder;
    if (check->updates && !check->failures && !baseline_write(&session->baseline, &session->results, error))
        return false;

    options->format->print(check, stdout);
    fflush(stdout);
    array_each(verdict, &check->verdicts)
        tell_the_rest(verdict, options->format);
    array_each(output, &options->outputs)
        if (!write_output(check, output, error))
            return false;
    return true;
}

static int check_main(int argc, char **argv)
{
    struct session session = {0};
    check_options_parse(&session.options, argc, argv);

    struct error error;
    const char *save_path = session.options.save_path;
    bool done =
        prepare(&session, &error) && get_results(&session, &error) &&
        (save_path ? results_save(&session.results, save_path, &error) : judge_and_tell(&session, &error));
    int status = session.check.failures ? STATUS_NO : STATUS_OK;
    if (!done) {
        complain("%s", error.message);
        status = STATUS_BAD_INPUT;
    }

    if (session.profile_folder && !session.options.profile_folder)
        file_remove_scratch_folder(session.profile_folder);
    free(session.profile_folder);
    check_clear(&session.check);
    results_clear(&session.results);
    baseline_clear(&session.baseline);
    suite_clear(&session.suite);
    check_options_clear(&session.options);
    return status;
}

const struct command check_command = {"check", "Run a suite of benchmarks against its baseline", check_main};
