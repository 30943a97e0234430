/* What the kernel reports after a run: how it ended, and what it could not do. */
#include <stdarg.h>

#include "linux/internal.h"

void kernel_end(struct kernel *kernel, enum ending ending, int status, const char *format, ...)
{
    if (kernel->ended)
        return;
    kernel->ended = true;

    struct outcome *outcome = &kernel->outcome;
    outcome->ending = ending;
    outcome->status = status;
    outcome->signal = ending == ENDED_BY_SIGNAL ? status - STATUS_SIGNAL_BASE : 0;
    outcome->thread = kernel->scheduler.last_run;
    outcome->pc = engine_get(kernel->engine, REGISTER_PC);

    va_list arguments;
    va_start(arguments, format);
    vsnprintf(outcome->message, sizeof outcome->message, format, arguments);
    va_end(arguments);
}

bool kernel_check_interrupt(struct kernel *kernel)
{
    bool interrupted = kernel->config.interrupted && *kernel->config.interrupted;
    if (interrupted)
        kernel_end(kernel, ENDED_BY_INTERRUPT, STATUS_SIGNAL_BASE + SIGINT, "interrupted");
    return interrupted;
}

int kernel_refuse(struct kernel *kernel, const char *what, int result)
{
    enum { MAX_NAMED_LIMITS = 32 };
    array_each(limit, &kernel->limits_met) {
        if (text_equal(limit->what, what)) {
            limit->count++;
            return result;
        }
    }
    if (kernel->limits_met.count == MAX_NAMED_LIMITS + 1) {
        kernel->limits_met.items[MAX_NAMED_LIMITS].count++;
        return result;
    }
    struct limit_met *limit = array_push(&kernel->limits_met);
    bool named = kernel->limits_met.count <= MAX_NAMED_LIMITS;
    snprintf(limit->what, sizeof limit->what, "%s", named ? what : "other system calls");
    limit->count = 1;
    return result;
}

void kernel_note_mishap(const struct process *process, enum mishap_kind kind, const char *detail)
{
    struct mishap *mishap = &process->kernel->outcome.mishaps[kind];
    if (mishap->count++ == 0)
        snprintf(mishap->first, sizeof mishap->first, "process %u (%s)%s%s", process->number,
                 process->command, detail ? ", " : "", detail ?: "");
}
