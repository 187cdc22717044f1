/* Rare cases that draw the usual picture in an unusual way, for some frames. The test looks at the result. */
#include "scripted_app.h"

#include <string.h>

#define DEPTH VK_IMAGE_ASPECT_DEPTH_BIT

/* What the running case has made. */
static struct buffer buffer;
static VkImageView view;
static struct image shadow;
static VkFormat shadow_format;
static VkCommandBuffer secondaries[2];
static VkDescriptorSetLayout set_layout;
static VkPipeline pipeline, mark_pipeline;

void frames_draw(struct window *window, int count, void (*record)(const struct window *window, uint32_t index))
{
    window->record = record;
    while (count--)
        window_draw(window);
    window->record = NULL;
    CHECK(vkDeviceWaitIdle(window->device->handle));
}

static void record_usual(struct window window, uint32_t index)
{
    window.record = NULL;
    scene_record(&window, index);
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
    frames_draw(window, count, record_conditional);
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
    record_usual(*window, index);
}

/* Binds vertex buffers in 136 ways before the camera is pushed. */
void frames_crowded(struct window *window, int count)
{
    buffer = buffer_make(window->device->handle,
                         (VkBufferCreateInfo){.size = 4, .usage = VK_BUFFER_USAGE_VERTEX_BUFFER_BIT});
    window->in_pieces = true;
    frames_draw(window, count, record_crowded);
    buffer_free(window->device->handle, buffer);
}

static void record_pyramid(const struct window *window, uint32_t index)
{
    VkCommandBuffer commands = window->device->commands;
    record_usual(*window, index);
    const VkImageSubresourceRange second = {DEPTH, 1, 1, 0, 1};
    transition_range(commands, window->chain.depth.handle, second, VK_IMAGE_LAYOUT_UNDEFINED, VK_IMAGE_LAYOUT_GENERAL);
    VkRenderingAttachmentInfo depth = {VK_STRUCTURE_TYPE_RENDERING_ATTACHMENT_INFO, NULL, view, VK_IMAGE_LAYOUT_GENERAL,
                                       .loadOp = VK_ATTACHMENT_LOAD_OP_DONT_CARE};
    VkRect2D half = {{0}, {window->chain.extent.width / 2, window->chain.extent.height / 2}};
    vkCmdBeginRendering(commands, &(VkRenderingInfo){VK_STRUCTURE_TYPE_RENDERING_INFO, .renderArea = half,
                                                     .layerCount = 1, .pDepthAttachment = &depth});
    vkCmdEndRendering(commands);
    transition_range(commands, window->chain.depth.handle, second, depth.imageLayout, depth.imageLayout);
    vkCmdClearDepthStencilImage(commands, window->chain.depth.handle, depth.imageLayout, &(VkClearDepthStencilValue){1},
                                1, &second);
}

/* The depth image has a second level, which is drawn to and cleared later, in another layout. */
void frames_pyramid(struct window *window, int count)
{
    VkDevice device = window->device->handle;
    VkImageCreateInfo info =
        gpu_image_info(VK_FORMAT_D32_SFLOAT, window->chain.extent,
                       VK_IMAGE_USAGE_DEPTH_STENCIL_ATTACHMENT_BIT | VK_IMAGE_USAGE_TRANSFER_DST_BIT);
    info.mipLevels = 2;
    image_free(device, window->chain.depth);
    window->chain.depth = image_make(device, info, DEPTH);
    VkImageViewCreateInfo level = {VK_STRUCTURE_TYPE_IMAGE_VIEW_CREATE_INFO, .image = window->chain.depth.handle,
                                   .viewType = VK_IMAGE_VIEW_TYPE_2D, .format = info.format,
                                   .subresourceRange = {DEPTH, 1, 1, 0, 1}};
    CHECK(vkCreateImageView(device, &level, NULL, &view));
    frames_draw(window, count, record_pyramid);
    vkDestroyImageView(device, view, NULL);
}

static void record_depth_pass(VkCommandBuffer commands, VkCommandBuffer secondary, struct image image, VkFormat format)
{
    VkCommandBufferInheritanceRenderingInfo formats = {VK_STRUCTURE_TYPE_COMMAND_BUFFER_INHERITANCE_RENDERING_INFO,
                                                       .depthAttachmentFormat = format,
                                                       .rasterizationSamples = VK_SAMPLE_COUNT_1_BIT};
    VkCommandBufferBeginInfo begin = {
        VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO, NULL, VK_COMMAND_BUFFER_USAGE_RENDER_PASS_CONTINUE_BIT,
        &(VkCommandBufferInheritanceInfo){VK_STRUCTURE_TYPE_COMMAND_BUFFER_INHERITANCE_INFO, &formats}};
    CHECK(vkBeginCommandBuffer(secondary, &begin));
    CHECK(vkEndCommandBuffer(secondary));
    VkRenderingAttachmentInfo depth = {VK_STRUCTURE_TYPE_RENDERING_ATTACHMENT_INFO, NULL, image.view,
                                       VK_IMAGE_LAYOUT_GENERAL, .loadOp = VK_ATTACHMENT_LOAD_OP_CLEAR};
    transition(commands, image.handle, DEPTH, VK_IMAGE_LAYOUT_UNDEFINED, depth.imageLayout);
    vkCmdBeginRendering(commands, &(VkRenderingInfo){VK_STRUCTURE_TYPE_RENDERING_INFO,
                                                     NULL,
                                                     VK_RENDERING_CONTENTS_SECONDARY_COMMAND_BUFFERS_BIT,
                                                     {{0}, {8, 8}},
                                                     1,
                                                     .pDepthAttachment = &depth});
    vkCmdExecuteCommands(commands, 1, &secondary);
    vkCmdEndRendering(commands);
}

static void record_shadowed(const struct window *window, uint32_t index)
{
    record_depth_pass(window->device->commands, secondaries[0], shadow, shadow_format);
    record_depth_pass(window->device->commands, secondaries[1], window->chain.depth, scene_depth_format(window));
    record_usual(*window, index);
}

/* A shadow map and the scene's depth each get a pass with no colour, from a secondary command buffer. */
static void draw_shadowed(struct window *window, int count, VkFormat format)
{
    shadow_format = format;
    VkDevice device = window->device->handle;
    shadow = image_make(device, gpu_image_info(format, (VkExtent2D){8, 8}, VK_IMAGE_USAGE_DEPTH_STENCIL_ATTACHMENT_BIT),
                        DEPTH);
    VkCommandBufferAllocateInfo both = {VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO, NULL, window->device->pool,
                                        VK_COMMAND_BUFFER_LEVEL_SECONDARY, 2};
    CHECK(vkAllocateCommandBuffers(device, &both, secondaries));
    frames_draw(window, count, record_shadowed);
    vkFreeCommandBuffers(device, window->device->pool, 2, secondaries);
    image_free(device, shadow);
}

void frames_shadowed(struct window *window, int count)
{
    draw_shadowed(window, count, VK_FORMAT_D16_UNORM);
}

void frames_shadowed_alike(struct window *window, int count)
{
    draw_shadowed(window, count, scene_depth_format(window));
}

#define DESCRIPTORS VK_BUFFER_USAGE_RESOURCE_DESCRIPTOR_BUFFER_BIT_EXT
#define UNIFORMS_OFFSET 1024

static VkDeviceAddress address_of_buffer(VkDevice device)
{
    return vkGetBufferDeviceAddress(
        device, &(VkBufferDeviceAddressInfo){VK_STRUCTURE_TYPE_BUFFER_DEVICE_ADDRESS_INFO, NULL, buffer.handle});
}

static VkPipelineLayout make_layout(VkDevice device)
{
    VkPipelineLayout layout;
    VkPipelineLayoutCreateInfo info = {VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
                                       NULL,
                                       0,
                                       1,
                                       &set_layout,
                                       1,
                                       &(VkPushConstantRange){VK_SHADER_STAGE_VERTEX_BIT, 0, 80}};
    CHECK(vkCreatePipelineLayout(device, &info, NULL, &layout));
    return layout;
}

static void record_forgetful(const struct window *window, uint32_t index)
{
    struct device device = *window->device;
    device.commands = device.secondary;
    device.layout = make_layout(device.handle);
    struct window inner = *window;
    inner.device = &device;
    inner.chain.pipelines[0] = mark_pipeline;
    VkDescriptorBufferBindingInfoEXT binding = {VK_STRUCTURE_TYPE_DESCRIPTOR_BUFFER_BINDING_INFO_EXT, NULL,
                                                address_of_buffer(device.handle), DESCRIPTORS};
    secondary_begin(window);
    vkCmdBindPipeline(device.commands, VK_PIPELINE_BIND_POINT_GRAPHICS, pipeline);
    DEVICE_CALL(window, vkCmdBindDescriptorBuffersEXT)(device.commands, 1, &binding);
    PFN_vkCmdSetDescriptorBufferOffsetsEXT set_offsets = DEVICE_CALL(window, vkCmdSetDescriptorBufferOffsetsEXT);
    set_offsets(device.commands, VK_PIPELINE_BIND_POINT_GRAPHICS, device.layout, 0, 1, &(uint32_t){0},
                &(VkDeviceSize){0});
    vkCmdDraw(device.commands, 4, 1, 0, 0);
    scene_draw_mark(&inner, -0.75F, 200, 40, 30);
    CHECK(vkEndCommandBuffer(device.commands));
    vkDestroyPipelineLayout(device.handle, device.layout, NULL);
    secondary_execute(window, index);
}

/* Binds the square's camera, through a descriptor buffer, and the mark's constants with a layout that is destroyed as
 * soon as their secondary command buffer has ended. */
void frames_forgetful(struct window *window, int count)
{
    VkDevice device = window->device->handle;
    VkDescriptorSetLayoutCreateInfo set = {
        VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO, NULL,
        VK_DESCRIPTOR_SET_LAYOUT_CREATE_DESCRIPTOR_BUFFER_BIT_EXT, 1,
        &(VkDescriptorSetLayoutBinding){0, VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER, 1, VK_SHADER_STAGE_VERTEX_BIT}};
    CHECK(vkCreateDescriptorSetLayout(device, &set, NULL, &set_layout));
    VkPipelineLayout layout = make_layout(device);
    const VkShaderModule modules[] = {scene_uniform_vertex(device), scene_fragment(device)};
    pipeline = pipeline_make(device, modules,
                             &(struct pipeline_shape){layout, window->chain.extent, window->view_format,
                                                      scene_depth_format(window), true,
                                                      VK_PIPELINE_CREATE_DESCRIPTOR_BUFFER_BIT_EXT});
    mark_pipeline = scene_pipeline(window, false, VK_PIPELINE_CREATE_DESCRIPTOR_BUFFER_BIT_EXT);

    struct constants square = scene_square(window);
    buffer = buffer_make(device, (VkBufferCreateInfo){.size = UNIFORMS_OFFSET + sizeof square,
                                                      .usage = DESCRIPTORS | VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT |
                                                               VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT});
    memcpy((char *)buffer.words + UNIFORMS_OFFSET, &square, sizeof square);
    VkPhysicalDeviceDescriptorBufferPropertiesEXT sizes = {
        VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_DESCRIPTOR_BUFFER_PROPERTIES_EXT};
    vkGetPhysicalDeviceProperties2(
        physical, &(VkPhysicalDeviceProperties2){VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2, &sizes});
    VkDescriptorAddressInfoEXT range = {VK_STRUCTURE_TYPE_DESCRIPTOR_ADDRESS_INFO_EXT, NULL,
                                        address_of_buffer(device) + UNIFORMS_OFFSET, sizeof square};
    VkDescriptorGetInfoEXT wanted = {
        VK_STRUCTURE_TYPE_DESCRIPTOR_GET_INFO_EXT, NULL, VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER, {.pUniformBuffer = &range}};
    DEVICE_CALL(window, vkGetDescriptorEXT)(device, &wanted, sizes.uniformBufferDescriptorSize, buffer.words);

    frames_draw(window, count, record_forgetful);
    buffer_free(device, buffer);
    vkDestroyPipeline(device, pipeline, NULL);
    vkDestroyPipeline(device, mark_pipeline, NULL);
    vkDestroyPipelineLayout(device, layout, NULL);
    vkDestroyDescriptorSetLayout(device, set_layout, NULL);
}
