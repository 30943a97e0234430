@ A seed that sets timers going, takes exceptions, and has registers that point at the system's.
    .syntax unified
    .thumb
    .fpu fpv4-sp-d16
    .word 0x20001000, _start
    .rept 18
    .word handler
    .endr

    .global _start
    .thumb_func
_start:
    ldr r4, =0xe000e010
    ldr r5, =0xe000ed00
    ldr r6, =0x20000800
    ldr r7, =0xe000e100
    mov r0, 0xf00000
    str r0, [r5, 0x88]
    movs r0, 99
    str r0, [r4, 4]
    str r0, [r4]
    str r0, [r7]
    msr psp, r6
1:  vadd.f32 s0, s0, s1
    str r0, [r7, 0x100]
    svc 0
    movs r0, 5
    mov r1, r6
    bkpt 0xab
    wfi
    b 1b

    .thumb_func
handler:
    push {r4, lr}
    ldr r0, [r5, 4]
    vmov s0, r0
    pop {r4, pc}
