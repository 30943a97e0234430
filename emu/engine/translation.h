/* Decoded code. A translation is the engine's side of a block: what Unicorn should translate at an address,
 * and what to expect when that runs. */
#pragma once

#include "engine/backend.h"

/* Where the stack pointer after a translation's last instruction comes from. */
enum __attribute__((packed)) stack_source {
    STACK_UNWANTED,
    STACK_PUSHED, /* it is the address of the last access */
    STACK_POPPED, /* it is one word above that */
    STACK_REGISTER,
};

#define NEVER_HOT INT64_MIN

struct translation {
    uint64_t address;                  /* NO_ADDRESS once the translation is out of date */
    struct translation *successors[2]; /* the last two translations to run after it, to spare a look-up */
    /* Holds no instruction if the translation is only a hidden one, or `undecodable`. */
    struct block *block;
    void *compiled; /* the backend's, like `data` */
    uint16_t count; /* the block's, kept here to spare a cache miss */
    enum stack_source stack_source;

    bool special;      /* any of these six: */
    bool untranslated; /* Whatever Unicorn has at its address, it has yet to run a translation of this. */
    bool suspect;      /* its bytes or their protection may have changed */
    bool watched;
    bool alone;
    bool irregular;
    bool undecodable;

    /* Running compiled needs nothing from here on. */
    uint16_t size_count;
    /* The size of each access that Unicorn will report, and after them one that nothing can match. */
    uint16_t *sizes;
    void *data;
    int64_t heat; /* grows as it runs, until it is time to compile it */

    bool ends_in_trap;
    uint16_t length;         /* bytes */
    uint16_t patched_length; /* with the filler after them, if it needs one */
    uint8_t *original, *patched;
    enum handling *handlings;
    struct translation *next_on_page;
};

struct translations;

struct translations *translations_open(const struct backend *backend, void *state, enum isa isa,
                                       struct space *space);
void translations_close(struct translations *translations);

struct translation *translations_find(const struct translations *translations, uint64_t address);

/* The translation at an executable address: the known one if it is still good, or else a new one. */
struct translation *translations_require(struct translations *translations, uint64_t address);

/* Checks a suspect translation against memory, and drops it if it differs. */
bool translations_confirm(struct translations *translations, struct translation *translation);

/* Puts the translation's patches into guest memory until translations_unpatch. That learns from `translated`
 * how many bytes Unicorn took, and cuts the translation to match; 0 means that it did not finish. */
void translations_patch(struct translations *translations, struct translation *translation);
void translations_unpatch(struct translations *translations, struct translation *translation,
                          uint32_t translated);

/* A block of the first `count` instructions of `block`. */
const struct block *translations_prefix(struct translations *translations, const struct block *block,
                                        size_t count);

/* A partial block of the string instruction at `index` of `block`. */
const struct block *translations_partial(struct translations *translations, const struct block *block,
                                         size_t index);

/* For a space_observer. */
void translations_invalidate(struct translations *translations, uint64_t start, uint64_t end, bool replaced);

void translations_watch(struct translations *translations, struct watch watch);
void translations_fire_watches(struct translations *translations, uint64_t address, struct engine *engine);
