/* A comparison for programs. */
#include "report/gate/comparison.h"
#include "report/json.h"

static json_t *add_figures_json(json_t *object, const struct change *change, event_set event_bits)
{
    struct event_list events = event_list_of(event_bits);
    json_t *differences = json_object();
    array_each(event, &events) {
        int64_t difference = figures_change(&change->old, &change->new, *event);
        int64_t unit = (int64_t)MAX(figure_unit(&change->old, *event), figure_unit(&change->new, *event));
        json_object_set_new(differences, event_name(*event),
                            difference % unit ? json_real((double)difference / (double)unit)
                                              : json_integer(difference / unit));
    }
    bool has_old = change->presence == IN_BOTH || change->presence == ONLY_IN_OLD;
    bool has_new = change->presence != ONLY_IN_OLD;
    json_object_set_new(object, "old",
                        has_old ? json_add_figures(json_object(), &change->old, &events) : json_null());
    json_object_set_new(object, "new",
                        has_new ? json_add_figures(json_object(), &change->new, &events) : json_null());
    json_object_set_new(object, "change", differences);
    return object;
}

static json_t *changes_to_json(const struct changes *changes)
{
    json_t *rows = json_array();
    array_each(change, &changes->moved) {
        json_t *row = json_pack("{ss ss* ss}", "name", change->name, "function", change->function, "cause",
                                change_cause(changes, change).text);
        if (change->is_unsure)
            json_object_set_new(row, "unsure", json_true());
        json_array_append_new(rows, add_figures_json(row, change, changes->events));
    }
    return rows;
}

json_t *comparison_add_json(json_t *object, const struct comparison *comparison)
{
    struct change total = {.old = comparison->old->total, .new = comparison->new->total};
    json_t *limits = json_array(), *remarks = json_array();
    array_each(limit, comparison->limits)
        json_array_append_new(
            limits, json_pack("{ss ss sb}", "event", event_name(limit->event), "limit",
                              limit_text(limit).text, "exceeded",
                              breach_of(limit, comparison->limits, comparison->old, comparison->new).kind !=
                                  BREACH_NONE));
    array_each(remark, &comparison->remarks)
        json_array_append_new(remarks, json_text(*remark));

    json_object_update_new(object,
                           json_pack("{sb sb so so so}", "identical", comparison->is_identical, "only_layout",
                                     comparison->only_layout_moved, "limits", limits, "remarks", remarks,
                                     "total", add_figures_json(json_object(), &total, comparison->events)));
    struct change others = {.old = comparison->old->others, .new = comparison->new->others};
    if (comparison_others_moved(comparison))
        json_object_set_new(object, "other_threads",
                            add_figures_json(json_object(), &others, comparison->events & PROFILE_EVENTS));
    for (enum breakdown_kind kind = 0; kind < BREAKDOWN_COUNT; kind++)
        json_object_set_new(object, breakdown_plural(kind), changes_to_json(&comparison->changes[kind]));
    return object;
}
