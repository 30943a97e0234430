#include <string.h>

#include "engine/x86/routines.h"

static void set_pair(struct x86 *cpu, uint64_t value)
{
    cpu->frame.general[RAX] = (uint32_t)value;
    cpu->frame.general[RDX] = value >> 32;
}

static void set_operand(struct x86 *cpu, const struct x86_instruction *insn, uint64_t value)
{
    uint64_t *operand = &cpu->frame.general[insn->operands[0]];
    if (insn->operand_size == 4)
        *operand = 0;
    memcpy(operand, &value, insn->operand_size);
}

bool x86_ask_cpuid(struct x86 *cpu, UNUSED const struct instruction *instruction,
                   UNUSED const struct x86_instruction *insn)
{
    uint64_t *general = cpu->frame.general;
    struct cpuid_answer answer = x86_cpuid(&cpu->identity, general[RAX], general[RCX]);
    general[RAX] = answer.words[CPUID_EAX];
    general[RBX] = answer.words[CPUID_EBX];
    general[RCX] = answer.words[CPUID_ECX];
    general[RDX] = answer.words[CPUID_EDX];
    return true;
}

bool x86_xgetbv(struct x86 *cpu, UNUSED const struct instruction *instruction,
                UNUSED const struct x86_instruction *insn)
{
    if ((uint32_t)cpu->frame.general[RCX] != 0)
        return x86_stop(cpu, STOP_PROTECTION);
    set_pair(cpu, cpu->identity.components);
    return true;
}

bool x86_read_time(struct x86 *cpu, UNUSED const struct instruction *instruction,
                   const struct x86_instruction *insn)
{
    set_pair(cpu, cpu->config.read_cycles(cpu->config.context));
    if (insn->method == METHOD_RDTSCP)
        cpu->frame.general[RCX] = cpu->running->core;
    return true;
}

bool x86_read_processor(struct x86 *cpu, UNUSED const struct instruction *instruction,
                        const struct x86_instruction *insn)
{
    set_operand(cpu, insn, cpu->running->core);
    return true;
}

bool x86_read_random(struct x86 *cpu, UNUSED const struct instruction *instruction,
                     const struct x86_instruction *insn)
{
    set_operand(cpu, insn, cpu->config.read_random(cpu->config.context));
    cpu->frame.flags = FLAG_CARRY;
    return true;
}

bool x86_read_base(struct x86 *cpu, UNUSED const struct instruction *instruction,
                   const struct x86_instruction *insn)
{
    set_operand(cpu, insn, cpu->frame.segment_bases[insn->address.segment]);
    return true;
}

bool x86_write_base(struct x86 *cpu, UNUSED const struct instruction *instruction,
                    const struct x86_instruction *insn)
{
    uint64_t base = 0;
    memcpy(&base, &cpu->frame.general[insn->operands[0]], insn->operand_size);
    bool canonical = base < SPACE_END || base >= -SPACE_END;
    if (!canonical)
        return x86_stop(cpu, STOP_PROTECTION);
    engine_set(cpu->engine, insn->address.segment == SEGMENT_FS ? REGISTER_THREAD_POINTER : REGISTER_GS_BASE,
               base);
    return true;
}

bool x86_system_call(struct x86 *cpu, const struct instruction *instruction,
                     UNUSED const struct x86_instruction *insn)
{
    engine_set(cpu->engine, RCX, instruction_end(instruction));
    engine_set(cpu->engine, R11, cpu->eflags);
    return x86_stop(cpu, STOP_SYSTEM_CALL);
}

bool x86_raise(struct x86 *cpu, const struct instruction *instruction, const struct x86_instruction *insn)
{
    x86_stop(cpu, insn->method == METHOD_BREAKPOINT ? STOP_BREAKPOINT : STOP_PROTECTION);
    if (insn->method == METHOD_ILLEGAL)
        cpu->stop = (struct stop){.reason = STOP_ILLEGAL, .address = instruction->address};
    return false;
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
