/* What the files that explain a profile share. */
#pragma once

#include "model/model.h"
#include "profile/reading/data.h"
#include "report/explain/hot_spots.h"
#include "report/share.h"
#include "report/sources.h"

struct explanation {
    struct profile *profile;
    const struct screen *screen;
    const struct data *data; /* NULL without --explain */
    struct model *model;     /* NULL if this version cannot read the profile's */
    struct sources sources;
};

/* These print a paragraph under a hot spot's heading. */
#define say(explanation, format, ...) \
    screen_paragraph((explanation)->screen, STYLE_PLAIN, "   " format, ##__VA_ARGS__)
#define advise(explanation, format, ...) \
    screen_paragraph((explanation)->screen, STYLE_ACCENT, "   Try: " format, ##__VA_ARGS__)

/* Short phrases, by value so that they can be printf arguments. */
struct phrase {
    char text[256];
};

struct phrase
phrase_of_place(const struct profile_instruction *instruction); /* "walk.c:12", or "a.out+0x1139" */
struct phrase phrase_of_size(uint64_t bytes);                   /* "48K", "1.25M" */

static inline double hot_spot_share(const struct hot_spot *spot, enum event cause)
{
    return share_of(spot->tally.of[cause], spot->tally.of[EVENT_CYCLES]);
}

/* What the first finds for the second. */
struct bound_findings {
    bool waits_for_memory;
    const struct profile_instruction
        *chained_load; /* that misses most, if each run needs the last one's result */
};

struct bound_findings explain_bounds(struct explanation *explanation, const struct hot_spot *spot);
void explain_accesses(struct explanation *explanation, const struct hot_spot *spot,
                      struct bound_findings findings);

/* For the whole selection. */
bool explain_sharing(struct explanation *explanation, const struct selection *selection, struct error *error);
void explain_objects(const struct explanation *explanation);
void explain_curve(const struct explanation *explanation);
