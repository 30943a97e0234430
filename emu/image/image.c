#include "image/image.h"

#include <sys/stat.h>

#include "base/text.h"
#include "image/elf_file.h"
#include "image/imports.h"

/* The note that include/cyclometer.h writes. */
#define NOTE_SECTION ".note.cyclometer"
#define NOTE_OWNER "Cyclometer"
enum { NOTE_BEGIN = 1, NOTE_END = 2, NOTE_END_OF_SCOPE = 3 };

struct image {
    struct image_facts facts;
    struct elf_file file, separate;
    ARRAY(GElf_Phdr) code; /* its executable segments */
    struct symbols *symbols;
    struct source *source;
    struct variables *variables;
};

static void read_bookmarks(struct image *image)
{
    GElf_Shdr header;
    Elf_Data *data = elf_getdata(elf_file_section(&image->file, NOTE_SECTION, &header), NULL);
    GElf_Nhdr note;
    size_t owner_at, content_at;
    for (size_t at = 0; data && (at = gelf_getnote(data, at, &note, &owner_at, &content_at));) {
        const char *owner = (const char *)data->d_buf + owner_at;
        const char *content = (const char *)data->d_buf + content_at;
        int32_t distance;
        struct bookmark bookmark = {.begins = note.n_type == NOTE_BEGIN};
        if (note.n_namesz != sizeof NOTE_OWNER || memcmp(owner, NOTE_OWNER, sizeof NOTE_OWNER) != 0 ||
            note.n_type < NOTE_BEGIN || note.n_type > NOTE_END_OF_SCOPE || note.n_descsz <= sizeof distance ||
            content[note.n_descsz - 1] != '\0')
            continue;
        memcpy(&distance, content, sizeof distance);
        bookmark.address = header.sh_addr + content_at + distance;
        if (image->file.header.e_machine ==
            EM_ARM) /* Its note takes no room in the chip, so has no address. */
            bookmark.address = (uint32_t)distance & ~1U;
        bookmark.name = note.n_type == NOTE_END_OF_SCOPE ? NULL : content + sizeof distance;
        if (elf_file_is_code(&image->file, bookmark.address))
            *array_push(&image->facts.bookmarks) = bookmark;
    }
}

/* Having an interpreter would not tell: libc has one too. */
static bool is_program(const struct elf_file *file)
{
    if (file->header.e_type == ET_EXEC)
        return true;
    GElf_Shdr header;
    GElf_Dyn entry;
    Elf_Data *data = elf_getdata(elf_file_section(file, ".dynamic", &header), NULL);
    for (int i = 0; data && gelf_getdyn(data, i, &entry); i++)
        if (entry.d_tag == DT_FLAGS_1 && entry.d_un.d_val & DF_1_PIE)
            return true;
    return false;
}

/* Relative if it can be, so that a project's profiles do not depend on where it was checked out. */
static char *portable_path(const char *host_path, const char *path)
{
    char *real = realpath(host_path, NULL), *folder = realpath(".", NULL), *portable = NULL;
    if (real && folder && !text_equal(real, path)) {
        bool is_beneath = text_starts_with(real, folder) && real[strlen(folder)] == '/';
        portable = text_copy(is_beneath ? real + strlen(folder) + 1 : real);
    }
    free(real);
    free(folder);
    return portable;
}

struct image *image_open(const char *host_path, const char *path, const char *sysroot)
{
    struct elf_file file;
    if (!elf_file_open(&file, host_path))
        return NULL;
    struct image *image = NEW(struct image);
    image->file = file;
    GElf_Phdr segment;
    for (int i = 0; gelf_getphdr(file.elf, i, &segment); i++)
        if (segment.p_type == PT_LOAD && segment.p_flags & PF_X)
            *array_push(&image->code) = segment;

    struct image_facts *facts = &image->facts;
    struct stat status;
    GElf_Shdr header;
    facts->path = text_copy(path);
    facts->host_path = portable_path(host_path, path);
    facts->name = basename(facts->path);
    facts->build_id = elf_file_build_id(&file);
    facts->modified = fstat(file.descriptor, &status) == 0 ? status.st_mtime : 0;
    facts->is_program = is_program(&file);
    facts->has_debug_info =
        elf_file_has_debug_info(&file) || elf_file_open_separate(&image->separate, &file, host_path, sysroot);
    facts->has_symbols =
        elf_file_section(&file, ".symtab", &header) || elf_file_section(&image->separate, ".symtab", &header);
    read_bookmarks(image);
    return image;
}

void image_close(struct image *image)
{
    if (!image)
        return;
    source_close(image->source);
    symbols_free(image->symbols);
    variables_free(image->variables);
    elf_file_close(&image->separate);
    elf_file_close(&image->file);
    free(image->code.items);
    free(image->facts.bookmarks.items);
    free(image->facts.build_id);
    free(image->facts.path);
    free(image->facts.host_path);
    free(image);
}

const struct image_facts *image_facts(const struct image *image)
{
    return &image->facts;
}

bool image_bias(const struct image *image, uint64_t start, uint64_t length, uint64_t offset, uint64_t *bias)
{
    array_each(segment, &image->code) {
        if (offset < segment->p_offset + segment->p_filesz && segment->p_offset < offset + length) {
            *bias = (start - offset) - (segment->p_vaddr - segment->p_offset);
            return true;
        }
    }
    return false;
}

const struct symbols *image_symbols(struct image *image)
{
    if (!image->symbols)
        image->symbols = symbols_read(&image->file, &image->separate);
    return image->symbols;
}

struct source *image_source(struct image *image)
{
    if (!image->source)
        image->source = source_open(&image->file, image->separate.elf ? &image->separate : &image->file);
    return image->source;
}

const struct variables *image_variables(struct image *image)
{
    if (!image->variables)
        image->variables = variables_read(&image->file, &image->separate);
    return image->variables;
}

char *image_import_name(struct image *image, uint64_t slot)
{
    struct import import = import_at(&image->file, slot);
    if (import.name)
        return text_copy(import.name);
    const struct symbol *resolver =
        import.resolver ? symbols_find(image_symbols(image), import.resolver) : NULL;
    const char *suffix = resolver && resolver->name ? strstr(resolver->name, RESOLVER_SUFFIX) : NULL;
    return suffix ? text_format("%.*s", (int)(suffix - resolver->name), resolver->name) : NULL;
}
