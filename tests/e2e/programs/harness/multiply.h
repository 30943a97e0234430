/* A chain of multiplies, which take three cycles each. */
#pragma once

#ifndef MULTIPLIES
#define MULTIPLIES 1000
#endif

static inline unsigned long multiply(unsigned long value, int times)
{
    for (int i = 0; i < times; i++)
        __asm__ volatile("imul %0, %0" : "+r"(value));
    return value;
}

/* The same instructions but one, at a third of the cost. */
static inline unsigned long add(unsigned long value, int times)
{
    for (int i = 0; i < times; i++)
        __asm__ volatile("add %0, %0" : "+r"(value));
    return value;
}
