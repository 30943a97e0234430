#include "report/explain/explain.h"

#include <inttypes.h>
#include <limits.h>

#include "base/text.h"
#include "report/explain/internal.h"

#define LEAST_SHARE 0.03 /* of the cycles, for any but the hottest to be explained */

struct phrase phrase_of_place(const struct profile_instruction *instruction)
{
    struct phrase phrase;
    if (instruction->line.file)
        snprintf(phrase.text, sizeof phrase.text, "%s:%u", instruction->line.file->name,
                 instruction->line.number);
    else
        snprintf(phrase.text, sizeof phrase.text, "%s+0x%" PRIx64, instruction->module->name,
                 instruction->address);
    return phrase;
}

struct phrase phrase_of_size(uint64_t bytes)
{
    const char *unit = "BKMG";
    double size = (double)bytes;
    for (; size >= 1024 && unit[1]; unit++)
        size /= 1024;
    struct phrase phrase;
    snprintf(phrase.text, sizeof phrase.text, "%.4g%c", size, *unit);
    return phrase;
}

static int hottest_first(const void *left, const void *right)
{
    const struct hot_spot *a = left, *b = right;
    if (a->tally.of[EVENT_CYCLES] != b->tally.of[EVENT_CYCLES])
        return a->tally.of[EVENT_CYCLES] > b->tally.of[EVENT_CYCLES] ? -1 : 1;
    return a->members.items[0]->instruction->id < b->members.items[0]->instruction->id ? -1 : 1;
}

/* The lines that it has in the same copy of a function as its last instruction, which closes a loop. */
static struct phrase phrase_of_lines(const struct hot_spot *spot, const struct profile_instruction *last)
{
    unsigned low = UINT_MAX, high = 0;
    array_each(member, &spot->members) {
        const struct profile_instruction *instruction = (*member)->instruction;
        if (instruction->scope == last->scope && instruction->line.file == last->line.file &&
            instruction->line.number) {
            low = MIN(low, instruction->line.number);
            high = MAX(high, instruction->line.number);
        }
    }
    struct phrase phrase = phrase_of_place(last->line.file ? last : spot->members.items[0]->instruction);
    if (last->line.file && low < high)
        snprintf(phrase.text, sizeof phrase.text, "%s:%u-%u", last->line.file->name, low, high);
    return phrase;
}

static void explain_spot(struct explanation *explanation, const struct hot_spot *spot, size_t rank,
                         double share)
{
    const struct screen *screen = explanation->screen;
    const struct profile_instruction *last = spot->members.items[spot->members.count - 1]->instruction;
    double cycles = share_of(spot->tally.of[EVENT_CYCLES], explanation->profile->width);
    uint64_t instructions = spot->tally.of[EVENT_INSTRUCTIONS];
    screen_newline(screen);
    if (spot->rounds) {
        screen_paragraph(screen, STYLE_STRONG, "%zu. The loop in %s at %s takes %s of the cycles", rank,
                         last->scope->function->name, phrase_of_lines(spot, last).text,
                         share_percent(share).text);
        say(explanation, "It goes round %s times, at %.1f instructions and %.2f cycles a round%s.",
            text_grouped(spot->rounds).text, share_of(instructions, spot->rounds),
            cycles / (double)spot->rounds, spot->makes_calls ? ", not counting what it calls" : "");
    } else {
        screen_paragraph(screen, STYLE_STRONG, "%zu. %s, outside any loop of its own, takes %s of the cycles",
                         rank, spot->listing->outer_function->name, share_percent(share).text);
        say(explanation, "It runs %s instructions, at %.2f a cycle.", text_grouped(instructions).text,
            cycles > 0 ? (double)instructions / cycles : 0);
    }
    struct bound_findings findings = explain_bounds(explanation, spot);
    if (explanation->data)
        explain_accesses(explanation, spot, findings);
}

static void explain_spots(struct explanation *explanation, const struct listings *listings, size_t limit)
{
    struct tally total = {0};
    hot_spot_list spots = {0};
    array_each(listing, &listings->all) {
        tally_add(&total, &listing->tally);
        hot_spots_find(&spots, listing);
    }
    array_sort(&spots, hottest_first);

    for (size_t i = 0; i < MIN(spots.count, limit); i++) {
        double share = share_of(spots.items[i].tally.of[EVENT_CYCLES], total.of[EVENT_CYCLES]);
        if (i == 0 || share >= LEAST_SHARE)
            explain_spot(explanation, &spots.items[i], i + 1, share);
    }
    hot_spots_clear(&spots);
}

static bool explain_all(struct explanation *explanation, const struct selection *selection,
                        const struct listings *listings, size_t limit, struct error *error)
{
    struct error unreadable;
    explanation->model = model_from_text(explanation->profile->model, &unreadable);
    struct figures figures = figures_of(&selection->total, explanation->profile->width);
    screen_paragraph(explanation->screen, STYLE_PLAIN, "%s cycles on %s",
                     text_grouped(figure_whole(&figures, EVENT_CYCLES)).text, explanation->profile->cpu);
    bool has_read = explain_sharing(explanation, selection, error);
    explain_spots(explanation, listings, limit);
    if (explanation->data) {
        explain_objects(explanation);
        explain_curve(explanation);
    } else {
        screen_newline(explanation->screen);
        screen_paragraph(explanation->screen, STYLE_FAINT,
                         "To learn which data misses and why, record with: cyclometer %s --explain %s",
                         profile_has_benchmarks(explanation->profile) ? "bench" : "run",
                         explanation->profile->command);
    }
    if (!explanation->model)
        complain("no loop's instructions were timed, since this version cannot read the profile's model: %s",
                 unreadable.message);
    model_close(explanation->model);
    sources_clear(&explanation->sources);
    return has_read;
}

bool explain_print(const struct selection *selection, size_t limit, const struct screen *screen,
                   struct error *error)
{
    struct listings listings = {0};
    struct data data = {0};
    bool has_data = profile_has_data(selection->profile);
    bool has_read =
        listings_read(&listings, selection, error) && (!has_data || data_read(&data, selection, error));
    has_read = has_read &&
               explain_all(&(struct explanation){selection->profile, screen, .data = has_data ? &data : NULL},
                           selection, &listings, limit, error);
    data_clear(&data);
    listings_clear(&listings);
    return has_read;
}
