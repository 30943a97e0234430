#include "profile/pattern.h"

void pattern_clear(struct pattern *pattern)
{
    free(pattern->window.items);
}

/* A new step displaces the rarest candidate, so one that is truly common soon cannot be displaced. */
static void count_step(struct pattern *pattern, int64_t bytes)
{
    struct stride *rarest = pattern->candidates;
    for (struct stride *stride = rarest; stride < pattern->candidates + STRIDE_CANDIDATES; stride++) {
        if (stride->bytes == bytes) {
            stride->steps++;
            return;
        }
        if (stride->steps < rarest->steps)
            rarest = stride;
    }
    *rarest = (struct stride){bytes, 1};
}

static uint32_t count_different(const uint64_t values[SET_WINDOW])
{
    enum { TABLE_BITS = 8 };
    uint8_t table[1 << TABLE_BITS] = {0}; /* 1 + an index in `values` */
    uint32_t different = 0;
    for (size_t i = 0; i < SET_WINDOW; i++) {
        uint8_t at = (values[i] * 0x9e3779b97f4a7c15U) >> (64 - TABLE_BITS);
        while (table[at] && values[table[at] - 1] != values[i])
            at++;
        different += !table[at];
        table[at] = i + 1;
    }
    return different;
}

static void close_window(struct pattern *pattern, const struct cache_geometry *geometry)
{
    pattern->windows++;
    pattern->lines += count_different(pattern->window.items);
    for (enum classified_level level = 0; level < CLASSIFIED_COUNT; level++) {
        uint64_t sets[SET_WINDOW];
        for (size_t i = 0; i < SET_WINDOW; i++)
            sets[i] = set_of_line(pattern->window.items[i], geometry->sets[level]);
        pattern->sets[level] += count_different(sets);
    }
    pattern->window.count = 0;
}

void pattern_add(struct pattern *pattern, uint64_t address, const struct cache_geometry *geometry)
{
    uint32_t line_bits = geometry->line_bits;
    if (pattern->accesses++)
        count_step(pattern, address - pattern->address);
    if (address >> line_bits != pattern->address >> line_bits)
        *array_append(&pattern->window) = address >> line_bits;
    if (pattern->window.count == SET_WINDOW)
        close_window(pattern, geometry);
    pattern->address = address;
}

struct stride pattern_stride(const struct pattern *pattern)
{
    struct stride best = {0};
    for (size_t i = 0; i < STRIDE_CANDIDATES; i++)
        if (pattern->candidates[i].steps > best.steps)
            best = pattern->candidates[i];
    return best;
}
