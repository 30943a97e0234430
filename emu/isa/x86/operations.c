/* The kind of work that each x86 mnemonic does. */
#include "isa/x86/facts.h"

static const struct operation_rule rules[] = {
    {OP_NOP, "nop fnop endbr* rdssp? cldemote vzeroupper"},
    {OP_BRANCH, "j* call ret loop*"},
    {OP_ALU, "add adc adcx adox sub sbb and andn or xor not neg inc dec cmp test lea cmov* set* bt bt[crs] "
             "bls* bzhi bextr bswap movbe xchg cmpxchg xadd cbw cwd* cdq* cqo clc stc cmc lahf sahf leave"},
    {OP_VECTOR_SHUFFLE, "*movhlps *movlhps *mov[hl]p[sd] *dup"},
    {OP_CONVERT, "*movmsk* *cvt* *round[ps][sd] vrndscale* fild fist* frndint"},
    {OP_MOVE, "mov* vmov* kmov* push pop *lddqu prefetch* xlat fld fst fstp fxch"},
    {OP_SHIFT, "s[ah][lr] s[ah][lr]x sh[lr]d r[co][lr] rorx"},
    {OP_MULTIPLY, "mul mulx imul popcnt lzcnt tzcnt bs[fr] pdep pext crc32"},
    {OP_DIVIDE, "div idiv"},
    {OP_FENCE, "[lms]fence pause"},
    {OP_SYSTEM, "sys* cpuid serialize int* ud? hlt iret*"},
    {OP_COMPLEX, "*gather* *scatter* *maskmov* *pcmp?str* *mxcsr pushf* popf* vzeroall *conflict* "
                 "vp2intersect* *dpp[sd]"},
    {OP_FLOAT_DIVIDE, "*div* *sqrt*"},
    {OP_VECTOR_MULTIPLY, "*pmul* *pmadd* vpdp* *pclmul* *aes* sha* *gf2p8* *sadbw"},
    {OP_FLOAT_MULTIPLY, "*mul* vf*madd* vf*msub* *rcp* vdp* vscalef* vget* vreduce* vrange* vfixup*"},
    {OP_VECTOR_SHUFFLE, "*shuf* *perm* *unpck* *pack* *align* *broadcast* *insert* *extr* *pinsr* *pmov* "
                        "*compress* *expand* *ps[lr]ldq"},
    {OP_VECTOR_ALU, "p* vp* k* *andp[sd] *andnp[sd] *orp[sd] *blend* vtest* fabs fchs fld[1z] fcmov*"},
    {OP_FLOAT_ADD, "*add* *sub* *min* *max* *cmp[ps][sdh] *com* vfpclass* ftst"},
    {OP_COMPLEX, "*"},
};

enum operation x86_operation(ZydisMnemonic mnemonic)
{
    return operation_by_rules(rules, ZydisMnemonicGetString(mnemonic));
}
