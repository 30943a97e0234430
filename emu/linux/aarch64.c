/* Linux's conventions on AArch64. */
#include <string.h>

#include "isa/aarch64/vector_image.h"
#include "linux/abi.h"

enum { GENERAL_COUNT = 31, CALL_NUMBER = 8, FRAME_POINTER = 29, LINK_REGISTER = 30 };

enum { NEON_MAGIC = 0x46508001, SCALABLE_MAGIC = 0x53564501, RECORD_ROOM = 4096 };

/* A list of records, which the zeros after them end. */
struct vector_records {
    uint32_t neon_magic, neon_size;
    struct neon_image neon;
    struct sve_header {
        uint32_t magic, size;
        uint16_t vector_bytes, unused[3];
    } sve;
    uint8_t scalable[RECORD_ROOM - 8 - sizeof(struct neon_image) - sizeof(struct sve_header)];
};

static void save_records(struct engine *engine, struct vector_records *records)
{
    struct vector_image image;
    size_t size = engine_vector_size(engine), scalable_size = size - sizeof image.neon;
    engine_save_vectors(engine, &image);
    *records = (struct vector_records){NEON_MAGIC, offsetof(struct vector_records, sve), .neon = image.neon};
    if (scalable_size)
        records->sve = (struct sve_header){SCALABLE_MAGIC, align_up(sizeof records->sve + scalable_size, 16),
                                           .vector_bytes = vector_image_length(size)};
    memcpy(records->scalable, image.scalable, scalable_size);
}

/* A handler may leave out SVE's record, or all of it but the header, which clears those registers. */
static bool load_records(struct engine *engine, const struct vector_records *records)
{
    struct vector_image image = {.neon = records->neon};
    size_t size = engine_vector_size(engine), scalable_size = size - sizeof image.neon;
    if (records->sve.magic == SCALABLE_MAGIC && records->sve.size > sizeof records->sve) {
        if (records->sve.vector_bytes != vector_image_length(size))
            return false;
        memcpy(image.scalable, records->scalable, scalable_size);
    }
    return records->neon_magic == NEON_MAGIC && engine_load_vectors(engine, &image);
}

struct stack_frame {
    siginfo_t info;
    struct user_context {
        uint64_t flags, link;
        struct signal_stack alternate_stack;
        uint64_t mask, unused[16];
        uint64_t fault_address, registers[GENERAL_COUNT], stack, pc, cpu_flags, padding;
        struct vector_records vectors;
    } context;
    uint64_t frame_record[2]; /* so that frame pointers lead through a handler */
};

static bool enter_handler(struct engine *engine, struct space *space, const struct signal_frame *frame)
{
    struct stack_frame pushed = {
        .info = frame->info,
        .context = {.alternate_stack = frame->alternate_stack,
                    .mask = frame->mask,
                    .fault_address = frame->fault.address,
                    .stack = engine_get(engine, REGISTER_SP),
                    .pc = engine_get(engine, REGISTER_PC),
                    .cpu_flags = engine_get(engine, REGISTER_FLAGS)},
        .frame_record = {engine_get(engine, FRAME_POINTER), engine_get(engine, LINK_REGISTER)},
    };
    for (int i = 0; i < GENERAL_COUNT; i++)
        pushed.context.registers[i] = engine_get(engine, i);
    save_records(engine, &pushed.context.vectors);

    uint64_t stack = align_down(frame->top - sizeof pushed, 16);
    if (!space_write(space, stack, &pushed, sizeof pushed))
        return false;
    engine_set(engine, 0, frame->info.si_signo);
    engine_set(engine, 1, stack + offsetof(struct stack_frame, info));
    engine_set(engine, 2, stack + offsetof(struct stack_frame, context));
    engine_set(engine, FRAME_POINTER, stack + offsetof(struct stack_frame, frame_record));
    engine_set(engine, LINK_REGISTER, frame->restorer);
    engine_set(engine, REGISTER_SP, stack);
    engine_set(engine, REGISTER_PC, frame->handler);
    return true;
}

static bool leave_handler(struct engine *engine, struct space *space, struct signal_frame *frame)
{
    struct user_context context;
    uint64_t address = engine_get(engine, REGISTER_SP) + offsetof(struct stack_frame, context);
    if (!space_read(space, address, &context, sizeof context) || !load_records(engine, &context.vectors))
        return false;

    for (int i = 0; i < GENERAL_COUNT; i++)
        engine_set(engine, i, context.registers[i]);
    engine_set(engine, REGISTER_SP, context.stack);
    engine_set(engine, REGISTER_PC, context.pc);
    engine_set(engine, REGISTER_FLAGS, context.cpu_flags);
    frame->mask = context.mask;
    frame->alternate_stack = context.alternate_stack;
    return true;
}

static size_t lay_out_registers(uint64_t words[MAX_TRACED_REGISTERS], const uint64_t *registers)
{
    const uint64_t others[] = {registers[REGISTER_SP], registers[REGISTER_PC], registers[REGISTER_FLAGS]};
    memcpy(mempcpy(words, registers, GENERAL_COUNT * sizeof *words), others, sizeof others);
    return GENERAL_COUNT + COUNT_OF(others);
}

static void print_cpuinfo(FILE *out, const struct cpu_identity *cpu, const char *features, unsigned core)
{
    uint32_t midr = cpu->signature;
    fprintf(out, "processor\t: %u\nFeatures\t: %s\n", core, features);
    fprintf(out, "CPU implementer\t: 0x%02x\nCPU architecture: 8\n", midr >> 24);
    fprintf(out, "CPU variant\t: 0x%x\nCPU part\t: 0x%03x\n", midr >> 20 & 0xf, midr >> 4 & 0xfff);
    fprintf(out, "CPU revision\t: %u\n\n", midr & 0xf);
}

const struct abi aarch64_abi = {
    .isa = ISA_AARCH64,
    .machine = "aarch64",
    .default_sysroot = "/usr/aarch64-linux-gnu",
    .library_package = "libc6-dev-arm64-cross",

    .register_count = GENERAL_COUNT,
    .number_register = CALL_NUMBER,
    .argument_registers = {0, 1, 2, 3, 4, 5},
    .result_register = 0,
    .call_length = 4,

    .tag_bits = UINT64_C(0xff) << 56,
    .clone_takes_tls_first = true,
    .open_flags = {.directory = 040000, .no_follow = 0100000, .direct = 0200000, .large_file = 0400000},
    .epoll_event_size = 16,
    .status_layout = {.size = 128, .mode = 16, .links = 20, .user = 24, .group = 28, .special_device = 32},

    .least_signal_stack = 5120,
    /* mov x8, 139; svc 0. Unwinders know a signal frame by exactly these. */
    .restorer_code = {0x68, 0x11, 0x80, 0xd2, 0x01, 0x00, 0x00, 0xd4},
    .enter_handler = enter_handler,
    .leave_handler = leave_handler,
    .lay_out_registers = lay_out_registers,
    .print_cpuinfo = print_cpuinfo,
};
