/* What the engine tells the rest of the program: a sequence of records, one for each block that ran
 * and each event between blocks. It is the same whichever Unicorn ran the guest, and tests make it
 * by hand. */
#pragma once

#include "isa/instruction.h"

enum { MAX_BLOCK_INSTRUCTIONS = 256 };

/* Instructions that run in a straight line. Only the last may have a flow other than FLOW_NEXT.
 * Blocks can overlap. They never change, and live as long as the engine: rewritten code gets new ones.
 * A block may pass from one address space to a later one, but only to the same place in the same file. */
struct block {
    uint32_t id; /* from 0 with few gaps, so that a reader can keep its own facts in an array */
    uint32_t count;
    /* It is a long string instruction that was interrupted, as it can be on hardware. Its accesses happened,
     * but it counts as an instruction only in the block that finishes it. */
    bool is_partial;
    bool falls_through; /* Its last instruction is a conditional call, return or the like, and did not branch.
                         */
    struct instruction instructions[];
};

static inline uint32_t block_completed_instructions(const struct block *block)
{
    return block->is_partial ? 0 : block->count;
}

enum __attribute__((packed)) record_kind {
    RECORD_BLOCK,

    /* From the platform and the engine. */
    RECORD_PROCESS,      /* process `value`, a child of `other` or of 0, now has the command `data`; from 1 */
    RECORD_THREAD_START, /* process `other` has the new thread `value`; they count from 1, the main thread */
    RECORD_THREAD_FORK,  /* likewise, but it goes on with the running thread's calls */
    RECORD_THREAD,       /* thread `value` runs from here on; `other` is 1 if the last could have gone on */
    RECORD_THREAD_EXIT,  /* thread `value` has ended */
    RECORD_SIGNAL_ENTER, /* a handler for signal `value` starts, with stack pointer `address` */
    RECORD_SIGNAL_RETURN, /* sigreturn has restored stack pointer `address` */
    RECORD_WAIT,          /* no thread could run for `length` cycles, until thread `value`'s time was up */
    /* With several cores: `value` runs from here on. The run's clock is `length` cycles ahead of the sum of
     * what all have spent so far, modulo 2^64. */
    RECORD_CORE,
    RECORD_EXEC, /* the running thread starts a new program */

    /* Address spaces count from 0, and their numbers are used again. Ranges are in the running one. */
    RECORD_SPACE,      /* space `value` runs from here on; it is empty if it is new */
    RECORD_SPACE_COPY, /* space `value` begins as a copy of the running one */
    RECORD_SPACE_END,  /* space `value`, which is not running, has ended */
    /* The range was mapped, for the `enum map_purpose` in `value`. For a file, `other` is not 0, and is the
     * same in all spaces that have it at the same addresses. */
    RECORD_MAP,
    RECORD_UNMAP, /* the range was unmapped */
    RECORD_MOVE,  /* the range's pages are now at `value`, which has just been mapped; it is unmapped next */
    RECORD_DISCARD,        /* the range stays mapped, but has lost its pages */
    RECORD_KERNEL_WORK,    /* the `enum kernel_work` in `value`, for the running thread's last instruction */
    RECORD_HUGE_PAGES,     /* the range uses huge pages if `value` is 1, and small ones if 0 */
    RECORD_CLIENT_REQUEST, /* Valgrind's request `value`, with any string argument in `data` */

    /* From the simulator's probes. A region is named by the string `data`. */
    RECORD_MODULE,          /* the range holds code of the image `data`, loaded with bias `value` */
    RECORD_ALLOCATE,        /* the heap gave the range to the call that returned to address `value` */
    RECORD_FREE,            /* the heap took back the block at `address` */
    RECORD_REGION_DECLARED, /* the region exists, whether or not it is reached */
    RECORD_BENCHMARK,       /* likewise, and its visits hold `value` iterations of a benchmark */
    RECORD_REGION_BEGIN,    /* a visit begins, with the `enum visit_owner` in `value` */
    RECORD_REGION_END,      /* likewise it ends */
    RECORD_REGION_UNBEGUN,  /* its end was reached while it was not open */
    RECORD_EPOCH_END,    /* Callgrind would zero its counts, after dumping them as the region if there is one.
                          * `value` is 1 if some of what it would have counted was skipped. */
    RECORD_MUTED,        /* from here on, Callgrind would count nothing if `value` is 1 */
    RECORD_EMPTY_CACHES, /* and predictors, for --cold */
    RECORD_SKIP,         /* what follows is not counted */
    RECORD_COUNT,        /* what follows is counted, as at the start */
};

enum map_purpose { MAP_FOR_IMAGE, MAP_FOR_STACK, MAP_FOR_BREAK, MAP_FOR_FILE, MAP_FOR_DATA, MAP_FOR_SHARING };
enum visit_owner { VISIT_OF_THREAD, VISIT_OF_PROCESS };

enum kernel_work {
    WORK_PLAIN_CALL,
    WORK_TRANSFER_CALL, /* a read or write, before its bytes */
    WORK_PATH_CALL,
    WORK_MAPPING_CALL,
    WORK_THREAD_CALL,
    WORK_FORK, /* These two come on top of their calls. */
    WORK_EXEC,
    /* These are on the range, whose address is 0 if it is unknown. */
    WORK_COPY_IN,
    WORK_COPY_OUT,
    WORK_POPULATE,
};

/* `data` stays valid for the rest of the run. */
struct trace_event {
    uint64_t address, length, value;
    void *data;
    uint64_t other;
};

/* Readers need tell no more threads, or processes, apart than this. */
enum { MAX_THREADS_APART = 10000 };

/* The `block_id` of any other record. */
#define NOT_A_BLOCK UINT32_MAX

/* Added to the length of a string's span if that goes from high addresses to low. */
#define SPAN_DOWNWARD (UINT64_C(1) << 63)

/* Stands for an access that did not happen, as when a store-exclusive fails. */
#define NO_ADDRESS UINT64_MAX

struct record {
    enum record_kind kind;
    uint16_t word_count;
    /* These four are for RECORD_BLOCK. Every instruction of the block completed: one that was cut
     * short by a fault appears as a shorter block. */
    uint32_t block_id; /* the block's, to spare readers a cache miss */
    const struct block *block;
    uint64_t next;  /* where its last instruction sent execution */
    uint64_t stack; /* the stack pointer after it, if it ends in a call, return or indirect jump */
    /* For a block, each access of each instruction in turn: its address; or, if it has `spans`, a
     * count and then that many pairs of lowest address and length. Otherwise a struct trace_event. */
    uint64_t words[];
};

/* Whether a block that ends so has a `stack` in its records. */
static inline bool flow_reports_stack(enum flow flow)
{
    return flow >= FLOW_INDIRECT_JUMP && flow <= FLOW_RETURN;
}

static inline const struct trace_event *record_event(const struct record *record)
{
    return (const struct trace_event *)record->words;
}

static inline const struct record *record_after(const struct record *record)
{
    return (const struct record *)(record->words + record->word_count);
}
