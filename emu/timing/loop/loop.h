/* The steady state of a piece of code that runs over and over on a model, and what bounds it.
 *
 * The code goes through the same core as a program does, but is not executed: its addresses are worked
 * out from its operands, every access hits L1, and every branch is predicted. */
#pragma once

#include "base/memory.h"
#include "isa/isa.h"
#include "model/costs.h"
#include "model/model.h"

enum { MAX_LOOP_INSTRUCTIONS = 1024 };

enum loop_shape {
    LOOP_UNROLLED, /* copies one after another, with no branch between them */
    LOOP_CLOSED,   /* its last instruction, or a jump that is added if that is no branch, goes to its first */
};

/* The instructions in the order of their running. They need not be neighbours: a branch is taken if
 * the next one is not at its end. */
struct loop {
    ARRAY(struct instruction) body;
    enum loop_shape shape;
};

/* Adds the instructions of `code`, which lies at `address`. The decoder must outlive the loop. */
bool loop_append(struct loop *loop, struct decoder *decoder, const uint8_t *code, size_t size,
                 uint64_t address, struct error *error);
void loop_release(struct loop *loop);

/* Time is in thousandths of a cycle for each round. */
enum { MILLICYCLES = 1000 };

bool loop_time(const struct model *model, const struct loop *loop, uint64_t *millicycles,
               struct error *error);

enum loop_bound { BOUND_DEPENDENCY, BOUND_PORTS, BOUND_WIDTH, BOUND_FRONTEND, BOUND_COUNT };

struct loop_analysis {
    uint64_t millicycles;
    uint64_t bounds[BOUND_COUNT]; /* what each limit alone would make it take */
    enum loop_bound bound;        /* the highest */
    bool bound_is_tight;          /* it accounts for nine tenths of the time; if not, limits combine */
    unsigned slots;               /* that a round takes to rename */
    struct ports_text ports;      /* the busiest set */
    unsigned port_count;
    bool on_ports[MAX_LOOP_INSTRUCTIONS]; /* which instructions can run on no others */
    bool on_chain[MAX_LOOP_INSTRUCTIONS]; /* which are on the longest chain from one round to the next */
};

bool loop_analyse(const struct model *model, const struct loop *loop, struct loop_analysis *analysis,
                  struct error *error);

/* Nothing in this folder works on the other models. */
static inline bool loop_can_analyse(const struct model *model)
{
    return !model_is_microcontroller(model);
}
