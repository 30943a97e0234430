#include "cli/run_options.h"

#include "base/error.h"
#include "base/text.h"
#include "cli/option_values.h"

enum {
    OPTION_CPU = 0x200,
    OPTION_SET,
    OPTION_ISA,
    OPTION_CORES,
    OPTION_ENV,
    OPTION_ARGV0,
    OPTION_SYSROOT,
    OPTION_SEED,
    OPTION_LAYOUT,
    OPTION_CLOCK_SCALE,
    OPTION_REAL_PATHS,
    OPTION_REAL_FILES,
    OPTION_AS_VALGRIND,
    OPTION_BETWEEN,
    OPTION_MEASURE,
    OPTION_VISITS,
    OPTION_WARM_UP,
    OPTION_UNTIMED,
    OPTION_COLD,
    OPTION_EXPLAIN,
    OPTION_MAX_INSTRUCTIONS,
    OPTION_TRACE_SYSCALLS,
    OPTION_STEPWISE,
    OPTION_INTERPRET,
    OPTION_ONE_CHUNK,
    OPTION_HOST_ISA,
    OPTION_HOST_THREADS,
    OPTION_TIME_STAGES,
};

static const struct argp_option option_table[] = {
    {0, 0, 0, 0, "The CPU:", 1},
    {"cpu", OPTION_CPU, "NAME|FILE", 0,
     "The model (default zen5; neoverse-n1 for AArch64; firmware's own core)", 0},
    {"set", OPTION_SET, "KEY=VALUE", 0, "Override one of its values, as in l2.size=256K", 0},
    {"isa", OPTION_ISA, "LEVEL", 0, "The features to advertise (default x86-64-v3 or armv8.2-a)", 0},
    {"cores", OPTION_CORES, "N", 0, "Give threads this many cores, up to 64 (default 1)", 0},

    {0, 0, 0, 0, "What the program sees:", 2},
    {"env", OPTION_ENV, "NAME[=VALUE]", 0, "Set a variable, or pass yours on; it gets no others", 0},
    {"argv0", OPTION_ARGV0, "NAME", 0, "Its argv[0] (default: its base name)", 0},
    {"sysroot", OPTION_SYSROOT, "DIR", 0, "Where its libraries come from", 0},
    {"seed", OPTION_SEED, "N", 0, "The seed of its random numbers, and of how cores interleave", 0},
    {"layout", OPTION_LAYOUT, "N", 0, "The seed of where stack, heap and libraries go", 0},
    {"clock-scale", OPTION_CLOCK_SCALE, "N", 0, "Run its clocks N times as fast; the model does not change",
     0},
    {"real-paths", OPTION_REAL_PATHS, 0, 0, "Show it where it really is; counts then vary with that", 0},
    {"real-files", OPTION_REAL_FILES, 0, 0, "Likewise its user, and the inodes, owners and times of files",
     0},
    {"as-valgrind", OPTION_AS_VALGRIND, 0, 0, "Tell it that it runs on Valgrind, for harnesses that ask", 0},

    {0, 0, 0, 0, "What to measure:", 3},
    {"between", OPTION_BETWEEN, "FROM,TO", 0, "Make a region between two functions or FILE:LINEs", 0},
    {"measure", OPTION_MEASURE, "NAME", 0, "Count only in this region or function, and skip the rest quickly",
     0},
    {"visits", OPTION_VISITS, "N", 0, "With --measure: stop after this many visits", 0},
    {"warm-up", OPTION_WARM_UP, "N|all", 0,
     "With --measure: warm the caches on the last N instructions (default 5000000)", 0},
    {"untimed", OPTION_UNTIMED, 0, 0, "Count instructions, misses and mispredicts, but no cycles (quicker)",
     0},
    {"cold", OPTION_COLD, 0, 0, "Empty the caches and predictors on entering a region", 0},
    {"explain", OPTION_EXPLAIN, 0, 0, "Also record miss classes, data objects and reuse (slower)", 0},

    {0, 0, 0, 0, "The run:", 4},
    {"max-instructions", OPTION_MAX_INSTRUCTIONS, "N", 0, "Stop after about this many", 0},
    {"trace-syscalls", OPTION_TRACE_SYSCALLS, 0, 0, "Print each system call on standard error", 0},
    {"stepwise", OPTION_STEPWISE, 0, 0, "Hook every instruction: a slow check on the usual way", 0},
    {"interpret", OPTION_INTERPRET, 0, 0, "Compile no block's timing: likewise", 0},
    {"one-chunk", OPTION_ONE_CHUNK, 0, 0, "Time the run in one piece, to see what chunks change", 0},
    {"host-isa", OPTION_HOST_ISA, "LEVEL", 0, "Use no more of this x86 machine, and do the rest in software",
     0},
    {"host-threads", OPTION_HOST_THREADS, "N", 0,
     "Simulate on up to this many threads (default: one for each core)", 0},
    {"time-stages", OPTION_TIME_STAGES, 0, 0, "Print the CPU time that each stage of the simulator took", 0},
    {"quiet", 'q', 0, 0, "Print no progress and no summary", 0},
    {0},
};

bool run_options_set_variable(struct run_options *options, const char *assignment)
{
    size_t name_length = strcspn(assignment, "=");
    if (!name_length)
        return false;
    if (!assignment[name_length] && !getenv(assignment)) {
        complain("%s is not set here, so the program does not get it", assignment);
        return true;
    }
    char *variable = assignment[name_length] ? text_copy(assignment)
                                             : text_format("%s=%s", assignment, getenv(assignment));
    array_each(earlier, &options->environment) {
        if (strncmp(*earlier, variable, name_length + 1) == 0) {
            free(*earlier);
            *earlier = variable;
            return true;
        }
    }
    *array_push(&options->environment) = variable;
    return true;
}

static error_t parse_option(int key, char *value, struct argp_state *state)
{
    struct run_options *options = state->input;
    struct error error;
    switch (key) {
    case OPTION_CPU:
        options->cpu = value;
        break;
    case OPTION_SET:
        *array_push(&options->settings) = value;
        break;
    case OPTION_ISA:
        options->isa_level = value;
        break;
    case OPTION_CORES:
        options->cores = option_count(state, "--cores", value, 1);
        if (options->cores > MAX_CORES)
            argp_error(state, "--cores can be at most %d", MAX_CORES);
        break;
    case OPTION_ENV:
        if (!run_options_set_variable(options, value))
            argp_error(state, "--env takes NAME or NAME=VALUE, not '%s'", value);
        break;
    case OPTION_ARGV0:
        options->argv0 = value;
        break;
    case OPTION_SYSROOT:
        options->sysroot = value;
        break;
    case OPTION_SEED:
        options->seed = option_count(state, "--seed", value, 0);
        break;
    case OPTION_LAYOUT:
        options->layout = option_count(state, "--layout", value, 0);
        break;
    case OPTION_CLOCK_SCALE:
        options->clock_scale = option_count(state, "--clock-scale", value, 1);
        if (options->clock_scale > MAX_CLOCK_SCALE)
            argp_error(state, "--clock-scale can be at most %d", MAX_CLOCK_SCALE);
        break;
    case OPTION_REAL_FILES:
        options->real_files = true;
        break;
    case OPTION_REAL_PATHS:
        options->real_paths = true;
        break;
    case OPTION_AS_VALGRIND:
        options->as_valgrind = true;
        break;
    case OPTION_BETWEEN:
        options->between = value;
        break;
    case OPTION_MEASURE:
        options->measure = value;
        break;
    case OPTION_VISITS:
        options->visits = option_count(state, "--visits", value, 1);
        break;
    case OPTION_WARM_UP:
        options->has_warm_up = true;
        if (!coverage_parse_warm_up(value, &options->warm_up, &error))
            argp_error(state, "--warm-up %s", error.message);
        break;
    case OPTION_UNTIMED:
        options->untimed = true;
        break;
    case OPTION_COLD:
        options->cold = true;
        break;
    case OPTION_EXPLAIN:
        options->explain = true;
        break;
    case OPTION_MAX_INSTRUCTIONS:
        options->max_instructions = option_count(state, "--max-instructions", value, 1);
        break;
    case OPTION_TRACE_SYSCALLS:
        options->trace_syscalls = true;
        break;
    case OPTION_STEPWISE:
        options->stepwise = true;
        break;
    case OPTION_INTERPRET:
        options->interpret = true;
        break;
    case OPTION_TIME_STAGES:
        options->time_stages = true;
        break;
    case OPTION_ONE_CHUNK:
        options->one_chunk = true;
        break;
    case OPTION_HOST_ISA:
        options->host_isa = value;
        break;
    case OPTION_HOST_THREADS:
        options->host_threads = option_count(state, "--host-threads", value, 1);
        break;
    case 'q':
        options->quiet = true;
        break;
    case ARGP_KEY_ARG:
        options->command = &state->argv[state->next - 1];
        state->next = state->argc;
        break;
    case ARGP_KEY_END:
        if (!options->measure && (options->visits || (options->has_warm_up && !options->counts_laps)))
            argp_error(state, "%s goes with --measure NAME", options->visits ? "--visits" : "--warm-up");
        break;
    case ARGP_KEY_NO_ARGS:
        if (!options->may_lack_command)
            argp_error(state, "name a program to run");
        break;
    default:
        return ARGP_ERR_UNKNOWN;
    }
    return 0;
}

const struct argp run_argp = {.options = option_table, .parser = parse_option};

void run_options_clear(struct run_options *options)
{
    array_each(variable, &options->environment)
        free(*variable);
    free(options->environment.items);
    free(options->settings.items);
    *options = (struct run_options){0};
}
