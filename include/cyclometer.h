/* Bookmarks for Cyclometer. Copy this file into your project: it needs no library and no flag.
 *
 *     CYCLOMETER_BEGIN("parse");
 *     parse(input);
 *     CYCLOMETER_END("parse");
 *
 * Then `cyclometer report --by region` shows what ran between the two. The name is a string literal.
 * Regions may nest, overlap and repeat, and each thread has its own.
 *
 * CYCLOMETER_SCOPE("parse"); is a declaration, whose region ends on any way out of the enclosing block: a
 * return, a goto, or an exception (in C, with -fexceptions). Only longjmp and exit pass it by.
 *
 * A bookmark is one nop, whose address and name are in an ELF note. The compiler moves no use of
 * memory across it, but may move work on registers alone, or drop a result that nothing reads.
 * CYCLOMETER_KEEP(value) makes it have `value` ready at that point.
 *
 * Where Cyclometer cannot run, or with CYCLOMETER_DISABLE defined, bookmarks compile to nothing.
 *
 * SPDX-License-Identifier: MIT
 *
 * Copyright (c) The Cyclometer contributors
 *
 * Permission is hereby granted, free of charge, to any person obtaining a copy of this software and
 * associated documentation files (the "Software"), to deal in the Software without restriction,
 * including without limitation the rights to use, copy, modify, merge, publish, distribute,
 * sublicense, and/or sell copies of the Software, and to permit persons to whom the Software is
 * furnished to do so, subject to the following conditions:
 *
 * The above copyright notice and this permission notice shall be included in all copies or
 * substantial portions of the Software.
 *
 * THE SOFTWARE IS PROVIDED "AS IS", WITHOUT WARRANTY OF ANY KIND, EXPRESS OR IMPLIED, INCLUDING BUT
 * NOT LIMITED TO THE WARRANTIES OF MERCHANTABILITY, FITNESS FOR A PARTICULAR PURPOSE AND
 * NONINFRINGEMENT. IN NO EVENT SHALL THE AUTHORS OR COPYRIGHT HOLDERS BE LIABLE FOR ANY CLAIM,
 * DAMAGES OR OTHER LIABILITY, WHETHER IN AN ACTION OF CONTRACT, TORT OR OTHERWISE, ARISING FROM, OUT
 * OF OR IN CONNECTION WITH THE SOFTWARE OR THE USE OR OTHER DEALINGS IN THE SOFTWARE. */
#ifndef CYCLOMETER_H
#define CYCLOMETER_H

#if defined(__GNUC__) && defined(__ELF__) && !defined(CYCLOMETER_DISABLE) && \
    ((defined(__LP64__) && (defined(__x86_64__) || defined(__aarch64__))) || \
     (defined(__ARM_ARCH_PROFILE) && __ARM_ARCH_PROFILE == 'M'))

#define CYCLOMETER_BEGIN(name) CYCLOMETER_BOOKMARK_(1, name)
#define CYCLOMETER_END(name) CYCLOMETER_BOOKMARK_(2, name)
#define CYCLOMETER_SCOPE(name) CYCLOMETER_SCOPE_NUMBERED_(name, __COUNTER__)
#define CYCLOMETER_KEEP(value) __asm__ __volatile__("" : : "r,m"(value) : "memory")

/* GCC would take the note's many lines for much code, and inline less. */
#if __GNUC__ >= 9
#define CYCLOMETER_ASM_ __asm__ __volatile__ __inline__
#else
#define CYCLOMETER_ASM_ __asm__ __volatile__
#endif

/* A relocation that changes no byte, but keeps a linker from folding functions that differ only in their
 * bookmarks. */
#if !defined(__clang__) || __clang_major__ >= 13
#define CYCLOMETER_UNIQUE_ ".reloc 880b, BFD_RELOC_NONE, 881f\n"
#else
#define CYCLOMETER_UNIQUE_ ""
#endif

/* In firmware the note takes no room in the chip, so it has no address to measure from. */
#ifdef __arm__
#define CYCLOMETER_FLAGS_ "?"
#define CYCLOMETER_PLACE_ "880b"
#define CYCLOMETER_ARGUMENT_ "r0"
#else
#define CYCLOMETER_FLAGS_ "a?"
#define CYCLOMETER_PLACE_ "880b - ."
#define CYCLOMETER_ARGUMENT_ "x0"
#endif

/* The note's owner is "Cyclometer" and its type is 1 to begin or 2 to end. It holds the distance from
 * its content to the nop, in 4 bytes, and then the name. Type 3 ends the region whose name the first
 * argument's register points to.
 *
 * Numbered labels let the compiler copy the statement. The flag "?" has the linker drop the note along
 * with a duplicate of its function. Without "a", gold would collect an unused function and then fail
 * on its note. The barriers stand apart because clobbers would give meaning to a % in the name. */
/* clang-format off */
#define CYCLOMETER_NOTE_(type, quoted_name)             \
    "880: nop\n"                                        \
    CYCLOMETER_UNIQUE_                                  \
    ".pushsection .note.cyclometer, \""                 \
    CYCLOMETER_FLAGS_ "\", \"note\"\n"                  \
    ".balign 4\n"                                       \
    ".4byte 11, 882f - 881f, " #type "\n"               \
    ".asciz \"Cyclometer\"\n"                           \
    ".balign 4\n"                                       \
    "881: .4byte " CYCLOMETER_PLACE_ "\n"               \
    ".ascii " quoted_name "\n"                          \
    ".byte 0\n"                                         \
    "882: .balign 4\n"                                  \
    ".popsection"

#define CYCLOMETER_BOOKMARK_(type, name)                                \
    do {                                                                \
        (void)sizeof("" name); /* The name must be a string literal. */ \
        __asm__ __volatile__("" : : : "memory");                        \
        CYCLOMETER_ASM_(CYCLOMETER_NOTE_(type, #name));                 \
        __asm__ __volatile__("" : : : "memory");                        \
    } while (0)

#define CYCLOMETER_SCOPE_NUMBERED_(name, number) CYCLOMETER_SCOPE_VARIABLE_(name, number)
#define CYCLOMETER_SCOPE_VARIABLE_(name, number)                        \
    __attribute__((__cleanup__(cyclometer_end_scope_), __unused__))     \
    const char *const cyclometer_scope_##number = __extension__({ CYCLOMETER_BEGIN(name); "" name; })

static __inline__ __attribute__((__always_inline__, __artificial__, __unused__))
void cyclometer_end_scope_(const char *const *name)
{
#ifdef __x86_64__
    CYCLOMETER_ASM_(CYCLOMETER_NOTE_(3, "\"\"") : : "D"(*name) : "memory");
#else
    register const char *argument __asm__(CYCLOMETER_ARGUMENT_) = *name;
    CYCLOMETER_ASM_(CYCLOMETER_NOTE_(3, "\"\"") : : "r"(argument) : "memory");
#endif
}
/* clang-format on */

#else

#define CYCLOMETER_BEGIN(name) ((void)sizeof("" name))
#define CYCLOMETER_END(name) ((void)sizeof("" name))
#define CYCLOMETER_SCOPE(name) ((void)sizeof("" name))
#define CYCLOMETER_KEEP(value) ((void)(value))

#endif
#endif
