/* A bare x86-64 engine for tests: a code page, two data pages with nothing after them, and a trace that
 * is kept as a flat list. */
#pragma once

#include "base/memory.h"
#include "engine/engine.h"
#include "isa/x86/instruction.h"

enum {
    X86_CODE = 0x10000000,
    X86_CODE_SIZE = 64 << 20,
    X86_DATA = 0x20000000,
    X86_DATA_SIZE = 2 * GUEST_PAGE
};

struct x86_machine {
    struct space *space;
    struct trace *trace;
    struct engine *engine;
    uint64_t next_code; /* Each piece of code gets a new address. */

    /* Of the latest run, without the system call that ends it. */
    size_t instructions;
    ARRAY(const struct block *) blocks;
    ARRAY(uint64_t) words;
    struct trace_event client_request;
};

/* A model that has every feature. */
struct engine_config x86_machine_config(void);

struct x86_machine *x86_machine_open(struct engine_config config);
void x86_machine_close(struct x86_machine *machine);

/* Maps readable and writable zeros. */
void x86_machine_map(struct x86_machine *machine, uint64_t start, uint64_t size);

/* Puts the code and a system call somewhere, and points the program counter at it. */
uint64_t x86_machine_load(struct x86_machine *machine, const void *code, size_t size);
struct stop x86_machine_run(struct x86_machine *machine);

/* Loads guest code that the compiler's assembler has put among this program's constants. */
#define X86_MACHINE_ASSEMBLE(machine, text)                                            \
    ({                                                                                 \
        const uint8_t *first, *end;                                                    \
        __asm__(".pushsection .rodata\n.intel_syntax noprefix\n8: " text               \
                "\n9:\n.att_syntax\n.popsection\nlea 8b(%%rip), %0\nlea 9b(%%rip), %1" \
                : "=r"(first), "=r"(end));                                             \
        x86_machine_load(machine, first, end - first);                                 \
    })
