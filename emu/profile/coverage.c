#include "profile/coverage.h"

#include <strings.h>

#include "base/text.h"

bool coverage_parse_warm_up(const char *text, uint64_t *warm_up, struct error *error)
{
    *warm_up = WARM_UP_ALL;
    return strcasecmp(text, "all") == 0 || (text_to_count(text, warm_up) && *warm_up <= MAX_WARM_UP) ||
           error_set(error, "takes a number of instructions up to %d, or all; not '%s'", MAX_WARM_UP, text);
}

char *coverage_describe(const struct coverage *coverage)
{
    if (!coverage->measured)
        return text_copy("the whole run");
    char *text = text_format("only '%s'", coverage->measured);
    if (coverage->visits)
        text_append(&text, " up to visit %s", text_grouped(coverage->visits).text);
    if (coverage->warm_up == WARM_UP_ALL)
        text_append(&text, ", warmed on everything");
    else
        text_append(&text, ", warmed on %s instructions", text_grouped(coverage->warm_up).text);
    return text;
}
