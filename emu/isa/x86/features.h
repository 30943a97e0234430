/* The extensions of x86-64 that Cyclometer can run, and how CPUID and Linux name them. */
#pragma once

#include "base/common.h"

/* clang-format off */
enum __attribute__((packed)) x86_feature {
    X86_NO_FEATURE,
    /* x86-64 */
    X86_FPU, X86_TSC, X86_CX8, X86_CMOV, X86_CLFLUSH, X86_MMX, X86_FXSR, X86_SSE, X86_SSE2,
    X86_SYSCALL, X86_NX, X86_LM,
    /* x86-64-v2 */
    X86_SSE3, X86_SSSE3, X86_SSE4_1, X86_SSE4_2, X86_POPCNT, X86_CX16, X86_LAHF,
    /* x86-64-v3 */
    X86_AVX, X86_AVX2, X86_FMA, X86_F16C, X86_BMI1, X86_BMI2, X86_LZCNT, X86_MOVBE, X86_XSAVE,
    /* x86-64-v4 */
    X86_AVX512F, X86_AVX512CD, X86_AVX512DQ, X86_AVX512BW, X86_AVX512VL,
    /* In no level, and run by the host or in software. */
    X86_AES, X86_PCLMUL, X86_SHA, X86_ADX, X86_VAES, X86_VPCLMUL, X86_GFNI, X86_SSE4A, X86_AVX_VNNI,
    X86_IFMA, X86_VBMI, X86_VBMI2, X86_VNNI, X86_BITALG, X86_VPOPCNT, X86_BF16, X86_FP16, X86_VP2INTERSECT,
    /* In no level, and needing nothing of the host. */
    X86_XSAVEOPT, X86_XSAVEC, X86_ERMS, X86_FSRM, X86_RDRAND, X86_RDSEED, X86_RDTSCP, X86_RDPID,
    X86_FSGSBASE, X86_CLFLUSHOPT, X86_CLWB, X86_PREFETCHW,
    X86_FEATURE_COUNT
};
/* clang-format on */

/* A set of features is a word of these bits. */
#define X86_BIT(feature) (UINT64_C(1) << (feature))
#define X86_BITS(first, last) ((X86_BIT(last) - X86_BIT(first)) | X86_BIT(last))

#define X86_LEVEL_1 X86_BITS(X86_FPU, X86_LM)
#define X86_LEVEL_2 X86_BITS(X86_FPU, X86_LAHF)
#define X86_LEVEL_3 X86_BITS(X86_FPU, X86_XSAVE)
#define X86_LEVEL_4 X86_BITS(X86_FPU, X86_AVX512VL)
#define X86_HOST_FREE X86_BITS(X86_XSAVEOPT, X86_PREFETCHW)

/* What software can do in the host's place, and what it needs of the host for that. */
#define X86_IN_SOFTWARE (X86_BITS(X86_AVX512F, X86_GFNI) | X86_BITS(X86_AVX_VNNI, X86_VPOPCNT))
#define X86_SOFTWARE_NEEDS X86_BITS(X86_AVX, X86_F16C)

enum cpuid_register { CPUID_EAX, CPUID_EBX, CPUID_ECX, CPUID_EDX };

struct x86_feature_facts {
    const char *name; /* in /proc/cpuinfo */
    uint32_t leaf, subleaf;
    enum cpuid_register word;
    unsigned bit;
};

extern const struct x86_feature_facts x86_features[X86_FEATURE_COUNT];

/* Ignores letter case. X86_NO_FEATURE if the `length` bytes name none. */
enum x86_feature x86_feature_named(const char *name, size_t length);

/* What this machine's processor and kernel can run: nothing, if it is not an x86-64. */
uint64_t x86_host_features(void);
