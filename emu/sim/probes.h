/* What watches the program on the engine's thread. As code is mapped, it opens the file's image and tells the
 * trace. It sets watches on bookmarks, on the ends of --between, on the function to --measure and on the
 * allocator. */
#pragma once

#include "platform/platform.h"
#include "profile/warning.h"
#include "sim/options.h"
#include "sim/visits.h"

struct probes;

/* Fails only for a malformed `between`. Separate debug files are looked for under `sysroot`, if that is not
 * NULL, before the host's folders. The probes own the images, so close them after the recorders. */
struct probes *probes_open(struct visits *visits, const struct run_options *options, const char *sysroot,
                           struct error *error);
void probes_close(struct probes *probes);

/* Call this whenever part of a file becomes executable. A file that is not ELF counts as generated code. */
void probes_code_mapped(struct probes *probes, struct processor *processor, const struct code_mapping *code);

/* These two are for after the run. */
void probes_warn(const struct probes *probes, warning_list *warnings);

/* For when there has been no visit to measure: says why. */
void probes_explain_unmeasured(const struct probes *probes, struct error *error);
