/* Why a hierarchy misses, for --explain. The hierarchy tells it what happens to each line of L1D and L2. It
 * classifies misses as cold, capacity or conflict, measures reuse distances, and writes cache events. */
#pragma once

#include "cache/request.h"

struct classifier;

struct classifier *classifier_open(const struct hierarchy_config *config);
void classifier_close(struct classifier *classifier);

/* Where events go from now on. */
void classifier_write_to(struct classifier *classifier, cache_event_list *events);

/* A whole load or store, within a line of L1D that one has used before. */
void classifier_hit_again(struct classifier *classifier, uint64_t pc, uint64_t address, uint64_t size,
                          bool write, uint32_t slot);

/* Any other load or store begins, or a software prefetch. */
void classifier_access(struct classifier *classifier, uint64_t pc, uint64_t address, enum usage_kind usage);
void classifier_count(struct classifier *classifier, enum miss_kind miss, uint64_t line);

/* The rest are for L1D and L2. */

/* Returns the miss's class, as a kind of miss. */
enum miss_kind classifier_data_miss(struct classifier *classifier, enum cache_level level,
                                    const struct request *request);

/* These get the line as it is in `slot`, which is not the request's if that displaces it. */
void classifier_hit(struct classifier *classifier, enum cache_level level, const struct request *request,
                    uint32_t slot, struct cache_line line);
void classifier_entered(struct classifier *classifier, enum cache_level level, const struct request *request,
                        uint32_t slot, struct cache_line line);
void classifier_left(struct classifier *classifier, enum cache_level level, const struct request *request,
                     uint32_t slot, struct cache_line line);

void classifier_empty(struct classifier *classifier);

static inline bool level_is_classified(enum cache_level level)
{
    return level == LEVEL_L1D || level == LEVEL_L2;
}
