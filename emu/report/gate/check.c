#include "report/gate/check.h"

#include "base/text.h"
#include "model/model.h"
#include "report/event_list.h"

#define HOW_TO_REFRESH "cyclometer check --update"

static const char *const verdict_names[] = {
    [VERDICT_PASSED] = "passed",       [VERDICT_IMPROVED] = "improved",       [VERDICT_UPDATED] = "updated",
    [VERDICT_REGRESSED] = "regressed", [VERDICT_NO_BASELINE] = "no baseline", [VERDICT_BROKEN] = "broken",
    [VERDICT_GONE] = "gone",
};

const char *verdict_name(enum verdict_kind kind)
{
    return verdict_names[kind];
}

static bool can_compare(const struct measurement *old, const struct result *result, bool force,
                        struct error *error)
{
    if (!old)
        return error_set(error, "The baseline does not have it. Add it with: " HOW_TO_REFRESH);
    event_set limited = limits_events(&result->job->benchmark->limits);
    struct event_list uncounted = event_list_of(limited & ~result->measurement.events),
                      lacking = event_list_of(limited & ~old->events);
    if (uncounted.count)
        return error_set(error, "It has a limit on %s, which its run does not count.",
                         event_name(uncounted.items[0]));
    if (lacking.count)
        return error_set(error, "The baseline does not have %s. Refresh it with: " HOW_TO_REFRESH,
                         event_name(lacking.items[0]));
    if (!force && !comparison_is_fair(old, &result->measurement, error))
        return error_set(error, "The baseline does not apply, since %s. Refresh it with: " HOW_TO_REFRESH,
                         error->message);
    return true;
}

static const struct warning *find_spoiling(const struct result *result)
{
    return warnings_find_spoiling(&result->measurement.warnings, result->job->benchmark->accepted);
}

/* One that broke before it had a model goes by the name that it has when it works. */
static const char *name_cpu(const struct result *result, const struct baseline *baseline)
{
    if (result->measurement.cpu || result->job->cpu_name)
        return result_cpu(result);
    array_each(entry, &baseline->entries)
        if (text_equal(entry->benchmark, result_name(result)))
            return entry->measurement.cpu;
    return model_default_name(ISA_COUNT);
}

static bool picks_its_iterations(const struct result *result)
{
    array_each(warning, &result->measurement.warnings)
        if (warning->kind == WARNING_HARNESS)
            return !(result->job->benchmark->accepted & WARNING_BIT(WARNING_HARNESS));
    return false;
}

static void judge(struct verdict *verdict, const struct baseline *baseline, struct check_rules rules)
{
    const struct result *result = verdict->result;
    const struct warning *spoiling = find_spoiling(result);
    verdict->cpu = name_cpu(result, baseline);
    if (result->problem || spoiling) {
        verdict->kind = VERDICT_BROKEN;
        verdict->failure =
            result->problem
                ? text_copy(result->problem)
                : text_format("It did not measure its work. %s\nTo gate it all the same: accept = %s",
                              spoiling->text, warning_name(spoiling->kind));
        return;
    }
    const struct benchmark *benchmark = result->job->benchmark;
    const struct measurement *old = baseline_find(baseline, result_name(result), result->measurement.cpu);
    struct error error;
    bool comparable = can_compare(old, result, rules.force, &error);
    if (comparable)
        comparison_make(&verdict->comparison, old, &result->measurement, &benchmark->limits, EVENT_COUNT);

    if (rules.updates) {
        verdict->kind = VERDICT_UPDATED;
    } else if (!comparable) {
        verdict->kind = VERDICT_NO_BASELINE;
        verdict->failure = text_copy(error.message);
    } else if (verdict->comparison.breach.kind) {
        verdict->kind = VERDICT_REGRESSED;
        verdict->failure = comparison_describe_failure(&verdict->comparison);
    } else if (!breach_find(&benchmark->limits, &result->measurement, old).kind) {
        verdict->kind = VERDICT_PASSED;
    } else if (picks_its_iterations(result)) {
        verdict->kind = VERDICT_BROKEN;
        verdict->failure = text_copy(
            "Its figure fell, as it also does when its harness runs slower code for fewer iterations.\n"
            "To gate one iteration: harness = auto. If their number is fixed: accept = harness");
    } else {
        verdict->kind = VERDICT_IMPROVED;
    }
}

static bool has_part(const struct result *result, const char *name)
{
    array_each(part, &result->parts)
        if (text_equal(part->name, name))
            return true;
    return false;
}

/* Of a harness that has run. */
static void find_gone(struct check *check, const struct suite *suite, const struct result *result,
                      const struct baseline *baseline)
{
    const char *cpu = result_cpu(result->parts.items);
    array_each(entry, &baseline->entries) {
        if (suite_find_owner(suite, entry->benchmark) != result->job->benchmark ||
            !text_equal(entry->measurement.cpu, cpu) || has_part(result, entry->benchmark))
            continue;
        struct result *gone = *array_push(&check->gone) = NEW(struct result);
        *gone = (struct result){result->job, .name = text_copy(entry->benchmark)};
        *array_push(&check->verdicts) = (struct verdict){
            gone, cpu, VERDICT_GONE,
            .failure =
                check->updates ? NULL : text_copy("Only the baseline has it. Drop it with: " HOW_TO_REFRESH)};
    }
}

void check_judge(struct check *check, const struct results *results, const struct baseline *baseline,
                 struct check_rules rules)
{
    *check =
        (struct check){.baseline_name = basename(results->suite->baseline_path), .updates = rules.updates};
    result_list wanted = results_flatten(results);
    array_each(result, &wanted)
        rules.updates &= !(*result)->problem && !find_spoiling(*result);
    array_each(result, &wanted) {
        struct verdict *verdict = array_push(&check->verdicts);
        verdict->result = *result;
        judge(verdict, baseline, rules);
    }
    free(wanted.items);
    array_each(result, &results->all)
        if (result->parts.count && !result->problem)
            find_gone(check, results->suite, result, baseline);
    array_each(verdict, &check->verdicts)
        check->failures += verdict->failure != NULL;
}

void check_clear(struct check *check)
{
    array_each(verdict, &check->verdicts) {
        free(verdict->failure);
        comparison_clear(&verdict->comparison);
    }
    array_each(gone, &check->gone) {
        result_clear(*gone);
        free(*gone);
    }
    free(check->gone.items);
    free(check->verdicts.items);
    *check = (struct check){0};
}
