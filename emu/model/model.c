#include "model/model.h"

#include <fnmatch.h>

#include "base/hash.h"
#include "base/text.h"
#include "isa/isa.h"
#include "model/keys.h"
#include "model/settings.h"

enum { MAX_FORM_LENGTH = 256 };

/* One OLD>NEW of cpu.forms or ports.replace. */
struct change {
    char *old, *new;
    uint32_t old_ports, new_ports;
};

typedef ARRAY(struct change) change_list;

struct model {
    struct settings settings;
    struct cost_table table;
    uint32_t role_ports[ROLE_COUNT];
    change_list form_changes, port_changes;
    struct cost defaults[OP_COUNT];
    const char *accuracy;
    char *text;
    struct digest digest;
};

const char *model_default_name(enum isa isa)
{
    return isa_describe(isa == ISA_COUNT ? 0 : isa)->default_model;
}

/* Puts the key whose value is at `field` before the error's message. */
static bool blame(const struct parameters *parameters, char *const *field, struct error *error)
{
    const struct key *key = model_keys;
    while (key->offset != (size_t)((const char *)field - (const char *)parameters))
        key++;
    return error_set(error, "%s: %s", key->name, error->message);
}

/* Reads words of the shape OLD>NEW. */
static bool read_changes(change_list *changes, const char *text, struct error *error)
{
    while (text && *text) {
        int length = strcspn(text, " "), old_length = strcspn(text, "> ");
        if (old_length == 0 || old_length + 1 >= length)
            return error_set(error, "'%.*s' is not OLD>NEW", length, text);
        *array_push(changes) =
            (struct change){.old = text_format("%.*s", old_length, text),
                            .new = text_format("%.*s", length - old_length - 1, text + old_length + 1)};
        text += length + (text[length] == ' ');
    }
    return true;
}

static void release_changes(change_list *changes)
{
    array_each(change, changes) {
        free(change->old);
        free(change->new);
    }
    free(changes->items);
}

static bool resolve_port_changes(struct model *model, struct error *error)
{
    if (!read_changes(&model->port_changes, model_parameters(model)->port_changes, error))
        return false;
    array_each(change, &model->port_changes)
        if (!ports_parse(&model->table.ports, change->old, &change->old_ports, error) ||
            !ports_parse(&model->table.ports, change->new, &change->new_ports, error))
            return false;
    return true;
}

static bool resolve_ports(struct model *model, struct error *error)
{
    const struct parameters *parameters = model_parameters(model);
    if (!cost_table_open(&model->table, parameters->cpu.table, error))
        return blame(parameters, &parameters->cpu.table, error);
    if (parameters->more_ports && !ports_declare(&model->table.ports, parameters->more_ports, error))
        return blame(parameters, &parameters->more_ports, error);
    if (!resolve_port_changes(model, error))
        return blame(parameters, &parameters->port_changes, error);

    for (enum role role = 0; role < ROLE_COUNT; role++) {
        const char *name = parameters->role_names[role];
        if (name && *name && !ports_parse(&model->table.ports, name, &model->role_ports[role], error))
            return blame(parameters, &parameters->role_names[role], error);
    }
    return true;
}

static bool resolve_costs(struct model *model, struct error *error)
{
    const struct parameters *parameters = model_parameters(model);
    const struct ports *ports = &model->table.ports;
    if (!read_changes(&model->form_changes, parameters->cpu.form_changes, error))
        return blame(parameters, &parameters->cpu.form_changes, error);
    for (unsigned operation = 0; operation < OP_COUNT; operation++)
        if (!cost_parse(ports, parameters->default_texts[operation], &model->defaults[operation], error))
            return blame(parameters, &parameters->default_texts[operation], error);

    array_each(correction, &model->settings.corrections)
        if (!cost_parse(ports, correction->text, &correction->cost, error))
            return error_set(error, "the cost of '%s': %s", correction->pattern, error->message);
    return true;
}

static bool check_identity(const struct identity_parameters *identity, struct error *error)
{
    for (enum cache_level level = 0; level < LEVEL_COUNT; level++) {
        const struct cache_shape *cache = &identity->caches[level];
        if (cache->size && (!cache->ways || cache->size % ((uint64_t)cache->ways * identity->line_size) != 0))
            return error_set(error, "identity.%s_size must be a multiple of identity.%s_ways lines",
                             cache_level_names[level], cache_level_names[level]);
    }
    return true;
}

static bool refuse_key(const struct parameters *parameters, const char *name, struct error *error)
{
    return error_set(
        error, "%s does not apply to %s, which is %sa microcontroller. 'cyclometer cpus %s' lists its keys",
        name, parameters->cpu.name, parameters_are_of_microcontroller(parameters) ? "" : "not ",
        model_default_name(parameters->cpu.isa));
}

static bool check_keys(const struct settings *settings, struct error *error)
{
    const struct parameters *parameters = &settings->parameters;
    for (const struct key *key = model_keys; key->name; key++) {
        if (key_is_missing(key, parameters))
            return error_set(error, "model %s does not give %s. Add it, or begin the file with: extends = %s",
                             parameters->cpu.name, key->name, model_default_name(parameters->cpu.isa));
        if (!key_applies(key, parameters) && key_is_set(key, parameters))
            return refuse_key(parameters, key->name, error);
    }
    if (parameters_are_of_microcontroller(parameters))
        return !settings->corrections.count || refuse_key(parameters, "[costs]", error);
    return !(parameters->chip.areas.count || parameters->chip.registers.count) ||
           refuse_key(parameters, "[map] or [registers]", error);
}

static bool resolve_microcontroller(struct parameters *parameters, struct error *error)
{
    const struct flash_parameters *flash = &parameters->flash;
    parameters->core.width = 1;
    if (!powerof2(flash->line) || !powerof2(flash->code_cache) || !powerof2(flash->data_cache) ||
        !powerof2(flash->ways))
        return error_set(
            error, "flash.line, flash.code_cache, flash.data_cache and flash.ways must be powers of two");
    return chip_check(&parameters->chip, error);
}

static bool check_values(const struct parameters *parameters, struct error *error)
{
    if (!powerof2(parameters->cpu.sve_bits) || parameters->cpu.sve_bits % 128)
        return error_set(error, "cpu.sve_bits is %u, but must be 128, 256 or 512", parameters->cpu.sve_bits);
    if (!powerof2(parameters->frontend.fetch_bytes))
        return error_set(error, "frontend.fetch_bytes is %u, but must be a power of two",
                         parameters->frontend.fetch_bytes);
    if (!powerof2(parameters->access.commit_bytes))
        return error_set(error, "access.commit_bytes is %u, but must be a power of two, or 0",
                         parameters->access.commit_bytes);
    return hierarchy_config_check(&parameters->hierarchy, error) &&
           check_identity(&parameters->identity, error);
}

/* Part of every digest. It rises in a release whose simulator gets other counts from the same values. */
#define SIMULATOR_REVISION "2"

static const char *choose_accuracy(const struct cpu_parameters *cpu, uint64_t digest)
{
    if (!cpu->accuracy || !*cpu->accuracy)
        return "Not checked against hardware.";
    if (!text_equal(cpu->accuracy_digest, text_digest(digest).text))
        return "Not checked against hardware: it changes values of the model that it starts from.";
    return cpu->accuracy;
}

static bool resolve(struct model *model, struct error *error)
{
    struct parameters *parameters = &model->settings.parameters;
    if (parameters_are_of_microcontroller(parameters))
        return resolve_microcontroller(parameters, error);
    return check_values(parameters, error) && resolve_ports(model, error) && resolve_costs(model, error);
}

/* Checks what has been read, if reading went well, and works out the rest. Closes the model on failure. */
static struct model *finish(struct model *model, bool was_read, struct error *error)
{
    if (!was_read || !check_keys(&model->settings, error) || !resolve(model, error)) {
        model_close(model);
        return NULL;
    }
    uint64_t digest = settings_digest(&model->settings);
    model->accuracy = choose_accuracy(&model_parameters(model)->cpu, digest);
    if (model->table.rows)
        digest = hash_more(digest, model->table.rows, model->table.end - model->table.rows);
    model->digest = text_digest(hash_more(digest, SIMULATOR_REVISION, strlen(SIMULATOR_REVISION)));
    model->text = settings_format(&model->settings);
    return model;
}

static bool check_isa(const struct model *model, enum isa isa, struct error *error)
{
    if (isa == ISA_COUNT || model_isa(model) == isa)
        return true;
    char *names = settings_builtin_names(isa);
    error_set(error, "%s is a model for %s, but the program is for %s. Choose one of: %s", model_name(model),
              isa_name(model_isa(model)), isa_name(isa), names);
    free(names);
    return false;
}

struct model *model_open(const struct model_request *request, struct error *error)
{
    struct model *model = NEW(struct model);
    bool read = settings_read(&model->settings,
                              request->cpu ? request->cpu : model_default_name(request->isa), error);
    for (size_t i = 0; read && i < request->setting_count; i++)
        read = settings_set(&model->settings, request->settings[i], error);
    return finish(model, read && check_isa(model, request->isa, error), error);
}

struct model *model_from_text(const char *text, struct error *error)
{
    struct model *model = NEW(struct model);
    return finish(model, settings_read_text(&model->settings, text, "the stored model", error), error);
}

void model_close(struct model *model)
{
    if (!model)
        return;
    settings_release(&model->settings);
    release_changes(&model->form_changes);
    release_changes(&model->port_changes);
    free(model->text);
    free(model);
}

const struct parameters *model_parameters(const struct model *model)
{
    return &model->settings.parameters;
}

const char *model_name(const struct model *model)
{
    return model_parameters(model)->cpu.name;
}

const char *model_description(const struct model *model)
{
    const char *description = model_parameters(model)->cpu.description;
    return description ? description : "";
}

const char *model_accuracy(const struct model *model)
{
    return model->accuracy;
}

const char *model_text(const struct model *model)
{
    return model->text;
}

const char *model_digest(const struct model *model)
{
    return model->digest.text;
}

enum isa model_isa(const struct model *model)
{
    return model_parameters(model)->cpu.isa;
}

bool model_is_microcontroller(const struct model *model)
{
    return parameters_are_of_microcontroller(model_parameters(model));
}

struct cpu_identity model_identity(const struct model *model)
{
    const struct cpu_parameters *cpu = &model_parameters(model)->cpu;
    const struct identity_parameters *identity = &model_parameters(model)->identity;
    return (struct cpu_identity){
        .name = cpu->name,
        .vendor = cpu->vendor,
        .signature = cpu->signature,
        .features = cpu->features,
        .frequency = cpu->megahertz * UINT64_C(1000000),
        .cores = 1,
        .sve_bits = cpu->sve_bits,
        .line_size = identity->line_size,
        .l1i = identity->caches[LEVEL_L1I],
        .l1d = identity->caches[LEVEL_L1D],
        .l2 = identity->caches[LEVEL_L2],
        .l3 = identity->caches[LEVEL_L3],
    };
}

struct arithmetic model_arithmetic(const struct model *model, const struct instruction *instruction)
{
    return isa_describe(model_isa(model))->arithmetic(instruction, model_parameters(model)->cpu.sve_bits);
}

const struct ports *model_ports(const struct model *model)
{
    return &model->table.ports;
}

uint32_t model_role_ports(const struct model *model, enum role role)
{
    return model->role_ports[role];
}

static uint32_t changed_ports(const struct model *model, uint32_t ports)
{
    array_each(change, &model->port_changes)
        if (change->old_ports == ports)
            return change->new_ports;
    return ports;
}

static bool matches(const char *pattern, const char *form)
{
    return fnmatch(pattern, form, FNM_EXTMATCH) == 0;
}

bool model_needs_first_decoder(const struct model *model, const struct instruction *instruction)
{
    const char *pattern = model_parameters(model)->frontend.complex_forms;
    return pattern && matches(pattern, instruction->form->text);
}

bool model_waits_for_destination(const struct model *model, const struct instruction *instruction)
{
    const char *pattern = model_parameters(model)->core.false_dependence;
    return pattern && matches(pattern, instruction->form->text);
}

static bool find_cost(const struct model *model, const char *form, struct cost *cost)
{
    for (size_t i = model->settings.corrections.count; i-- > 0;) {
        const struct correction *correction = &model->settings.corrections.items[i];
        if (matches(correction->pattern, form)) {
            *cost = correction->cost;
            return true;
        }
    }
    return cost_table_find(&model->table, form, cost);
}

/* Makes each change in every place where it can be made. The caller frees the result. */
static char *changed_form(const struct model *model, const char *form)
{
    char *changed = text_copy(form);
    array_each(change, &model->form_changes) {
        size_t done = 0;
        for (char *old; strlen(changed) < MAX_FORM_LENGTH && (old = strstr(changed + done, change->old));) {
            char *next = text_format("%.*s%s%s", (int)(old - changed), changed, change->new,
                                     old + strlen(change->old));
            done = old - changed + strlen(change->new);
            free(changed);
            changed = next;
        }
    }
    return changed;
}

bool model_cost(const struct model *model, const struct instruction *instruction, struct cost *cost)
{
    char *changed = changed_form(model, instruction->form->text);
    bool found = find_cost(model, changed, cost) || find_cost(model, instruction->form->text, cost);
    free(changed);
    if (!found)
        *cost = model->defaults[instruction->operation];

    for (unsigned i = 0; i < cost->use_count; i++)
        cost->uses[i].ports = changed_ports(model, cost->uses[i].ports);
    if ((instruction->traits & TRAIT_VECTOR) && cost->use_count > 0)
        cost->latency = MAX(cost->latency, model_parameters(model)->core.vector_latency);
    return found;
}
