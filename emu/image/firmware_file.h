/* What it takes to load the ELF file of a Cortex-M's firmware. */
#pragma once

#include "base/error.h"
#include "base/memory.h"

struct firmware_segment {
    uint32_t load_address, address; /* where it is programmed, and where it runs */
    uint32_t offset, size;          /* in the file, which holds all of it */
    bool is_code;
};

struct firmware_file {
    char *bytes;
    uint32_t entry;
    const char *core; /* the model that its attributes ask for */
    ARRAY(struct firmware_segment) segments;
    ARRAY(uint32_t) starts; /* where each segment and section is programmed, lowest first */
};

/* Whether it is a 32-bit Arm ELF file. */
bool firmware_file_is_at(const char *path);

/* The message goes on from the file's name: "is truncated: ...". Release the file whatever the result. */
bool firmware_file_read(struct firmware_file *file, const char *path, struct error *error);
void firmware_file_release(struct firmware_file *file);
