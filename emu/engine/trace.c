#include "engine/trace.h"

#include <string.h>

void trace_weigh_string(struct trace *trace, uint64_t bytes)
{
    enum { USUAL_LINE = 64 };
    uint64_t room = trace_is_full(trace) ? 0 : trace->limit - (const char *)trace->record;
    trace->limit -= MIN(room, bytes / USUAL_LINE * sizeof(uint64_t));
    trace->string_bytes += bytes;
}

void trace_emit(struct trace *trace, enum record_kind kind, struct trace_event event)
{
    struct record *record = trace->record;
    *record = (struct record){kind, sizeof event / sizeof *record->words, .block_id = NOT_A_BLOCK};
    trace->record = mempcpy(record->words, &event, sizeof event);
    trace->events++;
    trace_make_room(trace);
    if (trace->listener)
        trace->listener(trace->listener_context, kind, &event);
}
