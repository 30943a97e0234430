/* What the files that print findings share. */
#pragma once

#include "report/explain/internal.h"

enum { INDENT = 3 };

static inline const char *text_of(const json_t *object, const char *member)
{
    return json_string_value(json_object_get(object, member)) ?: "";
}

static inline uint64_t count_of(const json_t *object, const char *member)
{
    return json_integer_value(json_object_get(object, member));
}

static inline double number_of(const json_t *object, const char *member)
{
    return json_number_value(json_object_get(object, member));
}

#define each_item(item, array) for (size_t index_ = 0; ((item) = json_array_get(array, index_)); index_++)

void print_layout(const json_t *layout, const struct screen *screen);
void print_timeline(const json_t *timeline, const struct screen *screen);
