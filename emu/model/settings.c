#include "model/settings.h"

#include <unistd.h>

#include "base/embedded.h"
#include "base/ini_file.h"
#include "model/keys.h"

enum { MAX_EXTENDS = 8, MAX_CORRECTIONS = 4096, MAX_WORD = 150, MAX_VALUE = 4096 };

#define FOLDER "cost_models/"
#define SUFFIX ".ini"
#define COSTS "costs."
#define BLANKS " \t\r\n\v\f"

/* One file being read. */
struct reading {
    struct settings *settings;
    const char *path;
    int depth; /* how many files extend it */
    bool has_values;
};

static bool read_model(struct settings *settings, const char *name, const struct reading *extender,
                       struct error *error);

static bool has_suffix(const char *path)
{
    size_t length = strlen(path);
    return length > strlen(SUFFIX) && strcasecmp(path + length - strlen(SUFFIX), SUFFIX) == 0;
}

static char *name_from_path(const char *path)
{
    const char *name = basename(path);
    return text_format("%.*s", (int)(strlen(name) - (has_suffix(name) ? strlen(SUFFIX) : 0)), name);
}

char *model_builtin_name(size_t index)
{
    for (const struct embedded_file *file = embedded_files; file->path; file++)
        if (text_starts_with(file->path, FOLDER) && has_suffix(file->path) && index-- == 0)
            return name_from_path(file->path);
    return NULL;
}

char *settings_builtin_names(enum isa isa)
{
    char *names = text_copy(""), *name;
    for (size_t i = 0; (name = model_builtin_name(i)); i++) {
        struct settings settings = {0};
        struct error error;
        if (settings_read(&settings, name, &error) &&
            (isa == ISA_COUNT || settings.parameters.cpu.isa == isa))
            text_append(&names, "%s%s", *names ? ", " : "", name);
        settings_release(&settings);
        free(name);
    }
    return names;
}

/* A stored model must read back the same, and its lines are broken only between words. */
static bool check_text(const char *name, const char *text, struct error *error)
{
    if (strlen(text) > MAX_VALUE)
        return error_set(error, "%s is longer than %d characters", name, MAX_VALUE);
    for (const char *word = text; *word; word += strspn(word, BLANKS)) {
        size_t length = strcspn(word, BLANKS);
        if (length > MAX_WORD)
            return error_set(error, "%s has a word of more than %d characters", name, MAX_WORD);
        if (*word == ';' || *word == '#')
            return error_set(error, "%s has a word that starts with %c, as a comment does", name, *word);
        word += length;
    }
    return true;
}

static bool add_correction(struct settings *settings, const char *pattern, const char *text,
                           struct error *error)
{
    text += strspn(text, BLANKS);
    if (settings->corrections.count == MAX_CORRECTIONS)
        return error_set(error, "a model can correct at most %d costs", MAX_CORRECTIONS);
    if (strlen(pattern) + strlen(text) > MAX_WORD || strpbrk(pattern, "\r\n:;#") || strpbrk(text, "\r\n"))
        return error_set(error, "a cost must fit one line of %d characters, with none of : ; #", MAX_WORD);
    if (!*pattern || *pattern == '[')
        return error_set(error, "a cost's form cannot be empty, or start with [");
    *array_push(&settings->corrections) = (struct correction){text_copy(pattern), text_copy(text), {0}};
    return true;
}

/* `name` is in lower case. With `adds`, the value goes after the old one. */
static bool assign(struct settings *settings, const char *name, const char *value, bool adds,
                   struct error *error)
{
    if (text_starts_with(name, COSTS))
        return add_correction(settings, name + strlen(COSTS), value, error);
    if (chip_has_key(name))
        return chip_assign(&settings->parameters.chip, name, value, error);
    const struct key *key = key_find(name, error);
    if (!key)
        return false;

    char *old = adds ? key_value(key, &settings->parameters) : text_copy("");
    char *whole = text_format("%s %s", old, value);
    bool assigned = check_text(key->name, whole, error) &&
                    key_assign(key, &settings->parameters, text_trim(whole), error);
    free(whole);
    free(old);
    return assigned;
}

bool settings_set(struct settings *settings, const char *setting, struct error *error)
{
    const char *equals = strchr(setting, '=');
    if (!equals)
        return error_set(error, "'%s' is not KEY=VALUE, as l2.size=256K is", setting);
    bool adds = equals > setting && equals[-1] == '+';
    char *name = text_lower_case(text_format("%.*s", (int)(equals - setting - adds), setting));
    bool set = assign(settings, text_trim(name), equals + 1, adds, error);
    free(name);
    return set;
}

static void forget(char **text)
{
    free(*text);
    *text = NULL;
}

static bool extend(const struct reading *reading, const char *base, struct error *error)
{
    if (reading->has_values)
        return error_set(error, "extends must come before every other key");
    if (reading->depth == MAX_EXTENDS)
        return error_set(error, "these models extend each other in a circle, or more than %d deep",
                         MAX_EXTENDS);
    bool read = read_model(reading->settings, base, reading, error);
    forget(&reading->settings->parameters.cpu.name);
    return read;
}

static bool take_line(void *context, const struct ini_line *line, struct error *error)
{
    struct reading *reading = context;
    if (!line->key)
        return true;
    char *name = text_format("%s%s%s", line->section, *line->section ? "." : "", line->key);
    if (text_equal(name, "cpu.accuracy"))
        forget(&reading->settings->parameters.cpu.accuracy_digest);
    bool taken = text_equal(name, "cpu.extends") || text_equal(name, "extends")
                     ? extend(reading, line->value, error)
                     : assign(reading->settings, name, line->value, line->adds, error);
    reading->has_values = true;
    free(name);
    return taken;
}

/* Reads `text`, or the file if that is NULL, and then gives it what it need not say. */
static bool read_source(struct reading reading, const char *text, struct error *error)
{
    if (!(text ? ini_text_read(text, reading.path, take_line, &reading, error)
               : ini_file_read(reading.path, take_line, &reading, error)))
        return false;
    struct cpu_parameters *cpu = &reading.settings->parameters.cpu;
    if (!cpu->name)
        cpu->name = name_from_path(reading.path);
    if (!cpu->accuracy_digest)
        cpu->accuracy_digest = text_copy(text_digest(settings_digest(reading.settings)).text);
    return true;
}

bool settings_read_text(struct settings *settings, const char *text, const char *origin, struct error *error)
{
    return read_source((struct reading){.settings = settings, .path = origin}, text, error);
}

/* A file finds the one that it extends from its own folder. */
static char *locate(const char *name, const struct reading *extender)
{
    if (!extender || *name == '/')
        return text_copy(name);
    return text_format("%.*s%s", (int)(basename(extender->path) - extender->path), extender->path, name);
}

static bool read_model(struct settings *settings, const char *name, const struct reading *extender,
                       struct error *error)
{
    int depth = extender ? extender->depth + 1 : 0;
    char *builtin_path = text_lower_case(text_format(FOLDER "%s" SUFFIX, name));
    const struct embedded_file *builtin = embedded_find(builtin_path);
    free(builtin_path);
    if (builtin)
        return read_source((struct reading){settings, builtin->path, depth, false}, builtin->text, error);

    char *path = locate(name, extender);
    bool read = false;
    if (strchr(name, '/') || has_suffix(name) || access(path, F_OK) == 0) {
        read = read_source((struct reading){settings, path, depth, false}, NULL, error);
    } else if (strncasecmp(name, "cortex-m", strlen("cortex-m")) == 0) {
        char *names = settings_builtin_names(ISA_THUMB);
        error_set(error,
                  "there is no model of a %s, as we have no measurements to check one against. The "
                  "microcontrollers are %s",
                  name, names);
        free(names);
    } else {
        char *names = settings_builtin_names(ISA_COUNT);
        error_set(error, "there is no model or file '%s'. The models are %s", name, names);
        free(names);
    }
    free(path);
    return read;
}

bool settings_read(struct settings *settings, const char *name, struct error *error)
{
    return read_model(settings, name, NULL, error);
}

void settings_release(struct settings *settings)
{
    parameters_release(&settings->parameters);
    array_each(correction, &settings->corrections) {
        free(correction->pattern);
        free(correction->text);
    }
    free(settings->corrections.items);
}
