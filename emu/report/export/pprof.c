/* pprof's format: a gzipped protocol buffer, as profile.proto defines it. A sample is a call path, and
 * a location is a function. */
#define ZLIB_CONST
#include <zlib.h>

#include "base/names.h"
#include "base/text.h"
#include "profile/reading/call_tree.h"
#include "report/export/export.h"
#include "report/printable.h"

/* Field numbers, by message */
enum { PPROF_SAMPLE_TYPE = 1, PPROF_SAMPLE, PPROF_MAPPING, PPROF_LOCATION, PPROF_FUNCTION, PPROF_STRING };
enum { PPROF_COMMENT = 13, PPROF_DEFAULT_SAMPLE_TYPE };
enum { TYPE_NAME = 1, TYPE_UNIT };
enum { SAMPLE_LOCATIONS = 1, SAMPLE_VALUES };
enum { MAPPING_ID = 1, MAPPING_FILE = 5, MAPPING_BUILD_ID, MAPPING_HAS_FUNCTIONS };
enum { LOCATION_ID = 1, LOCATION_MAPPING, LOCATION_LINE = 4 };
enum { LINE_FUNCTION = 1, LINE_NUMBER };
enum { FUNCTION_ID = 1, FUNCTION_NAME, FUNCTION_SYMBOL, FUNCTION_FILE, FUNCTION_LINE };

enum { WIRE_NUMBER = 0, WIRE_BYTES = 2, WIRE_BITS = 3 };

typedef ARRAY(uint8_t) message;

static void put_varint(message *to, uint64_t value)
{
    for (; value >= 0x80; value >>= 7)
        *array_push(to) = value | 0x80;
    *array_push(to) = value;
}

static void put_number(message *to, unsigned field, uint64_t value)
{
    put_varint(to, field << WIRE_BITS | WIRE_NUMBER);
    put_varint(to, value);
}

static void put_bytes(message *to, unsigned field, const void *bytes, size_t size)
{
    put_varint(to, field << WIRE_BITS | WIRE_BYTES);
    put_varint(to, size);
    size_t start = to->count;
    array_extend(to, start + size);
    memcpy(to->items + start, bytes, size);
}

/* Frees `inner`, which is not empty. */
static void put_message(message *to, unsigned field, message *inner)
{
    put_bytes(to, field, inner->items, inner->count);
    free(inner->items);
}

struct writer {
    const struct export *export;
    message profile;
    struct names strings;
};

static void put_string(struct writer *writer, message *to, unsigned field, const char *text)
{
    char *visible = printable(text ? text : "");
    put_number(to, field, names_intern(&writer->strings, visible)->number);
    free(visible);
}

static void write_sample_types(struct writer *writer)
{
    const struct event_list *events = &writer->export->events;
    array_each(event, events) {
        message type = {0};
        put_string(writer, &type, TYPE_NAME, event_name(*event));
        put_string(writer, &type, TYPE_UNIT, "count");
        put_message(&writer->profile, PPROF_SAMPLE_TYPE, &type);
    }
    put_string(writer, &writer->profile, PPROF_DEFAULT_SAMPLE_TYPE, event_name(events->items[0]));
}

static void write_sample(struct writer *writer, const struct tree_node *node, const struct tally *counts)
{
    message sample = {0}, locations = {0}, values = {0};
    for (const struct tree_node *frame = node; frame; frame = frame->parent)
        put_varint(&locations, frame->function->id + 1);
    array_each(event, &writer->export->events)
        put_varint(&values, counts->of[*event]);
    put_message(&sample, SAMPLE_LOCATIONS, &locations);
    put_message(&sample, SAMPLE_VALUES, &values);
    put_message(&writer->profile, PPROF_SAMPLE, &sample);
}

static void write_module(struct writer *writer, const struct profile_module *module)
{
    message mapping = {0};
    put_number(&mapping, MAPPING_ID, module->id + 1);
    put_string(writer, &mapping, MAPPING_FILE, export_module_path(module).text);
    put_string(writer, &mapping, MAPPING_BUILD_ID, module->build_id);
    put_number(&mapping, MAPPING_HAS_FUNCTIONS, true);
    put_message(&writer->profile, PPROF_MAPPING, &mapping);
}

static void write_function(struct writer *writer, const struct profile_function *function)
{
    message description = {0}, location = {0}, line = {0};
    put_number(&description, FUNCTION_ID, function->id + 1);
    put_string(writer, &description, FUNCTION_NAME, function->name);
    put_string(writer, &description, FUNCTION_SYMBOL, function->symbol);
    put_string(writer, &description, FUNCTION_FILE, function->line.file ? function->line.file->path : NULL);
    put_number(&description, FUNCTION_LINE, function->line.number);
    put_message(&writer->profile, PPROF_FUNCTION, &description);

    put_number(&line, LINE_FUNCTION, function->id + 1);
    put_number(&line, LINE_NUMBER, function->line.number);
    put_number(&location, LOCATION_ID, function->id + 1);
    put_number(&location, LOCATION_MAPPING, function->module ? function->module->id + 1 : 0);
    put_message(&location, LOCATION_LINE, &line);
    put_message(&writer->profile, PPROF_LOCATION, &location);
}

static void write_profile(struct writer *writer, const struct call_tree *tree)
{
    const struct profile *profile = writer->export->selection->profile;
    names_intern(&writer->strings, ""); /* The format wants it first. */
    write_sample_types(writer);

    struct tally so_far = {0};
    array_each(node, tree)
        if (node->is_used) {
            struct tally counts = tally_whole_part(&so_far, &node->own, profile->width);
            write_sample(writer, node, &counts);
        }
    array_each(module, &profile->modules)
        write_module(writer, module);
    array_each(function, &profile->functions)
        if (function->primary == function)
            write_function(writer, function);

    char *comment = text_format("Cyclometer on %s: %s (%s)", profile->cpu, profile->command, profile->ending);
    put_string(writer, &writer->profile, PPROF_COMMENT, comment);
    free(comment);
    array_each(warning, &writer->export->selection->warnings) {
        char *text = warning_describe(warning);
        put_string(writer, &writer->profile, PPROF_COMMENT, text);
        free(text);
    }
    array_each(string, &writer->strings.all)
        put_bytes(&writer->profile, PPROF_STRING, (*string)->text, strlen((*string)->text));
}

static void write_gzip(FILE *out, const message *content)
{
    enum { GZIP_WINDOW = MAX_WBITS + 16, MEMORY_LEVEL = 8 };
    z_stream stream = {.next_in = content->items, .avail_in = content->count};
    if (deflateInit2(&stream, Z_DEFAULT_COMPRESSION, Z_DEFLATED, GZIP_WINDOW, MEMORY_LEVEL,
                     Z_DEFAULT_STRATEGY) != Z_OK)
        out_of_memory();
    for (int result = Z_OK; result == Z_OK;) {
        uint8_t chunk[BUFSIZ];
        stream.next_out = chunk;
        stream.avail_out = sizeof chunk;
        result = deflate(&stream, Z_FINISH);
        fwrite(chunk, 1, sizeof chunk - stream.avail_out, out);
    }
    deflateEnd(&stream);
}

bool export_pprof(const struct export *export, struct error *error)
{
    struct writer writer = {.export = export};
    struct call_tree tree;
    bool sound = call_tree_build(&tree, export->selection, ROOTS_AT_MAIN, error);
    if (sound) {
        write_profile(&writer, &tree);
        write_gzip(export->out, &writer.profile);
    }
    free(tree.items);
    free(writer.profile.items);
    names_clear(&writer.strings);
    return sound;
}
