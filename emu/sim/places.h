/* Finds in an image the places that users name: a function, or FILE:LINE. Addresses are the file's own. */
#pragma once

#include "image/image.h"

/* Free the lists' items. */
struct function_entries {
    address_list whole;   /* of the function and its clones */
    address_list parts;   /* of what the compiler split off, to call it from an inlined beginning */
    address_list inlined; /* of inlined copies, in a program */
};

struct function_entries places_find_function(struct image *image, const char *typed);
void function_entries_clear(struct function_entries *entries);

/* One end of --between. */
struct place {
    char *text;    /* a function, or the file of FILE:LINE */
    uint64_t line; /* 0 for a function */
};

/* Reads "FROM,TO". Free both texts whatever the result. */
bool places_parse_pair(const char *text, struct place *from, struct place *to);
