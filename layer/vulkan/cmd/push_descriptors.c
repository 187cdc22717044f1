/* Pushed descriptors. A push may name only some of its set's, as vkd3d-proton's do, so one slot gathers all of a set.
 */
#include "vulkan/cmd/bind_point.h"
#include "vulkan/cmd/pixel_samplers.h"
#include "vulkan/object/sampler.h"

#define WRITES_AT_ONCE 32
#define NOT_PUSHED VK_DESCRIPTOR_TYPE_MAX_ENUM

static void replay_pushed_set(const struct command_buffer *cmd, const void *data)
{
    const struct pushed_set *a = data;
    VkWriteDescriptorSet writes[WRITES_AT_ONCE];
    VkWriteDescriptorSetAccelerationStructureKHR structures[WRITES_AT_ONCE];
    for (uint32_t i = 0, n = 0; i < a->count; i++) {
        const struct pushed_descriptor *pushed = &a->descriptors[i];
        structures[n] = (VkWriteDescriptorSetAccelerationStructureKHR){
            VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET_ACCELERATION_STRUCTURE_KHR, NULL, 1, &pushed->info.structure};
        writes[n] = (VkWriteDescriptorSet){
            .sType = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
            .pNext = pushed->type == VK_DESCRIPTOR_TYPE_ACCELERATION_STRUCTURE_KHR ? &structures[n] : NULL,
            .dstBinding = pushed->binding,
            .dstArrayElement = pushed->element,
            .descriptorCount = 1,
            .descriptorType = pushed->type,
            .pImageInfo = &pushed->info.image,
            .pBufferInfo = &pushed->info.buffer,
            .pTexelBufferView = &pushed->info.texels,
        };
        if (pushed->type != NOT_PUSHED)
            n++;
        if (n == WRITES_AT_ONCE || (n && i == a->count - 1)) {
            cmd->vk->CmdPushDescriptorSet(cmd->handle, a->point, a->layout, a->set, n, writes);
            n = 0;
        }
    }
}

static void empty(struct pushed_set *pushed)
{
    const struct set_layout *layout = pushed->set_layout;
    for (const struct set_binding *each = layout->bindings; each < layout->bindings + layout->binding_count; each++)
        for (uint32_t element = 0; element < each->count; element++)
            pushed->descriptors[each->first + element] = (struct pushed_descriptor){each->number, element, NOT_PUSHED};
}

/* With what was pushed to a like set before. NULL for a bind point that is not followed, and when out of memory. */
static struct pushed_set *keep_pushed_set(struct command_buffer *cmd, VkPipelineBindPoint point,
                                          VkPipelineLayout handle, uint32_t set)
{
    if (!point_is_followed(point))
        return NULL;
    const uint64_t key = STATE_KEY(STATE_PUSHED_SET, set, point);
    const struct pipeline_layout *layout = OBJECT_GET(cmd->device, OBJECT_PIPELINE_LAYOUT, handle);
    const struct set_layout *set_layout = layout->sets[set];
    const struct pushed_set *before = state_kept(cmd, key);
    const bool adds = before && set_layout_is_like(before->set_layout, set_layout);
    const size_t bytes = set_layout->descriptor_count * sizeof *before->descriptors;
    struct pushed_set *pushed = state_keep(cmd, key, point_flag(point), replay_pushed_set, sizeof *pushed + bytes);
    if (!pushed)
        return NULL;
    *pushed = (struct pushed_set){point, set, set_layout->descriptor_count, handle, set_layout};
    if (!adds)
        empty(pushed);
    else if (pushed != before)
        memcpy(pushed->descriptors, before->descriptors, bytes);
    return pushed;
}

static void add_pushed(struct pushed_set *pushed, const VkDescriptorUpdateTemplateEntry *entry, const char *data)
{
    size_t size = descriptor_is_buffer(entry->descriptorType)  ? sizeof(VkDescriptorBufferInfo)
                  : descriptor_is_image(entry->descriptorType) ? sizeof(VkDescriptorImageInfo)
                                                               : sizeof(uint64_t);
    const struct set_binding *binding = set_layout_binding(pushed->set_layout, entry->dstBinding);
    /* A write may run on into the next bindings. */
    for (uint32_t i = 0; binding && i < entry->descriptorCount; i++) {
        struct pushed_descriptor *kept = &pushed->descriptors[binding->first + entry->dstArrayElement + i];
        kept->type = entry->descriptorType;
        memcpy(&kept->info, data + entry->offset + i * entry->stride, size);
    }
}

static VKAPI_ATTR void VKAPI_CALL layer_CmdPushDescriptorSet(VkCommandBuffer handle, VkPipelineBindPoint point,
                                                             VkPipelineLayout layout, uint32_t set,
                                                             uint32_t write_count, const VkWriteDescriptorSet *writes)
{
    struct command_buffer *cmd = command_buffer_of(handle);
    struct pushed_set *pushed = keep_pushed_set(cmd, point, layout, set);
    for (uint32_t i = 0; pushed && i < write_count; i++) {
        VkDescriptorUpdateTemplateEntry entry = {writes[i].dstBinding, writes[i].dstArrayElement,
                                                 writes[i].descriptorCount, writes[i].descriptorType};
        const void *infos = write_infos(&writes[i], &entry.stride);
        add_pushed(pushed, &entry, infos);
    }
    if (pushed && pixel_samplers_may_exist())
        pixel_samplers_note_pushed(cmd, pushed);
    cmd->vk->CmdPushDescriptorSet(handle, point, layout, set, write_count, writes);
}

static VKAPI_ATTR void VKAPI_CALL layer_CmdPushDescriptorSet2(VkCommandBuffer handle,
                                                              const VkPushDescriptorSetInfo *info)
{
    FOR_EACH_POINT(point, info->stageFlags)
    layer_CmdPushDescriptorSet(handle, point, info->layout, info->set, info->descriptorWriteCount,
                               info->pDescriptorWrites);
}

static VKAPI_ATTR void VKAPI_CALL layer_CmdPushDescriptorSetWithTemplate(VkCommandBuffer handle,
                                                                         VkDescriptorUpdateTemplate update,
                                                                         VkPipelineLayout layout, uint32_t set,
                                                                         const void *data)
{
    struct command_buffer *cmd = command_buffer_of(handle);
    const struct update_template *record = OBJECT_GET(cmd->device, OBJECT_TEMPLATE, update);
    struct pushed_set *pushed = keep_pushed_set(cmd, record->bind_point, layout, set);
    for (uint32_t i = 0; pushed && i < record->entry_count; i++)
        add_pushed(pushed, &record->entries[i], data);
    if (pushed && pixel_samplers_may_exist())
        pixel_samplers_note_pushed(cmd, pushed);
    cmd->vk->CmdPushDescriptorSetWithTemplate(handle, update, layout, set, data);
}

static VKAPI_ATTR void VKAPI_CALL
layer_CmdPushDescriptorSetWithTemplate2(VkCommandBuffer handle, const VkPushDescriptorSetWithTemplateInfo *info)
{
    layer_CmdPushDescriptorSetWithTemplate(handle, info->descriptorUpdateTemplate, info->layout, info->set,
                                           info->pData);
}

const struct entry_point push_descriptor_entry_points[] = {ENTRY_POINT(CmdPushDescriptorSet),
                                                           ENTRY_POINT(CmdPushDescriptorSet2),
                                                           ENTRY_POINT(CmdPushDescriptorSetWithTemplate),
                                                           ENTRY_POINT(CmdPushDescriptorSetWithTemplate2),
                                                           {0}};
