/* The inside of the engine: what its common part and each instruction set's part ask of each other.
 *
 * Unicorn never translates code that the engine has not decoded. The backend sees each new block
 * first, and may replace instructions with traps. Those patches are in guest memory only while
 * Unicorn translates, so the guest never sees them. */
#pragma once

#include <unicorn/unicorn.h>

#include "engine/engine.h"

/* What the backend wants done with one instruction of a new block. */
enum __attribute__((packed)) handling {
    HANDLE_PLAIN,     /* Unicorn runs it, and its callbacks add up to its accesses, in order */
    HANDLE_IRREGULAR, /* Unicorn runs it, but its callbacks do not: it becomes a block of its own */
    HANDLE_TRAPPED,   /* the backend runs it, and writes its accesses at `running.words` */
};

struct preparation {
    const struct block *block;
    uint8_t *code;            /* the block's bytes, for the backend to patch */
    enum handling *handlings; /* one for each instruction, all HANDLE_PLAIN at first */
    void *data;               /* the backend's own: it comes back as `running.data`; free() ends it */
    uint32_t count;           /* the block's; lower it to end the block sooner */
    /* The block's last trap ends Unicorn's block (as int3 does), runs all that is left of ours, and
     * writes the program counter. Unicorn never goes on with a block after such a trap. */
    bool ends_in_trap;
};

/* Whether an instruction can run at all, and whether it must be a block of its own. */
enum admission {
    ADMIT,
    ADMIT_ALONE, /* Unicorn never sees it: `run_alone` does all of it between blocks. For rare ones. */
    ADMIT_ALONE_UNTIL_HOT, /* likewise, but its block can be compiled */
};

/* What the engine shares with its backend, whose hooks must reach it without a call. */
struct running {
    const struct block *block;
    void *data;      /* the block's preparation's */
    uint64_t *words; /* where the next word of its record goes: a trap writes there, and advances it */
    uint32_t traps;  /* zero when the block starts; for the backend to count its traps in */
    bool stopping;   /* the run is over, though Unicorn has yet to notice: a trap must do nothing */

    struct trace *trace;
    unsigned core;
    uint64_t limit;       /* no block starts once the trace has so many instructions */
    uint64_t stack_limit; /* the engine must hear of any record whose `stack` is at least this */

    /* Grows by what Unicorn writes after each block's last trap. A backend that keeps copies clears it. */
    register_set written;
};

/* What Unicorn writes from the last trap before the instruction at `end`, or from the block's start, up to
 * that. */
static inline register_set written_since_trap(const struct block *block, const enum handling *handlings,
                                              size_t end)
{
    register_set written = 0;
    for (; end > 0 && handlings[end - 1] != HANDLE_TRAPPED; end--)
        written |= registers_written(&block->instructions[end - 1]);
    return written;
}

struct backend {
    uc_arch arch;
    uc_mode mode;
    int pc_register, sp_register;
    int argument_registers[6], result_register, frame_register; /* as engine_get numbers them */
    uint8_t tag_bits;  /* at the top of a pointer, which loads and stores ignore */
    uint8_t filler[4]; /* a jump to itself: patched in after a block, it ends Unicorn's there too */
    uint8_t filler_length;
    bool breakpoint_completes; /* so that a STOP_BREAKPOINT from `run_alone` leaves it behind */

    /* `open` returns the `state` that the others get. */
    void *(*open)(struct engine *engine, struct running *running, const struct engine_config *config,
                  struct error *error);
    void (*close)(void *state);

    /* Each space has its own Unicorn. `set_up` is the first to touch a new one. `enter` changes over to one,
     * and takes back every link. */
    void (*set_up)(void *state, uc_engine *unicorn);
    void (*enter)(void *state, uc_engine *unicorn, struct space *space);

    void (*change_thread)(void *state); /* optional */

    /* `following` is the guest's code from the instruction on, for sequences such as Valgrind's. */
    enum admission (*admit)(void *state, const struct instruction *instruction, const uint8_t *following,
                            size_t size);
    void (*prepare)(void *state, struct preparation *preparation);

    /* Runs an instruction that was admitted alone, while Unicorn is stopped and no record is open, so it may
     * emit events and call the config's functions. The program counter is already past the instruction, and
     * may be moved. Its accesses' words go at `*words`, which it advances. Returns true to go on, or false
     * with `stop` filled. */
    bool (*run_alone)(void *state, const struct instruction *instruction, uint64_t **words,
                      struct stop *stop);

    /* Optional. `compile` readies a block that has run often for running without Unicorn, or returns NULL.
     * The backend owns the result.
     *
     * `run_compiled` runs one while Unicorn is stopped, and writes its record. It may go straight on to
     * blocks that have been linked, while the trace has room and neither of the running limits is met; and
     * then to each that engine_next_compiled gives. It returns NULL; or else an instruction that did not
     * complete, with `stop` and the running block set.
     *
     * `link` lets it go from now on to `compiled` for `address`. NULL takes that back. */
    void *(*compile)(void *state, const struct block *block);
    const struct instruction *(*run_compiled)(void *state, void *compiled, struct stop *stop);
    void (*link)(void *state, uint64_t address, void *compiled);

    /* The range's mappings are changing, so any window on it that the backend keeps is stale. */
    void (*space_changed)(void *state, uint64_t start, uint64_t end);

    uint64_t (*get)(void *state, int number);
    void (*set)(void *state, int number, uint64_t value);
    uint64_t (*return_address)(void *state);
    size_t (*vector_size)(const void *state);
    void (*save_vectors)(void *state, void *image);
    bool (*load_vectors)(void *state, const void *image);
    uint64_t (*hwcap)(const void *state);
    const char *(*features)(const void *state);
};

#define X(constant, prefix, name) extern const struct backend prefix##_backend;
LINUX_INSTRUCTION_SETS(X)
#undef X

/* From a backend's hook: ends the run at instruction `index` of the running block, which must have
 * had no effect. The engine cuts the record short and sets the program counter. Unicorn may run on to
 * the end of its block; the engine undoes whatever that does to registers and memory. With `index`
 * equal to the block's count, the whole block has run, as for a system call. */
void engine_stop_at(struct engine *engine, size_t index, struct stop stop);

/* From `run_compiled`, with the `next` and `stack` of the last record that it wrote. Returns the compiled
 * block to run next, or NULL if it is Unicorn's turn. Watches may fire meanwhile, and read registers. */
void *engine_next_compiled(struct engine *engine, uint64_t next, uint64_t stack);

/* The stop for a string instruction that has done only part of its work, and made these words. The engine
 * gives them a record, and runs the instruction again. */
struct stop engine_interrupt_string(struct engine *engine, const uint64_t *words, size_t count);

/* Where the host has a range of guest memory, or NULL unless it is in one piece there and allows `access`. */
uint8_t *engine_locate(struct engine *engine, uint64_t address, int size, int access);

/* The stop for an `access` of `size` bytes at `address` that the space does not wholly allow. */
struct stop engine_memory_fault(const struct engine *engine, uint64_t address, uint64_t size, int access);

/* Emits Valgrind's client request, whose six-word argument block is at `address`. */
void engine_client_request(struct engine *engine, uint64_t address, int result_register);
