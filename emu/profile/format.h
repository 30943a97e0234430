/* What identifies a profile, for those who write one and those who read one. */
#pragma once

#include "base/hash.h"
#include "base/text.h"

enum {
    PROFILE_APPLICATION_ID = 0x4379636c, /* PRAGMA application_id, as in schema.sql */
    PROFILE_FORMAT = 2,                  /* PRAGMA user_version, likewise */
    COUNTING_RULES = 1,                  /* rises when docs/counting.md changes what a number means */
};

/* The function that stands where a call path was cut short. */
#define OTHER_PATHS "[other paths]"

/* A run with much code on many threads keeps the costs of that code together for threads from this one on, in
 * contexts of POOLED_THREAD. */
enum { FIRST_POOLED_THREAD = 32, POOLED_THREAD = 0 };

/* The bytes of a line that each bit of `line_use.read` stands for. */
static inline uint64_t sharing_grain(uint64_t line_size)
{
    return MAX(line_size / 64, 1);
}

/* What `file.digest` holds for a source file with this content. */
static inline struct digest source_digest(const void *content, size_t size)
{
    return text_digest(hash_bytes(content, size));
}
