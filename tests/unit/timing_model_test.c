/* Reading, checking and describing models. */
#include "base/text.h"
#include "model/keys.h"
#include "rig.h"
#include "test.h"

static struct model *must_open(const char *choice)
{
    struct error error;
    struct model *model = open_model(choice, &error);
    if (!model)
        fail_msg("%s", error.message);
    return model;
}

static struct model *must_read(const char *text)
{
    struct error error;
    struct model *model = model_from_text(text, &error);
    if (!model)
        fail_msg("%s", error.message);
    return model;
}

/* Closes both. */
static bool same_digest(struct model *a, struct model *b)
{
    bool same = text_equal(model_digest(a), model_digest(b));
    model_close(a);
    model_close(b);
    return same;
}

static void check_refusal(const struct model *model, const struct error *error, const char *part)
{
    assert_null(model);
    if (!strstr(error->message, part))
        fail_msg("no '%s' in: %s", part, error->message);
}

TEST(every_built_in_model_reads_back_from_its_own_text)
{
    char *name;
    size_t count = 0;
    for (; (name = model_builtin_name(count)); count++) {
        struct model *model = must_open(name), *copy = must_read(model_text(model));
        assert_string_equal(model_name(model), name);
        assert_string_equal(model_text(copy), model_text(model));
        assert_string_equal(model_accuracy(copy), model_accuracy(model));
        assert_true(same_digest(model, copy));
        free(name);
    }
    assert_true(count >= 6);
}

TEST(a_model_has_the_values_of_the_one_that_it_extends)
{
    struct model *model = must_read("[cpu]\nextends = skylake\n[l2]\nsize = 512K\n");
    assert_int_equal(model_parameters(model)->hierarchy.levels[LEVEL_L2].size, 512 * 1024);
    assert_int_equal(model_parameters(model)->core.reorder_buffer, 224);
    assert_true(same_digest(model, must_open("skylake;l2.size=512K")));
}

TEST(line_ends_marks_case_and_spaces_make_no_difference)
{
    static const char *const spellings[] = {
        "\xef\xbb\xbf[CPU]\r\nExtends = ZEN5\r\n\r\n[ L2 ]\r\n  Size\t=\t512 kb ; half\r\n  POLICY = Fifo",
        "# classic\rextends=zen5\r[l2]\rsize: 524288\rpolicy=fifo\r",
        "extends = zen5\nl2.size = 512KiB\nl2.policy = fifo\n",
    };
    for (size_t i = 0; i < COUNT_OF(spellings); i++)
        assert_true(same_digest(must_read(spellings[i]), must_open("zen5; l2.size = 512K;l2.policy=fifo")));
}

TEST(the_digest_follows_values_and_costs_but_not_descriptions)
{
    assert_false(same_digest(must_open("zen5"), must_open("zen5;l2.latency=15")));
    assert_false(same_digest(must_open("zen5"), must_open("zen5;costs.nop=2 0")));
    assert_true(same_digest(must_open("zen5"), must_open("zen5;cpu.description=mine;l2.size=1M")));
}

TEST(a_changed_model_does_not_claim_the_measured_error)
{
    struct model *measured = must_open("skylake"), *changed = must_open("skylake;l2.size=512K");
    struct model *stored = must_read(model_text(changed));
    assert_non_null(strstr(model_accuracy(measured), "%"));
    assert_non_null(strstr(model_accuracy(changed), "Not checked"));
    assert_non_null(strstr(model_accuracy(stored), "Not checked"));
    model_close(measured);
    model_close(changed);
    model_close(stored);
}

TEST(changing_a_cache_does_not_change_what_the_program_is_told)
{
    struct model *model = must_open("zen5;l2.size=256K");
    assert_int_equal(model_identity(model).l2.size, 1 << 20);
    assert_non_null(strstr(model_identity(model).features, " avx2 "));
    assert_non_null(strstr(model_identity(model).features, " avx512f "));
    model_close(model);
}

TEST(a_cost_can_be_corrected_by_pattern_and_the_last_match_wins)
{
    assert_near(unrolled_cycles("skylake;costs.imul *=1 7 p1;costs.imul r@(32|64),r*=1 5 p1", "480fafc0"), 5);
}

TEST(a_bad_setting_is_refused_by_name)
{
    static const char *const cases[][2] = {
        {"zen6", "zen3, zen4, zen5"},
        {"missing.ini", "cannot read missing.ini"},
        {"zen5;l2.sise=1M", "The nearest is 'l2.size'"},
        {"zen5;l2.size", "is not KEY=VALUE"},
        {"zen5;l2.size=big", "l2.size is 'big'"},
        {"zen5;l2.size=1000", "l2.size is 1000"},
        {"zen5;l1d.ways=0", "l1d.ways is '0'"},
        {"zen5;l1d.policy=mru", "lru or plru or fifo or random"},
        {"zen5;core.width=-1", "from 1 to 32"},
        {"zen5;core.width=99999999999999999999", "from 1 to 32"},
        {"zen5;memory.bandwidth=1,5", "up to two decimals"},
        {"zen5;prefetch.enabled=maybe", "yes or no"},
        {"zen5;frontend.fetch_bytes=24", "power of two"},
        {"zen5;cpu.table=pentium", "cpu.table: "},
        {"zen5;ports.load=p23", "ports.load: "},
        {"zen5;ports.replace=alu1", "is not OLD>NEW"},
        {"zen5;costs.nop=fast", "the cost of 'nop'"},
        {"zen5;identity.l2_ways=7", "identity.l2_size"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct error error;
        check_refusal(open_model(cases[i][0], &error), &error, cases[i][1]);
    }
}

TEST(a_bad_file_is_refused_by_line)
{
    static const char *const cases[][2] = {
        {"extends = zen5\n\n[core]\nwidht = 4\n",
         ":4: there is no key 'core.widht'. The nearest is 'core.width'"},
        {"extends = zen5\r\n[core\r\nwidth = 4\r\n", ":2: this is not a [section]"},
        {"extends = zen5\nwords\n", ":2: this is not a [section]"},
        {"[core]\nwidth = 4\n[cpu]\nextends = zen5\n", ":4: extends must come before"},
        {"[core]\nwidth = 4\n", "does not give cpu.table"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct error error;
        check_refusal(model_from_text(cases[i][0], &error), &error, cases[i][1]);
    }
}

TEST(a_model_of_another_instruction_set_is_refused)
{
    struct error error;
    check_refusal(model_open(&(struct model_request){.cpu = "zen5", .isa = ISA_AARCH64}, &error), &error,
                  "zen5 is a model for x86-64, but the program is for aarch64");
}

/* Either it is refused by name, or the core can run on it. */
static void try_setting(const struct key *key, uint32_t value)
{
    char *choice = text_format("zen5;%s=%u", key->name, value);
    struct error error;
    struct model *model = open_model(choice, &error);
    if (model) {
        struct rig *rig = rig_open(choice);
        const struct block *block = rig_block(rig, RIG_CODE + 60, "48010e 48f7f1 f3aa 75f6");
        for (int i = 0; i < 20; i++)
            rig_run(rig, block, i % 3 ? RIG_CODE + 60 : 0, RIG_DATA + 60 * i, RIG_DATA + 60 * i, 1, RIG_DATA,
                    99);
        assert_true(rig->totals[EVENT_CYCLES] > 0);
        rig_close(rig);
    } else {
        assert_non_null(strstr(error.message, strchr(key->name, '.') + 1));
    }
    model_close(model);
    free(choice);
}

TEST(every_count_works_at_both_of_its_limits)
{
    for (const struct key *key = model_keys; key->name; key++)
        if (key->kind == VALUE_COUNT && !text_starts_with(key->name, "identity.")) {
            try_setting(key, key->least);
            try_setting(key, key->most);
        }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_built_in_model_reads_back_from_its_own_text),
        cmocka_unit_test(a_model_has_the_values_of_the_one_that_it_extends),
        cmocka_unit_test(line_ends_marks_case_and_spaces_make_no_difference),
        cmocka_unit_test(the_digest_follows_values_and_costs_but_not_descriptions),
        cmocka_unit_test(a_changed_model_does_not_claim_the_measured_error),
        cmocka_unit_test(changing_a_cache_does_not_change_what_the_program_is_told),
        cmocka_unit_test(a_cost_can_be_corrected_by_pattern_and_the_last_match_wins),
        cmocka_unit_test(a_bad_setting_is_refused_by_name),
        cmocka_unit_test(a_bad_file_is_refused_by_line),
        cmocka_unit_test(a_model_of_another_instruction_set_is_refused),
        cmocka_unit_test(every_count_works_at_both_of_its_limits),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
