/* The translations and watches of one space. */
#pragma once

#include "engine/translator.h"

struct translations;

struct translations *translations_open(struct translator *translator, struct space *space);
void translations_close(struct translations *translations);

struct translation *translations_find(const struct translations *translations, uint64_t address);

/* The translation at an executable address: the known one if it is still good, or else a new one. */
struct translation *translations_require(struct translations *translations, uint64_t address);

/* Checks a suspect translation against memory, and drops it if it differs. */
bool translations_confirm(struct translations *translations, struct translation *translation);

/* Puts the translation's patches into guest memory until translations_unpatch. That learns from `translated`
 * how many bytes Unicorn took, and cuts the translation to match; 0 means that it did not finish. */
void translations_patch(struct translations *translations, struct translation *translation);
void translations_unpatch(struct translations *translations, struct translation *translation,
                          uint32_t translated);

/* For a space_observer. */
void translations_invalidate(struct translations *translations, uint64_t start, uint64_t end, bool replaced);

void translations_watch(struct translations *translations, struct watch watch);
void translations_copy_watches(struct translations *translations, const struct translations *source);
void translations_fire_watches(struct translations *translations, uint64_t address,
                               struct processor *processor);
