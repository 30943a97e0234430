/* What one core's caches, TLBs and prefetchers hold. It knows the order of accesses, and nothing of time.
 *
 * A line is in a cache from the moment that it is asked for, so an access to one that is still on its way
 * is a hit. For each access the hierarchy says what missed, and lists the transfers that the pipeline must
 * time. Every level writes back, and allocates on a write. Several cores share an L3, and keep their other
 * levels coherent by MESI. */
#pragma once

#include "cache/classifier.h"
#include "cache/directory.h"
#include "cache/prefetch.h"
#include "cache/tlb.h"
#include "cache/transfer.h"

struct access_result {
    /* For a hit, the newer of the fills that brought its line and its translation. NOT_A_HIT if it has
     * transfers. */
    fill_id fill;
    const struct misses *misses; /* NULL if there were none; valid until the next access */
};

/* The rest of the types are here only for hits.h and the other files of this folder. */

struct level {
    struct cache cache;
    enum cache_level name;
    enum cache_inclusion inclusion;
    struct level *below; /* NULL if memory is next */
};

/* Where a line that is in L1D, and its page's translation, were last found. */
struct way_hint {
    uint64_t line;
    uint64_t dirty_line; /* the same if it is dirty, and its page is writable */
    uint32_t slot, tlb_slot, tlb_version;
    fill_id fill;
    uint16_t flags; /* 0, but for a hint that the annotator makes up */
};

/* Likewise for a line that is in L1I. */
struct code_hint {
    uint64_t line;
    uint64_t *stamp; /* to set on using it */
};

/* What asking the other cores for a line found. */
struct snoop {
    bool had_copy;
    bool was_taken; /* It was dirty there, or the request is a write. */
    bool is_miss;   /* That, or the core had lost the line to another: a coherence miss. */
};

enum { WAY_HINTS = 1024, COMBINING_BUFFERS = 8 };

struct hierarchy {
    uint32_t line_bits;
    uint64_t untagged_bits;           /* of a line */
    uint64_t clock;                   /* for the stamps of all */
    struct level levels[LEVEL_COUNT]; /* A core that shares another's L3 has none here. */
    struct tlb tlb, code_tlb;
    struct page_table *page_table; /* the running address space's */
    page_tag space;                /* its tag, as the table may since have been used again */
    bool has_tags;                 /* There has been another. */
    struct prefetchers prefetchers;
    uint64_t combining[COMBINING_BUFFERS]; /* lines that streaming stores are filling */
    uint32_t next_combining;
    uint64_t fills;       /* so far */
    uint64_t hints_until; /* the count of fills at which the ids in the hints may be about to come round */
    struct misses misses;
    struct cache_log *log;
    struct classifier *classifier; /* or NULL */

    struct directory *directory; /* NULL if there is one core */
    unsigned core;
    struct snoop snoop;                /* for the request at hand */
    struct request last_taking;        /* the latest load to take a line from another core */
    cache_event_list events_meanwhile; /* of what other cores have done to its lines since it ran */

    struct way_hint hints[WAY_HINTS];
    struct code_hint code_hints[WAY_HINTS];
};

struct hierarchy_options {
    bool classifies;
    struct page_table *page_table;
    struct directory *directory; /* for one of several cores, of which 0 is opened first */
    unsigned core;
};

/* The config must have passed hierarchy_config_check(). */
struct hierarchy *hierarchy_open(const struct hierarchy_config *config, struct hierarchy_options options);
void hierarchy_close(struct hierarchy *hierarchy);

/* Call it before the first access. With several cores, call it whenever this one takes over, and with NULL
 * when it stops. */
void hierarchy_write_to(struct hierarchy *hierarchy, struct cache_log *log);

/* Empties the caches, the TLB and the prefetchers, in time that follows how much they held. */
void hierarchy_empty(struct hierarchy *hierarchy);

/* Makes it the running page table. */
void hierarchy_use_space(struct hierarchy *hierarchy, struct page_table *table);

/* The next two are for the running space, on every core. */

/* Says whether the range has huge pages from now on. */
void hierarchy_set_huge_pages(struct hierarchy *hierarchy, uint64_t address, uint64_t length, bool huge);

/* Takes the range out of the TLBs. */
void hierarchy_invalidate_pages(struct hierarchy *hierarchy, uint64_t start, uint64_t end);

/* A load or store of any `size` from 1 up, by the instruction at `pc`. */
struct access_result hierarchy_access(struct hierarchy *hierarchy, uint64_t pc, uint64_t address,
                                      uint64_t size, bool write);

/* Brings in a line of code, which may fault. If that misses, it lists transfers and returns the misses;
 * otherwise NULL. */
const struct misses *hierarchy_fetch(struct hierarchy *hierarchy, uint64_t line);

/* These three always list transfers. */

/* A store that goes round the caches. Each line that it starts counts as a miss at every level. */
struct access_result hierarchy_stream(struct hierarchy *hierarchy, uint64_t pc, uint64_t address,
                                      uint64_t size);

/* A prefetch instruction, into L1D or L2. It counts no miss. */
void hierarchy_prefetch(struct hierarchy *hierarchy, uint64_t pc, uint64_t address, enum cache_level into);

/* Takes a line out of every level. */
void hierarchy_flush(struct hierarchy *hierarchy, uint64_t address);

/* Readies the host for an access that is soon to come, and may well miss L2. It changes no outcome. */
void hierarchy_expect(const struct hierarchy *hierarchy, uint64_t address);
