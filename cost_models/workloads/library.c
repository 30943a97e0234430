/* Real code, from the C library and zlib. */
#include <err.h>
#include <math.h>
#include <regex.h>
#include <search.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <zlib.h>

#include "workload.h"

enum { LIVE_BLOCKS = 1024, NUMBER_ROOM = 32 };

static uint32_t *words;
static double *numbers;
static char *text;
static void *scratch;
static uLongf packed_size;
static regex_t pattern;

static void prepare_numbers(size_t count)
{
    words = random_words(count);
    numbers = random_doubles(count);
    scratch = reserve(count * NUMBER_ROOM);
}

static void prepare_text(size_t bytes)
{
    text = random_text(bytes);
    scratch = reserve(2 * bytes);
}

static int compare_words(const void *a, const void *b)
{
    uint32_t left = *(const uint32_t *)a, right = *(const uint32_t *)b;
    return (left > right) - (left < right);
}

static uint64_t sort(size_t count)
{
    qsort(memcpy(scratch, words, count * sizeof *words), count, sizeof *words, compare_words);
    return 0;
}

static void leave_alone(void *key)
{
    (void)key;
}

static uint64_t build_tree(size_t count)
{
    void *root = NULL;
    for (size_t i = 0; i < count; i++)
        tsearch(&words[i], &root, compare_words);
    tdestroy(root, leave_alone);
    return 0;
}

static uint64_t allocate(size_t count)
{
    static void *blocks[LIVE_BLOCKS];
    for (size_t i = 0; i < count; i++) {
        void **block = &blocks[next_random() % LIVE_BLOCKS];
        free(*block);
        *block = malloc(16 + next_random() % 400);
    }
    return 0;
}

static uint64_t print_integers(size_t count)
{
    uint64_t length = 0;
    for (size_t i = 0; i < count; i++)
        length +=
            snprintf(scratch, count, "%zu: %s=%u", i, i % 3 ? "key" : "other", words[i] >> words[i] % 32);
    return length;
}

static uint64_t print_doubles(size_t count)
{
    for (size_t i = 0; i < count; i++)
        snprintf((char *)scratch + i * NUMBER_ROOM, NUMBER_ROOM, "%.10g", numbers[i] * 1000);
    return 0;
}

static void prepare_printed(size_t count)
{
    prepare_numbers(count);
    print_doubles(count);
}

static uint64_t parse_doubles(size_t count)
{
    double sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += strtod((char *)scratch + i * NUMBER_ROOM, NULL);
    return sum;
}

static uint64_t sines(size_t count)
{
    double sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += sin(numbers[i] * 10);
    return fabs(sum);
}

static uint64_t powers(size_t count)
{
    double sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += exp(numbers[i]) - log(numbers[i]) + pow(numbers[i], 1.7);
    return sum;
}

static uint64_t scan_strings(size_t bytes)
{
    uint64_t found = 0;
    for (const char *at = text; (at = memchr(at, ' ', text + bytes - at)); at++)
        found += strncmp(at, text, 8) < 0;
    return found + strlen(text);
}

static uint64_t copy_pieces(size_t bytes)
{
    for (size_t i = 0; i < 30000; i++) {
        uint32_t choice = next_random();
        memcpy((char *)scratch + choice % (bytes / 2), text + i % (bytes / 2), choice >> (22 + choice % 7));
    }
    return 0;
}

static void prepare_pattern(size_t bytes)
{
    prepare_text(bytes);
    if (regcomp(&pattern, "(th|s[aeiou])[a-z]*[,.]|[0-9]{4}", REG_EXTENDED | REG_NEWLINE) != 0)
        errx(1, "regcomp failed");
}

static uint64_t match(size_t bytes)
{
    uint64_t count = 0;
    regmatch_t found = {.rm_eo = bytes};
    for (; regexec(&pattern, text, 1, &found, REG_STARTEND) == 0; count++)
        found = (regmatch_t){.rm_so = found.rm_eo, .rm_eo = bytes};
    return count;
}

static uint64_t pack(size_t bytes)
{
    packed_size = 2 * bytes;
    if (compress(scratch, &packed_size, (Bytef *)text, bytes) != Z_OK)
        errx(1, "compress failed");
    return packed_size;
}

static void prepare_packed(size_t bytes)
{
    prepare_text(bytes);
    pack(bytes);
}

static uint64_t unpack(size_t bytes)
{
    uLongf size = bytes;
    if (uncompress((Bytef *)text, &size, scratch, packed_size) != Z_OK)
        errx(1, "uncompress failed");
    return size;
}

static uint64_t checksum(size_t bytes)
{
    return crc32(0, (Bytef *)text, bytes) + adler32(1, (Bytef *)text, bytes);
}

const struct workload library_workloads[] = {
    {"qsort", TUNING, prepare_numbers, sort, 8000, NULL},
    {"tsearch", HELD_OUT, prepare_numbers, build_tree, 4000, NULL},
    {"malloc", TUNING, NULL, allocate, 20000, NULL},
    {"printf_integers", TUNING, prepare_numbers, print_integers, 2500, NULL},
    {"printf_doubles", HELD_OUT, prepare_numbers, print_doubles, 1000, NULL},
    {"strtod", TUNING, prepare_printed, parse_doubles, 2000, NULL},
    {"sin", TUNING, prepare_numbers, sines, 25000, NULL},
    {"exp_log_pow", HELD_OUT, prepare_numbers, powers, 10000, NULL},
    {"string_search", HELD_OUT, prepare_text, scan_strings, 256 * KIB, NULL},
    {"memcpy", TUNING, prepare_text, copy_pieces, 16 * KIB, NULL},
    {"regexec", HELD_OUT, prepare_pattern, match, 24 * KIB, NULL},
    {"deflate", TUNING, prepare_text, pack, 32 * KIB, NULL},
    {"inflate", HELD_OUT, prepare_packed, unpack, 160 * KIB, NULL},
    {"crc32_adler32", HELD_OUT, prepare_text, checksum, 256 * KIB, NULL},
    {0},
};
