#include "profile/recording/objects.h"

#include <inttypes.h>

#include "base/file.h"
#include "base/hash.h"
#include "base/text.h"
#include "image/demangle.h"

enum { FRAMES_SEARCHED = 32 }; /* for the caller that wanted a block */

void object_places_copy(struct object_places *copy, const struct object_places *places)
{
    address_map_copy(&copy->address_map, &places->address_map);
    array_each(image, &places->images)
        *array_push(&copy->images) = *image;
    copy->has_main_stack = places->has_main_stack;
}

void object_places_clear(struct object_places *places)
{
    address_map_clear(&places->address_map);
    free(places->images.items);
    *places = (struct object_places){0};
}

void objects_clear(struct objects *objects)
{
    free(objects->all.items);
    names_clear(&objects->names);
    map_clear(&objects->by_key);
    object_places_clear(&objects->places);
}

static struct object *object_of(const struct objects *objects, uint32_t id)
{
    return &objects->all.items[id - 1];
}

static uint32_t find_id(const struct objects *objects, uint64_t key)
{
    return (uintptr_t)map_get(&objects->by_key, key);
}

static void remember_id(struct objects *objects, uint64_t key, uint32_t id)
{
    map_put(&objects->by_key, key, (void *)(uintptr_t)id);
}

static uint32_t add_object(struct objects *objects, uint64_t key, enum object_kind kind, const char *name)
{
    struct object object = {
        .id = objects->all.count + 1, .kind = kind, .name = names_intern(&objects->names, name)->text};
    *array_push(&objects->all) = object;
    remember_id(objects, key, object.id);
    return object.id;
}

static uint32_t named_object(struct objects *objects, enum object_kind kind, const char *name)
{
    uint64_t key = hash_bytes(name, strlen(name));
    uint32_t id = find_id(objects, key);
    return id ? id : add_object(objects, key, kind, name);
}

/* Its bookkeeping, and memory that it has not given out. */
static uint32_t allocator_object(struct objects *objects)
{
    return named_object(objects, OBJECT_OTHER, "[allocator]");
}

/* A call, with the line and function that its author would know it by. */
struct origin {
    const struct instruction_info *info;
    const struct scope *scope;
    struct source_line line;
};

static bool is_users(const struct origin *origin)
{
    if (!origin->info->module->image)
        return true;
    const struct image_facts *facts = image_facts(origin->info->module->image);
    if (!facts->is_program && path_is_library(facts->path))
        return false;
    /* In a program with debug information, code that has none came from a static library. */
    return origin->line.file ? !path_is_library(origin->line.file) : !facts->has_debug_info;
}

/* Goes out through the calls on the stack, inlined ones too, to the first that the user wrote. If that
 * is in a wrapper such as xmalloc, the next one is wanted as well. Returns how many it found. */
static size_t find_origins(const struct stack *stack, uint64_t return_address, struct origin origins[2])
{
    size_t found = 0, depth = stack ? stack->frames.count : 0;
    size_t deepest = depth - MIN(depth, (size_t)FRAMES_SEARCHED);
    while (return_address && depth > deepest &&
           stack->frames.items[depth - 1].return_address != return_address)
        depth--;
    for (; depth > deepest; depth--) {
        const struct instruction_info *info = stack->frames.items[depth - 1].call->info;
        for (struct origin at = {info, info ? info->scope : NULL,
                                 info ? info->line : (struct source_line){0}};
             at.scope; at = (struct origin){info, at.scope->parent, at.scope->call}) {
            if (!is_users(&at))
                continue;
            origins[found++] = at;
            if (found == 2 || !strcasestr(at.scope->function->name, "alloc"))
                return found;
        }
    }
    return found;
}

static char *describe_origin(const struct origin *origin)
{
    const struct instruction_info *info = origin->info;
    const char *function = origin->scope->function->name;
    if (origin->line.file)
        return text_format("%s (%s:%u)", function, basename(origin->line.file), origin->line.number);
    const char *module = info->module->image ? image_facts(info->module->image)->name : "[generated]";
    return text_format("%s (%s+0x%" PRIx64 ")", function, module, info->address);
}

static char *name_after_origins(const char *what, const struct origin *origins, size_t count)
{
    if (count == 0)
        return text_format("[%s of the libraries]", what);
    char *first = describe_origin(&origins[0]), *second = count > 1 ? describe_origin(&origins[1]) : NULL;
    char *name = text_format("%s from %s%s%s", what, first, second ? " for " : "", second ? second : "");
    free(first);
    free(second);
    return name;
}

/* While skipping there is no stack, and only the call that returned to `address` is known. */
static char *name_after_lone_call(const struct code *code, const char *what, uint64_t address,
                                  struct source_line *line)
{
    const struct code_range *range = address ? code_range_at(code, address) : NULL;
    if (!range)
        return text_format("[%s of skipped code]", what);
    struct image *image = range->module->image;
    struct source_place place = source_locate(image_source(image), address - 1 - range->bias);
    while (place.line.file && path_is_library(place.line.file) && place.scope && place.scope->parent)
        place = (struct source_place){place.scope->call, place.scope->parent};
    *line = place.line;
    if (!place.scope || !place.line.file)
        return text_format("%s from %s+0x%" PRIx64, what, image_facts(image)->name, address - range->bias);
    return text_format("%s from %s (%s:%u)", what, place.scope->function->name, basename(line->file),
                       line->number);
}

/* Counts `length` more bytes of the object that stands for the running call. */
static uint32_t claim(struct objects *objects, enum object_kind kind, const struct stack *stack,
                      uint64_t return_address, uint64_t length)
{
    struct origin origins[2] = {0};
    size_t count = find_origins(stack, return_address, origins);
    const uintptr_t identity[] = {kind, (uintptr_t)origins[0].info, (uintptr_t)origins[1].info,
                                  stack ? 0 : return_address + 1};
    uint64_t key = hash_bytes(identity, sizeof identity);
    uint32_t id = find_id(objects, key);
    if (!id) {
        const char *what = kind == OBJECT_HEAP ? "heap" : "mmap";
        struct source_line line = origins[count == 2].line;
        char *name = stack ? name_after_origins(what, origins, count)
                           : name_after_lone_call(objects->code, what, return_address, &line);
        id = named_object(objects, kind, name);
        object_of(objects, id)->line = line;
        remember_id(objects, key, id);
        free(name);
    }
    struct object *object = object_of(objects, id);
    const struct code_range *caller =
        object->blocks || !return_address ? NULL : code_range_at(objects->code, return_address);
    if (caller) {
        object->image = caller->module->image;
        object->address = return_address - caller->bias;
    }
    object->origin = object->blocks ? object->origin : origins[count == 2].info;
    object->least_size = object->least_size ? MIN(object->least_size, length) : length;
    object->size_divisor = greatest_common_divisor(object->size_divisor, length);
    object->blocks++;
    object->bytes += length;
    return id;
}

static void assign(struct objects *objects, struct owned_range owned)
{
    address_map_assign(&objects->places.address_map, owned);
    objects->version++;
}

static void add_block(struct objects *objects, const struct trace_event *event, const struct stack *stack)
{
    /* When new returns what malloc gave it, there is still only one block. */
    struct owned_range *block = &objects->places.newest_block;
    if (block->start == event->address) {
        object_of(objects, block->owner)->blocks--;
        object_of(objects, block->owner)->bytes -= block->end - block->start;
    }
    uint32_t owner = claim(objects, OBJECT_HEAP, stack, event->value, event->length);
    *block =
        (struct owned_range){event->address, event->address + MIN(event->length, ~event->address), owner};
    if (event->length >= LARGE_BLOCK || owner >= MANY_OWNERS)
        assign(objects, *block);
    else
        address_map_add_block(&objects->places.address_map, *block);
}

static void remove_block(struct objects *objects, uint64_t address)
{
    objects->places.newest_block = (struct owned_range){0};
    address_map_remove_block(&objects->places.address_map, address);
    struct owned_range range = address_map_range_at(&objects->places.address_map, address);
    if (range.start == address && range.owner && object_of(objects, range.owner)->kind == OBJECT_HEAP)
        assign(objects, (struct owned_range){range.start, range.end, allocator_object(objects)});
}

static bool is_in_allocator(const struct stack *stack)
{
    for (size_t back = 1; stack && back <= MIN(stack->frames.count, (size_t)FRAMES_SEARCHED); back++) {
        const char *name = frame_function(&stack->frames.items[stack->frames.count - back])->name;
        if (text_equal(name, "malloc") || text_equal(name, "calloc") || text_equal(name, "realloc"))
            return true;
    }
    return false;
}

static uint32_t owner_of_mapping(struct objects *objects, const struct trace_event *event,
                                 const struct stack *stack)
{
    if (event->value == MAP_FOR_IMAGE)
        return 0;
    if (event->value == MAP_FOR_BREAK || is_in_allocator(stack))
        return allocator_object(objects);
    if (event->value != MAP_FOR_STACK)
        return claim(objects, OBJECT_MAPPING, stack, 0, event->length);
    const char *name = objects->places.has_main_stack ? "[thread stacks]" : "[stack]";
    objects->places.has_main_stack = true;
    return named_object(objects, OBJECT_STACK, name);
}

static void unload_images(struct objects *objects, uint64_t start, uint64_t end)
{
    for (size_t i = objects->places.images.count; i-- > 0;)
        if (objects->places.images.items[i].code >= start && objects->places.images.items[i].code < end)
            objects->places.images.items[i] = objects->places.images.items[--objects->places.images.count];
}

void objects_take_event(struct objects *objects, const struct record *record, const struct stack *stack)
{
    const struct trace_event *event = record_event(record);
    uint64_t start = event->address, end = start + event->length;
    switch (record->kind) {
    case RECORD_MAP:
    case RECORD_UNMAP:
        unload_images(objects, start, end);
        assign(objects,
               (struct owned_range){
                   start, end, record->kind == RECORD_MAP ? owner_of_mapping(objects, event, stack) : 0});
        break;
    case RECORD_MODULE:
        *array_push(&objects->places.images) = (struct loaded_image){event->data, event->value, start};
        objects->version++;
        break;
    case RECORD_SPACE:
        objects->version++;
        break;
    case RECORD_ALLOCATE:
        add_block(objects, event, stack);
        break;
    case RECORD_FREE:
        remove_block(objects, start);
        break;
    default:
        break;
    }
}

static uint32_t variable_object(struct objects *objects, struct image *image, struct variable variable)
{
    const uint64_t identity[] = {(uintptr_t)image, variable.symbol ? variable.start : UINT64_MAX};
    uint64_t key = hash_bytes(identity, sizeof identity);
    uint32_t id = find_id(objects, key);
    if (id)
        return id;

    char *name;
    if (variable.symbol) {
        /* Compilers number a function's statics, as in "buffer.0", and the linker adds versions. */
        char *symbol = text_format("%.*s", (int)strcspn(variable.symbol + 1, "@") + 1, variable.symbol);
        char *dot = strrchr(symbol, '.');
        if (dot && dot > symbol && !dot[1 + strspn(dot + 1, "0123456789")])
            *dot = '\0';
        name = demangle(symbol);
        free(symbol);
    } else {
        name = text_format("[data of %s]", image_facts(image)->name);
    }
    id = add_object(objects, key, variable.symbol ? OBJECT_VARIABLE : OBJECT_OTHER, name);
    object_of(objects, id)->image = variable.symbol ? image : NULL;
    object_of(objects, id)->address = variable.start;
    object_of(objects, id)->blocks = variable.symbol != NULL;
    object_of(objects, id)->bytes = variable.symbol ? variable.end - variable.start : 0;
    free(name);
    return id;
}

struct owned_range objects_range_at(struct objects *objects, uint64_t address)
{
    struct owned_range range = address_map_range_at(&objects->places.address_map, address);
    if (range.owner && object_of(objects, range.owner)->kind == OBJECT_HEAP)
        return range;

    /* The dynamic linker maps a library in pieces, in any order, so images lie over all mappings. */
    array_each(loaded, &objects->places.images) {
        const struct variables *variables = image_variables(loaded->image);
        uint64_t start = variables->start + loaded->bias, end = variables->end + loaded->bias;
        if (address < start) {
            range.end = MIN(range.end, start);
        } else if (address >= end) {
            range.start = MAX(range.start, end);
        } else {
            struct variable variable = variables_find(variables, address - loaded->bias);
            return (struct owned_range){MAX(range.start, variable.start + loaded->bias),
                                        MIN(range.end, variable.end + loaded->bias),
                                        variable_object(objects, loaded->image, variable)};
        }
    }
    if (!range.owner)
        range.owner = named_object(objects, OBJECT_OTHER, "[other]");
    return range;
}

/* A variable may lie across mappings, as where data gives way to zeros. */
uint64_t objects_base_of(const struct objects *objects, struct owned_range range)
{
    const struct object *object = object_of(objects, range.owner);
    array_each(loaded, &objects->places.images)
        if (object->kind == OBJECT_VARIABLE && loaded->image == object->image)
            return object->address + loaded->bias;
    return range.start;
}

struct object_place objects_locate(struct objects *objects, uint64_t address)
{
    struct owned_range range = objects_block_at(objects, address);
    if (!range.owner)
        range = objects_range_at(objects, address);
    return (struct object_place){range.owner, address - objects_base_of(objects, range)};
}
