/* Findings for a terminal. */
#include "base/text.h"
#include "report/explain/printing.h"

static void print_finding(const json_t *finding, const struct screen *screen)
{
    const json_t *item, *timeline = json_object_get(finding, "timeline");
    screen_newline(screen);
    screen_paragraph(screen, STYLE_STRONG, "%s", text_of(finding, "heading"));
    each_item(item, json_object_get(finding, "facts"))
        screen_paragraph(screen, STYLE_PLAIN, "   %s", json_string_value(item));
    each_item(item, json_object_get(finding, "layouts"))
        print_layout(item, screen);
    each_item(item, json_object_get(finding, "advice")) {
        screen_paragraph(screen, STYLE_ACCENT, "   Try: %s", text_of(item, "text"));
        if (json_object_get(item, "saves_at_most"))
            screen_paragraph(screen, STYLE_PLAIN,
                             "        That saves at most %s cycles, %s of all: the gain %s.",
                             text_grouped(count_of(item, "saves_at_most")).text,
                             share_percent(number_of(item, "share")).text, text_of(item, "ideal"));
    }
    screen_paragraph(screen, STYLE_ACCENT, "   %s", text_of(finding, "verdict"));
    if (timeline)
        print_timeline(timeline, screen);
}

static void print_explanation(const struct explanation *explanation, const struct screen *screen)
{
    const struct profile *profile = explanation->profile;
    struct figures figures = figures_of(&explanation->selection->total, profile->width);
    screen_paragraph(screen, STYLE_PLAIN, "%s cycles on %s",
                     text_grouped(figure_whole(&figures, EVENT_CYCLES)).text, profile->cpu);
    const json_t *finding;
    each_item(finding, explanation->findings)
        print_finding(finding, screen);
    if (explanation->options.timelines)
        return;
    if (profile_has_data(profile)) {
        explain_print_objects(&explanation->data, screen);
        explain_print_curve(&explanation->data, screen);
    } else if (profile->events & EVENT_BIT(EVENT_L2_MISSES)) {
        screen_newline(screen);
        screen_paragraph(screen, STYLE_FAINT,
                         "To learn which data misses and why, record with: cyclometer %s --explain %s",
                         profile_has_benchmarks(profile) ? "bench" : "run", profile->command);
    }
}

bool explain_print(const struct selection *selection, struct explain_options options,
                   const struct screen *screen, struct error *error)
{
    struct explanation explanation;
    bool is_made = explanation_make(&explanation, selection, options, error);
    if (is_made)
        print_explanation(&explanation, screen);
    explanation_clear(&explanation);
    return is_made;
}
