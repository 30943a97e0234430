#include "sim/visits.h"

static bool has_finished(const struct visits *visits)
{
    return visits->options.most && visits->ended >= visits->options.most;
}

static void update_counting(struct visits *visits)
{
    if (!visits->measured && !visits->options.counts_on_request)
        return;
    bool counts =
        visits->is_held_open || visits->requested || visits_is_open(visits, visits->measured, EVERY_THREAD);
    feed_set_skipping(visits->feed, !counts || has_finished(visits));
}

const char *visits_region(struct visits *visits, const char *name)
{
    return names_intern(&visits->names, name)->text;
}

void visits_open(struct visits *visits, struct feed *feed, struct visits_options options)
{
    *visits = (struct visits){.feed = feed, .options = options, .thread = 1};
    visits->measured = options.measure ? visits_region(visits, options.measure) : NULL;
    update_counting(visits);
}

void visits_close(struct visits *visits)
{
    names_clear(&visits->names);
    free(visits->open.items);
    free(visits->inherited.items);
}

bool visits_is_open(const struct visits *visits, const char *region, uint32_t thread)
{
    array_each(visit, &visits->open)
        if (visit->region == region && (thread == EVERY_THREAD || visit->thread == thread))
            return true;
    return false;
}

static uint32_t thread_for(const struct visits *visits, enum visit_owner owner)
{
    return owner == VISIT_OF_PROCESS ? EVERY_THREAD : visits->thread;
}

static struct open_visit *find(const struct visits *visits, const char *region, enum visit_owner owner)
{
    array_each(visit, &visits->open)
        if (visit->region == region && visit->thread == thread_for(visits, owner))
            return visit;
    return NULL;
}

static void emit(const struct visits *visits, enum record_kind kind, const char *region,
                 enum visit_owner owner)
{
    trace_emit(&visits->feed->trace, kind, (struct trace_event){.value = owner, .data = (char *)region});
}

void visits_cool(struct visits *visits)
{
    if (!visits->options.cold)
        return;
    feed_extend_chunk(visits->feed);
    trace_emit(&visits->feed->trace, RECORD_EMPTY_CACHES, (struct trace_event){0});
    visits->options.cooled(visits->options.context);
}

void visits_begin(struct visits *visits, const char *region, enum visit_owner owner, enum region_mark mark)
{
    struct open_visit *visit = find(visits, region, owner);
    if (visit) {
        visit->depth += mark == MARK_BOOKMARK;
        return;
    }
    *array_push(&visits->open) = (struct open_visit){region, thread_for(visits, owner), 1};
    visits->begun += region == visits->measured;
    update_counting(visits);
    emit(visits, RECORD_REGION_BEGIN, region, owner);
    visits_cool(visits);
}

static void count_end(struct visits *visits)
{
    visits->ended++;
    update_counting(visits);
    if (has_finished(visits))
        visits->options.finished(visits->options.context);
}

static void close_visit(struct visits *visits, struct open_visit *visit)
{
    bool was_measured = visit->region == visits->measured;
    array_remove(&visits->open, visit);
    if (was_measured)
        count_end(visits);
}

static bool ends_inherited(struct visits *visits, const char *region)
{
    array_each(visit, &visits->inherited)
        if (visit->region == region && visit->thread == visits->thread && visit->depth)
            return visit->depth--;
    return false;
}

void visits_end(struct visits *visits, const char *region, enum visit_owner owner, enum region_mark mark)
{
    struct open_visit *visit = find(visits, region, owner);
    if (!visit && mark == MARK_BOOKMARK && !ends_inherited(visits, region)) {
        emit(visits, RECORD_REGION_UNBEGUN, region, owner);
    } else if (visit && --visit->depth == 0) {
        emit(visits, RECORD_REGION_END, region, owner);
        close_visit(visits, visit);
    }
}

void visits_begin_counted(struct visits *visits, const char *region, enum visit_owner owner)
{
    visits->requested++;
    update_counting(visits);
    visits_begin(visits, region, owner, MARK_BOOKMARK);
}

void visits_end_counted(struct visits *visits, const char *region, enum visit_owner owner)
{
    visits_end(visits, region, owner, MARK_BOOKMARK);
    visits->requested--;
    update_counting(visits);
}

void visits_hold_open(struct visits *visits, bool held)
{
    visits->is_held_open = held;
    update_counting(visits);
}

void visits_note_measured(struct visits *visits)
{
    visits->begun++;
    count_end(visits);
}

/* The recorder ends these visits by itself, as ones that were never ended. */
static void forget_thread(struct visits *visits, uint32_t thread)
{
    for (size_t i = visits->open.count; i-- > 0;)
        if (visits->open.items[i].thread == thread)
            close_visit(visits, &visits->open.items[i]);
    for (size_t i = visits->inherited.count; i-- > 0;)
        if (visits->inherited.items[i].thread == thread)
            array_remove(&visits->inherited, &visits->inherited.items[i]);
}

static void inherit(struct visits *visits, const open_visit_list *list, uint32_t child)
{
    for (size_t i = 0, count = list->count; i < count; i++) {
        struct open_visit visit = list->items[i];
        if (visit.thread == visits->thread)
            *array_push(&visits->inherited) = (struct open_visit){visit.region, child, visit.depth};
    }
}

void visits_hear(struct visits *visits, enum record_kind kind, const struct trace_event *event)
{
    if (kind == RECORD_THREAD) {
        visits->thread = event->value;
    } else if (kind == RECORD_THREAD_EXIT) {
        forget_thread(visits, event->value);
    } else if (kind == RECORD_THREAD_FORK) {
        inherit(visits, &visits->inherited, event->value);
        inherit(visits, &visits->open, event->value);
    }
}
