/* Rare cases that do what Direct3D's translators do. */
#include "scripted_app.h"

#include <string.h>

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

static struct image placed[3];

static struct image place(VkDevice device, VkImageCreateInfo info, VkImageAspectFlags aspect, VkDeviceMemory heap,
                          VkDeviceSize offset)
{
    struct image image = {0};
    CHECK(vkCreateImage(device, &info, NULL, &image.handle));
    CHECK(vkBindImageMemory(device, image.handle, heap, offset));
    image.view = make_view(device, image.handle, info.format, aspect);
    return image;
}

static VkMemoryRequirements needs_of(VkDevice device, const VkImageCreateInfo *info)
{
    VkMemoryRequirements2 needs = {VK_STRUCTURE_TYPE_MEMORY_REQUIREMENTS_2};
    vkGetDeviceImageMemoryRequirements(
        device, &(VkDeviceImageMemoryRequirements){VK_STRUCTURE_TYPE_DEVICE_IMAGE_MEMORY_REQUIREMENTS, NULL, info},
        &needs);
    return needs.memoryRequirements;
}

static void paint(VkCommandBuffer commands, struct image image, VkClearColorValue colour)
{
    transition(commands, image.handle, COLOUR, VK_IMAGE_LAYOUT_UNDEFINED, GENERAL);
    vkCmdClearColorImage(commands, image.handle, GENERAL, &colour, 1, &(VkImageSubresourceRange){COLOUR, 0, 1, 0, 1});
}

static void record_placed(const struct window *window, uint32_t index)
{
    wait_for_all(window->device->commands);
    scene_begin(window, index, 0);
    scene_draw(window);
    scene_end(window, index);
    wait_for_all(window->device->commands);
    paint(window->device->commands, placed[0], (VkClearColorValue){{1, 0, 0, 0}});
}

/* The first two images share a place, so the second inherits the first's pixels. The third is their neighbour. */
static void check_inheritance(const struct device *device)
{
    struct buffer pixels =
        buffer_make(device->handle, (VkBufferCreateInfo){.size = 8, .usage = VK_BUFFER_USAGE_TRANSFER_DST_BIT});
    VkCommandBuffer commands = commands_begin(device);
    transition(commands, placed[1].handle, COLOUR, VK_IMAGE_LAYOUT_UNDEFINED, GENERAL);
    wait_for_all(commands);
    paint(commands, placed[0], (VkClearColorValue){{0, 1, 0, 0}});
    paint(commands, placed[2], (VkClearColorValue){{0, 0, 1, 0}});
    wait_for_all(commands);
    for (uint32_t i = 0; i < 2; i++) {
        VkBufferImageCopy pixel = {i * sizeof(uint32_t), 0, 0, {COLOUR, 0, 0, 1}, {9, 9, 0}, {1, 1, 1}};
        vkCmdCopyImageToBuffer(commands, placed[1 + i].handle, GENERAL, pixels.handle, 1, &pixel);
    }
    commands_run(device);
    if (pixels.words[0] != 0xff00 || pixels.words[1] != 0xff0000)
        die("placed images do not share memory as the game laid them out");
    buffer_free(device->handle, pixels);
}

/* Places its targets in a heap that just holds two. One that is written after the scene has the depth's place. */
static void draw_placed(struct window *window, int count, VkImageCreateFlags depth_flags)
{
    VkDevice device = window->device->handle;
    const VkExtent2D size = window->chain.extent;
    VkImageCreateInfo colour =
        gpu_image_info(VK_FORMAT_R8G8B8A8_UNORM, size, VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT | COPIED);
    VkImageCreateInfo depth =
        gpu_image_info(VK_FORMAT_D32_SFLOAT, size, VK_IMAGE_USAGE_DEPTH_STENCIL_ATTACHMENT_BIT | COPIED);
    colour.flags = VK_IMAGE_CREATE_ALIAS_BIT;
    depth.flags = depth_flags;
    VkMemoryRequirements heap_needs = needs_of(device, &colour);
    const VkDeviceSize slot = 0x20000; /* 160 x 120 pixels of 4 bytes, and a driver's padding */
    if (heap_needs.size > slot || needs_of(device, &depth).size > slot)
        die("the heap is too small");
    heap_needs.size = 2 * slot;
    VkDeviceMemory heap = allocate(device, heap_needs, NULL);
    image_free(device, window->chain.depth);
    window->chain.depth = place(device, depth, DEPTH, heap, 0);
    window->chain.depth.memory = heap;
    for (uint32_t i = 0; i < 3; i++)
        placed[i] = place(device, colour, COLOUR, heap, i / 2 * slot);
    frames_draw(window, count, record_placed);
    check_inheritance(window->device);
    for (uint32_t i = 0; i < 3; i++)
        image_free(device, placed[i]);
}

void translators_placed(struct window *window, int count)
{
    draw_placed(window, count, VK_IMAGE_CREATE_ALIAS_BIT);
}

/* Vulkan lets unlike images share memory without that flag. */
void translators_overlapped(struct window *window, int count)
{
    draw_placed(window, count, 0);
}

static struct image scene_target, moved_from, scene_copy;

static void copy_whole(VkCommandBuffer commands, VkImage from, VkImage to, VkExtent2D size)
{
    const VkImageCopy all = {{COLOUR, 0, 0, 1}, {0}, {COLOUR, 0, 0, 1}, {0}, {size.width, size.height, 1}};
    transition(commands, to, COLOUR, VK_IMAGE_LAYOUT_UNDEFINED, GENERAL);
    vkCmdCopyImage(commands, from, GENERAL, to, GENERAL, 1, &all);
    transition(commands, to, COLOUR, GENERAL, GENERAL);
}

/* The scene is drawn off screen, and turned over on its way to the window. */
static void record_turned(const struct window *window, uint32_t index)
{
    VkCommandBuffer commands = window->device->commands;
    const VkExtent2D size = window->chain.extent;
    if (moved_from.handle)
        copy_whole(commands, moved_from.handle, scene_target.handle, size);
    const struct window inner = window_aimed_at(window, scene_target);
    scene_begin(&inner, 0, 0);
    scene_draw_world(&inner);
    scene_end(&inner, 0);
    const VkImage shown = window->chain.images[index];
    const int32_t width = (int32_t)size.width, height = (int32_t)size.height;
    const VkImageBlit turned = {
        {COLOUR, 0, 0, 1}, {{0}, {width, height, 1}}, {COLOUR, 0, 0, 1}, {{0, height, 0}, {width, 0, 1}}};
    transition(commands, scene_target.handle, COLOUR, VK_IMAGE_LAYOUT_COLOR_ATTACHMENT_OPTIMAL, GENERAL);
    transition(commands, shown, COLOUR, VK_IMAGE_LAYOUT_UNDEFINED, GENERAL);
    if (scene_copy.handle) {
        copy_whole(commands, scene_target.handle, scene_copy.handle, size);
        paint(commands, scene_target, (VkClearColorValue){{0, 0, 1, 1}});
    }
    vkCmdBlitImage(commands, scene_copy.handle ? scene_copy.handle : scene_target.handle, GENERAL, shown, GENERAL, 1,
                   &turned, VK_FILTER_NEAREST);
    transition(commands, shown, COLOUR, GENERAL, VK_IMAGE_LAYOUT_PRESENT_SRC_KHR);
}

/* Draws 6 frames. Before each of `count` more it moves the scene's target to a new image, which has one more usage. */
void translators_moved(struct window *window, int count)
{
    VkDevice device = window->device->handle;
    VkImageCreateInfo info =
        gpu_image_info(window->view_format, window->chain.extent, VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT | COPIED);
    scene_target = image_make(device, info, COLOUR);
    frames_draw(window, 6, record_turned);
    info.usage |= VK_IMAGE_USAGE_SAMPLED_BIT;
    while (count--) {
        moved_from = scene_target;
        scene_target = image_make(device, info, COLOUR);
        frames_draw(window, 1, record_turned);
        image_free(device, moved_from);
    }
    moved_from.handle = VK_NULL_HANDLE;
    image_free(device, scene_target);
}

/* As translators_moved, but these are no moves: the scene is shown from a new copy in each frame, and its own target is
 * cleared meanwhile. */
void translators_copied(struct window *window, int count)
{
    VkDevice device = window->device->handle;
    const VkImageCreateInfo info =
        gpu_image_info(window->view_format, window->chain.extent, VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT | COPIED);
    scene_target = image_make(device, info, COLOUR);
    frames_draw(window, 6, record_turned);
    while (count--) {
        scene_copy = image_make(device, info, COLOUR);
        frames_draw(window, 1, record_turned);
        image_free(device, scene_copy);
    }
    scene_copy.handle = VK_NULL_HANDLE;
    image_free(device, scene_target);
}

/* Copies the scene to a target with a texture's form, and then makes that target again with one more usage. */
void translators_widened(struct window *window, int unused)
{
    (void)unused;
    VkDevice device = window->device->handle;
    const VkExtent2D size = {64, 64};
    VkImageCreateInfo info = gpu_image_info(window->view_format, size, VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT | COPIED);
    info.mipLevels = 2;
    const struct image first = image_make(device, info, COLOUR);
    VkCommandBuffer commands = commands_begin(window->device);
    const struct window inner = window_aimed_at(window, window->chain.colour);
    scene_begin(&inner, 0, 0);
    scene_draw_world(&inner);
    scene_end(&inner, 0);
    transition(commands, window->chain.colour.handle, COLOUR, VK_IMAGE_LAYOUT_COLOR_ATTACHMENT_OPTIMAL, GENERAL);
    copy_whole(commands, window->chain.colour.handle, first.handle, size);
    commands_run(window->device);
    info.usage |= VK_IMAGE_USAGE_SAMPLED_BIT;
    image_free(device, image_make(device, info, COLOUR));
    image_free(device, first);
}

#define ROOT_DESCRIPTORS 8u

static struct {
    VkPipelineLayout layout;
    VkPipeline pipeline;
    struct buffer camera;
} root;

static void push_root_descriptors(const struct window *window, uint32_t changed)
{
    const VkDescriptorBufferInfo whole = {root.camera.handle, 0, VK_WHOLE_SIZE};
    VkWriteDescriptorSet writes[ROOT_DESCRIPTORS];
    uint32_t count = 0;
    for (uint32_t i = 0; i < ROOT_DESCRIPTORS; i++)
        if (changed >> i & 1)
            writes[count++] =
                (VkWriteDescriptorSet){VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET, .dstBinding = i, .descriptorCount = 1,
                                       .descriptorType = VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER, .pBufferInfo = &whole};
    PFN_vkCmdPushDescriptorSetKHR push = DEVICE_CALL(window, vkCmdPushDescriptorSetKHR);
    push(window->device->commands, VK_PIPELINE_BIND_POINT_GRAPHICS, root.layout, 0, count, writes);
}

static void record_pushed(const struct window *window, uint32_t index)
{
    scene_begin(window, index, 0);
    push_root_descriptors(window, UINT32_MAX);
    for (uint32_t changed = 2; changed < 1u << ROOT_DESCRIPTORS; changed += 2)
        push_root_descriptors(window, changed);
    vkCmdBindPipeline(window->device->commands, VK_PIPELINE_BIND_POINT_GRAPHICS, root.pipeline);
    vkCmdDraw(window->device->commands, 4, 1, 0, 0);
    scene_draw_mark(window, -0.75F, 200, 40, 30);
    scene_end(window, index);
}

/* On NVIDIA and Adreno, vkd3d-proton pushes those root descriptors that have changed. Here the first is the square's
 * camera, which stays while the others change in each of 127 ways. */
void translators_pushed(struct window *window, int count)
{
    VkDevice device = window->device->handle;
    VkDescriptorSetLayoutBinding bindings[ROOT_DESCRIPTORS];
    for (uint32_t i = 0; i < ROOT_DESCRIPTORS; i++)
        bindings[i] =
            (VkDescriptorSetLayoutBinding){i, VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER, 1, VK_SHADER_STAGE_VERTEX_BIT};
    const VkDescriptorSetLayoutCreateInfo set = {VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO, NULL,
                                                 VK_DESCRIPTOR_SET_LAYOUT_CREATE_PUSH_DESCRIPTOR_BIT, ROOT_DESCRIPTORS,
                                                 bindings};
    VkDescriptorSetLayout set_layout;
    CHECK(vkCreateDescriptorSetLayout(device, &set, NULL, &set_layout));
    const VkPipelineLayoutCreateInfo layout = {VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO, .setLayoutCount = 1,
                                               .pSetLayouts = &set_layout};
    CHECK(vkCreatePipelineLayout(device, &layout, NULL, &root.layout));
    const VkShaderModule modules[] = {scene_uniform_vertex(device), scene_fragment(device)};
    root.pipeline = pipeline_make(device, modules,
                                  &(struct pipeline_shape){root.layout, window->chain.extent, window->view_format,
                                                           scene_depth_format(window), true});
    const struct constants square = scene_square(window);
    root.camera =
        buffer_make(device, (VkBufferCreateInfo){.size = sizeof square, .usage = VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT});
    memcpy(root.camera.words, &square, sizeof square);

    frames_draw(window, count, record_pushed);
    buffer_free(device, root.camera);
    vkDestroyPipeline(device, root.pipeline, NULL);
    vkDestroyPipelineLayout(device, root.layout, NULL);
    vkDestroyDescriptorSetLayout(device, set_layout, NULL);
}

static void record_untested(const struct window *window, uint32_t index)
{
    VkCommandBuffer commands = window->device->commands;
    scene_begin(window, index, 0);
    scene_draw_world(window);
    vkCmdEndRendering(commands);
    wait_for_all(commands);
    const VkRenderingAttachmentInfo colour = {VK_STRUCTURE_TYPE_RENDERING_ATTACHMENT_INFO, NULL,
                                              window->chain.views[index], VK_IMAGE_LAYOUT_COLOR_ATTACHMENT_OPTIMAL};
    vkCmdBeginRendering(commands,
                        &(VkRenderingInfo){VK_STRUCTURE_TYPE_RENDERING_INFO, .renderArea.extent = window->chain.extent,
                                           .layerCount = 1, .colorAttachmentCount = 1, .pColorAttachments = &colour});
    struct window tested = *window;
    tested.chain.pipelines[0] = window->chain.pipelines[1];
    scene_draw_mark(&tested, -0.75F, 30, 40, 200);
    scene_draw_mark(&tested, -0.75F, 200, 40, 30);
    scene_end(window, index);
}

/* A Direct3D 12 game may leave the depth test on where it binds no depth buffer. So the red mark covers a blue one that
 * has the same depth. */
void translators_untested(struct window *window, int count)
{
    frames_draw(window, count, record_untested);
}

static struct {
    VkPipeline pipeline;
    VkRect2D scissor, area;
    bool has_bars;
} trimmed;

static void record_trimmed(const struct window *window, uint32_t index)
{
    VkCommandBuffer commands = window->device->commands;
    scene_begin(window, index, 0);
    vkCmdEndRendering(commands);
    wait_for_all(commands);
    const VkRenderingAttachmentInfo colour = {VK_STRUCTURE_TYPE_RENDERING_ATTACHMENT_INFO, NULL,
                                              window->chain.views[index], VK_IMAGE_LAYOUT_COLOR_ATTACHMENT_OPTIMAL,
                                              .loadOp = trimmed.has_bars ? VK_ATTACHMENT_LOAD_OP_CLEAR
                                                                         : VK_ATTACHMENT_LOAD_OP_LOAD};
    const VkRenderingAttachmentInfo depth = {VK_STRUCTURE_TYPE_RENDERING_ATTACHMENT_INFO, NULL,
                                             window->chain.depth.view,
                                             VK_IMAGE_LAYOUT_DEPTH_STENCIL_ATTACHMENT_OPTIMAL};
    vkCmdBeginRendering(commands, &(VkRenderingInfo){VK_STRUCTURE_TYPE_RENDERING_INFO, .renderArea = trimmed.area,
                                                     .layerCount = 1, .colorAttachmentCount = 1,
                                                     .pColorAttachments = &colour, .pDepthAttachment = &depth});
    const VkRect2D view = trimmed.has_bars ? trimmed.scissor : (VkRect2D){{0}, window->chain.extent};
    vkCmdSetViewport(commands, 0, 1,
                     &(VkViewport){0, (float)view.offset.y, (float)view.extent.width, (float)view.extent.height, 0, 1});
    vkCmdSetScissor(commands, 0, 1, &trimmed.scissor);
    struct window inner = *window;
    inner.chain.pipelines[1] = trimmed.pipeline;
    scene_draw_world(&inner);
    scene_end(window, index);
}

/* The world is drawn between bars, or else with a scissor around the square. After 4 frames, 4 more have a render area
 * that is trimmed to the scissor, as DXVK's is on a tiler. */
void translators_trimmed(struct window *window, int has_bars)
{
    VkDevice device = window->device->handle;
    const VkExtent2D size = window->chain.extent;
    const VkDynamicState states[] = {VK_DYNAMIC_STATE_VIEWPORT, VK_DYNAMIC_STATE_SCISSOR};
    const VkPipelineDynamicStateCreateInfo dynamic = {VK_STRUCTURE_TYPE_PIPELINE_DYNAMIC_STATE_CREATE_INFO, NULL, 0, 2,
                                                      states};
    const VkShaderModule modules[] = {scene_vertex(device), scene_fragment(device)};
    trimmed.pipeline = pipeline_make(device, modules,
                                     &(struct pipeline_shape){window->device->layout, size, window->view_format,
                                                              scene_depth_format(window), true, .dynamic = &dynamic});
    const uint32_t margin = has_bars ? 0 : size.width / 4;
    trimmed.scissor =
        (VkRect2D){{(int32_t)margin, (int32_t)size.height / 4}, {size.width - 2 * margin, size.height / 2}};
    trimmed.has_bars = has_bars;
    trimmed.area = (VkRect2D){{0}, size};
    frames_draw(window, 4, record_trimmed);
    trimmed.area = trimmed.scissor;
    frames_draw(window, 4, record_trimmed);
    vkDestroyPipeline(device, trimmed.pipeline, NULL);
}
