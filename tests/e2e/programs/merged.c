/* Functions that a compiler or linker may merge, or split. */
#include <cyclometer.h>
#include <stdio.h>

static volatile long sink;

#define SPIN(rounds)                    \
    for (long i = 0; i < (rounds); i++) \
    sink = i

__attribute__((noinline)) void encode(long rounds)
{
    CYCLOMETER_BEGIN("encode");
    SPIN(rounds);
    CYCLOMETER_END("encode");
}

__attribute__((noinline)) void decode(long rounds)
{
    CYCLOMETER_BEGIN("decode");
    SPIN(rounds);
    CYCLOMETER_END("decode");
}

static __attribute__((noinline)) void little(long rounds)
{
    SPIN(rounds);
}

static __attribute__((noinline)) void much(long rounds)
{
    SPIN(rounds);
}

__attribute__((noipa)) void mark(void)
{
    sink = 0;
}

/* GCC inlines the test, and calls the rest as split.part.0. */
static int split(long rounds)
{
    if (rounds < 5)
        return 0;
    for (long i = 0; i < rounds; i++) {
        sink = i;
        if (sink == -1)
            printf("a %ld %ld\n", i, rounds);
        if (sink == -2)
            printf("b %ld %ld\n", i, rounds);
        if (sink == -3)
            printf("c %ld %ld\n", i, rounds);
        if (sink == -4)
            printf("d %ld %ld\n", i, rounds);
    }
    return 1;
}

int main(int argc, __attribute__((unused)) char **argv)
{
    encode(1000L * argc);
    decode(100000L * argc);
    little(1000L * argc);
    much(100000L * argc);
    split(argc);
    split(argc * 1000L);
    mark();
    split(argc * 2000L);
    split(argc + 1);
    mark();
    return 0;
}
