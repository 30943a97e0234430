/* Programs the chip, and brings it out of reset. */
#include <inttypes.h>

#include "firmware/machine.h"
#include "image/firmware_file.h"

static bool program_segment(struct machine *machine, const struct firmware_file *file,
                            const struct firmware_segment *segment, struct error *error)
{
    uint8_t *place = memory_map_locate(&machine->memory, segment->load_address, segment->size);
    if (!place)
        return error_set(
            error,
            "%s has %" PRIu32 " bytes for 0x%08" PRIx32
            ", and %s has no room for them there. Choose the chip that it was "
            "linked for with --cpu, or declare the memory with --set 'map.NAME=flash START SIZE'",
            machine->config.program->name, segment->size, segment->load_address,
            machine->parameters->cpu.name);
    memcpy(place, file->bytes + segment->offset, segment->size);
    return true;
}

static void announce_code(struct machine *machine, const struct firmware_segment *segment)
{
    const struct platform_config *config = &machine->config;
    char *path = realpath(config->program->path, NULL);
    struct code_mapping code = {path ?: config->program->path, basename(config->program->path),
                                segment->address, (uint64_t)segment->address + segment->size,
                                segment->offset};
    if (config->code_mapped)
        config->code_mapped(config->context, &machine->processor, &code);
    free(path);
}

static bool is_code(const struct firmware_file *file, uint32_t address)
{
    array_each(segment, &file->segments)
        if (segment->is_code && address - segment->address < segment->size)
            return true;
    return false;
}

/* Linker scripts give it many names, so it is known by its first words: a stack pointer, and a function. One
 * whose stack is not in this chip's RAM must name the entry point. */
static bool find_vector_table(struct machine *machine, const struct firmware_file *file,
                              uint32_t words[static 2])
{
    array_each(start, &file->starts) {
        const uint8_t *table = memory_map_locate(&machine->memory, *start, 2 * sizeof *words);
        if (!table || *start % 4)
            continue;
        memcpy(words, table, 2 * sizeof *words);
        machine->nvic.table = *start;
        if (words[0] % 4 == 0 && words[1] & 1 && is_code(file, words[1] - 1) &&
            !is_code(file, words[0] - 4) &&
            (words[1] == file->entry || memory_map_locate_writable(&machine->memory, words[0] - 4, 4)))
            return true;
    }
    machine->nvic.table = 0;
    return false;
}

/* Of the largest RAM, or else of the largest memory that can be written. */
static uint32_t end_of_ram(const struct memory_map *memory)
{
    const struct area *best = NULL;
    for (const struct bank *bank = memory->banks; bank < memory->banks + memory->count; bank++)
        if ((bank->area.kind == AREA_RAM || bank->area.kind == AREA_TCM) &&
            (!best ||
             (bank->area.kind == best->kind ? bank->area.size > best->size : bank->area.kind == AREA_RAM)))
            best = &bank->area;
    return best ? best->start + best->size : 0;
}

static void reset(struct machine *machine, const struct firmware_file *file)
{
    enum { FPU_IS_ON = 0xf << 20 };
    struct system_registers *system = &machine->system;
    uint32_t words[2];
    machine->nvic.has_table = find_vector_table(machine, file, words);
    machine->initial_sp = machine->core.r[THUMB_SP] =
        machine->nvic.has_table ? words[0] : end_of_ram(&machine->memory);
    machine->pc = (machine->nvic.has_table ? words[1] : file->entry) & ~1U;
    machine->core.r[THUMB_LR] = UINT32_MAX;
    machine->core.traps_unaligned = !machine_has(machine, THUMB_2);
    system->ccr = CCR_ALIGNS_STACK | (machine->core.traps_unaligned ? CCR_TRAPS_UNALIGNED : 0);
    system->fpccr = machine_has(machine, THUMB_FPU) ? FPCCR_IS_AUTOMATIC | FPCCR_IS_LAZY : 0;
    /* A program with no table has no start-up code of the chip's, which would have done this. */
    system->cpacr = machine_has(machine, THUMB_FPU) && !machine->nvic.has_table ? FPU_IS_ON : 0;
    system->demcr = DEMCR_TRACES; /* as a debugger leaves it */
    machine->nvic.enabled[0] = 1 << NMI | 1 << HARD_FAULT | 1 << SV_CALL | 1 << PEND_SV | 1 << SYSTICK;
    mcu_open(&machine->pipeline, machine->parameters, machine->core.r, machine->pc);
}

bool machine_load(struct machine *machine, struct error *error)
{
    const struct program *program = machine->config.program;
    struct firmware_file file;
    bool loaded = firmware_file_read(&file, program->path, error) ||
                  error_set(error, "%s %s", program->name, error->message);
    array_each(segment, &file.segments)
        loaded = loaded && program_segment(machine, &file, segment, error);
    if (loaded) {
        reset(machine, &file);
        trace_emit(machine->config.trace, RECORD_PROCESS,
                   (struct trace_event){.value = 1, .data = basename(program->path)});
        stacks_open(machine);
        array_each(segment, &file.segments)
            if (segment->is_code)
                announce_code(machine, segment);
    }
    firmware_file_release(&file);
    return loaded;
}
