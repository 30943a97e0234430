/* The lines that cores fight over: who uses which bytes, and what to move. */
#include "profile/reading/sharing.h"

#include <inttypes.h>

#include "base/text.h"
#include "report/explain/internal.h"

#define LEAST_COST 0.01  /* of the cycles, that a line's misses could take at their full latency */
#define LEAST_SHARE 0.05 /* of the coherence misses */

enum { MOST_LINES = 3, MOST_USES = 6 };

/* What one thread does to one field, at one line of the source. */
struct visit {
    const struct sharing_use *use;
    struct field field;
    bool reads, writes;
};

typedef ARRAY(struct visit) visit_list;

static void add_visit(visit_list *visits, struct visit visit)
{
    array_each(known, visits) {
        if (known->use->thread == visit.use->thread && text_equal(known->field.path, visit.field.path) &&
            text_equal(phrase_of_place(known->use->instruction).text,
                       phrase_of_place(visit.use->instruction).text)) {
            known->reads |= visit.reads;
            known->writes |= visit.writes;
            return;
        }
    }
    *array_push(visits) = visit;
}

static int by_thread(const void *left, const void *right)
{
    const struct visit *a = left, *b = right;
    if (a->use->thread != b->use->thread)
        return a->use->thread < b->use->thread ? -1 : 1;
    return a->use != b->use ? (a->use < b->use ? -1 : 1)
                            : (a->field.offset > b->field.offset) - (a->field.offset < b->field.offset);
}

static visit_list find_visits(const struct sharing_line *line)
{
    visit_list visits = {0};
    array_each(use, &line->uses)
        for (uint64_t bytes = use->is_notable ? use->read | use->written : 0; bytes;)
            add_visit(&visits,
                      (struct visit){use, sharing_take_field(line, use, &bytes), use->read, use->written});
    array_sort(&visits, by_thread);
    return visits;
}

/* Each thread has its say before any has a second. */
static void describe_visits(struct explanation *explanation, const visit_list *visits)
{
    size_t threads = 0, shown = 0, of_thread = 0;
    array_each(visit, visits)
        threads += visit == visits->items || visit[-1].use->thread != visit->use->thread;
    array_each(visit, visits) {
        of_thread = visit > visits->items && visit[-1].use->thread == visit->use->thread ? of_thread + 1 : 0;
        if (shown == MOST_USES || of_thread >= MAX(MOST_USES / threads, 1))
            continue;
        shown++;
        say(explanation, "Thread %u %s %s in %s (%s).", visit->use->thread,
            !visit->writes ? "reads"
            : visit->reads ? "updates"
                           : "writes",
            visit->field.path, visit->use->instruction->scope->function->name,
            phrase_of_place(visit->use->instruction).text);
    }
    if (shown < visits->count)
        say(explanation, "And %zu more.", visits->count - shown);
}

/* The busiest write that no other thread needs, and the busiest use by another thread. */
static bool find_rivals(const visit_list *visits, const struct visit **writer, const struct visit **other)
{
    *writer = *other = NULL;
    array_each(visit, visits)
        if (visit->writes &&
            (!*writer || (visit->use->is_true == (*writer)->use->is_true ? visit->use < (*writer)->use
                                                                         : !visit->use->is_true)))
            *writer = visit;
    array_each(visit, visits)
        if (*writer && visit->use->thread != (*writer)->use->thread &&
            !text_equal(visit->field.path, (*writer)->field.path) && (!*other || visit->use < (*other)->use))
            *other = visit;
    return *other;
}

static void advise_padding(struct explanation *explanation, const struct sharing_line *line,
                           const visit_list *visits)
{
    const struct visit *writer, *other;
    if (!find_rivals(visits, &writer, &other))
        return;
    const char *one = writer->field.path, *two = other->field.path;
    int common = 0, array = 0;
    for (; one[common] && one[common] == two[common]; common++)
        array = one[common] == '[' ? common : one[common] == ']' ? 0 : array;

    if (writer->use->object != other->use->object || writer->use->offset != other->use->offset) {
        bool is_heap = text_equal(writer->use->object->kind, "heap");
        advise(explanation, "padding", "giving %s a line of its own, with %s%" PRIu64 "%s.",
               writer->use->object->name, is_heap ? "aligned_alloc(" : "alignas(", line->size,
               is_heap ? ", ...) and a size that is a multiple of that" : ") on it and on its neighbour");
    } else if (array) {
        advise(explanation, "padding",
               "padding each element of %.*s%s to %" PRIu64 " bytes, as a struct with alignas(%" PRIu64
               "); or working in a "
               "local variable, and storing it once.",
               array, one, text_equal(writer->use->object->kind, "variable") ? "" : "[]", line->size,
               line->size);
    } else {
        advise(explanation, "padding",
               "moving %s and %s to different lines, with alignas(%" PRIu64 ") on %s.", one, two, line->size,
               writer->field.offset > other->field.offset ? one : two);
    }
}

static void explain_line(struct explanation *explanation, const struct sharing_line *line,
                         uint64_t all_misses)
{
    static const char *const headings[] = {[SHARING_FALSE] = "False sharing of",
                                           [SHARING_TRUE] = "True sharing of",
                                           [SHARING_MIXED] = "False and true sharing of",
                                           [SHARING_MIGRATION] = "A thread's moves from core to core take",
                                           [SHARING_PASSED_ON] = "Cores pass on"};
    char *name = line->address ? sharing_name_line(line) : text_copy(line->uses.items->object->name);
    begin_finding(explanation, "sharing", "%s %s: %s coherence misses, %s of all", headings[line->kind], name,
                  text_grouped(line->misses).text, share_percent(share_of(line->misses, all_misses)).text);
    free(name);
    if (!line->address) {
        say(explanation,
            "Its lines are written on one core and then used on another, most at %s, but none goes back and "
            "forth.",
            phrase_of_place(line->uses.items->instruction).text);
        advise(explanation, "placement", "having the thread that writes each part use it too.");
        return;
    }
    visit_list visits = find_visits(line);
    describe_visits(explanation, &visits);
    if (line->kind == SHARING_FALSE)
        say(explanation, "They use different bytes, but a line moves whole.");
    if (line->kind == SHARING_FALSE || line->kind == SHARING_MIXED)
        advise_padding(explanation, line, &visits);
    if (line->kind == SHARING_TRUE)
        advise(explanation, "private_copies",
               "a copy for each thread, combined at the end; or passing on more at a time. They "
               "use the same bytes, so "
               "padding would not help.");
    if (line->kind == SHARING_MIGRATION)
        advise(explanation, "placement", "no more threads than cores, or pinning each to one.");
    free(visits.items);
}

bool explain_sharing(struct explanation *explanation, struct error *error)
{
    const struct selection *selection = explanation->selection;
    const struct tally *total = &selection->total;
    struct sharing_report report;
    if (!total->of[EVENT_COHERENCE_MISSES] || !explanation->model)
        return true;
    if (!sharing_read(&report, selection, error))
        return false;
    uint64_t slots_each = (uint64_t)model_parameters(explanation->model)->hierarchy.coherence.latency *
                          explanation->profile->width;
    for (const struct sharing_line *line = report.lines.items;
         line < report.lines.items + MIN(report.lines.count, MOST_LINES); line++)
        if (share_of(line->misses * slots_each, total->of[EVENT_CYCLES]) >= LEAST_COST &&
            share_of(line->misses, total->of[EVENT_COHERENCE_MISSES]) >= LEAST_SHARE)
            explain_line(explanation, line, total->of[EVENT_COHERENCE_MISSES]);
    sharing_clear(&report);
    return true;
}
