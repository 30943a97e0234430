// Random updates all over 2 MiB, behind a branch that cannot be predicted, by way of a call.
    .globl _start
_start:
    mov w0, 1
    mov w19, 30000
    ldr w20, =1664525
    ldr w21, =1013904223
    ldr x22, =table
1:  bl update
    subs w19, w19, 1
    b.ne 1b
    mov x8, 94                          // exit_group
    mov x0, 0
    svc 0

update:
    madd w0, w0, w20, w21
    lsr w1, w0, 11
    tbz w0, 20, 1f
    ldr x2, [x22, x1]                   // unaligned, so some cross a line or a page
    add x2, x2, x0
    str x2, [x22, x1]
1:  ret

    .bss
table:
    .skip (2 << 20) + 8
