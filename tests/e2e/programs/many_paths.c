/* Half a million call paths, and then a recursive function that works for as long as the argument says. */
#include <stdlib.h>

#define APART __attribute__((noipa))
#define LEVEL(this, next)           \
    static APART void a##this(void) \
    {                               \
        a##next(), b##next();       \
        __asm__ volatile("");       \
    }                               \
    static APART void b##this(void) \
    {                               \
        a##next(), b##next();       \
        __asm__ volatile("");       \
    }

static APART void a0(void)
{
}

static APART void b0(void)
{
}

/* clang-format off */
LEVEL(1, 0) LEVEL(2, 1) LEVEL(3, 2) LEVEL(4, 3) LEVEL(5, 4) LEVEL(6, 5) LEVEL(7, 6) LEVEL(8, 7) LEVEL(9, 8)
LEVEL(10, 9) LEVEL(11, 10) LEVEL(12, 11) LEVEL(13, 12) LEVEL(14, 13) LEVEL(15, 14) LEVEL(16, 15) LEVEL(17, 16)
LEVEL(18, 17)

/* Two instructions a round, and two more. */
static APART void work(long rounds)
{
    __asm__ volatile("mov %0, %%rcx; 1: dec %%rcx; jnz 1b" : : "D"(rounds) : "rcx");
}
/* clang-format on */

static APART void target(long rounds, int depth)
{
    work(rounds);
    if (depth > 1)
        target(rounds, depth - 1);
    __asm__ volatile("");
}

int main(int argc, char **argv)
{
    (argc > 2 ? a1 : a18)();
    (void)b18;
    target(strtol(argv[1], NULL, 10), 3);
    return 0;
}
