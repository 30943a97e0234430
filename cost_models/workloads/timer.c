/* A chain of dependent multiplies takes three cycles each, so timing one beside the work turns
 * nanoseconds into cycles at whatever clock the core has just then. A run of nops is timed beside it
 * too. It slows down when another thread shares the core, even one that a virtual machine cannot see,
 * and so tells which samples to trust. */
#include "timer.h"

#include <err.h>
#include <math.h>
#include <sched.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "summary.h"

enum { COPIES = 100, MULTIPLY_ROUNDS = 200, MULTIPLY_CYCLES = 3, NOP_ROUNDS = 2000 };

double seconds_now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_sec + time.tv_nsec * 1e-9;
}

#define REPEAT(instruction, rounds)                                                                       \
    __asm__ volatile("mov %0, %%edi; .p2align 6; 1: .rept %c1; " instruction "; .endr; dec %%edi; jnz 1b" \
                     :                                                                                    \
                     : "i"(rounds), "i"(COPIES)                                                           \
                     : "rax", "rdi", "cc")

/* In seconds. */
struct yardsticks {
    double cycle, nop;
};

static struct yardsticks read_yardsticks(void)
{
    double start = seconds_now();
    REPEAT("imul %%rax, %%rax", MULTIPLY_ROUNDS);
    double middle = seconds_now();
    REPEAT("nopl (%%rax)", NOP_ROUNDS);
    return (struct yardsticks){.cycle = (middle - start) / (MULTIPLY_ROUNDS * COPIES * MULTIPLY_CYCLES),
                               .nop = (seconds_now() - middle) / (NOP_ROUNDS * COPIES)};
}

double megahertz_now(void)
{
    enum { READINGS = 200 };
    double cycle = read_yardsticks().cycle;
    for (int i = 1; i < READINGS; i++)
        cycle = fmin(cycle, read_yardsticks().cycle);
    return 1e-6 / cycle;
}

struct subject *subjects_allocate(size_t count)
{
    void *subjects = mmap(NULL, count * sizeof(struct subject), PROT_READ | PROT_WRITE,
                          MAP_SHARED | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (subjects == MAP_FAILED)
        err(1, "cannot keep samples");
    return subjects;
}

static void take_turn(struct subject *subject, const struct method *method)
{
    cpu_set_t one = {0}; /* Cores differ in their clocks, and in their neighbours. */
    CPU_SET(sched_getcpu(), &one);
    sched_setaffinity(0, sizeof one, &one);
    if (method->prepare)
        method->prepare(subject);
    size_t most = MIN(subject->count + MAX_SAMPLES_A_TURN, MAX_SAMPLES);
    struct yardsticks before = read_yardsticks();
    for (double end = seconds_now() + method->seconds_a_turn; subject->count < most && seconds_now() < end;) {
        double elapsed = method->run(subject);
        struct yardsticks after = read_yardsticks();
        double cycle = MIN(before.cycle, after.cycle);
        subject->samples[subject->count++] =
            (struct sample){elapsed / cycle, MAX(before.nop, after.nop) / cycle};
        before = after;
    }
}

static void take_turn_apart(struct subject *subject, const struct method *method)
{
    int status;
    pid_t child = fork();
    if (child == 0) {
        take_turn(subject, method);
        _exit(0);
    }
    if (child < 0 || waitpid(child, &status, 0) < 0 || status != 0)
        errx(1, "cannot time %s", subject->name);
}

void take_samples(struct subject *subjects, size_t count, const struct method *method)
{
    for (size_t round = 0; round < method->most_rounds; round++) {
        double quiet = round < method->least_rounds ? 0 : quiet_nop(subjects, count);
        for (struct subject *subject = subjects; subject < subjects + count; subject++)
            if (count_quiet(subject, quiet) < method->enough_samples)
                take_turn_apart(subject, method);
    }
}
