/* What the engine keeps for each space, and the change from one to another. */
#include <sys/mman.h>

#include "engine/internal.h"

static void forget_windows(struct engine *engine)
{
    memset(engine->readable, 0, sizeof engine->readable);
    memset(engine->writable, 0, sizeof engine->writable);
}

static void on_space_change(void *context, uint64_t start, uint64_t end, bool replaced)
{
    struct view *view = context;
    struct engine *engine = view->engine;
    translations_invalidate(view->translations, start, end, replaced);
    if (view == engine->view) {
        forget_windows(engine);
        engine->backend->space_changed(engine->state, start, end);
    }
}

static struct view *view_of(struct engine *engine, struct space *space)
{
    struct view *view = map_get(&engine->views, (uintptr_t)space);
    if (!view) {
        view = NEW(struct view);
        *view = (struct view){engine, space, .translations = translations_open(engine->translator, space)};
        map_put(&engine->views, (uintptr_t)space, view);
        space_observe(space, on_space_change, view);
    }
    return view;
}

/* Unicorn exits the process if it cannot have its gigabyte for translated code, so try that first. */
static bool unicorn_has_room(void)
{
    const size_t size = (size_t)1100 << 20;
    void *room = mmap(NULL, size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    return room != MAP_FAILED && munmap(room, size) == 0;
}

static bool start_unicorn(struct engine *engine, struct error *error)
{
    if (!host_check(error))
        return false;
    if (!unicorn_has_room())
        return error_set(error,
                         "cannot reserve address space for the emulator. If 'ulimit -v' is set, raise it.");
    uc_err failure = uc_open(engine->backend->arch, engine->backend->mode, &engine->unicorn);
    if (failure)
        return error_set(error, "Unicorn cannot run the program's instruction set: %s", uc_strerror(failure));
    engine->view->unicorn = engine->unicorn;
    lifetime_begin(engine);
    engine->backend->set_up(engine->state, engine->unicorn);

#ifdef uc_ctl_tlb_mode
    /* From 2.1 on, hooks see physical addresses, which otherwise lose their top bits. */
    uc_ctl_tlb_mode(engine->unicorn, UC_TLB_VIRTUAL);
#endif
    uc_ctl_exits_enable(engine->unicorn); /* and name none, so that no address is special */
    hooks_add(engine);
    accesses_add_hooks(engine);
    return true;
}

bool views_enter(struct engine *engine, struct space *space, struct error *error)
{
    struct view *view = engine->view = view_of(engine, space);
    engine->space = space;
    engine->translations = view->translations;
    engine->unicorn = view->unicorn;
    if (!view->unicorn && !start_unicorn(engine, error))
        return false;
    forget_windows(engine);
    engine->backend->enter(engine->state, engine->unicorn, space);
    return true;
}

void engine_enter(struct engine *engine, struct space *space)
{
    struct error error;
    if (!views_enter(engine, space, &error))
        fatal("%s", error.message);
}

void engine_copy_watches(struct engine *engine, struct space *copy)
{
    translations_copy_watches(view_of(engine, copy)->translations, engine->translations);
}

static void close_view(struct view *view)
{
    space_observe(view->space, NULL, NULL);
    translations_close(view->translations);
    lifetime_end_view(view);
    free(view);
}

void engine_leave(struct engine *engine, struct space *space)
{
    assert(space != engine->space);
    struct view *view = map_remove(&engine->views, (uintptr_t)space);
    if (view)
        close_view(view);
}

void views_close(struct engine *engine)
{
    map_each(entry, &engine->views)
        close_view(entry->value);
    map_clear(&engine->views);
    lifetime_end_engine(engine);
}
