#include "calibrate/candidate.h"

#include "base/file.h"
#include "base/text.h"
#include "model/keys.h"

static struct change *find_change(const struct candidate *candidate, const char *key)
{
    array_each(change, &candidate->changes)
        if (text_equal(change->key, key))
            return change;
    return NULL;
}

void candidate_set(struct candidate *candidate, const char *key, char *value, const char *source)
{
    struct change *change = find_change(candidate, key);
    if (!change)
        (change = array_push(&candidate->changes))->key = text_copy(key);
    free(change->value);
    change->value = value;
    change->source = source;
}

void candidate_clear(struct candidate *candidate)
{
    array_each(change, &candidate->changes) {
        free(change->key);
        free(change->value);
    }
    free(candidate->changes.items);
}

struct model *candidate_open(const struct candidate *candidate, struct error *error)
{
    ARRAY(char *) settings = {0};
    array_each(change, &candidate->changes)
        if (change->value)
            *array_push(&settings) = text_format("%s=%s", change->key, change->value);
    struct model *model =
        model_open(&(struct model_request){candidate->start, ISA_X86_64, (const char *const *)settings.items,
                                           settings.count},
                   error);
    array_each(setting, &settings)
        free(*setting);
    free(settings.items);
    return model;
}

/* A file's path is made whole, as the new one may be in another folder. */
static char *start_from_anywhere(const char *start)
{
    char *name;
    for (size_t i = 0; (name = model_builtin_name(i)) && strcasecmp(name, start) != 0; i++)
        free(name);
    return name ?: realpath(start, NULL) ?: text_copy(start);
}

char *candidate_format(const struct candidate *candidate, const char *description, const char *accuracy)
{
    enum { COMMENT_COLUMN = 33 };
    char *start = start_from_anywhere(candidate->start);
    char *text = text_format(
        "; Written by 'cyclometer calibrate'.\n\n[cpu]\nextends = %s\ndescription = %s\naccuracy = %s\n",
        start, description, accuracy);
    const char *section = "cpu.";
    for (const struct key *key = model_keys; key->name; key++) {
        const struct change *change = find_change(candidate, key->name);
        int length = (int)strcspn(key->name, ".");
        if (!change || !change->value)
            continue;
        if (strncmp(section, key->name, length + 1) != 0)
            text_append(&text, "\n[%.*s]\n", length, section = key->name);
        char *line = text_format("%s = %s", key->name + length + 1, change->value);
        text_append(&text, "%-*s ; %s\n", COMMENT_COLUMN, line, change->source);
        free(line);
    }
    free(start);
    return text;
}
