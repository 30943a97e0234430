/* Predictive store forwarding. A load that has taken its data from the same pending store every time of late
 * is handed that data before either address is known. */
#pragma once

#include "base/fifo.h"

enum { RELOAD_BITS = 10, RELOAD_STREAK = 16 };

/* Ready once `known` has its capacity and has been emptied. */
struct reload_predictor {
    struct fifo known;
    struct reload {
        uint64_t load, stamp;
        uint32_t streak;
        uint8_t last_execution;
        uint16_t stores_since;
    } reloads[1 << RELOAD_BITS];
};

/* Tells it that `load`, any number that names one, met the store before so many others, in that execution of
 * its block. Returns whether that was predicted. */
static inline bool reload_predicted(struct reload_predictor *predictor, uint64_t load, uint8_t execution,
                                    uint16_t stores_since)
{
    struct reload *reload = &predictor->reloads[load * 0x9e3779b97f4a7c15U >> (64 - RELOAD_BITS)];
    bool is_known = fifo_use(&predictor->known, &reload->stamp, 1) && reload->load == load;
    bool is_as_before =
        execution == (uint8_t)(reload->last_execution + 1) && stores_since == reload->stores_since;
    reload->streak = is_known && is_as_before ? reload->streak + 1 : 0;
    reload->load = load;
    reload->stores_since = stores_since;
    reload->last_execution = execution;
    return reload->streak >= RELOAD_STREAK;
}
