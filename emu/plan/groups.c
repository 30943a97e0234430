#include "plan/groups.h"

/* A group is whole instructions. A special one is alone, as is every one on an in-order core. */
static void add_instruction(struct uop **group, struct uop *first, struct uop *end,
                            const struct core_parameters *core)
{
    unsigned slots = 0, flags = 0;
    for (const struct uop *uop = first; uop < end; uop++) {
        slots += uop->slots;
        flags |= uop->flags;
    }
    struct uop *head = *group;
    bool joins = head && !core->in_order && !((head->group_flags | flags) & UOP_SPECIAL) &&
                 head->group_slots + slots <= core->width &&
                 first->instruction < head->instruction + 2 * core->width;
    if (!joins)
        head = *group = first;
    for (enum fetch_path path = 0; path < PATH_COUNT; path++)
        head->delivered[path] =
            MAX(head->delivered[path] + head->group_slots, first->delivered[path]) - head->group_slots;
    head->group_slots += slots;
    head->group_flags |= flags;
    head->place |= UOP_BEGINS_GROUP;
    first->instruction_slots = slots;
    first->place |= UOP_BEGINS_INSTRUCTION;
    end[-1].place |= UOP_ENDS_INSTRUCTION;
}

/* A port that some uop of the block has no choice but to use is taken by the others only when no other will
 * do. */
static void prefer_ports(struct plan *plan)
{
    uint32_t sole = 0;
    for (const struct uop *uop = plan->uops; uop < plan->uops + plan->uop_count; uop++)
        sole |= powerof2(uop->ports) ? uop->ports : 0;
    for (struct uop *uop = plan->uops; uop < plan->uops + plan->uop_count; uop++) {
        uint32_t scarce = uop->ports & sole, plentiful = uop->ports & ~sole;
        bool comes_last_anyway = !scarce || (scarce & -scarce) > plentiful;
        uop->preferred = comes_last_anyway ? 0 : plentiful;
    }
}

static void read_registers(const struct uop *uop, bool is_dead[PLAN_REGISTER_COUNT])
{
    for (size_t i = 0; i < UOP_REGISTERS; i++)
        is_dead[uop->sources[i]] = false;
    for (const struct uop_access *access = uop->accesses; access < uop->accesses + MAX_ACCESSES; access++)
        is_dead[access->base] = is_dead[access->index] = false;
}

/* Most results in the flags are overwritten before anything reads them. */
static void drop_dead_results(struct plan *plan)
{
    bool is_dead[PLAN_REGISTER_COUNT] = {false};
    for (struct uop *uop = plan->uops + plan->uop_count; uop-- > plan->uops;) {
        for (uint8_t *destination = uop->destinations; destination < uop->destinations + UOP_REGISTERS;
             destination++) {
            bool was_dead = is_dead[*destination];
            is_dead[*destination] = true;
            *destination = was_dead ? SINK_REGISTER : *destination;
        }
        read_registers(uop, is_dead);
    }
}

void groups_form(struct plan *plan, const struct core_parameters *core)
{
    struct uop *group = NULL, *end = plan->uops + plan->uop_count;
    plan->is_plain = true;
    for (struct uop *first = plan->uops, *next = first; first < end; first = next) {
        while (next < end && next->instruction == first->instruction)
            next++;
        add_instruction(&group, first, next, core);
        plan->is_plain &= !(group->group_flags & UOP_SPECIAL);
    }
    plan->is_staged = true;
    for (const struct uop *uop = plan->uops; uop < end; uop++)
        plan->is_staged &= !(uop->flags & UOP_SPECIAL) || uop->flags & UOP_PIECES;
    prefer_ports(plan);
    drop_dead_results(plan);
}
