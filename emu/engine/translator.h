/* Decoded code. A translation is the engine's side of a block: what Unicorn should translate at an address,
 * and what to expect when that runs. */
#pragma once

#include <sys/mman.h>

#include "base/map.h"
#include "engine/backend.h"

/* Where the stack pointer after a translation's last instruction comes from. */
enum __attribute__((packed)) stack_source {
    STACK_UNWANTED,
    STACK_PUSHED, /* it is the address of the last access */
    STACK_POPPED, /* it is one word above that */
    STACK_REGISTER,
};

enum { MAX_TRANSLATION_BYTES = 1486 };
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
    register_set written; /* after its last trap */
    int64_t heat;         /* grows as it runs, until it is time to compile it */

    bool ends_in_trap;
    uint16_t length;         /* bytes */
    uint16_t patched_length; /* with the filler after them, if it needs one */
    uint8_t *original, *patched;
    enum handling *handlings;
    struct translation *next; /* on its page, or among the spare ones */
    uint64_t key;
};

/* Works out what to expect of the first `count` instructions. */
void translation_set_count(struct translation *translation, size_t count);

/* Whether its code can change with no word from the space. */
static inline bool code_is_volatile(const struct mapping *mapping)
{
    return mapping->protection & PROT_WRITE || mapping->shared;
}

struct watch_list {
    struct watch watch;
    struct watch_list *next;
};

/* It owns every translation, and lends each to one space at a time. So memory grows with the spaces that
 * there are at once, and a program that runs again finds its hot code compiled. */
struct translator;

struct translator *translator_open(const struct backend *backend, void *state, enum isa isa);
void translator_close(struct translator *translator);

/* For an executable address. A block ends before any of the `watches`, which are lists by address. The
 * members that concern the space are the caller's to set. */
struct translation *translator_translate(struct translator *translator, struct space *space,
                                         const struct map *watches, uint64_t address);

/* Stops compiled code from going straight on to it. */
void translator_unlink(const struct translator *translator, const struct translation *translation);

void translator_take_back(struct translator *translator, struct translation *translation);

/* A block of the first `count` instructions of `block`. */
const struct block *translator_prefix(struct translator *translator, const struct block *block, size_t count);

/* A partial block of the string instruction at `index` of `block`. */
const struct block *translator_partial(struct translator *translator, const struct block *block,
                                       size_t index);
