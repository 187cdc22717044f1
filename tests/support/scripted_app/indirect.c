/* Ways of drawing a window's picture that do not go straight to its image. */
#include "scripted_app.h"

struct window window_aimed_at(const struct window *window, struct image target)
{
    struct window inner = *window;
    inner.record = NULL;
    inner.chain.handle = VK_NULL_HANDLE;
    inner.chain.images[0] = target.handle;
    inner.chain.views[0] = target.view;
    return inner;
}

void record_offscreen(const struct window *window, uint32_t index)
{
    const struct chain *chain = &window->chain;
    const struct window inner = window_aimed_at(window, chain->colour);
    scene_record(&inner, 0);

    VkCommandBuffer commands = window->device->commands;
    const VkImageAspectFlags aspect = VK_IMAGE_ASPECT_COLOR_BIT;
    const VkImageLayout from = VK_IMAGE_LAYOUT_TRANSFER_SRC_OPTIMAL, to = VK_IMAGE_LAYOUT_TRANSFER_DST_OPTIMAL;
    VkImageCopy all = {{aspect, 0, 0, 1}, {0}, {aspect, 0, 0, 1}, {0}, {chain->extent.width, chain->extent.height, 1}};
    transition(commands, chain->colour.handle, aspect, VK_IMAGE_LAYOUT_COLOR_ATTACHMENT_OPTIMAL, from);
    transition(commands, chain->images[index], aspect, VK_IMAGE_LAYOUT_UNDEFINED, to);
    vkCmdCopyImage(commands, chain->colour.handle, from, chain->images[index], to, 1, &all);
    transition(commands, chain->images[index], aspect, to, VK_IMAGE_LAYOUT_PRESENT_SRC_KHR);
}

void secondary_begin(const struct window *window)
{
    VkCommandBufferInheritanceRenderingInfo formats = {
        VK_STRUCTURE_TYPE_COMMAND_BUFFER_INHERITANCE_RENDERING_INFO, .colorAttachmentCount = 1,
        .pColorAttachmentFormats = &window->view_format, .depthAttachmentFormat = scene_depth_format(window),
        .rasterizationSamples = VK_SAMPLE_COUNT_1_BIT};
    VkCommandBufferBeginInfo begin = {
        VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO, NULL, VK_COMMAND_BUFFER_USAGE_RENDER_PASS_CONTINUE_BIT,
        &(VkCommandBufferInheritanceInfo){VK_STRUCTURE_TYPE_COMMAND_BUFFER_INHERITANCE_INFO, &formats}};
    CHECK(vkBeginCommandBuffer(window->device->secondary, &begin));
}

void secondary_execute(const struct window *window, uint32_t index)
{
    scene_begin(window, index, VK_RENDERING_CONTENTS_SECONDARY_COMMAND_BUFFERS_BIT);
    vkCmdExecuteCommands(window->device->commands, 1, &window->device->secondary);
    scene_end(window, index);
}

void record_secondary(const struct window *window, uint32_t index)
{
    struct device device = *window->device;
    device.commands = device.secondary;
    struct window inner = *window;
    inner.device = &device;
    secondary_begin(window);
    scene_draw(&inner);
    CHECK(vkEndCommandBuffer(device.commands));
    secondary_execute(window, index);
}
