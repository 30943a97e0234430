/* The inside of a recorder, for the files that fill it, describe it and write it out. */
#pragma once

#include "profile/recorder.h"
#include "profile/recording/block_costs.h"
#include "profile/recording/call_tracker.h"
#include "profile/recording/inclusive.h"
#include "profile/recording/meanwhile.h"
#include "profile/recording/regions.h"
#include "profile/recording/sampler.h"
#include "profile/recording/spaces.h"

/* Like a thread, each epoch has accounts of its own, so a program that makes them in a loop must meet a
 * limit. */
enum { MAX_EPOCHS = 4000 };

/* Threads are pooled once there are this many accounts beyond each instruction's first. */
enum { MAX_REPEATED_INSTRUCTIONS = 500000 };

enum { PERIOD_INSTRUCTIONS = 1000, MAX_PERIODS = 64 };

struct thread {
    uint32_t number;
    struct call_tracker tracker;
    visit_list visits;
    family_list held; /* while it is paused */
};

struct recorded_process {
    uint32_t parent; /* a number, or 0 */
    const char *command;
};

/* A direct call or jump that went through a PLT stub. */
struct plt_use {
    const struct instruction_info *caller;
    const struct module *module; /* the stub's */
    uint64_t slot;               /* where in that module's file the stub reads its target */
};

struct recorder {
    struct thread
        *thread; /* the running one; NULL while skipping, and from a thread's end to the next turn */
    struct context *context;
    struct data_recorder *data; /* NULL without --explain */
    struct sharing *sharing;    /* NULL with one core */
    struct objects objects;     /* if it has either of those */
    struct run_clock clock;
    struct block_table table;
    struct stacks stacks;
    struct code code;
    struct regions regions;
    struct families families;
    struct inclusive inclusive; /* empty unless there are too many paths */
    struct meanwhile meanwhile;
    struct sampler sampler;
    struct series periods;       /* Its items are PERIOD_INSTRUCTIONS long. */
    struct counts before_period; /* the total by the end of the last */
    ARRAY(struct plt_use) plt_uses;
    ARRAY(struct block_costs *) batch; /* the costs of each block of the running batch, or NULL */
    ARRAY(struct thread *) threads;    /* the live ones */
    struct space_states spaces;
    ARRAY(struct recorded_process) processes; /* from number 1 */
    ARRAY(uint32_t) process_of;               /* by the number of a thread */
    uint32_t running_thread, most_threads;    /* numbers */
    const struct instruction_info *last_info; /* that the last thread to end ran */
    struct recorder_options options;
    bool is_skipping, too_many_epochs, has_pooled_threads;
};

static inline bool recorder_follows_objects(const struct recorder *recorder)
{
    return recorder->data || recorder->sharing;
}

/* cores.c */
struct moment recorder_now(const struct recorder *recorder);
void recorder_switch_core(struct recorder *recorder, const struct trace_event *event);
void recorder_start_clock(struct recorder *recorder);
void recorder_stop_clock(struct recorder *recorder);

/* What was spent in loops that only wait for another thread. */
struct spinning {
    uint64_t slots, instructions;
    const struct instruction_info *worst; /* or NULL */
};
struct spinning recorder_find_spinning(const struct recorder *recorder);

/* Takes any record that is not a block. */
void recorder_take_event(struct recorder *recorder, const struct record *record);

void recorder_switch_thread(struct recorder *recorder, uint32_t number);

/* Its number. */
uint32_t recorder_process_of(const struct recorder *recorder, uint32_t thread);

void recorder_end_threads(struct recorder *recorder);

/* To the last instruction of a block that the running thread has just run. */
void recorder_charge_last(struct recorder *recorder, struct block_costs *costs, enum event event,
                          uint64_t amount);

void recorder_end_period(struct recorder *recorder);

/* Makes room for more transient paths. */
void recorder_shorten_paths(struct recorder *recorder);

/* Brings all accounts up to date, once. */
void recorder_finish(struct recorder *recorder);
