/* A vector table, and the way from reset to newlib's start-up code. */
#include <stdint.h>

extern uint32_t stack_top[], data_start[], data_end[], data_image[];
void _start(void); /* NOLINT(bugprone-reserved-identifier) */

void Reset_Handler(void)
{
#ifdef __ARM_FP
    *(volatile uint32_t *)0xe000ed88 |= 0xf << 20; /* CPACR: turns the FPU on */
#endif
    for (uint32_t *to = data_start, *from = data_image; to < data_end;)
        *to++ = *from++;
    _start();
}

void Default_Handler(void)
{
    for (;;)
        ;
}

#define OPTIONAL __attribute__((weak, alias("Default_Handler")))
OPTIONAL void NMI_Handler(void), HardFault_Handler(void), UsageFault_Handler(void), SVC_Handler(void),
    PendSV_Handler(void), SysTick_Handler(void), IRQ0_Handler(void), IRQ1_Handler(void), IRQ2_Handler(void);

__attribute__((section(".vectors"), used)) static const void *const vectors[] = {
    stack_top,          Reset_Handler,         NMI_Handler,     HardFault_Handler, [6] = UsageFault_Handler,
    [11] = SVC_Handler, [14] = PendSV_Handler, SysTick_Handler, IRQ0_Handler,      IRQ1_Handler,
    IRQ2_Handler};
