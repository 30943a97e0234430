/* What a signal does to the thread that takes it: into a handler and back, or the end of its process. */
#include <inttypes.h>
#include <sys/mman.h>

#include "linux/handlers.h"

enum { HAS_RESTORER = 0x04000000 }; /* SA_RESTORER */

static bool is_on_alternate_stack(struct process *process)
{
    const struct signal_stack *stack = &current_thread(process)->signals.alternate_stack;
    return engine_get(process->kernel->engine, REGISTER_SP) - 1 - stack->base < stack->size &&
           !(stack->flags & STACK_DISARMS_ITSELF);
}

struct signal_stack signals_get_stack(struct process *process)
{
    struct signal_stack stack = current_thread(process)->signals.alternate_stack;
    stack.flags |= !stack.size ? SS_DISABLE : is_on_alternate_stack(process) ? SS_ONSTACK : 0;
    return stack;
}

int signals_set_stack(struct process *process, struct signal_stack stack)
{
    int mode = stack.flags & ~STACK_DISARMS_ITSELF;
    if (is_on_alternate_stack(process))
        return -EPERM;
    if (mode != 0 && mode != SS_ONSTACK && mode != SS_DISABLE)
        return -EINVAL;
    if (mode != SS_DISABLE && stack.size < process->kernel->abi->least_signal_stack)
        return -ENOMEM;
    stack.flags &= STACK_DISARMS_ITSELF;
    stack.padding = 0;
    current_thread(process)->signals.alternate_stack = mode == SS_DISABLE ? (struct signal_stack){0} : stack;
    return 0;
}

/* Fails if the stack has no room for the frame. */
static bool start_handler(struct process *process, const siginfo_t *info)
{
    struct thread_signals *own = &current_thread(process)->signals;
    struct signal_action *action = &process->signals.actions[info->si_signo];
    struct signal_frame frame = {
        .info = *info,
        .handler = action->handler,
        .restorer = action->flags & HAS_RESTORER ? action->restorer : process->memory->restorer,
        .top = engine_get(process->kernel->engine, REGISTER_SP) - process->kernel->abi->red_zone,
        .mask = own->mask_is_borrowed ? own->own_mask : own->mask,
        .alternate_stack = signals_get_stack(process),
        .fault = own->fault,
    };
    if (action->flags & SA_ONSTACK && !(frame.alternate_stack.flags & (SS_DISABLE | SS_ONSTACK)))
        frame.top = frame.alternate_stack.base + frame.alternate_stack.size;
    if (!process->kernel->abi->enter_handler(process->kernel->engine, process->memory->space, &frame))
        return false;

    struct trace_event event = {.address = engine_get(process->kernel->engine, REGISTER_SP),
                                .value = info->si_signo};
    trace_emit(process->kernel->config.trace, RECORD_SIGNAL_ENTER, event);
    own->mask_is_borrowed = false;
    signals_set_mask(process, own->mask | action->mask |
                                  (action->flags & SA_NODEFER ? 0 : signal_bit(info->si_signo)));
    if (own->alternate_stack.flags & STACK_DISARMS_ITSELF)
        own->alternate_stack = (struct signal_stack){0};
    if (action->flags & SA_RESETHAND)
        action->handler = HANDLER_DEFAULT;
    return true;
}

bool signals_deliver(struct process *process)
{
    struct thread_signals *own = &current_thread(process)->signals;
    siginfo_t info;
    if (signals_take_due(process, &info)) {
        if (process->signals.actions[info.si_signo].handler == HANDLER_DEFAULT)
            process_kill(process, info.si_signo, NULL);
        else if (!start_handler(process, &info))
            process_kill(process, SIGSEGV, "no room on the stack for a signal handler");
        return true;
    }
    if (process->is_stopped || !own->mask_is_borrowed)
        return process->is_stopped;
    own->mask_is_borrowed = false;
    signals_set_mask(process, own->own_mask);
    return signals_deliver(process);
}

static const struct fault_kind {
    int signal, code;
    bool has_address;
    const char *text;
} FAULTS[] = {
    [STOP_UNMAPPED] = {SIGSEGV, SEGV_MAPERR, true, "unmapped address"},
    [STOP_FORBIDDEN] = {SIGSEGV, SEGV_ACCERR, true, "protected address"},
    [STOP_PAST_FILE] = {SIGBUS, BUS_ADRERR, true, "a mapped file, past its end, at"},
    [STOP_MISALIGNED] = {SIGBUS, BUS_ADRALN, true, "misaligned address"},
    [STOP_PROTECTION] = {SIGSEGV, SI_KERNEL, false, "a privileged instruction or a misaligned operand"},
    [STOP_ILLEGAL] = {SIGILL, ILL_ILLOPN, false, "an illegal instruction"},
    [STOP_DIVIDE] = {SIGFPE, FPE_INTDIV, false, "an integer division by zero, or one that overflows"},
    [STOP_FLOAT] = {SIGFPE, FPE_FLTINV, false, "a floating-point exception"},
    [STOP_BREAKPOINT] = {SIGTRAP, TRAP_BRKPT, false, "a breakpoint"},
};

static void die_of_fault(struct process *process, const struct stop *fault)
{
    enum { NEAR_STACK_POINTER = 1 << 16 };
    const struct fault_kind *kind = &FAULTS[fault->reason];
    if (!kind->has_address) {
        process_kill(process, kind->signal, kind->text);
        return;
    }
    uint64_t near_stack = engine_get(process->kernel->engine, REGISTER_SP) - NEAR_STACK_POINTER;
    bool overflow = fault->access != PROT_EXEC && fault->address - near_stack < 2 * NEAR_STACK_POINTER;
    const char *access = fault->access == PROT_EXEC    ? "a jump to"
                         : fault->access == PROT_WRITE ? "a write to"
                                                       : "a read of";
    char *cause = text_format("%s%s %s 0x%" PRIx64, overflow ? "stack overflow: " : "", access, kind->text,
                              fault->address);
    process_kill(process, kind->signal, cause);
    free(cause);
}

void signals_raise_fault(struct process *process, const struct stop *fault)
{
    const struct fault_kind *kind = &FAULTS[fault->reason];
    struct thread_signals *own = &current_thread(process)->signals;
    uint64_t pc = kind->code == SI_KERNEL ? 0 : engine_get(process->kernel->engine, REGISTER_PC);
    siginfo_t info = signal_info(process, kind->signal, kind->code);
    memcpy(&info.si_addr, kind->has_address ? &fault->address : &pc, sizeof info.si_addr);
    own->fault = *fault;

    /* A fault can be neither put off nor ignored. */
    bool handled = process->signals.actions[kind->signal].handler > HANDLER_IGNORE &&
                   !(own->mask & signal_bit(kind->signal));
    if (!handled || !start_handler(process, &info))
        die_of_fault(process, fault);
}

int64_t sys_rt_sigreturn(struct process *process)
{
    struct signal_frame frame;
    if (!process->kernel->abi->leave_handler(process->kernel->engine, process->memory->space, &frame)) {
        process_kill(process, SIGSEGV, "a return from a signal handler whose frame is damaged");
        return CALL_NO_RESULT;
    }
    signals_set_mask(process, frame.mask);
    signals_set_stack(process, frame.alternate_stack);
    struct trace_event event = {.address = engine_get(process->kernel->engine, REGISTER_SP)};
    trace_emit(process->kernel->config.trace, RECORD_SIGNAL_RETURN, event);
    return CALL_NO_RESULT;
}
