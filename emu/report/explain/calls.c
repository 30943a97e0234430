/* Remedies for a hot spot's calls: those of it, those that it makes, and the kernel's work. */
#include "base/text.h"
#include "report/explain/study.h"

enum { MANY_CALLS = 1000, MANY_KERNEL_ENTRIES = 100, SMALL_FUNCTION = 30 /* instructions in a call */ };

struct site {
    const struct listing *listing;
    const struct profile_instruction *instruction;
    const struct listed_call *call; /* or NULL */
};

static void keep_dearer(struct site *dearest, const struct listing *listing,
                        const struct listed_instruction *listed, const struct listed_call *call)
{
    if (!dearest->call || call->tally.of[EVENT_CYCLES] > dearest->call->tally.of[EVENT_CYCLES])
        *dearest = (struct site){listing, listed->instruction, call};
}

/* For the callee, and the blocks that make the call and follow it. */
static void add_changes(struct study *study, change_list *changes, struct site site)
{
    enum { AROUND_CALL = 8 /* instructions */ };
    array_each(listed, &site.listing->code)
        if (llabs((int64_t)(listed->instruction->id - site.instruction->id)) <= AROUND_CALL)
            *array_push(changes) = (struct change){
                listed->instruction->id,
                .ideals = IDEAL_FETCH | (listed->instruction == site.instruction ? IDEAL_NO_WORK : 0)};
    array_each(listing, &study->explanation->listings.all) {
        if (listing->outer_function != site.call->callee)
            continue;
        array_each(listed, &listing->code) {
            const struct instruction *decoded = study_decoded(study, listed);
            bool is_overhead = decoded && (decoded->flow == FLOW_RETURN ||
                                           decoded->traits & (TRAIT_STACK_STEP | TRAIT_REGISTER_COPY));
            *array_push(changes) = (struct change){listed->instruction->id,
                                                   .ideals = IDEAL_FETCH | (is_overhead ? IDEAL_NO_WORK : 0)};
        }
    }
}

static void consider_inlining(struct study *study, struct site site)
{
    const struct profile_function *callee = site.call->callee;
    if (site.call->count < MANY_CALLS || site.instruction->flow != PROFILE_FLOW_CALL ||
        site.instruction->module != callee->module || site.listing->outer_function == callee ||
        site.call->tally.of[EVENT_INSTRUCTIONS] > SMALL_FUNCTION * site.call->count)
        return;
    struct remedy remedy = {
        "inline", BREADTH_NARROW,
        phrase_of("with no time for the call at %s, its return or the jumps",
                  phrase_of_place(site.instruction).text),
        phrase_of("inlining %s, with `static inline` in a header or with link-time optimisation",
                  phrase_of_function(callee).text),
        .is_of_several_spots = true};
    add_changes(study, &remedy.changes, site);
    study_consider(study, remedy);
}

static void explain_callers(struct study *study)
{
    const struct profile_function *function = study->spot->listing->outer_function;
    struct site site = {0};
    uint64_t calls = 0;
    array_each(listing, &study->explanation->listings.all)
        array_each(listed, &listing->code)
            array_each(call, &listed->calls)
                if (call->callee == function) {
                    calls += call->count;
                    keep_dearer(&site, listing, listed, call);
                }
    if (!site.call)
        return;
    struct phrase place = phrase_of_place(site.instruction);
    say(study->explanation, "It is called %s, at most cost from %s.", text_times(calls).text,
        site.instruction->scope->outer_function->symbol
            ? phrase_of("%s (%s)", phrase_of_function(site.instruction->scope->function).text, place.text)
                  .text
            : place.text);
    if (!study_is_of_runtime(study))
        consider_inlining(study, site);
    else if (site.call->count >= MANY_CALLS && site.instruction->module != function->module)
        study_consider(
            study, (struct remedy){
                       "fewer_calls", BREADTH_WIDE,
                       phrase_of("without the %s calls from there", text_grouped(site.call->count).text),
                       phrase_of("calling it less often from %s: keep its result, or do more in each call",
                                 place.text),
                       .saving = (double)site.call->tally.of[EVENT_CYCLES], .is_of_several_spots = true});
}

static void consider_callees(struct study *study)
{
    struct site site = {0};
    array_each(member, &study->spot->members)
        array_each(call, &(*member)->calls)
            keep_dearer(&site, study->spot->listing, *member, call);
    if (site.call)
        consider_inlining(study, site);
}

void explain_calls(struct study *study)
{
    if (!study->kind && (!study->rounds || study_is_of_runtime(study)))
        explain_callers(study);
    if (study->spot->members.count <= SMALL_FUNCTION && !study_is_of_runtime(study))
        consider_callees(study);

    const uint64_t *count = study->spot->tally.of;
    if (study->call_slots && count[EVENT_SYSCALLS] >= MANY_KERNEL_ENTRIES)
        study_consider(study,
                       (struct remedy){"system_calls",
                                       .ideal = phrase_of("without its %s system calls",
                                                          text_grouped(count[EVENT_SYSCALLS]).text),
                                       {"fewer system calls that each do more, as with a larger buffer"},
                                       .saving = (double)study->call_slots});
    if (study->fault_slots && count[EVENT_PAGE_FAULTS] >= MANY_KERNEL_ENTRIES)
        study_consider(
            study,
            (struct remedy){
                "page_faults",
                .ideal = phrase_of("without its %s page faults", text_grouped(count[EVENT_PAGE_FAULTS]).text),
                {"using memory again in place of fresh pages; or huge pages, with madvise(MADV_HUGEPAGE)"},
                .saving = (double)study->fault_slots});
}
