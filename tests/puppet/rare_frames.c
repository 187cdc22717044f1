/* Rare cases that draw the usual picture in an unusual way, for some frames. The test looks at the result. */
#include "puppet.h"

#define DEPTH VK_IMAGE_ASPECT_DEPTH_BIT

/* What the running case has made. */
static struct buffer buffer;
static VkImageView view;

static void draw_frames(struct window *window, int count, void (*record)(const struct window *window, uint32_t index))
{
    window->record = record;
    while (count--)
        window_draw(window);
    window->record = NULL;
    CHECK(vkDeviceWaitIdle(window->device->handle));
}

static void record_conditional(const struct window *window, uint32_t index)
{
    scene_begin(window, index, 0);
    scene_draw_world(window);
    for (uint32_t holds = 0; holds < 2; holds++) {
        VkConditionalRenderingBeginInfoEXT condition = {VK_STRUCTURE_TYPE_CONDITIONAL_RENDERING_BEGIN_INFO_EXT, NULL,
                                                        buffer.handle, holds * sizeof *buffer.words};
        DEVICE_CALL(window, vkCmdBeginConditionalRenderingEXT)(window->device->commands, &condition);
        if (holds)
            scene_draw_mark(window, -0.75F, 200, 40, 30);
        else
            scene_draw_mark(window, 0.75F, 30, 40, 200);
        DEVICE_CALL(window, vkCmdEndConditionalRenderingEXT)(window->device->commands);
    }
    scene_end(window, index);
}

/* The red mark is drawn on a condition that holds, and a blue one on a condition that does not. */
void frames_conditional(struct window *window, int count)
{
    buffer = buffer_make(window->device->handle,
                         (VkBufferCreateInfo){.size = 8, .usage = VK_BUFFER_USAGE_CONDITIONAL_RENDERING_BIT_EXT});
    buffer.words[0] = 0;
    buffer.words[1] = 1;
    draw_frames(window, count, record_conditional);
    buffer_free(window->device->handle, buffer);
}

static void record_crowded(const struct window *window, uint32_t index)
{
    enum {
        BINDINGS = 16
    };
    VkBuffer buffers[BINDINGS];
    for (uint32_t i = 0; i < BINDINGS; i++)
        buffers[i] = buffer.handle;
    for (uint32_t first = 0; first < BINDINGS; first++)
        for (uint32_t count = 1; first + count <= BINDINGS; count++)
            vkCmdBindVertexBuffers(window->device->commands, first, count, buffers, (VkDeviceSize[BINDINGS]){0});
    struct window usual = *window;
    usual.record = NULL;
    usual.in_pieces = true;
    scene_record(&usual, index);
}

/* Binds vertex buffers in 136 ways before the camera is pushed. */
void frames_crowded(struct window *window, int count)
{
    buffer = buffer_make(window->device->handle,
                         (VkBufferCreateInfo){.size = 4, .usage = VK_BUFFER_USAGE_VERTEX_BUFFER_BIT});
    draw_frames(window, count, record_crowded);
    buffer_free(window->device->handle, buffer);
}

static void record_pyramid(const struct window *window, uint32_t index)
{
    VkCommandBuffer commands = window->device->commands;
    struct window usual = *window;
    usual.record = NULL;
    scene_record(&usual, index);
    VkImageMemoryBarrier barrier = {VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER,
                                    .srcAccessMask = VK_ACCESS_MEMORY_WRITE_BIT,
                                    .dstAccessMask = VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT,
                                    .newLayout = VK_IMAGE_LAYOUT_GENERAL,
                                    .image = window->chain.depth.handle,
                                    .subresourceRange = {DEPTH, 1, 1, 0, 1}};
    vkCmdPipelineBarrier(commands, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, 0, 0, NULL,
                         0, NULL, 1, &barrier);
    VkRenderingAttachmentInfo depth = {VK_STRUCTURE_TYPE_RENDERING_ATTACHMENT_INFO, NULL, view, barrier.newLayout,
                                       .loadOp = VK_ATTACHMENT_LOAD_OP_DONT_CARE};
    VkRect2D half = {{0}, {window->chain.extent.width / 2, window->chain.extent.height / 2}};
    vkCmdBeginRendering(commands, &(VkRenderingInfo){VK_STRUCTURE_TYPE_RENDERING_INFO, .renderArea = half,
                                                     .layerCount = 1, .pDepthAttachment = &depth});
    vkCmdEndRendering(commands);
}

/* The depth image has a second level, which a later pass draws to in another layout. */
void frames_pyramid(struct window *window, int count)
{
    VkDevice device = window->device->handle;
    VkImageCreateInfo info =
        image_info(VK_FORMAT_D32_SFLOAT, window->chain.extent, VK_IMAGE_USAGE_DEPTH_STENCIL_ATTACHMENT_BIT);
    info.mipLevels = 2;
    image_free(device, window->chain.depth);
    window->chain.depth = image_make(device, info, DEPTH);
    VkImageViewCreateInfo level = {VK_STRUCTURE_TYPE_IMAGE_VIEW_CREATE_INFO, .image = window->chain.depth.handle,
                                   .viewType = VK_IMAGE_VIEW_TYPE_2D, .format = info.format,
                                   .subresourceRange = {DEPTH, 1, 1, 0, 1}};
    CHECK(vkCreateImageView(device, &level, NULL, &view));
    draw_frames(window, count, record_pyramid);
    vkDestroyImageView(device, view, NULL);
}
