#include "image/function_name.h"

#include <stdlib.h>

#include "test.h"

static void assert_spelled(char *(*spell)(const char *), const char *name, const char *expected)
{
    char *spelled = spell(name);
    assert_string_equal(spelled, expected);
    free(spelled);
}

TEST(the_base_name_drops_what_compilers_add_to_copies)
{
    assert_spelled(function_name_base, "walk.constprop.0.isra.0", "walk");
    assert_spelled(function_name_base, "walk.llvm.1234567", "walk");
    assert_spelled(function_name_base, "ns::f(int) [clone .part.0]", "ns::f(int)");
    assert_spelled(function_name_base, "app::parse::h0123456789abcdef", "app::parse");
}

TEST(the_base_name_keeps_a_go_package)
{
    assert_spelled(function_name_base, "main.partition", "main.partition");
    assert_spelled(function_name_base, "main.coldStart", "main.coldStart");
}

TEST(the_short_name_drops_types)
{
    assert_int_equal(function_name_match("main.(*T).work", "T.work"), NAME_ENDS_SO);
    assert_spelled(function_name_short, "main.(*T).work", "main.(*T).work");
    assert_spelled(function_name_short, "void ns::sort<std::pair<int, int> >(int*, int (*)(int)) const &",
                   "ns::sort");
    assert_spelled(function_name_short, "(anonymous namespace)::step[abi:cxx11](int)", "step");
    assert_spelled(function_name_short, "ns::(anonymous namespace)::step(int)", "ns::step");
    assert_spelled(function_name_short, "bool f()::{unnamed type}::get<int>()", "f::{unnamed type}::get");
    assert_spelled(function_name_short, "[generated]", "[generated]");
}

TEST(the_short_name_keeps_an_operator)
{
    assert_spelled(function_name_short, "std::less<int>::operator()(int, int) const",
                   "std::less::operator()");
    assert_spelled(function_name_short, "stream::operator<<(int)", "stream::operator<<");
    assert_spelled(function_name_short, "std::operator>><char, traits<char> >(int)", "std::operator>>");
    assert_spelled(function_name_short, "pointer<T>::operator->()", "pointer::operator->");
    assert_spelled(function_name_short, "operator new(unsigned long)", "operator new");
}

TEST(a_rust_method_goes_by_its_type)
{
    const char *name = "<app::Grid<T> as core::ops::Index<usize>>::index";
    assert_spelled(function_name_short, name, "app::Grid::index");
    assert_int_equal(function_name_match(name, "Grid::index"), NAME_ENDS_SO);
    assert_spelled(function_name_short, "<std::fs::File>::open::<&str>", "std::fs::File::open");
}

TEST(a_fuller_name_is_a_better_match)
{
    const char *name = "int ns::twice<int>(int)";
    assert_int_equal(function_name_match(name, name), NAME_IS_SAME);
    assert_int_equal(function_name_match("walk.isra.0", "walk"), NAME_IS_SAME);
    assert_int_equal(function_name_match(name, "ns::twice"), NAME_IS_SHORTENED);
    assert_int_equal(function_name_match(name, "ns::twice<int>"), NAME_IS_SHORTENED);
    assert_int_equal(function_name_match(name, "twice"), NAME_ENDS_SO);
}

TEST(part_of_a_word_or_a_parameter_is_no_match)
{
    assert_int_equal(function_name_match("sidewalk", "walk"), NAME_DIFFERS);
    assert_int_equal(function_name_match("walker", "walk"), NAME_DIFFERS);
    assert_int_equal(function_name_match("f(ns::walk)", "walk"), NAME_DIFFERS);
    assert_int_equal(function_name_match("walk.isra.0", "0"), NAME_DIFFERS);
    assert_int_equal(function_name_match("walk", ""), NAME_DIFFERS);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_base_name_drops_what_compilers_add_to_copies),
        cmocka_unit_test(the_base_name_keeps_a_go_package),
        cmocka_unit_test(the_short_name_drops_types),
        cmocka_unit_test(the_short_name_keeps_an_operator),
        cmocka_unit_test(a_rust_method_goes_by_its_type),
        cmocka_unit_test(a_fuller_name_is_a_better_match),
        cmocka_unit_test(part_of_a_word_or_a_parameter_is_no_match),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
