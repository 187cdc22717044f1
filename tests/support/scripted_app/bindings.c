/* One descriptor set, with the layouts and the pool that it needs. */
#include "scripted_app.h"

#define MOST_BINDINGS 5

static void write_set(VkDevice device, const struct bindings *bindings, const struct binding *bound, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++) {
        VkWriteDescriptorSet write = {
            VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
            .dstSet = bindings->set,
            .dstBinding = i,
            .descriptorCount = 1,
            .descriptorType = bound[i].type,
            .pImageInfo = &(VkDescriptorImageInfo){bound[i].sampler, bound[i].view, VK_IMAGE_LAYOUT_GENERAL},
            .pBufferInfo = &(VkDescriptorBufferInfo){bound[i].buffer, 0, VK_WHOLE_SIZE}};
        vkUpdateDescriptorSets(device, 1, &write, 0, NULL);
    }
}

struct bindings bindings_make(VkDevice device, const struct binding *bound, uint32_t count)
{
    struct bindings made;
    VkDescriptorSetLayoutBinding described[MOST_BINDINGS];
    VkDescriptorPoolSize sizes[MOST_BINDINGS];
    for (uint32_t i = 0; i < count; i++) {
        described[i] = (VkDescriptorSetLayoutBinding){i, bound[i].type, 1, VK_SHADER_STAGE_ALL};
        sizes[i] = (VkDescriptorPoolSize){bound[i].type, 1};
    }
    VkDescriptorSetLayoutCreateInfo set = {VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO, NULL, 0, count,
                                           described};
    CHECK(vkCreateDescriptorSetLayout(device, &set, NULL, &made.set_layout));
    VkPipelineLayoutCreateInfo layout = {
        VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO, .setLayoutCount = 1, .pSetLayouts = &made.set_layout,
        .pushConstantRangeCount = 1, .pPushConstantRanges = &(VkPushConstantRange){VK_SHADER_STAGE_VERTEX_BIT, 0, 80}};
    CHECK(vkCreatePipelineLayout(device, &layout, NULL, &made.layout));
    VkDescriptorPoolCreateInfo pool = {VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO, NULL, 0, 1, count, sizes};
    CHECK(vkCreateDescriptorPool(device, &pool, NULL, &made.pool));
    VkDescriptorSetAllocateInfo one = {VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO, NULL, made.pool, 1,
                                       &made.set_layout};
    CHECK(vkAllocateDescriptorSets(device, &one, &made.set));
    write_set(device, &made, bound, count);
    return made;
}

void bindings_bind(const struct bindings *bindings, VkCommandBuffer commands, VkPipelineBindPoint point)
{
    vkCmdBindDescriptorSets(commands, point, bindings->layout, 0, 1, &bindings->set, 0, NULL);
}

void bindings_free(VkDevice device, const struct bindings *bindings)
{
    vkDestroyDescriptorPool(device, bindings->pool, NULL);
    vkDestroyPipelineLayout(device, bindings->layout, NULL);
    vkDestroyDescriptorSetLayout(device, bindings->set_layout, NULL);
}
