/* The AArch64 backend's state. Unicorn runs Armv8.2 correctly, so the backend has little to do. */
#pragma once

#include "engine/aarch64/identity.h"
#include "engine/backend.h"
#include "isa/aarch64/aarch64.h"

struct aarch64 {
    struct engine *engine;
    struct running *running;
    uc_engine *unicorn;
    struct space *space;
    struct engine_config config;
    struct aarch64_identity identity;
    struct catalog catalog;
    struct error refusal;
    uc_context *fresh;   /* the state of a new Unicorn */
    bool has_exclusives; /* among the instructions so far */
};

/* The backend's functions for the instructions that Unicorn must not run as they are. */
void aarch64_add_hooks(struct aarch64 *cpu, uc_engine *unicorn);
enum admission aarch64_admit(void *state, const struct instruction *instruction, const uint8_t *following,
                             size_t size);
void aarch64_prepare(void *state, struct preparation *preparation);
bool aarch64_run_alone(void *state, const struct instruction *instruction, uint64_t **words,
                       struct stop *stop);
