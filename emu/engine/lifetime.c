/* How long each Unicorn stays open.
 *
 * Before 2.1.2, Unicorn's code generator for AArch64 keeps the address of its epilogue in a global variable.
 * So a translation returns through the code of whichever Unicorn was the newest when it was made, and that
 * one must outlive it. Elsewhere a Unicorn's only user is its own view. */
#include "engine/internal.h"

struct counted_unicorn {
    uc_engine *unicorn;
    unsigned users;
};

static struct counted_unicorn *hold(struct counted_unicorn *counted)
{
    counted->users++;
    return counted;
}

static void release(struct counted_unicorn *counted)
{
    if (counted && --counted->users == 0) {
        uc_close(counted->unicorn);
        free(counted);
    }
}

void lifetime_begin(struct engine *engine)
{
    struct counted_unicorn *counted = NEW(struct counted_unicorn);
    counted->unicorn = engine->unicorn;
    *array_push(&engine->view->held) = hold(counted);
    if (host_has_early_arm_generator()) {
        release(engine->newest);
        engine->newest = hold(counted);
    }
}

void lifetime_note_translation(struct engine *engine)
{
    struct view *view = engine->view;
    if (engine->newest && view->held.items[view->held.count - 1] != engine->newest)
        *array_push(&view->held) = hold(engine->newest);
}

void lifetime_end_view(struct view *view)
{
    array_each(counted, &view->held)
        release(*counted);
    free(view->held.items);
}

void lifetime_end_engine(struct engine *engine)
{
    release(engine->newest);
    engine->newest = NULL;
}
