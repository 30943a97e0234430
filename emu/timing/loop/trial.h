/* Times slices of a run again, with some things made ideal, to see what those things cost. */
#pragma once

#include "model/model.h"
#include "timing/loop/ideal.h"
#include "timing/pipeline.h"

struct change {
    uint32_t instruction; /* its id */
    uint16_t ideals;
    uint8_t cut; /* a register that it need not wait for, or NO_REGISTER */
};

typedef ARRAY(struct change) change_list;

/* The executions that a trial is about. Both are flags by id, from 0. */
struct subject {
    const bool *instructions, *contexts;
};

static inline bool subject_has_block(const struct subject *subject, const struct slice *slice, size_t block)
{
    return subject->contexts[slice->contexts.items[block] - 1];
}

struct trials;

/* The model and the code must outlive them. Instruction ids are less than `instruction_count`. */
struct trials *trials_open(const struct model *model, const slice_code_list *code, size_t instruction_count);
void trials_close(struct trials *trials);

/* Gives its blocks their plans. False if it does not fit its code or the model, and so cannot be timed. */
bool trials_admit(struct trials *trials, struct slice *slice);

/* NULL unless it is in a slice that has been admitted. */
const struct instruction *trials_instruction(const struct trials *trials, uint32_t id);

/* They hold, in the subject's contexts, until the next call. */
void trials_change(struct trials *trials, const change_list *changes);

/* In slots, after a warm-up. */
struct trial_result {
    uint64_t all;
    uint64_t own[EVENT_COUNT]; /* the subject's instructions, cycles and their causes */
};

struct trial_result trials_time(struct trials *trials, const struct slice *slice,
                                const struct subject *subject);

/* Times it as it is. The passages point to its blocks. */
void trials_watch(struct trials *trials, const struct slice *slice, passage_list *passages);
