/* Catch2, versions 2 and 3. */
#include <expat.h>
#include <math.h>

#include "harness/adapter.h"

/* The newest Expat prefers 64-bit variants of its positions, which older ones lack. */
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"

struct reader {
    XML_Parser parser;
    claim_list *claims;
    double samples, iterations, resolution; /* of the last benchmark */
};

static const char *attribute(const char **attributes, const char *name)
{
    for (; *attributes; attributes += 2)
        if (text_equal(*attributes, name))
            return attributes[1];
    return "";
}

static double number(const char **attributes, const char *name)
{
    return strtod(attribute(attributes, name), NULL);
}

/* The mean has six digits, and from each sample has been taken the cost of the clock, which is near its
 * resolution. */
static void take_mean(struct reader *reader, struct claim *claim, double mean)
{
    enum { MOST_SAMPLES = 1000000 };
    double sample = mean * reader->iterations + reader->resolution;
    for (int i = 0; i < MIN(reader->samples, MOST_SAMPLES); i++)
        *array_push(&claim->samples) = sample;
    claim->iterations = llround(reader->samples * reader->iterations);
    claim->tolerance = reader->resolution + sample * 1e-5;
}

static void take_element(void *context, const char *name, const char **attributes)
{
    struct reader *reader = context;
    if (text_equal(name, "BenchmarkResults")) {
        claims_add(reader->claims, attribute(attributes, "name"), SIZE_MAX);
        reader->samples = number(attributes, "samples");
        reader->iterations = number(attributes, "iterations");
        reader->resolution = number(attributes, "clockResolution");
    } else if (reader->claims->count && (text_equal(name, "mean") || text_equal(name, "failed"))) {
        struct claim *claim = &reader->claims->items[reader->claims->count - 1];
        claim->offset = XML_GetCurrentByteIndex(reader->parser);
        if (text_equal(name, "mean"))
            take_mean(reader, claim, number(attributes, "value"));
        else if (!claim->problem)
            claim->problem = text_format("it failed: %s", attribute(attributes, "message"));
    }
}

static bool read_report(UNUSED const char *folder, const char *report, claim_list *claims,
                        struct error *error)
{
    struct reader reader = {XML_ParserCreate(NULL), .claims = claims};
    XML_SetUserData(reader.parser, &reader);
    XML_SetStartElementHandler(reader.parser, take_element);
    bool is_read = XML_Parse(reader.parser, report, (int)strlen(report), true) == XML_STATUS_OK ||
                   error_set(error, "line %lu: %s", XML_GetCurrentLineNumber(reader.parser),
                             XML_ErrorString(XML_GetErrorCode(reader.parser)));
    XML_ParserFree(reader.parser);
    return is_read;
}

const struct harness catch2_harness = {
    "catch2",
    "Catch2",
    .marks = {"could not measure benchmark, maybe it was optimized away", "_ZN5Catch9Benchmark"},
    .flags = {"--reporter=xml", "--out=" SCRATCH_ALIAS "/" REPORT_FILE},
    .defaults = {"--benchmark-samples=5", "--benchmark-no-analysis"},
    .nanoseconds = 1000,
    .progress_file = REPORT_FILE,
    .read = read_report,
    .find_laps = laps_find,
};
