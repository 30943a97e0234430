/* All that differs between Linux on one instruction set and on another, apart from the numbers in
 * system_calls.def. Every other constant and structure is common to the 64-bit Linux hosts and guests
 * that we support, so the host's headers describe the guest's too. */
#pragma once

#include <signal.h>
#include <stdio.h>

#include "engine/engine.h"

/* What a signal frame holds besides registers. */
struct signal_frame {
    siginfo_t info;
    uint64_t handler;
    uint64_t restorer; /* where the handler returns to */
    uint64_t top;      /* the frame goes below this */
    uint64_t mask;     /* to go back to */
    struct signal_stack {
        uint64_t base;
        int32_t flags, padding;
        uint64_t size;
    } alternate_stack;
    struct stop fault; /* the thread's latest, which some frames describe */
};

/* The flags of open() whose values differ. */
struct open_flags {
    int directory, no_follow, direct, large_file;
};

/* The size of struct stat, and the offsets of those of its fields that differ. */
struct status_layout {
    uint8_t size, links, mode, user, group, special_device;
};

enum { MAX_TRACED_REGISTERS = 34 };

struct abi {
    enum isa isa;
    const char *machine;         /* for uname and AT_PLATFORM */
    const char *default_sysroot; /* where a host of another kind keeps the libraries, if it can run these */
    const char *library_package; /* and the Debian package that puts them there */

    int register_count; /* general registers, numbered from 0 */
    uint64_t initial_flags;
    int number_register, argument_registers[6], result_register;
    unsigned call_length;                           /* of the instruction, to run it again */
    void (*clobber_on_call)(struct engine *engine); /* NULL if a system call changes only its result */

    uint64_t tag_bits;          /* of an address, which the CPU ignores */
    bool clone_takes_tls_first; /* before the child's id */
    struct open_flags open_flags;
    size_t epoll_event_size;
    struct status_layout status_layout;

    unsigned red_zone;
    uint64_t least_signal_stack;
    uint8_t restorer_code[12]; /* calls rt_sigreturn, for handlers that bring no restorer */

    /* The first pushes a frame and points the registers at the handler. The second, called on
     * rt_sigreturn, restores the registers and fills in `mask` and `alternate_stack`. Both fail on a bad
     * stack. */
    bool (*enter_handler)(struct engine *engine, struct space *space, const struct signal_frame *frame);
    bool (*leave_handler)(struct engine *engine, struct space *space, struct signal_frame *frame);

    /* Fills in zeroed words as ptrace shows `registers`, which go by the engine's numbers. Returns how many.
     */
    size_t (*lay_out_registers)(uint64_t words[MAX_TRACED_REGISTERS], const uint64_t *registers);

    void (*print_cpuinfo)(FILE *out, const struct cpu_identity *cpu, const char *features, unsigned core);
};

#define X(constant, prefix, name) extern const struct abi prefix##_abi;
LINUX_INSTRUCTION_SETS(X)
#undef X

const struct abi *abi_find(enum isa isa);
