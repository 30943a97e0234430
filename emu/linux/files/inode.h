/* What the guest is told of the host's files, in place of what would differ from run to run: their numbers,
 * and the times and modes that its own changes gave them.
 *
 * A file is named as for fstatat, with an empty path for the descriptor itself. Call these after the change.
 */
#pragma once

#include <sys/stat.h>

#include "base/common.h"

struct process;
struct kernel;
struct pipe;

/* Numbers are given in order of first sight. */
uint64_t inode_number(struct kernel *kernel, dev_t device, ino_t host_number);

/* Hashes that no other file has. The second changes whenever the guest modifies it. */
uint64_t inode_identity(struct kernel *kernel, dev_t device, ino_t host_number);
uint64_t inode_version(struct kernel *kernel, dev_t device, ino_t host_number);

/* A new file gets a new number, since the host reuses its own at whim. */
void inode_made(struct kernel *kernel, int directory, const char *path, mode_t permissions);

void inode_modified(struct kernel *kernel, int directory, const char *path);
void inode_entry_changed(struct kernel *kernel, int directory, const char *path); /* modifies its folder */

/* Where to keep the pipe of a FIFO that the guest made; NULL for any other file. */
struct pipe **inode_pipe(struct kernel *kernel, int directory, const char *path);

/* The guest has set these itself. `flags` are for fstatat, and `times` as for utimensat. */
void inode_times_set(struct kernel *kernel, int directory, const char *path, int flags,
                     const struct timespec times[2]);
void inode_mode_set(struct kernel *kernel, int directory, const char *path);

/* Takes the host's clock and umask out of a status. Returns whether the guest has changed the file. */
bool inode_hide_host(struct kernel *kernel, struct stat *status);
