/* Places in a data object, by the names that its source gives them. */
#pragma once

#include "profile/reading/data.h"

/* The innermost part of a type that holds an offset. */
struct field {
    char path[256];        /* from the type: "[3].position.x", or empty for the whole */
    uint64_t offset, size; /* in the type. For a hole, these reach to the next member. */
};

struct field field_at(const struct data_type *type, uint64_t offset);

/* Whether each of a typed object's blocks holds more than one of its type. */
bool data_object_is_array(const struct data_object *object);

/* The same for an object. The path is a whole name: "totals[1].hits"; for a block, "counter[1].hits" or
 * "counter.hits", after its type; or with no type, "totals+8" for a stretch of `size` bytes. */
struct field data_object_field(const struct data_object *object, uint64_t offset, uint64_t size);

/* What is left of a typed object's type without its outer arrays. */
const struct data_type *data_object_element(const struct data_object *object);

/* What a use touches in any element: "particles[].position.x", "node.keys[]", or "p.x..y" for an access that
 * spans members. Its offset is in the element. If the type is unknown, it is "+8 of each 64 bytes", and this
 * returns false. */
bool data_use_field(const struct data_use *use, struct field *field);
