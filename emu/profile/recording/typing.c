#include "profile/recording/typing.h"

#include "isa/isa.h"

enum { MOST_TOUCHES = 24 }; /* the busiest, whose code is searched */

struct candidate {
    const struct source_type *type;
    enum pointer_tie tie;   /* the closest at the place in hand */
    bool is_here, is_exact; /* there; at any place */
    uint64_t score;
};

typedef ARRAY(struct candidate) candidate_list;

static void add_candidate(void *context, const struct source_type *type, enum pointer_tie tie)
{
    candidate_list *candidates = context;
    struct candidate *found = NULL;
    array_each(candidate, candidates)
        found = candidate->type == type ? candidate : found;
    if (!found)
        (found = array_push(candidates))->type = type;
    found->tie = found->is_here ? MAX(found->tie, tie) : tie;
    found->is_here = true;
}

static void search(candidate_list *candidates, struct image *image, struct pointer_search where)
{
    static const unsigned scores[] = {[TIE_REACHABLE] = 1, [TIE_IN_SCOPE] = 3, [TIE_EXACT] = 30};
    where.visit = add_candidate;
    where.context = candidates;
    if (image)
        types_find_pointers(image_source(image), &where);
    array_each(candidate, candidates) {
        candidate->score += candidate->is_here ? scores[candidate->tie] : 0;
        candidate->is_exact |= candidate->is_here && candidate->tie == TIE_EXACT;
        candidate->is_here = false;
    }
}

/* Whether a member starts there. Anywhere will do within a type whose inside is unknown. */
static bool is_boundary(const struct source_type *type, uint64_t offset)
{
    if (type->element)
        return type->element->size && is_boundary(type->element, offset % type->element->size);
    array_each(member, &type->members)
        if (offset - member->offset < member->size)
            return is_boundary(member->type, offset - member->offset);
    return !offset || (!type->members.count && type->size > sizeof(uint64_t));
}

/* Most accesses that keep to one place in each element must meet a member there. With no exact pointer to go
 * by, the size must also be the block's, or the accesses must step by it. */
static bool fits(const struct candidate *candidate, const struct object *object, const touch_list *touches)
{
    const struct source_type *type = candidate->type;
    uint64_t meeting = 0, missing = 0, stepping = 0;
    array_each(touch, touches) {
        if (touch->step % type->size)
            continue;
        *(is_boundary(type, touch->offset % type->size) ? &meeting : &missing) += touch->accesses;
        stepping += touch->step == type->size;
    }
    bool fills_blocks = object->size_divisor % type->size == 0 || object->kind == OBJECT_MAPPING;
    if (type->size > object->least_size || missing > meeting / 4)
        return false;
    return candidate->is_exact || (fills_blocks && (stepping || type->size == object->least_size));
}

static int busiest_first(const void *left, const void *right)
{
    const struct touch *a = left, *b = right;
    if (a->accesses != b->accesses)
        return a->accesses > b->accesses ? -1 : 1;
    return (a->info->id > b->info->id) - (a->info->id < b->info->id);
}

/* Code that has a pointer to a member has one to a scalar, so a struct that fits comes before that. */
static bool is_better(const struct candidate *candidate, const struct candidate *other)
{
    if (!candidate->type->members.count != !other->type->members.count)
        return candidate->type->members.count;
    return candidate->score > other->score;
}

const struct source_type *typing_find(enum isa isa, const struct object *object, touch_list *touches)
{
    if (object->kind == OBJECT_VARIABLE)
        return types_of_variable(image_source(object->image), object->address);
    if (object->kind != OBJECT_HEAP && object->kind != OBJECT_MAPPING)
        return NULL;

    candidate_list candidates = {0};
    search(&candidates, object->image, (struct pointer_search){object->address - 1, .in_register = -1});
    if (object->origin)
        search(&candidates, object->origin->module->image,
               (struct pointer_search){object->origin->address, -1, .on_line = object->line.number});
    array_sort(touches, busiest_first);
    for (size_t i = 0; i < MIN(touches->count, MOST_TOUCHES); i++) {
        const struct instruction_info *info = touches->items[i].info;
        search(&candidates, info->module->image,
               (struct pointer_search){info->address, .in_register = isa_describe(isa)->dwarf_register(
                                                          info->instruction->accesses->base)});
    }
    const struct candidate *best = NULL;
    array_each(candidate, &candidates)
        if ((!best || is_better(candidate, best)) && fits(candidate, object, touches))
            best = candidate;
    const struct source_type *type = best ? best->type : NULL;
    free(candidates.items);
    return type;
}
