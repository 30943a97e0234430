#include "engine/translation.h"

#include <string.h>
#include <sys/mman.h>

#include "isa/isa.h"

/* Unicorn cuts a block whose translation grows too long, and its versions cut in different places.
 * Ours end before either would. Vector loads and stores weigh more, as it takes them apart. */
enum { MAX_WEIGHT = 96, BYTES_PER_WEIGHT = 16 };
enum { MAX_TRANSLATION_BYTES = (MAX_WEIGHT + 2) * MAX_INSTRUCTION_BYTES + 16 };
_Static_assert(MAX_WEIGHT + 1 <= (int)MAX_BLOCK_INSTRUCTIONS, "a site must fit in a block");
_Static_assert(MAX_TRANSLATION_BYTES <= (int)GUEST_PAGE, "a site reaches one page past its first at most");

struct watch_list {
    struct watch watch;
    struct watch_list *next;
};

struct translations {
    const struct backend *backend;
    void *state;
    struct space *space;
    struct decoder *decoder;
    struct map by_address, by_page; /* the latter holds lists, which keep out-of-date translations a while */
    struct map watches;
    struct map prefixes, partials;
    ARRAY(struct translation *) all;
    struct block *scratch;
    uint32_t next_id;
};

struct translations *translations_open(const struct backend *backend, void *state, enum isa isa,
                                       struct space *space)
{
    struct translations *translations = NEW(struct translations);
    *translations = (struct translations){
        .backend = backend, .state = state, .space = space, .decoder = decoder_open(isa)};
    translations->scratch =
        allocate(1, sizeof(struct block) + MAX_BLOCK_INSTRUCTIONS * sizeof(struct instruction));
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
    if (!translations)
        return;
    array_each(translation, &translations->all) {
        free((*translation)->block);
        free((*translation)->data);
        free(*translation);
    }
    map_each(entry, &translations->watches)
        free_watches(entry->value);
    map_clear(&translations->watches);
    map_clear(&translations->by_address);
    map_clear(&translations->by_page);
    map_free_values(&translations->prefixes);
    map_free_values(&translations->partials);
    decoder_close(translations->decoder);
    free(translations->all.items);
    free(translations->scratch);
    free(translations);
}

struct translation *translations_find(const struct translations *translations, uint64_t address)
{
    return map_get(&translations->by_address, address);
}

static struct block *copy_block(struct translations *translations, const struct instruction *first,
                                size_t count)
{
    struct block *copy = allocate(1, sizeof *copy + count * sizeof *first);
    *copy = (struct block){translations->next_id++, .count = count};
    memcpy(copy->instructions, first, count * sizeof *first);
    return copy;
}

const struct block *translations_prefix(struct translations *translations, const struct block *block,
                                        size_t count)
{
    uint64_t key = (uint64_t)block->id * MAX_BLOCK_INSTRUCTIONS + count;
    if (!map_get(&translations->prefixes, key))
        map_put(&translations->prefixes, key, copy_block(translations, block->instructions, count));
    return map_get(&translations->prefixes, key);
}

const struct block *translations_partial(struct translations *translations, const struct block *block,
                                         size_t index)
{
    const struct instruction *instruction = &block->instructions[index];
    struct block *partial = map_get(&translations->partials, (uintptr_t)instruction);
    if (!partial) {
        partial = copy_block(translations, instruction, 1);
        partial->is_partial = true;
        map_put(&translations->partials, (uintptr_t)instruction, partial);
    }
    return partial;
}

/* Can the code change with no word from the space? */
static bool is_volatile(const struct translations *translations, uint64_t address)
{
    const struct mapping *mapping = space_next(translations->space, address);
    return mapping->protection & PROT_WRITE || mapping->shared;
}

static bool is_hidden(const struct translations *translations, uint64_t address)
{
    for (const struct watch_list *list = map_get(&translations->watches, address); list; list = list->next)
        if (list->watch.hidden)
            return true;
    return false;
}

static bool stores(const struct instruction *instruction)
{
    for (size_t i = 0; i < instruction->access_count; i++)
        if (instruction->accesses[i].kind == ACCESS_WRITE)
            return true;
    return false;
}

/* What decoding found, on its way to becoming a translation. The instructions are in the scratch block. */
struct decoded_block {
    uint64_t address;
    uint8_t code[MAX_TRANSLATION_BYTES];
    size_t available; /* executable bytes in `code` */
    size_t hidden;    /* bytes before the first instruction */
    bool alone, undecodable, never_hot;
};

static void decode_block(struct translations *translations, struct decoded_block *draft)
{
    struct block *block = translations->scratch;
    bool rewritable = is_volatile(translations, draft->address);
    block->count = 0;
    for (size_t offset = 0, weight = 0;;) {
        struct instruction *instruction = &block->instructions[block->count];
        uint64_t address = draft->address + offset;
        const uint8_t *code = draft->code + offset;
        size_t size = draft->available - offset;
        if (offset && map_get(&translations->watches, address))
            return;
        if (!decoder_decode(translations->decoder, code, size, address, instruction)) {
            draft->undecodable = !offset;
            return;
        }
        if (!offset && is_hidden(translations, address)) {
            offset = draft->hidden = instruction->length;
            continue;
        }
        enum admission admission = translations->backend->admit(translations->state, instruction, code, size);
        if (admission != ADMIT) {
            draft->alone = !offset;
            draft->never_hot = !offset && admission == ADMIT_ALONE;
            block->count += draft->alone;
            return;
        }
        /* A branch may go over the weight, so that it stays with the compare that it fuses with. */
        if (weight >= MAX_WEIGHT && instruction->flow == FLOW_NEXT)
            return;
        block->count++;
        offset += instruction->length;
        weight += 1 + (instruction->access_count ? instruction->accesses[0].size / BYTES_PER_WEIGHT : 0);
        /* A store may rewrite the next instruction, which must then be decoded afresh. */
        if (instruction->flow != FLOW_NEXT || (rewritable && stores(instruction)))
            return;
    }
}

static void update_special(struct translation *translation)
{
    translation->special = translation->untranslated || translation->suspect || translation->watched ||
                           translation->alone || translation->irregular || translation->undecodable;
}

/* Works out what to expect of the first `count` instructions. */
static void set_count(struct translation *translation, size_t count)
{
    translation->count = translation->block->count = count;
    translation->size_count = 0;
    for (size_t i = 0; i < count && !translation->irregular && !translation->alone; i++) {
        const struct instruction *instruction = &translation->block->instructions[i];
        for (size_t j = 0; j < instruction->access_count && translation->handlings[i] == HANDLE_PLAIN; j++)
            translation->sizes[translation->size_count++] = instruction->accesses[j].size;
    }
    translation->sizes[translation->size_count] = UINT16_MAX;

    translation->stack_source = STACK_UNWANTED;
    const struct instruction *last = count ? &translation->block->instructions[count - 1] : NULL;
    if (!last || !flow_reports_stack(last->flow))
        return;
    translation->stack_source = STACK_REGISTER;
    if (last->traits & TRAIT_STACK_STEP && last->flow != FLOW_RETURN)
        translation->stack_source = STACK_PUSHED;
    else if (last->traits & TRAIT_STACK_STEP && last->length == 1) /* A longer one may pop more. */
        translation->stack_source = STACK_POPPED;
}

/* One allocation holds the translation and its arrays, so that the hot ones share its cache lines. */
static struct translation *allocate_translation(size_t count, size_t bytes)
{
    size_t sizes = (count * MAX_ACCESSES + 1) * sizeof(uint16_t);
    struct translation *translation = allocate(1, sizeof *translation + sizes + count + 2 * bytes);
    translation->sizes = (uint16_t *)(translation + 1);
    translation->handlings = (enum handling *)((uint8_t *)translation->sizes + sizes);
    translation->original = (uint8_t *)(translation->handlings + count);
    translation->patched = translation->original + bytes;
    return translation;
}

static size_t bytes_of_first(const struct decoded_block *draft, const struct block *block, size_t count)
{
    return count ? instruction_end(&block->instructions[count - 1]) - draft->address : draft->hidden;
}

/* Lets the backend patch the translation, and returns how many instructions stay in it. */
static size_t prepare(struct translations *translations, struct translation *translation, size_t hidden)
{
    struct preparation preparation = {
        .block = translation->block,
        .code = translation->patched + hidden,
        .handlings = translation->handlings,
        .count = translation->block->count,
    };
    translations->backend->prepare(translations->state, &preparation);
    translation->data = preparation.data;
    translation->irregular = translation->handlings[0] == HANDLE_IRREGULAR;

    size_t count = 1;
    while (count < preparation.count && !translation->irregular &&
           translation->handlings[count] != HANDLE_IRREGULAR)
        count++;
    translation->ends_in_trap = preparation.ends_in_trap && count == preparation.count;
    return count;
}

static struct translation *make_translation(struct translations *translations, uint64_t address)
{
    const struct backend *backend = translations->backend;
    struct decoded_block draft = {.address = address};
    draft.available = space_reach(translations->space, address, sizeof draft.code, PROT_EXEC);
    space_read(translations->space, address, draft.code, draft.available);
    decode_block(translations, &draft);

    size_t count = translations->scratch->count;
    size_t bytes =
        draft.undecodable ? MAX_INSTRUCTION_BYTES : bytes_of_first(&draft, translations->scratch, count);
    struct translation *translation = allocate_translation(count, bytes + backend->filler_length);
    translation->address = address;
    translation->block = copy_block(translations, translations->scratch->instructions, count);
    translation->untranslated = translation->special = true;
    translation->alone = draft.alone;
    translation->heat = draft.never_hot ? NEVER_HOT : 0;
    translation->undecodable = draft.undecodable;
    translation->watched = map_get(&translations->watches, address);
    memcpy(translation->original, draft.code, bytes + backend->filler_length);
    memcpy(translation->patched, draft.code, bytes);

    if (count && !translation->alone) {
        count = prepare(translations, translation, draft.hidden);
        bytes = bytes_of_first(&draft, translation->block, count);
    }
    set_count(translation, count);
    translation->length = translation->patched_length = MIN(bytes, draft.available);
    translation->suspect =
        is_volatile(translations, address) || is_volatile(translations, address + translation->length - 1);

    bool kept_from_unicorn = translation->alone || translation->undecodable;
    if (kept_from_unicorn || !count || translation->block->instructions[count - 1].flow == FLOW_NEXT) {
        size_t offset = kept_from_unicorn ? 0 : translation->length;
        memcpy(translation->patched + offset, backend->filler, backend->filler_length);
        translation->patched_length = MIN(offset + backend->filler_length, draft.available);
    }
    return translation;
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
    translation->suspect = is_volatile(translations, translation->address) ||
                           is_volatile(translations, translation->address + translation->length - 1);
    update_special(translation);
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

    translation = make_translation(translations, address);
    uint64_t page = align_down(address, GUEST_PAGE);
    translation->next_on_page = map_get(&translations->by_page, page);
    map_put(&translations->by_page, page, translation);
    map_put(&translations->by_address, address, translation);
    *array_push(&translations->all) = translation;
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
        set_count(translation, count);
    }
}

/* Drops the translations that start on `page` and overlap the range, or only makes them suspect. */
static void invalidate_page(struct translations *translations, uint64_t page, uint64_t start, uint64_t end,
                            bool replaced)
{
    struct translation *kept = NULL, *next;
    for (struct translation *translation = map_remove(&translations->by_page, page); translation;
         translation = next) {
        next = translation->next_on_page;
        if (translation->address < end && translation->address + translation->length > start) {
            translation->suspect = translation->special = true;
            if (translation->compiled)
                translations->backend->link(translations->state, translation->address, NULL);
            if (replaced)
                drop(translations, translation);
        }
        if (translation->address != NO_ADDRESS) {
            translation->next_on_page = kept;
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
    struct watch_list *added = NEW(struct watch_list), *last = map_get(&translations->watches, watch.address);
    added->watch = watch;
    if (!last || watch.hidden) {
        uint64_t page = align_down(watch.address, GUEST_PAGE);
        invalidate_page(translations, page - GUEST_PAGE, watch.address, watch.address + 1, true);
        invalidate_page(translations, page, watch.address, watch.address + 1, true);
    }
    while (last && last->next)
        last = last->next;
    if (last)
        last->next = added;
    else
        map_put(&translations->watches, watch.address, added);
}

void translations_fire_watches(struct translations *translations, uint64_t address, struct engine *engine)
{
    for (const struct watch_list *list = map_get(&translations->watches, address); list; list = list->next)
        list->watch.reached(list->watch.context, engine);
}
