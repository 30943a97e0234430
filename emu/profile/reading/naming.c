#include "profile/reading/naming.h"

#include "image/function_name.h"
#include "profile/reading/cursor.h"

static bool is_in_library(struct profile_line line)
{
    return line.file && line.file->is_library;
}

void naming_use_own_lines(struct profile *profile, const bool *spared)
{
    if (profile->has_own_lines)
        return;
    profile->has_own_lines = true;
    array_each(scope, &profile->scopes) {
        const struct profile_scope *user = scope->parent;
        if (!user || !is_in_library(scope->function->line) || (spared && spared[scope->function->id]))
            continue;
        struct profile_scope merged = *user;
        merged.id = scope->id;
        merged.used_at = user->used_at.file ? user->used_at : scope->call_line;
        *scope = merged;
    }
    naming_place_instructions(profile);
}

/* A compiler also gives a header's lines to stray instructions outside the inlined code. */
void naming_place_instructions(struct profile *profile)
{
    array_each(instruction, &profile->instructions) {
        const struct profile_function *function = instruction->scope->function;
        if (instruction->scope->used_at.file)
            instruction->line = instruction->scope->used_at;
        if (is_in_library(instruction->line) && function->line.file && !is_in_library(function->line))
            instruction->line = instruction->id && instruction[-1].scope->function == function
                                    ? instruction[-1].line
                                    : function->line;
    }
}

void naming_shorten(struct profile *profile)
{
    array_each(function, &profile->functions) {
        char *name = function_name_short(function->name);
        function->name = names_intern(&profile->store->strings, name)->text;
        free(name);
    }
}
