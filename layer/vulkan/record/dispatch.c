/* Compute. A dispatch that writes images with two eyes runs for each eye, and for each real pixel within one of the
 * game's. Any other runs once. */
#include "vulkan/hooks.h"
#include "vulkan/inspect.h"
#include "vulkan/record/draw.h"
#include "vulkan/record/event.h"

#include <math.h>

static struct variant_key judge_dispatch(struct command *command)
{
    const struct pipeline *pipeline = command->compute;
    struct variant_key key = {SPIRV_PASS_SINGLE, SPIRV_ROLE_WORLD};
    struct bound_images images = bindings_images(command, PACKET_COMPUTE_BINDING, pipeline->facts.reader, &key);
    if (images.written && pipeline->facts.role != SPIRV_ROLE_STILL) {
        const struct screen *screen = images.written->screen;
        key.pass = SPIRV_PASS_SCREEN;
        key.role = SPIRV_ROLE_SCREEN;

        for (size_t axis = 0; axis < 2; axis++)
            key.phases[axis] = (uint8_t)(screen ? fminf(ceilf(screen->scale[axis] - 1e-4f), 64) : 1);
        if (screen)
            event_add(command, (struct event){.kind = EVENT_PASS, .pass = {images.written}});
        if (images.scene && images.scene != images.written)
            event_add(command,
                      (struct event){.kind = EVENT_FLOW, .flow = {images.scene->handle, images.written->handle}});
    }
    if (pipeline->facts.role == SPIRV_ROLE_STILL)
        key.role = SPIRV_ROLE_STILL;
    else if (!images.written && pipeline->facts.reader && pipeline->facts.reader->facts.culling)
        event_add(command, (struct event){.kind = EVENT_LISTS, .lists = pipeline->facts.reader->facts.culling});
    if (UNLIKELY(command->inspected))
        inspect_dispatch(command, &key);
    return key;
}

static bool bind_variant(struct command *command, const struct variant_key *key)
{
    VkPipeline variant = draw_variant(command, command->compute, key);
    if (!variant)
        return false;
    if (variant != command->bound_compute)
        command->vk->CmdBindPipeline(command->handle, VK_PIPELINE_BIND_POINT_COMPUTE, variant);
    command->bound_compute = variant;
    return true;
}

static VKAPI_ATTR void VKAPI_CALL hook_CmdDispatchBase(VkCommandBuffer handle, uint32_t base_x, uint32_t base_y,
                                                       uint32_t base_z, uint32_t x, uint32_t y, uint32_t z)
{
    struct command *command = command_of(handle);
    if (!command->compute)
        return;
    struct variant_key key = judge_dispatch(command);
    uint64_t copies = key.pass == SPIRV_PASS_SCREEN ? 2u * key.phases[0] * key.phases[1] : 1;
    if (copies > 1 && (base_z || z * copies > command->device->properties.limits.maxComputeWorkGroupCount[2])) {
        event_fault(command, "a dispatch is too deep to run for each eye");
        key = (struct variant_key){SPIRV_PASS_SINGLE, SPIRV_ROLE_WORLD, .bound = key.bound};
        copies = 1;
    }
    if (!bind_variant(command, &key))
        return;
    if (base_x || base_y || base_z)
        command->vk->CmdDispatchBase(handle, base_x, base_y, base_z, x, y, (uint32_t)(z * copies));
    else
        command->vk->CmdDispatch(handle, x, y, (uint32_t)(z * copies));
}

static VKAPI_ATTR void VKAPI_CALL hook_CmdDispatch(VkCommandBuffer handle, uint32_t x, uint32_t y, uint32_t z)
{
    hook_CmdDispatchBase(handle, 0, 0, 0, x, y, z);
}

/* Only the GPU knows the counts, so x and y are copied beside the layer's own z. */
static void dispatch_indirect_per_eye(struct command *command, VkBuffer buffer, VkDeviceSize offset, uint32_t copies)
{
    struct device *device = command->device;
    VkBuffer counts = device->objects->dispatch_counts;
    VkBufferCopy across_and_down = {offset, 0, offsetof(VkDispatchIndirectCommand, z)};
    gpu_order(&device->gpu, command->handle);
    command->vk->CmdCopyBuffer(command->handle, buffer, counts, 1, &across_and_down);
    command->vk->CmdUpdateBuffer(command->handle, counts, across_and_down.size, sizeof copies, &copies);
    gpu_order(&device->gpu, command->handle);
    command->vk->CmdDispatchIndirect(command->handle, counts, 0);
}

static VKAPI_ATTR void VKAPI_CALL hook_CmdDispatchIndirect(VkCommandBuffer handle, VkBuffer buffer, VkDeviceSize offset)
{
    struct command *command = command_of(handle);
    if (!command->compute)
        return;
    struct variant_key key = judge_dispatch(command);
    if (!bind_variant(command, &key))
        return;
    if (key.pass == SPIRV_PASS_SCREEN)
        dispatch_indirect_per_eye(command, buffer, offset, 2u * key.phases[0] * key.phases[1]);
    else
        command->vk->CmdDispatchIndirect(handle, buffer, offset);
}

const struct hook dispatch_hooks[] = {HOOK(CmdDispatch), HOOK(CmdDispatchBase), HOOK(CmdDispatchIndirect), {0}};
