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
