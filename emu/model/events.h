/* What is counted. The names and their order are part of the interface. */
#pragma once

#include "base/common.h"

/* X(CONSTANT, name, meaning) */
#define EVENTS(X)                                                                                            \
    X(CYCLES, cycles, "core cycles")                                                                         \
    X(INSTRUCTIONS, instructions, "instructions executed")                                                   \
    X(LOADS, loads, "data reads")                                                                            \
    X(STORES, stores, "data writes")                                                                         \
    X(BRANCHES, branches, "branches, jumps, calls and returns")                                              \
    X(MISPREDICTS, mispredicts, "branches whose direction or target was mispredicted")                       \
    X(L1I_MISSES, l1i_misses, "instruction fetches that missed L1I")                                         \
    X(L1D_READ_MISSES, l1d_read_misses, "data reads that missed L1D")                                        \
    X(L1D_WRITE_MISSES, l1d_write_misses, "data writes that missed L1D")                                     \
    X(L2_READ_MISSES, l2_read_misses, "data reads that missed L2")                                           \
    X(L2_WRITE_MISSES, l2_write_misses, "data writes that missed L2")                                        \
    X(L2_MISSES, l2_misses, "reads, writes and instruction fetches that missed L2")                          \
    X(L3_MISSES, l3_misses, "reads, writes and instruction fetches that went to memory")                     \
    X(DTLB_MISSES, dtlb_misses, "data accesses that missed the first-level TLB")                             \
    X(SPLIT_ACCESSES, split_accesses, "data accesses that spanned two lines")                                \
    X(RETIRING, retiring, "cycles spent retiring work")                                                      \
    X(STALL_FRONTEND, stall_frontend, "cycles waiting for fetch and decode")                                 \
    X(STALL_MISPREDICT, stall_mispredict, "cycles refilling the pipeline after a mispredict")                \
    X(STALL_DEPENDENCY, stall_dependency, "cycles waiting for an earlier result")                            \
    X(STALL_PORTS, stall_ports, "cycles waiting for an execution port")                                      \
    X(STALL_MEMORY, stall_memory, "cycles waiting for caches, memory and the TLB")                           \
    X(STALL_SYSTEM, stall_system, "cycles in the kernel and in serialising instructions")                    \
    X(L1D_COLD, l1d_cold, "L1D misses on a line's first use")                                                \
    X(L1D_CAPACITY, l1d_capacity, "L1D misses that a fully associative cache would also have")               \
    X(L1D_CONFLICT, l1d_conflict, "L1D misses that a fully associative cache would not have")                \
    X(L2_COLD, l2_cold, "L2 data misses on a line's first use")                                              \
    X(L2_CAPACITY, l2_capacity, "L2 data misses that a fully associative cache would also have")             \
    X(L2_CONFLICT, l2_conflict, "L2 data misses that a fully associative cache would not have")              \
    X(SYSCALLS, syscalls, "system calls, with readings of the clock")                                        \
    X(WAIT_CYCLES, wait_cycles, "cycles with every thread asleep or blocked; not part of cycles")            \
    X(PAGE_FAULTS, page_faults, "first uses of a page, for which the kernel must map it")                    \
    X(COHERENCE_MISSES, coherence_misses,                                                                    \
      "data accesses that waited because another core had used their line")                                  \
    X(CALLS, calls, "calls of the function, or visits to the region; only for limits")                       \
    X(ELAPSED_CYCLES, elapsed_cycles, "cycles from the start to the end of the run or a region, with waits") \
    X(NS, ns, "cycles as nanoseconds, at the model's clock rate")

enum event {
#define X(constant, name, meaning) EVENT_##constant,
    EVENTS(X)
#undef X
        EVENT_COUNT,
};

/* A bit for each event. */
typedef uint64_t event_set;

#define EVENT_BIT(event) (UINT64_C(1) << (event))
#define EVENT_RANGE(first, last) (2 * EVENT_BIT(last) - EVENT_BIT(first))

/* Those that belong to instructions, and so add up. */
enum { PROFILE_EVENT_COUNT = EVENT_CALLS };
#define PROFILE_EVENTS EVENT_RANGE(0, PROFILE_EVENT_COUNT - 1)

static inline event_set events_with_ns(event_set events)
{
    return events | (events & EVENT_BIT(EVENT_CYCLES) ? EVENT_BIT(EVENT_NS) : 0);
}

/* EVENT_COUNT if there is none. */
static inline enum event events_first(event_set events)
{
    return __builtin_ctzll(events | EVENT_BIT(EVENT_COUNT));
}

/* NOLINTBEGIN(bugprone-macro-parentheses) */
#define events_each(name, events)                                    \
    for (enum event name = events_first(events); name < EVENT_COUNT; \
         name = events_first((events) & -EVENT_BIT(name + 1)))
/* NOLINTEND(bugprone-macro-parentheses) */

/* --untimed leaves out the first of these, and only --explain counts the second. */
#define TIME_EVENTS \
    (EVENT_BIT(EVENT_CYCLES) | EVENT_RANGE(EVENT_RETIRING, EVENT_STALL_SYSTEM) | EVENT_BIT(EVENT_NS))
#define MISS_CLASS_EVENTS EVENT_RANGE(EVENT_L1D_COLD, EVENT_L2_CONFLICT)

/* A run that counts any of these knows its data objects. */
#define OBJECT_EVENTS (MISS_CLASS_EVENTS | EVENT_BIT(EVENT_COHERENCE_MISSES))

/* Those that profiles of format 1 lack. */
#define NEWER_EVENTS EVENT_RANGE(EVENT_SYSCALLS, EVENT_COUNT - 1)

/* What one execution of an instruction cost beyond its fixed cost: a stall, a miss or a mispredict. Most have
 * none. EVENT_CYCLES is never charged: it is the sum of the causes. */
struct charge {
    uint64_t amount;
    uint32_t block;       /* its place among those of the batch */
    uint16_t instruction; /* its index in the block */
    uint8_t event;
};

/* Cycles and their causes are counted in retire slots: a cycle has as many as the core is wide. */
static inline bool event_is_cause(enum event event)
{
    return event >= EVENT_RETIRING && event <= EVENT_STALL_SYSTEM;
}

static inline bool event_is_time(enum event event)
{
    return TIME_EVENTS & EVENT_BIT(event);
}

const char *event_name(enum event event);
const char *event_meaning(enum event event);
bool event_from_name(const char *name, enum event *event); /* in any letter case */
