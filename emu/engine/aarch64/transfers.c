/* SVE's loads, stores and prefetches. Elements pass through a buffer that has them as memory does: a lane's
 * are together, one for each register of the list. Lanes that are off touch nothing, and cannot fault. */
#include <string.h>
#include <sys/mman.h>

#include "engine/aarch64/cpu.h"
#include "isa/set.h"

enum { MAX_LIST = 4 };

/* These stand in a method's style. */
enum transfer_style {
    TRANSFER_SIGNED = 1 << 0,
    TRANSFER_ONE_ELEMENT = 1 << 1, /* It is copied to each active lane. */
    TRANSFER_ONE_SEGMENT = 1 << 2, /* It is copied to each segment. */
    TRANSFER_SPECULATIVE = 1 << 3, /* A fault turns lanes off, from there on, and clears their bits in FFR: */
    TRANSFER_FIRST_FAULTS = 1 << 4, /* unless this is set, and it is the first active lane's. */
};

struct transfer {
    const struct operands *operands;
    const struct operand *data;  /* the first register */
    unsigned count, size, lanes; /* of registers; of a lane, as log2 of its bytes; and in one register */
    unsigned stride;             /* bytes in memory for one lane */
    uint64_t active;
    int access; /* PROT_READ or PROT_WRITE */

    size_t span_count;
    struct span {
        uint64_t address;
        unsigned offset, length; /* in the buffer */
        uint8_t *host;           /* NULL unless it is in one piece there */
    } spans[MAX_VECTOR_BYTES];
    union {
        uint8_t bytes[MAX_LIST * MAX_VECTOR_BYTES];
        union vector vectors[MAX_LIST];
    } buffer;
};

static bool is_gather(const struct address *address)
{
    return address->base.kind == OPERAND_VECTOR || address->offset.kind == OPERAND_VECTOR;
}

static uint64_t lane_address(const struct transfer *transfer, const struct registers *registers,
                             unsigned lane)
{
    const struct address *address = &transfer->operands->address;
    return aarch64_untagged(aarch64_address(address, registers, lane) +
                            (is_gather(address) ? 0 : (uint64_t)lane * transfer->stride));
}

static void begin(struct transfer *transfer, const struct trapped *trapped, const struct registers *registers)
{
    const struct operands *operands = &trapped->operands;
    transfer->operands = operands;
    transfer->access = operands->destination.kind ? PROT_READ : PROT_WRITE;
    transfer->data = operands->destination.kind ? &operands->destination : operands->sources;
    transfer->count = MAX(operands->list_length, 1);
    transfer->size = operands->size;
    transfer->stride = transfer->count << operands->address.size;

    unsigned length = trapped->method.style & TRANSFER_ONE_SEGMENT ? SEGMENT_BYTES
                      : transfer->data->kind == OPERAND_PREDICATE  ? registers->vector_bytes / 8
                                                                   : registers->vector_bytes;
    transfer->lanes = length >> transfer->size;
    transfer->active = all_lanes(transfer->size, length);
    if (operands->governing.kind)
        transfer->active &= registers->values[operands->governing.number];
}

/* Neighbouring lanes make one span, unless they are gathered. */
static void find_spans(struct transfer *transfer, const struct registers *registers, uint64_t lanes)
{
    bool joins = !is_gather(&transfer->operands->address);
    uint64_t others = joins ? all_lanes(transfer->size, MAX_VECTOR_BYTES) & ~lanes : 0;
    for (transfer->span_count = 0; lanes;) {
        unsigned start = __builtin_ctzll(lanes), end = start + (1 << transfer->size);
        if (joins)
            end = others >> start ? start + __builtin_ctzll(others >> start) : MAX_VECTOR_BYTES;
        unsigned first = start >> transfer->size, count = (end - start) >> transfer->size;
        transfer->spans[transfer->span_count++] =
            (struct span){lane_address(transfer, registers, first), first * transfer->stride,
                          .length = count * transfer->stride};
        lanes &= ~low_bits(end);
    }
}

/* Returns false if it faults. */
static bool check_spans(struct aarch64 *cpu, struct transfer *transfer, unsigned style, struct stop *stop)
{
    for (struct span *span = transfer->spans; span < transfer->spans + transfer->span_count; span++) {
        span->host = engine_locate(cpu->engine, span->address, span->length, transfer->access);
        uint64_t reach = span->host ? span->length
                                    : space_reach(cpu->space, span->address, span->length, transfer->access);
        if (reach == span->length)
            continue;
        bool is_first = span == transfer->spans && reach < transfer->stride;
        if (!(style & TRANSFER_SPECULATIVE) || (style & TRANSFER_FIRST_FAULTS && is_first)) {
            *stop = engine_memory_fault(cpu->engine, span->address, span->length, transfer->access);
            return false;
        }
        span->length = reach - reach % transfer->stride;
        transfer->span_count = span - transfer->spans + (span->length > 0);
        cpu->registers.values[AARCH64_FFR] &=
            low_bits((span->offset + span->length) / transfer->stride << transfer->size);
    }
    return true;
}

/* The core moves a vector's worth at a time, so the record has a longer span in pieces. */
static void move_spans(struct aarch64 *cpu, struct transfer *transfer)
{
    uint64_t *count = cpu->running->words, *words = count + 1;
    for (const struct span *span = transfer->spans; span < transfer->spans + transfer->span_count; span++) {
        uint8_t *bytes = transfer->buffer.bytes + span->offset;
        if (transfer->access == PROT_READ && span->host)
            memcpy(bytes, span->host, span->length);
        else if (transfer->access == PROT_READ)
            space_read(cpu->space, span->address, bytes, span->length);
        else if (span->host)
            memcpy(span->host, bytes, span->length);
        else
            space_write(cpu->space, span->address, bytes, span->length);
        for (unsigned done = 0; done < span->length; done += cpu->registers.vector_bytes) {
            *words++ = span->address + done;
            *words++ = MIN(span->length - done, cpu->registers.vector_bytes);
        }
    }
    *count = (words - count) / 2;
    cpu->running->words = words;
}

static union vector *listed_vector(struct registers *registers, const struct transfer *transfer,
                                   unsigned index)
{
    return &registers->vectors[(transfer->data->number - AARCH64_V0 + index) % AARCH64_VECTOR_COUNT];
}

static bool is_plain_copy(const struct transfer *transfer)
{
    return transfer->count == 1 && transfer->size == transfer->operands->address.size;
}

static uint64_t buffered(const struct transfer *transfer, unsigned element)
{
    unsigned size = transfer->operands->address.size, each = MAX_VECTOR_BYTES >> size;
    return vector_get(&transfer->buffer.vectors[element / each], size, element % each);
}

static void fill_registers(struct registers *registers, const struct transfer *transfer, unsigned style)
{
    unsigned bits = 8 << transfer->operands->address.size;
    for (unsigned index = 0; index < transfer->count; index++) {
        union vector *vector = listed_vector(registers, transfer, index);
        for (unsigned i = 0; i < registers->vector_bytes >> transfer->size; i++) {
            uint64_t value = buffered(transfer, (i & (transfer->lanes - 1)) * transfer->count + index);
            if (style & TRANSFER_ONE_ELEMENT)
                value = transfer->active >> (i << transfer->size) & 1 ? buffered(transfer, 0) : 0;
            vector_set(vector, transfer->size, i,
                       style & TRANSFER_SIGNED ? (uint64_t)sign_extended(value, bits) : value);
        }
    }
}

static bool load(struct aarch64 *cpu, const struct trapped *trapped,
                 UNUSED const struct instruction *instruction, struct stop *stop)
{
    struct registers *registers = &cpu->registers;
    struct transfer transfer;
    unsigned style = trapped->method.style;
    begin(&transfer, trapped, registers);
    find_spans(&transfer, registers, style & TRANSFER_ONE_ELEMENT ? transfer.active != 0 : transfer.active);
    if (!check_spans(cpu, &transfer, style, stop))
        return false;
    for (unsigned i = 0; i < transfer.count; i++)
        transfer.buffer.vectors[i] = (union vector){0};
    move_spans(cpu, &transfer);

    if (transfer.data->kind == OPERAND_PREDICATE)
        registers->values[transfer.data->number] = transfer.buffer.vectors[0].doubles[0];
    else if (is_plain_copy(&transfer) && !(style & (TRANSFER_ONE_ELEMENT | TRANSFER_ONE_SEGMENT)))
        *listed_vector(registers, &transfer, 0) = transfer.buffer.vectors[0];
    else
        fill_registers(registers, &transfer, style);
    return true;
}

static void fill_buffer(struct transfer *transfer, struct registers *registers)
{
    unsigned size = transfer->operands->address.size, each = MAX_VECTOR_BYTES >> size;
    for (unsigned i = 0, element = 0; i < transfer->lanes; i++)
        for (unsigned index = 0; index < transfer->count; index++, element++)
            vector_set(&transfer->buffer.vectors[element / each], size, element % each,
                       vector_get(listed_vector(registers, transfer, index), transfer->size, i));
}

static bool store(struct aarch64 *cpu, const struct trapped *trapped,
                  UNUSED const struct instruction *instruction, struct stop *stop)
{
    struct registers *registers = &cpu->registers;
    struct transfer transfer;
    begin(&transfer, trapped, registers);
    find_spans(&transfer, registers, transfer.active);
    if (!check_spans(cpu, &transfer, 0, stop))
        return false;
    if (transfer.data->kind == OPERAND_PREDICATE)
        transfer.buffer.vectors[0].doubles[0] = registers->values[transfer.data->number];
    else if (is_plain_copy(&transfer))
        transfer.buffer.vectors[0] = *listed_vector(registers, &transfer, 0);
    else
        fill_buffer(&transfer, registers);
    move_spans(cpu, &transfer);
    return true;
}

/* Only the first active lane's line is fetched. */
static bool prefetch(struct aarch64 *cpu, const struct trapped *trapped,
                     UNUSED const struct instruction *instruction, UNUSED struct stop *stop)
{
    const struct address *address = &trapped->operands.address;
    struct transfer transfer;
    begin(&transfer, trapped, &cpu->registers);
    if (is_gather(address)) {
        transfer.size = address->base.kind == OPERAND_VECTOR ? address->base.size : address->offset.size;
        transfer.active = all_lanes(transfer.size, cpu->registers.vector_bytes) &
                          cpu->registers.values[trapped->operands.governing.number];
    }
    *cpu->running->words++ = transfer.active ? lane_address(&transfer, &cpu->registers,
                                                            __builtin_ctzll(transfer.active) >> transfer.size)
                                             : NO_ADDRESS;
    return true;
}

void aarch64_prepare_transfer(struct trapped *trapped, const struct instruction *instruction)
{
    static const struct {
        enum transfer_style style;
        const char *patterns;
    } styles[] = {
        {TRANSFER_SIGNED, "ld*s[bhw]?z*"}, {TRANSFER_ONE_ELEMENT, "ld1r[!q]*"},
        {TRANSFER_ONE_SEGMENT, "ld1rq*"},  {TRANSFER_SPECULATIVE, "ld[fn]f1*"},
        {TRANSFER_FIRST_FAULTS, "ldff1*"},
    };
    enum access_kind kind = instruction->accesses[0].kind;
    trapped->run = kind == ACCESS_READ ? load : kind == ACCESS_WRITE ? store : prefetch;
    for (size_t i = 0; i < COUNT_OF(styles); i++)
        if (mnemonic_matches(styles[i].patterns, instruction->form->text))
            trapped->method.style |= styles[i].style;
}
