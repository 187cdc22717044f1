/* The commands that bind descriptor sets and buffers, and that push constants. */
#include "vulkan/cmd/bind_point.h"
#include "vulkan/cmd/journal.h"
#include "vulkan/cmd/pixel_samplers.h"
#include "vulkan/object/sampler.h"

static void replay_sets(const struct command_buffer *cmd, const void *data)
{
    const struct bound_sets *a = data;
    cmd->vk->CmdBindDescriptorSets(cmd->handle, a->point, a->layout, a->first, a->count, a->sets, a->offset_count,
                                   a->offsets);
}

static void keep_sets(struct command_buffer *cmd, uint32_t sequence, struct bound_sets bound)
{
    size_t size = sizeof bound + bound.count * sizeof *bound.sets + bound.offset_count * sizeof *bound.offsets;
    struct bound_sets *a =
        state_keep_as(cmd, sequence, STATE_KEY(STATE_SETS, bound.first, bound.count << 1 | bound.point),
                      point_flag(bound.point), replay_sets, size);
    if (!a)
        return;
    VkDescriptorSet *sets = (VkDescriptorSet *)(a + 1);
    uint32_t *offsets = (uint32_t *)(sets + bound.count);
    for (uint32_t i = 0; i < bound.count; i++)
        sets[i] = bound.sets[i];
    for (uint32_t i = 0; i < bound.offset_count; i++)
        offsets[i] = bound.offsets[i];
    *a = (struct bound_sets){bound.point, bound.first, bound.count, bound.offset_count, bound.layout, sets, offsets};
}

static bool has_quick_slot(VkPipelineBindPoint point, uint32_t first, uint32_t count)
{
    return point == VK_PIPELINE_BIND_POINT_GRAPHICS && first < QUICK_SETS && count == 1;
}

/* The entry points that run for each draw leave the rare cases to a function of their own, so as to need no stack
 * frame. */
static __attribute__((noinline)) VKAPI_ATTR void VKAPI_CALL
bind_any_sets(VkCommandBuffer handle, VkPipelineBindPoint point, VkPipelineLayout layout, uint32_t first,
              uint32_t count, const VkDescriptorSet *sets, uint32_t offset_count, const uint32_t *offsets)
{
    struct command_buffer *cmd = command_buffer_of(handle);
    if (has_quick_slot(point, first, count))
        cmd->quick_sets[first].sequence = 0;
    if (point_is_followed(point))
        keep_sets(cmd, ++cmd->sequence, (struct bound_sets){point, first, count, offset_count, layout, sets, offsets});
    if (pixel_samplers_may_exist())
        pixel_samplers_note_sets(cmd, sets, count);
    cmd->vk->CmdBindDescriptorSets(handle, point, layout, first, count, sets, offset_count, offsets);
}

JOURNAL_FUNCTION(BindDescriptorSets);

static VKAPI_ATTR void VKAPI_CALL layer_CmdBindDescriptorSets(VkCommandBuffer handle, VkPipelineBindPoint point,
                                                              VkPipelineLayout layout, uint32_t first, uint32_t count,
                                                              const VkDescriptorSet *sets, uint32_t offset_count,
                                                              const uint32_t *offsets)
{
    struct command_buffer *cmd = command_buffer_of(handle);
    if (UNLIKELY(cmd->awaits_journal)) {
        journal_BindDescriptorSets(handle, point, layout, first, count, sets, offset_count, offsets);
        return;
    }
    if (UNLIKELY(!has_quick_slot(point, first, count) || offset_count > QUICK_OFFSETS || pixel_samplers_may_exist())) {
        bind_any_sets(handle, point, layout, first, count, sets, offset_count, offsets);
        return;
    }
    struct quick_set *quick = &cmd->quick_sets[first];
    quick->sequence = ++cmd->sequence;
    quick->offset_count = offset_count;
    quick->layout = layout;
    quick->set = *sets;
    if (offset_count) {
        quick->offsets[0] = offsets[0];
        quick->offsets[1] = offsets[offset_count - 1];
    }
    cmd->vk->CmdBindDescriptorSets(handle, point, layout, first, count, sets, offset_count, offsets);
}

static VKAPI_ATTR void VKAPI_CALL layer_CmdBindDescriptorSets2(VkCommandBuffer handle,
                                                               const VkBindDescriptorSetsInfo *info)
{
    FOR_EACH_POINT(point, info->stageFlags)
    layer_CmdBindDescriptorSets(handle, point, info->layout, info->firstSet, info->descriptorSetCount,
                                info->pDescriptorSets, info->dynamicOffsetCount, info->pDynamicOffsets);
}

static void replay_constants(const struct command_buffer *cmd, const void *data)
{
    const struct pushed_constants *a = data;
    cmd->vk->CmdPushConstants(cmd->handle, a->layout, a->stages, a->offset, a->size, a->bytes);
}

#define CHUNK_BYTES 16
#define MATRIX_BYTES 64

static uint32_t flags_of_stages(VkShaderStageFlags stages)
{
    return (stages & GRAPHICS_STAGES ? PACKET_GRAPHICS_BINDING : 0) |
           (stages & VK_SHADER_STAGE_COMPUTE_BIT ? PACKET_COMPUTE_BINDING : 0);
}

static void keep_constants(struct command_buffer *cmd, uint32_t sequence, struct pushed_constants pushed,
                           const void *bytes)
{
    struct pushed_constants *a = state_keep_as(
        cmd, sequence, STATE_KEY(STATE_PUSH_CONSTANTS, pushed.offset, pushed.size << 8 | (pushed.stages & 0xff)),
        flags_of_stages(pushed.stages), replay_constants, sizeof *a + pushed.size);
    if (a) {
        *a = pushed;
        memcpy(a->bytes, bytes, pushed.size);
    }
}

static void settle_constants(struct command_buffer *cmd)
{
    struct quick_constants *quick = &cmd->quick_constants;
    if (quick->sequence)
        keep_constants(cmd, quick->sequence,
                       (struct pushed_constants){quick->layout, quick->stages, quick->offset, quick->size},
                       quick->bytes);
    quick->sequence = 0;
}

void state_settle(struct command_buffer *cmd)
{
    settle_constants(cmd);
    for (uint32_t first = 0; first < QUICK_SETS; first++) {
        struct quick_set *quick = &cmd->quick_sets[first];
        if (quick->sequence)
            keep_sets(cmd, quick->sequence,
                      (struct bound_sets){VK_PIPELINE_BIND_POINT_GRAPHICS, first, 1, quick->offset_count, quick->layout,
                                          &quick->set, quick->offsets});
        quick->sequence = 0;
    }
}

/* While the quick slot is empty, it waits for the range that was last pushed. */
static __attribute__((noinline)) VKAPI_ATTR void VKAPI_CALL push_any_constants(VkCommandBuffer handle,
                                                                               VkPipelineLayout layout,
                                                                               VkShaderStageFlags stages,
                                                                               uint32_t offset, uint32_t size,
                                                                               const void *bytes)
{
    struct command_buffer *cmd = command_buffer_of(handle);
    struct quick_constants *quick = &cmd->quick_constants;
    /* They may share a slot, where the newer must stay. */
    if (quick->offset == offset && quick->size == size)
        settle_constants(cmd);
    keep_constants(cmd, ++cmd->sequence, (struct pushed_constants){layout, stages, offset, size}, bytes);
    if (!quick->sequence && size >= CHUNK_BYTES && size <= QUICK_CONSTANT_BYTES) {
        quick->stages = stages;
        quick->offset = offset;
        quick->size = size;
    }
    cmd->vk->CmdPushConstants(handle, layout, stages, offset, size, bytes);
}

/* A call to memcpy would cost more than all the rest. `size` is at least a chunk, and the last may overlap. */
static inline void copy_in_chunks(char *to, const char *from, size_t size, size_t chunk)
{
    memcpy(to + size - chunk, from + size - chunk, chunk);
    for (size_t at = 0; UNLIKELY(at + chunk < size); at += chunk)
        memcpy(to + at, from + at, chunk);
}

JOURNAL_FUNCTION(PushConstants);

static VKAPI_ATTR void VKAPI_CALL layer_CmdPushConstants(VkCommandBuffer handle, VkPipelineLayout layout,
                                                         VkShaderStageFlags stages, uint32_t offset, uint32_t size,
                                                         const void *bytes)
{
    struct command_buffer *cmd = command_buffer_of(handle);
    struct quick_constants *quick = &cmd->quick_constants;
    if (UNLIKELY(cmd->awaits_journal)) {
        journal_PushConstants(handle, layout, stages, offset, size, bytes);
        return;
    }
    if (UNLIKELY(quick->size != size || quick->offset != offset || quick->stages != stages)) {
        push_any_constants(handle, layout, stages, offset, size, bytes);
        return;
    }
    quick->sequence = ++cmd->sequence;
    quick->layout = layout;
    if (LIKELY(size >= MATRIX_BYTES))
        copy_in_chunks(quick->bytes, bytes, size, MATRIX_BYTES);
    else
        copy_in_chunks(quick->bytes, bytes, size, CHUNK_BYTES);
    cmd->vk->CmdPushConstants(handle, layout, stages, offset, size, bytes);
}

static VKAPI_ATTR void VKAPI_CALL layer_CmdPushConstants2(VkCommandBuffer handle, const VkPushConstantsInfo *info)
{
    layer_CmdPushConstants(handle, info->layout, info->stageFlags, info->offset, info->size, info->pValues);
}

/* Binding the same ones again is slow on some drivers, and lavapipe frees the old binding while sets of other stages
 * still point at it. */
static void replay_descriptor_buffers(const struct command_buffer *cmd, const void *data)
{
    const struct bound_descriptor_buffers *a = data;
    if (cmd->bound_descriptor_buffers != a)
        cmd->vk->CmdBindDescriptorBuffersEXT(cmd->handle, a->count, a->buffers);
    command_buffer_of(cmd->handle)->bound_descriptor_buffers = a;
}

static VKAPI_ATTR void VKAPI_CALL layer_CmdBindDescriptorBuffersEXT(VkCommandBuffer handle, uint32_t count,
                                                                    const VkDescriptorBufferBindingInfoEXT *buffers)
{
    struct command_buffer *cmd = command_buffer_of(handle);
    state_forget(cmd, STATE_BUFFER_OFFSETS);
    struct bound_descriptor_buffers *a =
        state_keep(cmd, STATE_KEY(STATE_DESCRIPTOR_BUFFERS, 0, 0), PACKET_GRAPHICS_BINDING | PACKET_COMPUTE_BINDING,
                   replay_descriptor_buffers,
                   sizeof *a + PACKET_ARRAY_SIZE(buffers, count) + PACKET_ARRAY_SIZE(a->windows, count));
    if (a) {
        char *room = packet_room(a, sizeof *a);
        VkDescriptorBufferBindingInfoEXT *kept = packet_array(&room, buffers, count * sizeof *buffers);
        struct buffer_window *windows = (struct buffer_window *)room;
        for (uint32_t i = 0; i < count; i++) {
            kept[i].pNext = chain_copy(&cmd->arena, kept[i].pNext);
            windows[i] = buffer_keep_open(cmd->device, buffers[i].address);
        }
        *a = (struct bound_descriptor_buffers){count, kept, windows};
    }
    cmd->bound_descriptor_buffers = a;
    pixel_samplers_note_descriptor_buffers(cmd);
    cmd->vk->CmdBindDescriptorBuffersEXT(handle, count, buffers);
}

static void replay_buffer_offsets(const struct command_buffer *cmd, const void *data)
{
    const struct bound_buffer_offsets *a = data;
    cmd->vk->CmdSetDescriptorBufferOffsetsEXT(cmd->handle, a->point, a->layout, a->first, a->count, a->buffers,
                                              a->offsets);
}

static VKAPI_ATTR void VKAPI_CALL layer_CmdSetDescriptorBufferOffsetsEXT(VkCommandBuffer handle,
                                                                         VkPipelineBindPoint point,
                                                                         VkPipelineLayout layout, uint32_t first,
                                                                         uint32_t count, const uint32_t *buffers,
                                                                         const VkDeviceSize *offsets)
{
    struct command_buffer *cmd = command_buffer_of(handle);
    if (!point_is_followed(point)) {
        cmd->vk->CmdSetDescriptorBufferOffsetsEXT(handle, point, layout, first, count, buffers, offsets);
        return;
    }
    struct bound_buffer_offsets *a = state_keep(
        cmd, STATE_KEY(STATE_BUFFER_OFFSETS, first, count << 1 | point), point_flag(point), replay_buffer_offsets,
        sizeof *a + PACKET_ARRAY_SIZE(buffers, count) + PACKET_ARRAY_SIZE(offsets, count));
    if (a) {
        char *room = packet_room(a, sizeof *a);
        *a = (struct bound_buffer_offsets){point, first, count, layout};
        a->buffers = packet_array(&room, buffers, count * sizeof *buffers);
        a->offsets = packet_array(&room, offsets, count * sizeof *offsets);
    }
    cmd->vk->CmdSetDescriptorBufferOffsetsEXT(handle, point, layout, first, count, buffers, offsets);
}

static VKAPI_ATTR void VKAPI_CALL
layer_CmdSetDescriptorBufferOffsets2EXT(VkCommandBuffer handle, const VkSetDescriptorBufferOffsetsInfoEXT *info)
{
    FOR_EACH_POINT(point, info->stageFlags)
    layer_CmdSetDescriptorBufferOffsetsEXT(handle, point, info->layout, info->firstSet, info->setCount,
                                           info->pBufferIndices, info->pOffsets);
}

static void replay_embedded_samplers(const struct command_buffer *cmd, const void *data)
{
    const struct pushed_set *a = data;
    cmd->vk->CmdBindDescriptorBufferEmbeddedSamplersEXT(cmd->handle, a->point, a->layout, a->set);
}

static VKAPI_ATTR void VKAPI_CALL layer_CmdBindDescriptorBufferEmbeddedSamplersEXT(VkCommandBuffer handle,
                                                                                   VkPipelineBindPoint point,
                                                                                   VkPipelineLayout layout,
                                                                                   uint32_t set)
{
    struct command_buffer *cmd = command_buffer_of(handle);
    struct pushed_set *a =
        state_keep(cmd, STATE_KEY(STATE_EMBEDDED_SAMPLERS, set, point), 0, replay_embedded_samplers, sizeof *a);
    if (a)
        *a = (struct pushed_set){point, set, 0, layout};
    pixel_samplers_note_descriptor_buffers(cmd);
    cmd->vk->CmdBindDescriptorBufferEmbeddedSamplersEXT(handle, point, layout, set);
}

static VKAPI_ATTR void VKAPI_CALL layer_CmdBindDescriptorBufferEmbeddedSamplers2EXT(
    VkCommandBuffer handle, const VkBindDescriptorBufferEmbeddedSamplersInfoEXT *info)
{
    FOR_EACH_POINT(point, info->stageFlags)
    layer_CmdBindDescriptorBufferEmbeddedSamplersEXT(handle, point, info->layout, info->set);
}

const struct entry_point binding_entry_points[] = {ENTRY_POINT(CmdBindDescriptorSets),
                                                   ENTRY_POINT(CmdBindDescriptorSets2),
                                                   ENTRY_POINT(CmdPushConstants),
                                                   ENTRY_POINT(CmdPushConstants2),
                                                   ENTRY_POINT(CmdBindDescriptorBuffersEXT),
                                                   ENTRY_POINT(CmdSetDescriptorBufferOffsetsEXT),
                                                   ENTRY_POINT(CmdSetDescriptorBufferOffsets2EXT),
                                                   ENTRY_POINT(CmdBindDescriptorBufferEmbeddedSamplersEXT),
                                                   ENTRY_POINT(CmdBindDescriptorBufferEmbeddedSamplers2EXT),
                                                   {0}};
