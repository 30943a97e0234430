/* The inside of an annotator. */
#pragma once

#include "base/fifo.h"
#include "cache/hierarchy.h"
#include "outcome/annotator.h"
#include "outcome/predictor.h"

/* What changes as a block runs. */
struct block_state {
    uint64_t op_cache, near_targets,
        targets; /* its stamps for those fifos; it is in none when they are zero */
    uint8_t executions;
    uint16_t heat;
    struct plan *plan;
};

/* What the front end's buffers hold. */
struct fetch_buffers {
    struct fifo op_cache, near_targets, targets;
    const struct block_state
        *last_taken; /* for the loop buffer: the block that last took a branch, or NULL */
    uint64_t micro_ops_since_taken;
};

/* As on hardware, a load's search for an earlier store goes by an address's place in its page. */
enum { GRANULE = 4, GRANULES = ALIAS_PERIOD / GRANULE };

/* Stores are numbered from MAX_STORE_QUEUE, so that 0 is long ago. */
struct recent_stores {
    uint64_t newest, last_stretch, last_partial_word;
    uint64_t addresses[MAX_STORE_QUEUE];
    uint64_t last_to_write[GRANULES];
};

enum { SKIM_WORDS = 62 };
#define SKIM_WHOLE (UINT64_C(1) << SKIM_WORDS)
#define SKIM_KNOWN (SKIM_WHOLE << 1)

/* What spares most of the work of following skipped blocks' pages. */
struct skimming {
    ARRAY(uint64_t) blocks; /* by id: which words are stores' */
    uint64_t touched[4096]; /* recent pages, each with whether it was written */
    bool is_stale;          /* Those may have gone since. */
};

struct spaces {
    ARRAY(struct page_table *) tables; /* by number */
    ARRAY(bool) exist;
    size_t running;
    page_tag next_tag;
    struct map file_tags; /* 1 + that of the first space to map each, by the `other` of RECORD_MAP */
};

enum { MOST_HOT_LINES = 8 };

/* With one core: the lines that the last thread to be preempted had kept writing. */
struct hot_stores {
    unsigned running, preempted; /* threads */
    size_t space;                /* of the second */
    uint64_t first_store;        /* of the first's turn */
    uint64_t lines[MOST_HOT_LINES];
    size_t count;
    struct contention found;
};

/* What the annotators of all cores share. */
struct chip {
    struct annotator *cores[MAX_CORES], *running;
    ARRAY(struct plan *) plans; /* by block id */
    struct directory directory;
    struct skimming skimming;
    struct spaces spaces;
    struct hot_stores hot_stores;
};

struct annotator {
    /* What comes next. These stand still while a block is under way. */
    const struct record *record, *end;
    struct block_outcome *outcome;
    struct access_outcome *access;

    ARRAY(const void *) routines; /* by block id; the last, and any that is not compiled, is the jit's exit */
    uint64_t last_routine;
    struct fetch_buffers fetch_buffers;
    struct recent_stores stores;

    struct annotator_options options;
    const struct parameters *parameters;
    struct planner *planner;
    struct hierarchy *hierarchy;
    struct jit *jit; /* or NULL */
    struct outcomes *out;
    ARRAY(struct block_state *) blocks; /* by id */
    struct way_hint slow_hint;          /* stands for an access that had no good one */
    const struct record *expected;      /* The host has been readied for the accesses before it. */
    uint64_t string_source;             /* of the copy at hand, or 0 */
    uint64_t l2_misses;                 /* in this batch */
    size_t placed_uses;                 /* of its shared ones, those that have their block and instruction */
    uint8_t earlier_flags;              /* of the last block before this batch */
    bool was_emptied;
    struct predictor predictor;
    struct chip *chip;
};

/* contention.c, for RECORD_THREAD. */
void annotator_switch_thread(struct annotator *annotator, const struct trace_event *event);

/* slow_paths.c. Those for a branch or the op cache return flags of the block. They take facts of the plan by
 * value, as a compiled block's plan is seldom in the host's cache. */
const struct way_hint *annotator_access(struct annotator *annotator, struct plan_access planned,
                                        uint64_t address);
void annotator_fetch(struct annotator *annotator, uint64_t line, uint64_t instruction);
void annotator_end_events(struct annotator *annotator);
uint64_t annotator_judge(struct annotator *annotator, uint64_t name, uint64_t instruction, uint64_t taken);
uint64_t annotator_judge_target(struct annotator *annotator, uint64_t name, uint64_t instruction,
                                uint64_t expected);
uint64_t annotator_miss_op_cache(struct annotator *annotator, struct block_state *state, uint64_t taken);
uint64_t annotator_miss_near_targets(struct annotator *annotator, struct block_state *state);

/* Adds to `out->accesses` the outcomes of an access that is not a plain load or store, and returns the words
 * after its own. */
const uint64_t *annotator_access_specially(struct annotator *annotator, const struct plan_access *access,
                                           const uint64_t *words);

/* compile.c. NULL if it cannot be done. */
const void *annotator_compile(struct annotator *annotator, struct block_state *state);
