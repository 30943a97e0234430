/* Integer, branch and system instructions, in the notation of encodings.h. */
#include "isa/aarch64/encodings.h"

/* clang-format off */
const struct encoding_group aarch64_integer_groups[] = {
    /* With a constant */
    {"o..10000 ........ ........ ...ddddd", "adr adrp", .operands = "=Xd imm"},
    {"?o010001 0....... ....:.nn nnnddddd", "add sub", .operands = "=Sd Sn imm"},
    {"?o110001 0....... ....:.nn nnnddddd", "adds subs", .operands = "=Rd Sn imm =flags"},
    {"?1110010 0....... ......nn nnnddddd", "ands", .operands = "=Rd Rn imm =flags"},
    {"?oo10010 0....... ......nn nnnddddd", "and orr eor", .operands = "=Sd Rn imm"},
    {"?1010010 1..00000 00000000 000ddddd", "movz", "=Rd 0", .traits = TRAIT_ZERO_IDIOM},
    {"?oo10010 1....... .......: ...ddddd", "movn - movz &movk", .operands = "=Rd imm"},
    {"0oo10011 000....: 0.::..nn nnnddddd", "sbfm &bfm ubfm", .operands = "=Rd Rn imm"},
    {"1oo10011 01.....: ..::..nn nnnddddd", "sbfm &bfm ubfm", .operands = "=Rd Rn imm"},
    {"00010011 100.:.:. ....:.nn nnnddddd", "ror", "=Rd Rn imm", .same_sources = true},
    {"10010011 110.:.:. ....:.nn nnnddddd", "ror", "=Rd Rn imm", .same_sources = true},
    {"00010011 100mmmmm ....:.nn nnnddddd", "extr", .operands = "=Rd Rn Rm imm"},
    {"10010011 110mmmmm ....:.nn nnnddddd", "extr", .operands = "=Rd Rn Rm imm"},

    /* With registers */
    {"?0101010 000mmmmm 00000011 111ddddd", "mov", "=Rd Rm", .traits = TRAIT_REGISTER_COPY},
    {"?1101010 .?ommmmm ....?.nn nnnddddd", "ands bics", .operands = "=Rd Rn Rm shift =flags"},
    {"?oo01010 .?ommmmm ....?.nn nnnddddd", "and bic orr orn eor eon", .operands = "=Rd Rn Rm shift"},
    {"?o001011 .?0mmmmm ....?.nn nnnddddd", "add sub", .operands = "=Rd Rn Rm shift"},
    {"?o101011 .?0mmmmm ....?.nn nnnddddd", "adds subs", .operands = "=Rd Rn Rm shift =flags"},
    {"?o001011 001mmmmm ::....nn nnnddddd", "add sub", .operands = "=Sd Sn Rm extend"},
    {"?o101011 001mmmmm ::....nn nnnddddd", "adds subs", .operands = "=Rd Sn Rm extend =flags"},
    {"?o011010 000mmmmm 000000nn nnnddddd", "adc sbc", .operands = "=Rd Rn Rm flags"},
    {"?o111010 000mmmmm 000000nn nnnddddd", "adcs sbcs", .operands = "=Rd Rn Rm &flags"},
    {"?o111010 010mmmmm ....00nn nnn0....", "ccmn ccmp", .operands = "Rn Rm &flags"},
    {"?o111010 010..... ....10nn nnn0....", "ccmn ccmp", .operands = "Rn imm &flags"},
    {"?o011010 100mmmmm ....0onn nnnddddd", "csel csinc csinv csneg", .operands = "=Rd Rn Rm flags"},
    {"?0011010 110mmmmm 00oooonn nnnddddd", "- - udiv sdiv - - - - lsl lsr asr ror", .operands = "=Rd Rn Rm"},
    {"00011010 110mmmmm 010ooonn nnnddddd", "crc32b crc32h crc32w - crc32cb crc32ch crc32cw", "=Wd +Wn Wm",
     .extension = "crc32"},
    {"10011010 110mmmmm 010o11nn nnnddddd", "crc32x crc32cx", "=Wd +Wn Xm", .extension = "crc32"},
    {"o1011010 11000000 000ooonn nnnddddd", "rbit rev16 rev - clz cls - - rbit rev16 rev32 rev clz cls",
     .operands = "=Rd Rn"},
    {"?0011011 000mmmmm o11111nn nnnddddd", "mul mneg", .operands = "=Rd Rn Rm"},
    {"?0011011 000mmmmm oaaaaann nnnddddd", "madd msub", .operands = "=Rd Rn Rm +Ra"},
    {"10011011 o01mmmmm o11111nn nnnddddd", "smull smnegl umull umnegl", .operands = "=Xd Wn Wm"},
    {"10011011 o01mmmmm oaaaaann nnnddddd", "smaddl smsubl umaddl umsubl", .operands = "=Xd Wn Wm +Xa"},
    {"10011011 o10mmmmm 0:::::nn nnnddddd", "smulh umulh", .operands = "=Xd Xn Xm"},

    /* Control flow */
    {"000101.. ........ ........ .......:", "b", "rel26", .flow = FLOW_JUMP},
    {"100101.. ........ ........ .......:", "bl", "rel26 =lr", .flow = FLOW_CALL},
    {"01010100 ........ ........ ..:0....", "b.cond", "rel19 flags", .flow = FLOW_BRANCH},
    {"?011010o ........ ........ ..:ddddd", "cbz cbnz", "Rd rel19", .flow = FLOW_BRANCH},
    {"?011011o ........ ........ ..:ddddd", "tbz tbnz", "Rd rel14", .flow = FLOW_BRANCH},
    {"11010110 00011111 000000nn nnn00000", "br", "Xn", .flow = FLOW_INDIRECT_JUMP},
    {"11010110 00111111 000000nn nnn00000", "blr", "Xn =lr", .flow = FLOW_INDIRECT_CALL},
    {"11010110 01011111 000000nn nnn00000", "ret", "Xn", .flow = FLOW_RETURN},
    {"11010100 000..... ........ ...00001", "svc", "imm", .flow = FLOW_SYSTEM_CALL},
    {"11010100 001..... ........ ...00000", "brk", "imm", .flow = FLOW_TRAP},

    /* System. Every hint is a nop, as pointer authentication and branch targets are off. */
    {"11010101 00000011 00100000 00111111", "nop", .operands = "", .traits = TRAIT_SPIN_HINT}, /* yield */
    {"11010101 00000011 00100000 01011111", "nop", .operands = "", .traits = TRAIT_SPIN_HINT}, /* wfe */
    {"11010101 00000011 0010.... ...11111", "nop", .operands = ""},
    {"11010101 00000011 0011:::: 11011111", "isb", .operands = "", .traits = TRAIT_SPIN_HINT},
    {"11010101 00000011 0011:::: ooo11111", "- - clrex - dsb dmb", .operands = ""},
    {"11010101 00111011 01000010 000ddddd", "mrs", .operands = "=Xd nzcv flags"},
    {"11010101 00011011 01000010 000ddddd", "msr", .operands = "nzcv Xd =flags"},
    {"11010101 00111011 01000100 00.ddddd", "mrs", .operands = "=Xd fpcr"},
    {"11010101 00011011 01000100 00.ddddd", "msr", .operands = "fpcr Xd"},
    {"11010101 00111011 11010000 01.ddddd", "mrs", .operands = "=Xd tpidr"},
    {"11010101 00011011 11010000 010ddddd", "msr", .operands = "tpidr Xd"},
    {"11010101 00111... ........ ...ddddd", "mrs", .operands = "=Xd id"},
    {"11010101 00001011 01110100 001ddddd", "dc", .operands = "zva >line"},
    {"11010101 00001011 01111110 001ddddd", "dc", .operands = "civac <flush"},
    {"11010101 00001011 0111101. 001ddddd", "dc", .operands = "clean Xd"},
    {"11010101 00001011 01110101 001ddddd", "ic", .operands = "ivau Xd"},
    {0},
};
