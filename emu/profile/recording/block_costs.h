/* Blocks, placed in the code and made ready for counting. Looking things up happens here, once, so
 * that each execution of a block needs only additions. */
#pragma once

#include "plan/plan.h"
#include "profile/recording/paths.h"

/* What a stretch of instructions costs each time, whatever else happens. */
struct fixed_sum {
    packed_work work;
    uint32_t retiring;
};

/* The instructions of a block that are in one scope. */
struct scope_costs {
    struct fixed_sum fixed;
    struct path *path;           /* under the block's `outer_path` */
    struct small_counts *counts; /* of that path, in the block's `context` */
    struct scope *scope;
};

/* A block's executions in one context. Their fixed costs are multiplied out at the end. */
struct executions {
    uint64_t count;
    const struct block_costs *costs;
    uint32_t context;
    struct small_counts charged[]; /* for each instruction */
};

/* The instructions of a block that are in one out-of-line function: nearly always all of them. What an
 * execution reads comes first, and its scopes follow it in memory. */
struct block_costs {
    /* These hold for as long as it runs with the same path, context and generation of paths. */
    struct path *outer_path;
    struct executions *executions;
    uint32_t context, generation;

    struct fixed_sum sum;
    struct function
        *quick_in; /* `outer_function`, if it is all of a block that needs no more than counting */
    struct function *stays_in; /* likewise, if it ends with no call or return */

    uint16_t first, count; /* among the block's instructions */
    uint16_t scope_count;
    uint8_t last_scope; /* of its last instruction */
    enum flow flow;
    bool is_partial; /* as its block is */
    /* Whose cost these two kinds are depends on the caller. They have no scopes or infos, and each use has a
     * copy that has. */
    enum __attribute__((packed)) { BLOCK_OWNED, BLOCK_OF_PLT, BLOCK_OF_SHARED_CODE } kind;
    struct function *outer_function;
    struct block_costs *rest; /* of the block */
    struct instruction_info *last;
    uint64_t entry;    /* of the function, in the guest's memory */
    uint8_t *scope_of; /* for each instruction, an index in `scopes` */

    uint32_t id;
    const struct block *block;
    const struct fixed_cost *fixed; /* of each instruction */
    struct instruction_info **infos;
    struct scope_costs scopes[];
};

/* Empty when zeroed, but for `code`. */
struct block_table {
    struct code *code;
    ARRAY(struct block_costs *) by_block; /* by id; NULL until placed */
    uint32_t count;
    struct map copies; /* by the ids of the block, and of the calling instruction or the merged function */
    size_t repeated_instructions; /* in executions of blocks that had some in another context */
    ARRAY(struct executions *) executions;
    struct map earlier_executions; /* those that a block is not bound to now, by its id and the context */
    struct overflows overflows;
    struct pool pool;
    struct pool info_lists; /* kept apart, so that a block's first executions come right after it */
};

void block_table_clear(struct block_table *table);

/* `running` is as for code_function_at. */
struct block_costs *block_table_place(struct block_table *table, const struct block *block,
                                      const struct fixed_cost *fixed, struct function *running);
struct block_costs *block_table_copy_plt(struct block_table *table, const struct block_costs *plt,
                                         struct instruction_info *caller);
struct block_costs *block_table_copy_shared(struct block_table *table, const struct block_costs *shared,
                                            struct function *function);

/* Points the block at the accounts for a path and a context. */
void block_table_bind(struct block_table *table, struct block_costs *costs, struct paths *paths,
                      struct path *outer_path, uint32_t context);

/* Visits the whole cost of each instruction in each context, in the order of their ids. */
typedef void cost_visitor(void *visitor, const struct instruction_info *info, uint32_t context,
                          const struct counts *counts);
void block_table_each_cost(struct block_table *table, cost_visitor *visit, void *visitor);
