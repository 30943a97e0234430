/* An instruction's text, from Capstone. */
#pragma once

#include <capstone/capstone.h>

#include "isa/isa.h"

struct printer;

struct printer *printer_open(cs_arch architecture, cs_mode mode);
void printer_close(struct printer *printer);

/* False unless Capstone takes the `length` bytes for exactly one instruction. */
bool printer_print(struct printer *printer, const uint8_t *code, size_t length, uint64_t address,
                   struct instruction_text *text);
