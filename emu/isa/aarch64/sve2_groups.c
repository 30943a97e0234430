/* SVE2's integer instructions, in the notation of fields.h. A b or t at the end of a mnemonic picks the
 * bottom or top half of each wide lane. */
#include "isa/aarch64/fields.h"

/* clang-format off */
#define LONG SIZES("hsd")
#define LONG_BY_ELEMENT(opcode, mnemonics, destination) \
    {"01000100 101iimmm " opcode "nn nnnddddd", mnemonics, destination " zn.N zm.N[]", SIZES("s")}, \
    {"01000100 111immmm " opcode "nn nnnddddd", mnemonics, destination " zn.N zm.N[]", SIZES("d")}
#define LONG_MULTIPLY_ADDS "smlalb smlalt umlalb umlalt smlslb smlslt umlslb umlslt"
#define EXTRACTS "sqxtnb &sqxtnt uqxtnb &uqxtnt sqxtunb &sqxtunt"

const struct encoding_group aarch64_sve2_groups[] = {
    /* Under a predicate */
    {"01000100 ss0ooooo 100gggmm mmmddddd",
     "- - srshl urshl - - srshlr urshlr sqshl uqshl sqrshl uqrshl sqshlr uqshlr sqrshlr uqrshlr "
     "shadd uhadd shsub uhsub srhadd urhadd shsubr uhsubr sqadd uqadd sqsub uqsub suqadd usqadd sqsubr uqsubr",
     "=zd pg/m zd zm", ANY_SIZE},
    {"01000100 ss010ooo 101gggmm mmmddddd", "- addp - - smaxp umaxp sminp uminp", "=zd pg/m zd zm", ANY_SIZE},
    {"01000100 ss00o00o 101gggnn nnnddddd", "urecpe:s ursqrte:s sqabs sqneg", "=zd pg/m zn", ANY_SIZE},
    {"01000100 ss00010o 101gggnn nnnddddd", "sadalp uadalp", "+zd pg/m zn.N", LONG},
    {"00000100 tt00o11o 100gggtt iiiddddd", "sqshl uqshl - sqshlu", "=zd pg/m zd #left", ANY_SIZE},
    {"00000100 tt00110o 100gggtt iiiddddd", "srshr urshr", "=zd pg/m zd #right", ANY_SIZE},

    /* Of one size */
    {"00000100 ss1mmmmm 011ooonn nnnddddd", "mul pmul:b smulh umulh sqdmulh sqrdmulh", "=zd zn zm", ANY_SIZE},
    {"01000100 ss0mmmmm 01110onn nnnddddd", "sqrdmlah sqrdmlsh", "+zd zn zm", ANY_SIZE},
    BY_ELEMENT("01000100", "000ooo", "- - mla mls sqrdmlah sqrdmlsh", "+zd zn zm[]"),
    BY_ELEMENT("01000100", "111ooo", "- - - - sqdmulh sqrdmulh mul", "=zd zn zm[]"),
    {"01000101 ss0mmmmm 11111onn nnnddddd", "saba uaba", "+zd zn zm", ANY_SIZE},
    {"01000101 tt0ttiii 1110oonn nnnddddd", "ssra usra srsra ursra", "+zd zn #right", ANY_SIZE},
    {"01000101 tt0ttiii 111100nn nnnddddd", "sri", "&zd zn #right", ANY_SIZE},
    {"01000101 tt0ttiii 111101nn nnnddddd", "sli", "&zd zn #left", ANY_SIZE},
    {"00000100 oo1mmmmm 00111oaa aaaddddd", "eor3 bsl bcax bsl1n - bsl2n - nbsl", "=zd zd zm za", SIZES("d")},
    {"00000100 tt1ttiii 001101mm mmmddddd", "xar", "=zd zd zm #right", ANY_SIZE},
    {"01000101 ss0mmmmm 10010onn nnnddddd", "eorbt eortb", "&zd zn zm", ANY_SIZE},
    {"01000101 os0mmmmm 11010onn nnnddddd", "adclb adclt sbclb sbclt", "&zd zn zm", SIZES("sd")},

    /* Widening */
    {"01000101 ss0mmmmm 00oooonn nnnddddd",
     "saddlb saddlt uaddlb uaddlt ssublb ssublt usublb usublt - - - - sabdlb sabdlt uabdlb uabdlt",
     "=zd zn.N zm.N", LONG},
    {"01000101 ss0mmmmm 1000oonn nnnddddd", "saddlbt - ssublbt ssubltb", "=zd zn.N zm.N", LONG},
    {"01000101 ss0mmmmm 010ooonn nnnddddd", "saddwb saddwt uaddwb uaddwt ssubwb ssubwt usubwb usubwt",
     "=zd zn zm.N", LONG},
    {"01000101 ss0mmmmm 011ooonn nnnddddd", "sqdmullb sqdmullt pmullb:hd pmullt:hd smullb smullt umullb umullt",
     "=zd zn.N zm.N", LONG},
    {"01000101 ss0mmmmm 1100oonn nnnddddd", "sabalb sabalt uabalb uabalt", "+zd zn.N zm.N", LONG},
    {"01000100 ss0mmmmm 01oooonn nnnddddd", LONG_MULTIPLY_ADDS " sqdmlalb sqdmlalt sqdmlslb sqdmlslt",
     "+zd zn.N zm.N", LONG},
    {"01000100 ss0mmmmm 00001onn nnnddddd", "sqdmlalbt sqdmlslbt", "+zd zn.N zm.N", LONG},
    LONG_BY_ELEMENT("10ooio", LONG_MULTIPLY_ADDS, "+zd"),
    LONG_BY_ELEMENT("001oio", "sqdmlalb sqdmlalt sqdmlslb sqdmlslt", "+zd"),
    LONG_BY_ELEMENT("11ooio", "smullb smullt umullb umullt sqdmullb sqdmullt", "=zd"),
    {"01000101 0t0ttiii 1010oonn nnnddddd", "sshllb sshllt ushllb ushllt", "=zd.W zn #left", SIZES("bhs")},

    /* Narrowing */
    {"01000101 0t1ttiii 00oooonn nnnddddd",
     "sqshrunb &sqshrunt sqrshrunb &sqrshrunt shrnb &shrnt rshrnb &rshrnt "
     "sqshrnb &sqshrnt sqrshrnb &sqrshrnt uqshrnb &uqshrnt uqrshrnb &uqrshrnt", "=zd zn.W #right", SIZES("bhs")},
    {"01000101 00101000 010ooonn nnnddddd", EXTRACTS, "=zd zn.W", SIZES("b")},
    {"01000101 00110000 010ooonn nnnddddd", EXTRACTS, "=zd zn.W", SIZES("h")},
    {"01000101 01100000 010ooonn nnnddddd", EXTRACTS, "=zd zn.W", SIZES("s")},
    {"01000101 ss1mmmmm 011ooonn nnnddddd", "addhnb &addhnt raddhnb &raddhnt subhnb &subhnt rsubhnb &rsubhnt",
     "=zd.N zn zm", LONG},

    /* Complex numbers */
    {"01000101 ss00000o 11011jmm mmmddddd", "cadd sqcadd", "=zd zd zm #odd", ANY_SIZE},
    {"01000100 ss0mmmmm 001ojjnn nnnddddd", "cmla sqrdcmlah", "+zd zn zm #turn", ANY_SIZE},
    {"01000100 101iimmm 011ojjnn nnnddddd", "cmla sqrdcmlah", "+zd zn zm[] #turn", SIZES("h")},
    {"01000100 111immmm 011ojjnn nnnddddd", "cmla sqrdcmlah", "+zd zn zm[] #turn", SIZES("s")},
    {"01000100 ss0mmmmm 0001jjnn nnnddddd", "cdot", "+zd zn.Q zm.Q #turn", SIZES("sd")},
    {"01000100 101iimmm 0100jjnn nnnddddd", "cdot", "+zd zn.Q zm.Q[] #turn", SIZES("s")},
    {"01000100 111immmm 0100jjnn nnnddddd", "cdot", "+zd zn.Q zm.Q[] #turn", SIZES("d")},

    /* Permutations, searches and predicates */
    {"00000101 011iiiii 000iiinn nnnddddd", "ext", "=zd {zn}*2 #i", SIZES("b")},
    {"00000101 ss101101 100gggnn nnnddddd", "splice", "=zd pg {zn}*2", ANY_SIZE},
    {"00000101 ss1mmmmm 001010nn nnnddddd", "tbl", "=zd {zn}*2 zm", ANY_SIZE},
    {"00000101 ss1mmmmm 001011nn nnnddddd", "tbx", "&zd zn zm", ANY_SIZE},
    {"01000101 ss1mmmmm 100gggnn nnnodddd", "match nmatch", "=pd pg/z zn zm =flags", SIZES("bh")},
    {"01000101 001mmmmm 101000nn nnnddddd", "histseg", "=zd zn zm", SIZES("b")},
    {"01000101 ss1mmmmm 110gggnn nnnddddd", "histcnt", "=zd pg/z zn zm", SIZES("sd")},
    {"00100101 ss1mmmmm 000fo0nn nnnodddd", "whilege whilegt whilehs whilehi", "=pd rn rm =flags", ANY_SIZE},
    {"00100101 ss1mmmmm 001100nn nnnodddd", "whilewr whilerw", "=pd xn xm =flags", ANY_SIZE},

    /* Options */
    {"01000101 ss0mmmmm 1011oonn nnnddddd", "bext bdep bgrp", "=zd zn zm", ANY_SIZE, .extension = "svebitperm"},
    {"01000101 000mmmmm 01101onn nnnddddd", "pmullb pmullt", "=zd zn.N zm.N", SIZES("q"), .extension = "svepmull"},
    {"01000101 001mmmmm 111101nn nnnddddd", "rax1", "=zd zn zm", SIZES("d"), .extension = "svesha3"},
    {"01000101 00100010 11100omm mmmddddd", "aese aesd", "=zd zd zm", SIZES("b"), .extension = "sveaes"},
    {"01000101 00100000 11100o00 000ddddd", "aesmc aesimc", "=zd zd", SIZES("b"), .extension = "sveaes"},
    {0},
};
