#include "outcome/predictor.h"

#include <string.h>

#include "base/hash.h"
#include "base/memory.h"

enum { MAX_USEFUL = 3, MAX_TRUST = 8, HISTORY_GROWTH = 4, NEEDS_HISTORY = 2 };

static struct history_table make_table(uint32_t entries, uint32_t length)
{
    struct history_table table = {allocate(MAX(entries, 1), sizeof *table.entries), length, 1};
    for (uint32_t i = 0; i < length; i++)
        table.shift *= PATH_MULTIPLIER;
    return table;
}

void predictor_init(struct predictor *predictor, const struct branch_parameters *parameters)
{
    predictor->entry_count = parameters->entries;
    predictor->indirect_count = parameters->indirect_entries;
    predictor->return_capacity = parameters->return_stack;
    uint32_t length = parameters->history;
    for (int i = HISTORY_TABLES - 1; i >= 0; i--, length = howmany(length, HISTORY_GROWTH))
        predictor->tables[i] = make_table(parameters->entries, length);
    predictor->indirect = make_table(parameters->indirect_entries, parameters->indirect_history);
}

void predictor_release(struct predictor *predictor)
{
    for (int i = 0; i < HISTORY_TABLES; i++)
        free(predictor->tables[i].entries);
    free(predictor->indirect.entries);
}

void predictor_forget(struct predictor *predictor)
{
    for (int i = 0; i < HISTORY_TABLES; i++)
        memset(predictor->tables[i].entries, 0, predictor->entry_count * sizeof(struct predictor_entry));
    memset(predictor->indirect.entries, 0, predictor->indirect_count * sizeof(struct predictor_entry));
    memset(predictor->base, 0, sizeof predictor->base);
    memset(predictor->paths, 0, sizeof predictor->paths);
    memset(predictor->returns, 0, sizeof predictor->returns);
    predictor->trust_in_new = 0;
    predictor->random = 0;
}

static void train(struct predictor_entry *entry, uint8_t outcome)
{
    if (entry->outcome == outcome)
        entry->confidence += entry->confidence < MAX_CONFIDENCE;
    else if (entry->confidence > 0)
        entry->confidence--;
    else
        entry->outcome = outcome;
}

/* Where one branch, after the present path, belongs in one table. */
struct place {
    struct predictor_entry *entry;
    uint16_t tag;
};

static inline struct place place_among(const struct predictor *predictor, const struct history_table *table,
                                       uint64_t count, uint64_t name)
{
    uint64_t older = predictor->paths[(predictor->newest - table->length) % HISTORY_RING];
    uint64_t key = predictor->paths[predictor->newest] + name - older * table->shift;
    return (struct place){&table->entries[(key >> 32) * count >> 32], key >> 20 | 1};
}

static inline struct place place_in(const struct predictor *predictor, int table, uint64_t name)
{
    return place_among(predictor, &predictor->tables[table], predictor->entry_count, name);
}

/* Returns the guess with the longest history that matches, among the tables before `*table`, and moves
 * that to its table. The base guess is in table -1. */
ALWAYS_INLINE struct predictor_entry *longest_match(const struct predictor *predictor, uint64_t name,
                                                    struct predictor_entry *base, int *table)
{
#pragma GCC unroll HISTORY_TABLES
    while (--*table >= 0) {
        struct place place = place_in(predictor, *table, name);
        if (place.entry->tag == place.tag)
            return place.entry;
    }
    return base;
}

/* Remembers the outcome in a table from `first` on. What stands in the way gets older. Now and then it
 * skips a table, or two branches could take one place from each other for ever. */
static void learn_longer(struct predictor *predictor, uint64_t name, int first, uint8_t outcome)
{
    bool skips = first + 1 < HISTORY_TABLES && random_next(&predictor->random) % 4 == 0;
    for (int table = first + skips; table < HISTORY_TABLES; table++) {
        struct place place = place_in(predictor, table, name);
        if (place.entry->useful == 0) {
            *place.entry = (struct predictor_entry){.tag = place.tag, .outcome = outcome};
            return;
        }
        place.entry->useful--;
    }
}

/* Trains the best guess, which is in `table`, against the one that it hides. Returns whether the guess
 * that would have been followed was right. */
static NOINLINE bool train_entries(struct predictor *predictor, uint64_t name, struct predictor_entry *base,
                                   struct predictor_entry *best, int table, uint8_t outcome)
{
    int longer = table + 1;
    struct predictor_entry *second = longest_match(predictor, name, base, &table);
    bool best_is_right = best->outcome == outcome, second_is_right = second->outcome == outcome;
    bool is_new = best != base && best->confidence == 0 && best->useful == 0;
    bool predicted = is_new && predictor->trust_in_new < 0 ? second_is_right : best_is_right;

    if (best_is_right != second_is_right) {
        int change = best_is_right ? 1 : -1;
        if (is_new)
            predictor->trust_in_new = MAX(-MAX_TRUST, MIN(predictor->trust_in_new + change, MAX_TRUST));
        best->useful = MAX(0, MIN(best->useful + change, MAX_USEFUL));
    }
    if (!best_is_right)
        learn_longer(predictor, name, longer, outcome);
    if (is_new)
        train(second, outcome);
    train(best, outcome);
    return predicted;
}

static inline unsigned judge_by_history(struct predictor *predictor, uint64_t name,
                                        struct predictor_entry *base, uint8_t outcome)
{
    int table = HISTORY_TABLES;
    struct predictor_entry *best = longest_match(predictor, name, base, &table);
    unsigned if_right = base->outcome == outcome ? 0 : BLOCK_PREDICTED_LATE;
    bool is_settled =
        best->outcome == outcome && best->confidence == MAX_CONFIDENCE && (!if_right || best->useful > 0);
    return is_settled || train_entries(predictor, name, base, best, table, outcome) ? if_right
                                                                                    : BLOCK_MISPREDICTED;
}

/* Most branches always go one way, and as on hardware they stay out of the tables of histories. */
unsigned predictor_judge(struct predictor *predictor, uint64_t name, uint8_t outcome)
{
    struct predictor_entry *base = predictor_base(predictor, name);
    if (base->useful >= NEEDS_HISTORY)
        return judge_by_history(predictor, name, base, outcome);

    bool predicted = base->outcome == outcome;
    base->useful += predicted ? 0 : 1 + (base->confidence > 0);
    train(base, outcome);
    return predicted ? 0 : BLOCK_MISPREDICTED;
}

/* Eight bits stand for the target, so one wrong guess in 254 passes for right. None is a direction's. */
static uint8_t target_outcome(uint64_t target)
{
    return 2 + ((target * PATH_SCATTER >> 32) * 254 >> 32);
}

/* In a table of its own, a branch that has had several targets is guessed to go where it last did after the
 * same path. */
unsigned predictor_judge_target(struct predictor *predictor, uint64_t name, uint64_t target)
{
    uint8_t outcome = target_outcome(target);
    struct predictor_entry *base = predictor_base(predictor, name);
    if (!predictor->indirect_count || base->useful < NEEDS_HISTORY)
        return predictor_judge(predictor, name, outcome);
    struct place place = place_among(predictor, &predictor->indirect, predictor->indirect_count, name);
    uint8_t guess = place.entry->tag == place.tag ? place.entry->outcome : base->outcome;
    *place.entry = (struct predictor_entry){.tag = place.tag, .outcome = outcome};
    base->outcome = outcome;
    return guess == outcome ? BLOCK_FAR_TARGET : BLOCK_MISPREDICTED;
}
