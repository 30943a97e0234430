/* Remedies for how a hot spot's instructions run: its branches, chains, ports, locks and fetch. */
#include "base/text.h"
#include "report/explain/study.h"

#define NOTABLE 0.03 /* of a spot's cycles: a cause with less is not worth a trial */

static bool has_cause(const struct study *study, enum event cause)
{
    return study_share(study, (double)study->tally.of[cause]) >= NOTABLE;
}

/* Branches */

/* The worst branch, and any of its kind that cost half as much. */
static void consider_branches(struct study *study)
{
    const struct listed_instruction *worst = hot_spot_worst(study->spot, EVENT_STALL_MISPREDICT);
    struct remedy remedy = {.name = "branch"};
    struct quotation quotation = {0};
    array_each(member, &study->spot->members) {
        const struct profile_instruction *branch = (*member)->instruction;
        if (branch->flow == worst->instruction->flow &&
            2 * (*member)->tally.of[EVENT_STALL_MISPREDICT] >= worst->tally.of[EVENT_STALL_MISPREDICT]) {
            *array_push(&remedy.changes) = (struct change){branch->id, .ideals = IDEAL_PREDICTED};
            quotation_add(&quotation, branch);
        }
    }
    remedy.ideal = phrase_of("with %s predicted", quotation_end(&quotation).text);
    if (worst->instruction->flow != PROFILE_FLOW_RETURN)
        remedy.advice = phrase_of(
            "%s", worst->instruction->flow == PROFILE_FLOW_BRANCH
                      ? "a conditional move, a mask or a table in place of the branch; or sorting the data"
                      : "grouping the work so that the same target comes many times in a row");
    study_consider(study, remedy);
    study_consider(study, (struct remedy){"branches",
                                          BREADTH_WIDE,
                                          {"with all of its branches predicted"},
                                          .changes = study_change_all(study, IDEAL_PREDICTED)});
}

/* Slow instructions */

static bool is_locked(const struct instruction *instruction)
{
    return instruction->traits & TRAIT_ATOMIC ||
           (instruction->operation == OP_FENCE && !(instruction->traits & TRAIT_SPIN_HINT));
}

static bool is_integer_divide(const struct instruction *instruction)
{
    return instruction->operation == OP_DIVIDE;
}

static bool is_float_divide(const struct instruction *instruction)
{
    return instruction->operation == OP_FLOAT_DIVIDE;
}

static const struct slow_kind {
    const char *name;
    bool (*has)(const struct instruction *instruction);
    enum ideal ideal;
    const char *as, *advice;
} slow_kinds[] = {
    {"lock", is_locked, IDEAL_UNLOCKED, "as plain instructions, with no lock or fence",
     "fewer locked instructions: work on a local copy, and do the atomic operation once at the end"},
    {"divide", is_integer_divide, IDEAL_DIVIDE, "as quick as multiplies",
     "no division: a constant or a power of two as the divisor, a multiply by its reciprocal, or a compare "
     "and subtract"},
    {"divide", is_float_divide, IDEAL_DIVIDE, "as quick as multiplies",
     "fewer divisions and square roots: multiply by a reciprocal that is worked out once, or use an "
     "estimate"},
};

static void consider_slow_kind(struct study *study, const struct slow_kind *kind)
{
    struct remedy remedy = {kind->name, .advice = phrase_of("%s", kind->advice)};
    struct quotation quotation = {0};
    array_each(member, &study->spot->members) {
        const struct instruction *decoded = study_decoded(study, *member);
        if (decoded && kind->has(decoded)) {
            *array_push(&remedy.changes) = (struct change){(*member)->instruction->id, .ideals = kind->ideal};
            quotation_add(&quotation, (*member)->instruction);
        }
    }
    remedy.ideal = phrase_of("with %s %s", quotation_end(&quotation).text, kind->as);
    if (remedy.changes.count)
        study_consider(study, remedy);
}

/* Chains */

/* Whether a chain of addresses is only of pointers, and waits for them. */
static bool chases_pointers(const struct study *study, const struct recurrence *chain)
{
    array_each(id, &chain->members) {
        const struct instruction *instruction = trials_instruction(study->explanation->trials, *id);
        if (instruction->access_count ? instruction->accesses[0].index != NO_REGISTER
                                      : instruction->operation != OP_MOVE)
            return false;
    }
    return has_cause(study, EVENT_STALL_MEMORY);
}

static struct phrase advice_for_chain(const struct study *study, enum recurrence_kind kind)
{
    const struct recurrence *chain = &study->recurrences.of[kind];
    switch (kind) {
    case RECURRENCE_OF_SUM:
        return phrase_of("%s accumulators, each with every few elements, combined at the end",
                         chain->chains > 1 ? phrase_of("more than its %zu", chain->chains).text : "several");
    case RECURRENCE_OF_ADDRESS:
        return phrase_of(
            "%s. Each load waits for the one before, so they cannot overlap",
            chases_pointers(study, chain)
                ? "nodes side by side in the order of the walk, as in an array; or several walks at once"
                : "several independent walks at once, or addresses that do not depend on what was loaded");
    case RECURRENCE_IN_MEMORY:
        return phrase_of("keeping the value in a local variable, or `restrict` on its pointer; for a table, "
                         "several copies. Each round loads what an earlier one stored");
    default:
        return phrase_of("a shorter dependence chain, or several independent ones side by side");
    }
}

static const struct profile_instruction *slowest_link(const struct study *study,
                                                      const struct recurrence *chain)
{
    const struct profile_instruction *slowest = NULL;
    uint64_t most = 0;
    array_each(member, &study->spot->members)
        if (recurrence_has(chain, (*member)->instruction->id) && (*member)->tally.of[EVENT_CYCLES] >= most) {
            slowest = (*member)->instruction;
            most = (*member)->tally.of[EVENT_CYCLES];
        }
    return slowest;
}

static void consider_chain(struct study *study, enum recurrence_kind kind)
{
    static const char *const names[] = {[RECURRENCE_OF_SUM] = "accumulators",
                                        [RECURRENCE_OF_ADDRESS] = "pointer_chain",
                                        [RECURRENCE_IN_MEMORY] = "memory_chain",
                                        [RECURRENCE_OF_ARITHMETIC] = "chain"};
    const struct recurrence *chain = &study->recurrences.of[kind];
    struct remedy remedy = {
        names[kind], BREADTH_OF_CHAIN,
        phrase_of("with the chain through %s broken", phrase_of_instruction(slowest_link(study, chain)).text),
        .advice = advice_for_chain(study, kind)};
    array_add_all(&remedy.changes, chain->cuts.items, chain->cuts.count);
    study_consider(study, remedy);
}

/* Vectors and ports */

/* Whether the register steps over bytes that the loop's accesses by it leave out. */
static bool leaves_gaps(const struct loop *loop, uint8_t number)
{
    uint64_t bytes = 0, scale = 1, step = 0;
    array_each(instruction, &loop->body) {
        for (const struct access *access = instruction->accesses;
             access < instruction->accesses + MIN(instruction->access_count, 1); access++) {
            bytes += access->base == number || access->index == number ? access->size : 0;
            scale = access->index == number ? MAX(access->scale, scale) : scale;
        }
        if (instruction->stepped == number ||
            (memchr(instruction->destinations, number, instruction->destination_count) &&
             memchr(instruction->sources, number, instruction->source_count)))
            step += instruction->constant ? (uint64_t)llabs(instruction->constant) : UINT32_MAX;
    }
    return bytes && step * scale > bytes;
}

/* Its rounds must be alike, on neighbouring data, and independent but for sums. Returns 0 if not, or else the
 * bytes of its vectors, or 1 for none. */
static unsigned width_if_vectorisable(const struct study *study)
{
    const struct recurrence *of = study->recurrences.of;
    unsigned width = 1, branches = 0, accesses = 0;
    array_each(instruction, &study->loop.body) {
        if (instruction->operation == OP_DIVIDE || instruction->operation >= OP_STRING ||
            instruction->traits & TRAIT_ATOMIC)
            return 0;
        width = MAX(width, model_arithmetic(study->explanation->model, instruction).vector_bytes);
        branches += instruction->flow == FLOW_BRANCH;
        accesses += instruction->access_count;
    }
    for (unsigned number = NO_REGISTER + 1; number < REGISTER_COUNT; number++)
        if (leaves_gaps(&study->loop, number))
            return 0;
    bool is_serial = of[RECURRENCE_OF_ADDRESS].chains || of[RECURRENCE_IN_MEMORY].chains ||
                     of[RECURRENCE_OF_ARITHMETIC].chains;
    return is_serial || study->recurrences.has_indirection || !accesses || branches > 2 ? 0 : width;
}

/* No compiler reorders a floating-point sum, so that chain stays. */
static void consider_vectors(struct study *study)
{
    enum { NARROW_VECTOR = 16 };
    unsigned width = width_if_vectorisable(study);
    if (!width || width > NARROW_VECTOR ||
        (width > 1 && model_parameters(study->explanation->model)->access.load_bytes <= NARROW_VECTOR))
        return;
    struct remedy remedy = {
        "vectorise",
        BREADTH_WIDE,
        {"with only its loads and stores taking time"},
        phrase_of(
            "%s",
            width > 1
                ? "wider vectors, as with -mavx2 or -march=native"
                : "vector instructions, as with -O3 and `restrict` on its pointers, or with intrinsics"),
        .changes = study_change_all(study, IDEAL_NO_WORK | IDEAL_FETCH)};
    array_each(change, &remedy.changes)
        if (recurrence_has(&study->recurrences.of[RECURRENCE_OF_SUM], change->instruction) &&
            operation_is_float(
                trials_instruction(study->explanation->trials, change->instruction)->operation))
            change->ideals = IDEAL_PORTS | IDEAL_FETCH;
    study_consider(study, remedy);
}

/* Only work that few ports can do is likely to have an alternative. */
static void consider_ports(struct study *study)
{
    struct remedy remedy = {"ports",
                            BREADTH_WIDE,
                            {"with no limit on its ports"},
                            .changes = study_change_all(study, IDEAL_PORTS)};
    bool is_special = study->loop.body.count && study->analysis.port_count == 1;
    for (size_t i = 0; is_special && i < study->loop.body.count; i++)
        is_special = !study->analysis.on_ports[i] ||
                     study->loop.body.items[i].operation == OP_VECTOR_SHUFFLE ||
                     study->loop.body.items[i].operation == OP_MULTIPLY ||
                     study->loop.body.items[i].operation == OP_CONVERT;
    if (is_special)
        remedy.advice = phrase_of("fewer of the instructions that only %s can run, or others in their place",
                                  study->analysis.ports.text);
    study_consider(study, remedy);
}

/* Much code can gain from a better layout even where its stalls have other causes. */
static void consider_front_end(struct study *study)
{
    enum { MUCH_CODE = 200 /* instructions */ };
    bool is_long = study->spot->members.count >= MUCH_CODE;
    struct remedy remedy = {"front_end",
                            BREADTH_OF_CHAIN,
                            {"with a perfect front end for it"},
                            .changes = study_change_all(study, IDEAL_FETCH)};
    if (is_long)
        remedy.advice = phrase_of(
            "less code and fewer taken branches on the hot path, as profile-guided optimisation gives");
    else if (study_share(study, (double)study->tally.of[EVENT_STALL_FRONTEND]) >= 2 * WORTHWHILE)
        remedy.advice = phrase_of(
            "fewer taken branches, by unrolling or by putting the usual case first; or aligning the code");
    study_consider(study, remedy);
}

void explain_execution(struct study *study)
{
    if (has_cause(study, EVENT_STALL_MISPREDICT))
        consider_branches(study);
    for (size_t i = 0; i < COUNT_OF(slow_kinds); i++)
        consider_slow_kind(study, &slow_kinds[i]);
    for (enum recurrence_kind kind = RECURRENCE_OF_SUM; study->rounds && kind < RECURRENCE_KIND_COUNT; kind++)
        if (study->recurrences.of[kind].chains)
            consider_chain(study, kind);
    consider_vectors(study);
    if (has_cause(study, EVENT_STALL_PORTS))
        consider_ports(study);
    if (has_cause(study, EVENT_STALL_FRONTEND))
        consider_front_end(study);
}
