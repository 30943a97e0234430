#include "linux/abi.h"

const struct abi *abi_find(enum isa isa)
{
#define X(constant, prefix, name) [constant] = &prefix##_abi,
    static const struct abi *const abis[ISA_COUNT] = {LINUX_INSTRUCTION_SETS(X)};
#undef X
    return abis[isa];
}
