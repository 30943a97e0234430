#include "profile/reading/profile.h"

#include <errno.h>
#include <inttypes.h>
#include <sqlite3.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/text.h"
#include "profile/format.h"
#include "profile/reading/cursor.h"
#include "profile/reading/load.h"

static bool open_database(struct profile *profile, struct error *error)
{
    struct stat status;
    if (stat(profile->path, &status) != 0 && errno == ENOENT)
        return error_set(error, "there is no profile at %s.\nMake one with: cyclometer run PROGRAM",
                         profile->path);
    if (access(profile->path, R_OK) != 0)
        return error_set(error, "cannot read %s: %s", profile->path, strerror(errno));
    if (!S_ISREG(status.st_mode))
        return error_set(error, "%s is not a profile: it is not a regular file", profile->path);

    /* SQLite gives names such as "file:x" and ":memory:" a meaning of their own. */
    char *path = text_format("%s%s", *profile->path == '/' ? "" : "./", profile->path);
    int result =
        sqlite3_open_v2(path, &profile->store->database, SQLITE_OPEN_READONLY | SQLITE_OPEN_NOMUTEX, NULL);
    free(path);
    if (result != SQLITE_OK)
        return error_set(error, "cannot read %s: %s", profile->path, sqlite3_errstr(result));
    return true;
}

static bool check_format(struct profile *profile, struct error *error)
{
    struct cursor row = cursor_open(profile, "SELECT * FROM pragma_application_id, pragma_user_version");
    bool is_database = sqlite3_errcode(profile->store->database) != SQLITE_NOTADB;
    cursor_next(&row);
    uint64_t application = cursor_number(&row), format = cursor_number(&row);
    if (!cursor_close(&row, error) && is_database)
        return false;

    if (application != PROFILE_APPLICATION_ID)
        return error_set(error, "%s is not a Cyclometer profile.\nMake one with: cyclometer run PROGRAM",
                         profile->path);
    if (format > PROFILE_FORMAT)
        return error_set(error,
                         "%s has format %" PRIu64 ", which is newer than this Cyclometer's %d.\n"
                         "Read it with the version that wrote it, or run the program again.",
                         profile->path, format, PROFILE_FORMAT);
    profile->format = format;
    return true;
}

struct profile *profile_open(const char *path, struct error *error)
{
    struct profile *profile = NEW(struct profile);
    profile->store = NEW(struct profile_store);
    profile->path = names_intern(&profile->store->strings, path)->text;
    if (open_database(profile, error) && check_format(profile, error) && load_outline(profile, error))
        return profile;
    profile_close(profile);
    return NULL;
}

bool profile_check_events(const struct profile *profile, event_set events, struct error *error)
{
    enum event lacking = events_first(events & ~events_with_ns(profile->events) &
                                      ~(profile->has_elapsed ? EVENT_BIT(EVENT_ELAPSED_CYCLES) : 0));
    if (lacking == EVENT_COUNT)
        return true;
    if (lacking == EVENT_CALLS)
        return error_set(error,
                         "calls is an event only in limits. Reports of functions have a column for it.");
    const char *advice =
        main_miss_of(profile->events) != EVENT_L2_MISSES ? "Its CPU has nothing of the kind."
        : EVENT_BIT(lacking) & MISS_CLASS_EVENTS         ? "Record it with: cyclometer run --explain PROGRAM"
        : lacking == EVENT_COHERENCE_MISSES              ? "Record it with: cyclometer run --cores N PROGRAM"
        : profile->format == 1 ? "An earlier Cyclometer made it, so run the program again."
                               : "Run the program again without --untimed.";
    return error_set(error, "%s does not have %s. %s", profile->path, event_name(lacking), advice);
}

void profile_close(struct profile *profile)
{
    if (!profile)
        return;
    array_each(context, &profile->contexts) {
        free(context->regions.items);
        free(context->elsewhere.items);
    }
    array_each(function, &profile->functions)
        free(function->meanwhile);
    array_each(region, &profile->regions)
        free(region->meanwhile);
    warnings_clear(&profile->warnings);
    free(profile->modules.items);
    free(profile->files.items);
    free(profile->functions.items);
    free(profile->scopes.items);
    free(profile->regions.items);
    free(profile->processes.items);
    free(profile->contexts.items);
    free(profile->cores.items);
    free(profile->stacks.items);
    free(profile->instructions.items);
    free(profile->paths.items);
    free(profile->outermost.items);

    struct profile_store *store = profile->store;
    sqlite3_close(store->database);
    names_clear(&store->strings);
    free(store->count_columns);
    free(store->damage);
    free(store);
    free(profile);
}
