#include "image/symbols.h"

#include <elfutils/libdw.h>

#include "base/hash.h"
#include "base/names.h"
#include "base/text.h"
#include "image/demangle.h"
#include "image/elf_file.h"
#include "image/function_name.h"
#include "image/spans.h"

typedef ARRAY(struct symbol) symbol_list;

struct symbols {
    symbol_list all;
    struct spans functions, stubs;
    struct names tidied; /* names that lost a version such as "@GLIBC_2.2.5", or gained a suffix */
};

/* Symbols of no size reach to the next one. Until that is known, this bit marks their `size` as
 * the distance to the end of their section. */
#define OPEN_ENDED (UINT64_C(1) << 63)

static const char *tidy_name(struct symbols *symbols, const char *name, int type)
{
    bool needs_suffix = type == STT_GNU_IFUNC;
    if (!strchr(name, '@') && !needs_suffix)
        return name;
    char *copy = text_format("%.*s%s", (int)strcspn(name, "@"), name, needs_suffix ? RESOLVER_SUFFIX : "");
    name = names_intern(&symbols->tidied, copy)->text;
    free(copy);
    return name;
}

static bool code_section_of(Elf *elf, const GElf_Sym *entry, GElf_Shdr *section)
{
    return entry->st_shndx < SHN_LORESERVE && gelf_getshdr(elf_getscn(elf, entry->st_shndx), section) &&
           section->sh_flags & SHF_EXECINSTR && entry->st_value - section->sh_addr < section->sh_size;
}

/* Nothing marks merged functions, so we tell them from deliberate aliases by how libraries make those: weak,
 * or with reserved names. In C++ and Rust neither says anything. */
static bool could_be_merged(const GElf_Sym *entry, const char *name)
{
    bool is_mangled = text_starts_with(name, "_Z") || text_starts_with(name, "_R");
    bool is_plain = name[0] != '_' && !strchr(name, '@') && GELF_ST_BIND(entry->st_info) != STB_WEAK;
    return GELF_ST_TYPE(entry->st_info) == STT_FUNC && entry->st_size && (is_mangled || is_plain);
}

/* Labels are symbols of no type, as assembly code often has. False if there is no such table. */
static bool read_table(struct symbols *symbols, const struct elf_file *file, const char *table_name,
                       symbol_list *labels)
{
    GElf_Shdr table, section;
    Elf_Data *data = elf_getdata(elf_file_section(file, table_name, &table), NULL);
    uint32_t object = 1;
    GElf_Sym entry;
    for (int i = 0; data && gelf_getsym(data, i, &entry); i++) {
        int type = GELF_ST_TYPE(entry.st_info);
        object += type == STT_FILE;
        if (type != STT_FUNC && type != STT_GNU_IFUNC && type != STT_NOTYPE)
            continue;
        const char *name = elf_strptr(file->elf, table.sh_link, entry.st_name);
        if (file->header.e_machine == EM_ARM) /* Its lowest bit says that it is Thumb. */
            entry.st_value &= ~UINT64_C(1);
        /* Arm marks stretches of code and data with $x, $t and $d. */
        if (!name || !name[0] || name[0] == '$' || text_starts_with(name, ".L") ||
            !code_section_of(file->elf, &entry, &section))
            continue;

        uint64_t room = section.sh_addr + section.sh_size - entry.st_value;
        symbol_list *list = type == STT_NOTYPE && !entry.st_size ? labels : &symbols->all;
        *array_push(list) = (struct symbol){
            .address = entry.st_value,
            .size = entry.st_size ? MIN(entry.st_size, room) : room | OPEN_ENDED,
            .name = tidy_name(symbols, name, type),
            .is_merged = could_be_merged(&entry, name),
            .object = GELF_ST_BIND(entry.st_info) == STB_LOCAL ? object : 0,
        };
    }
    return data;
}

/* Every toolchain for our instruction sets gives a function's place in .eh_frame as a 32-bit
 * relative address and a 32-bit length. An entry in another encoding would not point at code. */
static void read_unwinding(const struct elf_file *file, symbol_list *found)
{
    GElf_Shdr header;
    Elf_Data *data = elf_getdata(elf_file_section(file, ".eh_frame", &header), NULL);
    if (!data || !data->d_buf)
        return;
    const unsigned char *identity = file->header.e_ident;
    Dwarf_CFI_Entry entry;
    for (Dwarf_Off at = 0; dwarf_next_cfi(identity, data, true, at, &at, &entry) == 0;) {
        struct {
            int32_t offset;
            uint32_t size;
        } place;
        if (dwarf_cfi_cie_p(&entry) || entry.fde.end - entry.fde.start < (ptrdiff_t)sizeof place)
            continue;
        memcpy(&place, entry.fde.start, sizeof place);
        uint64_t address = header.sh_addr + (entry.fde.start - (const uint8_t *)data->d_buf) + place.offset;
        if (place.size && elf_file_is_code(file, address))
            *array_push(found) = (struct symbol){.address = address, .size = place.size};
    }
}

/* Adds those of `candidates` that are not in a function already, and frees the list. */
static void add_uncovered(struct symbols *symbols, symbol_list *candidates)
{
    struct spans covered = {0};
    array_each(symbol, &symbols->all) {
        uint64_t size = symbol->size & OPEN_ENDED ? 1 : symbol->size;
        spans_add(&covered, symbol->address, symbol->address + size, symbols);
    }
    spans_seal(&covered);
    array_each(candidate, candidates)
        if (!spans_find(&covered, candidate->address) && !symbols_is_plt(symbols, candidate->address))
            *array_push(&symbols->all) = *candidate;
    spans_clear(&covered);
    free(candidates->items);
}

/* At one address an exported name comes first, since stripping leaves it; then the plainest. */
static int by_address_and_merit(const void *left, const void *right)
{
    const struct symbol *a = left, *b = right;
    if (a->address != b->address)
        return a->address < b->address ? -1 : 1;
    if (!a->name || !b->name)
        return !a->name - !b->name;
    int order = !b->object - !a->object;
    if (order == 0)
        order = (int)strspn(a->name, "_") - (int)strspn(b->name, "_");
    if (order == 0)
        order = (int)strlen(a->name) - (int)strlen(b->name);
    return order ? order : strcmp(a->name, b->name);
}

static char *written_name(const struct symbol *symbol)
{
    char *name = demangle(symbol->name), *base = function_name_base(name);
    free(name);
    return base;
}

/* Leaves `is_merged` on one symbol for each function of the source, if there are several. */
static void settle_merged(struct symbol *first)
{
    struct names functions = {0};
    struct symbol *end = first + first->alias_count + 1;
    for (struct symbol *symbol = first; first->alias_count && symbol < end; symbol++) {
        char *name = symbol->is_merged ? written_name(symbol) : NULL;
        symbol->is_merged = name && !names_find(&functions, name);
        if (name)
            names_intern(&functions, name);
        free(name);
    }
    for (struct symbol *symbol = first; symbol < end; symbol++)
        symbol->is_merged &= functions.all.count > 1;
    names_clear(&functions);
}

static void index_functions(struct symbols *symbols)
{
    array_sort(&symbols->all, by_address_and_merit);
    for (size_t i = 0, next; i < symbols->all.count; i = next) {
        struct symbol *symbol = &symbols->all.items[i];
        uint64_t size = 0;
        for (next = i; next < symbols->all.count && symbols->all.items[next].address == symbol->address;
             next++)
            if (!(symbols->all.items[next].size & OPEN_ENDED))
                size = MAX(size, symbols->all.items[next].size);
        if (size == 0) {
            size = symbol->size & ~OPEN_ENDED;
            if (next < symbols->all.count)
                size = MIN(size, symbols->all.items[next].address - symbol->address);
        }
        symbol->alias_count = next - i - 1;
        settle_merged(symbol);
        for (size_t alias = i; alias < next; alias++)
            symbols->all.items[alias].size = size;
        spans_add(&symbols->functions, symbol->address, symbol->address + size, symbol);
    }
    spans_seal(&symbols->functions);
}

/* For "walk.cold" or "walk.cold.2", the length of "walk"; otherwise 0. */
static size_t cold_stem(const char *name)
{
    const char *suffix = name ? strstr(name, ".cold") : NULL;
    if (!suffix)
        return 0;
    const char *rest = suffix + strlen(".cold");
    return rest[strspn(rest, ".0123456789")] ? 0 : suffix - name;
}

static uint64_t name_key(const char *name, size_t length, uint32_t object)
{
    return hash_more(hash_bytes(name, length), &object, sizeof object);
}

/* Static functions can share a name, so a cold part looks in its own object file first. The linker
 * moves hidden symbols out of theirs, so then any function of the name will do. */
static void join_cold_parts(struct symbols *symbols)
{
    const uint32_t any_object = UINT32_MAX;
    struct map by_name = {0};
    array_each(symbol, &symbols->all) {
        if (!symbol->name)
            continue;
        size_t length = strlen(symbol->name);
        uint64_t anywhere = name_key(symbol->name, length, any_object);
        map_put(&by_name, name_key(symbol->name, length, symbol->object), symbol);
        if (!symbol->object || !map_get(&by_name, anywhere))
            map_put(&by_name, anywhere, symbol);
    }
    array_each(part, &symbols->all) {
        size_t stem = cold_stem(part->name);
        if (!stem)
            continue;
        const struct symbol *whole = map_get(&by_name, name_key(part->name, stem, part->object));
        if (!whole)
            whole = map_get(&by_name, name_key(part->name, stem, any_object));
        if (whole)
            part->whole = spans_find(&symbols->functions, whole->address);
    }
    map_clear(&by_name);
}

static void find_stubs(struct symbols *symbols, const struct elf_file *file)
{
    static const char *const sections[] = {".plt", ".plt.got", ".plt.sec", ".iplt"};
    GElf_Shdr header;
    for (size_t i = 0; i < COUNT_OF(sections); i++)
        if (elf_file_section(file, sections[i], &header))
            spans_add(&symbols->stubs, header.sh_addr, header.sh_addr + header.sh_size, symbols);
    spans_seal(&symbols->stubs);
}

struct symbols *symbols_read(const struct elf_file *file, const struct elf_file *separate)
{
    struct symbols *symbols = NEW(struct symbols);
    find_stubs(symbols, file);

    symbol_list labels = {0}, unnamed = {0};
    if (!read_table(symbols, file, ".symtab", &labels) && !read_table(symbols, separate, ".symtab", &labels))
        read_table(symbols, file, ".dynsym", &labels);
    add_uncovered(symbols, &labels);
    read_unwinding(file, &unnamed);
    add_uncovered(symbols, &unnamed);

    index_functions(symbols);
    join_cold_parts(symbols);
    return symbols;
}

void symbols_free(struct symbols *symbols)
{
    if (!symbols)
        return;
    free(symbols->all.items);
    spans_clear(&symbols->functions);
    spans_clear(&symbols->stubs);
    names_clear(&symbols->tidied);
    free(symbols);
}

const struct symbol *symbols_find(const struct symbols *symbols, uint64_t address)
{
    const struct symbol *symbol = spans_find(&symbols->functions, address);
    return symbol && symbol->whole ? symbol->whole : symbol;
}

bool symbol_is_shared(const struct symbol *symbol)
{
    for (uint32_t i = 0; i <= symbol->alias_count; i++)
        if (symbol[i].is_merged)
            return true;
    return false;
}

char *symbol_describe_shared(const struct symbol *symbol)
{
    enum { MOST_NAMED = 3 };
    size_t count = 0, named = 0;
    for (uint32_t i = 0; i <= symbol->alias_count; i++)
        count += symbol[i].is_merged;
    char *text = text_copy("");
    for (uint32_t i = 0; named < MIN(count, MOST_NAMED); i++) {
        if (!symbol[i].is_merged)
            continue;
        char *whole = written_name(&symbol[i]), *name = function_name_short(whole);
        free(whole);
        named++;
        text_append(&text, "%s%.100s", named == 1 ? "" : named == count ? " and " : ", ", name);
        free(name);
    }
    if (count > named)
        text_append(&text, " and %zu more", count - named);
    return text;
}

bool symbols_is_plt(const struct symbols *symbols, uint64_t address)
{
    return spans_find(&symbols->stubs, address);
}

const struct symbol *symbols_all(const struct symbols *symbols, size_t *count)
{
    *count = symbols->all.count;
    return symbols->all.items;
}
