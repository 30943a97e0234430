/* What the kernel does for the program: to its page table, and in cycles. That time is added to the
 * pipeline's, and leaves the caches as they were. */
#pragma once

#include "outcome/internal.h"

/* For any record that is not a block. */
void kernel_read_event(struct annotator *annotator, const struct record *record);

/* Takes what the page table has counted, and prices it. */
struct kernel_cost kernel_take_faults(struct annotator *annotator);

/* For a block that is skipped: its pages come into place, at no cost. */
void kernel_skim_block(struct annotator *annotator, const struct record *record);
