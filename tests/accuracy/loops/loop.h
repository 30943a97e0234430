/* What surrounds each generated loop. Denormals are flushed, and cl is 7. */
#pragma once

#include "workload.h"

enum { ROUNDS = 10000 };

static char *buffer;

static void prepare(size_t unused)
{
    (void)unused;
    buffer = buffer ?: reserve(32 * KIB);
    __builtin_ia32_ldmxcsr(0x9fc0);
}

__asm__(".text; .p2align 6; leaf: ret");

#define LOOP(name, offset, body)                                                                      \
    static uint64_t name(size_t rounds)                                                               \
    {                                                                                                 \
        register char *data __asm__("r15") = buffer;                                                  \
        __asm__ volatile(                                                                             \
            ".intel_syntax noprefix; sub rsp, 128; vzeroall; xor r14d, r14d; mov eax, 1; mov ecx, 7;" \
            "jmp 1f; .p2align 6; .fill " #offset ", 1, 0; 1: " body "; dec rbx; jnz 1b;"              \
            "vzeroupper; add rsp, 128; .att_syntax"                                                   \
            : "+b"(rounds)                                                                            \
            : "r"(data)                                                                               \
            : "rax", "rcx", "rdx", "rsi", "rdi", "r8", "r9", "r10", "r11", "r12", "r13", "r14", "cc", \
              "memory");                                                                              \
        return 0;                                                                                     \
    }
