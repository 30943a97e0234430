/* The folder of /sys that describes the cores and their caches. */
#pragma once

#include <stdio.h>

#include "isa/identity.h"

#define TOPOLOGY_FOLDER "/sys/devices/system/cpu"

/* A line each: "0-3,6", and "4f". */
void topology_print_list(FILE *out, core_set cores);
void topology_print_mask(FILE *out, core_set cores);

/* Calls `visit` with the path of each file, in order, until that returns true. Returns whether it did. */
bool topology_any(const struct cpu_identity *cpu, bool (*visit)(void *context, const char *path),
                  void *context);

/* For one of those paths. */
void topology_print(const struct cpu_identity *cpu, const char *path, FILE *out);
