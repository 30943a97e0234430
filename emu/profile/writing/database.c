#include "profile/writing/database.h"

#include <sqlite3.h>

#include "base/embedded.h"

struct inserter {
    struct database *database;
    sqlite3_stmt *statement; /* NULL after a failure, which SQLite then takes as a harmless misuse */
    int column, column_count;
    /* A statement keeps its values from row to row, and most counts are 0 in most rows. */
    struct counts bound;
    bool has_bound;
};

struct database {
    sqlite3 *connection;
    event_set events;
    ARRAY(struct inserter *) inserters;
    char *failure;
};

static void check(struct database *database, int result)
{
    if (likely(result == SQLITE_OK || result == SQLITE_DONE) || database->failure)
        return;
    int cause = result == SQLITE_FULL ? 0 : sqlite3_system_errno(database->connection);
    database->failure = text_copy(cause ? strerror(cause) : sqlite3_errmsg(database->connection));
}

static void execute(struct database *database, const char *sql)
{
    if (!database->failure)
        check(database, sqlite3_exec(database->connection, sql, NULL, NULL, NULL));
}

static void print_count_column(FILE *out, enum event event)
{
    fprintf(out, "%s INTEGER NOT NULL", event_name(event));
}

static void print_sum(FILE *out, enum event event)
{
    const char *scale = event_is_time(event) ? " * 1.0 / (SELECT width FROM run)" : "";
    fprintf(out, "sum(%s)%s AS %s", event_name(event), scale, event_name(event));
}

static const struct mark {
    const char *text;
    void (*print)(FILE *out, enum event event);
} marks[] = {{"$COUNTS", print_count_column}, {"$SUMS", print_sum}};

static const struct mark *mark_at(const char *text)
{
    for (const struct mark *mark = marks; mark < marks + COUNT_OF(marks); mark++)
        if (*text == '$' && text_starts_with(text, mark->text))
            return mark;
    return NULL;
}

static void create_tables(struct database *database, const char *schema_path)
{
    char *sql;
    size_t size;
    FILE *out = open_memstream(&sql, &size);
    for (const char *at = embedded_find(schema_path)->text; *at;) {
        const struct mark *mark = mark_at(at);
        if (!mark) {
            fputc(*at++, out);
            continue;
        }
        events_each(event, database->events) {
            fputs(event == events_first(database->events) ? "" : ", ", out);
            mark->print(out, event);
        }
        at += strlen(mark->text);
    }
    fclose(out);
    execute(database, sql);
    free(sql);
}

struct database *database_create(const char *path, event_set events)
{
    struct database *database = NEW(struct database);
    database->events = events;

    /* SQLite would take a relative path that starts with "file:" for a URI. */
    char *plain_path = text_format("%s%s", path[0] == '/' ? "" : "./", path);
    check(database, sqlite3_open_v2(plain_path, &database->connection,
                                    SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX, NULL));
    free(plain_path);

    /* A draft that fails is thrown away, and one that does not is flushed as it is committed. */
    execute(database, "PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF; BEGIN");
    create_tables(database, "emu/profile/schema.sql");
    if (events & TIME_EVENTS)
        create_tables(database, "emu/profile/slices.sql");
    if (events & OBJECT_EVENTS)
        create_tables(database, "emu/profile/objects.sql");
    if (events & MISS_CLASS_EVENTS)
        create_tables(database, "emu/profile/data.sql");
    if (events & EVENT_BIT(EVENT_COHERENCE_MISSES))
        create_tables(database, "emu/profile/sharing.sql");
    return database;
}

bool database_close(struct database *database, const char *name, struct error *error)
{
    array_each(inserter, &database->inserters) {
        assert(database->failure || (*inserter)->column == 0);
        sqlite3_finalize((*inserter)->statement);
        free(*inserter);
    }
    free(database->inserters.items);
    execute(database, "COMMIT");
    sqlite3_close(database->connection);

    bool written = !database->failure || error_set(error, "cannot write %s: %s", name, database->failure);
    free(database->failure);
    free(database);
    return written;
}

/* Frees `sql`. */
static sqlite3_stmt *prepare(struct database *database, char *sql)
{
    sqlite3_stmt *statement = NULL;
    if (!database->failure)
        check(database, sqlite3_prepare_v2(database->connection, sql, -1, &statement, NULL));
    free(sql);
    return statement;
}

struct inserter *database_inserter(struct database *database, const char *table)
{
    struct inserter *inserter = NEW(struct inserter);
    inserter->database = database;
    *array_push(&database->inserters) = inserter;

    sqlite3_stmt *query = prepare(database, text_format("SELECT * FROM %s", table));
    inserter->column_count = sqlite3_column_count(query);
    sqlite3_finalize(query);

    char *slots = allocate(inserter->column_count + 1, strlen(",?"));
    for (char *end = slots; end < slots + inserter->column_count * strlen(",?");)
        end = stpcpy(end, ",?");
    inserter->statement = prepare(database, text_format("INSERT INTO %s VALUES (%s)", table, slots + 1));
    free(slots);
    return inserter;
}

static void end_value(struct inserter *inserter)
{
    if (inserter->column < inserter->column_count)
        return;
    inserter->column = 0;
    if (!inserter->database->failure)
        check(inserter->database, sqlite3_step(inserter->statement));
    sqlite3_reset(inserter->statement);
}

void put_number(struct inserter *inserter, uint64_t number)
{
    sqlite3_bind_int64(inserter->statement, ++inserter->column, (sqlite3_int64)number);
    end_value(inserter);
}

void put_null(struct inserter *inserter)
{
    sqlite3_bind_null(inserter->statement, ++inserter->column);
    end_value(inserter);
}

void put_nonzero(struct inserter *inserter, uint64_t number)
{
    if (number)
        put_number(inserter, number);
    else
        put_null(inserter);
}

void put_text(struct inserter *inserter, const char *text)
{
    sqlite3_bind_text(inserter->statement, ++inserter->column, text, -1, SQLITE_TRANSIENT);
    end_value(inserter);
}

void put_bytes(struct inserter *inserter, const void *bytes, size_t size)
{
    sqlite3_bind_blob64(inserter->statement, ++inserter->column, bytes, size, SQLITE_TRANSIENT);
    end_value(inserter);
}

void put_counts(struct inserter *inserter, const struct counts *counts)
{
    struct counts all = counts->of[EVENT_CYCLES] ? *counts : counts_with_cycles(*counts);
    events_each(event, inserter->database->events) {
        inserter->column++;
        if (!inserter->has_bound || all.of[event] != inserter->bound.of[event])
            sqlite3_bind_int64(inserter->statement, inserter->column, (sqlite3_int64)all.of[event]);
    }
    inserter->bound = all;
    inserter->has_bound = true;
    end_value(inserter);
}
