/* When the front end hands each instruction of a block to the renamer, by each of its paths. Times are in
 * slots from the start of the block's fetch. */
#pragma once

#include "isa/record.h"
#include "model/parameters.h"

enum __attribute__((packed)) fetch_path { PATH_OP_CACHE, PATH_DECODERS, PATH_COUNT };

struct delivery {
    uint16_t micro_ops;       /* 0 for the second of a fused pair */
    bool needs_first_decoder; /* however few those are */
    uint32_t slot[PATH_COUNT];
};

struct fetch_plan {
    uint32_t micro_ops;
    uint32_t places, taken_waste; /* that it takes in the op cache; and more if it ends with a taken branch */
    uint32_t duration[PATH_COUNT];
    uint32_t taken_gap; /* the least time from the last taken branch to its own */
};

/* Fills in the slots of the deliveries, one for each instruction, from their micro-ops. */
struct fetch_plan delivery_plan(const struct parameters *parameters, const struct block *block,
                                struct delivery *deliveries);
