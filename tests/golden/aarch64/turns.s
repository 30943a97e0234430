// Two threads spin on each other, and the first then works as long as the clock and the random stream say.
    .globl _start
_start:
    ldr x20, =turn
    mov x8, 220                         // clone
    ldr x0, =0x10f00                    // a thread that shares everything
    ldr x1, =stack_top
    svc 0
    cmp x0, 0
    cset w19, eq                        // the first has the even turns, and the second the odd
1:  ldaxr w0, [x20]
    cmp w0, w19
    b.ne 1b
    add w0, w0, 1
    stlxr w1, w0, [x20]
    cbnz w1, 1b
    add w19, w19, 2
    cmp w19, 5
    b.ne 2f
    mov x8, 93                          // exit, for the second
    svc 0
2:  cmp w19, 6
    b.ne 1b

    mov x8, 278                         // getrandom
    mov x0, x20
    mov x1, 4
    mov x2, 0
    svc 0
    mrs x0, cntvct_el0
    ldr w1, [x20]
    add w0, w0, w1
    and w0, w0, 0xfff
3:  subs w0, w0, 1
    b.pl 3b

    mov x8, 94                          // exit_group
    mov x0, 0
    svc 0

    .bss
turn:
    .skip 4096
stack_top:
