/* A trace that gives its records straight to a function, for testing an engine by itself. */
#pragma once

#include "engine/trace.h"

typedef void record_reader(void *context, const struct record *first, const struct record *end);

/* Flush it to read what has been written, and free it afterwards. */
struct trace *trace_sink_open(record_reader *read, void *context);
