/* What a recorder knows of the clock and of each core's work. */
#include "profile/recording/data_recorder.h"
#include "profile/recording/internal.h"

/* Each core's cycles are rounded by themselves, so that none gains another's fractions. */
static uint64_t slots_so_far(const struct recorder *recorder)
{
    const struct run_clock *clock = &recorder->clock;
    uint64_t width = recorder->options.width, fraction = clock->cores[clock->core].slots % width;
    return clock->whole_cycles * width + fraction + recorder_total(recorder, EVENT_CYCLES) -
           clock->counted.slots;
}

uint64_t recorder_whole_cycles(const struct recorder *recorder)
{
    return slots_so_far(recorder) / recorder->options.width;
}

/* Skipped instructions would shift it, but only stretches with none are measured. */
struct moment recorder_now(const struct recorder *recorder)
{
    /* Such a shift cannot take it below zero from here, nor can a wait of centuries make it overflow. */
    const uint64_t origin = UINT64_C(1) << 56,
                   waited = MIN(recorder->stacks.total.of[EVENT_WAIT_CYCLES], 4 * origin);
    const struct run_clock *clock = &recorder->clock;
    uint64_t slot = (origin + waited + clock->lead) * recorder->options.width + slots_so_far(recorder);
    return (struct moment){slot, recorder->options.cores > 1 ? MIN(clock->turn_start, slot) : slot};
}

static void end_turn(struct recorder *recorder)
{
    struct run_clock *clock = &recorder->clock;
    struct core_work counted = {recorder_total(recorder, EVENT_CYCLES),
                                recorder->stacks.total.of[EVENT_INSTRUCTIONS]};
    clock->whole_cycles = recorder_whole_cycles(recorder);
    clock->cores[clock->core].slots += counted.slots - clock->counted.slots;
    clock->cores[clock->core].instructions += counted.instructions - clock->counted.instructions;
    clock->counted = counted;
    clock->latest = MAX(clock->latest, recorder_now(recorder).slot);
}

void recorder_switch_core(struct recorder *recorder, const struct trace_event *event)
{
    struct run_clock *clock = &recorder->clock;
    end_turn(recorder);
    clock->core = event->value;
    clock->lead = event->length;
    clock->turn_start = recorder_now(recorder).slot;
    if (recorder->data)
        usage_tracker_switch_core(&recorder->data->tracker, clock->core);
}

void recorder_start_clock(struct recorder *recorder)
{
    struct run_clock *clock = &recorder->clock;
    clock->counting_from = clock->latest = recorder->regions.epoch_began = recorder_now(recorder).slot;
}

void recorder_stop_clock(struct recorder *recorder)
{
    end_turn(recorder);
    recorder->clock.elapsed += recorder->clock.latest - recorder->clock.counting_from;
}

/* Spinning */

static bool is_among(const uint8_t *registers, size_t count, uint8_t number)
{
    return number != NO_REGISTER && memchr(registers, number, count);
}

static bool reads(const struct instruction *instruction, uint8_t number)
{
    for (const struct access *access = instruction->accesses;
         access < instruction->accesses + instruction->access_count; access++)
        if (number != NO_REGISTER && (access->base == number || access->index == number))
            return true;
    return is_among(instruction->sources, instruction->source_count, number);
}

/* Whether it writes a register that the block reads before writing. */
static bool feeds_next_round(const struct block *block, const struct instruction *writer)
{
    for (size_t i = 0; i < writer->destination_count; i++) {
        uint8_t number = writer->destinations[i];
        const struct instruction *first = block->instructions;
        while (!reads(first, number) && !is_among(first->destinations, first->destination_count, number))
            first++;
        if (reads(first, number))
            return true;
    }
    return writer->stepped != NO_REGISTER;
}

/* It says that it spins; or it is a whole loop that loads and changes nothing, so only another thread can end
 * it. */
static bool spins(const struct block *block)
{
    const struct instruction *first = block->instructions, *last = first + block->count - 1;
    bool only_loads = last->flow == FLOW_BRANCH && last->target == first->address, loads = false;
    for (const struct instruction *instruction = first; instruction <= last; instruction++) {
        if (instruction->traits & TRAIT_SPIN_HINT)
            return true;
        for (size_t i = 0; i < instruction->access_count; i++) {
            loads = true;
            only_loads &= instruction->accesses[i].kind == ACCESS_READ;
        }
        only_loads = only_loads && !feeds_next_round(block, instruction);
    }
    return only_loads && loads;
}

struct spinning recorder_find_spinning(const struct recorder *recorder)
{
    struct spinning spinning = {0};
    uint64_t most = 0;
    array_each(each, &recorder->table.executions) {
        const struct executions *executions = *each;
        const struct block_costs *costs = executions->costs;
        if (recorder->most_threads == 1 || !spins(costs->block))
            continue;
        struct counts counts = {.of[EVENT_RETIRING] = executions->count * costs->sum.retiring};
        for (size_t i = 0; i < costs->count; i++)
            counts_add_small(&counts, &executions->charged[i], &recorder->table.overflows);
        spinning.slots += counts_cycles(&counts);
        spinning.instructions += executions->count * costs->count;
        spinning.worst = executions->count > most ? costs->last : spinning.worst;
        most = MAX(most, executions->count);
    }
    return spinning;
}
