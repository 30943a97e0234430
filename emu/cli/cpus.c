/* cyclometer cpus: the models, or one model's values. */
#include "base/memory.h"
#include "base/text.h"
#include "cli/command.h"
#include "isa/isa.h"
#include "model/model.h"

enum { OPTION_SET = 0x100 };

struct options {
    const char *name;
    ARRAY(const char *) settings;
};

static const struct argp_option option_table[] = {
    {"set", OPTION_SET, "KEY=VALUE", 0, "Change a value of the model NAME", 0},
    {0},
};

static error_t parse_option(int key, char *value, struct argp_state *state)
{
    struct options *options = state->input;
    if (key == OPTION_SET)
        *array_push(&options->settings) = value;
    else if (key == ARGP_KEY_ARG && !options->name)
        options->name = value;
    else if (key == ARGP_KEY_END && options->settings.count && !options->name)
        argp_error(state, "--set needs the NAME of a model to change");
    else
        return ARGP_ERR_UNKNOWN;
    return 0;
}

static int list_models(void)
{
    char *name;
    for (size_t i = 0; (name = model_builtin_name(i)); i++) {
        struct error error;
        struct model *model = model_open(&(struct model_request){.cpu = name, .isa = ISA_COUNT}, &error);
        if (!model)
            fatal("%s", error.message);
        printf("%-15s%-9s%s%s\n%24s%s\n", name, isa_name(model_isa(model)), model_description(model),
               text_equal(name, model_default_name(model_isa(model))) && !model_is_microcontroller(model)
                   ? ", the default"
                   : "",
               "", model_accuracy(model));
        model_close(model);
        free(name);
    }
    puts("\n'cyclometer cpus NAME' prints a model's values.");
    return STATUS_OK;
}

static int print_model(const struct options *options)
{
    struct model_request request = {options->name, ISA_COUNT, options->settings.items,
                                    options->settings.count};
    struct error error;
    struct model *model = model_open(&request, &error);
    if (!model) {
        complain("%s", error.message);
        return STATUS_BAD_INPUT;
    }
    printf("; %s\n; Digest %s\n\n%s", model_accuracy(model), model_digest(model), model_text(model));
    model_close(model);
    return STATUS_OK;
}

static int cpus_main(int argc, char **argv)
{
    static const struct argp parser = {
        .options = option_table,
        .parser = parse_option,
        .args_doc = "[NAME|FILE]",
        .doc = "Lists the CPU models with their measured error. Given one, prints all of its values, as a "
               "file that --cpu takes.\v"
               "Example:\n"
               "  cyclometer cpus zen5 > mine.ini\n"
               "  cyclometer run --cpu mine.ini ./a.out",
    };
    struct options options = {0};
    argp_parse(&parser, argc, argv, 0, NULL, &options);
    int status = options.name ? print_model(&options) : list_models();
    free(options.settings.items);
    return status;
}

const struct command cpus_command = {"cpus", "List the CPU models, their values and their measured error",
                                     cpus_main};
