/* What each form of instruction costs on one core, from the tables in cost_models/tables.
 *
 * A row is a form, a tab, and a cost: micro-ops, latency, and uses of ports, between blanks.
 *
 *     imul r64,m64          1 3 p1
 *     div r32               10 26 p0 p1 p0156*4 div*6
 *     mov m64,r64           1 0
 *     fmla v.4s,v.4s,v.4s   1 4(2) v01
 *
 * A port's name is letters and at most one digit or capital, and `p0156` is any of p0, p1, p5 and p6.
 * A slash joins others: `alu0/br1`. `*4` is four cycles of work. Brackets hold the accumulator's latency. */
#pragma once

#include "base/error.h"

enum { MAX_PORTS = 32, MAX_PORT_USES = 8, MAX_PORT_NAME = 8 };

struct port_use {
    uint32_t ports;  /* a bit for each port that can do it */
    uint16_t cycles; /* of work, each on any one of those ports */
};

/* The ports and latency are those of the computing alone. Loads, store addresses and store data are
 * left for the core to add from the instruction's accesses, so a plain load or store has no uses and
 * no latency. */
struct cost {
    uint16_t micro_ops;           /* of the whole instruction, as the renamer counts them (fused) */
    uint16_t latency;             /* from its last source or loaded value to its results */
    uint16_t accumulator_latency; /* from its `accumulator`; at most `latency` */
    uint8_t use_count;
    struct port_use uses[MAX_PORT_USES]; /* the one with the fewest ports first */
};

/* A core's ports, in the order of their bits. Empty when zeroed. */
struct ports {
    char names[MAX_PORTS][MAX_PORT_NAME];
    unsigned count;
};

/* Adds the ports that `text` names, between blanks, and that are not there yet: "p0156 div". */
bool ports_declare(struct ports *ports, const char *text, struct error *error);

/* Reads one set of declared ports, such as "p23". */
bool ports_parse(const struct ports *ports, const char *text, uint32_t *set, struct error *error);

struct ports_text {
    char text[MAX_PORTS * MAX_PORT_NAME];
};
struct ports_text ports_format(const struct ports *ports, uint32_t set);

/* Reads the part of a row after the form. */
bool cost_parse(const struct ports *ports, const char *text, struct cost *cost, struct error *error);

/* An embedded table. It is searched where it lies, so opening one costs nothing, and it needs no
 * closing. A model may declare more ports after the table's own. */
struct cost_table {
    struct ports ports; /* all of the core's, with those for loads and stores */
    const char *rows, *end;
};

/* `name` is that of a file in cost_models/tables, such as "skylake". */
bool cost_table_open(struct cost_table *table, const char *name, struct error *error);

/* False if the form has no row. One that ends in a qualifier, as "vaddps zmm,zmm,zmm {k}" does, has
 * a row only if it costs other than the form without; this finds the right one. */
bool cost_table_find(const struct cost_table *table, const char *form, struct cost *cost);
