/* Dependence chains, busy ports, divides, and scalar and vector floating point. */
#include <immintrin.h>
#include <math.h>

#include "workload.h"

enum { COUNT = 1024, BODIES = 64 };

static double *xs, *ys;
static uint32_t *words;

static void prepare(size_t size)
{
    (void)size;
    xs = random_doubles(4 * COUNT);
    ys = random_doubles(4 * COUNT) + COUNT / 4;
    words = random_words(4 * COUNT);
}

static uint64_t sum_one_chain(size_t rounds)
{
    double sum = 0;
    for (size_t round = 0; round < rounds; round++)
        for (size_t i = 0; i < COUNT; i++) {
            sum += xs[i];
            HIDE_FLOAT(sum);
        }
    return sum;
}

static uint64_t sum_four_chains(size_t rounds)
{
    double a = 0, b = 0, c = 0, d = 0;
    for (size_t round = 0; round < rounds; round++)
        for (size_t i = 0; i < COUNT; i += 4) {
            a += xs[i];
            b += xs[i + 1];
            c += xs[i + 2];
            d += xs[i + 3];
            __asm__("" : "+x"(a), "+x"(b), "+x"(c), "+x"(d));
        }
    return a + b + c + d;
}

static inline uint64_t sum_quotients(size_t rounds, uint32_t divisor)
{
    uint64_t sum = 0;
    for (size_t round = 0; round < rounds; round++)
        for (size_t i = 0; i < COUNT; i++) {
            sum += words[i] / divisor;
            HIDE(sum);
        }
    return sum;
}

static uint64_t divide(size_t rounds)
{
    uint32_t divisor = 1000;
    HIDE(divisor);
    return sum_quotients(rounds, divisor);
}

static uint64_t divide_by_reciprocal(size_t rounds)
{
    return sum_quotients(rounds, 1000);
}

static uint64_t modular_power(size_t steps)
{
    uint64_t value = 3, modulus = 4294967291;
    HIDE(modulus);
    for (size_t i = 0; i < steps; i++)
        value = (value * value + 1) % modulus;
    return value;
}

static uint64_t euclid(size_t pairs)
{
    uint64_t sum = 0;
    for (size_t i = 0; i < pairs; i++) {
        uint32_t a = next_random(), b = next_random();
        while (b) {
            uint32_t rest = a % b;
            a = b;
            b = rest;
        }
        sum += a;
    }
    return sum;
}

static uint64_t xorshift(size_t steps)
{
    uint64_t state = 88172645463325252;
    for (size_t i = 0; i < steps; i++) {
        state ^= state << 13;
        state ^= state >> 7;
        state ^= state << 17;
    }
    return state;
}

static uint64_t multiply_hash(size_t rounds)
{
    uint64_t sum = 0;
    for (size_t round = 0; round < rounds; round++)
        for (size_t i = 0; i < COUNT; i++) {
            uint64_t hash = words[i] + round;
            hash = (hash ^ hash >> 30) * 0xbf58476d1ce4e5b9;
            hash = (hash ^ hash >> 27) * 0x94d049bb133111eb;
            sum += hash ^ hash >> 31;
        }
    return sum;
}

static inline void mix(uint32_t *a, uint32_t *b, uint32_t *d, int turn)
{
    *a += *b;
    *d ^= *a;
    *d = *d << turn | *d >> (32 - turn);
}

static inline void quarter_round(uint32_t *x, int a, int b, int c, int d)
{
    mix(x + a, x + b, x + d, 16);
    mix(x + c, x + d, x + b, 12);
    mix(x + a, x + b, x + d, 8);
    mix(x + c, x + d, x + b, 7);
}

static uint64_t chacha(size_t rounds)
{
    for (size_t round = 0; round < rounds; round++) {
#pragma GCC unroll 4
        for (int i = 0; i < 4; i++)
            quarter_round(words, i, 4 + i, 8 + i, 12 + i);
#pragma GCC unroll 4
        for (int i = 0; i < 4; i++)
            quarter_round(words, i, 4 + (i + 1) % 4, 8 + (i + 2) % 4, 12 + (i + 3) % 4);
    }
    return words[0];
}

static uint64_t long_multiply(size_t rounds)
{
    uint64_t *digits = (uint64_t *)words, *product = digits + COUNT;
    for (size_t round = 0; round < rounds; round++)
        for (size_t i = 0; i < 24; i++) {
            unsigned __int128 carry = 0;
            for (size_t j = 0; j < 24; j++) {
                carry += (unsigned __int128)digits[i] * digits[32 + j] + product[i + j];
                product[i + j] = carry;
                carry >>= 64;
            }
        }
    return product[0];
}

static AVX2 uint64_t count_bits(size_t rounds)
{
    uint64_t sum = 0;
    for (size_t round = 0; round < rounds; round++)
        for (size_t i = 0; i < COUNT; i++)
            sum += __builtin_popcount(words[i] ^ round) + __builtin_ctz(words[i] | 256);
    return sum;
}

static uint64_t polynomial(size_t rounds)
{
    for (size_t round = 0; round < rounds; round++)
        for (size_t i = 0; i < COUNT; i++) {
            double x = xs[i];
            HIDE_FLOAT(x);
            ys[i] = ((((((0.3 * x + 0.1) * x - 0.7) * x + 0.2) * x - 1.5) * x + 0.9) * x - 0.4) * x + 1.1;
        }
    return ys[0];
}

static uint64_t gravity(size_t rounds)
{
    for (size_t round = 0; round < rounds; round++)
        for (size_t i = 0; i < BODIES; i++)
            for (size_t j = 0; j < BODIES; j++) {
                const double *a = &xs[4 * i], *b = &xs[4 * j];
                double dx = a[0] - b[0], dy = a[1] - b[1], dz = a[2] - b[2];
                double square = dx * dx + dy * dy + dz * dz + 0.01;
                double pull = b[3] / (square * sqrt(square));
                ys[4 * i] -= dx * pull;
                ys[4 * i + 1] -= dy * pull;
                ys[4 * i + 2] -= dz * pull;
            }
    return ys[0] > 0;
}

static uint64_t mandelbrot(size_t side)
{
    uint64_t total = 0;
    for (size_t row = 0; row < side; row++)
        for (size_t column = 0; column < side; column++) {
            double real = 2.5 * column / side - 2, imaginary = 2.5 * row / side - 1.25, x = 0, y = 0;
            for (int step = 0; step < 60 && x * x + y * y < 4; step++, total++) {
                double next = x * x - y * y + real;
                y = 2 * x * y + imaginary;
                x = next;
            }
        }
    return total;
}

static AVX2 uint64_t vector_axpy(size_t rounds)
{
    for (size_t round = 0; round < rounds; round++)
        for (size_t i = 0; i < COUNT; i += 4)
            _mm256_store_pd(
                ys + i, _mm256_fmadd_pd(_mm256_set1_pd(0.5), _mm256_load_pd(xs + i), _mm256_load_pd(ys + i)));
    return ys[0];
}

static AVX2 uint64_t vector_dot(size_t rounds)
{
    __m256d even = {0}, odd = {0};
    for (size_t round = 0; round < rounds; round++)
        for (size_t i = 0; i < COUNT; i += 8) {
            even = _mm256_fmadd_pd(_mm256_load_pd(xs + i), _mm256_load_pd(ys + i), even);
            odd = _mm256_fmadd_pd(_mm256_load_pd(xs + i + 4), _mm256_load_pd(ys + i + 4), odd);
        }
    __m256d sum = even + odd;
    HIDE_FLOAT(sum);
    return sum[0];
}

static AVX2 uint64_t vector_shuffle(size_t rounds)
{
    const __m256i *bytes = (const __m256i *)words;
    __m256i table = bytes[0], low = _mm256_set1_epi8(15), sum = {0};
    for (size_t round = 0; round < rounds; round++)
        for (size_t i = 0; i < COUNT / 2; i++) {
            __m256i first = _mm256_shuffle_epi8(table, bytes[i] & low);
            __m256i second = _mm256_shuffle_epi8(table, _mm256_srli_epi16(bytes[i], 4) & low);
            sum += _mm256_sad_epu8(first, second);
        }
    return sum[0];
}

const struct workload arithmetic_workloads[] = {
    {"sum_one_chain", TUNING, prepare, sum_one_chain, 300, NULL},
    {"sum_four_chains", TUNING, prepare, sum_four_chains, 300, "sum_one_chain"},
    {"divide", TUNING, prepare, divide, 200, NULL},
    {"divide_by_reciprocal", TUNING, prepare, divide_by_reciprocal, 200, "divide"},
    {"modular_power", TUNING, NULL, modular_power, 100000, NULL},
    {"euclid", HELD_OUT, NULL, euclid, 8000, NULL},
    {"xorshift", TUNING, NULL, xorshift, 150000, NULL},
    {"multiply_hash", TUNING, prepare, multiply_hash, 120, NULL},
    {"chacha", HELD_OUT, prepare, chacha, 16000, NULL},
    {"long_multiply", HELD_OUT, prepare, long_multiply, 250, NULL},
    {"count_bits", TUNING, prepare, count_bits, 150, NULL},
    {"polynomial", TUNING, prepare, polynomial, 100, NULL},
    {"gravity", HELD_OUT, prepare, gravity, 14, NULL},
    {"mandelbrot", TUNING, NULL, mandelbrot, 90, NULL},
    {"vector_axpy", TUNING, prepare, vector_axpy, 1500, NULL},
    {"vector_dot", HELD_OUT, prepare, vector_dot, 2000, NULL},
    {"vector_shuffle", TUNING, prepare, vector_shuffle, 350, NULL},
    {0},
};
