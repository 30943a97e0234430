/* The tables that describe the code: modules, files, functions, scopes and instructions. */
#include <sys/stat.h>

#include "base/file.h"
#include "base/text.h"
#include "image/demangle.h"
#include "isa/isa.h"
#include "profile/format.h"
#include "profile/writing/internal.h"

enum { MAX_SOURCE_BYTES = 64 << 20 };

struct source_file *put_line(struct writer *writer, struct inserter *row, struct source_line line)
{
    if (!line.file) {
        put_null(row);
        put_null(row);
        return NULL;
    }
    const struct name *path = map_get(&writer->file_of, (uintptr_t)line.file);
    if (!path) {
        path = names_intern(&writer->paths, line.file);
        map_put(&writer->file_of, (uintptr_t)line.file, (void *)path);
        array_extend(&writer->files, path->number + 1);
    }
    put_number(row, path->number + 1);
    put_number(row, line.number);
    return &writer->files.items[path->number];
}

void write_files(struct writer *writer)
{
    struct inserter *row = database_inserter(writer->database, "file");
    for (size_t i = 0; i < writer->files.count; i++) {
        const char *path = writer->paths.all.items[i]->text;
        time_t module_time = writer->files.items[i].module_time;
        struct stat status;
        struct error ignored;
        size_t size;
        bool is_readable = writer->files.items[i].ran && stat(path, &status) == 0 && S_ISREG(status.st_mode);
        char *content = is_readable ? file_read(path, MAX_SOURCE_BYTES, &size, &ignored) : NULL;
        put_number(row, i + 1);
        put_text(row, path);
        put_text(row, content ? source_digest(content, size).text : NULL);
        put_number(row, content && status.st_mtime > module_time);
        free(content);
    }
}

static void write_modules(struct writer *writer)
{
    static const struct image_facts generated = {.name = "[generated]"};
    struct inserter *row = database_inserter(writer->database, "module");
    array_each(module, &writer->recorder->code.modules) {
        const struct image_facts *facts = (*module)->image ? image_facts((*module)->image) : &generated;
        put_number(row, (*module)->id);
        put_text(row, facts->name);
        put_text(row, facts->path);
        put_number(row, (*module)->base);
        put_text(row, facts->build_id);
        put_number(row, facts->is_program);
        put_number(row, facts->has_symbols);
        put_number(row, facts->has_debug_info);
        put_text(row, facts->host_path);
    }
}

static void write_function(struct writer *writer, struct inserter *row, const struct function *function)
{
    bool is_inlined = !function->scope;
    put_number(row, function->id);
    put_nonzero(row, function->module ? function->module->id : 0);
    put_text(row, function->name);
    if (is_inlined)
        put_text(row, function->source->symbol);
    else
        put_text(row,
                 function->symbol && function->symbol->name ? function->symbol->name : function->imported_as);
    put_number(row, is_inlined);
    if (is_inlined || !function->module)
        put_null(row);
    else
        put_number(row, function->address);
    put_line(writer, row, function->source ? function->source->line : (struct source_line){0});
}

static void write_functions(struct writer *writer)
{
    struct inserter *row = database_inserter(writer->database, "function");
    array_each(function, &writer->recorder->code.functions)
        write_function(writer, row, *function);
}

/* The search of one module for functions that did not run. */
struct survey {
    struct writer *writer;
    struct inserter *row;
    const struct module *module;
    struct names accounted_for; /* names that ran, or have been written */
    struct map sources_seen;    /* likewise, by struct source_function */
    bool reads_source;
};

static void add_idle(struct survey *survey, const char *name, const char *symbol, struct source_line line,
                     bool removed)
{
    if (names_find(&survey->accounted_for, name))
        return;
    names_intern(&survey->accounted_for, name);
    put_number(survey->row, survey->module->id);
    put_text(survey->row, name);
    put_text(survey->row, symbol);
    put_line(survey->writer, survey->row, line);
    put_number(survey->row, removed);
}

static void add_idle_source(void *context, const struct source_function *function, bool has_code)
{
    struct survey *survey = context;
    if (!map_get(&survey->sources_seen, (uintptr_t)function))
        add_idle(survey, function->name, function->symbol, function->line, !has_code);
}

static void add_idle_symbols(struct survey *survey)
{
    struct image *image = survey->module->image;
    size_t count;
    const struct symbol *symbols = symbols_all(image_symbols(image), &count);
    for (const struct symbol *symbol = symbols; symbol < symbols + count; symbol++) {
        if (!symbol->name || symbol->whole || map_get(&survey->module->functions, symbol->address))
            continue;
        const struct source_function *source =
            survey->reads_source ? source_function_at(image_source(image), symbol->address) : NULL;
        if (source)
            map_put(&survey->sources_seen, (uintptr_t)source, survey);
        char *name = demangle(symbol->name);
        add_idle(survey, name, symbol->name, source ? source->line : (struct source_line){0}, false);
        free(name);
    }
}

static void write_idle_functions(struct writer *writer, struct inserter *row, const struct module *module)
{
    bool is_program = image_facts(module->image)->is_program;
    struct survey survey = {.writer = writer, .row = row, .module = module};
    survey.reads_source = is_program && source_is_small(image_source(module->image));
    array_each(function, &writer->recorder->code.functions) {
        if ((*function)->module != module)
            continue;
        names_intern(&survey.accounted_for, (*function)->name);
        if ((*function)->source)
            map_put(&survey.sources_seen, (uintptr_t)(*function)->source, &survey);
    }
    add_idle_symbols(&survey);
    if (is_program)
        source_each_function(image_source(module->image), add_idle_source, &survey);
    names_clear(&survey.accounted_for);
    map_clear(&survey.sources_seen);
}

static void write_scopes(struct writer *writer)
{
    struct inserter *row = database_inserter(writer->database, "scope");
    array_each(scope, &writer->recorder->code.scopes) {
        put_number(row, (*scope)->id);
        put_number(row, (*scope)->function->id);
        put_number(row, (*scope)->outer_function->id);
        put_nonzero(row, (*scope)->parent ? (*scope)->parent->id : 0);
        put_line(writer, row, (*scope)->call);
    }
}

static int by_function_and_address(const void *left, const void *right)
{
    const struct instruction_info *a = *(struct instruction_info *const *)left,
                                  *b = *(struct instruction_info *const *)right;
    if (a->scope->outer_function != b->scope->outer_function)
        return a->scope->outer_function->id < b->scope->outer_function->id ? -1 : 1;
    if (a->address != b->address)
        return a->address < b->address ? -1 : 1;
    return a->id < b->id ? -1 : 1;
}

void order_instructions(struct recorder *recorder)
{
    struct code *code = &recorder->code;
    array_sort(&code->infos, by_function_and_address);
    for (uint32_t i = 0; i < code->infos.count; i++)
        code->infos.items[i]->id = i + 1;
}

static void write_instruction(struct writer *writer, struct inserter *row, struct decoder *decoder,
                              const struct instruction_info *info)
{
    static const char *const flow_names[] = {
        [FLOW_BRANCH] = "branch",
        [FLOW_JUMP] = "jump",
        [FLOW_INDIRECT_JUMP] = "indirect jump",
        [FLOW_CALL] = "call",
        [FLOW_INDIRECT_CALL] = "indirect call",
        [FLOW_RETURN] = "return",
        [FLOW_SYSTEM_CALL] = "system call",
        [FLOW_TRAP] = "trap",
    };
    const struct instruction *instruction = info->instruction;
    enum flow flow = instruction->flow;
    put_number(row, info->id);
    put_number(row, info->module->id);
    put_number(row, info->address);
    put_number(row, info->scope->id);
    struct source_file *file = put_line(writer, row, info->line);
    if (file) {
        time_t built = image_facts(info->scope->outer_function->module->image)->modified;
        file->module_time = file->ran ? MIN(file->module_time, built) : built;
        file->ran = true;
    }
    put_bytes(row, instruction->bytes, instruction->length);
    put_text(row, decoder_text_of(decoder, instruction, info->address).text);
    put_text(row, flow_names[flow]);
    if (flow == FLOW_BRANCH || flow == FLOW_JUMP || flow == FLOW_CALL)
        put_number(row, instruction->target - instruction->address + info->address);
    else
        put_null(row);
    put_number(row, info->is_plt);
    put_number(row, info->is_guessed);
}

static void write_instructions(struct writer *writer)
{
    struct inserter *instructions = database_inserter(writer->database, "instruction");
    struct inserter *listings = database_inserter(writer->database, "listing");
    struct decoder *decoder = decoder_open(writer->recorder->options.isa);
    struct instruction_info **infos = writer->recorder->code.infos.items;
    size_t count = writer->recorder->code.infos.count;
    for (size_t i = 0, first = 0; i < count; i++) {
        write_instruction(writer, instructions, decoder, infos[i]);
        if (i + 1 == count || infos[i + 1]->scope->outer_function != infos[i]->scope->outer_function) {
            put_number(listings, infos[i]->scope->outer_function->id);
            put_number(listings, infos[first]->id);
            put_number(listings, infos[i]->id);
            first = i + 1;
        }
    }
    decoder_close(decoder);
}

void write_code(struct writer *writer)
{
    write_modules(writer);
    write_aliases(writer);
    write_functions(writer);
    write_scopes(writer);
    write_instructions(writer);
    struct inserter *idle = database_inserter(writer->database, "idle_function");
    array_each(module, &writer->recorder->code.modules)
        if ((*module)->image)
            write_idle_functions(writer, idle, *module);
}
