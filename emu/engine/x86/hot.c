#include "engine/x86/hot.h"

#include "engine/x86/register_transfer.h"

void *hot_compile(void *state, const struct block *block)
{
    struct x86 *cpu = state;
    struct x86_instruction insns[MAX_BLOCK_INSTRUCTIONS];
    for (size_t i = 0; i < block->count; i++) {
        insns[i] = *x86_describe_cached(cpu, &block->instructions[i]);
        if (insns[i].method == METHOD_UNICORN)
            return NULL;
    }
    array_extend(&cpu->hot_blocks, (size_t)block->id + 1);
    return cpu->hot_blocks.items[block->id] = host_block_make(
               cpu, &(struct host_source){block->instructions, insns, block->count, STATUS_FLAGS, block});
}

void hot_link(void *state, uint64_t address, void *compiled)
{
    struct x86 *cpu = state;
    const struct host_block *host_block = compiled;
    struct stub_link *link = &cpu->frame.jump_cache[address % JUMP_CACHE_SIZE];
    if (host_block && host_block->is_chained) {
        if (!link->entry)
            *array_push(&cpu->used_links) = link;
        *link = (struct stub_link){address, host_block->pieces->stub.entry};
    } else if (link->address == address) {
        link->address++; /* An empty entry names an address that belongs to another. */
    }
}

void hot_unlink_all(struct x86 *cpu)
{
    array_each(link, &cpu->used_links)
        **link = (struct stub_link){0};
    cpu->used_links.count = 0;
    hot_link(cpu, 0, NULL);
}

/* Runs stubs for as long as each leads to another. Returns the host block that could not complete, or NULL.
 */
static const struct host_block *run_chain(struct x86 *cpu, const struct host_block *host_block)
{
    struct stub_frame *frame = &cpu->frame;
    struct trace *trace = cpu->running->trace;
    int64_t budget = MIN(cpu->running->limit - trace->instructions, (uint64_t)INT64_MAX);
    frame->budget = budget;
    frame->words_limit = trace->limit + offsetof(struct record, words);
    frame->stack_limit = cpu->running->stack_limit;
    frame->resume = NULL;
    for (bool goes_on = true; goes_on;) {
        frame->unfinished = NO_BLOCK_ID;
        bool faulted = !host_run(&cpu->host, &host_block->pieces->stub, frame);
        x86_settle(cpu);
        host_block = frame->unfinished == NO_BLOCK_ID ? NULL : cpu->hot_blocks.items[frame->unfinished];
        goes_on = host_block && host_block_help(cpu, host_block, host_block->pieces, faulted);
    }
    trace->record = (struct record *)((char *)frame->words - offsetof(struct record, words));
    trace->instructions += budget - frame->budget;
    return host_block;
}

/* Returns the instruction that did not complete, or NULL. */
static const struct instruction *run_from(struct x86 *cpu, const struct host_block *host_block)
{
    struct stub_frame *frame = &cpu->frame;
    struct trace *trace = cpu->running->trace;
    frame->words = trace->record->words;
    size_t completed;
    if (host_block->is_chained) {
        if (!(host_block = run_chain(cpu, host_block)))
            return NULL;
        completed = frame->reached;
    } else {
        const struct instruction *last = &host_block->instructions[host_block->count - 1];
        frame->next = instruction_end(last);
        completed = host_block_execute(cpu, host_block);
        if (completed == host_block->count) {
            frame->reported_stack = flow_reports_stack(last->flow) ? frame->general[RSP] : 0;
            trace_append_block(trace, host_block->block, frame->next, frame->reported_stack, frame->words);
            return NULL;
        }
    }
    cpu->running->block = host_block->block;
    return &host_block->instructions[completed];
}

const struct instruction *hot_run(void *state, void *compiled, struct stop *stop)
{
    struct x86 *cpu = state;
    const struct instruction *failed = NULL;
    register_transfer_borrow_all(cpu);
    cpu->is_hot = true;
    while (compiled && !(failed = run_from(cpu, compiled)))
        compiled = engine_next_compiled(cpu->engine, cpu->frame.next, cpu->frame.reported_stack);
    cpu->is_hot = false;
    register_transfer_return_all(cpu);
    *stop = cpu->stop;
    return failed;
}
