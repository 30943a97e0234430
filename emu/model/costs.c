#include "model/costs.h"

#include <ctype.h>
#include <limits.h>
#include <stdlib.h>

#include "base/embedded.h"

#define BLANKS " \t"
#define LETTERS "abcdefghijklmnopqrstuvwxyz"

enum { MAX_ROW = 256, MAX_NUMBER = UINT16_MAX };

static int find_port(const struct ports *ports, const char *name)
{
    for (unsigned i = 0; i < ports->count; i++)
        if (text_equal(ports->names[i], name))
            return (int)i;
    return -1;
}

/* Reads a word such as "p015" or "div" at `*text`, as the names that it stands for. */
static bool read_names(const char **text, struct ports *names, struct error *error)
{
    const char *word = *text;
    size_t stem = strspn(word, LETTERS);
    size_t marks = strspn(word + stem, "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ");
    if (stem == 0 || stem + 2 > MAX_PORT_NAME || marks > MAX_PORTS)
        return error_set(error, "expected ports such as p015 or div, with at most %d small letters, at '%s'",
                         MAX_PORT_NAME - 2, word);
    *names = (struct ports){.count = MAX(marks, 1)};
    for (size_t i = 0; i < names->count; i++) {
        memcpy(names->names[i], word, stem);
        if (marks)
            names->names[i][stem] = word[stem + i];
    }
    *text += stem + marks;
    return true;
}

bool ports_declare(struct ports *ports, const char *text, struct error *error)
{
    while (*(text += strspn(text, BLANKS))) {
        struct ports names;
        if (!read_names(&text, &names, error))
            return false;
        for (unsigned i = 0; i < names.count; i++) {
            if (find_port(ports, names.names[i]) >= 0)
                continue;
            if (ports->count == MAX_PORTS)
                return error_set(error, "a core can have at most %d ports", MAX_PORTS);
            memcpy(ports->names[ports->count++], names.names[i], MAX_PORT_NAME);
        }
    }
    return true;
}

static bool skip(const char **text, char wanted)
{
    bool found = **text == wanted;
    *text += found;
    return found;
}

static bool read_set(const struct ports *ports, const char **text, uint32_t *set, struct error *error)
{
    *set = 0;
    do {
        struct ports names;
        if (!read_names(text, &names, error))
            return false;
        for (unsigned i = 0; i < names.count; i++) {
            int port = find_port(ports, names.names[i]);
            if (port < 0)
                return error_set(error, "there is no port '%s': the ports are %s", names.names[i],
                                 ports_format(ports, UINT32_MAX).text);
            *set |= UINT32_C(1) << port;
        }
    } while (skip(text, '/'));
    return true;
}

bool ports_parse(const struct ports *ports, const char *text, uint32_t *set, struct error *error)
{
    if (!read_set(ports, &text, set, error))
        return false;
    return !*text || error_set(error, "unexpected '%s' after the ports: join them as in p01/div", text);
}

struct ports_text ports_format(const struct ports *ports, uint32_t set)
{
    struct ports_text result = {""};
    char *end = result.text;
    const char *previous = "";
    for (unsigned i = 0; i < ports->count; i++) {
        if (!(set >> i & 1))
            continue;
        const char *name = ports->names[i];
        size_t stem = strspn(name, LETTERS);
        bool same_stem = name[stem] && strlen(previous) == stem + 1 && strncmp(previous, name, stem) == 0 &&
                         !islower((unsigned char)previous[stem]);
        if (*previous && !same_stem)
            *end++ = '/';
        end = stpcpy(end, same_stem ? name + stem : name);
        previous = name;
    }
    return result;
}

static bool read_number(const char **text, const char *what, uint16_t *number, struct error *error)
{
    char *end = NULL;
    *text += strspn(*text, BLANKS);
    unsigned long value = isdigit((unsigned char)**text) ? strtoul(*text, &end, 10) : ULONG_MAX;
    if (value > MAX_NUMBER)
        return error_set(error,
                         "expected %s, a whole number up to %d, at '%s'; a cost looks like '2 4 p01 p5*2'",
                         what, MAX_NUMBER, *text);
    *number = value;
    *text = end;
    return true;
}

static bool read_latency(const char **text, struct cost *cost, struct error *error)
{
    if (!read_number(text, "the latency", &cost->latency, error))
        return false;
    cost->accumulator_latency = cost->latency;
    if (!skip(text, '('))
        return true;
    if (!read_number(text, "the accumulator's latency", &cost->accumulator_latency, error))
        return false;
    if (!skip(text, ')') || cost->accumulator_latency > cost->latency)
        return error_set(error, "write the accumulator's latency as in 4(2), no larger than the whole");
    return true;
}

static void insert_use(struct cost *cost, struct port_use use)
{
    unsigned at = cost->use_count++;
    for (; at > 0 && __builtin_popcount(cost->uses[at - 1].ports) > __builtin_popcount(use.ports); at--)
        cost->uses[at] = cost->uses[at - 1];
    cost->uses[at] = use;
}

bool cost_parse(const struct ports *ports, const char *text, struct cost *cost, struct error *error)
{
    *cost = (struct cost){0};
    if (!read_number(&text, "the micro-ops", &cost->micro_ops, error) || !read_latency(&text, cost, error))
        return false;
    while (*(text += strspn(text, BLANKS))) {
        struct port_use use = {.cycles = 1};
        if (!read_set(ports, &text, &use.ports, error))
            return false;
        if (skip(&text, '*') && !read_number(&text, "the cycles of work", &use.cycles, error))
            return false;
        if (cost->use_count == MAX_PORT_USES)
            return error_set(error, "a cost can have at most %d uses of ports", MAX_PORT_USES);
        if (use.cycles)
            insert_use(cost, use);
    }
    return true;
}

static const char *next_line(const char *line)
{
    return strchr(line, '\n') + 1;
}

/* Copies what follows the tab in a table's line. */
static void copy_value(const char *line, char value[MAX_ROW])
{
    const char *start = strchr(line, '\t') + 1;
    snprintf(value, MAX_ROW, "%.*s", (int)strcspn(start, "\n"), start);
}

/* A table is comments, a line that declares the ports, and rows in the order of strcmp. */
bool cost_table_open(struct cost_table *table, const char *name, struct error *error)
{
    char *path = text_format("cost_models/tables/%s.tsv", name);
    const struct embedded_file *file = embedded_find(path);
    free(path);
    if (!file)
        return error_set(error, "there is no instruction table '%s' in cost_models/tables", name);

    const char *line = file->text;
    while (*line == '#')
        line = next_line(line);
    char ports[MAX_ROW];
    copy_value(line, ports);
    *table = (struct cost_table){.rows = next_line(line), .end = file->text + file->size};
    return ports_declare(&table->ports, ports, error);
}

static const char *find_row(const struct cost_table *table, const char *form, size_t length)
{
    const char *low = table->rows, *high = table->end;
    while (low < high) {
        const char *row = low + (high - low) / 2;
        while (row > low && row[-1] != '\n')
            row--;
        int order = strncmp(row, form, length);
        if (order == 0 && row[length] == '\t')
            return row;
        if (order < 0)
            low = next_line(row);
        else
            high = row;
    }
    return NULL;
}

bool cost_table_find(const struct cost_table *table, const char *form, struct cost *cost)
{
    const char *qualifier = strstr(form, " {");
    const char *row = find_row(table, form, strlen(form));
    if (!row && qualifier)
        row = find_row(table, form, qualifier - form);
    if (!row)
        return false;

    char text[MAX_ROW];
    struct error error;
    copy_value(row, text);
    if (!cost_parse(&table->ports, text, cost, &error))
        fatal("the built-in cost of '%s' is damaged: %s", form, error.message);
    return true;
}
