/* A check for other programs. */
#include <strings.h>

#include "base/text.h"
#include "report/gate/check.h"
#include "report/json.h"
#include "report/printable.h"

static json_t *verdict_to_json(const struct verdict *verdict)
{
    const struct result *result = verdict->result;
    struct event_list events = event_list_of(result->measurement.events);
    json_t *total =
        result->problem ? json_null() : json_add_figures(json_object(), &result->measurement.total, &events);
    json_t *comparison =
        verdict->comparison.old ? comparison_add_json(json_object(), &verdict->comparison) : json_null();
    return json_pack("{ss so ss so so so}", "name", result->job->benchmark->name, "cpu",
                     json_text(result_cpu(result)), "result", verdict_name(verdict->kind), "failure",
                     json_text(verdict->failure), "total", total, "comparison", comparison);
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

static struct event_list tracked_events(const struct result *result)
{
    event_set wanted = EVENT_BIT(EVENT_CYCLES) | EVENT_BIT(EVENT_INSTRUCTIONS) |
                       limits_events(&result->job->benchmark->limits);
    return event_list_of(wanted & result->measurement.events);
}

/* The Bencher Metric Format: {BENCHMARK: {MEASURE: {"value": N}}}. */
static void print_bencher(const struct check *check, FILE *out)
{
    json_t *benchmarks = json_object();
    array_each(verdict, &check->verdicts) {
        const struct result *result = verdict->result;
        if (result->problem)
            continue;
        struct event_list events = tracked_events(result);
        json_t *measures = json_object();
        array_each(event, &events)
            json_object_set_new(measures, event_name(*event),
                                json_pack("{so}", "value", json_figure(&result->measurement.total, *event)));
        char *name = text_format("%s/%s", result->job->benchmark->name, result_cpu(result));
        json_object_set_new(benchmarks, name, measures);
        free(name);
    }
    json_print(benchmarks, out);
}

/* github-action-benchmark's customSmallerIsBetter: [{"name": ..., "unit": ..., "value": N}]. */
static void print_github(const struct check *check, FILE *out)
{
    json_t *figures = json_array();
    array_each(verdict, &check->verdicts) {
        const struct result *result = verdict->result;
        struct event_list events = tracked_events(result);
        array_each(event, &events) {
            json_t *name = json_sprintf("%s/%s/%s", result->job->benchmark->name, result_cpu(result),
                                        event_name(*event));
            json_array_append_new(figures,
                                  json_pack("{so ss so}", "name", name, "unit",
                                            event_is_time(*event) ? "cycles" : event_name(*event), "value",
                                            json_figure(&result->measurement.total, *event)));
        }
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

static void print_test_case(const struct verdict *verdict, FILE *out)
{
    fputs("    <testcase", out);
    print_xml_attribute(out, "classname", result_cpu(verdict->result));
    print_xml_attribute(out, "name", verdict->result->job->benchmark->name);
    if (!verdict->failure) {
        fputs("/>\n", out);
        return;
    }
    const char *element = verdict->kind == VERDICT_BROKEN ? "error" : "failure";
    fprintf(out, ">\n      <%s", element);
    print_xml_attribute(out, "type", verdict_name(verdict->kind));
    print_xml_attribute(out, "message", verdict->failure);
    fputc('>', out);
    if (verdict->comparison.old)
        print_xml_comparison(out, &verdict->comparison);
    else
        print_xml_text(out, verdict->failure);
    fprintf(out, "</%s>\n    </testcase>\n", element);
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
    {"table", check_print_table, true}, {"markdown", check_print_markdown, true},
    {"json", print_json, true},         {"junit", print_junit, true},
    {"bencher", print_bencher, false},  {"github", print_github, false},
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
