/* Everything that exec needs, opened and checked before the old program is given up. */
#pragma once

#include "image/executable.h"

struct binary {
    int descriptor; /* the host's, or -1 */
    char *name;     /* as the guest knows it */
    struct executable elf;
};

/* It owns the strings. */
typedef ARRAY(char *) string_list;

struct launch {
    struct binary program, loader; /* A static program has no loader. */
    string_list arguments, environment;
    char *script_name; /* for the interpreter, if the file is a script; NULL for the program's `name` */
    char *sysroot;     /* as given, or the default; NULL for the host's own files */
};

/* An empty one, to fill and in any case to release. */
struct launch launch_create(const char *sysroot);
void launch_release(struct launch *launch);

/* Opens the file at `host_path`, relative to the host's `directory`. If it is a script, this goes on to
 * its interpreter, and changes the arguments as Linux does, passing `name` for the script. Returns 0, or a
 * negative errno and a message that goes on from the file's name. */
int launch_prepare(struct launch *launch, int directory, const char *host_path, const char *name,
                   struct error *error);

bool launch_is_script(const char *host_path);
