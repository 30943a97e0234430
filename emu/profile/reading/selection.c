#include "profile/reading/selection.h"

#include "base/text.h"
#include "profile/reading/lookup.h"
#include "profile/reading/naming.h"
#include "profile/reading/scan.h"

static void select_contexts(struct selection *selection)
{
    const struct profile *profile = selection->profile;
    selection->contexts = allocate(profile->contexts.count, sizeof(bool));
    array_each(context, &profile->contexts) {
        bool inside = !selection->region;
        array_each(open, &context->regions)
            inside |= *open == selection->region;
        array_each(open, &context->elsewhere)
            inside |= *open == selection->region && selection->all_threads;
        selection->contexts[context->id] = inside;
    }
}

static void select_scopes(struct selection *selection)
{
    const struct profile *profile = selection->profile;
    selection->scopes = allocate(profile->scopes.count, sizeof(bool));
    array_each(scope, &profile->scopes)
        selection->scopes[scope->id] = selection->functions[scope->function->id] ||
                                       (scope->parent && selection->scopes[scope->parent->id]);
}

/* For a function within a region, it is the lesser of the two, and so an upper bound. */
static struct tally work_of_other_threads(const struct selection *selection)
{
    const struct profile_region *region = selection->region;
    struct tally in_region = region && region->meanwhile ? *region->meanwhile : (struct tally){0}, work = {0};
    if (!selection->functions)
        return in_region;
    array_each(function, &selection->profile->functions)
        if (selection_names(selection, function) && function->meanwhile &&
            function->meanwhile->of[EVENT_INSTRUCTIONS] >= work.of[EVENT_INSTRUCTIONS])
            work = *function->meanwhile;
    return region && in_region.of[EVENT_INSTRUCTIONS] < work.of[EVENT_INSTRUCTIONS] ? in_region : work;
}

static bool add_up(struct selection *selection, struct error *error)
{
    struct tally others = {0};
    struct scan scan = scan_start(selection, scan_coarsest_table(selection));
    while (scan_next(&scan)) {
        tally_add(&selection->total, &scan.cost.tally);
        array_each(open, &scan.cost.context->elsewhere)
            if (*open == selection->region)
                tally_add(&others, &scan.cost.tally);
    }
    struct tally *rest = selection->all_threads ? &selection->unplaced : &selection->meanwhile;
    *rest = work_of_other_threads(selection);
    tally_subtract(rest, &others);
    tally_add(&selection->total, &selection->unplaced);
    return scan_finish(&scan, error);
}

static bool check_all_threads(const struct profile *profile, const struct query *query, struct error *error)
{
    if (query->function && query->region)
        return error_set(
            error, "other threads can be counted in a function or in a region, but not in both at once");
    return profile->format > 1 || error_set(error,
                                            "%s does not have the cost of other threads. An earlier "
                                            "Cyclometer made it, so run the program again.",
                                            profile->path);
}

static enum query_result select_costs(struct selection *selection, const struct query *query,
                                      struct error *error)
{
    struct profile *profile = selection->profile;
    if (query->all_threads && !check_all_threads(profile, query, error))
        return QUERY_FAILED;
    if (query->region) {
        selection->region = lookup_region(profile, query->region, error);
        if (!selection->region)
            return QUERY_NO_COST;
    }
    select_contexts(selection);

    if (query->function) {
        selection->functions = allocate(profile->functions.count, sizeof(bool));
        enum query_result result = lookup_function(profile, query->function, selection->functions, error);
        if (result != QUERY_ANSWERED)
            return result;
    }
    if (query->own_lines)
        naming_use_own_lines(profile, selection->functions);
    if (query->short_names)
        naming_shorten(profile);
    if (query->function)
        select_scopes(selection);

    if (!add_up(selection, error))
        return QUERY_FAILED;

    if (query->function && !selection->total.of[EVENT_INSTRUCTIONS] && !selection->total.of[EVENT_CYCLES]) {
        if (query->region)
            error_set(error, "'%s' has no cost in region '%s': it ran only outside it.", query->function,
                      query->region);
        else
            error_set(error, "'%s' has no cost of its own. Try --inclusive.", query->function);
        return QUERY_NO_COST;
    }
    return QUERY_ANSWERED;
}

/* One about a region is shown unless another region is selected, but spoils only that region's figure. */
static void consider_warning(struct selection *selection, const struct warning *warning)
{
    const char *measured = selection->profile->coverage.measured;
    if (warning->function && !(selection->functions && selection->functions[warning->function - 1]))
        return;
    bool bears = !warning->region || (measured && text_equal(warning->region, measured)) ||
                 (selection->region && text_equal(warning->region, selection->region->name));
    if (bears || !selection->region)
        warnings_add_copy(&selection->warnings, warning)->spoils &= bears;
}

static void select_warnings(struct selection *selection, const struct query *query)
{
    const struct profile *profile = selection->profile;
    array_each(warning, &profile->warnings)
        consider_warning(selection, warning);
    if (selection->meanwhile.of[EVENT_INSTRUCTIONS])
        warnings_add(&selection->warnings, WARNING_OTHER_THREADS, NULL,
                     "Other threads ran %s instructions meanwhile, which are not counted in '%s'. To count "
                     "them: --all-threads",
                     text_grouped(selection->meanwhile.of[EVENT_INSTRUCTIONS]).text,
                     query->function ? query->function : query->region);
    if (selection->inclusive && profile->other_paths && !profile_has_outermost(profile))
        warnings_add(&selection->warnings, WARNING_TOO_MANY_PATHS, NULL,
                     "An earlier Cyclometer made this profile, and its inclusive costs are too low. Run the "
                     "program again.")
            ->spoils = true;
}

enum query_result selection_make(struct selection *selection, struct profile *profile,
                                 const struct query *query, struct error *error)
{
    bool follows_calls = query->by == BY_CALLER || query->by == BY_CALLEE || query->by == BY_TREE ||
                         (query->all_threads && query->function);
    *selection =
        (struct selection){profile, query->inclusive || follows_calls, .all_threads = query->all_threads};
    enum query_result result = select_costs(selection, query, error);
    select_warnings(selection, query);
    return result;
}

void selection_clear(struct selection *selection)
{
    warnings_clear(&selection->warnings);
    free(selection->functions);
    free(selection->scopes);
    free(selection->contexts);
    *selection = (struct selection){0};
}
