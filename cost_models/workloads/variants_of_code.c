/* Ways to write one computation, as a person tuning it would try them: unrolling, branches against tables,
 * and switches against calls. */
#include <string.h>

#include "workload.h"

enum { ITEMS = 4096, TEXT = 100000, OPERATIONS = 60000 };

static uint32_t *words;
static double *numbers;
static uint8_t *text, *output, table[256];

static void prepare_numbers(size_t unused)
{
    (void)unused;
    words = random_words(TEXT);
    numbers = random_doubles(2 * ITEMS);
    text = (uint8_t *)random_text(TEXT);
    output = (uint8_t *)reserve(2 * TEXT) + 2 * KIB;
}

/* Unrolling. The size is the number of copies, each with a sum of its own. */

#define UNROLLED(name, type, rounds, term, hide)                                            \
    static inline uint64_t name(size_t copies)                                              \
    {                                                                                       \
        type sums[4] = {0};                                                                 \
        for (int round = 0; round < (rounds); round++)                                      \
            for (size_t first = 0; first < ITEMS / 2; first += copies)                      \
                _Pragma("GCC unroll 4") for (size_t i = first, j = 0; j < copies; i++, j++) \
                {                                                                           \
                    sums[j] += (term);                                                      \
                    hide(sums[j]);                                                          \
                }                                                                           \
        return sums[0] + sums[1] + sums[2] + sums[3];                                       \
    }                                                                                       \
    static uint64_t name##_by(size_t copies)                                                \
    {                                                                                       \
        return copies == 1 ? name(1) : copies == 2 ? name(2) : name(4);                     \
    }

UNROLLED(add_words, uint64_t, 150, words[i], HIDE)
UNROLLED(dot, double, 80, numbers[i] * numbers[i + 72], HIDE_FLOAT)
UNROLLED(mix_words, uint32_t, 80, (words[i] ^ words[i] >> 7) * 31, HIDE)
UNROLLED(squares, double, 60, (numbers[i] - 0.5) * (numbers[i] - 0.5), HIDE_FLOAT)

/* Branches against tables */

static inline unsigned class_of(uint8_t letter)
{
    unsigned class = 0;
    if (letter == ' ' || letter == '\n')
        class = 1, HIDE_BRANCH();
    else if (letter >= '0' && letter <= '9')
        class = 2, HIDE_BRANCH();
    else if (letter == 'e' || letter == 'a' || letter == 'o')
        class = 3, HIDE_BRANCH();
    return class;
}

static void prepare_classes(size_t size)
{
    prepare_numbers(size);
    for (int letter = 0; letter < 256; letter++)
        table[letter] = class_of(letter);
}

static uint64_t classify_by_branches(size_t count)
{
    uint64_t hash = 0;
    for (size_t i = 0; i < count; i++)
        hash = hash * 3 + class_of(text[i]);
    return hash;
}

static uint64_t classify_by_table(size_t count)
{
    uint64_t hash = 0;
    for (size_t i = 0; i < count; i++)
        hash = hash * 3 + table[text[i]];
    return hash;
}

static uint64_t hex_by_branches(size_t count)
{
    for (size_t i = 0; i < count; i++) {
        unsigned digit = words[i] >> 9 & 15;
        if (digit > 9)
            digit += 'a' - '0' - 10, HIDE_BRANCH();
        output[i] = '0' + digit;
    }
    return 0;
}

static uint64_t hex_by_table(size_t count)
{
    for (size_t i = 0; i < count; i++)
        output[i] = "0123456789abcdef"[words[i] >> 9 & 15];
    return 0;
}

static inline uint32_t crc_of_byte(uint32_t crc)
{
    for (int bit = 0; bit < 8; bit++)
        crc = crc >> 1 ^ (0xedb88320 & -(crc & 1));
    return crc;
}

static uint64_t crc_by_bits(size_t count)
{
    uint32_t crc = 0;
    for (size_t i = 0; i < count; i++)
        crc = crc_of_byte(crc ^ text[i]);
    return crc;
}

static void prepare_crc(size_t size)
{
    prepare_numbers(size);
    for (uint32_t byte = 0; byte < 256; byte++)
        words[byte] = crc_of_byte(byte);
}

static uint64_t crc_by_table(size_t count)
{
    uint32_t crc = 0;
    for (size_t i = 0; i < count; i++)
        crc = crc >> 8 ^ words[(uint8_t)(crc ^ text[i])];
    return crc;
}

static uint64_t filter_by_branch(size_t count)
{
    size_t kept = 0;
    for (size_t i = 0; i < count; i++)
        if (words[i] % 16 < 3)
            output[kept++] = i;
    return kept;
}

static uint64_t filter_by_sum(size_t count)
{
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        output[kept] = i;
        kept += words[i] % 16 < 3;
    }
    return kept;
}

static void prepare_sorted(size_t size)
{
    prepare_numbers(size);
    for (size_t i = 0; i < ITEMS; i++)
        words[i] = i * (UINT32_MAX / ITEMS);
}

#define SEARCH(name, ...)                                      \
    static uint64_t name(size_t count)                         \
    {                                                          \
        uint64_t sum = 0;                                      \
        for (size_t i = ITEMS; i < ITEMS + count; i++) {       \
            size_t at = 0;                                     \
            for (size_t half = ITEMS / 2; half > 0; half /= 2) \
                __VA_ARGS__;                                   \
            sum += at;                                         \
        }                                                      \
        return sum;                                            \
    }

SEARCH(search_by_branch, if (words[at + half] <= words[i])(at += half, HIDE_BRANCH()))
SEARCH(search_by_mask, at += half & -(size_t)(words[at + half] <= words[i]))

/* Switches against calls. The size is the period of the sequence of operations. */

#define OPERATIONS_OF(X) \
    X(0, x + y) X(1, x ^ y >> 3) X(2, x * 5 + 1) X(3, x - (y & 255)) X(4, x >> 1 | y) X(5, ~x + 7 * y)

#define X(number, result)                                                  \
    static OUT_OF_LINE uint64_t operation_##number(uint64_t x, uint64_t y) \
    {                                                                      \
        (void)y;                                                           \
        return result;                                                     \
    }
OPERATIONS_OF(X)
#undef X

static void prepare_operations(size_t period)
{
    prepare_numbers(period);
    for (size_t i = 0; i < OPERATIONS; i++)
        text[i] = words[i % period] % 6;
}

static uint64_t dispatch_by_switch(size_t x)
{
    for (size_t y = 0; y < OPERATIONS; y++) {
        switch (text[y]) {
#define X(number, result) \
    case number:          \
        x = result;       \
        break;
            OPERATIONS_OF(X)
#undef X
        }
    }
    return x;
}

static uint64_t dispatch_by_call(size_t x)
{
#define X(number, result) operation_##number,
    static uint64_t (*const operations[])(uint64_t, uint64_t) = {OPERATIONS_OF(X)};
#undef X
    for (size_t y = 0; y < OPERATIONS; y++)
        x = operations[text[y]](x, y);
    return x;
}

/* Cheaper operations */

static uint64_t wrap_by_modulo(size_t size)
{
    size_t at = 0, sum = 0;
    HIDE(size);
    for (size_t i = 0; i < TEXT / 2; i++)
        sum += words[at = (at + 7) % size];
    return sum;
}

static uint64_t wrap_by_compare(size_t size)
{
    size_t at = 0, sum = 0;
    for (size_t i = 0; i < TEXT / 2; i++)
        sum += words[at = at + 7 >= size ? at + 7 - size : at + 7];
    return sum;
}

#define SCALE(name, scaled)                          \
    static uint64_t name(size_t rounds)              \
    {                                                \
        for (double by = 3; rounds-- > 0; by++)      \
            for (size_t i = 0; i < ITEMS / 4; i++) { \
                double x = scaled;                   \
                HIDE_FLOAT(x);                       \
                numbers[ITEMS + 200 + i] = x;        \
            }                                        \
        return 0;                                    \
    }

SCALE(scale_by_dividing, numbers[i] / by)
SCALE(scale_by_multiplying, numbers[i] * (1 / by))

static uint64_t lines_by_loop(size_t count)
{
    uint64_t lines = 0;
    for (size_t i = 0; i < count; i++)
        if (text[i] == '\n')
            lines++, HIDE_BRANCH();
    return lines;
}

static uint64_t lines_by_memchr(size_t count)
{
    uint64_t lines = 0;
    for (const uint8_t *at = text; (at = memchr(at, '\n', text + count - at)); at++)
        lines++;
    return lines;
}

static uint64_t count_in_tables(size_t tables)
{
    static uint32_t counts[4][256 + 16];
    for (size_t i = 0; i < TEXT; i += 4)
#pragma GCC unroll 4
        for (size_t j = 0; j < 4; j++)
            counts[j & (tables - 1)][text[i + j] >> 4]++;
    return counts[0][6];
}

const struct workload code_variants[] = {
    {"add_words_by_1", TUNING, prepare_numbers, add_words_by, 1, NULL},
    {"add_words_by_2", TUNING, prepare_numbers, add_words_by, 2, "add_words_by_1"},
    {"add_words_by_4", TUNING, prepare_numbers, add_words_by, 4, "add_words_by_1"},
    {"dot_by_1", TUNING, prepare_numbers, dot_by, 1, NULL},
    {"dot_by_2", TUNING, prepare_numbers, dot_by, 2, "dot_by_1"},
    {"dot_by_4", TUNING, prepare_numbers, dot_by, 4, "dot_by_1"},
    {"mix_words_by_1", HELD_OUT, prepare_numbers, mix_words_by, 1, NULL},
    {"mix_words_by_4", HELD_OUT, prepare_numbers, mix_words_by, 4, "mix_words_by_1"},
    {"squares_by_1", HELD_OUT, prepare_numbers, squares_by, 1, NULL},
    {"squares_by_2", HELD_OUT, prepare_numbers, squares_by, 2, "squares_by_1"},
    {"squares_by_4", HELD_OUT, prepare_numbers, squares_by, 4, "squares_by_1"},
    {"classify_by_branches", TUNING, prepare_classes, classify_by_branches, TEXT, NULL},
    {"classify_by_table", TUNING, prepare_classes, classify_by_table, TEXT, "classify_by_branches"},
    {"hex_by_branches", HELD_OUT, prepare_numbers, hex_by_branches, TEXT, NULL},
    {"hex_by_table", HELD_OUT, prepare_numbers, hex_by_table, TEXT, "hex_by_branches"},
    {"crc_by_bits", HELD_OUT, prepare_crc, crc_by_bits, TEXT / 5, NULL},
    {"crc_by_table", HELD_OUT, prepare_crc, crc_by_table, TEXT / 5, "crc_by_bits"},
    {"filter_by_branch", TUNING, prepare_numbers, filter_by_branch, TEXT, NULL},
    {"filter_by_sum", TUNING, prepare_numbers, filter_by_sum, TEXT, "filter_by_branch"},
    {"search_by_branch", HELD_OUT, prepare_sorted, search_by_branch, 10000, NULL},
    {"search_by_mask", HELD_OUT, prepare_sorted, search_by_mask, 10000, "search_by_branch"},
    {"switch_period_12", TUNING, prepare_operations, dispatch_by_switch, 12, NULL},
    {"call_period_12", TUNING, prepare_operations, dispatch_by_call, 12, "switch_period_12"},
    {"switch_period_400", TUNING, prepare_operations, dispatch_by_switch, 400, NULL},
    {"call_period_400", TUNING, prepare_operations, dispatch_by_call, 400, "switch_period_400"},
    {"switch_period_60", HELD_OUT, prepare_operations, dispatch_by_switch, 60, NULL},
    {"call_period_60", HELD_OUT, prepare_operations, dispatch_by_call, 60, "switch_period_60"},
    {"switch_random", HELD_OUT, prepare_operations, dispatch_by_switch, OPERATIONS, NULL},
    {"call_random", HELD_OUT, prepare_operations, dispatch_by_call, OPERATIONS, "switch_random"},
    {"wrap_by_modulo", TUNING, prepare_numbers, wrap_by_modulo, 1000, NULL},
    {"wrap_by_compare", TUNING, prepare_numbers, wrap_by_compare, 1000, "wrap_by_modulo"},
    {"scale_by_dividing", HELD_OUT, prepare_numbers, scale_by_dividing, 150, NULL},
    {"scale_by_multiplying", HELD_OUT, prepare_numbers, scale_by_multiplying, 150, "scale_by_dividing"},
    {"lines_by_loop", HELD_OUT, prepare_numbers, lines_by_loop, TEXT, NULL},
    {"lines_by_memchr", HELD_OUT, prepare_numbers, lines_by_memchr, TEXT, "lines_by_loop"},
    {"count_in_one_table", TUNING, prepare_numbers, count_in_tables, 1, NULL},
    {"count_in_four_tables", TUNING, prepare_numbers, count_in_tables, 4, "count_in_one_table"},
    {0},
};
