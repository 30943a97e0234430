#include "sim/request.h"

#include "model/parameters.h"

static bool has_cores_enough(const struct simulation_request *request, struct error *error)
{
    const struct model *model = request->targets->model;
    if (request->options->cores <= 1)
        return true;
    assert(request->target_count == 1);
    if (request->stopwatch)
        return error_set(error,
                         "a harness's benchmarks are measured on one core. For several, use: cyclometer run "
                         "--cores N --clock-scale 1000");
    return model_parameters(model)->hierarchy.coherence.latency ||
           error_set(error,
                     "the model %s describes only one core. For several, set coherence.latency, "
                     "coherence.hold and memory.saturation, as 'cyclometer cpus zen3' does.",
                     model_name(model));
}

static bool suits_microcontroller(const struct simulation_request *request, struct error *error)
{
    const struct run_options *options = request->options;
    const struct {
        bool is_given;
        const char *name, *reason;
    } refusals[] = {
        {request->stopwatch, "bench", "Use bookmarks, or --measure"},
        {options->cores, "--cores", "Only one core is modelled"},
        {options->explain, "--explain", "It is about data caches. 'cyclometer explain' works without it"},
        {options->untimed, "--untimed", "Its interrupts depend on the time"},
        {options->clock_scale, "--clock-scale", "Its timers count cycles"},
        {options->isa_level, "--isa", "Choose a core with --cpu"},
        {options->environment.count, "--env", "It has no environment, but can take arguments"},
        {options->layout || options->seed, "--layout or --seed", "Nothing in its run is random"},
        {options->trace_syscalls, "--trace-syscalls", "It makes no system calls"},
    };
    for (size_t i = 0; i < COUNT_OF(refusals); i++)
        if (refusals[i].is_given)
            return error_set(error, "%s is not for firmware. %s.", refusals[i].name, refusals[i].reason);
    return true;
}

bool request_suits_model(const struct simulation_request *request, struct error *error)
{
    return (model_is_microcontroller(request->targets->model) ? suits_microcontroller
                                                              : has_cores_enough)(request, error);
}
