/* Fills a profile's arrays from its tables. Each fails only if the profile is damaged. */
#pragma once

#include "profile/reading/profile.h"

/* All but those below. */
bool load_outline(struct profile *profile, struct error *error);

/* These do nothing the second time. */
bool load_instructions(struct profile *profile, struct error *error);
bool load_paths(struct profile *profile, struct error *error);
bool load_outermost(struct profile *profile, struct error *error);

/* Copies an instruction's machine code, and returns its size: 0 if it cannot be read. */
size_t load_instruction_bytes(struct profile *profile, const struct profile_instruction *instruction,
                              uint8_t *bytes, size_t room);
