/* The last stage. It gives every cost its owners, and keeps the counts by instruction, call path, thread and
 * region.
 *
 * One thread uses it at a time. Several recorders can read one trace, in turn on one thread, since they share
 * its images. */
#pragma once

#include "outcome/outcome.h"
#include "timing/timed_batch.h"

struct recorder_options {
    enum isa isa;
    event_set events; /* that the other stages count */
    /* With MISS_CLASS_EVENTS or several cores, the caches that the events are about. It must outlive the
     * recorder. */
    const struct hierarchy_config *caches;
    unsigned width, cores;
};

struct recorder;

/* The trace's blocks, plans and images must last until the profile has been written. */
struct recorder *recorder_open(struct recorder_options options);
void recorder_close(struct recorder *recorder);

/* Takes a batch of records, of at most so many instructions, with what the other stages made of it. `timed`
 * is NULL if the pipeline did not run. */
void recorder_read(struct recorder *recorder, const struct record *first, const struct record *end,
                   uint64_t instructions, const struct outcomes *outcomes, const struct timed_batch *timed);

/* All that has been counted so far. Time is in slots. */
uint64_t recorder_total(const struct recorder *recorder, enum event event);
uint64_t recorder_whole_cycles(const struct recorder *recorder);

/* Descriptions for messages. The caller frees them. */

/* "walk (walk.c:12)", or with no debug information "walk (a.out+0x1139)", or just "0x1139". */
char *recorder_describe_address(struct recorder *recorder, uint64_t address);

/* The name of the out-of-line function that holds an address, or else the address. */
char *recorder_describe_function(struct recorder *recorder, uint64_t address);

/* The name of the function that was counted last. */
char *recorder_describe_running(struct recorder *recorder);

/* For each live thread a line "thread N:", then an indented line for each frame, innermost first. */
char *recorder_describe_stacks(struct recorder *recorder);
