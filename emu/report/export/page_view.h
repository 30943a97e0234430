/* What the files that put one view of a profile into the page share. A view is the whole run, or a region. */
#pragma once

#include "report/export/page.h"

struct view {
    struct page *page;
    const struct selection *selection;
    const struct event_list *events;
    size_t rank;   /* among the profile's, from 0 */
    unsigned part; /* It has one in so many of the page's room. */
    json_t *costs; /* which each of the functions below adds to */
};

bool view_add_functions(const struct view *view, struct error *error);
bool view_add_frames(const struct view *view, struct error *error);
bool view_add_listings(const struct view *view, struct error *error);
bool view_add_caches(const struct view *view, struct error *error);
bool view_add_panels(const struct view *view, struct error *error);

/* By event number, without the zeros at the end. Time stays in slots. */
json_t *page_counts(const struct tally *tally);

static inline json_t *page_id(const size_t *id)
{
    return id ? json_count(*id) : json_null();
}

/* A page must stay small enough to attach and quick to open, so past a budget it keeps what is most
 * prominent: that with the largest share of any event that it offers. */
double view_prominence(const struct view *view, const struct tally *tally);

struct claim {
    double prominence;
    size_t size;
};

typedef ARRAY(struct claim) claim_list;

/* The prominence that an item must exceed, if those kept are to fit. It frees the claims. */
double view_cutoff(const struct view *view, claim_list *claims, size_t budget);
