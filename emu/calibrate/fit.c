#include "calibrate/fit.h"

#include <math.h>

#include "base/text.h"
#include "model/keys.h"

const struct dial dials[] = {
    {"core.width", "nops", 4, 10, SPEEDS},
    {"l1d.latency", "chase_16k", 3, 6, SLOWS},
    {"access.indexed_latency", "indexed_loads", 0, 2, SLOWS},
    {"access.vector_forward", "vector_reloads", 4, 14, SLOWS},
    {"access.forward", "short_reloads", 3, 12, SLOWS},
    {"access.failed_forward", "fail_to_forward", 8, 40, SLOWS},
    {"core.atomic", "atomics", 2, 80, SLOWS},
    {"core.string_startup", "short_strings", 5, 100, SLOWS},
    {"frontend.taken_branch", "jumps", 0.5, 3, SLOWS},
    {"frontend.call_branch", "calls", 1, 4, SLOWS},
    {"branch.far_target", "far_jumps", 1, 8, SLOWS},
    {"branch.penalty", "branch_random", 8, 30, SLOWS},
    {"l2.latency", "chase_256k", 8, 30, SLOWS},
    {"l3.latency", "chase_4m", 25, 400, SLOWS},
    {"memory.latency", "chase_256m_huge_pages", 100, 1500, SLOWS},
    {"tlb.walk_latency", "chase_256m", 10, 800, SLOWS},
    {"tlb.walkers", "update_random_256m", 1, 8, SPEEDS},
    {"l3.bandwidth", "read_stream_4m", 2, 64, SPEEDS},
    {"memory.bandwidth", "read_streams", 1, 32, SPEEDS},
    {"prefetch.stream_distance", "read_stream_256m", 4, 128, SPEEDS},
    {"tlb.l2_gap", "transpose_513", 0, 6, SLOWS},
    {"l1d.same_set", "transpose_512", 0, 80, SLOWS},
    {"core.system_call", "read_clocks", 20, 5000, SLOWS},
    {"kernel.entry", "plain_calls", 0, 20000, SLOWS},
    {"kernel.transfer", "small_reads", 0, 20000, SLOWS},
    {"kernel.copy_bytes", "large_reads", 0.5, 32, SPEEDS},
    {"kernel.path", "look_up_paths", 0, 100000, SLOWS},
    {"kernel.mapping", "map_and_unmap", 0, 100000, SLOWS},
    {"kernel.page_fault", "read_fresh_pages", 0, 100000, SLOWS},
    {"kernel.new_page", "write_fresh_pages", 0, 100000, SLOWS},
    {"kernel.file_page", "read_mapped_file", 0, 10000, SLOWS},
    {0},
};

bool fit_needs(const struct workload *workload)
{
    for (const struct dial *dial = dials; dial->key; dial++)
        if (text_equal(dial->workload, workload->name))
            return true;
    return workload->is_held_out && workload->is_kernel;
}

static bool find_error(const struct candidate *candidate, const struct workloads *workloads,
                       const struct workload *workload, double *share, struct error *error)
{
    double cycles = 0;
    struct model *model = candidate_open(candidate, error);
    bool predicted = model && workloads_predict(workloads, workload, model, &cycles, error);
    model_close(model);
    *share = cycles / workload->cycles - 1;
    return predicted;
}

static bool read_value(const struct candidate *candidate, const struct key *key, double *value,
                       struct error *error)
{
    struct model *model = candidate_open(candidate, error);
    if (!model)
        return false;
    char *text = key_value(key, model_parameters(model));
    *value = strtod(text, NULL);
    free(text);
    model_close(model);
    return true;
}

/* Shares of the measured cycles: an error that is left alone, and a change that is more than noise. */
static const double close_enough = 0.04, worthwhile = 0.02;

struct trial {
    double value, error;
};

/* Where a line through the two trials has no error. With only one, cycles are taken to be in proportion to
 * the value, or to its inverse. Where the line is flat, something else is the limit, so it goes half way to
 * the bound. */
static double next_value(const struct dial *dial, const struct trial *best, const struct trial *other,
                         double step)
{
    double direction = copysign(1, -best->error * dial->effect);
    if (!other)
        return best->value +
               direction * fmax(step, best->value * fabs(pow(1 + best->error, -dial->effect) - 1));
    if ((other->error - best->error) * copysign(1, other->value - best->value) * dial->effect > worthwhile)
        return best->value - best->error * (other->value - best->value) / (other->error - best->error);
    double furthest = direction * fmax(direction * best->value, direction * other->value);
    return (furthest + (direction > 0 ? dial->most : dial->least - step / 2)) / 2;
}

bool fit_dial(struct candidate *candidate, const struct dial *dial, const struct workloads *workloads,
              struct fitted *fitted, struct error *error)
{
    enum { MOST_TRIALS = 6 };
    const struct key *key = key_find(dial->key, error);
    const struct workload *workload = workloads_find(workloads, dial->workload);
    struct trial first, best, other = {0};
    if (!read_value(candidate, key, &first.value, error) ||
        !find_error(candidate, workloads, workload, &first.error, error))
        return false;

    double step = key->kind == VALUE_FRACTION ? 0.05 : 1;
    best = first;
    for (int count = 0; count < MOST_TRIALS && fabs(best.error) > close_enough; count++) {
        double value = step * round(next_value(dial, &best, count ? &other : NULL, step) / step);
        struct trial trial = {.value = fmax(dial->least, fmin(value, dial->most))};
        if (trial.value == best.value || (count && trial.value == other.value))
            break;
        candidate_set(candidate, dial->key, text_format("%g", trial.value), "fitted");
        if (!find_error(candidate, workloads, workload, &trial.error, error))
            return false;
        other = fabs(trial.error) < fabs(best.error) ? best : trial;
        best = fabs(trial.error) < fabs(best.error) ? trial : best;
    }
    bool gains = fabs(best.error) < fabs(first.error) - worthwhile;
    best = gains ? best : first;
    candidate_set(candidate, dial->key, gains ? text_format("%g", best.value) : NULL, "fitted");
    *fitted = (struct fitted){first.value, best.value, first.error, best.error};
    return true;
}

static int ascending(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

bool fit_score(const struct candidate *candidate, const struct workloads *workloads, struct score *score,
               struct error *error)
{
    double *errors = allocate(workloads->list.count, sizeof *errors), sum = 0, share;
    size_t count = 0;
    bool predicted = true;
    array_each(workload, &workloads->list) {
        if (predicted && workload->cycles && workload->is_held_out && workload->is_kernel) {
            predicted = find_error(candidate, workloads, workload, &share, error);
            sum += errors[count++] = fabs(share);
        }
    }
    qsort(errors, count, sizeof *errors, ascending);
    *score =
        count ? (struct score){count, sum / (double)count, (errors[(count - 1) / 2] + errors[count / 2]) / 2}
              : (struct score){0};
    free(errors);
    return predicted;
}

/* On a quiet machine, only a workload or two that just fit a cache are unsteady. */
struct noise fit_noise(const struct workloads *workloads)
{
    enum { FEWEST_SAMPLES = 12, ONE_IN = 5 };
    const double widest_spread = 0.1;
    struct noise noise = {0};
    array_each(workload, &workloads->list) {
        noise.measured += workload->cycles > 0;
        noise.unsteady += workload->cycles > 0 &&
                          (workload->quiet_samples < FEWEST_SAMPLES || workload->spread > widest_spread);
    }
    noise.is_too_much = noise.unsteady * ONE_IN > noise.measured;
    return noise;
}
