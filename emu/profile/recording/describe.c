/* Places in the guest, in words for a message. */
#include <inttypes.h>

#include "base/text.h"
#include "image/demangle.h"
#include "profile/recording/internal.h"

enum { MAX_FRAMES_SHOWN = 16 };

static char *describe(const char *function, struct source_line line, const struct image *image,
                      uint64_t address)
{
    if (function && line.file && line.number)
        return text_format("%s (%s:%u)", function, basename(line.file), line.number);
    if (function && image)
        return text_format("%s (%s+0x%" PRIx64 ")", function, image_facts(image)->name, address);
    if (image)
        return text_format("%s+0x%" PRIx64, image_facts(image)->name, address);
    return text_format("0x%" PRIx64, address);
}

char *recorder_describe_address(struct recorder *recorder, uint64_t address)
{
    const struct code_range *range = code_range_at(&recorder->code, address);
    if (!range)
        return describe(NULL, (struct source_line){0}, NULL, address);

    struct image *image = range->module->image;
    address -= range->bias;
    struct source_place place = source_locate(image_source(image), address);
    const struct symbol *symbol = symbols_find(image_symbols(image), address);
    char *outer_function = symbol && symbol->name ? demangle(symbol->name) : NULL;
    bool is_inlined = place.scope && place.scope->parent;
    char *text =
        describe(is_inlined ? place.scope->function->name : outer_function, place.line, image, address);
    free(outer_function);
    return text;
}

char *recorder_describe_function(struct recorder *recorder, uint64_t address)
{
    const struct code_range *range = code_range_at(&recorder->code, address);
    const struct symbol *symbol =
        range ? symbols_find(image_symbols(range->module->image), address - range->bias) : NULL;
    return symbol && symbol->name ? demangle(symbol->name)
                                  : describe(NULL, (struct source_line){0}, NULL, address);
}

char *recorder_describe_running(struct recorder *recorder)
{
    const struct instruction_info *info =
        recorder->thread ? recorder->thread->tracker.departure.info : recorder->last_info;
    return text_copy(info ? info->scope->outer_function->name : "");
}

/* Prints a line for the instruction's function, and one for each that it is inlined into. */
static void print_place(FILE *out, const struct instruction_info *info)
{
    struct source_line line = info->line;
    for (const struct scope *scope = info->scope; scope; line = scope->call, scope = scope->parent) {
        bool has_name =
            scope->parent || (scope->outer_function->symbol && scope->outer_function->symbol->name);
        char *text =
            describe(has_name ? scope->function->name : NULL, line, info->module->image, info->address);
        fprintf(out, "\n  %s", text);
        free(text);
    }
}

static void print_stack(FILE *out, const struct call_tracker *tracker)
{
    const struct instruction_info *info = tracker->departure.info;
    size_t left = tracker->stack->frames.count;
    for (size_t shown = 0; info && left && shown < MAX_FRAMES_SHOWN; shown++) {
        print_place(out, info);
        info = tracker->stack->frames.items[--left].call->info;
    }
    if (info && left)
        fprintf(out, "\n  and %s more", text_grouped(left).text);
}

char *recorder_describe_stacks(struct recorder *recorder)
{
    char *text;
    size_t size;
    FILE *out = open_memstream(&text, &size);
    const char *separator = "";
    array_each(thread, &recorder->threads) {
        uint32_t process = recorder_process_of(recorder, (*thread)->number);
        fprintf(out, "%sthread %u", separator, (*thread)->number);
        if (recorder->processes.count > 1)
            fprintf(out, ", of process %u (%s)", process, recorder->processes.items[process - 1].command);
        fputc(':', out);
        print_stack(out, &(*thread)->tracker);
        separator = "\n";
    }
    fclose(out);
    return text;
}
