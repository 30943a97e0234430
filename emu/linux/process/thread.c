/* A thread's life, and its turns on the CPU. */
#include <linux/futex.h>

#include "linux/handlers.h"

static bool has_register(const struct abi *abi, int number)
{
    return number < abi->register_count || number >= REGISTER_PC;
}

static void save(struct thread *thread)
{
    const struct kernel *kernel = thread->process->kernel;
    for (int number = 0; number < (int)COUNT_OF(thread->registers); number++)
        if (has_register(kernel->abi, number))
            thread->registers[number] = engine_get(kernel->engine, number);
    engine_save_vectors(kernel->engine, thread->vectors);
}

void thread_load(const struct thread *thread)
{
    const struct kernel *kernel = thread->process->kernel;
    /* In this order, REGISTER_SP overrides any general register that is the same one. */
    for (int number = 0; number < (int)COUNT_OF(thread->registers); number++)
        if (has_register(kernel->abi, number))
            engine_set(kernel->engine, number, thread->registers[number]);
    engine_load_vectors(kernel->engine, thread->vectors);
}

void thread_switch(struct thread *thread)
{
    struct kernel *kernel = thread->process->kernel;
    clock_charge_thread(kernel);
    bool is_preempted = kernel->current && kernel->current->wait.kind == WAIT_NONE;
    if (kernel->current)
        save(kernel->current);
    memory_enter(thread->process->memory);
    engine_change_thread(kernel->engine, thread->core);
    thread_load(thread);
    kernel->current = thread;
    kernel->current_core = thread->core;
    kernel->scheduler.last_run = thread->number;
    kernel_emit(kernel, RECORD_THREAD, (struct trace_event){.value = thread->number, .other = is_preempted});
}

struct thread *thread_create(struct process *process, bool continues_calls)
{
    struct kernel *kernel = process->kernel;
    struct thread *thread = *array_push(&process->threads) = NEW(struct thread);
    thread->process = process;
    thread->id = GUEST_PID + kernel->threads_made;
    thread->number = ++kernel->threads_made;
    thread->vectors = allocate(engine_vector_size(kernel->engine), 1);
    save(thread);
    kernel->live_threads++;
    thread->settings.affinity = cores_up_to(kernel->config.cpu.cores);
    scheduler_add(thread);
    kernel_emit(kernel, continues_calls ? RECORD_THREAD_FORK : RECORD_THREAD_START,
                (struct trace_event){.value = thread->number, .other = process->number});
    return thread;
}

void thread_destroy(struct thread *thread)
{
    struct process *process = thread->process;
    struct kernel *kernel = process->kernel;
    scheduler_remove(thread);
    struct thread **place = process->threads.items;
    while (*place != thread)
        place++;
    array_remove(&process->threads, place);
    kernel->live_threads--;
    if (kernel->current == thread)
        kernel->current = NULL;
    free(thread->signals.pending.infos.items);
    free(thread->vectors);
    free(thread);
}

void thread_end(struct thread *thread)
{
    struct kernel *kernel = thread->process->kernel;
    futex_release_all(thread);
    clock_charge_thread(kernel);
    kernel_emit(kernel, RECORD_THREAD_EXIT, (struct trace_event){.value = thread->number});
    thread_destroy(thread);
}

int64_t sys_gettid(struct process *process)
{
    return current_thread(process)->id;
}

int64_t sys_set_tid_address(struct process *process, uint64_t address)
{
    current_thread(process)->id_address = address;
    return current_thread(process)->id;
}

int64_t sys_set_robust_list(struct process *process, uint64_t head, uint64_t size)
{
    if (size != sizeof(struct robust_list_head))
        return -EINVAL;
    current_thread(process)->robust_list = head;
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
    enum { SET_GS = 0x1001, SET_FS, GET_FS, GET_GS, GET_CPUID = 0x1011, SET_CPUID };
    if (request == GET_CPUID || request == SET_CPUID) /* It always works, and cannot be made to fault. */
        return request == GET_CPUID ? 1 : -ENODEV;
    int number = request == SET_FS || request == GET_FS ? REGISTER_THREAD_POINTER : REGISTER_GS_BASE;
    if (request == GET_FS || request == GET_GS) {
        uint64_t base = engine_get(process->kernel->engine, number);
        return guest_put(process, address, &base);
    }
    if (request != SET_FS && request != SET_GS)
        return -EINVAL;
    if (address >= SPACE_END)
        return -EPERM;
    engine_set(process->kernel->engine, number, address);
    return 0;
}
