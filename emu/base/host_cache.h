/* The cache of the machine that we run on, as opposed to the modelled ones. */
#pragma once

#include "base/common.h"

enum { HOST_LINE = 64, HOST_HUGE_PAGE = 2 << 20 };

/* `size` should be a constant. The address need not be valid. */
ALWAYS_INLINE void host_prefetch(const void *start, size_t size)
{
#pragma GCC unroll 16
    for (size_t offset = 0; offset < size; offset += HOST_LINE)
        __builtin_prefetch((const void *)((uintptr_t)start + offset));
}

/* The lists that one stage leaves for the next were last used by another core, which can be as far off as
 * memory. So whoever goes along one asks for it this many bytes ahead. */
enum { STREAM_AHEAD = 1024 };

ALWAYS_INLINE void host_will_read(const void *place)
{
    __builtin_prefetch((const void *)((uintptr_t)place + STREAM_AHEAD));
}

ALWAYS_INLINE void host_will_write(const void *place)
{
#ifdef __x86_64__ /* where the compiler's default is a prefetch for reading */
    __asm__("prefetchw %c1(%0)" : : "r"(place), "i"(STREAM_AHEAD));
#else
    __builtin_prefetch((const void *)((uintptr_t)place + STREAM_AHEAD), 1);
#endif
}
