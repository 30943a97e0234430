/* A stretch of the annotated trace that is kept, so that it can be timed again. */
#pragma once

#include "outcome/outcome.h"

/* Empty when zeroed. */
struct slice {
    ARRAY(struct block_outcome) blocks;
    ARRAY(uint32_t) contexts; /* the id of each block's, from 1 */
    ARRAY(struct access_outcome) accesses;
    transfer_list transfers;
};

/* Profiles hold these as they lie in memory, so a change to one needs a new format. */
static_assert(sizeof(struct access_outcome) == 8 && sizeof(struct transfer) == 10, "see slices.sql");

static inline void slice_clear(struct slice *slice)
{
    free(slice->blocks.items);
    free(slice->contexts.items);
    free(slice->accesses.items);
    free(slice->transfers.items);
    *slice = (struct slice){0};
}

/* Each list is stored a byte of its items at a time, as the change from the item before, which compresses far
 * better. These convert, and return the end of the stored form. */
static inline uint8_t *planes_write(uint8_t *planes, const void *items, size_t count, size_t size)
{
    const uint8_t *bytes = items;
    for (size_t plane = 0; plane < size; plane++)
        for (size_t at = plane; at < count * size; at += size)
            *planes++ = bytes[at] - (at < size ? 0 : bytes[at - size]);
    return planes;
}

static inline const uint8_t *planes_read(const uint8_t *planes, void *items, size_t count, size_t size)
{
    uint8_t *bytes = items;
    for (size_t plane = 0; plane < size; plane++)
        for (size_t at = plane; at < count * size; at += size)
            bytes[at] = *planes++ + (at < size ? 0 : bytes[at - size]);
    return planes;
}

static inline size_t slice_stored_size(size_t blocks, size_t accesses, size_t transfers)
{
    return blocks * (sizeof(uint64_t) + sizeof(uint32_t)) + accesses * sizeof(struct access_outcome) +
           transfers * sizeof(struct transfer);
}

/* A block, as those who read a slice from a file know it. */
struct slice_code {
    uint64_t address;
    bool is_partial;
    ARRAY(uint32_t) instructions; /* an id for each */
    ARRAY(uint8_t) bytes;
};

typedef ARRAY(struct slice_code) slice_code_list;

/* A place between two accesses. */
struct outcome_cursor {
    const struct access_outcome *access;
    const struct transfer *transfer;
};

static inline bool access_has_pieces(const struct plan_access *access)
{
    return access->spans || access->kind == ACCESS_WRITE_STREAMING;
}

/* Those of one access, piece or line of code. */
static inline const struct transfer *transfers_end(const struct transfer *transfer)
{
    while (!(transfer->flags & TRANSFER_IS_LAST))
        transfer++;
    return transfer + 1;
}

static inline void outcome_cursor_pass_fetches(struct outcome_cursor *cursor,
                                               const struct block_outcome *block)
{
    for (unsigned lines = block->fetch_misses; lines > 0; lines--)
        cursor->transfer = transfers_end(cursor->transfer);
}

static inline void outcome_cursor_pass(struct outcome_cursor *cursor, const struct plan_access *access)
{
    do {
        if (cursor->access->fill == NOT_A_HIT)
            cursor->transfer = transfers_end(cursor->transfer);
    } while (!(cursor->access++->flags & OUTCOME_ABSENT) && access_has_pieces(access));
}

static inline void outcome_cursor_pass_block(struct outcome_cursor *cursor, const struct block_outcome *block)
{
    outcome_cursor_pass_fetches(cursor, block);
    for (uint32_t i = 0; i < block->plan->access_count; i++)
        outcome_cursor_pass(cursor, &block->plan->accesses[i]);
}
