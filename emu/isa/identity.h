/* What a program is told about its processor. */
#pragma once

#include "base/common.h"

enum { MAX_CORES = 64 };

/* A bit for each core. */
typedef uint64_t core_set;

#define CORE_BIT(core) (UINT64_C(1) << (core))

static inline core_set cores_up_to(unsigned count)
{
    return UINT64_MAX >> (MAX_CORES - count);
}

/* The CPU as the guest sees it, from the model and --isa. */
struct cpu_identity {
    const char *name;     /* the model's, for messages and the brand string */
    const char *vendor;   /* "GenuineIntel", "AuthenticAMD", "ARM" */
    uint32_t signature;   /* CPUID leaf 1's eax, or MIDR_EL1 */
    const char *features; /* all that the core implements, by /proc/cpuinfo's names, between spaces */
    const char *level;    /* what to advertise, such as "x86-64-v4"; NULL for the default */
    uint64_t frequency;   /* in hertz */
    unsigned cores;       /* from 1 */
    unsigned sve_bits;    /* in a scalable vector, or 0 */
    unsigned line_size;
    struct cache_shape {
        uint64_t size;
        unsigned ways;
    } l1i, l1d, l2, l3;
};
