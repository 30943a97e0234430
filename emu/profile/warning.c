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

void warnings_add(warning_list *list, enum warning_kind kind, const char *region, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = text_format_list(format, arguments);
    va_end(arguments);
    *array_push(list) = (struct warning){kind, region ? text_copy(region) : NULL, text};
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

bool warning_spoils_figure(enum warning_kind kind)
{
    return kinds[kind].spoils_figure;
}
