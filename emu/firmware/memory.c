/* The chip's memories, and the bus by which the core reaches them and its devices. */
#include <inttypes.h>

#include "base/bits.h"
#include "firmware/machine.h"

#define BIT_BAND_ALIAS UINT32_C(0x02000000)

struct bank *memory_map_find(struct memory_map *memory, uint32_t address)
{
    struct bank *bank = memory->banks;
    while (bank < memory->banks + memory->count && !area_holds(&bank->area, address))
        bank++;
    return memory->recent[address >> 29] = bank;
}

ALWAYS_INLINE bool bank_has(const struct bank *bank, uint32_t address, uint64_t size)
{
    return bank->bytes && (uint64_t)(address - bank->area.start) + size <= bank->area.size;
}

ALWAYS_INLINE struct bank *bank_for(struct memory_map *memory, uint32_t address)
{
    struct bank *recent = memory->recent[address >> 29];
    return likely(area_holds(&recent->area, address)) ? recent : memory_map_find(memory, address);
}

uint8_t *memory_map_locate(struct memory_map *memory, uint32_t address, uint64_t size)
{
    struct bank *bank = bank_for(memory, address);
    return bank_has(bank, address, size) ? bank->bytes + (address - bank->area.start) : NULL;
}

ALWAYS_INLINE uint8_t *locate_writable(struct memory_map *memory, struct bank *bank, uint32_t address,
                                       uint64_t size)
{
    if (unlikely(!bank_has(bank, address, size) || bank->area.kind == AREA_FLASH))
        return NULL;
    if (unlikely(address < bank->code_end && address + size > bank->code_start))
        memory->code_version++;
    return bank->bytes + (address - bank->area.start);
}

uint8_t *memory_map_locate_writable(struct memory_map *memory, uint32_t address, uint64_t size)
{
    return locate_writable(memory, bank_for(memory, address), address, size);
}

ALWAYS_INLINE uint32_t load(const uint8_t *host, unsigned size)
{
    uint32_t word;
    memcpy(&word, host, sizeof word); /* Each bank has room for this at its end. */
    return word & UINT32_MAX >> (32 - 8 * size);
}

static bool refuse(struct machine *machine, uint32_t address, bool writes)
{
    const struct bank *bank = memory_map_find(&machine->memory, address);
    const char *what = writes ? "a write to" : "a read of";
    if (bank->area.kind == AREA_FLASH && bank->bytes && writes)
        machine_refuse(machine, "%s 0x%08" PRIx32 ", which is in flash. Programming it is not modelled", what,
                       address);
    else if (bank->area.size)
        machine_refuse(machine, "%s 0x%08" PRIx32 " runs past the end of %s", what, address,
                       bank->bytes ? bank->area.name : "a register");
    else
        machine_refuse(
            machine,
            "%s 0x%08" PRIx32 ", where %s has nothing. If your chip has a register there, declare it with "
            "--set registers.0x%08" PRIx32 "=VALUE; if memory, with --set 'map.NAME=ram START SIZE'",
            what, address, machine->parameters->cpu.name, address & ~3U);
    return false;
}

static bool is_bit_band(const struct machine *machine, uint32_t address)
{
    return machine_has(machine, MCU_BIT_BAND) &&
           (address >> 25 == 0x22000000 >> 25 || address >> 25 == 0x42000000 >> 25);
}

static bool read_bus(void *context, uint32_t address, unsigned size, uint32_t *value);
static bool write_bus(void *context, uint32_t address, unsigned size, uint32_t value);

/* Each word of the alias stands for one bit. A write reads the rest first. */
static bool access_bit(struct machine *machine, uint32_t address, bool writes, uint32_t *value)
{
    uint32_t bit = address % BIT_BAND_ALIAS / 4, byte_address = (address & 0xf0000000) + bit / 8, byte;
    if (!read_bus(machine, byte_address, 1, &byte))
        return false;
    if (writes)
        return write_bus(machine, byte_address, 1, (byte & ~(1U << bit % 8)) | (*value & 1) << bit % 8);
    *value = byte >> bit % 8 & 1;
    return true;
}

static NOINLINE bool access_slow(struct machine *machine, const struct bank *bank, uint32_t address,
                                 unsigned size, bool writes, uint32_t *value)
{
    unsigned shift = 8 * (address % 4);
    uint32_t word_address = address & ~3U, mask = low_bits(8 * size) << shift;
    if (!bank->area.size && is_bit_band(machine, address))
        return access_bit(machine, address, writes, value);
    if (bank->bytes || address % 4 + size > 4)
        return refuse(machine, address, writes);
    if (!machine_is_privileged(machine) && address - SYSTEM_CONTROL_SPACE < SYSTEM_CONTROL_SIZE) {
        exception_raise(machine, FAULT_PRIVILEGE);
        return false;
    }
    uint64_t cycle = mcu_access(&machine->pipeline, bank - machine->memory.banks, address, size, writes);
    if (writes ? !devices_write(machine, word_address, cycle, *value << shift & mask, mask)
               : !devices_read(machine, word_address, cycle, value))
        return refuse(machine, address, writes);
    *value = (*value & mask) >> shift;
    return true;
}

static bool read_bus(void *context, uint32_t address, unsigned size, uint32_t *value)
{
    struct machine *machine = context;
    struct bank *bank = bank_for(&machine->memory, address);
    if (unlikely(!bank_has(bank, address, size)))
        return access_slow(machine, bank, address, size, false, value);
    *value = load(bank->bytes + (address - bank->area.start), size);
    mcu_access(&machine->pipeline, bank - machine->memory.banks, address, size, false);
    return true;
}

static bool write_bus(void *context, uint32_t address, unsigned size, uint32_t value)
{
    struct machine *machine = context;
    struct bank *bank = bank_for(&machine->memory, address);
    uint8_t *host = locate_writable(&machine->memory, bank, address, size);
    if (unlikely(!host))
        return access_slow(machine, bank, address, size, true, &value);
    uint32_t old = load(host, 4), new = old ^ ((old ^ value) & UINT32_MAX >> (32 - 8 * size));
    memcpy(host, &new, sizeof new);
    idle_note_write(machine, address, old, new);
    if (unlikely(machine->system.ipsr))
        stacks_note_store(machine, address);
    mcu_access(&machine->pipeline, bank - machine->memory.banks, address, size, true);
    return true;
}

void memory_map_open(struct machine *machine)
{
    struct memory_map *memory = &machine->memory;
    const struct chip_map *chip = &machine->parameters->chip;
    array_each(area, &chip->areas) {
        struct bank *bank = &memory->banks[memory->count++];
        *bank = (struct bank){*area, .code_start = UINT32_MAX};
        bank->bytes = area->kind < AREA_DEVICE ? allocate((size_t)area->size + sizeof(uint32_t), 1) : NULL;
        if (area->kind == AREA_FLASH)
            memset(bank->bytes, 0xff, area->size);
    }
    for (size_t i = 0; i < COUNT_OF(memory->recent); i++)
        memory->recent[i] = memory->banks;
    array_each(declared, &chip->registers)
        map_put(&memory->registers, declared->address,
                memcpy(NEW(struct device_register), declared, sizeof *declared));
    machine->core.bus = (struct thumb_bus){read_bus, write_bus, machine};
}

void memory_map_close(struct memory_map *memory)
{
    for (size_t i = 0; i < memory->count; i++)
        free(memory->banks[i].bytes);
    map_free_values(&memory->registers);
}
