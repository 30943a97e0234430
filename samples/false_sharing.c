/* Four threads count things, each in its own tally. The tallies lie side by side, so they share a cache line,
 * and the cores fight over it. Build with -pthread, and with -DPADDED to give each tally a line of its own.
 */
#include <pthread.h>
#include <stdalign.h>
#include <stdatomic.h>
#include <stdio.h>

enum { THREADS = 4, NUMBERS = 400000 };

static struct tally {
#ifdef PADDED
    alignas(64)
#endif
        atomic_long found;
} tallies[THREADS];

static void *count_multiples(void *argument)
{
    struct tally *own = argument;
    for (long number = own - tallies; number < NUMBERS; number += THREADS)
        if (number % 3 == 0)
            own->found++;
    return NULL;
}

int main(void)
{
    pthread_t threads[THREADS];
    long found = 0;
    for (int i = 0; i < THREADS; i++)
        pthread_create(&threads[i], NULL, count_multiples, &tallies[i]);
    for (int i = 0; i < THREADS; i++) {
        pthread_join(threads[i], NULL);
        found += tallies[i].found;
    }
    printf("%ld multiples of three\n", found);
    return 0;
}
