#include "cli/check_files.h"

#include <wordexp.h>

#include "base/file.h"
#include "base/text.h"

static bool is_beside_suite(const char *output, const struct suite *suite, const char *name)
{
    if (!name)
        return false;
    char *path = *name == '/' ? text_copy(name) : text_format("%s/%s", suite->folder, name);
    bool same = file_exists(output) && file_same(output, path);
    free(path);
    return same;
}

static bool benchmark_names(const char *output, const struct suite *suite, const struct benchmark *benchmark)
{
    bool names = is_beside_suite(output, suite, benchmark->input);
    array_each(cpu, &benchmark->cpus)
        names |= is_beside_suite(output, suite, *cpu);
    wordexp_t words = {0};
    if (wordexp(benchmark->command, &words, WRDE_NOCMD) != 0)
        return names; /* Its job will say what is wrong. */
    for (size_t i = 0; i < words.we_wordc; i++)
        names |= is_beside_suite(output, suite, words.we_wordv[i]);
    wordfree(&words);
    return names;
}

/* What the file is to the check, or NULL. */
static const char *role_of(const char *output, const struct check_options *options, const struct suite *suite)
{
    if (file_same(output, suite->baseline_path) ||
        (options->baseline_path && file_same(output, options->baseline_path)))
        return "the baseline";
    if (file_same(output, suite->path))
        return "the suite";
    array_each(path, &options->merge_paths)
        if (file_same(output, *path))
            return "a file to merge";
    array_each(benchmark, &suite->benchmarks)
        if (benchmark_names(output, suite, benchmark))
            return "used by a benchmark";
    array_each(other, &options->outputs)
        if (other->path != output && file_same(output, other->path))
            return "named for two formats";
    return NULL;
}

static bool check_output(const char *output, const struct check_options *options, const struct suite *suite,
                         struct error *error)
{
    const char *role = role_of(output, options, suite);
    return !role || error_set(error, "cannot write %s: it is %s. Choose another file.", output, role);
}

bool check_files_are_apart(const struct check_options *options, const struct suite *suite,
                           struct error *error)
{
    array_each(output, &options->outputs)
        if (!check_output(output->path, options, suite, error))
            return false;
    return !options->save_path || check_output(options->save_path, options, suite, error);
}
