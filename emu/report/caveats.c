#include "report/caveats.h"

#include "base/text.h"

/* These say that the program may not have done what it would on Linux. */
#define OF_THE_RUN                                                            \
    (WARNING_BIT(WARNING_REFUSED_CALL) | WARNING_BIT(WARNING_CHILD_CRASHED) | \
     WARNING_BIT(WARNING_LEFT_WAITING))

void caveat_if_incomplete(const struct profile *profile)
{
    if (!profile->complete)
        complain("%s is incomplete: %s", profile->path, profile->ending);
}

static void warn(const struct warning *warning, const char *subject)
{
    char *text = warning_describe(warning);
    complain("warning: %s%s%s", subject ? subject : "", subject ? ": " : "", text);
    free(text);
}

void caveats_warn(const warning_list *warnings, const char *subject)
{
    array_each(warning, warnings)
        warn(warning, subject);
}

void caveats_when_quiet(const struct profile *profile)
{
    array_each(warning, &profile->warnings)
        if ((warning->spoils && !warning->function) || WARNING_BIT(warning->kind) & OF_THE_RUN)
            warn(warning, NULL);
    if (!profile->complete)
        complain("%s. The profile is incomplete.", profile->ending);
}
