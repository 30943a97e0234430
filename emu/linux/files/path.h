/* From the guest's names for files to the host's.
 *
 * The length of a path changes what a program does with it, and so its counts. The two paths that a
 * program can learn without being told, its working directory and its own, therefore appear under aliases
 * that are the same everywhere. Each part of an alias is a folder in its own right, standing for a parent,
 * because programs resolve ".." by cutting off the last part. */
#pragma once

#include <limits.h>

#include "linux/process.h"

struct file;

enum { ALIAS_WORK, ALIAS_PROGRAM, ALIAS_COUNT };

struct paths {
    const char *sysroot;
    bool real;                  /* there are no aliases */
    char *aliased[ALIAS_COUNT]; /* the host's folders, or NULL */
    int work;                   /* the host's descriptor for the guest's working directory */
    char *work_name;
    char *executable_name, *executable_host_path;
};

void paths_open(struct paths *paths, const struct process_config *config);
void paths_close(struct paths *paths);

/* Points the program's alias at its folder, and returns the guest's name for it, to be freed. */
char *paths_name_program(struct paths *paths, const char *host_path, bool is_script);
void paths_set_executable(struct paths *paths, const char *name, int descriptor);

struct path {
    char guest[PATH_MAX]; /* absolute, with no "." or ".." */
    int directory;        /* for the host's *at calls */
    char host[PATH_MAX];  /* empty if the host has no such file to offer */
    bool synthetic;       /* it is somewhere that only synthetic.c fills */

    /* For /proc/self/exe and its like: what the link says, and for /proc/self/fd/N, the file. */
    const char *link;
    struct file *file;
};

/* Resolves the name at `address` against the guest's descriptor `directory`. Of `flags`, only
 * AT_EMPTY_PATH matters: it lets an empty name stand for that descriptor. */
int path_read(struct process *process, int directory, uint64_t address, int flags, struct path *path);

/* The same for a name that has been read, against the working directory. */
int path_resolve(struct process *process, const char *name, struct path *path);

/* A path by which the host can open the file again, at least while `descriptor` is open. To be freed. */
char *path_of_host_descriptor(int descriptor);

bool path_is_aliased(const char *name);
bool path_mentions_alias(const void *text, size_t size);

/* What follows `folder` in `path`, which is nothing or starts with a slash; or NULL if it is elsewhere. */
const char *path_beneath(const char *path, const char *folder);
