/* A check for other programs. */
#include <strings.h>

#include "base/text.h"
#include "report/gate/comparison_page.h"
#include "report/json.h"
#include "report/printable.h"

static json_t *verdict_to_json(const struct verdict *verdict)
{
    const struct result *result = verdict->result;
    struct event_list events = event_list_of(result->measurement.events);
    json_t *total = !verdict_has_figures(verdict)
                        ? json_null()
                        : json_add_figures(json_object(), &result->measurement.total, &events);
    json_t *comparison =
        verdict->comparison.old ? comparison_add_json(json_object(), &verdict->comparison) : json_null();
    json_t *json =
        json_pack("{ss so ss so so so so}", "name", result_name(result), "cpu", json_text(verdict->cpu),
                  "result", verdict_name(verdict->kind), "failure", json_text(verdict->failure), "total",
                  total, "comparison", comparison, "warnings", json_warnings(&result->measurement.warnings));
    return !verdict_has_figures(verdict) ? json : measurement_add_spread(json, &result->measurement);
}

static void print_json(const struct check *check, FILE *out)
{
    json_t *benchmarks = json_array();
    array_each(verdict, &check->verdicts)
        json_array_append_new(benchmarks, verdict_to_json(verdict));
    json_print(
        json_pack("{si sb so}", "schema", JSON_SCHEMA, "passed", !check->failures, "benchmarks", benchmarks),
        out);
}

/* Services that plot figures over time get those of the benchmarks that ran. */

static struct event_list tracked_events(const struct verdict *verdict)
{
    const struct result *result = verdict->result;
    event_set wanted = EVENT_BIT(EVENT_CYCLES) | EVENT_BIT(EVENT_INSTRUCTIONS) |
                       limits_events(&result->job->benchmark->limits);
    return event_list_of(!verdict_has_figures(verdict) ? 0 : wanted & result->measurement.events);
}

static json_t *bencher_measures(const struct verdict *verdict)
{
    struct event_list events = tracked_events(verdict);
    json_t *measures = json_object();
    array_each(event, &events)
        json_object_set_new(
            measures, event_name(*event),
            json_pack("{so}", "value", json_figure(&verdict->result->measurement.total, *event)));
    return measures;
}

/* Version 0 of the Bencher Metric Format: {BENCHMARK: {MEASURE: {"value": N}}}. */
static void print_bencher(const struct check *check, FILE *out)
{
    json_t *benchmarks = json_object();
    array_each(verdict, &check->verdicts) {
        char *name = text_format("%s/%s", result_name(verdict->result), verdict->cpu);
        if (verdict_has_figures(verdict))
            json_object_set_new(benchmarks, name, bencher_measures(verdict));
        free(name);
    }
    json_print(benchmarks, out);
}

/* Version 1: {BENCHMARK: [{"parameters": {"cpu": CPU}, "measures": {MEASURE: {"value": N}}}]}. */
static void print_bencher_v1(const struct check *check, FILE *out)
{
    json_t *benchmarks = json_object();
    array_each(verdict, &check->verdicts) {
        const char *name = result_name(verdict->result);
        if (!verdict_has_figures(verdict))
            continue;
        if (!json_object_get(benchmarks, name))
            json_object_set_new(benchmarks, name, json_array());
        json_array_append_new(json_object_get(benchmarks, name),
                              json_pack("{s{ss} so}", "parameters", "cpu", verdict->cpu, "measures",
                                        bencher_measures(verdict)));
    }
    json_print(benchmarks, out);
}

/* One to a line, for the caller to free. */
static char *describe_warnings(const struct verdict *verdict)
{
    char *lines = text_copy("");
    array_each(warning, &verdict->result->measurement.warnings) {
        char *text = warning_describe(warning);
        text_append(&lines, "%s%s", *lines ? "\n" : "", text);
        free(text);
    }
    return lines;
}

/* github-action-benchmark's customSmallerIsBetter: [{"name": ..., "unit": ..., "value": N}]. */
static void print_github(const struct check *check, FILE *out)
{
    json_t *figures = json_array();
    array_each(verdict, &check->verdicts) {
        const struct result *result = verdict->result;
        struct event_list events = tracked_events(verdict);
        char *warnings = describe_warnings(verdict);
        array_each(event, &events) {
            json_t *name = json_sprintf("%s/%s/%s", result_name(result), verdict->cpu, event_name(*event));
            json_array_append_new(figures, json_pack("{so ss so so*}", "name", name, "unit",
                                                     event_is_time(*event) ? "cycles" : event_name(*event),
                                                     "value", json_figure(&result->measurement.total, *event),
                                                     "extra", *warnings ? json_text(warnings) : NULL));
        }
        free(warnings);
    }
    json_print(figures, out);
}

/* JUnit */

static void print_xml_line(FILE *out, const char *line)
{
    char *visible = printable(line);
    for (const char *at = visible; *at; at++) {
        if (text_starts_with(at, "\xef\xbf\xbe") || text_starts_with(at, "\xef\xbf\xbf")) {
            fputs("&#xfffd;", out); /* XML has no way to hold U+FFFE or U+FFFF. */
            at += 2;
        } else if (strchr("<>&\"", *at)) {
            fprintf(out, "&#%d;", *at);
        } else {
            fputc(*at, out);
        }
    }
    free(visible);
}

static void print_xml_text(FILE *out, const char *text)
{
    char *copy = text_copy(text), *rest = copy;
    for (char *line; (line = strsep(&rest, "\n"));) {
        print_xml_line(out, line);
        if (rest)
            fputc('\n', out);
    }
    free(copy);
}

static void print_xml_attribute(FILE *out, const char *name, const char *value)
{
    fprintf(out, " %s=\"", name);
    print_xml_text(out, value);
    fputc('"', out);
}

static void print_xml_comparison(FILE *out, const struct comparison *comparison)
{
    struct text_stream stream;
    struct document document = {.screen.out = text_stream_open(&stream)};
    comparison_print(comparison, &document, COMPARISON_USUAL_ROWS);
    char *text = text_stream_close(&stream);
    print_xml_text(out, text);
    free(text);
}

static void print_xml_failure(const struct verdict *verdict, FILE *out)
{
    const char *element = verdict->kind == VERDICT_BROKEN ? "error" : "failure";
    fprintf(out, "      <%s", element);
    print_xml_attribute(out, "type", verdict_name(verdict->kind));
    print_xml_attribute(out, "message", verdict->failure);
    fputc('>', out);
    if (verdict->comparison.old)
        print_xml_comparison(out, &verdict->comparison);
    else
        print_xml_text(out, verdict->failure);
    fprintf(out, "</%s>\n", element);
}

static void print_test_case(const struct verdict *verdict, FILE *out)
{
    char *warnings = describe_warnings(verdict);
    bool is_empty = !verdict->failure && !*warnings;
    fputs("    <testcase", out);
    print_xml_attribute(out, "classname", verdict->cpu);
    print_xml_attribute(out, "name", result_name(verdict->result));
    fputs(is_empty ? "/>\n" : ">\n", out);
    if (verdict->failure)
        print_xml_failure(verdict, out);
    if (*warnings) {
        fputs("      <system-err>", out);
        print_xml_text(out, warnings);
        fputs("</system-err>\n", out);
    }
    if (!is_empty)
        fputs("    </testcase>\n", out);
    free(warnings);
}

static void print_junit(const struct check *check, FILE *out)
{
    size_t errors = 0;
    array_each(verdict, &check->verdicts)
        errors += verdict->kind == VERDICT_BROKEN;
    fprintf(out,
            "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n"
            "  <testsuite name=\"cyclometer\" tests=\"%zu\" failures=\"%zu\" errors=\"%zu\">\n",
            check->verdicts.count, check->failures - errors, errors);
    array_each(verdict, &check->verdicts)
        print_test_case(verdict, out);
    fputs("  </testsuite>\n</testsuites>\n", out);
}

static const struct check_format formats[] = {
    {"table", check_print_table, TELLS_FAILURES, false},
    {"markdown", check_print_markdown, TELLS_WARNINGS, false},
    {"json", print_json, TELLS_WARNINGS, false},
    {"junit", print_junit, TELLS_WARNINGS, false},
    {"bencher", print_bencher, TELLS_FIGURES, false},
    {"bencher-v1", print_bencher_v1, TELLS_FIGURES, false},
    {"github", print_github, TELLS_FIGURES, false},
    {"html", check_print_page, TELLS_FIGURES, true},
};

const struct check_format *check_format_find(const char *name, struct error *error)
{
    for (size_t i = 0; i < COUNT_OF(formats); i++)
        if (strcasecmp(name, formats[i].name) == 0)
            return &formats[i];
    error_set(error, "there is no format '%s'. The formats are", name);
    for (size_t i = 0; i < COUNT_OF(formats); i++)
        error_set(error, "%s%s %s", error->message, i ? "," : "", formats[i].name);
    return NULL;
}
