/* Where a hot spot's cycles go, by their causes; and how near it comes to the core's peak. */
#include "base/text.h"
#include "report/explain/study.h"

#define NOTABLE 0.15  /* a share of a spot's cycles that is worth a sentence */
#define DOMINANT 0.5  /* and one that bounds it */
#define NEAR_PEAK 0.8 /* of the time, in which its busiest ports or the renamer are at work */
#define AGREEMENT \
    0.7 /* of a round's cycles, that a limit on its path must come to for that to be the bound */
#define FEW_MISSES 0.01 /* of accesses */

static const struct wording {
    const char *bound, *activity;
} of_locks = {"locked instructions", "wait for a lock"}, of_faults = {"the kernel", "go to page faults"},
  of_calls = {"the kernel", "go to system calls"},
  of_causes[EVENT_COUNT] =
      {
          [EVENT_RETIRING] = {"the number of its instructions", "retire instructions"},
          [EVENT_STALL_FRONTEND] = {"the front end", "wait for instructions to be fetched and decoded"},
          [EVENT_STALL_MISPREDICT] = {"branches", "follow mispredicts"},
          [EVENT_STALL_DEPENDENCY] = {"dependences", "wait for an earlier result"},
          [EVENT_STALL_PORTS] = {"execution ports", "wait for a port"},
          [EVENT_STALL_MEMORY] = {"memory", "wait for data"},
          [EVENT_STALL_SYSTEM] = {"the system", "go to system calls, page faults and fences"},
},
  of_simple_core[EVENT_COUNT] = {
      [EVENT_STALL_FRONTEND] = {"fetching", "wait for instructions to be fetched"},
      [EVENT_STALL_MISPREDICT] = {"branches", "refill the pipeline after taken branches"},
      [EVENT_STALL_PORTS] = {"arithmetic", "go to multiplies and divides"},
      [EVENT_STALL_SYSTEM] = {"the system", "go to exceptions and barriers"},
};

static double in_cycles(uint64_t millicycles)
{
    return (double)millicycles / MILLICYCLES;
}

/* The share of a round that one limit alone would take; 0 if that is unknown. */
static double share_of_limit(const struct study *study, enum loop_bound limit)
{
    return study->loop.body.count ? in_cycles(study->analysis.bounds[limit]) / study_cycles_a_round(study)
                                  : 0;
}

static struct phrase quote_marked(const struct hot_spot *spot, const bool *is_marked)
{
    struct quotation quotation = {0};
    for (size_t i = 0; i < spot->path.count; i++)
        if (is_marked[i])
            quotation_add(&quotation, spot->path.items[i]->instruction);
    return quotation_end(&quotation);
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

static void describe_misses(const struct study *study)
{
    const struct explanation *explanation = study->explanation;
    const struct tally *tally = &study->spot->tally;
    uint64_t accesses = tally_accesses(tally);
    double missing = share_of(tally_l1d_misses(tally), accesses);
    bool has_many = missing >= FEW_MISSES && explanation->model;
    say(explanation, "Of its loads and stores, %s miss L1D and %s miss L2%s%s.", share_percent(missing).text,
        share_percent(share_of(tally_l2_data_misses(tally), accesses)).text,
        has_many ? ", and the misses cost most at "
                 : ", so the wait is for lines on their way, for the TLB or for stores",
        has_many ? main_supplier(explanation, tally) : "");
}

/* A core may order each locked instruction after the last, as it would a dependence. */
static bool is_of_locks(const struct study *study, enum event cause)
{
    const struct instruction *worst = study_decoded(study, hot_spot_worst(study->spot, cause));
    return (cause == EVENT_STALL_DEPENDENCY || cause == EVENT_STALL_SYSTEM) && worst &&
           worst->traits & TRAIT_ATOMIC;
}

static const struct wording *wording_of(const struct study *study, enum event cause)
{
    const double nearly_all = 0.9;
    if (study->explanation->has_simple_core && of_simple_core[cause].bound)
        return &of_simple_core[cause];
    if (cause == EVENT_STALL_SYSTEM &&
        share_of(MAX(study->fault_slots, study->call_slots), study->tally.of[cause]) >= nearly_all)
        return study->fault_slots > study->call_slots ? &of_faults : &of_calls;
    return is_of_locks(study, cause) ? &of_locks : &of_causes[cause];
}

static bool is_hidden(const struct study *study, enum event cause)
{
    return cause == EVENT_STALL_MEMORY && study->loop.body.count &&
           in_cycles(study->analysis.millicycles) >= (1 - WORTHWHILE) * study_cycles_a_round(study);
}

static void add_detail(const struct study *study, enum event cause)
{
    const struct explanation *explanation = study->explanation;
    const struct loop_analysis *analysis = &study->analysis;
    if (is_hidden(study, cause))
        say(explanation,
            "That wait hides behind another limit: with every access in L1D, a round would still take %.2f "
            "cycles.",
            in_cycles(analysis->millicycles));
    else if (cause == EVENT_STALL_MEMORY && !study->kind &&
             explanation->profile->events & EVENT_BIT(EVENT_L2_MISSES))
        describe_misses(study);
    if (cause == EVENT_STALL_DEPENDENCY && share_of_limit(study, BOUND_DEPENDENCY) >= AGREEMENT &&
        !is_of_locks(study, cause))
        say(explanation, "A dependence chain of %.2f cycles leads from each round to the next: %s.",
            in_cycles(analysis->bounds[BOUND_DEPENDENCY]),
            quote_marked(study->spot, analysis->on_chain).text);
}

static struct phrase describe_worst(const struct study *study, enum event cause)
{
    const struct listed_instruction *worst = hot_spot_worst(study->spot, cause);
    const uint64_t *count = worst->tally.of;
    if (cause == EVENT_RETIRING)
        return (struct phrase){0};
    if (cause != EVENT_STALL_MISPREDICT || study->explanation->has_simple_core)
        return phrase_of(", most at %s", phrase_of_instruction(worst->instruction).text);
    return phrase_of(", most of %s, which is mispredicted in %s of its %s runs",
                     phrase_of_instruction(worst->instruction).text,
                     share_percent(share_of(count[EVENT_MISPREDICTS], count[EVENT_INSTRUCTIONS])).text,
                     text_grouped(count[EVENT_INSTRUCTIONS]).text);
}

void explain_causes(const struct study *study)
{
    struct tally left = study->tally;
    for (bool is_first = true;; is_first = false) {
        enum event cause = tally_main_cause(&left);
        double share = study_share(study, (double)left.of[cause]);
        if (!is_first && share < NOTABLE)
            return;
        if (is_first)
            json_object_set_new(study->explanation->finding, "cause", json_string(event_name(cause)));
        bool is_bound =
            is_first && share >= (cause == EVENT_RETIRING ? NEAR_PEAK : DOMINANT) && !is_hidden(study, cause);
        const struct wording *wording = wording_of(study, cause);
        say(study->explanation, "%s%s of its cycles %s%s.",
            is_bound ? phrase_of("It is bound by %s: ", wording->bound).text : "", share_percent(share).text,
            wording->activity, describe_worst(study, cause).text);
        add_detail(study, cause);
        left.of[cause] = 0;
    }
}

bool explain_peak(const struct study *study)
{
    const struct explanation *explanation = study->explanation;
    unsigned operations = 0, bytes = 0;
    array_each(instruction, &study->loop.body) {
        struct arithmetic arithmetic = model_arithmetic(explanation->model, instruction);
        operations += arithmetic.float_operations;
        for (const struct access *access = instruction->accesses;
             access < instruction->accesses + instruction->access_count; access++)
            if (access->kind <= ACCESS_WRITE_STREAMING)
                bytes += access->size * (access->spans ? MAX(arithmetic.elements, 1) : 1);
    }
    double ports = share_of_limit(study, BOUND_PORTS), width = share_of_limit(study, BOUND_WIDTH),
           cycles = study_cycles_a_round(study);
    bool is_near = MAX(ports, width) >= NEAR_PEAK;
    if (is_near && ports >= width)
        say(explanation,
            "It runs at %.0f%% of the core's peak for these instructions: ports %s take %.2f cycles a round "
            "to run %s.",
            100 * MIN(ports, 1), study->analysis.ports.text, ports * cycles,
            quote_marked(study->spot, study->analysis.on_ports).text);
    else if (is_near)
        say(explanation,
            "It runs at %.0f%% of the core's peak for these instructions: its %u micro-ops take %.2f cycles "
            "a round to rename.",
            100 * MIN(width, 1), study->analysis.slots, width * cycles);
    if (operations || (is_near && bytes))
        say(explanation, "In each cycle it %sloads and stores %.3g bytes.",
            operations ? phrase_of("does %.3g floating-point operations, and ", operations / cycles).text
                       : "",
            bytes / cycles);
    if (study->loop.body.count) {
        json_object_set_new(explanation->finding, "share_of_peak", json_rounded(MIN(MAX(ports, width), 1)));
        json_object_set_new(explanation->finding, "flops_per_cycle", json_rounded(operations / cycles));
        json_object_set_new(explanation->finding, "bytes_per_cycle", json_rounded(bytes / cycles));
    }
    return is_near;
}
