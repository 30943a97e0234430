/* Which members of a struct a hot spot uses. */
#include "base/text.h"
#include "profile/reading/fields.h"
#include "report/explain/study.h"

#define HOT 0.1 /* of the accesses that the spot makes of its busiest member */

struct usage {
    uint64_t here, anywhere;
};

static void count_uses(const struct study *study, const struct data_object *object, struct usage *usages)
{
    const struct data_type *type = data_object_element(object);
    array_each(use, &study->explanation->data.uses) {
        struct field field;
        if (use->object != object || !data_use_field(use, &field))
            continue;
        array_each(member, &type->members) {
            if (member->offset >= field.offset + field.size || field.offset >= member->offset + member->size)
                continue;
            struct usage *usage = &usages[member - type->members.items];
            usage->anywhere += tally_accesses(&use->counts.tally);
            usage->here += study->members[use->instruction->id] ? tally_accesses(&use->counts.tally) : 0;
        }
    }
}

static void add_part(json_t *parts, const char *name, uint64_t offset, uint64_t size, const char *use)
{
    json_array_append_new(parts, json_pack("{so so so ss}", "name", json_text(name), "offset",
                                           json_count(offset), "size", json_count(size), "use", use));
}

static json_t *list_parts(const struct data_type *type, const struct usage *usages, uint64_t least_hot)
{
    json_t *parts = json_array();
    uint64_t end = 0;
    array_each(member, &type->members) {
        const struct usage *usage = &usages[member - type->members.items];
        if (member->offset > end)
            add_part(parts, NULL, end, member->offset - end, "hole");
        add_part(parts, *member->name ? member->name : member->type->name, member->offset, member->size,
                 usage->here >= least_hot ? "hot"
                 : usage->anywhere        ? "cold"
                                          : "unused");
        end = MAX(end, member->offset + member->size);
    }
    if (type->size > end)
        add_part(parts, NULL, end, type->size - end, "hole");
    return parts;
}

struct phrase explain_layout(const struct study *study, const struct data_object *object)
{
    const struct data_type *type = object->type ? data_object_element(object) : NULL;
    struct phrase names = {0}, last = {0};
    if (!type || type->members.count < 2 || study->explanation->profile->format == 1)
        return names;
    struct usage *usages = allocate(type->members.count, sizeof *usages);
    count_uses(study, object, usages);
    uint64_t most = 0, hot_bytes = 0;
    for (size_t i = 0; i < type->members.count; i++)
        most = MAX(most, usages[i].here);
    uint64_t least_hot = MAX((uint64_t)(HOT * (double)most), 1);
    array_each(member, &type->members)
        if (usages[member - type->members.items].here >= least_hot) {
            names = phrase_of("%s%s%s", names.text, *names.text ? ", " : "", last.text);
            last = phrase_of("`%s`", *member->name ? member->name : member->type->name);
            hot_bytes += member->size;
        }

    bool is_sparse = hot_bytes && 2 * hot_bytes <= type->size;
    if (is_sparse) {
        json_t *finding = study->explanation->finding;
        if (!json_object_get(finding, "layouts"))
            json_object_set_new(finding, "layouts", json_array());
        json_array_append_new(json_object_get(finding, "layouts"),
                              json_pack("{so so so so so}", "type", json_text(type->name), "size",
                                        json_count(type->size), "hot_bytes", json_count(hot_bytes),
                                        "line_size",
                                        json_count(study->explanation->data.caches.items->line_size),
                                        "members", list_parts(type, usages, least_hot)));
    }
    free(usages);
    return is_sparse ? phrase_of("%s%s%s", names.text, *names.text ? " and " : "", last.text)
                     : (struct phrase){0};
}
