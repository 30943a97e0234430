/* A recorder's part for --explain. It gives the cache events an account for each instruction, context and
 * data object. data.sql has the tables that these become. */
#pragma once

#include "profile/recording/objects.h"
#include "profile/recording/usage.h"

struct data_account {
    struct usage usage;
    const struct instruction_info *info;
    uint32_t context;
    enum usage_kind kind;
    uint64_t executions;   /* whose first access was to the object */
    uint64_t offset, step; /* The offset of each in its block is the first's, plus a multiple of `step`. */
    struct data_account *next; /* with the same key */
};

struct scope_reuse {
    const struct scope *scope;
    uint32_t context;
    struct reuse_histogram histogram;
};

enum { RECENT_ACCOUNTS = 1 << 14 };

struct data_recorder {
    struct recorder *recorder;
    const struct block_costs *running;
    uint64_t executions; /* of blocks, with the parts of an interrupted string as one */
    bool follows_partial;
    struct usage_tracker tracker;
    ARRAY(struct data_account *) accounts;
    ARRAY(struct scope_reuse *) reuses;
    struct map account_of, reuse_of;

    /* What an instruction used last, which is nearly always what it uses next. */
    struct recent_account {
        uint64_t pc;
        const struct block_costs *costs;
        struct data_account *account;
        struct owned_range range;
        uint64_t base;      /* of its variable or block */
        uint64_t version;   /* of the objects, when the range was found */
        uint64_t execution; /* the run's instruction count */
    } recent[RECENT_ACCOUNTS];
};

struct data_recorder *data_recorder_open(struct recorder *recorder);
void data_recorder_close(struct data_recorder *data);

/* Reads the events of one execution of a block, which is not counted if `costs` is NULL. */
void data_recorder_read(struct data_recorder *data, const struct block_costs *costs,
                        struct usage_cursor *cursor);
