/* From a system call instruction to its handler and back, by way of the table in system_calls.def. */
#pragma once

#include <stdio.h>

#include "isa/record.h"

struct kernel;
struct process;

enum { MAX_CALL_ARGUMENTS = 6 };

enum argument_kind {
    ARGUMENT_NONE,
    ARGUMENT_INT,
    ARGUMENT_BITS, /* an int, shown in hexadecimal */
    ARGUMENT_MODE, /* an int, shown in octal */
    ARGUMENT_AT,   /* the descriptor of a directory, or AT_FDCWD */
    ARGUMENT_LONG,
    ARGUMENT_SIZE,
    ARGUMENT_WORD, /* an address, or 64 bits of anything */
    ARGUMENT_PAGE, /* the address of pages to manage, whose tag never matters */
    ARGUMENT_TEXT, /* the address of a string */
};

struct system_call {
    const char *name;
    enum argument_kind kinds[MAX_CALL_ARGUMENTS];
    int64_t (*handler)(struct process *process, const uint64_t *arguments);
    int answer;        /* if there is no handler */
    const char *limit; /* to report, if the answer is a refusal */
};

/* A handler's results besides the guest's own, all below any negative errno. */
enum {
    CALL_BLOCKED = -5000, /* the thread waits, and the handler will be called again */
    CALL_INTERRUPTED,     /* -EINTR, unless the signal's handler asks for SA_RESTART */
    CALL_RESTARTED,       /* the instruction runs again after the signal's handler, whatever that asks */
    CALL_NO_RESULT,       /* the thread has ended, or has new registers */
};

/* The system call that a thread is in. */
struct call {
    const struct system_call *row; /* NULL for an unknown one */
    uint64_t number, arguments[MAX_CALL_ARGUMENTS];
    bool under_way;
    bool repeated;     /* its handler has been called before */
    uint64_t deadline; /* on clock_now's scale, or NEVER */
    uint64_t progress; /* for the handler to keep between its calls; 0 at first */
};

/* For the current thread. The first is for when the engine has stopped at its system call. The second calls
 * the handler, then and whenever the thread has been woken. */
void system_call_begin(struct process *process);
void system_call_resume(struct process *process);

/* kernel_work.c */
void kernel_work_emit(struct kernel *kernel, enum kernel_work work, uint64_t address, uint64_t length);
void kernel_work_begin_call(struct kernel *kernel, const struct call *call);
void kernel_work_end_call(struct kernel *kernel, const struct call *call, int64_t result);

/* For --trace-syscalls. The caller of the first frees the text, which must be made before the call. */
char *system_call_describe(struct process *process, const struct call *call);
void system_call_log(FILE *out, const char *description, int64_t result);
