/* A line on standard error that shows a long run going on. It appears only on a terminal. */
#pragma once

#include "base/common.h"

struct progress {
    bool enabled, showing;
    double shown_at; /* in the host's seconds */
    uint64_t shown_instructions;
};

void progress_start(struct progress *progress, bool wanted);
bool progress_is_due(const struct progress *progress);
void progress_show(struct progress *progress, uint64_t instructions, const char *function);
void progress_erase(struct progress *progress);
