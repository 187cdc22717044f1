/* A query in a multiview pass takes a slot for each view, so pools are twice as large as the game asks, and its query n
 * is slot 2n. Slot 2n + 1 only ever has a result if the query was made in such a pass. */
#include "vulkan/cmd/query.h"

#include "vulkan/cmd/deferred.h"

#include <stdlib.h>

struct query_pool {
    VkQueryType type;
};

struct query {
    VkQueryPool pool;
    uint32_t slot, stream;
    VkQueryControlFlags flags;
};

struct made_query {
    struct made_query *next;
    replay_function stand_in;
    struct query query;
};

static uint32_t spacing(const struct device *device, VkQueryPool pool)
{
    return OBJECT_GET(device, OBJECT_QUERY_POOL, pool) ? 2 : 1;
}

static VKAPI_ATTR VkResult VKAPI_CALL hook_CreateQueryPool(VkDevice handle, const VkQueryPoolCreateInfo *asked,
                                                           const VkAllocationCallbacks *allocator, VkQueryPool *made)
{
    struct device *device = device_of(handle);
    VkQueryPoolCreateInfo info = *asked;
    if (info.queryType > VK_QUERY_TYPE_TIMESTAMP && info.queryType != VK_QUERY_TYPE_TRANSFORM_FEEDBACK_STREAM_EXT &&
        info.queryType != VK_QUERY_TYPE_PRIMITIVES_GENERATED_EXT)
        return device->vk.CreateQueryPool(handle, asked, allocator, made);
    info.queryCount *= 2;
    VkResult result = device->vk.CreateQueryPool(handle, &info, allocator, made);
    if (result != VK_SUCCESS)
        return result;
    bool kept = object_keep(device, OBJECT_QUERY_POOL, KEY(*made), NEW_RECORD(struct query_pool, info.queryType));
    return OR_UNDO(kept, device, QueryPool, *made, allocator);
}

static VKAPI_ATTR void VKAPI_CALL hook_DestroyQueryPool(VkDevice handle, VkQueryPool pool,
                                                        const VkAllocationCallbacks *allocator)
{
    struct device *device = device_of(handle);
    free(OBJECT_TAKE(device, OBJECT_QUERY_POOL, pool));
    device->vk.DestroyQueryPool(handle, pool, allocator);
}

/* What only the right eye sees must not be culled as hidden. */
static void add_right_eye(struct device *device, VkQueryPool pool, uint32_t slot, void *result,
                          VkQueryResultFlags flags)
{
    uint64_t right[2] = {0};
    device->vk.GetQueryPoolResults(device->handle, pool, slot + 1, 1, sizeof right, right, sizeof right,
                                   VK_QUERY_RESULT_64_BIT | VK_QUERY_RESULT_WITH_AVAILABILITY_BIT);
    if (right[1] && flags & VK_QUERY_RESULT_64_BIT)
        *(uint64_t *)result = MAX(*(uint64_t *)result, right[0]);
    else if (right[1])
        *(uint32_t *)result = MAX(*(uint32_t *)result, (uint32_t)right[0]);
}

static VKAPI_ATTR VkResult VKAPI_CALL hook_GetQueryPoolResults(VkDevice handle, VkQueryPool pool, uint32_t first,
                                                               uint32_t count, size_t size, void *data,
                                                               VkDeviceSize stride, VkQueryResultFlags flags)
{
    struct device *device = device_of(handle);
    const struct query_pool *record = OBJECT_GET(device, OBJECT_QUERY_POOL, pool);
    if (!record)
        return device->vk.GetQueryPoolResults(handle, pool, first, count, size, data, stride, flags);
    VkResult all = VK_SUCCESS;
    for (uint32_t i = 0; i < count && all >= 0; i++) {
        size_t skipped = (size_t)(i * stride);
        char *place = (char *)data + skipped;
        VkResult one =
            device->vk.GetQueryPoolResults(handle, pool, 2 * (first + i), 1, size - skipped, place, stride, flags);
        if (one == VK_SUCCESS && record->type == VK_QUERY_TYPE_OCCLUSION)
            add_right_eye(device, pool, 2 * (first + i), place, flags);
        all = one == VK_SUCCESS ? all : one;
    }
    return all;
}

static VKAPI_ATTR void VKAPI_CALL hook_ResetQueryPool(VkDevice handle, VkQueryPool pool, uint32_t first, uint32_t count)
{
    struct device *device = device_of(handle);
    device->vk.ResetQueryPool(handle, pool, first * spacing(device, pool), count * spacing(device, pool));
}

static VKAPI_ATTR void VKAPI_CALL hook_CmdResetQueryPool(VkCommandBuffer handle, VkQueryPool pool, uint32_t first,
                                                         uint32_t count)
{
    struct command_buffer *cmd = command_buffer_of(handle);
    uint32_t step = spacing(cmd->device, pool);
    cmd->vk->CmdResetQueryPool(handle, pool, first * step, count * step);
}

static VKAPI_ATTR void VKAPI_CALL hook_CmdCopyQueryPoolResults(VkCommandBuffer handle, VkQueryPool pool, uint32_t first,
                                                               uint32_t count, VkBuffer buffer, VkDeviceSize offset,
                                                               VkDeviceSize stride, VkQueryResultFlags flags)
{
    struct command_buffer *cmd = command_buffer_of(handle);
    uint32_t step = spacing(cmd->device, pool);
    for (uint32_t i = 0; i < count; i++)
        cmd->vk->CmdCopyQueryPoolResults(handle, pool, (first + i) * step, 1, buffer, offset + i * stride, stride,
                                         flags);
}

static void begin_query(const struct command_buffer *cmd, const void *data)
{
    const struct query *query = data;
    if (query->stream)
        cmd->vk->CmdBeginQueryIndexedEXT(cmd->handle, query->pool, query->slot, query->flags, query->stream);
    else
        cmd->vk->CmdBeginQuery(cmd->handle, query->pool, query->slot, query->flags);
}

static void end_query(const struct command_buffer *cmd, const void *data)
{
    const struct query *query = data;
    if (query->stream)
        cmd->vk->CmdEndQueryIndexedEXT(cmd->handle, query->pool, query->slot, query->stream);
    else
        cmd->vk->CmdEndQuery(cmd->handle, query->pool, query->slot);
}

static void end_empty_query(const struct command_buffer *cmd, const void *data)
{
    begin_query(cmd, data);
    end_query(cmd, data);
}

static void write_timestamp(const struct command_buffer *cmd, const void *data)
{
    const struct query *query = data;
    cmd->vk->CmdWriteTimestamp(cmd->handle, VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT, query->pool, query->slot);
}

static void defer_query(struct command_buffer *cmd, replay_function action, struct query query)
{
    struct query *kept = defer_capture(cmd, action, sizeof query);
    if (kept)
        *kept = query;
}

/* `stand_in` gives the query a result without the pass's draws. */
static void note_made(struct command_buffer *cmd, replay_function stand_in, struct query query)
{
    struct made_query *made = cmd->continues_pass ? ARENA_NEW(&cmd->arena, struct made_query, 1) : NULL;
    if (made) {
        *made = (struct made_query){cmd->queries, stand_in, query};
        cmd->queries = made;
    }
    /* In a pass with views of the game's own, the game counts on a result in the next queries too. Those whose slots
     * the views do not reach get one after the pass. */
    uint32_t views = cmd->pass.active ? cmd->pass.own_view_count : 0;
    for (uint32_t view = (views + 1) / 2; views > 1 && view < views; view++)
        defer_query(cmd, stand_in, (struct query){query.pool, query.slot + 2 * view, query.stream});
}

void queries_finish_without(struct command_buffer *cmd, const struct command_buffer *secondary)
{
    for (const struct made_query *made = secondary->queries; made; made = made->next)
        defer_query(cmd, made->stand_in, made->query);
}

/* A query of captured vertices goes where the capture does. */
static void issue(VkCommandBuffer handle, replay_function action, struct query query)
{
    struct command_buffer *cmd = command_buffer_of(handle);
    const struct query_pool *pool = OBJECT_GET(cmd->device, OBJECT_QUERY_POOL, query.pool);
    query.slot *= pool ? 2 : 1;
    if (!pool || pool->type != VK_QUERY_TYPE_TRANSFORM_FEEDBACK_STREAM_EXT || !cmd->pass.active ||
        cmd->pass.shape.kind == SPIRV_PASS_SINGLE)
        action(cmd, &query);
    else
        defer_query(cmd, action, query);
    if (pool && action == end_query)
        note_made(cmd, end_empty_query, query);
}

static VKAPI_ATTR void VKAPI_CALL hook_CmdBeginQueryIndexedEXT(VkCommandBuffer handle, VkQueryPool pool, uint32_t query,
                                                               VkQueryControlFlags flags, uint32_t stream)
{
    command_buffer_of(handle)->open_queries++;
    issue(handle, begin_query, (struct query){pool, query, stream, flags});
}

static VKAPI_ATTR void VKAPI_CALL hook_CmdEndQueryIndexedEXT(VkCommandBuffer handle, VkQueryPool pool, uint32_t query,
                                                             uint32_t stream)
{
    command_buffer_of(handle)->open_queries--;
    issue(handle, end_query, (struct query){pool, query, stream});
}

static VKAPI_ATTR void VKAPI_CALL hook_CmdBeginQuery(VkCommandBuffer handle, VkQueryPool pool, uint32_t query,
                                                     VkQueryControlFlags flags)
{
    hook_CmdBeginQueryIndexedEXT(handle, pool, query, flags, 0);
}

static VKAPI_ATTR void VKAPI_CALL hook_CmdEndQuery(VkCommandBuffer handle, VkQueryPool pool, uint32_t query)
{
    hook_CmdEndQueryIndexedEXT(handle, pool, query, 0);
}

static VKAPI_ATTR void VKAPI_CALL hook_CmdWriteTimestamp(VkCommandBuffer handle, VkPipelineStageFlagBits stage,
                                                         VkQueryPool pool, uint32_t query)
{
    struct command_buffer *cmd = command_buffer_of(handle);
    cmd->vk->CmdWriteTimestamp(handle, stage, pool, 2 * query);
    note_made(cmd, write_timestamp, (struct query){pool, 2 * query});
}

static VKAPI_ATTR void VKAPI_CALL hook_CmdWriteTimestamp2(VkCommandBuffer handle, VkPipelineStageFlags2 stage,
                                                          VkQueryPool pool, uint32_t query)
{
    struct command_buffer *cmd = command_buffer_of(handle);
    cmd->vk->CmdWriteTimestamp2(handle, stage, pool, 2 * query);
    note_made(cmd, write_timestamp, (struct query){pool, 2 * query});
}

static void begin_condition(const struct command_buffer *cmd, const void *data)
{
    cmd->vk->CmdBeginConditionalRenderingEXT(cmd->handle, data);
}

static void end_condition(const struct command_buffer *cmd, const void *unused)
{
    (void)unused;
    cmd->vk->CmdEndConditionalRenderingEXT(cmd->handle);
}

/* A condition that begins inside a pass ends there, so the draws that are made after the pass need it again. */
static VKAPI_ATTR void VKAPI_CALL hook_CmdBeginConditionalRenderingEXT(VkCommandBuffer handle,
                                                                       const VkConditionalRenderingBeginInfoEXT *info)
{
    struct command_buffer *cmd = command_buffer_of(handle);
    VkConditionalRenderingBeginInfoEXT *kept = cmd->pass.active ? defer(cmd, begin_condition, sizeof *kept) : NULL;
    if (kept)
        *kept = (VkConditionalRenderingBeginInfoEXT){info->sType, NULL, info->buffer, info->offset, info->flags};
    begin_condition(cmd, info);
}

static VKAPI_ATTR void VKAPI_CALL hook_CmdEndConditionalRenderingEXT(VkCommandBuffer handle)
{
    struct command_buffer *cmd = command_buffer_of(handle);
    if (cmd->pass.active)
        defer(cmd, end_condition, 0);
    end_condition(cmd, NULL);
}

const struct hook query_hooks[] = {HOOK(CreateQueryPool),
                                   HOOK(DestroyQueryPool),
                                   HOOK(GetQueryPoolResults),
                                   HOOK(ResetQueryPool),
                                   HOOK(CmdResetQueryPool),
                                   HOOK(CmdCopyQueryPoolResults),
                                   HOOK(CmdBeginQuery),
                                   HOOK(CmdEndQuery),
                                   HOOK(CmdBeginQueryIndexedEXT),
                                   HOOK(CmdEndQueryIndexedEXT),
                                   HOOK(CmdWriteTimestamp),
                                   HOOK(CmdWriteTimestamp2),
                                   HOOK(CmdBeginConditionalRenderingEXT),
                                   HOOK(CmdEndConditionalRenderingEXT),
                                   {0}};
