/* Turns LLVM's scheduling models into cost tables. See `run`, beside this file. */
#pragma once

#include "isa/isa.h"
#include "model/costs.h"

/* How to read LLVM's model of one core. */
struct source {
    const char *name;
    enum isa isa;
    const char *cpu;   /* LLVM's name for it */
    const char *ports; /* what the table declares */
    /* Our port for each of LLVM's resources in turn. "-" is one that only loads and stores use, and a
     * leading "?" marks one that is theirs in an instruction that has any. */
    const char *resources;
    const char *groups;       /* the sets of several ports that LLVM spreads work over, widest first,
                               * but starting with the integer ports */
    const char *dividers;     /* those whose work is time held, not micro-ops; or NULL */
    bool counts_unfused;      /* LLVM counts loads and stores as micro-ops of their own */
    unsigned load_latency[3]; /* in LLVM's latencies: to an integer, to 128 bits, to more */
};

const struct source *source_find(const char *name); /* or NULL */

struct row {
    struct instruction instruction;
    bool known; /* to LLVM */
    unsigned llvm_micro_ops, llvm_latency;
    double pressure[MAX_PORTS];
    struct cost cost;
};

struct resource {
    int port; /* or -1 */
    bool serves_memory;
};

struct table {
    const struct source *source;
    struct decoder *decoder;
    ARRAY(struct row) rows; /* by form */
    /* These are the source's, read. */
    struct ports ports;
    ARRAY(uint32_t) groups;
    ARRAY(struct resource) resources;
    uint32_t dividers;
};

static inline const char *form_of(const struct row *row)
{
    return row->instruction.form->text;
}

/* NULL unless the form has a row that LLVM knows. */
const struct row *table_find(const struct table *table, const char *form);

/* Fills in each known row's `cost`. */
void table_work_out_costs(struct table *table);

/* Recovers uses from the average work on each port, which is all that llvm-mca shows. False if no
 * whole amounts of work on `groups` and on single ports add up to it. */
bool uses_from_pressure(const uint32_t *groups, size_t group_count, const double pressure[MAX_PORTS],
                        struct cost *cost);
