#include "report/listing.h"

#include <inttypes.h>

#include "base/text.h"
#include "image/function_name.h"
#include "profile/reading/scan.h"

static struct listed_instruction *entry_for(struct map *entries,
                                            const struct profile_instruction *instruction)
{
    struct listed_instruction *listed = map_get(entries, instruction->id);
    if (!listed) {
        listed = NEW(struct listed_instruction);
        listed->instruction = instruction;
        map_put(entries, instruction->id, listed);
    }
    return listed;
}

static void add_call(struct listed_instruction *site, const struct scanned_cost *cost)
{
    size_t at = 0;
    while (at < site->calls.count && site->calls.items[at].callee != cost->callee)
        at++;
    array_extend(&site->calls, at + 1);
    struct listed_call *call = &site->calls.items[at];
    call->callee = cost->callee;
    call->count += cost->calls;
    tally_add(&call->tally, &cost->tally);
}

static bool read_costs(struct map *entries, struct scan scan, struct error *error)
{
    while (scan_next(&scan)) {
        struct listed_instruction *listed = entry_for(entries, scan.cost.instruction);
        if (scan.cost.callee)
            add_call(listed, &scan.cost);
        else
            tally_add(&listed->tally, &scan.cost.tally);
    }
    return scan_finish(&scan, error);
}

static int listing_order(const void *a, const void *b)
{
    const struct profile_instruction *first = ((const struct listed_instruction *)a)->instruction;
    const struct profile_instruction *second = ((const struct listed_instruction *)b)->instruction;
    if (first->is_plt != second->is_plt)
        return first->is_plt - second->is_plt;
    return first->id < second->id ? -1 : 1;
}

static void append(struct listings *listings, const struct listed_instruction *listed)
{
    const struct profile_function *outer_function = listed->instruction->scope->outer_function;
    if (!listings->all.count || listings->all.items[listings->all.count - 1].outer_function != outer_function)
        array_push(&listings->all)->outer_function = outer_function;

    struct listing *listing = &listings->all.items[listings->all.count - 1];
    *array_push(&listing->code) = *listed;
    tally_add(&listing->tally, &listed->tally);
    array_each(call, &listed->calls)
        tally_add(&listing->calls_tally, &call->tally);
}

static bool read_listings(struct listings *listings, struct scan instructions, struct error *error)
{
    const struct selection *selection = instructions.selection;
    struct map entries = {0};
    bool sound = read_costs(&entries, instructions, error) &&
                 read_costs(&entries, scan_start(selection, SCAN_CALLS_FROM), error);
    array_each(instruction, &selection->profile->instructions) {
        const struct listed_instruction *listed = map_get(&entries, instruction->id);
        if (listed)
            append(listings, listed);
    }
    array_each(listing, &listings->all)
        array_sort(&listing->code, listing_order);
    map_free_values(&entries);
    return sound;
}

bool listings_read(struct listings *listings, const struct selection *selection, struct error *error)
{
    *listings = (struct listings){0};
    return read_listings(listings, scan_start(selection, SCAN_INSTRUCTIONS), error);
}

bool listings_read_hot(struct listings *listings, const struct selection *selection, double share,
                       struct error *error)
{
    *listings = (struct listings){0};
    size_t count = selection->profile->functions.count;
    uint64_t *cycles = allocate(count, sizeof *cycles), most = 0;
    struct scan scan = scan_start(selection, SCAN_SCOPES);
    while (scan_next(&scan)) {
        uint64_t sum = cycles[scan.cost.scope->outer_function->id] += scan.cost.tally.of[EVENT_CYCLES];
        most = MAX(most, sum);
    }
    bool *is_hot = allocate(count, sizeof *is_hot);
    for (size_t id = 0; id < count; id++)
        is_hot[id] =
            cycles[id] == most || (double)cycles[id] >= share * (double)selection->total.of[EVENT_CYCLES];
    bool sound =
        scan_finish(&scan, error) && read_listings(listings, scan_start_within(selection, is_hot), error);
    free(cycles);
    free(is_hot);
    return sound;
}

void listings_clear(struct listings *listings)
{
    array_each(listing, &listings->all) {
        array_each(listed, &listing->code)
            free(listed->calls.items);
        free(listing->code.items);
    }
    free(listings->all.items);
}

/* The first call through a PLT stub also runs the dynamic linker, which is not what the code meant to call.
 */
static bool is_lazy_binding(const struct listed_call *call)
{
    return text_starts_with(call->callee->name, "_dl_runtime_resolve");
}

static char *call_text(const struct listed_instruction *site)
{
    const struct listed_call *commonest = site->calls.items;
    size_t callees = 0;
    array_each(call, &site->calls)
        if (!is_lazy_binding(call) && (!callees++ || call->count > commonest->count))
            commonest = call;
    if (callees <= 1)
        return text_format("%s <%s>", site->instruction->text, commonest->callee->name);
    return text_format("%s <%s and %zu more>", site->instruction->text, commonest->callee->name, callees - 1);
}

char *listing_instruction_text(const struct listing *listing, const struct listed_instruction *listed)
{
    const struct profile_instruction *instruction = listed->instruction;
    const struct profile_function *outer_function = listing->outer_function;
    if (instruction->is_plt)
        return text_format("%s  (PLT stub)", instruction->text);

    /* A signal's handler counts as called by whatever instruction it interrupted. */
    if (listed->calls.count && instruction->flow != PROFILE_FLOW_ONWARD)
        return call_text(listed);

    size_t last = listing->code.count - 1;
    while (last && listing->code.items[last].instruction->is_plt)
        last--;
    if (!profile_is_direct_jump(instruction) || instruction->target < outer_function->address ||
        instruction->target > listing->code.items[last].instruction->address)
        return text_copy(instruction->text);

    char *name = function_name_short(outer_function->name);
    char *text = text_format("%s <%s+0x%" PRIx64 ">", instruction->text, name,
                             instruction->target - outer_function->address);
    free(name);
    return text;
}

size_t listing_landing(const struct listing *listing, size_t position)
{
    const struct profile_instruction *jump = listing->code.items[position].instruction;
    if (!profile_is_direct_jump(jump) || jump->is_plt)
        return SIZE_MAX;
    size_t low = 0, high = listing->code.count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        const struct profile_instruction *there = listing->code.items[middle].instruction;
        if (!there->is_plt && there->address < jump->target)
            low = middle + 1;
        else
            high = middle;
    }
    return low < listing->code.count && listing->code.items[low].instruction->address == jump->target
               ? low
               : SIZE_MAX;
}
