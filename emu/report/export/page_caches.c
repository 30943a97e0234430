/* The page's panels for what only a run with --explain records. page/panel_caches.js gives the types. */
#include "profile/reading/data.h"
#include "report/export/page_view.h"

enum { MAX_OBJECTS = 100 };

static json_t *caches_of(const struct data *data)
{
    json_t *caches = json_array();
    array_each(cache, &data->caches)
        json_array_append_new(caches,
                              json_pack("{sososo}", "name", json_text(cache->name), "size",
                                        json_count(data_cache_size(cache)), "sets", json_count(cache->sets)));
    return caches;
}

static json_t *curve_of(const struct data *data)
{
    json_t *points = json_array();
    for (uint32_t bin = 1; bin <= data->reuse.bins.count; bin++) {
        uint64_t lines = reuse_bin_start(bin);
        json_array_append_new(points, json_pack("[oo]", json_count(lines * data->caches.items->line_size),
                                                json_count(reuse_histogram_misses(&data->reuse, lines))));
    }
    return points;
}

static json_t *objects_of(const struct data *data)
{
    json_t *objects = json_array();
    for (size_t i = 0; i < MIN(data->busiest.count, (size_t)MAX_OBJECTS); i++) {
        const struct data_object *object = data->busiest.items[i];
        json_array_append_new(objects, json_pack("{sosososfsoso}", "name", json_text(object->name), "bytes",
                                                 json_count(object->bytes), "fetched",
                                                 json_count(object->counts.lines_fetched), "lineUse",
                                                 data_line_use(data, &object->counts), "evictor",
                                                 json_text(object->evictor ? object->evictor->name : NULL),
                                                 "counts", page_counts(&object->counts.tally)));
    }
    return objects;
}

static bool add_pressure(json_t *grids, struct profile *profile, enum classified_level level,
                         struct error *error)
{
    struct pressure *pressure = NEW(struct pressure);
    bool has_read = data_read_pressure(pressure, profile, level, error);
    json_t *cells = json_array();
    for (int period = 0; period < PRESSURE_PERIODS; period++)
        for (int band = 0; band < PRESSURE_BANDS; band++) {
            struct pressure_cell cell = pressure->cells[period][band];
            if (cell.misses)
                json_array_append_new(cells, json_pack("[iioo]", period, band, json_count(cell.misses),
                                                       json_count(cell.conflicts)));
        }
    json_array_append_new(grids, cells);
    free(pressure);
    return has_read;
}

bool view_add_caches(const struct view *view, struct error *error)
{
    const struct selection *selection = view->selection;
    if (!profile_has_data(selection->profile))
        return true;
    struct data data;
    bool has_read = data_read(&data, selection, error);
    if (has_read) {
        json_t *grids = json_array();
        for (enum classified_level level = 0; !selection->region && level < CLASSIFIED_COUNT; level++)
            has_read = has_read && add_pressure(grids, selection->profile, level, error);
        uint64_t working_set = reuse_histogram_working_set(&data.reuse) * data.caches.items->line_size;
        json_object_set_new(
            view->costs, "caches",
            json_pack("{sososososososo}", "levels", caches_of(&data), "accesses",
                      json_count(reuse_histogram_misses(&data.reuse, 0)), "workingSet",
                      json_count(working_set), "curve", curve_of(&data), "objects", objects_of(&data),
                      "omittedObjects",
                      json_count(data.busiest.count - MIN(data.busiest.count, (size_t)MAX_OBJECTS)),
                      "pressure", grids));
    }
    data_clear(&data);
    return has_read;
}
