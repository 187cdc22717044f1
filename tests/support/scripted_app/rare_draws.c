/* Rare cases that draw to images of their own. Most print what those then hold. */
#include "scripted_app.h"

#include "pixels.frag.h"
#include "pixels.vert.h"

#include <stdio.h>

#define COLOUR VK_IMAGE_ASPECT_COLOR_BIT
#define GENERAL VK_IMAGE_LAYOUT_GENERAL
#define SIDE 8

void pass_begin(VkCommandBuffer commands, struct image target, VkExtent2D size, VkRenderingFlags flags)
{
    VkRenderingAttachmentInfo colour = {VK_STRUCTURE_TYPE_RENDERING_ATTACHMENT_INFO, NULL, target.view, GENERAL,
                                        .loadOp = VK_ATTACHMENT_LOAD_OP_CLEAR};
    transition(commands, target.handle, COLOUR, VK_IMAGE_LAYOUT_UNDEFINED, GENERAL);
    vkCmdBeginRendering(commands,
                        &(VkRenderingInfo){VK_STRUCTURE_TYPE_RENDERING_INFO, .flags = flags, .renderArea.extent = size,
                                           .layerCount = 1, .colorAttachmentCount = 1, .pColorAttachments = &colour});
}

static struct image make_target(const struct window *window, VkExtent2D size)
{
    const VkImageUsageFlags usage = VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT | VK_IMAGE_USAGE_TRANSFER_SRC_BIT;
    return image_make(window->device->handle, gpu_image_info(window->view_format, size, usage), COLOUR);
}

/* Prints a grid of pixels, of which none is on an edge of what these cases draw. */
static void print_image(const struct window *window, struct image image, VkExtent2D size)
{
    VkDevice device = window->device->handle;
    struct buffer pixels = buffer_make(device, (VkBufferCreateInfo){.size = (VkDeviceSize)4 * size.width * size.height,
                                                                    .usage = VK_BUFFER_USAGE_TRANSFER_DST_BIT});
    VkCommandBuffer commands = commands_begin(window->device);
    transition(commands, image.handle, COLOUR, GENERAL, GENERAL);
    VkBufferImageCopy all = {.imageSubresource = {COLOUR, 0, 0, 1}, .imageExtent = {size.width, size.height, 1}};
    vkCmdCopyImageToBuffer(commands, image.handle, GENERAL, pixels.handle, 1, &all);
    commands_run(window->device);
    printf("picture");
    for (uint32_t y = size.height / 8; y < size.height; y += size.height / 4)
        for (uint32_t x = size.width / 8; x < size.width; x += size.width / 4)
            printf(" %08x", pixels.words[y * size.width + x]);
    putchar('\n');
    buffer_free(device, pixels);
}

static void record_quarters(const struct window *window, VkPipeline pipeline, VkExtent2D size, VkQueryPool pool)
{
    VkDevice device = window->device->handle;
    VkCommandBuffer secondary = window->device->secondary;
    VkPipelineLayout layout;
    VkPipelineLayoutCreateInfo info = {VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO, .pushConstantRangeCount = 1,
                                       .pPushConstantRanges =
                                           &(VkPushConstantRange){VK_SHADER_STAGE_VERTEX_BIT, 0, 80}};
    CHECK(vkCreatePipelineLayout(device, &info, NULL, &layout));
    struct constants quarter = {{0.5F, 0, 0, 0, 0, 0.5F, 0, 0, 0, 0, 1, 0, -0.5F, -0.5F, 0, 1}, {1, 0, 0, 1}};
    VkClearRect corner = {{{0, (int32_t)size.height / 2}, {size.width / 4, size.height / 2}}, 0, 1};

    secondary_begin(window);
    vkCmdClearAttachments(secondary, 1, &(VkClearAttachment){COLOUR, 0, {{{0, 0, 1, 1}}}}, 1, &corner);
    vkCmdBindPipeline(secondary, VK_PIPELINE_BIND_POINT_GRAPHICS, pipeline);
    vkCmdPushConstants(secondary, layout, VK_SHADER_STAGE_VERTEX_BIT, 0, sizeof quarter, &quarter);
    vkCmdDraw(secondary, 4, 1, 0, 0);
    quarter = (struct constants){{0.5F, 0, 0, 0, 0, 0.5F, 0, 0, 0, 0, 1, 0, 0.5F, 0.5F, 0, 1}, {0, 1, 0, 1}};
    vkCmdPushConstants(secondary, layout, VK_SHADER_STAGE_VERTEX_BIT, 0, sizeof quarter, &quarter);
    vkCmdBeginQuery(secondary, pool, 0, VK_QUERY_CONTROL_PRECISE_BIT);
    vkCmdDraw(secondary, 4, 1, 0, 0);
    vkCmdEndQuery(secondary, pool, 0);
    CHECK(vkEndCommandBuffer(secondary));
    vkDestroyPipelineLayout(device, layout, NULL);
}

static void draw_unannounced(const struct window *window, VkExtent2D size, VkQueryPool pool)
{
    VkDevice device = window->device->handle;
    struct window target = *window;
    target.chain.extent = size;
    target.depthless = true;
    struct image image = make_target(window, size);
    VkPipeline pipeline = scene_pipeline(&target, false, 0);
    record_quarters(&target, pipeline, size, pool);
    /* Twice, as a game does that records its secondary command buffers once. */
    for (int i = 0; i < 2; i++) {
        VkCommandBuffer commands = commands_begin(window->device);
        vkCmdResetQueryPool(commands, pool, 0, 1);
        pass_begin(commands, image, size, VK_RENDERING_CONTENTS_SECONDARY_COMMAND_BUFFERS_BIT);
        vkCmdExecuteCommands(commands, 1, &window->device->secondary);
        vkCmdEndRendering(commands);
        commands_run(window->device);
        uint32_t samples;
        CHECK(vkGetQueryPoolResults(device, pool, 0, 1, sizeof samples, &samples, 4, VK_QUERY_RESULT_WAIT_BIT));
        printf("picture of %u samples\n", samples);
        print_image(window, image, size);
    }
    vkDestroyPipeline(device, pipeline, NULL);
    image_free(device, image);
}

/* Draws from a secondary command buffer to targets of one format and of every kind, each unlike the one before. */
void draws_unannounced(struct window *window, int unused)
{
    (void)unused;
    const VkExtent2D whole = window->chain.extent, half = {whole.width / 2, whole.height / 2};
    const VkExtent2D sizes[] = {{SIDE, SIDE}, whole, half, {64, 64}, whole, {SIDE, SIDE}};
    VkQueryPool pool;
    VkQueryPoolCreateInfo info = {VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO, .queryType = VK_QUERY_TYPE_OCCLUSION,
                                  .queryCount = 1};
    CHECK(vkCreateQueryPool(window->device->handle, &info, NULL, &pool));
    for (size_t i = 0; i < sizeof sizes / sizeof *sizes; i++)
        draw_unannounced(window, sizes[i], pool);
    vkDestroyQueryPool(window->device->handle, pool, NULL);
}

static VkSampler make_sampler(VkDevice device, bool in_pixels)
{
    VkSampler sampler;
    VkSamplerCreateInfo info = {
        VK_STRUCTURE_TYPE_SAMPLER_CREATE_INFO, .addressModeU = VK_SAMPLER_ADDRESS_MODE_CLAMP_TO_EDGE,
        .addressModeV = VK_SAMPLER_ADDRESS_MODE_CLAMP_TO_EDGE, .unnormalizedCoordinates = in_pixels};
    CHECK(vkCreateSampler(device, &info, NULL, &sampler));
    return sampler;
}

/* Each texel has its own number as its colour. */
static struct image make_texture(const struct window *window)
{
    VkDevice device = window->device->handle;
    struct image texture = image_make(device,
                                      gpu_image_info(VK_FORMAT_R8_UNORM, (VkExtent2D){SIDE, SIDE},
                                                     VK_IMAGE_USAGE_SAMPLED_BIT | VK_IMAGE_USAGE_TRANSFER_DST_BIT),
                                      COLOUR);
    struct buffer texels =
        buffer_make(device, (VkBufferCreateInfo){.size = 64, .usage = VK_BUFFER_USAGE_TRANSFER_SRC_BIT});
    for (uint8_t i = 0; i < SIDE * SIDE; i++)
        ((uint8_t *)texels.words)[i] = 4 * i;
    VkCommandBuffer commands = commands_begin(window->device);
    transition(commands, texture.handle, COLOUR, VK_IMAGE_LAYOUT_UNDEFINED, GENERAL);
    VkBufferImageCopy all = {.imageSubresource = {COLOUR, 0, 0, 1}, .imageExtent = {SIDE, SIDE, 1}};
    vkCmdCopyBufferToImage(commands, texels.handle, texture.handle, GENERAL, 1, &all);
    transition(commands, texture.handle, COLOUR, GENERAL, GENERAL);
    commands_run(window->device);
    buffer_free(device, texels);
    return texture;
}

/* A 3D wall in four strips. Each binds a set with other samplers, and nothing else. */
static void draw_sampled_strips(const struct window *window, struct image target, VkPipeline pipeline,
                                const struct bindings sets[4])
{
    struct window inner = *window;
    inner.chain.handle = VK_NULL_HANDLE;
    inner.chain.images[0] = target.handle;
    inner.chain.views[0] = target.view;
    VkCommandBuffer commands = commands_begin(window->device);
    scene_begin(&inner, 0, 0);
    vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_GRAPHICS, pipeline);
    for (int i = 0; i < 4; i++) {
        struct constants strip = {{0.5F, 0, 0, 0, 0, 2, 0, 0, 0, 0, 1, 1, (float)i - 1.5F, 0, 1, 2}};
        bindings_bind(&sets[i], commands, VK_PIPELINE_BIND_POINT_GRAPHICS);
        vkCmdPushConstants(commands, sets->layout, VK_SHADER_STAGE_VERTEX_BIT, 0, sizeof strip, &strip);
        vkCmdDraw(commands, 4, 1, 0, 0);
    }
    scene_end(&inner, 0);
    transition(commands, target.handle, COLOUR, VK_IMAGE_LAYOUT_COLOR_ATTACHMENT_OPTIMAL, GENERAL);
    commands_run(window->device);
}

/* One image is read by a separate sampler in each stage and by a combined one, any of which may count in pixels. */
void draws_samplers(struct window *window, int tests_depth)
{
    VkDevice device = window->device->handle;
    const VkSampler samplers[] = {make_sampler(device, false), make_sampler(device, true)};
    struct image texture = make_texture(window), target = make_target(window, window->chain.extent);
    struct bindings sets[4];
    for (int i = 0; i < 4; i++) {
        const struct binding bound[] = {
            {VK_DESCRIPTOR_TYPE_SAMPLED_IMAGE, .view = texture.view},
            {VK_DESCRIPTOR_TYPE_SAMPLER, .sampler = samplers[i == 1]},
            {VK_DESCRIPTOR_TYPE_SAMPLER, .sampler = samplers[i == 2]},
            {VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER, .view = texture.view, .sampler = samplers[i == 3]},
        };
        sets[i] = bindings_make(device, bound, 4);
    }
    const VkShaderModule modules[] = {module_make(device, pixels_vert, sizeof pixels_vert),
                                      module_make(device, pixels_frag, sizeof pixels_frag)};
    VkPipeline pipeline =
        pipeline_make(device, modules,
                      &(struct pipeline_shape){sets->layout, window->chain.extent, window->view_format,
                                               scene_depth_format(window), tests_depth});
    draw_sampled_strips(window, target, pipeline, sets);
    print_image(window, target, window->chain.extent);

    vkDestroyPipeline(device, pipeline, NULL);
    for (int i = 0; i < 4; i++)
        bindings_free(device, &sets[i]);
    for (int i = 0; i < 2; i++)
        vkDestroySampler(device, samplers[i], NULL);
    image_free(device, texture);
    image_free(device, target);
}

static void record_indirect(VkCommandBuffer commands, VkPipeline pipeline, const struct bindings *bindings,
                            struct image image, VkBuffer counts, VkDeviceSize offset)
{
    CHECK(vkBeginCommandBuffer(commands, &(VkCommandBufferBeginInfo){VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO}));
    transition(commands, image.handle, COLOUR, VK_IMAGE_LAYOUT_UNDEFINED, GENERAL);
    vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE, pipeline);
    bindings_bind(bindings, commands, VK_PIPELINE_BIND_POINT_COMPUTE);
    vkCmdDispatchIndirect(commands, counts, offset);
    CHECK(vkEndCommandBuffer(commands));
}

/* Two command buffers that could run on two queues at once: each dispatches indirectly, to a screen target of its own.
 */
void draws_indirect(struct window *window, int unused)
{
    (void)unused;
    VkDevice device = window->device->handle;
    struct buffer counts =
        buffer_make(device, (VkBufferCreateInfo){.size = 24, .usage = VK_BUFFER_USAGE_INDIRECT_BUFFER_BIT});
    VkCommandBuffer commands[2];
    VkCommandBufferAllocateInfo two = {VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO, NULL, window->device->pool,
                                       VK_COMMAND_BUFFER_LEVEL_PRIMARY, 2};
    CHECK(vkAllocateCommandBuffers(device, &two, commands));
    struct image images[2];
    struct bindings sets[2];
    for (int i = 0; i < 2; i++) {
        images[i] = image_make(
            device, gpu_image_info(VK_FORMAT_R8G8B8A8_UNORM, window->chain.extent, VK_IMAGE_USAGE_STORAGE_BIT), COLOUR);
        sets[i] = bindings_make(device, &(struct binding){VK_DESCRIPTOR_TYPE_STORAGE_IMAGE, .view = images[i].view}, 1);
        ((VkDispatchIndirectCommand *)counts.words)[i] = (VkDispatchIndirectCommand){1 + i, 1, 1};
    }
    VkPipeline pipeline = compute_pipeline_make(device, sets->layout, painter_module(device), NULL);
    for (int i = 0; i < 2; i++)
        record_indirect(commands[i], pipeline, &sets[i], images[i], counts.handle,
                        i * sizeof(VkDispatchIndirectCommand));
    VkSubmitInfo batch = {VK_STRUCTURE_TYPE_SUBMIT_INFO, .commandBufferCount = 2, .pCommandBuffers = commands};
    CHECK(vkQueueSubmit(window->device->queue, 1, &batch, window->device->fence));
    await_fence(window->device);

    vkFreeCommandBuffers(device, window->device->pool, 2, commands);
    vkDestroyPipeline(device, pipeline, NULL);
    for (int i = 0; i < 2; i++) {
        bindings_free(device, &sets[i]);
        image_free(device, images[i]);
    }
    buffer_free(device, counts);
}
