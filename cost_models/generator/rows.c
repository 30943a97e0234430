/* From what LLVM says of a whole instruction to the cost of its computing part. */
#include "base/text.h"
#include "generator.h"

static int compare_form_to_row(const void *form, const void *row)
{
    return strcmp(form, form_of(row));
}

const struct row *table_find(const struct table *table, const char *form)
{
    const struct row *row =
        bsearch(form, table->rows.items, table->rows.count, sizeof *row, compare_form_to_row);
    return row && row->known ? row : NULL;
}

static unsigned count_accesses(const struct instruction *instruction, bool writes)
{
    unsigned count = 0;
    for (unsigned i = 0; i < instruction->access_count; i++) {
        enum access_kind kind = instruction->accesses[i].kind;
        count += (kind == ACCESS_WRITE || kind == ACCESS_WRITE_STREAMING) == writes;
    }
    return count;
}

/* The x86 form that has a register where this one has memory, such as "add r64,r64". */
static const struct row *register_twin(const struct table *table, const char *form)
{
    static const char *const registers[] = {"xmm", "ymm", "zmm", "mm", "st"};
    if (text_starts_with(form, "lock "))
        form += strlen("lock ");
    const char *memory = strstr(form, ",m") ? strstr(form, ",m") : strstr(form, " m");
    if (!memory)
        return NULL;
    int before = (int)(memory + 1 - form);
    const char *after = memory + 2 + strspn(memory + 2, "0123456789");

    char shadow[128];
    snprintf(shadow, sizeof shadow, "%.*sr%s", before, form, memory + 2);
    const struct row *found = table_find(table, shadow);
    for (size_t i = 0; !found && i < COUNT_OF(registers); i++) {
        snprintf(shadow, sizeof shadow, "%.*s%s%s", before, form, registers[i], after);
        found = table_find(table, shadow);
    }
    return found;
}

/* LLVM's latency includes any load, and on some cores a store and the load that reads it back. */
static unsigned computing_latency(const struct table *table, const struct row *row)
{
    const struct instruction *instruction = &row->instruction;
    if (!instruction->access_count)
        return row->llvm_latency;
    if (!row->cost.use_count)
        return 0;
    int latency = (int)row->llvm_latency;
    if (count_accesses(instruction, false)) {
        bool vector = instruction->traits & TRAIT_VECTOR;
        latency -= (int)table->source->load_latency[vector ? 1 + (instruction->accesses[0].size > 16) : 0];
    }
    return MAX(latency, 1);
}

static unsigned fused_micro_ops(const struct table *table, const struct row *row)
{
    const struct instruction *instruction = &row->instruction;
    if (!table->source->counts_unfused || !instruction->access_count)
        return MAX(row->llvm_micro_ops, 1);
    unsigned computing = 0;
    for (unsigned i = 0; i < row->cost.use_count; i++)
        if (!(row->cost.uses[i].ports & table->dividers))
            computing += row->cost.uses[i].cycles;
    return MAX(computing, count_accesses(instruction, false)) + count_accesses(instruction, true);
}

/* The core forms and steps addresses by itself, where LLVM may spend a micro-op on any integer port. */
static void drop_address_work(const struct table *table, struct row *row)
{
    const struct instruction *instruction = &row->instruction;
    struct cost *cost = &row->cost;
    bool moves_vectors = instruction->operation == OP_MOVE && instruction->traits & TRAIT_VECTOR;
    if (!instruction->stepped && !(moves_vectors && instruction->access_count))
        return;
    for (struct port_use *use = cost->uses; use < cost->uses + cost->use_count; use++)
        if (use->ports == table->groups.items[0] && --use->cycles == 0)
            *use = cost->uses[--cost->use_count];
}

/* LLVM gives no port to what some renamers do by themselves, but that is the core's decision. */
static void add_missing_port(const struct table *table, struct row *row)
{
    const struct instruction *instruction = &row->instruction;
    if (row->cost.use_count || instruction->access_count || instruction->traits & TRAIT_VECTOR ||
        (instruction->operation != OP_ALU && instruction->operation != OP_MOVE))
        return;
    row->cost.uses[row->cost.use_count++] = (struct port_use){table->groups.items[0], 1};
    row->cost.latency = row->cost.latency ? row->cost.latency : 1;
}

static void work_out_cost(const struct table *table, struct row *row)
{
    if (!uses_from_pressure(table->groups.items, table->groups.count, row->pressure, &row->cost)) {
        complain("%s: the groups in sources.c cannot make up '%s'", table->source->name, form_of(row));
        row->known = false;
    }
    drop_address_work(table, row);
    row->cost.latency = computing_latency(table, row);
    row->cost.micro_ops = fused_micro_ops(table, row);
    add_missing_port(table, row);
    if (row->instruction.operation == OP_NOP)
        row->cost = (struct cost){.micro_ops = row->cost.micro_ops};
}

static bool same_pressure(const struct row *a, const struct row *b)
{
    for (unsigned port = 0; port < MAX_PORTS; port++)
        if (a->pressure[port] != b->pressure[port])
            return false;
    return true;
}

/* LLVM's register forms are better kept than its memory forms, and compute the same. The exceptions
 * are those in which the load does part of the work, as it does in a broadcast. */
static void follow_twin(const struct table *table, struct row *row)
{
    const struct row *shadow = row->instruction.access_count ? register_twin(table, form_of(row)) : NULL;
    if (!shadow)
        return;
    enum operation operation = row->instruction.operation;
    bool load_helps = operation == OP_MOVE || operation == OP_VECTOR_SHUFFLE || operation == OP_CONVERT;
    if (load_helps && !(same_pressure(row, shadow) && row->cost.use_count)) {
        row->cost.latency = MIN(row->cost.latency, shadow->cost.latency);
        return;
    }
    uint16_t micro_ops = row->cost.micro_ops;
    row->cost = shadow->cost;
    row->cost.micro_ops = micro_ops;
}

void table_work_out_costs(struct table *table)
{
    array_each(row, &table->rows)
        if (row->known)
            work_out_cost(table, row);
    array_each(row, &table->rows)
        if (row->known && table->source->isa == ISA_X86_64)
            follow_twin(table, row);
}
