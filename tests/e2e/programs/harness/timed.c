/* Prints how long a million multiplies take, by the clock and by the counter, and then sleeps a millisecond.
 */
#include <stdio.h>
#include <time.h>
#include <x86intrin.h>

#include "multiply.h"

static __attribute__((noinline)) void chain(void)
{
    multiply(3, 1000000);
}

int main(void)
{
    struct timespec start, stop;
    clock_gettime(CLOCK_MONOTONIC, &start);
    unsigned long long ticks = __rdtsc();
    chain();
    ticks = __rdtsc() - ticks;
    clock_gettime(CLOCK_MONOTONIC, &stop);
    printf("%ld %llu\n", (stop.tv_sec - start.tv_sec) * 1000000000 + stop.tv_nsec - start.tv_nsec, ticks);
    return nanosleep(&(struct timespec){.tv_nsec = 1000000}, NULL);
}
