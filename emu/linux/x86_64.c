/* Linux's conventions on x86-64. */
#include <inttypes.h>
#include <string.h>
#include <sys/mman.h>

#include "base/memory.h"
#include "linux/abi.h"

enum { RAX, RCX, RDX, RBX, RSP, RBP, RSI, RDI, R8, R9, R10, R11, R12, R13, R14, R15 };

enum {
    FLAGS_ALWAYS_SET = 0x202,
    FLAGS_RESTORED = 0xcd5, /* carry, parity, adjust, zero, sign, direction, overflow */
    FLAG_DIRECTION = 0x400,
};

static void clobber_on_call(struct engine *engine)
{
    engine_set(engine, RCX, engine_get(engine, REGISTER_PC));
    engine_set(engine, R11, engine_get(engine, REGISTER_FLAGS));
}

static const int SAVED_REGISTERS[] = {R8,  R9,  R10, R11, R12, R13, R14, R15,        RDI,
                                      RSI, RBP, RBX, RDX, RAX, RCX, RSP, REGISTER_PC};

struct user_context {
    uint64_t flags, link;
    struct signal_stack alternate_stack;
    uint64_t registers[COUNT_OF(SAVED_REGISTERS)], cpu_flags;
    uint16_t cs, gs, fs, ss;
    uint64_t error_code, trap, old_mask, fault_address;
    uint64_t vectors; /* the address of an XSAVE image */
    uint64_t reserved[8];
    uint64_t mask;
};

struct stack_frame {
    uint64_t return_address;
    struct user_context context;
    siginfo_t info;
};

/* Linux describes an XSAVE image in bytes that the processor leaves alone, and marks its end. */
struct image_label {
    uint32_t magic, size_with_mark;
    uint64_t components;
    uint32_t size;
};

enum {
    LABEL_OFFSET = 464,
    LABEL_MAGIC = 0x46505853,
    END_MARK = 0x46505845,
    XSAVE_HEADER_OFFSET = 512,
    XSAVE_ALIGNMENT = 64,
    CONTEXT_FLAGS = 7, /* it has an XSAVE image and a stack segment, which is restored as it is */
    USER_CS = 0x33,
    USER_SS = 0x2b,
};

/* Returns the image's address, or 0. */
static uint64_t push_vectors(struct engine *engine, struct space *space, uint64_t top)
{
    const uint32_t mark = END_MARK;
    size_t size = engine_vector_size(engine);
    struct image_label label = {.magic = LABEL_MAGIC, .size_with_mark = size + sizeof mark, .size = size};
    uint8_t *image = allocate(label.size_with_mark, 1);
    engine_save_vectors(engine, image);
    memcpy(&label.components, image + XSAVE_HEADER_OFFSET, sizeof label.components);
    memcpy(image + LABEL_OFFSET, &label, offsetof(struct image_label, size) + sizeof label.size);
    memcpy(image + size, &mark, sizeof mark);

    uint64_t address = align_down(top - label.size_with_mark, XSAVE_ALIGNMENT);
    bool written = space_write(space, address, image, label.size_with_mark);
    free(image);
    return written ? address : 0;
}

static bool pop_vectors(struct engine *engine, struct space *space, uint64_t address)
{
    if (!address)
        return engine_load_vectors(engine, NULL);
    size_t size = engine_vector_size(engine);
    void *image = allocate(size, 1);
    bool loaded = space_read(space, address, image, size) && engine_load_vectors(engine, image);
    free(image);
    return loaded;
}

/* Garbage collectors and sanitizers read these to tell a write from a read. */
static void describe_fault(struct user_context *context, const struct stop *fault)
{
    enum { PAGE_FAULT = 14, WAS_PRESENT = 1, WAS_WRITE = 2, FROM_USER = 4, WAS_FETCH = 16 };
    static const uint8_t traps[STOP_UNSUPPORTED + 1] = {
        [STOP_UNMAPPED] = PAGE_FAULT,
        [STOP_FORBIDDEN] = PAGE_FAULT,
        [STOP_PAST_FILE] = PAGE_FAULT,
        [STOP_PROTECTION] = 13,
        [STOP_ILLEGAL] = 6,
        [STOP_FLOAT] = 19,
        [STOP_BREAKPOINT] = 3,
    };
    context->trap = traps[fault->reason];
    if (context->trap != PAGE_FAULT)
        return;
    context->fault_address = fault->address;
    context->error_code = FROM_USER | (fault->reason == STOP_FORBIDDEN ? WAS_PRESENT : 0) |
                          (fault->access == PROT_WRITE ? WAS_WRITE : 0) |
                          (fault->access == PROT_EXEC ? WAS_FETCH : 0);
}

static bool enter_handler(struct engine *engine, struct space *space, const struct signal_frame *frame)
{
    struct stack_frame pushed = {.return_address = frame->restorer, .info = frame->info};
    struct user_context *context = &pushed.context;
    *context = (struct user_context){
        .flags = CONTEXT_FLAGS,
        .alternate_stack = frame->alternate_stack,
        .cpu_flags = engine_get(engine, REGISTER_FLAGS),
        .cs = USER_CS,
        .ss = USER_SS,
        .old_mask = frame->mask,
        .vectors = push_vectors(engine, space, frame->top),
        .mask = frame->mask,
    };
    for (size_t i = 0; i < COUNT_OF(SAVED_REGISTERS); i++)
        context->registers[i] = engine_get(engine, SAVED_REGISTERS[i]);
    describe_fault(context, &frame->fault);

    /* The handler starts as if called from a frame aligned to 16 bytes. */
    uint64_t stack = align_down(context->vectors - sizeof pushed, 16) - sizeof pushed.return_address;
    if (!context->vectors || !space_write(space, stack, &pushed, sizeof pushed))
        return false;

    engine_set(engine, RDI, frame->info.si_signo);
    engine_set(engine, RSI, stack + offsetof(struct stack_frame, info));
    engine_set(engine, RDX, stack + offsetof(struct stack_frame, context));
    engine_set(engine, RAX, 0);
    engine_set(engine, RSP, stack);
    engine_set(engine, REGISTER_PC, frame->handler);
    engine_set(engine, REGISTER_FLAGS, context->cpu_flags & ~FLAG_DIRECTION);
    return engine_load_vectors(engine, NULL);
}

static bool leave_handler(struct engine *engine, struct space *space, struct signal_frame *frame)
{
    struct user_context context;
    if (!space_read(space, engine_get(engine, RSP), &context, sizeof context) ||
        !pop_vectors(engine, space, context.vectors))
        return false;

    for (size_t i = 0; i < COUNT_OF(SAVED_REGISTERS); i++)
        engine_set(engine, SAVED_REGISTERS[i], context.registers[i]);
    engine_set(engine, REGISTER_FLAGS, FLAGS_ALWAYS_SET | (context.cpu_flags & FLAGS_RESTORED));
    frame->mask = context.mask;
    frame->alternate_stack = context.alternate_stack;
    return true;
}

static size_t lay_out_registers(uint64_t words[MAX_TRACED_REGISTERS], const uint64_t *r)
{
    const uint64_t all[] = {r[R15],
                            r[R14],
                            r[R13],
                            r[R12],
                            r[RBP],
                            r[RBX],
                            r[R11],
                            r[R10],
                            r[R9],
                            r[R8],
                            r[RAX],
                            r[RCX],
                            r[RDX],
                            r[RSI],
                            r[RDI],
                            r[RAX],
                            r[REGISTER_PC],
                            USER_CS,
                            r[REGISTER_FLAGS],
                            r[REGISTER_SP],
                            USER_SS,
                            r[REGISTER_THREAD_POINTER],
                            r[REGISTER_GS_BASE],
                            0,
                            0,
                            0,
                            0};
    memcpy(words, all, sizeof all);
    return COUNT_OF(all);
}

static void print_cpuinfo(FILE *out, const struct cpu_identity *cpu, const char *features, unsigned core)
{
    unsigned family = (cpu->signature >> 8 & 0xf) + (cpu->signature >> 20 & 0xff);
    unsigned model = (cpu->signature >> 4 & 0xf) | (cpu->signature >> 12 & 0xf0);
    fprintf(out, "processor\t: %u\nvendor_id\t: %s\ncpu family\t: %u\nmodel\t\t: %u\n", core, cpu->vendor,
            family, model);
    fprintf(out, "model name\t: %s\nstepping\t: %u\n", cpu->name, cpu->signature & 0xf);
    fprintf(out, "cpu MHz\t\t: %" PRIu64 ".000\n", cpu->frequency / 1000000);
    fprintf(out, "physical id\t: 0\nsiblings\t: %u\ncore id\t\t: %u\ncpu cores\t: %u\n", cpu->cores, core,
            cpu->cores);
    fprintf(out, "flags\t\t: %s\ncache_alignment\t: %u\n\n", features, cpu->line_size);
}

const struct abi x86_64_abi = {
    .isa = ISA_X86_64,
    .machine = "x86_64",

    .register_count = 16,
    .initial_flags = FLAGS_ALWAYS_SET,
    .number_register = RAX,
    .argument_registers = {RDI, RSI, RDX, R10, R8, R9},
    .result_register = RAX,
    .call_length = 2,
    .clobber_on_call = clobber_on_call,

    .open_flags = {.directory = 0200000, .no_follow = 0400000, .direct = 040000, .large_file = 0100000},
    .epoll_event_size = 12,
    .status_layout = {.size = 144, .links = 16, .mode = 24, .user = 28, .group = 32, .special_device = 40},

    .red_zone = 128,
    .least_signal_stack = 2048,
    .restorer_code = {0x48, 0xc7, 0xc0, 15, 0, 0, 0, 0x0f, 0x05}, /* mov rax, 15; syscall */
    .enter_handler = enter_handler,
    .leave_handler = leave_handler,
    .lay_out_registers = lay_out_registers,
    .print_cpuinfo = print_cpuinfo,
};
