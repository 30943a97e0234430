/* The host's files behind mappings. A name can pass to another file, so each is held open for as long as any
 * space maps it. */
#pragma once

#include <sys/queue.h>
#include <sys/types.h>

#include "base/common.h"

struct mapped_file {
    int descriptor;
    bool is_writable;
    dev_t device;
    ino_t inode;
    size_t references;
    LIST_ENTRY(mapped_file) listed;
};

/* Those that are open, so that many mappings of a file take one descriptor. Empty when zeroed. */
LIST_HEAD(mapped_files, mapped_file);

/* Gives a reference to the file of any of the host's descriptors. Returns 0 or a negative errno. */
int mapped_file_open(struct mapped_files *files, int descriptor, struct mapped_file **file);

/* These take NULL too. */
struct mapped_file *mapped_file_hold(struct mapped_file *file);
void mapped_file_release(struct mapped_file *file);

static inline bool mapped_file_is(const struct mapped_file *file, dev_t device, ino_t inode)
{
    return file && file->device == device && file->inode == inode;
}
