/* What a recorder knows of the address spaces that are not running. The running one's parts are where they
 * are used, and its place here is empty. */
#pragma once

#include "profile/recording/objects.h"

struct recorder;

struct space_state {
    code_range_list ranges;
    struct map parked_stacks;
    struct object_places places;
};

/* Empty when zeroed. */
struct space_states {
    ARRAY(struct space_state) by_number;
    size_t running;
};

void space_states_clear(struct space_states *spaces);

/* These take the number of a space. */
void recorder_switch_space(struct recorder *recorder, size_t number);
void recorder_copy_space(struct recorder *recorder, size_t number);
void recorder_end_space(struct recorder *recorder, size_t number);
