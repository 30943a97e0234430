#include "harness/plan.h"

#include "base/file.h"

enum { LARGEST_REPORT = 1 << 30 };

/* A reading of the clock takes about 1% of this many instructions. */
enum { SHORT_LAP = 5000 };

static bool read_claims(const struct harness *harness, const char *folder, claim_list *claims,
                        struct error *error)
{
    char *path = text_format("%s/%s", folder, harness->progress_file);
    size_t size = 0;
    char *progress = file_exists(path) ? file_read(path, LARGEST_REPORT, &size, error) : NULL;
    if (!file_exists(path))
        error_set(error, "there is none");
    for (char *zero = progress; progress && (zero = memchr(zero, '\0', progress + size - zero));)
        *zero = ' ';
    bool is_read = progress && harness->read(folder, progress, claims, error);
    free(progress);
    free(path);
    return is_read || error_set(error, "cannot read the report of %s: %s", harness->title, error->message);
}

/* Those from the first at which more than `after` bytes had been written, up to `end`. */
static struct stretch pick_readings(const struct harness *harness, const reading_list *readings, size_t after,
                                    size_t end)
{
    struct stretch stretch = {.all = readings->items};
    size_t first = end;
    while (first > 0 && (after == SIZE_MAX || readings->items[first - 1].written > after))
        first--;
    for (size_t i = first; i < end; i++)
        if (harness->times_with ? harness->times_with(&readings->items[i])
                                : readings->items[i].clock == CLOCK_MONOTONIC)
            *array_push(&stretch.picked) = i;
    return stretch;
}

static bool has_name(const struct lap_plan *plan, const char *name)
{
    array_each(benchmark, &plan->benchmarks)
        if (text_equal(benchmark->name, name))
            return true;
    return false;
}

static bool is_replaced(const claim_list *claims, const struct claim *claim)
{
    return claim + 1 < claims->items + claims->count && claim[1].repeats;
}

static void name_benchmarks(struct lap_plan *plan, const claim_list *claims)
{
    array_each(claim, claims) {
        if (is_replaced(claims, claim))
            continue;
        char *name = text_copy(claim->name);
        for (unsigned number = 2; has_name(plan, name); number++) {
            free(name);
            name = text_format("%s #%u", claim->name, number);
        }
        array_push(&plan->benchmarks)->name = name;
    }
}

static void warn_if_short(const struct lap_plan *plan, const lap_list *laps, const char *name,
                          double nanoseconds, warning_list *warnings)
{
    uint64_t time = 0;
    array_each(lap, laps)
        time += plan->readings.items[lap->stop].time - plan->readings.items[lap->start].time;
    uint64_t instructions = (uint64_t)((double)time / nanoseconds) / laps->count;
    if (instructions < SHORT_LAP)
        warnings_add(warnings, WARNING_SHORT_LAPS, name,
                     "The timer of '%s' ran for only %s instructions at a time, so its figure includes some "
                     "of the harness's own work.",
                     name, text_grouped(instructions).text);
}

/* It goes backwards, since the laps that count are the last of each benchmark's. */
static void find_all_laps(struct lap_plan *plan, const struct harness *harness, claim_list *claims,
                          double nanoseconds, warning_list *warnings)
{
    size_t end = plan->readings.count, index = plan->benchmarks.count;
    for (size_t i = claims->count; i-- > 0;) {
        struct claim *claim = &claims->items[i];
        if (is_replaced(claims, claim))
            continue;
        while (end > 0 && plan->readings.items[end - 1].written > claim->offset)
            end--;
        size_t after = SIZE_MAX;
        for (const struct claim *before = claim; before > claims->items && after == SIZE_MAX; before--)
            after = before->repeats ? SIZE_MAX : before[-1].offset;
        struct stretch stretch = pick_readings(harness, &plan->readings, after, end);
        struct timed_benchmark *benchmark = &plan->benchmarks.items[--index];
        lap_list laps = {0};
        if (!claim->problem && claim->samples.count && harness->find_laps(claim, &stretch, &laps) &&
            claim->iterations) {
            benchmark->iterations = claim->iterations;
            warn_if_short(plan, &laps, benchmark->name, nanoseconds, warnings);
            array_each(lap, &laps) {
                *array_push(&plan->laps) = (struct lap){lap->start, lap->stop, index};
                end = MIN(end, lap->start);
            }
        } else {
            warnings_add(
                warnings, WARNING_BENCHMARK_UNREAD, benchmark->name, "'%s' has no figure, since %s.",
                benchmark->name,
                claim->problem
                    ?: "the time that the harness gives for it fits none of its readings of the clock");
        }
        free(laps.items);
        free(stretch.picked.items);
    }
}

bool plan_laps(struct lap_plan *plan, const struct harness *harness, const char *folder, double nanoseconds,
               warning_list *warnings, struct error *error)
{
    if (plan->readings.count == MAX_READINGS)
        return error_set(error, "it read the clock more than %s", text_times(MAX_READINGS - 1).text);
    claim_list claims = {0};
    bool is_read = read_claims(harness, folder, &claims, error);
    if (is_read) {
        name_benchmarks(plan, &claims);
        find_all_laps(plan, harness, &claims, nanoseconds, warnings);
    }
    claims_clear(&claims);
    return is_read;
}
