/* Regions that each make the kernel do one kind of work. It prints the faults that Linux counted in each. */
#include <cyclometer.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

enum { PAGE = 4096, PAGES = 200, BYTES = PAGES * PAGE };

static long faults(void)
{
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    return usage.ru_minflt;
}

#define REGION(name, work)                           \
    do {                                             \
        long before = faults();                      \
        CYCLOMETER_BEGIN(name);                      \
        work;                                        \
        CYCLOMETER_END(name);                        \
        printf("%s %ld\n", name, faults() - before); \
    } while (0)

static char *map(int flags)
{
    char *pages = mmap(NULL, BYTES, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | flags, -1, 0);
    madvise(pages, BYTES, MADV_NOHUGEPAGE);
    return pages;
}

static void touch(volatile char *pages, int writes)
{
    for (int at = 0; at < BYTES; at += PAGE)
        writes ? pages[at] = 1 : pages[at];
}

int main(void)
{
    char *first = map(0), *second = map(0), *third = map(0), *populated = map(MAP_POPULATE);
    int zeros = open("/dev/zero", O_RDONLY);
    struct timespec time;
    REGION("start", (clock_gettime(CLOCK_MONOTONIC, &time), syscall(SYS_getppid), read(zeros, &time, 1)));
    REGION("fresh", touch(first, 1));
    REGION("reused", touch(first, 1));
    REGION("read_then_written", (touch(second, 0), touch(second, 1)));
    REGION("populated", touch(populated, 1));
    madvise(first, BYTES, MADV_DONTNEED);
    REGION("discarded", touch(first, 1));
    REGION("filled_by_a_call", (void)!read(zeros, third, BYTES));
    REGION("large_read", (void)!read(zeros, third, BYTES));
    REGION("plain_call", syscall(SYS_getppid));
    REGION("clock", clock_gettime(CLOCK_MONOTONIC, &time));
    for (long i = 0; i < 3000000; i++) /* so that --measure skips what came before */
        __asm__ volatile("");
    REGION("long_after", touch(second, 1));
    return 0;
}
