/* What an AArch64 guest is told of its CPU: hardware capabilities and ID registers. */
#pragma once

#include "engine/engine.h"

struct aarch64_identity {
    struct cpu_identity cpu;
    uint64_t modelled, advertised; /* as engine_hwcap's bits, of the features that we can run */
    char feature_names[320];
};

bool aarch64_identify(struct aarch64_identity *identity, const struct cpu_identity *cpu, struct error *error);

/* The bit for a feature that we can run, by /proc/cpuinfo's name; or 0. */
uint64_t aarch64_feature(const char *name);

/* A system register's number, as bits 20 to 5 of `mrs` hold it. */
#define SYSTEM_REGISTER(op1, crn, crm, op2) (3 << 14 | (op1) << 11 | (crn) << 7 | (crm) << 3 | (op2))

/* False for a register that Linux does not let a program read. */
bool aarch64_read_id(const struct aarch64_identity *identity, unsigned number, uint64_t *value);
