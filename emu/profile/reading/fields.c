#include "profile/reading/fields.h"

#include <inttypes.h>

#include "base/text.h"

static void extend(struct field *field, const char *format, ...) PRINTF_LIKE(2);

static void extend(struct field *field, const char *format, ...)
{
    size_t length = strlen(field->path);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(field->path + length, sizeof field->path - length, format, arguments);
    va_end(arguments);
}

static void enter_element(struct field *field, const struct data_type *element, uint64_t offset)
{
    uint64_t index = (offset - field->offset) / element->size;
    extend(field, "[%" PRIu64 "]", index);
    field->offset += index * element->size;
    field->size = element->size;
}

/* Returns the member's type, or NULL for a hole. */
static const struct data_type *enter_member(struct field *field, const struct data_type *type,
                                            uint64_t offset)
{
    uint64_t inside = offset - field->offset, end = type->size;
    array_each(member, &type->members) {
        end = member->offset > inside ? MIN(end, member->offset) : end;
        if (inside - member->offset >= member->size)
            continue;
        extend(field, "%s%s", *member->name ? "." : "", member->name);
        field->offset += member->offset;
        field->size = member->size;
        return member->type;
    }
    extend(field, "+%" PRIu64, inside);
    field->offset = offset;
    field->size = MAX(end, inside + 1) - inside;
    return NULL;
}

static void descend(struct field *field, const struct data_type *type, uint64_t offset)
{
    while (type && (type->members.count || (type->element && type->element->size))) {
        if (type->members.count) {
            type = enter_member(field, type, offset);
        } else {
            type = type->element;
            enter_element(field, type, offset);
        }
    }
}

struct field field_at(const struct data_type *type, uint64_t offset)
{
    struct field field = {.size = type->size};
    descend(&field, type, offset);
    return field;
}

bool data_object_is_array(const struct data_object *object)
{
    return object->type->size && object->bytes / MAX(object->blocks, 1) / object->type->size > 1;
}

struct field data_object_field(const struct data_object *object, uint64_t offset, uint64_t size)
{
    const struct data_type *type = object->type;
    bool is_variable = text_equal(object->kind, "variable"),
         is_array = type && !is_variable && data_object_is_array(object);
    struct field field = {0};
    if (!type || (!is_array && offset >= type->size)) {
        field = (struct field){.offset = offset, .size = size};
        if (is_variable || !text_equal(object->kind, "stack"))
            extend(&field, "%s+%" PRIu64, is_variable ? object->name : "block", offset);
        else
            extend(&field, "stack+%#" PRIx64, offset);
        return field;
    }
    field.size = type->size;
    extend(&field, "%s", is_variable ? object->name : type->name);
    if (is_array)
        enter_element(&field, type, offset);
    descend(&field, type, offset);
    return field;
}

const struct data_type *data_object_element(const struct data_object *object)
{
    const struct data_type *type = object->type;
    while (type->element)
        type = type->element;
    return type;
}

static const struct data_member *member_at(const struct data_type *type, uint64_t offset)
{
    array_each(member, &type->members)
        if (offset - member->offset < member->size)
            return member;
    return NULL;
}

/* For accesses of `size` bytes, at `offset` and at multiples of `step` from there. A walk that begins in an
 * array stays in it. */
static void narrow(struct field *field, const struct data_type *type, uint64_t offset, uint64_t step,
                   uint64_t size)
{
    for (bool is_in_array = false; type->size;) {
        offset %= type->size;
        step = greatest_common_divisor(step, type->size) % type->size;
        if (type->element) {
            extend(field, "[]");
            type = type->element;
            is_in_array = true;
            continue;
        }
        if (!type->members.count)
            return;
        const struct data_member *first = member_at(type, offset), *last = member_at(type, offset + size - 1);
        if (!first || !size || step >= first->size || (last != first && (step || !last))) {
            extend(field, " (several members)");
            return;
        }
        extend(field, "%s%s%s%s", *first->name ? "." : "", first->name, last != first ? ".." : "",
               last != first ? last->name : "");
        if (!is_in_array) {
            field->offset += first->offset;
            field->size = last->offset + last->size - first->offset;
        }
        if (last != first)
            return;
        offset -= first->offset;
        type = first->type;
    }
}

static void describe_offsets(struct field *field, const struct data_use *use)
{
    if (use->size && use->offset_step == 0) {
        *field = (struct field){.offset = use->offset, .size = use->size};
        extend(field, "+%" PRIu64, field->offset);
    } else if (use->size && use->offset_step > use->size) {
        *field = (struct field){.offset = use->offset % use->offset_step, .size = use->size};
        extend(field, "+%" PRIu64 " of each %" PRIu64 " bytes", field->offset, use->offset_step);
    } else {
        *field = (struct field){"any offset", .size = use->size};
    }
}

bool data_use_field(const struct data_use *use, struct field *field)
{
    const struct data_object *object = use->object;
    const struct data_type *type = object->type;
    bool is_variable = text_equal(object->kind, "variable");
    if (!type || !type->size || (use->offset >= type->size && !data_object_is_array(object))) {
        describe_offsets(field, use);
        return false;
    }
    *field = (struct field){.size = data_object_element(object)->size};
    extend(field, "%s%s", is_variable ? object->name : type->name,
           !is_variable && !type->members.count ? "[]" : "");
    for (; type->element; type = type->element)
        extend(field, "[]");
    narrow(field, type, use->offset, use->offset_step, use->size);
    return true;
}
