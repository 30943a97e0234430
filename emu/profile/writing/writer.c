/* The tables of the run, its events and its regions. The write_*.c files have the rest. */
#include "profile/writer.h"

#include "base/text.h"
#include "isa/isa.h"
#include "profile/format.h"
#include "profile/recording/data_recorder.h"
#include "profile/writing/internal.h"

static void print_quoted(FILE *out, const char *word)
{
    static const char plain[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+=/.,:@%";
    if (word[0] && !word[strspn(word, plain)]) {
        fputs(word, out);
        return;
    }
    fputc('\'', out);
    for (; *word; word++)
        *word == '\'' ? fputs("'\\''", out) : fputc(*word, out);
    fputc('\'', out);
}

static char *quote_command(char *const *words)
{
    char *text;
    size_t size;
    FILE *out = open_memstream(&text, &size);
    for (char *const *word = words; *word; word++) {
        fputs(word == words ? "" : " ", out);
        print_quoted(out, *word);
    }
    fclose(out);
    return text;
}

static void put_elapsed(const struct writer *writer, struct inserter *row, uint64_t slots)
{
    unsigned width = writer->recorder->options.width;
    if (writer->recorder->options.events & TIME_EVENTS)
        put_number(row, (slots + width / 2) / width);
    else
        put_null(row);
}

static void write_run(struct writer *writer, const struct run_facts *facts)
{
    struct inserter *row = database_inserter(writer->database, "run");
    char *command = quote_command(facts->command);
    put_text(row, CYCLOMETER_VERSION);
    put_number(row, COUNTING_RULES);
    put_number(row, facts->cold);
    put_text(row, command);
    put_text(row, isa_name(writer->recorder->options.isa));
    put_text(row, model_name(facts->model));
    put_text(row, model_accuracy(facts->model));
    put_text(row, model_digest(facts->model));
    put_text(row, model_text(facts->model));
    put_number(row, model_parameters(facts->model)->core.width);
    put_number(row, model_identity(facts->model).frequency);
    put_number(row, facts->complete);
    put_text(row, facts->ending);
    put_number(row, facts->exit_status);
    put_number(row, writer->guessed_instructions);
    const struct coverage *coverage = &facts->coverage;
    put_text(row, coverage->measured);
    put_nonzero(row, coverage->visits);
    if (coverage->measured && coverage->warm_up != WARM_UP_ALL)
        put_number(row, coverage->warm_up);
    else
        put_null(row);
    put_number(row, coverage->skipped);
    put_number(row, writer->recorder->options.cores);
    put_elapsed(writer, row, writer->recorder->clock.elapsed);
    put_number(row, writer->spinning.slots);
    free(command);
}

static void write_events(struct writer *writer)
{
    struct inserter *row = database_inserter(writer->database, "event");
    events_each(event, writer->recorder->options.events) {
        put_number(row, event + 1);
        put_text(row, event_name(event));
        put_text(row, event_meaning(event));
        put_number(row, event_is_time(event));
    }
}

struct source_line line_of_region(const struct region *region)
{
    if (!region->image)
        return (struct source_line){0};
    return source_locate(image_source(region->image), region->address).line;
}

static void put_extreme(struct inserter *row, const struct region *region, const char *extreme,
                        const struct counts *counts)
{
    put_number(row, region->id);
    put_text(row, extreme);
    put_counts(row, counts);
}

static void write_regions(struct writer *writer)
{
    struct inserter *row = database_inserter(writer->database, "region");
    struct inserter *extremes = database_inserter(writer->database, "region_extreme");
    array_each(each, &writer->recorder->regions.all) {
        struct region *region = *each;
        put_number(row, region->id);
        put_text(row, region->name);
        put_line(writer, row, line_of_region(region));
        put_number(row, region->visits);
        put_number(row, region->unended);
        put_number(row, region->unbegun);
        put_number(row, region->skipped);
        region->is_benchmark ? put_number(row, region->iterations) : put_nonzero(row, 0);
        put_elapsed(writer, row, occupancy_finish(&region->open));
        put_elapsed(writer, row, region->least_elapsed);
        put_elapsed(writer, row, region->most_elapsed);
        put_elapsed(writer, row, region->sum_elapsed);
        if (region->visits) {
            put_extreme(extremes, region, "least", &region->least);
            put_extreme(extremes, region, "most", &region->most);
        }
    }
}

static void write_processes(struct writer *writer)
{
    struct inserter *row = database_inserter(writer->database, "process");
    array_each(process, &writer->recorder->processes) {
        put_number(row, process - writer->recorder->processes.items + 1);
        put_nonzero(row, process->parent);
        put_text(row, process->command);
    }
}

static void write_stacks(struct writer *writer, const stack_depth_list *stacks)
{
    struct inserter *row = database_inserter(writer->database, "stack");
    array_each(stack, stacks) {
        put_null(row);
        put_text(row, stack->name);
        put_number(row, stack->top);
        put_number(row, stack->bytes);
    }
}

static void put_membership(struct inserter *row, const struct region *region, const struct context *context)
{
    put_number(row, region->id);
    put_number(row, context->id);
}

static void write_contexts(struct writer *writer)
{
    const struct regions *regions = &writer->recorder->regions;
    struct inserter *row = database_inserter(writer->database, "context");
    struct inserter *memberships = database_inserter(writer->database, "context_region");
    struct inserter *elsewhere = database_inserter(writer->database, "context_meanwhile");
    array_each(each, &regions->contexts) {
        const struct context *context = *each, *own = context;
        for (; own->is_meanwhile; own = own->parent)
            put_membership(elsewhere, own->region, context);
        const struct region *dump = regions_dump_of(regions, context);
        const struct region *innermost = own->region ? own->region : dump;
        put_number(row, context->id);
        put_number(row, context->thread);
        put_nonzero(row, context->thread == POOLED_THREAD
                             ? 0
                             : recorder_process_of(writer->recorder, context->thread));
        put_nonzero(row, innermost ? innermost->id : 0);
        put_counts(row, &context->counts);

        for (const struct context *outer = own; outer->region; outer = outer->parent)
            if (outer->region != dump)
                put_membership(memberships, outer->region, context);
        if (dump)
            put_membership(memberships, dump, context);
    }
}

static void put_meanwhile(struct inserter *row, uint32_t function, uint32_t region,
                          const struct counts *counts)
{
    if (!counts || !(counts->of[EVENT_INSTRUCTIONS] || counts->of[EVENT_WAIT_CYCLES]))
        return;
    put_nonzero(row, function);
    put_nonzero(row, region);
    put_counts(row, counts);
}

static void write_meanwhile(struct writer *writer, bool with_functions)
{
    struct recorder *recorder = writer->recorder;
    struct inserter *row = database_inserter(writer->database, "meanwhile");
    array_each(region, &recorder->regions.all)
        put_meanwhile(row, 0, (*region)->id, &(*region)->meanwhile);
    if (with_functions && recorder->most_threads > 1)
        array_each(function, &recorder->code.functions)
            put_meanwhile(row, (*function)->id, 0, family_of(&recorder->families, *function)->meanwhile);
}

bool profile_write(struct recorder *recorder, const struct run_facts *facts, const struct draft *draft,
                   struct error *error)
{
    recorder_finish(recorder);

    order_instructions(recorder);

    struct writer writer = {.recorder = recorder,
                            .database = database_create(draft->path, recorder->options.events),
                            .spinning = recorder_find_spinning(recorder)};

    write_warnings(&writer, facts);
    write_events(&writer);
    if (!facts->totals_only) {
        write_code(&writer);
        write_costs(&writer);
        write_series(&writer);
        if (recorder->options.events & TIME_EVENTS)
            write_slices(&writer);
        if (recorder_follows_objects(recorder))
            write_objects(&writer);
        if (recorder->data)
            write_data(&writer);
        if (recorder->sharing)
            write_sharing(&writer);
    }
    if (recorder->options.events & EVENT_BIT(EVENT_COHERENCE_MISSES))
        write_cores(&writer);
    write_regions(&writer);
    write_processes(&writer);
    write_stacks(&writer, &facts->stacks);
    write_contexts(&writer);
    write_meanwhile(&writer, !facts->totals_only);
    write_run(&writer, facts);
    write_files(&writer);

    names_clear(&writer.paths);
    free(writer.files.items);
    map_clear(&writer.file_of);
    return database_close(writer.database, draft->final_path, error);
}
