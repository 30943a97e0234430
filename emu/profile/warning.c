#include "profile/warning.h"

#include <strings.h>

#include "base/text.h"

static const struct {
    const char *name;
    bool spoils_figure;
} kinds[] = {
#define X(constant, name, spoils) {#name, spoils},
    WARNINGS(X)
#undef X
};

struct warning *warnings_add(warning_list *list, enum warning_kind kind, const char *region,
                             const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = text_format_list(format, arguments);
    va_end(arguments);
    struct warning *warning = array_push(list);
    *warning =
        (struct warning){kind, kinds[kind].spoils_figure, text, .region = region ? text_copy(region) : NULL};
    return warning;
}

struct warning *warnings_add_copy(warning_list *list, const struct warning *warning)
{
    struct warning *copy = warnings_add(list, warning->kind, warning->region, "%s", warning->text);
    copy->spoils = warning->spoils;
    copy->function = warning->function;
    return copy;
}

void warnings_merge(warning_list *list, const warning_list *more)
{
    size_t earlier = list->count;
    array_each(warning, more) {
        size_t i = 0;
        while (i < earlier && !text_equal(list->items[i].text, warning->text))
            i++;
        if (i == earlier)
            warnings_add_copy(list, warning);
    }
}

const struct warning *warnings_find_spoiling(const warning_list *list, warning_set accepted)
{
    array_each(warning, list)
        if (warning->spoils && !(accepted & WARNING_BIT(warning->kind)))
            return warning;
    return NULL;
}

void warnings_clear(warning_list *list)
{
    array_each(warning, list) {
        free(warning->region);
        free(warning->text);
    }
    free(list->items);
    *list = (warning_list){0};
}

const char *warning_name(enum warning_kind kind)
{
    return kinds[kind].name;
}

bool warning_from_name(const char *name, enum warning_kind *kind)
{
    for (*kind = 0; *kind < WARNING_KIND_COUNT; ++*kind)
        if (strcasecmp(name, kinds[*kind].name) == 0)
            return true;
    *kind = WARNING_NOTE;
    return false;
}

static bool add_kind(warning_set *set, const char *name, struct error *error)
{
    enum warning_kind kind;
    if (warning_from_name(name, &kind)) {
        *set |= WARNING_BIT(kind);
        return true;
    }
    struct nearest nearest = {.typed = name};
    for (kind = 0; kind < WARNING_KIND_COUNT; kind++)
        nearest_offer(&nearest, kinds[kind].name);
    return error_set(error, "there is no warning '%s'. Did you mean '%s'?", name, nearest.name);
}

bool warning_set_parse(warning_set *set, const char *text, struct error *error)
{
    char *copy = text_copy(text), *rest;
    bool known = true;
    for (char *name = strtok_r(copy, ", \t", &rest); name && known; name = strtok_r(NULL, ", \t", &rest))
        known = add_kind(set, name, error);
    free(copy);
    return known;
}

char *warning_describe(const struct warning *warning)
{
    return text_format("%s [%s]", warning->text, warning_name(warning->kind));
}
