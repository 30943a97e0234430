/* The x86-64 processor, as this folder's files share it.
 *
 * Unicorn runs the ordinary integer instructions, and holds the general registers and flags. All else
 * happens in host blocks (host_block.h), on a frame that holds the vector and x87 registers for good and
 * borrows the others (register_transfer.h). Unicorn leaves for one at a trap (traps.h), and for good once a
 * block is hot. */
#pragma once

#include <sys/mman.h>

#include "base/map.h"
#include "base/memory.h"
#include "engine/backend.h"
#include "engine/x86/host.h"
#include "engine/x86/identity.h"
#include "isa/x86/stub.h"

enum { LARGEST_OPERAND = 128 }; /* of a stub's instruction: fnsave's 108 bytes */

struct x86 {
    struct stub_frame frame;
    uint64_t eflags; /* as Unicorn had them when they were last borrowed */

    bool is_hot; /* The frame has borrowed every register. */

    struct engine *engine;
    struct running *running;
    uc_engine *unicorn;
    struct space *space;
    struct engine_config config;
    struct x86_identity identity;
    uint64_t host_features; /* within --host-isa */

    struct stop stop; /* why the latest instruction that failed did so */
    struct error refusal;

    ARRAY(struct stub_page *) known_pages; /* the entries of the frame's tables that are in use */
    ARRAY(struct stub_link *) used_links;  /* likewise of its jump cache */

    /* A stand-in for an operand that is not in one piece on the host. */
    alignas(64) uint8_t bounce[LARGEST_OPERAND];
    uint64_t bounced_address;
    size_t bounced_size; /* of a store that has yet to reach the guest */

    /* For an instruction in software: its sources that are not vector registers, and its result. */
    alignas(64) union x86_vector fetched[3], computed;

    struct host host;
    ARRAY(void *) owned;                   /* host blocks and their like, to be freed */
    ARRAY(struct host_block *) hot_blocks; /* by block id */
    struct map alone_transfers;            /* by the address of the instruction's record */
    struct described *described;
};

/* x86_describe, from a cache of the latest answers. Valid until the next call. */
const struct x86_instruction *x86_describe_cached(struct x86 *cpu, const struct instruction *instruction);

/* Carries out an instruction on the frame, and writes its accesses at `frame.words`, which it advances.
 * Returns false, with `stop` set, if the instruction did not complete. */
typedef bool x86_routine(struct x86 *cpu, const struct instruction *instruction,
                         const struct x86_instruction *insn);

/* `return x86_stop(cpu, ...)` */
static inline bool x86_stop(struct x86 *cpu, enum stop_reason reason)
{
    cpu->stop = (struct stop){.reason = reason};
    return false;
}

/* What becomes of `flags` when a program in user mode sets them. */
static inline uint64_t x86_user_flags(uint64_t flags)
{
    enum { NESTED = 1 << 14, ALIGNMENT_CHECK = 1 << 18, HAS_CPUID = 1 << 21, ALWAYS_SET = 0x202 };
    return (flags & (STATUS_FLAGS | FLAG_DIRECTION | NESTED | ALIGNMENT_CHECK | HAS_CPUID)) | ALWAYS_SET;
}
