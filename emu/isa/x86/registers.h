/* How instruction records number x86's registers. Within a file the order is the machine code's. */
#pragma once

enum x86_register {
    X86_GENERAL = 1,
    X86_RAX = X86_GENERAL,
    X86_RCX,
    X86_RDX,
    X86_RBX,
    X86_RSP,
    X86_RBP,
    X86_RSI,
    X86_RDI,
    X86_VECTOR = X86_GENERAL + 16,
    X86_MASK = X86_VECTOR + 32,
    X86_MMX = X86_MASK + 8,
    X86_CARRY = X86_MMX + 8,
    X86_FLAGS, /* sign, zero, overflow, parity and adjust */
    X86_X87,   /* the top of its stack */
    X86_REGISTER_END = X86_X87 + 8
};
