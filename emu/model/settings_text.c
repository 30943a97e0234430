/* Writes settings out: as a file, and as a digest. */

#include "base/hash.h"
#include "base/text.h"
#include "model/keys.h"
#include "model/settings.h"

enum { COMMENT_COLUMN = 34, VALUE_COLUMNS = 84 };

/* The length of as many of the words as suit one line, or of the first. */
static int fitting_length(const char *words)
{
    if (strlen(words) <= VALUE_COLUMNS)
        return strlen(words);
    const char *blank = memrchr(words, ' ', VALUE_COLUMNS);
    return blank ? (size_t)(blank - words) : strcspn(words, " ");
}

static void write_value(FILE *out, const char *name, const char *value, const char *meaning)
{
    int length = fitting_length(value);
    int written = fprintf(out, "%s =%s%.*s", name, length ? " " : "", length, value);
    if (meaning && written < VALUE_COLUMNS && !strpbrk(value, "'\""))
        fprintf(out, "%*s ; %s", MAX(0, COMMENT_COLUMN - written), "", meaning);
    fputc('\n', out);

    for (value += length; *value; value += length) {
        length = fitting_length(++value);
        fprintf(out, "%s += %.*s\n", name, length, value);
    }
}

char *settings_format(const struct settings *settings)
{
    struct text_stream stream;
    FILE *out = text_stream_open(&stream);

    const char *last = "";
    for (const struct key *key = model_keys; key->name; key++) {
        if (!key_applies(key, &settings->parameters))
            continue;
        int section_length = strcspn(key->name, ".");
        if (strncmp(key->name, last, section_length + 1) != 0)
            fprintf(out, "%s[%.*s]\n", *last ? "\n" : "", section_length, key->name);
        last = key->name;
        char *value = key_value(key, &settings->parameters);
        write_value(out, key->name + section_length + 1, value, key->meaning);
        free(value);
    }
    char *lists = parameters_are_of_microcontroller(&settings->parameters)
                      ? chip_format(&settings->parameters.chip)
                      : text_copy("[costs]\n");
    fprintf(out, "\n%s", lists);
    free(lists);
    array_each(correction, &settings->corrections)
        fprintf(out, "%s = %s\n", correction->pattern, correction->text);

    return text_stream_close(&stream);
}

/* Hashes the words alone, so that spacing makes no difference. */
static uint64_t hash_words(uint64_t hash, const char *text)
{
    while (*text) {
        size_t length = strcspn(text, " \t");
        hash = hash_more(hash_more(hash, text, length), " ", 1);
        text += length + strspn(text + length, " \t");
    }
    return hash_more(hash, "\n", 1);
}

uint64_t settings_digest(const struct settings *settings)
{
    uint64_t hash = hash_bytes(NULL, 0);
    for (const struct key *key = model_keys; key->name; key++) {
        if (key->kind == VALUE_NOTE || !key_applies(key, &settings->parameters))
            continue;
        char *value = key_value(key, &settings->parameters);
        hash = hash_words(hash, value);
        free(value);
    }
    array_each(correction, &settings->corrections)
        hash = hash_words(hash_words(hash, correction->pattern), correction->text);
    if (parameters_are_of_microcontroller(&settings->parameters)) {
        char *chip = chip_format(&settings->parameters.chip);
        hash = hash_words(hash, chip);
        free(chip);
    }
    return hash;
}
