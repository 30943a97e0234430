/* Latency and bandwidth at each level, strides, and loads that depend on stores. */
#include <string.h>

#include "workload.h"

struct node {
    struct node *next;
    char padding[LINE - sizeof(struct node *)];
};

enum { SCATTERED_ACCESSES = 60000, STREAM_BYTES = 4 * MIB };

static struct node *cursor;
static double *source, *destination;
static uint32_t *words;

/* A full-period generator makes one ring of a power of two of nodes, in a single pass over them. */
static void link_nodes(struct node *nodes, size_t bytes, size_t multiplier)
{
    size_t count = bytes / sizeof *nodes;
    for (size_t i = 0; i < count; i++)
        nodes[i].next = &nodes[(i * multiplier + 1) & (count - 1)];
    cursor = nodes;
}

static void prepare_random_list(size_t bytes)
{
    link_nodes(reserve(bytes), bytes, 0x5851f42d4c957f2d);
}

static void prepare_huge_list(size_t bytes)
{
    link_nodes(reserve_huge(bytes), bytes, 0x5851f42d4c957f2d);
}

static void prepare_sequential_list(size_t bytes)
{
    link_nodes(reserve(bytes), bytes, 1);
}

static uint64_t chase(size_t bytes)
{
    struct node *node = cursor;
    for (size_t steps = bytes < MIB ? 200000 : bytes < 16 * MIB ? 40000 : 10000; steps > 0; steps--)
        node = node->next;
    cursor = node;
    return 0;
}

static void prepare_arrays(size_t bytes)
{
    source = reserve(bytes);
    destination = reserve(bytes);
}

/* Where the next STREAM_BYTES of a large array start, as an index. */
static size_t next_stretch(size_t bytes)
{
    static size_t offset;
    offset = (offset + STREAM_BYTES) % bytes;
    return offset / sizeof(double);
}

static uint64_t read_stream(size_t bytes)
{
    const uint64_t *items = (const uint64_t *)source + (bytes > STREAM_BYTES ? next_stretch(bytes) : 0);
    size_t span = bytes > STREAM_BYTES ? STREAM_BYTES : bytes;
    uint64_t sum = 0;
    for (size_t done = 0; done < STREAM_BYTES; done += span)
        for (size_t i = 0; i < span / sizeof *items; i += 4) {
            sum += items[i] + items[i + 1] + items[i + 2] + items[i + 3];
            HIDE(sum);
        }
    return sum;
}

static uint64_t scale_stream(size_t bytes)
{
    size_t first = next_stretch(bytes);
    for (size_t i = first; i < first + STREAM_BYTES / sizeof(double); i++)
        destination[i] += 3 * source[i];
    return 0;
}

static uint64_t write_stream(size_t bytes)
{
    size_t first = next_stretch(bytes);
    for (size_t i = first; i < first + STREAM_BYTES / sizeof(double); i++)
        ((uint64_t *)destination)[i] = i;
    return 0;
}

static uint64_t read_stride(size_t bytes)
{
    double sum = 0;
    for (size_t column = 0; column < 40; column += 8)
        for (size_t i = column; i < bytes / sizeof(double); i += 40)
            sum += source[i];
    return sum;
}

static uint64_t update_random(size_t bytes)
{
    uint64_t *table = (uint64_t *)source;
    for (size_t i = 0; i < SCATTERED_ACCESSES; i++)
        table[next_random() & (bytes / sizeof *table - 1)] += i;
    return 0;
}

static void prepare_gather(size_t bytes)
{
    prepare_arrays(bytes);
    words = random_words(3 * SCATTERED_ACCESSES);
}

static uint64_t gather(size_t bytes)
{
    double sum = 0;
    for (size_t i = 0; i < 3 * SCATTERED_ACCESSES; i++)
        sum += source[words[i] & (bytes / sizeof(double) - 1)];
    return sum;
}

static void prepare_transpose(size_t side)
{
    prepare_arrays(side * side * sizeof(double));
}

static uint64_t transpose(size_t side)
{
    for (size_t row = 0; row < side; row++)
        for (size_t column = 0; column < side; column++)
            destination[column * side + row] = source[row * side + column];
    return 0;
}

static uint64_t forward_stores(size_t steps)
{
    volatile uint64_t total = 0;
    for (size_t i = 0; i < steps; i++)
        total = total * 3 + i;
    return total;
}

static uint64_t fail_to_forward(size_t steps)
{
    volatile union {
        uint8_t bytes[8];
        uint64_t whole;
    } cell = {0};
    uint64_t sum = 0;
    for (size_t i = 0; i < steps; i++) {
        cell.bytes[i % 8] = sum;
        sum += cell.whole;
    }
    return sum;
}

static uint64_t read_unaligned(size_t bytes)
{
    uint64_t sum = 0;
    for (size_t round = 0; round < 1000; round++)
        for (size_t at = 0; at + 8 < bytes; at += 63) {
            uint64_t word;
            memcpy(&word, (char *)source + at, sizeof word);
            sum += word;
            HIDE(sum);
        }
    return sum;
}

static void prepare_text(size_t bytes)
{
    words = (uint32_t *)random_text(bytes);
}

static uint64_t histogram(size_t bytes)
{
    static uint32_t counts[256];
    for (size_t i = 0; i < bytes; i++)
        counts[((const uint8_t *)words)[i]]++;
    return counts['e'];
}

const struct workload memory_workloads[] = {
    {"chase_16k", TUNING, prepare_random_list, chase, 16 * KIB, NULL},
    {"chase_256k", TUNING, prepare_random_list, chase, 256 * KIB, NULL},
    {"chase_512k", HELD_OUT, prepare_random_list, chase, 512 * KIB, NULL},
    {"chase_4m", TUNING, prepare_random_list, chase, 4 * MIB, NULL},
    {"chase_4m_in_order", TUNING, prepare_sequential_list, chase, 4 * MIB, "chase_4m"},
    {"chase_256m", TUNING, prepare_random_list, chase, 256 * MIB, NULL},
    {"chase_256m_in_order", TUNING, prepare_sequential_list, chase, 256 * MIB, "chase_256m"},
    {"chase_256m_huge_pages", TUNING, prepare_huge_list, chase, 256 * MIB, NULL},
    {"read_stream_16k", TUNING, prepare_arrays, read_stream, 16 * KIB, NULL},
    {"read_stream_512k", TUNING, prepare_arrays, read_stream, 512 * KIB, NULL},
    {"read_stream_4m", TUNING, prepare_arrays, read_stream, 4 * MIB, NULL},
    {"read_stream_256m", TUNING, prepare_arrays, read_stream, 256 * MIB, NULL},
    {"write_stream_256m", TUNING, prepare_arrays, write_stream, 256 * MIB, NULL},
    {"scale_stream_256m", HELD_OUT, prepare_arrays, scale_stream, 256 * MIB, NULL},
    {"read_stride_4m", TUNING, prepare_arrays, read_stride, 4 * MIB, NULL},
    {"update_random_256m", TUNING, prepare_arrays, update_random, 256 * MIB, NULL},
    {"gather_4m", HELD_OUT, prepare_gather, gather, 4 * MIB, NULL},
    {"transpose_256", HELD_OUT, prepare_transpose, transpose, 256, NULL},
    {"transpose_512", TUNING, prepare_transpose, transpose, 512, NULL},
    {"transpose_513", TUNING, prepare_transpose, transpose, 513, "transpose_512"},
    {"forward_stores", TUNING, NULL, forward_stores, 250000, NULL},
    {"fail_to_forward", TUNING, NULL, fail_to_forward, 120000, NULL},
    {"read_unaligned", TUNING, prepare_arrays, read_unaligned, 16 * KIB, NULL},
    {"histogram", HELD_OUT, prepare_text, histogram, 400000, NULL},
    {0},
};
