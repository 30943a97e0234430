/* The tables of costs: by instruction, scope, call path and call. */
#include "profile/writing/internal.h"

struct instruction_pass {
    struct writer *writer;
    struct inserter *row;
    /* The sums by scope, in a ledger for each module: a scope also has code in any whose stubs it calls. */
    struct ledger *ledgers;
};

static void add_instruction_cost(void *visitor, const struct instruction_info *info, uint32_t context,
                                 const struct counts *counts)
{
    struct instruction_pass *pass = visitor;
    put_number(pass->row, info->id);
    put_number(pass->row, context);
    put_counts(pass->row, counts);
    counts_add(&ledger_account(&pass->ledgers[info->module->id - 1], info->scope->id, context)->counts,
               counts);
    if (info->is_guessed)
        pass->writer->guessed_instructions += counts->of[EVENT_INSTRUCTIONS];
}

static void write_instructions_and_scopes(struct writer *writer)
{
    size_t module_count = writer->recorder->code.modules.count;
    struct instruction_pass pass = {
        .writer = writer,
        .row = database_inserter(writer->database, "instruction_cost"),
        .ledgers = allocate(module_count, sizeof(struct ledger)),
    };
    block_table_each_cost(&writer->recorder->table, add_instruction_cost, &pass);

    struct inserter *row = database_inserter(writer->database, "scope_cost");
    for (size_t i = 0; i < module_count; i++) {
        array_each(sum, &pass.ledgers[i].accounts) {
            put_number(row, (*sum)->owner);
            put_number(row, i + 1);
            put_number(row, (*sum)->context);
            put_counts(row, &(*sum)->counts);
        }
        ledger_clear(&pass.ledgers[i]);
    }
    free(pass.ledgers);
}

static bool is_unused(const struct account *account)
{
    return !account->calls && !account->counts.of[EVENT_INSTRUCTIONS];
}

static void write_paths(struct writer *writer)
{
    const struct paths *paths = &writer->recorder->stacks.paths;
    struct inserter *row = database_inserter(writer->database, "path");
    array_each(path, &paths->listed) {
        put_number(row, (*path)->id);
        put_nonzero(row, (*path)->parent ? (*path)->parent->id : 0);
        put_number(row, (*path)->function->id);
    }
    row = database_inserter(writer->database, "path_cost");
    array_each(account, &paths->accounts.all) {
        struct counts counts = {0};
        counts_add_small(&counts, &(*account)->counts, &paths->overflows);
        put_number(row, (*account)->path->id);
        put_number(row, (*account)->context);
        put_number(row, (*account)->calls);
        put_counts(row, &counts);
    }
}

static void write_ledger(struct writer *writer, const char *table, const struct ledger *ledger)
{
    struct inserter *row = database_inserter(writer->database, table);
    array_each(account, &ledger->accounts) {
        put_number(row, (*account)->owner);
        put_number(row, (*account)->context);
        put_counts(row, &(*account)->counts);
    }
}

static void write_inclusive(struct writer *writer)
{
    const struct inclusive *inclusive = &writer->recorder->inclusive;
    struct inserter *row = database_inserter(writer->database, "outermost");
    array_each(each, &inclusive->all) {
        const struct outermost *outermost = *each;
        put_number(row, outermost->id);
        put_number(row, outermost->function->id);
        put_nonzero(row, outermost->caller ? outermost->caller->id : 0);
        put_nonzero(row, outermost->relative ? outermost->relative->id : 0);
    }
    write_ledger(writer, "outermost_cost", &inclusive->of_outermost);
    write_ledger(writer, "module_inclusive_cost", &inclusive->of_modules);
}

static void write_calls(struct writer *writer)
{
    const struct stacks *stacks = &writer->recorder->stacks;
    struct inserter *row = database_inserter(writer->database, "call");
    array_each(account, &stacks->ledger.accounts) {
        if (is_unused(*account))
            continue;
        const struct call *call = stacks->calls.items[(*account)->owner - 1];
        put_nonzero(row, call->info ? call->info->id : 0);
        put_nonzero(row, call->info ? call->info->scope->outer_function->id : 0);
        put_number(row, call->callee->id);
        put_number(row, (*account)->context);
        put_number(row, (*account)->calls);
        put_counts(row, &(*account)->counts);
    }
}

void write_costs(struct writer *writer)
{
    write_instructions_and_scopes(writer);
    write_paths(writer);
    write_inclusive(writer);
    write_calls(writer);
}
