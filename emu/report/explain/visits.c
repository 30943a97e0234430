/* Regions whose visits are of two kinds. */
#include "base/text.h"
#include "report/explain/internal.h"

#define LEAST_SHARE 0.03 /* of the cycles */

enum { MAX_REGIONS = 3 };

/* "0 and 20 to 29"; or nothing, if the profile has sums of visits, or there would be too many numbers. */
static struct phrase list_slow_visits(struct profile *profile, const struct visit_kinds *kinds)
{
    enum { MAX_STRETCHES = 5 };
    struct answer answer;
    struct error ignored;
    struct phrase list = {0}, last = {0};
    uint64_t listed = 0, stretches = 0;
    query_run(profile, &(struct query){.region = kinds->region->name, .by = BY_VISIT}, &answer, &ignored);
    for (const struct row *row = answer.rows.items, *end = row + answer.rows.count, *first = row; row < end;
         first = ++row) {
        while (row < end && row->calls == 1 &&
               share_of(row->tally.of[EVENT_CYCLES], row->tally.of[EVENT_INSTRUCTIONS]) > kinds->border)
            row++;
        if (row == first)
            continue;
        list = phrase_of("%s%s%s", list.text, stretches++ > 1 ? ", " : "", last.text);
        last =
            row - first > 1 ? phrase_of("%s to %s", first->name, row[-1].name) : phrase_of("%s", first->name);
        listed += row - first;
        row--;
    }
    answer_clear(&answer);
    if (listed != kinds->slow.visits || stretches > MAX_STRETCHES)
        return (struct phrase){0};
    return phrase_of("%s%s%s", list.text, stretches > 1 ? " and " : "", last.text);
}

static struct phrase name_visits(const struct visit_kind *kind, struct phrase list)
{
    if (kind->visits == 1)
        return phrase_of("Visit %s takes", text_grouped(kind->first).text);
    return *list.text ? phrase_of("Visits %s each take", list.text)
                      : phrase_of("%s visits, between %s and %s, each take", text_grouped(kind->visits).text,
                                  text_grouped(kind->first).text, text_grouped(kind->last).text);
}

static json_t *describe_kind(const struct explanation *explanation, const struct visit_kind *kind,
                             struct phrase subject)
{
    const uint64_t *count = kind->tally.of;
    enum event cause = tally_main_cause(&kind->tally);
    say(explanation,
        "%s %s cycles for %s instructions, of which %s miss L1D and %s are mispredicted. Of those cycles, %s "
        "are %s.",
        subject.text, phrase_of_cycles(explanation, share_of(count[EVENT_CYCLES], kind->visits)).text,
        text_grouped(count[EVENT_INSTRUCTIONS] / kind->visits).text,
        share_percent(share_of(tally_l1d_misses(&kind->tally), count[EVENT_INSTRUCTIONS])).text,
        share_percent(share_of(count[EVENT_MISPREDICTS], count[EVENT_INSTRUCTIONS])).text,
        share_percent(share_of(count[cause], count[EVENT_CYCLES])).text, event_name(cause));
    return json_pack("{so so so so}", "visits", json_count(kind->visits), "first", json_count(kind->first),
                     "last", json_count(kind->last), "cycles",
                     json_count(count[EVENT_CYCLES] / explanation->profile->width));
}

/* It keeps only those that it describes. */
void explain_visits(struct explanation *explanation)
{
    const struct selection *selection = explanation->selection;
    size_t kept = 0;
    array_each(kinds, &explanation->kinds) {
        uint64_t cycles = kinds->quick.tally.of[EVENT_CYCLES] + kinds->slow.tally.of[EVENT_CYCLES];
        if (kept == MAX_REGIONS ||
            (selection->region
                 ? kinds->region != selection->region
                 : share_of(cycles, explanation->profile->total.of[EVENT_CYCLES]) < LEAST_SHARE))
            continue;
        begin_finding(explanation, "visits", "The visits to '%s' are of two kinds", kinds->region->name);
        json_object_set_new(explanation->finding, "region", json_text(kinds->region->name));
        json_object_set_new(
            explanation->finding, "slow",
            describe_kind(explanation, &kinds->slow,
                          name_visits(&kinds->slow, list_slow_visits(explanation->profile, kinds))));
        json_object_set_new(
            explanation->finding, "quick",
            describe_kind(explanation, &kinds->quick,
                          kinds->quick.visits > 1
                              ? phrase_of("The other %s each take", text_grouped(kinds->quick.visits).text)
                              : name_visits(&kinds->quick, (struct phrase){0})));
        explanation->kinds.items[kept++] = *kinds;
    }
    explanation->kinds.count = kept;
}
