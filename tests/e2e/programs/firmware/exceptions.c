/* Priorities, nesting, masks, faults and floating-point frames. It prints the order in which things happen.
 */
#include "system.h"

static volatile uint32_t pend_in_handler, ticks;
static volatile float scratch = 1.5F;

static void pend(uint32_t interrupts)
{
    ISPR = interrupts;
    SETTLE();
}

static void handle(uint32_t code)
{
    uint32_t more = pend_in_handler;
    pend_in_handler = 0;
    printf(" %u:%x(", SPECIAL("ipsr"), (unsigned)code & 0xff);
    pend(more);
    printf(")");
}

#define HANDLER(name)                                  \
    void name(void)                                    \
    {                                                  \
        handle((uint32_t)__builtin_return_address(0)); \
    }
HANDLER(IRQ0_Handler)
HANDLER(IRQ1_Handler)
HANDLER(PendSV_Handler)
HANDLER(NMI_Handler)
HANDLER(SVC_Handler)

void SysTick_Handler(void)
{
    ticks++;
    scratch = scratch * 0.5F + 1;
}

/* It goes on after the instruction, which has two bytes unless it divides. */
__attribute__((used)) static void report_fault(uint32_t *frame)
{
    printf(" fault %u", SPECIAL("ipsr"));
    frame[6] += *(uint16_t *)frame[6] >= 0xe800 ? 4 : 2;
#ifdef __thumb2__
    printf(" %x %x", (unsigned)CFSR, (unsigned)HFSR);
    CFSR = HFSR = UINT32_MAX;
#endif
}

__attribute__((naked)) void HardFault_Handler(void)
{
    ASM("mov r0, sp; ldr r1, =report_fault; bx r1; .ltorg");
}
void UsageFault_Handler(void) __attribute__((alias("HardFault_Handler")));

static void try_order(const char *what, uint32_t priorities, uint32_t first, uint32_t then)
{
    printf("\n%s:", what);
    IPR = priorities;
    pend_in_handler = then;
    pend(first);
}

static void try_masks(void)
{
    ASM("cpsid i");
    try_order("masked", 0, 1, 0);
    ICSR = 1U << 31;
    SETTLE();
    printf(" pending %x %x", (unsigned)ISPR, (unsigned)ICSR & 0x005ff000);
    ASM("wfi; cpsie i; isb");
    ICER = 1;
    try_order("disabled", 0, 1, 0);
    printf(" enabled");
    ISER = 1;
    SETTLE();
#ifdef __thumb2__
    ASM("msr basepri, %0; msr basepri_max, %1" : : "r"(0x80), "r"(0xc0));
    try_order("basepri", 0x4080, 3, 0);
    printf(" %x", SPECIAL("basepri"));
    ASM("msr basepri, %0; isb" : : "r"(0));
    AIRCR = 0x05fa0600;
    try_order("one group", 0x0040, 1, 2);
    AIRCR = 0x05fa0000;
#endif
}

static void try_faults(void)
{
    static uint32_t words[2];
    uint32_t address = (uint32_t)words + 1;
    printf("\nfaults:");
    ASM("udf 0");
#ifdef __thumb2__
    SHCSR = 1 << 18;
    ASM("ldm %0!, {r2, r3}" : "+l"(address) : : "r2", "r3");
    CCR |= 3 << 3;
    SETTLE();
    ASM("udiv r2, %0, %0" : : "r"(0) : "r2");
#endif
    ASM("ldr r2, [%0]" : : "l"(address) : "r2");
#ifdef __thumb2__
    CCR &= ~(3U << 3);
#endif
}

#ifdef __ARM_FP
__attribute__((naked)) void IRQ2_Handler(void)
{
    ASM("ldr r0, =0xe000ef34; ldr r1, [r0]; vmov s0, r0; ldr r2, [r0]; and r1, 1; bfi r1, r2, 1, 1;"
        "bfi r1, lr, 8, 8; ldr r0, =ticks; str r1, [r0]; bx lr; .ltorg");
}

static void try_floats(const char *what, uint32_t control)
{
    uint32_t kept;
    FPCCR = control;
    ASM("vmov s0, %1; str %2, [%3]; dsb; isb; vmov %0, s0"
        : "=r"(kept)
        : "r"(1234), "r"(4), "r"(&ISPR)
        : "s0", "memory");
    printf("\n%s: %u %x", what, (unsigned)kept, (unsigned)ticks);
}
#endif

/* Ticks come at every place in it, in IT blocks too. */
static void work_through_ticks(void)
{
    uint32_t hash = 1;
    float sum = 0;
    ticks = 0;
    start_ticks(997);
    for (int i = 0; i < 20000; i++) {
        hash = hash & 4 ? hash * 33 + i : hash > 99999 ? hash >> 3 : ~hash;
        sum += (float)(hash & 7);
    }
    while (ticks < 3)
        ASM("wfi");
    SYST_CSR = 0;
    printf("\nwork: %x %d\n", (unsigned)hash, (int)sum);
}

int main(void)
{
    ISER = 7;
    try_order("nested", 0x4080, 1, 2);
    try_order("chained", 0x8040, 1, 2);
    try_order("equal", 0, 3, 0);
    try_order("urgent first", 0x0040, 3, 0);
    printf("\nsystem:");
    SHPR3 = 0xc0 << 16;
    ICSR = PEND_SV;
    SETTLE();
    ASM("svc 0");
    try_masks();
    try_faults();
#ifdef __ARM_FP
    try_floats("lazy", 3U << 30);
    try_floats("eager", 2U << 30);
    FPCCR = 3U << 30;
#endif
    work_through_ticks();
    return 7;
}
