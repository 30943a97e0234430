/* Functions' other names: those of their symbols, and those by which they were called.
 *
 * A call to memcpy reaches whichever variant suits the CPU, and that has another name or, in a stripped
 * library, none. Only the stub that the call went through knows what was asked for. */
#include "base/text.h"
#include "image/demangle.h"
#include "profile/writing/internal.h"

struct aliases {
    struct inserter *row;
    struct names written; /* each a function's id and a symbol */
};

/* Returns whether the function had no such name yet. */
static bool claim(struct aliases *aliases, const struct function *function, const char *symbol)
{
    char *key = text_format("%u %s", function->id, symbol);
    size_t before = aliases->written.all.count;
    names_intern(&aliases->written, key);
    free(key);
    return aliases->written.all.count > before;
}

static void add_alias(struct aliases *aliases, const struct function *function, const char *symbol)
{
    if (!claim(aliases, function, symbol))
        return;
    char *name = demangle(symbol);
    put_number(aliases->row, function->id);
    put_text(aliases->row, name);
    put_text(aliases->row, symbol);
    free(name);
}

static void add_symbols(struct aliases *aliases, const struct function *function)
{
    const struct symbol *symbol = function->symbol;
    if (!symbol || !symbol->name)
        return;
    claim(aliases, function, symbol->name);
    bool stands_for_all = !function->shared || function->ran_unidentified;
    for (uint32_t i = 1; stands_for_all && i <= symbol->alias_count && symbol[i].name; i++)
        add_alias(aliases, function, symbol[i].name);
}

static void add_import(struct aliases *aliases, struct function *callee, const char *symbol)
{
    if (!callee->imported_as && !(callee->symbol && callee->symbol->name)) {
        claim(aliases, callee, symbol);
        callee->imported_as = text_copy(symbol);
        free(callee->name);
        callee->name = demangle(symbol);
    }
    add_alias(aliases, callee, symbol);
}

static void add_imports(struct aliases *aliases, const struct recorder *recorder)
{
    struct map name_for_caller = {0};
    struct map name_of_slot = {0};
    array_each(use, &recorder->plt_uses) {
        uint64_t key = use->slot * recorder->code.modules.count + use->module->id;
        char *name = map_get(&name_of_slot, key);
        if (!name && (name = image_import_name(use->module->image, use->slot)))
            map_put(&name_of_slot, key, name);
        if (name)
            map_put(&name_for_caller, use->caller->id, name);
    }
    array_each(each, &recorder->stacks.calls) {
        const struct call *call = *each;
        const char *name = call->info && call->is_intended ? map_get(&name_for_caller, call->info->id) : NULL;
        if (name)
            add_import(aliases, call->callee, name);
    }
    map_clear(&name_for_caller);
    map_free_values(&name_of_slot);
}

void write_aliases(struct writer *writer)
{
    struct aliases aliases = {.row = database_inserter(writer->database, "alias")};
    array_each(function, &writer->recorder->code.functions)
        add_symbols(&aliases, *function);
    add_imports(&aliases, writer->recorder);
    names_clear(&aliases.written);
}
