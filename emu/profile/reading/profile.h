/* An open profile: what ran, as plain structs. schema.sql says what each field means.
 * The costs stay in the file: query.h adds them up, and scan.h reads them one by one.
 *
 * Everything here belongs to the profile, and is not to be changed. An `id` is the item's position
 * in its array. */
#pragma once

#include "base/error.h"
#include "base/memory.h"
#include "profile/coverage.h"
#include "profile/reading/tally.h"
#include "profile/stack_depth.h"
#include "profile/warning.h"

struct profile_module {
    size_t id;
    const char *name, *path, *host_path, *build_id; /* All but the first may be NULL. */
    uint64_t base;
    bool is_program, has_symbols, has_debug_info;
};

struct profile_file {
    size_t id;
    const char *path;
    const char *name;   /* the shortest end of the path that no other file here shares */
    const char *digest; /* or NULL */
    bool is_newer, is_library;
};

struct profile_line {
    const struct profile_file *file; /* NULL without debug information */
    unsigned number;
};

struct profile_function {
    size_t id;
    const char *name, *symbol;           /* The second may be NULL. */
    const struct profile_module *module; /* NULL for '[other paths]' */
    bool inlined;
    uint64_t address;
    struct profile_line line;
    struct tally *meanwhile; /* or NULL */

    /* A function that ran both inlined and out of line is here twice. Each points to the one that
     * stands for both in reports; most functions point to themselves. */
    const struct profile_function *primary;
};

struct profile_scope {
    size_t id;
    const struct profile_function *function, *outer_function;
    const struct profile_scope *parent; /* NULL unless inlined */
    struct profile_line call_line;
    struct profile_line used_at; /* with own lines, that of all its code, if it is from a library */
};

enum profile_flow {
    PROFILE_FLOW_ONWARD,
    PROFILE_FLOW_BRANCH,
    PROFILE_FLOW_JUMP,
    PROFILE_FLOW_INDIRECT_JUMP,
    PROFILE_FLOW_CALL,
    PROFILE_FLOW_INDIRECT_CALL,
    PROFILE_FLOW_RETURN,
};

struct profile_instruction {
    size_t id;
    const struct profile_module *module;
    uint64_t address;
    const struct profile_scope *scope;
    struct profile_line line;
    unsigned size;
    const char *text;
    enum profile_flow flow;
    uint64_t target;
    bool is_plt, is_guessed;
};

static inline bool profile_is_direct_jump(const struct profile_instruction *instruction)
{
    return instruction->flow == PROFILE_FLOW_BRANCH || instruction->flow == PROFILE_FLOW_JUMP;
}

/* Whether the next instruction in memory can be the next of its function to run. */
static inline bool profile_can_go_on(const struct profile_instruction *instruction)
{
    enum profile_flow flow = instruction->flow;
    return flow != PROFILE_FLOW_JUMP && flow != PROFILE_FLOW_INDIRECT_JUMP && flow != PROFILE_FLOW_RETURN;
}

struct profile_path {
    size_t id;
    const struct profile_path *parent; /* earlier in the array, or NULL */
    const struct profile_function *function;
};

struct profile_outermost {
    size_t id;
    const struct profile_function *function, *caller; /* The second may be NULL. */
    const struct profile_outermost *relative;         /* earlier in the array, or NULL */
};

struct profile_region {
    size_t id;
    const char *name;
    struct profile_line line;
    uint64_t visits, skipped;
    bool is_benchmark;
    uint64_t iterations;
    struct tally *meanwhile;       /* or NULL */
    struct tally least, most;      /* in one visit */
    uint64_t elapsed, sum_elapsed; /* in cycles: for which it was open at all, and of each visit */
};

struct profile_process {
    size_t id;
    const struct profile_process *parent; /* or NULL */
    const char *command;
};

struct profile_core {
    uint64_t slots, instructions;
};

struct profile_context {
    size_t id;
    unsigned thread;
    const struct profile_process *process; /* NULL for POOLED_THREAD */
    ARRAY(const struct profile_region *) regions,
        elsewhere; /* all that are open: on this thread, and only on others */
    struct tally tally;
};

/* From this share of instructions with a default cost, there is a warning. */
enum { NOTABLE_PERCENT_GUESSED = 1 };

struct profile {
    const char *path;
    const char *version, *command, *isa, *cpu, *accuracy, *model_digest, *model, *ending;
    unsigned format, rules, width;
    uint64_t frequency, guessed_instructions;
    bool cold, complete, has_own_lines;
    int exit_status;
    struct coverage coverage;
    event_set events; /* that the run counted, of those that belong to instructions */
    bool has_elapsed;
    uint64_t elapsed, spin_slots;
    struct tally total;

    warning_list warnings;
    ARRAY(struct profile_module) modules;
    ARRAY(struct profile_file) files;
    ARRAY(struct profile_function) functions;
    ARRAY(struct profile_scope) scopes;
    ARRAY(struct profile_region) regions;
    ARRAY(struct profile_process) processes;
    ARRAY(struct profile_context) contexts;
    ARRAY(struct profile_core) cores; /* none without --cores */
    stack_depth_list stacks;
    const struct profile_function *other_paths; /* NULL unless call paths were cut short */

    /* These are large, and stay empty until the first scan or query that needs them. */
    ARRAY(struct profile_instruction) instructions; /* by outer function, then address */
    ARRAY(struct profile_path) paths;
    ARRAY(struct profile_outermost) outermost;

    struct profile_store *store;
};

/* Refuses a file that is missing, foreign, damaged or of a newer format, and says which. */
struct profile *profile_open(const char *path, struct error *error);
void profile_close(struct profile *profile);

/* Fails, and says how to get it, if the profile lacks one of the events. */
bool profile_check_events(const struct profile *profile, event_set events, struct error *error);

/* Whether inclusive costs come from the table `outermost`, and not from call paths. */
static inline bool profile_has_outermost(const struct profile *profile)
{
    return profile->other_paths && profile->format > 1;
}

/* They come first among its regions. */
static inline bool profile_has_benchmarks(const struct profile *profile)
{
    return profile->regions.count && profile->regions.items->is_benchmark;
}

static inline struct figures profile_figures(const struct profile *profile, const struct tally *tally)
{
    return figures_with_ns(figures_of(tally, profile->width), profile->frequency);
}

/* The misses to show where there is room for one kind. */
static inline enum event main_miss_of(event_set events)
{
    return events & EVENT_BIT(EVENT_L2_MISSES) ? EVENT_L2_MISSES : EVENT_L1I_MISSES;
}

/* What to go by if the user names no event. */
static inline enum event main_event_of(event_set events)
{
    return events & EVENT_BIT(EVENT_CYCLES) ? EVENT_CYCLES : EVENT_INSTRUCTIONS;
}
