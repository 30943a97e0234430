/* Damaged profiles, through the commands that read them. Random bytes would stop at SQLite's own checks, so
 * an input is a list of edits to the good profile seed.db: mostly to cells, and sometimes to bytes. */
#include "fuzz.h"

#include <sqlite3.h>

#include "base/file.h"
#include "base/memory.h"
#include "base/text.h"
#include "cli/command.h"

struct edit {
    uint8_t column, column_high, row, value;
};

static const char *const values[] = {
    "NULL",
    "0",
    "1",
    "2",
    "3",
    "-1",
    "64",
    "4294967296",
    "9223372036854775807",
    "1.5",
    "''",
    "'text'",
    "x'ff'",
    "(SELECT count(*) FROM function)",
    "(SELECT count(*) FROM path)",
    "(SELECT count(*) FROM scope)",
};

enum { DELETE_ROW = COUNT_OF(values), FLIP_BYTE, EDIT_KINDS };

static void edit_cell(sqlite3 *database, struct edit edit)
{
    char *query = sqlite3_mprintf(
        "WITH columns AS (SELECT t.name AS t, c.name AS c FROM sqlite_schema t, pragma_table_info(t.name) c"
        "                 WHERE t.type = 'table')"
        "SELECT t || '|' || c FROM columns LIMIT 1 OFFSET %d %% (SELECT count(*) FROM columns)",
        edit.column | edit.column_high << 8);
    char **found, *change = NULL;
    int rows = 0;
    if (sqlite3_get_table(database, query, &found, &rows, NULL, NULL) == SQLITE_OK && rows) {
        char *column = found[1], *table = strsep(&column, "|");
        char *where = sqlite3_mprintf("\"%w\" IS (SELECT \"%w\" FROM \"%w\" LIMIT 1 OFFSET %d %% "
                                      "(SELECT count(*) FROM \"%w\"))",
                                      column, column, table, edit.row, table);
        if (edit.value % EDIT_KINDS == DELETE_ROW)
            change = sqlite3_mprintf("DELETE FROM \"%w\" WHERE %z", table, where);
        else
            change = sqlite3_mprintf("UPDATE \"%w\" SET \"%w\" = %s WHERE %z", table, column,
                                     values[edit.value % EDIT_KINDS], where);
        sqlite3_exec(database, change, NULL, NULL, NULL);
    }
    sqlite3_free_table(found);
    sqlite3_free(change);
    sqlite3_free(query);
}

static const char *damage(const struct edit *edits, size_t count)
{
    struct error error;
    size_t size;
    char *bytes = file_read("seed.db", SIZE_MAX, &size, &error);
    if (!bytes)
        fatal("%s", error.message);
    for (const struct edit *edit = edits; edit < edits + count; edit++)
        if (edit->value % EDIT_KINDS == FLIP_BYTE)
            bytes[(edit->column | edit->column_high << 8 | edit->row << 16) % size] ^= edit->value;
    const char *path = fuzz_file(bytes, size);
    free(bytes);

    sqlite3 *database;
    sqlite3_open(path, &database);
    sqlite3_exec(database, "PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF", NULL, NULL, NULL);
    for (const struct edit *edit = edits; edit < edits + count; edit++)
        if (edit->value % EDIT_KINDS != FLIP_BYTE)
            edit_cell(database, *edit);
    sqlite3_close(database);
    return path;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const char *const views[] = {"--by=function", "--by=line",      "--by=instruction", "--by=module",
                                        "--by=region",   "--by=path",      "--by=thread",      "--by=data",
                                        "--tree",        "--callers=main", "--callees=main",   "--by=field",
                                        "--by=visit",    "--by=time",      "--own-lines"};
    static const char *const exports[] = {"callgrind", "pprof", "folded", "html"};
    if (!size)
        return 0;
    const char *path = damage((const struct edit *)(data + 1), (size - 1) / sizeof(struct edit));
    if (fuzz_command(&report_command, path, NULL) == STATUS_BAD_INPUT)
        return 0;

    const char *view = views[data[0] % COUNT_OF(views)];
    fuzz_command(&report_command, path, view, NULL);
    fuzz_command(&report_command, path, "--function=scatter", NULL);
    fuzz_command(&report_command, path, view, "--function=main", "--inclusive", "--format=json", NULL);
    fuzz_command(&report_command, path, view, "--function=main", "--region=walks", NULL);
    fuzz_command(&export_command, path, "--format", exports[data[0] % COUNT_OF(exports)], "-o", "exported",
                 NULL);
    fuzz_command(data[0] & 0x80 ? &explain_command : &annotate_command, path,
                 data[0] & 0x80 ? "--timeline" : "--own-lines", NULL);
    fuzz_command(&diff_command, "seed.db", path, "--force", NULL);
    return 0;
}
