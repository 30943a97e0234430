#include "summary.h"

#include <stdlib.h>
#include <sys/param.h>

enum { FEWEST_SAMPLES = 12 };

static int by_nop(const void *a, const void *b)
{
    const struct sample *left = a, *right = b;
    return (left->nop > right->nop) - (left->nop < right->nop);
}

static int by_cycles(const void *a, const void *b)
{
    const struct sample *left = a, *right = b;
    return (left->cycles > right->cycles) - (left->cycles < right->cycles);
}

/* Within 5% of the best, which is taken a little way up from the very best: a change of clock can make a few
 * seem faster than they were. */
double quiet_nop(const struct subject *subjects, size_t count)
{
    struct sample *all = calloc(count * MAX_SAMPLES, sizeof *all);
    size_t total = 0;
    for (const struct subject *subject = subjects; subject < subjects + count; subject++)
        for (size_t i = 0; i < subject->count; i++)
            all[total++] = subject->samples[i];
    qsort(all, total, sizeof *all, by_nop);
    double best = all[total / 50].nop;
    free(all);
    return 1.05 * best;
}

size_t count_quiet(const struct subject *subject, double quiet)
{
    size_t count = 0;
    for (size_t i = 0; i < subject->count; i++)
        count += subject->samples[i].nop <= quiet;
    return count;
}

struct summary summarise(struct subject *subject, double quiet)
{
    struct sample *samples = subject->samples;
    size_t quiet_samples = count_quiet(subject, quiet);
    size_t used = MAX(quiet_samples, MIN(subject->count, FEWEST_SAMPLES));
    qsort(samples, subject->count, sizeof *samples, by_nop);
    qsort(samples, used, sizeof *samples, by_cycles);
    return (struct summary){samples[used / 4].cycles, samples[used / 20].cycles, samples[used / 2].cycles,
                            quiet_samples};
}
