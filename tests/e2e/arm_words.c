/* arm_words COUNT: prints so many random instructions of each form that is later than Armv8.2, for
 * programs/arm_forms.c to run. A line has the word, what that needs to know of it, and its text. */
#include <stdio.h>

#include "base/hash.h"
#include "isa/aarch64/aarch64.h"
#include "isa/aarch64/forms.h"
#include "isa/isa.h"

enum { MAX_FORMS = 8192, TRIES_FOR_EACH = 1500 };

static struct decoder *decoder;
static struct catalog catalog;
static unsigned printed[MAX_FORMS];

/* The program keeps its own state on the stack, and needs a base that is not an index too. */
static bool is_usable(const struct instruction *instruction)
{
    const struct access *access = instruction->accesses;
    return instruction->flow == FLOW_NEXT && (!access->base || access->base != access->index) &&
           !((registers_read(instruction) | registers_written(instruction)) & REGISTER_BIT(AARCH64_SP));
}

static void print_word(const struct instruction *instruction)
{
    struct operands operands = aarch64_operands(&catalog, instruction);
    const struct access *access = instruction->accesses;
    const struct address *address = &operands.address;
    bool is_gather = access->base >= AARCH64_V0 || access->index >= AARCH64_V0;
    unsigned size = !is_gather                   ? operands.size
                    : access->base >= AARCH64_V0 ? address->base.size
                                                 : address->offset.size;
    unsigned source_size = operands.sources[0].kind == OPERAND_VECTOR ? operands.sources[0].size : size;
    printf("%08x %u %u %d %d %d %d %s\n", aarch64_word(instruction->bytes), size, source_size,
           access->base - 1, access->index - 1, access->displacement, address->is_scalable,
           decoder_text(decoder, instruction->bytes, AARCH64_LENGTH, 0).text);
}

static void print_group(const struct encoding_group *group, unsigned count, uint64_t *seed)
{
    for (unsigned i = 0; i < count * TRIES_FOR_EACH; i++) {
        /* Now and then the registers are few, so that some are the same. */
        uint32_t word = random_next(seed) & ~(i % 4 ? 0 : group_bits(group, "dnma") & 0x1e7bde);
        uint8_t bytes[AARCH64_LENGTH];
        struct instruction instruction;
        unsigned size;
        word = (word & ~group_bits(group, "01")) | group_bits(group, "1");
        aarch64_put_word(bytes, word);
        const struct encoding *encoding = catalog_find(&catalog, word, &size);
        if (encoding && encoding->group == group &&
            decoder_decode(decoder, bytes, sizeof bytes, 0, &instruction) && is_usable(&instruction) &&
            printed[instruction.form->number]++ < count)
            print_word(&instruction);
    }
}

static bool is_later(const struct encoding_group *group)
{
    for (const struct encoding_group *later = aarch64_later_groups; later->bits; later++)
        if (later == group)
            return true;
    return group->size == SIZE_BY_FIELDS;
}

static bool has_every_form(void)
{
    sample_list forms = aarch64_forms();
    unsigned missing = 0, size;
    array_each(form, &forms) {
        struct instruction instruction;
        decoder_decode(decoder, form->bytes, form->length, 0, &instruction);
        if (is_later(catalog_find(&catalog, aarch64_word(form->bytes), &size)->group) &&
            instruction.flow == FLOW_NEXT && !printed[instruction.form->number])
            missing += fprintf(stderr, "no word for %s\n", instruction.form->text);
    }
    free(forms.items);
    return !missing;
}

int main(int argc, char **argv)
{
    uint64_t seed = 1;
    decoder = decoder_open(ISA_AARCH64);
    catalog_fill(&catalog);
    for (const struct group_list *list = aarch64_group_lists; list->groups; list++)
        for (const struct encoding_group *group = list->groups; group->bits; group++)
            if (is_later(group))
                print_group(group, argc > 1 ? strtoul(argv[1], NULL, 10) : 1, &seed);
    bool is_whole = has_every_form();
    catalog_clear(&catalog);
    decoder_close(decoder);
    return !is_whole;
}
