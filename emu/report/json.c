#include "report/json.h"

#include <math.h>

#include "report/printable.h"

void json_print(json_t *json, FILE *out)
{
    json_dumpf(json, out, JSON_FIGURES | JSON_ENSURE_ASCII | JSON_INDENT(2));
    fputc('\n', out);
    json_decref(json);
}

json_t *json_rounded(double number)
{
    return json_real(round(number * THOUSANDTHS) / THOUSANDTHS);
}

json_t *json_text(const char *text)
{
    if (!text)
        return json_null();
    char *valid = printable_utf8(text);
    json_t *string = json_string_nocheck(valid);
    free(valid);
    return string;
}

json_t *json_notes(const warning_list *warnings)
{
    json_t *notes = json_array();
    array_each(warning, warnings)
        json_array_append_new(notes, json_text(warning->text));
    return notes;
}

json_t *json_warnings(const warning_list *warnings)
{
    json_t *items = json_array();
    array_each(warning, warnings)
        json_array_append_new(items, json_pack("{ss so sb}", "name", warning_name(warning->kind), "text",
                                               json_text(warning->text), "spoils", warning->spoils));
    return items;
}

json_t *json_figure(const struct figures *figures, enum event event)
{
    if (figures->of[event] % figure_unit(figures, event))
        return json_real(figure_value(figures, event));
    return json_count(figure_whole(figures, event));
}

json_t *json_add_figures(json_t *object, const struct figures *figures, const struct event_list *events)
{
    array_each(event, events)
        json_object_set_new_nocheck(object, event_name(*event), json_figure(figures, *event));
    return object;
}

json_t *json_stacks(const stack_depth_list *stacks)
{
    json_t *list = json_array();
    array_each(stack, stacks)
        json_array_append_new(list, json_pack("{so so so}", "name", json_text(stack->name), "top",
                                              json_count(stack->top), "bytes", json_count(stack->bytes)));
    return list;
}
