/* Making findings, and the phrases in them. */
#include <inttypes.h>
#include <math.h>

#include "base/text.h"
#include "image/function_name.h"
#include "report/explain/internal.h"

static json_t *text_from(const char *format, va_list arguments) __attribute__((format(printf, 1, 0)));

static json_t *text_from(const char *format, va_list arguments)
{
    char *text = text_format_list(format, arguments);
    json_t *string = json_text(text);
    free(text);
    return string;
}

void begin_finding(struct explanation *explanation, const char *kind, const char *heading, ...)
{
    va_list arguments;
    va_start(arguments, heading);
    explanation->finding = json_pack("{ss so s[] s[]}", "kind", kind, "heading",
                                     text_from(heading, arguments), "facts", "advice");
    va_end(arguments);
    json_array_append_new(explanation->findings, explanation->finding);
}

void say(const struct explanation *explanation, const char *fact, ...)
{
    va_list arguments;
    va_start(arguments, fact);
    json_array_append_new(json_object_get(explanation->finding, "facts"), text_from(fact, arguments));
    va_end(arguments);
}

json_t *advise(const struct explanation *explanation, const char *name, const char *text, ...)
{
    va_list arguments;
    va_start(arguments, text);
    json_t *advice = json_pack("{ss so}", "name", name, "text", text_from(text, arguments));
    va_end(arguments);
    json_array_append_new(json_object_get(explanation->finding, "advice"), advice);
    return advice;
}

struct phrase phrase_of(const char *format, ...)
{
    struct phrase phrase;
    va_list arguments;
    va_start(arguments, format);
    if (vsnprintf(phrase.text, sizeof phrase.text, format, arguments) >= (int)sizeof phrase.text)
        memset(phrase.text + sizeof phrase.text - sizeof "...", '.', strlen("..."));
    va_end(arguments);
    return phrase;
}

struct phrase phrase_of_place(const struct profile_instruction *instruction)
{
    return instruction->line.file
               ? phrase_of("%s:%u", instruction->line.file->name, instruction->line.number)
               : phrase_of("%s+0x%" PRIx64, instruction->module->name, instruction->address);
}

struct phrase phrase_of_instruction(const struct profile_instruction *instruction)
{
    return phrase_of("`%s` (%s)", instruction->text, phrase_of_place(instruction).text);
}

struct phrase phrase_of_function(const struct profile_function *function)
{
    char *name = function_name_short(function->name);
    struct phrase phrase = phrase_of("%s", name);
    free(name);
    return phrase;
}

struct phrase phrase_of_size(uint64_t bytes)
{
    const char *unit = "BKMG";
    double size = (double)bytes;
    for (; size >= 1024 && unit[1]; unit++)
        size /= 1024;
    return phrase_of("%.4g%c", size, *unit);
}

struct phrase phrase_of_cycles(const struct explanation *explanation, double slots)
{
    return phrase_of("%s", text_grouped(llround(slots / explanation->profile->width)).text);
}

void quotation_add(struct quotation *quotation, const struct profile_instruction *instruction)
{
    enum { MAX_QUOTED = 4 };
    if (++quotation->count > MAX_QUOTED)
        return;
    struct phrase place = phrase_of_place(instruction);
    bool is_placed =
        !quotation->shown++ || (instruction->line.file && !text_equal(place.text, quotation->place.text));
    quotation->phrase = phrase_of("%s%s%s", quotation->phrase.text, quotation->count > 1 ? ", " : "",
                                  is_placed ? phrase_of_instruction(instruction).text
                                            : phrase_of("`%s`", instruction->text).text);
    quotation->place = place;
}

struct phrase quotation_end(const struct quotation *quotation)
{
    size_t more = quotation->count - quotation->shown;
    return more ? phrase_of("%s and %zu more", quotation->phrase.text, more) : quotation->phrase;
}
