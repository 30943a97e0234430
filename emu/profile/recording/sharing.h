/* A recorder's part for several cores. It follows the lines that change hands: who missed on each, and which
 * of its bytes they used. sharing.sql has the tables that these become. */
#pragma once

#include "cache/transfer.h"
#include "profile/format.h"
#include "profile/recording/objects.h"

/* Past these, a contended line goes with the other lines of its object. */
enum { MAX_CONTENDED_LINES = 4096 };

/* A line that went back and forth; or all the other lines of an object that changed hands. */
struct shared_line {
    uint32_t id;
    bool is_single;
    uint64_t address;
    uint32_t object; /* for the second kind */
};

/* What one instruction did to one object in one such line, in one context. */
struct line_use {
    const struct shared_line *line;
    const struct instruction_info *info;
    uint32_t context, object;
    int64_t offset;         /* of the line, in the object */
    uint64_t read, written; /* a bit for each byte, or for each 64th of a longer line */
    uint64_t accesses, misses;
};

struct sharing {
    struct objects *objects;
    uint64_t line_size;
    ARRAY(struct shared_line *) lines;
    ARRAY(struct line_use *) uses;
    size_t single_lines;
    struct map line_of, other_lines_of, use_of;
};

struct sharing *sharing_open(struct objects *objects, uint64_t line_size);
void sharing_close(struct sharing *sharing);

void sharing_note(struct sharing *sharing, const struct shared_use *use, const struct instruction_info *info,
                  uint32_t context);
