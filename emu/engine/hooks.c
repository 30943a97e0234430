/* Follows Unicorn from block to block, opening and committing a record for each.
 *
 * No region is executable as far as Unicorn knows, so it asks before each fetch while it translates.
 * That is the moment to decode the block and patch it. The block hook that follows takes the patches
 * out again. */
#include <inttypes.h>
#include <sys/mman.h>

#include "engine/internal.h"

void hooks_pause(struct engine *engine, enum pause pause, uint64_t resume)
{
    engine->running.stopping = true;
    engine->pause = pause;
    engine->resume = resume;
    uc_emu_stop(engine->unicorn);
}

static void stop_before(struct engine *engine, uint64_t address, struct stop stop)
{
    engine->stop = stop;
    hooks_pause(engine, PAUSE_STOP, address);
}

static _Noreturn void report_mismatch(const struct engine *engine)
{
    fatal("internal error: the memory accesses of the block at 0x%" PRIx64 " were not as decoded",
          engine->running.block->instructions[0].address);
}

static uint64_t stack_pointer(struct engine *engine)
{
    if (engine->translation->stack_source == STACK_PUSHED)
        return engine->running.words[-1];
    if (engine->translation->stack_source == STACK_POPPED)
        return engine->running.words[-1] + sizeof(uint64_t);
    uint64_t value;
    uc_reg_read(engine->unicorn, engine->backend->sp_register, &value);
    return value;
}

/* For a block that Unicorn ran. */
static inline void commit(struct engine *engine, uint64_t next)
{
    const struct translation *translation = engine->translation;
    if (unlikely(engine->unreported || engine->next_size != translation->sizes + translation->size_count)) {
        if (!engine->sorted)
            report_mismatch(engine);
        engine->sorted = NULL;
        engine->unreported = 0;
    }
    engine->running.written |= translation->written;
    uint64_t stack = translation->stack_source ? stack_pointer(engine) : 0;
    trace_append_block(engine->trace, translation->block, next, stack, engine->running.words);
    trace_make_room(engine->trace);
    engine_check_stack(engine, next, stack);
}

void hooks_finish_block(struct engine *engine, uint64_t next)
{
    if (engine->translation)
        commit(engine, next);
    engine->translation = NULL;
}

static inline void open_record(struct engine *engine, struct translation *translation)
{
    engine->translation = translation;
    engine->running.block = translation->block;
    engine->running.words = engine->trace->record->words;
    engine->running.data = translation->data;
    engine->running.traps = 0;
    engine->next_size = translation->sizes;
}

bool hooks_make_hot(struct engine *engine, struct translation *translation)
{
    bool compilable = engine->backend->compile && !engine->stepwise && translation->count;
    if (compilable && !translation->compiled && translation->heat >= 0)
        translation->compiled = engine->backend->compile(engine->state, translation->block);
    translation->heat = translation->compiled ? engine->hot : NEVER_HOT;
    return translation->compiled;
}

/* Everything about entering a block that is not the usual case. `translation` may be NULL. */
static NOINLINE void enter_slow(struct engine *engine, struct translation *translation, uint64_t address,
                                uint32_t size)
{
    engine->translation = NULL;
    if (translation && translation == engine->translating) {
        translations_unpatch(engine->translations, translation, size);
        engine->translating = NULL;
    }
    if (!engine_has_budget(engine)) {
        stop_before(engine, address, (struct stop){.reason = STOP_BUDGET});
        return;
    }
    if (!translation || translation->untranslated ||
        (translation->suspect && !translations_confirm(engine->translations, translation))) {
        hooks_pause(engine, PAUSE_STALE, address);
        return;
    }
    if (translation->undecodable) {
        stop_before(engine, address, (struct stop){.reason = STOP_ILLEGAL, .address = address});
        return;
    }

    if (translation->watched)
        translations_fire_watches(engine->translations, address, &engine->processor);
    if (!engine_has_budget(engine)) {
        stop_before(engine, address, (struct stop){.reason = STOP_BUDGET});
        return;
    }
    if (translation->count)
        open_record(engine, translation);
    if (++translation->heat >= engine->hot && hooks_make_hot(engine, translation))
        hooks_pause(engine, PAUSE_HOT, address);
    else if (translation->alone)
        hooks_pause(engine, PAUSE_ALONE, address);
    else if (translation->irregular && !engine->stepwise)
        accesses_sort_for(engine, translation->block->instructions);
}

static inline struct translation *known_successor(const struct translation *previous, uint64_t address)
{
    struct translation *const *known = previous->successors;
    if (likely(known[0] && known[0]->address == address))
        return known[0];
    return likely(known[1] && known[1]->address == address) ? known[1] : NULL;
}

static inline struct translation *successor(struct engine *engine, struct translation *previous,
                                            uint64_t address)
{
    struct translation *translation = known_successor(previous, address);
    if (likely(translation))
        return translation;
    previous->successors[1] = previous->successors[0];
    return previous->successors[0] = translations_find(engine->translations, address);
}

static void on_block(UNUSED uc_engine *unicorn, uint64_t address, uint32_t size, void *context)
{
    struct engine *engine = context;
    if (unlikely(engine->running.stopping))
        return;
    struct translation *translation;
    if (likely(engine->translation)) {
        commit(engine, address);
        translation = successor(engine, engine->translation, address);
    } else {
        translation = translations_find(engine->translations, address);
    }
    if (likely(translation && !translation->special && engine_has_budget(engine) &&
               ++translation->heat < engine->hot))
        open_record(engine, translation);
    else
        enter_slow(engine, translation, address, size);
}

/* Stepwise, each instruction that Unicorn runs says so itself, and claims the callbacks that follow. */
static void on_instruction(UNUSED uc_engine *unicorn, uint64_t address, UNUSED uint32_t size, void *context)
{
    struct engine *engine = context;
    const struct translation *translation = engine->running.stopping ? NULL : engine->translation;
    for (size_t i = 0; translation && i < translation->count; i++)
        if (translation->block->instructions[i].address == address &&
            translation->handlings[i] != HANDLE_TRAPPED)
            accesses_sort_for(engine, &translation->block->instructions[i]);
}

static bool on_fetch(UNUSED uc_engine *unicorn, uc_mem_type type, uint64_t address, int size,
                     UNUSED int64_t value, void *context)
{
    struct engine *engine = context;
    const struct translation *translation = engine->translating;
    /* It may end beyond the translation: Unicorn makes a fetch across pages into two aligned ones. */
    if (likely(translation && type == UC_MEM_FETCH_PROT &&
               address < translation->address + translation->patched_length))
        return true;
    lifetime_note_translation(engine);
    if (engine->running.stopping)
        return false;

    uint64_t start = translation ? translation->address : address;
    if (space_reach(engine->space, address, size, PROT_EXEC) < (uint64_t)size) {
        hooks_finish_block(engine, start);
        stop_before(engine, start, engine_memory_fault(engine, address, size, PROT_EXEC));
        return false;
    }
    if (type == UC_MEM_FETCH_UNMAPPED) {
        /* Unicorn has already settled for a translation of one instruction, so start it over. */
        accesses_map_arena(engine, address);
        hooks_finish_block(engine, start);
        hooks_pause(engine, PAUSE_RESTART, start);
        return false;
    }
    if (translation)
        fatal("internal error: Unicorn reads the code at 0x%" PRIx64 " otherwise than the decoder", start);
    /* Only what is about to run is decoded, so that blocks pass between spaces alike in every mode. */
    hooks_finish_block(engine, address);
    if (!engine_has_budget(engine)) {
        stop_before(engine, address, (struct stop){.reason = STOP_BUDGET});
        return false;
    }
    engine->translating = translations_require(engine->translations, address);
    translations_patch(engine->translations, engine->translating);
    return true;
}

void hooks_add(struct engine *engine)
{
    engine_add_hook(engine, UC_HOOK_BLOCK, on_block);
    engine_add_hook(engine, UC_HOOK_MEM_FETCH_PROT | UC_HOOK_MEM_FETCH_UNMAPPED, on_fetch);
    if (engine->stepwise)
        engine_add_hook(engine, UC_HOOK_CODE, on_instruction);
}
