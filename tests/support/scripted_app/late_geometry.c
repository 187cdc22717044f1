/* A game with a render pass object that makes each pipeline at its first draw. The pass has three subpasses: for the
 * world, for a black square that a geometry shader passes on, and for the mark. The square comes in the fourth frame.
 */
#include "scripted_app.h"

#include "black.geom.h"

#define SUBPASSES 3
#define FRAMES_BEFORE 3
#define FRAMES_AFTER 2

static struct {
    VkRenderPass pass;
    VkFramebuffer framebuffers[MOST_IMAGES];
    VkPipeline pipelines[SUBPASSES];
    bool has_square, in_secondary;
} made;

static VkRenderPass pass_make(const struct window *window)
{
    const VkImageLayout drawn = VK_IMAGE_LAYOUT_COLOR_ATTACHMENT_OPTIMAL;
    const VkImageLayout tested = VK_IMAGE_LAYOUT_DEPTH_STENCIL_ATTACHMENT_OPTIMAL;
    const VkAttachmentDescription attachments[] = {
        {0, window->view_format, VK_SAMPLE_COUNT_1_BIT, VK_ATTACHMENT_LOAD_OP_CLEAR, VK_ATTACHMENT_STORE_OP_STORE,
         .finalLayout = VK_IMAGE_LAYOUT_PRESENT_SRC_KHR},
        {0, scene_depth_format(window), VK_SAMPLE_COUNT_1_BIT, VK_ATTACHMENT_LOAD_OP_CLEAR,
         VK_ATTACHMENT_STORE_OP_DONT_CARE, .finalLayout = tested},
    };
    const VkAttachmentReference colour = {0, drawn}, depth = {1, tested};
    const VkPipelineStageFlags stages = VK_PIPELINE_STAGE_ALL_GRAPHICS_BIT;
    const VkAccessFlags access = VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT;
    VkSubpassDescription subpasses[SUBPASSES];
    VkSubpassDependency dependencies[SUBPASSES + 1];
    for (uint32_t i = 0; i < SUBPASSES; i++)
        subpasses[i] = (VkSubpassDescription){.colorAttachmentCount = 1, &colour, .pDepthStencilAttachment = &depth};
    for (uint32_t i = 0; i <= SUBPASSES; i++)
        dependencies[i] = (VkSubpassDependency){
            i ? i - 1 : VK_SUBPASS_EXTERNAL, i < SUBPASSES ? i : VK_SUBPASS_EXTERNAL, stages, stages, access, access};
    VkRenderPassCreateInfo info = {VK_STRUCTURE_TYPE_RENDER_PASS_CREATE_INFO,
                                   NULL,
                                   0,
                                   2,
                                   attachments,
                                   SUBPASSES,
                                   subpasses,
                                   SUBPASSES + 1,
                                   dependencies};
    VkRenderPass pass;
    CHECK(vkCreateRenderPass(window->device->handle, &info, NULL, &pass));
    return pass;
}

static VkPipeline pipeline_for(const struct window *window, uint32_t subpass)
{
    VkDevice device = window->device->handle;
    if (made.pipelines[subpass])
        return made.pipelines[subpass];
    const VkShaderModule modules[] = {scene_vertex(device), scene_fragment(device)};
    struct pipeline_shape shape = {window->device->layout, window->chain.extent, .in_3d = subpass < 2,
                                   .render_pass = made.pass, .subpass = subpass};
    if (subpass == 1)
        shape.geometry = module_make(device, black_geom, sizeof black_geom);
    return made.pipelines[subpass] = pipeline_make(device, modules, &shape);
}

/* Partly behind the green one. */
static void draw_square(const struct window *window, VkCommandBuffer commands)
{
    struct constants square = scene_square(window);
    square.transform[12] = 0.5F;
    square.transform[14] += 1;
    square.transform[15] += 1;
    vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_GRAPHICS, pipeline_for(window, 1));
    vkCmdPushConstants(commands, window->device->layout, VK_SHADER_STAGE_VERTEX_BIT, 0, sizeof square, &square);
    vkCmdDraw(commands, 4, 1, 0, 0);
}

static void execute_square(const struct window *window)
{
    VkCommandBuffer secondary = window->device->secondary;
    VkCommandBufferBeginInfo begin = {
        VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO, NULL, VK_COMMAND_BUFFER_USAGE_RENDER_PASS_CONTINUE_BIT,
        &(VkCommandBufferInheritanceInfo){VK_STRUCTURE_TYPE_COMMAND_BUFFER_INHERITANCE_INFO, NULL, made.pass, 1}};
    CHECK(vkBeginCommandBuffer(secondary, &begin));
    draw_square(window, secondary);
    CHECK(vkEndCommandBuffer(secondary));
    vkCmdExecuteCommands(window->device->commands, 1, &secondary);
}

static void record(const struct window *window, uint32_t index)
{
    VkCommandBuffer commands = window->device->commands;
    const VkClearValue clears[] = {{.color.float32 = {0, 0, 1, 1}}, {.depthStencil = {1}}};
    VkRenderPassBeginInfo begin = {VK_STRUCTURE_TYPE_RENDER_PASS_BEGIN_INFO,
                                   NULL,
                                   made.pass,
                                   made.framebuffers[index],
                                   {{0}, window->chain.extent},
                                   2,
                                   clears};
    struct window inner = *window;
    inner.chain.pipelines[0] = pipeline_for(window, 2);
    inner.chain.pipelines[1] = pipeline_for(window, 0);
    vkCmdBeginRenderPass(commands, &begin, VK_SUBPASS_CONTENTS_INLINE);
    scene_draw_world(&inner);
    vkCmdNextSubpass(commands,
                     made.in_secondary ? VK_SUBPASS_CONTENTS_SECONDARY_COMMAND_BUFFERS : VK_SUBPASS_CONTENTS_INLINE);
    if (made.has_square && made.in_secondary)
        execute_square(window);
    else if (made.has_square)
        draw_square(window, commands);
    vkCmdNextSubpass(commands, VK_SUBPASS_CONTENTS_INLINE);
    scene_draw_mark(&inner, -0.75F, 200, 40, 30);
    vkCmdEndRenderPass(commands);
}

void late_geometry(struct window *window, int in_secondary)
{
    VkDevice device = window->device->handle;
    const struct chain *chain = &window->chain;
    made.in_secondary = in_secondary;
    made.pass = pass_make(window);
    for (uint32_t i = 0; i < chain->count; i++) {
        const VkImageView views[] = {chain->views[i], chain->depth.view};
        VkFramebufferCreateInfo info = {VK_STRUCTURE_TYPE_FRAMEBUFFER_CREATE_INFO,
                                        NULL,
                                        0,
                                        made.pass,
                                        2,
                                        views,
                                        chain->extent.width,
                                        chain->extent.height,
                                        1};
        CHECK(vkCreateFramebuffer(device, &info, NULL, &made.framebuffers[i]));
    }
    frames_draw(window, FRAMES_BEFORE, record);
    made.has_square = true;
    frames_draw(window, FRAMES_AFTER, record);

    for (uint32_t i = 0; i < SUBPASSES; i++)
        vkDestroyPipeline(device, made.pipelines[i], NULL);
    for (uint32_t i = 0; i < chain->count; i++)
        vkDestroyFramebuffer(device, made.framebuffers[i], NULL);
    vkDestroyRenderPass(device, made.pass, NULL);
}

static const VkRenderingAttachmentLocationInfo to_nothing = {VK_STRUCTURE_TYPE_RENDERING_ATTACHMENT_LOCATION_INFO, NULL,
                                                             1, &(const uint32_t){VK_ATTACHMENT_UNUSED}};

static void record_remapped(const struct window *window, uint32_t index)
{
    VkCommandBuffer commands = window->device->commands;
    PFN_vkCmdSetRenderingAttachmentLocationsKHR remap = DEVICE_CALL(window, vkCmdSetRenderingAttachmentLocationsKHR);
    scene_begin(window, index, 0);
    scene_draw_world(window);
    remap(commands, &to_nothing);
    draw_square(window, commands);
    remap(commands, &(VkRenderingAttachmentLocationInfo){to_nothing.sType, NULL, 1, &(uint32_t){0}});
    scene_draw_mark(window, -0.75F, 200, 40, 30);
    scene_end(window, index);
}

/* In dynamic rendering, the black square is drawn while the pass sends its colour to no attachment. */
void remapped_geometry(struct window *window, int count)
{
    VkDevice device = window->device->handle;
    const VkShaderModule modules[] = {scene_vertex(device), scene_fragment(device)};
    const struct pipeline_shape shape = {
        window->device->layout,  window->chain.extent,
        window->view_format,     scene_depth_format(window),
        .in_3d = true,           .geometry = module_make(device, black_geom, sizeof black_geom),
        .locations = &to_nothing};
    made.pipelines[1] = pipeline_make(device, modules, &shape);
    frames_draw(window, count, record_remapped);
    vkDestroyPipeline(device, made.pipelines[1], NULL);
}
