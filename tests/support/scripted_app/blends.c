/* A row of marks over the world, each with another blend: from a pipeline of its own, or as Zink draws them, from one
 * pipeline with dynamic state. */
#include "scripted_app.h"

#define FRAMES 3
#define BLENDS (sizeof blends / sizeof *blends)
#define BLEND(source, target, mask)                                                                                    \
    {                                                                                                                  \
        VK_TRUE, VK_BLEND_FACTOR_##source, VK_BLEND_FACTOR_##target, .colorWriteMask = (mask)                          \
    }

static const VkPipelineColorBlendAttachmentState blends[] = {
    {.colorWriteMask = 15},
    {.colorWriteMask = 3},
    BLEND(SRC_ALPHA, ONE_MINUS_SRC_ALPHA, 15),
    BLEND(ONE, ONE_MINUS_SRC_ALPHA, 15),
    BLEND(SRC_ALPHA, ONE, 15),
    BLEND(ONE, ONE, 15),
    BLEND(ONE, ONE, 6),
    BLEND(ONE, ONE_MINUS_SRC_COLOR, 15),
    BLEND(ZERO, ONE_MINUS_SRC_ALPHA, 15),
    BLEND(SRC_ALPHA, ZERO, 15),
};

static VkPipeline pipelines[BLENDS];

static void set_blend(const struct window *window, const VkPipelineColorBlendAttachmentState *blend)
{
    VkCommandBuffer commands = window->device->commands;
    VkColorBlendEquationEXT equation = {blend->srcColorBlendFactor, blend->dstColorBlendFactor};
    DEVICE_CALL(window, vkCmdSetColorBlendEnableEXT)(commands, 0, 1, &blend->blendEnable);
    DEVICE_CALL(window, vkCmdSetColorBlendEquationEXT)(commands, 0, 1, &equation);
    DEVICE_CALL(window, vkCmdSetColorWriteMaskEXT)(commands, 0, 1, &blend->colorWriteMask);
}

static void record(const struct window *window, uint32_t index)
{
    VkCommandBuffer commands = window->device->commands;
    scene_begin(window, index, 0);
    scene_draw(window);
    for (size_t i = 0; i < BLENDS; i++) {
        const struct constants mark = {{0.05F, 0, 0, 0, 0, 0.1F, 0, 0, 0, 0, 1, 0, 0.15F * (float)i - 0.7F, 0.5F, 0, 1},
                                       {0.6F, 0.4F, 0.2F, 0.5F}};
        if (pipelines[i])
            vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_GRAPHICS, pipelines[i]);
        if (!pipelines[1])
            set_blend(window, &blends[i]);
        vkCmdPushConstants(commands, window->device->layout, VK_SHADER_STAGE_VERTEX_BIT, 0, sizeof mark, &mark);
        vkCmdDraw(commands, 4, 1, 0, 0);
    }
    scene_end(window, index);
}

void blends_draw(struct window *window, int is_dynamic)
{
    static const VkDynamicState states[] = {VK_DYNAMIC_STATE_COLOR_BLEND_ENABLE_EXT,
                                            VK_DYNAMIC_STATE_COLOR_BLEND_EQUATION_EXT,
                                            VK_DYNAMIC_STATE_COLOR_WRITE_MASK_EXT};
    const VkPipelineDynamicStateCreateInfo dynamic = {VK_STRUCTURE_TYPE_PIPELINE_DYNAMIC_STATE_CREATE_INFO, NULL, 0, 3,
                                                      states};
    VkDevice device = window->device->handle;
    const size_t count = is_dynamic ? 1 : BLENDS;
    for (size_t i = 0; i < count; i++) {
        const VkShaderModule modules[] = {scene_vertex(device), scene_fragment(device)};
        struct pipeline_shape shape = {window->device->layout, window->chain.extent,
                                       window->view_format,    scene_depth_format(window),
                                       .blend = &blends[i],    .dynamic = is_dynamic ? &dynamic : NULL};
        pipelines[i] = pipeline_make(device, modules, &shape);
    }
    frames_draw(window, FRAMES, record);
    for (size_t i = 0; i < count; i++) {
        vkDestroyPipeline(device, pipelines[i], NULL);
        pipelines[i] = VK_NULL_HANDLE;
    }
}
