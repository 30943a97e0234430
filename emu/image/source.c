#include "image/source.h"

#include "base/text.h"
#include "image/elf_file.h"
#include "image/units.h"

/* Of .debug_info. Reading every unit of more than this would delay each run by a good part of a second. */
enum { MAX_BYTES_TO_SURVEY = 8 << 20 };

/* libdw inflates every compressed section that it knows as it opens a file. These are large, and
 * say nothing of lines or functions. */
static void hide_unused_sections(const struct elf_file *file)
{
    static const char *const unused[] = {".debug_loc",   ".debug_loclists", ".debug_macro",
                                         ".debug_frame", ".debug_aranges",  ".debug_pubnames"};
    for (size_t i = 0; i < COUNT_OF(unused); i++) {
        GElf_Shdr header = {0};
        Elf_Scn *section = elf_file_section(file, unused[i], &header);
        header.sh_type = SHT_NOBITS;
        if (section && header.sh_flags & SHF_COMPRESSED)
            gelf_update_shdr(section, &header);
    }
}

struct source *source_open(const struct elf_file *file, const struct elf_file *dwarf_file)
{
    struct source *source = NEW(struct source);
    source->file = file;
    if (elf_file_has_debug_info(dwarf_file)) {
        hide_unused_sections(dwarf_file);
        source->dwarf = dwarf_begin_elf(dwarf_file->elf, DWARF_C_READ, NULL);
        if (source->dwarf)
            units_list(source);
        if (!source->units.count)
            source->problem = "it is damaged, or in a form that this libdw cannot read";
    }
    return source;
}

const char *source_problem(const struct source *source)
{
    return source->problem;
}

void source_close(struct source *source)
{
    if (!source)
        return;
    types_free(source);
    units_free(source);
    dwarf_end(source->dwarf);
    free(source);
}

static struct source_line line_of_row(struct source *source, struct unit *unit, Dwarf_Line *row)
{
    int number;
    if (!row || dwarf_lineno(row, &number) != 0)
        return (struct source_line){0};
    return (struct source_line){units_path(source, &unit->die, dwarf_linesrc(row, NULL, NULL)), number};
}

struct source_place source_locate(struct source *source, uint64_t address)
{
    struct unit *unit = spans_find(&source->code, address);
    if (!unit)
        return (struct source_place){0};
    units_read(source, unit);
    struct copy *copy = spans_find(&unit->code, address);
    return (struct source_place){
        .line = line_of_row(source, unit, dwarf_getsrc_die(&unit->die, address)),
        .scope = copy ? units_describe(source, copy) : NULL,
    };
}

const struct source_function *source_function_at(struct source *source, uint64_t address)
{
    const struct source_scope *scope = source_locate(source, address).scope;
    while (scope && scope->parent)
        scope = scope->parent;
    return scope ? scope->function : NULL;
}

const struct source_function *source_callee(struct source *source, uint64_t start, uint64_t end)
{
    struct unit *unit = spans_find(&source->code, start);
    if (!unit)
        return NULL;
    units_read(source, unit);
    /* An inlined copy's ranges can stop short of its call, so look in the whole function. */
    struct copy *copy = spans_find(&unit->code, start);
    while (copy && copy->scope.parent)
        copy = (struct copy *)copy->scope.parent;
    return copy ? units_find_callee(source, &copy->die, start, end) : NULL;
}

static bool path_ends_in(const char *path, const char *tail)
{
    size_t length = strlen(path), tail_length = strlen(tail);
    if (length < tail_length || !text_equal(path + length - tail_length, tail))
        return false;
    return length == tail_length || path[length - tail_length - 1] == '/';
}

static bool starts_statement(Dwarf_Line *row)
{
    bool starts = false, ends_sequence = true;
    dwarf_linebeginstatement(row, &starts);
    dwarf_lineendsequence(row, &ends_sequence);
    return starts && !ends_sequence;
}

/* The rows go by address, so the first in each scope is the one wanted. */
static void find_line_in(struct source *source, struct unit *unit, const char *file, unsigned number,
                         address_list *found)
{
    Dwarf_Lines *rows;
    size_t count;
    if (dwarf_getsrclines(&unit->die, &rows, &count) != 0)
        return;
    struct map seen = {0};
    for (size_t i = 0; i < count; i++) {
        Dwarf_Line *row = dwarf_onesrcline(rows, i);
        struct source_line line = line_of_row(source, unit, row);
        Dwarf_Addr address;
        if (line.number != number || !line.file || !path_ends_in(line.file, file) || !starts_statement(row) ||
            dwarf_lineaddr(row, &address) != 0 || spans_find(&source->code, address) != unit)
            continue;

        /* A statement can begin with code inlined from elsewhere, so go out to its own function. */
        const struct source_scope *scope = source_locate(source, address).scope;
        for (const struct source_scope *inner = scope; inner && inner->parent; inner = inner->parent)
            if (inner->call.file == line.file && inner->call.number == number)
                scope = inner->parent;
        if (!map_get(&seen, (uintptr_t)scope))
            *array_push(found) = address;
        map_put(&seen, (uintptr_t)scope, row);
    }
    map_clear(&seen);
}

void source_find_line(struct source *source, const char *file, unsigned line, address_list *found)
{
    while (text_starts_with(file, "./"))
        file += strlen("./");
    array_each(unit, &source->units)
        find_line_in(source, unit, file, line, found);
}

void source_each_inlined(struct source *source, inlined_visitor *visit, void *context)
{
    array_each(unit, &source->units) {
        units_read(source, unit);
        array_each(copy, &unit->copies)
            if ((*copy)->entry && (*copy)->scope.parent)
                visit(context, units_describe(source, *copy)->function, (*copy)->entry);
    }
}

bool source_is_small(const struct source *source)
{
    return source->units.count &&
           dwarf_dieoffset(&source->units.items[source->units.count - 1].die) <= MAX_BYTES_TO_SURVEY;
}

/* Visits the functions of the copies with code, or of those without, that are not yet `seen`. */
static void visit_copies(struct source *source, bool with_code, struct map *seen, source_visitor *visit,
                         void *context)
{
    array_each(unit, &source->units) {
        array_each(copy, &unit->copies) {
            if (((*copy)->entry != 0) != with_code)
                continue;
            const struct source_function *function = units_describe(source, *copy)->function;
            if (!map_get(seen, (uintptr_t)function))
                visit(context, function, with_code);
            map_put(seen, (uintptr_t)function, unit);
        }
    }
}

void source_each_function(struct source *source, source_visitor *visit, void *context)
{
    bool whole = source_is_small(source);
    if (whole)
        array_each(unit, &source->units)
            units_read(source, unit);
    struct map seen = {0};
    visit_copies(source, true, &seen, visit, context);
    if (whole)
        visit_copies(source, false, &seen, visit, context);
    map_clear(&seen);
}
