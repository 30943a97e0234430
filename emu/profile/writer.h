/* Saves what a recorder has counted as a profile: see schema.sql. */
#pragma once

#include "base/file.h"
#include "model/model.h"
#include "profile/coverage.h"
#include "profile/recorder.h"
#include "profile/stack_depth.h"
#include "profile/warning.h"

/* What the recorder cannot know about the run. */
struct run_facts {
    char *const *command; /* the program and its arguments, ended by NULL */
    const struct model *model;
    bool cold;
    struct coverage coverage;
    bool complete;      /* the program ran to its own exit, or as far as it was asked to */
    const char *ending; /* "exited with status 0", "killed by SIGSEGV in walk (walk.c:12)" */
    int exit_status;
    warning_list warnings; /* The writer adds those about regions, modules and its own limits. */
    stack_depth_list stacks;
    bool totals_only; /* Leave out the code: the profile is just for the totals of the run and its regions. */
};

/* Fills the draft, which the caller then commits or discards. It ends the recording: calls and
 * regions that are still open end here, and the recorder can read no more. */
bool profile_write(struct recorder *recorder, const struct run_facts *facts, const struct draft *draft,
                   struct error *error);
