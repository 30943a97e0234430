/* SVE's and SVE2's floating-point instructions, in the notation of fields.h. */
#include "isa/aarch64/fields.h"

#define FLOATS SIZES("hsd")
#define CONVERT(opcode, mnemonics, to, from, ...)                                                   \
    {                                                                                               \
        opcode " 101gggnn nnnddddd", mnemonics, "=zd." to " pg/m zn." from, SIZES("d"), __VA_ARGS__ \
    }

/* clang-format off */
const struct encoding_group aarch64_sve_float_groups[] = {
    /* Arithmetic */
    {"01100101 ss0mmmmm 000ooonn nnnddddd", "fadd fsub fmul ftsmul - - frecps frsqrts", "=zd zn zm", FLOATS},
    {"01100101 ss00oooo 100gggmm mmmddddd",
     "fadd fsub fmul fsubr fmaxnm fminnm fmax fmin fabd fscale fmulx - fdivr fdiv", "=zd pg/m zd zm", FLOATS},
    {"01100101 ss0110oo 100ggg00 00iddddd", "fadd fsub - fsubr", "=zd pg/m zd #0.5|1", FLOATS},
    {"01100101 ss011010 100ggg00 00iddddd", "fmul", "=zd pg/m zd #0.5|2", FLOATS},
    {"01100101 ss0111oo 100ggg00 00iddddd", "fmaxnm fminnm fmax fmin", "=zd pg/m zd #0|1", FLOATS},
    {"01100101 ss1mmmmm 0oogggnn nnnddddd", "fmla fmls fnmla fnmls", "+zd pg/m zn zm", FLOATS},
    {"01100101 ss1aaaaa 1oogggmm mmmddddd", "fmad fmsb fnmad fnmsb", "&zd pg/m zm +za", FLOATS},
    BY_ELEMENT("01100100", "00000o", "fmla fmls", "+zd zn zm[]"),
    BY_ELEMENT("01100100", "001000", "fmul", "=zd zn zm[]"),
    {"01100101 ss00oooo 101gggnn nnnddddd",
     "frintn frintp frintm frintz frinta - frintx frinti - - - - frecpx fsqrt", "=zd pg/m zn", FLOATS},
    {"01100101 ss00111o 001100nn nnnddddd", "frecpe frsqrte", "=zd zn", FLOATS},
    {"01100101 ss010iii 100000mm mmmddddd", "ftmad", "=zd zd zm #i", FLOATS},
    {"00000100 ss1mmmmm 101100nn nnnddddd", "ftssel", "=zd zn zm", FLOATS},
    {"00000100 ss100000 101110nn nnnddddd", "fexpa", "=zd zn", FLOATS},
    {"00100101 ss111001 110iiiii iiiddddd", "fmov", "=zd #float", FLOATS},
    {"00000101 ss01gggg 110iiiii iiiddddd", "fmov", "=zd pg/m #float", FLOATS},

    /* Complex numbers */
    {"01100100 ss00000j 100gggmm mmmddddd", "fcadd", "=zd pg/m zd zm #odd", FLOATS},
    {"01100100 ss0mmmmm 0jjgggnn nnnddddd", "fcmla", "+zd pg/m zn zm #turn", FLOATS},
    {"01100100 101iimmm 0001jjnn nnnddddd", "fcmla", "+zd zn zm[] #turn", SIZES("h")},
    {"01100100 111immmm 0001jjnn nnnddddd", "fcmla", "+zd zn zm[] #turn", SIZES("s")},

    /* Comparisons and reductions */
    {"01100101 ss0mmmmm o1ogggnn nnnodddd", "fcmge fcmgt fcmeq fcmne fcmuo facge - facgt", "=pd pg/z zn zm", FLOATS},
    {"01100101 ss0100oo 001gggnn nnnodddd", "fcmge fcmgt fcmlt fcmle fcmeq - fcmne", "=pd pg/z zn #0|1", FLOATS},
    {"01100101 ss000ooo 001gggnn nnnddddd", "faddv - - - fmaxnmv fminnmv fmaxv fminv", "=fd pg zn", FLOATS},
    {"01100101 ss011000 001gggmm mmmddddd", "fadda", "=fd pg fd zm", FLOATS},

    /* Conversions */
    CONVERT("01100101 10001000", "fcvt", "h", "s"),
    CONVERT("01100101 10001001", "fcvt", "s", "h"),
    CONVERT("01100101 11001000", "fcvt", "h", "d"),
    CONVERT("01100101 11001001", "fcvt", "d", "h"),
    CONVERT("01100101 11001010", "fcvt", "s", "d"),
    CONVERT("01100101 11001011", "fcvt", "d", "s"),
    CONVERT("01100101 0101o01o", "scvtf ucvtf fcvtzs fcvtzu", "h", "h"),
    CONVERT("01100101 1001o10o", "scvtf ucvtf fcvtzs fcvtzu", "s", "s"),
    CONVERT("01100101 1101o11o", "scvtf ucvtf fcvtzs fcvtzu", "d", "d"),
    CONVERT("01100101 0101010o", "scvtf ucvtf", "h", "s"),
    CONVERT("01100101 0101011o", "scvtf ucvtf", "h", "d"),
    CONVERT("01100101 1101000o", "scvtf ucvtf", "d", "s"),
    CONVERT("01100101 1101010o", "scvtf ucvtf", "s", "d"),
    CONVERT("01100101 0101110o", "fcvtzs fcvtzu", "s", "h"),
    CONVERT("01100101 0101111o", "fcvtzs fcvtzu", "d", "h"),
    CONVERT("01100101 1101100o", "fcvtzs fcvtzu", "s", "d"),
    CONVERT("01100101 1101110o", "fcvtzs fcvtzu", "d", "s"),

    /* SVE2 */
    CONVERT("01100101 00001010", "fcvtx", "s", "d", .extension = "sve2"),
    CONVERT("01100100 00001010", "fcvtxnt", "s", "d", .extension = "sve2"),
    CONVERT("01100100 10001000", "fcvtnt", "h", "s", .extension = "sve2"),
    CONVERT("01100100 11001010", "fcvtnt", "s", "d", .extension = "sve2"),
    CONVERT("01100100 10001001", "fcvtlt", "s", "h", .extension = "sve2"),
    CONVERT("01100100 11001011", "fcvtlt", "d", "s", .extension = "sve2"),
    {"01100101 00011ss0 101gggnn nnnddddd", "flogb", "=zd pg/m zn", FLOATS, .extension = "sve2"},
    {"01100100 ss010ooo 100gggmm mmmddddd", "faddp - - - fmaxnmp fminnmp fmaxp fminp", "=zd pg/m zd zm", FLOATS,
     .extension = "sve2"},
    {"01100100 101mmmmm 10o00onn nnnddddd", "fmlalb fmlalt fmlslb fmlslt", "+zd zn.h zm.h", SIZES("s"),
     .extension = "sve2"},
    {"01100100 101iimmm 01o0ionn nnnddddd", "fmlalb fmlalt fmlslb fmlslt", "+zd zn.h zm.h[]", SIZES("s"),
     .extension = "sve2"},

    /* BFloat16 */
    CONVERT("0110010o 10001010", "bfcvtnt bfcvt", "h", "s", .extension = "svebf16"),
    {"01100100 011mmmmm 100000nn nnnddddd", "bfdot", "+zd zn.h zm.h", SIZES("s"), .extension = "svebf16"},
    {"01100100 011iimmm 010000nn nnnddddd", "bfdot", "+zd zn.h zm.h[]", SIZES("s"), .extension = "svebf16"},
    {"01100100 111mmmmm 10000onn nnnddddd", "bfmlalb bfmlalt", "+zd zn.h zm.h", SIZES("s"), .extension = "svebf16"},
    {"01100100 111iimmm 0100ionn nnnddddd", "bfmlalb bfmlalt", "+zd zn.h zm.h[]", SIZES("s"),
     .extension = "svebf16"},
    {"01100100 011mmmmm 111001nn nnnddddd", "bfmmla", "+zd zn.h zm.h", SIZES("s"), .extension = "svebf16"},
    {0},
};
