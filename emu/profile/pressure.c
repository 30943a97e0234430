#include "profile/pressure.h"

#include <string.h>

void pressure_reach(struct pressure *pressure, uint64_t time)
{
    for (; time >> pressure->period_bits >= PRESSURE_PERIODS; pressure->period_bits++) {
        for (size_t period = 0; period < PRESSURE_PERIODS / 2; period++)
            for (size_t band = 0; band < PRESSURE_BANDS; band++) {
                struct pressure_cell early = pressure->cells[2 * period][band];
                struct pressure_cell late = pressure->cells[2 * period + 1][band];
                pressure->cells[period][band] =
                    (struct pressure_cell){early.misses + late.misses, early.conflicts + late.conflicts};
            }
        memset(pressure->cells[PRESSURE_PERIODS / 2], 0, sizeof pressure->cells / 2);
    }
}

void pressure_add(struct pressure *pressure, uint64_t time, uint32_t band, bool conflict)
{
    pressure_reach(pressure, time);
    struct pressure_cell *cell = &pressure->cells[time >> pressure->period_bits][band];
    cell->misses++;
    cell->conflicts += conflict;
}
