/* What the pipeline tells the recorder about a batch. Each list is in the order of the batch's blocks. */
#pragma once

#include "base/memory.h"
#include "model/events.h"

/* Empty when zeroed. */
struct timed_batch {
    ARRAY(struct charge) stalls;
    ARRAY(bool) late_prefetches; /* for each transfer with TRANSFER_USES_PREFETCH, whether it had to wait */
};

static inline void timed_batch_clear(struct timed_batch *timed)
{
    free(timed->stalls.items);
    free(timed->late_prefetches.items);
    *timed = (struct timed_batch){0};
}
