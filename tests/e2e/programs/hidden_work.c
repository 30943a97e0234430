/* Ways for work to escape a figure. The first argument picks one, and the second says how much. */
#include <cyclometer.h>
#include <linux/sched.h>
#include <pthread.h>
#include <signal.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ptrace.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#define APART __attribute__((noipa))

static volatile long sink;

/* Two instructions a round, and two more. */
static APART void work(long rounds)
{
    __asm__ volatile("mov %0, %%rcx; 1: dec %%rcx; jnz 1b" : : "D"(rounds) : "rcx");
}

static void *worker(void *rounds)
{
    work((long)rounds);
    return NULL;
}

static APART void in_thread(long rounds)
{
    pthread_t thread;
    CYCLOMETER_BEGIN("threaded");
    pthread_create(&thread, NULL, worker, (void *)rounds);
    pthread_join(thread, NULL);
    CYCLOMETER_END("threaded");
}

static APART void sleeps(long microseconds)
{
    work(1000000);
    usleep(microseconds);
}

static APART void for_fixed_time(long rounds)
{
    for (clock_t start = clock(); clock() - start < CLOCKS_PER_SEC / 2000;) {
        CYCLOMETER_SCOPE("round");
        work(rounds);
    }
}

static APART void allocates(long count)
{
    for (long i = 0; i < count; i++) {
        void *block = malloc(1);
        CYCLOMETER_KEEP(block);
        free(block);
        getppid();
    }
}

static APART void leaves_early(long rounds)
{
    CYCLOMETER_BEGIN("early");
    work(rounds);
    if (rounds)
        return;
    CYCLOMETER_END("early");
}

static APART void leaves_scope(long rounds)
{
    CYCLOMETER_SCOPE("scope");
    if (rounds)
        return work(rounds);
    sink = 1;
}

static APART void ends_unbegun(long rounds)
{
    work(rounds);
    CYCLOMETER_END("unbegun");
}

static APART void forks(long rounds)
{
    if (syscall(SYS_clone, CLONE_NEWPID | SIGCHLD, 0, 0, 0, 0) == 0)
        _exit(0);
    work(rounds);
}

static APART void traces(long rounds)
{
    ptrace(PTRACE_SINGLESTEP, 0, NULL, NULL);
    work(rounds);
}

/* Its work hangs on where it is loaded, as that of a hash table seeded with an address does. */
static APART void by_address(long rounds)
{
    work(rounds + (long)(((uintptr_t)&sink + rounds % 2 * 4096) * 0x9e3779b97f4a7c15 >> 54));
}

/* Its work is the time and mode of a file that it has just made. */
static APART void by_own_file(long rounds)
{
    struct stat status;
    mkdir("made", 0777);
    stat("made", &status);
    rmdir("made");
    work(rounds + status.st_mtim.tv_nsec % 100000 + status.st_mtim.tv_sec % 1000 + (status.st_mode & 0777));
}

int main(int argc, char **argv)
{
#define WAY(name)   \
    {               \
#name, name \
    }
    static const struct {
        const char *name;
        void (*run)(long amount);
    } ways[] = {WAY(work),      WAY(in_thread),    WAY(sleeps),       WAY(for_fixed_time),
                WAY(allocates), WAY(leaves_early), WAY(leaves_scope), WAY(ends_unbegun),
                WAY(forks),     WAY(traces),       WAY(by_address),   WAY(by_own_file)};
    for (size_t i = 0; argc > 2 && i < sizeof ways / sizeof *ways; i++)
        if (strcmp(argv[1], ways[i].name) == 0)
            ways[i].run(strtol(argv[2], NULL, 10));
    work(100000);
    return 0;
}
