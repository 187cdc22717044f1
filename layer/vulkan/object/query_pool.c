#include "vulkan/object/query_pool.h"

#include <stdlib.h>
#include <string.h>

/* The weights of so many still fit the address space of a 32-bit game. */
#define MOST_QUERIES (UINT32_C(1) << 24)

static enum count_kind kind_of_statistic(VkQueryPipelineStatisticFlags statistic)
{
    switch (statistic) {
    case VK_QUERY_PIPELINE_STATISTIC_CLIPPING_PRIMITIVES_BIT:
        return COUNT_CLIPPED;
    case VK_QUERY_PIPELINE_STATISTIC_FRAGMENT_SHADER_INVOCATIONS_BIT:
        return COUNT_FRAGMENTS;
    case VK_QUERY_PIPELINE_STATISTIC_COMPUTE_SHADER_INVOCATIONS_BIT:
        return COUNT_COMPUTE;
    default:
        return COUNT_GEOMETRY;
    }
}

/* `spacing` is 0 for a kind of query that is never made in a pass. */
static struct query_pool describe(const VkQueryPoolCreateInfo *info)
{
    struct query_pool pool = {info->queryType, COUNT_PARTS};
    switch (info->queryType) {
    case VK_QUERY_TYPE_OCCLUSION:
        pool.kinds[pool.counter_count++] = COUNT_FRAGMENTS;
        break;
    case VK_QUERY_TYPE_PRIMITIVES_GENERATED_EXT:
        pool.kinds[pool.counter_count++] = COUNT_GEOMETRY;
        break;
    case VK_QUERY_TYPE_PIPELINE_STATISTICS:
        for (uint32_t bit = 0; bit < QUERY_MOST_COUNTERS; bit++)
            if (info->pipelineStatistics & 1u << bit)
                pool.kinds[pool.counter_count++] = (uint8_t)kind_of_statistic(1u << bit);
        break;
    case VK_QUERY_TYPE_TIMESTAMP:
    case VK_QUERY_TYPE_TRANSFORM_FEEDBACK_STREAM_EXT: /* vertices are captured once, after the pass */
        pool.spacing = 2;
        break;
    default:
        pool.spacing = 0;
        break;
    }
    return pool;
}

static VKAPI_ATTR VkResult VKAPI_CALL layer_CreateQueryPool(VkDevice handle, const VkQueryPoolCreateInfo *asked,
                                                            const VkAllocationCallbacks *allocator, VkQueryPool *made)
{
    struct device *device = device_of(handle);
    struct query_pool described = describe(asked);
    if (device->untouched)
        described = (struct query_pool){asked->queryType, asked->queryType == VK_QUERY_TYPE_OCCLUSION ? 1 : 0};
    if (!described.spacing)
        return device->vk.CreateQueryPool(handle, asked, allocator, made);
    VkQueryPoolCreateInfo info = *asked;
    if (asked->queryCount > MOST_QUERIES)
        return VK_ERROR_OUT_OF_DEVICE_MEMORY;
    info.queryCount *= described.spacing;
    size_t weights_bytes = described.counter_count ? asked->queryCount * sizeof *described.weights : 0;
    VkResult result = device->vk.CreateQueryPool(handle, &info, allocator, made);
    if (result != VK_SUCCESS)
        return result;
    struct query_pool *pool = calloc(1, sizeof *pool + weights_bytes);
    if (pool)
        *pool = described;
    return OR_UNDO(object_keep(device, OBJECT_QUERY_POOL, KEY(*made), pool), device, QueryPool, *made, allocator);
}

static VKAPI_ATTR void VKAPI_CALL layer_DestroyQueryPool(VkDevice handle, VkQueryPool pool,
                                                         const VkAllocationCallbacks *allocator)
{
    struct device *device = device_of(handle);
    free(OBJECT_TAKE(device, OBJECT_QUERY_POOL, pool));
    device->vk.DestroyQueryPool(handle, pool, allocator);
}

static void put_value(void *values, uint32_t index, uint64_t value, VkQueryResultFlags flags)
{
    if (flags & VK_QUERY_RESULT_64_BIT)
        memcpy((char *)values + index * sizeof value, &value, sizeof value);
    else
        ((uint32_t *)values)[index] = (uint32_t)MIN(value, UINT32_MAX);
}

static VkResult get_totals(const struct device *device, VkQueryPool handle, const struct query_pool *pool,
                           uint32_t query, void *values, VkQueryResultFlags flags)
{
    uint64_t parts[COUNT_PARTS][QUERY_MOST_COUNTERS + 1] = {0};
    VkQueryResultFlags own_flags = flags | VK_QUERY_RESULT_64_BIT | VK_QUERY_RESULT_WITH_AVAILABILITY_BIT;
    VkResult result = device->vk.GetQueryPoolResults(device->handle, handle, query * COUNT_PARTS, COUNT_PARTS,
                                                     sizeof parts, parts, sizeof *parts, own_flags);
    if (result < 0)
        return result;
    bool available = true;
    for (int part = 0; part < COUNT_PARTS; part++)
        available &= parts[part][pool->counter_count] != 0;
    for (uint32_t i = 0; i < pool->counter_count && (available || flags & VK_QUERY_RESULT_PARTIAL_BIT); i++) {
        uint64_t counts[COUNT_PARTS];
        for (int part = 0; part < COUNT_PARTS; part++)
            counts[part] = parts[part][i];
        put_value(values, i, counts_total(counts, pool->weights[query], pool->kinds[i]), flags);
    }
    if (flags & VK_QUERY_RESULT_WITH_AVAILABILITY_BIT)
        put_value(values, pool->counter_count, available, flags);
    return result;
}

static VKAPI_ATTR VkResult VKAPI_CALL layer_GetQueryPoolResults(VkDevice handle, VkQueryPool pool, uint32_t first,
                                                                uint32_t count, size_t size, void *data,
                                                                VkDeviceSize stride, VkQueryResultFlags flags)
{
    struct device *device = device_of(handle);
    const struct query_pool *record = OBJECT_GET(device, OBJECT_QUERY_POOL, pool);
    if (!record || device->untouched)
        return device->vk.GetQueryPoolResults(handle, pool, first, count, size, data, stride, flags);
    VkResult all = VK_SUCCESS;
    for (uint32_t i = 0; i < count && all >= 0; i++) {
        size_t skipped = (size_t)(i * stride);
        char *values = (char *)data + skipped;
        VkResult one = record->counter_count
                           ? get_totals(device, pool, record, first + i, values, flags)
                           : device->vk.GetQueryPoolResults(handle, pool, (first + i) * record->spacing, 1,
                                                            size - skipped, values, stride, flags);
        all = one == VK_SUCCESS ? all : one;
    }
    return all;
}

static VKAPI_ATTR void VKAPI_CALL layer_ResetQueryPool(VkDevice handle, VkQueryPool pool, uint32_t first,
                                                       uint32_t count)
{
    struct device *device = device_of(handle);
    uint32_t spacing = query_spacing(OBJECT_GET(device, OBJECT_QUERY_POOL, pool));
    device->vk.ResetQueryPool(handle, pool, first * spacing, count * spacing);
}

const struct entry_point query_pool_entry_points[] = {ENTRY_POINT(CreateQueryPool),
                                                      ENTRY_POINT(DestroyQueryPool),
                                                      ENTRY_POINT(GetQueryPoolResults),
                                                      ENTRY_POINT(ResetQueryPool),
                                                      {0}};
