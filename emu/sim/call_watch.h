/* Makes each call of a function a visit to a region, from its first instruction until control leaves its
 * frame: by returning, by an exception or by longjmp. Recursion starts no new visit. */
#pragma once

#include "engine/processor.h"
#include "sim/visits.h"

struct call_watch;

/* The visits must outlive it. */
struct call_watch *call_watch_open(struct visits *visits, const char *region);
void call_watch_close(struct call_watch *watch);

/* Watches one of the function's entries. */
void call_watch_entry(struct call_watch *watch, struct processor *processor, uint64_t address);

/* Follows the threads. Call it after visits_hear. */
void call_watch_hear(struct call_watch *watch, enum record_kind kind, const struct trace_event *event);
