/* A virtual Linux, which runs one program and the processes that it starts. The guest sees nothing of the
 * host but the files that it opens and its input, so the same program runs the same instructions everywhere.
 */
#pragma once

#include <signal.h>
#include <stdio.h>
#include <time.h>

#include "engine/engine.h"

/* What a user's command names. */
struct program {
    char *name;    /* as typed */
    char *path;    /* the file that was found: an executable, or a #! script */
    char *sysroot; /* where its libraries come from, or NULL for the host's own */
    enum isa isa;
};

enum program_status {
    PROGRAM_RUNNABLE = STATUS_OK,
    PROGRAM_NOT_RUNNABLE = STATUS_CANNOT_EXECUTE,
    PROGRAM_NOT_FOUND = STATUS_NOT_FOUND,
};

/* Looks `name` up as a shell would, and checks that it can be loaded. A NULL `sysroot` stands for the
 * instruction set's default. Follow a success with program_release. */
enum program_status program_find(struct program *program, const char *name, const char *sysroot,
                                 struct error *error);
void program_release(struct program *program);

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

/* Whatever it points to must outlive the kernel. */
struct kernel_config {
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
    void (*tick)(void *context, struct engine *engine); /* after each time slice, so very often */
    void (*clock_read)(void *context, struct engine *engine, clockid_t clock, uint64_t nanoseconds);
    void (*code_mapped)(void *context, struct engine *engine, const struct code_mapping *code);
    void *context;
};

enum ending {
    ENDED_BY_EXIT,
    ENDED_BY_SIGNAL,
    ENDED_UNSUPPORTED, /* at an instruction that we cannot run, or an execve into another instruction set */
    ENDED_NOT_LOADED,  /* the dynamic loader lacked a library */
    ENDED_IN_DEADLOCK,
    ENDED_BY_CROWD, /* of processes */
    ENDED_AT_LIMIT, /* max_instructions */
    ENDED_BY_INTERRUPT,
    ENDED_ON_REQUEST, /* kernel_stop */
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
};

struct kernel;

/* Loads the program, which already writes events to the trace and calls `code_mapped`. */
struct kernel *kernel_open(const struct kernel_config *config, struct error *error);

/* Runs it to its end, once. The outcome lasts until kernel_close. */
const struct outcome *kernel_run(struct kernel *kernel);

/* From a watch: ends the run there, as ENDED_ON_REQUEST. */
void kernel_stop(struct kernel *kernel);

/* Ends the engine and with it the trace's blocks, so let the trace's readers finish first. */
void kernel_close(struct kernel *kernel);
