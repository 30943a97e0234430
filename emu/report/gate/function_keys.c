#include "report/gate/function_keys.h"

#include "base/text.h"
#include "image/function_name.h"
#include "report/printable.h"

static const char *keep_and_free(struct names *strings, char *text)
{
    char *valid = printable_utf8(text);
    const char *kept = names_intern(strings, valid)->text;
    free(valid);
    free(text);
    return kept;
}

const char *library_key(const struct profile_module *module, struct names *strings)
{
    const char *version = strstr(module->name, ".so.");
    int length = version ? version + strlen(".so") - module->name : (int)strlen(module->name);
    return keep_and_free(strings, text_format("%.*s", length, module->name));
}

static const char *function_key(struct names *strings, const struct profile_function *function)
{
    /* Stripped code is named by its address, which no rebuild keeps. */
    bool unnamed = !function->symbol && strstr(function->name, "+0x");
    const char *name = unnamed ? keep_and_free(strings, text_copy("[unnamed]"))
                               : keep_and_free(strings, function_name_base(function->name));
    const struct profile_module *module = function->module;
    if (!module || module->is_program || !module->path)
        return name;
    return keep_and_free(strings, text_format("%s:%s", library_key(module, strings), name));
}

/* Static functions that share a name are told apart by their files. */
const char **function_keys(const struct profile *profile, struct names *strings)
{
    const char **keys = allocate(profile->functions.count, sizeof *keys);
    struct map first_file = {0}, shared = {0};
    array_each(function, &profile->functions) {
        const char *key = keys[function->id] = function_key(strings, function);
        const struct profile_file *file = function->primary->line.file;
        const struct profile_file *first = map_get(&first_file, (uintptr_t)key);
        if (file && !first)
            map_put(&first_file, (uintptr_t)key, (void *)file);
        else if (file && file != first)
            map_put(&shared, (uintptr_t)key, (void *)file);
    }
    array_each(function, &profile->functions) {
        const char **key = &keys[function->id];
        const struct profile_file *file = function->primary->line.file;
        if (file && map_get(&shared, (uintptr_t)*key))
            *key = keep_and_free(strings, text_format("%s (%s)", *key, file->name));
    }
    map_clear(&first_file);
    map_clear(&shared);
    return keys;
}
