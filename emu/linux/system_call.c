#include <inttypes.h>

#include "linux/handlers.h"

#define PASS(index, kind) , (TYPE_##kind)arguments[index]
#define HANDLED(name, x86_64, aarch64, ...)                                               \
    static int64_t call_##name(struct process *process, UNUSED const uint64_t *arguments) \
    {                                                                                     \
        return sys_##name(process EACH(PASS, ##__VA_ARGS__));                             \
    }
#include "linux/system_calls.def"

#define KIND(index, kind) ARGUMENT_##kind,
#define HANDLED(call, x86_64, aarch64, ...) \
    static const struct system_call row_##call = {#call, {EACH(KIND, ##__VA_ARGS__)}, .handler = call_##call};
#define ANSWERED(call, x86_64, aarch64, value) \
    static const struct system_call row_##call = {#call, .answer = (value)};
#define REFUSED(call, x86_64, aarch64, failure, what) \
    static const struct system_call row_##call = {#call, .answer = -(failure), .limit = (what)};
#include "linux/system_calls.def"

/* A call that an instruction set lacks goes in a slot of its own, past those that can be asked for. */
enum { CALL_NUMBERS = 512 };
#define NONE (CALL_NUMBERS + __COUNTER__)
#define HANDLED(call, x86_64, aarch64, ...) \
    [x86_64][ISA_X86_64] = &row_##call, [aarch64][ISA_AARCH64] = &row_##call,
#define ANSWERED HANDLED
#define REFUSED HANDLED
static const struct system_call *const ROWS[][ISA_COUNT] = {
#include "linux/system_calls.def"
};

static int64_t dispatch(struct process *process, const struct call *call)
{
    const struct system_call *row = call->row;
    if (!row) {
        char what[sizeof "system call -9223372036854775808"];
        snprintf(what, sizeof what, "system call %" PRId64, (int64_t)call->number);
        return kernel_refuse(process->kernel, what, -ENOSYS);
    }
    if (row->handler)
        return row->handler(process, call->arguments);
    return row->limit ? kernel_refuse(process->kernel, row->limit, row->answer) : row->answer;
}

static void finish(struct process *process, int64_t result)
{
    struct engine *engine = process->kernel->engine;
    if (result == CALL_INTERRUPTED)
        result = signals_next_restarts(process) ? CALL_RESTARTED : -EINTR;
    if (result == CALL_RESTARTED)
        engine_set(engine, REGISTER_PC, engine_get(engine, REGISTER_PC) - process->kernel->abi->call_length);
    else if (result != CALL_NO_RESULT)
        engine_set(engine, process->kernel->abi->result_register, result);
}

void system_call_resume(struct process *process)
{
    struct kernel *kernel = process->kernel;
    struct call *call = &kernel->current->call;
    FILE *log = kernel->config.system_call_log;
    bool repeated = call->repeated;
    char *description = log ? system_call_describe(process, call) : NULL;
    int64_t result = dispatch(process, call);
    if (log && !(repeated && result == CALL_BLOCKED))
        system_call_log(log, description, result);
    free(description);

    if (!kernel->current) /* The process may be gone too. */
        return;
    call->repeated = true;
    call->under_way = result == CALL_BLOCKED;
    kernel_work_end_call(kernel, call, result);
    if (!call->under_way)
        finish(process, result);
}

void system_call_begin(struct process *process)
{
    const struct abi *abi = process->kernel->abi;
    struct call *call = &current_thread(process)->call;
    *call =
        (struct call){.number = engine_get(process->kernel->engine, abi->number_register), .deadline = NEVER};
    call->row = call->number < CALL_NUMBERS ? ROWS[call->number][abi->isa] : NULL;
    for (int i = 0; i < MAX_CALL_ARGUMENTS; i++)
        call->arguments[i] = engine_get(process->kernel->engine, abi->argument_registers[i]);
    if (call->row && call->row->kinds[0] == ARGUMENT_PAGE)
        call->arguments[0] &= ~abi->tag_bits;
    if (abi->clobber_on_call)
        abi->clobber_on_call(process->kernel->engine);
    kernel_work_begin_call(process->kernel, call);
    call->under_way = true;
}
