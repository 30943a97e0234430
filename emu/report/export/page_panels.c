/* A view's advice, and its rows by time, process, thread, field and shared line. */
#include "profile/reading/data.h"
#include "report/explain/explain.h"
#include "report/export/page_view.h"

enum { MOST_ROWS = 256, MOST_ADVISED_VIEWS = 9, ADVISED_LOOPS = 3 };

static json_t *row_of(const struct row *row)
{
    return json_pack("{so so so so so* so* so* so*}", "name", json_text(row->name), "counts",
                     page_counts(&row->tally), "visits", json_count(row->calls), "late",
                     json_count(row->data.late_prefetches), "data",
                     row->data.object ? json_text(row->data.object) : NULL, "kind",
                     row->sharing.kind ? json_text(row->sharing.kind) : NULL, "threads",
                     row->sharing.kind ? json_text(row->sharing.threads) : NULL, "fields",
                     row->sharing.kind ? json_text(row->sharing.fields) : NULL);
}

static bool add_rows(const struct view *view, struct query query, struct error *error)
{
    struct answer answer;
    bool sound = query_answer(view->selection, &query, &answer, error);
    json_t *rows = json_array();
    for (size_t i = 0; i < MIN(answer.rows.count, (size_t)MOST_ROWS); i++)
        json_array_append_new(rows, row_of(&answer.rows.items[i]));
    json_object_set_new(
        json_object_get(view->costs, "by"), grouping_name(query.by),
        json_pack("{so so}", "omitted", json_count(answer.rows.count - json_array_size(rows)), "rows", rows));
    answer_clear(&answer);
    return sound;
}

/* It opens the profile again, since own lines would change this one. */
static bool add_advice(const struct view *view, struct error *error)
{
    const struct profile_region *region = view->selection->region;
    struct profile *profile = profile_open(view->selection->profile->path, error);
    struct selection selection = {0};
    json_t *findings =
        profile && selection_make(&selection, profile,
                                  &(struct query){.region = region ? region->name : NULL, .own_lines = true},
                                  error) == QUERY_ANSWERED
            ? explain_find(&selection, (struct explain_options){ADVISED_LOOPS, .timelines = true}, error)
            : NULL;
    selection_clear(&selection);
    profile_close(profile);
    return findings && json_object_set_new(view->costs, "findings", findings) == 0;
}

bool view_add_panels(const struct view *view, struct error *error)
{
    const struct profile *profile = view->selection->profile;
    bool is_current = profile->format > 1;
    const struct {
        bool applies;
        struct query query;
    } tables[] = {
        {is_current, {.by = view->selection->region ? BY_VISIT : BY_TIME}},
        {true, {.by = BY_PROCESS}},
        {true, {.by = BY_THREAD}},
        {is_current && profile_has_data(profile),
         {.by = BY_FIELD, .order = EVENT_L1D_READ_MISSES, .adds_writes = true}},
        {profile->cores.count > 1, {.by = BY_SHARING, .order = EVENT_COHERENCE_MISSES}},
    };
    json_object_set_new(view->costs, "by", json_object());
    for (size_t i = 0; i < COUNT_OF(tables); i++)
        if (tables[i].applies && !add_rows(view, tables[i].query, error))
            return false;
    return !(profile->events & TIME_EVENTS) || view->rank >= MOST_ADVISED_VIEWS || add_advice(view, error);
}
