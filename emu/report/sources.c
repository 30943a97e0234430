#include "report/sources.h"

#include <sys/stat.h>

#include "base/file.h"
#include "base/text.h"
#include "profile/format.h"
#include "report/printable.h"

enum { LARGEST_SOURCE = 64 << 20, TAB_WIDTH = 4 };

char *sources_locate(const struct sources *sources, const struct profile_file *file)
{
    const char *path = file->path;
    array_each(map, &sources->maps) {
        const char *replacement = strchr(*map, '=') + 1;
        size_t length = replacement - 1 - *map;
        while (length && (*map)[length - 1] == '/')
            length--;
        if (strncmp(path, *map, length) == 0 && (path[length] == '/' || !path[length]))
            return text_format("%s%s", *replacement ? replacement : ".", path + length);
    }
    return text_copy(path);
}

static char *tidy_line(const char *line, size_t length)
{
    while (length && strchr(" \t\r", line[length - 1]))
        length--;
    char *expanded = allocate(length + 1, TAB_WIDTH);
    for (size_t i = 0, column = 0; i < length; i++) {
        size_t repeats = line[i] == '\t' ? TAB_WIDTH - column % TAB_WIDTH : 1;
        memset(expanded + column, line[i] == '\t' ? ' ' : line[i], repeats);
        column += repeats;
    }
    char *tidy = printable(expanded);
    free(expanded);
    return tidy;
}

static void read_source(struct source_text *source, const struct profile_file *file)
{
    struct stat status;
    struct error unread;
    size_t size;
    bool is_regular = stat(source->path, &status) == 0 && S_ISREG(status.st_mode);
    char *content = is_regular ? file_read(source->path, LARGEST_SOURCE, &size, &unread) : NULL;
    if (!content) {
        source->state = SOURCE_MISSING;
        return;
    }
    bool differs = file->digest && !text_equal(file->digest, source_digest(content, size).text);
    source->state = differs || file->is_newer ? SOURCE_CHANGED : SOURCE_CURRENT;

    const char *line = text_after_byte_order_mark(content);
    while (*line) {
        size_t length = strcspn(line, "\n");
        *array_push(&source->lines) = tidy_line(line, length);
        line += length + (line[length] == '\n');
    }
    free(content);
}

const struct source_text *sources_get(struct sources *sources, const struct profile_file *file)
{
    struct source_text *source = map_get(&sources->by_file, file->id);
    if (!source) {
        source = NEW(struct source_text);
        source->path = sources_locate(sources, file);
        read_source(source, file);
        map_put(&sources->by_file, file->id, source);
    }
    return source;
}

void sources_forget(struct sources *sources)
{
    map_each(entry, &sources->by_file) {
        struct source_text *source = entry->value;
        array_each(line, &source->lines)
            free(*line);
        free(source->lines.items);
        free(source->path);
    }
    map_free_values(&sources->by_file);
}

void sources_clear(struct sources *sources)
{
    sources_forget(sources);
    free(sources->maps.items);
}

const char *source_text_line(const struct source_text *source, unsigned number)
{
    return number >= 1 && number <= source->lines.count ? source->lines.items[number - 1] : "";
}
