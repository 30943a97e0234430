#include "timing/cortex_m/flash.h"

#include "base/bits.h"
#include "base/hash.h"

enum { MOST_WAYS = 64 };

static struct flash_cache open_cache(const struct flash_parameters *parameters, uint32_t bytes)
{
    uint32_t lines = bytes / parameters->line, ways = MIN(lines, parameters->ways ?: MOST_WAYS);
    return (struct flash_cache){allocate(lines + 1, sizeof(uint32_t)), lines ? lines / ways : 0, ways,
                                lines > 0};
}

void flash_open(struct flash *flash, const struct flash_parameters *parameters)
{
    *flash = (struct flash){parameters,
                            __builtin_ctz(parameters->line),
                            parameters->wait_states,
                            parameters->prefetch,
                            open_cache(parameters, parameters->code_cache),
                            .data = open_cache(parameters, parameters->data_cache)};
}

void flash_close(struct flash *flash)
{
    free(flash->code.lines);
    free(flash->data.lines);
}

static void empty_cache(struct flash_cache *cache)
{
    memset(cache->lines, 0, (size_t)cache->sets * cache->ways * sizeof *cache->lines);
}

void flash_empty(struct flash *flash)
{
    empty_cache(&flash->code);
    empty_cache(&flash->data);
    flash->buffered[0] = flash->buffered[1] = flash->prefetched = 0;
}

static bool switched(bool is_on, uint32_t control, uint32_t bit)
{
    return bit ? control & bit : is_on;
}

void flash_configure(struct flash *flash, uint32_t control)
{
    const struct flash_parameters *parameters = flash->parameters;
    if (parameters->wait_bits)
        flash->wait_states = (uint8_t)gather_bits(control, parameters->wait_bits);
    flash->prefetches = switched(flash->prefetches, control, parameters->prefetch_bit);
    flash->code.is_on = flash->code.sets && switched(flash->code.is_on, control, parameters->code_cache_bit);
    flash->data.is_on = flash->data.sets && switched(flash->data.is_on, control, parameters->data_cache_bit);
}

/* Returns whether the line was there. It is afterwards. */
static bool look_up(struct flash *flash, struct flash_cache *cache, uint32_t line)
{
    uint32_t *set = &cache->lines[(size_t)(line & (cache->sets - 1)) * cache->ways], way = 0;
    while (way + 1 < cache->ways && set[way] != line && set[way])
        way++;
    bool hits = set[way] == line;
    if (!hits && set[way] && flash->parameters->evicts_at_random)
        way = random_next(&flash->random) & (cache->ways - 1);
    memmove(set + 1, set, way * sizeof *set);
    set[0] = line;
    return hits;
}

/* The array reads one line at a time, and finishes a prefetch that it has begun. */
static unsigned read_array(struct flash *flash, uint32_t line, bool is_data, uint64_t cycle)
{
    uint64_t prefetch_end = flash->prefetch_start + flash->wait_states, start = cycle;
    if (!is_data && line == flash->prefetched)
        start = MIN(flash->prefetch_start, cycle);
    else if (flash->prefetched && cycle > flash->prefetch_start)
        start = MAX(cycle, prefetch_end + 1);
    else
        flash->prefetch_start = MAX(flash->prefetch_start, cycle + flash->wait_states + 1);
    uint64_t end = MAX(start + flash->wait_states, cycle);
    if (!is_data) {
        flash->prefetched = flash->prefetches ? line + 1 : 0;
        flash->prefetch_start = MAX(start + flash->wait_states + 1, cycle);
    }
    flash->missed = end > cycle;
    return end - cycle;
}

unsigned flash_read(struct flash *flash, uint32_t address, bool is_data, uint64_t cycle)
{
    const struct flash_parameters *parameters = flash->parameters;
    uint32_t line = (address >> flash->line_shift) + 1;
    bool is_apart = is_data && !parameters->shared_cache;
    uint32_t *buffered = &flash->buffered[is_apart];
    flash->missed = false;
    if (parameters->line_buffer && line == *buffered)
        return 0;
    *buffered = line;

    struct flash_cache *cache = is_apart ? &flash->data : &flash->code;
    if (!cache->is_on)
        return read_array(flash, line, is_data, cycle);
    unsigned lookup = line - flash->last_looked_up > 1 ? parameters->lookup : 0;
    flash->last_looked_up = line;
    return lookup + (look_up(flash, cache, line) ? 0 : read_array(flash, line, is_data, cycle + lookup));
}
