/* Which exception goes first, and whether it may interrupt what is running. */
#include "firmware/machine.h"

enum { THREAD_PRIORITY = 256 };

static int full_priority(const struct nvic *nvic, unsigned number)
{
    return number <= HARD_FAULT ? (int)number - HARD_FAULT - 1 : nvic->priorities[number];
}

static int group_of(const struct nvic *nvic, int priority)
{
    return priority < 0 ? priority : priority & -(2 << nvic->group);
}

int nvic_priority(const struct machine *machine, unsigned number)
{
    return group_of(&machine->nvic, full_priority(&machine->nvic, number));
}

/* Of those in both sets; or 0. */
static unsigned most_urgent(const struct nvic *nvic, const exception_set one, const exception_set other)
{
    unsigned first = 0;
    for (unsigned word = 0; word < EXCEPTIONS / 64; word++)
        for (uint64_t bits = one[word] & other[word]; bits; bits &= bits - 1) {
            unsigned number = 64 * word + __builtin_ctzll(bits);
            first = !first || full_priority(nvic, number) < full_priority(nvic, first) ? number : first;
        }
    return first;
}

int nvic_running_priority(const struct machine *machine, bool with_primask)
{
    const struct system_registers *system = &machine->system;
    unsigned active = most_urgent(&machine->nvic, machine->nvic.active, machine->nvic.active);
    int priority = active ? nvic_priority(machine, active) : THREAD_PRIORITY;
    if (system->basepri)
        priority = MIN(priority, group_of(&machine->nvic, system->basepri));
    return MIN(priority, system->faultmask ? -1 : system->primask && with_primask ? 0 : THREAD_PRIORITY);
}

unsigned nvic_first_pending(const struct machine *machine)
{
    return most_urgent(&machine->nvic, machine->nvic.pending, machine->nvic.enabled);
}

static bool can_preempt(const struct machine *machine, unsigned number, bool with_primask)
{
    return number && nvic_priority(machine, number) < nvic_running_priority(machine, with_primask);
}

unsigned nvic_poll(struct machine *machine)
{
    uint64_t tick = timers_advance(machine, machine->pipeline.now);
    unsigned first = nvic_first_pending(machine);
    bool is_due = can_preempt(machine, first, true);
    machine->deadline = is_due || machine->has_ended ? 0 : tick;
    return is_due ? first : 0;
}

uint64_t nvic_next_interrupt(struct machine *machine, bool with_primask)
{
    uint64_t tick = timers_advance(machine, machine->pipeline.now);
    if (can_preempt(machine, nvic_first_pending(machine), with_primask))
        return machine->pipeline.now;
    return can_preempt(machine, SYSTICK, with_primask) ? tick : UINT64_MAX;
}
