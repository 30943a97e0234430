/* A process from start to end: the loop that runs it, and what it reports afterwards. */
#include <stdarg.h>

#include "base/hash.h"
#include "linux/exec.h"
#include "linux/internal.h"

void process_end(struct process *process, enum ending ending, int status, const char *format, ...)
{
    if (process->ended)
        return;
    process->ended = true;

    struct outcome *outcome = &process->outcome;
    outcome->ending = ending;
    outcome->status = status;
    outcome->signal = ending == ENDED_BY_SIGNAL ? status - STATUS_SIGNAL_BASE : 0;
    outcome->thread = process->scheduler.last_run;
    outcome->pc = engine_get(process->engine, REGISTER_PC);

    va_list arguments;
    va_start(arguments, format);
    vsnprintf(outcome->message, sizeof outcome->message, format, arguments);
    va_end(arguments);
}

void process_stop(struct process *process)
{
    process_end(process, ENDED_ON_REQUEST, STATUS_OK, "stopped on request");
    engine_end_budget(process->engine);
}

bool process_check_interrupt(struct process *process)
{
    bool interrupted = process->config.interrupted && *process->config.interrupted;
    if (interrupted)
        process_end(process, ENDED_BY_INTERRUPT, STATUS_SIGNAL_BASE + SIGINT, "interrupted");
    return interrupted;
}

int process_refuse(struct process *process, const char *what, int result)
{
    enum { MAX_NAMED_LIMITS = 32 };
    array_each(limit, &process->limits_met) {
        if (text_equal(limit->what, what)) {
            limit->count++;
            return result;
        }
    }
    if (process->limits_met.count == MAX_NAMED_LIMITS + 1) {
        process->limits_met.items[MAX_NAMED_LIMITS].count++;
        return result;
    }
    struct limit_met *limit = array_push(&process->limits_met);
    bool named = process->limits_met.count <= MAX_NAMED_LIMITS;
    snprintf(limit->what, sizeof limit->what, "%s", named ? what : "other system calls");
    limit->count = 1;
    return result;
}

void process_fill_random(struct process *process, void *buffer, size_t size)
{
    for (size_t done = 0; done < size; done += sizeof(uint64_t)) {
        uint64_t bits = random_next(&process->random);
        memcpy((char *)buffer + done, &bits, MIN(sizeof bits, size - done));
    }
}

int guest_read_string(struct process *process, uint64_t address, char *text, size_t size)
{
    /* Page by page, since the memory may end soon after the string does. */
    for (size_t length = 0; length < size;) {
        size_t part = MIN(size - length, GUEST_PAGE - (address + length) % GUEST_PAGE);
        if (guest_read(process, address + length, text + length, part))
            return -EFAULT;
        const char *end = memchr(text + length, '\0', part);
        if (end)
            return end - text;
        length += part;
    }
    text[size - 1] = '\0';
    return -ENAMETOOLONG;
}

static uint64_t read_counter(void *process)
{
    return clock_counter(process);
}

static uint64_t read_random(void *context)
{
    struct process *process = context;
    return random_next(&process->random);
}

struct process *process_open(const struct process_config *config, struct error *error)
{
    struct process *process = NEW(struct process);
    process->config = *config;
    process->abi = abi_find(config->program->isa);
    process->random = config->seed;
    process->space = space_open();
    limits_reset(process);
    scheduler_open(&process->scheduler);
    files_open(process);
    paths_open(&process->paths, config);

    struct engine_config engine_config = {
        .isa = config->program->isa,
        .cpu = config->cpu,
        .stepwise = config->stepwise,
        .as_valgrind = config->as_valgrind,
        .read_cycles = read_counter,
        .read_random = read_random,
        .context = process,
    };
    process->engine = engine_open(&engine_config, process->space, config->trace, error);
    if (process->engine) {
        scheduler_switch(process, thread_create(process));
        if (exec_first(process, error))
            return process;
    }
    process_close(process);
    return NULL;
}

/* Lets the current thread run until it needs the kernel or its time is up. */
static void run_current_thread(struct process *process)
{
    uint64_t before = engine_instructions(process->engine);
    uint64_t limit = process->config.max_instructions ? process->config.max_instructions : UINT64_MAX;
    if (before >= limit) {
        process_end(process, ENDED_AT_LIMIT, STATUS_RUN_FAILED, "stopped at the limit of %s instructions",
                    text_grouped(limit).text);
        return;
    }
    if (before >= process->scheduler.slice_end) {
        scheduler_end_slice(process);
        if (process->config.tick)
            process->config.tick(process->config.context, process->engine);
        return;
    }

    struct stop stop = engine_run(process->engine, MIN(limit, process->scheduler.slice_end) - before);
    process->current->instructions += engine_instructions(process->engine) - before;
    if (stop.reason == STOP_SYSTEM_CALL)
        system_call_begin(process);
    else if (stop.reason == STOP_UNSUPPORTED)
        process_end(process, ENDED_UNSUPPORTED, STATUS_RUN_FAILED, "%s", stop.message);
    else if (stop.reason != STOP_BUDGET)
        signals_raise_fault(process, &stop);
}

const struct outcome *process_run(struct process *process)
{
    /* The guest gets these, when the host's write fails. */
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);

    while (!process->ended && !process_check_interrupt(process)) {
        struct thread *thread = TAILQ_FIRST(&process->scheduler.runnable);
        if (!thread)
            scheduler_idle(process);
        else if (thread != process->current)
            scheduler_switch(process, thread);
        else if (thread->call.under_way)
            system_call_resume(process);
        else if (!signals_deliver(process))
            run_current_thread(process);
    }
    files_close(process); /* so that locks and pipes are let go before the profile is written */

    struct outcome *outcome = &process->outcome;
    outcome->stuck = process->stuck.items;
    outcome->stuck_count = process->stuck.count;
    outcome->limits = process->limits_met.items;
    outcome->limit_count = process->limits_met.count;
    return outcome;
}

void process_close(struct process *process)
{
    files_close(process);
    while (process->threads.count)
        thread_destroy(process, process->threads.items[0]);
    if (process->engine)
        engine_close(process->engine);
    space_close(process->space);
    paths_close(&process->paths);
    memory_close(&process->memory);
    free(process->clocks.timers.items);
    free(process->signals.pending.infos.items);
    free(process->threads.items);
    free(process->stuck.items);
    free(process->limits_met.items);
    free(process);
}
