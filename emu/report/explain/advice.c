/* Chooses among the remedies that were tried, and gives each its bound. */
#include <math.h>

#include "base/text.h"
#include "report/explain/study.h"

#define AS_GOOD 0.7 /* of a wider remedy's saving, for a narrower one to take its place */
#define SYNERGY 1.5 /* times the sum of two savings, that both at once must save for their limits to tie */

enum { MAX_ADVICE = 3, MAX_PAIRED = 5 };

static double try_both(const struct study *study, const struct remedy *a, const struct remedy *b)
{
    if (!a->changes.count || !b->changes.count)
        return fmax(a->saving, b->saving);
    change_list both = {0};
    array_add_all(&both, a->changes.items, a->changes.count);
    array_add_all(&both, b->changes.items, b->changes.count);
    double saving = study_try(study, &both);
    free(both.items);
    return saving;
}

static bool is_worthwhile(const struct study *study, double saving)
{
    return study_share(study, saving) >= WORTHWHILE;
}

/* Whether another saves the same cycles, and says more. */
static bool is_superseded(const struct study *study, const struct remedy *remedy)
{
    array_each(other, &study->remedies)
        if (*other->advice.text && (other->breadth < remedy->breadth || !*remedy->advice.text) &&
            is_worthwhile(study, other->saving) && other->saving >= AS_GOOD * remedy->saving &&
            try_both(study, remedy, other) <
                remedy->saving + (1 - AS_GOOD) * other->saving + fmax(other->saving - remedy->saving, 0))
            return true;
    return false;
}

static int greatest_saving_first(const void *left, const void *right)
{
    const struct remedy *a = left, *b = right;
    if (a->saving != b->saving)
        return a->saving > b->saving ? -1 : 1;
    return strcmp(a->ideal.text, b->ideal.text);
}

static void give(const struct study *study, const struct remedy *remedy)
{
    const struct explanation *explanation = study->explanation;
    double share = remedy->saving / (double)MAX(explanation->selection->total.of[EVENT_CYCLES], 1);
    json_t *advice = advise(explanation, remedy->name, "%s.", remedy->advice.text);
    json_object_set_new(advice, "saves_at_most",
                        json_count(llround(remedy->saving / explanation->profile->width)));
    json_object_set_new(advice, "share", json_rounded(share));
    json_object_set_new(advice, "ideal", json_text(remedy->ideal.text));
}

static bool was_given(const struct explanation *explanation, const struct remedy *remedy)
{
    size_t i, j;
    json_t *finding, *advice;
    json_array_foreach(explanation->findings, i, finding)
        json_array_foreach(json_object_get(finding, "advice"), j, advice)
            if (remedy->is_of_several_spots &&
                text_starts_with(json_string_value(json_object_get(advice, "text")), remedy->advice.text))
                return true;
    return false;
}

/* The pair that saves most together, of those that save little apart. */
static void give_tie(const struct study *study, double best_alone)
{
    const struct remedy *advisable[MAX_PAIRED], *tied[2] = {NULL};
    size_t count = 0;
    array_each(remedy, &study->remedies)
        if (*remedy->advice.text && remedy->changes.count && count < MAX_PAIRED &&
            !is_superseded(study, remedy))
            advisable[count++] = remedy;
    double best = fmax(SYNERGY * best_alone, 2 * WORTHWHILE * (double)study->tally.of[EVENT_CYCLES]);
    for (size_t i = 0; i < count; i++)
        for (size_t j = i + 1; j < count; j++) {
            double saving = try_both(study, advisable[i], advisable[j]);
            if (saving > best && saving >= SYNERGY * (advisable[i]->saving + advisable[j]->saving)) {
                best = saving * (1 + WORTHWHILE);
                tied[0] = advisable[i];
                tied[1] = advisable[j];
            }
        }
    if (!*tied)
        return;
    say(study->explanation,
        "Two limits tie, and each hides the other. It would take only %s less %s, and %s less %s.",
        share_percent(study_share(study, tied[0]->saving)).text, tied[0]->ideal.text,
        share_percent(study_share(study, tied[1]->saving)).text, tied[1]->ideal.text);
    give(study,
         &(struct remedy){
             phrase_of("%s+%s", tied[0]->name, tied[1]->name).text, .ideal = {"with both limits lifted"},
             phrase_of("both at once. First, %s. Second, %s", tied[0]->advice.text, tied[1]->advice.text),
             .saving = try_both(study, tied[0], tied[1])});
}

/* `unreached` is the greatest saving that no advice could bring, or NULL. */
static const char *verdict_of(const struct study *study, const struct remedy *unreached)
{
    if (study_is_of_runtime(study))
        return "It is the system's code, so only using it less would help.";
    if (study->explanation->has_simple_core)
        return "No advice is tested on this core. To try a change to the chip: cyclometer sweep";
    if (!study->slices.count)
        return study->explanation->slices.all.count
                   ? "No advice was tested, since no sample of the run has this code. To sample it: "
                     "cyclometer run --measure FUNCTION"
                   : "No advice was tested, since this profile has no samples of its run. Run the program "
                     "again.";
    if (unreached && text_equal(unreached->name, "in_l1"))
        return "No change is likely to help, short of moving fewer bytes.";
    return unreached ? "No one change is likely to help much."
                     : "No change is likely to help, short of doing less work.";
}

void explain_advice(struct study *study, bool is_near_peak)
{
    const struct explanation *explanation = study->explanation;
    const struct remedy *best = NULL, *unreached = NULL;
    json_t *given = json_object_get(explanation->finding, "advice");
    array_sort(&study->remedies, greatest_saving_first);
    array_each(remedy, &study->remedies) {
        /* What is near the peak gains little but from other instructions. */
        if (!is_worthwhile(study, is_near_peak ? remedy->saving / 2 : remedy->saving) ||
            json_array_size(given) == MAX_ADVICE || is_superseded(study, remedy))
            continue;
        if (*remedy->advice.text) {
            best = best ?: remedy;
            if (!was_given(explanation, remedy))
                give(study, remedy);
        } else if (!is_near_peak) {
            unreached = unreached ?: remedy;
            say(explanation, "The run would take %s fewer cycles %s.",
                phrase_of_cycles(explanation, remedy->saving).text, remedy->ideal.text);
        }
    }
    give_tie(study, best ? best->saving : 0);
    json_object_set_new(explanation->finding, "tested", json_boolean(study->slices.count));
    if (!json_array_size(given))
        json_object_set_new(explanation->finding, "verdict",
                            json_string(best ? "The advice above covers it." : verdict_of(study, unreached)));
}
