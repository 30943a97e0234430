/* One hot spot under study: the slices of the run that have it, and what timing them again shows. */
#pragma once

#include "report/explain/internal.h"
#include "timing/loop/loop.h"
#include "timing/loop/recurrences.h"

#define WORTHWHILE 0.1 /* the share of a spot's cycles that a change must save to be mentioned */

/* Of two remedies that save the same cycles, the narrower says more about the cause. */
enum breadth { BREADTH_NARROW, BREADTH_OF_CHAIN, BREADTH_WIDE };

struct remedy {
    const char *name;
    enum breadth breadth;
    struct phrase ideal;      /* "with no conflict misses" */
    struct phrase advice;     /* empty if nothing could come near that ideal */
    change_list changes;      /* empty if the saving is known from counts */
    double saving;            /* in slots */
    bool is_of_several_spots; /* so that it is given only once */
};

struct study {
    struct explanation *explanation;
    const struct hot_spot *spot;
    const struct visit_kinds *kinds; /* with `kind`, if it is about one kind of a region's visits; or NULL */
    const struct visit_kind *kind;

    /* For one kind these are estimates, with only instructions, cycles and their causes. */
    struct tally tally;
    uint64_t rounds;
    uint64_t fault_slots, call_slots; /* the kernel's part of the cycles, which no slice has */

    bool *members;
    struct subject subject;
    ARRAY(const struct profile_slice *) slices;
    double all, own; /* their weighted slots: in all, and the spot's */
    struct recurrences recurrences;

    struct loop loop; /* the usual way round; empty if it has none, or it is long */
    struct loop_analysis analysis;
    struct decoder *decoder;
    ARRAY(struct remedy) remedies;
};

void study_open(struct study *study, struct explanation *explanation, const struct hot_spot *spot,
                const struct visit_kinds *kinds, const struct visit_kind *kind);
void study_close(struct study *study);

/* The region whose two kinds of visit the spot is slow and quick in; or NULL. */
const struct visit_kinds *study_find_kinds(const struct study *study);

static inline double study_share(const struct study *study, double slots)
{
    return slots / (double)MAX(study->tally.of[EVENT_CYCLES], 1);
}

static inline double study_cycles_a_round(const struct study *study)
{
    return share_of(study->tally.of[EVENT_CYCLES], study->rounds * study->explanation->profile->width);
}

/* NULL if it is in none of the slices. */
static inline const struct instruction *study_decoded(const struct study *study,
                                                      const struct listed_instruction *member)
{
    return study->slices.count ? trials_instruction(study->explanation->trials, member->instruction->id)
                               : NULL;
}

/* The slots that the changes would save. */
double study_try(const struct study *study, const change_list *changes);

change_list study_change_all(const struct study *study, unsigned ideals);

/* Tries a remedy, and keeps it with its changes. Returns its share of the spot's cycles. */
double study_consider(struct study *study, struct remedy remedy);

/* Whether it is in the C or C++ library, where only its callers can change anything. */
bool study_is_of_runtime(const struct study *study);

/* causes.c. The second says whether the loop is near the core's peak. */
void explain_causes(const struct study *study);
bool explain_peak(const struct study *study);

/* accesses.c and remedies.c describe what they find, and consider remedies. */
void explain_accesses(struct study *study);
void explain_execution(struct study *study);
void explain_calls(struct study *study);

/* layout.c: draws the struct that the object is made of, if the spot uses only part of it. Returns the names
 * of the members that it uses, or nothing. */
struct phrase explain_layout(const struct study *study, const struct data_object *object);

/* advice.c and timeline.c */
void explain_advice(struct study *study, bool is_near_peak);
void explain_timeline(const struct study *study);
