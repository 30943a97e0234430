#include "cli/check_jobs.h"

#include <errno.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/text.h"
#include "report/json.h"
#include "report/screen.h"
#include "sim/interruption.h"

enum { QUOTED_ERROR_BYTES = 600 };

struct worker {
    pid_t process;
    int answer; /* a file in memory, to which it writes its result */
    struct result *result;
};

struct pool {
    const struct suite *suite;
    struct job_options options;
    pid_t parent;
    ARRAY(struct worker) workers;
    size_t finished, wanted;
};

static int memory_file(void)
{
    int descriptor = memfd_create("cyclometer", MFD_CLOEXEC);
    if (descriptor < 0)
        fatal("cannot start a benchmark: %s. Try fewer --jobs.", strerror(errno));
    return descriptor;
}

/* The problem, and after it the end of what the program wrote to standard error. */
static char *describe_problem(const char *problem, int errors)
{
    char tail[QUOTED_ERROR_BYTES + 1] = "";
    off_t size = lseek(errors, 0, SEEK_END);
    if (pread(errors, tail, QUOTED_ERROR_BYTES, MAX(size - QUOTED_ERROR_BYTES, 0)) <= 0)
        return text_copy(problem);
    return text_format("%s\nIts last words on standard error:\n%s", problem, text_trim(tail));
}

static _Noreturn void work(const struct pool *pool, const struct worker *worker)
{
    /* However the check ends, its benchmarks stop as on Ctrl-C, and tidy up. */
    interruption_catch();
    prctl(PR_SET_PDEATHSIG, SIGTERM);
    if (getppid() != pool->parent)
        exit(EXIT_FAILURE);

    struct result *result = worker->result;
    struct error error;
    int errors = memory_file();
    if (!check_job_measure(pool->suite, pool->options, errors, result, &error))
        result->problem = describe_problem(error.message, errors);

    json_t *json = result_to_json(result);
    FILE *out = fdopen(worker->answer, "w");
    bool answered = json_dumpf(json, out, JSON_FIGURES | JSON_COMPACT) == 0 && fclose(out) == 0;
    json_decref(json);
    exit(answered ? EXIT_SUCCESS : EXIT_FAILURE);
}

static void start_worker(struct pool *pool, struct result *result)
{
    struct worker *worker = array_push(&pool->workers);
    *worker = (struct worker){.answer = memory_file(), .result = result};
    fflush(NULL);
    worker->process = fork();
    if (worker->process < 0)
        fatal("cannot start a benchmark: %s. Try fewer --jobs.", strerror(errno));
    if (worker->process == 0)
        work(pool, worker);
}

static void take_answer(const struct worker *worker, int status)
{
    struct result *result = worker->result;
    struct error error;
    FILE *in = fdopen(worker->answer, "r");
    rewind(in);
    json_t *json = status == 0 ? json_loadf(in, 0, NULL) : NULL;
    fclose(in);
    if (WIFSIGNALED(status))
        result->problem =
            text_format("Its simulation was ended by a signal: %s.", strsignal(WTERMSIG(status)));
    else if (!json || !result_from_json(result, json, &error))
        result->problem = text_format("Its simulation failed with status %d.", WEXITSTATUS(status));
    result->is_done = true;
    json_decref(json);
}

static void wait_for_worker(struct pool *pool)
{
    int status;
    pid_t process = wait(&status);
    if (process < 0 && errno != EINTR)
        fatal("cannot wait for a benchmark: %s", strerror(errno));
    array_each(worker, &pool->workers) {
        if (worker->process != process)
            continue;
        take_answer(worker, status);
        *worker = pool->workers.items[--pool->workers.count];
        pool->finished++;
        return;
    }
}

static void show_progress(const struct pool *pool)
{
    if (!screen_of(stderr).colour)
        return;
    fputs("\r\033[K", stderr);
    if (pool->finished < pool->wanted)
        fprintf(stderr, "Measured %zu of %zu", pool->finished, pool->wanted);
}

void check_jobs_run(struct results *results, struct job_options options)
{
    struct pool pool = {.suite = results->suite, .options = options, .parent = getpid()};
    array_each(result, &results->all)
        pool.wanted += result->is_wanted;
    pool.options.at_once = MAX(1, MIN(options.at_once, pool.wanted));

    signal(SIGCHLD, SIG_DFL); /* If we were started with it ignored, wait() would tell us nothing. */
    for (struct result *next = results->all.items; pool.finished < pool.wanted;) {
        for (; next < results->all.items + results->all.count && pool.workers.count < options.at_once; next++)
            if (next->is_wanted)
                start_worker(&pool, next);
        show_progress(&pool);
        wait_for_worker(&pool);
    }
    show_progress(&pool);
    free(pool.workers.items);
}
