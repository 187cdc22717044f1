/* Compute. A dispatch that writes images with two eyes runs for each eye, and for each real pixel within one of the
 * game's. Any other runs once. */
#include "vulkan/cmd/draw.h"
#include "vulkan/cmd/event.h"
#include "vulkan/cmd/facts.h"
#include "vulkan/cmd/pixel_samplers.h"
#include "vulkan/cmd/query.h"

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

static VKAPI_ATTR void VKAPI_CALL layer_CmdDispatchBase(VkCommandBuffer handle, uint32_t base_x, uint32_t base_y,
                                                        uint32_t base_z, uint32_t x, uint32_t y, uint32_t z)
{
    struct command_buffer *cmd = command_buffer_of(handle);
    if (!cmd->compute)
        return;
    struct variant_key key = choose_variant(cmd);
    uint64_t copies = copies_of(&key);
    if (copies > 1 && (base_z || z * copies > cmd->device->properties.limits.maxComputeWorkGroupCount[2])) {
        event_fault(cmd, "a dispatch is too deep to run for each eye");
        key = (struct variant_key){SPIRV_PASS_SINGLE, SPIRV_ROLE_WORLD, .bound = key.bound};
        copies = 1;
    }
    if (!bind_variant(cmd, &key))
        return;
    if (base_x || base_y || base_z)
        cmd->vk->CmdDispatchBase(handle, base_x, base_y, base_z, x, y, (uint32_t)(z * copies));
    else
        cmd->vk->CmdDispatch(handle, x, y, (uint32_t)(z * copies));
}

static VKAPI_ATTR void VKAPI_CALL layer_CmdDispatch(VkCommandBuffer handle, uint32_t x, uint32_t y, uint32_t z)
{
    layer_CmdDispatchBase(handle, 0, 0, 0, x, y, z);
}

/* Only the GPU knows the counts, so x and y are copied beside the layer's own z. */
static void dispatch_indirect_per_eye(struct command_buffer *cmd, VkBuffer buffer, VkDeviceSize offset, uint32_t copies)
{
    struct device *device = cmd->device;
    struct scratch_range counts = scratch_take(device, &cmd->scratch, sizeof(VkDispatchIndirectCommand));
    if (!counts.buffer) {
        /* The recording fails when it ends. */
        cmd->arena.failed = true;
        return;
    }
    ((VkDispatchIndirectCommand *)counts.mapped)->z = copies;
    VkBufferCopy across_and_down = {offset, counts.offset, offsetof(VkDispatchIndirectCommand, z)};
    gpu_full_barrier(&device->gpu, cmd->handle);
    cmd->vk->CmdCopyBuffer(cmd->handle, buffer, counts.buffer, 1, &across_and_down);
    gpu_full_barrier(&device->gpu, cmd->handle);
    cmd->vk->CmdDispatchIndirect(cmd->handle, counts.buffer, counts.offset);
}

static VKAPI_ATTR void VKAPI_CALL layer_CmdDispatchIndirect(VkCommandBuffer handle, VkBuffer buffer,
                                                            VkDeviceSize offset)
{
    struct command_buffer *cmd = command_buffer_of(handle);
    if (!cmd->compute)
        return;
    struct variant_key key = choose_variant(cmd);
    if (!bind_variant(cmd, &key))
        return;
    if (key.pass == SPIRV_PASS_SCALED)
        dispatch_indirect_per_eye(cmd, buffer, offset, copies_of(&key));
    else
        cmd->vk->CmdDispatchIndirect(handle, buffer, offset);
}

const struct entry_point dispatch_entry_points[] = {
    ENTRY_POINT(CmdDispatch), ENTRY_POINT(CmdDispatchBase), ENTRY_POINT(CmdDispatchIndirect), {0}};
