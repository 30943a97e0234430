/* Finds the hot spots, and has each one studied. */
#include "report/explain/explain.h"

#include <limits.h>

#include "base/text.h"
#include "report/explain/study.h"

#define LEAST_SHARE 0.03 /* of the cycles, for any but the hottest to be explained */

static int hottest_first(const void *left, const void *right)
{
    const struct hot_spot *a = left, *b = right;
    if (a->tally.of[EVENT_CYCLES] != b->tally.of[EVENT_CYCLES])
        return a->tally.of[EVENT_CYCLES] > b->tally.of[EVENT_CYCLES] ? -1 : 1;
    return a->members.items[0]->instruction->id < b->members.items[0]->instruction->id ? -1 : 1;
}

static bool is_within(const struct profile_scope *scope, const struct profile_scope *outer)
{
    while (scope && (scope->function != outer->function || scope->parent != outer->parent))
        scope = scope->parent;
    return scope;
}

/* The innermost copy of a function that holds nearly all of the spot: a compiler moves stray instructions. */
static const struct profile_scope *holder_of(const struct hot_spot *spot)
{
    const double nearly_all = 0.9;
    const struct profile_scope *scope = hot_spot_worst(spot, EVENT_INSTRUCTIONS)->instruction->scope;
    for (; scope->parent; scope = scope->parent) {
        uint64_t held = 0;
        array_each(member, &spot->members)
            held +=
                is_within((*member)->instruction->scope, scope) ? (*member)->tally.of[EVENT_INSTRUCTIONS] : 0;
        if (spot->rounds && share_of(held, spot->tally.of[EVENT_INSTRUCTIONS]) >= nearly_all)
            break;
    }
    return scope;
}

/* Where a spot is in the function that holds it. */
struct extent {
    const struct profile_scope *holder;
    const struct profile_file *file; /* or NULL */
    unsigned low, high;
};

static struct extent extent_of(const struct hot_spot *spot)
{
    struct extent extent = {holder_of(spot), .low = UINT_MAX};
    array_each(member, &spot->members) {
        struct profile_line line = (*member)->instruction->line;
        const struct profile_scope *scope = (*member)->instruction->scope;
        for (; scope->parent && scope->function != extent.holder->function; scope = scope->parent)
            line = scope->call_line;
        const struct profile_line *start = &scope->function->line;
        if (scope->function != extent.holder->function || !line.number ||
            (start->file && (line.file != start->file || line.number < start->number)))
            continue;
        extent = (struct extent){extent.holder, line.file, MIN(extent.low, line.number),
                                 MAX(extent.high, line.number)};
    }
    return extent;
}

static void begin_spot(const struct study *study, size_t rank, double share)
{
    struct explanation *explanation = study->explanation;
    struct extent extent = extent_of(study->spot);
    const char *function = extent.holder->function->name;
    struct phrase place = !extent.file ? phrase_of_place(study->spot->members.items[0]->instruction)
                          : extent.low < extent.high
                              ? phrase_of("%s:%u-%u", extent.file->name, extent.low, extent.high)
                              : phrase_of("%s:%u", extent.file->name, extent.low);
    struct phrase cost =
        phrase_of("%s%s of the cycles", study->kind ? "about " : "", share_percent(share).text);
    if (study->kind)
        cost = phrase_of("%s, in the %s visits to '%s'", cost.text,
                         study->kind == &study->kinds->slow ? "slow" : "quick", study->kinds->region->name);
    uint64_t instructions = study->tally.of[EVENT_INSTRUCTIONS];
    if (study->rounds) {
        begin_finding(explanation, "loop", "%zu. The loop in %s at %s takes %s", rank, function, place.text,
                      cost.text);
        say(explanation, "It goes round %s%s, at %.1f instructions and %.2f cycles a round%s.",
            study->kind ? "about " : "", text_times(study->rounds).text,
            share_of(instructions, study->rounds), study_cycles_a_round(study),
            study->spot->makes_calls ? ", not counting what it calls" : "");
    } else {
        begin_finding(explanation, "code", "%zu. %s, outside any loop of its own, takes %s", rank, function,
                      cost.text);
        say(explanation, "It runs %s instructions, at %.2f a cycle.", text_grouped(instructions).text,
            share_of(instructions * explanation->profile->width, study->tally.of[EVENT_CYCLES]));
    }
    json_object_update_new(explanation->finding,
                           json_pack("{so so so so so so}", "function", json_text(function), "file",
                                     json_text(extent.file ? extent.file->path : NULL), "line",
                                     extent.file ? json_integer(extent.low) : json_null(), "cycles",
                                     json_count(study->tally.of[EVENT_CYCLES] / explanation->profile->width),
                                     "share", json_rounded(share), "rounds", json_count(study->rounds)));
}

/* Closes the study. */
static void explain_study(struct study *study, size_t *rank)
{
    const struct selection *selection = study->explanation->selection;
    double share = share_of(study->tally.of[EVENT_CYCLES], selection->total.of[EVENT_CYCLES]);
    if ((*rank == 0 || share >= LEAST_SHARE) && *rank < study->explanation->options.loops) {
        begin_spot(study, ++*rank, share);
        explain_causes(study);
        bool is_near_peak = explain_peak(study);
        explain_accesses(study);
        if (!study_is_of_runtime(study) && study->slices.count)
            explain_execution(study);
        explain_calls(study);
        explain_advice(study, is_near_peak);
        if (study->explanation->options.timelines)
            explain_timeline(study);
    }
    study_close(study);
}

static void explain_spot(struct explanation *explanation, const struct hot_spot *spot, size_t *rank)
{
    struct study study;
    study_open(&study, explanation, spot, NULL, NULL);
    const struct visit_kinds *kinds = study_find_kinds(&study);
    if (kinds) {
        study_close(&study);
        study_open(&study, explanation, spot, kinds, &kinds->slow);
        explain_study(&study, rank);
        study_open(&study, explanation, spot, kinds, &kinds->quick);
    }
    explain_study(&study, rank);
}

static void explain_spots(struct explanation *explanation)
{
    hot_spot_list spots = {0};
    array_each(listing, &explanation->listings.all)
        if (listing->tally.of[EVENT_INSTRUCTIONS])
            hot_spots_find(&spots, listing);
    array_sort(&spots, hottest_first);
    size_t rank = 0;
    array_each(spot, &spots)
        if (rank < explanation->options.loops &&
            (rank == 0 || share_of(spot->tally.of[EVENT_CYCLES],
                                   explanation->selection->total.of[EVENT_CYCLES]) >= LEAST_SHARE))
            explain_spot(explanation, spot, &rank);
    hot_spots_clear(&spots);
}

bool explanation_make(struct explanation *explanation, const struct selection *selection,
                      struct explain_options options, struct error *error)
{
    struct profile *profile = selection->profile;
    *explanation = (struct explanation){selection, profile, options, .findings = json_array()};
    if (!listings_read_hot(&explanation->listings, selection, LEAST_SHARE / 10, error) ||
        (profile_has_data(profile) && !data_read(&explanation->data, selection, error)) ||
        !slices_read(&explanation->slices, profile, error) ||
        !visit_kinds_read(&explanation->kinds, profile, error))
        return false;
    struct error unreadable;
    explanation->model = model_from_text(profile->model, &unreadable);
    if (!explanation->model) {
        complain("no loop was timed again, since this version cannot read the profile's model: %s",
                 unreadable.message);
    } else if (loop_can_analyse(explanation->model)) {
        explanation->trials =
            trials_open(explanation->model, &explanation->slices.code, profile->instructions.count);
    } else {
        model_close(explanation->model);
        explanation->model = NULL;
        explanation->has_simple_core = true;
    }
    if (!explain_sharing(explanation, error))
        return false;
    explain_visits(explanation);
    explain_spots(explanation);
    return true;
}

void explanation_clear(struct explanation *explanation)
{
    json_decref(explanation->findings);
    sources_clear(&explanation->sources);
    free(explanation->kinds.items);
    trials_close(explanation->trials);
    slices_clear(&explanation->slices);
    model_close(explanation->model);
    data_clear(&explanation->data);
    listings_clear(&explanation->listings);
}

json_t *explain_find(const struct selection *selection, struct explain_options options, struct error *error)
{
    struct explanation explanation;
    json_t *findings =
        explanation_make(&explanation, selection, options, error) ? json_incref(explanation.findings) : NULL;
    explanation_clear(&explanation);
    return findings;
}
