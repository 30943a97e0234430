#include "engine/aarch64/identity.h"

#include <strings.h>

#include "base/text.h"

enum {
    MIDR = SYSTEM_REGISTER(0, 0, 0, 0),
    MPIDR = SYSTEM_REGISTER(0, 0, 0, 5),
    REVIDR = SYSTEM_REGISTER(0, 0, 0, 6),
    FIRST_ID = SYSTEM_REGISTER(0, 0, 2, 0),
    PFR0 = SYSTEM_REGISTER(0, 0, 4, 0),
    ZFR0 = SYSTEM_REGISTER(0, 0, 4, 4),
    ISAR0 = SYSTEM_REGISTER(0, 0, 6, 0),
    ISAR1 = SYSTEM_REGISTER(0, 0, 6, 1),
    LAST_ID = SYSTEM_REGISTER(0, 0, 7, 7),
    CTR = SYSTEM_REGISTER(3, 0, 0, 1),
    CNTFRQ = SYSTEM_REGISTER(3, 14, 0, 0),
};

enum { HWCAP2 = 32, UNADVERTISED = 63 };

/* The level that first has a feature. An optional one goes where Arm's own cores took it up. */
enum level { ARMV8_0, ARMV8_2, ARMV8_4, ARMV8_6, ARMV9_0, LEVEL_COUNT };

static const char *const level_names[LEVEL_COUNT] = {"armv8-a", "armv8.2-a", "armv8.4-a", "armv8.6-a",
                                                     "armv9-a"};

/* In the order of /proc/cpuinfo. Each adds `amount` to the four-bit field at `shift` in an ID register. */
/* clang-format off */
static const struct feature {
    const char *name;
    enum level level;
    unsigned hwcap_bit;
    unsigned id_register, shift, amount;
} features[] = {
    {"fp",         ARMV8_0, 0,            PFR0,  16, 0},
    {"asimd",      ARMV8_0, 1,            PFR0,  20, 0},
    {"aes",        ARMV8_2, 3,            ISAR0, 4,  1},
    {"pmull",      ARMV8_2, 4,            ISAR0, 4,  1},
    {"sha1",       ARMV8_2, 5,            ISAR0, 8,  1},
    {"sha2",       ARMV8_2, 6,            ISAR0, 12, 1},
    {"crc32",      ARMV8_2, 7,            ISAR0, 16, 1},
    {"atomics",    ARMV8_2, 8,            ISAR0, 20, 2},
    {"fphp",       ARMV8_2, 9,            PFR0,  16, 1},
    {"asimdhp",    ARMV8_2, 10,           PFR0,  20, 1},
    {"cpuid",      ARMV8_0, 11,           PFR0,  0,  0},
    {"asimdrdm",   ARMV8_2, 12,           ISAR0, 28, 1},
    {"jscvt",      ARMV8_4, 13,           ISAR1, 12, 1},
    {"fcma",       ARMV8_4, 14,           ISAR1, 16, 1},
    {"lrcpc",      ARMV8_2, 15,           ISAR1, 20, 1},
    {"sha3",       ARMV8_4, 17,           ISAR0, 32, 1},
    {"sm3",        ARMV8_4, 18,           ISAR0, 36, 1},
    {"sm4",        ARMV8_4, 19,           ISAR0, 40, 1},
    {"asimddp",    ARMV8_2, 20,           ISAR0, 44, 1},
    {"sha512",     ARMV8_4, 21,           ISAR0, 12, 1},
    {"sve",        ARMV9_0, 22,           PFR0,  32, 1},
    {"asimdfhm",   ARMV8_4, 23,           ISAR0, 48, 1},
    {"ilrcpc",     ARMV8_4, 26,           ISAR1, 20, 1},
    {"flagm",      ARMV8_4, 27,           ISAR0, 52, 1},
    {"sve2",       ARMV9_0, HWCAP2 + 1,   ZFR0,  0,  1},
    {"sveaes",     ARMV9_0, HWCAP2 + 2,   ZFR0,  4,  1},
    {"svepmull",   ARMV9_0, HWCAP2 + 3,   ZFR0,  4,  1},
    {"svebitperm", ARMV9_0, HWCAP2 + 4,   ZFR0,  16, 1},
    {"svesha3",    ARMV9_0, HWCAP2 + 5,   ZFR0,  32, 1},
    {"flagm2",     ARMV8_6, HWCAP2 + 7,   ISAR0, 52, 1},
    {"frint",      ARMV8_6, HWCAP2 + 8,   ISAR1, 32, 1},
    {"svei8mm",    ARMV9_0, HWCAP2 + 9,   ZFR0,  44, 1},
    {"svebf16",    ARMV9_0, HWCAP2 + 12,  ZFR0,  20, 1},
    {"i8mm",       ARMV8_6, HWCAP2 + 13,  ISAR1, 52, 1},
    {"bf16",       ARMV8_6, HWCAP2 + 14,  ISAR1, 44, 1},
    /* Signing is off, as a kernel can have it, but returns that would check a signature still run. */
    {"paca",   LEVEL_COUNT, UNADVERTISED, ISAR1, 4,  0},
};
/* clang-format on */

static uint64_t bit_of(const struct feature *feature)
{
    return UINT64_C(1) << feature->hwcap_bit;
}

uint64_t aarch64_feature(const char *name)
{
    for (const struct feature *feature = features; feature < features + COUNT_OF(features); feature++)
        if (strcasecmp(feature->name, name) == 0)
            return bit_of(feature);
    return 0;
}

static uint64_t listed_features(const char *names)
{
    uint64_t listed = 0;
    char name[32];
    for (int length; sscanf(names, "%31s%n", name, &length) == 1; names += length)
        listed |= aarch64_feature(name);
    return listed;
}

/* The features of a level and of those before it; or 0 if there is no such level. */
static uint64_t level_features(const char *name)
{
    enum level level = 0;
    while (level < LEVEL_COUNT && strcasecmp(level_names[level], name) != 0)
        level++;
    if (level == LEVEL_COUNT && strcasecmp(name, "full") != 0)
        return 0;
    uint64_t included = 0;
    for (const struct feature *feature = features; feature < features + COUNT_OF(features); feature++)
        included |= feature->level <= MIN(level, LEVEL_COUNT - 1) ? bit_of(feature) : 0;
    return included;
}

/* A level gives as much of itself as the core has, and each feature after a + must be among those. */
static bool choose_advertised(struct aarch64_identity *identity, const char *level, struct error *error)
{
    char name[32];
    for (const char *part = level;; part += strcspn(part, "+") + 1) {
        snprintf(name, sizeof name, "%.*s", (int)strcspn(part, "+"), part);
        uint64_t named =
            part == level ? level_features(name) : aarch64_feature(name) & level_features("full");
        if (!named)
            return error_set(
                error,
                "unknown --isa '%s' for an AArch64 program. Choose armv8-a, armv8.2-a, armv8.4-a, "
                "armv8.6-a, armv9-a or full, and add features as in armv8.4-a+sve.",
                level);
        if (!(named & identity->modelled))
            return error_set(error, "--isa %s asks for %s, which %s lacks", level, name, identity->cpu.name);
        identity->advertised |= named & identity->modelled;
        if (!strchr(part, '+'))
            return true;
    }
}

bool aarch64_identify(struct aarch64_identity *identity, const struct cpu_identity *cpu, struct error *error)
{
    *identity = (struct aarch64_identity){
        .cpu = *cpu, .modelled = level_features("armv8-a") | listed_features(cpu->features)};
    if (!(identity->modelled & aarch64_feature("sve")))
        identity->cpu.sve_bits = 0;
    else if (!cpu->sve_bits)
        return error_set(error, "the model %s has sve among its features, but no cpu.sve_bits", cpu->name);
    if (!choose_advertised(identity, cpu->level ?: level_names[ARMV8_2], error))
        return false;

    char *end = identity->feature_names;
    for (const struct feature *feature = features; feature < features + COUNT_OF(features); feature++)
        if (identity->advertised & bit_of(feature))
            end = stpcpy(stpcpy(end, feature == features ? "" : " "), feature->name);
    return true;
}

static uint64_t feature_fields(const struct aarch64_identity *identity, unsigned number)
{
    enum { ONLY_64_BIT = 0x11 };
    uint64_t value = number == PFR0 ? ONLY_64_BIT : 0;
    for (const struct feature *feature = features; feature < features + COUNT_OF(features); feature++)
        if (feature->id_register == number && identity->advertised & bit_of(feature))
            value += (uint64_t)feature->amount << feature->shift;
    return value;
}

/* The caches are coherent with instruction fetch, and all have lines of one size. */
static uint64_t cache_type(const struct aarch64_identity *identity)
{
    const uint64_t coherent_and_physical = 0xb000c000, in_each_size_field = 0x01110001;
    return coherent_and_physical | in_each_size_field * __builtin_ctz(identity->cpu.line_size / 4);
}

bool aarch64_read_id(const struct aarch64_identity *identity, unsigned number, uint64_t *value)
{
    switch (number) {
    case MIDR:
        *value = identity->cpu.signature;
        return true;
    case MPIDR:
        *value = UINT64_C(1) << 31;
        return true;
    case CTR:
        *value = cache_type(identity);
        return true;
    case CNTFRQ:
        *value = identity->cpu.frequency;
        return true;
    default:
        *value = feature_fields(identity, number);
        return number == REVIDR || (number >= FIRST_ID && number <= LAST_ID);
    }
}
