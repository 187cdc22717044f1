/* Query pools are larger than the game asks, as a query in a multiview pass takes a slot for each view. The game's
 * query n begins at slot n * `spacing`. */
#pragma once

#include "classify/counts.h"
#include "vulkan/object/objects.h"

#define QUERY_MOST_COUNTERS 16

struct query_pool {
    VkQueryType type;
    uint32_t spacing;
    /* Unless 0, the pool counts what the layer repeats, and each query has COUNT_PARTS slots, which all get a result.
     * In other pools only a query's first slot matters. */
    uint32_t counter_count;
    uint8_t kinds[QUERY_MOST_COUNTERS];          /* enum count_kind */
    struct count_weights weights[][COUNT_PARTS]; /* of each such query, as it was last submitted */
};

/* Of a pool that may have no record. */
static inline uint32_t query_spacing(const struct query_pool *pool)
{
    return pool ? pool->spacing : 1;
}
