/* Memory for generated machine code. It is seen twice, so that no mapping is ever both writable and
 * executable. */
#pragma once

#include "base/error.h"
#include "base/memory.h"

/* Empty when zeroed. */
struct code_memory {
    ARRAY(struct code_chunk {
        uint8_t *writable;
        const uint8_t *executable;
    }) chunks;
    size_t used; /* of the last */
};

void code_memory_release(struct code_memory *memory);

/* Room for `size` bytes, up to a megabyte; or NULL. */
uint8_t *code_memory_reserve(struct code_memory *memory, size_t size, struct error *error);

/* Keeps the first `size` of them, and returns the address that they run at. */
const uint8_t *code_memory_keep(struct code_memory *memory, size_t size);
