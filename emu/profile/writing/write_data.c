/* The tables of data.sql. */
#include "profile/recording/data_recorder.h"
#include "profile/writing/internal.h"

static void write_caches(struct writer *writer, const struct hierarchy_config *config)
{
    struct inserter *row = database_inserter(writer->database, "cache");
    for (enum cache_level level = LEVEL_L1D; level != LEVEL_MEMORY;
         level = hierarchy_config_below(config, level)) {
        put_null(row);
        put_text(row, cache_level_names[level]);
        put_number(row, config->line_size);
        put_number(row, hierarchy_config_sets(config, level));
        put_number(row, config->levels[level].ways);
        put_number(row, config->levels[level].latency);
    }
}

static struct counts counts_of(const struct data_account *account)
{
    const uint64_t *misses = account->usage.misses;
    bool writes = account->kind == USAGE_WRITE;
    struct counts counts = {0};
    if (account->kind == USAGE_PREFETCH)
        return counts;
    counts.of[writes ? EVENT_STORES : EVENT_LOADS] = account->executions;
    counts.of[writes ? EVENT_L1D_WRITE_MISSES : EVENT_L1D_READ_MISSES] = misses[MISS_L1];
    counts.of[writes ? EVENT_L2_WRITE_MISSES : EVENT_L2_READ_MISSES] = misses[MISS_L2];
    for (enum miss_kind kind = MISS_L2; kind < MISS_KIND_COUNT; kind++)
        counts.of[miss_event(kind)] = misses[kind];
    return counts;
}

static unsigned size_of(const struct data_account *account)
{
    const struct instruction *instruction = account->info->instruction;
    const struct access *access =
        &instruction->accesses[account->kind == USAGE_WRITE ? instruction->access_count - 1 : 0];
    return access->spans && !access->lanes ? 0 : access->size;
}

static void put_pattern(struct inserter *row, const struct pattern *pattern)
{
    struct stride stride = pattern_stride(pattern);
    put_number(row, pattern->accesses - (pattern->accesses > 0));
    put_number(row, stride.bytes);
    put_number(row, stride.steps);
    put_number(row, pattern->address);
    put_number(row, pattern->windows);
    put_number(row, pattern->lines);
    for (enum classified_level level = 0; level < CLASSIFIED_COUNT; level++)
        put_number(row, pattern->sets[level]);
}

static void put_evictions(struct inserter *row, size_t use, const struct usage *usage)
{
    map_each(entry, &usage->evictions) {
        const struct eviction *eviction = entry->value;
        put_number(row, use);
        put_number(row, eviction->victim);
        for (enum classified_level level = 0; level < CLASSIFIED_COUNT; level++)
            put_number(row, eviction->lines[level]);
    }
}

static int in_order_of_table(const void *left, const void *right)
{
    const struct data_account *a = *(struct data_account *const *)left,
                              *b = *(struct data_account *const *)right;
    if (a->info != b->info)
        return a->info->id < b->info->id ? -1 : 1;
    if (a->usage.object != b->usage.object)
        return a->usage.object < b->usage.object ? -1 : 1;
    if ((a->kind == USAGE_WRITE) != (b->kind == USAGE_WRITE))
        return a->kind == USAGE_WRITE ? 1 : -1;
    uint64_t first = pattern_stride(&a->usage.pattern).steps,
             second = pattern_stride(&b->usage.pattern).steps;
    if (first != second)
        return first > second ? -1 : 1;
    return a->context != b->context ? (a->context < b->context ? -1 : 1) : a->kind - b->kind;
}

static void write_uses(struct writer *writer, const struct data_recorder *data)
{
    struct inserter *row = database_inserter(writer->database, "data_use");
    struct inserter *evictions = database_inserter(writer->database, "data_eviction");
    for (size_t id = 1; id <= data->accounts.count; id++) {
        const struct data_account *account = data->accounts.items[id - 1];
        const struct usage *usage = &account->usage;
        struct counts counts = counts_of(account);
        put_number(row, id);
        put_number(row, account->info->id);
        put_number(row, account->context);
        put_number(row, usage->object);
        put_pattern(row, &usage->pattern);
        put_number(row, usage->lines_fetched);
        put_number(row, usage->bytes_used);
        put_number(row, usage->useful_prefetches);
        if (writer->recorder->options.events & TIME_EVENTS)
            put_number(row, usage->late_prefetches);
        else
            put_null(row);
        put_number(row, usage->wasted_prefetches);
        put_number(row, account->offset);
        put_number(row, account->step);
        put_number(row, size_of(account));
        put_counts(row, &counts);
        put_evictions(evictions, id, usage);
    }
}

/* `distance` is NULL for first uses. */
static void put_reuse(struct inserter *row, const struct scope_reuse *reuse, const uint64_t *distance,
                      uint64_t accesses)
{
    if (accesses == 0)
        return;
    put_number(row, reuse->scope->id);
    put_number(row, reuse->context);
    if (distance)
        put_number(row, *distance);
    else
        put_null(row);
    put_number(row, accesses);
}

static void write_reuses(struct writer *writer, const struct data_recorder *data)
{
    struct inserter *row = database_inserter(writer->database, "reuse");
    array_each(reuse, &data->reuses) {
        const struct reuse_histogram *histogram = &(*reuse)->histogram;
        put_reuse(row, *reuse, NULL, histogram->first_uses);
        for (uint32_t bin = 0; bin < histogram->bins.count; bin++)
            put_reuse(row, *reuse, &(uint64_t){reuse_bin_start(bin)}, histogram->bins.items[bin]);
    }
}

static void write_pressure(struct writer *writer, const struct pressure *pressure,
                           enum classified_level level)
{
    struct inserter *row = database_inserter(writer->database, "set_pressure");
    for (size_t period = 0; period < PRESSURE_PERIODS; period++)
        for (size_t band = 0; band < PRESSURE_BANDS; band++) {
            struct pressure_cell cell = pressure->cells[period][band];
            if (cell.misses == 0)
                continue;
            put_number(row, level + 1);
            put_number(row, band);
            put_number(row, period);
            put_number(row, cell.misses);
            put_number(row, cell.conflicts);
        }
}

void write_data(struct writer *writer)
{
    struct data_recorder *data = writer->recorder->data;
    usage_tracker_finish(&data->tracker);
    write_caches(writer, writer->recorder->options.caches);
    array_sort(&data->accounts, in_order_of_table);
    write_uses(writer, data);
    write_reuses(writer, data);
    for (enum classified_level level = 0; level < CLASSIFIED_COUNT; level++)
        write_pressure(writer, &data->tracker.pressures[level], level);
}
