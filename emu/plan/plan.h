/* A block, compiled once for one model: all that is the same each time it runs. Fusion, elimination and the
 * choice of micro-ops happen here. A plan never changes, so every stage can read it at once. */
#pragma once

#include "base/map.h"
#include "plan/delivery.h"

/* Unused sources are NO_REGISTER, which is always ready, and unused destinations are the sink. */
enum { UOP_REGISTERS = 3, SINK_REGISTER = REGISTER_COUNT, SCRATCH_REGISTER, PLAN_REGISTER_COUNT };

enum uop_flag {
    UOP_LOADS = 1 << 0,
    UOP_STORES = 1 << 1,
    UOP_MORE_USES = 1 << 2,  /* it needs more than one cycle of one port */
    UOP_SPECIAL = 1 << 3,    /* it serialises, or has accesses other than a plain load and a plain store */
    UOP_MORE_SLOTS = 1 << 4, /* it takes more than two */
};

struct uop_access {
    uint32_t ports, data_ports;
    uint16_t size;
    uint16_t latency; /* beyond the cache's */
    uint8_t base, index;
    uint8_t turns; /* on its ports: more than one if it is wider than they are */
    bool vector : 1, renamable : 1, predictable : 1, on_stack : 1;
};

/* What the pipeline schedules as one: an instruction's load, computation and store, fused. Most instructions
 * are one uop, and a branch that fuses is none. A further uop does whatever does not fit: merging many
 * sources, adding an accumulator, advancing an address register. */
struct uop {
    uint8_t sources[UOP_REGISTERS], destinations[UOP_REGISTERS];
    uint8_t flags;
    uint16_t slots, latency;
    uint32_t ports;                 /* of its first use, or 0 */
    uint32_t instruction;           /* its index in the block */
    uint32_t delivered[PATH_COUNT]; /* slots from the start of the block's fetch */
    union {
        struct {
            struct uop_access load, store;
        };
        struct uop_access accesses[MAX_ACCESSES]; /* with UOP_SPECIAL, in the instruction's order */
    };
    const struct cost *cost;
};

/* An access, as far as the caches need to know it. */
struct plan_access {
    uint16_t instruction; /* its index in the block */
    uint16_t size;
    enum access_kind kind;
    bool spans, is_string;
    bool may_be_absent; /* Only special uops look for OUTCOME_ABSENT. */
};

/* A block's last instruction, whatever that is. */
struct branch {
    uint64_t address, end;
    enum flow flow;
};

static inline bool flow_is_branch(enum flow flow)
{
    return flow >= FLOW_BRANCH && flow <= FLOW_RETURN;
}

static inline bool branch_is_taken(const struct branch *branch, uint64_t next)
{
    return branch->flow == FLOW_BRANCH ? next != branch->end : flow_is_branch(branch->flow);
}

/* What an instruction costs each time it runs. A reader need only count a block's executions, and multiply at
 * the end. */
struct fixed_cost {
    uint16_t retiring; /* slots */
    uint8_t instructions, loads, stores, branches;
    bool guessed; /* its form has no entry in the tables, so it has its operation's default cost */
};

struct plan {
    const struct block *block;
    struct fixed_cost *fixed; /* one for each instruction */

    uint64_t first_line, last_line; /* of its code */
    struct branch branch;
    struct plan_access *accesses; /* in the order of a record's words */
    uint32_t access_count;

    uint64_t address;
    struct fetch_plan fetch;
    uint32_t sole_ports;       /* those that some uop of it has no choice but to use */
    uint32_t places;           /* the most that it takes in any one queue */
    uint32_t last_instruction; /* its index */
    uint32_t uop_count;
    struct uop uops[];
};

/* Loop analysis plans with all limits but one taken away, to see what that one alone would allow. */
enum plan_limits { ALL_LIMITS, ONLY_DEPENDENCES, ONLY_FRONT_END };

/* Remembers the cost of each form that it has met. Plans must not outlive it. Set `model`, and zero the rest.
 */
struct planner {
    const struct model *model;
    enum plan_limits limits;
    const struct instruction *slowed; /* one to make a cycle slower, or NULL */
    struct map forms;
};

void planner_release(struct planner *planner);

struct plan *plan_compile(struct planner *planner, const struct block *block);
void plan_free(struct plan *plan);
