/* workloads list                  each one's name, set and kind, and what it is a variant of
 * workloads measure NAME...       times them on this machine
 * workloads megahertz              the clock that it has just now
 * workloads once NAME             runs one in the region "workload", for a profile
 * workloads predict NAME...       under Cyclometer, prints each one's cycles
 * workloads commands COMMAND...   times whole programs. Each is a name and a command, with tabs between the
 * words */
#include <cyclometer.h>
#include <err.h>
#include <fcntl.h>
#include <malloc.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>
#include <x86intrin.h>

#include "summary.h"
#include "workload.h"

enum { WARM_UP_RUNS = 2, MAX_WORDS = 32 };

/* Only the search for disagreements links any in. */
extern const struct workload generated_loops[] __attribute__((weak));

static const struct list {
    const char *kind;
    const struct workload *workloads;
} lists[] = {{"kernel", arithmetic_workloads}, {"kernel", control_workloads},
             {"kernel", memory_workloads},     {"kernel", algorithm_workloads},
             {"kernel", library_workloads},    {"variant", code_variants},
             {"variant", data_variants},       {"probe", probes},
             {"loop", generated_loops},        {0}};

static const struct workload *find(const char *name)
{
    for (const struct list *list = lists; list->kind; list++)
        for (const struct workload *workload = list->workloads; workload && workload->name; workload++)
            if (strcmp(workload->name, name) == 0)
                return workload;
    errx(2, "there is no workload named '%s'", name);
}

static void print_list(void)
{
    for (const struct list *list = lists; list->kind; list++)
        for (const struct workload *workload = list->workloads; workload && workload->name; workload++)
            printf("%s,%s,%s,%s\n", workload->name, workload->set == TUNING ? "tuning" : "held-out",
                   list->kind, workload->variant_of ?: "");
}

static const struct workload *warm_up(const struct workload *workload)
{
    /* These workloads are not about the kernel, and a heap that went back to it would add page faults. */
    mallopt(M_TRIM_THRESHOLD, 256 * MIB);
    mallopt(M_MMAP_THRESHOLD, 16 * MIB);
    if (workload->prepare)
        workload->prepare(workload->size);
    for (int run = 0; run < WARM_UP_RUNS; run++)
        workload->run(workload->size);
    return workload;
}

static void prepare_workload(const struct subject *subject)
{
    warm_up(subject->data);
}

static double time_workload(const struct subject *subject)
{
    const struct workload *workload = subject->data;
    double start = seconds_now();
    workload->run(workload->size);
    return seconds_now() - start;
}

static int output; /* of commands. Some would do less for /dev/null. */

/* Its time on the CPU, in the kernel too. */
static double time_command(const struct subject *subject)
{
    char *const *words = subject->data;
    posix_spawn_file_actions_t streams;
    posix_spawn_file_actions_init(&streams);
    posix_spawn_file_actions_addopen(&streams, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    posix_spawn_file_actions_adddup2(&streams, output, STDOUT_FILENO);
    lseek(output, 0, SEEK_SET);
    pid_t child;
    int status;
    struct rusage usage;
    if (posix_spawn(&child, words[0], &streams, NULL, words, environ) != 0 ||
        wait4(child, &status, 0, &usage) < 0 || status != 0)
        errx(1, "%s failed", words[0]);
    posix_spawn_file_actions_destroy(&streams);
    return usage.ru_utime.tv_sec + usage.ru_stime.tv_sec +
           (usage.ru_utime.tv_usec + usage.ru_stime.tv_usec) * 1e-6;
}

static void measure(struct subject *subjects, size_t count, const struct method *method)
{
    take_samples(subjects, count, method);
    double quiet = quiet_nop(subjects, count);
    puts("name,cycles,percentile_5,median,quiet_samples");
    for (struct subject *subject = subjects; subject < subjects + count; subject++) {
        struct summary summary = summarise(subject, quiet);
        printf("%s,%.0f,%.0f,%.0f,%zu\n", subject->name, summary.cycles, summary.percentile_5, summary.median,
               summary.quiet_samples);
    }
}

static void measure_workloads(char **names, size_t count)
{
    struct subject *subjects = subjects_allocate(count);
    for (size_t i = 0; i < count; i++) {
        subjects[i].name = names[i];
        subjects[i].data = find(names[i]);
    }
    /* There are thousands of generated loops, and each is short. */
    const struct method usual = {prepare_workload, time_workload, 0.05, 4, 12, 60},
                        brief = {prepare_workload, time_workload, 0.0015, 2, 6, 10};
    measure(subjects, count, generated_loops ? &brief : &usual);
}

static void measure_commands(char **lines, size_t count)
{
    struct subject *subjects = subjects_allocate(count);
    for (size_t i = 0; i < count; i++) {
        char **words = calloc(MAX_WORDS + 1, sizeof *words);
        subjects[i].name = strsep(&lines[i], "\t");
        subjects[i].data = words;
        for (size_t word = 0; word < MAX_WORDS; word++)
            words[word] = strsep(&lines[i], "\t");
    }
    output = memfd_create("output", 0);
    measure(subjects, count, &(struct method){NULL, time_command, 0.15, 10, 40, 40});
}

/* A model's time-stamp counter counts its cycles. */
static void predict(char **names, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        const struct workload *workload = warm_up(find(names[i]));
        uint64_t start = __rdtsc();
        workload->run(workload->size);
        printf("%s,%llu\n", names[i], __rdtsc() - start);
    }
}

int main(int argc, char **argv)
{
    const char *command = argc > 1 ? argv[1] : "";
    if (argc == 2 && strcmp(command, "list") == 0) {
        print_list();
    } else if (argc == 2 && strcmp(command, "megahertz") == 0) {
        printf("%.0f\n", megahertz_now());
    } else if (argc == 3 && strcmp(command, "once") == 0) {
        const struct workload *workload = warm_up(find(argv[2]));
        CYCLOMETER_BEGIN("workload");
        workload->run(workload->size);
        CYCLOMETER_END("workload");
    } else if (argc > 2 && strcmp(command, "measure") == 0) {
        measure_workloads(argv + 2, argc - 2);
    } else if (argc > 2 && strcmp(command, "commands") == 0) {
        measure_commands(argv + 2, argc - 2);
    } else if (argc > 2 && strcmp(command, "predict") == 0) {
        predict(argv + 2, argc - 2);
    } else {
        errx(2, "usage: workloads list | measure NAME... | megahertz | once NAME | predict NAME... | "
                "commands COMMAND...");
    }
    return 0;
}
