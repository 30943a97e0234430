#include "sim/places.h"

#include "base/text.h"
#include "image/demangle.h"
#include "image/function_name.h"

struct search {
    const char *typed;
    enum name_match best; /* so that `sort` is not also `std::sort`, if there is a plain one */
    struct function_entries found;
};

static void consider(struct search *search, const char *name, const char *symbol, address_list *list,
                     uint64_t entry)
{
    enum name_match match =
        text_equal(symbol, search->typed) ? NAME_IS_SAME : function_name_match(name, search->typed);
    match = MIN(match, NAME_IS_SHORTENED); /* Debug information may give an inlined copy a shorter name. */
    if (match == NAME_DIFFERS || match < search->best)
        return;
    if (match > search->best)
        search->found.whole.count = search->found.parts.count = search->found.inlined.count = 0;
    search->best = match;
    array_each(known, list)
        if (*known == entry)
            return;
    *array_push(list) = entry;
}

static void consider_inlined(void *context, const struct source_function *function, uint64_t entry)
{
    struct search *search = context;
    consider(search, function->name, function->symbol, &search->found.inlined, entry);
}

struct function_entries places_find_function(struct image *image, const char *typed)
{
    struct search search = {.typed = typed};
    size_t count;
    const struct symbol *symbols = symbols_all(image_symbols(image), &count);
    for (const struct symbol *symbol = symbols; symbol < symbols + count; symbol++) {
        if (!symbol->name || symbol->whole)
            continue;
        char *name = demangle(symbol->name);
        consider(&search, name, symbol->name,
                 strstr(symbol->name, ".part.") ? &search.found.parts : &search.found.whole, symbol->address);
        free(name);
    }
    if (image_facts(image)->is_program)
        source_each_inlined(image_source(image), consider_inlined, &search);
    return search.found;
}

void function_entries_clear(struct function_entries *entries)
{
    free(entries->whole.items);
    free(entries->parts.items);
    free(entries->inlined.items);
}

/* The first comma that is not inside a C++ name's brackets, or NULL. */
static const char *find_separator(const char *text)
{
    int depth = 0;
    for (; *text; text++) {
        if (*text == ',' && depth <= 0)
            return text;
        depth += (*text == '(' || *text == '<') - (*text == ')' || *text == '>');
    }
    return NULL;
}

static bool parse_place(struct place *place, const char *text, int length)
{
    char *copy = text_format("%.*s", length, text);
    place->text = text_copy(text_trim(copy));
    free(copy);
    char *colon = strrchr(place->text, ':');
    if (!colon || !text_to_count(colon + 1, &place->line))
        return place->text[0];
    *colon = '\0';
    return place->text[0] && place->line > 0 && place->line <= UINT32_MAX;
}

bool places_parse_pair(const char *text, struct place *from, struct place *to)
{
    const char *comma = find_separator(text);
    return comma && !find_separator(comma + 1) && parse_place(from, text, comma - text) &&
           parse_place(to, comma + 1, strlen(comma + 1));
}
