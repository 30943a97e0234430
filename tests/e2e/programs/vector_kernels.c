/* Loops that compilers vectorise in different ways. It prints a digest of every bit of each result. */
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

#define KERNEL __attribute__((noinline)) static
enum { SIDE = 37, COUNT = 1003 }; /* odd, so that every loop has a remainder */

static float a[SIDE][SIDE], b[SIDE][SIDE], product[SIDE][SIDE];
static double values[COUNT], results[COUNT];
static int indices[COUNT];
static uint64_t words[COUNT];
static char text[COUNT];

static void show(const char *name, const void *result, size_t size)
{
    uint64_t digest = 0xcbf29ce484222325;
    for (size_t i = 0; i < size; i++)
        digest = (digest ^ ((const uint8_t *)result)[i]) * 0x100000001b3;
    printf("%s %016llx\n", name, (unsigned long long)digest);
}

KERNEL void multiply(void)
{
    for (int i = 0; i < SIDE; i++)
        for (int k = 0; k < SIDE; k++)
            for (int j = 0; j < SIDE; j++)
                product[i][j] += a[i][k] * b[k][j];
}

KERNEL void gather(void)
{
    for (int i = 0; i < COUNT; i++)
        results[i] = values[indices[i]] / 3 + sqrt(values[i]);
}

KERNEL void masked(void)
{
    for (int i = 0; i < COUNT; i++)
        if (indices[i] % 3 == 0)
            results[i] = values[i];
}

KERNEL void scatter(void)
{
    for (int i = 0; i < COUNT; i++)
        results[indices[i]] = values[i];
}

KERNEL size_t search(void)
{
    size_t found = strlen(text) + strspn(text, "abcd") + strcspn(text, "xyh");
    for (const char *at = text; (at = strstr(at, "ab")); at++)
        found += at - text;
    for (int i = 0; i < COUNT; i++)
        found += text[i] == 'e';
    return found;
}

KERNEL size_t count_bits(void)
{
    size_t bits = 0;
    for (int i = 0; i < COUNT; i++)
        bits += __builtin_popcountll(words[i]) + __builtin_clzll(words[i] | 1);
    return bits;
}

/* The loops from here on are what AVX-512 has instructions of its own for. */
KERNEL int dot(void)
{
    int sum = 0;
    for (int i = 0; i < COUNT; i++)
        sum += ((const uint8_t *)words)[i] * (signed char)text[i];
    return sum;
}

KERNEL void mix(void)
{
    for (int i = 0; i < COUNT; i++) {
        uint64_t word = words[i] * 0x9e3779b97f4a7c15, other = (int64_t)words[i] >> (indices[i] & 63);
        words[i] = ((word << 23 | word >> 41) ^ (other & ~word)) + (word < other ? word : other);
    }
}

KERNEL void convert(void)
{
    for (int i = 0; i < COUNT; i++) {
        results[i] = (double)words[i] + floor(values[i]) + (float)(unsigned)indices[i];
        words[i] ^= (uint64_t)values[i];
    }
}

KERNEL void narrow(void)
{
    for (int i = 0; i < COUNT; i++)
        text[i] = (char)(text[i] > 'c' ? words[i] >> 9 : (uint64_t)indices[COUNT - 1 - i]);
}

KERNEL void interleave(void)
{
    uint8_t *pixels = (uint8_t *)words;
    for (int i = 0; i < COUNT; i++) {
        pixels[3 * i] += text[i];
        pixels[3 * i + 1] ^= pixels[3 * i + 2] >> 1;
        pixels[3 * i + 2] = text[i];
    }
}

int main(void)
{
    uint64_t seed = 1;
    for (int i = 0; i < SIDE * SIDE; i++) {
        seed = seed * 6364136223846793005 + 1442695040888963407;
        a[i / SIDE][i % SIDE] = (float)(seed >> 40) / 7;
        b[i / SIDE][i % SIDE] = 1 / (float)(1 + (seed >> 54));
        words[i % COUNT] = seed;
        values[i % COUNT] = (double)(seed >> 20) / 11;
        indices[i % COUNT] = (int)((seed >> 33) % COUNT);
        text[i % (COUNT - 1)] = (char)('a' + (seed >> 61));
    }

    multiply();
    show("multiply", product, sizeof product);
    gather();
    show("gather", results, sizeof results);
    masked();
    show("masked", results, sizeof results);
    scatter();
    show("scatter", results, sizeof results);
    printf("search %zu\nbits %zu\n", search(), count_bits());
    printf("dot %d\n", dot());
    mix();
    convert();
    show("convert", results, sizeof results);
    narrow();
    interleave();
    show("interleave", words, sizeof words);
    printf("long double %.21Lg\n", sqrtl(values[0]) / 7);
}
