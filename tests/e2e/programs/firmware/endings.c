/* Firmware that goes wrong, or never exits, in the way that its argument names. */
#include <string.h>

#include "cyclometer.h"
#include "system.h"

static volatile uint32_t ticks;

void SysTick_Handler(void)
{
    ticks++;
}

static void unknown_address(void)
{
    printf("%x\n", (unsigned)REGISTER(0x60001000)); /* the unknown address */
}

static void polling(void)
{
    while (!(REGISTER(0x40007004) & 8)) /* the wait */
        ;
}

static void polling_with_ticks(void)
{
    start_ticks(2000);
    polling();
}

static void fault(void)
{
    ASM("udf 0"); /* the fault */
}

static void no_handler(void)
{
    ISER = ISPR = 1;
}

static void wild_jump(void)
{
    ((void (*)(void))0x30000001)(); /* the jump */
    ticks++;
}

static void write_flash(void)
{
    REGISTER(0x08000100) = 1;
}

static void overflow(void)
{
    ASM("mov sp, %0; svc 0" : : "r"(0x20000010));
}

static void idle(void)
{
    for (;;)
        ;
}

static void asleep(void)
{
    for (;;)
        ASM("wfi");
}

static void idle_with_ticks(void)
{
    start_ticks(2000);
    asleep();
}

static void long_delay(void)
{
    start_ticks(2000);
    while (ticks < 500)
        ;
    puts("waited");
}

static void uart(void)
{
    REGISTER(0x40023800) |= 1 << 24;
    while (!(REGISTER(0x40023800) & 1 << 25))
        ;
    for (const char *letter = "ready\n"; *letter; letter++) {
        while (!(REGISTER(0x40011000) & 0x80))
            ;
        REGISTER(0x40011004) = (unsigned char)*letter;
    }
    REGISTER(0x42000000 + 0x20014 * 32 + 5 * 4) = 1;
    printf("%x\n", (unsigned)REGISTER(0x40020014));
}

static void counter(void)
{
    DWT_CTRL |= 1;
    uint32_t start = CYCCNT;
    CYCLOMETER_BEGIN("timed");
    for (volatile int i = 0; i < 1000; i++)
        ;
    CYCLOMETER_END("timed");
    printf("%u\n", (unsigned)(CYCCNT - start));
}

static void fast_flash(void)
{
    REGISTER(0x40023c00) = 0;
    counter();
}

/* It writes "movs r0, N; bx lr", and calls it. */
static void rewritten(void)
{
    static volatile uint32_t code;
    for (int i = 1; i <= 3; i++) {
        code = 0x47702000 + i;
        SETTLE();
        printf("%d", ((int (*)(void))((uint32_t)&code + 1))());
    }
}

int main(int argc, char **argv)
{
#define WAY(name)   \
    {               \
#name, name \
    }
    static const struct {
        const char *name;
        void (*run)(void);
    } ways[] = {WAY(unknown_address),
                WAY(polling),
                WAY(polling_with_ticks),
                WAY(fault),
                WAY(no_handler),
                WAY(wild_jump),
                WAY(write_flash),
                WAY(overflow),
                WAY(idle),
                WAY(asleep),
                WAY(idle_with_ticks),
                WAY(long_delay),
                WAY(uart),
                WAY(counter),
                WAY(fast_flash),
                WAY(rewritten)};
    for (size_t i = 0; argc > 1 && i < sizeof ways / sizeof *ways; i++)
        if (strcmp(argv[1], ways[i].name) == 0)
            ways[i].run();
}
