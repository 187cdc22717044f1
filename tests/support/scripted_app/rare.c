/* What Vulkan allows and few games do. Each case works on an open window's device, and ends the scripted app if it does
 * not get what the specification promises. */
#include "scripted_app.h"

#include "paint.comp.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

#define COLOUR VK_IMAGE_ASPECT_COLOR_BIT
#define FORMAT VK_FORMAT_R8G8B8A8_UNORM
#define GENERAL VK_IMAGE_LAYOUT_GENERAL

/* Lays two targets side by side in one heap, and gives a third its own memory, at the size that it was told before the
 * window had their shape. */
static void heap(struct window *window, int unused)
{
    (void)unused;
    VkDevice device = window->device->handle;
    const VkExtent2D size = {100, 260};
    VkImageCreateInfo info = gpu_image_info(FORMAT, size,
                                            VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT | VK_IMAGE_USAGE_TRANSFER_SRC_BIT |
                                                VK_IMAGE_USAGE_TRANSFER_DST_BIT);
    VkMemoryRequirements2 told = {VK_STRUCTURE_TYPE_MEMORY_REQUIREMENTS_2};
    vkGetDeviceImageMemoryRequirements(
        device, &(VkDeviceImageMemoryRequirements){VK_STRUCTURE_TYPE_DEVICE_IMAGE_MEMORY_REQUIREMENTS, NULL, &info},
        &told);
    window_resize(window, size);
    window_rebuild(window, false);

    VkMemoryRequirements one = told.memoryRequirements, both = one, now;
    VkDeviceSize step = (one.size + one.alignment - 1) / one.alignment * one.alignment;
    both.size = 2 * step;
    VkImage images[3];
    for (int i = 0; i < 3; i++)
        CHECK(vkCreateImage(device, &info, NULL, &images[i]));
    VkMemoryDedicatedAllocateInfo dedicated = {VK_STRUCTURE_TYPE_MEMORY_DEDICATED_ALLOCATE_INFO, .image = images[2]};
    VkDeviceMemory memories[] = {allocate(device, both, NULL), allocate(device, one, &dedicated)};
    struct buffer pixels =
        buffer_make(device, (VkBufferCreateInfo){.size = 12, .usage = VK_BUFFER_USAGE_TRANSFER_DST_BIT});
    VkCommandBuffer commands = commands_begin(window->device);
    for (int i = 0; i < 3; i++) {
        vkGetImageMemoryRequirements(device, images[i], &now);
        if (now.size != one.size || now.alignment != one.alignment)
            die("images that are made alike need different memory");
        CHECK(vkBindImageMemory(device, images[i], memories[i / 2], i % 2 * step));
        VkClearColorValue colour = {0};
        colour.float32[i] = 1;
        transition(commands, images[i], COLOUR, VK_IMAGE_LAYOUT_UNDEFINED, GENERAL);
        vkCmdClearColorImage(commands, images[i], GENERAL, &colour, 1, &(VkImageSubresourceRange){COLOUR, 0, 1, 0, 1});
    }
    for (int i = 0; i < 3; i++) {
        VkBufferImageCopy last = {i * sizeof(uint32_t), 0, 0, {COLOUR, 0, 0, 1}, {90, 250, 0}, {1, 1, 1}};
        transition(commands, images[i], COLOUR, GENERAL, GENERAL);
        vkCmdCopyImageToBuffer(commands, images[i], GENERAL, pixels.handle, 1, &last);
    }
    commands_run(window->device);
    for (int i = 0; i < 3; i++) {
        if (pixels.words[i] != 0xffU << 8 * i)
            die("an image was written over by its neighbour");
        vkDestroyImage(device, images[i], NULL);
    }
    buffer_free(device, pixels);
    vkFreeMemory(device, memories[0], NULL);
    vkFreeMemory(device, memories[1], NULL);
}

struct stall {
    VkDevice device;
    VkSemaphore gate;
    int milliseconds;
};

static void *end_stall(void *context)
{
    const struct stall *stall = context;
    usleep(stall->milliseconds * 1000);
    gate_open(stall->device, stall->gate);
    return NULL;
}

/* Holds the queue up between a frame and its present, and meanwhile frees the depth's memory, which it is done with. */
static void stall(struct window *window, int milliseconds)
{
    struct stall stall = {window->device->handle, .milliseconds = milliseconds};
    uint32_t index;
    pthread_t thread;
    CHECK(window_render(window, &index));
    stall.gate = gate_close(window->device);
    if (pthread_create(&thread, NULL, end_stall, &stall))
        die("no thread");
    CHECK(window_present(window, index));
    vkFreeMemory(stall.device, window->chain.depth.memory, NULL);
    window->chain.depth.memory = VK_NULL_HANDLE;
    pthread_join(thread, NULL);
    window_rebuild(window, false);
    vkDestroySemaphore(stall.device, stall.gate, NULL);
}

static void make_query_pools(VkDevice device, VkCommandBuffer commands, int count, VkQueryPool pools[2])
{
    for (int i = 0; i < 2; i++) {
        VkQueryPoolCreateInfo info = {VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO,
                                      .queryType = i ? VK_QUERY_TYPE_TIMESTAMP : VK_QUERY_TYPE_OCCLUSION,
                                      .queryCount = count + 1};
        CHECK(vkCreateQueryPool(device, &info, NULL, &pools[i]));
        vkCmdResetQueryPool(commands, pools[i], 0, count + 1);
    }
}

static void make_queries(VkCommandBuffer commands, const VkQueryPool pools[2])
{
    vkCmdBeginQuery(commands, pools[0], 1, 0);
    vkCmdEndQuery(commands, pools[0], 1);
    vkCmdWriteTimestamp(commands, VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT, pools[1], 1);
}

static void take_results(VkDevice device, int count, const VkQueryPool pools[2])
{
    for (int i = 0; i < 2; i++) {
        uint64_t results[count];
        if (vkGetQueryPoolResults(device, pools[i], 1, count, sizeof results, results, sizeof *results,
                                  VK_QUERY_RESULT_64_BIT) != VK_SUCCESS)
            die("a query never gets its result");
        vkDestroyQueryPool(device, pools[i], NULL);
    }
}

/* A query in a pass with that many views has as many results. */
static void views(struct window *window, int count)
{
    VkQueryPool pools[2];
    VkCommandBuffer commands = commands_begin(window->device);
    make_query_pools(window->device->handle, commands, count, pools);
    vkCmdBeginRendering(commands, &(VkRenderingInfo){VK_STRUCTURE_TYPE_RENDERING_INFO, .renderArea.extent = {8, 8},
                                                     .viewMask = (1U << count) - 1});
    make_queries(commands, pools);
    vkCmdEndRendering(commands);
    commands_run(window->device);
    take_results(window->device->handle, count, pools);
}

/* Makes queries in a secondary command buffer that has the window's format, and draws to a tiny image. */
static void misleading(struct window *window, int unused)
{
    (void)unused;
    VkDevice device = window->device->handle;
    const VkExtent2D size = {8, 8};
    struct image image =
        image_make(device, gpu_image_info(window->view_format, size, VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT), COLOUR);
    VkQueryPool pools[2];
    VkCommandBuffer commands = commands_begin(window->device), secondary;
    make_query_pools(device, commands, 1, pools);

    VkCommandBufferAllocateInfo wanted = {VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO, NULL, window->device->pool,
                                          VK_COMMAND_BUFFER_LEVEL_SECONDARY, 1};
    VkCommandBufferInheritanceRenderingInfo formats = {
        VK_STRUCTURE_TYPE_COMMAND_BUFFER_INHERITANCE_RENDERING_INFO, .colorAttachmentCount = 1,
        .pColorAttachmentFormats = &window->view_format, .rasterizationSamples = VK_SAMPLE_COUNT_1_BIT};
    VkCommandBufferInheritanceInfo inherited = {VK_STRUCTURE_TYPE_COMMAND_BUFFER_INHERITANCE_INFO, &formats};
    VkCommandBufferBeginInfo begin = {VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO, NULL,
                                      VK_COMMAND_BUFFER_USAGE_RENDER_PASS_CONTINUE_BIT, &inherited};
    CHECK(vkAllocateCommandBuffers(device, &wanted, &secondary));
    CHECK(vkBeginCommandBuffer(secondary, &begin));
    make_queries(secondary, pools);
    CHECK(vkEndCommandBuffer(secondary));

    VkRenderingAttachmentInfo target = {VK_STRUCTURE_TYPE_RENDERING_ATTACHMENT_INFO, NULL, image.view, GENERAL};
    transition(commands, image.handle, COLOUR, VK_IMAGE_LAYOUT_UNDEFINED, GENERAL);
    vkCmdBeginRendering(commands, &(VkRenderingInfo){VK_STRUCTURE_TYPE_RENDERING_INFO,
                                                     NULL,
                                                     VK_RENDERING_CONTENTS_SECONDARY_COMMAND_BUFFERS_BIT,
                                                     {{0, 0}, size},
                                                     1,
                                                     0,
                                                     1,
                                                     &target});
    vkCmdExecuteCommands(commands, 1, &secondary);
    vkCmdEndRendering(commands);
    commands_run(window->device);
    take_results(device, 1, pools);
    vkFreeCommandBuffers(device, window->device->pool, 1, &secondary);
    image_free(device, image);
}

struct painter {
    VkDescriptorSetLayout set_layout;
    VkComputePipelineCreateInfo info;
};

VkShaderModule painter_module(VkDevice device)
{
    return module_make(device, paint_comp, sizeof paint_comp);
}

static struct painter painter_make(VkDevice device)
{
    struct painter painter = {.info = {VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
                                       .stage = {VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
                                                 .stage = VK_SHADER_STAGE_COMPUTE_BIT, .pName = "main"}}};
    VkDescriptorSetLayoutBinding binding = {0, VK_DESCRIPTOR_TYPE_STORAGE_IMAGE, 1, VK_SHADER_STAGE_COMPUTE_BIT};
    VkDescriptorSetLayoutCreateInfo set = {VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO, .bindingCount = 1,
                                           .pBindings = &binding};
    CHECK(vkCreateDescriptorSetLayout(device, &set, NULL, &painter.set_layout));
    VkPipelineLayoutCreateInfo layout = {VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO, .setLayoutCount = 1,
                                         .pSetLayouts = &painter.set_layout};
    CHECK(vkCreatePipelineLayout(device, &layout, NULL, &painter.info.layout));
    painter.info.stage.module = painter_module(device);
    return painter;
}

static VkDescriptorPool painter_pool(VkDevice device, uint32_t sets)
{
    VkDescriptorPoolCreateInfo room = {VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO, .maxSets = sets,
                                       .poolSizeCount = 1,
                                       .pPoolSizes = &(VkDescriptorPoolSize){VK_DESCRIPTOR_TYPE_STORAGE_IMAGE, sets}};
    VkDescriptorPool pool;
    CHECK(vkCreateDescriptorPool(device, &room, NULL, &pool));
    return pool;
}

static VkDescriptorSet painter_set(VkDevice device, const struct painter *painter, VkDescriptorPool pool)
{
    VkDescriptorSetAllocateInfo one = {VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO, NULL, pool, 1,
                                       &painter->set_layout};
    VkDescriptorSet set;
    CHECK(vkAllocateDescriptorSets(device, &one, &set));
    return set;
}

static void painter_free(VkDevice device, const struct painter *painter)
{
    vkDestroyShaderModule(device, painter->info.stage.module, NULL);
    vkDestroyPipelineLayout(device, painter->info.layout, NULL);
    vkDestroyDescriptorSetLayout(device, painter->set_layout, NULL);
}

/* Of two pipelines, the first may not be compiled and ends the call. */
static void early(struct window *window, int unused)
{
    (void)unused;
    VkDevice device = window->device->handle;
    struct painter painter = painter_make(device);
    VkComputePipelineCreateInfo infos[] = {painter.info, painter.info};
    infos[0].flags =
        VK_PIPELINE_CREATE_FAIL_ON_PIPELINE_COMPILE_REQUIRED_BIT | VK_PIPELINE_CREATE_EARLY_RETURN_ON_FAILURE_BIT;
    VkPipeline made[2];
    if (vkCreateComputePipelines(device, VK_NULL_HANDLE, 2, infos, NULL, made) != VK_PIPELINE_COMPILE_REQUIRED ||
        made[0] || made[1])
        die("the call did not return early");
    painter_free(device, &painter);
}

/* Paints a screen-sized image by a dispatch whose buffer has its usage in the chain. */
static void wide(struct window *window, int unused)
{
    (void)unused;
    VkDevice device = window->device->handle;
    struct painter painter = painter_make(device);
    VkPipeline pipeline;
    CHECK(vkCreateComputePipelines(device, VK_NULL_HANDLE, 1, &painter.info, NULL, &pipeline));
    struct image image =
        image_make(device, gpu_image_info(FORMAT, window->chain.extent, VK_IMAGE_USAGE_STORAGE_BIT), COLOUR);
    VkBufferUsageFlags2CreateInfo usage = {VK_STRUCTURE_TYPE_BUFFER_USAGE_FLAGS_2_CREATE_INFO, NULL,
                                           VK_BUFFER_USAGE_2_INDIRECT_BUFFER_BIT};
    struct buffer counts = buffer_make(device, (VkBufferCreateInfo){.pNext = &usage, .size = 12});
    counts.words[0] = counts.words[1] = counts.words[2] = 1;

    VkDescriptorPool pool = painter_pool(device, 1);
    VkDescriptorSet set = painter_set(device, &painter, pool);
    VkWriteDescriptorSet write = {VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
                                  NULL,
                                  set,
                                  0,
                                  0,
                                  1,
                                  VK_DESCRIPTOR_TYPE_STORAGE_IMAGE,
                                  &(VkDescriptorImageInfo){VK_NULL_HANDLE, image.view, GENERAL}};
    vkUpdateDescriptorSets(device, 1, &write, 0, NULL);

    VkCommandBuffer commands = commands_begin(window->device);
    transition(commands, image.handle, COLOUR, VK_IMAGE_LAYOUT_UNDEFINED, GENERAL);
    vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE, pipeline);
    vkCmdBindDescriptorSets(commands, VK_PIPELINE_BIND_POINT_COMPUTE, painter.info.layout, 0, 1, &set, 0, NULL);
    vkCmdDispatchIndirect(commands, counts.handle, 0);
    commands_run(window->device);

    vkDestroyDescriptorPool(device, pool, NULL);
    buffer_free(device, counts);
    image_free(device, image);
    vkDestroyPipeline(device, pipeline, NULL);
    painter_free(device, &painter);
}

/* Allocates a hundred sets and resets their pool, that many times, as an engine does that takes a set for each draw. */
static void sets(struct window *window, int rounds)
{
    VkDevice device = window->device->handle;
    struct painter painter = painter_make(device);
    VkDescriptorPool pool = painter_pool(device, 100);
    while (rounds--) {
        for (int i = 0; i < 100; i++)
            painter_set(device, &painter, pool);
        CHECK(vkResetDescriptorPool(device, pool, 0));
    }
    vkDestroyDescriptorPool(device, pool, NULL);
    painter_free(device, &painter);
}

/* A framebuffer of the window's image and a larger one that is only ever an input. */
static void input(struct window *window, int unused)
{
    (void)unused;
    VkDevice device = window->device->handle;
    struct image image =
        image_make(device, gpu_image_info(FORMAT, (VkExtent2D){600, 600}, VK_IMAGE_USAGE_INPUT_ATTACHMENT_BIT), COLOUR);
    VkAttachmentDescription attachments[] = {
        {0, window->view_format, VK_SAMPLE_COUNT_1_BIT, .initialLayout = GENERAL, .finalLayout = GENERAL},
        {0, FORMAT, VK_SAMPLE_COUNT_1_BIT, .initialLayout = GENERAL, .finalLayout = GENERAL}};
    VkSubpassDescription subpass = {0, VK_PIPELINE_BIND_POINT_GRAPHICS,     1, &(VkAttachmentReference){1, GENERAL},
                                    1, &(VkAttachmentReference){0, GENERAL}};
    VkRenderPassCreateInfo described = {
        VK_STRUCTURE_TYPE_RENDER_PASS_CREATE_INFO, NULL, 0, 2, attachments, 1, &subpass};
    VkRenderPass pass;
    CHECK(vkCreateRenderPass(device, &described, NULL, &pass));
    VkImageView views[] = {window->chain.views[0], image.view};
    VkFramebufferCreateInfo info = {VK_STRUCTURE_TYPE_FRAMEBUFFER_CREATE_INFO,
                                    NULL,
                                    0,
                                    pass,
                                    2,
                                    views,
                                    window->chain.extent.width,
                                    window->chain.extent.height,
                                    1};
    VkFramebuffer framebuffer;
    CHECK(vkCreateFramebuffer(device, &info, NULL, &framebuffer));
    vkDestroyFramebuffer(device, framebuffer, NULL);
    vkDestroyRenderPass(device, pass, NULL);
    image_free(device, image);
}

/* A video's image, whose two planes have their own memory. */
static void planes(struct window *window, int unused)
{
    (void)unused;
    VkDevice device = window->device->handle;
    VkImageCreateInfo info =
        gpu_image_info(VK_FORMAT_G8_B8R8_2PLANE_420_UNORM, window->chain.extent, VK_IMAGE_USAGE_SAMPLED_BIT);
    info.flags = VK_IMAGE_CREATE_DISJOINT_BIT;
    VkImage image;
    CHECK(vkCreateImage(device, &info, NULL, &image));
    VkBindImagePlaneMemoryInfo which[2];
    VkBindImageMemoryInfo binds[2];
    for (int i = 0; i < 2; i++) {
        which[i] = (VkBindImagePlaneMemoryInfo){VK_STRUCTURE_TYPE_BIND_IMAGE_PLANE_MEMORY_INFO, NULL,
                                                VK_IMAGE_ASPECT_PLANE_0_BIT << i};
        VkImagePlaneMemoryRequirementsInfo plane = {VK_STRUCTURE_TYPE_IMAGE_PLANE_MEMORY_REQUIREMENTS_INFO, NULL,
                                                    which[i].planeAspect};
        VkMemoryRequirements2 needs = {VK_STRUCTURE_TYPE_MEMORY_REQUIREMENTS_2};
        vkGetImageMemoryRequirements2(
            device,
            &(VkImageMemoryRequirementsInfo2){VK_STRUCTURE_TYPE_IMAGE_MEMORY_REQUIREMENTS_INFO_2, &plane, image},
            &needs);
        binds[i] = (VkBindImageMemoryInfo){VK_STRUCTURE_TYPE_BIND_IMAGE_MEMORY_INFO, &which[i], image,
                                           allocate(device, needs.memoryRequirements, NULL)};
    }
    CHECK(vkBindImageMemory2(device, 2, binds));
    vkDestroyImage(device, image, NULL);
    for (int i = 0; i < 2; i++)
        vkFreeMemory(device, binds[i].memory, NULL);
}

/* A feature is there just if its extension is. The software driver has all of these. */
static void features(struct window *window, int unused)
{
    (void)window;
    (void)unused;
    VkPhysicalDeviceMeshShaderFeaturesEXT mesh = {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MESH_SHADER_FEATURES_EXT};
    VkPhysicalDeviceImage2DViewOf3DFeaturesEXT slices = {
        VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_IMAGE_2D_VIEW_OF_3D_FEATURES_EXT, &mesh};
    VkPhysicalDeviceMultiDrawFeaturesEXT multi = {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MULTI_DRAW_FEATURES_EXT, &slices};
    vkGetPhysicalDeviceFeatures2(physical,
                                 &(VkPhysicalDeviceFeatures2){VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2, &multi});
    if (mesh.meshShader != has_extension(VK_EXT_MESH_SHADER_EXTENSION_NAME) ||
        slices.image2DViewOf3D != has_extension(VK_EXT_IMAGE_2D_VIEW_OF_3D_EXTENSION_NAME) ||
        multi.multiDraw != has_extension(VK_EXT_MULTI_DRAW_EXTENSION_NAME))
        die("a feature and its extension disagree");
    if (mesh.meshShader)
        puts("meshes");
}

/* Not valid: a swapchain of no images and no size. */
static void empty(struct window *window, int unused)
{
    (void)unused;
    VkDevice device = window->device->handle;
    VkSwapchainCreateInfoKHR info = {VK_STRUCTURE_TYPE_SWAPCHAIN_CREATE_INFO_KHR,
                                     .surface = window->surface,
                                     .imageFormat = window->format.format,
                                     .imageArrayLayers = 1,
                                     .imageUsage = VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT,
                                     .preTransform = VK_SURFACE_TRANSFORM_IDENTITY_BIT_KHR,
                                     .compositeAlpha = VK_COMPOSITE_ALPHA_OPAQUE_BIT_KHR,
                                     .oldSwapchain = window->chain.handle};
    VkSwapchainKHR swapchain;
    uint32_t index;
    CHECK(vkCreateSwapchainKHR(device, &info, NULL, &swapchain));
    if (vkAcquireNextImageKHR(device, swapchain, 0, VK_NULL_HANDLE, window->device->fence, &index) != VK_SUCCESS)
        die("the swapchain has no image");
    await_fence(window->device);
    vkDestroySwapchainKHR(device, swapchain, NULL);
}

bool rare_case(struct window *window, const char *name, int number)
{
    static const struct {
        const char *name;
        void (*run)(struct window *window, int number);
    } cases[] = {{"early", early},
                 {"blends", blends_draw},
                 {"empty", empty},
                 {"features", features},
                 {"heap", heap},
                 {"input", input},
                 {"labels", threads_label},
                 {"late_geometry", late_geometry},
                 {"remapped_geometry", remapped_geometry},
                 {"planes", planes},
                 {"stall", stall},
                 {"threads", threads_draw},
                 {"views", views},
                 {"wide", wide},
                 {"misleading", misleading},
                 {"sets", sets},
                 {"counts", counts_inside},
                 {"counts_in_secondary", counts_in_secondary},
                 {"counts_layered", counts_layered},
                 {"counts_around", counts_around},
                 {"counts_marks", counts_marks},
                 {"counts_lists", counts_lists},
                 {"unannounced", draws_unannounced},
                 {"samplers", draws_samplers},
                 {"indirect", draws_indirect},
                 {"reduce", dispatches_reduce},
                 {"conditional", frames_conditional},
                 {"crowded", frames_crowded},
                 {"pyramid", frames_pyramid},
                 {"shadowed_alike", frames_shadowed_alike},
                 {"shadowed", frames_shadowed},
                 {"forgetful", frames_forgetful},
                 {"idle", threads_idle},
                 {"generated", translators_generated},
                 {"placed", translators_placed},
                 {"overlapped", translators_overlapped},
                 {"moved", translators_moved},
                 {"copied", translators_copied},
                 {"widened", translators_widened},
                 {"pushed", translators_pushed},
                 {"trimmed", translators_trimmed},
                 {"untested", translators_untested},
                 {"pick", copies_pick},
                 {"layered", copies_layered},
                 {"across", copies_across}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        if (!strcmp(name, cases[i].name)) {
            cases[i].run(window, number);
            return true;
        }
    }
    return false;
}
