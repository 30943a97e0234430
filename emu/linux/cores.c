/* Which thread has which core, and which core runs next. */
#include "linux/handlers.h"

static bool has_several(const struct kernel *kernel)
{
    return kernel->config.cpu.cores > 1;
}

/* Of some, the one whose clock is furthest behind. */
static struct core *earliest_of(struct scheduler *scheduler, core_set cores)
{
    struct core *earliest = NULL;
    for (; cores; cores &= cores - 1) {
        struct core *core = &scheduler->cores[__builtin_ctzll(cores)];
        earliest = earliest && earliest->cycle <= core->cycle ? earliest : core;
    }
    return earliest;
}

/* A thread goes back to the core that it last had, or else to the one that has been idle longest. */
static void place(struct scheduler *scheduler, struct thread *thread)
{
    core_set free = scheduler->idle & thread->settings.affinity;
    if (!free)
        return;
    struct core *core = earliest_of(scheduler, free & CORE_BIT(thread->core) ?: free);
    TAILQ_REMOVE(&scheduler->runnable, thread, in_queue);
    core->thread = thread;
    core->cycle = MAX(core->cycle, MAX(scheduler->running->cycle, thread->last_cycle));
    thread->core = core - scheduler->cores;
    scheduler->idle &= ~CORE_BIT(thread->core);
}

static void place_threads(struct kernel *kernel)
{
    struct scheduler *scheduler = &kernel->scheduler;
    for (struct thread *thread = TAILQ_FIRST(&scheduler->runnable), *next; thread && scheduler->idle;
         thread = next) {
        next = TAILQ_NEXT(thread, in_queue);
        place(scheduler, thread);
    }
}

/* A core that is alone at work has nothing to keep in step with. */
static void begin_turn(struct kernel *kernel, struct core *core, bool is_alone)
{
    struct scheduler *scheduler = &kernel->scheduler;
    scheduler->running = core;
    clock_set_cycle(kernel, core->cycle);
    uint64_t length = kernel->config.begin_turn(kernel->config.context, core - scheduler->cores, core->cycle);
    scheduler->turn_end = engine_instructions(kernel->engine) + (is_alone ? SLICE_INSTRUCTIONS : length);
}

struct thread *cores_choose(struct kernel *kernel)
{
    struct scheduler *scheduler = &kernel->scheduler;
    if (engine_instructions(kernel->engine) < scheduler->turn_end)
        return scheduler->running->thread;
    if (has_several(kernel)) {
        scheduler->running->cycle = clock_cycle(kernel);
        if (kernel->current && &scheduler->cores[kernel->current_core] == scheduler->running)
            kernel->current->last_cycle = scheduler->running->cycle;
    }
    place_threads(kernel);
    core_set busy = cores_up_to(kernel->config.cpu.cores) & ~scheduler->idle;
    if (!busy)
        return NULL;
    if (has_several(kernel))
        begin_turn(kernel, earliest_of(scheduler, busy), powerof2(busy));
    else
        scheduler->turn_end = UINT64_MAX;
    return scheduler->running->thread;
}

int64_t sys_getcpu(struct process *process, uint64_t cpu_address, uint64_t node_address)
{
    const uint32_t cpu = current_thread(process)->core, node = 0;
    return guest_offer(process, cpu_address, &cpu) ? -EFAULT : guest_offer(process, node_address, &node);
}

/* A zombie has no thread, and stands for the caller's. */
static struct thread *thread_for_affinity(struct process *process, int id)
{
    const struct process *named = process_named(process, id);
    return thread_named(process, id)
               ?: !named             ? NULL
              : named->threads.count ? named->threads.items[0]
                                     : current_thread(process);
}

int64_t sys_sched_getaffinity(struct process *process, int id, uint64_t size, uint64_t address)
{
    const struct thread *thread = thread_for_affinity(process, id);
    if (!thread)
        return -ESRCH;
    if (size < sizeof(core_set) || size % sizeof(core_set))
        return -EINVAL;
    return guest_put(process, address, &thread->settings.affinity) ? -EFAULT : (int)sizeof(core_set);
}

/* Benchmarks pin threads to CPUs by number, and give up if they cannot. So with one, any choice means that.
 */
int64_t sys_sched_setaffinity(struct process *process, int id, uint64_t size, uint64_t address)
{
    struct thread *thread = thread_for_affinity(process, id);
    core_set wanted = 0;
    if (!thread)
        return -ESRCH;
    if (guest_read(process, address, &wanted, MIN(size, sizeof wanted)))
        return -EFAULT;
    wanted = size && !has_several(process->kernel) ? CORE_BIT(0)
                                                   : wanted & cores_up_to(process->kernel->config.cpu.cores);
    if (!wanted)
        return -EINVAL;
    thread->settings.affinity = wanted;
    if (thread->wait.kind == WAIT_NONE && !(wanted & CORE_BIT(thread->core)))
        scheduler_yield(thread);
    return 0;
}
