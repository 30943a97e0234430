#include "image/assemble.h"

#include <regex.h>
#include <unistd.h>

#include "base/command.h"
#include "base/file.h"
#include "base/text.h"
#include "image/elf_file.h"
#include "isa/isa.h"

enum { MAX_MESSAGES = 1 << 24 };

/* The caller frees the result. */
static char *source_for(const struct isa_descriptor *isa, const char *text)
{
    char *pattern =
        text_format("(^|[;:])[ \t]*(%s)[ \t]([^;,]*,)*[ \t]*(#?0x[0-9a-f]+( <.*>)?)", isa->branches);
    regex_t to_address;
    regcomp(&to_address, pattern, REG_EXTENDED | REG_ICASE | REG_NEWLINE);
    struct text_stream source;
    FILE *out = text_stream_open(&source);
    fprintf(out, "%s; ", isa->directives);
    text = text_after_byte_order_mark(text);
    for (regmatch_t parts[5]; regexec(&to_address, text, COUNT_OF(parts), parts, 0) == 0;
         text += parts[4].rm_eo)
        fprintf(out, "%.*s.", (int)parts[4].rm_so, text);
    fprintf(out, "%s\n", text);
    regfree(&to_address);
    free(pattern);
    return text_stream_close(&source);
}

/* The assembler takes a misspelt register for the name of a variable. */
static bool check_symbols(const struct elf_file *object, struct error *error)
{
    GElf_Shdr header;
    Elf_Data *symbols = elf_getdata(elf_file_section(object, ".symtab", &header), NULL);
    GElf_Sym symbol;
    for (int i = 1; symbols && gelf_getsym(symbols, i, &symbol); i++)
        if (symbol.st_shndx == SHN_UNDEF)
            return error_set(error, "'%s' is neither a register nor a label",
                             elf_strptr(object->elf, header.sh_link, symbol.st_name));
    return true;
}

static bool read_code(const char *path, byte_list *code, struct error *error)
{
    struct elf_file object;
    if (!elf_file_open(&object, path))
        return error_set(error, "the assembler wrote no object file");
    GElf_Shdr header;
    Elf_Data *text = elf_getdata(elf_file_section(&object, ".text", &header), NULL);
    for (size_t i = 0; text && i < text->d_size; i++)
        *array_push(code) = ((const uint8_t *)text->d_buf)[i];
    bool is_whole = check_symbols(&object, error);
    elf_file_close(&object);
    return is_whole;
}

/* The first of its messages that begins "SOURCE:LINE: ". */
static bool report_refusal(const char *log, const char *source, struct error *error)
{
    char *messages = file_read(log, MAX_MESSAGES, NULL, error), *rest = messages;
    error_set(error, "the assembler failed");
    for (char *line; (line = strsep(&rest, "\n"));)
        if (text_starts_with(line, source) && strstr(line, ": Error: ")) {
            error_set(error, "line %ld: %s", strtol(line + strlen(source) + 1, NULL, 10),
                      strstr(line, ": Error: ") + strlen(": Error: "));
            break;
        }
    free(messages);
    return false;
}

static bool assemble_in(const char *folder, const struct isa_descriptor *isa, const char *text,
                        byte_list *code, struct error *error)
{
    char *source = text_format("%s/block.s", folder), *object = text_format("%s/block.o", folder),
         *log = text_format("%s/log", folder);
    bool is_done = file_replace(source, text, strlen(text), error);
    if (is_done) {
        int status = command_run((char *[]){(char *)isa->assembler, "-o", object, source, NULL},
                                 (char *[]){NULL}, STDERR_FILENO, log);
        is_done = status < 0
                      ? error_set(error, "cannot run %s: %m. It is part of GNU Binutils", isa->assembler)
                  : status ? report_refusal(log, source, error)
                           : read_code(object, code, error);
    }
    free(source);
    free(object);
    free(log);
    return is_done;
}

bool assemble(enum isa isa, const char *text, byte_list *code, struct error *error)
{
    char *folder = file_make_scratch_folder();
    if (!folder)
        return error_set(error, "cannot make a folder for the assembler: %m. Set TMPDIR to a folder");
    char *source = source_for(isa_describe(isa), text);
    bool is_done = assemble_in(folder, isa_describe(isa), source, code, error);
    file_remove_scratch_folder(folder);
    free(source);
    free(folder);
    return is_done;
}
