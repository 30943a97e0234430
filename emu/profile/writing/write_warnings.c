/* The table of warnings: those that the simulator gives, and those that follow from what was recorded. */
#include "base/text.h"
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
    if (!region->visits && !region->unbegun && !region->skipped)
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
                     "The run had %s threads. Thread %d stands for itself and all later ones.",
                     text_grouped(recorder->most_threads).text, MAX_THREADS_APART);
    if (recorder->stacks.paths.other)
        warnings_add(list, WARNING_TOO_MANY_PATHS, NULL,
                     "The run had over %s call paths. Later ones are cut short at '[other paths]', "
                     "so inclusive costs may be too low. All other counts are exact.",
                     text_grouped(MAX_PATHS).text);
}

static void put_warnings(struct inserter *row, const warning_list *list)
{
    array_each(warning, list) {
        put_null(row);
        put_text(row, warning->text);
        put_text(row, warning_name(warning->kind));
        put_text(row, warning->region);
    }
}

void write_warnings(struct writer *writer, const warning_list *given)
{
    const struct recorder *recorder = writer->recorder;
    warning_list own = {0};
    array_each(module, &recorder->code.modules)
        warn_of_module(&own, *module);
    array_each(region, &recorder->regions.all)
        warn_of_region(&own, *region);
    warn_of_limits(&own, recorder);

    struct inserter *row = database_inserter(writer->database, "note");
    put_warnings(row, given);
    put_warnings(row, &own);
    warnings_clear(&own);
}
