/* The third stage: one core's pipeline. It reads the annotated trace, and says where each instruction
 * stalled. It knows nothing of addresses, sets, tables or functions. */
#pragma once

#include "outcome/outcome.h"
#include "timing/timed_batch.h"

struct pipeline;

/* The parameters must outlive the pipeline. */
struct pipeline *pipeline_open(const struct parameters *parameters, unsigned port_count);
void pipeline_close(struct pipeline *pipeline);

/* Writes over `timed`. */
void pipeline_run(struct pipeline *pipeline, const struct outcomes *outcomes, struct timed_batch *timed);

/* Time so far, which is the sum of every stall and of the fixed costs' `retiring`. */
uint64_t pipeline_slots(const struct pipeline *pipeline);
