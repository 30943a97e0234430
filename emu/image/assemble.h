/* Assembly text into machine code, by way of the installed assembler. */
#pragma once

#include "base/error.h"
#include "base/memory.h"
#include "isa/instruction.h"

typedef ARRAY(uint8_t) byte_list;

/* Takes the syntax of our listings. A branch to a bare address becomes a short one to itself. */
bool assemble(enum isa isa, const char *text, byte_list *code, struct error *error);
