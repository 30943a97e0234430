/* The third stage: one core's pipeline. It reads the annotated trace, and says where each instruction
 * stalled. It knows nothing of addresses, sets, tables or functions. */
#pragma once

#include "outcome/outcome.h"
#include "timing/timed_batch.h"

struct pipeline;

/* Compiled timing for hot blocks, which the pipelines of one model share, on any threads. NULL if the host
 * cannot run it. */
struct pipeline_code *pipeline_code_open(void);
void pipeline_code_close(struct pipeline_code *code);

/* The parameters and the code must outlive the pipeline. With no code, it interprets every block, to the same
 * result. */
struct pipeline *pipeline_open(const struct parameters *parameters, unsigned port_count,
                               struct pipeline_code *code);
void pipeline_close(struct pipeline *pipeline);

/* Makes it as it was when new. */
void pipeline_reset(struct pipeline *pipeline);

/* For one of several cores, as each of its turns begins, at `cycle` of the run. */
struct interconnect;
void pipeline_join(struct pipeline *pipeline, struct interconnect *interconnect, uint64_t cycle);

/* Writes over `timed`. */
void pipeline_run(struct pipeline *pipeline, const struct outcomes *outcomes, struct timed_batch *timed);

/* One instruction's way through, in cycles. A branch that fuses has none of its own. */
struct passage {
    const struct block_outcome *block;
    uint16_t instruction; /* its index there */
    uint64_t renamed, started, finished, retired;
    uint16_t port_cycles[MAX_PORTS];
};

typedef ARRAY(struct passage) passage_list;

/* For a pipeline with no code: it adds to the list from now on, which is slow. NULL stops that. */
void pipeline_watch(struct pipeline *pipeline, passage_list *passages);

/* Time so far, which is the sum of every stall and of the fixed costs' `retiring`. */
uint64_t pipeline_slots(const struct pipeline *pipeline);
