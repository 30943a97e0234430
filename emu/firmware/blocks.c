/* Decoded code, and the watches on it. */
#include <inttypes.h>

#include "firmware/machine.h"
#include "isa/isa.h"

/* An interrupt can cut a block anywhere, and the rest then becomes one too. Ending all at the same boundaries
 * keeps their number down. */
enum { BOUNDARY = 128, MOST_INSTRUCTIONS = BOUNDARY / 2 + 1 };

static uint64_t key_of(const struct machine *machine)
{
    return pair_key(machine->pc, machine->it);
}

static bool can_run(const struct machine *machine, const struct thumb_instruction *in)
{
    return in->operation != T_UNKNOWN && !(in->extensions & ~machine->parameters->mcu.extensions);
}

static void refuse_instruction(struct machine *machine, const struct thumb_instruction *in,
                               const uint8_t *bytes)
{
    struct decoder *decoder = decoder_open(ISA_THUMB);
    struct instruction summary = thumb_summarise(in, bytes);
    struct instruction_text text = decoder_text_of(decoder, &summary, in->address);
    decoder_close(decoder);
    const char *name = machine->parameters->cpu.name;
    if (in->operation != T_UNKNOWN)
        machine_refuse(machine, "%s has no instruction '%s'. Build for it, or choose another core: --cpu %s",
                       name, text.text, in->extensions == THUMB_2 ? "cortex-m3" : "cortex-m4");
    else if (text.text[0] != '(')
        machine_refuse(machine, "%s has no instruction '%s', and nor has any other core that is modelled",
                       name, text.text);
    else
        machine_refuse(machine, "the code 0x%02x%02x is no instruction of %s", bytes[1], bytes[0], name);
}

static const uint8_t *locate_instruction(struct machine *machine, uint32_t address)
{
    const uint8_t *first = memory_map_locate(&machine->memory, address, 2);
    return first ? memory_map_locate(&machine->memory, address, thumb_length(first[1] << 8 | first[0]))
                 : NULL;
}

static bool is_hidden(const struct code_cache *cache, const struct thumb_instruction *in)
{
    array_each(watch, &cache->watches)
        if (watch->address == in->address && watch->hidden)
            return in->operation == T_NOP || (in->operation == T_ORR && in->d == in->m && !in->sets_flags);
    return false;
}

static bool ends_block(const struct machine *machine, const struct thumb_instruction *in)
{
    return in->flow != FLOW_NEXT || thumb_is_between(in, T_WFI, T_WFE) ||
           thumb_end(in) / BOUNDARY != in->address / BOUNDARY ||
           map_get(&machine->code.watched, thumb_end(in));
}

static bool is_idle(const struct code_block *code)
{
    const struct thumb_instruction *last = &code->instructions[code->count - 1];
    for (const struct thumb_instruction *in = code->instructions; in < last; in++)
        if (in->operation != T_NOP)
            return false;
    return last->flow == FLOW_JUMP && last->immediate == code->address && !code->is_watched;
}

/* Returns how many there are. */
static uint32_t decode(struct machine *machine, struct thumb_instruction *instructions)
{
    uint32_t count = 0, address = machine->pc;
    const uint8_t *first = locate_instruction(machine, address);
    for (const uint8_t *bytes;
         (bytes = locate_instruction(machine, address)) && bytes == first + (address - machine->pc);) {
        struct thumb_instruction *in = &instructions[count];
        *in = thumb_decode(bytes, address, count ? in[-1].next_it : machine->it);
        if (!can_run(machine, in)) {
            if (!count)
                refuse_instruction(machine, in, bytes);
            break;
        }
        address = thumb_end(&instructions[count++]);
        if (ends_block(machine, in) || (count == 1 && is_hidden(&machine->code, in)))
            break;
    }
    return count;
}

static struct code_block *make_block(struct machine *machine)
{
    struct thumb_instruction instructions[MOST_INSTRUCTIONS];
    uint32_t count = decode(machine, instructions);
    if (!count) {
        machine_refuse(
            machine,
            "it went to 0x%08" PRIx32
            ", where %s has no memory. If your chip has, declare it with --set 'map.NAME=ram START SIZE'",
            machine->pc, machine->parameters->cpu.name);
        machine->outcome.pc = locate_instruction(machine, machine->pc) ? machine->pc : machine->departure;
        return NULL;
    }
    uint32_t size = thumb_end(&instructions[count - 1]) - machine->pc;
    struct code_block *code = allocate(1, sizeof *code + count * sizeof *instructions + size);
    *code = (struct code_block){key_of(machine),
                                .variants = allocate(count + 1, sizeof(struct block *)),
                                .address = machine->pc,
                                .size = size,
                                .count = count,
                                .is_watched = map_get(&machine->code.watched, machine->pc),
                                .is_hidden = is_hidden(&machine->code, instructions)};
    code->bytes = mempcpy(code->instructions, instructions, count * sizeof *instructions);
    memcpy(code->bytes, memory_map_locate(&machine->memory, code->address, size), size);
    code->is_idle = is_idle(code);

    struct bank *bank = memory_map_find(&machine->memory, code->address);
    bank->code_start = MIN(bank->code_start, code->address);
    bank->code_end = MAX(bank->code_end, code->address + size);
    map_put(&machine->code.current, code->key, code);
    return *array_push(&machine->code.all) = code;
}

struct code_block *blocks_find(struct machine *machine)
{
    struct code_block *code = map_get(&machine->code.current, key_of(machine));
    if (likely(code && code->version == machine->memory.code_version))
        return code;
    if (!code ||
        memcmp(code->bytes, memory_map_locate(&machine->memory, code->address, code->size), code->size) != 0)
        code = make_block(machine);
    if (code)
        code->version = machine->memory.code_version;
    return code;
}

const struct block *blocks_make_variant(struct machine *machine, struct code_block *code, uint32_t index)
{
    uint32_t count = index ?: code->count;
    struct block *block = allocate(1, sizeof *block + count * sizeof *block->instructions);
    *block = (struct block){machine->code.block_ids++, count, .falls_through = !index};
    for (uint32_t i = 0; i < count; i++)
        block->instructions[i] = thumb_summarise(
            &code->instructions[i], code->bytes + (code->instructions[i].address - code->address));
    return code->variants[index] = block;
}

void blocks_watch(struct code_cache *cache, struct watch watch)
{
    array_each(old, &cache->watches)
        if (old->address == watch.address && old->reached == watch.reached && old->context == watch.context)
            return;
    *array_push(&cache->watches) = watch;
    map_put(&cache->watched, watch.address, cache);
    map_clear(&cache->current);
}

void blocks_close(struct code_cache *cache)
{
    array_each(code, &cache->all) {
        for (uint32_t i = 0; i <= (*code)->count; i++)
            free((void *)(*code)->variants[i]);
        free((void *)(*code)->variants);
        free(*code);
    }
    free((void *)cache->all.items);
    free(cache->watches.items);
    map_clear(&cache->current);
    map_clear(&cache->watched);
}
