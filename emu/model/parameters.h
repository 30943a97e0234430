/* The values of a model, as the core reads them. keys.c says what each one means and how it is spelled. */
#pragma once

#include "model/cache_config.h"
#include "model/chip.h"
#include "model/costs.h"
#include "model/model.h"

/* A fractional value is held as this many times itself. */
enum { HUNDREDTHS = 100 };

static inline uint64_t hundredths_to_slots(uint32_t hundredths, uint32_t width)
{
    return ((uint64_t)hundredths * width + HUNDREDTHS / 2) / HUNDREDTHS;
}

enum { MAX_WIDTH = 32, MAX_QUEUE = 4096, MAX_STORE_QUEUE = 256, MAX_HISTORY = 255, MAX_RETURN_STACK = 256 };
enum { MAX_PREDICTED_RELOADS = 256 };

struct cpu_parameters {
    char *name, *description, *accuracy, *accuracy_digest, *vendor, *features, *table, *form_changes;
    uint32_t isa, signature, megahertz, sve_bits;
};

/* The caches that the program is told of. They are apart from the modelled ones because libraries pick
 * their algorithms by them, and a change to a cache should not change the instructions that run. */
struct identity_parameters {
    uint32_t line_size;
    struct cache_shape caches[LEVEL_COUNT];
};

struct core_parameters {
    uint32_t width, reorder_buffer, scheduler, load_queue, store_queue;
    uint32_t fusion; /* of enum fusion */
    bool in_order, eliminates_moves, eliminates_vector_moves, eliminates_zeroing, folds_constants;
    uint32_t port_clash;
    bool splits_indexed, stack_engine, stack_sync, atomic_overlaps;
    char *false_dependence;
    uint32_t vector_latency, system_call, atomic, string_startup, string_bytes, string_alias,
        slow_string_startup;
    uint32_t slow_string_element; /* hundredths */
};

struct frontend_parameters {
    uint32_t fetch_bytes, predecoders, length_change, decoders, simple_micro_ops;
    uint32_t microcode_above, microcode_switch;
    uint32_t op_cache, op_cache_entry, op_cache_width, op_cache_switch, loop_buffer;
    char *complex_forms;
    bool decodes_unrolled, jump_erratum;
    uint32_t queue, fetch_ahead;
    uint32_t taken_branch, call_branch; /* hundredths */
};

struct branch_parameters {
    uint32_t penalty, override, entries, history, indirect_entries, indirect_history, return_stack;
    uint32_t near_targets, far_target, targets, unknown_target;
};

struct access_parameters {
    uint32_t indexed_latency, vector_latency, split_latency, page_split_store;
    uint32_t forward, vector_forward, failed_forward, alias;
    bool renames, renames_only_stack;
    uint32_t predicted_reloads;
    uint32_t load_bytes, store_bytes, line_change, commit_bytes, partial_word, store_lookahead;
};

struct kernel_parameters {
    bool enabled;
    uint32_t entry, transfer, path, mapping, thread, fork, fork_page, exec;
    uint32_t copy_bytes; /* hundredths */
    uint32_t page_fault, new_page, huge_page, file_page;
};

/* The bits of enum thumb_extension come first. */
enum { MCU_BIT_BAND = 1 << 3, MCU_CYCLE_COUNTER = 1 << 4 };
enum { MAX_INTERRUPTS = 240, MAX_FLASH_CACHE = 1 << 20 };

struct mcu_parameters {
    uint32_t extensions, interrupts, priority_bits, systick_divider, idle_interrupts;
    uint32_t refill, multiply, multiply_add, float_multiply_add, float_divide;
    bool multiplies_by_halves, chains_writeback, write_buffer, is_first_revision;
    uint32_t exception_entry, exception_return, tail_chain;
};

struct flash_parameters {
    uint32_t wait_states, line, code_cache, data_cache, ways, lookup;
    bool line_buffer, prefetch, shared_cache, evicts_at_random;
    uint32_t control, wait_bits, prefetch_bit, code_cache_bit, data_cache_bit;
};

/* The kinds of micro-op that the core adds to those in the table. */
enum role {
    ROLE_LOAD,
    ROLE_VECTOR_LOAD,
    ROLE_STORE_ADDRESS,
    ROLE_INDEXED_STORE_ADDRESS,
    ROLE_STORE_DATA,
    ROLE_VECTOR_STORE_DATA,
    ROLE_TAKEN_BRANCH,
    ROLE_STEP,
    ROLE_COUNT
};

struct parameters {
    struct cpu_parameters cpu;
    struct identity_parameters identity;
    struct core_parameters core;
    struct frontend_parameters frontend;
    struct branch_parameters branch;
    struct access_parameters access;
    struct kernel_parameters kernel;
    struct hierarchy_config hierarchy;
    char *more_ports, *port_changes, *role_names[ROLE_COUNT], *default_texts[OP_COUNT];

    /* A microcontroller has these, `cpu` and a width of 1, and nothing else. */
    struct mcu_parameters mcu;
    struct flash_parameters flash;
    struct chip_map chip;
};

static inline bool parameters_are_of_microcontroller(const struct parameters *parameters)
{
    return parameters->cpu.isa == ISA_THUMB;
}

const struct parameters *model_parameters(const struct model *model);
const struct ports *model_ports(const struct model *model);
uint32_t model_role_ports(const struct model *model, enum role role); /* 0 if it needs none */

bool model_needs_first_decoder(const struct model *model, const struct instruction *instruction);
bool model_waits_for_destination(const struct model *model, const struct instruction *instruction);

/* False if its form has no entry, so that it has its operation's default cost. */
bool model_cost(const struct model *model, const struct instruction *instruction, struct cost *cost);
