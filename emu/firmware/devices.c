/* Device registers. None has a device behind it: each behaves as the model declares. */
#include "firmware/machine.h"

enum { MAX_KEPT_REGISTERS = 1 << 20 };

static struct device_register *find(struct machine *machine, uint32_t address)
{
    struct memory_map *memory = &machine->memory;
    struct device_register *found = map_get(&memory->registers, address);
    if (found || !memory_map_find(memory, address)->area.size)
        return found;
    if (memory->registers.count == MAX_KEPT_REGISTERS) {
        machine_refuse(machine,
                       "it has used %d device registers, which is the limit. Declare that area as ram",
                       MAX_KEPT_REGISTERS);
        return NULL;
    }
    found = NEW(struct device_register);
    *found = (struct device_register){address, .keeps_writes = true, .is_guess = true};
    map_put(&memory->registers, address, found);
    return found;
}

bool devices_read(struct machine *machine, uint32_t address, uint64_t cycle, uint32_t *value)
{
    if (timers_read(machine, address, cycle, value) || system_control_read(machine, address, value))
        return true;
    struct device_register *found = find(machine, address);
    if (!found)
        return false;
    struct guessed_registers *guessed = &machine->outcome.guessed_registers;
    if (found->is_guess && !guessed->count++)
        guessed->first = address;
    found->is_guess = false;
    machine->idleness.polled = address;
    *value = (found->value & ~(found->echo_mask << found->echo_shift)) | (found->value & found->echo_mask)
                                                                             << found->echo_shift;
    return true;
}

bool devices_write(struct machine *machine, uint32_t address, uint64_t cycle, uint32_t value, uint32_t mask)
{
    if (timers_write(machine, address, cycle, value) || system_control_write(machine, address, value, mask))
        return true;
    struct device_register *found = find(machine, address);
    if (!found)
        return false;
    if (found->prints)
        machine_print(machine, machine->config.streams[1], &(uint8_t){value}, 1);
    if (found->keeps_writes) {
        uint32_t old = found->value;
        found->value = (old & ~mask) | value;
        idle_note_write(machine, address, old, found->value);
    }
    if (address == machine->parameters->flash.control)
        flash_configure(&machine->pipeline.flash, found->value);
    return true;
}
