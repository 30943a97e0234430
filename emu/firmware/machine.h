/* The state that the files of firmware/ share. */
#pragma once

#include "base/map.h"
#include "engine/thumb/core.h"
#include "platform/platform.h"
#include "timing/cortex_m/pipeline.h"

#define SYSTEM_CONTROL_SPACE 0xe000e000
#define SYSTEM_CONTROL_SIZE 0x1000

/* Exceptions, by number */
enum {
    NMI = 2,
    HARD_FAULT,
    MEMORY_FAULT,
    BUS_FAULT,
    USAGE_FAULT,
    SV_CALL = 11,
    PEND_SV = 14,
    SYSTICK,
    FIRST_INTERRUPT,
    EXCEPTIONS = 256
};

typedef uint64_t exception_set[EXCEPTIONS / 64];

static inline bool exception_is_in(const exception_set set, unsigned number)
{
    return set[number / 64] >> number % 64 & 1;
}

static inline void exception_put(exception_set set, unsigned number, bool is_in)
{
    set[number / 64] ^= (uint64_t)(exception_is_in(set, number) != is_in) << number % 64;
}

struct nvic {
    exception_set enabled, pending, active;
    uint8_t priorities[EXCEPTIONS];
    uint8_t group; /* PRIGROUP */
    uint32_t table;
    bool has_table;
};

enum { CONTROL_UNPRIVILEGED = 1 << 0, CONTROL_PROCESS_STACK = 1 << 1, CONTROL_FLOATS = 1 << 2 };
enum { CCR_TRAPS_UNALIGNED = 1 << 3, CCR_TRAPS_DIVISION = 1 << 4, CCR_ALIGNS_STACK = 1 << 9 };
enum { SCR_SLEEPS_ON_EXIT = 1 << 1, DEMCR_TRACES = 1 << 24 };
#define FPCCR_OWES_STATE UINT32_C(1)
#define FPCCR_IS_LAZY (UINT32_C(1) << 30)
#define FPCCR_IS_AUTOMATIC (UINT32_C(1) << 31)

/* By the names in the architecture's manual. */
struct system_registers {
    uint32_t other_sp; /* whichever is not in use */
    uint32_t ipsr, control, primask, basepri, faultmask;
    uint32_t actlr, scr, ccr, cfsr, hfsr, cpacr, fpccr, fpcar, fpdscr, demcr;
    bool event;
};

/* Each has its value as of cycle `at`. */
struct timers {
    struct {
        uint32_t control, reload, value;
        uint64_t at;
    } systick;
    struct {
        uint32_t control, value;
        uint64_t at;
    } dwt;
};

/* An area of the chip, with its content if it is memory. */
struct bank {
    struct area area;
    uint8_t *bytes;
    uint32_t code_start, code_end; /* All that has been decoded here lies between. */
};

struct memory_map {
    struct bank banks[MAX_AREAS + 1]; /* The last holds nothing. */
    size_t count;
    struct bank *recent[8]; /* by the top bits of an address */
    struct map registers;   /* struct device_register, by address */
    uint64_t code_version;  /* grows when memory that holds code is written */
};

/* Instructions that run in a straight line. */
struct code_block {
    uint64_t key, version;
    const struct block *
        *variants; /* for the trace, by how many ran; at 0, for when its last did not branch */
    uint32_t address, size, count;
    bool is_watched;
    bool is_hidden; /* It is a bookmark's nop. */
    bool is_idle;   /* It does nothing but go back to its start. */
    uint8_t *bytes;
    struct thumb_instruction instructions[];
};

struct code_cache {
    struct map current; /* by key */
    ARRAY(struct code_block *) all;
    uint32_t block_ids;
    ARRAY(struct watch) watches;
    struct map watched; /* by address: not NULL */
};

/* A thread that has been interrupted. */
struct task {
    uint32_t frame, pc;
};

struct stacks {
    ARRAY(struct stack_use) all;
    size_t of[2];             /* that the main and the process stack pointers are in */
    thumb_registers derived;  /* Their values have been worked out from a stack pointer. */
    ARRAY(struct task) tasks; /* by thread, from 1 */
    unsigned thread;
};

struct machine_state {
    uint64_t fingerprint, changes;
    uint32_t pc, apsr, r[THUMB_PC + 1], s[THUMB_FLOAT_REGISTERS];
};

/* A loop is idle once the machine has been seen to come back to the same state. */
struct idleness {
    uint64_t fingerprint; /* of all memory. It also moves with whatever else could end a loop. */
    uint64_t changes;     /* to memory, other than through the stack pointer */
    uint32_t polled;      /* the last device register to be read since the sample, or 0 */
    struct machine_state sample;
    uint64_t next_sample; /* in instructions */
    bool is_idle;         /* until the next interrupt */
    bool has_worked;      /* since the last, outside handlers */
    uint32_t interrupts;  /* in a row that have found it idle */
};

struct host_file {
    int descriptor; /* -1 if the handle is free */
    bool is_console;
};

struct machine {
    struct thumb_core core;
    uint32_t pc;
    uint8_t it;
    const struct thumb_instruction *running;
    uint32_t departure; /* the address of the last instruction of the last block */
    uint64_t deadline;  /* the cycle from which an interrupt may be due; 0 when anything has changed */
    struct mcu_pipeline pipeline;
    struct memory_map memory;
    struct system_registers system;
    struct nvic nvic;
    struct timers timers;
    struct code_cache code;
    struct stacks stacks;
    struct idleness idleness;
    ARRAY(uint64_t) owed;          /* charges for the next instruction */
    ARRAY(struct host_file) files; /* by semihosting handle, less one */
    int last_errno;
    uint32_t initial_sp;

    struct {
        const char *what; /* or NULL, if no handler of one is running */
        uint32_t pc;
    } fault;

    struct processor processor;
    struct stack_watch stack_watch;
    const struct parameters *parameters;
    struct platform_config config;
    struct outcome outcome;
    ARRAY(struct limit_met) limits;
    bool has_ended;
};

static inline bool machine_has(const struct machine *machine, unsigned extension)
{
    return machine->parameters->mcu.extensions & extension;
}

static inline bool machine_is_privileged(const struct machine *machine)
{
    return machine->system.ipsr || !(machine->system.control & CONTROL_UNPRIVILEGED);
}

static inline uint8_t machine_kept_priority(const struct machine *machine, uint8_t priority)
{
    return priority & 0xff00 >> machine->parameters->mcu.priority_bits;
}

static inline bool machine_is_on_process_stack(const struct machine *machine)
{
    return machine->system.control & CONTROL_PROCESS_STACK;
}

static inline uint32_t *machine_stack_pointer(struct machine *machine, bool of_process)
{
    return of_process == machine_is_on_process_stack(machine) ? &machine->core.r[THUMB_SP]
                                                              : &machine->system.other_sp;
}

static inline void machine_select_stack(struct machine *machine, bool of_process)
{
    uint32_t wanted = *machine_stack_pointer(machine, of_process),
             other = *machine_stack_pointer(machine, !of_process);
    machine->core.r[THUMB_SP] = wanted;
    machine->system.other_sp = other;
    machine->system.control =
        (machine->system.control & ~CONTROL_PROCESS_STACK) | (of_process ? CONTROL_PROCESS_STACK : 0);
}

/* ending.c. Only the first ending counts. It is placed at the running instruction, or else at `pc`. */
void machine_end(struct machine *machine, enum ending ending, int status, const char *format, ...)
    PRINTF_LIKE(4);
#define machine_refuse(machine, ...) machine_end(machine, ENDED_UNSUPPORTED, STATUS_RUN_FAILED, __VA_ARGS__)
void machine_meet_limit(struct machine *machine, const char *what);
void machine_print(struct machine *machine, int descriptor, const void *bytes, size_t size);

/* memory.c */
void memory_map_open(struct machine *machine);
void memory_map_close(struct memory_map *memory);
struct bank *memory_map_find(struct memory_map *memory, uint32_t address);

/* The host's copy of a range that lies in one memory, or NULL. */
uint8_t *memory_map_locate(struct memory_map *memory, uint32_t address, uint64_t size);

/* Likewise, if the core may write it. */
uint8_t *memory_map_locate_writable(struct memory_map *memory, uint32_t address, uint64_t size);

/* devices.c: these take an aligned word's address, and fail if there is no register. `mask` is what is
 * written. */
bool devices_read(struct machine *machine, uint32_t address, uint64_t cycle, uint32_t *value);
bool devices_write(struct machine *machine, uint32_t address, uint64_t cycle, uint32_t value, uint32_t mask);

/* system_control.c and timers.c: likewise, for the core's own. */
bool system_control_read(struct machine *machine, uint32_t address, uint32_t *value);
bool system_control_write(struct machine *machine, uint32_t address, uint32_t value, uint32_t mask);
bool timers_read(struct machine *machine, uint32_t address, uint64_t cycle, uint32_t *value);
bool timers_write(struct machine *machine, uint32_t address, uint64_t cycle, uint32_t value);

/* Brings SysTick up to `cycle`. Returns when it will next interrupt, or UINT64_MAX. */
uint64_t timers_advance(struct machine *machine, uint64_t cycle);

/* nvic.c. Lower priorities come first. */
int nvic_priority(const struct machine *machine, unsigned number); /* its group's */
int nvic_running_priority(const struct machine *machine, bool with_primask);
unsigned nvic_first_pending(const struct machine *machine); /* or 0 */

/* The exception to take now, or 0. It sets the deadline. */
unsigned nvic_poll(struct machine *machine);

/* When an interrupt can next be taken if the firmware changes nothing, or UINT64_MAX. */
uint64_t nvic_next_interrupt(struct machine *machine, bool with_primask);

/* exceptions.c */
struct exception_name {
    char text[16];
};
struct exception_name exception_name(unsigned number);

enum fault {
    FAULT_UNDEFINED,
    FAULT_NOT_THUMB,
    FAULT_BAD_RETURN,
    FAULT_NO_FPU,
    FAULT_UNALIGNED,
    FAULT_DIVISION,
    FAULT_MASKED_CALL,
    FAULT_PRIVILEGE
};

/* Makes it pending, for the running instruction. */
void exception_raise(struct machine *machine, enum fault fault);

/* Between blocks. */
void exception_take(struct machine *machine, unsigned number);

/* For a branch to `code`, which is an EXC_RETURN: the first is part of that instruction, and the second
 * follows its record. */
struct exception_return {
    bool is_to_thread;
    struct task task;
    unsigned follower; /* the exception that takes over the frame, or 0 */
};
bool exception_begin_return(struct machine *machine, uint32_t code, struct exception_return *leaving);
void exception_end_return(struct machine *machine, const struct exception_return *leaving);

/* Before a floating-point instruction. False if it faults. */
bool exception_prepare_floats(struct machine *machine);

/* special.c: runs an instruction from T_MRS on. */
enum special_result { SPECIAL_WENT_ON, SPECIAL_SLEEPS, SPECIAL_FAULTED };
enum special_result special_execute(struct machine *machine, const struct thumb_instruction *in);

/* semihosting.c */
void semihosting_call(struct machine *machine);
void semihosting_close(struct machine *machine);

/* blocks.c. The block at the program counter, or NULL if the run ends there. */
struct code_block *blocks_find(struct machine *machine);
const struct block *blocks_make_variant(struct machine *machine, struct code_block *code, uint32_t index);
void blocks_watch(struct code_cache *cache, struct watch watch);
void blocks_close(struct code_cache *cache);

/* stacks.c */
void stacks_open(struct machine *machine);

/* After a stack pointer has changed: by a step along its stack, or else by a move that may be to another. */
void stacks_note(struct machine *machine, bool of_process, bool is_step);
void stacks_note_store(struct machine *machine, uint32_t address);
void stacks_pause_task(struct machine *machine, struct task task);
void stacks_resume_task(struct machine *machine, struct task task);

/* idle.c */
void idle_check_slow(struct machine *machine);
void idle_sleep(struct machine *machine, bool with_primask);
void idle_note_interrupt(struct machine *machine);

/* Before each block. */
static inline void idle_check(struct machine *machine)
{
    const struct idleness *idleness = &machine->idleness;
    if ((machine->pc == idleness->sample.pc && idleness->fingerprint == idleness->sample.fingerprint) ||
        machine->config.trace->instructions >= idleness->next_sample)
        idle_check_slow(machine);
}

static inline void idle_note_write(struct machine *machine, uint32_t address, uint32_t old, uint32_t new)
{
    uint64_t weight = (address + UINT64_C(1)) * 0x9e3779b97f4a7c15U;
    bool is_work = old != new && machine->running->n != THUMB_SP;
    machine->idleness.fingerprint += ((uint64_t) new - old) * (weight ^ weight >> 29);
    machine->idleness.changes += is_work;
    machine->idleness.has_worked |= is_work && !machine->system.ipsr;
}

static inline void idle_note_progress(struct machine *machine)
{
    machine->idleness.fingerprint++;
    machine->idleness.has_worked = true;
}

/* load.c and run.c */
bool machine_load(struct machine *machine, struct error *error);
void machine_run(struct machine *machine, uint64_t instructions);

/* What the pipeline charges between these two goes to the next instruction. */
static inline void machine_begin_owing(struct machine *machine)
{
    enum { MOST_CHARGES = 16 };
    machine->pipeline.index = 0;
    machine->pipeline.words = array_reserve(&machine->owed, MOST_CHARGES);
}

static inline void machine_end_owing(struct machine *machine)
{
    machine->owed.count = machine->pipeline.words - machine->owed.items;
}
