/* Reads and spells the values of a model's keys. */
#include <ctype.h>
#include <inttypes.h>

#include "base/text.h"
#include "model/keys.h"

static const char blanks[] = " \t,";

/* There is one line size, but people look for it beside a cache's other values. The last is a released name.
 */
static const struct alias {
    const char *name, *key;
} aliases[] = {{"l1d.line_size", "cache.line_size"}, {"l1d.line", "cache.line_size"},
               {"l2.line_size", "cache.line_size"},  {"l2.line", "cache.line_size"},
               {"cache.line", "cache.line_size"},    {"access.crowded_store", "l1d.same_set"}};

const struct key *key_find(const char *name, struct error *error)
{
    for (size_t i = 0; i < COUNT_OF(aliases); i++)
        if (strcasecmp(name, aliases[i].name) == 0)
            name = aliases[i].key;
    for (const struct key *key = model_keys; key->name; key++)
        if (strcasecmp(name, key->name) == 0)
            return key;

    struct nearest nearest = {.typed = name};
    for (const struct key *key = model_keys; key->name; key++)
        nearest_offer(&nearest, key->name);
    error_set(error, "there is no key '%s'. The nearest is '%s', and 'cyclometer cpus NAME' lists them all",
              name, nearest.name);
    return NULL;
}

static bool is_text(const struct key *key)
{
    return key->kind == VALUE_TEXT || key->kind == VALUE_NOTE;
}

static const char *get_text(const struct key *key, const struct parameters *parameters)
{
    const char *text = *(char *const *)((const char *)parameters + key->offset);
    return text ? text : "";
}

static uint64_t get_number(const struct key *key, const struct parameters *parameters)
{
    const void *field = (const char *)parameters + key->offset;
    if (key->kind == VALUE_FLAG)
        return *(const bool *)field;
    if (key->kind == VALUE_SIZE || key->kind == VALUE_SEED)
        return *(const uint64_t *)field;
    return *(const uint32_t *)field;
}

static void set_number(const struct key *key, void *field, uint64_t number)
{
    if (key->kind == VALUE_FLAG)
        *(bool *)field = number;
    else if (key->kind == VALUE_SIZE || key->kind == VALUE_SEED)
        *(uint64_t *)field = number;
    else
        *(uint32_t *)field = number;
}

static bool parse_hex(const char *text, uint64_t *number)
{
    char *rest;
    *number = strtoull(text, &rest, 16);
    return strncasecmp(text, "0x", 2) == 0 && !*rest;
}

static bool parse_fraction(const char *text, uint64_t *hundredths)
{
    if (!isdigit((unsigned char)*text))
        return false;
    char *rest;
    unsigned long long whole = strtoull(text, &rest, 10);
    *hundredths = MIN(whole, UINT32_MAX) * HUNDREDTHS;
    if (*rest == '.')
        rest++;
    for (unsigned place = HUNDREDTHS / 10; place && isdigit((unsigned char)*rest); place /= 10)
        *hundredths += place * (*rest++ - '0');
    return !*rest;
}

static bool parse_flag(const char *text, uint64_t *flag)
{
    bool is_set = false, is_flag = text_to_flag(text, &is_set);
    *flag = is_set;
    return is_flag;
}

static bool parse_choice(const struct key *key, const char *text, size_t length, uint64_t *index)
{
    for (*index = 0; *index <= key->most; ++*index)
        if (strlen(key->choices[*index]) == length && strncasecmp(text, key->choices[*index], length) == 0)
            return true;
    return false;
}

static bool parse_choices(const struct key *key, const char *text, uint64_t *bits)
{
    for (*bits = 0; *text; text += strspn(text, blanks)) {
        uint64_t index;
        size_t length = strcspn(text, blanks);
        if (!parse_choice(key, text, length, &index))
            return false;
        *bits |= UINT64_C(1) << index;
        text += length;
    }
    return true;
}

static bool parse_number(const struct key *key, const char *text, uint64_t *number)
{
    switch (key->kind) {
    case VALUE_FLAG:
        return parse_flag(text, number);
    case VALUE_CHOICE:
        return parse_choice(key, text, strlen(text), number);
    case VALUE_CHOICES:
        return parse_choices(key, text, number);
    case VALUE_SIZE:
        return text_to_size(text, number) && *number >= key->least;
    case VALUE_HEX:
        return parse_hex(text, number) && *number <= key->most;
    case VALUE_FRACTION:
        return parse_fraction(text, number) && *number <= key->most;
    default:
        return text_to_size(text, number) && *number >= key->least && *number <= key->most;
    }
}

static char *join_choices(const struct key *key, uint64_t bits, const char *separator)
{
    char *joined = text_copy("");
    for (uint32_t i = 0; i <= key->most; i++)
        if (bits >> i & 1)
            text_append(&joined, "%s%s", *joined ? separator : "", key->choices[i]);
    return joined;
}

static char *describe_allowed(const struct key *key)
{
    switch (key->kind) {
    case VALUE_FLAG:
        return text_copy("yes or no");
    case VALUE_CHOICE:
    case VALUE_CHOICES:
        return join_choices(key, UINT64_MAX, " or ");
    case VALUE_SIZE:
        return text_copy("a whole number of bytes above 0, such as 32768, 48K or 2M");
    case VALUE_HEX:
        return text_copy("up to eight hexadecimal digits after 0x");
    case VALUE_FRACTION:
        return text_format("a number from 0 to %u, with up to two decimals", key->most / HUNDREDTHS);
    default:
        return text_format("a whole number from %u to %u", key->least, key->most);
    }
}

/* Spacing must not move the digest, and a stored model must keep each value on its own line. */
static char *copy_evenly_spaced(const char *text)
{
    char *copy = text_copy(text), *end = copy;
    for (; *text; text++)
        if (!isspace((unsigned char)*text))
            *end++ = *text;
        else if (end > copy && text[1] && !isspace((unsigned char)text[1]))
            *end++ = ' ';
    *end = '\0';
    return copy;
}

bool key_assign(const struct key *key, struct parameters *parameters, const char *value, struct error *error)
{
    void *field = (char *)parameters + key->offset;
    if (is_text(key)) {
        free(*(char **)field);
        *(char **)field = copy_evenly_spaced(value);
        return true;
    }

    uint64_t number;
    if (!parse_number(key, value, &number)) {
        char *allowed = describe_allowed(key);
        error_set(error, "%s is '%s', but must be %s", key->name, value, allowed);
        free(allowed);
        return false;
    }
    set_number(key, field, number);
    return true;
}

bool key_is_set(const struct key *key, const struct parameters *parameters)
{
    return is_text(key) ? *get_text(key, parameters) : get_number(key, parameters) != 0;
}

bool key_is_missing(const struct key *key, const struct parameters *parameters)
{
    return key->least > 0 && key_applies(key, parameters) && !key_is_set(key, parameters);
}

char *key_value(const struct key *key, const struct parameters *parameters)
{
    if (is_text(key))
        return text_copy(get_text(key, parameters));

    uint64_t number = get_number(key, parameters);
    switch (key->kind) {
    case VALUE_FLAG:
        return text_copy(number ? "yes" : "no");
    case VALUE_CHOICE:
        return text_copy(key->choices[number]);
    case VALUE_CHOICES:
        return join_choices(key, number, " ");
    case VALUE_SIZE:
        return text_size(number);
    case VALUE_HEX:
        return text_format("0x%08" PRIx64, number);
    case VALUE_FRACTION:
        if (number % HUNDREDTHS)
            return text_format("%" PRIu64 ".%02" PRIu64, number / HUNDREDTHS, number % HUNDREDTHS);
        return text_format("%" PRIu64, number / HUNDREDTHS);
    default:
        return text_format("%" PRIu64, number);
    }
}

void parameters_release(struct parameters *parameters)
{
    for (const struct key *key = model_keys; key->name; key++)
        if (is_text(key))
            free(*(char **)((char *)parameters + key->offset));
    chip_clear(&parameters->chip);
}
