/* Times a real program with each key of a model at the ends and the middle of its range. */
#include <fcntl.h>
#include <unistd.h>

#include "base/file.h"
#include "base/text.h"
#include "isa/isa.h"
#include "model/keys.h"
#include "profile/reading/profile.h"
#include "sim/simulation.h"
#include "test.h"

enum { STEPS = 3, MOST_CYCLES_AN_INSTRUCTION = 100000, KEYS_AT_ONCE = 8 };

/* Ports are chosen greedily, so a small change can move a total a little the other way. */
#define TOLERANCE 1.05

struct trial {
    const struct key *key;
    char *setting, *path;
    struct model *model;
};

typedef ARRAY(struct trial) trial_list;

static bool has_range(const struct key *key)
{
    return (key->kind == VALUE_COUNT || key->kind == VALUE_FRACTION) &&
           !text_starts_with(key->name, "identity.");
}

static bool is_delay(const struct key *key)
{
    return key->most % 10000 == 0 && !strstr(key->name, "bandwidth") && !strstr(key->name, "fetch_ahead");
}

/* Where 0 means no limit, the range starts after it. */
static uint32_t value_at(const struct key *key, int step)
{
    uint32_t least = is_delay(key) ? key->least : MAX(key->least, 1);
    return step == 0 ? least : step == 1 ? MAX(key->most / 8, least) : key->most;
}

static void add_trials(trial_list *trials, const struct key *key, const char *cpu_setting, const char *folder)
{
    for (int step = 0; step < STEPS; step++) {
        uint32_t value = value_at(key, step);
        char *setting = key->kind == VALUE_FRACTION ? text_format("%s=%.2f", key->name, value / 100.0)
                                                    : text_format("%s=%u", key->name, value);
        struct model_request request = {"skylake", ISA_X86_64, (const char *[]){cpu_setting, setting}, 2};
        struct model *model = model_open(&request, &(struct error){0});
        if (model)
            *array_push(trials) =
                (struct trial){key, setting, text_format("%s/%zu", folder, trials->count), model};
        else
            free(setting); /* It does not fit with the other values, as ways may not. */
    }
}

static void simulate(const trial_list *trials)
{
    struct error error;
    struct program program;
    assert_int_equal(program_find(&program, "/bin/true", NULL, &error), PROGRAM_RUNNABLE);
    struct simulation_target targets[STEPS * KEYS_AT_ONCE];
    for (size_t i = 0; i < trials->count; i++)
        targets[i] = (struct simulation_target){trials->items[i].model, trials->items[i].path};
    int null = open("/dev/null", O_RDWR | O_CLOEXEC);
    struct run_options options = {.command = (char *[]){"true", NULL}, .quiet = true};
    struct simulation_request request = {&program, &options,      {null, null, null},
                                         targets,  trials->count, .totals_only = true};
    assert_true(simulation_run(&request, &error).complete);
    close(null);
    program_release(&program);
}

/* Returns how many fail, and empties the list. */
static int judge(trial_list *trials)
{
    int failures = 0;
    double last = 0;
    array_each(trial, trials) {
        struct profile *profile = profile_open(trial->path, &(struct error){0});
        assert_non_null(profile);
        double cycles = (double)profile->total.of[EVENT_CYCLES] / profile->width;
        double instructions = (double)profile->total.of[EVENT_INSTRUCTIONS];
        bool is_sane =
            cycles > instructions / MAX_WIDTH / 2 && cycles < instructions * MOST_CYCLES_AN_INSTRUCTION;

        /* More prefetching may well be worse, and a line's size is neither quick nor slow. */
        const struct key *key = trial->key;
        bool is_ordered = trial > trials->items && trial[-1].key == key &&
                          !text_starts_with(key->name, "prefetch.") && !text_starts_with(key->name, "cache.");
        bool slows = is_delay(key) || text_equal(key->name, "core.port_clash");
        if (!is_sane || (is_ordered && (slows ? last > cycles * TOLERANCE : cycles > last * TOLERANCE))) {
            printf("# %s takes %.0f cycles, after %.0f\n", trial->setting, cycles, last);
            failures++;
        }
        last = cycles;
        profile_close(profile);
        unlink(trial->path);
        model_close(trial->model);
        free(trial->setting);
        free(trial->path);
    }
    trials->count = 0;
    return failures;
}

static void try_every_key(const char *cpu_setting)
{
    if (!isa_runs_on_host(ISA_X86_64))
        skip();
    char *folder = file_make_scratch_folder();
    trial_list trials = {0};
    size_t count = 0;
    int failures = 0;
    for (const struct key *key = model_keys; key->name; key++) {
        if (has_range(key) && key_applies(key, &(struct parameters){0}) &&
            !text_equal(key->name, "cpu.megahertz"))
            add_trials(&trials, key, cpu_setting, folder);
        if (trials.count > STEPS * (KEYS_AT_ONCE - 1) || (!key[1].name && trials.count)) {
            count += trials.count;
            simulate(&trials);
            failures += judge(&trials);
        }
    }
    free(trials.items);
    rmdir(folder);
    free(folder);
    assert_true(count > 200);
    assert_int_equal(failures, 0);
}

TEST(totals_stay_sane_and_a_slower_part_is_never_much_faster)
{
    try_every_key("core.in_order=no");
}

TEST(likewise_on_an_in_order_core)
{
#ifdef __SANITIZE_ADDRESS__
    if (!getenv("SLOW_TESTS"))
        skip();
#endif
    try_every_key("core.in_order=yes");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(totals_stay_sane_and_a_slower_part_is_never_much_faster),
        cmocka_unit_test(likewise_on_an_in_order_core),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
