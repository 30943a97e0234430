#include "report/explain/study.h"

#include <math.h>

#include "base/text.h"
#include "profile/reading/load.h"

enum { MAX_STUDIED_SLICES = 10, MAX_ANALYSED = 256 /* instructions */, LEAST_STUDIED = 200 /* in a slice */ };

/* A slice, and how many of the spot's instructions it stands for. */
struct candidate {
    struct profile_slice *slice;
    double weight;
};

static uint64_t count_own(const struct study *study, const struct slice *slice)
{
    uint64_t own = 0;
    for (size_t at = 0; at < slice->blocks.count; at++)
        if (subject_has_block(&study->subject, slice, at))
            array_each(id,
                       &study->explanation->slices.code.items[slice->blocks.items[at].block_id].instructions)
                own += study->members[*id];
    return own;
}

static double weight_of(const struct profile_slice *slice)
{
    return share_of(slice->stands_for, slice->instructions);
}

static double pace_of(const struct visit_kind *kind)
{
    return share_of(kind->tally.of[EVENT_CYCLES] - kind->tally.of[EVENT_STALL_SYSTEM],
                    kind->tally.of[EVENT_INSTRUCTIONS]);
}

/* NULL if its middle is outside the region. */
static const struct visit_kind *kind_of(const struct profile *profile, const struct visit_kinds *kinds,
                                        const struct profile_slice *slice)
{
    const struct profile_context *context =
        &profile->contexts.items[slice->slice.contexts.items[slice->slice.contexts.count / 2] - 1];
    array_each(region, &context->regions)
        if (*region == kinds->region)
            return share_of(slice->slots, slice->instructions) >
                           sqrt(pace_of(&kinds->quick) * pace_of(&kinds->slow))
                       ? &kinds->slow
                       : &kinds->quick;
    return NULL;
}

const struct visit_kinds *study_find_kinds(const struct study *study)
{
    const double least_ratio = 1.5;
    array_each(kinds, &study->explanation->kinds) {
        size_t slow = 0, quick = 0;
        array_each(slice, &study->slices) {
            const struct visit_kind *kind = kind_of(study->explanation->profile, kinds, *slice);
            slow += kind == &kinds->slow;
            quick += kind == &kinds->quick;
        }
        if (slow && quick && 2 * (slow + quick) > study->slices.count &&
            pace_of(&kinds->slow) >= least_ratio * pace_of(&kinds->quick))
            return kinds;
    }
    return NULL;
}

static int heaviest_first(const void *left, const void *right)
{
    const struct candidate *a = left, *b = right;
    if (a->weight != b->weight)
        return a->weight > b->weight ? -1 : 1;
    return a->slice < b->slice ? -1 : 1;
}

/* Where there are too many, it takes them evenly from the heaviest to the lightest. */
static void choose_slices(struct study *study)
{
    struct explanation *explanation = study->explanation;
    ARRAY(struct candidate) candidates = {0};
    array_each(slice, &explanation->slices.all) {
        uint64_t own = count_own(study, &slice->slice);
        if (own >= MIN(LEAST_STUDIED, howmany(study->spot->tally.of[EVENT_INSTRUCTIONS], 2)) && own &&
            (!study->kind || kind_of(explanation->profile, study->kinds, slice) == study->kind))
            *array_push(&candidates) = (struct candidate){
                slice, weight_of(slice) * share_of(own * slice->slots, slice->instructions)};
    }
    array_sort(&candidates, heaviest_first);
    size_t count = MIN(candidates.count, (size_t)MAX_STUDIED_SLICES);
    for (size_t i = 0; i < count; i++) {
        struct profile_slice *slice = candidates.items[i * candidates.count / count].slice;
        if (trials_admit(explanation->trials, &slice->slice))
            *array_push(&study->slices) = slice;
    }
    free(candidates.items);
}

/* Returns the weighted slots of all that is in them. `own` may be NULL. */
static double time_slices(const struct study *study, const change_list *changes, double own[EVENT_COUNT])
{
    double all = 0;
    trials_change(study->explanation->trials, changes);
    array_each(slice, &study->slices) {
        struct trial_result result =
            trials_time(study->explanation->trials, &(*slice)->slice, &study->subject);
        all += weight_of(*slice) * (double)result.all;
        for (enum event event = 0; own && event < EVENT_COUNT; event++)
            own[event] += weight_of(*slice) * (double)result.own[event];
    }
    return all;
}

static void find_kernel_time(struct study *study)
{
    array_each(member, &study->spot->members) {
        const uint64_t *count = (*member)->tally.of;
        if (count[EVENT_SYSCALLS] || count[EVENT_PAGE_FAULTS])
            *(count[EVENT_SYSCALLS] ? &study->call_slots : &study->fault_slots) += count[EVENT_STALL_SYSTEM];
    }
}

/* The spot has the share of its kind's cycles that it has of the slices'. */
static void estimate_kind(struct study *study, const double own[EVENT_COUNT])
{
    const struct tally *kind = &study->kind->tally;
    double scale = (double)(kind->of[EVENT_CYCLES] - kind->of[EVENT_STALL_SYSTEM]) / study->all;
    double of_kernel =
        share_of(kind->of[EVENT_STALL_SYSTEM], study->kinds->quick.tally.of[EVENT_STALL_SYSTEM] +
                                                   study->kinds->slow.tally.of[EVENT_STALL_SYSTEM]);
    for (enum event event = 0; event < EVENT_COUNT; event++)
        study->tally.of[event] = llround(own[event] * scale);
    study->fault_slots = llround((double)study->fault_slots * of_kernel);
    study->call_slots = llround((double)study->call_slots * of_kernel);
    study->tally.of[EVENT_STALL_SYSTEM] += study->fault_slots + study->call_slots;
    study->tally.of[EVENT_CYCLES] += study->fault_slots + study->call_slots;
    study->rounds = llround((double)study->rounds * share_of(study->tally.of[EVENT_INSTRUCTIONS],
                                                             study->spot->tally.of[EVENT_INSTRUCTIONS]));
}

static void study_slices(struct study *study)
{
    struct explanation *explanation = study->explanation;
    double own[EVENT_COUNT] = {0};
    choose_slices(study);
    study->all = time_slices(study, &(change_list){0}, own);
    study->own = own[EVENT_CYCLES];
    if (study->own == 0) {
        study->slices.count = 0;
        return;
    }
    if (study->kind)
        estimate_kind(study, own);
    struct dependences *dependences =
        dependences_open(explanation->trials, &explanation->slices.code, &study->subject);
    array_each(slice, &study->slices)
        dependences_add(dependences, &(*slice)->slice);
    study->recurrences = dependences_close(dependences);
}

static void analyse_path(struct study *study)
{
    const struct hot_spot *spot = study->spot;
    struct error ignored;
    bool is_timed = spot->path.count && spot->path.count <= MAX_ANALYSED;
    study->decoder = decoder_open(model_isa(study->explanation->model));
    for (size_t i = 0; is_timed && i < spot->path.count; i++) {
        const struct profile_instruction *instruction = spot->path.items[i]->instruction;
        uint8_t bytes[MAX_INSTRUCTION_BYTES];
        size_t size = load_instruction_bytes(study->explanation->profile, instruction, bytes, sizeof bytes);
        is_timed = loop_append(&study->loop, study->decoder, bytes, size, instruction->address, &ignored);
    }
    if (!is_timed || study->loop.body.count != spot->path.count ||
        !loop_analyse(study->explanation->model, &study->loop, &study->analysis, &ignored))
        study->loop.body.count = 0;
}

void study_open(struct study *study, struct explanation *explanation, const struct hot_spot *spot,
                const struct visit_kinds *kinds, const struct visit_kind *kind)
{
    *study =
        (struct study){explanation, spot, kinds, kind, spot->tally, spot->rounds, .loop.shape = LOOP_CLOSED};
    study->members = allocate(explanation->profile->instructions.count, sizeof(bool));
    array_each(member, &spot->members)
        study->members[(*member)->instruction->id] = true;
    study->subject = (struct subject){study->members, explanation->selection->contexts};
    find_kernel_time(study);
    if (explanation->model) {
        study_slices(study);
        analyse_path(study);
    }
}

void study_close(struct study *study)
{
    array_each(remedy, &study->remedies)
        free(remedy->changes.items);
    free(study->remedies.items);
    free(study->members);
    free(study->slices.items);
    recurrences_clear(&study->recurrences);
    loop_release(&study->loop);
    if (study->decoder)
        decoder_close(study->decoder);
}

double study_try(const struct study *study, const change_list *changes)
{
    if (!study->slices.count || !changes->count)
        return 0;
    double slots = (double)(study->tally.of[EVENT_CYCLES] - study->fault_slots - study->call_slots);
    double saving = (study->all - time_slices(study, changes, NULL)) / study->own * slots;
    return fmin(fmax(saving, 0), (double)study->explanation->selection->total.of[EVENT_CYCLES]);
}

change_list study_change_all(const struct study *study, unsigned ideals)
{
    change_list changes = {0};
    array_each(member, &study->spot->members)
        *array_push(&changes) = (struct change){(*member)->instruction->id, .ideals = ideals};
    return changes;
}

double study_consider(struct study *study, struct remedy remedy)
{
    remedy.saving += study_try(study, &remedy.changes);
    *array_push(&study->remedies) = remedy;
    return study_share(study, remedy.saving);
}

bool study_is_of_runtime(const struct study *study)
{
    static const char *const names[] = {"libc.so",   "libm.so",     "libstdc++.so",
                                        "libc++.so", "libgcc_s.so", "ld-linux"};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (text_starts_with(study->spot->members.items[0]->instruction->module->name, names[i]))
            return true;
    return false;
}
