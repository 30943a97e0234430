/* The engine as a struct processor. */
#include "engine/internal.h"

static struct engine *engine_of(struct processor *processor)
{
    return CONTAINER_OF(processor, struct engine, processor);
}

static void add_watch(struct processor *processor, struct watch watch)
{
    translations_watch(engine_of(processor)->translations, watch);
}

static void watch_stack(struct processor *processor, struct stack_watch watch)
{
    struct engine *engine = engine_of(processor);
    engine->stack_watch = watch;
    engine->running.stack_limit = watch.passed ? watch.limit : UINT64_MAX;
}

static uint64_t get(struct processor *processor, enum abi_value value)
{
    struct engine *engine = engine_of(processor);
    const struct backend *backend = engine->backend;
    switch (value) {
    case ABI_PC:
        return engine_get(engine, REGISTER_PC);
    case ABI_STACK_POINTER:
        return engine_get(engine, REGISTER_SP);
    case ABI_FRAME_POINTER:
        return engine_get(engine, backend->frame_register);
    case ABI_RETURN_ADDRESS:
        return backend->return_address(engine->state);
    case ABI_RESULT:
        return engine_get(engine, backend->result_register);
    default:
        return engine_get(engine, backend->argument_registers[value - ABI_ARGUMENT]);
    }
}

static bool read_memory(struct processor *processor, uint64_t address, void *buffer, size_t size)
{
    return engine_read(engine_of(processor), address, buffer, size);
}

static uint64_t stack_end(struct processor *processor, uint64_t address)
{
    const struct mapping *mapping = space_at(engine_of(processor)->space, address);
    return mapping && mapping->is_stack ? mapping->end : 0;
}

void processor_connect(struct engine *engine)
{
    engine->processor =
        (struct processor){add_watch, watch_stack, get, read_memory, stack_end, engine->backend->tag_bits};
    watch_stack(&engine->processor, (struct stack_watch){0});
}

struct processor *engine_processor(struct engine *engine)
{
    return &engine->processor;
}
