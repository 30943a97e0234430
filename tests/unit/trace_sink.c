#include "trace_sink.h"

#include "base/memory.h"

enum { WORDS = 4096 };

struct sink {
    struct trace trace; /* first, so that freeing it frees the sink */
    record_reader *read;
    void *context;
    uint64_t words[WORDS + sizeof(struct record) + MAX_RECORD_WORDS];
};

static void rewind_sink(struct sink *sink)
{
    sink->trace.record = (struct record *)sink->words;
    sink->trace.limit = (const char *)(sink->words + WORDS);
}

static void flush(void *context)
{
    struct sink *sink = context;
    sink->read(sink->context, (const struct record *)sink->words, sink->trace.record);
    rewind_sink(sink);
}

struct trace *trace_sink_open(record_reader *read, void *context)
{
    struct sink *sink = NEW(struct sink);
    sink->trace = (struct trace){.flush = flush, .flush_context = sink};
    sink->read = read;
    sink->context = context;
    rewind_sink(sink);
    return &sink->trace;
}
