/* The files behind an address space's mappings. A name can pass to another file, so each is held open, and a
 * mapping's `file` is the host's descriptor for it. That is only a path, so it keeps no lock alive. */
#pragma once

#include <sys/types.h>

#include "base/memory.h"
#include "engine/space.h"

/* Empty when zeroed. */
struct mapped_files {
    ARRAY(struct mapped_file {
        dev_t device;
        ino_t inode;
        int held;
    }) list;
    size_t sweep_at; /* the count at which to let go of those that are mapped no more */
};

/* These take any descriptor of the host's for the file, and give the one that is held, or a negative errno.
 */
int mapped_files_hold(struct mapped_files *files, const struct space *space, int descriptor);
int mapped_files_find(const struct mapped_files *files, int descriptor);

void mapped_files_close(struct mapped_files *files);

/* Opens a descriptor's file afresh, even one that has been renamed or removed. */
int reopen_host_file(int descriptor, int flags);
