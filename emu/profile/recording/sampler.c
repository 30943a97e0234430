#include "profile/recording/sampler.h"

#include "base/hash.h"
#include "profile/recording/series.h"

enum {
    MAX_SAMPLES = 32,
    SAMPLE_INSTRUCTIONS = 8000,
    MAX_SAMPLE_ACCESSES = 2 * SAMPLE_INSTRUCTIONS, /* which a long string can pass */
    LEAST_GAP = 32000, /* instructions from the start of one sample to the next, on average */
    GAPS_SO_FAR = 512, /* Later, the gap is this part of all that has run. */
    FEW_OF_A_KIND = 2,
};

static void clear_sample(struct sample *sample)
{
    slice_clear(&sample->slice);
    free(sample->costs.items);
    *sample = (struct sample){0};
}

void sampler_clear(struct sampler *sampler)
{
    array_each(sample, &sampler->kept)
        clear_sample(sample);
    clear_sample(&sampler->open);
    map_free_values(&sampler->strata);
    free(sampler->kept.items);
    free(sampler->entrances.items);
    free(sampler->changes.items);
}

/* A context is sampled at its first entrance, its second, its fourth and so on, however short it is. */
void sampler_note_context(struct sampler *sampler, uint32_t block, uint32_t context)
{
    if (context == (sampler->changes.count ? sampler->changes.items[sampler->changes.count - 1].context
                                           : sampler->context))
        return;
    array_extend(&sampler->entrances, (size_t)context + 1);
    uint32_t entrances = ++sampler->entrances.items[context];
    *array_push(&sampler->changes) = (struct context_change){block, context, powerof2(entrances)};
}

/* By majority vote: the function and context of most of its blocks, if any has that many. */
static uint64_t main_code(const struct sample *sample)
{
    uint64_t leader = 0, lead = 0;
    for (size_t i = 0; i < sample->costs.count; i++) {
        uint64_t code = pair_key(sample->costs.items[i]->outer_function->id, sample->slice.contexts.items[i]);
        leader = lead ? leader : code;
        lead += code == leader ? 1 : -1;
    }
    return leader;
}

/* Kinds keep samples in proportion to the square root of their time, and each a few while there is room. */
static bool is_more_expendable(const struct sample *a, const struct sample *b)
{
    const struct stratum *x = a->stratum, *y = b->stratum;
    if (x == y)
        return random_next(&(uint64_t){a->start}) > random_next(&(uint64_t){b->start});
    if ((x->kept > FEW_OF_A_KIND) != (y->kept > FEW_OF_A_KIND))
        return x->kept > y->kept;
    return x->kept * x->kept * y->slots > y->kept * y->kept * x->slots;
}

static void drop_one(struct sampler *sampler)
{
    struct sample *dropped = sampler->kept.items;
    array_each(sample, &sampler->kept)
        dropped = is_more_expendable(sample, dropped) ? sample : dropped;
    dropped->stratum->kept--;
    clear_sample(dropped);
    array_remove(&sampler->kept, dropped);
}

void sampler_finish(struct sampler *sampler)
{
    struct sample *sample = &sampler->open;
    if (!sample->instructions) {
        clear_sample(sample);
        return;
    }
    uint64_t kind[] = {main_code(sample),
                       pace_class(sample->slots, sample->instructions) / PACES_IN_AN_OCTAVE};
    uint64_t key = hash_bytes(kind, sizeof kind);
    if (!(sample->stratum = map_get(&sampler->strata, key)))
        map_put(&sampler->strata, key, sample->stratum = NEW(struct stratum));
    sample->stratum->instructions += sample->stands_for;
    sample->stratum->slots += sample->slots * sample->stands_for / sample->instructions;
    sample->stratum->kept++;
    *array_push(&sampler->kept) = *sample;
    *sample = (struct sample){0};
    if (sampler->kept.count > MAX_SAMPLES)
        drop_one(sampler);
}

/* The gaps vary, so as not to fall in step with the program. */
static void open_sample(struct sampler *sampler, unsigned core)
{
    uint64_t start = sampler->instructions, gap = MAX(start / GAPS_SO_FAR, LEAST_GAP);
    bool is_due = start >= sampler->next_start;
    sampler->open =
        (struct sample){.start = start, .stands_for = is_due ? gap : SAMPLE_INSTRUCTIONS, .core = core};
    if (is_due)
        sampler->next_start = start + gap / 2 + random_next(&(uint64_t){start}) % gap;
}

static void add_block(struct sampler *sampler, const struct block_outcome *block,
                      const struct block_costs *costs, struct outcome_cursor from, struct outcome_cursor to)
{
    struct sample *sample = &sampler->open;
    size_t accesses = to.access - from.access, transfers = to.transfer - from.transfer;
    if (sample->slice.accesses.count + accesses > MAX_SAMPLE_ACCESSES) {
        sampler_finish(sampler);
        return;
    }
    *array_append(&sample->slice.blocks) = *block;
    *array_append(&sample->slice.contexts) = sampler->context;
    *array_append(&sample->costs) = costs;
    array_add_all(&sample->slice.accesses, from.access, accesses);
    array_add_all(&sample->slice.transfers, from.transfer, transfers);
    sample->instructions += block_completed_instructions(costs->block);
    sample->slots += costs->sum.retiring;
}

static void read_blocks(struct sampler *sampler, const struct recorded_batch *batch)
{
    const struct outcomes *outcomes = batch->outcomes;
    struct outcome_cursor cursor = {outcomes->accesses.items, outcomes->caches.transfers.items};
    struct sample *sample = &sampler->open;
    for (size_t at = 0, change = 0, stall = 0; at < outcomes->blocks.count; at++) {
        for (; change < sampler->changes.count && sampler->changes.items[change].block == at; change++) {
            sampler->context = sampler->changes.items[change].context;
            sampler->wants_more |= sampler->changes.items[change].is_novel;
        }
        uint64_t stalled = 0;
        for (; stall < batch->timed->stalls.count && batch->timed->stalls.items[stall].block == at; stall++)
            stalled += batch->timed->stalls.items[stall].amount;
        struct outcome_cursor before = cursor;
        outcome_cursor_pass_block(&cursor, &outcomes->blocks.items[at]);
        const struct block_costs *costs = batch->costs[at];
        if (!costs)
            continue;

        if (!sample->stands_for && (sampler->wants_more || sampler->instructions >= sampler->next_start)) {
            open_sample(sampler, batch->core);
            sampler->wants_more = false;
        }
        sampler->instructions += block_completed_instructions(costs->block);
        if (sample->stands_for && sample->core == batch->core) {
            sample->slots += stalled;
            add_block(sampler, &outcomes->blocks.items[at], costs, before, cursor);
        }
        if (sample->instructions >= SAMPLE_INSTRUCTIONS ||
            sampler->instructions > sample->start + MAX_CORES * SAMPLE_INSTRUCTIONS)
            sampler_finish(sampler);
    }
}

void sampler_read(struct sampler *sampler, const struct recorded_batch *batch)
{
    bool is_wanted =
        sampler->open.stands_for || sampler->wants_more || batch->instructions >= sampler->next_start;
    array_each(change, &sampler->changes)
        is_wanted |= change->is_novel;
    size_t blocks_read = is_wanted && batch->timed ? batch->outcomes->blocks.count : 0;
    if (blocks_read)
        read_blocks(sampler, batch);
    array_each(change, &sampler->changes) {
        sampler->context = change->context;
        sampler->wants_more |= change->is_novel && change->block >= blocks_read;
    }
    sampler->changes.count = 0;
    sampler->instructions = batch->instructions;
}
