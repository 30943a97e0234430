#include "profile/reading/cursor.h"

#include <sqlite3.h>

#include "base/text.h"

bool cursor_expect(struct cursor *cursor, bool condition, const char *fault)
{
    struct profile_store *store = cursor->profile->store;
    if (!condition && !store->damage)
        store->damage = text_copy(fault);
    return !store->damage;
}

static void blame_database(struct cursor *cursor)
{
    cursor_expect(cursor, false, sqlite3_errmsg(cursor->profile->store->database));
}

struct cursor cursor_open(struct profile *profile, const char *sql_format, ...)
{
    va_list arguments;
    va_start(arguments, sql_format);
    char *sql = sqlite3_vmprintf(sql_format, arguments);
    va_end(arguments);

    struct cursor cursor = {.profile = profile};
    if (sqlite3_prepare_v2(profile->store->database, sql, -1, &cursor.statement, NULL) != SQLITE_OK)
        blame_database(&cursor);
    sqlite3_free(sql);
    return cursor;
}

bool cursor_close(struct cursor *cursor, struct error *error)
{
    sqlite3_finalize(cursor->statement);
    const struct profile *profile = cursor->profile;
    if (profile->store->damage)
        return error_set(error, "%s is damaged: %s.\nRun the program again to replace it.", profile->path,
                         profile->store->damage);
    return true;
}

bool cursor_next(struct cursor *cursor)
{
    if (cursor->profile->store->damage)
        return false;
    int result = sqlite3_step(cursor->statement);
    if (result != SQLITE_ROW && result != SQLITE_DONE)
        blame_database(cursor);
    cursor->column = 0;
    cursor->rows_read += result == SQLITE_ROW;
    return result == SQLITE_ROW;
}

size_t cursor_next_id(struct cursor *cursor)
{
    bool found = cursor_next(cursor);
    cursor_expect(cursor, found && cursor_number(cursor) == cursor->rows_read, "a row is missing");
    return cursor->rows_read - 1;
}

uint64_t cursor_number(struct cursor *cursor)
{
    return sqlite3_column_int64(cursor->statement, cursor->column++);
}

size_t cursor_bytes(struct cursor *cursor, void *bytes, size_t room)
{
    const void *blob = sqlite3_column_blob(cursor->statement, cursor->column);
    size_t size = sqlite3_column_bytes(cursor->statement, cursor->column++);
    if (blob)
        memcpy(bytes, blob, MIN(size, room));
    return MIN(size, room);
}

void cursor_tally(struct cursor *cursor, struct tally *tally)
{
    events_each(event, cursor->profile->events)
        tally->of[event] = cursor_number(cursor);
}

const char *cursor_optional_text(struct cursor *cursor)
{
    const char *text = (const char *)sqlite3_column_text(cursor->statement, cursor->column++);
    return text ? names_intern(&cursor->profile->store->strings, text)->text : NULL;
}

const char *cursor_text(struct cursor *cursor)
{
    const char *text = cursor_optional_text(cursor);
    cursor_expect(cursor, text, "a name is missing");
    return text ? text : "";
}

void *cursor_follow(struct cursor *cursor, void *items, size_t count, size_t size, bool optional)
{
    uint64_t id = cursor_number(cursor);
    if (id >= 1 && id <= count)
        return (char *)items + (id - 1) * size;
    cursor_expect(cursor, id == 0 && optional, "a row refers to one that is not there");
    return NULL;
}

struct profile_line cursor_line(struct cursor *cursor)
{
    const struct profile_file *file = cursor_optional_link(cursor, &cursor->profile->files);
    unsigned number = cursor_number(cursor);
    return (struct profile_line){file, file ? number : 0};
}

uint64_t cursor_single_number(struct profile *profile, const char *sql)
{
    struct cursor cursor = cursor_open(profile, "%s", sql);
    uint64_t number = cursor_next(&cursor) ? cursor_number(&cursor) : 0;
    sqlite3_finalize(cursor.statement);
    return number;
}
