#include "test.h"

#include <stdlib.h>

#include "base/embedded.h"
#include "model/costs.h"

static struct error error;

static struct ports declared(const char *text)
{
    struct ports ports = {0};
    assert_true(ports_declare(&ports, text, &error));
    return ports;
}

static struct cost found(const char *table_name, const char *form)
{
    struct cost_table table;
    struct cost cost;
    assert_true(cost_table_open(&table, table_name, &error));
    assert_true(cost_table_find(&table, form, &cost));
    return cost;
}

TEST(a_set_of_ports_reads_back_as_it_was_written)
{
    static const struct {
        const char *text;
        uint32_t set;
    } cases[] = {{"p0", 0x01}, {"p01A", 0x07}, {"div", 0x08}, {"p1/div/br1", 0x1a}};
    struct ports ports = declared("p01A div br1 p0");
    assert_int_equal(ports.count, 5);
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        uint32_t set;
        assert_true(ports_parse(&ports, cases[i].text, &set, &error));
        assert_int_equal(set, cases[i].set);
        assert_string_equal(ports_format(&ports, set).text, cases[i].text);
    }
}

TEST(a_cost_lists_its_narrowest_use_first)
{
    struct ports ports = declared("p015 div");
    struct cost cost;
    assert_true(cost_parse(&ports, " 3\t10(2)  p015*2 div*6 ", &cost, &error));
    assert_int_equal(cost.micro_ops, 3);
    assert_int_equal(cost.latency, 10);
    assert_int_equal(cost.accumulator_latency, 2);
    assert_int_equal(cost.use_count, 2);
    assert_int_equal(cost.uses[0].ports, 0x8);
    assert_int_equal(cost.uses[0].cycles, 6);
    assert_int_equal(cost.uses[1].ports, 0x7);
    assert_int_equal(cost.uses[1].cycles, 2);
}

TEST(a_bad_cost_is_refused_with_its_cause)
{
    static const char *const cases[][2] = {
        {"", "micro-ops"},
        {"1", "latency"},
        {"1 -3 p0", "latency"},
        {"1 99999999999999999999", "up to 65535"},
        {"1 2(3)", "no larger"},
        {"1 1 p7", "no port 'p7': the ports are p01"},
        {"1 1 p0*", "cycles of work"},
        {"1 1 p0,p1", "expected ports"},
        {"1 1 p0 p0 p0 p0 p0 p0 p0 p0 p0", "at most 8"},
    };
    struct ports ports = declared("p01");
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct cost cost;
        assert_false(cost_parse(&ports, cases[i][0], &cost, &error));
        if (!strstr(error.message, cases[i][1]))
            fail_msg("'%s' gave: %s", cases[i][0], error.message);
    }
}

TEST(a_core_has_at_most_32_ports)
{
    struct ports ports = declared("a0123456789 b0123456789 c0123456789 d01");
    assert_false(ports_declare(&ports, "e", &error));
}

/* Intel's optimisation manual: a multiply takes 3 cycles, on port 1. */
TEST(a_load_is_left_out_of_its_instructions_cost)
{
    struct cost multiply = found("skylake", "imul r64,m64");
    assert_int_equal(multiply.micro_ops, 1);
    assert_int_equal(multiply.latency, 3);
    assert_int_equal(multiply.use_count, 1);
    assert_int_equal(multiply.uses[0].ports, 1 << 1);
}

TEST(plain_loads_and_stores_compute_nothing)
{
    static const char *const tables[] = {"skylake", "icelake", "goldencove", "zen3", "zen4"};
    static const char *const forms[] = {"mov r64,m64", "mov m32,r32", "push r64", "pop r64",
                                        "vmovups ymm,m256"};
    for (size_t table = 0; table < COUNT_OF(tables); table++) {
        for (size_t form = 0; form < COUNT_OF(forms); form++) {
            struct cost cost = found(tables[table], forms[form]);
            assert_int_equal(cost.micro_ops, 1);
            assert_int_equal(cost.latency + cost.use_count, 0);
        }
    }
}

TEST(a_masked_form_with_no_row_costs_what_the_plain_one_does)
{
    assert_int_equal(found("icelake", "vaddps zmm,zmm,zmm {k}").latency, 4);
}

TEST(a_part_of_a_form_finds_nothing)
{
    struct cost_table table;
    struct cost cost;
    assert_false(cost_table_open(&table, "pentium", &error));
    assert_true(cost_table_open(&table, "zen4", &error));
    assert_false(cost_table_find(&table, "add r64", &cost));
    assert_false(cost_table_find(&table, "", &cost));
    assert_false(cost_table_find(&table, "zzz", &cost));
}

TEST(every_row_of_every_table_can_be_found)
{
    size_t rows = 0;
    for (const struct embedded_file *file = embedded_files; file->path; file++) {
        char name[64], form[128];
        struct cost_table table;
        struct cost cost;
        if (sscanf(file->path, "cost_models/tables/%63[^.]", name) != 1)
            continue;
        assert_true(cost_table_open(&table, name, &error));
        for (const char *row = table.rows; row < table.end; row = strchr(row, '\n') + 1, rows++) {
            snprintf(form, sizeof form, "%.*s", (int)(strchr(row, '\t') - row), row);
            if (!cost_table_find(&table, form, &cost))
                fail_msg("%s: '%s' is out of order", name, form);
        }
    }
    assert_true(rows > 20000);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_set_of_ports_reads_back_as_it_was_written),
        cmocka_unit_test(a_cost_lists_its_narrowest_use_first),
        cmocka_unit_test(a_bad_cost_is_refused_with_its_cause),
        cmocka_unit_test(a_core_has_at_most_32_ports),
        cmocka_unit_test(a_load_is_left_out_of_its_instructions_cost),
        cmocka_unit_test(plain_loads_and_stores_compute_nothing),
        cmocka_unit_test(a_masked_form_with_no_row_costs_what_the_plain_one_does),
        cmocka_unit_test(a_part_of_a_form_finds_nothing),
        cmocka_unit_test(every_row_of_every_table_can_be_found),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
