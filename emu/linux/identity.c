/* The machine and the user, which are the same on every host: fixed ids, fixed limits. */
#include <linux/capability.h>
#include <sys/mman.h>
#include <sys/random.h>
#include <sys/sysinfo.h>
#include <sys/utsname.h>

#include "linux/handlers.h"

int64_t sys_uname(struct process *process, uint64_t address)
{
    struct utsname names = {"Linux", "cyclometer", "6.1.0", "#1 SMP", .domainname = "(none)"};
    snprintf(names.machine, sizeof names.machine, "%s", process->kernel->abi->machine);
    return guest_put(process, address, &names);
}

int64_t sys_sysinfo(struct process *process, uint64_t address)
{
    struct sysinfo info;
    memset(&info, 0, sizeof info);
    info.uptime = (clock_origin(CLOCK_BOOTTIME) + clock_now(process->kernel)) / NANOSECONDS;
    info.totalram = info.freeram = GUEST_MEMORY;
    info.procs = process->kernel->live_threads;
    info.mem_unit = 1;
    return guest_put(process, address, &info);
}

int64_t sys_getrandom(struct process *process, uint64_t address, uint64_t size, int flags)
{
    if (flags & ~(GRND_NONBLOCK | GRND_RANDOM | GRND_INSECURE))
        return -EINVAL;
    uint64_t total = space_reach(process->memory->space, guest_address(process, address),
                                 MIN(size, MAX_TRANSFER), PROT_WRITE);
    uint8_t bytes[GUEST_PAGE];
    for (uint64_t done = 0; done < total; done += sizeof bytes) {
        size_t part = MIN(sizeof bytes, total - done);
        kernel_fill_random(process->kernel, bytes, part);
        guest_write(process, address + done, bytes, part);
    }
    return total || !size ? (int64_t)total : -EFAULT;
}

void limits_reset(struct process *process)
{
    struct rlimit *limits = process->limits;
    for (int resource = 0; resource < RLIM_NLIMITS; resource++)
        limits[resource] = (struct rlimit){RLIM_INFINITY, RLIM_INFINITY};
    limits[RLIMIT_STACK].rlim_cur = DEFAULT_STACK_SIZE;
    limits[RLIMIT_CORE].rlim_cur = 0;
    limits[RLIMIT_NOFILE] = (struct rlimit){1024, MAX_DESCRIPTORS};
    limits[RLIMIT_NPROC] = (struct rlimit){MAX_THREADS, MAX_THREADS};
    limits[RLIMIT_SIGPENDING] = (struct rlimit){MAX_QUEUED_SIGNALS, MAX_QUEUED_SIGNALS};
    limits[RLIMIT_NICE] = limits[RLIMIT_RTPRIO] = (struct rlimit){0, 0};
}

int64_t sys_prlimit64(struct process *process, int pid, int resource, uint64_t address, uint64_t old_address)
{
    struct process *named = process_named(process, pid);
    if (!named)
        return -ESRCH;
    if ((unsigned)resource >= RLIM_NLIMITS)
        return -EINVAL;
    struct rlimit old = named->limits[resource], limit = old;
    if (address && guest_get(process, address, &limit))
        return -EFAULT;
    if (limit.rlim_cur > limit.rlim_max)
        return -EINVAL;
    if (limit.rlim_max > old.rlim_max)
        return -EPERM;

    named->limits[resource] = limit;
    if (resource == RLIMIT_STACK && named == process)
        memory_grow_stack(process);
    return guest_offer(process, old_address, &old);
}

int64_t sys_getrlimit(struct process *process, int resource, uint64_t address)
{
    return address ? sys_prlimit64(process, 0, resource, 0, address) : -EFAULT;
}

int64_t sys_setrlimit(struct process *process, int resource, uint64_t address)
{
    return address ? sys_prlimit64(process, 0, resource, address, 0) : -EFAULT;
}

static int put_three(struct process *process, uint32_t id, uint64_t real, uint64_t effective, uint64_t saved)
{
    return guest_put(process, real, &id) || guest_put(process, effective, &id)
               ? -EFAULT
               : guest_put(process, saved, &id);
}

int64_t sys_getuid(struct process *process)
{
    return process->kernel->user;
}

int64_t sys_geteuid(struct process *process)
{
    return process->kernel->user;
}

int64_t sys_getgid(struct process *process)
{
    return process->kernel->group;
}

int64_t sys_getegid(struct process *process)
{
    return process->kernel->group;
}

int64_t sys_getresuid(struct process *process, uint64_t real, uint64_t effective, uint64_t saved)
{
    return put_three(process, process->kernel->user, real, effective, saved);
}

int64_t sys_getresgid(struct process *process, uint64_t real, uint64_t effective, uint64_t saved)
{
    return put_three(process, process->kernel->group, real, effective, saved);
}

int64_t sys_setuid(struct process *process, int user)
{
    return user == process->kernel->user ? 0 : -EPERM;
}

int64_t sys_setgid(struct process *process, int group)
{
    return group == process->kernel->group ? 0 : -EPERM;
}

/* There is only the one id to have, and -1 leaves it. */
static int keep_id(int id, int real, int effective, int saved)
{
    return (real == id || real == -1) && (effective == id || effective == -1) && (saved == id || saved == -1)
               ? 0
               : -EPERM;
}

int64_t sys_setresuid(struct process *process, int real, int effective, int saved)
{
    return keep_id(process->kernel->user, real, effective, saved);
}

int64_t sys_setresgid(struct process *process, int real, int effective, int saved)
{
    return keep_id(process->kernel->group, real, effective, saved);
}

int64_t sys_setreuid(struct process *process, int real, int effective)
{
    return sys_setresuid(process, real, effective, -1);
}

int64_t sys_setregid(struct process *process, int real, int effective)
{
    return sys_setresgid(process, real, effective, -1);
}

/* The guest's user has no capabilities. */
int64_t sys_capget(struct process *process, uint64_t header_address, uint64_t address)
{
    struct __user_cap_header_struct header;
    if (guest_get(process, header_address, &header))
        return -EFAULT;
    bool is_first = header.version == _LINUX_CAPABILITY_VERSION_1;
    if (!is_first && header.version != _LINUX_CAPABILITY_VERSION_2 &&
        header.version != _LINUX_CAPABILITY_VERSION_3)
        return guest_put(process, header_address, &(uint32_t){_LINUX_CAPABILITY_VERSION_3})
                   ?: address ? -EINVAL
                              : 0;
    if (address && !process_named(process, header.pid))
        return header.pid < 0 ? -EINVAL : -ESRCH;
    const struct __user_cap_data_struct none[2] = {0};
    return address ? guest_write(process, address, none, is_first ? sizeof *none : sizeof none) : 0;
}
