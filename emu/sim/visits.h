/* Knows which regions are open, on the engine's thread. It turns bookmarks and the like into the beginnings
 * and ends of visits, and acts on them: it empties the caches for --cold, and starts and stops counting for
 * --measure. */
#pragma once

#include "base/memory.h"
#include "base/names.h"
#include "sim/feed.h"

enum region_mark {
    MARK_BOOKMARK, /* must be balanced */
    MARK_SWITCH,   /* turns the region on or off, and does nothing if it is so already */
};

struct visits_options {
    bool cold;
    const char *measure;    /* the region to count, or NULL for the whole run */
    bool counts_on_request; /* Nothing is counted but by visits_begin_counted. */
    uint64_t most;          /* visits to it, after which `finished` is called; 0 for no limit */
    void (*finished)(void *context);
    void (*cooled)(void *context); /* when the caches are emptied */
    void *context;
};

enum { EVERY_THREAD = 0 };

typedef ARRAY(struct open_visit {
    const char *region;
    uint32_t thread; /* or EVERY_THREAD */
    uint64_t depth;  /* beginnings that have not been ended */
}) open_visit_list;

struct visits {
    struct feed *feed;
    struct visits_options options;
    struct names names;
    const char *measured;
    uint32_t thread; /* the running one */
    open_visit_list open;
    open_visit_list
        inherited;         /* A child of fork is in none of its parent's visits, but may pass their ends. */
    uint64_t begun, ended; /* visits to the measured region */
    bool is_held_open;     /* Counting goes on even with no such visit. */
    size_t requested;      /* open visits from visits_begin_counted */
};

/* It must not move. With a region to measure, the feed starts to skip. */
void visits_open(struct visits *visits, struct feed *feed, struct visits_options options);
void visits_close(struct visits *visits);

/* The other functions know regions by what this returns, which lasts as long as the visits. */
const char *visits_region(struct visits *visits, const char *name);

void visits_begin(struct visits *visits, const char *region, enum visit_owner owner, enum region_mark mark);
void visits_end(struct visits *visits, const char *region, enum visit_owner owner, enum region_mark mark);

/* The same for one that is counted, whatever is being measured. */
void visits_begin_counted(struct visits *visits, const char *region, enum visit_owner owner);
void visits_end_counted(struct visits *visits, const char *region, enum visit_owner owner);

/* With --cold, empties the caches. A visit's beginning does so by itself. */
void visits_cool(struct visits *visits);

/* For the running thread; or with EVERY_THREAD, for any. */
bool visits_is_open(const struct visits *visits, const char *region, uint32_t thread);

/* For a region that is known only at its end, as a dump is. The first keeps the counting on until further
 * notice. The second says that a visit has been counted. */
void visits_hold_open(struct visits *visits, bool held);
void visits_note_measured(struct visits *visits);

/* Follows the threads. */
void visits_hear(struct visits *visits, enum record_kind kind, const struct trace_event *event);
