/* A microcontroller's memory map and device registers: the [map] and [registers] of its model. */
#pragma once

#include <stdio.h>

#include "base/error.h"
#include "base/memory.h"

enum { MAX_AREAS = 32 };

enum area_kind {
    AREA_FLASH,
    AREA_RAM,
    AREA_TCM,    /* RAM that serves a fetch and a data access at once */
    AREA_DEVICE, /* registers, which keep what is written to them */
    AREA_IO,     /* likewise, on the Cortex-M0+'s single-cycle port */
};

struct area {
    char name[32];
    enum area_kind kind;
    uint32_t start, size, wait_states;
};

static inline bool area_holds(const struct area *area, uint32_t address)
{
    return address - area->start < area->size;
}

struct device_register {
    uint32_t address, value;
    bool keeps_writes; /* so that `value` is only its first */
    bool prints;
    bool is_guess;                  /* for a run: no model declares it, and it has yet to be read */
    uint32_t echo_mask, echo_shift; /* Those bits can also be read so much higher. */
};

/* Empty when zeroed. */
struct chip_map {
    ARRAY(struct area) areas;
    ARRAY(struct device_register) registers;
};

/* Whether a key is of one of those sections. */
bool chip_has_key(const char *name);

/* It replaces what the key had. */
bool chip_assign(struct chip_map *chip, const char *name, const char *value, struct error *error);
bool chip_check(const struct chip_map *chip, struct error *error);

/* The two sections as a file would spell them, for the caller to free. */
char *chip_format(const struct chip_map *chip);
void chip_clear(struct chip_map *chip);
