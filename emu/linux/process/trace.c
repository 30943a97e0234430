/* As much of ptrace as LeakSanitizer needs: to stop a thread, read its registers and memory, and let it go.
 */
#include <elf.h>
#include <sys/ptrace.h>

#include "linux/handlers.h"

enum { X86_GET_REGISTERS = 12 }; /* PTRACE_GETREGS, which Arm lacks */

static int attach(struct process *tracer, struct thread *thread)
{
    if (thread->process == tracer || thread->tracer || thread->process->settings.forbids_dumps)
        return -EPERM;
    thread->tracer = tracer;
    thread->owes_trace_stop = true;
    return 0;
}

static void detach(struct thread *thread)
{
    thread->tracer = NULL;
    if (thread->wait.kind == WAIT_FOR_CONTINUE)
        scheduler_wake(thread);
}

void trace_release_all(const struct process *tracer)
{
    array_each(process, &tracer->kernel->processes)
        array_each(thread, &(*process)->threads)
            if ((*thread)->tracer == tracer)
                detach(*thread);
}

/* The thread is not the current one, so its own copy of the registers is the true one. */
static int put_registers(struct process *tracer, const struct thread *thread, struct piece *room)
{
    uint64_t words[MAX_TRACED_REGISTERS] = {0};
    size_t count = tracer->kernel->abi->lay_out_registers(words, thread->registers);
    room->size = MIN(room->size, count * sizeof *words);
    return guest_write(tracer, room->address, words, room->size);
}

int64_t sys_ptrace(struct process *process, int request, int id, uint64_t address, uint64_t data)
{
    bool is_known = request == PTRACE_ATTACH || (request == PTRACE_DETACH && !data) ||
                    request == PTRACE_PEEKDATA || (request == PTRACE_GETREGSET && address == NT_PRSTATUS) ||
                    (request == X86_GET_REGISTERS && process->kernel->abi->isa == ISA_X86_64);
    if (!is_known && request == PTRACE_GETREGSET) /* as on a CPU that lacks the set */
        return -EINVAL;
    if (!is_known)
        return kernel_refuse(process->kernel, "most of ptrace", -EPERM);
    struct thread *thread = id ? thread_named(process, id) : NULL;
    if (!thread || (request != PTRACE_ATTACH && thread->tracer != process))
        return -ESRCH;

    struct piece room = {data, UINT64_MAX};
    uint64_t word;
    switch (request) {
    case PTRACE_ATTACH:
        return attach(process, thread);
    case PTRACE_PEEKDATA:
        return guest_get(thread->process, address, &word) ? -EIO : guest_put(process, data, &word);
    case X86_GET_REGISTERS:
        return put_registers(process, thread, &room);
    case PTRACE_GETREGSET:
        if (guest_get(process, data, &room))
            return -EFAULT;
        return put_registers(process, thread, &room) ?: guest_put(process, data, &room);
    default:
        detach(thread);
        return 0;
    }
}
