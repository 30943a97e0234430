/* Finds what a mnemonic does. */
#include "isa/aarch64_software/computation.h"
#include "isa/set.h"

static const struct {
    enum style style;
    const char *patterns;
} styles[] = {
    {STYLE_UNSIGNED, "u* f* bf* lsr* cmph? cmpl[os] whileh? whilel[os] while[wr][rw] pmul* sri xar rax1"},
    {STYLE_FLOAT, "f*"},
    {STYLE_SATURATES, "[su]q* suqadd usqadd"},
    {STYLE_UNSIGNED_RESULT, "u* sq*un? sqshlu"},
    {STYLE_REVERSED, "*subr ?divr asrr lsrr lslr *shlr"},
    {STYLE_PAIRWISE, "*addp ?maxp ?minp fm??nmp"},
    {STYLE_COMPLEX_SUM, "*cadd"},
    {STYLE_COMPLEX_PRODUCT, "*cmla sqrdcmlah"},
    {STYLE_WHOLE_LANES, "*dot ?adalp"},
    {STYLE_FIRST_TOP, "*[lnw]t *ltb eortb"},
    {STYLE_SECOND_TOP, "*[lnw]t *lbt"},
    {STYLE_FILLS_LANE, "fcvtzs"},
    {STYLE_SUBTRACTS, "*dec? sbcl?"},
};

struct method aarch64_method(const char *mnemonic)
{
    static const struct rule *const lists[] = {segment_rules, integer_rules, float_rules, permutation_rules,
                                               predicate_rules};
    struct method method = {0};
    for (size_t i = 0; i < COUNT_OF(lists); i++)
        for (const struct rule *rule = lists[i]; rule->patterns && !method.run; rule++)
            if (mnemonic_matches(rule->patterns, mnemonic))
                method = (struct method){rule->run, .style = lists[i] == predicate_rules ? STYLE_IN_BITS : 0};
    for (size_t i = 0; i < COUNT_OF(styles); i++)
        if (mnemonic_matches(styles[i].patterns, mnemonic))
            method.style |= styles[i].style;
    return method;
}

static bool has_lanes(const struct operand *operand)
{
    return operand->kind == OPERAND_VECTOR || operand->kind == OPERAND_PREDICATE;
}

static bool is_plain(struct method method, const struct operands *operands)
{
    for (const struct operand *source = operands->sources;
         source < operands->sources + operands->source_count; source++)
        if (source->is_indexed || source->kind == OPERAND_SCALAR ||
            (has_lanes(source) && source->size != method.size && !(method.style & STYLE_WHOLE_LANES)))
            return false;
    return operands->destination.size == method.size && method.size <= SIZE_DOUBLE &&
           !(method.style &
             (STYLE_SATURATES | STYLE_REVERSED | STYLE_PAIRWISE | STYLE_COMPLEX_SUM | STYLE_COMPLEX_PRODUCT));
}

struct method aarch64_fit_method(struct method method, const struct operands *operands)
{
    method.size = operands->size;
    if (has_lanes(&operands->destination))
        method.size =
            MAX(operands->destination.size, has_lanes(operands->sources) ? operands->sources[0].size : 0);
    method.style |= is_plain(method, operands) ? STYLE_PLAIN : 0;
    return method;
}
