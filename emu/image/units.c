#include "image/units.h"

#include <dwarf.h>

#include "base/text.h"
#include "image/demangle.h"
#include "image/elf_file.h"

/* Real programs nest far less. A damaged file could otherwise use up the stack. */
enum { MAX_NESTING = 1000, MAX_REFERENCES = 16 };

/* Adds the entry's live ranges to `spans`, and returns the start of the first; or 0 if it has none. */
static uint64_t add_ranges(struct source *source, Dwarf_Die *die, struct spans *spans, void *value)
{
    uint64_t first = 0;
    Dwarf_Addr base, start, end;
    for (ptrdiff_t at = 0; (at = dwarf_ranges(die, at, &base, &start, &end)) > 0;) {
        if (start < end && elf_file_is_code(source->file, start)) {
            spans_add(spans, start, end, value);
            first = first ? first : start;
        }
    }
    return first;
}

/* .debug_aranges would be quicker, but Clang leaves it out. */
void units_list(struct source *source)
{
    Dwarf_Die die;
    uint8_t type;
    for (Dwarf_CU *at = NULL; dwarf_get_units(source->dwarf, at, &at, NULL, &type, &die, NULL) == 0;)
        if (type == DW_UT_compile || type == DW_UT_skeleton)
            array_push(&source->units)->die = die;
    array_each(unit, &source->units)
        add_ranges(source, &unit->die, &source->code, unit);
    spans_seal(&source->code);
}

/* Where the walk over a unit's tree has got to. */
struct position {
    struct copy *copy; /* the innermost with code */
    const struct enclosure *enclosure;
    unsigned depth;
};

static struct copy *add_copy(struct source *source, struct unit *unit, Dwarf_Die *die, struct copy *parent)
{
    struct copy *copy = NEW(struct copy);
    copy->die = *die;
    copy->scope.parent = parent ? &parent->scope : NULL;
    copy->entry = add_ranges(source, die, &unit->code, copy);
    *array_push(&unit->copies) = copy;
    return copy->entry ? copy : NULL;
}

static const struct enclosure *enclose(struct unit *unit, const char *name, const struct enclosure *outer)
{
    struct enclosure *enclosure = NEW(struct enclosure);
    *enclosure = (struct enclosure){name, outer};
    *array_push(&unit->enclosures) = enclosure;
    return enclosure;
}

uint64_t units_address_of(Dwarf_Die *variable)
{
    Dwarf_Attribute location, entry;
    Dwarf_Op *steps;
    size_t count;
    Dwarf_Addr address;
    if (!dwarf_attr(variable, DW_AT_location, &location) || location.form != DW_FORM_exprloc ||
        dwarf_getlocation(&location, &steps, &count) != 0 || count != 1)
        return 0;
    if (steps->atom == DW_OP_addr)
        return steps->number;
    return steps->atom == DW_OP_addrx && dwarf_getlocation_attr(&location, steps, &entry) == 0 &&
                   dwarf_formaddr(&entry, &address) == 0
               ? address
               : 0;
}

/* Notes one entry, and moves `at` inside it. False if nothing in there is of use. */
static bool visit(struct source *source, struct unit *unit, Dwarf_Die *die, struct position *at)
{
    switch (dwarf_tag(die)) {
    case DW_TAG_subprogram:
        if (at->enclosure && !dwarf_hasattr(die, DW_AT_linkage_name))
            map_put(&source->enclosure_of, (uintptr_t)die->addr, (void *)at->enclosure);
        if (dwarf_hasattr(die, DW_AT_declaration))
            return false;
        at->copy = add_copy(source, unit, die, NULL);
        if (dwarf_diename(die))
            at->enclosure = enclose(unit, dwarf_diename(die), at->enclosure);
        return true;
    case DW_TAG_inlined_subroutine:
        if (at->copy)
            at->copy = add_copy(source, unit, die, at->copy);
        return at->copy;
    case DW_TAG_namespace:
        at->enclosure = enclose(unit, dwarf_diename(die) ?: "(anonymous namespace)", at->enclosure);
        return true;
    case DW_TAG_class_type:
    case DW_TAG_structure_type:
    case DW_TAG_union_type:
        if (dwarf_srclang(&unit->die) == DW_LANG_C11 || dwarf_srclang(&unit->die) == DW_LANG_C99)
            return false;
        at->enclosure = enclose(unit, dwarf_diename(die) ?: "{unnamed type}", at->enclosure);
        return true;
    case DW_TAG_lexical_block:
    case DW_TAG_module:
        return true;
    case DW_TAG_variable:
        if (units_address_of(die))
            *array_push(&unit->statics) = *die;
        return false;
    default:
        return false;
    }
}

static void visit_children(struct source *source, struct unit *unit, Dwarf_Die *parent, struct position at)
{
    Dwarf_Die die;
    if (++at.depth > MAX_NESTING || dwarf_child(parent, &die) != 0)
        return;
    do {
        struct position inside = at;
        if (visit(source, unit, &die, &inside))
            visit_children(source, unit, &die, inside);
    } while (dwarf_siblingof(&die, &die) == 0);
}

void units_read(struct source *source, struct unit *unit)
{
    if (unit->is_read)
        return;
    unit->is_read = true;

    /* With -gsplit-dwarf the tree is in a file of its own. */
    Dwarf_Die split = {0};
    uint8_t type = 0;
    dwarf_cu_info(unit->die.cu, NULL, &type, NULL, &split, NULL, NULL, NULL);
    if (type == DW_UT_skeleton && !split.cu)
        source->problem = "a .dwo file is missing";
    visit_children(source, unit, split.cu ? &split : &unit->die, (struct position){0});
    spans_seal(&unit->code);
}

void units_free(struct source *source)
{
    array_each(unit, &source->units) {
        array_each(copy, &unit->copies)
            free(*copy);
        array_each(enclosure, &unit->enclosures)
            free(*enclosure);
        free(unit->statics.items);
        free(unit->copies.items);
        free(unit->enclosures.items);
        spans_clear(&unit->code);
    }
    free(source->units.items);
    spans_clear(&source->code);
    map_clear(&source->enclosure_of);
    map_clear(&source->path_of);
    map_free_values(&source->functions);
    names_clear(&source->texts);
}

/* Keeps `text` for as long as the source, and frees the original. */
static const struct name *keep(struct source *source, char *text)
{
    const struct name *kept = names_intern(&source->texts, text);
    free(text);
    return kept;
}

/* Takes "." and "folder/.." out of a path, so that a header has one name in every unit. */
static char *tidy_path(char *path)
{
    ARRAY(const char *) parts = {0};
    char *copy = text_copy(path), *rest;
    for (char *part = strtok_r(copy, "/", &rest); part; part = strtok_r(NULL, "/", &rest)) {
        if (text_equal(part, "..") && parts.count && !text_equal(parts.items[parts.count - 1], ".."))
            parts.count--;
        else if (!text_equal(part, "."))
            *array_push(&parts) = part;
    }
    char *end = path + (path[0] == '/');
    for (size_t i = 0; i < parts.count; i++)
        end = stpcpy(i ? stpcpy(end, "/") : end, parts.items[i]);
    *end = '\0';
    free(parts.items);
    free(copy);
    return path;
}

static const char *string_of(Dwarf_Die *die, unsigned name)
{
    Dwarf_Attribute attribute;
    return dwarf_formstring(dwarf_attr_integrate(die, name, &attribute));
}

const char *units_path(struct source *source, Dwarf_Die *unit, const char *name)
{
    if (!name)
        return NULL;
    const struct name *path = map_get(&source->path_of, (uintptr_t)name);
    if (!path) {
        /* libdw has joined the compiler's folder to the names of the files right in it. */
        const char *folder = string_of(unit, DW_AT_comp_dir);
        bool is_joined = name[0] == '/' || !folder || !folder[0] ||
                         (text_starts_with(name, folder) && name[strlen(folder)] == '/');
        path = keep(source, tidy_path(is_joined ? text_copy(name) : text_format("%s/%s", folder, name)));
        map_put(&source->path_of, (uintptr_t)name, (void *)path);
    }
    return path->text;
}

/* dwarf_decl_file would miss file 0, which DWARF 5 allows, and has no twin for calls. */
static struct source_line line_of(struct source *source, Dwarf_Die *die, unsigned file_name,
                                  unsigned line_name)
{
    Dwarf_Attribute file, line;
    Dwarf_Word index, number;
    Dwarf_Die unit;
    Dwarf_Files *files;
    if (dwarf_formudata(dwarf_attr_integrate(die, file_name, &file), &index) != 0 ||
        dwarf_formudata(dwarf_attr_integrate(die, line_name, &line), &number) != 0 ||
        !dwarf_cu_die(file.cu, &unit, NULL, NULL, NULL, NULL, NULL, NULL) ||
        dwarf_getsrcfiles(&unit, &files, NULL) != 0)
        return (struct source_line){0};
    return (struct source_line){units_path(source, &unit, dwarf_filesrc(files, index, NULL, NULL)), number};
}

/* GCC gives no linkage name to a C++ function that is local to its file, so its namespaces and
 * classes have to come from where it is declared. */
static char *qualified_name(struct source *source, Dwarf_Die die, const char *name)
{
    Dwarf_Attribute link;
    for (int i = 0; i < MAX_REFERENCES; i++) {
        if (!dwarf_attr(&die, DW_AT_abstract_origin, &link) && !dwarf_attr(&die, DW_AT_specification, &link))
            break;
        dwarf_formref_die(&link, &die);
    }
    char *text = text_copy(name);
    for (const struct enclosure *in = map_get(&source->enclosure_of, (uintptr_t)die.addr); in;
         in = in->outer) {
        char *longer = text_format("%s::%s", in->name, text);
        free(text);
        text = longer;
    }
    return text;
}

static const struct source_function *function_of(struct source *source, Dwarf_Die *die)
{
    const char *plain = string_of(die, DW_AT_name) ?: "[unnamed]";
    const char *linked = string_of(die, DW_AT_linkage_name) ?: string_of(die, DW_AT_MIPS_linkage_name);
    /* In C a linkage name is only an assembler's label, such as __GI_strlen. */
    bool is_mangled = linked && (text_starts_with(linked, "_Z") || text_starts_with(linked, "_R"));
    const char *name =
        keep(source, is_mangled ? demangle(linked) : qualified_name(source, *die, plain))->text;
    struct source_line line = line_of(source, die, DW_AT_decl_file, DW_AT_decl_line);

    uint32_t key = keep(source, text_format("%s\n%s:%u", name, line.file ?: "", line.number))->number;
    struct source_function *function = map_get(&source->functions, key);
    if (!function) {
        function = NEW(struct source_function);
        *function = (struct source_function){.name = name, .symbol = linked ?: plain, .line = line};
        map_put(&source->functions, key, function);
    }
    return function;
}

const struct source_scope *units_describe(struct source *source, struct copy *copy)
{
    for (struct source_scope *scope = &copy->scope; scope && !scope->function; scope = scope->parent) {
        Dwarf_Die *die = &((struct copy *)scope)->die;
        scope->function = function_of(source, die);
        if (scope->parent)
            scope->call = line_of(source, die, DW_AT_call_file, DW_AT_call_line);
    }
    return &copy->scope;
}

static bool has_address(Dwarf_Die *die, unsigned name, uint64_t wanted)
{
    Dwarf_Attribute attribute;
    Dwarf_Addr address;
    return dwarf_formaddr(dwarf_attr(die, name, &attribute), &address) == 0 && address == wanted;
}

/* Before DWARF 5, call sites were an extension with other names for everything. */
static bool is_call_site(Dwarf_Die *die, uint64_t start, uint64_t end, Dwarf_Die *callee)
{
    Dwarf_Attribute origin;
    if (dwarf_tag(die) == DW_TAG_GNU_call_site)
        return has_address(die, DW_AT_low_pc, end) &&
               dwarf_formref_die(dwarf_attr(die, DW_AT_abstract_origin, &origin), callee);
    return dwarf_tag(die) == DW_TAG_call_site &&
           (has_address(die, DW_AT_call_return_pc, end) || has_address(die, DW_AT_call_pc, start)) &&
           dwarf_formref_die(dwarf_attr(die, DW_AT_call_origin, &origin), callee);
}

static bool find_call_site(Dwarf_Die *parent, uint64_t start, uint64_t end, unsigned depth, Dwarf_Die *callee)
{
    Dwarf_Die die;
    if (depth > MAX_NESTING || dwarf_child(parent, &die) != 0)
        return false;
    do {
        if (is_call_site(&die, start, end, callee) || find_call_site(&die, start, end, depth + 1, callee))
            return true;
    } while (dwarf_siblingof(&die, &die) == 0);
    return false;
}

const struct source_function *units_find_callee(struct source *source, Dwarf_Die *function, uint64_t start,
                                                uint64_t end)
{
    Dwarf_Die callee;
    return find_call_site(function, start, end, 0, &callee) ? function_of(source, &callee) : NULL;
}
