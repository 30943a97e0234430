/* The tables of objects.sql. */
#include "profile/recording/data_recorder.h"
#include "profile/recording/sharing.h"
#include "profile/recording/typing.h"
#include "profile/writing/internal.h"

/* Finding a type takes time, so an object needs this share of the accesses, or of the coherence misses. */
enum { NOTABLE_ONE_IN = 10000 };

struct type_writer {
    struct inserter *types, *members;
    struct map ids;
};

/* Returns its id, or 0 for NULL. */
static uintptr_t put_type(struct type_writer *writer, const struct source_type *type)
{
    uintptr_t id = (uintptr_t)map_get(&writer->ids, (uintptr_t)type);
    if (id || !type)
        return id;
    uintptr_t element = put_type(writer, type->element);
    array_each(member, &type->members)
        put_type(writer, member->type);
    id = writer->ids.count + 1;
    map_put(&writer->ids, (uintptr_t)type, (void *)id);
    put_number(writer->types, id);
    put_text(writer->types, type->name);
    put_number(writer->types, type->size);
    put_nonzero(writer->types, element);
    array_each(member, &type->members) {
        put_number(writer->members, id);
        put_text(writer->members, member->name);
        put_number(writer->members, member->offset);
        put_number(writer->members, member->size);
        put_number(writer->members, put_type(writer, member->type));
    }
    return id;
}

struct evidence {
    touch_list touches;
    uint64_t accesses, coherence_misses;
};

static void add_data_accounts(struct evidence *of_objects, const struct data_recorder *data)
{
    array_each(each, &data->accounts) {
        const struct data_account *account = *each;
        struct evidence *evidence = &of_objects[account->usage.object];
        *array_push(&evidence->touches) =
            (struct touch){account->info, account->offset, account->step, account->executions};
        evidence->accesses += account->executions;
    }
}

static void add_line_uses(struct evidence *of_objects, const struct sharing *sharing)
{
    array_each(each, &sharing->uses) {
        const struct line_use *use = *each;
        struct evidence *evidence = &of_objects[use->object];
        uint64_t first = __builtin_ctzll(use->read | use->written) * sharing_grain(sharing->line_size);
        if (use->line->is_single)
            *array_push(&evidence->touches) =
                (struct touch){use->info, use->offset + first, .accesses = use->accesses};
        evidence->coherence_misses += use->misses;
    }
}

static bool is_notable(const struct evidence *evidence, const struct counts *total)
{
    return evidence->accesses * NOTABLE_ONE_IN > total->of[EVENT_LOADS] + total->of[EVENT_STORES] ||
           evidence->coherence_misses * NOTABLE_ONE_IN > total->of[EVENT_COHERENCE_MISSES];
}

void write_objects(struct writer *writer)
{
    static const char *const kinds[OBJECT_KIND_COUNT] = {"variable", "heap", "mapping", "stack", "other"};
    const struct recorder *recorder = writer->recorder;
    struct evidence *of_objects = allocate(recorder->objects.all.count + 1, sizeof *of_objects);
    if (recorder->data)
        add_data_accounts(of_objects, recorder->data);
    if (recorder->sharing)
        add_line_uses(of_objects, recorder->sharing);

    struct type_writer types = {database_inserter(writer->database, "data_type"),
                                .members = database_inserter(writer->database, "data_member")};
    struct inserter *row = database_inserter(writer->database, "data_object");
    array_each(object, &recorder->objects.all) {
        struct evidence *evidence = &of_objects[object->id];
        put_number(row, object->id);
        put_text(row, kinds[object->kind]);
        put_text(row, object->name);
        put_line(writer, row, object->line);
        put_number(row, object->blocks);
        put_number(row, object->bytes);
        put_nonzero(row,
                    is_notable(evidence, &recorder->stacks.total)
                        ? put_type(&types, typing_find(recorder->options.isa, object, &evidence->touches))
                        : 0);
        free(evidence->touches.items);
    }
    map_clear(&types.ids);
    free(of_objects);
}
