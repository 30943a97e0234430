/* A profile in the formats of other viewers, and as a page. Formats that have no fractions get whole
 * cycles, rounded so that they still add up to the rounded total. */
#pragma once

#include <limits.h>
#include <stdio.h>

#include "profile/reading/selection.h"
#include "report/event_list.h"
#include "report/sources.h"

struct export
{
    const struct selection *selection; /* a region or the whole run; it names no function */
    struct event_list events;          /* not empty */
    struct sources *sources;
    FILE *out;
};

/* Fails if the profile is damaged. The caller checks the stream. */
typedef bool exporter(const struct export *export, struct error *error);

exporter export_callgrind, export_pprof, export_folded, export_html;

/* Where a viewer can find the module's file; by value, so that it can be an argument. */
struct module_path {
    char text[PATH_MAX];
};
struct module_path export_module_path(const struct profile_module *module);
