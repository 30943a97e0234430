#include "profile/recording/family.h"

#include "base/text.h"
#include "image/function_name.h"

void families_clear(struct families *families)
{
    names_clear(&families->identities);
    free(families->all.items);
    pool_clear(&families->pool);
}

struct family *families_find(struct families *families, const struct function *function)
{
    const struct source_function *source = function->source;
    char *name = function_name_base(source ? source->name : function->name);
    char *identity = text_format("%u\n%s\n%s", function->module ? function->module->id : 0,
                                 source && source->line.file ? source->line.file : "", name);
    uint32_t number = names_intern(&families->identities, identity)->number;
    if (number == families->all.count)
        *array_push(&families->all) = POOL_NEW(&families->pool, struct family);
    free(identity);
    free(name);
    return families->all.items[number];
}
