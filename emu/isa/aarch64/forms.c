#include "isa/aarch64/forms.h"

#include "isa/aarch64/catalog.h"
#include "isa/aarch64/fields.h"
#include "isa/isa.h"

enum { SAMPLE_REGISTERS = 4 << FIELD_D | 10 << FIELD_N | 20 << FIELD_A | 14 << FIELD_M };

/* The bits that are the same in all of a group's samples. */
static uint32_t fixed_bits(const struct encoding_group *group)
{
    static const struct {
        const char *letter;
        uint32_t value;
    } fields[] = {{"d", 4}, {"n", 10}, {"a", 20}, {"m", 14},
                  {"g", 1}, {"i", 3},  {"j", 1},  {"p", PATTERN_ALL}};
    uint32_t fixed = group_bits(group, "1:");
    if (group->size != SIZE_BY_FIELDS)
        return fixed | (group_bits(group, "dnam") & SAMPLE_REGISTERS);
    for (size_t i = 0; i < COUNT_OF(fields); i++)
        fixed |= spread_bits(fields[i].value, group_bits(group, fields[i].letter));
    /* An index into the whole vector stays within its first segment. */
    return group_bits(group, "u") ? fixed & ~group_bits(group, "i") : fixed;
}

static void add_samples(struct decoder *decoder, const struct encoding_group *group, sample_list *found,
                        uint32_t *forms_seen)
{
    uint32_t fixed = fixed_bits(group), varied = group_bits(group, "?ostuqfkM");
    /* Counting down finds ldr before ldur, and ldp before ldnp, which share their keys. */
    for (uint32_t choice = 1U << __builtin_popcount(varied); choice-- > 0;) {
        struct sample sample = {.length = AARCH64_LENGTH};
        struct instruction instruction;
        aarch64_put_word(sample.bytes, fixed | spread_bits(choice, varied));
        /* Forms are numbered in the order of first sight. */
        if (!decoder_decode(decoder, sample.bytes, sample.length, 0, &instruction) ||
            instruction.form->number < *forms_seen)
            continue;
        ++*forms_seen;
        if (instruction.flow != FLOW_TRAP)
            *array_push(found) = sample;
    }
}

sample_list aarch64_forms(void)
{
    struct decoder *decoder = decoder_open(ISA_AARCH64);
    sample_list found = {0};
    uint32_t forms_seen = 0;
    for (const struct group_list *list = aarch64_group_lists; list->groups; list++)
        for (const struct encoding_group *group = list->groups; group->bits; group++)
            add_samples(decoder, group, &found, &forms_seen);
    decoder_close(decoder);
    return found;
}
