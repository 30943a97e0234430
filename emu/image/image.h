/* An ELF file as a profiler sees it: what it is, its bookmarks, its functions and its source.
 *
 * image_facts and image_bias only read, so any thread may call them. The rest reads the file as it is
 * needed, and serves one thread at a time. */
#pragma once

#include <time.h>

#include "image/source.h"
#include "image/symbols.h"
#include "image/variables.h"

/* A CYCLOMETER_BEGIN or CYCLOMETER_END. */
struct bookmark {
    uint64_t address; /* of its nop, in the file */
    bool begins;
    const char *name; /* NULL at the end of a CYCLOMETER_SCOPE, where the first argument points to it */
};

struct image_facts {
    char *path;
    char *host_path;  /* if that is another: from the working directory, if it is beneath that. Else NULL. */
    const char *name; /* the last part of the path */
    char *build_id;   /* in hexadecimal, or NULL */
    time_t modified;
    bool is_program; /* as against a library */
    bool has_symbols, has_debug_info;
    ARRAY(struct bookmark) bookmarks;
};

struct image;

/* Reads the file at `host_path`, and calls it `path`. Separate debug files are looked for under
 * `sysroot`, unless that is NULL, and then on the host. NULL if it is not an ELF file. */
struct image *image_open(const char *host_path, const char *path, const char *sysroot);
void image_close(struct image *image);

const struct image_facts *image_facts(const struct image *image);

/* What to add to the file's addresses when `length` bytes from `offset` on are mapped at `start`.
 * False if no code is among those bytes. */
bool image_bias(const struct image *image, uint64_t start, uint64_t length, uint64_t offset, uint64_t *bias);

const struct symbols *image_symbols(struct image *image);
struct source *image_source(struct image *image);

/* The symbol of the function whose address belongs in `slot`, for the caller to free; or NULL. */
char *image_import_name(struct image *image, uint64_t slot);

const struct variables *image_variables(struct image *image);
