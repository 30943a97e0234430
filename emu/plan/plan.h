/* A block, compiled once for one model: all that is the same each time it runs. Fusion, elimination and the
 * choice of micro-ops happen here. A plan never changes, so every stage can read it at once. */
#pragma once

#include "base/map.h"
#include "plan/delivery.h"

/* Unused sources are NO_REGISTER, which is always ready, and unused destinations are the sink. Locked
 * instructions may wait for each other through the last. */
enum {
    UOP_REGISTERS = 3,
    SINK_REGISTER = REGISTER_COUNT,
    SCRATCH_REGISTER,
    ORDER_REGISTER,
    PLAN_REGISTER_COUNT
};

enum uop_flag {
    UOP_LOADS = 1 << 0,
    UOP_STORES = 1 << 1,
    UOP_MORE_USES = 1 << 2, /* it needs more than one cycle of one port */
    UOP_SPECIAL = 1 << 3,   /* it serialises, or has accesses other than a plain load and a plain store */
    /* A special one whose only access has spans, and is not a string's. It can be compiled. */
    UOP_LOADS_PIECES = 1 << 4,
    UOP_STORES_PIECES = 1 << 5,
    UOP_PIECES = UOP_LOADS_PIECES | UOP_STORES_PIECES,
};

/* Its place in the block. The renamer takes a group of instructions at a time: as many as it is wide. */
enum uop_place {
    UOP_BEGINS_GROUP = 1 << 0,
    UOP_BEGINS_INSTRUCTION = 1 << 1,
    UOP_ENDS_INSTRUCTION = 1 << 2,
};

/* Cores put their rarer units on their lower ports, so those are best left free. A plan's sets of ports
 * therefore have their bits in reverse, with the first choice lowest. This turns either order into the other.
 */
static inline uint32_t ports_reversed(uint32_t ports)
{
    ports = (ports & 0x55555555) << 1 | (ports >> 1 & 0x55555555);
    ports = (ports & 0x33333333) << 2 | (ports >> 2 & 0x33333333);
    return __builtin_bswap32((ports & 0x0f0f0f0f) << 4 | (ports >> 4 & 0x0f0f0f0f));
}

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
    uint8_t flags, place;
    uint16_t slots, latency;
    uint16_t instruction;                    /* its index in the block */
    uint16_t instruction_slots, group_slots; /* if it begins one */
    uint32_t ports;                          /* of its first use, or 0 */
    uint32_t preferred;                      /* those of them to try before the others, or 0 */
    /* If it begins a group, when that can be renamed: in slots from the start of the block's fetch. */
    uint32_t delivered[PATH_COUNT];
    uint8_t group_flags; /* of all its uops */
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
    uint64_t pc;
    uint16_t instruction; /* its index in the block */
    uint16_t size;
    enum access_kind kind;
    bool spans, is_string;
    bool is_special; /* Its uop is, so it may also be absent. */
};

/* A block's last instruction, whatever that is. */
struct branch {
    uint64_t address, end, target;
    enum flow flow;
};

static inline bool flow_is_branch(enum flow flow)
{
    return flow >= FLOW_BRANCH && flow <= FLOW_RETURN;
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
    uint32_t block_id;
    struct fixed_cost *fixed; /* one for each instruction */

    uint64_t first_line, last_line; /* of its code */
    struct branch branch;
    struct plan_access *accesses; /* in the order of a record's words */
    uint32_t access_count;

    uint64_t address;
    struct fetch_plan fetch;
    bool is_plain;             /* It has no special uop. */
    bool is_staged;            /* It has none but with UOP_PIECES. */
    uint32_t places;           /* the most that it takes in any one queue */
    uint32_t last_instruction; /* its index */
    uint32_t uop_count;
    struct uop uops[];
};

/* Loop analysis plans with all limits but one taken away, to see what that one alone would allow. */
enum plan_limits { ALL_LIMITS, ONLY_DEPENDENCES, ONLY_FRONT_END };

/* A trial lifts some limits from some instructions. A block's fetch goes by its first. */
enum relief { RELIEF_OF_PORTS = 1 << 0, RELIEF_OF_WORK = 1 << 1, RELIEF_OF_FETCH = 1 << 2 };

/* Remembers the cost of each form that it has met. Plans must not outlive it. Set `model`, and zero the rest.
 */
struct planner {
    const struct model *model;
    enum plan_limits limits;
    const struct instruction *slowed; /* one to make a cycle slower, or NULL */
    const uint8_t *reliefs;           /* for each instruction of the block, or NULL */
    struct map forms;
};

void planner_release(struct planner *planner);

struct plan *plan_compile(struct planner *planner, const struct block *block);
void plan_free(struct plan *plan);
