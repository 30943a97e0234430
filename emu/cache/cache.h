/* One set-associative array of lines, with its replacement policy. It knows line numbers, not
 * addresses or neighbours, so it serves as a level of the TLB too. */
#pragma once

#include <endian.h>
#include <string.h>

#include "base/memory.h"
#include "model/cache_config.h"

/* Flags of a line. They share a word with its fill, which is read and written whole: the host is slow to read
 * a word of which it has just written a part. */
enum { LINE_IS_DIRTY = 1 << 0, LINE_IS_UNUSED_PREFETCH = 1 << 1, LINE_FLAG_BITS = 2 };

struct cache_line {
    uint64_t number, state;
};

/* `fill` is the serial number of the fill that brings it. */
static inline struct cache_line line_filled(uint64_t number, uint64_t fill)
{
    return (struct cache_line){number, fill << LINE_FLAG_BITS};
}

static inline uint64_t line_fill(struct cache_line line)
{
    return line.state >> LINE_FLAG_BITS;
}

/* A slot is a place for a line: set * ways + way. */
#define NO_SLOT UINT32_MAX

/* The arrays are apart so that a search reads few of the host's own cache lines. They start as
 * untouched zero pages, so a large cache costs only what the program uses of it. */
struct cache {
    struct cache_line *lines;
    /* When each slot was last used, by `clock`; under FIFO, when it was filled. After them comes one that
     * means nothing. */
    uint64_t *stamps;
    uint8_t *digests; /* a hash of each slot's line number, or 0 if the slot is free */
    uint64_t *clock;  /* which caches may share */
    enum cache_policy policy;
    uint32_t sets, ways;
    uint64_t seed, random;
    bool *set_is_used;
    ARRAY(uint32_t) used_sets;
    void *memory; /* that holds the first three arrays */
};

void cache_init(struct cache *cache, uint32_t sets, uint32_t ways, enum cache_policy policy, uint64_t seed,
                uint64_t *clock);
void cache_release(struct cache *cache);

/* Takes time in proportion to the sets in use. */
void cache_empty(struct cache *cache);

static inline uint32_t cache_set_of(const struct cache *cache, uint64_t number)
{
    return set_of_line(number, cache->sets);
}

enum { DIGEST_USED = 0x80, DIGESTS_PER_WORD = 8 };
#define IN_EVERY_BYTE(byte) ((byte)*UINT64_C(0x0101010101010101))

static inline uint8_t cache_digest_of(uint64_t number)
{
    return (number * 0x9e3779b97f4a7c15U) >> 56 | DIGEST_USED;
}

static inline uint64_t cache_digest_word(const struct cache *cache, uint32_t slot)
{
    uint64_t word;
    memcpy(&word, &cache->digests[slot], sizeof word);
    return le64toh(word);
}

/* The slot that holds line `number`, or NO_SLOT. Looking does not count as a use. It compares a word
 * of digests at a time; any that belong to the next set fail the full comparison. */
static inline uint32_t cache_find(const struct cache *cache, uint64_t number)
{
    uint32_t first = cache_set_of(cache, number) * cache->ways;
    for (uint32_t slot = first; slot < first + cache->ways; slot += DIGESTS_PER_WORD) {
        uint64_t difference = cache_digest_word(cache, slot) ^ IN_EVERY_BYTE(cache_digest_of(number));
        uint64_t zero_bytes = (difference - IN_EVERY_BYTE(1)) & ~difference & IN_EVERY_BYTE(0x80);
        for (; zero_bytes; zero_bytes &= zero_bytes - 1) {
            uint32_t candidate = slot + __builtin_ctzll(zero_bytes) / 8;
            if (cache->lines[candidate].number == number)
                return candidate;
        }
    }
    return NO_SLOT;
}

static inline bool cache_holds(const struct cache *cache, uint32_t slot, uint64_t number)
{
    return cache->digests[slot] && cache->lines[slot].number == number;
}

/* A stamp's low digits are zero, which leaves room for a way's number. */
enum { STAMP_STEP = CACHE_MAX_WAYS };

/* Makes the slot the most recently used. */
static inline void cache_stamp(struct cache *cache, uint32_t slot)
{
    cache->stamps[slot] = *cache->clock += STAMP_STEP;
}

static inline uint32_t cache_spare_slot(const struct cache *cache)
{
    return cache->sets * cache->ways;
}

/* Notes a use of the line in `slot`. */
static inline void cache_touch(struct cache *cache, uint32_t slot)
{
    if (cache->policy != POLICY_FIFO)
        cache_stamp(cache, slot);
}

struct cache_placement {
    uint32_t slot;
    bool evicts; /* the set was full, and `lines[slot]` is the victim */
};

/* Chooses the slot for a line that is absent. The caller then writes `lines[slot]`. */
struct cache_placement cache_place(struct cache *cache, uint64_t number);

static inline struct cache_line cache_remove(struct cache *cache, uint32_t slot)
{
    cache->digests[slot] = 0;
    return cache->lines[slot];
}

/* A large cache does not fit in the host's. This asks the host for the set of a line that is about to be
 * used. */
void cache_expect(const struct cache *cache, uint64_t number);

/* A guess at the line that placing `number` would evict. */
uint64_t cache_oldest_beside(const struct cache *cache, uint64_t number);
