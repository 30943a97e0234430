/* The instructions that reach beyond the core's own registers. */
#include "firmware/machine.h"

/* As mrs and msr number them. Those below the first are views of the status register. */
enum { MSP = 8, PSP, PRIMASK = 16, BASEPRI, BASEPRI_MAX, FAULTMASK, CONTROL };
enum { WITH_IPSR = 1 << 0, WITHOUT_APSR = 1 << 2, SEMIHOSTING = 0xab };

static uint32_t read_special(struct machine *machine, unsigned number)
{
    const struct system_registers *system = &machine->system;
    if (number < MSP)
        return (number & WITH_IPSR ? system->ipsr : 0) |
               (number & WITHOUT_APSR ? 0 : thumb_apsr(&machine->core));
    switch (machine_is_privileged(machine) || number == CONTROL ? number : 0) {
    case MSP:
    case PSP:
        return *machine_stack_pointer(machine, number == PSP);
    case PRIMASK:
        return system->primask;
    case BASEPRI:
    case BASEPRI_MAX:
        return system->basepri;
    case FAULTMASK:
        return system->faultmask;
    case CONTROL:
        return system->control;
    default:
        return 0;
    }
}

static void write_control(struct machine *machine, uint32_t value)
{
    uint32_t bits = CONTROL_UNPRIVILEGED | (machine_has(machine, THUMB_FPU) ? CONTROL_FLOATS : 0);
    machine->system.control ^= (machine->system.control ^ value) & bits;
    if (!machine->system.ipsr)
        machine_select_stack(machine, value & CONTROL_PROCESS_STACK);
}

static void write_special(struct machine *machine, unsigned number, unsigned mask, uint32_t value)
{
    struct system_registers *system = &machine->system;
    uint32_t priority = machine_has(machine, THUMB_2) ? machine_kept_priority(machine, value) : 0;
    if (number < WITHOUT_APSR)
        thumb_set_apsr(&machine->core, value, mask & (machine_has(machine, THUMB_DSP) ? 3 : 2));
    machine->deadline = 0;
    switch (machine_is_privileged(machine) ? number : 0) {
    case MSP:
    case PSP:
        *machine_stack_pointer(machine, number == PSP) = value;
        stacks_note(machine, number == PSP, false);
        break;
    case PRIMASK:
        system->primask = value & 1;
        break;
    case BASEPRI:
        system->basepri = priority;
        break;
    case BASEPRI_MAX:
        system->basepri =
            priority && (!system->basepri || priority < system->basepri) ? priority : system->basepri;
        break;
    case FAULTMASK:
        system->faultmask = value & 1 && machine_has(machine, THUMB_2) &&
                            (system->faultmask || nvic_running_priority(machine, false) >= 0);
        break;
    case CONTROL:
        write_control(machine, value);
        break;
    default:
        break;
    }
}

static enum special_result call_supervisor(struct machine *machine)
{
    if (nvic_priority(machine, SV_CALL) < nvic_running_priority(machine, true))
        exception_put(machine->nvic.pending, SV_CALL, true);
    else
        exception_raise(machine, FAULT_MASKED_CALL);
    machine->deadline = 0;
    return SPECIAL_WENT_ON;
}

enum special_result special_execute(struct machine *machine, const struct thumb_instruction *in)
{
    bool had_event = machine->system.event;
    switch (in->operation) {
    case T_MRS:
        machine->core.r[in->d] = read_special(machine, in->immediate);
        if (in->immediate == MSP || in->immediate == PSP)
            machine->stacks.derived |= in->writes;
        return SPECIAL_WENT_ON;
    case T_MSR:
        write_special(machine, in->immediate, in->variant, machine->core.r[in->n]);
        return SPECIAL_WENT_ON;
    case T_CPS:
        if (in->immediate & 2)
            write_special(machine, PRIMASK, 0, in->variant);
        if (in->immediate & 1)
            write_special(machine, FAULTMASK, 0, in->variant);
        return SPECIAL_WENT_ON;
    case T_WFI:
        return SPECIAL_SLEEPS;
    case T_WFE:
    case T_SEV:
        machine->system.event = in->operation == T_SEV;
        return machine->system.event || had_event ? SPECIAL_WENT_ON : SPECIAL_SLEEPS;
    case T_SVC:
        return call_supervisor(machine);
    case T_BKPT:
        if (in->immediate == SEMIHOSTING)
            semihosting_call(machine);
        else
            machine_refuse(machine, "it reached a breakpoint");
        return SPECIAL_WENT_ON;
    default:
        exception_raise(machine, FAULT_UNDEFINED);
        return SPECIAL_FAULTED;
    }
}
