/* Watches the guest's allocator, on the engine's thread, and tells the trace of each block that it
 * gives and takes back. It knows the allocator by its functions' names, and changes nothing in it. */
#pragma once

#include "engine/processor.h"
#include "engine/trace.h"
#include "image/image.h"

struct heap_watch;

struct heap_watch *heap_watch_open(struct trace *trace);
void heap_watch_close(struct heap_watch *watch);

/* Code of `image` is now mapped from `start` to `end`. The first call for an image reads its symbols, so
 * it must come before the trace hears of the image. */
void heap_watch_module(struct heap_watch *watch, struct processor *processor, struct image *image,
                       uint64_t start, uint64_t end, uint64_t bias);

/* Follows the threads. */
void heap_watch_hear(struct heap_watch *watch, enum record_kind kind, const struct trace_event *event);
