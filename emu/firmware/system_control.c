/* The registers of the NVIC and the system control block. */
#include "firmware/machine.h"

/* From SYSTEM_CONTROL_SPACE */
enum {
    ICTR = 0x004,
    ACTLR = 0x008,
    ISER = 0x100,
    ICER = 0x180,
    ISPR = 0x200,
    ICPR = 0x280,
    IABR = 0x300,
    BITS_END = 0x380,
    IPR = 0x400,
    IPR_END = 0x4f0,
    CPUID = 0xd00,
    ICSR = 0xd04,
    VTOR = 0xd08,
    AIRCR = 0xd0c,
    SCR = 0xd10,
    CCR = 0xd14,
    SHPR = 0xd18,
    SHCSR = 0xd24,
    CFSR = 0xd28,
    HFSR = 0xd2c,
    CPACR = 0xd88,
    MPU_CTRL = 0xd94,
    STIR = 0xf00,
    FPCCR = 0xf34,
    FPCAR = 0xf38,
    FPDSCR = 0xf3c,
};

enum {
    BITS_STRIDE = ICER - ISER,
    ACTLR_NO_WRITE_BUFFER = 1 << 1,
    AIRCR_KEY = 0x05fa,
    AIRCR_RESET = 1 << 2,
    FIRST_ENABLE_BIT = 16
};
enum {
    ICSR_RETURNS_TO_BASE = 11,
    ICSR_PENDING = 12,
    ICSR_INTERRUPT_PENDING = 22,
    ICSR_SYSTICK = 26,
    ICSR_PEND_SV = 28,
    ICSR_NMI = 31
};

static bool exists(const struct machine *machine, unsigned number)
{
    if (number >= FIRST_INTERRUPT)
        return number < FIRST_INTERRUPT + machine->parameters->mcu.interrupts;
    return number == SV_CALL || number >= PEND_SV ||
           (machine_has(machine, THUMB_2) && (number <= USAGE_FAULT || number == SV_CALL + 1));
}

/* Those that only keep a value. */
static uint32_t *plain_register(struct machine *machine, uint32_t offset)
{
    struct system_registers *system = &machine->system;
    const struct {
        uint32_t offset, *place;
    } registers[] = {{ACTLR, &system->actlr},  {VTOR, &machine->nvic.table}, {SCR, &system->scr},
                     {CCR, &system->ccr},      {CFSR, &system->cfsr},        {HFSR, &system->hfsr},
                     {CPACR, &system->cpacr},  {FPCCR, &system->fpccr},      {FPCAR, &system->fpcar},
                     {FPDSCR, &system->fpdscr}};
    for (size_t i = 0; i < COUNT_OF(registers); i++)
        if (registers[i].offset == offset)
            return registers[i].place;
    return NULL;
}

/* For a register with a bit for each interrupt. */
static uint64_t *set_at(struct nvic *nvic, uint32_t offset, unsigned *first)
{
    *first = FIRST_INTERRUPT + offset % BITS_STRIDE * 8;
    return offset < ISER || offset >= BITS_END ? NULL
           : offset < ISPR                     ? nvic->enabled
           : offset < IABR                     ? nvic->pending
                                               : nvic->active;
}

/* For one with a byte for each exception, the first of them; or else 0. */
static unsigned priorities_at(uint32_t offset)
{
    if (offset >= IPR && offset < IPR_END)
        return FIRST_INTERRUPT + offset - IPR;
    return offset >= SHPR && offset < SHCSR ? MEMORY_FAULT + offset - SHPR : 0;
}

static uint32_t read_icsr(struct machine *machine)
{
    const struct nvic *nvic = &machine->nvic;
    unsigned active = 0;
    bool has_interrupt = false;
    for (unsigned word = 0; word < COUNT_OF(nvic->active); word++) {
        active += __builtin_popcountll(nvic->active[word]);
        has_interrupt |= nvic->pending[word] >> (word ? 0 : FIRST_INTERRUPT) != 0;
    }
    machine->idleness.fingerprint += timers_advance(machine, machine->pipeline.now) != UINT64_MAX;
    return machine->system.ipsr | (active <= 1 && machine_has(machine, THUMB_2)) << ICSR_RETURNS_TO_BASE |
           nvic_first_pending(machine) << ICSR_PENDING | has_interrupt << ICSR_INTERRUPT_PENDING |
           exception_is_in(nvic->pending, SYSTICK) << ICSR_SYSTICK |
           exception_is_in(nvic->pending, PEND_SV) << ICSR_PEND_SV |
           (uint32_t)exception_is_in(nvic->pending, NMI) << ICSR_NMI;
}

static uint32_t read_shcsr(const struct nvic *nvic)
{
    static const uint8_t active_at[] = {
        MEMORY_FAULT, BUS_FAULT, [3] = USAGE_FAULT, [7] = SV_CALL, [10] = PEND_SV, SYSTICK};
    uint32_t value = (nvic->enabled[0] >> MEMORY_FAULT & 7) << FIRST_ENABLE_BIT;
    for (unsigned bit = 0; bit < COUNT_OF(active_at); bit++)
        value |= exception_is_in(nvic->active, active_at[bit]) << bit;
    return value;
}

bool system_control_read(struct machine *machine, uint32_t address, uint32_t *value)
{
    struct nvic *nvic = &machine->nvic;
    uint32_t offset = address - SYSTEM_CONTROL_SPACE, *plain = plain_register(machine, offset);
    unsigned first;
    const uint64_t *set = set_at(nvic, offset, &first);
    *value = 0;
    if (plain)
        *value = *plain;
    else if (set)
        for (unsigned bit = 0; bit < 32 && exists(machine, first + bit); bit++)
            *value |= (uint32_t)exception_is_in(set, first + bit) << bit;
    else if ((first = priorities_at(offset)))
        memcpy(value, &nvic->priorities[first], sizeof *value);
    else if (offset == ICTR)
        *value = (MAX(machine->parameters->mcu.interrupts, 1U) - 1) / 32;
    else if (offset == CPUID)
        *value = machine->parameters->cpu.signature;
    else if (offset == ICSR)
        *value = read_icsr(machine);
    else if (offset == AIRCR)
        *value = (uint32_t)(uint16_t)~AIRCR_KEY << 16 | nvic->group << 8;
    else if (offset == SHCSR)
        *value = read_shcsr(nvic);
    else
        return false;
    return true;
}

static void write_plain(struct machine *machine, uint32_t offset, uint32_t *place, uint32_t value,
                        uint32_t mask)
{
    struct system_registers *system = &machine->system;
    if (offset == CFSR || offset == HFSR)
        *place &= ~value;
    else if (offset == VTOR || offset == SCR || machine_has(machine, offset >= CPACR ? THUMB_FPU : THUMB_2))
        *place = (*place & ~mask) | value;
    machine->nvic.has_table |= offset == VTOR;
    machine->core.traps_unaligned = system->ccr & CCR_TRAPS_UNALIGNED;
    machine->core.traps_division = system->ccr & CCR_TRAPS_DIVISION;
    machine->pipeline.buffers_writes =
        machine->parameters->mcu.write_buffer &&
        !(system->actlr & ACTLR_NO_WRITE_BUFFER && !machine->parameters->mcu.is_first_revision);
}

/* The bit below each that sets one clears it. */
static void write_icsr(struct nvic *nvic, uint32_t value)
{
    static const uint8_t bits[][2] = {{ICSR_SYSTICK, SYSTICK}, {ICSR_PEND_SV, PEND_SV}, {ICSR_NMI, NMI}};
    for (size_t i = 0; i < COUNT_OF(bits); i++)
        if (value >> (bits[i][0] - 1) & 3)
            exception_put(nvic->pending, bits[i][1], value >> bits[i][0] & 1);
}

static void write_aircr(struct machine *machine, uint32_t value)
{
    if (value >> 16 != AIRCR_KEY)
        return;
    machine->nvic.group = machine_has(machine, THUMB_2) ? value >> 8 & 7 : 0;
    if (value & AIRCR_RESET)
        machine_end(machine, ENDED_AT_REST, STATUS_OK, "asked for a reset");
}

bool system_control_write(struct machine *machine, uint32_t address, uint32_t value, uint32_t mask)
{
    struct nvic *nvic = &machine->nvic;
    uint32_t offset = address - SYSTEM_CONTROL_SPACE, *plain = plain_register(machine, offset);
    unsigned first;
    uint64_t *set = set_at(nvic, offset, &first);
    if (plain) {
        write_plain(machine, offset, plain, value, mask);
    } else if (set) {
        for (unsigned bit = 0; bit < 32 && offset < IABR; bit++)
            if (value >> bit & 1 && exists(machine, first + bit))
                exception_put(set, first + bit, (offset - ISER) / BITS_STRIDE % 2 == 0);
    } else if ((first = priorities_at(offset))) {
        for (unsigned byte = 0; byte < 4; byte++)
            if (mask >> 8 * byte & 1 && exists(machine, first + byte))
                nvic->priorities[first + byte] = machine_kept_priority(machine, value >> 8 * byte);
    } else if (offset == ICSR) {
        timers_advance(machine, machine->pipeline.now);
        write_icsr(nvic, value);
    } else if (offset == AIRCR) {
        write_aircr(machine, value);
    } else if (offset == SHCSR) {
        for (unsigned fault = MEMORY_FAULT; fault <= USAGE_FAULT && exists(machine, fault); fault++)
            exception_put(nvic->enabled, fault, value >> (FIRST_ENABLE_BIT + fault - MEMORY_FAULT) & 1);
    } else if (offset == STIR) {
        if (exists(machine, FIRST_INTERRUPT + (uint8_t)value))
            exception_put(nvic->pending, FIRST_INTERRUPT + (uint8_t)value, true);
    } else {
        if (offset == MPU_CTRL && value & 1)
            machine_meet_limit(machine, "the memory protection unit");
        return false;
    }
    machine->deadline = 0;
    return true;
}
