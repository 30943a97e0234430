/* Corners of system calls: rare flags, and which error a bad call gets. */
#include "cases.h"

#include <dirent.h>
#include <linux/capability.h>
#include <linux/futex.h>
#include <linux/membarrier.h>
#include <netinet/in.h>
#include <sys/epoll.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/shm.h>
#include <sys/socket.h>
#include <sys/timerfd.h>
#include <sys/uio.h>
#include <sys/wait.h>

enum { PAGE = 4096 };

static int new_file(const char *name)
{
    return open(name, O_RDWR | O_CREAT | O_TRUNC, 0600);
}

static void hints(void)
{
    int file = new_file("a"), ends[2];
    pipe(ends);
    SHOW(posix_fadvise(file, 0, 0, POSIX_FADV_RANDOM));
    SHOW(posix_fadvise(file, 0, 0, 99));
    SHOW(posix_fadvise(99, 0, 0, POSIX_FADV_RANDOM));
    SHOW(posix_fadvise(ends[0], 0, 0, POSIX_FADV_RANDOM));
    SHOW(readahead(ends[0], 0, 1));
    SHOW(readahead(ends[1], 0, 1));
    SHOW(sync_file_range(file, -1, 1, 0));
    SHOW(sync_file_range(ends[0], 0, 1, 0));
    SHOW(syncfs(99));
    SHOW(pwrite(ends[0], "x", 1, 0));
    SHOW(fcntl(ends[0], F_SETPIPE_SZ, (1UL << 31) + 1));
}

static void sizes(void)
{
    char bytes[9] = "";
    int file = memfd_create("a", 0);
    SHOW(write(file, "abcdefgh", 8));
    SHOW(fallocate(file, FALLOC_FL_KEEP_SIZE, 0, 100) + lseek(file, 0, SEEK_END));
    SHOW(fallocate(file, FALLOC_FL_KEEP_SIZE | FALLOC_FL_PUNCH_HOLE, 3, 2) + pread(file, bytes, 8, 0));
    printf("%s %s\n", bytes, bytes + 5);
    signal(SIGXFSZ, SIG_IGN);
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){10, RLIM_INFINITY});
    SHOW(write(file, "ijkl", 4));
    SHOW(write(file, "mn", 2));
    SHOW(pwrite(file, "mn", 2, 0));
}

static void only_named(void)
{
    char target[9] = "";
    close(new_file("a"));
    unlink("link");
    symlink("a", "link");
    int named = open("a", O_PATH);
    SHOW(fchown(named, -1, -1));
    SHOW(ioctl(named, FIONREAD, target));
    SHOW(syscall(SYS_fgetxattr, named, "user.a", NULL, 0));
    SHOW(epoll_ctl(epoll_create1(0), EPOLL_CTL_ADD, named, &(struct epoll_event){0}));
    SHOW(mmap(NULL, 0, PROT_READ, MAP_SHARED, named, 0));
    SHOW(readlinkat(open("link", O_PATH | O_NOFOLLOW), "", target, 8));
    SHOW(linkat(AT_FDCWD, "a", AT_FDCWD, "b", 1));
    SHOW(link("/proc/cpuinfo", "b"));
}

static void leases(void)
{
    sigset_t set;
    sigemptyset(&set);
    sigaddset(&set, SIGIO);
    sigprocmask(SIG_BLOCK, &set, NULL);
    int writer = new_file("a"), reader = open("a", O_RDONLY);
    SHOW(fcntl(reader, F_SETLEASE, F_RDLCK));
    close(writer);
    SHOW(fcntl(reader, F_SETLEASE, F_RDLCK) + fcntl(reader, F_GETLEASE));
    SHOW(close(open("a", O_RDONLY)));
    if (fork() == 0) {
        SHOW(open("a", O_WRONLY) > 0);
        _exit(0);
    }
    SHOW(sigwaitinfo(&set, NULL));
    fcntl(reader, F_SETLEASE, F_UNLCK);
    wait(NULL);
}

static void splicing(void)
{
    int first[2], second[2], pair[2];
    char bytes[9] = "";
    pipe(first);
    pipe(second);
    socketpair(AF_UNIX, SOCK_STREAM, 0, pair);
    SHOW(splice(first[0], NULL, second[1], NULL, 8, SPLICE_F_NONBLOCK));
    write(first[1], "spliced", 7);
    SHOW(splice(first[0], NULL, first[1], NULL, 8, 0));
    SHOW(splice(first[0], NULL, second[1], NULL, 8, 0));
    SHOW(splice(second[0], NULL, pair[0], NULL, 8, 0));
    SHOW(splice(pair[1], NULL, first[1], NULL, 8, 0));
    SHOW(splice(open(".", O_RDONLY), NULL, first[1], NULL, 8, 0));
    read(first[0], bytes, 8);
    puts(bytes);
}

static void nested_epoll(void)
{
    int inner = epoll_create1(0);
    for (int depth = 0; depth < 5; depth++) {
        int outer = epoll_create1(0);
        SHOW(epoll_ctl(outer, EPOLL_CTL_ADD, inner, &(struct epoll_event){.events = EPOLLIN}) == 0);
        inner = outer;
    }
}

static long locked_kilobytes(void)
{
    char line[200];
    long kilobytes = -1;
    FILE *status = fopen("/proc/self/status", "r");
    while (fgets(line, sizeof line, status))
        if (strncmp(line, "VmLck:", 6) == 0)
            kilobytes = strtol(line + 6, NULL, 10);
    fclose(status);
    return kilobytes;
}

static void locked_memory(void)
{
    char *pages = mmap(NULL, 4UL * PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    SHOW(mlock(pages + 1, 2UL * PAGE) + locked_kilobytes());
    SHOW(msync(pages, PAGE, MS_INVALIDATE));
    SHOW(munmap(pages, PAGE) + locked_kilobytes());
    SHOW(munlockall() + locked_kilobytes());
    SHOW(syscall(SYS_futex, pages, FUTEX_WAKE, 1));
    SHOW(syscall(SYS_futex, pages, FUTEX_WAKE_PRIVATE, 1));
    SHOW(syscall(SYS_futex, pages + PAGE, FUTEX_CMP_REQUEUE, 1, 1, pages, 0));
}

static void segments(void)
{
    struct shmid_ds status;
    int id = shmget(IPC_PRIVATE, 12345, 0600), found = 0;
    struct shm_info use;
    for (int index = shmctl(0, SHM_INFO, (struct shmid_ds *)&use); index >= 0; index--)
        found += shmctl(index, SHM_STAT, &status) == id && status.shm_segsz == 12345;
    SHOW(found);
    SHOW(use.used_ids > 0);
    shmctl(id, IPC_RMID, NULL);
}

static void bad_messages(void)
{
    int pair[2], value, datagrams = socket(AF_INET, SOCK_DGRAM, 0);
    socklen_t size = sizeof value;
    socketpair(AF_UNIX, SOCK_STREAM, 0, pair);
    SHOW(recv(datagrams, &value, 1, MSG_ERRQUEUE));
    SHOW(recvmsg(pair[0], &(struct msghdr){.msg_iovlen = 5000}, 0));
    SHOW(recvmsg(pair[0], &(struct msghdr){.msg_name = &value, .msg_namelen = -1}, 0));
    SHOW(getsockopt(datagrams, 500, 1, &value, &size));
    SHOW(getsockopt(datagrams, SOL_SOCKET, SO_OOBINLINE, &value, &size) + value);
    SHOW(socket(AF_INET, SOCK_RAW, 0));
}

static void bad_settings(void)
{
    int id;
    struct __user_cap_header_struct header = {0};
    SHOW(syscall(SYS_capget, &header, NULL) + header.version);
    SHOW(syscall(SYS_membarrier, MEMBARRIER_CMD_PRIVATE_EXPEDITED, 0));
    SHOW(syscall(SYS_membarrier, MEMBARRIER_CMD_REGISTER_PRIVATE_EXPEDITED, 0));
    SHOW(syscall(SYS_membarrier, MEMBARRIER_CMD_PRIVATE_EXPEDITED, 0));
    SHOW(prctl(PR_SET_NO_NEW_PRIVS, 1, 1, 0, 0));
    SHOW(syscall(SYS_timer_create, CLOCK_REALTIME, &(struct sigevent){.sigev_signo = 1, .sigev_notify = 77},
                 &id));
    SHOW(timerfd_settime(timerfd_create(CLOCK_REALTIME, 0), -1, &(struct itimerspec){0}, NULL));
    SHOW(syscall(SYS_clock_settime, CLOCK_MONOTONIC, &(struct timespec){0}));
    SHOW(syscall(SYS_pidfd_send_signal, open("/proc/self", O_DIRECTORY), 0, NULL, 0));
    prctl(PR_SET_TIMERSLACK, 70000);
    if (fork() == 0) {
        SHOW(prctl(PR_SET_TIMERSLACK, 0) + prctl(PR_GET_TIMERSLACK));
        _exit(0);
    }
    wait(NULL);
}

/* Not for a native run, which would write the dump. */
static void dumps(void)
{
    for (rlim_t room = 0; room < 2; room++) {
        int status;
        setrlimit(RLIMIT_CORE, &(struct rlimit){room * PAGE, RLIM_INFINITY});
        if (fork() == 0)
            raise(SIGQUIT);
        wait(&status);
        printf("%d %d\n", WTERMSIG(status), WCOREDUMP(status) != 0);
    }
}

MAIN(CASE(hints), CASE(sizes), CASE(only_named), CASE(leases), CASE(splicing), CASE(nested_epoll),
     CASE(locked_memory), CASE(segments), CASE(bad_messages), CASE(bad_settings), CASE(dumps))
