/* From a profile to a measurement. */

#include "base/hash.h"
#include "base/text.h"
#include "profile/reading/scan.h"
#include "report/gate/function_keys.h"
#include "report/gate/measurement.h"

/* An entry while it is being added up. */
struct sum {
    struct entry entry;
    struct tally tally;
};

struct taking {
    struct measurement *measurement;
    struct profile *profile;
    uint64_t divisor;                 /* calls, visits or iterations; 0 for figures of the whole run */
    const char **keys;                /* by function id. Equal keys are one pointer. */
    uint64_t *selected;               /* by function id: its instructions within the selection */
    struct map sums[BREAKDOWN_COUNT]; /* of struct sum */
};

static const char *keep_and_free(struct measurement *measurement, char *text)
{
    const char *kept = measurement_keep(measurement, text);
    free(text);
    return kept;
}

/* A new entry is named by its key. */
static struct entry *add_cost(struct map *sums, const char *key, int offset, const struct tally *tally)
{
    uint64_t place = hash_more(hash_bytes(&key, sizeof key), &offset, sizeof offset);
    struct sum *sum = map_get(sums, place);
    if (!sum) {
        sum = NEW(struct sum);
        sum->entry = (struct entry){.name = key, .key = key, .offset = offset};
        map_put(sums, place, sum);
    }
    tally_add(&sum->tally, tally);
    return &sum->entry;
}

static bool add_functions_and_regions(struct taking *taking, const struct selection *selection,
                                      struct error *error)
{
    bool with_callees = selection->functions && selection->inclusive;
    struct scan scan = scan_start(selection, with_callees ? SCAN_PATHS : SCAN_SCOPES);
    while (scan_next(&scan)) {
        const struct scanned_cost *cost = &scan.cost;
        size_t id = (!with_callees ? cost->scope->function
                     : cost->path  ? cost->path->function
                                   : taking->profile->other_paths)
                        ->id;
        taking->selected[id] += cost->tally.of[EVENT_INSTRUCTIONS];
        add_cost(&taking->sums[BREAKDOWN_FUNCTIONS], taking->keys[id], 0, &cost->tally);
        array_each(region, &cost->context->regions)
            if (*region != selection->region)
                add_cost(&taking->sums[BREAKDOWN_REGIONS],
                         measurement_keep(taking->measurement, (*region)->name), 0, &cost->tally);
    }
    if (!tally_is_zero(&selection->unplaced))
        add_cost(&taking->sums[BREAKDOWN_FUNCTIONS], measurement_keep(taking->measurement, OTHER_THREADS), 0,
                 &selection->unplaced);
    return scan_finish(&scan, error);
}

static void add_line(struct taking *taking, const struct scanned_cost *cost)
{
    const struct profile_line *line = &cost->instruction->line,
                              *start = &cost->scope->function->primary->line;
    const char *key = taking->keys[cost->scope->function->id];
    int offset = (int)line->number;
    if (line->file == start->file)
        offset -= (int)start->number;
    else if (start->file)
        key = keep_and_free(taking->measurement, text_format("%s (%s)", key, line->file->name));

    struct entry *entry = add_cost(&taking->sums[BREAKDOWN_LINES], key, offset, &cost->tally);
    if (entry->name == entry->key)
        entry->name =
            keep_and_free(taking->measurement, text_format("%s:%u", line->file->name, line->number));
}

/* Adds the lines of the functions that have selected instructions, and digests their mnemonics. */
static bool add_lines(struct taking *taking, const struct selection *selection, struct error *error)
{
    uint64_t mix = 0;
    struct scan scan = scan_start(selection, SCAN_INSTRUCTIONS);
    while (scan_next(&scan)) {
        const struct profile_instruction *instruction = scan.cost.instruction;
        if (!taking->selected[scan.cost.scope->function->id])
            continue;
        uint64_t mnemonic = hash_bytes(instruction->text, strcspn(instruction->text, " \t"));
        mix += random_next(&mnemonic) * scan.cost.tally.of[EVENT_INSTRUCTIONS];
        if (instruction->line.file && instruction->line.number)
            add_line(taking, &scan.cost);
    }
    taking->measurement->mix = measurement_keep(taking->measurement, text_digest(mix).text);
    return scan_finish(&scan, error);
}

/* A profile does not split a line's cost by caller. So a callee's lines are known only if it ran
 * for the selected function alone, and those that also ran for others are left out. */
static bool add_lines_with_callees(struct taking *taking, const struct selection *selection,
                                   struct error *error)
{
    struct selection all_functions = *selection;
    all_functions.functions = all_functions.scopes = NULL;
    uint64_t *overall = allocate(taking->profile->functions.count, sizeof *overall);
    struct scan scan = scan_start(&all_functions, SCAN_SCOPES);
    while (scan_next(&scan))
        overall[scan.cost.scope->function->id] += scan.cost.tally.of[EVENT_INSTRUCTIONS];
    for (size_t id = 0; id < taking->profile->functions.count; id++)
        if (taking->selected[id] != overall[id])
            taking->selected[id] = 0;
    free(overall);
    return scan_finish(&scan, error) && add_lines(taking, &all_functions, error);
}

static struct figures figures_for(const struct taking *taking, const struct tally *tally)
{
    struct figures figures = profile_figures(taking->profile, tally);
    return taking->divisor ? figures_mean(&figures, taking->divisor) : figures;
}

static void finish_breakdowns(struct taking *taking)
{
    struct measurement *measurement = taking->measurement;
    for (enum breakdown_kind kind = 0; kind < BREAKDOWN_COUNT; kind++) {
        measurement->breakdowns[kind].events = measurement->events & events_with_ns(PROFILE_EVENTS);
        map_each(slot, &taking->sums[kind]) {
            struct sum *sum = slot->value;
            sum->entry.figures = figures_for(taking, &sum->tally);
            *array_push(&measurement->breakdowns[kind].entries) = sum->entry;
        }
        map_free_values(&taking->sums[kind]);
    }
    measurement_sort(measurement);

    struct entry *lines = measurement->breakdowns[BREAKDOWN_LINES].entries.items;
    size_t count = measurement->breakdowns[BREAKDOWN_LINES].entries.count;
    for (size_t i = count; i--;)
        lines[i].extent =
            i + 1 < count && lines[i + 1].key == lines[i].key ? lines[i + 1].extent : lines[i].offset;
}

static char *describe_code(const struct profile *profile, const struct query *query)
{
    if (!query->function && !query->region && profile->coverage.measured)
        return text_copy("all that was measured");
    if (!query->function)
        return query->region ? text_format("region %s", query->region) : text_copy("the whole program");
    return text_format("function %s %s its callees%s%s", query->function,
                       query->inclusive || query->all_threads ? "with" : "without",
                       query->region ? ", in region " : "", query->region ? query->region : "");
}

static char *describe_selection(const struct profile *profile, const struct measuring *how)
{
    char *text = describe_code(profile, &how->query);
    if (how->query.all_threads && (how->query.function || how->query.region))
        text_append(&text, ", on all threads");
    if (how->per != PER_RUN)
        text_append(&text, ", per %s", per_names[how->per]);
    return text;
}

static void take_facts(struct measurement *measurement, const struct profile *profile)
{
    measurement->version = measurement_keep(measurement, profile->version);
    measurement->cpu = measurement_keep(measurement, profile->cpu);
    measurement->model_digest = measurement_keep(measurement, profile->model_digest);
    measurement->rules = profile->rules;
    measurement->cold = profile->cold;
    measurement->events = profile->events;
    if (profile->coverage.measured)
        measurement->coverage = keep_and_free(measurement, coverage_describe(&profile->coverage));
    array_each(module, &profile->modules)
        if (!module->is_program && module->build_id)
            *array_push(&measurement->libraries) = (struct library){
                library_key(module, &measurement->strings), measurement_keep(measurement, module->build_id)};
}

/* `calls` is those of the function, or else the visits to the region. */
static void take_totals(const struct taking *taking, const struct selection *selection, uint64_t calls,
                        enum per per)
{
    struct measurement *measurement = taking->measurement;
    struct tally total = selection->total;
    total.of[EVENT_ELAPSED_CYCLES] =
        measurement->events & EVENT_BIT(EVENT_ELAPSED_CYCLES) ? selection_elapsed(selection) : 0;
    measurement->total = figures_for(taking, &total);
    measurement->total.of[EVENT_CALLS] =
        calls * figure_unit(&measurement->total, EVENT_CALLS) / (per == PER_ITERATION ? taking->divisor : 1);
    measurement->others = figures_for(taking, &selection->meanwhile);
    measurement->least = measurement->most = (struct work){measurement->total, measurement->others};
    measurement->layouts = 1;
}

static bool take_costs(struct measurement *measurement, const struct selection *selection, enum per per,
                       uint64_t calls, struct error *error)
{
    struct taking taking = {
        .measurement = measurement,
        .profile = selection->profile,
        .divisor = per == PER_CALL        ? calls
                   : per == PER_VISIT     ? selection->region->visits
                   : per == PER_ITERATION ? selection->region->iterations
                                          : 0,
        .keys = function_keys(selection->profile, &measurement->strings),
        .selected = allocate(selection->profile->functions.count, sizeof *taking.selected),
    };
    take_totals(&taking, selection, calls, per);
    measurement->divisor = taking.divisor;
    bool taken =
        add_functions_and_regions(&taking, selection, error) &&
        (selection->functions && selection->inclusive ? add_lines_with_callees(&taking, selection, error)
                                                      : add_lines(&taking, selection, error));
    finish_breakdowns(&taking);
    free(taking.keys);
    free(taking.selected);
    return taken;
}

static enum query_result take_selection(struct measurement *measurement, const struct selection *selection,
                                        const struct measuring *how, struct error *error)
{
    if (!selection->total.of[EVENT_INSTRUCTIONS]) {
        error_set(error, "no instruction ran in %s. The compiler may have moved or dropped the work.",
                  measurement->selection);
        return QUERY_NO_COST;
    }
    struct answer answer;
    bool answered = query_answer(selection, &(struct query){0}, &answer, error);
    uint64_t calls = answered && !answer.rows.items->inlined ? answer.rows.items->calls : 0;
    answer_clear(&answer);
    if (!answered)
        return QUERY_FAILED;

    if (how->per == PER_ITERATION && !selection->region->iterations) {
        error_set(error, "%s is no benchmark that 'cyclometer bench' has measured, so it has no iterations.",
                  how->query.region);
        return QUERY_NO_COST;
    }
    if (selection_has_elapsed(selection) &&
        (selection->profile->cores.count || how->limited & EVENT_BIT(EVENT_ELAPSED_CYCLES)))
        measurement->events |= EVENT_BIT(EVENT_ELAPSED_CYCLES);
    measurement->events |= how->limited & EVENT_BIT(EVENT_NS);
    if (how->per == PER_ITERATION && !how->query.function)
        calls = 0; /* The visits are the harness's affair. */
    if (calls) {
        measurement->events |= EVENT_BIT(EVENT_CALLS);
    } else if (how->limited & EVENT_BIT(EVENT_CALLS) || how->per == PER_CALL) {
        error_set(error,
                  "the calls of %s cannot be counted: it is inlined, or was entered before the region. Mark "
                  "it __attribute__((noinline)), or put bookmarks in it.",
                  how->query.function ? how->query.function : how->query.region);
        return QUERY_NO_COST;
    }
    return take_costs(measurement, selection, how->per, calls, error) ? QUERY_ANSWERED : QUERY_FAILED;
}

static bool bears_on(const struct warning *warning, enum per per)
{
    if (warning->kind == WARNING_CLOCK_LOOP || warning->kind == WARNING_HARNESS)
        return per == PER_RUN || (warning->kind == WARNING_HARNESS && per == PER_CALL);
    return warning->kind != WARNING_SKIPPED || per != PER_ITERATION;
}

enum query_result measurement_take(struct measurement *measurement, struct profile *profile,
                                   const struct measuring *how, struct error *error)
{
    measurement_clear(measurement);
    measurement->selection = keep_and_free(measurement, describe_selection(profile, how));
    take_facts(measurement, profile);

    struct selection selection;
    enum query_result result = selection_make(&selection, profile, &how->query, error);
    if (result == QUERY_ANSWERED)
        result = take_selection(measurement, &selection, how, error);
    array_each(warning, &selection.warnings)
        if (bears_on(warning, how->per))
            warnings_add_copy(&measurement->warnings, warning);
    if (profile_has_benchmarks(profile) && how->per != PER_ITERATION)
        warnings_add(&measurement->warnings, WARNING_ITERATIONS_VARY, NULL,
                     "A harness runs slower code for fewer iterations. Compare a benchmark with: --region "
                     "NAME --per iteration");
    selection_clear(&selection);
    return result;
}
