/* The files built into the program: the Makefile's EMBEDDED, under their paths in the project, and the
 * workloads. */
#pragma once

#include "base/text.h"

struct embedded_file {
    const char *path;
    const char *text; /* with a NUL after it */
    size_t size;
};

/* Sorted by path, and ended by an entry whose path is NULL. */
extern const struct embedded_file embedded_files[];

static inline const struct embedded_file *embedded_find(const char *path)
{
    for (const struct embedded_file *file = embedded_files; file->path; file++)
        if (text_equal(file->path, path))
            return file;
    return NULL;
}
