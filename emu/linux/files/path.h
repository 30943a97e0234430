/* From the guest's names for files to the host's.
 *
 * The length of a path changes what a program does with it, and so its counts. The two paths that a
 * program can learn without being told, its working directory and its own, therefore appear under aliases
 * that are the same everywhere. Each part of an alias is a folder in its own right, standing for a parent,
 * because programs resolve ".." by cutting off the last part. */
#pragma once

#include <limits.h>
#include <sys/types.h>

#include "engine/engine.h"
#include "platform/platform.h"

struct file;
struct process;

enum { ALIAS_WORK, ALIAS_PROGRAM, ALIAS_COUNT };

struct paths {
    const char *sysroot;
    bool real;                  /* there are no aliases */
    char *aliased[ALIAS_COUNT]; /* the host's folders, or NULL */
};

/* A working directory and a umask, which processes may share. */
struct fs_state {
    unsigned references;
    int work; /* the host's descriptor */
    char *work_name;
    mode_t umask;
    mode_t host_umask; /* The user's own applies as well, until the guest sets one. */
};

void paths_open(struct paths *paths, const struct platform_config *config);
void paths_close(struct paths *paths);

/* Points the program's alias at its folder, and returns the guest's name for it, to be freed. */
char *paths_name_program(struct paths *paths, const char *host_path, bool is_script);

/* The name, to be freed, that Linux would report for the file that the guest opened as `name`. */
char *paths_settled_name(const struct paths *paths, const char *name, int descriptor);

/* These give a reference. */
struct fs_state *fs_open(const struct paths *paths, mode_t host_umask);
struct fs_state *fs_copy(const struct fs_state *fs);
struct fs_state *fs_hold(struct fs_state *fs);
void fs_release(struct fs_state *fs); /* may be NULL */

static inline mode_t fs_host_mode(const struct fs_state *fs, mode_t mode)
{
    return mode & ~(fs->umask | fs->host_umask);
}

struct path {
    char guest[PATH_MAX]; /* absolute, with no "." or ".." */
    int directory;        /* for the host's *at calls */
    char host[PATH_MAX];  /* empty if the host has no such file to offer */
    bool synthetic;       /* it is somewhere that only synthetic.c fills */

    /* For /proc/self/exe and its like: what the link says, and for /proc/self/fd/N, the file. */
    const char *link;
    char own_id[sizeof "2147483647"]; /* for that of /proc/self to point to */
    struct file *file;
};

/* Resolves the name at `address` against the guest's descriptor `directory`. Of `flags`, only
 * AT_EMPTY_PATH matters: it lets an empty name stand for that descriptor. */
int path_read(struct process *process, int directory, uint64_t address, int flags, struct path *path);

/* The same for a name that has been read, against the working directory. */
int path_resolve(struct process *process, const char *name, struct path *path);

/* A path by which the host can open the file again, at least while `descriptor` is open. To be freed. */
char *path_of_host_descriptor(int descriptor);

const char *path_work_alias(void);
bool path_is_aliased(const char *name);
bool path_mentions_alias(const void *text, size_t size);
