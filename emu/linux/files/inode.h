/* What the guest is told of the host's files, in place of what would differ from run to run: their numbers,
 * and the times and modes that its own changes gave them.
 *
 * A file is named as for fstatat, with an empty path for the descriptor itself. Call these after the change.
 */
#pragma once

#include <sys/stat.h>

#include "base/common.h"

struct process;
struct files;
struct pipe;

/* Numbers are given in order of first sight. */
uint64_t inode_number(struct files *files, dev_t device, ino_t host_number);

/* A new file gets a new number, since the host reuses its own at whim. */
void inode_made(struct files *files, int directory, const char *path, mode_t permissions);

void inode_modified(struct files *files, int directory, const char *path);
void inode_entry_changed(struct files *files, int directory, const char *path); /* modifies its folder */

/* Where to keep the pipe of a FIFO that the guest made; NULL for any other file. */
struct pipe **inode_pipe(struct files *files, int directory, const char *path);

/* The guest has set these itself, so the host's are right. */
void inode_time_set(struct files *files, int directory, const char *path);
void inode_mode_set(struct files *files, int directory, const char *path);

/* Takes the host's clock and umask out of a status. */
void inode_hide_host(struct process *process, struct stat *status);
