/* An ELF file, open for reading with libelf. Private to this folder. */
#pragma once

#include <gelf.h>

#include "base/common.h"

struct elf_file {
    Elf *elf; /* NULL if there is no file; the functions below then find nothing */
    int descriptor;
    GElf_Ehdr header;
};

/* False unless `path` is a regular file that holds little-endian ELF. */
bool elf_file_open(struct elf_file *file, const char *path);
void elf_file_close(struct elf_file *file);

/* The first section of that name with content in the file, or NULL. */
Elf_Scn *elf_file_section(const struct elf_file *file, const char *name, GElf_Shdr *header);

/* The build id in hexadecimal, for the caller to free; or NULL. */
char *elf_file_build_id(const struct elf_file *file);

bool elf_file_has_debug_info(const struct elf_file *file);

/* Whether the file maps `address` as code. The linker leaves references to code that it dropped
 * pointing at or near 0, which is never code, since the file's header or a vector table is there. */
bool elf_file_is_code(const struct elf_file *file, uint64_t address);

/* Opens the separate debug file of `file`, which is at `path`, if this machine has it: by build id,
 * then by debuglink. `sysroot` may be NULL. */
bool elf_file_open_separate(struct elf_file *separate, const struct elf_file *file, const char *path,
                            const char *sysroot);
