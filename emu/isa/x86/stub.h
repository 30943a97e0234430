/* Host stubs: machine code that runs neighbouring guest instructions on the host's own processor.
 *
 * A stub loads the registers that its instructions use from a frame, runs them, and stores what they
 * wrote. Before each use of memory it writes the address to the trace and looks it up in the frame's
 * table of pages. If that fails it returns early, and its caller can resume it with a host pointer.
 * So a stub touches only memory that its caller has checked.
 *
 * A stub that is a whole block can be chained: it then writes the block's record too, and jumps straight to
 * the stub of the next block, if the frame's jump cache has that. */
#pragma once

#include <stdalign.h>

#include "isa/record.h"
#include "isa/x86/instruction.h"

enum {
    STUB_PAGE_BITS = 12,
    STUB_PAGE = 1 << STUB_PAGE_BITS,
    STUB_PAGE_COUNT = 1 << 18,
    JUMP_CACHE_SIZE = 1 << 16
};

/* A guest page that is known to allow an access. Its entry's index is the low bits of its number. */
struct stub_page {
    uint64_t address;
    uint8_t *host;
};

/* The chained stub for a guest address. Its entry's index is the low bits of that address. */
struct stub_link {
    uint64_t address;
    const uint8_t *entry;
};

#define NO_BLOCK_ID UINT64_MAX

enum { XMM_SIZE = 16, YMM_SIZE = 32, ZMM_SIZE = 64 };

union x86_vector {
    uint8_t bytes[64];
    uint16_t words[32];
    uint32_t doublewords[16];
    uint64_t quadwords[8];
    float floats[16];
    double doubles[8];
};

enum { DEFAULT_X87_CONTROL = 0x37f, DEFAULT_MXCSR = 0x1f80 };

/* The image that fxsave writes. */
struct x86_legacy_area {
    uint16_t control, status;
    uint8_t tags, reserved;
    uint16_t last_opcode;
    uint64_t last_instruction, last_operand;
    uint32_t mxcsr, mxcsr_mask;
    uint8_t stack[8][16];
    uint8_t xmm[16][16];
    uint8_t unused[96];
};

struct stub_frame {
    const uint8_t *resume; /* in: where to go on, or NULL to start at the top */
    uint8_t *pointer;      /* in: the host's address for the operand of the instruction resumed at */
    uint64_t fetched; /* in: the value of that operand instead, if the instruction pushes; `pointer` is the
                         stack's */
    uint64_t *words;  /* in: where the stub's first trace word goes; a chained stub advances it */
    uint8_t reached;  /* out: how many instructions have run, unless the stub is chained and finished */
    uint64_t next;    /* out: where a jump, call or return goes, or a chain */
    const uint8_t
        *on_fault; /* out: where to send the stub if the running instruction has an arithmetic fault */

    /* A chain ends after a block that uses up its budget of instructions, or reaches either limit. */
    int64_t budget;
    const void *words_limit;
    uint64_t stack_limit;
    uint64_t reported_stack; /* out: the `stack` of its last record */
    uint64_t unfinished;     /* out: the id of the block, if a chained stub returns early */

    uint64_t flags; /* only the status flags */
    uint64_t segment_bases[SEGMENT_COUNT];
    uint64_t general[X86_GENERAL_COUNT];
    uint64_t masks[8];
    alignas(64) union x86_vector vectors[32];
    struct x86_legacy_area legacy; /* the x87 unit and MXCSR; its `xmm` means nothing */
    struct stub_link jump_cache[JUMP_CACHE_SIZE];
    struct stub_page readable[STUB_PAGE_COUNT], writable[STUB_PAGE_COUNT];
};

enum { MAX_STUB_INSTRUCTIONS = 128, MAX_STUB_BYTES = 2048 + 320 * MAX_STUB_INSTRUCTIONS };

struct stub_source {
    const struct instruction *instructions;
    const struct x86_instruction *insns;
    size_t count;
    uint16_t live_flags;         /* those that matter after the last instruction */
    size_t vector_size;          /* how wide an AVX instruction's registers really are: 32 or 64 bytes */
    bool clears_upper;           /* They are 32 bytes on the host, but the guest has 64. */
    const struct block *chained; /* the block that they are the whole of, or NULL for a stub that returns */
};

/* Offsets into a stub's code, which may be moved. */
struct stub_layout {
    uint16_t size;
    uint16_t resumes[MAX_STUB_INSTRUCTIONS]; /* for each instruction, the `resume` that skips its look-up */
};

/* How many of these instructions, from the first on, can share a stub. A masked instruction is always alone.
 * It looks nothing up and writes no trace: its `pointer` is the caller's to set. 0 if the first fits none. */
size_t stub_extent(const struct x86_instruction *insns, size_t count);

/* Writes at most MAX_STUB_BYTES. Returns how many instructions it could encode, and has failed unless that is
 * all.
 */
size_t stub_compile(const struct stub_source *source, uint8_t *code, struct stub_layout *layout);

/* Stubs keep no host register intact, so C enters them through this. Its caller sets the host's MXCSR. */
typedef void stub_caller(struct stub_frame *frame, const uint8_t *stub);

/* Writes a stub_caller, and returns its size. */
size_t stub_compile_caller(uint8_t *code);
