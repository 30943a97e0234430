/* Memory for generated machine code. It is seen twice, so that no mapping is ever both writable and
 * executable. */
#pragma once

#include "base/error.h"
#include "base/memory.h"

/* Empty when zeroed. */
struct code_memory {
    ARRAY(uint8_t *) chunks; /* where they run */
    uint8_t *writable;       /* the last one */
    size_t used;             /* of that */
};

void code_memory_release(struct code_memory *memory);

/* Room for `size` bytes, up to a megabyte; or NULL. */
uint8_t *code_memory_reserve(struct code_memory *memory, size_t size, struct error *error);

/* The address that they will run at. */
const uint8_t *code_memory_next(const struct code_memory *memory);

/* Keeps the first `size` of them, and returns that address. */
const uint8_t *code_memory_keep(struct code_memory *memory, size_t size);
