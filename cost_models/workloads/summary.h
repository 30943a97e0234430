/* From samples to a figure. Interruptions only add time, so that is the lower quartile of the quiet ones. */
#pragma once

#include "timer.h"

/* The most that a nop takes in a quiet sample. */
double quiet_nop(const struct subject *subjects, size_t count);
size_t count_quiet(const struct subject *subject, double quiet);

struct summary {
    double cycles, percentile_5, median;
    size_t quiet_samples;
};

/* With too few quiet samples it takes the quietest of the rest too. It reorders them. */
struct summary summarise(struct subject *subject, double quiet);
