#include "cli/sweep_variant.h"

#include "base/text.h"
#include "cli/run_options.h"

#define PLACE_OF_VALUE "{}"

static const struct axis *find_axis(const axis_list *axes, const char *key)
{
    array_each(axis, axes)
        if (text_equal(axis->key, key))
            return axis;
    return NULL;
}

/* The command may begin with one of the programs, or with a place for it, or have only their arguments. */
static void set_program(struct variant *variant, const struct axis *axis, const char *program)
{
    const char *first = variant->command.count ? variant->command.items[0] : "";
    bool is_named = text_equal(first, PLACE_OF_VALUE);
    array_each(value, &axis->values)
        is_named |= text_equal(first, *value);
    if (is_named) {
        free(variant->command.items[0]);
    } else {
        array_extend(&variant->command, variant->command.count + 1);
        memmove(variant->command.items + 1, variant->command.items,
                (variant->command.count - 1) * sizeof(char *));
    }
    variant->command.items[0] = text_copy(program);
}

static void set_argument(struct variant *variant, const char *value)
{
    bool has_place = false;
    for (size_t i = 1; i < variant->command.count; i++) {
        char *word = variant->command.items[i], *filled = text_copy(""), *rest = word;
        for (char *place; (place = strstr(rest, PLACE_OF_VALUE)); rest = place + strlen(PLACE_OF_VALUE)) {
            text_append(&filled, "%.*s%s", (int)(place - rest), rest, value);
            has_place = true;
        }
        text_append(&filled, "%s", rest);
        variant->command.items[i] = filled;
        free(word);
    }
    if (!has_place)
        *array_push(&variant->command) = text_copy(value);
}

static bool set_value(struct variant *variant, const char *key, const char *value, struct error *error)
{
    struct run_options *options = &variant->options;
    if (text_equal(key, CORES_KEY))
        return (text_to_count(value, &options->cores) && options->cores - 1 < MAX_CORES) ||
               error_set(error, "cores go from 1 to %d, not '%s'", MAX_CORES, value);
    if (text_equal(key, LAYOUT_KEY))
        return text_to_count(value, &options->layout) ||
               error_set(error, "a layout is a whole number, not '%s'", value);
    if (text_equal(key, "cpu")) {
        options->cpu = value;
    } else if (text_equal(key, "arg")) {
        set_argument(variant, value);
    } else if (!text_equal(key, PROGRAM_KEY)) {
        char *assignment = *array_push(&variant->settings) = text_format("%s=%s", key, value);
        if (text_starts_with(key, VARIABLE_KEY))
            return run_options_set_variable(options, assignment + strlen(VARIABLE_KEY)) ||
                   error_set(error, "name the variable, as in env.SIZE=1,2");
        *array_push(&options->settings) = assignment;
    }
    return true;
}

static void copy_options(struct variant *variant, const struct run_options *common)
{
    struct run_options *options = &variant->options;
    *options = *common;
    options->settings = (typeof(options->settings)){0};
    options->environment = (typeof(options->environment)){0};
    array_each(setting, &common->settings)
        *array_push(&options->settings) = *setting;
    array_each(variable, &common->environment)
        run_options_set_variable(options, *variable);
    for (char **word = common->command; word && *word; word++)
        *array_push(&variant->command) = text_copy(*word);
}

bool variant_open(struct variant *variant, const struct run_options *common, const axis_list *axes,
                  const char *const *values, struct error *error)
{
    struct run_options *options = &variant->options;
    const struct axis *programs = find_axis(axes, PROGRAM_KEY);
    copy_options(variant, common);
    if (programs)
        set_program(variant, programs, values[programs - axes->items]);
    array_each(axis, axes)
        if (!set_value(variant, axis->key, values[axis - axes->items], error))
            return false;
    *array_push(&variant->command) = NULL;
    options->command = variant->command.items;
    if (program_find(&variant->program, options->command[0], options->sysroot, error) != PROGRAM_RUNNABLE)
        return false;

    struct model_request request = {options->cpu,
                                    programs && find_axis(axes, "cpu") ? ISA_COUNT : variant->program.isa,
                                    options->settings.items, options->settings.count};
    return (variant->model = model_open(&request, error));
}

void variant_close(struct variant *variant)
{
    array_each(word, &variant->command)
        free(*word);
    array_each(setting, &variant->settings)
        free(*setting);
    free(variant->command.items);
    free(variant->settings.items);
    free(variant->profile_path);
    run_options_clear(&variant->options);
    program_release(&variant->program);
    model_close(variant->model);
    *variant = (struct variant){0};
}

static bool are_equal(char *const *a, char *const *b, size_t count)
{
    while (count && text_equal(a[count - 1], b[count - 1]))
        count--;
    return !count;
}

/* With several cores, the model's times decide how the threads interleave. */
bool variants_share_execution(const struct variant *a, const struct variant *b)
{
    const struct run_options *x = &a->options, *y = &b->options;
    return x->layout == y->layout && x->cores == y->cores && x->cores <= 1 &&
           are_equal(x->command, y->command, a->command.count - 1) &&
           are_equal(x->environment.items, y->environment.items, x->environment.count) &&
           simulation_same_guest(a->model, b->model);
}
