#include "report/summary.h"

#include <inttypes.h>

#include "base/text.h"
#include "report/report.h"
#include "report/share.h"

enum {
    INDENT = 2,
    PLAIN_WIDTH = 80,
    MOST_FUNCTIONS = 8,
    MOST_REGIONS = 8,
    MOST_PROCESSES = 5,
    MOST_STACKS = 16,
    BAR_WIDTH = 30
};

struct summary {
    struct profile *profile;
    struct screen screen;
    bool is_timed, has_cores;
    struct figures total;
    struct answer functions, regions, processes;
};

static void print_section(const struct summary *summary, struct table *table)
{
    table->indent = INDENT;
    screen_newline(&summary->screen);
    table_print(table, &summary->screen);
    table_clear(table);
}

static void print_heading(const struct summary *summary)
{
    const struct profile *profile = summary->profile;
    struct table table = {0};
    table_column(&table, "", COLUMN_TEXT);
    table_cell(&table, STYLE_STRONG, "Cyclometer on %s: %s", profile->cpu, profile->command);
    screen_newline(&summary->screen);
    table_print(&table, &summary->screen);
    table_clear(&table);
}

static void add_total(struct table *table, uint64_t count, const char *what)
{
    table_cell(table, STYLE_STRONG, "%s", text_grouped(count).text);
    table_cell(table, STYLE_PLAIN, "%s", what);
}

static void add_duration(struct table *table, double cycles, uint64_t frequency)
{
    static const char *const units[] = {"s", "ms", "µs", "ns"};
    double time = frequency ? cycles / (double)frequency : 0;
    size_t unit = 0;
    for (; time < 1 && unit + 1 < COUNT_OF(units); unit++)
        time *= 1000;
    bool is_slow = frequency < 1000000000;
    table_cell(table, STYLE_FAINT, "%.*f %s at %.3g %s", time < 100 ? 2 : 0, time, units[unit],
               (double)frequency / (is_slow ? 1e6 : 1e9), is_slow ? "MHz" : "GHz");
}

static void add_times_of_cores(struct table *table, const struct summary *summary)
{
    const struct profile *profile = summary->profile;
    uint64_t cycles = figure_whole(&summary->total, EVENT_CYCLES),
             available = MAX(profile->elapsed * profile->cores.count, cycles);
    add_total(table, profile->elapsed, "elapsed cycles");
    add_duration(table, (double)profile->elapsed, profile->frequency);
    add_total(table, cycles, "cycles");
    table_cell(table, STYLE_FAINT, "%.2f of %zu cores busy", share_of(cycles, profile->elapsed),
               profile->cores.count);
    add_total(table, profile->spin_slots / profile->width, "spinning");
    table_cell(table, STYLE_FAINT, "%s of those",
               share_percent(share_of(profile->spin_slots, profile->total.of[EVENT_CYCLES])).text);
    add_total(table, available - cycles, "idle");
    table_cell(table, STYLE_FAINT, "%s of the cores' time",
               share_percent(share_of(available - cycles, available)).text);
}

/* Cores that never ran share a row. */
static void print_cores(const struct summary *summary)
{
    const struct profile *profile = summary->profile;
    struct table table = {0};
    table_column(&table, "core", COLUMN_TEXT);
    table_column(&table, "instructions", COLUMN_NUMBER);
    if (summary->is_timed) {
        table_column(&table, "busy", COLUMN_NUMBER);
        table_column(&table, "", COLUMN_OPTIONAL);
    }
    size_t unused = 0;
    array_each(core, &profile->cores) {
        double busy = MIN(share_of(core->slots / profile->width, profile->elapsed), 1);
        unused += !core->instructions;
        if (!core->instructions)
            continue;
        table_cell(&table, STYLE_PLAIN, "%td", core - profile->cores.items);
        table_cell(&table, STYLE_PLAIN, "%s", text_grouped(core->instructions).text);
        if (summary->is_timed) {
            table_cell(&table, STYLE_PLAIN, "%s", share_percent(busy).text);
            table_cell(&table, STYLE_ACCENT, "%s", share_bar(busy, BAR_WIDTH).text);
        }
    }
    if (unused)
        table_cell(&table, STYLE_FAINT, "%zu unused", unused);
    table_end_row(&table);
    print_section(summary, &table);
}

static void print_totals(const struct summary *summary)
{
    const uint64_t *count = summary->profile->total.of;
    uint64_t instructions = count[EVENT_INSTRUCTIONS];
    uint64_t l1d_misses = tally_l1d_misses(&summary->profile->total);

    struct table table = {0};
    table_column(&table, "", COLUMN_NUMBER);
    table_column(&table, "", COLUMN_TEXT);
    table_column(&table, "", COLUMN_OPTIONAL);
    if (summary->is_timed && summary->has_cores) {
        add_times_of_cores(&table, summary);
    } else if (summary->is_timed) {
        add_total(&table, figure_whole(&summary->total, EVENT_CYCLES), "cycles");
        add_duration(&table, figure_value(&summary->total, EVENT_CYCLES), summary->profile->frequency);
    }
    if (count[EVENT_WAIT_CYCLES]) {
        add_total(&table, count[EVENT_WAIT_CYCLES], "wait cycles");
        add_duration(&table, (double)count[EVENT_WAIT_CYCLES], summary->profile->frequency);
    }
    add_total(&table, instructions, "instructions");
    if (summary->is_timed)
        table_cell(&table, STYLE_FAINT, "%.2f a cycle",
                   share_of(instructions, count[EVENT_CYCLES]) * summary->profile->width);
    table_end_row(&table);
    add_total(&table, count[EVENT_MISPREDICTS], "mispredicts");
    table_cell(&table, STYLE_FAINT, "%s of branches",
               share_percent(share_of(count[EVENT_MISPREDICTS], count[EVENT_BRANCHES])).text);
    add_total(&table, l1d_misses, "L1D misses");
    table_cell(&table, STYLE_FAINT, "%s of loads and stores",
               share_percent(share_of(l1d_misses, tally_accesses(&summary->profile->total))).text);
    if (main_miss_of(summary->profile->events) == EVENT_L2_MISSES) {
        add_total(&table, count[EVENT_L2_MISSES], "L2 misses");
        table_cell(&table, STYLE_FAINT, "%s went on to memory", text_grouped(count[EVENT_L3_MISSES]).text);
    } else {
        add_total(&table, count[EVENT_L1I_MISSES], "L1I misses");
        table_end_row(&table);
    }
    if (summary->has_cores) {
        add_total(&table, count[EVENT_COHERENCE_MISSES], "coherence misses");
        table_cell(&table, STYLE_FAINT, "%s",
                   count[EVENT_COHERENCE_MISSES] ? "see: report --by sharing" : "");
    }
    if (count[EVENT_PAGE_FAULTS]) {
        add_total(&table, count[EVENT_PAGE_FAULTS], "page faults");
        table_cell(&table, STYLE_FAINT, "and %s system calls", text_grouped(count[EVENT_SYSCALLS]).text);
    }
    print_section(summary, &table);
}

static const char *cause_name(enum event cause)
{
    const char *name = event_name(cause);
    return text_starts_with(name, "stall_") ? name + strlen("stall_") : name;
}

static void print_causes(const struct summary *summary)
{
    struct table table = {0};
    table_column(&table, "cause", COLUMN_TEXT);
    table_column(&table, "cycles", COLUMN_NUMBER);
    table_column(&table, "share", COLUMN_NUMBER);
    table_column(&table, "", COLUMN_OPTIONAL);

    struct tally left = summary->profile->total;
    for (enum event cause; left.of[cause = tally_main_cause(&left)]; left.of[cause] = 0) {
        double share = share_of(left.of[cause], left.of[EVENT_CYCLES]);
        table_cell(&table, STYLE_PLAIN, "%s", event_name(cause));
        table_cell(&table, STYLE_PLAIN, "%s", text_grouped(figure_whole(&summary->total, cause)).text);
        table_cell(&table, STYLE_PLAIN, "%s", share_percent(share).text);
        table_cell(&table, cause == EVENT_RETIRING ? STYLE_GOOD : STYLE_ACCENT, "%s",
                   share_bar(share, BAR_WIDTH).text);
    }
    print_section(summary, &table);
}

static void print_rows(const struct summary *summary, const struct answer *answer, enum grouping by,
                       size_t most)
{
    if (!answer->rows.count)
        return;
    enum event event = main_event_of(answer->events);
    struct table table = {0};
    table_column(&table, grouping_name(by), COLUMN_TEXT);
    table_column(&table, event_name(event), COLUMN_NUMBER);
    table_column(&table, "share", COLUMN_NUMBER);
    enum event second = summary->has_cores && answer->events & EVENT_BIT(EVENT_ELAPSED_CYCLES)
                            ? EVENT_ELAPSED_CYCLES
                            : main_miss_of(answer->events);
    table_column(&table, event_name(second), COLUMN_NUMBER);
    if (by != BY_PROCESS)
        table_column(&table, by == BY_REGION ? "visits" : "calls", COLUMN_NUMBER | COLUMN_OPTIONAL);
    if (summary->is_timed)
        table_column(&table, "mostly", COLUMN_OPTIONAL);

    size_t shown = 0;
    for (; shown < MIN(answer->rows.count, most) && !answer->rows.items[shown].is_rest; shown++) {
        const struct row *row = &answer->rows.items[shown];
        double share = share_of(row->tally.of[event], answer->total.of[event]);
        report_add_name(&table, STYLE_PLAIN, "", row->name, row);
        table_cell(&table, STYLE_PLAIN, "%s", text_grouped(figure_whole(&row->figures, event)).text);
        table_cell(&table, share_style(share), "%s", share_percent(share).text);
        table_cell(&table, STYLE_PLAIN, "%s", text_grouped(row->tally.of[second]).text);
        if (by != BY_PROCESS)
            table_cell(&table, STYLE_PLAIN, "%s", row->calls ? text_grouped(row->calls).text : "");
        if (summary->is_timed)
            table_cell(&table, STYLE_PLAIN, "%s", share > 0 ? cause_name(tally_main_cause(&row->tally)) : "");
    }
    size_t all = answer->rows.count + (answer->hidden ? answer->hidden - 1 : 0);
    if (all > shown) {
        table_cell(&table, STYLE_FAINT, "and %s more", text_grouped(all - shown).text);
        table_end_row(&table);
    }
    print_section(summary, &table);
}

static void print_stacks(const struct summary *summary)
{
    const stack_depth_list *stacks = &summary->profile->stacks;
    struct table table = {0};
    table_column(&table, "stack", COLUMN_TEXT);
    table_column(&table, "bytes", COLUMN_NUMBER);
    table_column(&table, "below", COLUMN_OPTIONAL);
    for (size_t i = 0; i < MIN(stacks->count, (size_t)MOST_STACKS); i++) {
        table_cell(&table, STYLE_PLAIN, "%s", stacks->items[i].name);
        table_cell(&table, STYLE_PLAIN, "%s", text_grouped(stacks->items[i].bytes).text);
        table_cell(&table, STYLE_FAINT, "0x%08" PRIx64, stacks->items[i].top);
    }
    if (stacks->count > MOST_STACKS)
        table_cell(&table, STYLE_FAINT, "and %s more", text_grouped(stacks->count - MOST_STACKS).text);
    table_end_row(&table);
    print_section(summary, &table);
}

static void print_caveats(const struct summary *summary)
{
    const struct profile *profile = summary->profile;
    const struct screen *screen = &summary->screen;
    screen_newline(screen);
    if (!profile->complete)
        screen_paragraph(screen, STYLE_HOT, "  The profile is incomplete: %s.", profile->ending);
    array_each(warning, &summary->functions.warnings) {
        char *text = warning_describe(warning);
        screen_paragraph(screen, STYLE_WARM, "  %s", text);
        free(text);
    }
    if (!summary->is_timed) {
        screen_paragraph(screen, STYLE_FAINT, "  The run was untimed, so it has no cycles.");
        return;
    }
    double guessed = share_of(profile->guessed_instructions, profile->total.of[EVENT_INSTRUCTIONS]);
    if (guessed > 0 && 100 * guessed < NOTABLE_PERCENT_GUESSED)
        screen_paragraph(screen, STYLE_FAINT,
                         "  %s of the instructions had no entry in the model, and got a default cost.",
                         share_percent(guessed).text);
    screen_paragraph(screen, STYLE_FAINT, "  Model %s: %s%s", profile->cpu, profile->accuracy,
                     summary->has_cores ? " Sharing between cores was checked only on two cores of a Zen 3."
                                        : "");
}

static void print_next_steps(const struct summary *summary)
{
    screen_paragraph(&summary->screen, STYLE_PLAIN, "  Saved. To see the hot lines: cyclometer annotate %s",
                     summary->profile->path);
}

bool summary_print(FILE *out, struct profile *profile, struct error *error)
{
    struct summary summary = {.profile = profile, .screen = screen_of(out)};
    if (!summary.screen.width)
        summary.screen.width = PLAIN_WIDTH;
    summary.is_timed = summary.profile->events & TIME_EVENTS;
    summary.has_cores = profile->cores.count > 1;
    summary.total = figures_of(&summary.profile->total, summary.profile->width);

    const struct query functions = {.own_lines = true, .by = BY_FUNCTION, .threshold = 0.5},
                       regions = {.by = BY_REGION}, processes = {.by = BY_PROCESS};
    bool answered = query_run(summary.profile, &functions, &summary.functions, error) == QUERY_ANSWERED &&
                    query_run(summary.profile, &regions, &summary.regions, error) == QUERY_ANSWERED &&
                    (profile->processes.count == 1 ||
                     query_run(profile, &processes, &summary.processes, error) == QUERY_ANSWERED);
    if (answered) {
        print_heading(&summary);
        print_totals(&summary);
        if (summary.has_cores)
            print_cores(&summary);
        if (summary.is_timed)
            print_causes(&summary);
        print_rows(&summary, &summary.functions, BY_FUNCTION, MOST_FUNCTIONS);
        print_rows(&summary, &summary.regions, BY_REGION, MOST_REGIONS);
        print_rows(&summary, &summary.processes, BY_PROCESS, MOST_PROCESSES);
        if (profile->stacks.count)
            print_stacks(&summary);
        print_caveats(&summary);
        print_next_steps(&summary);
    }
    answer_clear(&summary.functions);
    answer_clear(&summary.regions);
    answer_clear(&summary.processes);
    return answered;
}
