#include "isa/aarch64/catalog.h"

#include "base/text.h"

enum { CLASS_LOW = 25, CLASS_BITS = 4, NO_SIZE = 9 };

const struct group_list aarch64_group_lists[] = {
    {aarch64_integer_groups, NULL},     {aarch64_memory_groups, NULL},
    {aarch64_vector_groups, NULL},      {aarch64_later_groups, NULL},
    {aarch64_sve_groups, "sve"},        {aarch64_sve_float_groups, "sve"},
    {aarch64_sve_memory_groups, "sve"}, {aarch64_sve2_groups, "sve2"},
    {aarch64_refused_groups, NULL},     {0},
};

static const char size_letters[] = "bhsdq";

uint32_t group_bits(const struct encoding_group *group, const char *marks)
{
    uint32_t mask = 0;
    for (const char *mark = group->bits; *mark; mark++)
        if (*mark != ' ')
            mask = mask << 1 | (strchr(marks, *mark) != NULL);
    return mask;
}

static void add_group(struct catalog *catalog, const struct encoding_group *group, const char *extension)
{
    uint32_t mask = group_bits(group, "01o"), ones = group_bits(group, "1"),
             selector = group_bits(group, "o");
    const char *rest = group->mnemonics;
    char word[24];
    int length;
    for (unsigned index = 0; sscanf(rest, "%23s%n", word, &length) == 1; rest += length, index++) {
        if (word[0] == '-')
            continue;
        struct encoding encoding = {group, extension, mask, ones | spread_bits(index, selector),
                                    .operation = OP_COUNT};
        if (word[0] == '&' || word[0] == '+')
            encoding.role = word[0];
        if (group->shapes)
            snprintf(encoding.shapes, sizeof encoding.shapes, "%s", group->shapes);
        sscanf(word + (encoding.role != 0), "%11[^:]:%11s", encoding.mnemonic, encoding.shapes);
        for (uint32_t kind = 0; kind < CATALOG_CLASSES; kind++)
            if (bits_at((kind << CLASS_LOW ^ encoding.value) & mask, CLASS_LOW, CLASS_BITS) == 0)
                *array_push(&catalog->classes[kind]) = encoding;
    }
}

void catalog_fill(struct catalog *catalog)
{
    *catalog = (struct catalog){0};
    for (const struct group_list *list = aarch64_group_lists; list->groups; list++)
        for (const struct encoding_group *group = list->groups; group->bits; group++)
            add_group(catalog, group, group->extension ?: list->extension);
}

void catalog_clear(struct catalog *catalog)
{
    for (size_t i = 0; i < CATALOG_CLASSES; i++)
        free(catalog->classes[i].items);
}

static unsigned float_size(enum size_rule rule, uint32_t word)
{
    unsigned single_or_double = SIZE_WORD + bits_at(word, 22, 1);
    unsigned half = bits_at(word, 22, 1) ? NO_SIZE : SIZE_HALF;
    switch (rule) {
    case SIZE_FLOAT_UNARY:
        if (bits_at(word, 19, 2) == 0)
            return single_or_double;
        return bits_at(word, 19, 4) == 0xf ? SIZE_HALF : NO_SIZE;
    case SIZE_FLOAT_REDUCE:
        return bits_at(word, 29, 1) ? single_or_double : half;
    case SIZE_FLOAT_ELEMENT:
        return bits_at(word, 23, 1) ? single_or_double : half;
    default:
        return single_or_double;
    }
}

static unsigned size_by_fields(const struct encoding *encoding, uint32_t word)
{
    uint32_t plain = group_bits(encoding->group, "s"), highest = group_bits(encoding->group, "t"),
             lowest = group_bits(encoding->group, "u");
    if (plain)
        return gather_bits(word, plain) + (powerof2(plain) ? SIZE_WORD : 0);
    if (!highest && !lowest)
        return strchr(size_letters, encoding->shapes[0]) - size_letters;
    uint32_t field = gather_bits(word, highest | lowest);
    return !field ? NO_SIZE : highest ? 31 - __builtin_clz(field) : __builtin_ctz(field);
}

static unsigned element_size(const struct encoding *encoding, uint32_t word)
{
    enum size_rule rule = encoding->group->size;
    static const unsigned float_types[] = {SIZE_WORD, SIZE_DOUBLE, NO_SIZE, SIZE_HALF};
    switch (rule) {
    case SIZE_BYTE:
    case SIZE_HALF:
    case SIZE_WORD:
    case SIZE_DOUBLE:
        return rule;
    case SIZE_AT_10:
        return bits_at(word, 10, 2);
    case SIZE_AT_22:
        return bits_at(word, 22, 2);
    case SIZE_AT_30:
        return bits_at(word, 30, 2);
    case SIZE_FLOAT_TYPE:
        return float_types[bits_at(word, 22, 2)];
    case SIZE_SHIFT:
        return bits_at(word, 19, 4) ? 31 - __builtin_clz(bits_at(word, 19, 4)) : NO_SIZE;
    case SIZE_COPY:
        return bits_at(word, 16, 4) ? __builtin_ctz(bits_at(word, 16, 4)) : NO_SIZE;
    case SIZE_VECTOR_LOAD:
        return bits_at(word, 23, 1) << 2 | bits_at(word, 30, 2);
    case SIZE_VECTOR_PAIR:
        return SIZE_WORD + bits_at(word, 30, 2);
    case SIZE_LANE:
        if (bits_at(word, 14, 2) == SIZE_WORD)
            return SIZE_WORD + bits_at(word, 10, 1);
        return bits_at(word, 14, 2) < SIZE_WORD ? bits_at(word, 14, 2) : NO_SIZE;
    case SIZE_BY_FIELDS:
        return size_by_fields(encoding, word);
    default:
        return float_size(rule, word);
    }
}

static bool has_shape(const struct encoding *encoding, uint32_t word, unsigned size)
{
    if (!encoding->shapes[0])
        return size <= SIZE_QUAD;
    if (encoding->group->size == SIZE_BY_FIELDS)
        return size <= SIZE_QUAD && strchr(encoding->shapes, size_letters[size]);
    if (size > SIZE_DOUBLE)
        return false;
    bool full = bits_at(word, BIT_Q, 1);
    if (bits_at(word, BIT_SCALAR, 1))
        return (full || encoding->group->size == SIZE_FLOAT_TYPE) && strchr(encoding->shapes, "BHSD"[size]);
    return (full || size < SIZE_DOUBLE) && strchr(encoding->shapes, "bhsd"[size]);
}

struct encoding *catalog_find(const struct catalog *catalog, uint32_t word, unsigned *size)
{
    array_each(encoding, &catalog->classes[bits_at(word, CLASS_LOW, CLASS_BITS)]) {
        if ((word & encoding->mask) != encoding->value)
            continue;
        if (encoding->group->same_sources && register_at(word, FIELD_N) != register_at(word, FIELD_M))
            continue;
        *size = element_size(encoding, word);
        if (has_shape(encoding, word, *size))
            return encoding;
    }
    return NULL;
}
