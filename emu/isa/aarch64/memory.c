/* AArch64's addressing modes. A pair or a list of registers is one access. In a form's key, memory is
 * m, m+index, m+scaled, m+pc, or m+pre or m+post when the base register steps. */
#include "base/text.h"
#include "isa/aarch64/reading.h"

/* Each mode completes the access, and returns its spelling; or NULL if the word has no such mode. */
typedef const char *mode_reader(const struct reading *reading, struct access *access);

static const char *step_base(const struct reading *reading, struct access *access, int32_t step, bool first)
{
    reading->instruction->stepped = access->base;
    reading->instruction->constant = step;
    access->displacement = first ? step : 0;
    return first ? "m+pre" : "m+post";
}

static uint8_t index_register(const struct reading *reading)
{
    unsigned field = register_at(reading->word, FIELD_M);
    return field == ZERO_OR_SP ? NO_REGISTER : AARCH64_X0 + field;
}

static const char *base_mode(UNUSED const struct reading *reading, UNUSED struct access *access)
{
    return "m";
}

static const char *literal_mode(UNUSED const struct reading *reading, struct access *access)
{
    access->base = NO_REGISTER;
    return "m+pc";
}

static const char *single_mode(const struct reading *reading, struct access *access)
{
    enum { POST_INDEX = 1, REGISTER_OFFSET = 2, PRE_INDEX = 3 };
    uint32_t word = reading->word;
    unsigned indexing = bits_at(word, 10, 2);
    if (bits_at(word, 24, 1)) {
        access->displacement = (int32_t)bits_at(word, 10, 12) << reading->size;
        return "m";
    }
    if (bits_at(word, 21, 1)) {
        if (indexing != REGISTER_OFFSET || !bits_at(word, 14, 1))
            return NULL;
        access->index = index_register(reading);
        access->scale = bits_at(word, 12, 1) ? 1 << reading->size : 1;
        return access->scale > 1 ? "m+scaled" : "m+index";
    }
    access->displacement = signed_bits_at(word, 12, 9);
    if (indexing == POST_INDEX || indexing == PRE_INDEX)
        return step_base(reading, access, access->displacement, indexing == PRE_INDEX);
    return "m";
}

static const char *unscaled_mode(const struct reading *reading, struct access *access)
{
    access->displacement = signed_bits_at(reading->word, 12, 9);
    return "m";
}

static const char *pair_mode(const struct reading *reading, struct access *access)
{
    access->displacement = signed_bits_at(reading->word, 15, 7) * (1 << reading->size);
    if (bits_at(reading->word, 23, 1))
        return step_base(reading, access, access->displacement, bits_at(reading->word, 24, 1));
    return "m";
}

static const char *lanes_mode(const struct reading *reading, struct access *access)
{
    if (!bits_at(reading->word, 23, 1))
        return register_at(reading->word, FIELD_M) ? NULL : "m";
    /* A register that holds the step is an index that adds nothing to this address. */
    access->index = index_register(reading);
    return step_base(reading, access, access->index ? 0 : access->size, false);
}

static const char *vectors_mode(const struct reading *reading, struct access *access)
{
    access->size = (access->size >> reading->size) * (bits_at(reading->word, BIT_Q, 1) ? 16 : 8);
    return lanes_mode(reading, access);
}

static const char *prefetch_mode(const struct reading *reading, struct access *access)
{
    access->kind = bits_at(reading->word, 1, 2) == 0 ? ACCESS_PREFETCH_L1 : ACCESS_PREFETCH_L2;
    access->size = 1;
    return single_mode(reading, access);
}

static const char *line_mode(const struct reading *reading, struct access *access)
{
    unsigned field = register_at(reading->word, FIELD_D);
    access->base = field == ZERO_OR_SP ? NO_REGISTER : AARCH64_X0 + field;
    access->size = AARCH64_ZEROED_BYTES;
    return "m";
}

static const char *flush_mode(const struct reading *reading, struct access *access)
{
    line_mode(reading, access);
    access->kind = ACCESS_FLUSH;
    access->size = 1;
    return "m";
}

static mode_reader *find_mode(const char *name)
{
    static const struct {
        const char *name;
        mode_reader *read;
    } modes[] = {
        {"single", single_mode},     {"pair", pair_mode},       {"base", base_mode},
        {"literal", literal_mode},   {"vectors", vectors_mode}, {"lanes", lanes_mode},
        {"prefetch", prefetch_mode}, {"line", line_mode},       {"flush", flush_mode},
        {"unscaled", unscaled_mode},
    };
    size_t i = 0;
    while (!text_equal(modes[i].name, name))
        i++;
    return modes[i].read;
}

bool aarch64_read_memory(struct reading *reading, const char *mode, unsigned count)
{
    struct access access = {
        .kind = mode[0] == '<' ? ACCESS_READ : ACCESS_WRITE,
        .size = count << reading->size,
        .base = AARCH64_X0 + register_at(reading->word, FIELD_N),
    };
    const char *spelling = find_mode(mode + strspn(mode, "<>"))(reading, &access);
    if (!spelling)
        return false;
    instruction_add_access(reading->instruction, access);
    if (text_starts_with(mode, "<>")) {
        access.kind = ACCESS_WRITE;
        instruction_add_access(reading->instruction, access);
    }
    aarch64_show(reading, spelling, access.displacement ? "[%s, #%d]" : "[%s]",
                 aarch64_register_name(access.base), access.displacement);
    return true;
}

uint64_t aarch64_index_offset(const struct instruction *instruction, uint64_t value)
{
    uint32_t word = aarch64_word(instruction->bytes);
    bool whole = bits_at(word, 13, 1), is_signed = bits_at(word, 15, 1);
    if (!whole)
        value = is_signed ? (uint64_t)(int32_t)value : (uint32_t)value;
    return value * instruction->accesses[0].scale;
}
