/* Starts and stops Unicorn, and deals with whatever it stopped for. */
#include <inttypes.h>
#include <string.h>

#include "base/bits.h"
#include "engine/internal.h"

#define X(constant, prefix, name) [constant] = &prefix##_backend,
static const struct backend *const backends[ISA_COUNT] = {LINUX_INSTRUCTION_SETS(X)};
#undef X

/* Compiling a block takes about as long as Unicorn takes to run it this many times. Leaving Unicorn and
 * coming back pays only if at least so many instructions run in between. */
enum { HOT = 40, WORTH_LEAVING = 30 };

void engine_add_hook(struct engine *engine, int type, void *callback)
{
    uc_hook hook;
    uc_err failure = uc_hook_add(engine->unicorn, &hook, type, callback, engine, 1, 0);
    if (failure)
        fatal("Unicorn refuses a hook: %s", uc_strerror(failure));
}

struct engine *engine_open(const struct engine_config *config, struct space *space, struct trace *trace,
                           struct error *error)
{
    struct engine *engine = NEW(struct engine);
    engine->trace = engine->running.trace = trace;
    engine->backend = backends[config->isa];
    processor_connect(engine);
    engine->stepwise = config->stepwise;
    engine->as_valgrind = config->as_valgrind;
    engine->hot = config->eager ? 0 : HOT;
    engine->state = engine->backend->open(engine, &engine->running, config, error);
    engine->translator = translator_open(engine->backend, engine->state, config->isa);
    if (!engine->state || !views_enter(engine, space, error)) {
        engine_close(engine);
        return NULL;
    }
    uc_context_alloc(engine->unicorn, &engine->stop_registers);
    return engine;
}

void engine_close(struct engine *engine)
{
    if (!engine)
        return;
    if (engine->stop_registers)
        uc_context_free(engine->stop_registers);
    views_close(engine);
    translator_close(engine->translator);
    if (engine->state)
        engine->backend->close(engine->state);
    names_clear(&engine->request_names);
    free(engine);
}

void engine_stop_at(struct engine *engine, size_t index, struct stop stop)
{
    if (engine->running.stopping)
        return;
    engine->stop = stop;
    engine->stop_index = index;

    if (index < engine->translation->count)
        uc_context_save(engine->unicorn, engine->stop_registers);
    hooks_pause(engine, PAUSE_WITHIN, 0);
}

struct stop engine_memory_fault(const struct engine *engine, uint64_t address, uint64_t size, int access)
{
    address += space_reach(engine->space, address, size, access);
    const struct mapping *mapping = space_at(engine->space, address);
    struct stop stop = {.reason = STOP_UNMAPPED, .address = address, .access = access};
    if (mapping)
        stop.reason = mapping->past_file && mapping->protection & access ? STOP_PAST_FILE : STOP_FORBIDDEN;
    return stop;
}

/* The end of the words of a record's first `count` instructions. */
static uint64_t *skip_words(uint64_t *words, const struct block *block, size_t count)
{
    for (const struct instruction *at = block->instructions; at < block->instructions + count; at++)
        for (size_t i = 0; i < at->access_count; i++)
            words += at->accesses[i].spans ? 1 + 2 * *words : 1;
    return words;
}

struct stop engine_interrupt_string(struct engine *engine, const uint64_t *words, size_t count)
{
    assert(count <= COUNT_OF(engine->string_words));
    memcpy(engine->string_words, words, count * sizeof *words);
    engine->string_word_count = count;
    return (struct stop){.reason = STOP_IN_STRING};
}

/* Commits what was done of the running block, which stopped at the instruction at `index`. Returns that one's
 * address. */
static uint64_t cut_block(struct engine *engine, size_t index)
{
    struct trace *trace = engine->trace;
    const struct block *block = engine->running.block;
    uint64_t address = block->instructions[index].address;
    engine->translation = NULL;
    engine->sorted = NULL;
    engine->unreported = 0;
    if (index) {
        uint64_t *end = skip_words(trace->record->words, block, index);
        trace_append_block(trace, translator_prefix(engine->translator, block, index), address, 0, end);
        trace_make_room(trace);
    }
    if (engine->stop.reason == STOP_IN_STRING) {
        uint64_t *end =
            mempcpy(trace->record->words, engine->string_words, engine->string_word_count * sizeof *end);
        trace_append_block(trace, translator_partial(engine->translator, block, index), address, 0, end);
        trace_make_room(trace);
    }
    return address;
}

/* Ends a block that was stopped in the middle or at its end, and returns where to go on. */
static uint64_t end_stopped_block(struct engine *engine)
{
    const struct block *block = engine->translation->block;
    size_t index = engine->stop_index;
    if (index == block->count) {
        uint64_t next = instruction_end(&block->instructions[index - 1]);
        hooks_finish_block(engine, next);
        return next;
    }
    engine->running.written |= written_since_trap(block, engine->translation->handlings, index);
    uc_context_restore(engine->unicorn, engine->stop_registers);
    /* Unicorn starts from a copy of the flags that it brings up to date only when it stops, or is given them.
     */
    engine_set(engine, REGISTER_FLAGS, engine_get(engine, REGISTER_FLAGS));

    return cut_block(engine, index);
}

/* Runs the open translation's one instruction without Unicorn. Returns false if the run stops there. */
static bool run_alone(struct engine *engine)
{
    struct translation *translation = engine->translation;
    const struct instruction *instruction = translation->block->instructions;
    uint64_t words[MAX_RECORD_WORDS / MAX_BLOCK_INSTRUCTIONS], *end = words;

    /* The backend may emit events, so the record is written only afterwards. */
    engine_set(engine, REGISTER_PC, instruction_end(instruction));
    bool completed = engine->backend->run_alone(engine->state, instruction, &end, &engine->stop);
    if (!completed && engine->stop.reason != STOP_SYSTEM_CALL &&
        !(engine->stop.reason == STOP_BREAKPOINT && engine->backend->breakpoint_completes)) {
        engine->resume = cut_block(engine, 0);
        return false;
    }
    assert(end <= words + COUNT_OF(words));
    engine->running.words = mempcpy(engine->trace->record->words, words, (end - words) * sizeof *words);
    engine->resume = engine_get(engine, REGISTER_PC);
    hooks_finish_block(engine, engine->resume);
    return completed;
}

/* Whatever hot code leads to is compiled at once, which takes less time and memory than going back to Unicorn
 * and having it translated. */
void *engine_next_compiled(struct engine *engine, uint64_t next, uint64_t stack)
{
    engine->resume = next;
    trace_make_room(engine->trace);
    engine_check_stack(engine, next, stack);
    if (!engine_has_budget(engine))
        return NULL;

    struct translation *translation = translations_find(engine->translations, next);
    if (unlikely(!translation || !translation->compiled || translation->suspect)) {
        if (!space_reach(engine->space, next, 1, PROT_EXEC))
            return NULL;
        translation = translations_require(engine->translations, next);
        if (!hooks_make_hot(engine, translation))
            return NULL;
    }
    if (translation->watched)
        translations_fire_watches(engine->translations, next, &engine->processor);
    else if (!translation->suspect)
        engine->backend->link(engine->state, next, translation->compiled);
    return engine_has_budget(engine) ? translation->compiled : NULL;
}

/* Runs compiled translations from `first` on. Returns false if the run stops at one of them. */
static bool run_hot(struct engine *engine, struct translation *first)
{
    uint64_t before = engine->trace->instructions;
    engine->translation = NULL;
    const struct instruction *failed =
        engine->backend->run_compiled(engine->state, first->compiled, &engine->stop);
    if (failed)
        engine->resume = cut_block(engine, failed - engine->running.block->instructions);
    else
        engine->stop = (struct stop){.reason = STOP_BUDGET};
    if (engine->trace->instructions - before < WORTH_LEAVING)
        first->heat = 0;
    return !failed && engine_has_budget(engine);
}

/* Runs Unicorn from `resume` until a hook pauses it. */
static void run_unicorn(struct engine *engine)
{
    engine->running.stopping = false;
    uc_err failure = uc_emu_start(engine->unicorn, engine->resume, 0, 0, 0);
    if (engine->translating) {
        translations_unpatch(engine->translations, engine->translating, 0);
        engine->translating = NULL;
    }
    if (!engine->running.stopping)
        fatal("internal error: Unicorn stopped by itself near 0x%" PRIx64 ": %s",
              engine_get(engine, REGISTER_PC), uc_strerror(failure));
}

/* Does what Unicorn was paused for. Returns false if the run stops there. */
static bool handle_pause(struct engine *engine)
{
    switch (engine->pause) {
    case PAUSE_WITHIN:
        engine->resume = end_stopped_block(engine);
        return false;
    case PAUSE_ALONE:
        return run_alone(engine);
    case PAUSE_HOT:
        return run_hot(engine, engine->translation);
    case PAUSE_STALE:
        uc_ctl_remove_cache(engine->unicorn, engine->resume, engine->resume + 1);
        return true;
    case PAUSE_RESTART:
        return true;
    default:
        return false;
    }
}

/* Returns false if the run stops. Starting Unicorn takes time, and it may have to translate, so it is left
 * out when it would only hand over to a compiled block. */
static bool run_some(struct engine *engine)
{
    struct translation *first = translations_find(engine->translations, engine->resume);
    if (first && first->compiled && first->heat >= engine->hot && !first->suspect && !first->watched &&
        engine_has_budget(engine))
        return run_hot(engine, first);
    run_unicorn(engine);
    return handle_pause(engine);
}

struct stop engine_run(struct engine *engine, uint64_t budget)
{
    uint64_t instructions = engine->trace->instructions;
    engine->running.limit = instructions + MIN(budget, UINT64_MAX - instructions);
    engine->resume = engine_get(engine, REGISTER_PC);
    space_refresh(engine->space);
    while (run_some(engine) || engine->stop.reason == STOP_IN_STRING)
        ;
    engine_set(engine, REGISTER_PC, engine->resume);
    return engine->stop;
}

void engine_change_thread(struct engine *engine, unsigned core)
{
    engine->running.core = core;
    if (engine->backend->change_thread)
        engine->backend->change_thread(engine->state);
}

uint64_t engine_instructions(const struct engine *engine)
{
    return engine->trace->instructions;
}

void engine_end_budget(struct engine *engine)
{
    engine->running.limit = 0;
}

void engine_client_request(struct engine *engine, uint64_t address, int result_register)
{
    enum { RUNNING_ON_VALGRIND = 0x1001, CALLGRIND_DUMP_WITH_NAME = 0x43540003, MAX_NAME = 255 };
    uint64_t arguments[2];
    if (!space_read(engine->space, address, arguments, sizeof arguments))
        return;
    struct trace_event event = {.value = arguments[0]};
    if (event.value == RUNNING_ON_VALGRIND && engine->as_valgrind)
        engine_set(engine, result_register, 1);
    if (event.value == CALLGRIND_DUMP_WITH_NAME) {
        char name[MAX_NAME + 1] = {0};
        space_read(engine->space, arguments[1], name,
                   space_reach(engine->space, arguments[1], MAX_NAME, PROT_READ));
        event.data = (char *)names_intern(&engine->request_names, name)->text;
    }
    trace_emit(engine->trace, RECORD_CLIENT_REQUEST, event);
}

uint64_t engine_get(struct engine *engine, int number)
{
    return engine->backend->get(engine->state, number);
}

void engine_set(struct engine *engine, int number, uint64_t value)
{
    engine->backend->set(engine->state, number, value);
}

uint64_t engine_untagged(const struct engine *engine, uint64_t pointer)
{
    return sign_extended(pointer, 64 - engine->backend->tag_bits);
}

bool engine_read(struct engine *engine, uint64_t address, void *buffer, size_t size)
{
    return space_read(engine->space, engine_untagged(engine, address), buffer, size);
}

size_t engine_vector_size(const struct engine *engine)
{
    return engine->backend->vector_size(engine->state);
}

void engine_save_vectors(struct engine *engine, void *image)
{
    engine->backend->save_vectors(engine->state, image);
}

bool engine_load_vectors(struct engine *engine, const void *image)
{
    return engine->backend->load_vectors(engine->state, image);
}

uint64_t engine_hwcap(const struct engine *engine)
{
    return engine->backend->hwcap(engine->state);
}

const char *engine_features(const struct engine *engine)
{
    return engine->backend->features(engine->state);
}
