/* What bounds a hot spot: from the causes of its cycles, and from timing its usual path on the model. */
#include "base/text.h"
#include "model/parameters.h"
#include "profile/reading/load.h"
#include "report/explain/internal.h"
#include "timing/loop/loop.h"

#define NOTABLE 0.2  /* a share of a spot's cycles that is worth a sentence */
#define DOMINANT 0.5 /* and one that bounds it */
/* The share of a round's cycles that timing its path must account for, to be its bound. */
#define AGREEMENT 0.7

#define FEW_MISSES 0.01  /* of accesses */
#define WHOLE_STORY 0.85 /* with this share, any wait for memory is hidden behind the path's own limit */
#define OVERLAP 1.1      /* how much slower than a round that timing may be without remark */

enum { MAX_QUOTED = 6 };

static bool analyse_path(struct explanation *explanation, const struct hot_spot *spot,
                         struct loop_analysis *analysis)
{
    if (!explanation->model || !spot->path.count || spot->path.count > MAX_LOOP_INSTRUCTIONS)
        return false;
    struct decoder *decoder = decoder_open(model_isa(explanation->model));
    struct loop loop = {.shape = LOOP_CLOSED};
    struct error ignored;
    bool is_timed = true;
    array_each(step, &spot->path) {
        const struct profile_instruction *instruction = (*step)->instruction;
        uint8_t bytes[MAX_INSTRUCTION_BYTES];
        size_t size = load_instruction_bytes(explanation->profile, instruction, bytes, sizeof bytes);
        is_timed = is_timed && loop_append(&loop, decoder, bytes, size, instruction->address, &ignored);
    }
    is_timed = is_timed && loop.body.count == spot->path.count &&
               loop_analyse(explanation->model, &loop, analysis, &ignored);
    loop_release(&loop);
    decoder_close(decoder);
    return is_timed;
}

/* The marked instructions of the path, as "`imul rax, rax` (a.c:3), `add rax, 1`". The caller frees it. */
static char *quote_marked(const struct hot_spot *spot, const bool *is_marked)
{
    struct text_stream stream;
    FILE *out = text_stream_open(&stream);
    size_t count = 0;
    struct phrase place = {0};
    for (size_t i = 0; i < spot->path.count; i++) {
        const struct profile_instruction *instruction = spot->path.items[i]->instruction;
        if (!is_marked[i] || ++count > MAX_QUOTED)
            continue;
        fprintf(out, "%s`%s`", count > 1 ? ", " : "", instruction->text);
        if (instruction->line.file && !text_equal(place.text, phrase_of_place(instruction).text)) {
            place = phrase_of_place(instruction);
            fprintf(out, " (%s)", place.text);
        }
    }
    if (count > MAX_QUOTED)
        fprintf(out, " and %zu more", count - MAX_QUOTED);
    return text_stream_close(&stream);
}

static double in_cycles(uint64_t millicycles)
{
    return (double)millicycles / MILLICYCLES;
}

static void explain_path(const struct explanation *explanation, const struct hot_spot *spot,
                         const struct loop_analysis *analysis)
{
    const char *lead =
        analysis->bound_is_tight ? "It is bound by" : "Several limits combine, and the tightest is";
    double cycles = in_cycles(analysis->bounds[analysis->bound]);
    char *quoted =
        quote_marked(spot, analysis->bound == BOUND_PORTS ? analysis->on_ports : analysis->on_chain);
    switch (analysis->bound) {
    case BOUND_DEPENDENCY:
        say(explanation, "%s a dependence chain of %.2f cycles from each round to the next: %s.", lead,
            cycles, quoted);
        if (analysis->bounds[BOUND_DEPENDENCY] <= MILLICYCLES)
            advise(explanation,
                   "more work in each round, by unrolling or vectorising: no chain is shorter than a cycle.");
        else
            advise(explanation,
                   "a shorter chain, or several side by side, as with more than one accumulator.");
        break;
    case BOUND_PORTS:
        say(explanation, "%s execution ports: it takes %.2f cycles a round on %s to run %s.", lead, cycles,
            analysis->ports.text, quoted);
        advise(explanation,
               "fewer or cheaper instructions of that kind, or vector ones that do several at once.");
        break;
    case BOUND_WIDTH:
        say(explanation, "%s the core's width: its %u micro-ops take %.2f cycles a round.", lead,
            analysis->slots, cycles);
        advise(explanation, "fewer instructions for each element, by vectorising or unrolling.");
        break;
    default:
        say(explanation, "%s the front end: fetching and decoding it takes %.2f cycles a round.", lead,
            cycles);
        advise(explanation, "fewer taken branches for each element, by unrolling; or aligning the loop.");
    }
    free(quoted);
}

/* The level that the spot's misses spent the most time reaching, by their number and its latency. */
static const char *main_supplier(const struct explanation *explanation, const struct tally *tally)
{
    const struct hierarchy_config *config = &model_parameters(explanation->model)->hierarchy;
    uint64_t l1d = tally_l1d_misses(tally), l2 = tally_l2_data_misses(tally),
             l3 = MIN(l2, tally->of[EVENT_L3_MISSES]);
    uint64_t to_l2 = (l1d - MIN(l1d, l2)) * config->levels[LEVEL_L2].latency;
    uint64_t to_l3 = (l2 - l3) * config->levels[LEVEL_L3].latency, to_memory = l3 * config->memory.latency;
    return to_memory > MAX(to_l2, to_l3) ? "main memory" : to_l3 > to_l2 ? "L3" : "L2";
}

static void explain_memory(const struct explanation *explanation, const struct hot_spot *spot,
                           const struct loop_analysis *analysis, bool path_is_bound)
{
    const struct tally *tally = &spot->tally;
    const struct profile_instruction *worst = hot_spot_worst(spot, EVENT_STALL_MEMORY)->instruction;
    double share = hot_spot_share(spot, EVENT_STALL_MEMORY);
    uint64_t accesses = tally_accesses(tally);
    double missing = share_of(tally_l1d_misses(tally), accesses);
    char *supplier = missing >= FEW_MISSES && explanation->model
                         ? text_format(", and the misses cost most at %s", main_supplier(explanation, tally))
                         : text_copy("");
    char *ideal = analysis ? text_format(" With every access in L1D, a round would take %.2f cycles.",
                                         in_cycles(analysis->millicycles))
                           : text_copy("");
    say(explanation,
        "%s %s of its cycles wait for data, most at `%s` (%s). Of its loads and stores, %s miss L1D and %s "
        "miss L2%s.%s",
        share >= DOMINANT && !path_is_bound ? "It is bound by memory:" : "Memory matters:",
        share_percent(share).text, worst->text, phrase_of_place(worst).text, share_percent(missing).text,
        share_percent(share_of(tally_l2_data_misses(tally), accesses)).text, supplier, ideal);
    if (missing < FEW_MISSES && share_of(tally->of[EVENT_DTLB_MISSES], accesses) < NOTABLE)
        say(explanation, "With so few misses, the wait is for prefetched lines that have yet to arrive, or "
                         "for earlier stores.");
    if (share_of(tally->of[EVENT_SPLIT_ACCESSES], accesses) >= NOTABLE)
        say(explanation, "%s of them span two lines, which aligning the data would avoid.",
            share_percent(share_of(tally->of[EVENT_SPLIT_ACCESSES], accesses)).text);
    free(supplier);
    free(ideal);
}

static void explain_mispredicts(const struct explanation *explanation, const struct hot_spot *spot)
{
    const struct listed_instruction *worst = hot_spot_worst(spot, EVENT_STALL_MISPREDICT);
    double share = hot_spot_share(spot, EVENT_STALL_MISPREDICT);
    say(explanation,
        "%s mispredicts take %s of its cycles. The worst is `%s` (%s), mispredicted in %s of its %s runs.",
        share >= DOMINANT ? "It is bound by branches:" : "Branches matter:", share_percent(share).text,
        worst->instruction->text, phrase_of_place(worst->instruction).text,
        share_percent(share_of(worst->tally.of[EVENT_MISPREDICTS], worst->tally.of[EVENT_INSTRUCTIONS])).text,
        text_grouped(worst->tally.of[EVENT_INSTRUCTIONS]).text);
    if (worst->instruction->flow == PROFILE_FLOW_BRANCH)
        advise(explanation,
               "a mask, a conditional move or a table in place of the branch; or sorting the data.");
    else
        advise(explanation, "grouping the work so that the same target comes many times in a row.");
}

/* For code with no one path to time, the causes must speak for themselves. */
static bool explain_cause(const struct explanation *explanation, const struct hot_spot *spot,
                          enum event cause)
{
    static const char *const activities[EVENT_COUNT] = {
        [EVENT_RETIRING] = "retire instructions at the core's full width",
        [EVENT_STALL_FRONTEND] = "wait for the front end to fetch and decode",
        [EVENT_STALL_DEPENDENCY] = "wait for an earlier result, in a dependence chain",
        [EVENT_STALL_PORTS] = "wait for an execution port",
        [EVENT_STALL_SYSTEM] = "go to system calls, page faults, atomics and fences",
    };
    double share = hot_spot_share(spot, cause);
    if (!activities[cause] || share < NOTABLE)
        return false;
    const struct profile_instruction *worst = hot_spot_worst(spot, cause)->instruction;
    if (cause == EVENT_RETIRING)
        say(explanation, "%s of its cycles %s.", share_percent(share).text, activities[cause]);
    else
        say(explanation, "%s of its cycles %s, most at `%s` (%s).", share_percent(share).text,
            activities[cause], worst->text, phrase_of_place(worst).text);
    return true;
}

static const struct profile_instruction *find_chained_load(const struct hot_spot *spot,
                                                           const struct loop_analysis *analysis)
{
    const struct listed_instruction *load = hot_spot_worst(spot, EVENT_L1D_READ_MISSES);
    for (size_t i = 0; i < spot->path.count; i++)
        if (spot->path.items[i] == load && analysis->on_chain[i] && load->tally.of[EVENT_L1D_READ_MISSES])
            return load->instruction;
    return NULL;
}

struct bound_findings explain_bounds(struct explanation *explanation, const struct hot_spot *spot)
{
    struct loop_analysis analysis;
    bool is_timed = analyse_path(explanation, spot, &analysis);
    double cycles = share_of(spot->tally.of[EVENT_CYCLES], spot->rounds * explanation->profile->width);
    bool path_is_bound = is_timed && in_cycles(analysis.millicycles) >= AGREEMENT * cycles &&
                         AGREEMENT * in_cycles(analysis.millicycles) <= cycles;
    bool memory_is_hidden = path_is_bound && in_cycles(analysis.millicycles) >= WHOLE_STORY * cycles;
    bool mispredicts = hot_spot_share(spot, EVENT_STALL_MISPREDICT) >= NOTABLE;
    struct bound_findings findings = {
        .waits_for_memory = !memory_is_hidden && hot_spot_share(spot, EVENT_STALL_MEMORY) >= NOTABLE,
        .chained_load = is_timed ? find_chained_load(spot, &analysis) : NULL,
    };

    if (findings.waits_for_memory)
        explain_memory(explanation, spot, is_timed ? &analysis : NULL, path_is_bound);
    if (path_is_bound && in_cycles(analysis.millicycles) > OVERLAP * cycles)
        say(explanation,
            "That beats its steady rate of %.2f cycles, as a loop can when its runs are short and overlap.",
            in_cycles(analysis.millicycles));
    if (path_is_bound)
        explain_path(explanation, spot, &analysis);
    if (mispredicts)
        explain_mispredicts(explanation, spot);
    bool has_spoken = path_is_bound || mispredicts || findings.waits_for_memory;
    bool is_settled = path_is_bound || hot_spot_share(spot, EVENT_STALL_MEMORY) >= DOMINANT ||
                      hot_spot_share(spot, EVENT_STALL_MISPREDICT) >= DOMINANT;
    for (enum event cause = EVENT_RETIRING; !is_settled && cause <= EVENT_STALL_SYSTEM; cause++)
        has_spoken |= explain_cause(explanation, spot, cause);
    if (!has_spoken)
        say(explanation, "No one cause has a fifth of its cycles.");
    return findings;
}
