/* For the timing tests: an annotator and a pipeline, blocks of x86 code made from hexadecimal, and the sums
 * of their costs. */
#pragma once

#include "outcome/annotator.h"
#include "timing/loop/loop.h"
#include "timing/pipeline.h"

enum { RIG_CODE = 0x400000, RIG_DATA = 0x10000000, RIG_INSTRUCTIONS = 8 };

struct rig {
    struct model *model;
    struct planner planner;
    struct annotator *annotator;
    struct outcomes outcomes;
    struct pipeline_code *code;
    struct pipeline *pipeline;
    struct timed_batch timed;
    struct decoder *decoder;
    ARRAY(struct block *) blocks;
    uint64_t totals[EVENT_COUNT];                  /* with times in slots */
    uint64_t owned[RIG_INSTRUCTIONS][EVENT_COUNT]; /* by index in the block, for the first few */
};

/* `choice` is a model's name and then any KEY=VALUE settings, between semicolons. */
struct model *open_model(const char *choice, struct error *error);

struct rig *rig_open(const char *choice);
struct rig *rig_open_compiling(const char *choice);
void rig_close(struct rig *rig);

const struct block *rig_block(struct rig *rig, uint64_t address, const char *hex);

/* Runs the block once. It goes on to `next`, or falls through if that is 0. */
void rig_run_words(struct rig *rig, const struct block *block, uint64_t next, const uint64_t *words,
                   size_t count);
#define rig_run(rig, block, next, ...)                                \
    rig_run_words(rig, block, next, (uint64_t[]){0, __VA_ARGS__} + 1, \
                  COUNT_OF(((uint64_t[]){0, __VA_ARGS__})) - 1)

void rig_emit(struct rig *rig, enum record_kind kind, struct trace_event event);

/* Starts the sums again, as after warming up. */
void rig_reset(struct rig *rig);
double rig_cycles(const struct rig *rig, enum event event);

/* The steady state of some code, in cycles for each round. */
struct loop_analysis analyse_hex(const char *choice, const char *hex, enum loop_shape shape);
double unrolled_cycles(const char *choice, const char *hex);
double loop_cycles(const char *choice, const char *hex);

/* Within a hundredth. */
#define assert_near(actual, expected) assert_float_equal(actual, expected, (expected) / 100.0)
