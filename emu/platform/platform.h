/* What a program runs on: Linux, or the bare chip of a microcontroller. A platform loads it, runs it and
 * writes its trace. */
#pragma once

#include <signal.h>
#include <stdio.h>
#include <time.h>

#include "base/error.h"
#include "engine/processor.h"
#include "engine/trace.h"
#include "isa/identity.h"

/* What a user's command names. */
struct program {
    char *name;    /* as typed */
    char *path;    /* the file that was found: an executable, or a #! script */
    char *sysroot; /* where its libraries come from, or NULL for the host's own */
    enum isa isa;
    const char *default_model;
    const struct platform *platform;
};

/* Part of a file that has become executable. The strings last only for the call. */
struct code_mapping {
    const char *host_path;  /* where to read it */
    const char *guest_path; /* what to call it: the same on every host */
    uint64_t start, end;
    uint64_t offset; /* of `start`, in the file */
};

#define KEPT_PROFILE_SUFFIX ".old"
#define SCRATCH_ALIAS "/cyclometer/scratch"

/* Pages that are in memory. */
struct residence {
    uint64_t in_range, most_ever;
};

/* Whatever it points to must outlive the platform. */
struct platform_config {
    const struct program *program;
    char *const *arguments;   /* those after argv[0], ended by NULL; or NULL for none */
    const char *argv0;        /* NULL for the program's base name */
    char *const *environment; /* NAME=VALUE, ended by NULL; or NULL for none */
    int streams[3];           /* the host's descriptors for standard input, output and error */
    bool real_paths;          /* show the guest where it and its working directory really are */
    bool real_files;          /* and the host's facts about files and its user */
    const char *scratch;      /* the folder that it finds at SCRATCH_ALIAS, or NULL */
    const char
        *unlisted[2]; /* our own files, which directory listings leave out with their kept copies; or NULL */

    uint64_t clock_scale;      /* how many times as fast as the model its clocks run; from 1 */
    uint64_t seed;             /* of the random stream */
    uint64_t layout;           /* seeds the placing of stack, heap and libraries; 0 is the default place */
    uint64_t max_instructions; /* 0 for no limit */
    FILE *system_call_log;     /* for --trace-syscalls, or NULL */
    const volatile sig_atomic_t *interrupted; /* the run ends soon after this is set; may be NULL */

    const struct model *model; /* Linux looks only at `cpu`. */
    struct cpu_identity cpu;
    const char *host_isa;
    bool stepwise, as_valgrind;
    struct trace *trace;

    /* These are called between blocks. Only the first two are required. */
    uint64_t (*read_cycles)(void *context); /* so far, on all cores; asked only when the time matters */
    struct residence (*read_residence)(void *context, unsigned space, uint64_t start, uint64_t end);
    /* With several cores, as each takes its turn at that cycle of its clock. Returns the instructions to run.
     */
    uint64_t (*begin_turn)(void *context, unsigned core, uint64_t cycle);
    void (*tick)(void *context); /* after each time slice, so very often */
    void (*clock_read)(void *context, struct processor *processor, clockid_t clock, uint64_t nanoseconds);
    void (*code_mapped)(void *context, struct processor *processor, const struct code_mapping *code);
    void *context;
};

enum ending {
    ENDED_BY_EXIT,
    ENDED_AT_REST, /* Firmware has nothing more to do. */
    ENDED_BY_SIGNAL,
    ENDED_UNSUPPORTED, /* at something that we cannot run, or that firmware cannot get past */
    ENDED_NOT_LOADED,  /* the dynamic loader lacked a library */
    ENDED_IN_DEADLOCK,
    ENDED_BY_CROWD, /* of processes */
    ENDED_AT_LIMIT, /* max_instructions */
    ENDED_BY_INTERRUPT,
    ENDED_ON_REQUEST, /* the platform's `stop` */
};

struct stuck_thread {
    unsigned thread;    /* as RECORD_THREAD numbers them */
    char waits_for[64]; /* such as "the futex at 0x404040" */
};

/* Something that the guest asked for and was refused, though Linux would have done it. */
struct limit_met {
    char what[48]; /* "io_uring", "system call 451", ... */
    uint64_t count;
};

#define LIMIT_OF_THREADS "more than 4096 threads"
#define LIMIT_OF_CLONES "other kinds of clone"

/* What became of a child process that did not end of its own or another's will. */
enum mishap_kind { MISHAP_CRASHED, MISHAP_LEFT_WAITING, MISHAP_LEFT_RUNNING, MISHAP_KIND_COUNT };

struct mishap {
    uint64_t count;
    char first[512]; /* "process 3 (cc1 hello.c)", and for a crash its cause */
};

/* Those that outlive the program may run so many more instructions between them. */
#define GRACE_INSTRUCTIONS UINT64_C(1000000000)

/* The addresses that a stack has reached. */
struct stack_use {
    uint64_t top, lowest;
    uint64_t first_user; /* an address in the code */
};

/* Device registers that were read though the model does not declare them. */
struct guessed_registers {
    uint64_t count, first;
};

struct outcome {
    enum ending ending;
    int status;      /* for a shell: the guest's own, 128 + a signal's number, 127 if not loaded, or 125 */
    int signal;      /* for ENDED_BY_SIGNAL */
    unsigned thread; /* the one that ran last, and where it was */
    uint64_t pc;
    /* For all but ENDED_BY_EXIT, what happened, as a clause with no full stop and no place in the code:
     * "killed by SIGSEGV (a write to unmapped address 0x0)". */
    char message[512];
    const struct stuck_thread *stuck; /* for ENDED_IN_DEADLOCK, every thread */
    size_t stuck_count;
    const struct limit_met *limits; /* in the order in which they were first met */
    size_t limit_count;
    struct mishap mishaps[MISHAP_KIND_COUNT];
    uint64_t clock_readings; /* the most that one thread took with no wait in between */
    bool wrote_alias;        /* Its output names a folder as only the guest knows it: see `real_paths`. */

    /* Only firmware has these. */
    const struct stack_use *stacks; /* the main one first */
    size_t stack_count;
    struct guessed_registers guessed_registers;
    uint64_t idle_interrupts; /* that it took after coming to rest */
};

struct platform {
    /* Checks that the file at the program's `path` can be loaded, and fills in the members from `sysroot` to
     * `default_model`. */
    bool (*check)(struct program *program, struct error *error);

    /* Loads the program, which already writes events to the trace and calls `code_mapped`. Returns the
     * `state` that the others get, or NULL. */
    void *(*open)(const struct platform_config *config, struct error *error);

    /* Runs it to its end, once. The outcome lasts until `close`. */
    const struct outcome *(*run)(void *state);

    /* From a watch: ends the run there, as ENDED_ON_REQUEST. */
    void (*stop)(void *state);

    /* Ends the trace's blocks too, so let its readers finish first. */
    void (*close)(void *state);

    /* For --cold, if it has caches of its own; or NULL. */
    void (*empty_caches)(void *state);
};
