/* What a process or thread sets of itself: prctl, its personality, and its priority. */
#include <linux/membarrier.h>
#include <sched.h>
#include <sys/personality.h>
#include <sys/prctl.h>

#include "linux/handlers.h"

enum { USUAL_TIMER_SLACK = 50000, MOST_REAL_TIME_PRIORITY = 99 };

static int set_flag(bool *flag, uint64_t argument, bool value)
{
    if (argument > 1)
        return -EINVAL;
    *flag = value;
    return 0;
}

static int accept_tags(struct process *process, uint64_t flags)
{
    uint64_t tag_bits = process->kernel->abi->tag_bits;
    if (!tag_bits || flags & ~PR_TAGGED_ADDR_ENABLE)
        return -EINVAL;
    process->settings.tag_bits = flags ? tag_bits : 0;
    return 0;
}

static int vector_length(const struct kernel *kernel)
{
    return kernel->config.cpu.sve_bits ? (int)kernel->config.cpu.sve_bits / 8 : -EINVAL;
}

/* The core has one length. Linux gives the nearest that it has to any that is valid. */
static int set_vector_length(struct kernel *kernel, uint64_t argument)
{
    enum { LEAST = 16, MOST = 8192 };
    uint64_t wanted = argument & ~(PR_SVE_VL_INHERIT | PR_SVE_SET_VL_ONEXEC);
    if (wanted % LEAST || wanted < LEAST || wanted > MOST)
        return -EINVAL;
    int length = vector_length(kernel);
    return (int)wanted < length ? kernel_refuse(kernel, "a shorter vector than cpu.sve_bits", length)
                                : length;
}

int64_t sys_prctl(struct process *process, int option, uint64_t argument, uint64_t third)
{
    bool asks = option == PR_GET_NO_NEW_PRIVS || option == PR_GET_THP_DISABLE;
    if ((asks && argument) ||
        (third && (asks || option == PR_SET_NO_NEW_PRIVS || option == PR_SET_THP_DISABLE)))
        return -EINVAL;
    struct thread *thread = current_thread(process);
    char name[THREAD_NAME_SIZE];
    switch (option) {
    case PR_SET_NAME:
        if (guest_read_string(process, argument, name, sizeof name) == -EFAULT)
            return -EFAULT;
        strncpy(thread->name, name, sizeof name);
        return 0;
    case PR_GET_NAME:
        return guest_put(process, argument, &thread->name);
    case PR_SET_DUMPABLE:
        return set_flag(&process->settings.forbids_dumps, argument, !argument);
    case PR_GET_DUMPABLE:
        return !process->settings.forbids_dumps;
    case PR_SET_NO_NEW_PRIVS:
        return argument ? set_flag(&process->settings.forbids_privileges, argument, true) : -EINVAL;
    case PR_GET_NO_NEW_PRIVS:
        return process->settings.forbids_privileges;
    case PR_SET_THP_DISABLE:
        process->settings.forbids_huge_pages = argument;
        return 0;
    case PR_GET_THP_DISABLE:
        return process->settings.forbids_huge_pages;
    case PR_SET_PDEATHSIG:
        if (argument >= NSIG)
            return -EINVAL;
        process->death_signal = (int)argument;
        return 0;
    case PR_GET_PDEATHSIG:
        return guest_put(process, argument, &process->death_signal);
    case PR_SET_CHILD_SUBREAPER:
        process->adopts_orphans = argument;
        return 0;
    case PR_GET_CHILD_SUBREAPER:
        return guest_put(process, argument, &(int){process->adopts_orphans});
    case PR_SET_TIMERSLACK:
        thread->settings.timer_slack = argument ?: thread->settings.first_timer_slack;
        return 0;
    case PR_GET_TIMERSLACK:
        return (int64_t)MIN(thread->settings.timer_slack ?: USUAL_TIMER_SLACK, INT64_MAX);
    case PR_SET_TAGGED_ADDR_CTRL:
        return accept_tags(process, argument);
    case PR_GET_TAGGED_ADDR_CTRL:
        return process->kernel->abi->tag_bits ? process->settings.tag_bits != 0 : -EINVAL;
    case PR_SVE_GET_VL:
        return vector_length(process->kernel);
    case PR_SVE_SET_VL:
        return set_vector_length(process->kernel, argument);
    case PR_SET_SECUREBITS:
    case PR_CAPBSET_DROP:
        return -EPERM;
    case PR_SET_VMA:
    case PR_SET_PTRACER:
        return 0;
    default:
        return -EINVAL;
    }
}

/* Addresses are never random, so that is the one flag that we can honour. */
int64_t sys_personality(struct process *process, int wanted)
{
    uint32_t old = process->settings.personality;
    if (wanted == -1)
        return old;
    if (wanted & ~ADDR_NO_RANDOMIZE)
        return kernel_refuse(process->kernel, "other personalities", -EINVAL);
    process->settings.personality = wanted;
    return old;
}

/* Threads share one core, so each has already seen all that the others did. */
int64_t sys_membarrier(struct process *process, int command, int flags)
{
    const int commands = 2 * MEMBARRIER_CMD_REGISTER_PRIVATE_EXPEDITED_SYNC_CORE - 1;
    if (flags || command & ~commands || !powerof2(command))
        return -EINVAL;
    /* The command that registers for each of these is the next bit up. */
    process->memory->barriers_registered |= command >> 1;
    if (command & (MEMBARRIER_CMD_PRIVATE_EXPEDITED | MEMBARRIER_CMD_PRIVATE_EXPEDITED_SYNC_CORE))
        return command & process->memory->barriers_registered ? 0 : -EPERM;
    return command == MEMBARRIER_CMD_QUERY ? commands : 0;
}

static struct thread *priority_holder(const struct process *process, int kind, int id)
{
    return kind == PRIO_PROCESS ? thread_named(process, id)
           : id == 0 || id == (kind == PRIO_USER ? process->kernel->user : process->group)
               ? current_thread(process)
               : NULL;
}

int64_t sys_getpriority(struct process *process, int kind, int id)
{
    const struct thread *thread = priority_holder(process, kind, id);
    return (unsigned)kind > PRIO_USER ? -EINVAL : thread ? PRIO_MAX - thread->settings.nice : -ESRCH;
}

int64_t sys_setpriority(struct process *process, int kind, int id, int nice)
{
    struct thread *thread = priority_holder(process, kind, id);
    if ((unsigned)kind > PRIO_USER || !thread)
        return (unsigned)kind > PRIO_USER ? -EINVAL : -ESRCH;
    if (nice < thread->settings.nice)
        return -EACCES;
    thread->settings.nice = MIN(nice, PRIO_MAX - 1);
    return 0;
}

int64_t sys_sched_get_priority_max(UNUSED struct process *process, int policy)
{
    if (policy == SCHED_FIFO || policy == SCHED_RR)
        return MOST_REAL_TIME_PRIORITY;
    return policy == SCHED_OTHER || policy == SCHED_BATCH || policy == SCHED_IDLE || policy == SCHED_DEADLINE
               ? 0
               : -EINVAL;
}

int64_t sys_sched_get_priority_min(struct process *process, int policy)
{
    int64_t most = sys_sched_get_priority_max(process, policy);
    return MIN(most, 1);
}

int64_t sys_sched_getscheduler(struct process *process, int id)
{
    const struct thread *thread = thread_named(process, id);
    return id < 0 ? -EINVAL : thread ? thread->settings.policy : -ESRCH;
}

/* The guest's user may have no real-time policy. */
int64_t sys_sched_setscheduler(struct process *process, int id, int policy, uint64_t address)
{
    struct thread *thread = thread_named(process, id);
    int priority, plain = policy & ~SCHED_RESET_ON_FORK;
    int64_t least = sys_sched_get_priority_min(process, plain),
            most = sys_sched_get_priority_max(process, plain);
    if (id < 0 || !address)
        return -EINVAL;
    if (guest_get(process, address, &priority))
        return -EFAULT;
    if (!thread)
        return most < 0 ? -EINVAL : -ESRCH;
    if (most < 0 || plain == SCHED_DEADLINE || priority < least || priority > most)
        return -EINVAL;
    if (priority)
        return -EPERM;
    thread->settings.policy = policy;
    return 0;
}

int64_t sys_sched_setparam(struct process *process, int id, uint64_t address)
{
    int64_t policy = sys_sched_getscheduler(process, id);
    return policy < 0 ? policy : sys_sched_setscheduler(process, id, (int)policy, address);
}

int64_t sys_sched_getparam(struct process *process, int id, uint64_t address)
{
    const int priority = 0;
    int64_t policy = address ? sys_sched_getscheduler(process, id) : -EINVAL;
    return policy < 0 ? policy : guest_put(process, address, &priority);
}
