/* A selection's code, a function at a time, with the cost of each instruction and of each call. */
#pragma once

#include "profile/reading/selection.h"

struct listed_call {
    const struct profile_function *callee;
    uint64_t count;
    struct tally tally;
};

struct listed_instruction {
    const struct profile_instruction *instruction;
    struct tally tally;
    ARRAY(struct listed_call) calls;
};

/* The code of one out-of-line function that is in the selection: by address, with its PLT stubs last. */
struct listing {
    const struct profile_function *outer_function;
    ARRAY(struct listed_instruction) code;
    struct tally tally; /* of the instructions alone */
    struct tally calls_tally;
};

struct listings {
    ARRAY(struct listing) all;
};

/* Clear them afterwards, even after a failure. */
bool listings_read(struct listings *listings, const struct selection *selection, struct error *error);

/* Only the hottest function, and those with that share of the cycles, are whole. The rest have just their
 * calls. */
bool listings_read_hot(struct listings *listings, const struct selection *selection, double share,
                       struct error *error);

void listings_clear(struct listings *listings);

/* The instruction's text, with the name of where it goes. The caller frees it. */
char *listing_instruction_text(const struct listing *listing, const struct listed_instruction *listed);

/* Where the jump at `position` lands, or SIZE_MAX if that is not in the listing. */
size_t listing_landing(const struct listing *listing, size_t position);
