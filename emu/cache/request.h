/* What an access or a prefetcher wants of one line, as the hierarchy and its classifier pass it around. */
#pragma once

#include "cache/cache.h"
#include "cache/cache_event.h"

enum request_kind {
    REQUEST_READ,
    REQUEST_WRITE,
    REQUEST_STREAM,
    REQUEST_FETCH,
    REQUEST_PREFETCH,
    REQUEST_FLUSH
};

struct request {
    enum request_kind kind;
    uint64_t pc; /* for a prefetch, of the instruction that prompted it */
    uint64_t line;
    uint32_t offset, size; /* the bytes of the line that a load or store touches */
};

static inline bool request_is_data(const struct request *request)
{
    return request->kind <= REQUEST_STREAM;
}

struct misses {
    uint32_t counts[MISS_KIND_COUNT];
    uint32_t kinds; /* a bit for each count that is not 0 */
};
