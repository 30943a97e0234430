#include "isa/x86/chain.h"

#include <string.h>

/* Bytes. The next part of the trace was last read by another core, or long ago. */
enum { PREFETCH_DISTANCE = 1536 };

struct chain {
    struct emitter *out;
    const struct block *block;
    uint8_t frame, next, words, scratch;
    uint8_t *exits[6]; /* jumps to the way out */
    size_t exit_count;
};

#define IN_FRAME(chain, member) FRAME_PLACE((chain)->frame, member)
#define IN_RECORD(chain, member) \
    place_at((chain)->words, offsetof(struct record, member) - offsetof(struct record, words))

static void exit_if(struct chain *chain, enum emitted_jump when)
{
    chain->exits[chain->exit_count++] = emit_jump(chain->out, when);
}

static void store_constant(struct chain *chain, uint64_t constant, struct place place)
{
    emit_load_constant(chain->out, chain->scratch, constant);
    emit_memory(chain->out, EMIT_STORE, chain->scratch, place);
}

/* Leaves the record's `stack` in `scratch`, and where the next record's words go in `words`. */
static void write_record(struct chain *chain, size_t word_count, bool has_stack)
{
    struct emitter *out = chain->out;
    struct record header;
    memset(&header, 0, sizeof header);
    header.kind = RECORD_BLOCK;
    header.word_count = word_count;
    header.block_id = chain->block->id;
    uint64_t first_word;
    static_assert(offsetof(struct record, block) == sizeof first_word, "these three members make one word");
    memcpy(&first_word, &header, sizeof first_word);

    emit_memory(out, EMIT_LOAD, chain->words, IN_FRAME(chain, words));
    emit_prefetch_to_write(out, place_at(chain->words, PREFETCH_DISTANCE));
    store_constant(chain, first_word, IN_RECORD(chain, kind));
    store_constant(chain, (uintptr_t)chain->block, IN_RECORD(chain, block));
    emit_memory(out, EMIT_STORE, chain->next, IN_RECORD(chain, next));
    if (has_stack)
        emit_memory(out, EMIT_LOAD, chain->scratch, IN_FRAME(chain, general[RSP]));
    else
        emit_load_constant(out, chain->scratch, 0);
    emit_memory(out, EMIT_STORE, chain->scratch, IN_RECORD(chain, stack));
    emit_memory(out, EMIT_LEA, chain->words,
                place_at(chain->words, sizeof header + word_count * sizeof(uint64_t)));
    emit_memory(out, EMIT_STORE, chain->words, IN_FRAME(chain, words));
}

static void check_limits(struct chain *chain, bool has_stack)
{
    struct emitter *out = chain->out;
    emit_constant_in_memory(out, EMIT_SUBTRACT_CONSTANT, IN_FRAME(chain, budget), chain->block->count);
    exit_if(chain, JUMP_IF_LESS_OR_EQUAL);
    emit_memory(out, EMIT_COMPARE_WITH, chain->words, IN_FRAME(chain, words_limit));
    exit_if(chain, JUMP_IF_ABOVE_OR_EQUAL);
    if (has_stack) {
        emit_memory(out, EMIT_COMPARE_WITH, chain->scratch, IN_FRAME(chain, stack_limit));
        exit_if(chain, JUMP_IF_ABOVE_OR_EQUAL);
    }
}

/* `link` is the place of an entry of the jump cache. */
static void jump_by(struct chain *chain, struct place link)
{
    struct emitter *out = chain->out;
    emit_memory(out, EMIT_COMPARE_WITH, chain->next, link);
    exit_if(chain, JUMP_IF_NOT_ZERO);
    link.displacement += offsetof(struct stub_link, entry);
    link.base = RDI;
    if (chain->frame != RDI)
        emit_copy(out, RDI, chain->frame, 8);
    emit_jump_through(out, link);
}

static void jump_to(struct chain *chain, uint64_t address)
{
    jump_by(chain, IN_FRAME(chain, jump_cache[address % JUMP_CACHE_SIZE]));
}

static void jump_indirectly(struct chain *chain)
{
    static_assert(sizeof(struct stub_link) == 2 * 8, "the index is doubled, and then scaled by 8");
    emit_memory(chain->out, EMIT_LEA, chain->words, (struct place){chain->next, chain->next, 1, 0});
    emit_constant(chain->out, EMIT_AND, chain->words, 2 * (JUMP_CACHE_SIZE - 1));
    struct place link = IN_FRAME(chain, jump_cache);
    link.index = chain->words;
    link.scale = 8;
    jump_by(chain, link);
}

/* Each way has a jump of its own, which the host predicts as it would the guest's branch. */
static void jump_either_way(struct chain *chain, const struct instruction *branch)
{
    emit_load_constant(chain->out, chain->words, branch->target);
    emit_compare(chain->out, chain->next, chain->words);
    uint8_t *taken = emit_jump(chain->out, JUMP_IF_ZERO);
    jump_to(chain, instruction_end(branch));
    emit_landing(chain->out, taken);
    jump_to(chain, branch->target);
}

void chain_compile(struct emitter *out, const struct block *block, size_t word_count,
                   struct chain_registers own)
{
    unsigned available = 0xffff & ~(1U << RSP | 1U << RDI | 1U << own.frame | 1U << own.next);
    struct chain chain = {out,
                          block,
                          own.frame,
                          own.next,
                          .words = __builtin_ctz(available),
                          .scratch = __builtin_ctz(available & (available - 1))};
    const struct instruction *last = &block->instructions[block->count - 1];
    bool is_direct = last->flow == FLOW_JUMP || last->flow == FLOW_CALL;
    bool is_fixed = is_direct || last->flow == FLOW_NEXT, has_stack = flow_reports_stack(last->flow);
    uint64_t target = is_direct ? last->target : instruction_end(last);
    if (is_fixed)
        emit_load_constant(out, chain.next, target);
    write_record(&chain, word_count, has_stack);
    check_limits(&chain, has_stack);

    if (is_fixed)
        jump_to(&chain, target);
    else if (last->flow == FLOW_BRANCH)
        jump_either_way(&chain, last);
    else
        jump_indirectly(&chain);

    for (size_t i = 0; i < chain.exit_count; i++)
        emit_landing(out, chain.exits[i]);
    emit_memory(out, EMIT_STORE, chain.next, IN_FRAME(&chain, next));
    emit_memory(out, EMIT_STORE, chain.scratch, IN_FRAME(&chain, reported_stack));
    emit_byte(out, EMIT_RETURN);
}
