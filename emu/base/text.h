/* Strings: making them, reading what users type, and showing them safely. */
#pragma once

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "base/common.h"

/* What some editors put at the start of a UTF-8 file. */
#define BYTE_ORDER_MARK "\xef\xbb\xbf"

/* The caller frees the results. */
char *text_copy(const char *text);
char *text_format(const char *format, ...) PRINTF_LIKE(1);
char *text_format_list(const char *format, va_list arguments) __attribute__((format(printf, 1, 0)));

/* Adds to `*text`, which is the caller's to free, and which may move. */
void text_append(char **text, const char *format, ...) PRINTF_LIKE(2);

/* A stream that gathers what is printed to it. It must stay in one place while it is open. */
struct text_stream {
    FILE *out;
    char *text;
    size_t size;
};
FILE *text_stream_open(struct text_stream *stream);
char *text_stream_close(struct text_stream *stream); /* The caller frees the text. */

static inline bool text_equal(const char *a, const char *b)
{
    return strcmp(a, b) == 0;
}

static inline bool text_starts_with(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

static inline const char *text_after_byte_order_mark(const char *text)
{
    return text_starts_with(text, BYTE_ORDER_MARK) ? text + strlen(BYTE_ORDER_MARK) : text;
}

/* These work in place. The first cuts white space from both ends. */
char *text_trim(char *text);
char *text_lower_case(char *text);

/* Yes or no, true or false, on or off, 1 or 0; in any letter case. */
bool text_to_flag(const char *text, bool *flag);

/* A whole decimal number with no sign. */
bool text_to_count(const char *text, uint64_t *count);

/* Bytes, typed as 32768, 32K, 32 KB or 32kib; likewise M and G. Units are powers of 1024. */
bool text_to_size(const char *text, uint64_t *size);
char *text_size(uint64_t size); /* in the largest unit that divides it, for the caller to free */

/* Edits from one to the other, ignoring case: for "did you mean". */
size_t text_distance(const char *a, const char *b);

/* Of the names offered so far, the first that is nearest to `typed`. Set that, and zero the rest. */
struct nearest {
    const char *typed, *name;
    size_t distance;
};

/* Returns whether `name` is now the nearest. One that is just as typed beats one in another case. */
bool nearest_offer(struct nearest *nearest, const char *name);

/* A number with thousands separators, by value so that it can be a printf argument. */
struct grouped {
    char text[27];
};
struct grouped text_grouped(uint64_t number);

/* "1 time" or "1,024 times", likewise. */
struct times {
    char text[sizeof(struct grouped) + sizeof " times"];
};
struct times text_times(uint64_t count);

/* A hash as sixteen hexadecimal digits, likewise. */
struct digest {
    char text[17];
};
struct digest text_digest(uint64_t hash);

/* Prints `text` so that it cannot drive a terminal: control characters appear as \xNN. */
void text_print_visible(FILE *out, const char *text);
