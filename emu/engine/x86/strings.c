/* String instructions. With a repeat prefix, each is still one instruction in the trace, with a span for each
 * string. After a fault the registers say how far it got, as on hardware, so it can be resumed. A very long
 * one is interrupted in the same way now and then, which bounds what the other stages must hold for one
 * record. */
#include <string.h>

#include "engine/x86/routines.h"

enum { MAX_STRING_BYTES = 4 << 20 };

static uint16_t comparison_flags(uint64_t left, uint64_t right, size_t size)
{
    uint64_t sign = UINT64_C(1) << (8 * size - 1), difference = left - right;
    uint16_t flags = (left ^ right ^ difference) & FLAG_ADJUST;
    flags |= left < right ? FLAG_CARRY : 0;
    flags |= left == right ? FLAG_ZERO : 0;
    flags |= difference & sign ? FLAG_SIGN : 0;
    flags |= (left ^ right) & (left ^ difference) & sign ? FLAG_OVERFLOW : 0;
    flags |= __builtin_parity((uint8_t)difference) ? 0 : FLAG_PARITY;
    return flags;
}

static bool reads_source(const struct x86_instruction *insn)
{
    return insn->method != METHOD_STOS && insn->method != METHOD_SCAS;
}

static bool compares(const struct x86_instruction *insn)
{
    return insn->method == METHOD_CMPS || insn->method == METHOD_SCAS;
}

/* Does one element. */
static bool do_one(struct x86 *cpu, const struct x86_instruction *insn)
{
    uint64_t *general = cpu->frame.general, value = 0, other = 0;
    size_t size = insn->element_size;
    memcpy(&value, &general[RAX], size);
    if (reads_source(insn) && !x86_read(cpu, general[RSI], &value, size))
        return false;

    if (insn->method == METHOD_LODS) {
        memcpy(&general[RAX], &value, size < 4 ? size : 8);
        return true;
    }
    if (!compares(insn))
        return x86_write(cpu, general[RDI], &value, size);
    if (!x86_read(cpu, general[RDI], &other, size))
        return false;
    cpu->frame.flags = comparison_flags(value, other, size);
    return true;
}

/* Repeats the first `period` bytes until there are `size`. */
static void repeat_pattern(uint8_t *bytes, size_t period, size_t size)
{
    for (size_t done = period; done < size; done *= 2)
        memcpy(bytes + done, bytes, MIN(done, size - done));
}

/* How many whole elements from `address` up allow `access` and are in one piece on the host. */
static uint64_t elements_at(struct x86 *cpu, uint64_t address, size_t size, int access, uint8_t **host)
{
    struct window window = space_window(cpu->space, address, access);
    if (window.start == window.end)
        return 0;
    *host = window.host + (address - window.start);
    return (window.end - address) / size;
}

/* Does as many elements of an upward movs or stos as one library call can, up to `most`, and returns how
 * many. */
static uint64_t do_many(struct x86 *cpu, const struct x86_instruction *insn, uint64_t most)
{
    const uint64_t *general = cpu->frame.general;
    size_t size = insn->element_size;
    uint8_t *to = NULL, *from = NULL;
    uint64_t count = elements_at(cpu, general[RDI], size, PROT_WRITE, &to);
    count = MIN(count, most);

    if (insn->method == METHOD_MOVS) {
        uint64_t readable = elements_at(cpu, general[RSI], size, PROT_READ, &from);
        uint64_t before_overlap = (general[RDI] - general[RSI]) / size; /* Later ones copy what it wrote. */
        count = MIN(count, MIN(readable, before_overlap));
        if (count)
            memmove(to, from, count * size);
    } else if (count) {
        memcpy(to, &general[RAX], size);
        repeat_pattern(to, size, count * size);
    }
    return count;
}

bool x86_repeat(struct x86 *cpu, const struct instruction *instruction, const struct x86_instruction *insn)
{
    uint64_t *general = cpu->frame.general, size = insn->element_size, total = 0;
    bool downward = cpu->eflags & FLAG_DIRECTION;
    uint64_t stride = downward ? -size : size;
    uint8_t strings[2], string_count = 0; /* in the order of the instruction's accesses */
    if (reads_source(insn))
        strings[string_count++] = RSI;
    if (insn->method != METHOD_LODS)
        strings[string_count++] = RDI;

    uint64_t once = 1, *left = insn->repeats ? &general[RCX] : &once, most = MAX_STRING_BYTES / size;
    bool is_over = *left == 0;
    while (!is_over && total < most) {
        uint64_t done =
            insn->repeats && insn->stores && !downward ? do_many(cpu, insn, MIN(*left, most - total)) : 0;
        if (!done && !do_one(cpu, insn))
            return false;
        done = MAX(done, 1);
        total += done;
        *left -= done;
        for (size_t i = 0; i < string_count; i++)
            general[strings[i]] += done * stride;
        is_over = *left == 0 || (compares(insn) && (bool)(cpu->frame.flags & FLAG_ZERO) != insn->while_equal);
    }

    const uint64_t *words = cpu->frame.words;
    for (size_t i = 0; i < string_count; i++) {
        uint64_t end = general[strings[i]];
        struct span span = {downward ? end + size : end - total * size,
                            total * size | (downward ? SPAN_DOWNWARD : 0)};
        x86_trace(cpu, &instruction->accesses[i], &span, total != 0);
    }
    trace_weigh_string(cpu->running->trace, total * size * string_count);
    if (!is_over)
        cpu->stop = engine_interrupt_string(cpu->engine, words, cpu->frame.words - words);
    return is_over;
}
