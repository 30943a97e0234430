#include "profile/recording/code.h"

#include <inttypes.h>

#include "base/hash.h"
#include "base/text.h"
#include "image/demangle.h"
#include "image/function_name.h"
#include "profile/recording/ledger.h"

void code_clear(struct code *code)
{
    array_each(module, &code->modules) {
        map_clear(&(*module)->functions);
        map_clear(&(*module)->inlined);
        map_clear(&(*module)->merged);
    }
    array_each(function, &code->functions) {
        free((*function)->name);
        free((*function)->imported_as);
    }
    free(code->modules.items);
    free(code->functions.items);
    free(code->scopes.items);
    free(code->infos.items);
    free(code->ranges.items);
    map_clear(&code->scope_of);
    map_clear(&code->merged_callees);
    map_clear(&code->infos_near);
    pool_clear(&code->pool);
    *code = (struct code){0};
}

static struct module *module_of(struct code *code, struct image *image, uint64_t base)
{
    array_each(module, &code->modules)
        if ((*module)->image == image)
            return *module;
    struct module *module = POOL_NEW(&code->pool, struct module);
    *module = (struct module){.id = code->modules.count + 1, .image = image, .base = base};
    *array_push(&code->modules) = module;
    return module;
}

struct module *code_map(struct code *code, uint64_t start, uint64_t end, struct image *image, uint64_t bias)
{
    code_unmap(code, start, end);
    struct module *module = module_of(code, image, bias);
    *array_push(&code->ranges) = (struct code_range){start, end, bias, module};
    return module;
}

void code_unmap(struct code *code, uint64_t start, uint64_t end)
{
    for (size_t i = code->ranges.count; i-- > 0;) {
        struct code_range range = code->ranges.items[i];
        if (range.end <= start || end <= range.start)
            continue;
        code->ranges.items[i] = code->ranges.items[--code->ranges.count];
        if (range.start < start)
            *array_push(&code->ranges) = (struct code_range){range.start, start, range.bias, range.module};
        if (end < range.end)
            *array_push(&code->ranges) = (struct code_range){end, range.end, range.bias, range.module};
    }
}

const struct code_range *code_range_at(const struct code *code, uint64_t address)
{
    array_each(range, &code->ranges)
        if (range->start <= address && address < range->end)
            return range;
    return NULL;
}

static const struct code_range *range_or_generated(struct code *code, uint64_t address)
{
    const struct code_range *range = code_range_at(code, address);
    if (!range && !code->generated.module)
        code->generated.module = module_of(code, NULL, 0);
    return range ? range : &code->generated;
}

bool code_is_plt(const struct code *code, uint64_t address)
{
    const struct code_range *range = code_range_at(code, address);
    return range && symbols_is_plt(image_symbols(range->module->image), address - range->bias);
}

/* Takes `name`. */
static struct function *add_function(struct code *code, struct module *module, char *name)
{
    struct function *function = POOL_NEW(&code->pool, struct function);
    *function = (struct function){.id = code->functions.count + 1, .module = module, .name = name};
    *array_push(&code->functions) = function;
    return function;
}

static struct scope *add_scope(struct code *code, struct scope content)
{
    struct scope *scope = POOL_NEW(&code->pool, struct scope);
    *scope = content;
    scope->id = code->scopes.count + 1;
    *array_push(&code->scopes) = scope;
    return scope;
}

struct function *code_add_placeholder(struct code *code, const char *name)
{
    struct function *function = add_function(code, NULL, text_copy(name));
    function->scope = add_scope(code, (struct scope){.function = function, .outer_function = function});
    return function;
}

static struct source_place locate(const struct module *module, uint64_t address)
{
    return module->image ? source_locate(image_source(module->image), address) : (struct source_place){0};
}

static struct function *add_outer_function(struct code *code, struct module *module, uint64_t entry,
                                           const struct symbol *symbol)
{
    const char *module_name = module->image ? image_facts(module->image)->name : "[generated]";
    char *name =
        symbol && symbol->name ? demangle(symbol->name) : text_format("%s+0x%" PRIx64, module_name, entry);
    struct function *function = add_function(code, module, name);
    function->address = entry;
    function->symbol = symbol;
    function->scope = add_scope(code, (struct scope){.function = function, .outer_function = function});
    function->source = module->image ? source_function_at(image_source(module->image), entry) : NULL;
    return function;
}

struct function *code_function_at(struct code *code, uint64_t address, struct function *running)
{
    const struct code_range *range = range_or_generated(code, address);
    struct module *module = range->module;
    address -= range->bias;
    const struct symbol *symbol = module->image ? symbols_find(image_symbols(module->image), address) : NULL;
    uint64_t entry = symbol ? symbol->address : address;
    struct function *function = map_get(&module->functions, entry);
    if (function)
        return function;
    if (!symbol && running && running->module == module)
        return running;
    function = add_outer_function(code, module, entry, symbol);
    function->shared = symbol && symbol_is_shared(symbol) ? function : NULL;
    map_put(&module->functions, entry, function);
    return function;
}

static bool names_function(const struct symbol *symbol, const struct source_function *source)
{
    char *name = demangle(symbol->name), *base = function_name_base(name),
         *unlinked = function_name_short(name);
    bool names = text_equal(symbol->name, source->symbol) || text_equal(base, source->name) ||
                 text_equal(unlinked, source->name);
    free(name);
    free(base);
    free(unlinked);
    return names;
}

/* NULL unless exactly one fits. */
static const struct symbol *find_merged(const struct symbol *first, const struct source_function *source)
{
    const struct symbol *found = NULL;
    for (const struct symbol *symbol = first; symbol <= first + first->alias_count; symbol++) {
        if (!symbol->is_merged || !names_function(symbol, source))
            continue;
        if (found)
            return NULL;
        found = symbol;
    }
    return found;
}

static struct function *identify_callee(struct code *code, struct function *shared,
                                        const struct instruction_info *site)
{
    /* Shared code has the debug information of only one of its functions. */
    if (!site->module->image || site->scope->outer_function->shared)
        return shared;
    const struct source_function *source = source_callee(image_source(site->module->image), site->address,
                                                         site->address + site->instruction->length);
    const struct symbol *symbol = source ? find_merged(shared->symbol, source) : NULL;
    if (!symbol)
        return shared;
    struct function *function = map_get(&shared->module->merged, (uintptr_t)symbol);
    if (!function) {
        function = add_outer_function(code, shared->module, shared->address, symbol);
        function->shared = shared;
        function->source = source->line.file && site->module == shared->module ? source : NULL;
        map_put(&shared->module->merged, (uintptr_t)symbol, function);
    }
    return function;
}

struct function *code_merged_callee(struct code *code, struct function *shared,
                                    const struct instruction_info *site)
{
    struct function *callee = map_get(&code->merged_callees, pair_key(site->id, shared->id));
    if (!callee) {
        callee = identify_callee(code, shared, site);
        map_put(&code->merged_callees, pair_key(site->id, shared->id), callee);
    }
    return callee;
}

static struct function *inlined_function(struct code *code, struct module *module,
                                         const struct source_function *source)
{
    struct function *function = map_get(&module->inlined, (uintptr_t)source);
    if (!function) {
        function = add_function(code, module, text_copy(source->name));
        function->source = source;
        map_put(&module->inlined, (uintptr_t)source, function);
    }
    return function;
}

static struct scope *scope_in(struct code *code, struct function *outer_function,
                              const struct source_scope *source)
{
    if (!source || !source->parent)
        return outer_function->scope;
    struct scope *scope = map_get(&code->scope_of, (uintptr_t)source);
    if (!scope || scope->outer_function != outer_function) {
        struct scope *parent = scope_in(code, outer_function, source->parent);
        struct function *function = inlined_function(code, outer_function->module, source->function);
        scope = add_scope(code, (struct scope){0, function, outer_function, parent, source->call});
        map_put(&code->scope_of, (uintptr_t)source, scope);
    }
    return scope;
}

static bool same_info(const struct instruction_info *a, const struct instruction_info *b)
{
    return a->address == b->address && a->module == b->module && a->scope == b->scope &&
           a->instruction->address == b->instruction->address && a->line.file == b->line.file &&
           a->line.number == b->line.number && a->instruction->length == b->instruction->length &&
           memcmp(a->instruction->bytes, b->instruction->bytes, a->instruction->length) == 0;
}

/* Neighbours share a list, or the map would be as large as the infos. Generated code may have any number of
 * instructions at one address, so it is spread out by its bytes. */
static uint64_t list_key(const struct instruction_info *info)
{
    enum { BYTES_PER_LIST = 32 };
    const struct instruction *instruction = info->instruction;
    if (info->module->image)
        return instruction->address / BYTES_PER_LIST;
    return hash_more(instruction->address, instruction->bytes, instruction->length);
}

static struct instruction_info *intern_info(struct code *code, struct instruction_info wanted)
{
    uint64_t key = list_key(&wanted);
    wanted.neighbour = map_get(&code->infos_near, key);
    for (struct instruction_info *info = wanted.neighbour; info; info = info->neighbour)
        if (same_info(info, &wanted))
            return info;
    struct instruction_info *info = POOL_NEW(&code->pool, struct instruction_info);
    *info = wanted;
    info->id = code->infos.count + 1;
    *array_push(&code->infos) = info;
    map_put(&code->infos_near, key, info);
    return info;
}

static struct instruction_info unplaced_info(struct code *code, const struct instruction *instruction)
{
    const struct code_range *range = range_or_generated(code, instruction->address);
    return (struct instruction_info){
        .instruction = instruction,
        .address = instruction->address - range->bias,
        .module = range->module,
    };
}

struct instruction_info *code_instruction(struct code *code, const struct instruction *instruction,
                                          struct function *outer_function)
{
    struct instruction_info info = unplaced_info(code, instruction);
    struct source_place place = locate(info.module, info.address);
    info.scope = scope_in(code, outer_function, place.scope);
    info.line = place.line;
    return intern_info(code, info);
}

struct instruction_info *code_plt_instruction(struct code *code, const struct instruction *instruction,
                                              const struct instruction_info *caller)
{
    struct instruction_info info = unplaced_info(code, instruction);
    info.is_plt = true;
    info.scope = caller->scope;
    info.line = caller->line;
    return intern_info(code, info);
}
