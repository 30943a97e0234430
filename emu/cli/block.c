/* cyclometer block: the steady-state cycles of a piece of machine code. */
#include <ctype.h>
#include <inttypes.h>

#include "base/file.h"
#include "base/text.h"
#include "cli/command.h"
#include "image/assemble.h"
#include "timing/loop/loop.h"

enum { OPTION_CPU = 0x100, OPTION_SET, OPTION_LOOP, OPTION_EXPLAIN, OPTION_ASM };
enum { CODE_ADDRESS = 0x400000, MAX_ASSEMBLY_BYTES = 1 << 20 };

struct options {
    const char *cpu;
    ARRAY(const char *) settings;
    ARRAY(const char *) words; /* of the block, if it is on the command line */
    const char *assembly;      /* or the name of a file of it */
    enum loop_shape shape;
    bool explain;
};

struct timer {
    const struct options *options;
    struct model *model;
    struct decoder *decoder;
};

static const struct argp_option option_table[] = {
    {"cpu", OPTION_CPU, "NAME|FILE", 0, "The model, which also gives the instruction set (default: zen5)", 0},
    {"set", OPTION_SET, "KEY=VALUE", 0, "Change a value of the model", 0},
    {"asm", OPTION_ASM, "TEXT|FILE", 0,
     "Take assembly, as listings show it, with ; or a new line after each instruction", 0},
    {"loop", OPTION_LOOP, NULL, 0, "Time it as a loop's body, adding a jump back if it ends in no branch", 0},
    {"explain", OPTION_EXPLAIN, NULL, 0, "Say what bounds it, and list its instructions", 0},
    {0},
};

static error_t parse_option(int key, char *value, struct argp_state *state)
{
    struct options *options = state->input;
    switch (key) {
    case OPTION_CPU:
        options->cpu = value;
        return 0;
    case OPTION_SET:
        *array_push(&options->settings) = value;
        return 0;
    case OPTION_LOOP:
        options->shape = LOOP_CLOSED;
        return 0;
    case OPTION_EXPLAIN:
        options->explain = true;
        return 0;
    case OPTION_ASM:
        options->assembly = value;
        return 0;
    case ARGP_KEY_END:
        if (options->assembly && options->words.count)
            argp_error(state, "--asm takes all of the text as one argument, so put it in quotes");
        return 0;
    case ARGP_KEY_ARG:
        *array_push(&options->words) = value;
        return 0;
    default:
        return ARGP_ERR_UNKNOWN;
    }
}

/* Takes pairs of digits, with or without blanks, commas and 0x or \x between them. */
static bool append_hex(byte_list *bytes, const char *text, struct error *error)
{
    for (const char *at = text; *at;) {
        if (isspace((unsigned char)*at) || *at == ',') {
            at++;
        } else if ((*at == '0' || *at == '\\') && tolower((unsigned char)at[1]) == 'x') {
            at += 2;
        } else if (isxdigit((unsigned char)at[0]) && isxdigit((unsigned char)at[1])) {
            *array_push(bytes) = strtoul((char[]){at[0], at[1], '\0'}, NULL, 16);
            at += 2;
        } else {
            return error_set(error, "character %td does not start a pair of hexadecimal digits",
                             at - text + 1);
        }
    }
    return true;
}

static bool append_assembly(byte_list *bytes, enum isa isa, const char *argument, struct error *error)
{
    size_t size = strlen(argument);
    char *text =
        file_exists(argument) ? file_read(argument, MAX_ASSEMBLY_BYTES, &size, error) : text_copy(argument);
    bool is_done =
        text &&
        (strlen(text) == size || error_set(error, "%s has a NUL byte: save it as UTF-8 text", argument)) &&
        assemble(isa, text, bytes, error);
    free(text);
    return is_done;
}

static void print_cycles(int width, uint64_t millicycles)
{
    printf("%*" PRIu64 ".%03" PRIu64, width, millicycles / MILLICYCLES, millicycles % MILLICYCLES);
}

static void print_analysis(const struct timer *timer, const struct loop *loop,
                           const struct loop_analysis *analysis)
{
    char *limits[BOUND_COUNT] = {
        [BOUND_DEPENDENCY] = text_copy("the chain of dependences"),
        [BOUND_PORTS] = text_format("the ports%s%s", *analysis->ports.text ? " " : "", analysis->ports.text),
        [BOUND_WIDTH] =
            text_format("renaming %u micro-op%s", analysis->slots, analysis->slots == 1 ? "" : "s"),
        [BOUND_FRONTEND] = text_copy("fetching and decoding"),
    };
    print_cycles(0, analysis->millicycles);
    printf(" cycles a %s on %s, bound %sby %s\n\nEach limit alone would allow:\n",
           loop->shape == LOOP_UNROLLED ? "copy" : "round", model_name(timer->model),
           analysis->bound_is_tight ? "" : "by several limits, but most ", limits[analysis->bound]);
    for (enum loop_bound bound = 0; bound < BOUND_COUNT; bound++) {
        print_cycles(4, analysis->bounds[bound]);
        printf("  %s\n", limits[bound]);
        free(limits[bound]);
    }

    putchar('\n');
    for (size_t i = 0; i < loop->body.count; i++) {
        const struct instruction *instruction = &loop->body.items[i];
        printf("  %-6s%-7s%s\n", analysis->on_chain[i] ? "chain" : "", analysis->on_ports[i] ? "ports" : "",
               decoder_text_of(timer->decoder, instruction, instruction->address).text);
    }
}

static bool print_loop(const struct timer *timer, const struct loop *loop, struct error *error)
{
    struct loop_analysis analysis;
    if (timer->options->explain) {
        if (!loop_analyse(timer->model, loop, &analysis, error))
            return false;
        print_analysis(timer, loop, &analysis);
    } else {
        if (!loop_time(timer->model, loop, &analysis.millicycles, error))
            return false;
        print_cycles(0, analysis.millicycles);
        putchar('\n');
    }
    return true;
}

static bool time_block(const struct timer *timer, const char *const *words, size_t count, struct error *error)
{
    byte_list code = {0};
    struct loop loop = {.shape = timer->options->shape};
    const char *assembly = timer->options->assembly;
    bool timed = !assembly || append_assembly(&code, model_isa(timer->model), assembly, error);
    for (size_t i = 0; timed && i < count; i++)
        timed = append_hex(&code, words[i], error);
    timed = timed && loop_append(&loop, timer->decoder, code.items, code.count, CODE_ADDRESS, error) &&
            print_loop(timer, &loop, error);
    loop_release(&loop);
    free(code.items);
    return timed;
}

/* Each line gets its answer at once, so that another program can hold a conversation with this one. */
static int time_lines(const struct timer *timer)
{
    char *line = NULL;
    size_t room = 0;
    for (ssize_t length; (length = getline(&line, &room, stdin)) > 0 && !ferror(stdout);) {
        const char *hex = text_after_byte_order_mark(line);
        struct error error;
        if (strlen(line) < (size_t)length)
            puts("error: the line has a NUL byte: save it as UTF-8 text");
        else if (!time_block(timer, &hex, 1, &error))
            printf("error: %s\n", error.message);
        fflush(stdout);
    }
    free(line);
    if (ferror(stdin))
        complain("cannot read standard input: %m");
    return ferror(stdin) ? STATUS_BAD_INPUT : STATUS_OK;
}

static int time_blocks(const struct options *options)
{
    struct model_request request = {options->cpu, ISA_COUNT, options->settings.items,
                                    options->settings.count};
    struct error error;
    struct timer timer = {options, model_open(&request, &error), NULL};
    if (!timer.model || !loop_can_analyse(timer.model)) {
        complain("%s", timer.model
                           ? "block is not for microcontrollers. Put the code between bookmarks, and run it"
                           : error.message);
        model_close(timer.model);
        return STATUS_BAD_INPUT;
    }

    timer.decoder = decoder_open(model_isa(timer.model));
    int status = STATUS_OK;
    if (options->words.count == 0 && !options->assembly) {
        status = time_lines(&timer);
    } else if (!time_block(&timer, options->words.items, options->words.count, &error)) {
        complain("cannot time the block as %s: %s", isa_name(model_isa(timer.model)), error.message);
        status = STATUS_BAD_INPUT;
    }
    decoder_close(timer.decoder);
    model_close(timer.model);
    return status;
}

static int block_main(int argc, char **argv)
{
    static const struct argp parser = {
        .options = option_table,
        .parser = parse_option,
        .args_doc = "[HEX]",
        .doc = "Prints the cycles that each copy of a piece of machine code takes when it is unrolled, with "
               "every access in L1. HEX is its bytes in memory's order. Without that or --asm it reads one "
               "block a line "
               "from standard input, and prints a line for each: the cycles, or 'error: REASON'.\v"
               "Examples, of the same loop:\n"
               "  cyclometer block --loop --explain 480fafc0 48ffc9 75f7\n"
               "  cyclometer block --loop --asm 'top: imul rax, rax; dec rcx; jnz top'",
    };
    struct options options = {.shape = LOOP_UNROLLED};
    argp_parse(&parser, argc, argv, 0, NULL, &options);
    int status = time_blocks(&options);
    free(options.settings.items);
    free(options.words.items);
    return status;
}

const struct command block_command = {"block", "Time a piece of machine code in its steady state",
                                      block_main};
