/* The latest items of a long sequence. It slides along an array, so that nothing wraps: its owner keeps a
 * pointer to where the next item goes, and moves it back now and then. */
#pragma once

#include "base/memory.h"

struct window {
    char *items;
    size_t item_size, kept, capacity; /* The last two are in items. */
};

static inline void window_open(struct window *window, size_t item_size, size_t kept)
{
    *window = (struct window){allocate(kept, item_size), item_size, kept, kept};
}

/* Returns where the next item goes. The `kept` before it are zero. */
static inline void *window_empty(struct window *window)
{
    memset(window->items, 0, window->kept * window->item_size);
    return window->items + window->kept * window->item_size;
}

/* Makes room for so many more items at `next`, and returns where that now is. */
static inline void *window_make_room(struct window *window, void *next, size_t room)
{
    enum { SLACK = 4096 };
    size_t kept_size = window->kept * window->item_size;
    if ((size_t)((char *)next - window->items) + room * window->item_size <=
        window->capacity * window->item_size)
        return next;
    memmove(window->items, (char *)next - kept_size, kept_size);
    if (window->capacity < window->kept + room + SLACK) {
        window->capacity = window->kept + room + SLACK;
        window->items = reallocate(window->items, window->capacity, window->item_size);
    }
    return window->items + kept_size;
}
