/* A profile's outline in the page, and its views. */
#include "image/function_name.h"
#include "report/export/page_view.h"
#include "report/gate/function_keys.h"

enum { MOST_REGIONS = 24, LEAST_REGION_PARTS = 2 };

static bool add_view(struct view view, json_t *views, struct error *error)
{
    const struct selection *selection = view.selection;
    view.rank = json_array_size(views);
    view.costs = json_object();
    bool sound = view_add_functions(&view, error) && view_add_frames(&view, error) &&
                 view_add_listings(&view, error) && view_add_caches(&view, error) &&
                 view_add_panels(&view, error);
    bool has_elapsed = selection->profile->cores.count > 1 && selection_has_elapsed(selection);
    json_array_append_new(
        views,
        json_pack("{so so so so so}", "region", json_text(selection->region ? selection->region->name : NULL),
                  "warnings", json_warnings(&selection->warnings), "total", page_counts(&selection->total),
                  "elapsed", has_elapsed ? json_count(selection_elapsed(selection)) : json_null(), "pack",
                  page_pack(view.page, view.costs)));
    return sound;
}

/* Lists every region, and gives the largest a view each. Together those have as much room as the whole run.
 */
static bool add_regions(struct view whole, json_t *regions, json_t *views, struct error *error)
{
    struct answer answer;
    bool sound = query_answer(whole.selection, &(struct query){.by = BY_REGION}, &answer, error);
    array_each(row, &answer.rows) {
        json_array_append_new(regions, json_pack("{so so so so so}", "name", json_text(row->name), "visits",
                                                 json_count(row->calls), "total", page_counts(&row->tally),
                                                 "least", page_counts(&row->region->least), "most",
                                                 page_counts(&row->region->most)));
        if (!sound || json_array_size(regions) > MOST_REGIONS)
            continue;
        struct selection region;
        struct view view = whole;
        view.selection = &region;
        view.part *= MAX(MIN(answer.rows.count, MOST_REGIONS), LEAST_REGION_PARTS);
        sound = selection_make(&region, whole.selection->profile, &(struct query){.region = row->name},
                               error) == QUERY_ANSWERED &&
                add_view(view, views, error);
        selection_clear(&region);
    }
    answer_clear(&answer);
    return sound;
}

static json_t *run_of(const struct profile *profile, uint64_t divisor)
{
    json_t *cores = json_array();
    array_each(core, &profile->cores)
        json_array_append_new(cores, json_pack("{so so}", "instructions", json_count(core->instructions),
                                               "cycles", json_count(core->slots / profile->width)));
    return json_pack("{sb so so so so so sb so so so so so so sb}", "timed",
                     (profile->events & TIME_EVENTS) != 0, "command", json_text(profile->command), "cpu",
                     json_text(profile->cpu), "accuracy", json_text(profile->accuracy), "version",
                     json_text(profile->version), "ending", json_text(profile->ending), "complete",
                     profile->complete, "measured", json_text(profile->coverage.measured), "width",
                     json_count(profile->width), "frequency", json_count(profile->frequency), "divisor",
                     json_count(MAX(divisor, 1)), "cores", cores, "stacks", json_stacks(&profile->stacks),
                     "hasL2", main_miss_of(profile->events) == EVENT_L2_MISSES);
}

static json_t *names_of(const struct profile *profile)
{
    struct names strings = {0};
    const char **keys = function_keys(profile, &strings);
    json_t *functions = json_array(), *scopes = json_array();
    array_each(function, &profile->functions) {
        char *brief = function_name_short(function->name);
        json_array_append_new(
            functions, function != function->primary
                           ? json_null()
                           : json_pack("{so so so so so sb}", "name", json_text(function->name), "brief",
                                       json_text(brief), "key", json_text(keys[function->id]), "module",
                                       json_text(function->module ? function->module->name : ""), "file",
                                       json_text(function->line.file ? function->line.file->name : ""),
                                       "inlined", function->inlined));
        free(brief);
    }
    array_each(scope, &profile->scopes)
        json_array_append_new(scopes, json_pack("[oo]", json_count(scope->function->primary->id),
                                                page_id(scope->parent ? &scope->parent->id : NULL)));
    free(keys);
    names_clear(&strings);
    return json_pack("{soso}", "functions", functions, "scopes", scopes);
}

bool page_add_profile(struct page *page, json_t *subject, const char *member, struct page_profile wanted,
                      struct error *error)
{
    const struct profile *profile = wanted.selection->profile;
    struct event_list events = page->events.count ? page->events : event_list_of(profile->events);
    json_t *offered = json_array(), *views = json_array(), *regions = json_array();
    array_each(event, &events)
        json_array_append_new(offered, json_string(event_name(*event)));
    json_object_set_new(subject, member,
                        json_pack("{so so so so so}", "run", run_of(profile, wanted.divisor), "offered",
                                  offered, "names", page_pack(page, names_of(profile)), "regions", regions,
                                  "views", views));
    struct view view = {page, wanted.selection, &events, .part = page->profiles};
    return add_view(view, views, error) &&
           (!wanted.with_regions || wanted.selection->region || add_regions(view, regions, views, error));
}
