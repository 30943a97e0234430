/* Declares the handlers in system_calls.def, so that the compiler checks each against its row. */
#pragma once

#include "linux/internal.h"

#define TYPE_INT int
#define TYPE_BITS int
#define TYPE_MODE int
#define TYPE_AT int
#define TYPE_LONG int64_t
#define TYPE_SIZE uint64_t
#define TYPE_WORD uint64_t
#define TYPE_PAGE uint64_t
#define TYPE_TEXT uint64_t

/* EACH(f, A, B) is f(0, A) f(1, B), for up to six kinds. */
#define EACH(f, ...) \
    EACH_PICK(f, ##__VA_ARGS__, EACH6, EACH5, EACH4, EACH3, EACH2, EACH1, EACH0)(f, ##__VA_ARGS__)
#define EACH_PICK(f, a, b, c, d, e, g, picked, ...) picked
#define EACH0(f)
#define EACH1(f, a) f(0, a)
#define EACH2(f, a, b) EACH1(f, a) f(1, b)
#define EACH3(f, a, b, c) EACH2(f, a, b) f(2, c)
#define EACH4(f, a, b, c, d) EACH3(f, a, b, c) f(3, d)
#define EACH5(f, a, b, c, d, e) EACH4(f, a, b, c, d) f(4, e)
#define EACH6(f, a, b, c, d, e, g) EACH5(f, a, b, c, d, e) f(5, g)

#define PARAMETER(index, kind) , TYPE_##kind
#define HANDLED(name, x86_64, aarch64, ...) \
    int64_t sys_##name(struct process *EACH(PARAMETER, ##__VA_ARGS__));
#include "linux/system_calls.def"
