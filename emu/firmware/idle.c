/* Sleep, and loops that nothing can end. */
#include <inttypes.h>

#include "base/hash.h"
#include "base/text.h"
#include "firmware/machine.h"

/* The state is sampled about so many instructions apart, so the next sample finds any shorter loop. */
enum { SAMPLE_GAP = 512 };

static void end_in_loop(struct machine *machine, bool is_asleep)
{
    uint32_t polled = is_asleep ? 0 : machine->idleness.polled;
    if (polled) {
        machine_refuse(machine,
                       "it waits for ever on the register at 0x%08" PRIx32
                       ". Declare what that should read, with --set registers.0x%08" PRIx32 "=VALUE",
                       polled, polled);
    } else if (machine->fault.what) {
        machine_refuse(machine, "%s caused a %s, whose handler never returns", machine->fault.what,
                       exception_name(machine->system.ipsr).text);
        machine->outcome.pc = machine->fault.pc;
    } else if (machine->system.ipsr) {
        machine_refuse(machine, "the handler of %s never returns", exception_name(machine->system.ipsr).text);
    } else {
        machine_end(machine, ENDED_AT_REST, STATUS_OK, "came to rest%s", is_asleep ? "" : " in an idle loop");
        machine->outcome.idle_interrupts = machine->idleness.interrupts;
    }
}

void idle_sleep(struct machine *machine, bool with_primask)
{
    uint64_t wake = nvic_next_interrupt(machine, with_primask), cycles = wake - machine->pipeline.now;
    machine->idleness.polled = 0;
    if (wake == UINT64_MAX) {
        end_in_loop(machine, true);
        machine->outcome.pc = machine->fault.what ? machine->outcome.pc : machine->departure;
        return;
    }
    machine->idleness.is_idle = true;
    mcu_sleep(&machine->pipeline, cycles);
    if (cycles)
        trace_emit(machine->config.trace, RECORD_WAIT,
                   (struct trace_event){.length = cycles, .value = machine->stacks.thread});
}

void idle_note_interrupt(struct machine *machine)
{
    struct idleness *idleness = &machine->idleness;
    if (idleness->has_worked)
        idleness->interrupts = idleness->is_idle;
    else if (idleness->is_idle && idleness->interrupts == machine->parameters->mcu.idle_interrupts)
        end_in_loop(machine, false);
    else
        idleness->interrupts += idleness->is_idle;
    idleness->is_idle = idleness->has_worked = false;
    idleness->fingerprint++;
    idleness->next_sample = 0;
}

static struct machine_state state_of(const struct machine *machine)
{
    struct machine_state state = {machine->idleness.fingerprint, machine->idleness.changes, machine->pc,
                                  .apsr = thumb_apsr(&machine->core)};
    memcpy(state.r, machine->core.r, sizeof state.r);
    memcpy(state.s, machine->core.s, sizeof state.s);
    return state;
}

void idle_check_slow(struct machine *machine)
{
    struct idleness *idleness = &machine->idleness;
    uint64_t instructions = machine->config.trace->instructions;
    if (instructions >= idleness->next_sample) {
        /* Now and then the gap is far longer, for longer loops. */
        uint64_t lot = random_next(&(uint64_t){instructions});
        idleness->next_sample = instructions + (lot % 16 ? SAMPLE_GAP : 16 * SAMPLE_GAP);
        idleness->sample = state_of(machine);
        idleness->polled = idleness->is_idle ? idleness->polled : 0;
        return;
    }
    if (idleness->is_idle || memcmp(idleness->sample.r, machine->core.r, sizeof idleness->sample.r) != 0)
        return;
    struct machine_state state = state_of(machine);
    idleness->is_idle = memcmp(&state, &idleness->sample, sizeof state) == 0;
    if (idleness->is_idle && nvic_next_interrupt(machine, true) == UINT64_MAX)
        end_in_loop(machine, false);
}
