/* The spellings of a demangled function name. The caller frees the results. */
#pragma once

#include "base/common.h"

/* Without what compilers add to their copies: ".constprop.0", " [clone .isra.0]", Rust's hash. */
char *function_name_base(const char *name);

/* "ns::sort<int>(int*) const" gives "ns::sort". It drops a return type too. */
char *function_name_short(const char *name);

enum name_match {
    NAME_DIFFERS,
    NAME_ENDS_SO,      /* `typed` lacks a namespace or class */
    NAME_IS_SHORTENED, /* `typed` lacks only parameters, template arguments or a return type */
    NAME_IS_SAME,
};

enum name_match function_name_match(const char *name, const char *typed);
