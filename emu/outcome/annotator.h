/* The second stage. It takes records through one core's predictor and caches, and writes the annotated trace.
 */
#pragma once

#include "cache/page_table.h"
#include "outcome/outcome.h"

struct annotator_options {
    bool is_timed;   /* If not, it leaves out what only a pipeline would read. */
    bool compiles;   /* hot blocks, where the host allows */
    bool classifies; /* misses, and writes cache events, for --explain */
    /* For timing unrolled code, which runs only once: the front end acts as if it had met all code before. */
    bool knows_all_code;
    bool has_cores; /* There are others. */
};

struct annotator;

/* The planner and the parameters must outlive the annotator, whose plans last until it is closed. */
struct annotator *annotator_open(struct planner *planner, const struct parameters *parameters,
                                 struct annotator_options options);
void annotator_close(struct annotator *annotator);

/* For any core. It is opened when first asked for, and closed with that of core 0. Only
 * one of them may read at a time. */
struct annotator *annotator_of_core(struct annotator *first, unsigned core);

/* Writes over `outcomes`. */
void annotator_read(struct annotator *annotator, const struct record *first, const struct record *end,
                    struct outcomes *outcomes);

/* The same for records that are skipped. Of their blocks, it notes only which pages they bring into place. */
void annotator_skim(struct annotator *annotator, const struct record *first, const struct record *end,
                    struct outcomes *outcomes);

/* That of an address space, by the trace's number for it. Valid until the next batch. */
const struct page_table *annotator_page_table(struct annotator *annotator, size_t space);

/* How often so far a line has changed hands in turn after turn. */
uint64_t annotator_bounces(const struct annotator *annotator);

/* With one core: the first line that threads were found to keep writing at once. Its address is 0 if none
 * was. */
struct contention {
    uint64_t address;
    unsigned threads[2];
};
struct contention annotator_contention(const struct annotator *annotator);
