/* Fits a model's values to measured workloads, one value at a time. */
#pragma once

#include "calibrate/candidate.h"
#include "calibrate/workloads.h"

/* A value, and the workload that hangs most on it once those before it have been fitted. */
struct dial {
    const char *key, *workload;
    double least, most;
    enum { SLOWS = 1, SPEEDS = -1 } effect; /* of a larger value */
};

/* Ended by one with no key. */
extern const struct dial dials[];

/* Whether calibration needs it measured, to fit to or to check on. */
bool fit_needs(const struct workload *workload);

/* Errors are shares of the measured cycles. */
struct fitted {
    double old_value, value, old_error, error;
};

/* The dial's workload must have been measured. A value that is already close is left alone. */
bool fit_dial(struct candidate *candidate, const struct dial *dial, const struct workloads *workloads,
              struct fitted *fitted, struct error *error);

struct score {
    size_t count;
    double mean, median;
};

/* On the kernels that are held out. */
bool fit_score(const struct candidate *candidate, const struct workloads *workloads, struct score *score,
               struct error *error);

/* Of the measured workloads, how many had too few quiet samples or too wide a spread to be trusted. */
struct noise {
    size_t measured, unsteady;
    bool is_too_much;
};
struct noise fit_noise(const struct workloads *workloads);
