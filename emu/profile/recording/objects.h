/* The data objects of a run, and which one is at an address: a variable, all the heap blocks or
 * mappings that one place in the program asked for, or a stack. */
#pragma once

#include "isa/record.h"
#include "profile/recording/address_map.h"
#include "profile/recording/stack.h"

enum object_kind {
    OBJECT_VARIABLE,
    OBJECT_HEAP,
    OBJECT_MAPPING,
    OBJECT_STACK,
    OBJECT_OTHER,
    OBJECT_KIND_COUNT
};

struct object {
    uint32_t id; /* from 1 */
    enum object_kind kind;
    const char *name;
    struct source_line line; /* that allocated it */
    uint64_t blocks, bytes;  /* in all, freed or not */

    /* What its type can be learnt from. */
    struct image *image; /* of a variable, or of the code that asked for the first block; or NULL */
    uint64_t address;    /* of either, in the file */
    const struct instruction_info *origin; /* the call in the user's code that led to that; or NULL */
    uint64_t least_size, size_divisor;     /* of its blocks. The second divides all their sizes. */
};

struct loaded_image {
    struct image *image;
    uint64_t bias, code;
};

/* Where they are in one address space. Empty when zeroed. */
struct object_places {
    struct address_map address_map;
    ARRAY(struct loaded_image) images;
    bool has_main_stack;
    struct owned_range newest_block;
};

void object_places_copy(struct object_places *copy,
                        const struct object_places *places); /* into an empty one */
void object_places_clear(struct object_places *places);

/* Empty when zeroed, but for `code`. */
struct objects {
    const struct code *code;
    ARRAY(struct object) all;
    struct names names;
    struct map by_key;           /* ids, by a hash of what tells one object from another */
    struct object_places places; /* in the running space */
    uint64_t version;            /* rises whenever a range from objects_range_at may have changed */
};

void objects_clear(struct objects *objects);

/* Takes any record that is not a block. `stack` is the running thread's, or NULL. */
void objects_take_event(struct objects *objects, const struct record *record, const struct stack *stack);

/* The object at `address`, unless that is in a small heap block, and how far it reaches. */
struct owned_range objects_range_at(struct objects *objects, uint64_t address);

/* Where the variable, block or mapping of such a range starts. */
uint64_t objects_base_of(const struct objects *objects, struct owned_range range);

/* The small heap block that holds `address`, as from address_map_block_at. */
static inline struct owned_range objects_block_at(const struct objects *objects, uint64_t address)
{
    return address_map_block_at(&objects->places.address_map, address);
}

/* An address, as a place in a variable, block or mapping. */
struct object_place {
    uint32_t object;
    uint64_t offset;
};
struct object_place objects_locate(struct objects *objects, uint64_t address);
