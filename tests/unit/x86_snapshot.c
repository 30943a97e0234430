#include "x86_snapshot.h"

#include <signal.h>

#include "test.h"

size_t x86_vector_offset(unsigned vector, size_t at)
{
    enum { SSE = 1, AVX = 2, ZMM_UPPER = 6, ZMM_HIGH = 7 };
    if (vector >= 16)
        return xsave_extent(ZMM_HIGH).offset + (vector - 16) * ZMM_SIZE + at;
    if (at >= YMM_SIZE)
        return xsave_extent(ZMM_UPPER).offset + vector * YMM_SIZE + at - YMM_SIZE;
    return xsave_extent(at >= XMM_SIZE ? AVX : SSE).offset + vector * XMM_SIZE + at % XMM_SIZE;
}

bool x86_snapshot_run(struct x86_machine *machine, struct x86_snapshot *state)
{
    static const int signals[] = {
        [STOP_UNMAPPED] = SIGSEGV, [STOP_FORBIDDEN] = SIGSEGV, [STOP_PROTECTION] = SIGSEGV,
        [STOP_ILLEGAL] = SIGILL,   [STOP_DIVIDE] = SIGFPE,     [STOP_FLOAT] = SIGFPE,
        [STOP_UNSUPPORTED] = 0,
    };
    struct engine *engine = machine->engine;
    for (int i = 0; i < X86_GENERAL_COUNT; i++)
        engine_set(engine, i, state->general[i]);
    engine_set(engine, REGISTER_FLAGS, state->flags);
    engine_set(engine, REGISTER_PC, state->pc);
    assert_true(engine_load_vectors(engine, state->image));
    assert_true(space_write(machine->space, X86_DATA, state->data, X86_DATA_SIZE));

    struct stop stop = x86_machine_run(machine);
    state->signal = signals[stop.reason];
    for (int i = 0; i < X86_GENERAL_COUNT; i++)
        state->general[i] = engine_get(engine, i);
    state->flags = engine_get(engine, REGISTER_FLAGS);
    state->pc = engine_get(engine, REGISTER_PC);
    engine_save_vectors(engine, state->image);
    assert_true(space_read(machine->space, X86_DATA, state->data, X86_DATA_SIZE));

    bool near_data = stop.address - (X86_DATA - X86_GUARD) < 2 * X86_GUARD;
    return near_data || (stop.reason != STOP_UNMAPPED && stop.reason != STOP_FORBIDDEN);
}
