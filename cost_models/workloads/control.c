/* Branches, indirect jumps, calls, and code too large for the front end. */
#include "workload.h"

enum { PROGRAM_LENGTH = 96 };

static uint32_t *words;
static char *text;

static void prepare_words(size_t count)
{
    words = random_words(count);
}

static void prepare_text(size_t bytes)
{
    text = random_text(bytes);
}

static void prepare_pattern(size_t count)
{
    prepare_words(count);
    for (size_t i = 0; i < count; i++)
        words[i] = words[i % PROGRAM_LENGTH];
}

static uint64_t branch(size_t count)
{
    uint64_t sum = 0;
    for (size_t i = 0; i < count; i++)
        if (words[i] >> 31) {
            sum += words[i];
            HIDE(sum);
        }
    return sum;
}

static uint64_t mask(size_t count)
{
    uint64_t sum = 0;
    for (size_t i = 0; i < count; i++) {
        sum += words[i] & -(words[i] >> 31);
        HIDE(sum);
    }
    return sum;
}

static uint64_t collatz(size_t limit)
{
    uint64_t steps = 0;
    for (uint64_t start = 1; start < limit; start++)
        for (uint64_t n = start; n != 1; steps++)
            n = n % 2 ? 3 * n + 1 : n / 2;
    return steps;
}

static uint64_t interpret(size_t count)
{
    uint64_t top = 1, registers[8] = {0};
    for (size_t i = 0; i < count; i++) {
        uint32_t operand = words[i] & 0xffff;
        switch (words[i] >> 29) {
        case 0:
            top += operand;
            break;
        case 1:
            top ^= top >> 7;
            break;
        case 2:
            top *= operand | 1;
            break;
        case 3:
            registers[operand % 8] = top;
            break;
        case 4:
            top += registers[operand % 8];
            break;
        case 5:
            top = top < operand ? top : operand;
            break;
        case 6:
            registers[operand % 8]++;
            break;
        default:
            top = top << 5 | top >> 59;
        }
    }
    return top;
}

static OUT_OF_LINE uint64_t fibonacci(size_t n)
{
    uint64_t sum = n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2);
    HIDE(sum);
    return sum;
}

static uint64_t place_queens(uint32_t all, uint32_t columns, uint32_t left, uint32_t right)
{
    uint64_t ways = columns == all;
    for (uint32_t open = all & ~(columns | left | right); open; open &= open - 1) {
        uint32_t queen = open & -open;
        ways += place_queens(all, columns | queen, (left | queen) << 1, (right | queen) >> 1);
    }
    return ways;
}

static uint64_t queens(size_t side)
{
    return place_queens((1U << side) - 1, 0, 0, 0);
}

static uint64_t square(uint64_t side)
{
    return side * side;
}

static uint64_t triangle(uint64_t side)
{
    return side * (side + 1) / 2;
}

static uint64_t cube(uint64_t side)
{
    return side * side * side;
}

/* Three calls in four go to the same function. */
static uint64_t virtual_calls(size_t count)
{
    static uint64_t (*volatile const shapes[8])(uint64_t) = {square, square, square,   square,
                                                             square, square, triangle, cube};
    uint64_t sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += shapes[words[i] >> 29](i);
    return sum;
}

static uint64_t tokenise(size_t bytes)
{
    uint64_t sum = 0;
    for (const char *at = text; at < text + bytes;) {
        uint64_t value = 0;
        if (*at >= 'a' && *at <= 'z')
            while (*at >= 'a' && *at <= 'z')
                value = value * 31 + *at++;
        else if (*at >= '0' && *at <= '9')
            while (*at >= '0' && *at <= '9')
                value = value * 10 + (*at++ - '0');
        else
            value = *at++ == '\n';
        sum += value;
    }
    return sum;
}

/* 42 KiB of straight code: more than L1I or a micro-op cache holds. */
static uint64_t long_code(size_t rounds)
{
    for (size_t round = 0; round < rounds; round++)
        __asm__ volatile(
            ".rept 2000; add $100000, %%rcx; xor %%rcx, %%rdx; lea 1000(%%rdx), %%rsi; shr $3, %%rsi; .endr"
            :
            :
            : "rcx", "rdx", "rsi", "cc");
    return 0;
}

const struct workload control_workloads[] = {
    {"branch_random", TUNING, prepare_words, branch, 150000, NULL},
    {"branch_as_mask", TUNING, prepare_words, mask, 150000, "branch_random"},
    {"branch_pattern", TUNING, prepare_pattern, branch, 200000, NULL},
    {"collatz", HELD_OUT, NULL, collatz, 3000, NULL},
    {"interpret_loop", TUNING, prepare_pattern, interpret, 150000, NULL},
    {"interpret_random", TUNING, prepare_words, interpret, 80000, NULL},
    {"fibonacci", TUNING, NULL, fibonacci, 24, NULL},
    {"queens", HELD_OUT, NULL, queens, 10, NULL},
    {"virtual_calls", HELD_OUT, prepare_words, virtual_calls, 120000, NULL},
    {"tokenise", TUNING, prepare_text, tokenise, 200000, NULL},
    {"long_code", TUNING, NULL, long_code, 200, NULL},
    {0},
};
