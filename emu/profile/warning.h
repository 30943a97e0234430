/* What a reader must know before trusting a figure. A warning has a name, is kept in the profile, and is
 * shown wherever its figure is. The names are part of the interface. */
#pragma once

#include "base/error.h"
#include "base/memory.h"

/* X(CONSTANT, name, whether it means that the figure is not that of the work asked for) */
#define WARNINGS(X)                                          \
    X(NOTE, note, false) /* any, in a profile of format 1 */ \
    X(REFUSED_PROCESS, refused_process, true)                \
    X(REFUSED_CALL, refused_call, false)                     \
    X(CHILD_CRASHED, child_crashed, false)                   \
    X(LEFT_WAITING, left_waiting, false)                     \
    X(LEFT_RUNNING, left_running, true)                      \
    X(CLOCK_LOOP, clock_loop, false)                         \
    X(HARNESS, harness, false)                               \
    X(BENCHMARK_UNREAD, benchmark_unread, true)              \
    X(SHORT_LAPS, short_laps, false)                         \
    X(ITERATIONS_VARY, iterations_vary, true)                \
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
    X(MERGED_BOOKMARK, merged_bookmark, true)                \
    X(MERGED_FUNCTION, merged_function, true)                \
    X(SHARED_CODE, shared_code, false)                       \
    X(OTHER_THREADS, other_threads, false)                   \
    X(SHARED_LINES, shared_lines, false)                     \
    X(SPINNING, spinning, false)                             \
    X(DEFAULT_COSTS, default_costs, false)                   \
    X(OTHER_DUMPS, other_dumps, false)                       \
    X(TOO_MANY_DUMPS, too_many_dumps, false)                 \
    X(TOO_MANY_THREADS, too_many_threads, false)             \
    X(POOLED_THREADS, pooled_threads, false)                 \
    X(TOO_MANY_PATHS, too_many_paths, false)                 \
    X(NEVER_EXITED, never_exited, false)                     \
    X(UNDECLARED_REGISTER, undeclared_register, false)

enum warning_kind {
#define X(constant, name, spoils) WARNING_##constant,
    WARNINGS(X)
#undef X
        WARNING_KIND_COUNT
};

/* A bit for each kind. */
typedef uint64_t warning_set;

#define WARNING_BIT(kind) (UINT64_C(1) << (kind))

struct warning {
    enum warning_kind kind;
    bool spoils;       /* The figure that it goes with is not that of the work asked for. */
    char *text;        /* whole sentences */
    char *region;      /* the one that it is about, or NULL */
    uint32_t function; /* the id in the profile of the one that it is about, or 0 */
};

/* A library gives one function several names on purpose too often for that to spoil a figure. */
static inline enum warning_kind warning_of_merging(bool is_in_program)
{
    return is_in_program ? WARNING_MERGED_FUNCTION : WARNING_SHARED_CODE;
}

/* Owns its strings. Empty when zeroed. */
typedef ARRAY(struct warning) warning_list;

/* These return the new item. */
struct warning *warnings_add(warning_list *list, enum warning_kind kind, const char *region,
                             const char *format, ...) PRINTF_LIKE(4);
struct warning *warnings_add_copy(warning_list *list, const struct warning *warning);
void warnings_clear(warning_list *list);

/* Adds those of `more` that the list lacks. */
void warnings_merge(warning_list *list, const warning_list *more);

/* The first that spoils its figure and is not accepted, or NULL. */
const struct warning *warnings_find_spoiling(const warning_list *list, warning_set accepted);

/* Adds the kinds in "region_unended, refused_process". */
bool warning_set_parse(warning_set *set, const char *text, struct error *error);

const char *warning_name(enum warning_kind kind);
bool warning_from_name(const char *name, enum warning_kind *kind); /* in any letter case */

/* The text and then the name in brackets, for the caller to free. */
char *warning_describe(const struct warning *warning);
