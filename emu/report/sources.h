/* The source files that a profile names, read on demand and checked against what was run. */
#pragma once

#include "base/map.h"
#include "profile/reading/profile.h"

/* "OLD=NEW" for each source tree that has moved. The first that fits a path applies. */
typedef ARRAY(const char *) source_maps;

enum source_state { SOURCE_CURRENT, SOURCE_CHANGED, SOURCE_MISSING };

struct source_text {
    char *path; /* where it was looked for */
    enum source_state state;
    ARRAY(char *) lines; /* printable, with tabs expanded */
};

/* Set `maps`, and zero the rest. */
struct sources {
    source_maps maps;
    struct map by_file;
};

/* Where the file is looked for, for the caller to free. */
char *sources_locate(const struct sources *sources, const struct profile_file *file);

const struct source_text *sources_get(struct sources *sources, const struct profile_file *file);

/* Leaves only the maps, ready for another profile. */
void sources_forget(struct sources *sources);
void sources_clear(struct sources *sources);

/* From 1. It is "" for a line that the file does not have. */
const char *source_text_line(const struct source_text *source, unsigned number);
