#include "report/gate/comparison_page.h"

#include "base/text.h"
#include "report/export/page.h"

enum { MOST_CHANGES = 500 /* of each kind */, MOST_PROFILES = 4 };

/* Those that moved least are counted, and left out. */
static json_t *abridged(const struct comparison *comparison)
{
    json_t *json = comparison_add_json(json_pack("{so s{} ss}", "selection",
                                                 json_text(comparison->new->selection), "omitted", "order",
                                                 event_name(comparison->changes[BREAKDOWN_FUNCTIONS].order)),
                                       comparison);
    for (enum breakdown_kind kind = 0; kind < BREAKDOWN_COUNT; kind++) {
        json_t *rows = json_object_get(json, breakdown_plural(kind));
        size_t count = json_array_size(rows);
        while (json_array_size(rows) > MOST_CHANGES)
            json_array_remove(rows, json_array_size(rows) - 1);
        json_object_set_new(json_object_get(json, "omitted"), breakdown_plural(kind),
                            json_count(count - json_array_size(rows)));
    }
    return json;
}

static bool add_profile(struct page *page, json_t *subject, const char *member, struct profile *profile,
                        const char *region, uint64_t divisor, struct error *error)
{
    struct selection selection;
    bool sound =
        selection_make(&selection, profile, &(struct query){.region = region}, error) == QUERY_ANSWERED &&
        page_add_profile(page, subject, member, (struct page_profile){&selection, !divisor, divisor}, error);
    selection_clear(&selection);
    return sound;
}

bool comparison_write_page(struct compared_profiles compared, struct sources *sources, FILE *out,
                           struct error *error)
{
    const struct comparison *comparison = compared.comparison;
    struct page page = page_open(sources, 2);
    char *name = text_format("%s → %s", compared.old->path, compared.new->path);
    json_t *subject = json_pack("{so so so so}", "name", json_text(name), "failure",
                                json_text(compared.failure), "function", json_text(compared.query->function),
                                "warnings", json_warnings(&comparison->new->warnings));
    json_object_set_new(subject, "comparison", page_pack(&page, abridged(comparison)));
    json_array_append_new(page.subjects, subject);
    free(name);

    bool sound = add_profile(&page, subject, "old", compared.old, compared.query->region,
                             comparison->old->divisor, error);
    sources_forget(sources);
    sound = sound && add_profile(&page, subject, "profile", compared.new, compared.query->region,
                                 comparison->new->divisor, error);
    page_close(&page, sound ? out : NULL);
    return sound;
}

/* A harness's benchmark is a region of its profile. */
static void add_new_profile(struct page *page, json_t *subject, const char *folder,
                            const struct verdict *verdict)
{
    const struct benchmark *benchmark = verdict->result->job->benchmark;
    const char *region = verdict->result->name ? verdict->result->name + strlen(benchmark->name) + strlen("/")
                                               : benchmark_measuring(benchmark).query.region;
    char *path = benchmark_profile_path(folder, benchmark->name, verdict->cpu);
    struct error error;
    struct profile *profile = profile_open(path, &error);
    if (!profile || !add_profile(page, subject, "profile", profile, region, 0, &error)) {
        json_object_del(subject, "profile");
        json_object_set_new(subject, "lack", json_text(error.message));
    }
    sources_forget(page->sources);
    profile_close(profile);
    free(path);
}

void check_print_page(const struct check *check, FILE *out)
{
    size_t regressed = 0, shown = 0;
    array_each(verdict, &check->verdicts)
        regressed += verdict->kind == VERDICT_REGRESSED;
    struct sources sources = {0};
    struct page page = page_open(&sources, MIN(regressed, MOST_PROFILES));
    array_each(verdict, &check->verdicts) {
        char *name = text_format("%s on %s", result_name(verdict->result), verdict->cpu);
        json_t *subject =
            json_pack("{so ss so so so}", "name", json_text(name), "verdict", verdict_name(verdict->kind),
                      "failure", json_text(verdict->failure), "function",
                      json_text(benchmark_measuring(verdict->result->job->benchmark).query.function),
                      "warnings", json_warnings(&verdict->result->measurement.warnings));
        json_array_append_new(page.subjects, subject);
        free(name);
        if (verdict->comparison.new)
            json_object_set_new(subject, "comparison", page_pack(&page, abridged(&verdict->comparison)));
        if (verdict->kind == VERDICT_REGRESSED && check->profile_folder && shown++ < MOST_PROFILES)
            add_new_profile(&page, subject, check->profile_folder, verdict);
        else
            json_object_set_new(
                subject, "lack",
                json_string(!check->profile_folder
                                ? "Results that were merged have no profiles."
                                : "The page has the profiles of only the first four benchmarks to regress. "
                                  "To keep them all: cyclometer check --profiles DIR"));
    }
    page_close(&page, out);
    sources_clear(&sources);
}
