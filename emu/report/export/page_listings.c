/* A view's listings, with the source lines near them, in packs of a few thousand instructions. */
#include <inttypes.h>

#include "base/text.h"
#include "report/export/page_view.h"
#include "report/loops.h"

enum {
    MOST_INSTRUCTIONS = 300000,
    PACK_INSTRUCTIONS = 8000,
    SOURCE_MARGIN = 4, /* Only lines this near to code that ran go into the page. */
};

struct pack {
    json_t *listings, *files; /* The second is by id. */
    size_t instructions;
};

static void include_source(const struct view *view, json_t *files, const struct profile_line *line)
{
    static const char *const states[] = {
        [SOURCE_CURRENT] = "current", [SOURCE_CHANGED] = "changed", [SOURCE_MISSING] = "missing"};
    if (!line->file)
        return;
    const struct source_text *source = sources_get(view->page->sources, line->file);
    char key[24];
    snprintf(key, sizeof key, "%zu", line->file->id);
    if (!json_object_get(files, key))
        json_object_set_new(files, key,
                            json_pack("{so so ss s{}}", "name", json_text(line->file->name), "path",
                                      json_text(source->path), "state", states[source->state], "lines"));

    json_t *lines = json_object_get(json_object_get(files, key), "lines");
    size_t last = MIN((size_t)line->number + SOURCE_MARGIN, source->lines.count);
    for (size_t number = MAX(line->number, SOURCE_MARGIN + 1) - SOURCE_MARGIN; number <= last; number++) {
        snprintf(key, sizeof key, "%zu", number);
        if (!json_object_get(lines, key))
            json_object_set_new(lines, key, json_string(source_text_line(source, number)));
    }
}

static json_t *instruction_row(const struct listed_instruction *listed, uint64_t earlier_address)
{
    const struct profile_instruction *instruction = listed->instruction;
    json_t *calls = json_array();
    array_each(call, &listed->calls)
        json_array_append_new(calls, json_pack("[ooo]", json_count(call->callee->primary->id),
                                               json_count(call->count), page_counts(&call->tally)));
    char *text = text_format("%s%s", instruction->text, instruction->is_plt ? "  (PLT stub)" : "");
    json_t *row = json_pack("[ooooooo]", json_count(instruction->address - earlier_address), json_text(text),
                            json_count(instruction->scope->id),
                            page_id(instruction->line.file ? &instruction->line.file->id : NULL),
                            json_count(instruction->line.number), page_counts(&listed->tally), calls);
    free(text);
    return row;
}

static void add_listing(const struct view *view, struct pack *pack, const struct listing *listing)
{
    json_t *code = json_array(), *marks = json_array();
    uint64_t address = 0;
    array_each(listed, &listing->code) {
        json_array_append_new(code, instruction_row(listed, address));
        include_source(view, pack->files, &listed->instruction->line);
        address = listed->instruction->address;
    }
    loop_list loops = loops_find(listing);
    array_each(loop, &loops)
        json_array_append_new(marks, json_pack("[ooo]", json_count(loop->head), json_count(loop->tail),
                                               json_count(loop->lane)));
    free(loops.items);
    json_array_append_new(pack->listings,
                          json_pack("{sososo}", "host", json_count(listing->outer_function->primary->id),
                                    "code", code, "loops", marks));
    pack->instructions += listing->code.count;
}

static struct pack new_pack(void)
{
    return (struct pack){json_array(), .files = json_object()};
}

/* Adds to `index` each of its hosts, with its number. */
static void close_pack(const struct view *view, struct pack pack, json_t *index)
{
    json_t *number =
               page_pack(view->page, json_pack("{sOso}", "listings", pack.listings, "files", pack.files)),
           *listing;
    size_t at;
    json_array_foreach(pack.listings, at, listing)
        json_array_append_new(index, json_pack("[OO]", json_object_get(listing, "host"), number));
    json_decref(pack.listings);
    json_decref(number);
}

bool view_add_listings(const struct view *view, struct error *error)
{
    struct listings listings;
    bool sound = listings_read(&listings, view->selection, error);
    claim_list claims = {0};
    array_each(listing, &listings.all)
        *array_push(&claims) = (struct claim){view_prominence(view, &listing->tally), listing->code.count};
    double cutoff = view_cutoff(view, &claims, MOST_INSTRUCTIONS);

    json_t *index = json_array();
    struct pack pack = new_pack();
    array_each(listing, &listings.all) {
        if (pack.instructions >= PACK_INSTRUCTIONS) {
            close_pack(view, pack, index);
            pack = new_pack();
        }
        if (view_prominence(view, &listing->tally) > cutoff)
            add_listing(view, &pack, listing);
    }
    close_pack(view, pack, index);
    json_object_set_new(view->costs, "listings", index);
    listings_clear(&listings);
    return sound;
}
