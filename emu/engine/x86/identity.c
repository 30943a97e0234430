#include "engine/x86/identity.h"

#include "base/text.h"
#include "engine/x86/xsave.h"

static const struct level {
    const char *name;
    uint64_t features;
} levels[] = {
    {"x86-64-v4", X86_LEVEL_4}, {"x86-64-v3", X86_LEVEL_3}, {"x86-64-v2", X86_LEVEL_2},
    {"x86-64", X86_LEVEL_1},    {"x86-64-v1", X86_LEVEL_1},
};

const char *x86_level_within(uint64_t features)
{
    const struct level *level = levels;
    while (level->features & ~(features | X86_LEVEL_1))
        level++;
    return level->name;
}

static uint64_t listed_features(const char *names)
{
    uint64_t features = 0;
    while (*(names += strspn(names, " \t"))) {
        size_t length = strcspn(names, " \t");
        features |= X86_BIT(x86_feature_named(names, length));
        names += length;
    }
    return features & ~X86_BIT(X86_NO_FEATURE);
}

/* What one part of a level asks for, or 0 if it means nothing. */
static uint64_t wanted_by(const char *part, size_t length, uint64_t full)
{
    for (size_t i = 0; i < COUNT_OF(levels); i++)
        if (strlen(levels[i].name) == length && strncasecmp(levels[i].name, part, length) == 0)
            return levels[i].features;
    if (length == strlen("full") && strncasecmp("full", part, length) == 0)
        return full;
    return X86_BIT(x86_feature_named(part, length)) & ~X86_BIT(X86_NO_FEATURE);
}

/* `option` is the one that it came from, and `full` what the word of that name means there. */
static bool parse_level(const char *option, const char *level, uint64_t full, uint64_t *wanted,
                        struct error *error)
{
    *wanted = 0;
    for (const char *part = level;; part++) {
        size_t length = strcspn(part, "+");
        uint64_t features = wanted_by(part, length, full);
        if (!features || (part == level && (features & X86_LEVEL_1) != X86_LEVEL_1))
            return error_set(error,
                             "unknown %s '%s'. Choose x86-64, x86-64-v2, x86-64-v3 or x86-64-v4, with any "
                             "extras as in x86-64-v3+aes+sha_ni, or 'full' for all that the CPU has.",
                             option, level);
        *wanted |= features;
        if (!*(part += length))
            return true;
    }
}

bool x86_limit_host(uint64_t *features, const char *level, struct error *error)
{
    uint64_t allowed;
    if (!parse_level("--host-isa", level, UINT64_MAX, &allowed, error))
        return false;
    *features &= allowed;
    return true;
}

static bool choose_advertised(struct x86_identity *identity, const char *level, struct error *error)
{
    uint64_t wanted;
    if (!parse_level("--isa", level, identity->modelled, &wanted, error))
        return false;
    uint64_t lacking = wanted & ~identity->modelled;
    if (lacking)
        return error_set(error, "--isa %s needs %s, which %s lacks. Choose another --cpu, or --isa %s.",
                         level, x86_features[__builtin_ctzll(lacking)].name, identity->cpu.name,
                         x86_level_within(identity->modelled));

    uint64_t extras = identity->modelled & X86_HOST_FREE;
    if (!(wanted & X86_BIT(X86_XSAVE)))
        extras &= ~(X86_BIT(X86_XSAVEOPT) | X86_BIT(X86_XSAVEC));
    identity->advertised = wanted | extras;
    return true;
}

bool x86_identify(struct x86_identity *identity, const struct cpu_identity *cpu, struct error *error)
{
    *identity = (struct x86_identity){.cpu = *cpu, .modelled = X86_LEVEL_1 | listed_features(cpu->features)};
    const char *usual = x86_level_within(identity->modelled & X86_LEVEL_3);
    if (!choose_advertised(identity, cpu->level ? cpu->level : usual, error))
        return false;

    /* A program may use registers that are not advertised, and the dynamic linker must save those too. */
    identity->components = COMPONENTS_LEGACY;
    if (identity->modelled & X86_BIT(X86_AVX))
        identity->components |= COMPONENTS_AVX;
    if (identity->modelled & X86_BIT(X86_AVX512F))
        identity->components |= COMPONENTS_AVX512;

    char *end = identity->feature_names;
    for (int feature = X86_FPU; feature < X86_FEATURE_COUNT; feature++)
        if (identity->advertised & X86_BIT(feature))
            end = stpcpy(stpcpy(end, feature == X86_FPU ? "" : " "), x86_features[feature].name);
    assert(end < identity->feature_names + sizeof identity->feature_names);
    return true;
}
