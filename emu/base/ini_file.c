#include "base/ini_file.h"

#include <ctype.h>
#include <ini.h>

#include "base/file.h"
#include "base/memory.h"
#include "base/text.h"

enum { LARGEST_FILE = 16 << 20 };

#define NO_BREAK_SPACE "\xc2\xa0"

struct reading {
    const char *rest; /* of the text */
    int number;       /* of the line that inih has */
    char *section;
    ini_line_taker *take;
    void *context;
    bool failed;
    struct error *error;
};

/* A trimmed copy in lower case, for the caller to free. */
static char *fold(const char *text, size_t length)
{
    char *copy = text_format("%.*s", (int)length, text), *folded = text_copy(text_trim(copy));
    free(copy);
    return text_lower_case(folded);
}

static int take_pair(void *context, UNUSED const char *section, const char *name, const char *value)
{
    struct reading *reading = context;
    size_t length = strlen(name);
    bool adds = length && name[length - 1] == '+';
    char *key = fold(name, length - adds);
    struct ini_line line = {reading->section, key, value, adds, reading->number};
    reading->failed = !reading->take(reading->context, &line, reading->error);
    free(key);
    return !reading->failed;
}

/* inih would cut a long name short, and would not tell of a section with no keys. */
static bool take_section(struct reading *reading, const char *line)
{
    const char *end = strchr(line, ']');
    if (!end)
        return true; /* for inih to refuse */
    char after = end[1 + strspn(end + 1, " \t")];
    if (after && !strchr(";#", after))
        return error_set(reading->error, "only a comment may follow the first ] of a [section]");
    free(reading->section);
    reading->section = fold(line + 1, end - line - 1);
    return reading->take(reading->context, &(struct ini_line){reading->section, .number = reading->number},
                         reading->error);
}

/* The length of a line without its comment, which starts at a ; or # that starts a word. */
static size_t length_before_comment(const char *line, size_t length)
{
    char quote = '\0';
    for (size_t i = 0; i < length; i++) {
        if (!quote && strchr(";#", line[i]) && (i == 0 || isblank((unsigned char)line[i - 1])))
            length = i;
        else if (line[i] == quote)
            quote = '\0';
        else if (!quote && strchr("'\"", line[i]))
            quote = line[i];
    }
    while (length && isblank((unsigned char)line[length - 1]))
        length--;
    return length;
}

/* Hands inih one line. It drops the indent, which inih would take for a continued value. */
static char *next_line(char *line, int room, void *context)
{
    struct reading *reading = context;
    if (reading->failed || !*reading->rest)
        return NULL;
    reading->number++;
    const char *start = reading->rest + strspn(reading->rest, " \t"), *end = start + strcspn(start, "\r\n");
    reading->rest = end + (text_starts_with(end, "\r\n") ? 2 : *end != '\0');

    int length = snprintf(line, room, "%.*s", (int)length_before_comment(start, end - start), start);
    if (length >= room)
        reading->failed =
            !error_set(reading->error, "a line can have %d characters: go on with KEY += MORE", room - 1);
    else if (*line == '[')
        reading->failed = !take_section(reading, line);
    return reading->failed ? NULL : line;
}

static bool read_text(struct reading *reading, const char *path)
{
    ini_allow_inline_comments = false; /* inih would find them inside quotes too. */
    int bad_line = ini_parse_stream(next_line, reading, take_pair, reading);
    if (bad_line && !(reading->failed && bad_line == reading->number))
        return error_set(reading->error, "%s:%d: this is not a [section], a KEY = VALUE or a ; comment", path,
                         bad_line);
    return !reading->failed ||
           error_set(reading->error, "%s:%d: %s", path, reading->number, reading->error->message);
}

/* They come with text that is pasted from a web page, and no message could show them. The caller frees
 * the result. */
static char *without_no_break_spaces(const char *text)
{
    char *plain = allocate(strlen(text) + 1, 1);
    for (char *end = plain; *text; text++) {
        bool is_space = text_starts_with(text, NO_BREAK_SPACE);
        *end++ = is_space ? ' ' : *text;
        text += is_space;
    }
    return plain;
}

bool ini_text_read(const char *text, const char *origin, ini_line_taker *take, void *context,
                   struct error *error)
{
    char *plain = without_no_break_spaces(text);
    struct reading reading = {
        .rest = text_after_byte_order_mark(plain),
        .section = text_copy(""),
        .take = take,
        .context = context,
        .error = error,
    };
    bool read = read_text(&reading, origin);
    free(reading.section);
    free(plain);
    return read;
}

bool ini_file_read(const char *path, ini_line_taker *take, void *context, struct error *error)
{
    size_t size;
    char *text = file_read(path, LARGEST_FILE, &size, error);
    if (!text)
        return false;
    bool read = strlen(text) == size ? ini_text_read(text, path, take, context, error)
                                     : error_set(error, "%s is not UTF-8 text. Save it as UTF-8.", path);
    free(text);
    return read;
}
