/* Three tasks under a pre-emptive scheduler that switches in PendSV, as FreeRTOS does. The last prints how
 * deep each has written into its painted stack. */
#include <string.h>

#include "cyclometer.h"
#include "system.h"

enum { TASKS = 3, WORDS = 512, PAINT = 0xa5 };

static uint32_t stacks[TASKS][WORDS] __attribute__((aligned(8))), *saved[TASKS], scratch[32];
static volatile uint32_t results[TASKS];
static volatile int running = -1;

__attribute__((used)) static uint32_t *choose_task(uint32_t *stack)
{
    if (running >= 0)
        saved[running] = stack;
    running = (running + 1) % TASKS;
    return saved[running];
}

__attribute__((naked)) void PendSV_Handler(void)
{
    ASM("mrs r0, psp\n"
#ifdef __ARM_FP
        "tst lr, 16; it eq; vstmdbeq r0!, {s16-s31}\n"
#endif
        "stmdb r0!, {r4-r11, lr}; bl choose_task; ldmia r0!, {r4-r11, lr}\n"
#ifdef __ARM_FP
        "tst lr, 16; it eq; vldmiaeq r0!, {s16-s31}\n"
#endif
        "msr psp, r0; bx lr");
}

void SysTick_Handler(void)
{
    ICSR = PEND_SV;
}

static void finish(int task, uint32_t result)
{
    results[task] = result;
    for (;;)
        ICSR = PEND_SV;
}

__attribute__((noipa)) static uint32_t descend(int depth)
{
    volatile uint32_t locals[8] = {depth};
    if (!depth) { /* so that it is certainly switched out at its deepest */
        ICSR = PEND_SV;
        SETTLE();
    }
    return (depth ? descend(depth - 1) : 1) + locals[0];
}

__attribute__((noipa)) static float halve(float x)
{
    return x / 2;
}

static void recurse(void)
{
    uint32_t sum = 0;
    for (int i = 0; i < 100; i++)
        sum += descend(10);
    finish(0, sum);
}

static void average(void)
{
    float sum = 0;
    CYCLOMETER_BEGIN("average");
    for (int i = 0; i < 3000; i++)
        sum += halve((float)i);
    CYCLOMETER_END("average");
    finish(1, (uint32_t)sum);
}

static void report(void)
{
    while (!results[0] || !results[1])
        ICSR = PEND_SV;
    SYST_CSR = 0;
    printf("%u %u\n", (unsigned)results[0], (unsigned)results[1]);
    size_t untouched = 0;
    while (((uint8_t *)stacks[0])[untouched] == PAINT)
        untouched++;
    printf("%u\n", (unsigned)(sizeof stacks[0] - untouched / 4 * 4));
    exit(0);
}

int main(void)
{
    enum { SAVED = 17, EXC_RETURN = 8, PC = 15, PSR };
    void (*const entries[TASKS])(void) = {recurse, average, report};
    memset(stacks, PAINT, sizeof stacks);
    for (int i = 0; i < TASKS; i++) {
        saved[i] = &stacks[i][WORDS - SAVED];
        saved[i][EXC_RETURN] = 0xfffffffd;
        saved[i][PC] = (uint32_t)entries[i] & ~1U;
        saved[i][PSR] = 1 << 24;
    }
    puts("start"); /* so that stdout has its buffer before the stack pointer is below the heap */
    SHPR3 = 0xffff0000;
    ASM("msr psp, %0" : : "r"(&scratch[32]));
    start_ticks(1500);
    ICSR = PEND_SV;
    for (;;)
        ;
}
