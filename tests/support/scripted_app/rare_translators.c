/* Rare cases that do what Direct3D's translators do. */
#include "scripted_app.h"

#include <stdio.h>

#define COLOUR VK_IMAGE_ASPECT_COLOR_BIT
#define DEPTH VK_IMAGE_ASPECT_DEPTH_BIT
#define GENERAL VK_IMAGE_LAYOUT_GENERAL
#define COPIED (VK_IMAGE_USAGE_TRANSFER_SRC_BIT | VK_IMAGE_USAGE_TRANSFER_DST_BIT)

/* What the running case has made. */
static VkGeneratedCommandsInfoEXT generated;

static void record_generated(const struct window *window, uint32_t index)
{
    scene_begin(window, index, 0);
    scene_draw(window);
    DEVICE_CALL(window, vkCmdExecuteGeneratedCommandsEXT)(window->device->commands, VK_FALSE, &generated);
    scene_end(window, index);
}

static VkDeviceAddress address_of(VkDevice device, struct buffer buffer)
{
    return vkGetBufferDeviceAddress(
        device, &(VkBufferDeviceAddressInfo){VK_STRUCTURE_TYPE_BUFFER_DEVICE_ADDRESS_INFO, NULL, buffer.handle});
}

/* Draws the mark once more, by a device-generated command. */
void translators_generated(struct window *window, int count)
{
    VkDevice device = window->device->handle;
    const VkShaderStageFlags stages = VK_SHADER_STAGE_VERTEX_BIT | VK_SHADER_STAGE_FRAGMENT_BIT;
    const VkDrawIndirectCommand draw = {4, 1};
    VkIndirectCommandsLayoutTokenEXT token = {VK_STRUCTURE_TYPE_INDIRECT_COMMANDS_LAYOUT_TOKEN_EXT,
                                              .type = VK_INDIRECT_COMMANDS_TOKEN_TYPE_DRAW_EXT};
    VkIndirectCommandsLayoutCreateInfoEXT info = {VK_STRUCTURE_TYPE_INDIRECT_COMMANDS_LAYOUT_CREATE_INFO_EXT,
                                                  .shaderStages = stages, .indirectStride = sizeof draw,
                                                  .tokenCount = 1, .pTokens = &token};
    VkIndirectCommandsLayoutEXT layout;
    CHECK(DEVICE_CALL(window, vkCreateIndirectCommandsLayoutEXT)(device, &info, NULL, &layout));
    VkGeneratedCommandsPipelineInfoEXT pipeline = {VK_STRUCTURE_TYPE_GENERATED_COMMANDS_PIPELINE_INFO_EXT, NULL,
                                                   window->chain.pipelines[0]};
    VkGeneratedCommandsMemoryRequirementsInfoEXT asked = {
        VK_STRUCTURE_TYPE_GENERATED_COMMANDS_MEMORY_REQUIREMENTS_INFO_EXT, &pipeline, VK_NULL_HANDLE, layout, 1, 1};
    VkMemoryRequirements2 needs = {VK_STRUCTURE_TYPE_MEMORY_REQUIREMENTS_2};
    DEVICE_CALL(window, vkGetGeneratedCommandsMemoryRequirementsEXT)(device, &asked, &needs);

    const VkDeviceSize room = needs.memoryRequirements.size;
    const VkBufferUsageFlags usage = VK_BUFFER_USAGE_INDIRECT_BUFFER_BIT | VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT;
    VkBufferUsageFlags2CreateInfo preprocessed = {VK_STRUCTURE_TYPE_BUFFER_USAGE_FLAGS_2_CREATE_INFO, NULL,
                                                  usage | VK_BUFFER_USAGE_2_PREPROCESS_BUFFER_BIT_EXT};
    struct buffer draws = buffer_make(device, (VkBufferCreateInfo){.size = sizeof draw, .usage = usage});
    struct buffer scratch =
        buffer_make(device, (VkBufferCreateInfo){.pNext = &preprocessed, .size = room + 1, .usage = usage});
    *(VkDrawIndirectCommand *)draws.words = draw;
    generated = (VkGeneratedCommandsInfoEXT){VK_STRUCTURE_TYPE_GENERATED_COMMANDS_INFO_EXT,
                                             &pipeline,
                                             stages,
                                             .indirectCommandsLayout = layout,
                                             .indirectAddress = address_of(device, draws),
                                             .indirectAddressSize = sizeof draw,
                                             .preprocessAddress = address_of(device, scratch),
                                             .preprocessSize = room,
                                             .maxSequenceCount = 1};
    frames_draw(window, count, record_generated);
    generated.pNext = NULL;
    buffer_free(device, scratch);
    buffer_free(device, draws);
    DEVICE_CALL(window, vkDestroyIndirectCommandsLayoutEXT)(device, layout, NULL);
}
