#include "report/gate/check.h"

#include "base/text.h"
#include "model/model.h"
#include "report/event_list.h"

#define HOW_TO_REFRESH "cyclometer check --update"

static const char *const verdict_names[] = {
    [VERDICT_PASSED] = "passed",       [VERDICT_IMPROVED] = "improved",       [VERDICT_UPDATED] = "updated",
    [VERDICT_REGRESSED] = "regressed", [VERDICT_NO_BASELINE] = "no baseline", [VERDICT_BROKEN] = "broken",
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
    event_set both = old->events & result->measurement.events;
    struct event_list lacking = event_list_of(limits_events(&result->job->benchmark->limits) & ~both);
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
        if (text_equal(entry->benchmark, result->job->benchmark->name))
            return entry->measurement.cpu;
    return model_default_name(ISA_COUNT);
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
    const struct measurement *old = baseline_find(baseline, benchmark->name, result->measurement.cpu);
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
    } else {
        verdict->kind = breach_find(&benchmark->limits, &result->measurement, old).kind ? VERDICT_IMPROVED
                                                                                        : VERDICT_PASSED;
    }
}

void check_judge(struct check *check, const struct results *results, const struct baseline *baseline,
                 struct check_rules rules)
{
    *check =
        (struct check){.baseline_name = basename(results->suite->baseline_path), .updates = rules.updates};
    array_each(result, &results->all)
        rules.updates &= !result->problem && !find_spoiling(result);
    array_each(result, &results->all) {
        if (!result->is_wanted)
            continue;
        struct verdict *verdict = array_push(&check->verdicts);
        verdict->result = result;
        judge(verdict, baseline, rules);
        check->failures += verdict->failure != NULL;
    }
}

void check_clear(struct check *check)
{
    array_each(verdict, &check->verdicts) {
        free(verdict->failure);
        comparison_clear(&verdict->comparison);
    }
    free(check->verdicts.items);
    *check = (struct check){0};
}
