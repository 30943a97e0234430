#include "profile/reading/load.h"

#include "base/file.h"
#include "base/text.h"
#include "profile/format.h"
#include "profile/reading/cursor.h"
#include "profile/reading/naming.h"

/* Makes `array` as long as `table`, so that its items never move, and opens a cursor on the rows. */
#define open_table(profile, array, table, columns)                                      \
    (array_extend(array, cursor_single_number(profile, "SELECT count(*) FROM " table)), \
     cursor_open(profile, "SELECT id, %s FROM " table " ORDER BY id", columns))

/* The columns that later formats added, or what stands for them in the first. */
static const char *newer(const struct profile *profile, const char *columns, const char *stand_ins)
{
    return profile->format > 1 ? columns : stand_ins;
}

static bool load_events(struct profile *profile, struct error *error)
{
    struct cursor row = cursor_open(profile, "SELECT name FROM event");
    for (enum event event; cursor_next(&row);)
        if (event_from_name(cursor_text(&row), &event))
            profile->events |= EVENT_BIT(event);
    cursor_expect(&row, profile->events & EVENT_BIT(EVENT_INSTRUCTIONS), "it counts no instructions");

    char *columns = text_copy("");
    events_each(event, profile->events)
        text_append(&columns, "%s%s", *columns ? ", " : "", event_name(event));
    profile->store->count_columns = columns;
    return cursor_close(&row, error);
}

static bool load_run(struct profile *profile, struct error *error)
{
    struct cursor row = cursor_open(
        profile,
        "SELECT version, rules, cold, command, isa, cpu, accuracy, model_digest, model, width, "
        "frequency, complete, ending, exit_status, guessed_instructions, %s FROM run",
        newer(profile,
              "measured, max_visits, ifnull(warm_up, -1), skipped_instructions, elapsed_cycles NOT NULL, "
              "ifnull(elapsed_cycles, 0), spin_slots",
              "NULL, 0, 0, 0, 0, 0, 0"));
    cursor_expect(&row, cursor_next(&row), "it describes no run");
    profile->version = cursor_text(&row);
    profile->rules = cursor_number(&row);
    profile->cold = cursor_number(&row);
    profile->command = cursor_text(&row);
    profile->isa = cursor_text(&row);
    profile->cpu = cursor_text(&row);
    profile->accuracy = cursor_text(&row);
    profile->model_digest = cursor_text(&row);
    profile->model = cursor_text(&row);
    profile->width = cursor_number(&row);
    profile->frequency = cursor_number(&row);
    profile->complete = cursor_number(&row);
    profile->ending = cursor_text(&row);
    profile->exit_status = cursor_number(&row);
    profile->guessed_instructions = cursor_number(&row);
    profile->coverage.measured = cursor_optional_text(&row);
    profile->coverage.visits = cursor_number(&row);
    profile->coverage.warm_up = cursor_number(&row);
    profile->coverage.skipped = cursor_number(&row);
    profile->has_elapsed = cursor_number(&row);
    profile->elapsed = cursor_number(&row);
    profile->spin_slots = cursor_number(&row);
    cursor_expect(&row, profile->width, "its core has no width");
    return cursor_close(&row, error);
}

static bool load_warnings(struct profile *profile, struct error *error)
{
    struct cursor row = cursor_open(profile, "SELECT %s, text FROM note ORDER BY id",
                                    newer(profile, "name, region, function", "'note', NULL, NULL"));
    while (cursor_next(&row)) {
        enum warning_kind kind;
        warning_from_name(cursor_text(&row), &kind);
        const char *region = cursor_optional_text(&row);
        const struct profile_function *function = cursor_optional_link(&row, &profile->functions);
        warnings_add(&profile->warnings, kind, region, "%s", cursor_text(&row))->function =
            function ? function->id + 1 : 0;
    }
    double guessed =
        100 * (double)profile->guessed_instructions / (double)MAX(profile->total.of[EVENT_INSTRUCTIONS], 1);
    if (profile->events & TIME_EVENTS && guessed >= NOTABLE_PERCENT_GUESSED)
        warnings_add(&profile->warnings, WARNING_DEFAULT_COSTS, NULL,
                     "%.1f%% of the instructions had no entry in the model, and got a default cost.",
                     guessed);
    return cursor_close(&row, error);
}

static bool load_modules(struct profile *profile, struct error *error)
{
    char *columns = text_format("name, path, base, build_id, is_program, has_symbols, has_debug_info, %s",
                                newer(profile, "host_path", "NULL"));
    struct cursor row = open_table(profile, &profile->modules, "module", columns);
    array_each(module, &profile->modules) {
        module->id = cursor_next_id(&row);
        module->name = cursor_text(&row);
        module->path = cursor_optional_text(&row);
        module->base = cursor_number(&row);
        module->build_id = cursor_optional_text(&row);
        module->is_program = cursor_number(&row);
        module->has_symbols = cursor_number(&row);
        module->has_debug_info = cursor_number(&row);
        module->host_path = cursor_optional_text(&row);
    }
    free(columns);
    return cursor_close(&row, error);
}

/* Counts the files whose paths end in each way, then names each by an end that is its alone. */
static void name_files(struct profile *profile)
{
    struct names ends = {0};
    ARRAY(unsigned) uses = {0};
    array_each(file, &profile->files)
        for (const char *end = file->path; end; end = strchr(end, '/')) {
            end += *end == '/';
            uint32_t number = names_intern(&ends, end)->number;
            array_extend(&uses, number + 1);
            uses.items[number]++;
        }
    array_each(file, &profile->files) {
        file->name = file->path;
        for (const char *slash = strchr(file->path, '/'); slash; slash = strchr(slash + 1, '/')) {
            const struct name *end = names_find(&ends, slash + 1);
            if (end && uses.items[end->number] == 1)
                file->name = slash + 1;
        }
    }
    free(uses.items);
    names_clear(&ends);
}

static bool load_files(struct profile *profile, struct error *error)
{
    struct cursor row = open_table(profile, &profile->files, "file", "path, digest, is_newer");
    array_each(file, &profile->files) {
        file->id = cursor_next_id(&row);
        file->path = cursor_text(&row);
        file->digest = cursor_optional_text(&row);
        file->is_newer = cursor_number(&row);
        file->is_library = path_is_library(file->path);
    }
    name_files(profile);
    return cursor_close(&row, error);
}

/* Functions with one name, module and file are one function, and one that is out of line leads. */
static void find_primaries(struct profile *profile)
{
    struct names identities = {0};
    ARRAY(const struct profile_function *) primaries = {0};
    for (int inlined = 0; inlined <= 1; inlined++)
        array_each(function, &profile->functions) {
            if (function->inlined != inlined)
                continue;
            char *identity = text_format("%p %p %s", (const void *)function->module,
                                         (const void *)function->line.file, function->name);
            uint32_t number = names_intern(&identities, identity)->number;
            if (number == primaries.count)
                *array_push(&primaries) = function;
            function->primary = primaries.items[number];
            free(identity);
        }
    free(primaries.items);
    names_clear(&identities);
}

static bool load_functions(struct profile *profile, struct error *error)
{
    struct cursor row = open_table(profile, &profile->functions, "function",
                                   "module, name, symbol, inlined, address, file, line");
    array_each(function, &profile->functions) {
        function->id = cursor_next_id(&row);
        function->module = cursor_optional_link(&row, &profile->modules);
        function->name = cursor_text(&row);
        function->symbol = cursor_optional_text(&row);
        function->inlined = cursor_number(&row);
        function->address = cursor_number(&row);
        function->line = cursor_line(&row);
        if (!function->module)
            profile->other_paths = function;
    }
    find_primaries(profile);
    return cursor_close(&row, error);
}

static bool load_scopes(struct profile *profile, struct error *error)
{
    struct cursor row =
        open_table(profile, &profile->scopes, "scope", "function, host, parent, call_file, call_line");
    array_each(scope, &profile->scopes) {
        scope->id = cursor_next_id(&row);
        scope->function = cursor_link(&row, &profile->functions);
        scope->outer_function = cursor_link(&row, &profile->functions);
        scope->parent = cursor_optional_link(&row, &profile->scopes);
        scope->call_line = cursor_line(&row);
        cursor_expect(&row, !scope->parent || scope->parent < scope, "inlined code contains itself");
    }
    return cursor_close(&row, error);
}

static bool load_regions(struct profile *profile, struct error *error)
{
    struct cursor row =
        open_table(profile, &profile->regions, "region",
                   newer(profile,
                         "name, file, line, visits, skipped, iterations NOT NULL, ifnull(iterations, 0), "
                         "elapsed_cycles, least_elapsed, most_elapsed, sum_elapsed",
                         "name, file, line, visits, 0, 0, 0, 0, 0, 0, 0"));
    array_each(region, &profile->regions) {
        region->id = cursor_next_id(&row);
        region->name = cursor_text(&row);
        region->line = cursor_line(&row);
        region->visits = cursor_number(&row);
        region->skipped = cursor_number(&row);
        region->is_benchmark = cursor_number(&row);
        region->iterations = cursor_number(&row);
        region->elapsed = cursor_number(&row);
        region->least.of[EVENT_ELAPSED_CYCLES] = cursor_number(&row);
        region->most.of[EVENT_ELAPSED_CYCLES] = cursor_number(&row);
        region->sum_elapsed = cursor_number(&row);
    }
    return cursor_close(&row, error);
}

static bool load_region_extremes(struct profile *profile, struct error *error)
{
    struct cursor row = cursor_open(profile, "SELECT region, extreme = 'most', %s FROM region_extreme",
                                    profile->store->count_columns);
    while (cursor_next(&row)) {
        struct profile_region *region = cursor_link(&row, &profile->regions);
        if (region)
            cursor_tally(&row, cursor_number(&row) ? &region->most : &region->least);
    }
    return cursor_close(&row, error);
}

static bool load_processes(struct profile *profile, struct error *error)
{
    if (profile->format == 1) {
        *array_push(&profile->processes) = (struct profile_process){.command = profile->command};
        return true;
    }
    struct cursor row = open_table(profile, &profile->processes, "process", "parent, command");
    array_each(process, &profile->processes) {
        process->id = cursor_next_id(&row);
        process->parent = cursor_optional_link(&row, &profile->processes);
        process->command = cursor_text(&row);
    }
    return cursor_close(&row, error);
}

static bool load_cores(struct profile *profile, struct error *error)
{
    if (!(profile->events & EVENT_BIT(EVENT_COHERENCE_MISSES)))
        return true;
    struct cursor row = cursor_open(profile, "SELECT slots, instructions FROM core ORDER BY id");
    while (cursor_next(&row)) {
        struct profile_core *core = array_push(&profile->cores);
        core->slots = cursor_number(&row);
        core->instructions = cursor_number(&row);
    }
    return cursor_close(&row, error);
}

static bool load_stacks(struct profile *profile, struct error *error)
{
    if (profile->format == 1)
        return true;
    struct cursor row = cursor_open(profile, "SELECT name, top, bytes FROM stack ORDER BY id");
    while (cursor_next(&row)) {
        struct stack_depth *stack = array_push(&profile->stacks);
        stack->name = cursor_text(&row);
        stack->top = cursor_number(&row);
        stack->bytes = cursor_number(&row);
    }
    return cursor_close(&row, error);
}

static bool load_contexts(struct profile *profile, struct error *error)
{
    char *columns =
        text_format("thread, %s, %s", newer(profile, "process", "1"), profile->store->count_columns);
    struct cursor row = open_table(profile, &profile->contexts, "context", columns);
    array_each(context, &profile->contexts) {
        context->id = cursor_next_id(&row);
        context->thread = cursor_number(&row);
        context->process = cursor_optional_link(&row, &profile->processes);
        cursor_expect(&row, context->process || context->thread == POOLED_THREAD, "a thread has no process");
        cursor_tally(&row, &context->tally);
        tally_add(&profile->total, &context->tally);
    }
    free(columns);
    return cursor_close(&row, error);
}

static bool load_open_regions(struct profile *profile, struct error *error)
{
    struct cursor row =
        cursor_open(profile, "SELECT context, 0, region FROM context_region %s",
                    newer(profile, "UNION ALL SELECT context, 1, region FROM context_meanwhile", ""));
    while (cursor_next(&row)) {
        struct profile_context *context = cursor_link(&row, &profile->contexts);
        if (!context)
            continue;
        typeof(context->regions) *list = cursor_number(&row) ? &context->elsewhere : &context->regions;
        *array_push(list) = cursor_link(&row, &profile->regions);
    }
    return cursor_close(&row, error);
}

static bool load_meanwhile(struct profile *profile, struct error *error)
{
    struct cursor row =
        profile->format > 1
            ? cursor_open(profile, "SELECT function, region, %s FROM meanwhile",
                          profile->store->count_columns)
            : cursor_open(profile, "SELECT id, NULL, meanwhile FROM function WHERE meanwhile "
                                   "UNION ALL SELECT NULL, id, meanwhile FROM region WHERE meanwhile");
    while (cursor_next(&row)) {
        struct profile_function *function = cursor_optional_link(&row, &profile->functions);
        struct profile_region *region = cursor_optional_link(&row, &profile->regions);
        struct tally **tally = function ? &function->meanwhile : region ? &region->meanwhile : NULL;
        if (!tally || *tally)
            continue;
        *tally = NEW(struct tally);
        if (profile->format > 1)
            cursor_tally(&row, *tally);
        else
            (*tally)->of[EVENT_INSTRUCTIONS] = cursor_number(&row);
    }
    return cursor_close(&row, error);
}

bool load_outline(struct profile *profile, struct error *error)
{
    /* Each links only to those before it. */
    static bool (*const steps[])(struct profile *, struct error *) = {
        load_events,       load_run,       load_modules,         load_files,     load_functions,
        load_scopes,       load_regions,   load_region_extremes, load_processes, load_contexts,
        load_open_regions, load_meanwhile, load_warnings,        load_cores,     load_stacks,
    };
    for (size_t i = 0; i < COUNT_OF(steps); i++)
        if (!steps[i](profile, error))
            return false;
    return true;
}

static enum profile_flow flow_from_name(const char *name)
{
    static const char *const names[] = {
        [PROFILE_FLOW_BRANCH] = "branch",
        [PROFILE_FLOW_JUMP] = "jump",
        [PROFILE_FLOW_INDIRECT_JUMP] = "indirect jump",
        [PROFILE_FLOW_CALL] = "call",
        [PROFILE_FLOW_INDIRECT_CALL] = "indirect call",
        [PROFILE_FLOW_RETURN] = "return",
    };
    for (enum profile_flow flow = PROFILE_FLOW_BRANCH; name && flow < COUNT_OF(names); flow++)
        if (text_equal(name, names[flow]))
            return flow;
    return PROFILE_FLOW_ONWARD;
}

bool load_instructions(struct profile *profile, struct error *error)
{
    if (profile->instructions.count)
        return true;
    struct cursor row = open_table(profile, &profile->instructions, "instruction",
                                   "module, address, scope, file, line, length(bytes), text, flow, target, "
                                   "is_stub, is_guessed");
    array_each(instruction, &profile->instructions) {
        instruction->id = cursor_next_id(&row);
        instruction->module = cursor_link(&row, &profile->modules);
        instruction->address = cursor_number(&row);
        instruction->scope = cursor_link(&row, &profile->scopes);
        instruction->line = cursor_line(&row);
        instruction->size = cursor_number(&row);
        instruction->text = cursor_text(&row);
        instruction->flow = flow_from_name(cursor_optional_text(&row));
        instruction->target = cursor_number(&row);
        instruction->is_plt = cursor_number(&row);
        instruction->is_guessed = cursor_number(&row);
    }
    if (!cursor_close(&row, error)) {
        profile->instructions.count = 0;
        return false;
    }
    if (profile->has_own_lines)
        naming_place_instructions(profile);
    return true;
}

bool load_paths(struct profile *profile, struct error *error)
{
    if (profile->paths.count)
        return true;
    struct cursor row = open_table(profile, &profile->paths, "path", "parent, function");
    array_each(path, &profile->paths) {
        path->id = cursor_next_id(&row);
        path->parent = cursor_optional_link(&row, &profile->paths);
        path->function = cursor_link(&row, &profile->functions);
        cursor_expect(&row, !path->parent || path->parent < path, "a call path leads to itself");
    }
    if (cursor_close(&row, error))
        return true;
    profile->paths.count = 0;
    return false;
}

bool load_outermost(struct profile *profile, struct error *error)
{
    if (profile->outermost.count)
        return true;
    struct cursor row = open_table(profile, &profile->outermost, "outermost", "function, caller, relative");
    array_each(outermost, &profile->outermost) {
        outermost->id = cursor_next_id(&row);
        outermost->function = cursor_link(&row, &profile->functions);
        outermost->caller = cursor_optional_link(&row, &profile->functions);
        outermost->relative = cursor_optional_link(&row, &profile->outermost);
        cursor_expect(&row, !outermost->relative || outermost->relative < outermost,
                      "a frame is outside itself");
    }
    if (cursor_close(&row, error))
        return true;
    profile->outermost.count = 0;
    return false;
}

size_t load_instruction_bytes(struct profile *profile, const struct profile_instruction *instruction,
                              uint8_t *bytes, size_t room)
{
    struct error ignored;
    struct cursor cursor =
        cursor_open(profile, "SELECT bytes FROM instruction WHERE id = %llu", instruction->id + 1ULL);
    size_t size = cursor_next(&cursor) ? cursor_bytes(&cursor, bytes, room) : 0;
    cursor_close(&cursor, &ignored);
    return size;
}
