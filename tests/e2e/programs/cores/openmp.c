/* A reduction, a dynamic schedule and a critical section. */
#include <stdio.h>

enum { COUNT = 20000 };

static long squares[COUNT];

int main(void)
{
    long sum = 0, sevens = 0;
#pragma omp parallel for schedule(dynamic, 100)
    for (long i = 0; i < COUNT; i++)
        squares[i] = i * i;
#pragma omp parallel for reduction(+ : sum)
    for (long i = 0; i < COUNT; i++) {
        sum += squares[i];
        if (i % 77 == 0) {
#pragma omp critical
            sevens += i;
        }
    }
    printf("%ld %ld\n", sum, sevens);
    return 0;
}
