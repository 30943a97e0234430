/* The loop that runs and times each instruction, and writes each block's record. */
#include "firmware/machine.h"

#define FIRST_EXC_RETURN UINT32_C(0xf0000000)

/* How a block's last instruction to run left it. */
enum departure { WENT_ON, BRANCHED, FAULTED, SLEEPS };

static NOINLINE enum departure finish_slow(struct machine *machine, const struct thumb_instruction *in,
                                           enum thumb_result result)
{
    if (result == THUMB_FOR_SYSTEM) {
        enum special_result special = special_execute(machine, in);
        return special == SPECIAL_WENT_ON ? WENT_ON : special == SPECIAL_SLEEPS ? SLEEPS : FAULTED;
    }
    if (result != THUMB_BUS_ERROR) /* The bus has seen to those. */
        exception_raise(machine, result == THUMB_UNALIGNED ? FAULT_UNALIGNED : FAULT_DIVISION);
    return FAULTED;
}

ALWAYS_INLINE enum departure execute(struct machine *machine, const struct thumb_instruction *in)
{
    struct stacks *stacks = &machine->stacks;
    if (unlikely(in->extensions & THUMB_FPU) && !exception_prepare_floats(machine))
        return FAULTED;
    enum thumb_result result = thumb_execute(&machine->core, in);
    thumb_registers sources = (stacks->derived | THUMB_BIT(THUMB_SP)) & in->reads;
    thumb_registers derived = !sources                     ? 0
                              : !thumb_accesses_memory(in) ? in->writes
                              : in->writes_back            ? THUMB_BIT(in->n) & sources
                                                           : 0;
    stacks->derived = (stacks->derived & ~in->writes) | derived;
    if (in->writes & THUMB_BIT(THUMB_SP))
        stacks_note(machine, machine_is_on_process_stack(machine), derived & THUMB_BIT(THUMB_SP));
    return likely(result <= THUMB_BRANCHED) ? (enum departure)result : finish_slow(machine, in, result);
}

static bool returns_from_exception(const struct machine *machine)
{
    return machine->core.target >= FIRST_EXC_RETURN && machine->system.ipsr;
}

/* Stops early for an interrupt. Leaves `running` at the last that ran. */
ALWAYS_INLINE enum departure run_instructions(struct machine *machine, const struct code_block *code)
{
    struct mcu_pipeline *pipeline = &machine->pipeline;
    for (unsigned index = 0;; index++) {
        const struct thumb_instruction *in = machine->running = &code->instructions[index];
        bool runs = thumb_condition_holds(&machine->core, in->condition);
        pipeline->index = index;
        mcu_begin(pipeline, in, !runs && in->it);
        enum departure departure = runs ? execute(machine, in) : WENT_ON;
        mcu_end(pipeline, departure == BRANCHED && !returns_from_exception(machine), machine->core.target);
        if (departure != WENT_ON || index + 1 == code->count)
            return departure;
        if (unlikely(pipeline->now >= machine->deadline) && (nvic_poll(machine) || machine->has_ended))
            return departure;
    }
}

static void write_record(struct machine *machine, struct code_block *code, enum departure departure,
                         uint32_t next, uint32_t stack)
{
    struct trace *trace = machine->config.trace;
    const struct thumb_instruction *last = machine->running;
    bool falls_through = departure != BRANCHED && last->flow > FLOW_JUMP;
    uint32_t variant = falls_through ? 0 : last + 1 - code->instructions;
    trace_append_block(trace, code->variants[variant] ?: blocks_make_variant(machine, code, variant), next,
                       stack, machine->pipeline.words);
    trace_make_room(trace);
    machine->departure = last->address;
    machine->running = NULL;
    const struct stack_watch *watch = &machine->stack_watch;
    if (unlikely(watch->passed) && departure == BRANCHED && flow_reports_stack(last->flow) &&
        stack >= watch->limit)
        watch->passed(watch->context, &machine->processor, next, stack);
}

static void run_block(struct machine *machine, struct code_block *code)
{
    uint64_t *words = machine->config.trace->record->words;
    machine->pipeline.words = unlikely(machine->owed.count)
                                  ? mempcpy(words, machine->owed.items, machine->owed.count * sizeof *words)
                                  : words;
    machine->owed.count = 0;
    enum departure departure = run_instructions(machine, code);

    const struct thumb_instruction *last = machine->running;
    uint32_t target = machine->core.target, stack = machine->core.r[THUMB_SP];
    uint32_t next = machine->pc = departure == BRANCHED  ? target & ~1U
                                  : departure == FAULTED ? last->address
                                                         : thumb_end(last);
    machine->it = departure == BRANCHED ? 0 : departure == FAULTED ? last->it : last->next_it;
    struct exception_return leaving;
    bool leaves_handler = false;
    if (unlikely(departure == BRANCHED && returns_from_exception(machine)))
        leaves_handler = exception_begin_return(machine, target, &leaving);
    else if (unlikely(departure == BRANCHED && !(target & 1)))
        exception_raise(machine, FAULT_NOT_THUMB);

    write_record(machine, code, departure, next, stack);
    if (unlikely(leaves_handler))
        exception_end_return(machine, &leaving);
    else if (unlikely(departure == SLEEPS || (code->is_idle && departure == BRANCHED)))
        idle_sleep(machine, last->operation != T_WFI);
}

/* Returns whether the block is still to run. */
static bool fire_watches(struct machine *machine, const struct code_block *code)
{
    machine->idleness.fingerprint++;
    for (size_t i = 0; i < machine->code.watches.count; i++) {
        struct watch watch = machine->code.watches.items[i];
        if (watch.address == code->address)
            watch.reached(watch.context, &machine->processor);
    }
    if (code->is_hidden && !machine->has_ended) {
        machine->pc = thumb_end(code->instructions);
        machine->it = code->instructions->next_it;
        machine_begin_owing(machine);
        mcu_pass(&machine->pipeline, machine->pc);
        machine_end_owing(machine);
    }
    return !code->is_hidden && !machine->has_ended;
}

void machine_run(struct machine *machine, uint64_t instructions)
{
    const struct trace *trace = machine->config.trace;
    while (trace->instructions < instructions && !machine->has_ended) {
        unsigned exception = unlikely(machine->pipeline.now >= machine->deadline) ? nvic_poll(machine) : 0;
        if (exception)
            exception_take(machine, exception);
        idle_check(machine);
        struct code_block *code = machine->has_ended ? NULL : blocks_find(machine);
        if (code && (likely(!code->is_watched) || fire_watches(machine, code)))
            run_block(machine, code);
    }
}
