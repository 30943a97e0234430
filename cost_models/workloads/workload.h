/* Small programs whose cycles are both measured and predicted. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Models are tuned while looking at the first set only, so the second shows how they do on code that
 * their authors have not studied. A workload never moves from the second to the first. */
enum set { TUNING, HELD_OUT };

/* `run` is called many times after one call of `prepare`, and does the same amount of work each time.
 * Where its branches are meant to be unpredictable, there are too many for a predictor to memorise. */
struct workload {
    const char *name;
    enum set set;
    void (*prepare)(size_t size);
    uint64_t (*run)(size_t size);
    size_t size;
    const char *variant_of; /* the workload that a person would compare it with, if any */
};

/* Each list ends with an empty entry. */
extern const struct workload arithmetic_workloads[], control_workloads[], memory_workloads[],
    algorithm_workloads[], library_workloads[], code_variants[], data_variants[], probes[];

enum { KIB = 1 << 10, MIB = 1 << 20, LINE = 64 };

/* Hides a value from the compiler, so that it can neither fold nor vectorise the work on it. */
#define HIDE(value) __asm__ volatile("" : "+r"(value))
#define HIDE_FLOAT(value) __asm__ volatile("" : "+x"(value))
#define HIDE_BRANCH() ({ __asm__ volatile(""); }) /* keeps a branch from becoming a conditional move */
#define OUT_OF_LINE __attribute__((noinline))
#define AVX2 __attribute__((target("avx2,fma,bmi2,popcnt")))

/* Zeroed memory that starts on a huge page's boundary, and has been touched. It is never freed. */
void *reserve(size_t bytes);
void *reserve_huge(size_t bytes);

uint32_t next_random(void);
uint32_t *random_words(size_t count);
double *random_doubles(size_t count); /* from 0 to 1 */

/* Words from a skewed vocabulary, with numbers, punctuation and line ends. It ends with a null. */
char *random_text(size_t bytes);
