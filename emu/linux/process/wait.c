/* Waiting for children. */
#include <fcntl.h>
#include <sys/wait.h>

#include "linux/handlers.h"

#define WHICH_CHILDREN (__WNOTHREAD | __WCLONE | __WALL)

struct wait_request {
    idtype_t kind;
    int id, options;
    uint64_t usage_address;
};

static bool is_meant(const struct process *parent, const struct process *child,
                     const struct wait_request *request)
{
    bool is_clone = child->exit_signal != SIGCHLD, wants_clones = request->options & __WCLONE;
    return child->parent == parent && (request->options & __WALL || is_clone == wants_clones) &&
           (request->kind == P_ALL || request->id == (request->kind == P_PID ? child->id : child->group));
}

static bool has_news(const struct process *child, int options)
{
    int code = child->change.code;
    return code && options & (code == CLD_STOPPED ? WSTOPPED : code == CLD_CONTINUED ? WCONTINUED : WEXITED);
}

static int take_news(struct process *parent, struct process *child, const struct wait_request *request,
                     siginfo_t *info)
{
    struct cpu_usage usage = cpu_usage_sum(child->usage, child->children_usage);
    uint64_t most_mapped = MAX(child->most_mapped, child->children_most_mapped);
    *info = signal_info_of_change(child);
    if (!(request->options & WNOWAIT)) {
        child->change.code = 0;
        if (process_is_zombie(child)) {
            parent->children_usage = cpu_usage_sum(parent->children_usage, usage);
            parent->children_most_mapped = MAX(parent->children_most_mapped, most_mapped);
            process_destroy(child);
        }
    }
    if (!request->usage_address)
        return 0;
    struct rusage reported = clock_rusage(clock_usage_time(parent->kernel, usage), most_mapped);
    return guest_put(parent, request->usage_address, &reported);
}

/* Leaves `info` alone if there is no news yet. */
static int await(struct process *process, const struct wait_request *request, siginfo_t *info)
{
    struct thread *traced = request->kind == P_PID ? thread_named(process, request->id) : NULL;
    if (traced && traced->tracer == process && traced->owes_trace_stop) {
        traced->owes_trace_stop = false;
        *info = signal_info(traced->process, SIGCHLD, CLD_STOPPED);
        info->si_pid = traced->id;
        info->si_status = SIGSTOP;
        return 0;
    }
    bool may_come = false;
    array_each(each, &process->kernel->processes) {
        struct process *child = *each;
        if (!is_meant(process, child, request))
            continue;
        if (has_news(child, request->options))
            return take_news(process, child, request, info);
        may_come |= !process_is_zombie(child);
    }
    return !may_come ? -ECHILD : request->options & WNOHANG ? 0 : scheduler_wait(process, WAIT_FOR_CHILD);
}

static int status_word(const siginfo_t *info)
{
    switch (info->si_code) {
    case CLD_EXITED:
        return W_EXITCODE(info->si_status, 0);
    case CLD_STOPPED:
        return W_STOPCODE(info->si_status);
    case CLD_CONTINUED:
        return UINT16_MAX;
    case CLD_DUMPED:
        return info->si_status | WCOREFLAG;
    default:
        return info->si_status;
    }
}

int64_t sys_wait4(struct process *process, int id, uint64_t status_address, int options,
                  uint64_t usage_address)
{
    if (options & ~(WNOHANG | WUNTRACED | WCONTINUED | WHICH_CHILDREN))
        return -EINVAL;
    if (id == INT_MIN)
        return -ESRCH;
    struct wait_request request = {id > 0     ? P_PID
                                   : id == -1 ? P_ALL
                                              : P_PGID,
                                   id ? abs(id) : process->group, options | WEXITED, usage_address};
    siginfo_t info = {0};
    int result = await(process, &request, &info);
    if (result || !info.si_pid)
        return result;
    return guest_offer(process, status_address, &(int){status_word(&info)}) ?: info.si_pid;
}

int64_t sys_waitid(struct process *process, int kind, int id, uint64_t info_address, int options,
                   uint64_t usage_address)
{
    const int changes = WEXITED | WSTOPPED | WCONTINUED;
    if (options & ~(changes | WNOHANG | WNOWAIT | WHICH_CHILDREN) || !(options & changes) ||
        (unsigned)kind > P_PIDFD || (kind != P_ALL && id < 0) || (kind == P_PID && !id))
        return -EINVAL;
    struct wait_request request = {kind, kind == P_PGID && !id ? process->group : id, options, usage_address};
    bool never_waits = false;
    if (kind == P_PIDFD) {
        request.kind = P_PID;
        if ((request.id = pidfd_target(process, id)) < 0)
            return request.id;
        never_waits = descriptor_file(process, id)->flags & O_NONBLOCK && !(options & WNOHANG);
        request.options |= never_waits ? WNOHANG : 0;
    }
    siginfo_t info;
    memset(&info, 0, sizeof info);
    int result = await(process, &request, &info);
    return result ?: never_waits && !info.si_pid ? -EAGAIN : guest_offer(process, info_address, &info);
}
