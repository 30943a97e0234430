// Pairs, dc zva, NEON with fused multiply-adds, and a divider, over 256 KiB.
    .globl _start
_start:
    ldr x20, =source
    ldr x21, =copy
    fmov v0.4s, 1.0
    mov x1, x20
    mov x2, x21
1:  stp q0, q0, [x1], 32
    stp q0, q0, [x1], 32
    dc zva, x2
    add x2, x2, 64
    cmp x1, x21
    b.lo 1b

    mov w19, 4
2:  mov x1, x20
    mov x2, x21
3:  ld2 {v0.4s, v1.4s}, [x1], 32
    ldp q2, q3, [x2]
    fmla v2.4s, v0.4s, v0.4s
    fmla v3.4s, v1.4s, v1.4s
    stp q2, q3, [x2], 32
    udiv w3, w1, w19
    cmp x1, x21
    b.lo 3b
    subs w19, w19, 1
    b.ne 2b

    mov x8, 94                          // exit_group
    mov x0, 0
    svc 0

    .bss
source:
    .skip 131072
copy:
    .skip 131072
