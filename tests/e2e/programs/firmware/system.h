/* The core's registers, for the tests' firmware. */
#pragma once

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

#define REGISTER(address) (*(volatile uint32_t *)(address))
#define CYCCNT REGISTER(0xe0001004)
#define DWT_CTRL REGISTER(0xe0001000)
#define SYST_CSR REGISTER(0xe000e010)
#define SYST_RVR REGISTER(0xe000e014)
#define SYST_CVR REGISTER(0xe000e018)
#define ISER REGISTER(0xe000e100)
#define ICER REGISTER(0xe000e180)
#define ISPR REGISTER(0xe000e200)
#define IABR REGISTER(0xe000e300)
#define IPR REGISTER(0xe000e400)
#define ICSR REGISTER(0xe000ed04)
#define AIRCR REGISTER(0xe000ed0c)
#define CCR REGISTER(0xe000ed14)
#define SHPR3 REGISTER(0xe000ed20)
#define SHCSR REGISTER(0xe000ed24)
#define CFSR REGISTER(0xe000ed28)
#define HFSR REGISTER(0xe000ed2c)
#define FPCCR REGISTER(0xe000ef34)

#define PEND_SV (1 << 28)
#define ASM __asm__ volatile
#define SETTLE() ASM("dsb; isb" ::: "memory")
#define SPECIAL(name)                       \
    ({                                      \
        uint32_t value;                     \
        ASM("mrs %0, " name : "=r"(value)); \
        (unsigned)value;                    \
    })

static inline void start_ticks(uint32_t period)
{
    SYST_RVR = period - 1;
    SYST_CVR = 0;
    SYST_CSR = 7;
}
