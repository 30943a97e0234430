#include "report/caveats.h"

#include "base/text.h"

void caveat_if_incomplete(const struct profile *profile)
{
    if (!profile->complete)
        complain("%s is incomplete: %s", profile->path, profile->ending);
}

void caveat_if_others_worked(const struct query *query, const struct selection *selection)
{
    if (selection->meanwhile)
        complain("other threads ran %s instructions meanwhile, which are not counted in '%s'.\n"
                 "See them with: cyclometer report --by thread",
                 text_grouped(selection->meanwhile).text, query->region ? query->region : query->function);
}

void caveats_when_quiet(const struct profile *profile)
{
    array_each(warning, &profile->warnings)
        if (warning_spoils_figure(warning->kind))
            complain("%s", warning->text);
    if (!profile->complete)
        complain("%s. The profile is incomplete.", profile->ending);
}
