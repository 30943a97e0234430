#include "sim/run_warnings.h"

#include <inttypes.h>

#include "base/text.h"

/* Timing a few phases takes fewer than these. */
enum { LOOPING_CLOCK_READINGS = 20 };

static void warn_of_mishaps(const struct mishap mishaps[MISHAP_KIND_COUNT], warning_list *warnings)
{
    static const struct {
        enum warning_kind warning;
        const char *what, *advice;
    } kinds[] = {
        [MISHAP_CRASHED] = {WARNING_CHILD_CRASHED, "crashed", ""},
        [MISHAP_LEFT_WAITING] = {WARNING_LEFT_WAITING,
                                 "outlived the program, and had to be ended while waiting",
                                 " To count the rest, have the program wait."},
        [MISHAP_LEFT_RUNNING] = {WARNING_LEFT_RUNNING,
                                 "outlived the program, and had to be ended while running",
                                 " To count the rest, have the program wait."},
    };
    for (enum mishap_kind kind = 0; kind < MISHAP_KIND_COUNT; kind++) {
        const struct mishap *mishap = &mishaps[kind];
        if (mishap->count == 1)
            warnings_add(warnings, kinds[kind].warning, NULL, "A child %s: %s.%s", kinds[kind].what,
                         mishap->first, kinds[kind].advice);
        else if (mishap->count)
            warnings_add(warnings, kinds[kind].warning, NULL, "%s children %s. The first was %s.%s",
                         text_grouped(mishap->count).text, kinds[kind].what, mishap->first,
                         kinds[kind].advice);
    }
}

static void warn_of_firmware(const struct outcome *outcome, const char *ending, warning_list *warnings)
{
    const struct guessed_registers *guessed = &outcome->guessed_registers;
    if (outcome->ending == ENDED_AT_REST && outcome->idle_interrupts)
        warnings_add(warnings, WARNING_NEVER_EXITED, NULL,
                     "The firmware never exited: it %s. The handlers of %s more interrupts are counted. To "
                     "end sooner, use "
                     "--measure NAME --visits N; to go on, raise mcu.idle_interrupts.",
                     ending, text_grouped(outcome->idle_interrupts).text);
    else if (outcome->ending == ENDED_AT_REST)
        warnings_add(warnings, WARNING_NEVER_EXITED, NULL, "The firmware never exited: it %s.", ending);
    if (guessed->count)
        warnings_add(warnings, WARNING_UNDECLARED_REGISTER, NULL,
                     "The firmware read %s device register%s that the model does not declare, %s 0x%08" PRIx64
                     ". Such a register holds what was last written, or 0, and may send the code another way "
                     "than on the chip.",
                     text_grouped(guessed->count).text, guessed->count == 1 ? "" : "s",
                     guessed->count == 1 ? "at" : "the first at", guessed->first);
}

void warn_of_outcome(const struct outcome *outcome, const char *ending, warning_list *warnings)
{
    warn_of_firmware(outcome, ending, warnings);
    warn_of_mishaps(outcome->mishaps, warnings);
    for (size_t i = 0; i < outcome->limit_count; i++) {
        const struct limit_met *limit = &outcome->limits[i];
        bool loses_work =
            text_equal(limit->what, LIMIT_OF_CLONES) || text_equal(limit->what, LIMIT_OF_THREADS);
        warnings_add(warnings, loses_work ? WARNING_REFUSED_PROCESS : WARNING_REFUSED_CALL, NULL,
                     "Not supported: %s. The program was refused %s.", limit->what,
                     text_times(limit->count).text);
    }
    if (outcome->clock_readings >= LOOPING_CLOCK_READINGS)
        warnings_add(warnings, WARNING_CLOCK_LOOP, NULL,
                     "The program read the clock %s with no wait in between. If it runs for a fixed time, "
                     "slower code does fewer rounds in the same cycles: compare it per call or per visit.",
                     text_times(outcome->clock_readings).text);
    if (outcome->wrote_alias)
        warnings_add(
            warnings, WARNING_ALIAS_WRITTEN, NULL,
            "The program wrote a path under /cyclometer, its alias for a folder. For the real one, use "
            "--real-paths.");
}

void warn_of_contention(struct contention contention, warning_list *warnings)
{
    if (contention.address)
        warnings_add(warnings, WARNING_SHARED_LINES, NULL,
                     "Threads %u and %u kept writing the same cache line, at %#" PRIx64
                     ". That is free on one core, "
                     "and slow on several. To count it: --cores N",
                     contention.threads[0], contention.threads[1], contention.address);
}

/* A miss that went to memory might have been a hit with a longer warm-up. That is worth a word if, by the
 * cycles spent waiting or else by their number, such misses could be this much of the result. */
static bool warm_up_may_matter(const struct recorder *recorder, const struct model *model)
{
    enum { ONE_IN = 50 };
    const struct parameters *parameters = model_parameters(model);
    uint64_t misses = recorder_total(recorder, EVENT_L3_MISSES);
    uint64_t slots =
        MIN(misses * parameters->hierarchy.memory.latency * parameters->core.width,
            recorder_total(recorder, EVENT_STALL_MEMORY) + recorder_total(recorder, EVENT_STALL_FRONTEND));
    return slots ? slots * ONE_IN > recorder_total(recorder, EVENT_CYCLES)
                 : misses * ONE_IN > recorder_total(recorder, EVENT_L2_MISSES);
}

void warn_of_skipping(const struct feed *feed, const struct recorder *recorder, struct run_facts *facts)
{
    const struct coverage *coverage = &facts->coverage;
    bool all = coverage->warm_up == WARM_UP_ALL;
    warnings_add(
        &facts->warnings, WARNING_SKIPPED, NULL,
        "Only '%s' was measured, and %s instructions were skipped. Caches and predictors were warmed on "
        "%s%s before each visit.",
        coverage->measured, text_grouped(coverage->skipped).text, all ? "all" : "up to ",
        all ? " that came" : text_grouped(coverage->warm_up).text);
    if (feed->warm_up_was_short && !facts->cold && warm_up_may_matter(recorder, facts->model))
        warnings_add(
            &facts->warnings, WARNING_SHORT_WARM_UP, NULL,
            "Up to %s misses to memory might be hits after a longer warm-up. To be sure: --warm-up all",
            text_grouped(recorder_total(recorder, EVENT_L3_MISSES)).text);
}
