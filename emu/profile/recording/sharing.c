#include "profile/recording/sharing.h"

#include "base/hash.h"

enum { MASK_BITS = 64 };

struct sharing *sharing_open(struct objects *objects, uint64_t line_size)
{
    struct sharing *sharing = NEW(struct sharing);
    *sharing = (struct sharing){objects, .line_size = line_size};
    return sharing;
}

void sharing_close(struct sharing *sharing)
{
    if (!sharing)
        return;
    array_free_all(&sharing->lines);
    array_free_all(&sharing->uses);
    map_clear(&sharing->line_of);
    map_clear(&sharing->other_lines_of);
    map_clear(&sharing->use_of);
    free(sharing);
}

static struct shared_line *add_line(struct sharing *sharing, struct map *map, uint64_t key,
                                    struct shared_line content)
{
    struct shared_line *line = *array_push(&sharing->lines) = NEW(struct shared_line);
    *line = content;
    line->id = sharing->lines.count;
    sharing->single_lines += line->is_single;
    map_put(map, key, line);
    return line;
}

/* NULL for a use that is not worth keeping. */
static const struct shared_line *line_for(struct sharing *sharing, const struct shared_use *use,
                                          uint32_t object)
{
    uint64_t address = align_down(use->address, sharing->line_size);
    const struct shared_line *line = map_get(&sharing->line_of, address);
    if (!line && use->is_contended && sharing->single_lines < MAX_CONTENDED_LINES)
        return add_line(sharing, &sharing->line_of, address,
                        (struct shared_line){.is_single = true, .address = address});
    if (line || !use->missed)
        return line;
    return map_get(&sharing->other_lines_of, object)
               ?: add_line(sharing, &sharing->other_lines_of, object, (struct shared_line){.object = object});
}

static uint64_t bytes_of(const struct sharing *sharing, const struct shared_use *use)
{
    uint64_t grain = sharing_grain(sharing->line_size), offset = use->address % sharing->line_size;
    return UINT64_MAX << offset / grain & UINT64_MAX >> (MASK_BITS - 1 - (offset + use->size - 1) / grain);
}

void sharing_note(struct sharing *sharing, const struct shared_use *use, const struct instruction_info *info,
                  uint32_t context)
{
    struct object_place place = objects_locate(sharing->objects, use->address);
    const struct shared_line *line = line_for(sharing, use, place.object);
    if (!line)
        return;
    int64_t offset = line->is_single ? (int64_t)(place.offset - (use->address - line->address)) : 0;
    uint64_t key = pair_key(line->id, info->id);
    key = random_next(&key) ^ pair_key(context, place.object);
    key = random_next(&key) ^ offset;
    struct line_use *known = map_get(&sharing->use_of, key);
    if (!known) {
        known = *array_push(&sharing->uses) = NEW(struct line_use);
        *known = (struct line_use){line, info, context, place.object, .offset = offset};
        map_put(&sharing->use_of, key, known);
    }
    *(use->writes ? &known->written : &known->read) |= bytes_of(sharing, use);
    known->accesses++;
    known->misses += use->missed;
}
