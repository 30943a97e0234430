/* Faults, and the way into and out of a handler. */
#include <inttypes.h>

#include "firmware/machine.h"

/* A frame, in words. The first six are registers. */
enum { FRAME_PC = 6, FRAME_PSR, BASIC_FRAME, FRAME_FPSCR = BASIC_FRAME + 16, FLOAT_FRAME = FRAME_FPSCR + 2 };
static const uint8_t framed_registers[FRAME_PC] = {0, 1, 2, 3, 12, THUMB_LR};

enum { PSR_WAS_UNALIGNED = 1 << 9, PSR_THUMB = 1 << 24, PSR_NUMBER = 0xff };
enum { RETURN_TO_PROCESS_STACK = 1 << 2, RETURN_TO_THREAD = 1 << 3, RETURN_WITHOUT_FLOATS = 1 << 4 };
#define EXC_RETURN UINT32_C(0xffffffe1)
#define HFSR_FORCED (UINT32_C(1) << 30)

struct exception_name exception_name(unsigned number)
{
    static const char *const names[FIRST_INTERRUPT] = {
        [NMI] = "NMI", "HardFault",          "MemManage",          "BusFault",
        "UsageFault",  [SV_CALL] = "SVCall", [PEND_SV] = "PendSV", "SysTick"};
    struct exception_name name;
    if (number < FIRST_INTERRUPT && names[number])
        snprintf(name.text, sizeof name.text, "%s", names[number]);
    else
        snprintf(name.text, sizeof name.text, "IRQ %d", (int)(number & PSR_NUMBER) - FIRST_INTERRUPT);
    return name;
}

/* With bit 0 set if there is one. */
static uint32_t handler_of(struct machine *machine, unsigned number)
{
    uint32_t handler = 0;
    const uint8_t *vector =
        memory_map_locate(&machine->memory, machine->nvic.table + 4 * number, sizeof handler);
    if (vector && machine->nvic.has_table)
        memcpy(&handler, vector, sizeof handler);
    return memory_map_locate(&machine->memory, handler & ~1U, 2) ? handler : 0;
}

void exception_raise(struct machine *machine, enum fault fault)
{
    static const struct {
        const char *what;
        uint8_t number, status_bit;
    } faults[] = {
        [FAULT_UNDEFINED] = {"an undefined instruction", USAGE_FAULT, 16},
        [FAULT_NOT_THUMB] = {"a branch to an even address", USAGE_FAULT, 17},
        [FAULT_BAD_RETURN] = {"a bad return from an exception", USAGE_FAULT, 18},
        [FAULT_NO_FPU] = {"a floating-point instruction before CPACR has turned the FPU on", USAGE_FAULT, 19},
        [FAULT_UNALIGNED] = {"an unaligned access", USAGE_FAULT, 24},
        [FAULT_DIVISION] = {"a division by zero", USAGE_FAULT, 25},
        [FAULT_MASKED_CALL] = {"an svc while it is masked", HARD_FAULT, 0},
        [FAULT_PRIVILEGE] = {"an unprivileged access to the system's registers", BUS_FAULT, 9},
    };
    unsigned number = faults[fault].number;
    int running = nvic_running_priority(machine, true);
    machine->system.cfsr |= number == HARD_FAULT ? 0 : UINT32_C(1) << faults[fault].status_bit;
    if (number == HARD_FAULT || !exception_is_in(machine->nvic.enabled, number) ||
        nvic_priority(machine, number) >= running) {
        number = HARD_FAULT;
        machine->system.hfsr |= HFSR_FORCED;
    }
    if (running < 0)
        machine_refuse(machine, "%s locked the core up, as no handler could take it", faults[fault].what);
    else if (!(handler_of(machine, number) & 1))
        machine_refuse(machine, "%s caused a %s, and the vector table has no handler for that",
                       faults[fault].what, exception_name(number).text);
    machine->fault.what = faults[fault].what;
    machine->fault.pc = machine->running->address;
    exception_put(machine->nvic.pending, number, true);
    machine->deadline = 0;
}

/* Frames */

static uint8_t *locate_frame(struct machine *machine, uint32_t address, unsigned words)
{
    uint8_t *frame = memory_map_locate_writable(&machine->memory, address, 4 * words);
    if (!frame)
        machine_refuse(machine,
                       "an exception's frame is at 0x%08" PRIx32
                       ", which is not in RAM. The stack may have overflowed",
                       address);
    return frame;
}

static struct frame_transfer transfer_at(struct machine *machine, uint32_t address, unsigned words,
                                         unsigned included)
{
    return (struct frame_transfer){memory_map_find(&machine->memory, address) - machine->memory.banks, words,
                                   included};
}

enum { FLOAT_WORDS = FRAME_FPSCR + 1 - BASIC_FRAME };

static void save_floats(struct machine *machine, uint8_t *place)
{
    memcpy(mempcpy(place, machine->core.s, 4 * (FLOAT_WORDS - 1)), &machine->core.fpscr, 4);
}

bool exception_prepare_floats(struct machine *machine)
{
    enum { CP10_SHIFT = 20, PRIVILEGED_ONLY = 1, FULL_ACCESS = 3, FPSCR_MODES = 0x07c00000 };
    struct system_registers *system = &machine->system;
    unsigned access = system->cpacr >> CP10_SHIFT & 3;
    if (access != FULL_ACCESS && !(access == PRIVILEGED_ONLY && machine_is_privileged(machine))) {
        exception_raise(machine, FAULT_NO_FPU);
        return false;
    }
    if (system->fpccr & FPCCR_OWES_STATE) {
        uint8_t *place = locate_frame(machine, system->fpcar, FLOAT_WORDS);
        if (!place)
            return false;
        save_floats(machine, place);
        system->fpccr &= ~FPCCR_OWES_STATE;
        mcu_save_floats(&machine->pipeline, transfer_at(machine, system->fpcar, FLOAT_WORDS, 0));
    }
    if (system->fpccr & FPCCR_IS_AUTOMATIC && !(system->control & CONTROL_FLOATS)) {
        machine->core.fpscr = system->fpdscr & FPSCR_MODES;
        system->control |= CONTROL_FLOATS;
    }
    return true;
}

/* Leaves EXC_RETURN in the link register. */
static bool push_frame(struct machine *machine, struct frame_transfer *transfer)
{
    struct system_registers *system = &machine->system;
    uint32_t *r = machine->core.r, words[BASIC_FRAME];
    bool has_floats = system->control & CONTROL_FLOATS, is_lazy = system->fpccr & FPCCR_IS_LAZY;
    bool realigns = r[THUMB_SP] & 4 && (has_floats || system->ccr & CCR_ALIGNS_STACK);
    unsigned size = has_floats ? FLOAT_FRAME : BASIC_FRAME;
    uint32_t address = r[THUMB_SP] - 4 * (size + realigns);
    uint8_t *frame = locate_frame(machine, address, size);
    if (!frame)
        return false;
    for (unsigned i = 0; i < FRAME_PC; i++)
        words[i] = r[framed_registers[i]];
    words[FRAME_PC] = machine->pc;
    words[FRAME_PSR] = thumb_apsr(&machine->core) | (machine->it & 3) << 25 | (machine->it & 0xfc) << 8 |
                       PSR_THUMB | (realigns ? PSR_WAS_UNALIGNED : 0) | system->ipsr;
    memcpy(frame, words, sizeof words);
    if (has_floats && is_lazy) {
        system->fpcar = address + sizeof words;
        system->fpccr |= FPCCR_OWES_STATE;
    } else if (has_floats) {
        save_floats(machine, frame + sizeof words);
    }
    *transfer =
        transfer_at(machine, address, BASIC_FRAME + (has_floats && !is_lazy ? FLOAT_WORDS : 0), BASIC_FRAME);

    bool of_process = machine_is_on_process_stack(machine);
    r[THUMB_SP] = address;
    stacks_note(machine, of_process, true);
    if (!system->ipsr)
        stacks_pause_task(machine, (struct task){address, machine->pc});
    r[THUMB_LR] = EXC_RETURN | (has_floats ? 0 : RETURN_WITHOUT_FLOATS) |
                  (system->ipsr ? 0 : RETURN_TO_THREAD) | (of_process ? RETURN_TO_PROCESS_STACK : 0);
    return true;
}

static struct frame_transfer pop_frame(struct machine *machine, uint32_t code, const uint8_t *frame)
{
    struct system_registers *system = &machine->system;
    uint32_t *r = machine->core.r, words[BASIC_FRAME];
    bool has_floats = !(code & RETURN_WITHOUT_FLOATS),
         restores = has_floats && !(system->fpccr & FPCCR_OWES_STATE);
    memcpy(words, frame, sizeof words);
    for (unsigned i = 0; i < FRAME_PC; i++)
        r[framed_registers[i]] = words[i];
    uint32_t psr = words[FRAME_PSR];
    machine->pc = words[FRAME_PC] & ~1U;
    machine->it = (psr >> 25 & 3) | (psr >> 8 & 0xfc);
    machine->it = machine->it & 0xf ? machine->it : 0;
    system->ipsr = psr & PSR_NUMBER;
    thumb_set_apsr(&machine->core, psr, 3);
    if (restores) {
        memcpy(machine->core.s, frame + sizeof words, 4 * (FLOAT_WORDS - 1));
        memcpy(&machine->core.fpscr, frame + 4 * FRAME_FPSCR, 4);
    }
    system->fpccr &= has_floats ? ~FPCCR_OWES_STATE : UINT32_MAX;
    system->control = (system->control & ~CONTROL_FLOATS) | (has_floats ? CONTROL_FLOATS : 0);

    machine_select_stack(machine, code & RETURN_TO_PROCESS_STACK);
    struct frame_transfer transfer =
        transfer_at(machine, r[THUMB_SP], BASIC_FRAME + (restores ? FLOAT_WORDS : 0), BASIC_FRAME);
    r[THUMB_SP] += 4 * (has_floats ? FLOAT_FRAME : BASIC_FRAME) + (psr & PSR_WAS_UNALIGNED ? 4 : 0);
    stacks_note(machine, code & RETURN_TO_PROCESS_STACK, true);
    return transfer;
}

/* Entry and return */

/* With no `frame`, it follows another handler and takes over that one's. */
static void enter_handler(struct machine *machine, unsigned number, const struct frame_transfer *frame)
{
    uint32_t handler = handler_of(machine, number);
    if (!(handler & 1)) {
        machine_refuse(machine, "%s came, and the vector table has no handler for it",
                       exception_name(number).text);
        return;
    }
    exception_put(machine->nvic.pending, number, false);
    exception_put(machine->nvic.active, number, true);
    machine_select_stack(machine, false);
    machine->system.control &= ~CONTROL_FLOATS;
    machine->system.ipsr = number;
    machine->core.is_exclusive = false;
    machine->pc = handler - 1;
    machine->it = 0;
    machine_begin_owing(machine);
    mcu_enter_exception(&machine->pipeline, frame, machine->nvic.table + 4 * number, machine->pc);
    machine_end_owing(machine);
    trace_emit(machine->config.trace, RECORD_SIGNAL_ENTER,
               (struct trace_event){machine->core.r[THUMB_SP], .value = number});
}

void exception_take(struct machine *machine, unsigned number)
{
    struct frame_transfer frame;
    idle_note_interrupt(machine);
    if (!machine->has_ended && push_frame(machine, &frame))
        enter_handler(machine, number, &frame);
}

bool exception_begin_return(struct machine *machine, uint32_t code, struct exception_return *leaving)
{
    struct system_registers *system = &machine->system;
    bool is_known =
        (code & ~(RETURN_TO_PROCESS_STACK | RETURN_TO_THREAD | RETURN_WITHOUT_FLOATS)) == EXC_RETURN;
    if (!is_known || (code & RETURN_TO_PROCESS_STACK && !(code & RETURN_TO_THREAD)) ||
        !(code & RETURN_WITHOUT_FLOATS || machine_has(machine, THUMB_FPU))) {
        exception_raise(machine, FAULT_BAD_RETURN);
        return false;
    }
    uint32_t address = *machine_stack_pointer(machine, code & RETURN_TO_PROCESS_STACK), pc;
    const uint8_t *frame =
        locate_frame(machine, address, code & RETURN_WITHOUT_FLOATS ? BASIC_FRAME : FLOAT_FRAME);
    if (!frame)
        return false;
    memcpy(&pc, frame + 4 * FRAME_PC, sizeof pc);
    exception_put(machine->nvic.active, system->ipsr, false);
    system->faultmask &= system->ipsr == NMI;
    system->event = true;
    machine->core.is_exclusive = false;
    machine->fault.what = system->ipsr <= USAGE_FAULT ? NULL : machine->fault.what;
    machine->stacks.derived = UINT64_MAX;

    *leaving = (struct exception_return){code & RETURN_TO_THREAD, {address, pc & ~1U}, nvic_poll(machine)};
    if (leaving->follower)
        machine->core.r[THUMB_LR] = code;
    else
        mcu_leave_exception(&machine->pipeline, pop_frame(machine, code, frame), pc & ~1U);
    return true;
}

void exception_end_return(struct machine *machine, const struct exception_return *leaving)
{
    trace_emit(machine->config.trace, RECORD_SIGNAL_RETURN,
               (struct trace_event){.address = machine->core.r[THUMB_SP]});
    if (leaving->is_to_thread)
        stacks_resume_task(machine, leaving->task);
    if (leaving->follower)
        enter_handler(machine, leaving->follower, NULL);
    else if (leaving->is_to_thread && machine->system.scr & SCR_SLEEPS_ON_EXIT)
        idle_sleep(machine, false);
}
