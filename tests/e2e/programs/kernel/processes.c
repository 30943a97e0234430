#include "cases.h"

#include <poll.h>
#include <sched.h>
#include <semaphore.h>
#include <spawn.h>
#include <sys/file.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/shm.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <sys/wait.h>

#include "cyclometer.h"

enum { PAGE = 4096, READ_WRITE = PROT_READ | PROT_WRITE };

/* Runs the statements in a child, which then exits with 0. */
#define CHILD(...)             \
    ({                         \
        pid_t child_ = fork(); \
        if (child_ == 0) {     \
            __VA_ARGS__;       \
            _exit(0);          \
        }                      \
        child_;                \
    })

static int status_of(pid_t child)
{
    int status = -2;
    return waitpid(child, &status, WUNTRACED | WCONTINUED) < 0 ? -1 : status & ~__WCOREFLAG;
}

static void *map(size_t size, int kind)
{
    return mmap(NULL, size, READ_WRITE, kind | MAP_ANONYMOUS, -1, 0);
}

static void ignore(UNUSED int signal)
{
}

static void memory(void)
{
    static int global = 1;
    int file = open("data", O_RDWR | O_CREAT | O_TRUNC, 0600);
    write(file, "abc", 3);
    ftruncate(file, 2 * PAGE);
    char *own = map(PAGE, MAP_PRIVATE), *shared = map(PAGE, MAP_SHARED), *wiped = map(PAGE, MAP_PRIVATE);
    char *dropped = map(PAGE, MAP_PRIVATE), *copied = mmap(NULL, 2 * PAGE, READ_WRITE, MAP_PRIVATE, file, 0);
    *own = *shared = *wiped = copied[PAGE] = 2;
    madvise(wiped, PAGE, MADV_WIPEONFORK);
    madvise(dropped, PAGE, MADV_DONTFORK);
    mprotect(own, PAGE, PROT_NONE);
    copied = mremap(copied, 2 * PAGE, 2 * PAGE, MREMAP_MAYMOVE | MREMAP_FIXED, map(2 * PAGE, MAP_PRIVATE));
    SHOW(status_of(CHILD(mprotect(own, PAGE, READ_WRITE); SHOW(*own); SHOW(*wiped);
                         SHOW(copied[0] + copied[PAGE]); SHOW(msync(dropped, PAGE, MS_SYNC));
                         *own = *shared = *copied = 3; global = 3)));
    mprotect(own, PAGE, PROT_READ);
    SHOW(global * 1000 + *own * 100 + *shared * 10 + *wiped);
    SHOW(*copied);
    SHOW(*(char *)mremap(shared, 0, PAGE, MREMAP_MAYMOVE));

    pid_t sleeper = CHILD(pause());
    SHOW(process_vm_writev(sleeper, &(struct iovec){&(int){9}, 4}, 1, &(struct iovec){&global, 4}, 1, 0));
    SHOW(global);
    SHOW(process_vm_readv(sleeper, &(struct iovec){&global, 4}, 1, &(struct iovec){&global, 4}, 1, 0));
    SHOW(global);
    kill(sleeper, SIGKILL);
    SHOW(status_of(sleeper));
}

static int share(void *flag)
{
    *(int *)flag = open("/dev/null", O_RDONLY);
    umask(077);
    return 5;
}

static void starting(void)
{
    static char stack[64 << 10] __attribute__((aligned(16)));
    volatile int flag = 0;
    pid_t child = vfork(); /* NOLINT(clang-analyzer-security.insecureAPI.vfork) */
    if (child == 0) {
        flag = 1; /* NOLINT(clang-analyzer-unix.Vfork) */
        _exit(3);
    }
    SHOW(flag);
    SHOW(status_of(child));

    SHOW(posix_spawn(&child, "/proc/self/exe", NULL, NULL, (char *[]){"again", "greet", NULL}, NULL)
             ?: status_of(child));
    SHOW(posix_spawn(&child, "missing", NULL, NULL, (char *[]){"missing", NULL}, NULL));
    SHOW(status_of(
        clone(share, stack + sizeof stack, CLONE_VM | CLONE_FILES | CLONE_FS | SIGCHLD, (int *)&flag)));
    SHOW(close(flag));
    SHOW(umask(022));
    child = clone(share, stack + sizeof stack, CLONE_VM, (int *)&flag);
    SHOW(waitpid(child, NULL, 0));
    SHOW(waitpid(child, NULL, __WCLONE) == child);
    SHOW(close(flag));
    SHOW(umask(022));
    SHOW(clone(share, stack + sizeof stack, CLONE_THREAD, NULL));
}

static void greet(void)
{
    puts("hello");
}

static void waiting(void)
{
    siginfo_t info;
    SHOW(wait(NULL));
    pid_t child = CHILD(pause());
    SHOW(waitpid(child, NULL, WNOHANG));
    SHOW(waitpid(child, NULL, 1 << 20));
    kill(child, SIGSTOP);
    SHOW(status_of(child));
    kill(child, SIGCONT);
    SHOW(status_of(child));
    int handle = syscall(SYS_pidfd_open, child, 0);
    SHOW(poll(&(struct pollfd){handle, POLLIN, 0}, 1, 0));
    SHOW(syscall(SYS_pidfd_send_signal, handle, SIGTERM, NULL, 0));
    SHOW(poll(&(struct pollfd){handle, POLLIN, 0}, 1, -1));
    SHOW(waitid(P_PIDFD, handle, &info, WEXITED | WNOWAIT) ?: info.si_code * 100 + info.si_status);
    SHOW(kill(child, 0));
    SHOW(status_of(child));
    SHOW(kill(child, 0));

    sigset_t set;
    sigemptyset(&set);
    sigaddset(&set, SIGCHLD);
    sigprocmask(SIG_BLOCK, &set, NULL);
    child = CHILD(while (clock() < CLOCKS_PER_SEC / 1000) continue; _exit(7));
    SHOW(sigwaitinfo(&set, &info));
    SHOW(info.si_pid == child && info.si_status == 7);
    struct rusage usage;
    SHOW(wait4(-1, NULL, 0, &usage) == child);
    SHOW(usage.ru_utime.tv_usec + usage.ru_stime.tv_usec >= 900);
    signal(SIGCHLD, SIG_IGN);
    CHILD();
    SHOW(wait(NULL));
}

static void families(void)
{
    int ends[2];
    pid_t self = getpid(), leader = CHILD(pause());
    setpgid(leader, 0);
    pid_t member = CHILD(pause());
    SHOW(setpgid(member, leader));
    SHOW(getpgid(member) == leader && getsid(member) == getsid(0));
    SHOW(kill(-leader, SIGUSR1));
    SHOW(status_of(-leader) + status_of(-leader));
    SHOW(status_of(CHILD(SHOW(getppid() == self); SHOW(setsid() == getpid()); SHOW(setsid());
                         SHOW(setpgid(0, getpgid(self))))));

    /* The grandchild loses its parent, and comes to us. */
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    pipe(ends);
    char byte;
    SHOW(status_of(CHILD(CHILD(prctl(PR_SET_PDEATHSIG, SIGHUP); write(ends[1], "", 1); pause());
                         read(ends[0], &byte, 1))));
    SHOW(status_of(-1));
    close(ends[0]);
    signal(SIGPIPE, SIG_DFL);
    SHOW(status_of(CHILD(write(ends[1], "", 1))));
    SHOW(status_of(CHILD(*(volatile int *)NULL = 0)));
    alarm(100);
    SHOW(status_of(CHILD(_exit(alarm(0)))));
}

static void sharing(void)
{
    int id = shmget(IPC_PRIVATE, PAGE, 0600);
    struct {
        sem_t turns[2];
        long count;
    } *first = shmat(id, NULL, 0);
    struct shmid_ds status;
    sem_init(&first->turns[0], 1, 1);
    sem_init(&first->turns[1], 1, 0);
    pid_t child = fork();
    typeof(first) own = child ? first : shmat(id, NULL, 0);
    for (int round = 0; round < 20; round++) {
        sem_wait(&own->turns[!child]);
        own->count = own->count * 2 + !child;
        sem_post(&own->turns[!!child]);
    }
    if (!child)
        _exit(0);
    SHOW(status_of(child));
    SHOW(first->count);
    SHOW(shmctl(id, IPC_RMID, NULL));
    SHOW(shmctl(id, IPC_STAT, &status) ?: status.shm_nattch);
    SHOW(shmdt(first));
    SHOW(shmdt(first));
    SHOW(shmctl(id, IPC_STAT, &status));

    int pair[2];
    struct ucred peer;
    socketpair(AF_UNIX, SOCK_STREAM, 0, pair);
    SHOW(status_of(CHILD(getsockopt(pair[0], SOL_SOCKET, SO_PEERCRED, &peer, &(socklen_t){sizeof peer});
                         _exit(peer.pid == getppid()))));
}

static int lock_byte(int file, int command, int byte)
{
    return fcntl(file, command, &(struct flock){.l_type = F_WRLCK, .l_start = byte, .l_len = 1});
}

static void await_state(pid_t process, char state)
{
    char path[32], found = 0;
    snprintf(path, sizeof path, "/proc/%d/stat", process);
    while (found != state) {
        FILE *in = fopen(path, "r");
        fscanf(in, "%*d %*s %c", &found);
        fclose(in);
        usleep(1000);
    }
}

static void locks(void)
{
    int file = open("data", O_RDWR | O_CREAT, 0600);
    struct flock held = {.l_type = F_RDLCK};
    SHOW(lock_byte(file, F_SETLK, 0));
    SHOW(status_of(CHILD(SHOW(lock_byte(file, F_SETLK, 0)); fcntl(file, F_GETLK, &held);
                         SHOW(held.l_pid == getppid()))));
    SHOW(status_of(CHILD(SHOW(lock_byte(file, F_SETLK, 0)))));
    pid_t child = CHILD(lock_byte(file, F_SETLK, 1); _exit(lock_byte(file, F_SETLKW, 0)));
    await_state(child, 'S');
    SHOW(lock_byte(file, F_SETLKW, 1));
    close(open("data", O_RDONLY));
    await_state(child, 'Z');
    SHOW(status_of(child));

    flock(file, LOCK_EX);
    SHOW(status_of(
        CHILD(SHOW(flock(file, LOCK_EX | LOCK_NB)); SHOW(flock(open("data", O_RDONLY), LOCK_SH | LOCK_NB)))));
}

static void facts(void)
{
    struct stat first, second;
    struct rusage usage;
    unsigned char resident[2];
    char name[16];
    long before = nanoseconds(CLOCK_REALTIME_COARSE);
    close(creat("first", 0600));
    usleep(10000);
    close(creat("second", 0600));
    stat("second", &second);
    stat("first", &first);
    long early = first.st_mtim.tv_sec * 1000000000 + first.st_mtim.tv_nsec,
         late = second.st_mtim.tv_sec * 1000000000 + second.st_mtim.tv_nsec;
    SHOW(before <= early && early < late && late <= nanoseconds(CLOCK_REALTIME));
    utimensat(AT_FDCWD, "first", (struct timespec[]){{100, 0}, {200, 0}}, 0);
    SHOW(stat("first", &first) ?: first.st_atime + first.st_mtime);

    char *pages = map(1 << 30, MAP_PRIVATE);
    madvise(pages, 1 << 30, MADV_NOHUGEPAGE);
    memset(pages + PAGE, 1, 20 << 20);
    SHOW(mincore(pages, 2 * PAGE, resident) ?: resident[0] * 10 + resident[1]);
    SHOW(getrusage(RUSAGE_SELF, &usage) ?: usage.ru_maxrss / (16 << 10));
    pthread_t thread = start((void *(*)(void *))(void (*)(void))pause, NULL);
    SHOW(pthread_setname_np(thread, "worker") ?: pthread_getname_np(thread, name, sizeof name) ?: strcmp(name, "worker"));
}

/* These have no native counterpart to compare with. */

static void bomb(void)
{
    while (access("/cyclometer", F_OK) == 0) /* and so never on the host */
        fork();
}

static void deadlock(void)
{
    int ends[2];
    char byte;
    pipe(ends);
    status_of(CHILD(read(ends[0], &byte, 1)));
}

static void outlived(void)
{
    CHILD(puts("late"));
    CHILD(sleep(1); puts("too late"));
    _exit(4);
}

static void endless_child(void)
{
    signal(SIGINT, ignore);
    CHILD(puts("started"); for (;;) continue);
    wait(NULL);
}

static void abandoned(void)
{
    CHILD(for (;;) __asm__ volatile(".rept 90\nnop\n.endr"));
}

static __attribute__((noinline)) void multiply(long rounds)
{
    for (long value = 3; rounds > 0; rounds--, value *= value)
        __asm__ volatile("" : "+r"(value));
}

static void divided(void)
{
    CYCLOMETER_BEGIN("whole");
    pid_t child = fork();
    multiply(child ? 100000 : 300000);
    if (child)
        status_of(child);
    CYCLOMETER_END("whole");
}

enum { LINES = 1000, LINE = 64 };

static void read_lines(const volatile char *lines)
{
    for (int i = 0; i < LINES; i++)
        lines[i * 7 % LINES * LINE];
}

static __attribute__((noinline)) void read_inherited(const volatile char *lines)
{
    read_lines(lines);
    __asm__ volatile("nop");
}

static __attribute__((noinline)) void write_own(volatile char *lines)
{
    for (int i = 0; i < LINES; i++)
        lines[i * 7 % LINES * LINE] = 1;
}

static __attribute__((noinline)) void write_shared(volatile char *lines)
{
    for (int i = 0; i < LINES; i++)
        lines[i * 7 % LINES * LINE] = 2;
}

static void lines(void)
{
    char *own = map(LINES * LINE, MAP_PRIVATE), *shared = map(LINES * LINE, MAP_SHARED);
    for (int i = 0; i < LINES; i++)
        ((volatile char *)own)[i * LINE] = ((volatile char *)shared)[i * LINE] = 1;
    status_of(CHILD(read_inherited(own); write_own(own); write_shared(shared)));
}

MAIN(CASE(memory), CASE(starting), CASE(greet), CASE(waiting), CASE(families), CASE(sharing), CASE(locks),
     CASE(facts), CASE(bomb), CASE(deadlock), CASE(outlived), CASE(endless_child), CASE(abandoned),
     CASE(divided), CASE(lines))
