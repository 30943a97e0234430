/* Firmware that filters a block of samples at each tick, and never exits. Its taps are in flash, unless it
 * is built with -DIN_RAM.
 *
 *   make -C samples/firmware
 *   cyclometer run --cpu stm32f407 --measure filter --visits 10 samples/firmware/filter.elf */
#include <stdint.h>

enum { TAPS = 128, BLOCK = 32 };

#define SYSTICK ((volatile uint32_t *)0xe000e010)

#ifndef IN_RAM
const
#endif
    int16_t taps[TAPS] = {3, 11, 24, 40, 52, 56, 52, 40, 24, 11, 3};
int16_t input[TAPS + BLOCK], output[BLOCK];
static volatile uint32_t ticks;

void SysTick_Handler(void)
{
    ticks++;
}

__attribute__((noipa)) static void filter(const int16_t *weights)
{
    for (int i = 0; i < BLOCK; i++) {
        int32_t sum = 0;
        for (int tap = 0; tap < TAPS; tap++)
            sum += weights[tap] * input[i + tap];
        output[i] = (int16_t)(sum >> 8);
    }
}

int main(void)
{
    SYSTICK[1] = 168000 - 1; /* each millisecond */
    SYSTICK[0] = 7;
    for (;;) {
        __asm__ volatile("wfi");
        input[ticks % BLOCK] = (int16_t)ticks;
        filter(taps);
    }
}
