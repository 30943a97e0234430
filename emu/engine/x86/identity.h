/* What the guest is told about its processor. It comes from the model and --isa, never from the host. */
#pragma once

#include "engine/engine.h"
#include "isa/x86/features.h"

struct x86_identity {
    struct cpu_identity cpu;
    uint64_t modelled;   /* the features that may be used */
    uint64_t advertised; /* those that CPUID admits to */
    uint64_t components; /* XCR0: the state that xsave handles */
    char feature_names[768];
};

/* Fails if `cpu->level` is unknown, or asks for more than the model has. */
bool x86_identify(struct x86_identity *identity, const struct cpu_identity *cpu, struct error *error);

/* Takes from the host's features those beyond `level`, which is spelt as for --isa. Fails if that is unknown.
 */
bool x86_limit_host(uint64_t *features, const char *level, struct error *error);

struct cpuid_answer {
    uint32_t words[4]; /* by enum cpuid_register */
};

struct cpuid_answer x86_cpuid(const struct x86_identity *identity, uint32_t leaf, uint32_t subleaf);

/* The name of the highest level that lies within `features`, such as "x86-64-v3". */
const char *x86_level_within(uint64_t features);
