#include "report/annotate/annotate.h"

#include "report/annotate/annotation.h"
#include "report/share.h"

enum { MOST_HOT_FUNCTIONS = 5, HOT_FUNCTION_PERCENT = 5 };

static const struct event_list usual_events =
    EVENT_LIST(EVENT_CYCLES, EVENT_INSTRUCTIONS, EVENT_L2_MISSES, EVENT_MISPREDICTS);

/* In the order of their first instructions. */
static file_list files_of(const struct listing *listing)
{
    file_list files = {0};
    array_each(listed, &listing->code) {
        const struct profile_file *file = listed->instruction->line.file;
        bool is_new = file != NULL;
        array_each(seen, &files)
            is_new &= *seen != file;
        if (is_new)
            *array_push(&files) = file;
    }
    return files;
}

static void print_heading(const struct annotation *annotation)
{
    const struct selection *selection = annotation->selection;
    const struct profile_function *outer_function = annotation->listing->outer_function;
    enum event event = annotation_event(annotation);
    struct tally cost = annotation_listing_cost(annotation, annotation->listing);

    if (selection_names(selection, outer_function)) {
        screen_paragraph(annotation->screen, STYLE_STRONG, "%s", outer_function->name);
    } else {
        const struct profile_scope *scope = annotation->listing->code.items[0].instruction->scope;
        while (!selection_names(selection, scope->function))
            scope = scope->parent;
        screen_paragraph(annotation->screen, STYLE_STRONG, "%s, inlined into %s", scope->function->name,
                         outer_function->name);
    }
    screen_paragraph(annotation->screen, STYLE_PLAIN, "%s %s, %s of the run, in %s",
                     annotation_figure(annotation, &cost, event).text, event_name(event),
                     share_percent(share_of(cost.of[event], selection->profile->total.of[event])).text,
                     outer_function->module ? outer_function->module->name : "no module");
}

static void print_source_warnings(const struct annotation *annotation, const file_list *files)
{
    const struct source_text *missing = NULL;
    array_each(file, files) {
        const struct source_text *source = sources_get(annotation->sources, *file);
        if (source->state == SOURCE_CHANGED)
            screen_paragraph(annotation->screen, STYLE_HOT,
                             "%s has changed since the program was built, so these may be the wrong lines.",
                             source->path);
        if (source->state == SOURCE_MISSING && !missing)
            missing = source;
    }
    if (missing)
        screen_paragraph(annotation->screen, STYLE_FAINT,
                         "Cannot read %s. If it has moved: --source-map OLD=NEW", missing->path);
}

static void print_listing(struct annotation *annotation, const struct listing *listing)
{
    annotation->listing = listing;
    annotation->whole = annotation_listing_cost(annotation, listing).of[annotation_event(annotation)];
    file_list files = files_of(listing);
    print_heading(annotation);
    print_source_warnings(annotation, &files);
    screen_newline(annotation->screen);

    annotation_add_columns(annotation);
    if (annotation->options->source_only)
        annotation_add_source(annotation, &files);
    else
        annotation_add_assembly(annotation);
    table_print(&annotation->table, annotation->screen);
    table_clear(&annotation->table);
    free(files.items);
}

static int hottest_first(const void *a, const void *b, void *context)
{
    const struct annotation *annotation = context;
    const struct listing *first = a, *second = b;
    uint64_t left = annotation_listing_cost(annotation, first).of[annotation_event(annotation)];
    uint64_t right = annotation_listing_cost(annotation, second).of[annotation_event(annotation)];
    if (left != right)
        return left > right ? -1 : 1;
    return first->outer_function->id < second->outer_function->id ? -1 : 1;
}

static bool is_worth_listing(const struct annotation *annotation, const struct listing *listing, size_t rank)
{
    const struct selection *selection = annotation->selection;
    enum event event = annotation_event(annotation);
    double percent =
        100 * share_of(annotation_listing_cost(annotation, listing).of[event], selection->total.of[event]);
    if (selection->functions)
        return rank < MOST_HOT_FUNCTIONS || percent >= annotation->options->threshold;
    return rank == 0 || (rank < MOST_HOT_FUNCTIONS && percent >= HOT_FUNCTION_PERCENT);
}

bool annotate_print(const struct selection *selection, const struct annotate_options *options,
                    struct sources *sources, const struct screen *screen, struct error *error)
{
    struct event_list usual = event_list_usual(&usual_events, selection->profile->events);
    struct annotation annotation = {
        .selection = selection,
        .options = options,
        .events = options->events.count ? &options->events : &usual,
        .sources = sources,
        .screen = screen,
    };
    struct listings listings;
    bool sound = listings_read(&listings, selection, error);
    size_t count = sound ? listings.all.count : 0, rank = 0;
    if (sound)
        array_sort_with(&listings.all, hottest_first, &annotation);
    for (; rank < count && is_worth_listing(&annotation, &listings.all.items[rank], rank); rank++) {
        if (rank)
            screen_newline(screen);
        print_listing(&annotation, &listings.all.items[rank]);
    }
    if (selection->functions && rank < count)
        screen_paragraph(screen, STYLE_FAINT, "%zu colder copies show with --threshold 0.", count - rank);
    listings_clear(&listings);
    return sound;
}
