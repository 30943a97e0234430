/* Figures and their changes as people read them. The texts are by value so that they can be printf
 * arguments. */
#pragma once

#include "report/gate/measurement.h"

struct amount {
    char text[40];
};

/* "1,234", or for a small mean "2.5" */
struct amount amount_of(const struct figures *figures, enum event event);

/* "+1,234", "-5" or "0". Less than one keeps its decimals, so that no change reads as none. */
struct amount amount_of_change(const struct figures *old, const struct figures *new, enum event event);

/* "+2.05%", "+<0.01%", "0%", or "from 0" */
struct amount amount_in_percent(const struct figures *old, const struct figures *new, enum event event);
