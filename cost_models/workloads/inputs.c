#include <err.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>

#include "workload.h"

enum { PAGE = 4 * KIB, HUGE_PAGE = 2 * MIB, VOCABULARY = 4096, LONGEST_WORD = 12 };

static void *reserve_with(size_t bytes, int advice)
{
    char *start =
        mmap(NULL, bytes + 2 * HUGE_PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (start == MAP_FAILED)
        err(1, "cannot map %zu bytes", bytes);
    start += -(uintptr_t)start % HUGE_PAGE;
    madvise(start, bytes + -bytes % HUGE_PAGE, advice);
    for (size_t at = 0; at < bytes; at += PAGE)
        ((volatile char *)start)[at] = 0;
    return start;
}

void *reserve(size_t bytes)
{
    return reserve_with(bytes, MADV_NOHUGEPAGE);
}

void *reserve_huge(size_t bytes)
{
    return reserve_with(bytes, MADV_HUGEPAGE);
}

uint32_t next_random(void)
{
    static uint64_t state = 0x2545f4914f6cdd1d;
    state = state * 6364136223846793005U + 1442695040888963407U;
    return state >> 32;
}

uint32_t *random_words(size_t count)
{
    uint32_t *words = reserve(count * sizeof *words);
    for (size_t i = 0; i < count; i++)
        words[i] = next_random();
    return words;
}

double *random_doubles(size_t count)
{
    double *numbers = reserve(count * sizeof *numbers);
    for (size_t i = 0; i < count; i++)
        numbers[i] = (next_random() + 1.0) / 0x1p32;
    return numbers;
}

char *random_text(size_t bytes)
{
    static const uint8_t letters[] = "eeeettaaooiinnsshrdlcumwfgypbvkx", gaps[] = "            ,.;\n";
    static char vocabulary[VOCABULARY][LONGEST_WORD];
    for (size_t word = 0; word < VOCABULARY; word++)
        for (size_t length = 2 + next_random() % (LONGEST_WORD - 3); length-- > 0;)
            vocabulary[word][length] =
                word % 16 == 5 ? '0' + next_random() % 10 : letters[next_random() % 32];

    char *text = reserve(bytes + LONGEST_WORD + 1);
    for (char *at = text; at < text + bytes; at++) {
        uint32_t choices = VOCABULARY >> next_random() % 8;
        at = stpcpy(at, vocabulary[next_random() % choices]);
        *at = gaps[next_random() % 16];
    }
    text[bytes] = '\0';
    return text;
}
