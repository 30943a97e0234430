#include "image/firmware_file.h"

#include <string.h>

#include "base/file.h"
#include "image/elf_file.h"

enum { MAX_FILE = 1 << 30 };

/* From Arm's ABI: tags, and the values that concern us. */
enum {
    TAG_FILE = 1,
    TAG_CPU_RAW_NAME = 4,
    TAG_CPU_NAME,
    TAG_CPU_ARCH,
    TAG_PROFILE,
    TAG_FP_ARCH = 10,
    TAG_COMPATIBILITY = 32
};
enum { ARCH_V7 = 10, ARCH_V6_M, ARCH_V6S_M, ARCH_V7E_M, FP_ARMV8 = 7 };

struct cursor {
    const uint8_t *at, *end;
};

/* Values past the first byte's mean nothing to us. */
static unsigned read_uleb128(struct cursor *cursor)
{
    unsigned first = cursor->at < cursor->end ? *cursor->at : 0;
    while (cursor->at < cursor->end && *cursor->at++ & 0x80)
        ;
    return first;
}

static void skip_string(struct cursor *cursor)
{
    while (cursor->at < cursor->end && *cursor->at++)
        ;
}

/* Toolchains put those of the whole file first. libelf does not read them. */
static void read_attributes(const struct elf_file *file, unsigned values[static TAG_COMPATIBILITY])
{
    static const char vendor[] = "aeabi";
    enum { VENDOR_AT = 5, TAG_AT = VENDOR_AT + sizeof vendor, FIRST_AT = TAG_AT + 5 };
    GElf_Shdr header;
    Elf_Data *data = elf_getdata(elf_file_section(file, ".ARM.attributes", &header), NULL);
    const uint8_t *bytes = data ? data->d_buf : NULL;
    if (!bytes || data->d_size < FIRST_AT || memcmp(bytes + VENDOR_AT, vendor, sizeof vendor) != 0 ||
        bytes[TAG_AT] != TAG_FILE)
        return;
    uint32_t size;
    memcpy(&size, bytes + TAG_AT + 1, sizeof size);
    for (struct cursor cursor = {bytes + FIRST_AT, bytes + MIN(TAG_AT + (size_t)size, data->d_size)};
         cursor.at < cursor.end;) {
        unsigned tag = read_uleb128(&cursor);
        bool is_string =
            tag == TAG_CPU_RAW_NAME || tag == TAG_CPU_NAME || (tag > TAG_COMPATIBILITY && tag % 2);
        unsigned value = is_string ? 0 : read_uleb128(&cursor);
        if (is_string || tag == TAG_COMPATIBILITY)
            skip_string(&cursor);
        else if (tag < TAG_COMPATIBILITY)
            values[tag] = value;
    }
}

static bool choose_core(struct firmware_file *firmware, const struct elf_file *file, struct error *error)
{
    unsigned values[TAG_COMPATIBILITY] = {[TAG_CPU_ARCH] = ARCH_V7E_M, [TAG_PROFILE] = 'M'};
    read_attributes(file, values);
    unsigned arch = values[TAG_CPU_ARCH];
    if (values[TAG_PROFILE] != 'M' || arch < ARCH_V7 || !(firmware->entry & 1 || !firmware->entry))
        return error_set(
            error, "is a 32-bit Arm program, but not for a Cortex-M. For Linux, build it for AArch64. For a "
                   "microcontroller, compile and link with -mcpu=cortex-m4 or the like");
    if (arch > ARCH_V7E_M || values[TAG_FP_ARCH] >= FP_ARMV8)
        return error_set(
            error,
            "is built for %s, which has no model, as we have no measurements to check one against. "
            "Build it for a Cortex-M0, M0+, M3 or M4",
            arch > ARCH_V7E_M ? "ARMv8-M, as of a Cortex-M33" : "a Cortex-M7");
    firmware->core = arch == ARCH_V7 ? "cortex-m3" : arch == ARCH_V7E_M ? "cortex-m4" : "cortex-m0";
    return true;
}

static int ascending(const void *left, const void *right)
{
    const uint32_t *a = left, *b = right;
    return (*a > *b) - (*a < *b);
}

static void list_starts(struct firmware_file *firmware, const struct elf_file *file)
{
    GElf_Shdr header;
    array_each(segment, &firmware->segments) {
        *array_push(&firmware->starts) = segment->load_address;
        for (Elf_Scn *section = NULL; (section = elf_nextscn(file->elf, section));)
            if (gelf_getshdr(section, &header) && header.sh_flags & SHF_ALLOC &&
                header.sh_addr - segment->address < segment->size)
                *array_push(&firmware->starts) = segment->load_address + (header.sh_addr - segment->address);
    }
    array_sort(&firmware->starts, ascending);
}

static bool read_segments(struct firmware_file *firmware, const struct elf_file *file, size_t size,
                          struct error *error)
{
    enum { MAX_SEGMENTS = 256 };
    GElf_Phdr part;
    for (int i = 0; gelf_getphdr(file->elf, i, &part); i++) {
        if (part.p_type != PT_LOAD || !part.p_filesz)
            continue;
        if (part.p_offset + part.p_filesz > size)
            return error_set(error, "is truncated: it ends after %zu bytes. Build or copy it again", size);
        if (firmware->segments.count == MAX_SEGMENTS)
            return error_set(error, "has more than %d segments, which is the limit", MAX_SEGMENTS);
        *array_push(&firmware->segments) = (struct firmware_segment){
            part.p_paddr, part.p_vaddr, part.p_offset, part.p_filesz, part.p_flags & PF_X};
    }
    return firmware->segments.count ||
           error_set(error, "has nothing to load. If it is an object file, link it first");
}

bool firmware_file_is_at(const char *path)
{
    struct elf_file file;
    const Elf32_Ehdr *header = elf_file_open(&file, path) ? elf32_getehdr(file.elf) : NULL;
    bool is_firmware = header && header->e_machine == EM_ARM;
    elf_file_close(&file);
    return is_firmware;
}

bool firmware_file_read(struct firmware_file *firmware, const char *path, struct error *error)
{
    size_t size;
    *firmware = (struct firmware_file){.bytes = file_read(path, MAX_FILE, &size, error)};
    struct elf_file file;
    if (!firmware->bytes || !elf_file_open(&file, path))
        return error_set(error, "cannot be read%s%s", firmware->bytes ? "" : ": ",
                         firmware->bytes ? "" : error->message);
    firmware->entry = file.header.e_entry;
    bool read = read_segments(firmware, &file, size, error) && choose_core(firmware, &file, error);
    list_starts(firmware, &file);
    elf_file_close(&file);
    return read;
}

void firmware_file_release(struct firmware_file *file)
{
    free(file->bytes);
    free(file->segments.items);
    free(file->starts.items);
}
