/* What the files that explain a profile share. */
#pragma once

#include "model/parameters.h"
#include "profile/reading/data.h"
#include "profile/reading/slices.h"
#include "profile/reading/visit_kinds.h"
#include "report/explain/explain.h"
#include "report/explain/hot_spots.h"
#include "report/share.h"
#include "report/sources.h"
#include "timing/loop/trial.h"

struct explanation {
    const struct selection *selection;
    struct profile *profile;
    struct explain_options options;
    struct listings listings;
    struct data data;     /* empty without --explain */
    struct model *model;  /* NULL if this version cannot read the profile's, or its core is simple */
    bool has_simple_core; /* with no predictor, ports or kernel, and no pipeline for trials */
    struct slices slices;
    struct trials *trials; /* NULL with no model */
    visit_kinds_list kinds;
    struct sources sources;
    json_t *findings, *finding; /* The second is the one being made. */
};

/* Clear it whatever the result. */
bool explanation_make(struct explanation *explanation, const struct selection *selection,
                      struct explain_options options, struct error *error);
void explanation_clear(struct explanation *explanation);

/* findings.c */

void begin_finding(struct explanation *explanation, const char *kind, const char *heading, ...)
    PRINTF_LIKE(3);
void say(const struct explanation *explanation, const char *fact, ...) PRINTF_LIKE(2);
json_t *advise(const struct explanation *explanation, const char *name, const char *text, ...) PRINTF_LIKE(3);

/* Short phrases, by value so that they can be printf arguments. */
struct phrase {
    char text[512];
};

struct phrase phrase_of(const char *format, ...) PRINTF_LIKE(1);
struct phrase
phrase_of_place(const struct profile_instruction *instruction); /* "walk.c:12", or "a.out+0x1139" */
struct phrase
phrase_of_instruction(const struct profile_instruction *instruction);      /* "`div rcx` (walk.c:12)" */
struct phrase phrase_of_function(const struct profile_function *function); /* its short name */
struct phrase phrase_of_size(uint64_t bytes);                              /* "48K", "1.25M" */
struct phrase phrase_of_cycles(const struct explanation *explanation, double slots); /* "1,024" */

/* A list of instructions, as "`imul rax, rax` (a.c:3), `add rax, 1` and 4 more". Empty when zeroed. */
struct quotation {
    struct phrase phrase, place;
    size_t count, shown;
};
void quotation_add(struct quotation *quotation, const struct profile_instruction *instruction);
struct phrase quotation_end(const struct quotation *quotation);

/* For the whole selection. */
bool explain_sharing(struct explanation *explanation, struct error *error);
void explain_visits(struct explanation *explanation);
void explain_print_objects(const struct data *data, const struct screen *screen);
void explain_print_curve(const struct data *data, const struct screen *screen);
