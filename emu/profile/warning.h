/* What a reader must know before trusting a figure. A warning has a name, is kept in the profile, and is
 * shown wherever its figure is. The names are part of the interface. */
#pragma once

#include "base/memory.h"

/* X(CONSTANT, name, whether it means that the figure is not that of the work asked for) */
#define WARNINGS(X)                                          \
    X(NOTE, note, false) /* any, in a profile of format 1 */ \
    X(REFUSED_PROCESS, refused_process, true)                \
    X(REFUSED_CALL, refused_call, false)                     \
    X(ALIAS_WRITTEN, alias_written, false)                   \
    X(DEBUG_INFO, debug_info, false)                         \
    X(BETWEEN_NOT_FOUND, between_not_found, true)            \
    X(REGION_UNENDED, region_unended, true)                  \
    X(REGION_UNBEGUN, region_unbegun, true)                  \
    X(REGION_UNREACHED, region_unreached, false)             \
    X(REGION_CUT_SHORT, region_cut_short, true)              \
    X(REGION_SKIPPED, region_skipped, false)                 \
    X(SKIPPED, skipped, false)                               \
    X(SHORT_WARM_UP, short_warm_up, false)                   \
    X(PARTLY_INLINED, partly_inlined, true)                  \
    X(OTHER_DUMPS, other_dumps, false)                       \
    X(TOO_MANY_DUMPS, too_many_dumps, false)                 \
    X(TOO_MANY_THREADS, too_many_threads, false)             \
    X(TOO_MANY_PATHS, too_many_paths, false)

enum warning_kind {
#define X(constant, name, spoils) WARNING_##constant,
    WARNINGS(X)
#undef X
        WARNING_KIND_COUNT
};

struct warning {
    enum warning_kind kind;
    char *region; /* the one that it is about, or NULL if it is about the run */
    char *text;   /* whole sentences */
};

/* Owns its strings. Empty when zeroed. */
typedef ARRAY(struct warning) warning_list;

void warnings_add(warning_list *list, enum warning_kind kind, const char *region, const char *format, ...)
    PRINTF_LIKE(4);
void warnings_clear(warning_list *list);

const char *warning_name(enum warning_kind kind);
bool warning_from_name(const char *name, enum warning_kind *kind); /* in any letter case */
bool warning_spoils_figure(enum warning_kind kind);
