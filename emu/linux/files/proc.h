/* The folders of processes and threads under /proc. */
#pragma once

#include "linux/internal.h"

struct proc_name {
    struct process *process;
    struct thread *thread; /* the one named, or the first; NULL for a zombie */
    const char *rest;      /* what follows its folder */
};

/* Fails unless `name` is in or beneath such a folder. */
bool proc_parse(struct process *asker, const char *name, struct proc_name *parsed);

typedef void proc_printer(const struct proc_name *name, FILE *out);

/* NULL unless it names one of their files. */
proc_printer *proc_find(const struct proc_name *name);

bool proc_is_folder(const struct proc_name *name);
void proc_list(const struct proc_name *name, entry_adder *add, void *context);

/* A thread's name is the one thing that can be written. */
int proc_open_to_write(struct process *asker, const struct proc_name *name, int flags, const char *path,
                       struct file **file);
