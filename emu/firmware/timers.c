/* SysTick, and the DWT's cycle counter. */
#include "firmware/machine.h"

#define DWT_CTRL 0xe0001000
#define DWT_CYCCNT 0xe0001004
#define SYST_CSR 0xe000e010
#define SYST_RVR 0xe000e014
#define SYST_CVR 0xe000e018
#define SYST_CALIB 0xe000e01c
#define DEMCR 0xe000edfc

enum {
    ENABLED = 1 << 0,
    INTERRUPTS = 1 << 1,
    USES_CORE_CLOCK = 1 << 2,
    HAS_WRAPPED = 1 << 16,
    SYSTICK_BITS = 0xffffff
};
#define NO_REFERENCE_CLOCK (UINT32_C(1) << 31)

uint64_t timers_advance(struct machine *machine, uint64_t cycle)
{
    typeof(machine->timers.systick) *tick = &machine->timers.systick;
    if (!(tick->control & ENABLED)) {
        tick->at = MAX(tick->at, cycle);
        return UINT64_MAX;
    }
    uint64_t divider =
        tick->control & USES_CORE_CLOCK ? 1 : MAX(machine->parameters->mcu.systick_divider, 1U);
    uint64_t steps = (MAX(cycle, tick->at) - tick->at) / divider, period = tick->reload + 1;
    tick->at += steps * divider;
    if (tick->value ? steps >= tick->value : tick->reload && steps >= period) {
        tick->control |= HAS_WRAPPED;
        machine->deadline = 0;
        if (tick->control & INTERRUPTS)
            exception_put(machine->nvic.pending, SYSTICK, true);
    }
    tick->value =
        steps <= tick->value ? tick->value - steps : tick->reload - (steps - tick->value - 1) % period;
    if (!(tick->control & INTERRUPTS) || !(tick->value || tick->reload))
        return UINT64_MAX;
    return tick->at + (tick->value ?: period) * divider;
}

/* Reading a counter that runs could end a loop. */
static void catch_up(struct machine *machine, uint32_t address, uint64_t cycle)
{
    struct timers *timers = &machine->timers;
    bool counts = timers->dwt.control & ENABLED && machine->system.demcr & DEMCR_TRACES;
    timers->dwt.value += counts ? cycle - timers->dwt.at : 0;
    timers->dwt.at = cycle;
    timers_advance(machine, cycle);
    if (address == DWT_CYCCNT ? counts : timers->systick.control & ENABLED)
        machine->idleness.fingerprint++;
    else
        machine->idleness.polled = address;
}

static bool is_timer(const struct machine *machine, uint32_t address)
{
    return (address >= SYST_CSR && address <= SYST_CALIB) || address == DEMCR ||
           ((address == DWT_CTRL || address == DWT_CYCCNT) && machine_has(machine, MCU_CYCLE_COUNTER));
}

bool timers_read(struct machine *machine, uint32_t address, uint64_t cycle, uint32_t *value)
{
    struct timers *timers = &machine->timers;
    bool has_reference = machine->parameters->mcu.systick_divider;
    if (!is_timer(machine, address))
        return false;
    catch_up(machine, address, cycle);
    switch (address) {
    case DWT_CTRL:
        *value = timers->dwt.control;
        break;
    case DWT_CYCCNT:
        *value = timers->dwt.value;
        break;
    case SYST_CSR:
        *value = timers->systick.control | (has_reference ? 0 : USES_CORE_CLOCK);
        timers->systick.control &= ~HAS_WRAPPED;
        break;
    case SYST_RVR:
        *value = timers->systick.reload;
        break;
    case SYST_CVR:
        *value = timers->systick.value;
        break;
    case SYST_CALIB:
        *value = has_reference ? 0 : NO_REFERENCE_CLOCK;
        break;
    default:
        *value = machine->system.demcr;
    }
    return true;
}

bool timers_write(struct machine *machine, uint32_t address, uint64_t cycle, uint32_t value)
{
    struct timers *timers = &machine->timers;
    if (!is_timer(machine, address))
        return false;
    catch_up(machine, address, cycle);
    machine->deadline = 0;
    switch (address) {
    case DWT_CTRL:
        timers->dwt.control = value;
        break;
    case DWT_CYCCNT:
        timers->dwt.value = value;
        break;
    case SYST_CSR:
        timers->systick.control =
            (timers->systick.control & HAS_WRAPPED) | (value & (ENABLED | INTERRUPTS | USES_CORE_CLOCK));
        break;
    case SYST_RVR:
        timers->systick.reload = value & SYSTICK_BITS;
        break;
    case SYST_CVR:
        timers->systick.value = 0;
        timers->systick.control &= ~HAS_WRAPPED;
        break;
    case DEMCR:
        machine->system.demcr = value;
        break;
    default:
        break;
    }
    return true;
}
