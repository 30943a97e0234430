#include "image/function_name.h"

#include <stdlib.h>

#include "base/text.h"

static const char *const copy_marks[] = {
    " [clone ", " (.llvm.",   ".constprop.", ".isra.",        ".part.",      ".cold.",
    ".llvm.",   ".lto_priv.", ".__uniq.",    ".specialized.", ".localalias",
};

#define ANONYMOUS_NAMESPACE "(anonymous namespace)::"

#define GO_RECEIVER ".(*" /* as in "main.(*T).work" */

static const char *const qualifiers[] = {" &&", " &", " volatile", " const"};

static void cut_suffix(char *text, const char *suffix)
{
    size_t length = strlen(text), cut = strlen(suffix);
    if (length > cut && text_equal(text + length - cut, suffix))
        text[length - cut] = '\0';
}

static void cut_rust_hash(char *name)
{
    enum { DIGITS = 16, SIZE = sizeof "::h" - 1 + DIGITS };
    size_t length = strlen(name);
    if (length > SIZE && text_starts_with(name + length - SIZE, "::h") &&
        strspn(name + length - DIGITS, "0123456789abcdef") == DIGITS)
        name[length - SIZE] = '\0';
}

char *function_name_base(const char *name)
{
    char *base = text_copy(name);
    for (size_t i = 0; i < COUNT_OF(copy_marks); i++) {
        char *mark = strstr(base, copy_marks[i]);
        if (mark && mark != base)
            *mark = '\0';
    }
    cut_suffix(base, ".cold");
    cut_rust_hash(base);
    return base;
}

/* The length of "operator()", "operator<<" or the like at `text`, whose brackets enclose nothing. */
static size_t operator_length(const char *text)
{
    static const char word[] = "operator";
    static const char *const symbols[] = {"()", "[]", "<=>", "<<", ">>", "<", ">"}; /* the longest first */
    for (size_t i = 0; i < COUNT_OF(symbols) && text_starts_with(text, word); i++)
        if (text_starts_with(text + strlen(word), symbols[i]))
            return strlen(word) + strlen(symbols[i]);
    return 0;
}

/* Drops, in place, whatever stands in the given brackets, and then a method's qualifiers. */
static void drop_brackets(char *name, const char *opening, const char *closing)
{
    char *kept = name;
    unsigned depth = 0;
    for (const char *at = name; *at;) {
        if (text_starts_with(at, ANONYMOUS_NAMESPACE)) {
            at += strlen(ANONYMOUS_NAMESPACE);
            continue;
        }
        if (!depth && text_starts_with(at, GO_RECEIVER) && strchr(at, ')')) {
            size_t length = strcspn(at, "[)");
            kept = (char *)memmove(kept, at, length) + length;
            at = strchr(at, ')') + 1;
            *kept++ = ')';
            continue;
        }
        if (text_starts_with(at, "::<") && strchr(opening, '<')) /* Rust's "parse::<u8>" */
            at += strlen("::");
        size_t length = text_starts_with(at, "->") ? 2 : MAX(operator_length(at), 1);
        if (strchr(opening, *at))
            depth++;
        else if (depth && strchr(closing, *at))
            depth--;
        else if (!depth)
            kept = (char *)memmove(kept, at, length) + length;
        at += length;
    }
    while (kept > name && kept[-1] == ' ')
        kept--;
    *kept = '\0';
    for (size_t i = 0; i < COUNT_OF(qualifiers); i++)
        cut_suffix(name, qualifiers[i]);
}

/* Rust's "<Type as Trait>::method" becomes "Type::method", in place. */
static void drop_trait(char *name)
{
    const char *type_end = NULL, *end = name;
    for (unsigned depth = *name == '<'; depth && *++end;) {
        depth += (*end == '<') - (*end == '>' && end[-1] != '-');
        if (depth == 1 && !type_end && text_starts_with(end, " as "))
            type_end = end;
    }
    if (!text_starts_with(end, ">::"))
        return;
    size_t length = (type_end ? type_end : end) - name - 1;
    memmove(name, name + 1, length);
    const char *rest = end + 1;
    memmove(name + length, rest, strlen(rest) + 1);
}

char *function_name_short(const char *name)
{
    char *whole = function_name_base(name);
    drop_trait(whole);
    drop_brackets(whole, "<([", ">)]");

    /* A return type ends at the last space, unless that is in "operator new", "{unnamed type}" or the like.
     */
    const char *word = strstr(whole, "operator ");
    const char *space =
        memrchr(whole, ' ', MIN(word ? (size_t)(word - whole) : SIZE_MAX, strcspn(whole, "{")));
    const char *start = space ? space + 1 : whole;
    start += strspn(start, ":");
    char *result = text_copy(*start ? start : name);
    free(whole);
    return result;
}

/* "main.(*T).work" becomes "main.T.work", in place. */
static void drop_pointer_receiver(char *name)
{
    char *receiver = strstr(name, GO_RECEIVER), *end = receiver ? strchr(receiver, ')') : NULL;
    if (!end)
        return;
    memmove(end, end + 1, strlen(end));
    memmove(receiver + 1, receiver + strlen(GO_RECEIVER), strlen(receiver) - strlen(GO_RECEIVER) + 1);
}

static enum name_match match_end(const char *spelling, const char *typed)
{
    size_t length = strlen(spelling), typed_length = strlen(typed);
    if (typed_length > length || !text_equal(spelling + length - typed_length, typed))
        return NAME_DIFFERS;
    if (typed_length == length)
        return NAME_IS_SHORTENED;
    char before = spelling[length - typed_length - 1];
    if (before == ' ')
        return NAME_IS_SHORTENED;
    return before == ':' || before == '.' ? NAME_ENDS_SO : NAME_DIFFERS;
}

enum name_match function_name_match(const char *name, const char *typed)
{
    if (text_equal(name, typed))
        return NAME_IS_SAME;
    if (!*typed)
        return NAME_DIFFERS;

    char *spelling = function_name_base(name);
    enum name_match base = text_equal(spelling, typed) ? NAME_IS_SAME : match_end(spelling, typed);
    drop_trait(spelling);
    drop_brackets(spelling, "([", ")]");
    enum name_match without_parameters = match_end(spelling, typed);
    drop_brackets(spelling, "<", ">");
    drop_pointer_receiver(spelling);
    enum name_match bare = match_end(spelling, typed);
    free(spelling);
    return MAX(base, MAX(without_parameters, bare));
}
