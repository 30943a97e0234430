#include "report/gate/amount.h"

#include <math.h>

#include "base/text.h"

struct amount amount_of(const struct figures *figures, enum event event)
{
    struct amount amount;
    bool keeps_decimals = figures->is_mean && figure_value(figures, event) < 100;
    snprintf(amount.text, sizeof amount.text, "%s",
             keeps_decimals ? figure_text(figures, event).text
                            : text_grouped(figure_whole(figures, event)).text);
    return amount;
}

struct amount amount_of_change(const struct figures *old, const struct figures *new, enum event event)
{
    int64_t change = figures_change(old, new, event);
    struct figures size = {.is_mean = old->is_mean || new->is_mean};
    size.of[event] = llabs(change);
    struct amount amount = {"0"};
    if (change)
        snprintf(amount.text, sizeof amount.text, "%c%.32s", change > 0 ? '+' : '-',
                 figure_value(&size, event) < 1 ? figure_text(&size, event).text
                                                : amount_of(&size, event).text);
    return amount;
}

struct amount amount_in_percent(const struct figures *old, const struct figures *new, enum event event)
{
    int64_t change = figures_change(old, new, event);
    if (!change)
        return (struct amount){"0%"};
    if (!old->of[event])
        return (struct amount){"from 0"};

    double percent = 100 * (double)change / (double)old->of[event];
    struct amount amount;
    if (fabs(percent) < 0.01)
        snprintf(amount.text, sizeof amount.text, "%c<0.01%%", change > 0 ? '+' : '-');
    else
        snprintf(amount.text, sizeof amount.text, "%+.*f%%", fabs(percent) < 100 ? 2 : 0, percent);
    return amount;
}
