#include "sim/client_requests.h"

/* From Valgrind's callgrind.h and cachegrind.h. */
enum {
    CALLGRIND_DUMP_STATS = 0x43540000,
    CALLGRIND_ZERO_STATS,
    CALLGRIND_TOGGLE_COLLECT,
    CALLGRIND_DUMP_STATS_AT,
    CALLGRIND_START_INSTRUMENTATION,
    CALLGRIND_STOP_INSTRUMENTATION,
    CACHEGRIND_START_INSTRUMENTATION = 0x43470000,
    CACHEGRIND_STOP_INSTRUMENTATION,
};

void client_requests_open(struct client_requests *requests, struct visits *visits)
{
    *requests = (struct client_requests){visits, visits_region(visits, "instrumentation"),
                                         .collect = visits_region(visits, "collect")};
    requests->measures_dumps = visits->measured && visits->measured != requests->instrumentation &&
                               visits->measured != requests->collect;
}

static struct trace *trace_of(const struct client_requests *requests)
{
    return &requests->visits->feed->trace;
}

static bool would_count(const struct client_requests *requests, uint32_t thread)
{
    const struct visits *visits = requests->visits;
    return (!requests->switches_instrumentation ||
            visits_is_open(visits, requests->instrumentation, EVERY_THREAD)) &&
           (!requests->toggles_collection || visits_is_open(visits, requests->collect, thread));
}

/* Call it before anything that it reads changes. */
static void account_for_past(struct client_requests *requests, bool was_skipping)
{
    uint64_t now = trace_of(requests)->instructions;
    requests->epoch_lacks_some |= was_skipping && !requests->is_muted && now > requests->checked_at;
    requests->checked_at = now;
}

static void follow_state(struct client_requests *requests)
{
    bool is_muted = !would_count(requests, requests->visits->thread);
    if (is_muted != requests->is_muted)
        trace_emit(trace_of(requests), RECORD_MUTED, (struct trace_event){.value = is_muted});
    requests->is_muted = is_muted;
    visits_hold_open(requests->visits,
                     requests->measures_dumps && requests->has_begun && would_count(requests, EVERY_THREAD));
}

void client_requests_rule_out_dumps(struct client_requests *requests)
{
    requests->measures_dumps = false;
    follow_state(requests);
}

/* `dump` is NULL if the counts are only zeroed. */
static void end_epoch(struct client_requests *requests, const char *dump)
{
    bool lacks_some = requests->epoch_lacks_some;
    trace_emit(trace_of(requests), RECORD_EPOCH_END,
               (struct trace_event){.value = lacks_some, .data = (char *)dump});
    requests->epoch_lacks_some = false;
    if (!requests->measures_dumps || dump != requests->visits->measured)
        return;
    requests->missed_dump |= lacks_some;
    requests->measured_dump |= !lacks_some;
    if (!lacks_some)
        visits_note_measured(requests->visits);
}

/* If the first request of a kind turns something on, Callgrind has counted nothing so far. */
static void take_control(struct client_requests *requests, bool *is_controlled, bool turns_on)
{
    if (!*is_controlled && turns_on)
        end_epoch(requests, NULL);
    *is_controlled = true;
}

static void switch_region(struct client_requests *requests, const char *region, enum visit_owner owner,
                          bool on)
{
    if (on) {
        visits_hold_open(requests->visits,
                         requests->measures_dumps); /* so that the visit is counted from its start */
        visits_begin(requests->visits, region, owner, MARK_SWITCH);
    } else {
        visits_end(requests->visits, region, owner, MARK_SWITCH);
    }
}

static void serve(struct client_requests *requests, uint64_t request, const char *text)
{
    struct visits *visits = requests->visits;
    bool starts = request == CALLGRIND_START_INSTRUMENTATION || request == CACHEGRIND_START_INSTRUMENTATION;
    switch (request) {
    case CALLGRIND_ZERO_STATS:
        end_epoch(requests, NULL);
        visits_cool(visits);
        break;
    case CALLGRIND_DUMP_STATS:
    case CALLGRIND_DUMP_STATS_AT:
        end_epoch(requests, visits_region(visits, text && text[0] ? text : "dump"));
        break;
    case CALLGRIND_TOGGLE_COLLECT:
        take_control(requests, &requests->toggles_collection, true);
        switch_region(requests, requests->collect, VISIT_OF_THREAD,
                      !visits_is_open(visits, requests->collect, visits->thread));
        break;
    case CALLGRIND_START_INSTRUMENTATION:
    case CACHEGRIND_START_INSTRUMENTATION:
    case CALLGRIND_STOP_INSTRUMENTATION:
    case CACHEGRIND_STOP_INSTRUMENTATION:
        take_control(requests, &requests->switches_instrumentation, starts);
        switch_region(requests, requests->instrumentation, VISIT_OF_PROCESS, starts);
        break;
    default:
        return;
    }
    requests->has_begun = true;
}

void client_requests_hear(struct client_requests *requests, enum record_kind kind,
                          const struct trace_event *event)
{
    if (kind == RECORD_SKIP || kind == RECORD_COUNT) {
        account_for_past(requests, kind == RECORD_COUNT);
    } else if (kind == RECORD_CLIENT_REQUEST || (kind == RECORD_THREAD && requests->has_begun)) {
        account_for_past(requests, requests->visits->feed->is_skipping);
        if (kind == RECORD_CLIENT_REQUEST)
            serve(requests, event->value, event->data);
        follow_state(requests);
    }
}
