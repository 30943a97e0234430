/* With no library or vector table: prints a line, and runs pieces whose cycles the manuals give. */
#define PIECE(name) .global name; .thumb_func; .balign 8; name:

    .syntax unified
    .thumb
PIECE(_start)
    bl hundred_rounds
    bl save_and_restore
    movs r0, 4                  /* SYS_WRITE0 */
    adr r1, greeting
    bkpt 0xab
    movs r0, 0x18               /* SYS_EXIT */
    ldr r1, =0x20026
    bkpt 0xab

PIECE(hundred_rounds)
    movs r0, 100
1:  subs r0, 1
    bne 1b
    bx lr

PIECE(save_and_restore)
    push {r4, r5, r6, lr}
    pop {r4, r5, r6, pc}

    .balign 4
greeting:
    .asciz "counted\n"
