/* What model files and --set have said, before it is checked as a whole: reading it, and writing it
 * out again as one file. */
#pragma once

#include "base/memory.h"
#include "model/parameters.h"

/* A line of [costs], which overrides the table. Of those that match a form, the last wins. */
struct correction {
    char *pattern; /* as the shell's, with its @(a|b) */
    char *text;
    struct cost cost; /* for the owner of the settings to fill in */
};

/* Empty when zeroed. */
struct settings {
    struct parameters parameters;
    ARRAY(struct correction) corrections;
};

/* Reads a built-in model or a file, after whatever it extends. */
bool settings_read(struct settings *settings, const char *name, struct error *error);

/* `origin` stands for the file's name in messages. */
bool settings_read_text(struct settings *settings, const char *text, const char *origin, struct error *error);

/* Applies one KEY=VALUE. */
bool settings_set(struct settings *settings, const char *setting, struct error *error);

void settings_release(struct settings *settings);

/* For the caller to free. */
char *settings_format(const struct settings *settings);

/* Of all that can change a count, but for the rows of the table. */
uint64_t settings_digest(const struct settings *settings);

/* The names of the built-in models of one instruction set, or of all for ISA_COUNT, between commas. */
char *settings_builtin_names(enum isa isa);
