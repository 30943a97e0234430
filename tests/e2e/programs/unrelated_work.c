/* Sorts in the region "hot", after as many rounds of other work as its argument says. */
#include <cyclometer.h>
#include <stdlib.h>

enum { COUNT = 5000 };

static int compare(const void *a, const void *b)
{
    return *(const int *)a - *(const int *)b;
}

int main(int argc, char **argv)
{
    static int numbers[COUNT];
    for (volatile long i = argc > 1 ? strtol(argv[1], NULL, 10) : 0; i > 0; i--)
        ;
    for (int i = 0; i < COUNT; i++)
        numbers[i] = i * 7919 % 10007;
    CYCLOMETER_BEGIN("hot");
    qsort(numbers, COUNT, sizeof *numbers, compare);
    CYCLOMETER_END("hot");
    return numbers[0];
}
