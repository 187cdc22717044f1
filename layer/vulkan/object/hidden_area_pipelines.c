#include "vulkan/object/hidden_area_pipelines.h"

#include "base/eye_block.h"

#include "hidden_area_fill_vertex.h"
#include "hidden_area_mask_vertex.h"

#include <string.h>

/* Completes `info`, which has the states that depend on the attachments, and a fragment stage second if any. */
static VkResult build(struct device *device, VkGraphicsPipelineCreateInfo info, VkPipelineShaderStageCreateInfo *stages,
                      VkPipelineCache cache, VkPipeline *made)
{
    static const VkPipelineVertexInputStateCreateInfo input = {
        VK_STRUCTURE_TYPE_PIPELINE_VERTEX_INPUT_STATE_CREATE_INFO};
    static const VkPipelineInputAssemblyStateCreateInfo strip = {
        VK_STRUCTURE_TYPE_PIPELINE_INPUT_ASSEMBLY_STATE_CREATE_INFO, .topology = VK_PRIMITIVE_TOPOLOGY_TRIANGLE_STRIP};
    static const VkPipelineViewportStateCreateInfo viewport = {VK_STRUCTURE_TYPE_PIPELINE_VIEWPORT_STATE_CREATE_INFO};
    static const VkPipelineRasterizationStateCreateInfo raster = {
        VK_STRUCTURE_TYPE_PIPELINE_RASTERIZATION_STATE_CREATE_INFO, .lineWidth = 1};
    static const VkSpecializationMapEntry halves[] = {{0, 0, sizeof(uint32_t)},
                                                      {1, sizeof(uint32_t), sizeof(uint32_t)}};
    uint64_t address = device->own.block_address + offsetof(struct eye_block, hidden_area_mesh);
    const uint32_t words[] = {(uint32_t)address, (uint32_t)(address >> 32)};
    VkSpecializationInfo constants = {COUNT_OF(halves), halves, sizeof words, words};
    bool fills = info.stageCount > 1;
    VkShaderModuleCreateInfo code = {VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO,
                                     .codeSize =
                                         fills ? sizeof hidden_area_fill_vertex : sizeof hidden_area_mask_vertex,
                                     .pCode = fills ? hidden_area_fill_vertex : hidden_area_mask_vertex};
    stages[0] = (VkPipelineShaderStageCreateInfo){VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
                                                  .stage = VK_SHADER_STAGE_VERTEX_BIT, .pName = "main",
                                                  .pSpecializationInfo = &constants};
    VkResult result = device->vk.CreateShaderModule(device->handle, &code, NULL, &stages[0].module);
    if (result != VK_SUCCESS)
        return result;
    info.sType = VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_CREATE_INFO;
    info.pStages = stages;
    info.pVertexInputState = &input;
    info.pInputAssemblyState = &strip;
    info.pViewportState = &viewport;
    info.pRasterizationState = &raster;
    result = device->vk.CreateGraphicsPipelines(device->handle, cache, 1, &info, NULL, made);
    device->vk.DestroyShaderModule(device->handle, stages[0].module, NULL);
    return result;
}

/* The pipeline itself, or that of its libraries which describes the attachments. */
static const struct pipeline *output_part(const struct pipeline *pipeline)
{
    for (size_t i = 0; i < MAX_LIBRARIES; i++)
        if (pipeline->libraries[i] && pipeline->libraries[i]->all_parts & PART_OUTPUT)
            return output_part(pipeline->libraries[i]);
    return pipeline;
}

static bool has_dynamic_samples(const struct pipeline *output)
{
    return pipeline_is_dynamic(output->graphics, VK_DYNAMIC_STATE_RASTERIZATION_SAMPLES_EXT);
}

bool hidden_area_can_mask(const struct pipeline *pipeline)
{
    const struct pipeline *output = output_part(pipeline);
    if (!(output->parts & PART_OUTPUT) || !(pipeline->all_parts & PART_PRE_RASTER))
        return false;
    const VkGraphicsPipelineCreateInfo *info = output->graphics;
    return (info->pMultisampleState ? !info->pMultisampleState->pNext : has_dynamic_samples(output)) &&
           (output->render_pass || chain_find(info->pNext, VK_STRUCTURE_TYPE_PIPELINE_RENDERING_CREATE_INFO)) &&
           !chain_find(info->pNext, VK_STRUCTURE_TYPE_RENDERING_ATTACHMENT_LOCATION_INFO) &&
           !chain_find(info->pNext, VK_STRUCTURE_TYPE_RENDERING_INPUT_ATTACHMENT_INDEX_INFO);
}

/* The last is only for a game whose own count of samples is dynamic. */
static const VkDynamicState dynamic_states[] = {VK_DYNAMIC_STATE_VIEWPORT_WITH_COUNT,
                                                VK_DYNAMIC_STATE_SCISSOR_WITH_COUNT, VK_DYNAMIC_STATE_DEPTH_COMPARE_OP,
                                                VK_DYNAMIC_STATE_RASTERIZATION_SAMPLES_EXT};

VkResult hidden_area_build_mask(struct device *device, const struct pipeline *pipeline, VkPipelineCache cache,
                                VkPipeline *made)
{
    const struct pipeline *output = output_part(pipeline);
    const VkGraphicsPipelineCreateInfo *like = output->graphics;
    VkPipelineRenderingCreateInfo rendering = {0};
    if (output->render_pass) {
        rendering.colorAttachmentCount = output->render_pass->info->pSubpasses[like->subpass].colorAttachmentCount;
    } else {
        rendering = *(const VkPipelineRenderingCreateInfo *)chain_find(
            like->pNext, VK_STRUCTURE_TYPE_PIPELINE_RENDERING_CREATE_INFO);
        rendering.pNext = NULL;
        rendering.viewMask = device->modes.view_mask;
    }
    VkPipelineColorBlendAttachmentState untouched[rendering.colorAttachmentCount + 1];
    memset(untouched, 0, sizeof untouched);
    VkPipelineColorBlendStateCreateInfo blend = {VK_STRUCTURE_TYPE_PIPELINE_COLOR_BLEND_STATE_CREATE_INFO,
                                                 .attachmentCount = rendering.colorAttachmentCount,
                                                 .pAttachments = untouched};
    VkPipelineMultisampleStateCreateInfo samples = {
        VK_STRUCTURE_TYPE_PIPELINE_MULTISAMPLE_STATE_CREATE_INFO,
        .rasterizationSamples =
            has_dynamic_samples(output) ? VK_SAMPLE_COUNT_1_BIT : like->pMultisampleState->rasterizationSamples};
    VkPipelineDepthStencilStateCreateInfo depth = {VK_STRUCTURE_TYPE_PIPELINE_DEPTH_STENCIL_STATE_CREATE_INFO,
                                                   .depthTestEnable = VK_TRUE, .depthWriteEnable = VK_TRUE};
    VkPipelineDynamicStateCreateInfo dynamic = {VK_STRUCTURE_TYPE_PIPELINE_DYNAMIC_STATE_CREATE_INFO,
                                                .dynamicStateCount = 3 + has_dynamic_samples(output),
                                                .pDynamicStates = dynamic_states};
    VkGraphicsPipelineCreateInfo info = {
        .pNext = output->render_pass ? NULL : &rendering,
        .flags = PIPELINE_FLAGS(pipeline->graphics) & VK_PIPELINE_CREATE_DESCRIPTOR_BUFFER_BIT_EXT,
        .stageCount = 1,
        .pMultisampleState = &samples,
        .pDepthStencilState = &depth,
        .pColorBlendState = &blend,
        .pDynamicState = &dynamic,
        .layout = device->own.empty_layout,
        .renderPass = output->render_pass ? output->render_pass->multiview : VK_NULL_HANDLE,
        .subpass = like->subpass,
    };
    return build(device, info, &(VkPipelineShaderStageCreateInfo){0}, cache, made);
}

VkResult hidden_area_build_fill(struct device *device, VkShaderModule fragment, VkPipelineLayout layout,
                                VkFormat format, VkPipeline *made)
{
    VkPipelineRenderingCreateInfo rendering = {VK_STRUCTURE_TYPE_PIPELINE_RENDERING_CREATE_INFO, NULL,
                                               device->modes.view_mask, 1, &format};
    VkPipelineColorBlendAttachmentState opaque = {.colorWriteMask = 0xf};
    VkPipelineColorBlendStateCreateInfo blend = {VK_STRUCTURE_TYPE_PIPELINE_COLOR_BLEND_STATE_CREATE_INFO,
                                                 .attachmentCount = 1, .pAttachments = &opaque};
    VkPipelineMultisampleStateCreateInfo samples = {VK_STRUCTURE_TYPE_PIPELINE_MULTISAMPLE_STATE_CREATE_INFO,
                                                    .rasterizationSamples = VK_SAMPLE_COUNT_1_BIT};
    VkPipelineDynamicStateCreateInfo dynamic = {VK_STRUCTURE_TYPE_PIPELINE_DYNAMIC_STATE_CREATE_INFO,
                                                .dynamicStateCount = 2, .pDynamicStates = dynamic_states};
    VkPipelineShaderStageCreateInfo stages[2] = {[1] = {VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
                                                        .stage = VK_SHADER_STAGE_FRAGMENT_BIT, .module = fragment,
                                                        .pName = "main"}};
    VkGraphicsPipelineCreateInfo info = {.pNext = &rendering,
                                         .stageCount = 2,
                                         .pMultisampleState = &samples,
                                         .pColorBlendState = &blend,
                                         .pDynamicState = &dynamic,
                                         .layout = layout};
    return build(device, info, stages, VK_NULL_HANDLE, made);
}
