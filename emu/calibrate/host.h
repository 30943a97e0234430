/* What this machine says of itself. */
#pragma once

#include "calibrate/candidate.h"

/* Empty when zeroed. */
struct host {
    char *name, *vendor, *features;
    struct cache_shape caches[4]; /* L1I, L1D, L2 and L3; zeros where it does not say */
};

/* Clear it whatever the result. */
bool host_read(struct host *host, struct error *error);
void host_clear(struct host *host);

/* The built-in model that differs least in vendor, features and caches. The caller frees the name. */
char *host_nearest_model(const struct host *host);

/* Gives the candidate each of the host's caches that differs, and that a model can have. */
void host_give_caches(const struct host *host, struct candidate *candidate);
