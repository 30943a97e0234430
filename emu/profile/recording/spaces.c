#include "profile/recording/internal.h"

static struct space_state *state_of(struct recorder *recorder, size_t number)
{
    array_extend(&recorder->spaces.by_number, number + 1);
    return &recorder->spaces.by_number.items[number];
}

static void clear(struct space_state *state)
{
    free(state->ranges.items);
    stacks_forget_parked(&state->parked_stacks);
    object_places_clear(&state->places);
    *state = (struct space_state){0};
}

void space_states_clear(struct space_states *spaces)
{
    array_each(state, &spaces->by_number)
        clear(state);
    free(spaces->by_number.items);
}

static void exchange(struct recorder *recorder, struct space_state *state)
{
    struct space_state running = {recorder->code.ranges, recorder->stacks.parked, recorder->objects.places};
    recorder->code.ranges = state->ranges;
    recorder->stacks.parked = state->parked_stacks;
    recorder->objects.places = state->places;
    *state = running;
}

void recorder_switch_space(struct recorder *recorder, size_t number)
{
    exchange(recorder, state_of(recorder, recorder->spaces.running));
    exchange(recorder, state_of(recorder, number));
    recorder->spaces.running = number;
}

void recorder_copy_space(struct recorder *recorder, size_t number)
{
    struct space_state *copy = state_of(recorder, number);
    array_each(range, &recorder->code.ranges)
        *array_push(&copy->ranges) = *range;
    object_places_copy(&copy->places, &recorder->objects.places);
}

void recorder_end_space(struct recorder *recorder, size_t number)
{
    clear(state_of(recorder, number));
}
