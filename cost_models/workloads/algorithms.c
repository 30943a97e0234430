/* Textbook algorithms, each of which mixes several effects. */
#include <string.h>
#include <sys/param.h>

#include "workload.h"

enum { LOOKUPS = 12000, EDGES_PER_VERTEX = 6 };

static uint32_t *words, *scratch;
static double *a, *b, *c;
static char *text;

static void prepare_words(size_t count)
{
    words = random_words(count);
    scratch = reserve(2 * count * sizeof *scratch);
}

static void prepare_matrices(size_t side)
{
    a = random_doubles(side * side);
    b = random_doubles(side * side);
    c = random_doubles(side * side);
}

static void prepare_text(size_t bytes)
{
    text = random_text(2 * bytes);
    scratch = reserve(2 * (bytes + 1) * sizeof *scratch);
}

static uint64_t matrix_multiply(size_t side)
{
    for (size_t i = 0; i < side; i++)
        for (size_t j = 0; j < side; j++) {
            double sum = 0;
            for (size_t k = 0; k < side; k++)
                sum += a[i * side + k] * b[k * side + j];
            c[i * side + j] = sum;
        }
    return c[0];
}

static uint64_t stencil(size_t side)
{
    for (size_t round = 0; round < 4; round++)
        for (size_t row = 1; row < side - 1; row++)
            for (size_t at = row * side + 1; at < (row + 1) * side - 1; at++)
                b[at] = 0.25 * (a[at - 1] + a[at + 1] + a[at - side] + a[at + side]);
    return b[side + 1];
}

static void prepare_sorted(size_t count)
{
    words = reserve(count * sizeof *words);
    for (size_t i = 0; i < count; i++)
        words[i] = i * (UINT32_MAX / count);
}

static uint64_t binary_search(size_t count)
{
    uint64_t sum = 0;
    for (size_t i = 0; i < LOOKUPS; i++) {
        uint32_t key = next_random();
        size_t low = 0, high = count;
        while (low < high) {
            size_t middle = (low + high) / 2;
            if (words[middle] < key)
                low = middle + 1;
            else
                high = middle;
        }
        sum += low;
    }
    return sum;
}

static uint64_t hash_table(size_t count)
{
    size_t mask = 2 * count - 1, probes = 0;
    for (size_t i = 0; i <= mask; i++)
        scratch[i] = 0;
    for (int pass = 0; pass < 3; pass++)
        for (size_t i = 0; i < count; i++) {
            size_t at = (words[i] * UINT64_C(0x9e3779b97f4a7c15)) >> 40 & mask;
            for (; scratch[at] && scratch[at] != words[i]; probes++)
                at = (at + 1) & mask;
            scratch[at] = words[i];
        }
    return probes;
}

static void sift_down(uint32_t *heap, size_t at, size_t count)
{
    uint32_t sinking = heap[at];
    for (size_t child; (child = 2 * at + 1) < count; at = child) {
        if (child + 1 < count && heap[child + 1] > heap[child])
            child++;
        if (heap[child] <= sinking)
            break;
        heap[at] = heap[child];
    }
    heap[at] = sinking;
}

static uint64_t heap_sort(size_t count)
{
    memcpy(scratch, words, count * sizeof *words);
    for (size_t at = count / 2; at-- > 0;)
        sift_down(scratch, at, count);
    while (--count > 0) {
        uint32_t largest = scratch[0];
        scratch[0] = scratch[count];
        scratch[count] = largest;
        sift_down(scratch, 0, count);
    }
    return scratch[0];
}

static uint64_t insertion_sort(size_t count)
{
    for (size_t i = 0; i < count; i++) {
        size_t at = i;
        for (; at > 0 && scratch[at - 1] > words[i]; at--) {
            scratch[at] = scratch[at - 1];
            HIDE(at);
        }
        scratch[at] = words[i];
    }
    return scratch[0];
}

static uint64_t edit_distance(size_t length)
{
    uint32_t *row = scratch;
    for (size_t j = 0; j <= length; j++)
        row[j] = j;
    for (size_t i = 0; i < length; i++) {
        uint32_t diagonal = row[0]++;
        for (size_t j = 0; j < length; j++) {
            uint32_t replace = diagonal + (text[i] != text[length + j]);
            diagonal = row[j + 1];
            row[j + 1] = MIN(replace, MIN(row[j], diagonal) + 1);
        }
    }
    return row[length];
}

static uint64_t sieve(size_t limit)
{
    char *composite = memset(scratch, 0, limit);
    uint64_t primes = 0;
    for (size_t n = 2; n < limit; n++) {
        if (composite[n])
            continue;
        primes++;
        for (size_t multiple = n * n; multiple < limit; multiple += n)
            composite[multiple] = true;
    }
    return primes;
}

static void prepare_graph(size_t vertices)
{
    prepare_words(vertices * EDGES_PER_VERTEX);
}

static uint64_t breadth_first(size_t vertices)
{
    uint32_t *depth = memset(scratch, 0, vertices * sizeof *scratch), *queue = scratch + vertices;
    size_t end = 1;
    queue[0] = 0;
    depth[0] = 1;
    for (size_t at = 0; at < end; at++)
        for (size_t edge = 0; edge < EDGES_PER_VERTEX; edge++) {
            uint32_t next = words[queue[at] * EDGES_PER_VERTEX + edge] & (vertices - 1);
            if (!depth[next]) {
                depth[next] = depth[queue[at]] + 1;
                queue[end++] = next;
            }
        }
    return end;
}

const struct workload algorithm_workloads[] = {
    {"matrix_multiply", TUNING, prepare_matrices, matrix_multiply, 80, NULL},
    {"stencil", HELD_OUT, prepare_matrices, stencil, 200, NULL},
    {"binary_search", TUNING, prepare_sorted, binary_search, 65536, NULL},
    {"hash_table", TUNING, prepare_words, hash_table, 32768, NULL},
    {"heap_sort", HELD_OUT, prepare_words, heap_sort, 10000, NULL},
    {"insertion_sort", TUNING, prepare_words, insertion_sort, 1100, NULL},
    {"edit_distance", HELD_OUT, prepare_text, edit_distance, 380, NULL},
    {"sieve", HELD_OUT, prepare_words, sieve, 200000, NULL},
    {"breadth_first", HELD_OUT, prepare_graph, breadth_first, 16384, NULL},
    {0},
};
