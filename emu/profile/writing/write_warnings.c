/* The table of warnings: those that the simulator gives, and those that follow from what was recorded. */
#include "base/text.h"
#include "profile/format.h"
#include "profile/writing/internal.h"

static void warn_of_region(warning_list *list, const struct region *region)
{
    struct source_line line = line_of_region(region);
    char *name = line.file ? text_format("'%s' (%s:%u)", region->name, basename(line.file), line.number)
                           : text_format("'%s'", region->name);
    if (region->unended)
        warnings_add(list, WARNING_REGION_UNENDED, region->name,
                     "Region %s was begun and not ended %s, so it ran on to its thread's end.", name,
                     text_times(region->unended).text);
    if (region->unbegun)
        warnings_add(list, WARNING_REGION_UNBEGUN, region->name,
                     "Region %s was ended %s when it was not open on that thread.", name,
                     text_times(region->unbegun).text);
    if (region->cut_short)
        warnings_add(list, WARNING_REGION_CUT_SHORT, region->name,
                     "Region %s went on past what was measured %s, so it has only part of its cost.", name,
                     text_times(region->cut_short).text);
    if (region->skipped && region->visits)
        warnings_add(list, WARNING_REGION_SKIPPED, region->name,
                     "Region %s also began %s outside what was measured, which is not counted.", name,
                     text_times(region->skipped).text);
    if (!region->visits && !region->unbegun && !region->skipped && !region->is_benchmark)
        warnings_add(list, WARNING_REGION_UNREACHED, region->name, "Region %s was never reached.", name);
    free(name);
}

static void warn_of_module(warning_list *list, const struct module *module)
{
    bool ran = module->image && module->functions.count;
    const char *problem = ran ? source_problem(image_source(module->image)) : NULL;
    if (problem)
        warnings_add(
            list, WARNING_DEBUG_INFO, NULL,
            "Debug information of %s could not be read: %s. Lines or inlined functions will be missing.",
            image_facts(module->image)->name, problem);
}

static void warn_of_limits(warning_list *list, const struct recorder *recorder)
{
    if (recorder->too_many_epochs)
        warnings_add(list, WARNING_TOO_MANY_DUMPS, NULL,
                     "Only the first %s of Callgrind's requests to zero or dump made regions.",
                     text_grouped(MAX_EPOCHS).text);
    if (recorder->most_threads > MAX_THREADS_APART)
        warnings_add(list, WARNING_TOO_MANY_THREADS, NULL,
                     "The run had %s threads. Thread %d, and its process, stand for all later ones too.",
                     text_grouped(recorder->most_threads).text, MAX_THREADS_APART);
    if (recorder->has_pooled_threads)
        warnings_add(list, WARNING_POOLED_THREADS, NULL,
                     "Many threads ran much code, so those from thread %d on share a row when a function is "
                     "split by thread or process. All other counts are exact.",
                     FIRST_POOLED_THREAD);
    if (recorder->stacks.paths.other)
        warnings_add(list, WARNING_TOO_MANY_PATHS, NULL,
                     "The run had over %s call paths. Trees and the parts of an inclusive cost have the "
                     "later ones under '" OTHER_PATHS "'. Each function's own and inclusive cost is exact.",
                     text_grouped(MAX_PATHS).text);
}

static void warn_of_merging(warning_list *list, const struct code *code, bool with_functions)
{
    size_t count = 0;
    char *first = NULL;
    array_each(function, &code->functions) {
        if (!(*function)->ran_unidentified)
            continue;
        char *names = symbol_describe_shared((*function)->symbol);
        bool is_in_program = image_facts((*function)->module->image)->is_program;
        if (with_functions)
            warnings_add(list, warning_of_merging(is_in_program), NULL,
                         "The compiler or linker merged %s, so the figure has calls to any of them. Build "
                         "with -g, or with -fno-ipa-icf and without --icf.",
                         names)
                ->function = (*function)->id;
        if (is_in_program && count++ == 0)
            first = text_copy(names);
        free(names);
    }
    if (count)
        warnings_add(
            list, WARNING_SHARED_CODE, NULL,
            "Functions with the same code were merged, and share a row under one of their names: %s%s%s.",
            first, count > 1 ? "; groups in all: " : "", count > 1 ? text_grouped(count).text : "");
    free(first);
}

/* On one core, a thread that spins keeps the one that it waits for from running. */
static void warn_of_spinning(warning_list *list, const struct recorder *recorder,
                             const struct spinning *spinning)
{
    enum { NOTABLE_PERCENT = 5, LEAST_INSTRUCTIONS = 50000 }; /* half a time slice */
    bool is_timed = recorder->options.events & TIME_EVENTS;
    double percent = 100 * (double)(is_timed ? spinning->slots : spinning->instructions) /
                     (double)MAX(recorder_total(recorder, is_timed ? EVENT_CYCLES : EVENT_INSTRUCTIONS), 1);
    if (recorder->options.cores == 1 && percent >= NOTABLE_PERCENT &&
        spinning->instructions >= LEAST_INSTRUCTIONS)
        warnings_add(
            list, WARNING_SPINNING, NULL,
            "Threads spun for %.0f%% of the %s, most in %s. On one core, a spin lasts to the end of a time "
            "slice. For its real length: --cores N",
            percent, is_timed ? "cycles" : "instructions", spinning->worst->scope->outer_function->name);
}

static void put_warnings(struct inserter *row, const warning_list *list)
{
    array_each(warning, list) {
        put_null(row);
        put_text(row, warning->text);
        put_text(row, warning_name(warning->kind));
        put_text(row, warning->region);
        put_nonzero(row, warning->function);
    }
}

void write_warnings(struct writer *writer, const struct run_facts *facts)
{
    const struct recorder *recorder = writer->recorder;
    warning_list own = {0};
    array_each(module, &recorder->code.modules)
        warn_of_module(&own, *module);
    array_each(region, &recorder->regions.all)
        warn_of_region(&own, *region);
    warn_of_merging(&own, &recorder->code, !facts->totals_only);
    warn_of_limits(&own, recorder);
    warn_of_spinning(&own, recorder, &writer->spinning);

    struct inserter *row = database_inserter(writer->database, "note");
    put_warnings(row, &facts->warnings);
    put_warnings(row, &own);
    warnings_clear(&own);
}
