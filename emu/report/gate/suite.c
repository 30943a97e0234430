#include "report/gate/suite.h"

#include <strings.h>
#include <unistd.h>

#include "base/file.h"
#include "base/hash.h"
#include "base/ini_file.h"
#include "base/text.h"
#include "harness/harness.h"
#include "model/settings.h"
#include "report/gate/stack_limits.h"
#include "report/printable.h"

#define DEFAULT_LIMITS "cycles=1%"
#define MAX_LAYOUTS 100
#define SUITE_SUFFIX ".ini"
#define BASELINE_SUFFIX ".baseline.json"

struct reading {
    struct suite *suite;
    struct benchmark defaults;   /* from the keys before the first section */
    struct benchmark *benchmark; /* the one being read, or the defaults */
    uint64_t given;              /* a bit for each key that this section has had */
    struct map cpu_names;        /* by the kept text that names the model */
    uint64_t digest;
};

static const char *keep(struct suite *suite, const char *text)
{
    return names_intern(&suite->strings, text)->text;
}

static const char *keep_and_free(struct suite *suite, char *text)
{
    const char *kept = keep(suite, text);
    free(text);
    return kept;
}

static const char *beside_suite(struct suite *suite, const char *path)
{
    int folder_length = *path == '/' ? 0 : basename(suite->path) - suite->path;
    return keep_and_free(suite, text_format("%.*s%s", folder_length, suite->path, path));
}

/* Values. Each reader stores one in `field`, a member of the benchmark. */

typedef bool value_reader(struct reading *reading, void *field, const struct ini_line *line,
                          struct error *error);

static bool read_text(struct reading *reading, void *field, const struct ini_line *line,
                      UNUSED struct error *error)
{
    const char **text = field;
    if (line->adds && *text)
        *text = keep_and_free(reading->suite, text_format("%s %s", *text, line->value));
    else
        *text = *line->value ? keep(reading->suite, line->value) : NULL;
    return true;
}

static bool read_count(UNUSED struct reading *reading, void *field, const struct ini_line *line,
                       struct error *error)
{
    return text_to_count(line->value, field) ||
           error_set(error, "%s takes a whole number, not '%s'", line->key, line->value);
}

static bool read_switch(UNUSED struct reading *reading, void *field, const struct ini_line *line,
                        struct error *error)
{
    return text_to_flag(line->value, field) ||
           error_set(error, "%s takes yes or no, not '%s'", line->key, line->value);
}

static bool read_warm_up(struct reading *reading, void *field, const struct ini_line *line,
                         struct error *error)
{
    reading->benchmark->run.has_warm_up = true;
    return coverage_parse_warm_up(line->value, field, error) ||
           error_set(error, "%s %s", line->key, error->message);
}

static bool read_per(UNUSED struct reading *reading, void *field, const struct ini_line *line,
                     struct error *error)
{
    for (enum per per = 0; per < PER_ITERATION; per++) {
        if (strcasecmp(line->value, per_names[per]) == 0) {
            *(enum per *)field = per;
            return true;
        }
    }
    return error_set(error, "per takes call, visit or run, not '%s'", line->value);
}

static bool read_accepted(UNUSED struct reading *reading, void *field, const struct ini_line *line,
                          struct error *error)
{
    if (!line->adds)
        *(warning_set *)field = 0;
    return warning_set_parse(field, line->value, error);
}

static bool read_limits(struct reading *reading, void *field, const struct ini_line *line,
                        struct error *error)
{
    struct limits *limits = field;
    if (!line->adds) {
        limits->count = 0;
        reading->benchmark->has_own_limits = true;
    }
    return limits_parse(limits, line->value, error);
}

static bool read_max_stack(struct reading *reading, void *field, const struct ini_line *line,
                           struct error *error)
{
    const char **text = field;
    *text = keep_and_free(reading->suite, line->adds && *text ? text_format("%s, %s", *text, line->value)
                                                              : text_copy(line->value));
    return stack_limits_check(*text, NULL, error);
}

static const char *without_quotes(struct suite *suite, const char *value)
{
    const char *closing = *value && strchr("'\"", *value) ? strchr(value + 1, *value) : NULL;
    if (!closing || closing[1])
        return value;
    return keep_and_free(suite, text_format("%.*s", (int)(closing - value - 1), value + 1));
}

static bool add_variable(struct suite *suite, text_list *list, const char *typed, struct error *error)
{
    const char *text = without_quotes(suite, typed);
    size_t length = strcspn(text, "=, \t");
    const char *rest = text + length + strspn(text + length, " \t");
    if (!length || (*rest && *rest != '='))
        return error_set(error, "env takes NAME or NAME=VALUE, not '%s'", text);
    const char *value = *rest ? rest + 1 + strspn(rest + 1, " \t") : "";
    *array_push(list) =
        keep_and_free(suite, text_format("%.*s%.1s%s", (int)length, text, rest,
                                         text == typed ? without_quotes(suite, value) : value));
    return true;
}

/* The comma after the first variable, or the end. A value may hold commas, as in GODEBUG=a=1,b=2. So one ends
 * a value only outside quotes, and before a space and NAME=. */
static char *end_of_variable(char *text)
{
    static const char in_name[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_'\"";
    bool has_value = false;
    for (; *text; text++) {
        char *closing = strchr("'\"", *text) ? strchr(text + 1, *text) : NULL;
        const char *name = text + 1 + strspn(text + 1, " \t"), *after = name + strspn(name, in_name);
        bool precedes_name = name > text + 1 && after > name && after[strspn(after, " \t")] == '=';
        if (*text == ',' && (!has_value || precedes_name))
            break;
        has_value |= *text == '=';
        text = closing ? closing : text;
    }
    return text;
}

static bool read_variables(struct reading *reading, void *field, const struct ini_line *line,
                           struct error *error)
{
    char *copy = text_copy(line->value);
    bool valid = true;
    for (char *item = copy, *next; valid && item; item = next) {
        char *end = end_of_variable(item);
        next = *end ? end + 1 : NULL;
        *end = '\0';
        valid = add_variable(reading->suite, field, text_trim(item), error);
    }
    free(copy);
    return valid;
}

static bool check_setting(UNUSED struct reading *reading, const char *setting, struct error *error)
{
    struct settings settings = {0};
    bool valid = settings_set(&settings, setting, error);
    settings_release(&settings);
    return valid;
}

static bool check_cpu(struct reading *reading, const char *cpu, struct error *error)
{
    if (!map_get(&reading->cpu_names, (uintptr_t)cpu)) {
        struct settings settings = {0};
        const char *path = beside_suite(reading->suite, cpu);
        bool valid = settings_read(&settings, strpbrk(cpu, "/.") ? path : cpu, error);
        if (valid)
            map_put(&reading->cpu_names, (uintptr_t)cpu,
                    (void *)keep(reading->suite, settings.parameters.cpu.name));
        settings_release(&settings);
        if (!valid)
            return false;
    }
    /* A baseline tells a benchmark's CPUs apart by their names. */
    const char *name = map_get(&reading->cpu_names, (uintptr_t)cpu);
    array_each(earlier, &reading->benchmark->cpus)
        if (map_get(&reading->cpu_names, (uintptr_t)*earlier) == name)
            return error_set(error, "two of the CPUs are named %s", name);
    return true;
}

/* Adds the items between commas. */
static bool read_list(struct reading *reading, text_list *list, const char *text,
                      bool (*check)(struct reading *, const char *, struct error *), struct error *error)
{
    char *copy = text_copy(text), *rest = copy;
    bool valid = true;
    for (char *item; valid && (item = strsep(&rest, ","));) {
        const char *kept = keep(reading->suite, text_trim(item));
        valid = !*kept || check(reading, kept, error);
        if (valid && *kept)
            *array_push(list) = kept;
    }
    free(copy);
    return valid;
}

static bool read_settings(struct reading *reading, void *field, const struct ini_line *line,
                          struct error *error)
{
    return read_list(reading, field, line->value, check_setting, error);
}

static bool read_cpus(struct reading *reading, void *field, const struct ini_line *line, struct error *error)
{
    if (!line->adds)
        ((text_list *)field)->count = 0;
    return read_list(reading, field, line->value, check_cpu, error);
}

static bool read_baseline_path(struct reading *reading, UNUSED void *field, const struct ini_line *line,
                               struct error *error)
{
    if (reading->benchmark != &reading->defaults || !*line->value)
        return error_set(error, "baseline names one file for the whole suite, before the first [section]");
    reading->suite->baseline_path = beside_suite(reading->suite, line->value);
    return true;
}

/* Keys */

#define FIELD(member) .offset = offsetof(struct benchmark, member)

static const struct key {
    const char *name;
    value_reader *read;
    size_t offset;
    bool repeats, keeps_quotes;
    const char *alias;
} keys[] = {
    {"command", read_text, FIELD(command), .keeps_quotes = true},
    {"input", read_text, FIELD(input)},
    {"harness", read_text, FIELD(harness)},
    {"exit_status", read_count, FIELD(exit_status)},
    {"function", read_text, FIELD(function)},
    {"region", read_text, FIELD(region)},
    {"inclusive", read_switch, FIELD(inclusive)},
    {"all_threads", read_switch, FIELD(all_threads)},
    {"per", read_per, FIELD(per)},
    {"layouts", read_count, FIELD(layouts)},
    {"accept", read_accepted, FIELD(accepted)},
    {"limits", read_limits, FIELD(limits), .alias = "fail_above"},
    {"max_stack", read_max_stack, FIELD(max_stack)},
    {"cpus", read_cpus, FIELD(cpus), .alias = "cpu"},
    {"set", read_settings, FIELD(settings), .repeats = true},
    {"env", read_variables, FIELD(environment), .repeats = true, .keeps_quotes = true},
    {"cores", read_count, FIELD(run.cores)},
    {"isa", read_text, FIELD(run.isa_level)},
    {"argv0", read_text, FIELD(run.argv0)},
    {"sysroot", read_text, FIELD(run.sysroot)},
    {"between", read_text, FIELD(run.between)},
    {"measure", read_text, FIELD(run.measure)},
    {"visits", read_count, FIELD(run.visits)},
    {"warm_up", read_warm_up, FIELD(run.warm_up)},
    {"untimed", read_switch, FIELD(run.untimed)},
    {"seed", read_count, FIELD(run.seed)},
    {"layout", read_count, FIELD(run.layout)},
    {"clock_scale", read_count, FIELD(run.clock_scale)},
    {"max_instructions", read_count, FIELD(run.max_instructions)},
    {"cold", read_switch, FIELD(run.cold)},
    {"explain", read_switch, FIELD(run.explain)},
    {"as_valgrind", read_switch, FIELD(run.as_valgrind)},
    {"real_files", read_switch, FIELD(run.real_files)},
    {"baseline", .read = read_baseline_path},
};

static const struct key *find_key(const char *typed, struct error *error)
{
    char *name = text_copy(typed);
    for (char *dash = name; (dash = strchr(dash, '-'));)
        *dash = '_';
    struct nearest search = {.typed = name};
    const struct key *nearest = NULL;
    for (const struct key *key = keys; key < keys + COUNT_OF(keys); key++) {
        if (nearest_offer(&search, key->name))
            nearest = key;
        if (key->alias && nearest_offer(&search, key->alias))
            nearest = key;
    }
    bool known = search.distance == 0;
    free(name);

    enum event event;
    if (!known && event_from_name(typed, &event))
        error_set(error, "there is no key '%s'. Did you mean 'limits = %s=...'?", typed, typed);
    else if (!known)
        error_set(error, "there is no key '%s'. Did you mean '%s'?", typed, nearest->name);
    return known ? nearest : NULL;
}

static bool take_key(struct reading *reading, const struct ini_line *line, struct error *error)
{
    const struct key *key = find_key(line->key, error);
    if (!key)
        return false;
    uint64_t bit = UINT64_C(1) << (key - keys);
    if (reading->given & bit && !key->repeats && !line->adds)
        return error_set(error, "%s is given twice. To add to it, write %s += ...", key->name, key->name);
    reading->given |= bit;

    struct ini_line plain = *line;
    if (!key->keeps_quotes)
        plain.value = without_quotes(reading->suite, line->value);
    return key->read(reading, (char *)reading->benchmark + key->offset, &plain, error);
}

/* Sections */

static text_list copy_list(const text_list *list)
{
    text_list copy = {0};
    array_each(item, list)
        *array_push(&copy) = *item;
    return copy;
}

static void clear_benchmark(struct benchmark *benchmark)
{
    free(benchmark->cpus.items);
    free(benchmark->settings.items);
    free(benchmark->environment.items);
}

static bool begin_benchmark(struct reading *reading, const struct ini_line *line, struct error *error)
{
    if (!*line->section)
        return error_set(error, "a benchmark needs a name, as in [parse]");
    struct benchmark *benchmark = reading->benchmark = array_push(&reading->suite->benchmarks);
    *benchmark = reading->defaults;
    benchmark->name = keep_and_free(reading->suite, printable(line->section));
    benchmark->line = line->number;
    benchmark->cpus = copy_list(&benchmark->cpus);
    benchmark->settings = copy_list(&benchmark->settings);
    benchmark->environment = copy_list(&benchmark->environment);
    reading->given = 0;
    return true;
}

static bool take_line(void *context, const struct ini_line *line, struct error *error)
{
    struct reading *reading = context;
    const char *parts[] = {line->section, line->key ? line->key : "", line->key ? line->value : ""};
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        reading->digest = hash_more(reading->digest, parts[i], strlen(parts[i]) + 1);
    return line->key ? take_key(reading, line, error) : begin_benchmark(reading, line, error);
}

/* The whole */

static int compare_benchmarks(const void *a, const void *b)
{
    const struct benchmark *first = a, *second = b;
    int order = strcmp(first->name, second->name);
    return order ? order : first->line - second->line;
}

const struct benchmark *suite_find_owner(const struct suite *suite, const char *name)
{
    const struct benchmark *owner = NULL;
    array_each(benchmark, &suite->benchmarks) /* The longest comes last. */
        if (benchmark->harness ? path_beneath(name, benchmark->name) != NULL
                               : text_equal(name, benchmark->name))
            owner = benchmark;
    return owner;
}

struct measuring benchmark_measuring(const struct benchmark *benchmark)
{
    /* A profile has nothing but what was measured, so for a function on all threads that needs no naming. */
    const char *measured = benchmark->function && benchmark->all_threads ? NULL : benchmark->run.measure;
    struct query query = {
        .function = benchmark->function,
        .region = benchmark->region        ? benchmark->region
                  : benchmark->run.measure ? measured
                                           : benchmark->run.between,
        .inclusive = benchmark->inclusive,
        .all_threads = benchmark->all_threads,
    };
    return (struct measuring){query, benchmark->harness ? PER_ITERATION : benchmark->per,
                              limits_events(&benchmark->limits)};
}

static bool check_harness(const struct benchmark *benchmark, struct error *error)
{
    if (benchmark->region || benchmark->run.measure || benchmark->run.between || benchmark->per ||
        benchmark->exit_status)
        return error_set(error,
                         "has a harness, so it can have no region, measure, between, per or exit_status");
    if (limits_events(&benchmark->limits) & EVENT_BIT(EVENT_CALLS) && !benchmark->function)
        return error_set(error, "lacks a key: a limit on calls needs a function, such as malloc");
    return harness_check_name(benchmark->harness, error) || error_set(error, "is wrong: %s", error->message);
}

static bool check_benchmark(const struct suite *suite, const struct benchmark *benchmark, struct error *error)
{
    if (benchmark > suite->benchmarks.items && benchmark[-1].name == benchmark->name)
        return error_set(error, "is already on line %d", benchmark[-1].line);
    if (!benchmark->command)
        return error_set(error, "has no command. Add one, such as: command = ./a.out");
    if (!benchmark->run.explain && limits_events(&benchmark->limits) & MISS_CLASS_EVENTS)
        return error_set(error, "has a limit on a class of misses, which needs: explain = yes");
    if (benchmark->run.untimed &&
        limits_events(&benchmark->limits) & (TIME_EVENTS | EVENT_BIT(EVENT_ELAPSED_CYCLES)))
        return error_set(error,
                         "is untimed, so it can have no limit on cycles. Try: limits = instructions=1%%");
    if (!benchmark->run.cores && limits_events(&benchmark->limits) & EVENT_BIT(EVENT_COHERENCE_MISSES))
        return error_set(error, "has a limit on coherence_misses, which needs: cores = N");
    if (benchmark->run.cores > (benchmark->harness ? 1 : MAX_CORES))
        return error_set(error, "can have at most %d cores, or one with a harness", MAX_CORES);
    if (benchmark->run.visits && !benchmark->run.measure)
        return error_set(error, "has visits, which goes with: measure = NAME");
    if (benchmark->layouts < 1 || benchmark->layouts > MAX_LAYOUTS)
        return error_set(error, "can have from 1 to %d layouts", MAX_LAYOUTS);
    if (benchmark->run.clock_scale > MAX_CLOCK_SCALE)
        return error_set(error, "can have a clock_scale of at most %d", MAX_CLOCK_SCALE);
    if (benchmark->harness)
        return check_harness(benchmark, error);
    struct measuring how = benchmark_measuring(benchmark);
    return measuring_check(&how, error) || error_set(error, "lacks a key: %s", error->message);
}

static bool list_jobs(struct reading *reading, struct error *error)
{
    struct suite *suite = reading->suite;
    if (!suite->benchmarks.count)
        return error_set(error, "%s has no benchmarks. Each is a [name], and under it a command = ...",
                         suite->path);
    array_sort(&suite->benchmarks, compare_benchmarks);
    array_each(benchmark, &suite->benchmarks) {
        if (benchmark->run.untimed && !benchmark->has_own_limits)
            benchmark->limits.items[0].event = EVENT_INSTRUCTIONS;
        if (!check_benchmark(suite, benchmark, error))
            return error_set(error, "%s:%d: [%s] %s", suite->path, benchmark->line, benchmark->name,
                             error->message);
        if (!benchmark->cpus.count)
            *array_push(&suite->jobs) = (struct job){.benchmark = benchmark};
        array_each(cpu, &benchmark->cpus)
            *array_push(&suite->jobs) =
                (struct job){benchmark, *cpu, map_get(&reading->cpu_names, (uintptr_t)*cpu)};
    }
    return true;
}

bool suite_read(struct suite *suite, const char *path, struct error *error)
{
    *suite = (struct suite){0};
    if (access(path, F_OK) != 0)
        return error_set(error, "there is no %s. 'cyclometer check --help' shows how to write a suite.",
                         path);
    suite->path = keep(suite, path);
    suite->folder = beside_suite(suite, ".");
    const char *suffix = strrchr(path, '.');
    int stem = suffix && strcasecmp(suffix, SUITE_SUFFIX) == 0 ? suffix - path : (int)strlen(path);
    suite->baseline_path = keep_and_free(suite, text_format("%.*s" BASELINE_SUFFIX, stem, path));

    struct reading reading = {suite, .defaults = {.inclusive = true, .layouts = 1},
                              .benchmark = &reading.defaults};
    bool read = limits_parse(&reading.defaults.limits, DEFAULT_LIMITS, error) &&
                ini_file_read(path, take_line, &reading, error) && list_jobs(&reading, error);
    suite->digest = keep(suite, text_digest(reading.digest).text);
    clear_benchmark(&reading.defaults);
    map_clear(&reading.cpu_names);
    return read;
}

void suite_clear(struct suite *suite)
{
    array_each(benchmark, &suite->benchmarks)
        clear_benchmark(benchmark);
    free(suite->benchmarks.items);
    free(suite->jobs.items);
    names_clear(&suite->strings);
    *suite = (struct suite){0};
}
