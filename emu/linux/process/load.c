/* Putting a program into an empty address space, as Linux does, but the same way every time. */
#include <elf.h>
#include <sys/mman.h>

#include "linux/internal.h"
#include "linux/process/exec.h"

static int load_segment(struct process *process, const struct binary *binary,
                        const struct load_segment *segment, uint64_t bias)
{
    static const uint8_t zeros[GUEST_PAGE];
    uint64_t start = bias + segment->address, file_end = start + segment->file_size;
    struct mapping content = {
        .start = align_down(start, GUEST_PAGE),
        .end = align_up(file_end, GUEST_PAGE),
        .protection = segment->protection,
        .name = binary->name,
        .offset = align_down(segment->offset, GUEST_PAGE),
    };
    struct mapping blank = {
        .start = segment->file_size ? content.end : content.start,
        .end = align_up(start + segment->size, GUEST_PAGE),
        .protection = segment->protection,
    };
    if (content.start < LOWEST_ADDRESS || blank.end > process->memory->mappings_top)
        return -ENOMEM;

    int failure =
        segment->file_size ? memory_map_file(process, content, binary->descriptor, MAP_FOR_IMAGE) : 0;
    if (failure || segment->size == segment->file_size)
        return failure;
    guest_write(process, file_end, zeros, content.end - file_end);
    return blank.start < blank.end ? memory_map(process, blank, MAP_FOR_IMAGE) : 0;
}

/* Puts a movable binary at `base`, or where mmap would if that is 0. Gives what was added to its addresses.
 */
static int load_binary(struct process *process, const struct binary *binary, uint64_t base, uint64_t *bias)
{
    const struct executable *elf = &binary->elf;
    base = base ? align_down(base, elf->alignment)
                : memory_find_room(process, elf->high - elf->low, elf->alignment);
    *bias = elf->movable ? base - elf->low : 0;
    array_each(segment, &elf->segments) {
        int failure = load_segment(process, binary, segment, *bias);
        if (failure)
            return failure;
    }
    return 0;
}

/* A page of code for signal handlers to return to. Linux keeps that in the vDSO, which we leave out. */
static int load_restorer(struct process *process)
{
    struct mapping page = {
        .start = process->memory->mappings_top, .protection = PROT_WRITE, .name = "[sigpage]"};
    page.end = page.start + GUEST_PAGE;
    process->memory->restorer = page.start;
    int failure = memory_map(process, page, MAP_FOR_DATA);
    if (failure)
        return failure;
    guest_put(process, page.start, &process->kernel->abi->restorer_code);
    return memory_protect(process, page.start, page.end, PROT_READ | PROT_EXEC);
}

/* The top of the stack is laid out upward from fixed addresses, so that nothing moves with the length of
 * a path or of the environment. The stack pointer is at the table of argc, argv, envp and auxv; above that
 * are the strings. Only very large lists make either area grow. */
enum { AREA_STEP = 64 << 10, TABLE_SPARE = 1024 };

struct stack_builder {
    struct process *process;
    uint64_t table, strings; /* where the next word and the next string go */
};

static void add_word(struct stack_builder *builder, uint64_t word)
{
    guest_put(builder->process, builder->table, &word);
    builder->table += sizeof word;
}

static uint64_t add_bytes(struct stack_builder *builder, const void *bytes, size_t size)
{
    guest_write(builder->process, builder->strings, bytes, size);
    builder->strings += size;
    return builder->strings - size;
}

static struct range add_list(struct stack_builder *builder, const string_list *list)
{
    uint64_t start = builder->strings;
    array_each(string, list)
        add_word(builder, add_bytes(builder, *string, strlen(*string) + 1));
    add_word(builder, 0);
    return (struct range){start, builder->strings};
}

static size_t text_bytes(const string_list *list)
{
    size_t bytes = 0;
    array_each(string, list)
        bytes += strlen(*string) + 1;
    return bytes;
}

struct placement {
    uint64_t program_bias, loader_bias;
};

/* Returns the stack pointer. */
static uint64_t build_stack(struct process *process, const struct launch *launch, struct placement placement)
{
    struct memory *memory = process->memory;
    struct {
        uint8_t random[16];
        char platform[16], name[NAME_MAX + 1];
    } fixed = {0};
    kernel_fill_random(process->kernel, fixed.random, sizeof fixed.random);
    snprintf(fixed.platform, sizeof fixed.platform, "%s", process->kernel->abi->machine);
    snprintf(fixed.name, sizeof fixed.name, "%s", basename(launch->program.name));

    size_t string_bytes = sizeof fixed + text_bytes(&launch->arguments) + text_bytes(&launch->environment);
    size_t table_bytes =
        TABLE_SPARE + sizeof(uint64_t) * (launch->arguments.count + launch->environment.count);
    uint64_t strings = memory->stack_top - align_up(string_bytes + sizeof(uint64_t), AREA_STEP);
    uint64_t stack = strings - align_up(table_bytes, AREA_STEP) - memory->stack_gap;
    struct stack_builder builder = {process, stack, strings};
    add_bytes(&builder, &fixed, sizeof fixed);
    add_word(&builder, launch->arguments.count);
    memory->arguments = add_list(&builder, &launch->arguments);
    memory->environment = add_list(&builder, &launch->environment);

    const struct executable *elf = &launch->program.elf;
    const uint64_t auxiliary[][2] = {
        {AT_HWCAP, (uint32_t)engine_hwcap(process->kernel->engine)},
        {AT_PAGESZ, GUEST_PAGE},
        {AT_CLKTCK, TICKS_PER_SECOND},
        {AT_PHDR, placement.program_bias + elf->headers},
        {AT_PHENT, sizeof(Elf64_Phdr)},
        {AT_PHNUM, elf->header_count},
        {AT_BASE, placement.loader_bias},
        {AT_FLAGS, 0},
        {AT_ENTRY, placement.program_bias + elf->entry},
        {AT_UID, process->kernel->user},
        {AT_EUID, process->kernel->user},
        {AT_GID, process->kernel->group},
        {AT_EGID, process->kernel->group},
        {AT_SECURE, 0},
        {AT_RANDOM, strings + offsetof(typeof(fixed), random)},
        {AT_HWCAP2, engine_hwcap(process->kernel->engine) >> 32},
        {AT_EXECFN, strings + offsetof(typeof(fixed), name)},
        {AT_PLATFORM, strings + offsetof(typeof(fixed), platform)},
        {AT_NULL, 0},
    };
    guest_put(process, builder.table, &auxiliary);
    memory->auxiliary = (struct range){builder.table, builder.table + sizeof auxiliary};
    return stack;
}

static void reset_registers(struct process *process, uint64_t entry, uint64_t stack)
{
    struct thread *thread = current_thread(process);
    memset(thread->registers, 0, sizeof thread->registers);
    thread->registers[REGISTER_PC] = entry;
    thread->registers[REGISTER_SP] = stack;
    thread->registers[REGISTER_FLAGS] = process->kernel->abi->initial_flags;
    thread_load(thread);
    engine_load_vectors(process->kernel->engine, NULL);
}

int load_program(struct process *process, const struct launch *launch)
{
    struct memory *memory = process->memory;
    const struct executable *program = &launch->program.elf, *loader = &launch->loader.elf;
    struct placement placement = {0};
    int failure = load_binary(process, &launch->program, memory->image_base, &placement.program_bias);
    if (!failure && program->interpreter)
        failure = load_binary(process, &launch->loader, 0, &placement.loader_bias);
    if (failure || (failure = load_restorer(process)))
        return failure;

    memory->loader =
        (struct range){placement.loader_bias + loader->low, placement.loader_bias + loader->high};
    memory->break_start = memory->break_end = placement.program_bias + program->high + memory->break_gap;
    memory->stack_protection = PROT_READ | PROT_WRITE | (program->executable_stack ? PROT_EXEC : 0);
    memory_grow_stack(process);
    if (memory->stack_bottom == memory->stack_top)
        return -ENOMEM;

    uint64_t entry = program->interpreter ? placement.loader_bias + loader->entry
                                          : placement.program_bias + program->entry;
    reset_registers(process, entry, build_stack(process, launch, placement));
    return 0;
}
