/* Loops that are each bound by one thing. */
#include <stdint.h>

enum { ROUNDS = 30000, PAGE_WORDS = 512, ARRAYS = 20 };

static uint64_t aligned_arrays[ARRAYS][4 * PAGE_WORDS] __attribute__((aligned(4096)));

__attribute__((noinline)) static void chain(uint64_t value)
{
    for (int i = 0; i < ROUNDS; i++)
        __asm__ volatile("imul %0, %0; imul %0, %0" : "+r"(value));
}

__attribute__((noinline)) static void ports(void)
{
    for (int i = 0; i < ROUNDS; i++)
        __asm__ volatile(".rept 9; imul $3, %%rsi, %%rcx; .endr" : : : "rcx", "cc");
}

__attribute__((noinline)) static void branches(uint64_t state)
{
    for (int i = 0; i < ROUNDS; i++) {
        state = state * 6364136223846793005U + 1442695040888963407U;
        if (state >> 63)
            __asm__ volatile("nop");
    }
}

/* The loads miss, but the divides would take as long if they did not. */
__attribute__((noinline)) static void divides(uint64_t divisor)
{
    const volatile uint64_t *words = (const uint64_t *)aligned_arrays;
    uint64_t sum = 0;
    for (uint64_t i = 1; i <= 8 * ROUNDS; i++)
        sum += words[i * 0x9e3779b97f4a7c15U % divisor];
    __asm__ volatile("" : : "r"(sum));
}

/* Unrolled, so that each instruction's own stride is four times the walk's. */
__attribute__((noinline)) static void unrolled_column(void)
{
    const volatile uint64_t *words = (const uint64_t *)aligned_arrays;
    for (int round = 0; round < 400; round++)
#pragma GCC unroll 4
        for (int row = 0; row < 4 * ARRAYS; row++)
            (void)words[row * PAGE_WORDS];
}

/* The divider and the chain each take about seven cycles a round on a Zen 3. */
__attribute__((noinline)) static void tied(uint64_t x, uint64_t divisor)
{
    for (uint64_t i = 0; i < ROUNDS; i++) {
        x *= x;
        x = x * x ^ i;
        __asm__ volatile("" : "+r"(x) : "r"(i / divisor));
    }
}

int main(int argc, char **argv)
{
    (void)argv;
    chain(argc);
    ports();
    branches(argc);
    divides(ARRAYS * 4 * PAGE_WORDS - argc);
    unrolled_column();
    tied(argc, argc + 2);
    return 0;
}
