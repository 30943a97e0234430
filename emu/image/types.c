#include "image/types.h"

#include <dwarf.h>
#include <inttypes.h>

#include "base/hash.h"
#include "base/text.h"
#include "image/units.h"

enum {
    MAX_NESTING = 40, /* A damaged file could otherwise have a type contain itself. */
    MAX_DIMENSIONS = 16,
    MEMBER_DEPTH = 6, /* to search for pointers: that of a std::vector's, in a struct */
};

void types_free(struct source *source)
{
    map_each(entry, &source->types)
        free(((struct source_type *)entry->value)->members.items);
    map_free_values(&source->types);
    map_clear(&source->type_of);
    map_clear(&source->statics);
}

static bool follow_type(Dwarf_Die *die, Dwarf_Die *type)
{
    Dwarf_Attribute attribute;
    return dwarf_formref_die(dwarf_attr_integrate(die, DW_AT_type, &attribute), type);
}

static uint64_t number_of(Dwarf_Die *die, unsigned name, uint64_t otherwise)
{
    Dwarf_Attribute attribute;
    Dwarf_Word number;
    return dwarf_formudata(dwarf_attr_integrate(die, name, &attribute), &number) == 0 ? number : otherwise;
}

#define each_child(child, parent)                                                          \
    for (Dwarf_Die child, *more_ = dwarf_child(parent, &(child)) ? NULL : &(child); more_; \
         more_ = dwarf_siblingof(more_, more_) ? NULL : more_)

static bool is_struct(Dwarf_Die *die)
{
    return dwarf_tag(die) == DW_TAG_structure_type || dwarf_tag(die) == DW_TAG_class_type;
}

static bool is_pointer(Dwarf_Die *die)
{
    return dwarf_tag(die) == DW_TAG_pointer_type || dwarf_tag(die) == DW_TAG_reference_type;
}

static bool is_data_member(Dwarf_Die *die)
{
    return dwarf_tag(die) == DW_TAG_inheritance ||
           (dwarf_tag(die) == DW_TAG_member && !dwarf_hasattr(die, DW_AT_declaration));
}

/* Takes the name, and the list of members. */
static const struct source_type *intern(struct source *source, char *name, struct source_type type)
{
    type.name = names_intern(&source->texts, name)->text;
    free(name);
    uint64_t key = hash_bytes(&type, offsetof(struct source_type, members));
    key = type.members.count
              ? hash_more(key, type.members.items, type.members.count * sizeof *type.members.items)
              : key;
    struct source_type *known = map_get(&source->types, key);
    if (known) {
        free(type.members.items);
        return known;
    }
    *(known = NEW(struct source_type)) = type;
    map_put(&source->types, key, known);
    return known;
}

static const struct source_type *read_type(struct source *source, Dwarf_Die *die, unsigned depth);

static const struct source_type *read_type_of(struct source *source, Dwarf_Die *die, unsigned depth)
{
    Dwarf_Die type;
    return depth < MAX_NESTING && follow_type(die, &type) ? read_type(source, &type, depth + 1) : NULL;
}

static const struct source_type *read_array(struct source *source, Dwarf_Die *die, unsigned depth)
{
    const struct source_type *type = read_type_of(source, die, depth);
    uint64_t counts[MAX_DIMENSIONS];
    size_t dimensions = 0;
    each_child(range, die)
        if (dwarf_tag(&range) == DW_TAG_subrange_type && dimensions < MAX_DIMENSIONS)
            counts[dimensions++] =
                number_of(&range, DW_AT_count, number_of(&range, DW_AT_upper_bound, UINT64_MAX) + 1);
    while (type && dimensions-- > 0) {
        int base = strcspn(type->name, "[");
        type = intern(
            source,
            text_format("%.*s[%" PRIu64 "]%s", base, type->name, counts[dimensions], type->name + base),
            (struct source_type){.size = type->size * counts[dimensions], .element = type});
    }
    return type;
}

static int by_offset(const void *left, const void *right)
{
    const struct source_member *a = left, *b = right;
    return a->offset != b->offset ? (a->offset < b->offset ? -1 : 1) : strcmp(a->name, b->name);
}

static void read_members(struct source *source, Dwarf_Die *die, struct source_type *type, unsigned depth)
{
    each_child(child, die) {
        const struct source_type *of_member =
            is_data_member(&child) ? read_type_of(source, &child, depth) : NULL;
        if (!of_member || (dwarf_tag(&child) == DW_TAG_inheritance && of_member->size == 1 && type->size > 1))
            continue;
        uint64_t start =
            number_of(&child, DW_AT_data_bit_offset, number_of(&child, DW_AT_data_member_location, 0) * 8);
        uint64_t bits = dwarf_hasattr(&child, DW_AT_data_bit_offset) ? number_of(&child, DW_AT_bit_size, 0)
                                                                     : of_member->size * 8;
        *array_push(&type->members) =
            (struct source_member){names_intern(&source->texts, dwarf_diename(&child) ?: "")->text, start / 8,
                                   howmany(start % 8 + bits, 8), of_member};
    }
    array_sort(&type->members, by_offset);
}

/* Libraries wrap a value in structs, as for an atomic or a std::array, and give their own members names that
 * start with an underscore. */
static void hide_library_members(struct source_type *type, const char *name)
{
    bool is_own = !text_starts_with(name, "Atomic") && !text_starts_with(name, "UnsafeCell<"),
         has_own = false;
    array_each(member, &type->members)
        has_own |= is_own && (*member->name ? *member->name != '_' : member->type->members.count > 0);
    if (has_own)
        return;
    if (type->members.count == 1 && type->members.items->size == type->size)
        type->element = type->members.items->type->element;
    type->members.count = 0;
}

static const struct source_type *read_type(struct source *source, Dwarf_Die *die, unsigned depth)
{
    const struct source_type *known = map_get(&source->type_of, (uintptr_t)die->addr);
    Dwarf_Die plain;
    Dwarf_Word size;
    if (known || dwarf_peel_type(die, &plain) != 0)
        return known;
    if (dwarf_tag(&plain) == DW_TAG_array_type && !dwarf_hasattr(&plain, DW_AT_GNU_vector)) {
        known = read_array(source, &plain, depth);
    } else if (dwarf_aggregate_size(&plain, &size) == 0) {
        const char *name = dwarf_diename(&plain) ?: is_pointer(&plain) ? "pointer" : dwarf_diename(die) ?: "{unnamed type}";
        struct source_type type = {.size = size};
        if (is_struct(&plain))
            read_members(source, &plain, &type, depth);
        hide_library_members(&type, name);
        known = intern(source, text_copy(name), type);
    }
    if (known)
        map_put(&source->type_of, (uintptr_t)die->addr, (void *)known);
    return known;
}

/* It reads no further than it must, and only those units of a large program that have run. */
const struct source_type *types_of_variable(struct source *source, uint64_t address)
{
    for (; !map_get(&source->statics, address) && source->units_with_statics < source->units.count;
         source->units_with_statics++) {
        struct unit *unit = &source->units.items[source->units_with_statics];
        if (source_is_small(source))
            units_read(source, unit);
        array_each(variable, &unit->statics)
            map_put(&source->statics, units_address_of(variable), variable);
    }
    Dwarf_Die *variable = map_get(&source->statics, address);
    return variable ? read_type_of(source, variable, 0) : NULL;
}

/* Pointers */

/* `owner` is a variable, function or member. Only the first pointer on the way is followed, as `this` is. */
static void visit_pointers_in(struct source *source, const struct pointer_search *search, Dwarf_Die *owner,
                              enum pointer_tie tie, unsigned depth)
{
    Dwarf_Die type, plain;
    if (depth > MEMBER_DEPTH || !follow_type(owner, &type) || dwarf_peel_type(&type, &plain) != 0)
        return;
    if (is_pointer(&plain)) {
        const struct source_type *pointee = read_type_of(source, &plain, 0);
        if (pointee && pointee->size)
            search->visit(search->context, pointee, tie);
        if (depth == 0)
            visit_pointers_in(source, search, &plain, TIE_REACHABLE, 1);
    } else if (is_struct(&plain)) {
        each_child(member, &plain)
            if (is_data_member(&member))
                visit_pointers_in(source, search, &member,
                                  MIN(tie, tie == TIE_EXACT ? TIE_IN_SCOPE : TIE_REACHABLE), depth + 1);
    }
}

static bool is_in_register(Dwarf_Die *variable, const struct pointer_search *search)
{
    Dwarf_Attribute location;
    Dwarf_Op *steps;
    size_t count;
    if (search->in_register < 0 || !dwarf_attr(variable, DW_AT_location, &location) ||
        dwarf_getlocation_addr(&location, search->address, &steps, &count, 1) != 1 || !count)
        return false;
    return steps->atom == DW_OP_reg0 + search->in_register ||
           (steps->atom == DW_OP_breg0 + search->in_register && count == 2 &&
            steps[1].atom == DW_OP_stack_value);
}

static void visit_variables(struct source *source, const struct pointer_search *search, Dwarf_Die *scope,
                            unsigned depth)
{
    each_child(child, scope) {
        int tag = dwarf_tag(&child);
        if (tag == DW_TAG_lexical_block && depth < MAX_NESTING && dwarf_haspc(&child, search->address) == 1)
            visit_variables(source, search, &child, depth + 1);
        if (tag != DW_TAG_variable && tag != DW_TAG_formal_parameter)
            continue;
        bool is_exact = is_in_register(&child, search) ||
                        (search->on_line && number_of(&child, DW_AT_decl_line, 0) == search->on_line);
        visit_pointers_in(source, search, &child, is_exact ? TIE_EXACT : TIE_IN_SCOPE, 0);
    }
}

void types_find_pointers(struct source *source, const struct pointer_search *search)
{
    struct unit *unit = spans_find(&source->code, search->address);
    if (!unit)
        return;
    units_read(source, unit);
    for (struct copy *copy = spans_find(&unit->code, search->address); copy;
         copy = (struct copy *)copy->scope.parent) {
        visit_pointers_in(source, search, &copy->die, TIE_IN_SCOPE, 0);
        visit_variables(source, search, &copy->die, 0);
    }
    array_each(variable, &unit->statics)
        visit_pointers_in(source, search, variable, TIE_REACHABLE, 0);
}
