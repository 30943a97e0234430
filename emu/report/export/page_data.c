#include "report/export/page_data.h"

#include <inttypes.h>

#include "base/text.h"
#include "image/function_name.h"
#include "profile/reading/call_tree.h"
#include "report/loops.h"
#include "report/share.h"

/* A page must stay small enough to attach and quick to open, so past these it keeps what matters most. */
enum {
    MOST_REGIONS = 24,
    MOST_FRAMES = 12000,
    MOST_INSTRUCTIONS = 24000,
    REGION_BUDGET_DIVISOR = 4,
    SOURCE_MARGIN = 4, /* Only lines this near to code that ran go into the page. */
};

struct page {
    const struct export *export;
    json_t *files;
};

static json_t *id_or_null(const size_t *id)
{
    return id ? json_count(*id) : json_null();
}

static json_t *file_id(const struct profile_file *file)
{
    return id_or_null(file ? &file->id : NULL);
}

/* By event number, without the zeros at the end. Time stays in slots. */
static json_t *counts_of(const struct tally *tally)
{
    size_t count = EVENT_COUNT;
    while (count && !tally->of[count - 1])
        count--;
    json_t *counts = json_array();
    for (size_t i = 0; i < count; i++)
        json_array_append_new(counts, json_count(tally->of[i]));
    return counts;
}

/* Keeping what matters most */

/* An item's largest share of any event that the page offers. */
static double prominence(const struct page *page, const struct selection *view, const struct tally *tally)
{
    double largest = 0;
    array_each(event, &page->export->events)
        largest = MAX(largest, share_of(tally->of[*event], view->total.of[*event]));
    return largest;
}

struct claim {
    double prominence;
    size_t size;
};

typedef ARRAY(struct claim) claim_list;

static int most_prominent_first(const void *a, const void *b)
{
    double first = ((const struct claim *)a)->prominence, second = ((const struct claim *)b)->prominence;
    return (first < second) - (first > second);
}

/* The prominence that an item must exceed, if those kept are to fit. It frees the claims. */
static double cutoff_for(claim_list *claims, size_t budget)
{
    array_sort(claims, most_prominent_first);
    size_t kept = 0;
    for (size_t used = 0; kept < claims->count && used < budget; kept++)
        used += claims->items[kept].size;
    while (kept < claims->count && claims->items[kept].prominence == claims->items[0].prominence)
        kept++;
    double cutoff = kept < claims->count ? claims->items[kept].prominence : -1;
    free(claims->items);
    return cutoff;
}

static size_t budget_for(const struct page *page, const struct selection *view, size_t most)
{
    return view == page->export->selection ? most : most / REGION_BUDGET_DIVISOR;
}

/* The parts of a view. Each adds a member to it. */

static bool add_function_rows(json_t *view, const char *key, struct selection selection, bool inclusive,
                              struct error *error)
{
    struct answer answer;
    selection.inclusive = inclusive;
    bool sound = query_answer(&selection, &(struct query){.by = BY_FUNCTION}, &answer, error);
    json_t *rows = json_array();
    array_each(row, &answer.rows)
        json_array_append_new(rows, json_pack("[IIo]", (json_int_t)row->function->id, (json_int_t)row->calls,
                                              counts_of(&row->tally)));
    json_object_set_new(view, key, rows);
    answer_clear(&answer);
    return sound;
}

static bool add_frames(const struct page *page, json_t *view, const struct selection *selection,
                       struct error *error)
{
    struct call_tree tree;
    bool sound = call_tree_build(&tree, selection, ROOTS_AT_MAIN, error);
    claim_list claims = {0};
    array_each(node, &tree)
        if (node->is_used)
            *array_push(&claims) = (struct claim){prominence(page, selection, &node->inclusive), 1};
    double cutoff = cutoff_for(&claims, budget_for(page, selection, MOST_FRAMES));

    /* No frame is more prominent than its parent, so every parent is kept. */
    json_t *frames = json_array();
    size_t *positions = allocate(tree.count, sizeof *positions);
    array_each(node, &tree)
        if (node->is_used && prominence(page, selection, &node->inclusive) > cutoff) {
            positions[node - tree.items] = json_array_size(frames);
            json_t *parent = id_or_null(node->parent ? &positions[node->parent - tree.items] : NULL);
            json_array_append_new(frames, json_pack("[oIIo]", parent, (json_int_t)node->function->id,
                                                    (json_int_t)node->calls, counts_of(&node->inclusive)));
        }
    json_object_set_new(view, "frames", frames);
    free(positions);
    free(tree.items);
    return sound;
}

static void include_source(const struct page *page, const struct profile_line *line)
{
    static const char *const states[] = {
        [SOURCE_CURRENT] = "current", [SOURCE_CHANGED] = "changed", [SOURCE_MISSING] = "missing"};
    if (!line->file)
        return;
    const struct source_text *source = sources_get(page->export->sources, line->file);
    json_t *file = json_array_get(page->files, line->file->id), *lines = json_object_get(file, "lines");
    if (!json_object_get(file, "state"))
        json_object_set_new(file, "state", json_string(states[source->state]));

    size_t last = MIN((size_t)line->number + SOURCE_MARGIN, source->lines.count);
    for (size_t number = MAX(line->number, SOURCE_MARGIN + 1) - SOURCE_MARGIN; number <= last; number++) {
        char key[24];
        snprintf(key, sizeof key, "%zu", number);
        if (!json_object_get(lines, key))
            json_object_set_new(lines, key, json_string(source_text_line(source, number)));
    }
}

static json_t *instruction_row(const struct listing *listing, const struct listed_instruction *listed)
{
    const struct profile_instruction *instruction = listed->instruction;
    json_t *calls = json_array();
    array_each(call, &listed->calls)
        json_array_append_new(calls, json_pack("[IIo]", (json_int_t)call->callee->primary->id,
                                               (json_int_t)call->count, counts_of(&call->tally)));

    char *address = text_format("%" PRIx64, instruction->address),
         *text = listing_instruction_text(listing, listed);
    json_t *row = json_pack("[soIoIoo]", address, json_text(text), (json_int_t)instruction->scope->id,
                            file_id(instruction->line.file), (json_int_t)instruction->line.number,
                            counts_of(&listed->tally), calls);
    free(address);
    free(text);
    return row;
}

static json_t *listing_object(const struct page *page, const struct listing *listing)
{
    json_t *code = json_array(), *marks = json_array();
    array_each(listed, &listing->code) {
        json_array_append_new(code, instruction_row(listing, listed));
        include_source(page, &listed->instruction->line);
    }
    loop_list loops = loops_find(listing);
    array_each(loop, &loops)
        json_array_append_new(marks, json_pack("[III]", (json_int_t)loop->head, (json_int_t)loop->tail,
                                               (json_int_t)loop->lane));
    free(loops.items);
    return json_pack("{sIsoso}", "host", (json_int_t)listing->outer_function->primary->id, "code", code,
                     "loops", marks);
}

static bool add_listings(const struct page *page, json_t *view, const struct selection *selection,
                         struct error *error)
{
    struct listings listings;
    bool sound = listings_read(&listings, selection, error);
    claim_list claims = {0};
    array_each(listing, &listings.all)
        *array_push(&claims) =
            (struct claim){prominence(page, selection, &listing->tally), listing->code.count};
    double cutoff = cutoff_for(&claims, budget_for(page, selection, MOST_INSTRUCTIONS));

    json_t *kept = json_array();
    array_each(listing, &listings.all)
        if (prominence(page, selection, &listing->tally) > cutoff)
            json_array_append_new(kept, listing_object(page, listing));
    json_object_set_new(view, "listings", kept);
    listings_clear(&listings);
    return sound;
}

static bool add_view(const struct page *page, json_t *views, const struct selection *selection,
                     struct error *error)
{
    const struct profile_region *region = selection->region;
    json_t *panels = json_object();
    json_t *view = json_pack("{sosososo}", "region", json_text(region ? region->name : NULL), "warnings",
                             json_warnings(&selection->warnings), "total", counts_of(&selection->total),
                             "panels", panels);
    json_array_append_new(views, view);
    return add_function_rows(view, "own", *selection, false, error) &&
           add_function_rows(view, "inclusive", *selection, true, error) &&
           add_frames(page, view, selection, error) && add_listings(page, view, selection, error) &&
           page_add_panels(panels, selection, error);
}

/* Lists every region, and gives the largest a view each. */
static bool add_regions(const struct page *page, json_t *regions, json_t *views, struct error *error)
{
    const struct selection *whole = page->export->selection;
    struct answer answer;
    bool sound = query_answer(whole, &(struct query){.by = BY_REGION}, &answer, error);
    array_each(row, &answer.rows) {
        json_array_append_new(regions, json_pack("{sosIsososo}", "name", json_text(row->name), "visits",
                                                 (json_int_t)row->calls, "total", counts_of(&row->tally),
                                                 "least", counts_of(&row->region->least), "most",
                                                 counts_of(&row->region->most)));
        if (!sound || json_array_size(regions) > MOST_REGIONS)
            continue;
        struct selection region;
        sound = selection_make(&region, whole->profile, &(struct query){.region = row->name}, error) ==
                    QUERY_ANSWERED &&
                add_view(page, views, &region, error);
        selection_clear(&region);
    }
    answer_clear(&answer);
    return sound;
}

/* What the views share */

static json_t *run_object(const struct profile *profile)
{
    return json_pack("{sb so so so so so sb sI sI}", "timed", (profile->events & TIME_EVENTS) != 0, "command",
                     json_text(profile->command), "cpu", json_text(profile->cpu), "accuracy",
                     json_text(profile->accuracy), "version", json_text(profile->version), "ending",
                     json_text(profile->ending), "complete", profile->complete, "width",
                     (json_int_t)profile->width, "frequency", (json_int_t)profile->frequency);
}

static json_t *event_array(void)
{
    json_t *events = json_array();
    events_each(event, PROFILE_EVENTS)
        json_array_append_new(events, json_pack("{ss ss sb sb}", "name", event_name(event), "meaning",
                                                event_meaning(event), "isTime", event_is_time(event),
                                                "isCause", event_is_cause(event)));
    return events;
}

static json_t *offered_array(const struct export *export)
{
    json_t *offered = json_array();
    array_each(event, &export->events)
        json_array_append_new(offered, json_integer(*event));
    return offered;
}

static json_t *function_array(const struct profile *profile)
{
    json_t *functions = json_array();
    array_each(function, &profile->functions) {
        char *brief = function_name_short(function->name);
        json_array_append_new(functions, json_pack("{so so so sb}", "name", json_text(function->name),
                                                   "brief", json_text(brief), "module",
                                                   json_text(function->module ? function->module->name : ""),
                                                   "inlined", function->inlined));
        free(brief);
    }
    return functions;
}

static json_t *scope_array(const struct profile *profile)
{
    json_t *scopes = json_array();
    array_each(scope, &profile->scopes)
        json_array_append_new(scopes, json_pack("[Io]", (json_int_t)scope->function->primary->id,
                                                id_or_null(scope->parent ? &scope->parent->id : NULL)));
    return scopes;
}

json_t *page_data(const struct export *export, struct error *error)
{
    const struct profile *profile = export->selection->profile;
    struct page page = {export, json_array()};
    array_each(file, &profile->files)
        json_array_append_new(page.files, json_pack("{sos{}}", "name", json_text(file->name), "lines"));

    json_t *views = json_array(), *regions = json_array();
    json_t *data = json_pack("{so so so so so so so so}", "run", run_object(profile), "events", event_array(),
                             "offered", offered_array(export), "functions", function_array(profile), "scopes",
                             scope_array(profile), "files", page.files, "regions", regions, "views", views);
    if (add_view(&page, views, export->selection, error) &&
        (export->selection->region || add_regions(&page, regions, views, error)))
        return data;
    json_decref(data);
    return NULL;
}
