/* The state that the engine's own files share. */
#pragma once

#include "base/names.h"
#include "engine/translation.h"

/* A remembered window. It starts out, and is reset to, all zeros, which nothing fits in. */
struct recent_window {
    uint64_t start, length;
    uint8_t *host;
};

enum { RECENT_WINDOWS = 256 };

/* The engine's side of a space. Unicorn takes milliseconds to change its memory, so each has one of its own.
 */
struct view {
    struct engine *engine;
    struct space *space;
    struct translations *translations;
    uc_engine *unicorn; /* NULL until it is entered */
    size_t region_count;
    ARRAY(struct counted_unicorn *) held; /* that one, and those that its translations need */
};

struct engine {
    struct running running;
    struct translation *translation; /* the running one, while its record is open */

    /* Matching Unicorn's memory callbacks to the running block's accesses. */
    const uint16_t *next_size;
    int32_t unreported; /* bytes of the latest access that Unicorn has yet to report */
    /* When matching by kind instead, the instruction that is running and its words. */
    const struct instruction *sorted;
    uint64_t *sorted_words;
    uint32_t sorted_bytes;

    struct processor processor;
    struct trace *trace;
    struct stack_watch stack_watch;
    uint64_t string_words[3 * MAX_ACCESSES]; /* for STOP_IN_STRING */
    size_t string_word_count;
    struct translation *translating; /* the one whose patches are in memory */

    /* Why Unicorn was told to stop, if `running.stopping`. */
    enum pause {
        PAUSE_STOP,    /* for `stop`, between blocks */
        PAUSE_WITHIN,  /* for `stop`, at `stop_index` of the running block */
        PAUSE_ALONE,   /* to run the translation at `resume` without Unicorn */
        PAUSE_HOT,     /* to run compiled translations, from the one at `resume` on */
        PAUSE_STALE,   /* to drop its translation at `resume` */
        PAUSE_RESTART, /* only to start again */
    } pause;
    struct stop stop;
    size_t stop_index;

    uint64_t resume;
    uc_context *stop_registers;

    struct map views; /* by their spaces */
    struct view *view;
    /* These three are that one's. */
    uc_engine *unicorn;
    struct space *space;
    struct translations *translations;

    struct translator *translator;
    const struct backend *backend;
    void *state;
    bool stepwise, as_valgrind;
    int64_t hot; /* the heat at which a translation is compiled */
    struct names request_names;
    uc_cb_hookmem_t after_read;     /* if host.c stands between it and Unicorn */
    struct counted_unicorn *newest; /* if every translation needs it: see lifetime.c */

    struct recent_window readable[RECENT_WINDOWS], writable[RECENT_WINDOWS];
};

/* views.c */
bool views_enter(struct engine *engine, struct space *space, struct error *error);
void views_close(struct engine *engine);

/* processor.c */
void processor_connect(struct engine *engine);

/* host.c: the machine that we run on. */
bool host_check(struct error *error);
bool host_has_early_arm_generator(void); /* Unicorn before 2.1.2, on AArch64 */

/* Adds a hook that fires after each load, even where Unicorn's own would miss some. */
void host_hook_reads(struct engine *engine, uc_cb_hookmem_t after_read);

/* lifetime.c: owns the current view's Unicorn from lifetime_begin on, and closes it once nothing needs it. */
void lifetime_begin(struct engine *engine);
void lifetime_note_translation(struct engine *engine);
void lifetime_end_view(struct view *view);
void lifetime_end_engine(struct engine *engine);

/* hooks.c: following Unicorn from block to block. */
void hooks_add(struct engine *engine);

/* Commits the open record, if any, as a block that ran whole and went on to `next`. */
void hooks_finish_block(struct engine *engine, uint64_t next);

/* Tells Unicorn to stop between blocks, and what to do then. */
void hooks_pause(struct engine *engine, enum pause pause, uint64_t resume);

/* Compiles the translation, unless that is done or has failed before. Returns whether it is compiled. */
bool hooks_make_hot(struct engine *engine, struct translation *translation);

/* Tells the stack watch of a record that has just been written, if it concerns it. */
static inline void engine_check_stack(struct engine *engine, uint64_t next, uint64_t stack)
{
    if (unlikely(stack >= engine->running.stack_limit) && engine->stack_watch.passed)
        engine->stack_watch.passed(engine->stack_watch.context, &engine->processor, next, stack);
}

static inline bool engine_has_budget(const struct engine *engine)
{
    return engine->trace->instructions < engine->running.limit;
}

/* accesses.c: the guest's loads and stores. */
void accesses_add_hooks(struct engine *engine);

/* Gives Unicorn the arena around `address`. */
void accesses_map_arena(struct engine *engine, uint64_t address);

/* For a device whose offsets are pointers. Its context is the engine. */
uint64_t accesses_read_device(uc_engine *unicorn, uint64_t offset, unsigned size, void *context);

/* From here on, callbacks belong to `instruction`, and are matched to its accesses by kind. */
void accesses_sort_for(struct engine *engine, const struct instruction *instruction);

/* Adds a hook over all addresses. */
void engine_add_hook(struct engine *engine, int type, void *callback);
