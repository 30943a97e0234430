/* Makes translations, and keeps those of spaces that have gone for later ones to take up. */
#include <sys/mman.h>

#include "base/hash.h"
#include "engine/translator.h"
#include "isa/isa.h"

/* Unicorn cuts a block whose translation grows too long, and its versions cut in different places.
 * Ours end before either would. Vector loads and stores weigh more, as it takes them apart. */
enum { MAX_WEIGHT = 96, BYTES_PER_WEIGHT = 16 };
_Static_assert((MAX_WEIGHT + 2) * MAX_INSTRUCTION_BYTES + 16 <= MAX_TRANSLATION_BYTES, "with its filler");
_Static_assert(MAX_WEIGHT + 1 <= (int)MAX_BLOCK_INSTRUCTIONS, "a translation must fit in a block");
_Static_assert(MAX_TRANSLATION_BYTES <= (int)GUEST_PAGE,
               "a translation reaches one page past its first at most");

struct translator {
    const struct backend *backend;
    void *state;
    struct decoder *decoder;
    struct map prefixes, partials;
    ARRAY(struct translation *) all;
    struct map spare; /* lists, by `key` */
    struct block *scratch;
    uint32_t next_id;
};

struct translator *translator_open(const struct backend *backend, void *state, enum isa isa)
{
    struct translator *translator = NEW(struct translator);
    *translator = (struct translator){backend, state, .decoder = decoder_open(isa)};
    translator->scratch =
        allocate(1, sizeof(struct block) + MAX_BLOCK_INSTRUCTIONS * sizeof(struct instruction));
    return translator;
}

void translator_close(struct translator *translator)
{
    array_each(translation, &translator->all) {
        free((*translation)->block);
        free((*translation)->data);
        free(*translation);
    }
    map_clear(&translator->spare);
    map_free_values(&translator->prefixes);
    map_free_values(&translator->partials);
    decoder_close(translator->decoder);
    free(translator->all.items);
    free(translator->scratch);
    free(translator);
}

static struct block *copy_block(struct translator *translator, const struct instruction *first, size_t count)
{
    struct block *copy = allocate(1, sizeof *copy + count * sizeof *first);
    *copy = (struct block){translator->next_id++, .count = count};
    memcpy(copy->instructions, first, count * sizeof *first);
    return copy;
}

const struct block *translator_prefix(struct translator *translator, const struct block *block, size_t count)
{
    uint64_t key = (uint64_t)block->id * MAX_BLOCK_INSTRUCTIONS + count;
    if (!map_get(&translator->prefixes, key))
        map_put(&translator->prefixes, key, copy_block(translator, block->instructions, count));
    return map_get(&translator->prefixes, key);
}

const struct block *translator_partial(struct translator *translator, const struct block *block, size_t index)
{
    const struct instruction *instruction = &block->instructions[index];
    struct block *partial = map_get(&translator->partials, (uintptr_t)instruction);
    if (!partial) {
        partial = copy_block(translator, instruction, 1);
        partial->is_partial = true;
        map_put(&translator->partials, (uintptr_t)instruction, partial);
    }
    return partial;
}

static bool is_hidden(const struct map *watches, uint64_t address)
{
    for (const struct watch_list *list = map_get(watches, address); list; list = list->next)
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

static void decode_block(struct translator *translator, const struct map *watches, bool rewritable,
                         struct decoded_block *draft)
{
    struct block *block = translator->scratch;
    block->count = 0;
    for (size_t offset = 0, weight = 0;;) {
        struct instruction *instruction = &block->instructions[block->count];
        uint64_t address = draft->address + offset;
        const uint8_t *code = draft->code + offset;
        size_t size = draft->available - offset;
        if (offset && map_get(watches, address))
            return;
        if (!decoder_decode(translator->decoder, code, size, address, instruction)) {
            draft->undecodable = !offset;
            return;
        }
        if (!offset && is_hidden(watches, address)) {
            offset = draft->hidden = instruction->length;
            continue;
        }
        enum admission admission = translator->backend->admit(translator->state, instruction, code, size);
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

void translation_set_count(struct translation *translation, size_t count)
{
    translation->count = translation->block->count = count;
    translation->size_count = 0;
    for (size_t i = 0; i < count && !translation->irregular && !translation->alone; i++) {
        const struct instruction *instruction = &translation->block->instructions[i];
        for (size_t j = 0; j < instruction->access_count && translation->handlings[i] == HANDLE_PLAIN; j++)
            translation->sizes[translation->size_count++] = instruction->accesses[j].size;
    }
    translation->sizes[translation->size_count] = UINT16_MAX;
    translation->written = written_since_trap(translation->block, translation->handlings, count);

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
static size_t prepare(struct translator *translator, struct translation *translation, size_t hidden)
{
    struct preparation preparation = {
        .block = translation->block,
        .code = translation->patched + hidden,
        .handlings = translation->handlings,
        .count = translation->block->count,
    };
    translator->backend->prepare(translator->state, &preparation);
    translation->data = preparation.data;
    translation->irregular = translation->handlings[0] == HANDLE_IRREGULAR;

    size_t count = 1;
    while (count < preparation.count && !translation->irregular &&
           translation->handlings[count] != HANDLE_IRREGULAR)
        count++;
    translation->ends_in_trap = preparation.ends_in_trap && count == preparation.count;
    return count;
}

static size_t bytes_decoded(const struct translator *translator, const struct decoded_block *draft)
{
    return draft->undecodable ? MAX_INSTRUCTION_BYTES
                              : bytes_of_first(draft, translator->scratch, translator->scratch->count);
}

static struct translation *make_translation(struct translator *translator, const struct decoded_block *draft)
{
    const struct backend *backend = translator->backend;
    size_t count = translator->scratch->count;
    size_t bytes = bytes_decoded(translator, draft);
    struct translation *translation = allocate_translation(count, bytes + backend->filler_length);
    translation->block = copy_block(translator, translator->scratch->instructions, count);
    translation->alone = draft->alone;
    translation->heat = draft->never_hot ? NEVER_HOT : 0;
    translation->undecodable = draft->undecodable;
    memcpy(translation->original, draft->code, bytes + backend->filler_length);
    memcpy(translation->patched, draft->code, bytes);

    if (count && !translation->alone) {
        count = prepare(translator, translation, draft->hidden);
        bytes = bytes_of_first(draft, translation->block, count);
    }
    translation_set_count(translation, count);
    translation->length = translation->patched_length = MIN(bytes, draft->available);

    bool kept_from_unicorn = translation->alone || translation->undecodable;
    if (kept_from_unicorn || !count || translation->block->instructions[count - 1].flow == FLOW_NEXT) {
        size_t offset = kept_from_unicorn ? 0 : translation->length;
        memcpy(translation->patched + offset, backend->filler, backend->filler_length);
        translation->patched_length = MIN(offset + backend->filler_length, draft->available);
    }
    return *array_push(&translator->all) = translation;
}

/* All that a translation follows from, and the file that readers of the trace take its block to be in. */
static uint64_t key_of(const struct translator *translator, const struct decoded_block *draft,
                       const struct mapping *mapping)
{
    size_t bytes = bytes_decoded(translator, draft);
    const uint16_t shape[] = {MIN(draft->available, bytes + translator->backend->filler_length),
                              draft->hidden, draft->alone + draft->never_hot};
    uint64_t seed = draft->address,
             file = mapping->file ? mapping->version + (mapping->start - mapping->offset) : 0;
    return hash_more(hash_more(random_next(&seed) ^ file, shape, sizeof shape), draft->code, bytes);
}

struct translation *translator_translate(struct translator *translator, struct space *space,
                                         const struct map *watches, uint64_t address)
{
    struct decoded_block draft = {.address = address};
    const struct mapping *mapping = space_next(space, address);
    draft.available = space_reach(space, address, sizeof draft.code, PROT_EXEC);
    space_read(space, address, draft.code, draft.available);
    decode_block(translator, watches, code_is_volatile(mapping), &draft);

    uint64_t key = key_of(translator, &draft, mapping);
    struct translation *translation = map_remove(&translator->spare, key);
    if (!translation)
        translation = make_translation(translator, &draft);
    else if (translation->next)
        map_put(&translator->spare, key, translation->next);
    translation->key = key;
    return translation;
}

void translator_unlink(const struct translator *translator, const struct translation *translation)
{
    if (translation->compiled)
        translator->backend->link(translator->state, translation->address, NULL);
}

void translator_take_back(struct translator *translator, struct translation *translation)
{
    translation->next = map_get(&translator->spare, translation->key);
    map_put(&translator->spare, translation->key, translation);
}
