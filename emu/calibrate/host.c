#include "calibrate/host.h"

#include <inttypes.h>
#include <unistd.h>

#include "base/file.h"
#include "base/text.h"
#include "model/parameters.h"

static_assert(COUNT_OF(((struct host *)0)->caches) == LEVEL_COUNT, "it has each level");

static char *first_field(const char *text, const char *name)
{
    const char *line = strstr(text, name), *value = line ? line + strcspn(line, ":") : "";
    value += strspn(value, ": ");
    return text_format("%.*s", (int)strcspn(value, "\n"), value);
}

bool host_read(struct host *host, struct error *error)
{
    enum { MAX_CPUINFO = 16 << 20 };
    static const int names[LEVEL_COUNT][2] = {[LEVEL_L1I] = {_SC_LEVEL1_ICACHE_SIZE, _SC_LEVEL1_ICACHE_ASSOC},
                                              [LEVEL_L1D] = {_SC_LEVEL1_DCACHE_SIZE, _SC_LEVEL1_DCACHE_ASSOC},
                                              [LEVEL_L2] = {_SC_LEVEL2_CACHE_SIZE, _SC_LEVEL2_CACHE_ASSOC},
                                              [LEVEL_L3] = {_SC_LEVEL3_CACHE_SIZE, _SC_LEVEL3_CACHE_ASSOC}};
    char *text = file_read("/proc/cpuinfo", MAX_CPUINFO, NULL, error);
    if (!text)
        return false;
    *host = (struct host){.name = first_field(text, "\nmodel name"),
                          .vendor = first_field(text, "\nvendor_id"),
                          .features = first_field(text, "\nflags")};
    for (enum cache_level level = 0; level < LEVEL_COUNT; level++) {
        long size = sysconf(names[level][0]), ways = sysconf(names[level][1]);
        if (size > 0 && ways > 0)
            host->caches[level] = (struct cache_shape){size, ways};
    }
    free(text);
    return true;
}

void host_clear(struct host *host)
{
    free(host->name);
    free(host->vendor);
    free(host->features);
}

static size_t count_lacking(const char *wanted, const char *had)
{
    char *words = text_copy(wanted), *spaced = text_format(" %s ", had);
    size_t count = 0;
    for (char *rest = words, *word; (word = strsep(&rest, " "));) {
        char *whole = text_format(" %s ", word);
        count += !strstr(spaced, whole);
        free(whole);
    }
    free(words);
    free(spaced);
    return count;
}

/* The host lists many features that no model does, but those count against all alike. */
static size_t distance(const struct host *host, const struct model *model)
{
    enum { OTHER_VENDOR = 1000, OTHER_CACHE = 4 };
    struct cpu_identity identity = model_identity(model);
    return OTHER_VENDOR * !text_equal(host->vendor, identity.vendor) +
           OTHER_CACHE * ((host->caches[LEVEL_L1D].size != identity.l1d.size) +
                          (host->caches[LEVEL_L2].ways != identity.l2.ways)) +
           count_lacking(host->features, identity.features) +
           count_lacking(identity.features, host->features);
}

char *host_nearest_model(const struct host *host)
{
    char *nearest = NULL, *name;
    size_t least = SIZE_MAX;
    for (size_t i = 0; (name = model_builtin_name(i)); i++) {
        struct model *model =
            model_open(&(struct model_request){.cpu = name, .isa = ISA_X86_64}, &(struct error){0});
        if (model && distance(host, model) < least) {
            least = distance(host, model);
            free(nearest);
            nearest = text_copy(name);
        }
        model_close(model);
        free(name);
    }
    return nearest;
}

/* With no shape, it undoes that. */
static void set_cache(struct candidate *candidate, enum cache_level level, const struct cache_shape *shape)
{
    const char *name = cache_level_names[level];
    char *keys[] = {text_format("%s.size", name), text_format("%s.ways", name),
                    text_format("identity.%s_size", name), text_format("identity.%s_ways", name)};
    for (size_t i = 0; i < COUNT_OF(keys); i++) {
        char *value = !shape  ? NULL
                      : i % 2 ? text_format("%u", shape->ways)
                              : text_format("%" PRIu64 "K", shape->size >> 10);
        candidate_set(candidate, keys[i], value, "as the machine says");
        free(keys[i]);
    }
}

void host_give_caches(const struct host *host, struct candidate *candidate)
{
    struct error error;
    struct model *start = candidate_open(candidate, &error);
    for (enum cache_level level = 0; start && level < LEVEL_COUNT; level++) {
        const struct cache_shape *shape = &host->caches[level];
        const struct cache_config *had = &model_parameters(start)->hierarchy.levels[level];
        if (!shape->size || (shape->size == had->size && shape->ways == had->ways))
            continue;
        set_cache(candidate, level, shape);
        struct model *model = candidate_open(candidate, &error);
        if (!model)
            set_cache(candidate, level, NULL);
        model_close(model);
    }
    model_close(start);
}
