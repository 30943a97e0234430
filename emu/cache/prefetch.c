#include "cache/prefetch.h"

#include <stdlib.h>

#include "cache/tlb.h"

enum {
    CATCH_UP = 2, /* a prefetcher that is short of its distance runs this many times as fast as the program */
    STREAM_STEP = 4, /* lines that a stream can skip */
    STREAM_LAG = 16, /* lines behind its head at which a request is a straggler, and not a turn */
};

void prefetchers_init(struct prefetchers *prefetchers, const struct prefetch_config *config,
                      uint32_t line_bits)
{
    *prefetchers = (struct prefetchers){.config = *config, .line_bits = line_bits};
}

/* The program has taken `steps` more steps, and is at `address`. `*lead` is in steps too. */
static struct prefetch_plan run_ahead(const struct prefetchers *prefetchers, uint64_t address, int64_t step,
                                      uint32_t steps, uint32_t distance, uint32_t *lead)
{
    *lead -= MIN(*lead, steps);
    struct prefetch_plan plan = {.address = address + step * (*lead + 1), .step = step};
    for (; *lead < distance && plan.count < CATCH_UP * steps; ++*lead, plan.count++) {
        uint64_t target = plan.address + step * plan.count;
        if (!prefetchers->config.cross_pages && target >> SMALL_PAGE_BITS != address >> SMALL_PAGE_BITS)
            break;
    }
    return plan;
}

struct prefetch_plan prefetch_by_stride(struct prefetchers *prefetchers, uint64_t pc, uint64_t address)
{
    struct stride_entry *entry = &prefetchers->strides[(pc ^ pc / STRIDE_ENTRIES) % STRIDE_ENTRIES];
    int64_t line_size = 1 << prefetchers->line_bits;
    int64_t stride = address - entry->address;
    /* A stride shorter than a line is seen only as it enters each line, at an offset that varies. */
    int64_t line_stride = align_down(address, line_size) - align_down(entry->address, line_size);
    if (line_stride == line_size || line_stride == -line_size)
        stride = stride == entry->stride ? stride : line_stride;

    bool known = entry->pc == pc;
    bool repeated = known && stride == entry->stride;
    *entry = (struct stride_entry){
        .pc = pc, .address = address, .stride = known ? stride : 0, .lead = repeated ? entry->lead : 0};
    int64_t limit = prefetchers->config.stride_limit;
    if (!repeated || stride == 0 || stride > limit || stride < -limit)
        return (struct prefetch_plan){0};
    return run_ahead(prefetchers, address, stride, 1, prefetchers->config.stride_distance, &entry->lead);
}

static struct stream_entry *stream_of_page(struct prefetchers *prefetchers, uint64_t page)
{
    return &prefetchers->streams[(page * 0x9e3779b97f4a7c15U >> 32) % STREAM_ENTRIES];
}

/* The stream in the line's page. A page that has none takes over one that is running into it. */
static struct stream_entry *stream_near(struct prefetchers *prefetchers, uint64_t line)
{
    uint32_t page_bits = SMALL_PAGE_BITS - prefetchers->line_bits;
    uint64_t page = line >> page_bits;
    struct stream_entry *stream = stream_of_page(prefetchers, page);
    if (stream->line >> page_bits == page)
        return stream;

    for (int32_t direction = -1; direction <= 1 && prefetchers->config.cross_pages; direction += 2) {
        const struct stream_entry *neighbour = stream_of_page(prefetchers, page - direction);
        if (neighbour->direction == direction && (line - neighbour->line) * direction <= STREAM_STEP) {
            *stream = *neighbour;
            return stream;
        }
    }
    *stream = (struct stream_entry){.line = line};
    return stream;
}

struct prefetch_plan prefetch_by_stream(struct prefetchers *prefetchers, uint64_t line)
{
    struct stream_entry *stream = stream_near(prefetchers, line);
    int64_t moved = line - stream->line;
    int32_t direction = moved > 0 ? 1 : -1;
    uint32_t steps = llabs(moved);
    if (steps == 0 || (stream->lead > 0 && direction != stream->direction && steps <= STREAM_LAG))
        return (struct prefetch_plan){0};

    stream->line = line;
    if (direction != stream->direction || steps > MAX(stream->lead, (uint32_t)STREAM_STEP)) {
        *stream = (struct stream_entry){.line = line, .direction = steps <= STREAM_STEP ? direction : 0};
        return (struct prefetch_plan){0};
    }
    /* One that keeps skipping as many lines is followed at that stride. */
    bool is_strided = steps > 1 && steps == stream->steps;
    stream->steps = steps;
    uint32_t stride = is_strided ? steps : 1, lead = stream->lead / stride;
    struct prefetch_plan plan = run_ahead(prefetchers, line << prefetchers->line_bits,
                                          direction * ((int64_t)stride << prefetchers->line_bits),
                                          steps / stride, prefetchers->config.stream_distance, &lead);
    stream->lead = lead * stride;
    return plan;
}
