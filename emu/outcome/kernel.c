#include "outcome/kernel.h"

#include "outcome/spaces.h"

static uint64_t slots_for(const struct annotator *annotator, uint64_t cycles)
{
    const struct parameters *parameters = annotator->parameters;
    return annotator->options.is_timed && parameters->kernel.enabled ? cycles * parameters->core.width : 0;
}

struct kernel_cost kernel_take_faults(struct annotator *annotator)
{
    const struct kernel_parameters *kernel = &annotator->parameters->kernel;
    struct paging paging = annotator->hierarchy->page_table->paging;
    annotator->hierarchy->page_table->paging = (struct paging){0};
    uint64_t cycles = paging.faults * kernel->page_fault + paging.new_pages * kernel->new_page +
                      paging.huge_pages * kernel->huge_page + paging.file_pages * kernel->file_page +
                      paging.inherited_pages * kernel->fork_page;
    return (struct kernel_cost){slots_for(annotator, cycles), paging.faults};
}

static uint64_t cycles_of_work(const struct kernel_parameters *kernel, const struct trace_event *event)
{
    const uint32_t beyond_a_call[] = {[WORK_PLAIN_CALL] = 0,
                                      [WORK_TRANSFER_CALL] = kernel->transfer,
                                      [WORK_PATH_CALL] = kernel->path,
                                      [WORK_MAPPING_CALL] = kernel->mapping,
                                      [WORK_THREAD_CALL] = kernel->thread};
    if (event->value == WORK_FORK || event->value == WORK_EXEC)
        return event->value == WORK_FORK ? kernel->fork : kernel->exec;
    if (event->value < COUNT_OF(beyond_a_call))
        return kernel->entry + beyond_a_call[event->value];
    return event->value != WORK_POPULATE && kernel->copy_bytes
               ? event->length * HUNDREDTHS / kernel->copy_bytes
               : 0;
}

static void work(struct annotator *annotator, const struct trace_event *event)
{
    struct page_table *table = annotator->hierarchy->page_table;
    if (event->address)
        page_table_touch_range(table, event->address, event->address + event->length,
                               event->value != WORK_COPY_IN &&
                                   (event->value != WORK_POPULATE ||
                                    page_table_backing(table, event->address) == BACKED_BY_ZEROS));
    if (event->value == WORK_POPULATE)
        table->paging.faults = 0;
    struct kernel_cost cost = kernel_take_faults(annotator);
    cost.slots += slots_for(annotator, cycles_of_work(&annotator->parameters->kernel, event));
    *array_push(&annotator->out->kernel_costs) = cost;
}

void kernel_read_event(struct annotator *annotator, const struct record *record)
{
    if (record->kind == RECORD_KERNEL_WORK)
        work(annotator, record_event(record));
    else
        spaces_read_event(annotator, record->kind, record_event(record));
}

/* Skimming */

static void touch_accesses(struct annotator *annotator, const struct record *record)
{
    struct page_table *table = annotator->hierarchy->page_table;
    const uint64_t *words = record->words;
    const struct block *block = record->block;
    for (const struct instruction *instruction = block->instructions;
         instruction < block->instructions + block->count; instruction++) {
        for (const struct access *access = instruction->accesses;
             access < instruction->accesses + instruction->access_count; access++) {
            bool writes = access_kind_writes(access->kind);
            for (uint64_t spans = access->spans ? *words++ : 1; spans > 0; spans--) {
                uint64_t address = *words++,
                         size = access->spans ? *words++ & ~SPAN_DOWNWARD : MAX(access->size, 1);
                if (address != NO_ADDRESS && access->kind <= ACCESS_WRITE_STREAMING)
                    page_table_touch_range(table, address, address + size, writes);
            }
        }
    }
}

/* A bit for each word of a plain block that is a store's; with SKIM_WHOLE for any other. */
static uint64_t describe_for_skimming(const struct block *block)
{
    uint64_t stores = 0, count = 0;
    for (const struct instruction *instruction = block->instructions;
         instruction < block->instructions + block->count; instruction++) {
        for (const struct access *access = instruction->accesses;
             access < instruction->accesses + instruction->access_count; access++) {
            if (access->spans || access->kind > ACCESS_WRITE_STREAMING || count == SKIM_WORDS)
                return SKIM_KNOWN | SKIM_WHOLE;
            stores |= (uint64_t)access_kind_writes(access->kind) << count++;
        }
    }
    return SKIM_KNOWN | stores;
}

static NOINLINE uint64_t meet_block(struct annotator *annotator, const struct block *block)
{
    array_extend(&annotator->chip->skimming.blocks, (size_t)block->id + 1);
    page_table_touch_range(annotator->hierarchy->page_table, block->instructions[0].address,
                           instruction_end(&block->instructions[block->count - 1]), false);
    return annotator->chip->skimming.blocks.items[block->id] = describe_for_skimming(block);
}

/* It goes by the page that an access starts in, so one that only reaches into another may leave that to fault
 * later. */
void kernel_skim_block(struct annotator *annotator, const struct record *record)
{
    struct skimming *skimming = &annotator->chip->skimming;
    if (unlikely(skimming->is_stale))
        memset(skimming->touched, UINT8_MAX, sizeof skimming->touched);
    skimming->is_stale = false;
    uint64_t stores =
        record->block_id < skimming->blocks.count ? skimming->blocks.items[record->block_id] : 0;
    if (unlikely(!stores))
        stores = meet_block(annotator, record->block);
    if (unlikely(stores & SKIM_WHOLE)) {
        touch_accesses(annotator, record);
        return;
    }
    for (size_t i = 0; i < record->word_count; i++, stores >>= 1) {
        uint64_t page_and_kind = record->words[i] >> SMALL_PAGE_BITS << 1 | (stores & 1);
        uint64_t *touched = &skimming->touched[page_and_kind % COUNT_OF(skimming->touched)];
        if (unlikely(*touched != page_and_kind))
            page_table_touch(annotator->hierarchy->page_table, record->words[i], stores & 1);
        *touched = page_and_kind;
    }
}
