/* vkCmdCopyQueryPoolResults. The parts of queries that count are copied to scratch memory, summed there by a shader,
 * and copied on to the game's buffer. */
#include "vulkan/cmd/own_dispatch.h"
#include "vulkan/cmd/query.h"
#include "vulkan/core/give_up.h"

#define GROUP_SIZE 64 /* as in query_copy.comp */
#define KIND_BITS 2

/* As in query_copy.comp. */
struct query_copy_job {
    VkDeviceAddress parts, weights, results;
    uint32_t query_count, counter_count, kinds, flags;
};

struct query_copy {
    VkQueryPool handle;
    struct query_pool *pool;
    uint32_t first, count;
    VkBuffer buffer;
    VkDeviceSize offset, stride;
    VkQueryResultFlags flags;
};

static uint32_t part_bytes(const struct query_copy *copy)
{
    return (copy->pool->counter_count + 1) * (uint32_t)sizeof(uint64_t);
}

static uint32_t result_bytes(const struct query_copy *copy)
{
    uint32_t values = copy->pool->counter_count + (copy->flags & VK_QUERY_RESULT_WITH_AVAILABILITY_BIT ? 1 : 0);
    return values * (uint32_t)(copy->flags & VK_QUERY_RESULT_64_BIT ? sizeof(uint64_t) : sizeof(uint32_t));
}

/* Between the game's buffer, where results are `stride` apart, and `packed`. */
static void move_results(const struct command_buffer *cmd, const struct query_copy *copy, struct scratch_range packed,
                         bool to_game)
{
    VkDeviceSize size = result_bytes(copy);
    uint32_t at_once = copy->stride == size ? copy->count : 1;
    for (uint32_t i = 0; i < copy->count; i += at_once) {
        VkDeviceSize own = packed.offset + i * size, game = copy->offset + i * copy->stride;
        if (to_game)
            cmd->vk->CmdCopyBuffer(cmd->handle, packed.buffer, copy->buffer, 1,
                                   &(VkBufferCopy){own, game, at_once * size});
        else
            cmd->vk->CmdCopyBuffer(cmd->handle, copy->buffer, packed.buffer, 1,
                                   &(VkBufferCopy){game, own, at_once * size});
    }
}

/* False when out of memory. */
static bool sum_and_copy(struct command_buffer *cmd, const struct query_copy *copy)
{
    struct device *device = cmd->device;
    const struct query_pool *pool = copy->pool;
    struct scratch_range parts = scratch_take(device, &cmd->scratch, copy->count * COUNT_PARTS * part_bytes(copy));
    struct scratch_range weights = scratch_take(device, &cmd->scratch, copy->count * (uint32_t)sizeof *pool->weights);
    struct scratch_range results = scratch_take(device, &cmd->scratch, copy->count * result_bytes(copy));
    if (!parts.buffer || !weights.buffer || !results.buffer)
        return false;
    queries_need_weights(cmd, copy->pool, copy->first, copy->count, weights.mapped);
    struct query_copy_job job = {parts.address, weights.address,     results.address,
                                 copy->count,   pool->counter_count, .flags = copy->flags};
    for (uint32_t i = 0; i < pool->counter_count; i++)
        job.kinds |= (uint32_t)pool->kinds[i] << KIND_BITS * i;

    gpu_full_barrier(&device->gpu, cmd->handle);
    cmd->vk->CmdCopyQueryPoolResults(cmd->handle, copy->handle, copy->first * COUNT_PARTS, copy->count * COUNT_PARTS,
                                     parts.buffer, parts.offset, part_bytes(copy),
                                     copy->flags | VK_QUERY_RESULT_64_BIT | VK_QUERY_RESULT_WITH_AVAILABILITY_BIT);
    /* A query that is not available leaves what the game's buffer had. */
    if (!(copy->flags & (VK_QUERY_RESULT_WAIT_BIT | VK_QUERY_RESULT_PARTIAL_BIT)))
        move_results(cmd, copy, results, false);
    own_dispatch(cmd, (copy->count + GROUP_SIZE - 1) / GROUP_SIZE, &job, sizeof job);
    move_results(cmd, copy, results, true);
    return true;
}

static bool copy_totals(struct command_buffer *cmd, struct query_copy all)
{
    queries_before_dispatch(cmd, 0);
    if (!own_dispatch_begin(cmd, PROGRAM_QUERY_COPY))
        return false;
    uint32_t at_once = SCRATCH_MOST_BYTES / (COUNT_PARTS * part_bytes(&all));
    bool copied = true;
    for (uint32_t done = 0; done < all.count && copied; done += at_once) {
        struct query_copy some = all;
        some.first += done;
        some.offset += done * all.stride;
        some.count = MIN(at_once, all.count - done);
        copied = sum_and_copy(cmd, &some);
    }
    own_dispatch_end(cmd);
    return copied;
}

static VKAPI_ATTR void VKAPI_CALL layer_CmdCopyQueryPoolResults(VkCommandBuffer handle, VkQueryPool pool,
                                                                uint32_t first, uint32_t count, VkBuffer buffer,
                                                                VkDeviceSize offset, VkDeviceSize stride,
                                                                VkQueryResultFlags flags)
{
    struct command_buffer *cmd = command_buffer_of(handle);
    struct query_pool *record = OBJECT_GET(cmd->device, OBJECT_QUERY_POOL, pool);
    if (cmd->device->untouched) {
        cmd->vk->CmdCopyQueryPoolResults(handle, pool, first, count, buffer, offset, stride, flags);
        return;
    }
    if (record && record->counter_count && cmd->queue_flags & VK_QUEUE_COMPUTE_BIT) {
        /* The recording then fails when it ends. */
        if (!copy_totals(cmd, (struct query_copy){pool, record, first, count, buffer, offset, stride, flags}))
            cmd->arena.failed = true;
        return;
    }
    if (record && record->counter_count)
        give_up(NO_SHADER, "queries are copied on a queue without compute, so their counts are not the flat game's");
    for (uint32_t i = 0; i < count; i++)
        cmd->vk->CmdCopyQueryPoolResults(handle, pool, (first + i) * query_spacing(record), 1, buffer,
                                         offset + i * stride, stride, flags);
}

const struct entry_point query_copy_entry_points[] = {ENTRY_POINT(CmdCopyQueryPoolResults), {0}};
