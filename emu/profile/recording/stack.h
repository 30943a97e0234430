/* A shadow of one guest stack, and the accounts of the calls on it.
 *
 * One stack runs at a time. A call's account runs while the call is the latest one made by its
 * caller's innermost frame, so that a function's own cost and its calls' never overlap. */
#pragma once

#include "profile/recording/paths.h"

/* The calls from one instruction to one function. */
struct call {
    uint32_t id;
    bool is_intended; /* the callee is neither a signal's handler nor the dynamic linker binding a stub */
    struct instruction_info *info; /* NULL at the bottom of a stack */
    struct function *callee;
    struct account *account; /* the latest */
};

enum __attribute__((packed)) frame_kind {
    FRAME_CALL,
    FRAME_TAIL,   /* entered by a jump, so that it returns for the frame under it too */
    FRAME_SIGNAL, /* a handler, which ends at sigreturn */
    FRAME_BOTTOM, /* the first: who called it, and from what stack pointer, is unknown */
};

struct frame {
    uint64_t return_stack; /* the stack pointer once it has returned */
    uint64_t return_address;
    struct path *path;
    struct call *call;
    uint32_t outer; /* 1 + the index of the next frame down with the same function, or 0 */
    enum frame_kind kind;
    bool is_resolver; /* the dynamic linker binding a stub; the function that it finds replaces it */
};

/* A function that is on a stack. */
struct presence {
    struct function *function;
    uint32_t innermost; /* the function's own field of that name, while the stack is not running */
};

/* How a thread's latest block ended. Where that led is known only when the next one runs. */
struct departure {
    enum flow flow;
    uint8_t plt_jumps;               /* indirect ones, in the stubs passed since */
    bool to_handler;                 /* A signal has come since, and `stack` is its handler's. */
    struct instruction_info *info;   /* the last instruction; NULL before a thread's first */
    struct function *outer_function; /* of that instruction, unless `to_handler` */
    struct path *path;               /* of that instruction */
    struct block_costs *costs;       /* which end with it; NULL if `to_handler` */
    uint64_t next;
    uint64_t stack; /* after a call, return or indirect jump */
};

/* What to go back to when a signal's handler is done. */
struct interruption {
    size_t frame; /* the handler's index */
    struct departure departure;
};

struct stack {
    ARRAY(struct frame) frames;
    ARRAY(struct interruption) interruptions;
    ARRAY(struct presence) present; /* in the order of their outermost frames */
    size_t indexed;                 /* so many frames, from the bottom, are known to `parked` */
    size_t references;              /* from threads and from `parked` */
    bool is_parked;
    uint32_t kept_until; /* the generation of paths for which its own have been kept */
};

/* What every stack of a recorder shares. Empty when zeroed, but for `paths.code`. */
struct stacks {
    struct counts total; /* of the run so far */
    uint32_t context;    /* the id of the one that is running; change it only between pause and resume */
    struct paths paths;
    ARRAY(struct call *) calls;
    struct map call_of; /* by the ids of the calling instruction and the callee */
    struct ledger ledger;
    struct pool pool;  /* of calls */
    struct map parked; /* stacks that a thread has switched away from, by their frames' `return_stack`. They
                          are the running address space's. */
};

void stacks_clear(struct stacks *stacks);

/* The new stack is empty, and has one reference. */
struct stack *stack_open(void);
struct stack *stack_copy(const struct stack *paused);
void stack_release(struct stack *stack);

static inline struct frame *stack_top(const struct stack *stack)
{
    return &stack->frames.items[stack->frames.count - 1];
}

static inline struct function *frame_function(const struct frame *frame)
{
    return frame->path->function;
}

struct call *stacks_call(struct stacks *stacks, struct instruction_info *info, struct function *callee);

/* Counts a call that ends up on `path`. */
void stacks_count_call(struct stacks *stacks, struct call *call, struct path *path);

/* These two are for the running stack. The caller says what kind of frame the new one is, and how it returns.
 */
struct frame *stack_push(struct stacks *stacks, struct stack *stack, struct path *path, struct call *call);
void stack_cut(struct stacks *stacks, struct stack *stack, size_t count);

/* A stack is running from a resume, or its opening, to a pause. */
void stack_pause(struct stacks *stacks, struct stack *stack);
void stack_resume(struct stacks *stacks, struct stack *stack);

/* Calls path_keep for all that the stack refers to. */
void stack_keep_paths(const struct stack *stack);

/* Takes over a reference to a paused stack, and keeps it for as long as it could be found. */
void stacks_park(struct stacks *stacks, struct stack *stack);

/* Finds a parked stack on which a call made by `caller` returns with stack pointer `pointer`, and
 * gives a new reference to it. `count` is set to the number of frames under that call. */
struct stack *stacks_find_parked(struct stacks *stacks, uint64_t pointer, const struct function *caller,
                                 size_t *count);
void stacks_keep_parked_paths(const struct stacks *stacks, const struct map *parked);
void stacks_forget_parked(struct map *parked);
