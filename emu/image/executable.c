#include "image/executable.h"

#include "isa/isa.h"

#include <inttypes.h>
#include <libelf.h>
#include <limits.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/text.h"

enum { PAGE = 4096, MAX_ALIGNMENT = 1 << 30 };
#define MAX_ADDRESS (UINT64_C(1) << 46)

static const char RUNS_ONLY[] =
    "Cyclometer runs 64-bit Linux programs for x86-64 and AArch64, and firmware for a Cortex-M";

static bool holds(uint64_t size, uint64_t offset, uint64_t length)
{
    return offset <= size && length <= size - offset;
}

static bool truncated(uint64_t size, struct error *error)
{
    return error_set(error, "is truncated: it ends after %" PRIu64 " bytes. Build or copy it again", size);
}

static bool damaged(const char *fault, struct error *error)
{
    return error_set(error, "is a damaged ELF file: %s. Build or copy it again", fault);
}

/* libelf has one answer for all of these, and users need to know which it is. */
static bool check_identity(int descriptor, uint64_t size, struct error *error)
{
    unsigned char identity[EI_NIDENT] = {0};
    if (pread(descriptor, identity, sizeof identity, 0) < SELFMAG || memcmp(identity, ELFMAG, SELFMAG) != 0)
        return error_set(error, "is not an ELF executable or a #! script%s", size ? "" : ": it is empty");
    if (identity[EI_CLASS] == ELFCLASS32)
        return error_set(error, "is a 32-bit program. %s", RUNS_ONLY);
    if (identity[EI_DATA] == ELFDATA2MSB)
        return error_set(error, "is a big-endian program. %s", RUNS_ONLY);
    return size >= sizeof(Elf64_Ehdr) || truncated(size, error);
}

static bool read_header(struct executable *executable, const Elf64_Ehdr *header, uint64_t size,
                        struct error *error)
{
    if (isa_of_elf_machine(header->e_machine) >= ISA_THUMB)
        return error_set(error, "is for another processor (ELF machine %u). %s", header->e_machine,
                         RUNS_ONLY);
    if (header->e_type == ET_REL)
        return error_set(error, "is an object file, not a program. Link it first");
    if (header->e_type != ET_EXEC && header->e_type != ET_DYN)
        return error_set(error, "is an ELF file, but not a program");
    if (header->e_phentsize != sizeof(Elf64_Phdr))
        return damaged("its program headers have the wrong size", error);
    if (!holds(size, header->e_phoff, header->e_phnum * sizeof(Elf64_Phdr)))
        return truncated(size, error);

    executable->isa = isa_of_elf_machine(header->e_machine);
    executable->movable = header->e_type == ET_DYN;
    executable->entry = header->e_entry;
    executable->header_count = header->e_phnum;
    return true;
}

static bool add_segment(struct executable *executable, const Elf64_Phdr *part, uint64_t headers_offset,
                        struct error *error)
{
    if (part->p_filesz > part->p_memsz || !holds(MAX_ADDRESS, part->p_vaddr, part->p_memsz))
        return damaged("a segment has an impossible size or address", error);
    if (part->p_filesz && (part->p_vaddr - part->p_offset) % PAGE)
        return damaged("a segment is not aligned with its place in the file", error);

    *array_push(&executable->segments) = (struct load_segment){
        .address = part->p_vaddr,
        .size = part->p_memsz,
        .offset = part->p_offset,
        .file_size = part->p_filesz,
        .protection = (part->p_flags & PF_R ? PROT_READ : 0) | (part->p_flags & PF_W ? PROT_WRITE : 0) |
                      (part->p_flags & PF_X ? PROT_EXEC : 0),
    };
    executable->low = MIN(executable->low, align_down(part->p_vaddr, PAGE));
    executable->high = MAX(executable->high, align_up(part->p_vaddr + part->p_memsz, PAGE));
    if (powerof2(part->p_align) && part->p_align <= MAX_ALIGNMENT)
        executable->alignment = MAX(executable->alignment, part->p_align);
    if (headers_offset - part->p_offset < part->p_filesz)
        executable->headers = part->p_vaddr + (headers_offset - part->p_offset);
    return true;
}

static bool read_interpreter(struct executable *executable, const Elf64_Phdr *part, int descriptor,
                             struct error *error)
{
    char path[PATH_MAX] = "";
    if (part->p_filesz >= sizeof path || pread(descriptor, path, part->p_filesz, part->p_offset) < 0 ||
        !*path)
        return damaged("it names no dynamic loader", error);
    if (!executable->interpreter)
        executable->interpreter = text_copy(path);
    return true;
}

static bool read_parts(struct executable *executable, Elf *elf, int descriptor, uint64_t size,
                       struct error *error)
{
    const Elf64_Ehdr *header = elf64_getehdr(elf);
    if (!header)
        return damaged("its header cannot be read", error);
    if (!read_header(executable, header, size, error))
        return false;

    size_t count;
    const Elf64_Phdr *parts = elf64_getphdr(elf);
    if (!parts || elf_getphdrnum(elf, &count) != 0 || count != header->e_phnum)
        return damaged("its program headers cannot be read", error);

    for (const Elf64_Phdr *part = parts; part < parts + count; part++) {
        bool loaded = part->p_type == PT_LOAD && part->p_memsz;
        bool names_loader = part->p_type == PT_INTERP;
        if ((loaded || names_loader) && part->p_filesz && !holds(size, part->p_offset, part->p_filesz))
            return truncated(size, error);
        if (loaded && !add_segment(executable, part, header->e_phoff, error))
            return false;
        if (names_loader && !read_interpreter(executable, part, descriptor, error))
            return false;
        if (part->p_type == PT_GNU_STACK)
            executable->executable_stack = part->p_flags & PF_X;
    }
    if (!executable->segments.count)
        return damaged("it has nothing to load", error);
    if (executable->movable && !executable->entry)
        return error_set(error, "is a shared library, not a program. Run a program that uses it");
    return true;
}

bool executable_read(struct executable *executable, int descriptor, struct error *error)
{
    *executable = (struct executable){.low = UINT64_MAX, .alignment = PAGE};
    struct stat status;
    uint64_t size = fstat(descriptor, &status) == 0 ? status.st_size : 0;
    if (!check_identity(descriptor, size, error))
        return false;

    elf_version(EV_CURRENT);
    Elf *elf = elf_begin(descriptor, ELF_C_READ, NULL);
    bool read = read_parts(executable, elf, descriptor, size, error);
    elf_end(elf);
    if (!read)
        executable_release(executable);
    return read;
}

void executable_release(struct executable *executable)
{
    free(executable->interpreter);
    free(executable->segments.items);
    *executable = (struct executable){0};
}
