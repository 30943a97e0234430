/* `set_up NAME SCALE` builds something large, and then runs a short kernel on it between Callgrind's
 * requests. */
#include <sqlite3.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <valgrind/callgrind.h>

enum { QUERIES = 2000 };

static uint32_t next_random(void)
{
    static uint64_t state = 1;
    state = state * 6364136223846793005U + 1442695040888963407U;
    return state >> 33;
}

/* Binary searches, after sorting. */

enum { NUMBERS = 200000 };
static uint32_t numbers[NUMBERS];

static int ascending(const void *a, const void *b)
{
    uint32_t x = *(const uint32_t *)a, y = *(const uint32_t *)b;
    return (x > y) - (x < y);
}

static void sort_numbers(void)
{
    for (size_t i = 0; i < NUMBERS; i++)
        numbers[i] = next_random() % (4 * NUMBERS);
    qsort(numbers, NUMBERS, sizeof *numbers, ascending);
}

static long search_numbers(void)
{
    uint32_t key = next_random() % (4 * NUMBERS);
    return bsearch(&key, numbers, NUMBERS, sizeof *numbers, ascending) != NULL;
}

/* Look-ups in a hash table of words, after counting those of a long text. */

enum { BUCKETS = 1 << 15, VOCABULARY = 40000, TEXT_WORDS = 100000 };
static struct word {
    struct word *next;
    long count;
    char text[16];
} * buckets[BUCKETS];

static struct word *random_word(void)
{
    char text[16];
    snprintf(text, sizeof text, "word%x", next_random() % VOCABULARY);
    uint32_t hash = 0;
    for (const char *at = text; *at; at++)
        hash = hash * 31 + *at;
    struct word **link = &buckets[hash % BUCKETS];
    while (*link && strcmp((*link)->text, text) != 0)
        link = &(*link)->next;
    if (!*link) {
        *link = calloc(1, sizeof **link);
        memcpy((*link)->text, text, sizeof text);
    }
    return *link;
}

static void count_words(void)
{
    for (size_t i = 0; i < TEXT_WORDS; i++)
        random_word()->count++;
}

static long look_up_word(void)
{
    return random_word()->count;
}

/* Queries by an index, after filling a table. */

static sqlite3 *database;
static sqlite3_stmt *query;

static void fill_table(void)
{
    if (!database) {
        sqlite3_open(":memory:", &database);
        sqlite3_exec(database, "CREATE TABLE t (k INTEGER, name TEXT); CREATE INDEX by_k ON t (k)", NULL,
                     NULL, NULL);
        sqlite3_prepare_v2(database, "SELECT count(*) FROM t WHERE k = ?", -1, &query, NULL);
    }
    sqlite3_exec(
        database,
        "DELETE FROM t; WITH RECURSIVE n (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 10000) "
        "INSERT INTO t SELECT i * 7919 % 10007, printf('row %d', i) FROM n",
        NULL, NULL, NULL);
}

static long query_table(void)
{
    sqlite3_reset(query);
    sqlite3_bind_int(query, 1, next_random() % 10007);
    sqlite3_step(query);
    return sqlite3_column_int(query, 0);
}

static const struct program {
    const char *name;
    void (*set_up)(void);
    long (*ask)(void);
} programs[] = {
    {"bsearch", sort_numbers, search_numbers},
    {"words", count_words, look_up_word},
    {"sqlite", fill_table, query_table},
};

int main(int argc, char **argv)
{
    for (size_t i = 0; argc == 3 && i < sizeof programs / sizeof *programs; i++) {
        if (strcmp(argv[1], programs[i].name) != 0)
            continue;
        for (long left = strtol(argv[2], NULL, 10); left > 0; left--)
            programs[i].set_up();
        long checksum = 0;
        CALLGRIND_START_INSTRUMENTATION;
        for (int left = QUERIES; left > 0; left--)
            checksum += programs[i].ask();
        CALLGRIND_STOP_INSTRUMENTATION;
        printf("%ld\n", checksum);
        return EXIT_SUCCESS;
    }
    fputs("usage: set_up NAME SCALE\n", stderr);
    return EXIT_FAILURE;
}
