/* Rows by data object, by field, and by shared line. */
#include "base/hash.h"
#include "base/text.h"
#include "profile/reading/cursor.h"
#include "profile/reading/fields.h"
#include "profile/reading/grouping.h"
#include "profile/reading/sharing.h"

static const char *keep_and_free(const struct gathering *gathering, char *text)
{
    const char *kept = names_intern(&gathering->selection->profile->store->strings, text)->text;
    free(text);
    return kept;
}

static void add_row(struct gathering *gathering, const char *name, const struct data_counts *counts)
{
    if (tally_is_zero(&counts->tally) && !counts->late_prefetches)
        return;
    struct row *row = &gathering_row(gathering, gathering->rows.count)->row;
    row->name = text_copy(name);
    row->tally = counts->tally;
    row->data.object = name;
    row->data.late_prefetches = counts->late_prefetches;
}

static void add_to_field(struct gathering *gathering, const struct data_use *use)
{
    struct field field;
    bool is_typed = data_use_field(use, &field);
    uint64_t key =
        hash_more(hash_bytes(field.path, strlen(field.path)), &use->object->id, sizeof use->object->id);
    struct row *row = &gathering_row(gathering, key)->row;
    if (!row->name) {
        row->name = text_format("%s%s", field.path, is_typed ? "" : " (type unknown)");
        row->data.object = use->object->name;
        row->data.field = is_typed ? keep_and_free(gathering, text_copy(field.path)) : NULL;
        row->data.offset = field.offset;
    }
    row->data.size = MAX(row->data.size, field.size);
    row->data.late_prefetches += use->counts.late_prefetches;
    tally_add(&row->tally, &use->counts.tally);
}

bool gather_data(struct gathering *gathering, struct error *error)
{
    const struct profile *profile = gathering->selection->profile;
    if (gathering->by == BY_FIELD && profile->format == 1)
        return error_set(error, "%s has no fields. An earlier Cyclometer made it, so run the program again.",
                         profile->path);
    struct data data;
    bool has_read = data_read(&data, gathering->selection, error);
    struct tally owned = {0}, total = {0};
    array_each(object, &data.objects) {
        if (gathering->by == BY_DATA)
            add_row(gathering, object->name, &object->counts);
        tally_add(&owned, &object->counts.tally);
    }
    array_each(use, &data.uses)
        if (gathering->by == BY_FIELD && (!tally_is_zero(&use->counts.tally) || use->counts.late_prefetches))
            add_to_field(gathering, use);
    data_clear(&data);

    /* What no object owns are the misses of instruction fetches, and the loads and stores that touched
     * nothing, such as a copy of no bytes. */
    struct answer *answer = gathering->answer;
    struct data_counts code = {0}, idle = {0};
    answer->events &= DATA_EVENTS | EVENT_BIT(EVENT_STALL_MEMORY);
    events_each(event, answer->events) {
        total.of[event] = MAX(answer->total.of[event], owned.of[event]);
        struct tally *rest = event == EVENT_LOADS || event == EVENT_STORES || event == EVENT_STALL_MEMORY
                                 ? &idle.tally
                                 : &code.tally;
        rest->of[event] = total.of[event] - owned.of[event];
    }
    answer->total = total;
    add_row(gathering, "[code]", &code);
    add_row(gathering, "[no data]", &idle);
    return has_read;
}

bool gather_sharing(struct gathering *gathering, struct error *error)
{
    struct sharing_report sharing;
    bool has_read = sharing_read(&sharing, gathering->selection, error);
    array_each(line, &sharing.lines) {
        if (!line->misses)
            continue;
        struct row *row = &gathering_row(gathering, gathering->rows.count)->row;
        row->name = sharing_name_line(line);
        row->tally.of[EVENT_COHERENCE_MISSES] = line->misses;
        row->sharing.kind = sharing_kind_name(line->kind);
        row->sharing.threads = keep_and_free(gathering, sharing_name_threads(line));
        row->sharing.fields = keep_and_free(gathering, sharing_name_fields(line));
        row->sharing.address = line->address;
    }
    sharing_clear(&sharing);
    struct answer *answer = gathering->answer;
    answer->events = EVENT_BIT(EVENT_COHERENCE_MISSES);
    answer->total = (struct tally){.of[EVENT_COHERENCE_MISSES] = answer->total.of[EVENT_COHERENCE_MISSES]};
    return has_read;
}
