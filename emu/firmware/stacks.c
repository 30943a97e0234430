/* Follows the stack pointers, to learn how deep each stack gets and which task is running. */
#include "firmware/machine.h"

enum { MAX_STACKS = 4096 };

static size_t add_stack(struct stacks *stacks, uint32_t top)
{
    *array_push(&stacks->all) = (struct stack_use){top, .lowest = top};
    return stacks->all.count - 1;
}

void stacks_open(struct machine *machine)
{
    struct stacks *stacks = &machine->stacks;
    stacks->of[0] = add_stack(stacks, machine->core.r[THUMB_SP]);
    stacks->of[1] = add_stack(stacks, 0);
    stacks_resume_task(machine, (struct task){0});
}

static size_t find_stack(struct machine *machine, uint32_t pointer)
{
    struct stacks *stacks = &machine->stacks;
    for (size_t i = 0; i < stacks->all.count; i++)
        if (pointer >= stacks->all.items[i].lowest && pointer <= stacks->all.items[i].top)
            return i;
    if (stacks->all.count == MAX_STACKS)
        machine_refuse(machine, "it has used %d stacks, which is the limit", MAX_STACKS);
    return add_stack(stacks, pointer);
}

void stacks_note(struct machine *machine, bool of_process, bool is_step)
{
    struct stacks *stacks = &machine->stacks;
    uint32_t pointer = *machine_stack_pointer(machine, of_process) &= ~3U;
    if (!is_step)
        stacks->of[of_process] = find_stack(machine, pointer);
    struct stack_use *stack = &stacks->all.items[stacks->of[of_process]];
    stack->top = MAX(stack->top, pointer);
    stack->lowest = MIN(stack->lowest, pointer);
    if (unlikely(!stack->first_user) && is_step)
        stack->first_user = machine->pc;
}

/* A task switch saves registers below the process stack's pointer, by way of a copy of it. */
void stacks_note_store(struct machine *machine, uint32_t address)
{
    enum { MOST_SAVED = 256 };
    struct stacks *stacks = &machine->stacks;
    if (machine->running->addressing & stacks->derived & ~THUMB_BIT(THUMB_SP) &&
        machine->system.other_sp - address <= MOST_SAVED) {
        struct stack_use *stack = &stacks->all.items[stacks->of[1]];
        stack->lowest = MIN(stack->lowest, address);
        stack->first_user = stack->first_user ?: machine->pc;
    }
}

void stacks_pause_task(struct machine *machine, struct task task)
{
    machine->stacks.tasks.items[machine->stacks.thread - 1] = task;
}

/* A task is known by the frame that it left. One that comes from a frame that no exception made is new. */
void stacks_resume_task(struct machine *machine, struct task task)
{
    struct stacks *stacks = &machine->stacks;
    if (stacks->thread && stacks->tasks.items[stacks->thread - 1].frame == task.frame)
        return;
    size_t index = 0;
    while (index < stacks->tasks.count && memcmp(&stacks->tasks.items[index], &task, sizeof task) != 0)
        index++;
    stacks->thread = index + 1;
    if (index == MAX_THREADS_APART)
        machine_refuse(machine, "it has started %d tasks, which is the limit", MAX_THREADS_APART);
    if (index == stacks->tasks.count) {
        *array_push(&stacks->tasks) = task;
        trace_emit(machine->config.trace, RECORD_THREAD_START,
                   (struct trace_event){.value = stacks->thread, .other = 1});
    }
    trace_emit(machine->config.trace, RECORD_THREAD, (struct trace_event){.value = stacks->thread});
    idle_note_progress(machine);
}
