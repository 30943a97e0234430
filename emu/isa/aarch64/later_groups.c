/* What Armv8.3 to 8.6 add apart from SVE, in the notations of encodings.h and fields.h. */
#include "isa/aarch64/fields.h"

/* clang-format off */
const struct encoding_group aarch64_later_groups[] = {
    /* Flags, ordered accesses and returns */
    {"11010101 00000000 01000000 00011111", "cfinv", "&flags", .extension = "flagm"},
    {"11010101 00000000 01000000 0oo11111", "- xaflag axflag", "&flags", .extension = "flagm2"},
    {"10111010 000iiiii i00001nn nnn0jjjj", "rmif", "xn #i #j &flags", SIZES("d"), .extension = "flagm"},
    {"00111010 00000000 0o0010nn nnn01101", "setf8 setf16", "Wn &flags", .extension = "flagm"},
    {"??011001 000..... :...00nn nnnddddd", "stlur%", "Zd >unscaled", .size = SIZE_AT_30, .extension = "ilrcpc"},
    {"??011001 010..... :...00nn nnnddddd", "ldapur%", "=Zd <unscaled", .size = SIZE_AT_30, .extension = "ilrcpc"},
    {"0?011001 110..... :...00nn nnnddddd", "ldapurs%", "=Wd <unscaled", .size = SIZE_AT_30, .extension = "ilrcpc"},
    {"0?011001 100..... :...00nn nnnddddd", "ldapurs%", "=Xd <unscaled", .size = SIZE_AT_30, .extension = "ilrcpc"},
    {"10011001 100..... :...00nn nnnddddd", "ldapursw", "=Xd <unscaled", .size = SIZE_AT_30, .extension = "ilrcpc"},
    {"11010110 01011111 00001o11 11111111", "retaa retab", "lr", .extension = "paca", .flow = FLOW_RETURN},

    /* Cryptography */
    {"11001110 00ommmmm 0aaaaann nnnddddd", "eor3 bcax", "=vd vn vm va", SIZES("b"), .extension = "sha3"},
    {"11001110 011mmmmm 100011nn nnnddddd", "rax1", "=vd vn vm", SIZES("d"), .extension = "sha3"},
    {"11001110 100mmmmm iiiiiinn nnnddddd", "xar", "=vd vn vm #i", SIZES("d"), .extension = "sha3"},
    {"11001110 011mmmmm 10000onn nnnddddd", "sha512h sha512h2", "&fd.q fn.q vm", SIZES("d"), .extension = "sha512"},
    {"11001110 11000000 100000nn nnnddddd", "sha512su0", "&vd vn", SIZES("d"), .extension = "sha512"},
    {"11001110 011mmmmm 100010nn nnnddddd", "sha512su1", "&vd vn vm", SIZES("d"), .extension = "sha512"},
    {"11001110 010mmmmm 0aaaaann nnnddddd", "sm3ss1", "=vd vn vm va", SIZES("s"), .extension = "sm3"},
    {"11001110 010mmmmm 10iioonn nnnddddd", "sm3tt1a sm3tt1b sm3tt2a sm3tt2b", "&vd vn vm[]", SIZES("s"),
     .extension = "sm3"},
    {"11001110 011mmmmm 11000onn nnnddddd", "sm3partw1 sm3partw2", "&vd vn vm", SIZES("s"), .extension = "sm3"},
    {"11001110 11000000 100001nn nnnddddd", "sm4e", "&vd vn", SIZES("s"), .extension = "sm4"},
    {"11001110 011mmmmm 110010nn nnnddddd", "sm4ekey", "=vd vn vm", SIZES("s"), .extension = "sm4"},

    /* Floating point */
    {"00011110 01111110 000000nn nnnddddd", "fjcvtzs", "=wd fn =flags", SIZES("d"), .extension = "jscvt"},
    {"00011110 0s10100o o10000nn nnnddddd", "frint32z frint32x frint64z frint64x", "=fd fn", SIZES("sd"),
     .extension = "frint"},
    {"0qo01110 0s100001 111o10nn nnnddddd", "frint32z frint64z frint32x frint64x", "=vd vn", SIZES("sd"),
     .extension = "frint"},
    {"0q101110 ss0mmmmm 111j01nn nnnddddd", "fcadd", "=vd vn vm #odd", SIZES("hsd"), .extension = "fcma"},
    {"0q101110 ss0mmmmm 110jj1nn nnnddddd", "fcmla", "+vd vn vm #turn", SIZES("hsd"), .extension = "fcma"},
    {"0q101111 01immmmm 0jj100nn nnnddddd", "fcmla", "+vd vn vm[] #turn", SIZES("h"), .extension = "fcma"},
    {"01101111 01immmmm 0jj1I0nn nnnddddd", "fcmla", "+vd vn vm[] #turn", SIZES("h"), .extension = "fcma"},
    {"01101111 100mmmmm 0jj1I0nn nnnddddd", "fcmla", "+vd vn vm[] #turn", SIZES("s"), .extension = "fcma"},
    {"0q001110 o01mmmmm 111011nn nnnddddd", "fmlal fmlsl", "+vd vn.N vm.N", SIZES("s"), .extension = "asimdfhm"},
    {"0q101110 o01mmmmm 110011nn nnnddddd", "fmlal2 fmlsl2", "+vd vn.N vm.N", SIZES("s"), .extension = "asimdfhm"},
    {"0q001111 10iimmmm 0o00I0nn nnnddddd", "fmlal fmlsl", "+vd vn.N vm.N[]", SIZES("s"), .extension = "asimdfhm"},
    {"0q101111 10iimmmm 1o00I0nn nnnddddd", "fmlal2 fmlsl2", "+vd vn.N vm.N[]", SIZES("s"),
     .extension = "asimdfhm"},

    /* Matrices */
    {"0q001110 100mmmmm 100111nn nnnddddd", "usdot", "+vd vn.b vm.b", SIZES("s"), .extension = "i8mm"},
    {"0q001111 o0immmmm 1111I0nn nnnddddd", "sudot usdot", "+vd vn.b vm.4b[]", SIZES("s"), .extension = "i8mm"},
    {"01o01110 100mmmmm 1010o1nn nnnddddd", "smmla usmmla ummla", "+vd vn.b vm.b", SIZES("s"), .extension = "i8mm"},
    {"00011110 01100011 010000nn nnnddddd", "bfcvt", "=fd.h fn", SIZES("s"), .extension = "bf16"},
    {"00001110 10100001 011010nn nnnddddd", "bfcvtn", "=vd.N vn", SIZES("s"), .extension = "bf16"},
    {"01001110 10100001 011010nn nnnddddd", "bfcvtn2", "&vd.h vn", SIZES("s"), .extension = "bf16"},
    {"0q101110 010mmmmm 111111nn nnnddddd", "bfdot", "+vd vn.h vm.h", SIZES("s"), .extension = "bf16"},
    {"0q001111 01immmmm 1111I0nn nnnddddd", "bfdot", "+vd vn.h vm.2h[]", SIZES("s"), .extension = "bf16"},
    {"0o101110 110mmmmm 111111nn nnnddddd", "bfmlalb bfmlalt", "+vd vn.h vm.h", SIZES("s"), .extension = "bf16"},
    {"0o001111 11iimmmm 1111I0nn nnnddddd", "bfmlalb bfmlalt", "+vd vn.h vm.h[]", SIZES("s"), .extension = "bf16"},
    {"01101110 010mmmmm 111011nn nnnddddd", "bfmmla", "+vd vn.h vm.h", SIZES("s"), .extension = "bf16"},
    {0},
};

#define REFUSED(bits, name) {bits, "refused", "", .extension = (name), .flow = FLOW_TRAP}

const struct encoding_group aarch64_refused_groups[] = {
    REFUSED("1..0000. ........ ........ ........", "SME"),
    REFUSED("11010101 00000011 01000... 01111111", "SME"),
    REFUSED("00000100 ..1..... 01011... ........", "SME"),
    REFUSED("00000101 00101110 100..... ........", "SME or SVE2.1"),
    REFUSED("00100101 ..1..... 01...... ........", "SME or SVE2.1"),
    REFUSED("01000100 ..0..... 11000... ........", "SME or SVE2.1"),
    REFUSED("01000101 00100011 111000.. ........", "SVE's SM4"),
    REFUSED("01000101 001..... 111100.. ........", "SVE's SM4"),
    REFUSED("01100100 1.1..... 111001.. ........", "F32MM or F64MM"),
    REFUSED("00000101 101..... 000..... ........", "F64MM"),
    REFUSED("1010010. .01..... 00...... ........", "F64MM"),
    REFUSED("11011001 ..1..... ........ ........", "MTE"),
    REFUSED("1.011010 110..... 000.0... ........", "MTE"),
    REFUSED("1.010001 10...... ........ ........", "MTE"),
    REFUSED("1101011. ...11111 00001... ........", "pointer authentication"),
    REFUSED("11011010 11000001 0....... ........", "pointer authentication"),
    {0},
};
