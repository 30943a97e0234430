/* Arbitrary bytes as x86-64 code, through the decoder, the patcher and the stubs. The engine is a bare
 * processor, so a system call only stops it. New and hot blocks must agree with the stepwise way. */
#include "fuzz.h"

#include <string.h>
#include <sys/mman.h>

#include "../unit/x86_machine.h"
#include "base/hash.h"

enum { BUDGET = 500, BREAKPOINT = 0xcc, INPUTS_PER_MACHINE = 500, GENERAL_REGISTERS = 16 };
enum { STEPWISE, COLD, HOT, WAYS };

static struct x86_machine *machines[WAYS];

static void reset(struct x86_machine *machine, const uint8_t *code, size_t size)
{
    space_map(machine->space, (struct mapping){X86_CODE, X86_CODE + GUEST_PAGE, .protection = PROT_WRITE});
    uint8_t page[GUEST_PAGE];
    memcpy(memset(page, BREAKPOINT, sizeof page), code, MIN(size, sizeof page));
    space_write(machine->space, X86_CODE, page, sizeof page);
    space_protect(machine->space, X86_CODE, X86_CODE + GUEST_PAGE, PROT_READ | PROT_EXEC);
    x86_machine_map(machine, X86_DATA, X86_DATA_SIZE);

    struct engine *engine = machine->engine;
    for (int number = 0; number < GENERAL_REGISTERS; number++)
        engine_set(engine, number, number == RCX ? 3 : X86_DATA + GUEST_PAGE - 8 * number);
    engine_set(engine, REGISTER_FLAGS, 0x202);
    engine_set(engine, REGISTER_THREAD_POINTER, 0);
    engine_set(engine, REGISTER_GS_BASE, 0);
    engine_set(engine, REGISTER_PC, X86_CODE);
    engine_load_vectors(engine, NULL);
    machine->instructions = machine->blocks.count = machine->words.count = 0;
}

/* A digest of the trace, the registers and the data. */
static uint64_t run(struct x86_machine *machine)
{
    struct stop stop = engine_run(machine->engine, BUDGET);
    trace_flush(machine->trace);
    uint64_t state[GENERAL_REGISTERS + 3] = {stop.reason, machine->instructions,
                                             engine_get(machine->engine, REGISTER_PC)};
    for (int number = 0; number < GENERAL_REGISTERS; number++)
        state[3 + number] = engine_get(machine->engine, number);
    uint64_t digest = hash_bytes(state, sizeof state);
    digest = hash_more(digest, machine->words.items, machine->words.count * sizeof(uint64_t));
    return hash_more(digest, space_window(machine->space, X86_DATA, PROT_WRITE).host, X86_DATA_SIZE);
}

/* Processors differ on what follows from that, and so may the ways. */
static bool read_an_undefined_flag(const struct x86_machine *machine)
{
    uint16_t undefined = 0;
    array_each(block, &machine->blocks) {
        for (size_t i = 0; i < (*block)->count; i++) {
            struct x86_instruction insn;
            x86_describe(&(*block)->instructions[i], &insn);
            if (insn.flags_read & undefined)
                return true;
            uint16_t by_count = insn.flags_changed & ~insn.flags_replaced & (FLAG_OVERFLOW | FLAG_ADJUST);
            undefined = (undefined & ~insn.flags_replaced) | insn.flags_undefined | by_count;
        }
    }
    return false;
}

static void close_machines(void)
{
    for (int way = 0; way < WAYS; way++)
        if (machines[way])
            x86_machine_close(machines[way]);
}

/* An engine keeps every block that it has seen, so it is replaced now and then. */
static void renew_machines(void)
{
    close_machines();
    for (int way = 0; way < WAYS; way++) {
        struct engine_config config = x86_machine_config();
        config.stepwise = way == STEPWISE;
        config.eager = way == HOT;
        machines[way] = x86_machine_open(config);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static size_t inputs;
    if (!inputs)
        atexit(close_machines);
    if (inputs++ % INPUTS_PER_MACHINE == 0)
        renew_machines();
    uint64_t digests[WAYS];
    for (int way = 0; way < WAYS; way++) {
        reset(machines[way], data, size);
        digests[way] = run(machines[way]);
        assert(digests[way] == digests[STEPWISE] || read_an_undefined_flag(machines[STEPWISE]));
    }
    return 0;
}
