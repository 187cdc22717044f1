/* The picture: a grey ground, a red mark at the top left, and in 3D a green square two units ahead of a grey wall. */
#include "scripted_app.h"

#include "quad.frag.h"
#include "quad.vert.h"
#include "uniform.vert.h"

#include <math.h>

#define NEAR 0.1F

VkFormat scene_depth_format(const struct window *window)
{
    if (window->depthless)
        return VK_FORMAT_UNDEFINED;
    return window->stencil ? VK_FORMAT_D32_SFLOAT_S8_UINT : VK_FORMAT_D32_SFLOAT;
}

VkPipeline pipeline_make(VkDevice device, const VkShaderModule modules[2], const struct pipeline_shape *shape)
{
    const VkShaderStageFlagBits kinds[] = {VK_SHADER_STAGE_VERTEX_BIT, VK_SHADER_STAGE_FRAGMENT_BIT,
                                           VK_SHADER_STAGE_GEOMETRY_BIT};
    VkPipelineShaderStageCreateInfo stages[3];
    for (int i = 0; i < 3; i++)
        stages[i] =
            (VkPipelineShaderStageCreateInfo){VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO, .stage = kinds[i],
                                              .module = i < 2 ? modules[i] : shape->geometry, .pName = "main"};
    VkExtent2D extent = shape->extent;
    VkGraphicsPipelineCreateInfo info = {
        VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_CREATE_INFO,
        &(VkPipelineRenderingCreateInfo){VK_STRUCTURE_TYPE_PIPELINE_RENDERING_CREATE_INFO, shape->locations,
                                         .colorAttachmentCount = 1, .pColorAttachmentFormats = &shape->colour,
                                         .depthAttachmentFormat = shape->depth},
        shape->flags,
        .stageCount = shape->geometry ? 3 : 2,
        .pStages = stages,
        .pVertexInputState =
            &(VkPipelineVertexInputStateCreateInfo){VK_STRUCTURE_TYPE_PIPELINE_VERTEX_INPUT_STATE_CREATE_INFO},
        .pInputAssemblyState =
            &(VkPipelineInputAssemblyStateCreateInfo){VK_STRUCTURE_TYPE_PIPELINE_INPUT_ASSEMBLY_STATE_CREATE_INFO,
                                                      .topology = VK_PRIMITIVE_TOPOLOGY_TRIANGLE_STRIP},
        .pViewportState =
            &(VkPipelineViewportStateCreateInfo){VK_STRUCTURE_TYPE_PIPELINE_VIEWPORT_STATE_CREATE_INFO, NULL, 0, 1,
                                                 &(VkViewport){0, 0, (float)extent.width, (float)extent.height, 0, 1},
                                                 1, &(VkRect2D){{0}, extent}},
        .pRasterizationState =
            &(VkPipelineRasterizationStateCreateInfo){VK_STRUCTURE_TYPE_PIPELINE_RASTERIZATION_STATE_CREATE_INFO,
                                                      .lineWidth = 1},
        .pMultisampleState =
            &(VkPipelineMultisampleStateCreateInfo){VK_STRUCTURE_TYPE_PIPELINE_MULTISAMPLE_STATE_CREATE_INFO,
                                                    .rasterizationSamples = VK_SAMPLE_COUNT_1_BIT},
        .pDepthStencilState =
            &(VkPipelineDepthStencilStateCreateInfo){VK_STRUCTURE_TYPE_PIPELINE_DEPTH_STENCIL_STATE_CREATE_INFO, NULL,
                                                     0, shape->in_3d, shape->in_3d, VK_COMPARE_OP_LESS},
        .pColorBlendState =
            &(VkPipelineColorBlendStateCreateInfo){
                VK_STRUCTURE_TYPE_PIPELINE_COLOR_BLEND_STATE_CREATE_INFO, .attachmentCount = 1,
                .pAttachments =
                    shape->blend ? shape->blend : &(VkPipelineColorBlendAttachmentState){.colorWriteMask = 15}},
        .pDynamicState = shape->dynamic,
        .layout = shape->layout,
        .renderPass = shape->render_pass,
        .subpass = shape->subpass,
    };
    VkPipeline pipeline;
    CHECK(vkCreateGraphicsPipelines(device, VK_NULL_HANDLE, 1, &info, NULL, &pipeline));
    for (int i = 0; i < 3; i++)
        vkDestroyShaderModule(device, stages[i].module, NULL);
    return pipeline;
}

VkShaderModule scene_vertex(VkDevice device)
{
    return module_make(device, quad_vert, sizeof quad_vert);
}

VkShaderModule scene_uniform_vertex(VkDevice device)
{
    return module_make(device, uniform_vert, sizeof uniform_vert);
}

VkShaderModule scene_fragment(VkDevice device)
{
    return module_make(device, quad_frag, sizeof quad_frag);
}

VkPipeline scene_pipeline(const struct window *window, bool in_3d, VkPipelineCreateFlags flags)
{
    const VkShaderModule modules[] = {scene_vertex(window->device->handle), scene_fragment(window->device->handle)};
    return pipeline_make(window->device->handle, modules,
                         &(struct pipeline_shape){window->device->layout, window->chain.extent, window->view_format,
                                                  scene_depth_format(window), in_3d, flags});
}

void scene_init_targets(struct window *window)
{
    VkDevice device = window->device->handle;
    struct chain *chain = &window->chain;
    VkImageCreateInfo depth =
        gpu_image_info(scene_depth_format(window), chain->extent, VK_IMAGE_USAGE_DEPTH_STENCIL_ATTACHMENT_BIT);
    VkImageCreateInfo colour = gpu_image_info(window->view_format, chain->extent,
                                              VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT | VK_IMAGE_USAGE_TRANSFER_SRC_BIT);
    if (!chain->depth.handle && !window->depthless)
        chain->depth = image_make(device, depth, VK_IMAGE_ASPECT_DEPTH_BIT);
    if (!chain->colour.handle && window->record == record_offscreen)
        chain->colour = image_make(device, colour, VK_IMAGE_ASPECT_COLOR_BIT);
}

void scene_init(struct window *window)
{
    VkDevice device = window->device->handle;
    struct chain *chain = &window->chain;
    scene_init_targets(window);
    for (uint32_t i = 0; i < chain->count; i++)
        chain->views[i] = make_view(device, chain->images[i], window->view_format, VK_IMAGE_ASPECT_COLOR_BIT);
    for (int i = 0; i < 2; i++)
        chain->pipelines[i] = scene_pipeline(window, i, 0);
}

void scene_finish(struct device *device, struct chain *chain)
{
    for (int i = 0; i < 2; i++)
        vkDestroyPipeline(device->handle, chain->pipelines[i], NULL);
    for (uint32_t i = 0; i < chain->count; i++)
        vkDestroyImageView(device->handle, chain->views[i], NULL);
    image_free(device->handle, chain->depth);
    image_free(device->handle, chain->colour);
}

/* What to write so that the desktop shows this 8-bit value. */
static float level(const struct window *window, int shown)
{
    float encoded = (float)shown / 255;
    bool linear = window->view_format == VK_FORMAT_B8G8R8A8_SRGB || window->view_format == VK_FORMAT_R8G8B8A8_SRGB ||
                  window->format.colorSpace == VK_COLOR_SPACE_EXTENDED_SRGB_LINEAR_EXT;
    return linear ? powf((encoded + 0.055F) / 1.055F, 2.4F) : encoded;
}

struct constants scene_painted(const struct window *window, struct constants constants, int red, int green, int blue)
{
    const int shown[] = {red, green, blue, 255};
    for (int i = 0; i < 4; i++)
        constants.colour[i] = level(window, shown[i]);
    return constants;
}

static void draw(const struct window *window, bool in_3d, struct constants constants)
{
    VkCommandBuffer commands = window->device->commands;
    vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_GRAPHICS, window->chain.pipelines[in_3d]);
    uint32_t piece = window->in_pieces ? sizeof constants.colour : sizeof constants;
    for (uint32_t at = 0; at < sizeof constants; at += piece)
        vkCmdPushConstants(commands, window->device->layout, VK_SHADER_STAGE_VERTEX_BIT, at, piece,
                           (char *)&constants + at);
    vkCmdDraw(commands, 4, 1, 0, 0);
}

/* A cube's face of that half size, `distance` ahead of a camera that sees 90 degrees from top to bottom. */
static struct constants ahead(const struct window *window, float half_size, float distance)
{
    float across = (float)window->chain.extent.height / (float)window->chain.extent.width;
    return (struct constants){{across * half_size, 0, 0, 0, 0, -half_size, 0, 0, 0, 0, -half_size, -half_size, 0, 0,
                               distance - NEAR, distance}};
}

void scene_begin(const struct window *window, uint32_t index, VkRenderingFlags flags)
{
    const struct chain *chain = &window->chain;
    VkCommandBuffer commands = window->device->commands;
    float grey = level(window, 100);
    VkRenderingAttachmentInfo colour = {VK_STRUCTURE_TYPE_RENDERING_ATTACHMENT_INFO, .imageView = chain->views[index],
                                        .imageLayout = VK_IMAGE_LAYOUT_COLOR_ATTACHMENT_OPTIMAL,
                                        .loadOp = VK_ATTACHMENT_LOAD_OP_CLEAR,
                                        .clearValue.color.float32 = {grey, grey, grey, 1}};
    VkRenderingAttachmentInfo depth = {VK_STRUCTURE_TYPE_RENDERING_ATTACHMENT_INFO, .imageView = chain->depth.view,
                                       .imageLayout = window->stencil
                                                          ? VK_IMAGE_LAYOUT_DEPTH_ATTACHMENT_OPTIMAL
                                                          : VK_IMAGE_LAYOUT_DEPTH_STENCIL_ATTACHMENT_OPTIMAL,
                                       .loadOp = VK_ATTACHMENT_LOAD_OP_CLEAR, .clearValue.depthStencil = {1}};
    VkRenderingInfo pass = {VK_STRUCTURE_TYPE_RENDERING_INFO,   .flags = flags,
                            .renderArea.extent = chain->extent, .layerCount = 1,
                            .colorAttachmentCount = 1,          .pColorAttachments = &colour,
                            .pDepthAttachment = &depth};
    VkDeviceGroupRenderPassBeginInfo group = {VK_STRUCTURE_TYPE_DEVICE_GROUP_RENDER_PASS_BEGIN_INFO, NULL, 1, 1,
                                              &(VkRect2D){{0}, chain->extent}};
    if (window->grouped)
        pass = (VkRenderingInfo){pass.sType, &group, flags, {{0}, {1, 1}}, 1, 0, 1, &colour, &depth};
    transition(commands, chain->images[index], VK_IMAGE_ASPECT_COLOR_BIT, VK_IMAGE_LAYOUT_UNDEFINED,
               colour.imageLayout);
    if (chain->depth.handle)
        transition(commands, chain->depth.handle, VK_IMAGE_ASPECT_DEPTH_BIT, VK_IMAGE_LAYOUT_UNDEFINED,
                   depth.imageLayout);
    vkCmdBeginRendering(commands, &pass);
}

struct constants scene_square(const struct window *window)
{
    return scene_painted(window, ahead(window, 0.5F, 2), 30, 180, 60);
}

void scene_draw_world(const struct window *window)
{
    draw(window, true, scene_painted(window, ahead(window, 20, 4), 100, 100, 100));
    draw(window, true, scene_square(window));
}

void scene_draw_mark(const struct window *window, float across, int red, int green, int blue)
{
    struct constants place = {{0.125F, 0, 0, 0, 0, 0.125F, 0, 0, 0, 0, 1, 0, across, -0.75F, 0, 1}};
    draw(window, false, scene_painted(window, place, red, green, blue));
}

void scene_draw(const struct window *window)
{
    if (window->in_3d)
        scene_draw_world(window);
    scene_draw_mark(window, -0.75F, 200, 40, 30);
}

void scene_end(const struct window *window, uint32_t index)
{
    vkCmdEndRendering(window->device->commands);
    if (window->chain.handle)
        transition(window->device->commands, window->chain.images[index], VK_IMAGE_ASPECT_COLOR_BIT,
                   VK_IMAGE_LAYOUT_COLOR_ATTACHMENT_OPTIMAL, VK_IMAGE_LAYOUT_PRESENT_SRC_KHR);
}

void scene_record(const struct window *window, uint32_t index)
{
    if (window->record) {
        window->record(window, index);
        return;
    }
    scene_begin(window, index, 0);
    scene_draw(window);
    scene_end(window, index);
}
