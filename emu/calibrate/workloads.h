/* The program of workloads that we carry, run on this machine and under the simulator. */
#pragma once

#include "base/memory.h"
#include "model/model.h"

struct workload {
    char *name;
    bool is_held_out, is_kernel; /* as opposed to a variant or a probe */
    double cycles;               /* as measured; 0 if it was not */
    double spread;               /* from the 5th percentile to the median, as a share of that */
    uint64_t quiet_samples;
};

/* Empty when zeroed. */
struct workloads {
    char *folder, *program, *profile;
    ARRAY(struct workload) list;
};

/* Unpacks the program. Close it whatever the result. */
bool workloads_open(struct workloads *workloads, struct error *error);
void workloads_close(struct workloads *workloads);

/* Gives NULL for one that has not been measured. */
const struct workload *workloads_find(const struct workloads *workloads, const char *name);

/* Times those that are `wanted` on this machine. */
bool workloads_measure(struct workloads *workloads, bool (*wanted)(const struct workload *),
                       struct error *error);

/* Takes the timings from a file, as 'make accuracy-here' writes it. */
bool workloads_read_timings(struct workloads *workloads, const char *path, struct error *error);

bool workloads_megahertz(const struct workloads *workloads, uint64_t *megahertz, struct error *error);

bool workloads_predict(const struct workloads *workloads, const struct workload *workload,
                       const struct model *model, double *cycles, struct error *error);
