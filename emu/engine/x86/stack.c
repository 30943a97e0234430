#include "engine/x86/routines.h"

/* push and call with a memory operand. A stub's instruction may use only one address. */
bool x86_push_memory(struct x86 *cpu, const struct instruction *instruction,
                     const struct x86_instruction *insn)
{
    struct stub_frame *frame = &cpu->frame;
    uint64_t source = x86_address_of(cpu, &insn->address), value;
    uint64_t top = frame->general[RSP] - sizeof value;
    if (!x86_read(cpu, source, &value, sizeof value))
        return false;
    if (insn->method == METHOD_CALL_MEMORY) {
        frame->next = value;
        value = instruction_end(instruction);
    }
    if (!x86_write(cpu, top, &value, sizeof value))
        return false;
    frame->general[RSP] = top;
    *frame->words++ = source;
    *frame->words++ = top;
    return true;
}

/* Unicorn runs as the kernel would, so its own popf changes too much. */
bool x86_pop_flags(struct x86 *cpu, const struct instruction *instruction, const struct x86_instruction *insn)
{
    uint64_t *stack = &cpu->frame.general[RSP], flags = cpu->eflags;
    if (!x86_read(cpu, *stack, &flags, insn->memory_size))
        return false;
    if (flags & FLAG_TRAP) {
        cpu->stop =
            (struct stop){STOP_UNSUPPORTED,
                          .message = "it sets the trap flag, and Cyclometer cannot single-step a program"};
        return false;
    }
    x86_trace_range(cpu, instruction, *stack, insn->memory_size);
    *stack += insn->memory_size;
    cpu->eflags = x86_user_flags(flags);
    cpu->frame.flags = flags & STATUS_FLAGS;
    return true;
}
