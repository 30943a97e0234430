#include "engine/translation.h"

#include "base/memory.h"

struct translations {
    struct translator *translator;
    struct space *space;
    struct map by_address, by_page; /* the latter holds lists, which keep out-of-date translations a while */
    struct map watches;
    ARRAY(struct translation *) borrowed;
};

struct translations *translations_open(struct translator *translator, struct space *space)
{
    struct translations *translations = NEW(struct translations);
    *translations = (struct translations){translator, .space = space};
    return translations;
}

static void free_watches(struct watch_list *list)
{
    for (struct watch_list *next; list; list = next) {
        next = list->next;
        free(list);
    }
}

void translations_close(struct translations *translations)
{
    array_each(translation, &translations->borrowed)
        translator_take_back(translations->translator, *translation);
    map_each(entry, &translations->watches)
        free_watches(entry->value);
    map_clear(&translations->watches);
    map_clear(&translations->by_address);
    map_clear(&translations->by_page);
    free(translations->borrowed.items);
    free(translations);
}

struct translation *translations_find(const struct translations *translations, uint64_t address)
{
    return map_get(&translations->by_address, address);
}

static void update_special(struct translation *translation)
{
    translation->special = translation->untranslated || translation->suspect || translation->watched ||
                           translation->alone || translation->irregular || translation->undecodable;
}

static void update_suspect(const struct translations *translations, struct translation *translation)
{
    translation->suspect =
        code_is_volatile(space_next(translations->space, translation->address)) ||
        code_is_volatile(space_next(translations->space, translation->address + translation->length - 1));
    update_special(translation);
}

static void drop(struct translations *translations, struct translation *translation)
{
    map_remove(&translations->by_address, translation->address);
    translation->address = NO_ADDRESS;
}

bool translations_confirm(struct translations *translations, struct translation *translation)
{
    uint8_t code[MAX_TRANSLATION_BYTES];
    if (space_reach(translations->space, translation->address, translation->length, PROT_EXEC) <
            translation->length ||
        !space_read(translations->space, translation->address, code, translation->length) ||
        memcmp(code, translation->original, translation->length) != 0) {
        drop(translations, translation);
        return false;
    }
    update_suspect(translations, translation);
    return true;
}

struct translation *translations_require(struct translations *translations, uint64_t address)
{
    struct translation *translation = translations_find(translations, address);
    if (translation && !translation->undecodable &&
        (!translation->suspect || translations_confirm(translations, translation)))
        return translation;
    if (translations_find(translations, address))
        drop(translations, translation);

    translation =
        translator_translate(translations->translator, translations->space, &translations->watches, address);
    translation->address = address;
    translation->successors[0] = translation->successors[1] = NULL;
    translation->untranslated = true;
    translation->watched = map_get(&translations->watches, address);
    update_suspect(translations, translation);

    uint64_t page = align_down(address, GUEST_PAGE);
    translation->next = map_get(&translations->by_page, page);
    map_put(&translations->by_page, page, translation);
    map_put(&translations->by_address, address, translation);
    *array_push(&translations->borrowed) = translation;
    return translation;
}

/* Writes only what differs, so that pages with no patch stay shared with their file. */
static void overwrite(struct translations *translations, uint64_t address, const uint8_t *bytes, size_t size)
{
    for (size_t done = 0, piece; done < size; done += piece) {
        struct window arena = space_arena(translations->space, address + done);
        uint8_t *host = arena.host + (address + done - arena.start);
        piece = MIN(size - done, arena.end - address - done);
        if (memcmp(host, bytes + done, piece) != 0)
            memcpy(host, bytes + done, piece);
    }
}

void translations_patch(struct translations *translations, struct translation *translation)
{
    /* The bytes under the filler belong to the next translation, and may have changed on their own. */
    translation->patched_length =
        space_reach(translations->space, translation->address, translation->patched_length, PROT_EXEC);
    space_read(translations->space, translation->address, translation->original, translation->patched_length);
    overwrite(translations, translation->address, translation->patched, translation->patched_length);
    translation->untranslated = translation->special = true;
}

void translations_unpatch(struct translations *translations, struct translation *translation,
                          uint32_t translated)
{
    overwrite(translations, translation->address, translation->original, translation->patched_length);
    translation->untranslated = !translated;
    update_special(translation);
    if (!translated || translated >= translation->length || translation->ends_in_trap || translation->alone ||
        translation->undecodable)
        return;

    /* Unicorn ends a block by itself after some instructions, such as popf. A retranslation does so
     * in the same place, and no backend compiles them, so a block that the trace has seen never changes. */
    size_t count = 0;
    while (count < translation->count &&
           translation->block->instructions[count].address < translation->address + translated)
        count++;
    if (count < translation->count) {
        assert(!translation->compiled);
        translation_set_count(translation, count);
    }
}

/* Drops the translations that start on `page` and overlap the range, or only makes them suspect. */
static void invalidate_page(struct translations *translations, uint64_t page, uint64_t start, uint64_t end,
                            bool replaced)
{
    struct translation *kept = NULL, *next;
    for (struct translation *translation = map_remove(&translations->by_page, page); translation;
         translation = next) {
        next = translation->next;
        if (translation->address < end && translation->address + translation->length > start) {
            translation->suspect = translation->special = true;
            translator_unlink(translations->translator, translation);
            if (replaced)
                drop(translations, translation);
        }
        if (translation->address != NO_ADDRESS) {
            translation->next = kept;
            kept = translation;
        }
    }
    if (kept)
        map_put(&translations->by_page, page, kept);
}

/* The keys of `map` from `low` up to `high`, collected so that the map may then change. */
typedef ARRAY(uint64_t) key_list;
static key_list keys_between(const struct map *map, uint64_t low, uint64_t high)
{
    key_list keys = {0};
    map_each(entry, map)
        if (entry->key >= low && entry->key < high)
            *array_push(&keys) = entry->key;
    return keys;
}

void translations_invalidate(struct translations *translations, uint64_t start, uint64_t end, bool replaced)
{
    if (space_is_free(translations->space, start, end))
        return;
    uint64_t low = start - MIN(start, GUEST_PAGE);
    if ((end - low) / GUEST_PAGE <= translations->by_page.count) {
        for (uint64_t page = low; page < end; page += GUEST_PAGE)
            invalidate_page(translations, page, start, end, replaced);
    } else {
        key_list pages = keys_between(&translations->by_page, low, end);
        array_each(page, &pages)
            invalidate_page(translations, *page, start, end, replaced);
        free(pages.items);
    }
    if (replaced) {
        key_list addresses = keys_between(&translations->watches, start, end);
        array_each(address, &addresses)
            free_watches(map_remove(&translations->watches, *address));
        free(addresses.items);
    }
}

void translations_watch(struct translations *translations, struct watch watch)
{
    struct watch_list *last = NULL;
    for (struct watch_list *list = map_get(&translations->watches, watch.address); list; list = list->next) {
        if (list->watch.reached == watch.reached && list->watch.context == watch.context)
            return;
        last = list;
    }
    if (!last || watch.hidden) {
        uint64_t page = align_down(watch.address, GUEST_PAGE);
        invalidate_page(translations, page - GUEST_PAGE, watch.address, watch.address + 1, true);
        invalidate_page(translations, page, watch.address, watch.address + 1, true);
    }
    struct watch_list *added = NEW(struct watch_list);
    added->watch = watch;
    if (last)
        last->next = added;
    else
        map_put(&translations->watches, watch.address, added);
}

void translations_copy_watches(struct translations *translations, const struct translations *source)
{
    map_each(entry, &source->watches)
        for (const struct watch_list *list = entry->value; list; list = list->next)
            translations_watch(translations, list->watch);
}

void translations_fire_watches(struct translations *translations, uint64_t address,
                               struct processor *processor)
{
    for (const struct watch_list *list = map_get(&translations->watches, address); list; list = list->next)
        list->watch.reached(list->watch.context, processor);
}
