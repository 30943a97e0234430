/* Turns firmware's records, which carry their charges, into what the recorder reads. */
#pragma once

#include "outcome/outcome.h"

/* Empty when zeroed. */
struct charge_reader {
    ARRAY(struct plan *) plans; /* by block. They have only their fixed costs. */
};

/* Writes over `outcomes`. */
void charges_read(struct charge_reader *reader, const struct record *first, const struct record *end,
                  struct outcomes *outcomes);
void charge_reader_clear(struct charge_reader *reader);
