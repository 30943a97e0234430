/* Slow kernels, each with its known fix; and tuned ones, which need none. They need AVX2 and FMA.
 *
 *   kernels              lists each with the name of the advice that is its fix, or "none"
 *   kernels NAME         runs it once to warm up, and then in the region "kernel"
 *   kernels NAME TIMES   prints the fewest cycles that it and its fix take on this machine */
#define _GNU_SOURCE
#include <fcntl.h>
#include <immintrin.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

#include "cyclometer.h"

#define KERNEL static __attribute__((noipa)) void
#define KEEP(value) __asm__ volatile("" : : "g"(value) : "memory")
#define KEEP_VECTOR(value) __asm__ volatile("" : : "x"(value) : "memory")
#define TIMES(count) for (int times_ = 0; times_ < (count); times_++, forget_memory())
#define EACH(i, count) for (long i = 0; i < (count); i++) /* NOLINT(bugprone-macro-parentheses) */

enum { SMALL = 2048, PAGE = 4096, HUGE_PAGE = 2 << 20 };

static inline void forget_memory(void)
{
    __asm__ volatile("" : : : "memory");
}

static _Alignas(64) float xs[SMALL + 16], ys[SMALL + 16];
static uint32_t noise[1 << 16];
static volatile uint32_t divisor = 1000;

static uint64_t next_random(void)
{
    static uint64_t state = 88172645463325252U;
    state ^= state << 13;
    state ^= state >> 7;
    return state ^= state << 17;
}

static void *map(size_t size, int advice)
{
    char *start = mmap(NULL, size + HUGE_PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    start += -(uintptr_t)start % HUGE_PAGE;
    madvise(start, size, advice);
    return memset(start, 1, size);
}

/* Links `count` nodes, `spacing` bytes apart, into a ring. */
static void **link_ring(char *memory, size_t count, size_t spacing, int shuffles)
{
    size_t *order = malloc(count * sizeof *order);
    EACH(i, (long)count) {
        size_t other = shuffles ? next_random() % (i + 1) : (size_t)i;
        order[i] = i;
        order[i] = order[other];
        order[other] = i;
    }
    EACH(i, (long)count)
        *(void **)(memory + order[i] * spacing) = memory + order[(i + 1) % count] * spacing;
    free(order);
    return (void **)memory;
}

/* Memory */

static double square[256][256], padded[256][264], wide[1100][1100];

#define SUM_COLUMNS(matrix)                  \
    EACH(j, 256) {                           \
        long sum = 0;                        \
        EACH(i, 256)                         \
            sum += ((long *)(matrix)[i])[j]; \
        KEEP(sum);                           \
    }

KERNEL conflicts(void){SUM_COLUMNS(square)} KERNEL conflicts_fixed(void){SUM_COLUMNS(padded)}

KERNEL columns(void)
{
    EACH(j, 1100)
        EACH(i, 1100)
            wide[i][j] += 1;
}
KERNEL columns_fixed(void)
{
    EACH(i, 1100)
        EACH(j, 1100)
            wide[i][j] += 1;
}

enum { BODIES = 100000 };
static struct body {
    double x, rest[7], speed, more[7];
} bodies[BODIES];
static double positions[BODIES], speeds[BODIES];

KERNEL structs(void)
{
    EACH(i, BODIES)
        bodies[i].x += bodies[i].speed;
}
KERNEL structs_fixed(void)
{
    EACH(i, BODIES)
        positions[i] += speeds[i];
}

static void **ring, **better_ring;

static inline void walk(void **node)
{
    EACH(i, 100000)
        node = *node;
    KEEP(node);
}

static void make_lists(void)
{
    ring = link_ring(map(64 << 15, MADV_NOHUGEPAGE), 1 << 15, 64, 1);
    better_ring = link_ring(map(64 << 15, MADV_NOHUGEPAGE), 1 << 15, 64, 0);
}

static void make_pages(void)
{
    ring = link_ring(map(4200 * (PAGE + 64), MADV_NOHUGEPAGE), 4200, PAGE + 64, 1);
    better_ring = link_ring(map(10 * HUGE_PAGE, MADV_HUGEPAGE), 4200, PAGE + 64, 1);
}

KERNEL list(void)
{
    walk(ring);
}
KERNEL list_fixed(void)
{
    walk(better_ring);
}

enum { TABLE = 1 << 21, LOOKUPS = 1 << 18 };
static uint32_t table[TABLE], keys[LOOKUPS], sorted_keys[LOOKUPS];

static void make_keys(void)
{
    memset(table, 1, sizeof table);
    EACH(i, LOOKUPS) {
        keys[i] = next_random() % TABLE;
        sorted_keys[i] = i * (TABLE / LOOKUPS) + next_random() % (TABLE / LOOKUPS);
    }
}

static inline void look_up(const uint32_t *indices)
{
    uint32_t sum = 0;
    EACH(i, LOOKUPS)
        sum += table[indices[i]];
    KEEP(sum);
}

KERNEL gather(void)
{
    look_up(keys);
}
KERNEL gather_fixed(void)
{
    look_up(sorted_keys);
}

static _Alignas(64) __m256 field[1 << 16];

static inline void scale(__m256 *part, long count)
{
    for (long i = 0; i < count; i += 2) {
        part[i] *= 0.5F;
        part[i + 1] *= 0.5F;
    }
}

KERNEL passes(void)
{
    TIMES(8)
        scale(field, 1 << 16);
}
KERNEL passes_fixed(void)
{
    EACH(tile, 128)
        TIMES(8)
            scale(field + 512 * tile, 512);
}

static inline void copy_vectors(long offset)
{
    TIMES(500)
        for (long i = offset; i < SMALL; i += 16) {
            _mm256_storeu_ps(ys + i, _mm256_loadu_ps(xs + i));
            _mm256_storeu_ps(ys + i + 8, _mm256_loadu_ps(xs + i + 8));
        }
}

KERNEL misaligned(void)
{
    copy_vectors(3);
}
KERNEL misaligned_fixed(void)
{
    copy_vectors(0);
}

KERNEL forwarding(void)
{
    union {
        uint32_t halves[2];
        uint64_t whole;
    } volatile pair;
    uint64_t sum = 0;
    EACH(i, 100000) {
        pair.halves[0] = i;
        pair.halves[1] = i;
        sum += pair.whole;
    }
    KEEP(sum);
}

KERNEL forwarding_fixed(void)
{
    volatile uint64_t whole;
    uint64_t sum = 0;
    EACH(i, 100000) {
        whole = (uint64_t)i << 32 | i;
        sum += whole;
    }
    KEEP(sum);
}

/* Chains */

KERNEL sum(void)
{
    TIMES(100) {
        float total = 0;
        EACH(i, SMALL)
            total += xs[i];
        KEEP_VECTOR(total);
    }
}

KERNEL sum_fixed(void)
{
    TIMES(100) {
        float a = 0, b = 0, c = 0, d = 0;
        for (long i = 0; i < SMALL; i += 4)
            a += xs[i], b += xs[i + 1], c += xs[i + 2], d += xs[i + 3];
        KEEP_VECTOR(a + b + c + d);
    }
}

KERNEL through_memory(void)
{
    volatile float total = 0;
    TIMES(100)
        EACH(i, SMALL)
            total += xs[i];
}

static inline uint32_t mix(uint32_t hash, uint32_t word)
{
    return (hash ^ word ^ hash >> 15) * 16777619;
}

KERNEL hash(void)
{
    uint32_t a = 0;
    TIMES(100)
        EACH(i, SMALL)
            a = mix(a, noise[i]);
    KEEP(a);
}

KERNEL hash_fixed(void)
{
    uint32_t a = 0, b = 0, c = 0, d = 0;
    TIMES(100)
        for (long i = 0; i < SMALL; i += 4)
            a = mix(a, noise[i]), b = mix(b, noise[i + 1]), c = mix(c, noise[i + 2]),
            d = mix(d, noise[i + 3]);
    KEEP(a + b + c + d);
}

/* Branches */

uint32_t kept[1 << 16], sorted_noise[1 << 16];

KERNEL filter(void)
{
    long count = 0;
    EACH(i, 1 << 16)
        if (noise[i] & 1)
            kept[count++] = noise[i];
    KEEP(count);
}

KERNEL filter_fixed(void)
{
    long count = 0;
    EACH(i, 1 << 16) {
        kept[count] = noise[i];
        count += noise[i] & 1;
    }
    KEEP(count);
}

static uint32_t twice(uint32_t x)
{
    return 2 * x;
}
static uint32_t after(uint32_t x)
{
    return x + 1;
}
static uint32_t flipped(uint32_t x)
{
    return ~x;
}
static uint32_t half(uint32_t x)
{
    return x / 2;
}

static inline void call_each(const uint32_t *kinds)
{
    static uint32_t (*volatile const methods[])(uint32_t) = {twice, after, flipped, half};
    uint32_t value = 0;
    EACH(i, 1 << 16)
        value = methods[kinds[i] >> 30](value);
    KEEP(value);
}

KERNEL dispatch(void)
{
    call_each(noise);
}
KERNEL dispatch_fixed(void)
{
    call_each(sorted_noise);
}

/* Slow instructions, and too many */

KERNEL remainders(void)
{
    uint32_t by = divisor;
    TIMES(50)
        EACH(i, SMALL)
            kept[i] = noise[i] % by;
}

KERNEL remainders_fixed(void)
{
    TIMES(50)
        EACH(i, SMALL)
            kept[i] = noise[i] % 1000;
}

KERNEL quotients(void)
{
    float by = (float)divisor;
    TIMES(200)
        EACH(i, SMALL / 8)
            ((__m256 *)ys)[i] = ((__m256 *)xs)[i] / by;
}

KERNEL quotients_fixed(void)
{
    float by = 1 / (float)divisor;
    TIMES(200)
        EACH(i, SMALL / 8)
            ((__m256 *)ys)[i] = ((__m256 *)xs)[i] * by;
}

static long counter;

KERNEL atomics(void)
{
    TIMES(50)
        EACH(i, SMALL)
            __sync_fetch_and_add(&counter, noise[i]);
}

KERNEL atomics_fixed(void)
{
    TIMES(50) {
        long local = 0;
        EACH(i, SMALL)
            local += noise[i];
        __sync_fetch_and_add(&counter, local);
    }
}

KERNEL scalar(void)
{
    TIMES(200)
        EACH(i, SMALL)
            ys[i] = 3 * xs[i] + 1;
}
KERNEL narrow(void)
{
    TIMES(200)
        EACH(i, SMALL / 4)
            ((__m128 *)ys)[i] = 3 * ((__m128 *)xs)[i] + 1;
}
KERNEL vectors(void)
{
    TIMES(200)
        EACH(i, SMALL / 8)
            ((__m256 *)ys)[i] = 3 * ((__m256 *)xs)[i] + 1;
}

/* Calls */

static __attribute__((noipa)) uint32_t scrambled(uint32_t x)
{
    return x * 3 + 1;
}

KERNEL calls(void)
{
    TIMES(100)
        EACH(i, SMALL)
            kept[i] = scrambled(noise[i]);
}
KERNEL calls_fixed(void)
{
    TIMES(100)
        EACH(i, SMALL)
            kept[i] = noise[i] * 3 + 1;
}

static char text[8000];

KERNEL lengths(void)
{
    for (size_t i = 0; i < strlen(text); i++)
        text[i] ^= 1;
}

KERNEL lengths_fixed(void)
{
    for (size_t i = 0, length = strlen(text); i < length; i++)
        text[i] ^= 1;
}

static int sink;

KERNEL writes(void)
{
    EACH(i, 2000)
        KEEP(write(sink, text + 4 * i, 4));
}
KERNEL writes_fixed(void)
{
    KEEP(write(sink, text, 8000));
}

static inline void touch(char *memory)
{
    EACH(i, 256)
        memory[i * PAGE] = 1;
}

KERNEL fresh_pages(void)
{
    TIMES(8) {
        char *memory = mmap(NULL, 256 * PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        touch(memory);
        munmap(memory, 256 * PAGE);
    }
}

KERNEL fresh_pages_fixed(void)
{
    TIMES(8)
        touch((char *)table);
}

/* Tuned */

#define UNROLLED _Pragma("GCC unroll 16")

KERNEL gemm(void)
{
    __m256 sums[12] = {0};
    TIMES(200)
        EACH(k, 128) {
            UNROLLED EACH(i, 12) sums[i] += ((__m256 *)xs)[2 * k + i % 2] * ys[6 * k + i / 2];
        }
    UNROLLED EACH(i, 12) KEEP_VECTOR(sums[i]);
}

KERNEL dot(void)
{
    __m256 sums[8] = {0};
    TIMES(500)
        for (long i = 0; i < SMALL / 8; i += 8) {
            UNROLLED EACH(j, 8) sums[j] += ((__m256 *)xs)[i + j] * ((__m256 *)ys)[i + j];
        }
    UNROLLED EACH(i, 8) KEEP_VECTOR(sums[i]);
}

KERNEL saxpy(void)
{
    TIMES(500)
        for (long i = 0; i < SMALL / 8; i += 4) {
            UNROLLED EACH(j, 4)((__m256 *)ys)[i + j] += 3 * ((__m256 *)xs)[i + j];
        }
}

KERNEL stream(void)
{
    __m256i sums[4] = {0};
    for (long i = 0; i < TABLE / 8; i += 4) {
        UNROLLED EACH(j, 4) sums[j] += _mm256_loadu_si256((__m256i *)table + i + j);
    }
    KEEP_VECTOR(sums[0] + sums[1] + sums[2] + sums[3]);
}

KERNEL count_bytes(void)
{
    __m256i counts[4] = {0}, wanted = _mm256_set1_epi8('\n');
    TIMES(500)
        for (long i = 0; i < SMALL / 8; i += 4) {
            UNROLLED EACH(j, 4) counts[j] =
                _mm256_sub_epi8(counts[j], _mm256_cmpeq_epi8(((__m256i *)xs)[i + j], wanted));
        }
    UNROLLED EACH(i, 4) KEEP_VECTOR(counts[i]);
}

static void make_matrices(void)
{
    memset(square, 0, sizeof square);
    memset(padded, 0, sizeof padded);
}

static void make_bodies(void)
{
    memset(speeds, 0, sizeof speeds);
}

static const struct kernel {
    const char *name, *advice;
    void (*slow)(void), (*fixed)(void), (*set_up)(void);
} kernels[] = {
    {"conflicts", "conflicts", conflicts, conflicts_fixed, make_matrices},
    {"columns", "interchange", columns, columns_fixed, NULL},
    {"structs", "layout", structs, structs_fixed, make_bodies},
    {"list", "pointer_chain", list, list_fixed, make_lists},
    {"pages", "huge_pages", list, list_fixed, make_pages},
    {"gather", "locality", gather, gather_fixed, make_keys},
    {"passes", "tile", passes, passes_fixed, NULL},
    {"misaligned", "alignment", misaligned, misaligned_fixed, NULL},
    {"forwarding", "forwarding", forwarding, forwarding_fixed, NULL},
    {"sum", "accumulators", sum, sum_fixed, NULL},
    {"through_memory", "memory_chain", through_memory, sum, NULL},
    {"hash", "chain", hash, hash_fixed, NULL},
    {"filter", "branch", filter, filter_fixed, NULL},
    {"dispatch", "branch", dispatch, dispatch_fixed, NULL},
    {"remainders", "divide", remainders, remainders_fixed, NULL},
    {"quotients", "divide", quotients, quotients_fixed, NULL},
    {"atomics", "lock", atomics, atomics_fixed, NULL},
    {"scalar", "vectorise", scalar, vectors, NULL},
    {"narrow", "vectorise", narrow, vectors, NULL},
    {"calls", "inline", calls, calls_fixed, NULL},
    {"lengths", "fewer_calls", lengths, lengths_fixed, NULL},
    {"writes", "system_calls", writes, writes_fixed, NULL},
    {"fresh_pages", "page_faults", fresh_pages, fresh_pages_fixed, NULL},
    {"gemm", "none", gemm, gemm, NULL},
    {"dot", "none", dot, dot, NULL},
    {"saxpy", "none", saxpy, saxpy, NULL},
    {"stream", "none", stream, stream, make_keys},
    {"count_bytes", "none", count_bytes, count_bytes, NULL},
};

static double least_nanoseconds(void (*run)(void), long times)
{
    double least = 1e18;
    EACH(i, times) {
        struct timespec start, end;
        clock_gettime(CLOCK_MONOTONIC, &start);
        run();
        clock_gettime(CLOCK_MONOTONIC, &end);
        double time = 1e9 * (double)(end.tv_sec - start.tv_sec) + (double)(end.tv_nsec - start.tv_nsec);
        least = time < least ? time : least;
    }
    return least;
}

enum { CLOCK_CYCLES = 300000 };

KERNEL clock_cycles(void)
{
    uint64_t x = 3;
    EACH(i, CLOCK_CYCLES / 6)
        __asm__ volatile("imul %0, %0; imul %0, %0" : "+r"(x));
}

static void run(const struct kernel *kernel, long times)
{
    EACH(i, 1 << 16) {
        noise[i] = next_random();
        sorted_noise[i] = i << 16;
    }
    EACH(i, SMALL)
        xs[i] = ys[i] = 1;
    memset(text, 'b', sizeof text - 1);
    sink = open("/dev/null", O_WRONLY);
    if (kernel->set_up)
        kernel->set_up();
    kernel->slow();
    if (times) {
        double slow = least_nanoseconds(kernel->slow, times), fixed = least_nanoseconds(kernel->fixed, times);
        double rate = CLOCK_CYCLES / least_nanoseconds(clock_cycles, times);
        printf("%s,%.0f,%.0f\n", kernel->name, slow * rate, fixed * rate);
        return;
    }
    CYCLOMETER_BEGIN("kernel");
    kernel->slow();
    CYCLOMETER_END("kernel");
}

int main(int argc, char **argv)
{
    for (const struct kernel *kernel = kernels; kernel < kernels + sizeof kernels / sizeof *kernels; kernel++)
        if (argc == 1)
            printf("%s %s\n", kernel->name, kernel->advice);
        else if (strcmp(argv[1], kernel->name) == 0)
            run(kernel, argc > 2 ? strtol(argv[2], NULL, 10) : 0);
    return 0;
}
