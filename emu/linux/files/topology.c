#include "linux/files/topology.h"

#include <inttypes.h>
#include <limits.h>

#include "base/text.h"

enum { KILOBYTE = 1024, CACHES = 4 };

void topology_print_list(FILE *out, core_set cores)
{
    while (cores) {
        core_set after_run = cores + (cores & -cores);
        int first = __builtin_ctzll(cores), last = after_run ? __builtin_ctzll(after_run) - 1 : MAX_CORES - 1;
        cores &= after_run;
        fprintf(out, first == last ? "%d" : "%d-%d", first, last);
        fputc(cores ? ',' : '\n', out);
    }
}

void topology_print_mask(FILE *out, core_set cores)
{
    if (cores >> 32)
        fprintf(out, "%" PRIx64 ",%08" PRIx32 "\n", cores >> 32, (uint32_t)cores);
    else
        fprintf(out, "%" PRIx64 "\n", cores);
}

/* One that the CPU lacks has no size. */
static struct cache_shape shape_at(const struct cpu_identity *cpu, unsigned index)
{
    return (struct cache_shape[CACHES]){cpu->l1d, cpu->l1i, cpu->l2, cpu->l3}[index];
}

bool topology_any(const struct cpu_identity *cpu, bool (*visit)(void *context, const char *path),
                  void *context)
{
    static const char *const of_cache[] = {
        "coherency_line_size", "level", "number_of_sets", "shared_cpu_list",
        "shared_cpu_map",      "size",  "type",           "ways_of_associativity"};
    char path[NAME_MAX];
    for (unsigned core = 0; core < cpu->cores; core++) {
        for (unsigned i = 0; i < CACHES * COUNT_OF(of_cache); i++) {
            unsigned index = i / COUNT_OF(of_cache);
            snprintf(path, sizeof path, TOPOLOGY_FOLDER "/cpu%u/cache/index%u/%s", core, index,
                     of_cache[i % COUNT_OF(of_cache)]);
            if (shape_at(cpu, index).size && visit(context, path))
                return true;
        }
        snprintf(path, sizeof path, TOPOLOGY_FOLDER "/cpu%u/topology/thread_siblings_list", core);
        if (visit(context, path))
            return true;
    }
    return visit(context, TOPOLOGY_FOLDER "/online") || visit(context, TOPOLOGY_FOLDER "/possible") ||
           visit(context, TOPOLOGY_FOLDER "/present");
}

static void print_cache_fact(const struct cpu_identity *cpu, unsigned core, unsigned index, const char *fact,
                             FILE *out)
{
    struct cache_shape shape = shape_at(cpu, index);
    core_set sharers = index == CACHES - 1 ? cores_up_to(cpu->cores) : CORE_BIT(core);
    if (text_starts_with(fact, "shared_cpu_"))
        (text_equal(fact, "shared_cpu_list") ? topology_print_list : topology_print_mask)(out, sharers);
    else if (text_equal(fact, "size"))
        fprintf(out, "%" PRIu64 "K\n", shape.size / KILOBYTE);
    else if (text_equal(fact, "type"))
        fputs(index > 1 ? "Unified\n" : index ? "Instruction\n" : "Data\n", out);
    else if (text_equal(fact, "number_of_sets"))
        fprintf(out, "%" PRIu64 "\n", shape.size / cpu->line_size / shape.ways);
    else if (text_equal(fact, "level"))
        fprintf(out, "%u\n", MAX(index, 1));
    else
        fprintf(out, "%u\n", text_equal(fact, "coherency_line_size") ? cpu->line_size : shape.ways);
}

void topology_print(const struct cpu_identity *cpu, const char *path, FILE *out)
{
    unsigned core, index;
    int numbers = sscanf(path, TOPOLOGY_FOLDER "/cpu%2u/cache/index%1u", &core, &index);
    if (numbers == 2)
        print_cache_fact(cpu, core, index, basename(path), out);
    else
        topology_print_list(out, numbers == 1 ? CORE_BIT(core) : cores_up_to(cpu->cores));
}
