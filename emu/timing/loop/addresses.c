#include "timing/loop/addresses.h"

#include "base/hash.h"
#include "base/memory.h"

/* Made-up values are aligned for any access, and small enough to be scaled and added. */
#define VALUE_BITS UINT64_C(0x00000fffffffffc0)

static uint64_t made_up(uint64_t seed)
{
    return random_next(&seed) & VALUE_BITS;
}

static uint64_t made_up_from_code(const struct instruction *instruction)
{
    return made_up(hash_bytes(instruction->bytes, instruction->length));
}

void addresses_init(struct addresses *addresses)
{
    *addresses = (struct addresses){0};
    for (unsigned i = NO_REGISTER + 1; i < REGISTER_COUNT; i++)
        addresses->values[i] = made_up(i);
}

void addresses_release(struct addresses *addresses)
{
    map_free_values(&addresses->stored);
}

static uint64_t address_of(const struct addresses *addresses, const struct instruction *instruction,
                           const struct access *access)
{
    if (access->base == NO_REGISTER && access->index == NO_REGISTER && access->displacement == 0)
        return made_up_from_code(instruction);
    return addresses->values[access->base] + addresses->values[access->index] * access->scale +
           access->displacement;
}

static uint64_t load(const struct addresses *addresses, uint64_t address)
{
    const uint64_t *stored = map_get(&addresses->stored, address);
    return stored ? *stored : made_up(address);
}

static void store(struct addresses *addresses, uint64_t address, uint64_t value)
{
    uint64_t *stored = map_get(&addresses->stored, address);
    if (!stored)
        map_put(&addresses->stored, address, stored = NEW(uint64_t));
    *stored = value;
}

static uint64_t result_of(const struct addresses *addresses, const struct instruction *instruction,
                          const uint64_t *loaded)
{
    unsigned inputs = instruction->source_count + (loaded != NULL);
    uint64_t first = loaded ? *loaded : addresses->values[instruction->sources[0]];
    if (instruction->traits & TRAIT_ZERO_IDIOM)
        return 0;
    if (inputs == 1 && (instruction->traits & TRAIT_ADD_CONSTANT))
        return first + instruction->constant;
    if (inputs == 1 && instruction->operation == OP_MOVE)
        return first;

    uint64_t mixed = made_up_from_code(instruction) + first;
    for (unsigned i = 0; i < instruction->source_count; i++)
        mixed = made_up(mixed) + addresses->values[instruction->sources[i]];
    return made_up(mixed);
}

uint64_t *addresses_follow(struct addresses *addresses, const struct instruction *instruction,
                           uint64_t *words)
{
    uint64_t used[MAX_ACCESSES], loaded = 0;
    bool loads = false;
    for (unsigned i = 0; i < instruction->access_count; i++) {
        const struct access *access = &instruction->accesses[i];
        used[i] = address_of(addresses, instruction, access);
        if (access->kind == ACCESS_READ) {
            loaded = load(addresses, used[i]);
            loads = true;
        }
        *words++ = access->spans ? MAX(access->lanes, 1) : used[i];
        for (unsigned lane = 0; access->spans && lane < MAX(access->lanes, 1); lane++) {
            *words++ = used[i];
            *words++ = access->size;
        }
    }

    uint64_t result = result_of(addresses, instruction, loads ? &loaded : NULL);
    for (unsigned i = 0; i < instruction->access_count; i++)
        if (instruction->accesses[i].kind == ACCESS_WRITE)
            store(addresses, used[i], result);
    if (instruction->stepped)
        addresses->values[instruction->stepped] += instruction->constant;
    for (unsigned i = 0; i < instruction->destination_count; i++)
        addresses->values[instruction->destinations[i]] = result;
    return words;
}
