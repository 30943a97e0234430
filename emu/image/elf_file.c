#include "image/elf_file.h"

#include <elfutils/libdwelf.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

#include "base/memory.h"
#include "base/text.h"

#define DEBUG_FOLDER "/usr/lib/debug"
#define LEAST_VECTOR_TABLE (2 * sizeof(uint32_t))

bool elf_file_open(struct elf_file *file, const char *path)
{
    *file = (struct elf_file){0};
    struct stat status;
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode))
        return false;
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return false;

    elf_version(EV_CURRENT);
    Elf *elf = elf_begin(descriptor, ELF_C_READ_MMAP_PRIVATE, NULL);
    GElf_Ehdr header;
    if (!gelf_getehdr(elf, &header) || header.e_ident[EI_DATA] != ELFDATA2LSB) {
        elf_end(elf);
        close(descriptor);
        return false;
    }
    *file = (struct elf_file){elf, descriptor, header};
    return true;
}

void elf_file_close(struct elf_file *file)
{
    if (file->elf) {
        elf_end(file->elf);
        close(file->descriptor);
    }
    *file = (struct elf_file){0};
}

Elf_Scn *elf_file_section(const struct elf_file *file, const char *name, GElf_Shdr *header)
{
    size_t names;
    if (elf_getshdrstrndx(file->elf, &names) != 0)
        return NULL;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(file->elf, section));) {
        if (!gelf_getshdr(section, header) || header->sh_type == SHT_NOBITS)
            continue;
        const char *its_name = elf_strptr(file->elf, names, header->sh_name);
        if (its_name && text_equal(its_name, name))
            return section;
    }
    return NULL;
}

char *elf_file_build_id(const struct elf_file *file)
{
    const void *bytes;
    ssize_t size = file->elf ? dwelf_elf_gnu_build_id(file->elf, &bytes) : 0;
    if (size <= 0)
        return NULL;
    char *text = allocate(2 * size + 1, 1);
    for (ssize_t i = 0; i < size; i++)
        snprintf(text + 2 * i, sizeof "00", "%02x", ((const uint8_t *)bytes)[i]);
    return text;
}

bool elf_file_has_debug_info(const struct elf_file *file)
{
    GElf_Shdr header;
    return elf_file_section(file, ".debug_info", &header) || elf_file_section(file, ".zdebug_info", &header);
}

bool elf_file_is_code(const struct elf_file *file, uint64_t address)
{
    GElf_Phdr segment;
    for (int i = 0; gelf_getphdr(file->elf, i, &segment); i++)
        if (segment.p_type == PT_LOAD && segment.p_flags & PF_X &&
            address - segment.p_vaddr < segment.p_memsz)
            return address >= (file->header.e_machine == EM_ARM ? LEAST_VECTOR_TABLE : sizeof(Elf64_Ehdr));
    return false;
}

/* What shows that a debug file is from the same build. A stale one would give wrong lines. */
struct proof {
    const char *build_id; /* if NULL, the checksum decides */
    GElf_Word checksum;
};

static bool is_proven(const struct elf_file *file, struct proof proof)
{
    if (!proof.build_id) {
        size_t size;
        const char *content = elf_rawfile(file->elf, &size);
        return content && crc32_z(0, (const Bytef *)content, size) == proof.checksum;
    }
    char *build_id = elf_file_build_id(file);
    bool same = build_id && text_equal(build_id, proof.build_id);
    free(build_id);
    return same;
}

/* Tries `path` unless a file is open already, and frees it. */
static void try_separate(struct elf_file *separate, char *path, struct proof proof)
{
    if (!separate->elf && elf_file_open(separate, path))
        if (!elf_file_has_debug_info(separate) || !is_proven(separate, proof))
            elf_file_close(separate);
    free(path);
}

static void try_build_id(struct elf_file *separate, const char *root, struct proof proof)
{
    const char *id = proof.build_id;
    try_separate(separate, text_format("%s" DEBUG_FOLDER "/.build-id/%.2s/%s.debug", root, id, id + 2),
                 proof);
}

static void try_debuglink(struct elf_file *separate, const char *folder, const char *link,
                          const char *sysroot, struct proof proof)
{
    try_separate(separate, text_format("%s/%s", folder, link), proof);
    try_separate(separate, text_format("%s/.debug/%s", folder, link), proof);
    try_separate(separate, text_format(DEBUG_FOLDER "%s/%s", folder, link), proof);
    if (sysroot && text_starts_with(folder, sysroot))
        try_separate(separate,
                     text_format("%s" DEBUG_FOLDER "/%s/%s", sysroot, folder + strlen(sysroot), link), proof);
}

bool elf_file_open_separate(struct elf_file *separate, const struct elf_file *file, const char *path,
                            const char *sysroot)
{
    *separate = (struct elf_file){0};
    char *build_id = elf_file_build_id(file);
    struct proof proof = {.build_id = build_id};
    if (build_id && sysroot)
        try_build_id(separate, sysroot, proof);
    if (build_id)
        try_build_id(separate, "", proof);

    const char *link = dwelf_elf_gnu_debuglink(file->elf, &proof.checksum);
    char *folder = realpath(path, NULL);
    if (link && folder) {
        *strrchr(folder, '/') = '\0';
        try_debuglink(separate, folder, link, sysroot, proof);
    }
    free(folder);
    free(build_id);
    return separate->elf;
}
