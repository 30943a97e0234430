/* Keeps a few slices of the annotated trace, for `explain` to time again. It takes them at counts of
 * instructions, so that they are the same on any host, and keeps some of each kind: by context, function and
 * pace. */
#pragma once

#include "outcome/slice.h"
#include "profile/recording/block_costs.h"
#include "timing/timed_batch.h"

struct stratum {
    uint64_t instructions, slots; /* that its samples stand for */
    unsigned kept;
};

struct sample {
    struct slice slice;
    ARRAY(const struct block_costs *) costs; /* of each block */
    uint64_t start, stands_for;              /* in instructions */
    uint64_t instructions, slots;
    unsigned core;
    struct stratum *stratum;
};

struct context_change {
    uint32_t block, context;
    bool is_novel;
};

/* Empty when zeroed. */
struct sampler {
    ARRAY(struct sample) kept;
    struct sample open; /* if it stands for any */
    struct map strata;
    uint64_t instructions, next_start;
    bool wants_more;                      /* before that */
    uint32_t context;                     /* at the start of the batch */
    ARRAY(uint32_t) entrances;            /* by context */
    ARRAY(struct context_change) changes; /* in the batch */
};

void sampler_clear(struct sampler *sampler);

/* The context of the batch's blocks, from this one on. */
void sampler_note_context(struct sampler *sampler, uint32_t block, uint32_t context);

struct recorded_batch {
    const struct outcomes *outcomes;
    const struct timed_batch *timed;
    struct block_costs *const *costs; /* of each block; NULL for one that was not counted */
    uint64_t instructions;            /* that the run has counted by its end */
    unsigned core;
};

void sampler_read(struct sampler *sampler, const struct recorded_batch *batch);

/* Closes the open sample, if there is one. */
void sampler_finish(struct sampler *sampler);
