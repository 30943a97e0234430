/* Runs guest code in one space at a time, and writes its trace. It is a bare CPU in user mode: system calls,
 * faults and threads are its caller's business. */
#pragma once

#include "base/error.h"
#include "engine/processor.h"
#include "engine/space.h"
#include "engine/trace.h"
#include "isa/identity.h"

struct engine_config {
    enum isa isa;
    struct cpu_identity cpu; /* Its strings must outlive the engine. */
    const char *host_isa;    /* the most that an x86 host is taken to have, or NULL; likewise */
    bool stepwise;           /* hook every instruction: slow, and the oracle for the fast way */
    bool as_valgrind;        /* RUNNING_ON_VALGRIND gives 1 */
    bool eager;              /* for tests: take every block for a hot one */
    /* Answers for rdtsc, rdrand and their like. They are called between blocks. */
    uint64_t (*read_cycles)(void *context);
    uint64_t (*read_random)(void *context);
    void *context;
};

enum stop_reason {
    STOP_BUDGET,      /* it ran as many instructions as it was given */
    STOP_SYSTEM_CALL, /* the program counter is past the instruction */
    STOP_UNMAPPED,    /* an `access` at `address`, where there is nothing */
    STOP_FORBIDDEN,   /* an `access` at `address`, which its protection forbids */
    STOP_PAST_FILE,   /* an `access` at `address`, beyond the end of the mapped file */
    STOP_PROTECTION,  /* a privileged instruction, or a misaligned operand that must be aligned */
    STOP_MISALIGNED,  /* an atomic access at `address`, where that is a bus error */
    STOP_ILLEGAL,     /* no such instruction */
    STOP_DIVIDE,
    STOP_FLOAT, /* an unmasked floating-point exception */
    STOP_BREAKPOINT,
    STOP_UNSUPPORTED, /* we cannot run or model the instruction: `message` says why */
    STOP_IN_STRING,   /* only from a backend: see engine_interrupt_string */
};

/* After a fault the program counter is at the instruction, which had no effect and is not in the
 * trace; except that x86's int3 completes first, as it does on hardware. */
struct stop {
    enum stop_reason reason;
    uint64_t address;
    int access; /* PROT_READ, PROT_WRITE or PROT_EXEC */
    const char *message;
};

struct engine;

struct engine *engine_open(const struct engine_config *config, struct space *space, struct trace *trace,
                           struct error *error);
void engine_close(struct engine *engine);

/* Code runs in `space` from here on, once all registers have been set again. */
void engine_enter(struct engine *engine, struct space *space);

/* Call it before setting all registers for another thread, or for the same one on another core. */
void engine_change_thread(struct engine *engine, unsigned core);

/* For a copy of the running space. */
void engine_copy_watches(struct engine *engine, struct space *copy);

/* Call it before closing a space, other than the one that was entered last. */
void engine_leave(struct engine *engine, struct space *space);

/* Runs from the program counter until something happens, or until the end of the block in which
 * `budget` instructions have run. */
struct stop engine_run(struct engine *engine, uint64_t budget);
uint64_t engine_instructions(const struct engine *engine); /* run so far */

/* General registers go by their number in machine code (rax 0, rcx 1, ... or x0 0, ...), and these: */
enum { REGISTER_PC = 32, REGISTER_SP, REGISTER_FLAGS, REGISTER_THREAD_POINTER, REGISTER_GS_BASE };

uint64_t engine_get(struct engine *engine, int number);
void engine_set(struct engine *engine, int number, uint64_t value);

/* Vector and floating-point state, as a signal frame holds it: XSAVE's standard format, or AArch64's
 * struct vector_image. With the registers above, it is all that a thread has. Loading NULL
 * gives the state of a new process, and loading a malformed image fails. */
size_t engine_vector_size(const struct engine *engine);
void engine_save_vectors(struct engine *engine, void *image);
bool engine_load_vectors(struct engine *engine, const void *image);

/* AT_HWCAP with AT_HWCAP2 in its upper half, and the advertised features as /proc/cpuinfo lists them. */
uint64_t engine_hwcap(const struct engine *engine);
const char *engine_features(const struct engine *engine);

struct processor *engine_processor(struct engine *engine);

/* From a watch: engine_run returns before another instruction runs. */
void engine_end_budget(struct engine *engine);

uint64_t engine_untagged(const struct engine *engine, uint64_t pointer); /* the address that it stands for */
bool engine_read(struct engine *engine, uint64_t address, void *buffer, size_t size); /* as space_read */
