#include "x86_machine.h"

#include <string.h>
#include <sys/mman.h>

#include "test.h"
#include "trace_sink.h"

static uint64_t read_cycles(UNUSED void *context)
{
    return 0x1111111122222222;
}

static uint64_t read_random(UNUSED void *context)
{
    return 0x3333333344444444;
}

struct engine_config x86_machine_config(void)
{
    static char features[1024];
    char *end = features;
    for (int feature = X86_FPU; feature < X86_FEATURE_COUNT; feature++)
        end = stpcpy(stpcpy(end, x86_features[feature].name), " ");
    return (struct engine_config){
        .isa = ISA_X86_64,
        .cpu = {.name = "everything",
                .vendor = "GenuineIntel",
                .signature = 0x606a6,
                .features = features,
                .frequency = 3000000000,
                .line_size = 64,
                .l1i = {32 << 10, 8},
                .l1d = {48 << 10, 12},
                .l2 = {1 << 20, 16},
                .l3 = {32 << 20, 16}},
        .read_cycles = read_cycles,
        .read_random = read_random,
    };
}

static void check_shape(const struct record *record)
{
    size_t count = 0;
    const struct instruction *instructions = record->block->instructions;
    for (const struct instruction *at = instructions; at < instructions + record->block->count; at++)
        for (size_t i = 0; i < at->access_count && count <= record->word_count; i++)
            count += at->accesses[i].spans ? 1 + 2 * record->words[count] : 1;
    assert_int_equal(count, record->word_count);
}

static void keep_records(void *context, const struct record *record, const struct record *end)
{
    struct x86_machine *machine = context;
    for (; record < end; record = record_after(record)) {
        if (record->kind == RECORD_CLIENT_REQUEST)
            machine->client_request = *record_event(record);
        if (record->kind != RECORD_BLOCK)
            continue;
        check_shape(record);
        *array_push(&machine->blocks) = record->block;
        machine->instructions += block_completed_instructions(record->block);
        machine->instructions -=
            record->block->instructions[record->block->count - 1].flow == FLOW_SYSTEM_CALL;
        for (size_t i = 0; i < record->word_count; i++)
            *array_push(&machine->words) = record->words[i];
    }
}

void x86_machine_map(struct x86_machine *machine, uint64_t start, uint64_t size)
{
    struct mapping mapping = {start, start + size, .protection = PROT_READ | PROT_WRITE};
    assert_int_equal(space_map(machine->space, mapping), 0);
}

struct x86_machine *x86_machine_open(struct engine_config config)
{
    struct x86_machine *machine = NEW(struct x86_machine);
    machine->space = space_open();
    machine->trace = trace_sink_open(keep_records, machine);
    struct error error;
    machine->engine = engine_open(&config, machine->space, machine->trace, &error);
    if (!machine->engine)
        fail_msg("%s", error.message);
    machine->next_code = X86_CODE;
    struct mapping code = {X86_CODE, X86_CODE + X86_CODE_SIZE, .protection = PROT_READ | PROT_EXEC};
    assert_int_equal(space_map(machine->space, code), 0);
    x86_machine_map(machine, X86_DATA, X86_DATA_SIZE);
    return machine;
}

void x86_machine_close(struct x86_machine *machine)
{
    free(machine->trace);
    engine_close(machine->engine);
    space_close(machine->space);
    free(machine->blocks.items);
    free(machine->words.items);
    free(machine);
}

uint64_t x86_machine_load(struct x86_machine *machine, const void *code, size_t size)
{
    static const uint8_t system_call[] = {0x0f, 0x05};
    uint64_t address = machine->next_code;
    machine->next_code += size + 2 * sizeof system_call;
    assert_true(machine->next_code < X86_CODE + X86_CODE_SIZE);

    struct window window = space_window(machine->space, address, PROT_READ);
    memcpy(mempcpy(window.host + (address - window.start), code, size), system_call, sizeof system_call);
    engine_set(machine->engine, REGISTER_PC, address);
    return address;
}

struct stop x86_machine_run(struct x86_machine *machine)
{
    machine->instructions = machine->blocks.count = machine->words.count = 0;
    struct stop stop = engine_run(machine->engine, UINT32_MAX);
    trace_flush(machine->trace);
    return stop;
}
