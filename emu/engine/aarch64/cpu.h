/* The AArch64 backend's state. Unicorn runs all but SVE, I8MM and BF16, and a few instructions that it gets
 * wrong. Those are patched into traps, which work on a copy of the registers. */
#pragma once

#include "base/map.h"
#include "engine/aarch64/identity.h"
#include "engine/backend.h"
#include "isa/aarch64_software/software.h"

struct aarch64 {
    struct engine *engine;
    struct running *running;
    uc_engine *unicorn;
    struct space *space;
    struct engine_config config;
    struct aarch64_identity identity;
    struct catalog catalog;
    struct map methods; /* by their encodings */
    struct error refusal;
    uc_context *fresh;   /* the state of a new Unicorn */
    bool has_exclusives; /* among the instructions so far */

    /* Only the copy has the predicates, and vectors beyond 128 bits. Unicorn has the rest, and has been given
     * every change whenever it runs. Its own writing to a vector clears what lies beyond. */
    struct registers registers;
    register_set stale; /* in the copy, apart from `running->written` */
};

/* registers.c: the backend's functions, and the copy. */
uint64_t aarch64_get(void *state, int number);
void aarch64_set(void *state, int number, uint64_t value);
size_t aarch64_vector_size(const void *state);
void aarch64_save_vectors(void *state, void *image);
bool aarch64_load_vectors(void *state, const void *image);
void aarch64_note_writes(struct aarch64 *cpu, register_set in_this_block); /* of Unicorn's, up to now */
void aarch64_fetch(struct aarch64 *cpu, register_set wanted);
void aarch64_give_back(struct aarch64 *cpu, register_set changed);

/* patches.c: the backend's functions for the instructions that Unicorn must not run as they are. */
enum admission aarch64_admit(void *state, const struct instruction *instruction, const uint8_t *following,
                             size_t size);
void aarch64_prepare(void *state, struct preparation *preparation);
bool aarch64_run_alone(void *state, const struct instruction *instruction, uint64_t **words,
                       struct stop *stop);

/* An instruction that we run. A block's data is a list of them, and one trap runs a series of neighbours. */
struct trapped {
    /* It writes its accesses' words; or changes nothing, and returns false with `stop` filled. */
    bool (*run)(struct aarch64 *cpu, const struct trapped *trapped, const struct instruction *instruction,
                struct stop *stop);
    uint16_t index; /* in the block */
    bool is_last, uses_fpu;
    register_set written_before; /* by Unicorn, since the last trap */
    register_set read, written;
    struct method method;
    struct operands operands;
};

typedef bool trapped_runner(struct aarch64 *cpu, const struct trapped *trapped,
                            const struct instruction *instruction, struct stop *stop);

/* traps.c */
void aarch64_add_hooks(struct aarch64 *cpu, uc_engine *unicorn);
trapped_runner aarch64_compute, aarch64_touch_line;

/* transfers.c: SVE's loads, stores and prefetches. */
void aarch64_prepare_transfer(struct trapped *trapped, const struct instruction *instruction);
