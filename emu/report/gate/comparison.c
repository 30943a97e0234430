#include "report/gate/comparison.h"

#include "base/text.h"
#include "report/gate/amount.h"

static const char *coverage_of(const struct measurement *measurement)
{
    return measurement->coverage ? measurement->coverage : "the whole run";
}

bool comparison_is_fair(const struct measurement *old, const struct measurement *new, struct error *error)
{
    if (old->rules != new->rules)
        return error_set(error, "the counting rules differ (version %u of Cyclometer %s, then %u of %s)",
                         old->rules, old->version, new->rules, new->version);
    if (old->cold != new->cold)
        return error_set(error, "the counting rules differ (only the %s run was cold)",
                         old->cold ? "old" : "new");
    if ((old->events ^ new->events) & EVENT_BIT(EVENT_CYCLES))
        return error_set(error, "only the %s run was timed",
                         old->events & EVENT_BIT(EVENT_CYCLES) ? "old" : "new");
    if (!text_equal(coverage_of(old), coverage_of(new)))
        return error_set(error, "they counted different parts of the run (%s; then %s)", coverage_of(old),
                         coverage_of(new));
    if (!text_equal(old->model_digest, new->model_digest)) {
        if (!text_equal(old->cpu, new->cpu))
            return error_set(error, "the models differ (%s, then %s)", old->cpu, new->cpu);
        return error_set(error,
                         "the models differ: both are %s, but with other settings or from another release "
                         "(%s of Cyclometer %s, then %s of %s)",
                         new->cpu, old->model_digest, old->version, new->model_digest, new->version);
    }
    if (!text_equal(old->selection, new->selection))
        return error_set(error, "they measure different things (%s, then %s)", old->selection,
                         new->selection);
    return true;
}

/* Pairing */

/* What a baseline did not keep is listed by name once it is this large. */
#define LEAST_NEWCOMER_SHARE 0.01

/* The entries of one side that share a key: a function, a region, or the lines of a function. */
struct group {
    const struct entry *items;
    size_t count;
};

struct pairing {
    const struct comparison *comparison;
    struct changes *changes;
    bool old_is_abridged;
    bool is_reshaped;        /* The function in hand has other lines than it had. */
    struct group old, new;   /* its lines */
    struct figures new_rest; /* the sum of the new entries that stand against the old rest */
};

static bool same_figures(const struct figures *old, const struct figures *new, event_set events)
{
    for (enum event event = 0; event < EVENT_COUNT; event++)
        if (events & EVENT_BIT(event) && old->of[event] != new->of[event])
            return false;
    return true;
}

static bool has_count_of(struct group lines, const struct entry *line)
{
    for (size_t i = 0; i < lines.count; i++)
        if (!figures_change(&lines.items[i].figures, &line->figures, EVENT_INSTRUCTIONS))
            return true;
    return false;
}

/* Lines are paired by their place. An equal count of instructions confirms that, and nothing else can. */
static bool is_unsure(const struct pairing *pairing, const struct entry *old, const struct entry *new)
{
    return figures_change(&old->figures, &new->figures, EVENT_INSTRUCTIONS) &&
           (pairing->is_reshaped || has_count_of(pairing->new, old) || has_count_of(pairing->old, new));
}

/* Either may be NULL. */
static void add_pair(struct pairing *pairing, const struct entry *old, const struct entry *new)
{
    const struct entry *shown = new ? new : old;
    struct change change = {
        .name = shown->name,
        .function = shown->key == shown->name ? NULL : shown->key,
        .presence = new ? ONLY_IN_NEW : ONLY_IN_OLD,
    };
    if (old)
        change.old = old->figures;
    if (new)
        change.new = new->figures;
    if (old && new) {
        change.presence = IN_BOTH;
        change.is_unsure = change.function && is_unsure(pairing, old, new);
    }

    if (!old && pairing->old_is_abridged) {
        const struct comparison *comparison = pairing->comparison;
        enum event order = pairing->changes->order;
        if (comparison->old->total.of[order] == comparison->new->total.of[order] ||
            !measurement_is_large(comparison->old, new, EVENT_BIT(order), LEAST_NEWCOMER_SHARE)) {
            figures_add(&pairing->new_rest, &new->figures);
            return;
        }
        change.presence = NOT_KEPT_IN_OLD;
    }
    if (!same_figures(&change.old, &change.new, pairing->changes->events))
        *array_push(&pairing->changes->moved) = change;
}

static int compare_offset(const void *offset, const void *entry)
{
    return *(const int *)offset - ((const struct entry *)entry)->offset;
}

/* From 0 to 1: how much an old line looks like the new one `shift` lines further on. */
static double likeness(const struct entry *old, struct group new, int shift)
{
    const struct entry *match =
        bsearch(&(int){old->offset + shift}, new.items, new.count, sizeof *match, compare_offset);
    if (!match)
        return 0;
    double before = figure_value(&old->figures, EVENT_INSTRUCTIONS);
    double after = figure_value(&match->figures, EVENT_INSTRUCTIONS);
    return before == after ? 1 : MIN(before, after) / MAX(before, after);
}

/* A function has grown by `shift` lines. Taking that for one edit, this finds the first old line after
 * it: those above keep their distance from the function's start, and the rest from its end. */
static size_t find_edit(struct group old, struct group new, int shift)
{
    size_t edit = old.count;
    double gain = 0, best = 0;
    for (size_t i = old.count; i--;) {
        gain += likeness(&old.items[i], new, shift) - likeness(&old.items[i], new, 0);
        if (gain > best) {
            best = gain;
            edit = i;
        }
    }
    return edit;
}

static void pair_groups(struct pairing *pairing, struct group old, struct group new)
{
    int shift = old.count && new.count ? new.items->extent - old.items->extent : 0;
    size_t edit = shift ? find_edit(old, new, shift) : old.count;
    pairing->is_reshaped = shift || (old.count != new.count && !pairing->old_is_abridged);
    pairing->old = old;
    pairing->new = new;
    const struct entry *next = new.items, *end = new.count ? &new.items[new.count] : next;
    for (size_t i = 0; i < old.count; i++) {
        int offset = old.items[i].offset + (i < edit ? 0 : shift);
        if (i < edit && edit < old.count && offset >= old.items[edit].offset + shift) {
            add_pair(pairing, &old.items[i], NULL); /* The edit removed it, and a later line has its place. */
            continue;
        }
        while (next != end && next->offset < offset)
            add_pair(pairing, NULL, next++);
        add_pair(pairing, &old.items[i], next != end && next->offset == offset ? next++ : NULL);
    }
    while (next != end)
        add_pair(pairing, NULL, next++);
}

/* Splits the entries with `key` off the start of `rest`. */
static struct group take_group(struct group *rest, const char *key)
{
    struct group group = {rest->items, 0};
    for (; rest->count && text_equal(rest->items->key, key); rest->items++, rest->count--)
        group.count++;
    return group;
}

static int compare_key(const void *key, const void *entry)
{
    return strcmp(key, ((const struct entry *)entry)->key);
}

/* A function can run and yet have no lines: without debug information, or as a shared callee. */
static bool lacks_lines(const struct measurement *measurement, struct group lines, const char *function)
{
    const struct breakdown *functions = &measurement->breakdowns[BREAKDOWN_FUNCTIONS];
    return !lines.count && !measurement->breakdowns[BREAKDOWN_LINES].rest.name && functions->entries.count &&
           bsearch(function, functions->entries.items, functions->entries.count, sizeof(struct entry),
                   compare_key);
}

static int largest_change_first(const void *a, const void *b, void *order)
{
    const struct change *first = a, *second = b;
    const enum event keys[] = {*(enum event *)order, EVENT_CYCLES, EVENT_INSTRUCTIONS};
    for (size_t i = 0; i < COUNT_OF(keys); i++) {
        int64_t left = figures_change(&first->old, &first->new, keys[i]);
        int64_t right = figures_change(&second->old, &second->new, keys[i]);
        if (llabs(left) != llabs(right))
            return llabs(left) > llabs(right) ? -1 : 1;
        if (left != right)
            return left > right ? -1 : 1;
    }
    if (text_equal(first->name, second->name) && first->function && second->function)
        return strcmp(first->function, second->function);
    return strcmp(first->name, second->name);
}

static void find_changes(struct comparison *comparison, enum breakdown_kind kind, enum event order)
{
    const struct breakdown *before = &comparison->old->breakdowns[kind],
                           *after = &comparison->new->breakdowns[kind];
    struct changes *changes = &comparison->changes[kind];
    changes->events = before->events & after->events;
    changes->order = changes->events & EVENT_BIT(order) ? order : main_event_of(changes->events);

    struct pairing pairing = {comparison, changes, .old_is_abridged = before->rest.name};
    struct group old = {before->entries.items, before->entries.count};
    struct group new = {after->entries.items, after->entries.count};
    while (old.count || new.count) {
        bool old_is_first = !new.count || (old.count && strcmp(old.items->key, new.items->key) < 0);
        const char *key = (old_is_first ? old : new).items->key;
        struct group old_group = take_group(&old, key), new_group = take_group(&new, key);
        if (kind != BREAKDOWN_LINES ||
            !(lacks_lines(comparison->old, old_group, key) || lacks_lines(comparison->new, new_group, key)))
            pair_groups(&pairing, old_group, new_group);
    }
    if (pairing.old_is_abridged)
        add_pair(&pairing, &before->rest,
                 &(struct entry){ENTRY_REST, ENTRY_REST, .figures = pairing.new_rest});
    array_sort_with(&changes->moved, largest_change_first, &changes->order);
}

struct cause change_cause(const struct changes *changes, const struct change *change)
{
    switch (change->presence) {
    case ONLY_IN_OLD:
        return (struct cause){"no longer runs"};
    case ONLY_IN_NEW:
        return (struct cause){"new"};
    case NOT_KEPT_IN_OLD:
        return (struct cause){"new, or too small for the baseline"};
    default:
        return cause_of_change(&change->old, &change->new, changes->events);
    }
}

/* Remarks */

/* Prefers the same build, since a process can load two libraries of one name. */
static const struct library *find_library(const struct measurement *measurement, const struct library *wanted)
{
    const struct library *found = NULL;
    array_each(library, &measurement->libraries)
        if (text_equal(library->name, wanted->name) &&
            (!found || text_equal(library->build_id, wanted->build_id)))
            found = library;
    return found;
}

static void remark_on_libraries(struct comparison *comparison)
{
    array_each(new, &comparison->new->libraries) {
        const struct library *old = find_library(comparison->old, new);
        if (!old)
            *array_push(&comparison->remarks) = text_format("The library %s is new.", new->name);
        else if (!text_equal(old->build_id, new->build_id))
            *array_push(&comparison->remarks) =
                text_format("The library %s changed: its build id was %s and is %s.", new->name,
                            old->build_id, new->build_id);
    }
    array_each(old, &comparison->old->libraries)
        if (!find_library(comparison->new, old))
            *array_push(&comparison->remarks) = text_format("The library %s is no longer loaded.", old->name);
}

bool comparison_others_moved(const struct comparison *comparison)
{
    event_set known = comparison->events & EVENT_BIT(EVENT_WAIT_CYCLES) ? comparison->events : 0;
    return !same_figures(&comparison->old->others, &comparison->new->others, known);
}

static void remark_on_instructions(struct comparison *comparison)
{
    const struct measurement *old = comparison->old, *new = comparison->new;
    if (comparison->is_identical || figures_change(&old->total, &new->total, EVENT_INSTRUCTIONS) ||
        old->total.is_mean || comparison_others_moved(comparison) ||
        figures_change(&old->total, &new->total, EVENT_WAIT_CYCLES) ||
        !comparison_is_fair(old, new, &(struct error){0}))
        return;
    bool moved_between_functions = false;
    array_each(change, &comparison->changes[BREAKDOWN_FUNCTIONS].moved)
        moved_between_functions |= figures_change(&change->old, &change->new, EVENT_INSTRUCTIONS) != 0;

    const char *remark;
    if (same_figures(&old->total, &new->total, comparison->events)) {
        remark =
            "Every total is equal. Cost only moved between rows, as when names or debug information differ.";
    } else if (!text_equal(old->mix, new->mix)) {
        remark = "Instructions are equal in number, but they are not the same ones.";
    } else if (moved_between_functions) {
        remark = "Instructions are equal in number and kind, but are divided otherwise among functions.";
    } else {
        comparison->only_layout_moved = true;
        remark = "Instructions are equal, so only layout moved: where code and data lie, or the order in "
                 "which data comes.";
    }
    *array_push(&comparison->remarks) = text_copy(remark);
}

static void remark_on_spread(struct comparison *comparison, const struct measurement *side, const char *name,
                             enum event event)
{
    if (side->layouts > 1)
        *array_push(&comparison->remarks) = text_format(
            "Over %u layouts, the %s %s range from %s to %s.", side->layouts, name, event_name(event),
            amount_of(&side->least.own, event).text, amount_of(&side->most.own, event).text);
}

static void remark_on_warnings(struct comparison *comparison)
{
    array_each(warning, &comparison->new->warnings)
        *array_push(&comparison->remarks) = warning_describe(warning);
    array_each(warning, &comparison->old->warnings) {
        bool is_told = false;
        array_each(new, &comparison->new->warnings)
            is_told |= new->kind == warning->kind;
        if (is_told)
            continue;
        char *text = warning_describe(warning);
        *array_push(&comparison->remarks) = text_format("In the old run: %s", text);
        free(text);
    }
}

void comparison_make(struct comparison *comparison, const struct measurement *old,
                     const struct measurement *new, const struct limits *limits, enum event order)
{
    *comparison = (struct comparison){old, new, limits, .events = new->events & old->events};
    assert(!(limits_events(limits) & ~comparison->events));
    comparison->breach = breach_find(limits, old, new);
    if (order == EVENT_COUNT)
        order = comparison->breach.kind ? comparison->breach.event : main_event_of(comparison->events);

    for (enum breakdown_kind kind = 0; kind < BREAKDOWN_COUNT; kind++)
        find_changes(comparison, kind, order);
    /* Lines also come and go with debug information and formatting, which cost nothing. */
    comparison->is_identical = same_figures(&old->total, &new->total, comparison->events) &&
                               !comparison->changes[BREAKDOWN_FUNCTIONS].moved.count;
    if (comparison->is_identical)
        comparison->changes[BREAKDOWN_LINES].moved.count = 0;
    comparison->is_identical &= !comparison->changes[BREAKDOWN_REGIONS].moved.count &&
                                !comparison_others_moved(comparison) && !comparison->breach.kind;

    remark_on_instructions(comparison);
    remark_on_libraries(comparison);
    remark_on_spread(comparison, old, "old", order);
    remark_on_spread(comparison, new, "new", order);
    remark_on_warnings(comparison);
}

void comparison_clear(struct comparison *comparison)
{
    for (enum breakdown_kind kind = 0; kind < BREAKDOWN_COUNT; kind++)
        free(comparison->changes[kind].moved.items);
    array_each(remark, &comparison->remarks)
        free(*remark);
    free(comparison->remarks.items);
    *comparison = (struct comparison){0};
}
