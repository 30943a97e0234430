/* Ways to lay out and walk the same data: padding, tiling, order, structures, prefetching and reuse. */
#include <immintrin.h>
#include <string.h>
#include <sys/mman.h>

#include "workload.h"

enum { SIDE = 256, ROWS = 8, LARGE_SIDE = 512, TILE = 16, BODIES = 50000, LOOKUPS = 10000 };

static double *a, *b, *c;
static uint32_t *indices;

/* Matrices. The size is the distance between rows. */

static void prepare_matrices(size_t pitch)
{
    size_t bytes = pitch * LARGE_SIDE * sizeof(double);
    a = reserve(bytes);
    b = reserve(bytes);
    c = reserve(bytes);
}

static uint64_t multiply_by_columns(size_t pitch)
{
    for (size_t i = 0; i < ROWS / 2; i++)
        for (size_t j = 0; j < SIDE; j++) {
            double sums[4] = {0};
            for (size_t k = 0; k < SIDE; k += 4)
#pragma GCC unroll 4
                for (size_t part = 0; part < 4; part++) {
                    sums[part] += a[i * pitch + k + part] * b[(k + part) * pitch + j];
                    HIDE_FLOAT(sums[part]);
                }
            c[i * pitch + j] = sums[0] + sums[1] + sums[2] + sums[3];
        }
    return 0;
}

static inline AVX2 void multiply_tile(size_t pitch, size_t first_k, size_t depth, size_t first_j,
                                      size_t width)
{
    for (size_t i = 0; i < ROWS; i++)
        for (size_t k = first_k; k < first_k + depth; k++) {
            __m256d factor = _mm256_set1_pd(a[i * pitch + k]);
            double *sums = &c[i * pitch + first_j], *row = &b[k * pitch + first_j];
            for (size_t j = 0; j < width; j += 4)
                _mm256_store_pd(sums + j,
                                _mm256_fmadd_pd(factor, _mm256_load_pd(row + j), _mm256_load_pd(sums + j)));
        }
}

static AVX2 uint64_t multiply_by_rows(size_t pitch)
{
    multiply_tile(pitch, 0, SIDE, 0, SIDE);
    return 0;
}

static AVX2 uint64_t multiply_by_tiles(size_t pitch)
{
    for (size_t k = 0; k < SIDE; k += 32)
        for (size_t j = 0; j < SIDE; j += 64)
            multiply_tile(pitch, k, 32, j, 64);
    return 0;
}

static uint64_t transpose_by_tiles(size_t pitch)
{
    for (size_t top = 0; top < LARGE_SIDE; top += TILE)
        for (size_t left = 0; left < LARGE_SIDE; left += TILE)
            for (size_t row = top; row < top + TILE; row++)
                for (size_t column = left; column < left + TILE; column++)
                    b[column * pitch + row] = a[row * pitch + column];
    return 0;
}

#define BLUR(name, outer, inner)                                                                 \
    static uint64_t name(size_t pitch)                                                           \
    {                                                                                            \
        const float *from = (float *)a;                                                          \
        for (size_t outer = 1; (outer) < 400; (outer)++)                                         \
            for (size_t inner = 1; (inner) < 400; (inner)++) {                                   \
                size_t at = y * pitch + x;                                                       \
                ((float *)b)[at + 80] = (from[at - pitch] + from[at] + from[at + pitch]) * 0.3F; \
            }                                                                                    \
        return 0;                                                                                \
    }

BLUR(blur_by_rows, y, x)
BLUR(blur_by_columns, x, y)

static uint64_t sum_columns(size_t pitch)
{
    uint64_t sum = 0;
    for (size_t column = 0; column < 384; column++)
        for (size_t row = 0; row < 384; row++)
            sum += ((uint32_t *)a)[row * pitch + column];
    return sum;
}

/* Structures. The size is that of one, in doubles. */

static void prepare_bodies(size_t size)
{
    a = reserve(BODIES * size * sizeof *a);
    b = reserve(BODIES * sizeof *b);
    indices = random_words(BODIES);
}

static uint64_t move_structures(size_t size)
{
    for (double *body = a; body < a + BODIES * size; body += size)
        body[0] += body[size / 2] * 0.1;
    return 0;
}

static uint64_t move_arrays(size_t unused)
{
    (void)unused;
    for (size_t i = 0; i < BODIES; i++)
        a[i] += b[i] * 0.1;
    return 0;
}

static uint64_t look_up_records(size_t size)
{
    double sum = 0;
    for (size_t i = 0; i < BODIES; i++) {
        const double *record = &a[indices[i] % BODIES * size];
        sum += record[0] * record[size - 1];
    }
    return sum;
}

static void prepare_list(size_t size)
{
    prepare_bodies(size);
    for (size_t i = 0; i < BODIES; i++)
        ((void **)a)[i * size] = i + 1 < BODIES ? &a[(i + 1) * size] : NULL;
}

static uint64_t sum_list(size_t sum)
{
    for (void **node = (void **)a; node; node = node[0])
        sum += (uintptr_t)node[1];
    return sum;
}

static uint64_t sum_array(size_t size)
{
    uint64_t sum = 0;
    for (size_t i = 0; i < BODIES; i++)
        sum += ((uint64_t *)a)[i * size + 1];
    return sum;
}

/* Prefetching. The size is the distance. */

static void prepare_table(size_t unused)
{
    (void)unused;
    a = reserve(256 * MIB);
    indices = random_words(LOOKUPS + 256);
}

static uint64_t hash_lookups(size_t distance)
{
    enum { MASK = 256 * MIB / sizeof(uint64_t) - 1 };
    const uint64_t *table = (uint64_t *)a;
    uint64_t sum = 0;
    uint32_t salt = next_random();
    for (size_t i = 0; i < LOOKUPS; i++) {
        if (distance)
            __builtin_prefetch(&table[(indices[i + distance] ^ salt) & MASK]);
        uint64_t x = table[(indices[i] ^ salt) & MASK];
        for (int round = 0; round < 12; round++)
            x = (x ^ x >> 29) * 0x9e3779b97f4a7c15;
        sum += x;
    }
    return sum;
}

/* Reuse. The size is that of the buffer. */

static void prepare_buffer(size_t bytes)
{
    a = reserve(bytes);
}

static uint64_t fill_fresh(size_t bytes)
{
    void *buffer = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    madvise(buffer, bytes, MADV_NOHUGEPAGE);
    return munmap(memset(buffer, 1, bytes), bytes);
}

static uint64_t fill_reused(size_t bytes)
{
    return (uintptr_t)memset(a, 1, bytes);
}

static uint64_t sieve_in_segments(size_t segment)
{
    static const uint8_t primes[] = {3,  5,  7,  11, 13, 17, 19, 23, 29, 31,
                                     37, 41, 43, 47, 53, 59, 61, 67, 71, 73};
    for (size_t first = 0; first < 256 * KIB; first += segment)
        for (size_t i = 0; i < sizeof primes; i++)
            for (size_t at = first + primes[i] - 1 - first % primes[i]; at < first + segment; at += primes[i])
                ((uint8_t *)a)[at] = 1;
    return 0;
}

static void prepare_sieve(size_t unused)
{
    (void)unused;
    prepare_buffer(256 * KIB);
}

const struct workload data_variants[] = {
    {"columns_256", TUNING, prepare_matrices, multiply_by_columns, 256, NULL},
    {"columns_264", TUNING, prepare_matrices, multiply_by_columns, 264, "columns_256"},
    {"rows_256", TUNING, prepare_matrices, multiply_by_rows, 256, NULL},
    {"rows_264", TUNING, prepare_matrices, multiply_by_rows, 264, "rows_256"},
    {"tiles_256", TUNING, prepare_matrices, multiply_by_tiles, 256, "rows_256"},
    {"tiles_264", TUNING, prepare_matrices, multiply_by_tiles, 264, "tiles_256"},
    {"transpose_tiles_512", TUNING, prepare_matrices, transpose_by_tiles, 512, "transpose_512"},
    {"transpose_tiles_520", TUNING, prepare_matrices, transpose_by_tiles, 520, "transpose_tiles_512"},
    {"blur_rows_512", HELD_OUT, prepare_matrices, blur_by_rows, 512, NULL},
    {"blur_columns_512", HELD_OUT, prepare_matrices, blur_by_columns, 512, "blur_rows_512"},
    {"blur_columns_528", HELD_OUT, prepare_matrices, blur_by_columns, 528, "blur_columns_512"},
    {"sum_columns_1024", HELD_OUT, prepare_matrices, sum_columns, 1024, NULL},
    {"sum_columns_1040", HELD_OUT, prepare_matrices, sum_columns, 1040, "sum_columns_1024"},
    {"move_arrays", TUNING, prepare_bodies, move_arrays, 1, NULL},
    {"move_structures_32", TUNING, prepare_bodies, move_structures, 4, "move_arrays"},
    {"move_structures_128", TUNING, prepare_bodies, move_structures, 16, "move_arrays"},
    {"move_structures_72", HELD_OUT, prepare_bodies, move_structures, 9, "move_arrays"},
    {"records_16", HELD_OUT, prepare_bodies, look_up_records, 2, NULL},
    {"records_96", HELD_OUT, prepare_bodies, look_up_records, 12, "records_16"},
    {"sum_array", HELD_OUT, prepare_list, sum_array, 4, NULL},
    {"sum_list", HELD_OUT, prepare_list, sum_list, 4, "sum_array"},
    {"lookups", TUNING, prepare_table, hash_lookups, 0, NULL},
    {"lookups_prefetch_32", TUNING, prepare_table, hash_lookups, 32, "lookups"},
    {"lookups_prefetch_4", HELD_OUT, prepare_table, hash_lookups, 4, "lookups"},
    {"fill_reused", TUNING, prepare_buffer, fill_reused, 400 * KIB, NULL},
    {"fill_fresh", TUNING, NULL, fill_fresh, 400 * KIB, "fill_reused"},
    {"sieve_whole", HELD_OUT, prepare_sieve, sieve_in_segments, 256 * KIB, NULL},
    {"sieve_segments", HELD_OUT, prepare_sieve, sieve_in_segments, 16 * KIB, "sieve_whole"},
    {0},
};
