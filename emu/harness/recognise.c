/* Which harness a program has. */
#include <fcntl.h>
#include <strings.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "harness/adapter.h"

static const struct harness *const harnesses[] = {&google_harness,  &catch2_harness, &criterion_harness,
                                                  &libtest_harness, &go_harness,     &pytest_harness};

const char *harness_name(const struct harness *harness)
{
    return harness->name;
}

static const struct harness *find_named(const char *name, struct error *error)
{
    for (size_t i = 0; i < COUNT_OF(harnesses); i++)
        if (strcasecmp(name, harnesses[i]->name) == 0)
            return harnesses[i];
    error_set(error, "there is no harness '%s'. Use " HARNESS_AUTO ", " HARNESS_NAMES ".", name);
    return NULL;
}

bool harness_check_name(const char *name, struct error *error)
{
    return strcasecmp(name, HARNESS_AUTO) == 0 || find_named(name, error);
}

/* As in "pytest", "python3 -m pytest" and "python3 -B -m pytest". */
static bool is_in_command(const struct harness *harness, char *const *command)
{
    for (char *const *word = command; *word; word++)
        for (size_t i = 0; i < COUNT_OF(harness->commands) && harness->commands[i]; i++)
            if (text_equal(basename(*word), harness->commands[i]) &&
                (word == command || strstr(basename(*command), "python")))
                return true;
    return false;
}

static bool is_in_file(const struct harness *harness, const void *bytes, size_t size)
{
    for (size_t i = 0; i < COUNT_OF(harness->marks) && harness->marks[i]; i++)
        if (memmem(bytes, size, harness->marks[i], strlen(harness->marks[i])))
            return true;
    return false;
}

static const struct harness *recognise(const struct program *program, char *const *command,
                                       struct error *error)
{
    struct stat status = {0};
    int file = open(program->path, O_RDONLY | O_CLOEXEC);
    fstat(file, &status);
    void *bytes = mmap(NULL, status.st_size, PROT_READ, MAP_PRIVATE, file, 0);
    close(file);

    const struct harness *found = NULL, *other = NULL;
    for (size_t i = 0; i < COUNT_OF(harnesses); i++)
        if (is_in_command(harnesses[i], command) ||
            (bytes != MAP_FAILED && is_in_file(harnesses[i], bytes, status.st_size)))
            *(found ? &other : &found) = harnesses[i];
    if (bytes != MAP_FAILED)
        munmap(bytes, status.st_size);
    if (other)
        error_set(error, "%s has signs of both %s and %s. Name the harness to use.", program->name,
                  found->title, other->title);
    else if (!found)
        error_set(error,
                  "%s has no harness that Cyclometer knows: " HARNESS_NAMES ". If it starts one, name that. "
                  "If not, mark the work with bookmarks, and use 'cyclometer run'.",
                  program->name);
    return other ? NULL : found;
}

const struct harness *harness_find(const char *name, const struct program *program, char *const *command,
                                   struct error *error)
{
    return strcasecmp(name, HARNESS_AUTO) == 0 ? recognise(program, command, error) : find_named(name, error);
}

void harness_warn(const struct program *program, char *const *command, const char *remedy,
                  warning_list *warnings)
{
    const struct harness *harness = recognise(program, command, &(struct error){0});
    if (!harness)
        return;
    bool is_triggered = !harness->trigger;
    for (char *const *word = command; *word && !is_triggered; word++)
        is_triggered =
            text_starts_with(*word, harness->trigger) || (harness->commands[0] && strstr(*word, "bench"));
    if (is_triggered)
        warnings_add(warnings, WARNING_HARNESS, NULL,
                     "%s times itself, which can take hours here, and runs slower code for fewer iterations. "
                     "For the cost of one iteration, %s",
                     harness->title, remedy);
}
