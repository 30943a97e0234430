/* What the pipelines of several cores wait for each other over: the way to memory, and lines on the move. Its
 * cycles are the run's own, where a pipeline counts only those in which it works. */
#pragma once

#include "cache/transfer.h"
#include "timing/limit.h"

struct interconnect {
    struct channel memory;
    struct turns lines[LINE_HASHES]; /* Each makes one move at a time. */
};

/* No core may get further ahead of another than a small part of this. */
enum { INTERCONNECT_HORIZON = 1 << 19 };

struct interconnect *interconnect_open(const struct hierarchy_config *config);
void interconnect_close(struct interconnect *interconnect);
