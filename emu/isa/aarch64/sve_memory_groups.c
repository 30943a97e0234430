/* SVE's and SVE2's loads, stores and prefetches, in the notation of fields.h. */
#include "isa/aarch64/fields.h"

/* clang-format off */
#define CONTIGUOUS(load) \
    load "b:b " load "b:h " load "b:s " load "b:d " load "sw:d " load "h:h " load "h:s " load "h:d " \
    load "sh:d " load "sh:s " load "w:s " load "w:d " load "sb:d " load "sb:s " load "sb:h " load "d:d"
#define GATHERS \
    "ld1sb ldff1sb ld1b ldff1b ld1sh ldff1sh ld1h ldff1h ld1sw:d ldff1sw:d ld1w ldff1w - - ld1d:d ldff1d:d"
#define STORES "st1b st1h:hsd st1w:sd st1d:d"

const struct encoding_group aarch64_sve_memory_groups[] = {
    /* Whole registers */
    {"10000101 10iiiiii 010iiinn nnnddddd", "ldr", "=zd. <[xn,#vl]", SIZES("b")},
    {"10000101 10iiiiii 000iiinn nnn0dddd", "ldr", "=pd. <[xn,#vl]", SIZES("b")},
    {"11100101 10iiiiii 010iiinn nnnddddd", "str", "zd. >[xn,#vl]", SIZES("b")},
    {"11100101 10iiiiii 000iiinn nnn0dddd", "str", "pd. >[xn,#vl]", SIZES("b")},

    /* Prefetches */
    {"10000101 11iiiiii 0ssgggnn nnn0jjjj", "prf$", "#j pg <[xn,#vl]", ANY_SIZE},
    {"1000010s s00mmmmm 110gggnn nnn0jjjj", "prf$", "#j pg <[xn,xm]", ANY_SIZE},
    {"1000010s s00iiiii 111gggnn nnn0jjjj", "prf$", "#j pg <[zn.s,#i]", ANY_SIZE},
    {"1100010s s00iiiii 111gggnn nnn0jjjj", "prf$", "#j pg <[zn.d,#i]", ANY_SIZE},
    {"10000100 0x1mmmmm 0ssgggnn nnn0jjjj", "prf$", "#j pg <[xn,zm.s]", ANY_SIZE},
    {"11000100 0x1mmmmm 0ssgggnn nnn0jjjj", "prf$", "#j pg <[xn,zm.d]", ANY_SIZE},
    {"11000100 011mmmmm 1ssgggnn nnn0jjjj", "prf$", "#j pg <[xn,zm.d]", ANY_SIZE},

    /* Contiguous loads */
    {"1010010o ooommmmm 010gggnn nnnddddd", CONTIGUOUS("ld1"), "={zd} pg/z <[xn,xm]", ANY_SIZE},
    {"1010010o ooo0iiii 101gggnn nnnddddd", CONTIGUOUS("ld1"), "={zd} pg/z <[xn,#vl]", ANY_SIZE},
    {"1010010o ooommmmm 011gggnn nnnddddd", CONTIGUOUS("ldff1"), "={zd} pg/z <[xn,xm]", ANY_SIZE},
    {"1010010o ooo1iiii 101gggnn nnnddddd", CONTIGUOUS("ldnf1"), "={zd} pg/z <[xn,#vl]", ANY_SIZE},
    {"1000010o o1iiiiii 1oogggnn nnnddddd", CONTIGUOUS("ld1r"), "={zd} pg/z <[xn,#i]", ANY_SIZE},
    {"1010010s s00mmmmm 000gggnn nnnddddd", "ld1rq$", "={zd} pg/z <[xn,xm]", ANY_SIZE},
    {"1010010s s000iiii 001gggnn nnnddddd", "ld1rq$", "={zd} pg/z <[xn,#16]", ANY_SIZE},
    {"1010010s s00mmmmm 110gggnn nnnddddd", "ldnt1$", "={zd} pg/z <[xn,xm]", ANY_SIZE},
    {"1010010s s01mmmmm 110gggnn nnnddddd", "ld2$", "={zd}*2 pg/z <[xn,xm]", ANY_SIZE},
    {"1010010s s10mmmmm 110gggnn nnnddddd", "ld3$", "={zd}*3 pg/z <[xn,xm]", ANY_SIZE},
    {"1010010s s11mmmmm 110gggnn nnnddddd", "ld4$", "={zd}*4 pg/z <[xn,xm]", ANY_SIZE},
    {"1010010s s000iiii 111gggnn nnnddddd", "ldnt1$", "={zd} pg/z <[xn,#vl]", ANY_SIZE},
    {"1010010s s010iiii 111gggnn nnnddddd", "ld2$", "={zd}*2 pg/z <[xn,#vl]", ANY_SIZE},
    {"1010010s s100iiii 111gggnn nnnddddd", "ld3$", "={zd}*3 pg/z <[xn,#vl]", ANY_SIZE},
    {"1010010s s110iiii 111gggnn nnnddddd", "ld4$", "={zd}*4 pg/z <[xn,#vl]", ANY_SIZE},

    /* Contiguous stores */
    {"1110010o ossmmmmm 010gggnn nnnddddd", STORES, "{zd} pg >[xn,xm]", ANY_SIZE},
    {"1110010o oss0iiii 111gggnn nnnddddd", STORES, "{zd} pg >[xn,#vl]", ANY_SIZE},
    {"1110010s s00mmmmm 011gggnn nnnddddd", "stnt1$", "{zd} pg >[xn,xm]", ANY_SIZE},
    {"1110010s s01mmmmm 011gggnn nnnddddd", "st2$", "{zd}*2 pg >[xn,xm]", ANY_SIZE},
    {"1110010s s10mmmmm 011gggnn nnnddddd", "st3$", "{zd}*3 pg >[xn,xm]", ANY_SIZE},
    {"1110010s s11mmmmm 011gggnn nnnddddd", "st4$", "{zd}*4 pg >[xn,xm]", ANY_SIZE},
    {"1110010s s001iiii 111gggnn nnnddddd", "stnt1$", "{zd} pg >[xn,#vl]", ANY_SIZE},
    {"1110010s s011iiii 111gggnn nnnddddd", "st2$", "{zd}*2 pg >[xn,#vl]", ANY_SIZE},
    {"1110010s s101iiii 111gggnn nnnddddd", "st3$", "{zd}*3 pg >[xn,#vl]", ANY_SIZE},
    {"1110010s s111iiii 111gggnn nnnddddd", "st4$", "{zd}*4 pg >[xn,#vl]", ANY_SIZE},

    /* Gathers */
    {"1s00010o oxkmmmmm 0oogggnn nnnddddd", GATHERS, "={zd} pg/z <[xn,zm]", SIZES("sd")},
    {"1100010o o1kmmmmm 1oogggnn nnnddddd", GATHERS, "={zd} pg/z <[xn,zm]", SIZES("d")},
    {"1s00010o o01iiiii 1oogggnn nnnddddd", GATHERS, "={zd} pg/z <[zn,#i]", SIZES("sd")},
    {"1000010o o00mmmmm 10ogggnn nnnddddd", "ldnt1sb ldnt1b ldnt1sh ldnt1h - ldnt1w", "={zd} pg/z <[zn,xm]",
     SIZES("s"), .extension = "sve2"},
    {"1100010o o00mmmmm 1o0gggnn nnnddddd", "ldnt1sb ldnt1b ldnt1sh ldnt1h ldnt1sw ldnt1w - ldnt1d",
     "={zd} pg/z <[zn,xm]", SIZES("d"), .extension = "sve2"},

    /* Scatters */
    {"1110010o o1kmmmmm 1x0gggnn nnnddddd", "st1b st1h st1w", "{zd} pg >[xn,zm]", SIZES("s")},
    {"1110010o o0kmmmmm 1x0gggnn nnnddddd", "st1b st1h st1w st1d", "{zd} pg >[xn,zm]", SIZES("d")},
    {"1110010o o0kmmmmm 101gggnn nnnddddd", "st1b st1h st1w st1d", "{zd} pg >[xn,zm]", SIZES("d")},
    {"1110010o o11iiiii 101gggnn nnnddddd", "st1b st1h st1w", "{zd} pg >[zn,#i]", SIZES("s")},
    {"1110010o o10iiiii 101gggnn nnnddddd", "st1b st1h st1w st1d", "{zd} pg >[zn,#i]", SIZES("d")},
    {"1110010o o10mmmmm 001gggnn nnnddddd", "stnt1b stnt1h stnt1w", "{zd} pg >[zn,xm]", SIZES("s"),
     .extension = "sve2"},
    {"1110010o o00mmmmm 001gggnn nnnddddd", "stnt1b stnt1h stnt1w stnt1d", "{zd} pg >[zn,xm]", SIZES("d"),
     .extension = "sve2"},
    {0},
};
