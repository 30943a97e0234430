/* The HTML page: one file that needs nothing else. page/data.js gives the types of its data. */
#pragma once

#include "profile/reading/selection.h"
#include "report/json.h"
#include "report/sources.h"

struct page {
    json_t *subjects; /* what it is about: a profile, a comparison, or each benchmark of a suite */
    json_t *packs;    /* the bulk of the data, compressed in pieces that the page opens as it needs them */
    struct sources *sources;
    struct event_list events; /* that it offers; if empty, all that a profile has */
    unsigned profiles;        /* that are to share its room */
};

struct page page_open(struct sources *sources, unsigned profiles);

/* Writes it, unless `out` is NULL, and releases it. */
void page_close(struct page *page, FILE *out);

/* Takes a value, and returns the number of its pack. */
json_t *page_pack(struct page *page, json_t *value);

struct page_profile {
    const struct selection *selection; /* a region or the whole run; it names no function */
    bool with_regions;                 /* so that the largest of the whole run's have a view each */
    uint64_t divisor;                  /* of every figure, as for those of one iteration; or 0 */
};

/* Makes it the subject's `member`. Fails if the profile is damaged. */
bool page_add_profile(struct page *page, json_t *subject, const char *member, struct page_profile profile,
                      struct error *error);
