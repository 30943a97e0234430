#include "cases.h"

#include <sys/uio.h>

#define BAD 0x1000L
#define HUGE (-4096L)

enum { OUTPUT = 500, FOLDER, DATA }; /* descriptors that no bad argument names */

static void chosen(void)
{
    char *page = mmap(NULL, 8192, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    char *edge = page + 4096;
    int file = open("data", O_RDWR | O_CREAT | O_TRUNC, 0600);
    munmap(edge, 4096);
    memset(page, 'a', 4096);

    SHOW(syscall(SYS_write, file, page, 4096));
    SHOW(syscall(SYS_write, file, BAD, 1));
    SHOW(syscall(SYS_write, file, page, HUGE));
    SHOW(syscall(SYS_write, -1, page, 1));
    SHOW(syscall(SYS_pread64, file, edge - 64, 1000, 0));
    SHOW(syscall(SYS_pread64, file, chosen, 1, 0));
    SHOW(syscall(SYS_pread64, file, page, 1, -5L));
    SHOW(syscall(SYS_writev, file, BAD, 1));
    SHOW(syscall(SYS_writev, file, page, 1025));
    SHOW(syscall(SYS_writev, file, &(struct iovec){page, HUGE}, 1));
    SHOW(syscall(SYS_openat, AT_FDCWD, BAD, 0));
    SHOW(syscall(SYS_openat, AT_FDCWD, edge - 10, 0));
    SHOW(syscall(SYS_openat, AT_FDCWD, page, 0));
    SHOW(syscall(SYS_openat, file, "x", 0));
    SHOW(syscall(SYS_fstat, file, edge - 10));
    SHOW(syscall(SYS_getcwd, page, 1));
    SHOW(syscall(SYS_getdents64, open(".", O_RDONLY), page, 1));
    SHOW(syscall(SYS_dup3, file, INT32_MAX, 0));
    SHOW(syscall(SYS_pipe2, BAD, 0));
    SHOW(syscall(SYS_ppoll, BAD, 1, NULL, NULL, 8));
    SHOW(syscall(SYS_ppoll, page, INT32_MAX, NULL, NULL, 8));
    SHOW(syscall(SYS_mmap, NULL, HUGE, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
    SHOW(syscall(SYS_mmap, NULL, 0, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
    SHOW(syscall(SYS_mmap, HUGE, 4096, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0));
    SHOW(syscall(SYS_mmap, NULL, 4096, PROT_READ, MAP_PRIVATE, 900, 0));
    SHOW(syscall(SYS_munmap, page, HUGE));
    SHOW(syscall(SYS_mprotect, page, HUGE, PROT_READ));
    SHOW(syscall(SYS_mremap, edge, 4096, 8192, MREMAP_MAYMOVE));
    SHOW(syscall(SYS_brk, HUGE) == (long)sbrk(0));
    SHOW(syscall(SYS_futex, BAD, 0, 0, NULL));
    SHOW(syscall(SYS_futex, page + 1, 0, 0, NULL));
    SHOW(syscall(SYS_nanosleep, &(struct timespec){0, -1}, NULL));
    SHOW(syscall(SYS_clock_gettime, CLOCK_MONOTONIC, BAD));
    SHOW(syscall(SYS_clock_gettime, 77, page));
    SHOW(syscall(SYS_rt_sigaction, 65, NULL, NULL, 8));
    SHOW(syscall(SYS_rt_sigaction, SIGUSR1, BAD, NULL, 8));
    SHOW(syscall(SYS_rt_sigprocmask, 9, page, NULL, 8));
    SHOW(syscall(SYS_getrandom, BAD, 8, 0));
    SHOW(syscall(SYS_execve, "/bin/true", BAD, NULL));
    SHOW(syscall(SYS_uname, BAD));
}

/* Those that would end the program, or put it to sleep for good. */
static int is_left_out(long number)
{
#ifdef __x86_64__
    if (number == SYS_pause || number == SYS_fork || number == SYS_vfork || number == SYS_arch_prctl)
        return 1;
#endif
    return number == SYS_exit || number == SYS_exit_group || number == SYS_rt_sigreturn ||
           number == SYS_clone || number == SYS_kill || number == SYS_rt_sigsuspend;
}

static void wake(int signal)
{
}

/* A call may change the mode or owner of whatever it is given, so these name only files of our own. */
static void own_descriptors(void)
{
    int ends[2];
    syscall(SYS_close_range, 0, OUTPUT - 1, 0);
    if (pipe(ends) != 0 || dup2(FOLDER, 8) < 0 || dup2(DATA, 100) < 0)
        exit(1);
}

/* Every system call, with seeded choices of bad arguments. This is not for a real kernel. */
static void every(void)
{
    if (getpid() != 1000 || access("/cyclometer", F_OK) != 0)
        exit(1);
    char *zeros = mmap((void *)(1L << 32), 4096, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    const long values[] = {0, 1, 8, 100, 101, -1, BAD, HUGE, INT32_MAX, INT64_MAX, INT64_MIN, (long)zeros};
    const int count = sizeof values / sizeof *values;
    dup2(STDOUT_FILENO, OUTPUT);
    mkdir("folder", 0700);
    dup2(open("folder", O_RDONLY), FOLDER);
    dup2(open("data", O_RDWR | O_CREAT, 0600), DATA);
    sigaction(SIGALRM, &(struct sigaction){.sa_handler = wake}, NULL);
    signal(SIGXFSZ, SIG_IGN);
    signal(SIGPIPE, SIG_IGN);

    long number;
    for (number = 0; number < 460; number++) {
        own_descriptors();
        for (int round = 0; round < 60 && !is_left_out(number); round++) {
            long a[6];
            for (int i = 0; i < 6; i++)
                a[i] = values[rand() % count];
            int is_destructive = number == SYS_close_range || number == SYS_fallocate;
            alarm(1);
            syscall(number, is_destructive ? -1 : a[0], a[1], a[2], a[3], a[4], a[5]);
        }
    }
    dprintf(OUTPUT, "survived %ld\n", number);
}

MAIN(CASE(chosen), CASE(every))
