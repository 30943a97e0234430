/* A guest's CPU as the probes see it, whatever runs its code: they set watches, and look at it from those. */
#pragma once

#include "base/common.h"

struct processor;

/* Calls `reached` between blocks, whenever the instruction at `address` is about to run. It may read
 * registers and memory, and emit events. With `hidden`, the instruction is a nop that the trace leaves
 * out. Watches belong to the running space. Those on one address fire in the order of their making, and end
 * when it is unmapped. Making the same one again does nothing. */
struct watch {
    uint64_t address;
    bool hidden;
    void (*reached)(void *context, struct processor *processor);
    void *context;
};

/* Calls `passed` between blocks, after each call, return or indirect jump that leaves the stack pointer at
 * `limit` or above. `next` is where that went. It replaces the last such watch, and a NULL function ends it.
 */
struct stack_watch {
    uint64_t limit;
    void (*passed)(void *context, struct processor *processor, uint64_t next, uint64_t stack);
    void *context;
};

/* The return address and the arguments are right at a function's first instruction, and the result just after
 * its return. */
enum abi_value {
    ABI_PC,
    ABI_STACK_POINTER,
    ABI_FRAME_POINTER,
    ABI_RETURN_ADDRESS,
    ABI_RESULT,
    ABI_ARGUMENT, /* The others follow it. */
};

struct processor {
    void (*watch)(struct processor *processor, struct watch watch);
    void (*watch_stack)(struct processor *processor, struct stack_watch watch);
    uint64_t (*get)(struct processor *processor, enum abi_value value);

    /* It copies all or nothing. */
    bool (*read)(struct processor *processor, uint64_t address, void *buffer, size_t size);

    /* The end of the stack that holds `address`, or 0 if that is not known for one. */
    uint64_t (*stack_end)(struct processor *processor, uint64_t address);

    unsigned tag_bits; /* at the top of a pointer, which loads and stores ignore */
};
