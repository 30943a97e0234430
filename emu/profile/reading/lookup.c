#include "profile/reading/lookup.h"

#include "base/text.h"
#include "image/function_name.h"
#include "profile/reading/cursor.h"

enum { MOST_LISTED = 8, MOST_SUGGESTED = 3 };

enum fate { RAN, NEVER_RAN, REMOVED };

/* A name that the profile knows. */
struct candidate {
    const char *name, *symbol;
    const struct profile_module *module;
    struct profile_line line;
    enum fate fate;
    const struct profile_function *function; /* if it ran */
    enum name_match match;
};

struct search {
    struct profile *profile;
    const char *typed;
    ARRAY(struct candidate) candidates;
};

static const char *after_qualifier(const char *typed, const char *qualifier)
{
    size_t length = strlen(qualifier);
    return text_starts_with(typed, qualifier) && typed[length] == ':' && typed[length + 1] != ':'
               ? typed + length + 1
               : typed;
}

static void consider(struct search *search, struct candidate candidate)
{
    const char *typed = search->typed;
    if (candidate.module)
        typed = after_qualifier(typed, candidate.module->name);
    if (candidate.line.file)
        typed = after_qualifier(typed, candidate.line.file->name);
    bool is_symbol = candidate.symbol && text_equal(candidate.symbol, typed);
    candidate.match = is_symbol ? NAME_IS_SAME : function_name_match(candidate.name, typed);
    *array_push(&search->candidates) = candidate;
}

static void consider_running(struct search *search, const struct profile_function *function, const char *name,
                             const char *symbol)
{
    consider(search,
             (struct candidate){name, symbol, function->module, function->line, RAN, function, NAME_DIFFERS});
}

static bool gather_running(struct search *search, struct error *error)
{
    struct profile *profile = search->profile;
    array_each(function, &profile->functions)
        consider_running(search, function, function->name, function->symbol);

    struct cursor row = cursor_open(profile, "SELECT function, name, symbol FROM alias");
    while (cursor_next(&row)) {
        const struct profile_function *function = cursor_link(&row, &profile->functions);
        const char *name = cursor_text(&row), *symbol = cursor_text(&row);
        if (function)
            consider_running(search, function, name, symbol);
    }
    return cursor_close(&row, error);
}

static bool gather_idle(struct search *search, struct error *error)
{
    struct profile *profile = search->profile;
    struct cursor row =
        cursor_open(profile, "SELECT name, symbol, module, file, line, removed FROM idle_function");
    while (cursor_next(&row)) {
        struct candidate candidate = {0};
        candidate.name = cursor_text(&row);
        candidate.symbol = cursor_optional_text(&row);
        candidate.module = cursor_link(&row, &profile->modules);
        candidate.line = cursor_line(&row);
        candidate.fate = cursor_number(&row) ? REMOVED : NEVER_RAN;
        consider(search, candidate);
    }
    return cursor_close(&row, error);
}

/* The user's own `init` comes before a library's, even if only the library's ran. What a system
 * header defines, such as a checked `memcpy`, is not the user's own. */
static bool is_users_own(const struct candidate *candidate)
{
    const struct profile_file *file = candidate->line.file;
    bool from_system = file && text_starts_with(file->path, "/usr/include/");
    return candidate->module && candidate->module->is_program && !from_system;
}

/* The dynamic linker has private copies of `malloc`, `strlen` and others, which nobody means. */
static bool is_linkers_own(const struct candidate *candidate)
{
    return candidate->module && text_starts_with(candidate->module->name, "ld-linux");
}

/* 0 for no match. */
static unsigned merit(const struct candidate *candidate)
{
    enum { MARK_BITS = 4 };
    const unsigned marks[] = {
        /* the weightiest first */
        is_users_own(candidate), candidate->fate == RAN,     !is_linkers_own(candidate),
        candidate->match,        candidate->fate != REMOVED,
    };
    unsigned sum = 0;
    for (size_t i = 0; i < COUNT_OF(marks); i++)
        sum = sum << MARK_BITS | marks[i];
    return candidate->match == NAME_DIFFERS ? 0 : sum;
}

static const struct candidate *best_candidate(const struct search *search)
{
    const struct candidate *best = NULL;
    array_each(candidate, &search->candidates)
        if (merit(candidate) > (best ? merit(best) : 0))
            best = candidate;
    return best;
}

static bool same_function(const struct candidate *a, const struct candidate *b)
{
    if (a->function == b->function)
        return true;
    if (a->module != b->module || (a->line.file && b->line.file && a->line.file != b->line.file))
        return false;

    /* Debug information gives an inlined static C++ function its bare name only. */
    bool one_is_bare = !strchr(a->name, '(') != !strchr(b->name, '(');
    if (one_is_bare && a->line.file && a->line.number == b->line.number)
        return true;
    char *a_base = function_name_base(a->name), *b_base = function_name_base(b->name);
    bool same = text_equal(a_base, b_base);
    free(a_base);
    free(b_base);
    return same;
}

/* "./a.out (walk.c:12)". The caller frees it. */
static char *describe_place(const struct candidate *candidate)
{
    const char *module = candidate->module ? candidate->module->name : "no module";
    if (!candidate->line.file)
        return text_copy(module);
    return text_format("%s (%s:%u)", module, candidate->line.file->name, candidate->line.number);
}

/* Adds a line that spells `candidate` in a way that picks it from among `rivals`. */
static void list_rival(const struct candidate *candidate, const struct candidate *const *rivals, size_t count,
                       struct error *error)
{
    const char *qualifier = NULL;
    for (size_t i = 0; i < count; i++)
        if (rivals[i] != candidate && text_equal(rivals[i]->name, candidate->name) && candidate->module) {
            bool file_tells = rivals[i]->module == candidate->module && candidate->line.file;
            qualifier = file_tells  ? candidate->line.file->name
                        : qualifier ? qualifier
                                    : candidate->module->name;
        }
    char *place = describe_place(candidate);
    error_set(error, "%s\n  %s%s%.150s   in %s", error->message, qualifier ? qualifier : "",
              qualifier ? ":" : "", candidate->name, place);
    free(place);
}

static bool check_unambiguous(const struct search *search, const struct candidate *best, struct error *error)
{
    ARRAY(const struct candidate *) rivals = {0};
    array_each(candidate, &search->candidates) {
        bool is_new = merit(candidate) == merit(best);
        for (size_t i = 0; is_new && i < rivals.count; i++)
            is_new = !same_function(candidate, rivals.items[i]);
        if (is_new)
            *array_push(&rivals) = candidate;
    }
    if (rivals.count > 1) {
        error_set(error,
                  "'%s' is ambiguous: %zu functions match it. Name one of these candidates:", search->typed,
                  rivals.count);
        for (size_t i = 0; i < MIN(rivals.count, MOST_LISTED); i++)
            list_rival(rivals.items[i], rivals.items, rivals.count, error);
        if (rivals.count > MOST_LISTED)
            error_set(error, "%s\n  and %zu more: see 'cyclometer report --threshold 0'", error->message,
                      rivals.count - MOST_LISTED);
    }
    free(rivals.items);
    return rivals.count == 1;
}

static void explain_idle(const struct search *search, const struct candidate *idle, struct error *error)
{
    char *place = describe_place(idle);
    const char *measured = search->profile->coverage.measured;
    if (measured && idle->fate != REMOVED)
        error_set(error,
                  "'%s' has no cost here: it is in %s, but did not run inside '%s'.\n"
                  "The rest of the program was skipped. To count it, run without --measure.",
                  search->typed, place, measured);
    else if (idle->fate == REMOVED)
        error_set(error,
                  "'%s' has no cost: the compiler removed it from %s.\n"
                  "Its result was unused or known in advance. Give it input that the compiler cannot\n"
                  "see and use its result, or mark it __attribute__((noinline, used)).",
                  search->typed, place);
    else if (idle->module->has_debug_info || !idle->module->is_program)
        error_set(error,
                  "'%s' has no cost: it is in %s but never ran.\n"
                  "This input may not reach it, or the compiler may have dropped the call because its\n"
                  "result is unused.",
                  search->typed, place);
    else
        error_set(error,
                  "'%s' has no cost: it is in %s but never ran under its own name.\n"
                  "If its calls were inlined, build with -g to see them.",
                  search->typed, place);
    free(place);
}

struct suggestion {
    char *name;
    size_t distance; /* two for each edit, and one for not being the user's own */
};

static int nearest_first(const void *a, const void *b)
{
    const struct suggestion *first = a, *second = b;
    if (first->distance != second->distance)
        return first->distance < second->distance ? -1 : 1;
    return strcmp(first->name, second->name);
}

static void suggest_names(const struct search *search, struct error *error)
{
    ARRAY(struct suggestion) suggestions = {0};
    array_each(candidate, &search->candidates) {
        char *name = function_name_short(candidate->name);
        const char *colon = strchr(search->typed, ':') ? NULL : strrchr(name, ':');
        size_t edits = text_distance(search->typed, colon ? colon + 1 : name);
        *array_push(&suggestions) = (struct suggestion){name, edits * 2 + !is_users_own(candidate)};
    }
    array_sort(&suggestions, nearest_first);

    size_t listed = 0;
    array_each(suggestion, &suggestions) {
        if (listed == MOST_SUGGESTED || suggestion->distance > suggestions.items[0].distance + 2)
            break;
        if (!listed || !text_equal(suggestion->name, suggestion[-1].name))
            error_set(error, "%s%s%.150s", error->message,
                      listed++ ? ", " : "\nThe nearest names are: ", suggestion->name);
    }
    array_each(suggestion, &suggestions)
        free(suggestion->name);
    free(suggestions.items);
}

static void explain_unknown(const struct search *search, struct error *error)
{
    const struct profile_module *program = NULL;
    array_each(module, &search->profile->modules)
        if (module->is_program)
            program = module;

    if (program && !program->has_symbols) {
        error_set(error,
                  "cannot tell where '%s' is: %s is stripped of its function names.\n"
                  "Build it with -g and without -s, or install its debug file, and run it again.",
                  search->typed, program->name);
        return;
    }
    error_set(error, "there is no function named '%s' in the program or its libraries.", search->typed);
    suggest_names(search, error);
    if (program && !program->has_debug_info)
        error_set(error, "%s\nIf it was inlined, build %s with -g to see it.", error->message, program->name);
}

/* The name of an indirect function, such as `memcpy`, leads to a resolver, "memcpy.resolver". That picks one
 * of several versions, which glibc calls "__memcpy_avx" and so on, and GCC "name.avx". Returns the resolver.
 */
static const struct profile_function *match_versions(struct search *search)
{
    char *resolver_name = text_format("%s.resolver", search->typed);
    char *glibc_prefix = text_format("__%s_", search->typed), *gcc_prefix = text_format("%s.", search->typed);
    const struct profile_function *resolver = NULL;
    array_each(candidate, &search->candidates)
        if (text_equal(candidate->name, resolver_name) && !is_linkers_own(candidate))
            resolver = candidate->function;
    array_each(candidate, &search->candidates) {
        const char *name = candidate->name;
        bool is_version = text_starts_with(name, glibc_prefix) || text_starts_with(name, gcc_prefix);
        if (resolver && is_version && candidate->module == resolver->module &&
            !candidate->function->inlined && !strstr(candidate->function->name, ".resolver"))
            candidate->match = NAME_IS_SHORTENED;
    }
    free(resolver_name);
    free(glibc_prefix);
    free(gcc_prefix);
    return resolver;
}

static enum query_result choose(struct search *search, bool *chosen, struct error *error)
{
    if (!gather_running(search, error))
        return QUERY_FAILED;
    const struct profile_function *resolver = match_versions(search);
    const struct candidate *best = best_candidate(search);
    if (!best || !is_users_own(best)) {
        if (!gather_idle(search, error))
            return QUERY_FAILED;
        best = best_candidate(search);
    }

    if (resolver && (!best || is_linkers_own(best))) {
        error_set(error,
                  "'%s' stands for one of several versions, and none that has a name ran.\n"
                  "Install the debug symbols of %s, or find it with: cyclometer report --callees CALLER",
                  search->typed, resolver->module ? resolver->module->name : "its module");
        return QUERY_NO_COST;
    }
    if (!best) {
        explain_unknown(search, error);
        return QUERY_NO_COST;
    }
    if (best->fate != RAN) {
        explain_idle(search, best, error);
        return QUERY_NO_COST;
    }
    if (!check_unambiguous(search, best, error))
        return QUERY_NO_COST;
    array_each(candidate, &search->candidates)
        if (candidate->fate == RAN && candidate->match != NAME_DIFFERS && same_function(candidate, best))
            chosen[candidate->function->id] = true;
    return QUERY_ANSWERED;
}

enum query_result lookup_function(struct profile *profile, const char *typed, bool *chosen,
                                  struct error *error)
{
    struct search search = {.profile = profile, .typed = typed};
    enum query_result result = choose(&search, chosen, error);
    free(search.candidates.items);
    return result;
}

const struct profile_region *lookup_region(const struct profile *profile, const char *typed,
                                           struct error *error)
{
    struct nearest search = {.typed = typed};
    const struct profile_region *nearest = NULL;
    array_each(region, &profile->regions)
        if (nearest_offer(&search, region->name))
            nearest = region;

    if (!nearest)
        error_set(error,
                  "there is no region '%s': the program has no bookmarks.\n"
                  "Mark one with CYCLOMETER_BEGIN and CYCLOMETER_END, or use 'run --between FROM,TO'.",
                  typed);
    else if (!text_equal(nearest->name, typed))
        error_set(
            error,
            "there is no region '%s'. The nearest is '%s'.\n'cyclometer report --by region' lists them all.",
            typed, nearest->name);
    else if (!nearest->visits && nearest->skipped)
        error_set(error,
                  "region '%s' has no cost here: it began outside '%s', which is all that was measured.\n"
                  "To count it, run without --measure.",
                  typed, profile->coverage.measured ? profile->coverage.measured : "");
    else if (!nearest->visits)
        error_set(error, "region '%s' has no cost: the program never reached its beginning.", typed);
    else
        return nearest;
    return NULL;
}
