/* The writer's end of the trace: a buffer for records, and whom to tell when it is full. The fields are
 * public so that writing a record needs no call. */
#pragma once

#include "isa/record.h"

/* Room for a block whose every instruction has the most spans that a 64-byte mask can make. */
enum { MAX_RECORD_WORDS = MAX_BLOCK_INSTRUCTIONS * 72 };

struct trace {
    struct record *record; /* the next one to write, with room for MAX_RECORD_WORDS */
    const char *limit;     /* the buffer is full once `record` gets here */
    uint64_t instructions; /* in all the records so far */
    uint64_t events;       /* records so far that are not blocks */
    uint64_t string_bytes; /* that the string instructions in this buffer have covered */

    /* Takes the buffer's records, and points `record` and `limit` at room for more. */
    void (*flush)(void *context);
    void *flush_context;

    /* Optional: hears of each event once it has been written, and may emit others. */
    void (*listener)(void *context, enum record_kind kind, const struct trace_event *event);
    void *listener_context;
};

static inline bool trace_is_full(const struct trace *trace)
{
    return (const char *)trace->record >= trace->limit;
}

static inline void trace_flush(struct trace *trace)
{
    trace->flush(trace->flush_context);
    trace->string_bytes = 0;
}

static inline void trace_make_room(struct trace *trace)
{
    if (unlikely(trace_is_full(trace)))
        trace_flush(trace);
}

/* Completes the record at `trace->record`, whose words end at `end`. Make room before the next. */
static inline void trace_append_block(struct trace *trace, const struct block *block, uint64_t next,
                                      uint64_t stack, uint64_t *end)
{
    struct record *record = trace->record;
    *record = (struct record){RECORD_BLOCK, end - record->words, block->id, block, next, stack};
    trace->record = (struct record *)end;
    trace->instructions += block_completed_instructions(block);
}

/* A string takes few words here, but readers write an outcome for each of its lines. So it fills the buffer
 * as if each line had a word, which bounds their memory too. */
void trace_weigh_string(struct trace *trace, uint64_t bytes);

/* Call it between blocks: while the engine is stopped, or from a watch. */
void trace_emit(struct trace *trace, enum record_kind kind, struct trace_event event);
