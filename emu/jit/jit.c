#include "jit/jit.h"

#include "base/code_memory.h"
#include "jit/x86.h"

enum { MAX_OPERATIONS = 4096 };

struct jit {
    struct code_memory memory;
    struct routine routine;
    void (*enter)(void *state, const void *routine);
    const void *exit;
};

struct jit *jit_open(const void *state)
{
    if (!x86_host_runs_routines())
        return NULL;
    struct jit *jit = NEW(struct jit);
    uint8_t *code = code_memory_reserve(&jit->memory, 2 * MAX_OPERATION_BYTES, &(struct error){0});
    if (!code) {
        jit_close(jit);
        return NULL;
    }
    size_t exit = x86_generate_entry(code);
    const uint8_t *entry = code_memory_keep(&jit->memory, exit + x86_generate_exit(code + exit));
    jit->enter = (typeof(jit->enter))entry;
    jit->exit = entry + exit;
    jit->routine.state = (uintptr_t)state;
    return jit;
}

void jit_close(struct jit *jit)
{
    if (!jit)
        return;
    code_memory_release(&jit->memory);
    free(jit->routine.operations.items);
    free(jit);
}

void jit_begin(struct jit *jit)
{
    routine_begin(&jit->routine);
}

/* Counts the uses of each result that an effect depends on. */
static void count_uses(struct routine *routine)
{
    struct op *operations = routine->operations.items;
    for (size_t i = routine->operations.count; i-- > STATE + 1;)
        for (size_t j = 0; operation_is_needed(&operations[i]) && j < operation_operands(&operations[i]); j++)
            operations[operations[i].operands[j].operation].uses++;

    uint32_t effects = 0, calls = 0;
    array_each(operation, &routine->operations) {
        operation->effects_before = effects;
        operation->calls_before = calls;
        effects += operation->kind > OPERATION_LOAD;
        calls += operation->kind == OPERATION_CALL;
    }
}

/* Also picks the loads to leave to their users, whose addresses must then last until those. */
static void find_last_uses(struct routine *routine)
{
    struct op *operations = routine->operations.items;
    for (uint32_t i = routine->operations.count; i-- > STATE + 1;) {
        struct op *user = &operations[i], *load = &operations[user->b.operation];
        if (!operation_is_needed(user))
            continue;
        for (size_t j = 0; j < operation_operands(user); j++) {
            struct op *used = &operations[user->operands[j].operation];
            used->last_use = MAX(used->last_use, user->is_folded ? user->last_use : i);
        }
        load->is_folded = load->kind == OPERATION_LOAD && load->size == 8 && load->uses == 1 &&
                          load->effects_before == user->effects_before;
    }
}

const void *jit_finish(struct jit *jit)
{
    struct routine *routine = &jit->routine;
    size_t count = routine->operations.count;
    uint8_t *code = count > MAX_OPERATIONS
                        ? NULL
                        : code_memory_reserve(&jit->memory, count * MAX_OPERATION_BYTES, &(struct error){0});
    if (!code)
        return NULL;
    count_uses(routine);
    find_last_uses(routine);
    size_t size = x86_generate(routine, code, code_memory_next(&jit->memory));
    return size ? code_memory_keep(&jit->memory, size) : NULL;
}

void jit_run(const struct jit *jit, void *state, const void *routine)
{
    jit->enter(state, routine);
}

const void *jit_exit(const struct jit *jit)
{
    return jit->exit;
}
