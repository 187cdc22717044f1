/* Compute. A dispatch that writes images with two eyes runs for each eye, and for each real pixel within one of the
 * game's: its z count is multiplied, or it is made that many times, in turns. Any other runs once. */
#include "base/turn_table.h"
#include "vulkan/cmd/draw.h"
#include "vulkan/cmd/event.h"
#include "vulkan/cmd/facts.h"
#include "vulkan/cmd/own_dispatch.h"
#include "vulkan/cmd/pixel_samplers.h"
#include "vulkan/cmd/query.h"
#include "vulkan/cmd/question.h"
#include "vulkan/cmd/untouched.h"
#include "vulkan/object/turn_tables.h"

struct dispatch {
    uint32_t base[3], counts[3];
    VkBuffer buffer; /* of the counts, if it is indirect */
    VkDeviceSize offset;
};

/* As in dispatch_depth.comp. */
struct depth_job {
    VkDeviceAddress depth, too_deep;
    uint32_t repeats, most_depth;
};

static struct variant_key choose_variant(struct command_buffer *cmd)
{
    const struct shader *shader = cmd->compute->facts.reader;
    struct variant_key key = {SPIRV_PASS_SINGLE};
    struct image *written;
    struct verdict verdict = facts_dispatch(cmd, &key, &written);
    if (UNLIKELY(cmd->has_pixel_samplers))
        pixel_samplers_find(cmd, cmd->compute, &key);
    if (verdict.per_eye) {
        key.pass = SPIRV_PASS_SCALED;
        for (size_t axis = 0; axis < 2; axis++)
            key.phases[axis] = MAX(key.phases[axis], bound_image_phases(written, axis));
        if (image_is_scaled(written))
            event_add(cmd, (struct event){.kind = EVENT_PASS, .pass = {written, .is_main = !key.size_slot}});
    } else if (verdict.role != SPIRV_ROLE_STILL && shader && shader->facts.culling) {
        event_add(cmd, (struct event){.kind = EVENT_LIGHT_LISTS, .light_lists = shader->facts.culling});
    }
    return key;
}

static uint32_t copies_of(const struct variant_key *key)
{
    return key->pass == SPIRV_PASS_SCALED ? 2u * key->phases[0] * key->phases[1] : 1;
}

static bool bind_variant(struct command_buffer *cmd, const struct variant_key *key)
{
    VkPipeline variant = draw_variant(cmd, cmd->compute, key);
    if (!variant)
        return false;
    if (variant != cmd->bound_compute)
        cmd->vk->CmdBindPipeline(cmd->handle, VK_PIPELINE_BIND_POINT_COMPUTE, variant);
    cmd->bound_compute = variant;
    queries_before_dispatch(cmd, copies_of(key));
    return true;
}

static uint32_t most_depth(const struct command_buffer *cmd, const struct variant_key *key)
{
    return cmd->device->properties.limits.maxComputeWorkGroupCount[2] / copies_of(key);
}

/* Turns cost two barriers each. */
static bool needs_turns(const struct command_buffer *cmd, const struct variant_key *key,
                        const struct dispatch *dispatch)
{
    const struct shader *shader = cmd->compute->facts.reader;
    if (key->pass != SPIRV_PASS_SCALED)
        return false;
    if (shader->facts.is_steered)
        return true;
    if (dispatch->buffer)
        return cmd->device->modes.has_deep_dispatches;
    return dispatch->base[2] || dispatch->counts[2] > most_depth(cmd, key);
}

static void issue(const struct command_buffer *cmd, const struct dispatch *dispatch)
{
    const uint32_t *base = dispatch->base, *counts = dispatch->counts;
    if (dispatch->buffer)
        cmd->vk->CmdDispatchIndirect(cmd->handle, dispatch->buffer, dispatch->offset);
    else if (base[0] || base[1] || base[2])
        cmd->vk->CmdDispatchBase(cmd->handle, base[0], base[1], base[2], counts[0], counts[1], counts[2]);
    else
        cmd->vk->CmdDispatch(cmd->handle, counts[0], counts[1], counts[2]);
}

static void issue_in_turns(const struct command_buffer *cmd, const struct variant_key *key,
                           const struct dispatch *dispatch)
{
    const struct gpu *gpu = &cmd->device->gpu;
    const struct turn_table_range table = turn_table_for(cmd->device, cmd->compute, key);
    for (uint32_t turn = 0; turn < copies_of(key); turn++) {
        size_t kept_bytes = turn ? offsetof(struct turn_table, copies) : offsetof(struct turn_table, keys);
        gpu_full_barrier(gpu, cmd->handle);
        cmd->vk->CmdFillBuffer(cmd->handle, table.buffer, table.offset, sizeof turn, turn);
        if (cmd->compute->facts.reader->facts.is_steered)
            cmd->vk->CmdFillBuffer(cmd->handle, table.buffer, table.offset + kept_bytes,
                                   sizeof(struct turn_table) - kept_bytes, TURN_TABLE_EMPTY);
        gpu_full_barrier(gpu, cmd->handle);
        issue(cmd, dispatch);
    }
}

/* Makes the dispatch read a copy of its counts, which no turn can change. Returns its address; 0 when out of memory. */
static VkDeviceAddress copy_counts(struct command_buffer *cmd, struct dispatch *dispatch)
{
    struct scratch_range counts = scratch_take(cmd->device, &cmd->scratch, sizeof(VkDispatchIndirectCommand));
    if (!counts.buffer)
        return 0;
    VkBufferCopy all = {dispatch->offset, counts.offset, sizeof(VkDispatchIndirectCommand)};
    gpu_full_barrier(&cmd->device->gpu, cmd->handle);
    cmd->vk->CmdCopyBuffer(cmd->handle, dispatch->buffer, counts.buffer, 1, &all);
    dispatch->buffer = counts.buffer;
    dispatch->offset = counts.offset;
    return counts.address;
}

/* Only the GPU knows an indirect dispatch's counts. False when out of memory. */
static bool repeat_indirect(struct command_buffer *cmd, const struct variant_key *key, struct dispatch *dispatch)
{
    VkDeviceAddress counts = copy_counts(cmd, dispatch);
    if (!counts || key->flags & VARIANT_IN_TURNS)
        return counts;
    if (!own_dispatch_begin(cmd, PROGRAM_DISPATCH_DEPTH))
        return false;
    struct depth_job job = {counts + offsetof(VkDispatchIndirectCommand, z),
                            cmd->device->own.answers_address + offsetof(struct answers, has_deep_dispatch),
                            copies_of(key), most_depth(cmd, key)};
    own_dispatch(cmd, 1, &job, sizeof job);
    own_dispatch_end(cmd);
    return true;
}

static void follow_untouched(struct command_buffer *cmd, const struct dispatch *dispatch)
{
    const struct variant_key key = choose_variant(cmd);
    VkPipeline asking = untouched_asking_variant(cmd, cmd->compute, &key);
    if (asking) {
        cmd->vk->CmdBindPipeline(cmd->handle, VK_PIPELINE_BIND_POINT_COMPUTE, asking);
        issue(cmd, dispatch);
        cmd->vk->CmdBindPipeline(cmd->handle, VK_PIPELINE_BIND_POINT_COMPUTE, cmd->compute->own);
    }
    questions_collect(cmd);
}

static void record(struct command_buffer *cmd, struct dispatch dispatch)
{
    if (cmd->device->untouched) {
        if (cmd->compute)
            follow_untouched(cmd, &dispatch);
        issue(cmd, &dispatch);
        return;
    }
    if (!cmd->compute)
        return;
    struct variant_key key = choose_variant(cmd);
    if (needs_turns(cmd, &key, &dispatch))
        key.flags |= VARIANT_IN_TURNS | (cmd->queue_flags & VK_QUEUE_GRAPHICS_BIT ? 0 : VARIANT_COMPUTE_QUEUE);
    if (dispatch.buffer && key.pass == SPIRV_PASS_SCALED && !repeat_indirect(cmd, &key, &dispatch)) {
        /* The recording fails when it ends. */
        cmd->arena.failed = true;
        return;
    }
    if (!bind_variant(cmd, &key))
        return;
    if (key.flags & VARIANT_IN_TURNS) {
        issue_in_turns(cmd, &key, &dispatch);
    } else {
        dispatch.counts[2] *= copies_of(&key);
        issue(cmd, &dispatch);
    }
    questions_collect(cmd);
}

static VKAPI_ATTR void VKAPI_CALL layer_CmdDispatchBase(VkCommandBuffer handle, uint32_t base_x, uint32_t base_y,
                                                        uint32_t base_z, uint32_t x, uint32_t y, uint32_t z)
{
    record(command_buffer_of(handle), (struct dispatch){{base_x, base_y, base_z}, {x, y, z}});
}

static VKAPI_ATTR void VKAPI_CALL layer_CmdDispatch(VkCommandBuffer handle, uint32_t x, uint32_t y, uint32_t z)
{
    record(command_buffer_of(handle), (struct dispatch){.counts = {x, y, z}});
}

static VKAPI_ATTR void VKAPI_CALL layer_CmdDispatchIndirect(VkCommandBuffer handle, VkBuffer buffer,
                                                            VkDeviceSize offset)
{
    record(command_buffer_of(handle), (struct dispatch){.buffer = buffer, .offset = offset});
}

const struct entry_point dispatch_entry_points[] = {
    ENTRY_POINT(CmdDispatch), ENTRY_POINT(CmdDispatchBase), ENTRY_POINT(CmdDispatchIndirect), {0}};
