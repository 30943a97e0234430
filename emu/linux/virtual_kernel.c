/* A run from start to end. */
#include "linux/virtual_kernel.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "base/hash.h"
#include "base/text.h"
#include "isa/isa.h"
#include "linux/internal.h"
#include "linux/process/exec.h"
#include "linux/process/launch.h"

static bool check_program(struct program *program, struct error *error)
{
    struct launch launch = launch_create(program->sysroot);
    int failure = launch_prepare(&launch, AT_FDCWD, program->path, program->name, error);
    if (failure) {
        error_set(error, "%s %s", program->name, error->message);
    } else if (!isa_runs_on_host(launch.program.elf.isa)) {
        failure = -ENOEXEC;
        error_set(error, "%s is an %s program, and this is an %s machine. Build it for %s, or run it on %s",
                  launch.program.name, isa_name(launch.program.elf.isa), isa_name(HOST_ISA),
                  isa_name(HOST_ISA), isa_name(launch.program.elf.isa));
    } else {
        program->isa = launch.program.elf.isa;
        program->default_model = isa_describe(program->isa)->default_model;
        free(program->sysroot);
        program->sysroot = launch.sysroot ? text_copy(launch.sysroot) : NULL;
    }
    launch_release(&launch);
    return !failure;
}

static uint64_t read_counter(void *kernel)
{
    return clock_counter(kernel);
}

static uint64_t read_random(void *context)
{
    struct kernel *kernel = context;
    return random_next(&kernel->random);
}

static struct process *create_program(struct kernel *kernel)
{
    struct process *process = process_create(kernel);
    process->group = process->id;
    process->session = GUEST_PARENT_PID;
    process->sees_real_files = kernel->config.real_files;
    process->memory = memory_open(kernel);
    process->descriptors = descriptors_copy(NULL);
    process->fs = fs_open(&kernel->paths, kernel->files.host_umask);
    limits_reset(process);
    streams_open(process);
    return process;
}

static void meet_limit(struct kernel *kernel)
{
    if (kernel->instruction_limit != kernel->config.max_instructions)
        processes_abandon(kernel);
    else
        kernel_end(kernel, ENDED_AT_LIMIT, STATUS_RUN_FAILED, "stopped at the limit of %s instructions",
                   text_grouped(kernel->instruction_limit).text);
}

static void end_slice(struct kernel *kernel)
{
    scheduler_wake_due(kernel);
    scheduler_yield(kernel->current);
    kernel->scheduler.running->slice_left = SLICE_INSTRUCTIONS;
    if (kernel->config.tick)
        kernel->config.tick(kernel->config.context);
}

/* Lets the current thread run until it needs the kernel, or its turn or time slice is over. */
static void run_current_thread(struct kernel *kernel)
{
    struct process *process = kernel->current->process;
    struct scheduler *scheduler = &kernel->scheduler;
    uint64_t before = engine_instructions(kernel->engine), *slice_left = &scheduler->running->slice_left;
    if (before >= kernel->instruction_limit) {
        meet_limit(kernel);
        return;
    }
    if (!*slice_left) {
        end_slice(kernel);
        return;
    }

    struct stop stop = engine_run(
        kernel->engine, MIN(MIN(kernel->instruction_limit, scheduler->turn_end) - before, *slice_left));
    uint64_t instructions = engine_instructions(kernel->engine) - before;
    *slice_left -= MIN(*slice_left, instructions);
    clock_count_instructions(kernel, instructions);
    if (stop.reason == STOP_SYSTEM_CALL) {
        system_call_begin(process);
        scheduler->turn_end = 0; /* so that the calls of all cores come in the order of their times */
    } else if (stop.reason == STOP_UNSUPPORTED)
        kernel_end(kernel, ENDED_UNSUPPORTED, STATUS_RUN_FAILED, "%s", stop.message);
    else if (stop.reason != STOP_BUDGET)
        signals_raise_fault(process, &stop);
}

/* With several cores, a sleeper need not wait for the end of another thread's time slice. */
static struct thread *choose_thread(struct kernel *kernel)
{
    uint64_t turn_end = kernel->scheduler.turn_end;
    struct thread *thread = cores_choose(kernel);
    if (!thread || !kernel->scheduler.idle || kernel->scheduler.turn_end == turn_end)
        return thread;
    scheduler_wake_due(kernel);
    return cores_choose(kernel);
}

static void take_step(struct kernel *kernel)
{
    struct thread *thread = choose_thread(kernel);
    if (!thread && process_is_zombie(kernel->program))
        processes_abandon(kernel);
    else if (!thread)
        scheduler_idle(kernel);
    else if (thread->process->is_stopped || thread->tracer)
        scheduler_block(thread, WAIT_FOR_CONTINUE);
    else if (thread != kernel->current || thread->core != kernel->current_core)
        thread_switch(thread);
    else if (thread->call.under_way)
        system_call_resume(thread->process);
    else if (!signals_deliver(thread->process))
        run_current_thread(kernel);
}

/* It may be repeated. */
static void close_files(struct kernel *kernel)
{
    array_each(process, &kernel->processes)
        descriptors_release(*process);
    sockets_close(kernel->program);
    files_close(&kernel->files);
}

static const struct outcome *kernel_run(void *state)
{
    struct kernel *kernel = state;
    /* The guest gets these, when the host's write fails. */
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);

    while (!kernel->ended && !kernel_check_interrupt(kernel))
        take_step(kernel);
    close_files(kernel); /* so that locks and pipes are let go before the profile is written */

    struct outcome *outcome = &kernel->outcome;
    outcome->stuck = kernel->stuck.items;
    outcome->stuck_count = kernel->stuck.count;
    outcome->limits = kernel->limits_met.items;
    outcome->limit_count = kernel->limits_met.count;
    return outcome;
}

static void kernel_stop(void *state)
{
    struct kernel *kernel = state;
    kernel_end(kernel, ENDED_ON_REQUEST, STATUS_OK, "stopped on request");
    engine_end_budget(kernel->engine);
}

static void kernel_close(void *state)
{
    struct kernel *kernel = state;
    close_files(kernel);
    engine_close(kernel->engine);
    kernel->engine = NULL;
    while (kernel->processes.count) {
        struct process *process = kernel->processes.items[kernel->processes.count - 1];
        process_release_all(process);
        process_destroy(process);
    }
    memory_release(kernel->entered);
    segments_close(&kernel->memories);
    paths_close(&kernel->paths);
    names_clear(&kernel->commands);
    free(kernel->memories.by_number.items);
    free(kernel->timers.items);
    free(kernel->processes.items);
    free(kernel->stuck.items);
    free(kernel->limits_met.items);
    free(kernel);
}

static void *kernel_open(const struct platform_config *config, struct error *error)
{
    struct kernel *kernel = NEW(struct kernel);
    kernel->config = *config;
    kernel->abi = abi_find(config->program->isa);
    kernel->user = config->real_files ? (int)geteuid() : GUEST_USER;
    kernel->group = config->real_files ? (int)getegid() : GUEST_GROUP;
    kernel->random = config->seed;
    kernel->instruction_limit = config->max_instructions ?: UINT64_MAX;
    scheduler_open(&kernel->scheduler, config->cpu.cores);
    files_open(&kernel->files);
    paths_open(&kernel->paths, config);
    struct process *program = kernel->program = create_program(kernel);

    struct engine_config engine_config = {
        .isa = config->program->isa,
        .cpu = config->cpu,
        .host_isa = config->host_isa,
        .stepwise = config->stepwise,
        .as_valgrind = config->as_valgrind,
        .read_cycles = read_counter,
        .read_random = read_random,
        .context = kernel,
    };
    kernel->engine = engine_open(&engine_config, program->memory->space, config->trace, error);
    if (kernel->engine) {
        thread_switch(thread_create(program, false));
        if (exec_first(program, error))
            return kernel;
    }
    kernel_close(kernel);
    return NULL;
}

const struct platform linux_platform = {check_program, kernel_open,  kernel_run,
                                        kernel_stop,   kernel_close, NULL};
