/* The machine as a platform, and as a processor to watch. */
#include "firmware/firmware.h"

#include "base/text.h"
#include "firmware/machine.h"
#include "image/firmware_file.h"

static struct machine *machine_of(struct processor *processor)
{
    return CONTAINER_OF(processor, struct machine, processor);
}

static void add_watch(struct processor *processor, struct watch watch)
{
    blocks_watch(&machine_of(processor)->code, watch);
}

static void watch_stack(struct processor *processor, struct stack_watch watch)
{
    machine_of(processor)->stack_watch = watch;
}

static uint64_t get(struct processor *processor, enum abi_value value)
{
    enum { FRAME_POINTER = 7 };
    const struct machine *machine = machine_of(processor);
    const uint32_t *r = machine->core.r;
    const uint32_t values[] = {[ABI_PC] = machine->pc,
                               [ABI_STACK_POINTER] = r[THUMB_SP],
                               [ABI_FRAME_POINTER] = r[FRAME_POINTER],
                               [ABI_RETURN_ADDRESS] = r[THUMB_LR] & ~1U,
                               [ABI_RESULT] = r[0]};
    return value < ABI_ARGUMENT ? values[value] : r[value - ABI_ARGUMENT];
}

static bool read_memory(struct processor *processor, uint64_t address, void *buffer, size_t size)
{
    const uint8_t *bytes = memory_map_locate(&machine_of(processor)->memory, address, size);
    return bytes && memcpy(buffer, bytes, size);
}

static uint64_t stack_end(struct processor *processor, uint64_t address)
{
    array_each(stack, &machine_of(processor)->stacks.all)
        if (address >= stack->lowest && address <= stack->top)
            return stack->top;
    return 0;
}

static bool check_program(struct program *program, struct error *error)
{
    struct firmware_file file;
    bool is_good = firmware_file_read(&file, program->path, error) ||
                   error_set(error, "%s %s", program->name, error->message);
    program->isa = ISA_THUMB;
    program->default_model = file.core;
    firmware_file_release(&file);
    return is_good;
}

static void close_machine(void *state)
{
    struct machine *machine = state;
    semihosting_close(machine);
    blocks_close(&machine->code);
    memory_map_close(&machine->memory);
    mcu_close(&machine->pipeline);
    free(machine->stacks.all.items);
    free(machine->stacks.tasks.items);
    free(machine->owed.items);
    free(machine->limits.items);
    free(machine);
}

static void *open_machine(const struct platform_config *config, struct error *error)
{
    struct machine *machine = NEW(struct machine);
    machine->config = *config;
    machine->parameters = model_parameters(config->model);
    machine->processor = (struct processor){add_watch, watch_stack, get, read_memory, stack_end, 0};
    memory_map_open(machine);
    if (machine_load(machine, error))
        return machine;
    close_machine(machine);
    return NULL;
}

static const struct outcome *run_machine(void *state)
{
    enum { SLICE = 100000 };
    struct machine *machine = state;
    const struct platform_config *config = &machine->config;
    uint64_t limit = config->max_instructions ?: UINT64_MAX;
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
    while (!machine->has_ended) {
        machine_run(machine, MIN(config->trace->instructions + SLICE, limit));
        if (config->interrupted && *config->interrupted)
            machine_end(machine, ENDED_BY_INTERRUPT, STATUS_RUN_FAILED, "interrupted");
        if (config->trace->instructions >= limit)
            machine_end(machine, ENDED_AT_LIMIT, STATUS_RUN_FAILED, "stopped at the limit of %s instructions",
                        text_grouped(limit).text);
        if (config->tick)
            config->tick(config->context);
    }
    struct outcome *outcome = &machine->outcome;
    outcome->limits = machine->limits.items;
    outcome->limit_count = machine->limits.count;
    outcome->stacks = machine->stacks.all.items;
    outcome->stack_count = machine->stacks.all.count;
    return outcome;
}

static void stop_machine(void *state)
{
    machine_end(state, ENDED_ON_REQUEST, STATUS_OK, "stopped on request");
}

static void empty_caches(void *state)
{
    struct machine *machine = state;
    flash_empty(&machine->pipeline.flash);
}

const struct platform firmware_platform = {check_program, open_machine,  run_machine,
                                           stop_machine,  close_machine, empty_caches};
