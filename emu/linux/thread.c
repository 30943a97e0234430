/* Making and ending threads. */
#include <linux/futex.h>
#include <linux/sched.h>

#include "linux/handlers.h"

struct thread *thread_create(struct process *process)
{
    struct thread *thread = NEW(struct thread);
    thread->id = GUEST_PID + process->threads_made;
    thread->number = ++process->threads_made;
    thread->vectors = allocate(engine_vector_size(process->engine), 1);
    thread_save(process, thread);
    *array_push(&process->threads) = thread;
    TAILQ_INSERT_TAIL(&process->scheduler.runnable, thread, in_queue);
    return thread;
}

void thread_destroy(struct process *process, struct thread *thread)
{
    scheduler_wake(process, thread);
    TAILQ_REMOVE(&process->scheduler.runnable, thread, in_queue);
    array_each(each, &process->threads)
        if (*each == thread) {
            array_remove(&process->threads, each);
            break;
        }
    if (process->current == thread)
        process->current = NULL;
    free(thread->signals.pending.infos.items);
    free(thread->vectors);
    free(thread);
}

struct thread *thread_find(const struct process *process, int id)
{
    array_each(thread, &process->threads)
        if ((*thread)->id == id)
            return *thread;
    return NULL;
}

static bool has_register(const struct abi *abi, int number)
{
    return number < abi->register_count || number >= REGISTER_PC;
}

void thread_save(struct process *process, struct thread *thread)
{
    for (int number = 0; number < (int)COUNT_OF(thread->registers); number++)
        if (has_register(process->abi, number))
            thread->registers[number] = engine_get(process->engine, number);
    engine_save_vectors(process->engine, thread->vectors);
}

void thread_load(struct process *process, const struct thread *thread)
{
    /* In this order, REGISTER_SP overrides any general register that is the same one. */
    for (int number = 0; number < (int)COUNT_OF(thread->registers); number++)
        if (has_register(process->abi, number))
            engine_set(process->engine, number, thread->registers[number]);
    engine_load_vectors(process->engine, thread->vectors);
}

/* `request->stack` is the new stack pointer. */
static int64_t start_thread(struct process *process, const struct clone_args *request)
{
    const uint64_t shared = CLONE_VM | CLONE_SIGHAND | CLONE_FILES | CLONE_FS;
    if (!(request->flags & CLONE_THREAD) || (request->flags & shared) != shared)
        return process_refuse(process, LIMIT_OF_PROCESSES, -ENOSYS);
    if (process->threads.count == MAX_THREADS)
        return process_refuse(process, LIMIT_OF_THREADS, -EAGAIN);

    struct thread *child = thread_create(process);
    child->registers[process->abi->result_register] = 0;
    child->signals.mask = process->current->signals.mask;
    child->settings = process->current->settings;
    memcpy(child->name, process->current->name, sizeof child->name);
    if (request->stack)
        child->registers[REGISTER_SP] = request->stack;
    if (request->flags & CLONE_SETTLS)
        child->registers[REGISTER_THREAD_POINTER] = request->tls;
    if (request->flags & CLONE_CHILD_CLEARTID)
        child->id_address = request->child_tid;

    /* Linux too goes on if it cannot write these. */
    if (request->flags & CLONE_CHILD_SETTID)
        guest_put(process, request->child_tid, &child->id);
    if (request->flags & CLONE_PARENT_SETTID)
        guest_put(process, request->parent_tid, &child->id);
    return child->id;
}

int64_t sys_clone(struct process *process, uint64_t flags, uint64_t stack, uint64_t parent_id,
                  uint64_t fourth, uint64_t fifth)
{
    bool tls_first = process->abi->clone_takes_tls_first;
    struct clone_args request = {
        .flags = flags,
        .stack = stack,
        .parent_tid = parent_id,
        .child_tid = tls_first ? fifth : fourth,
        .tls = tls_first ? fourth : fifth,
    };
    return start_thread(process, &request);
}

int64_t sys_clone3(struct process *process, uint64_t address, uint64_t size)
{
    struct clone_args request = {0};
    if (size < CLONE_ARGS_SIZE_VER0 || size > GUEST_PAGE)
        return size > GUEST_PAGE ? -E2BIG : -EINVAL;
    if (guest_read(process, address, &request, CLONE_ARGS_SIZE_VER0))
        return -EFAULT;
    request.stack += request.stack_size;
    return start_thread(process, &request);
}

int64_t sys_exit_group(struct process *process, int status)
{
    process_end(process, ENDED_BY_EXIT, status & UINT8_MAX, "exited with status %d", status & UINT8_MAX);
    return CALL_NO_RESULT;
}

int64_t sys_exit(struct process *process, int status)
{
    struct thread *thread = process->current;
    if (process->threads.count == 1)
        return sys_exit_group(process, status);

    futex_release_all(process, thread);
    clock_charge_thread(process);
    trace_emit(process->config.trace, RECORD_THREAD_EXIT, (struct trace_event){.value = thread->number});
    thread_destroy(process, thread);
    signals_wake_a_taker(process);
    return CALL_NO_RESULT;
}

int64_t sys_gettid(struct process *process)
{
    return process->current->id;
}

int64_t sys_set_tid_address(struct process *process, uint64_t address)
{
    process->current->id_address = address;
    return process->current->id;
}

int64_t sys_set_robust_list(struct process *process, uint64_t head, uint64_t size)
{
    if (size != sizeof(struct robust_list_head))
        return -EINVAL;
    process->current->robust_list = head;
    return 0;
}

int64_t sys_get_robust_list(struct process *process, int id, uint64_t head, uint64_t size_address)
{
    const struct thread *thread = thread_named(process, id);
    const uint64_t size = sizeof(struct robust_list_head);
    if (!thread)
        return -ESRCH;
    return guest_put(process, size_address, &size) ? -EFAULT : guest_put(process, head, &thread->robust_list);
}

int64_t sys_arch_prctl(struct process *process, int request, uint64_t address)
{
    enum { SET_GS = 0x1001, SET_FS, GET_FS, GET_GS };
    int number = request == SET_FS || request == GET_FS ? REGISTER_THREAD_POINTER : REGISTER_GS_BASE;
    if (request == GET_FS || request == GET_GS) {
        uint64_t base = engine_get(process->engine, number);
        return guest_put(process, address, &base);
    }
    if (request != SET_FS && request != SET_GS)
        return -EINVAL;
    if (address >= SPACE_END)
        return -EPERM;
    engine_set(process->engine, number, address);
    return 0;
}
