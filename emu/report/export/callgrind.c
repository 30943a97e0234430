/* Callgrind's format, for KCachegrind and callgrind_annotate: instructions, lines and calls.
 * As in Callgrind's own files, inlined code belongs to the function that holds it. */
#include <inttypes.h>

#include "base/names.h"
#include "report/export/export.h"
#include "report/listing.h"
#include "report/printable.h"

enum name_kind { OBJECTS, FILES, FUNCTIONS, NAME_KINDS };

struct writer {
    const struct export *export;
    struct names written[NAME_KINDS];
    struct tally so_far;
};

static void write_text(const struct writer *writer, const char *before, const char *text)
{
    char *visible = printable(text);
    fprintf(writer->export->out, "%s%s\n", before, visible);
    free(visible);
}

/* A name is spelled out once, and after that goes by its number. */
static void write_name(struct writer *writer, const char *key, enum name_kind kind, const char *name)
{
    size_t known = writer->written[kind].all.count;
    uint32_t number = names_intern(&writer->written[kind], name)->number;
    fprintf(writer->export->out, "%s=(%" PRIu32 ")", key, number + 1);
    write_text(writer, number < known ? "" : " ", number < known ? "" : name);
}

static const char *file_path(const struct profile_file *file)
{
    return file ? file->path : "???";
}

static void write_object(struct writer *writer, const char *key, const struct profile_module *module)
{
    write_name(writer, key, OBJECTS, module ? export_module_path(module).text : "???");
}

static void write_counts(const struct writer *writer, struct tally *so_far, const struct tally *tally)
{
    const struct export *export = writer->export;
    struct tally whole = tally_whole_part(so_far, tally, export->selection->profile->width);
    array_each(event, &export->events)
        fprintf(export->out, " %" PRIu64, whole.of[*event]);
    fputc('\n', export->out);
}

static void write_position(const struct writer *writer, uint64_t address, const struct profile_line *line)
{
    fprintf(writer->export->out, "0x%" PRIx64 " %u", address, line->number);
}

static void write_call(struct writer *writer, const struct profile_instruction *site,
                       const struct listed_call *call)
{
    const struct profile_function *callee = call->callee;
    write_object(writer, "cob", callee->module);
    write_name(writer, "cfi", FILES, file_path(callee->line.file));
    write_name(writer, "cfn", FUNCTIONS, callee->name);

    /* A call that began before the region has no count in it, and readers take that for no call. */
    fprintf(writer->export->out, "calls=%" PRIu64 " ", MAX(call->count, 1));
    write_position(writer, callee->address, &callee->line);
    fputc('\n', writer->export->out);
    write_position(writer, site->address, &site->line);
    write_counts(writer, &(struct tally){0}, &call->tally);
}

static void write_function(struct writer *writer, const struct listing *listing)
{
    const struct profile_function *outer_function = listing->outer_function;
    const struct profile_file *file = outer_function->line.file;
    fputc('\n', writer->export->out);
    write_object(writer, "ob", outer_function->module);
    write_name(writer, "fl", FILES, file_path(file));
    write_name(writer, "fn", FUNCTIONS, outer_function->name);

    array_each(listed, &listing->code) {
        const struct profile_instruction *instruction = listed->instruction;
        if (instruction->line.file != file) {
            file = instruction->line.file;
            write_name(writer, file == outer_function->line.file ? "fe" : "fi", FILES, file_path(file));
        }
        write_position(writer, instruction->address, &instruction->line);
        write_counts(writer, &writer->so_far, &listed->tally);
        array_each(call, &listed->calls)
            write_call(writer, instruction, call);
    }
}

static void write_header(const struct writer *writer)
{
    const struct export *export = writer->export;
    const struct profile *profile = export->selection->profile;
    fputs("# callgrind format\nversion: 1\n", export->out);
    write_text(writer, "creator: cyclometer ", profile->version);
    write_text(writer, "cmd: ", profile->command);
    write_text(writer, "desc: CPU: ", profile->cpu);
    if (!profile->complete)
        write_text(writer, "desc: Incomplete: ", profile->ending);
    array_each(warning, &export->selection->warnings) {
        char *text = warning_describe(warning);
        write_text(writer, "desc: Warning: ", text);
        free(text);
    }
    fputs("positions: instr line\n", export->out);
    array_each(event, &export->events)
        fprintf(export->out, "event: %s : %s\n", event_name(*event), event_meaning(*event));
    fputs("events:", export->out);
    array_each(event, &export->events)
        fprintf(export->out, " %s", event_name(*event));
    fputs("\nsummary:", export->out);
    write_counts(writer, &(struct tally){0}, &export->selection->total);
}

bool export_callgrind(const struct export *export, struct error *error)
{
    struct writer writer = {.export = export};
    struct listings listings;
    bool sound = listings_read(&listings, export->selection, error);
    if (sound) {
        write_header(&writer);
        array_each(listing, &listings.all)
            write_function(&writer, listing);
        fputs("\ntotals:", export->out);
        write_counts(&writer, &(struct tally){0}, &writer.so_far);
    }
    listings_clear(&listings);
    for (enum name_kind kind = 0; kind < NAME_KINDS; kind++)
        names_clear(&writer.written[kind]);
    return sound;
}
