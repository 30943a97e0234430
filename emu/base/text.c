#include "base/text.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>

#include "base/memory.h"

char *text_copy(const char *text)
{
    size_t size = strlen(text) + 1;
    return memcpy(allocate(size, 1), text, size);
}

char *text_format_list(const char *format, va_list arguments)
{
    char *text;
    if (vasprintf(&text, format, arguments) < 0)
        out_of_memory();
    return text;
}

char *text_format(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = text_format_list(format, arguments);
    va_end(arguments);
    return text;
}

void text_append(char **text, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *more = text_format_list(format, arguments);
    va_end(arguments);

    size_t length = strlen(*text), size = strlen(more) + 1;
    *text = reallocate(*text, length + size, 1);
    memcpy(*text + length, more, size);
    free(more);
}

FILE *text_stream_open(struct text_stream *stream)
{
    stream->out = open_memstream(&stream->text, &stream->size);
    if (!stream->out)
        out_of_memory();
    return stream->out;
}

char *text_stream_close(struct text_stream *stream)
{
    bool failed = ferror(stream->out);
    if (fclose(stream->out) != 0 || failed || !stream->text)
        out_of_memory();
    return stream->text;
}

char *text_trim(char *text)
{
    while (isspace((unsigned char)*text))
        text++;
    for (size_t length = strlen(text); length && isspace((unsigned char)text[length - 1]); length--)
        text[length - 1] = '\0';
    return text;
}

char *text_lower_case(char *text)
{
    for (char *at = text; *at; at++)
        *at = tolower((unsigned char)*at);
    return text;
}

bool text_to_flag(const char *text, bool *flag)
{
    static const char *const words[] = {"no", "yes", "false", "true", "off", "on", "0", "1"};
    for (size_t i = 0; i < COUNT_OF(words); i++)
        if (strcasecmp(text, words[i]) == 0) {
            *flag = i % 2;
            return true;
        }
    return false;
}

/* Returns what follows the number, or NULL if there is no number. */
static const char *read_number(const char *text, uint64_t *number)
{
    if (!isdigit((unsigned char)*text))
        return NULL;
    char *rest;
    errno = 0;
    *number = strtoull(text, &rest, 10);
    return errno ? NULL : rest;
}

bool text_to_count(const char *text, uint64_t *count)
{
    const char *rest = read_number(text, count);
    return rest && !*rest;
}

bool text_to_size(const char *text, uint64_t *size)
{
    static const char prefixes[] = "KMG";
    const char *unit = read_number(text, size);
    if (!unit)
        return false;
    unit += strspn(unit, " \t");

    const char *prefix = *unit ? strchr(prefixes, toupper((unsigned char)*unit)) : NULL;
    if (prefix) {
        if (__builtin_mul_overflow(*size, UINT64_C(1) << 10 * (prefix - prefixes + 1), size))
            return false;
        unit += strcasecmp(unit + 1, "iB") == 0 ? 2 : 1;
    }
    return !*unit || strcasecmp(unit, "B") == 0;
}

size_t text_distance(const char *a, const char *b)
{
    size_t length = strlen(b), *row = allocate(length + 1, sizeof *row);
    for (size_t j = 0; j <= length; j++)
        row[j] = j;
    for (; *a; a++) {
        size_t diagonal = row[0]++;
        for (size_t j = 1; j <= length; j++) {
            size_t replaced = diagonal + (tolower((unsigned char)*a) != tolower((unsigned char)b[j - 1]));
            diagonal = row[j];
            row[j] = MIN(replaced, MIN(row[j], row[j - 1]) + 1);
        }
    }
    size_t distance = row[length];
    free(row);
    return distance;
}

bool nearest_offer(struct nearest *nearest, const char *name)
{
    size_t distance = text_distance(nearest->typed, name);
    if (nearest->name && distance >= nearest->distance && !text_equal(name, nearest->typed))
        return false;
    nearest->name = name;
    nearest->distance = distance;
    return true;
}

struct times text_times(uint64_t count)
{
    struct times times;
    snprintf(times.text, sizeof times.text, "%s time%s", text_grouped(count).text, count == 1 ? "" : "s");
    return times;
}

struct digest text_digest(uint64_t hash)
{
    struct digest digest;
    snprintf(digest.text, sizeof digest.text, "%016" PRIx64, hash);
    return digest;
}

struct grouped text_grouped(uint64_t number)
{
    char digits[21];
    int count = snprintf(digits, sizeof digits, "%" PRIu64, number);
    struct grouped grouped = {0};
    for (int i = 0, at = 0; i < count; i++) {
        if (i && (count - i) % 3 == 0)
            grouped.text[at++] = ',';
        grouped.text[at++] = digits[i];
    }
    return grouped;
}

void text_print_visible(FILE *out, const char *text)
{
    for (const unsigned char *at = (const unsigned char *)text; *at; at++) {
        if (at[0] == 0xc2 && at[1] >= 0x80 && at[1] < 0xa0) /* U+0080 to U+009F are controls too. */
            fprintf(out, "\\x%02x", *++at);
        else if (*at < ' ' || *at == 0x7f)
            fprintf(out, "\\x%02x", *at);
        else
            fputc(*at, out);
    }
}

char *text_size(uint64_t size)
{
    static const char *const units[] = {"", "K", "M", "G"};
    size_t unit = 0;
    for (; size && size % 1024 == 0 && unit + 1 < COUNT_OF(units); unit++)
        size /= 1024;
    return text_format("%" PRIu64 "%s", size, units[unit]);
}
