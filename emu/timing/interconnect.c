#include "timing/interconnect.h"

#include "model/parameters.h"

struct interconnect *interconnect_open(const struct hierarchy_config *config)
{
    struct interconnect *interconnect = NEW(struct interconnect);
    uint64_t bandwidth = (uint64_t)config->memory.bandwidth * config->memory.saturation / HUNDREDTHS;
    channel_init(&interconnect->memory, MIN(bandwidth, UINT32_MAX), config->line_size, INTERCONNECT_HORIZON);
    return interconnect;
}

void interconnect_close(struct interconnect *interconnect)
{
    if (interconnect)
        channel_release(&interconnect->memory);
    free(interconnect);
}
