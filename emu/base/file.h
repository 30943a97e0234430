/* Reading a file whole, and replacing one so that a kill or a full disk leaves the old one intact. */
#pragma once

#include "base/error.h"

/* Returns the content with a NUL after it, for the caller to free; or NULL, as for a file of more
 * than `limit` bytes. `size` may be NULL. */
char *file_read(const char *path, size_t limit, size_t *size, struct error *error);

bool file_exists(const char *path);

/* Whether the two paths lead to one file, or would once it is made. */
bool file_same(const char *a, const char *b);

/* A file being written under another name, beside the one that it will replace. */
struct draft {
    char *path, *final_path;
    int descriptor; /* Its lock tells others that the draft is in use. */
};

/* Creates an empty file at `draft->path`, and clears away drafts whose writers were killed. Follow a success
 * with a commit or a discard. */
bool draft_open(struct draft *draft, const char *final_path, struct error *error);

/* Flushes the draft to disk and renames it. A failure discards it. */
bool draft_commit(struct draft *draft, struct error *error);
void draft_discard(struct draft *draft);

/* Makes a new folder under TMPDIR. Returns its absolute path, for the caller to free; or NULL, with errno
 * set. */
char *file_make_scratch_folder(void);
void file_remove_scratch_folder(const char *path); /* with all that is in it */

/* Writes `size` bytes to `path` by way of a draft. */
bool file_replace(const char *path, const void *bytes, size_t size, struct error *error);

/* What follows `folder` in `path`, which is nothing or starts with a slash; or NULL if it is elsewhere. */
const char *path_beneath(const char *path, const char *folder);

/* Whether it is where systems and package managers keep libraries and their sources. */
bool path_is_library(const char *path);
