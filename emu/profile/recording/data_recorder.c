#include "profile/recording/data_recorder.h"

#include "profile/recording/internal.h"

/* The instruction at `pc`, in the running block. */
static const struct instruction_info *info_at(const struct block_costs *costs, uint64_t pc)
{
    for (;; costs = costs->rest) {
        assert(costs);
        for (unsigned i = 0; i < costs->count; i++)
            if (costs->block->instructions[costs->first + i].address == pc)
                return costs->infos[i];
    }
}

static struct reuse_histogram *histogram_of(struct data_recorder *data, const struct scope *scope,
                                            uint32_t context)
{
    struct scope_reuse *reuse = map_get(&data->reuse_of, pair_key(scope->id, context));
    if (!reuse) {
        reuse = NEW(struct scope_reuse);
        *reuse = (struct scope_reuse){.scope = scope, .context = context};
        map_put(&data->reuse_of, pair_key(scope->id, context), reuse);
        *array_push(&data->reuses) = reuse;
    }
    return &reuse->histogram;
}

static struct data_account *account_of(struct data_recorder *data, const struct instruction_info *info,
                                       uint32_t context, enum usage_kind kind, uint32_t object)
{
    uint64_t key = pair_key(pair_key(info->id, context), object * USAGE_KIND_COUNT + kind);
    struct data_account *first = map_get(&data->account_of, key), *account = first;
    while (account && (account->info != info || account->context != context))
        account = account->next;
    if (account)
        return account;

    account = NEW(struct data_account);
    *account = (struct data_account){
        .usage = {.object = object, .histogram = histogram_of(data, info->scope, context)},
        .info = info,
        .context = context,
        .kind = kind,
        .next = first,
    };
    map_put(&data->account_of, key, account);
    *array_push(&data->accounts) = account;
    return account;
}

static struct object_place place_of(struct objects *objects, struct recent_account *recent, uint64_t address)
{
    struct owned_range block = objects_block_at(objects, address);
    if (block.owner)
        return (struct object_place){block.owner, address - block.start};
    if (recent->version != objects->version || address < recent->range.start ||
        address >= recent->range.end) {
        recent->range = objects_range_at(objects, address);
        recent->base = objects_base_of(objects, recent->range);
        recent->version = objects->version;
    }
    return (struct object_place){recent->range.owner, address - recent->base};
}

static void note_offset(struct data_account *account, uint64_t offset)
{
    if (!account->executions)
        account->offset = offset;
    uint64_t distance = MAX(offset, account->offset) - MIN(offset, account->offset), step = account->step;
    if (distance && (!step || (powerof2(step) ? distance & (step - 1) : distance % step)))
        account->step = greatest_common_divisor(step, distance);
}

/* Blocks overlap, so one instruction may need several places. */
static size_t place_among_recent(const struct block_costs *costs, uint64_t pc, enum usage_kind kind)
{
    enum { BLOCK_SPACING = 83, KIND_SPACING = RECENT_ACCOUNTS / USAGE_KIND_COUNT };
    return (pc + costs->id * BLOCK_SPACING + kind * KIND_SPACING) % RECENT_ACCOUNTS;
}

static struct usage *find_usage(void *context, uint64_t pc, uint64_t address, enum usage_kind kind)
{
    struct data_recorder *data = context;
    struct recorder *recorder = data->recorder;
    const struct block_costs *costs = data->running;
    if (unlikely(costs->kind == BLOCK_OF_PLT))
        costs = block_table_copy_plt(&recorder->table, costs, recorder->thread->tracker.departure.info);

    struct recent_account *recent = &data->recent[place_among_recent(costs, pc, kind)];
    struct object_place place = place_of(&recorder->objects, recent, address);
    uint32_t object = place.object;
    struct data_account *account = recent->account;
    bool is_same_instruction = recent->pc == pc && recent->costs == costs && account->kind == kind;
    if (!is_same_instruction || account->context != recorder->stacks.context ||
        account->usage.object != object) {
        const struct instruction_info *info = is_same_instruction ? account->info : info_at(costs, pc);
        account = recent->account = account_of(data, info, recorder->stacks.context, kind, object);
        recent->pc = pc;
        recent->costs = costs;
    }

    note_offset(account, place.offset);

    /* A string instruction is one load and one store, however many lines it covers. */
    uint64_t execution = data->executions;
    account->executions += !is_same_instruction || recent->execution != execution;
    recent->execution = execution;
    return &account->usage;
}

struct data_recorder *data_recorder_open(struct recorder *recorder)
{
    struct data_recorder *data = NEW(struct data_recorder);
    data->recorder = recorder;
    usage_tracker_init(&data->tracker, recorder->options.caches);
    return data;
}

void data_recorder_close(struct data_recorder *data)
{
    if (!data)
        return;
    usage_tracker_release(&data->tracker);
    array_each(account, &data->accounts)
        usage_clear(&(*account)->usage);
    array_each(reuse, &data->reuses)
        free((*reuse)->histogram.bins.items);
    array_free_all(&data->accounts);
    array_free_all(&data->reuses);
    map_clear(&data->account_of);
    map_clear(&data->reuse_of);
    free(data);
}

void data_recorder_read(struct data_recorder *data, const struct block_costs *costs,
                        struct usage_cursor *cursor)
{
    data->running = costs;
    data->executions += !data->follows_partial;
    data->follows_partial = costs && costs->is_partial;
    usage_tracker_read(&data->tracker, cursor, costs ? find_usage : NULL, data);
}
