/* Frames whose scene is halved twice in compute, into the levels of a screen-sized image. The quarter is shown. */
#include "levels.h"
#include "scripted_app.h"

#include "levels_counting.h"
#include "levels_plain.h"
#include "levels_steered.h"

#include <stdio.h>

#define COLOUR VK_IMAGE_ASPECT_COLOR_BIT
#define GENERAL VK_IMAGE_LAYOUT_GENERAL
#define FORMAT VK_FORMAT_R8G8B8A8_UNORM
#define LEVELS 3
#define FRAMES 6

/* As in levels.comp. */
struct reduction_state {
    uint32_t counts[3];
    uint32_t groups_done, last_groups, next_job, lock;
};

static struct {
    int way;
    struct image pyramid, counter;
    VkImageView levels[LEVELS];
    struct buffer state;
    struct bindings bindings;
    VkPipeline half, counting, quarter;
} made;

static bool has_last_group(void)
{
    return made.way >= LAST_GROUP && made.way <= LAST_GROUP_WITH_LOCK;
}

static void blit(VkCommandBuffer commands, VkImage from, uint32_t level, VkImage to, VkExtent2D size)
{
    const int32_t width = (int32_t)size.width, height = (int32_t)size.height;
    const VkImageBlit all = {{COLOUR, level, 0, 1},
                             {{0}, {width >> level, height >> level, 1}},
                             {COLOUR, 0, 0, 1},
                             {{0}, {width, height, 1}}};
    wait_for_all(commands);
    vkCmdBlitImage(commands, from, GENERAL, to, GENERAL, 1, &all, VK_FILTER_NEAREST);
}

static void use(VkCommandBuffer commands, VkPipeline pipeline)
{
    wait_for_all(commands);
    vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE, pipeline);
}

static void reduce(VkCommandBuffer commands, VkExtent2D size)
{
    bindings_bind(&made.bindings, commands, VK_PIPELINE_BIND_POINT_COMPUTE);
    use(commands, has_last_group() ? made.quarter : made.half);
    vkCmdDispatch(commands, size.width / 2 / TILE, size.height / 2 / TILE, 1);
    if (has_last_group())
        return;
    if (made.way == INDIRECT || made.way == INDIRECT_DEEP) {
        use(commands, made.counting);
        vkCmdDispatch(commands, 1, 1, 1);
        use(commands, made.quarter);
        vkCmdDispatchIndirect(commands, made.state.handle, 0);
        return;
    }
    use(commands, made.quarter);
    if (made.way == PLAIN)
        vkCmdDispatch(commands, size.width / 4 / TILE + 1, size.height / 4 / TILE + 1, 1);
    else
        vkCmdDispatch(commands, 1, 1, made.way == DEEP ? DEEP_COUNT : 3);
}

static void record_reduced(const struct window *window, uint32_t index)
{
    VkCommandBuffer commands = window->device->commands;
    const VkImage shown = window->chain.images[index];
    const VkImageSubresourceRange all = {COLOUR, 0, LEVELS, 0, 1};
    ((struct reduction_state *)made.state.words)->next_job = FIRST_JOB;
    const struct image scene = window->chain.colour;
    const struct window inner = window_aimed_at(window, scene);
    scene_begin(&inner, 0, 0);
    scene_draw_world(&inner);
    scene_end(&inner, 0);
    transition(commands, scene.handle, COLOUR, VK_IMAGE_LAYOUT_COLOR_ATTACHMENT_OPTIMAL, GENERAL);
    transition(commands, shown, COLOUR, VK_IMAGE_LAYOUT_UNDEFINED, GENERAL);
    transition_range(commands, made.pyramid.handle, all, VK_IMAGE_LAYOUT_UNDEFINED, GENERAL);
    vkCmdClearColorImage(commands, made.pyramid.handle, GENERAL, &(VkClearColorValue){{0, 0, 1, 1}}, 1, &all);
    blit(commands, scene.handle, 0, made.pyramid.handle, window->chain.extent);
    reduce(commands, window->chain.extent);
    blit(commands, made.pyramid.handle, LEVELS - 1, shown, window->chain.extent);
    transition(commands, shown, COLOUR, GENERAL, VK_IMAGE_LAYOUT_PRESENT_SRC_KHR);
}

static VkPipeline pipeline_for(VkDevice device, const uint32_t *words, size_t size_bytes, int job)
{
    VkSpecializationInfo constants = {1, &(VkSpecializationMapEntry){0, 0, sizeof job}, sizeof job, &job};
    return compute_pipeline_make(device, made.bindings.layout, module_make(device, words, size_bytes), &constants);
}

static void make_images(const struct window *window)
{
    VkDevice device = window->device->handle;
    const VkImageUsageFlags usage = VK_IMAGE_USAGE_STORAGE_BIT | VK_IMAGE_USAGE_TRANSFER_DST_BIT;
    VkImageCreateInfo info = gpu_image_info(FORMAT, window->chain.extent, usage | VK_IMAGE_USAGE_TRANSFER_SRC_BIT);
    info.mipLevels = LEVELS;
    made.pyramid = image_make(device, info, COLOUR);
    for (uint32_t level = 0; level < LEVELS; level++) {
        VkImageViewCreateInfo view = {VK_STRUCTURE_TYPE_IMAGE_VIEW_CREATE_INFO, .image = made.pyramid.handle,
                                      .viewType = VK_IMAGE_VIEW_TYPE_2D, .format = FORMAT,
                                      .subresourceRange = {COLOUR, level, 1, 0, 1}};
        CHECK(vkCreateImageView(device, &view, NULL, &made.levels[level]));
    }
    made.counter = image_make(device, gpu_image_info(VK_FORMAT_R32_UINT, (VkExtent2D){1, 1}, usage), COLOUR);
    VkCommandBuffer commands = commands_begin(window->device);
    transition(commands, made.counter.handle, COLOUR, VK_IMAGE_LAYOUT_UNDEFINED, GENERAL);
    vkCmdClearColorImage(commands, made.counter.handle, GENERAL, &(VkClearColorValue){0}, 1,
                         &(VkImageSubresourceRange){COLOUR, 0, 1, 0, 1});
    commands_run(window->device);
}

static void make_objects(const struct window *window)
{
    VkDevice device = window->device->handle;
    make_images(window);
    made.state = buffer_make(device, (VkBufferCreateInfo){.size = sizeof(struct reduction_state),
                                                          .usage = VK_BUFFER_USAGE_STORAGE_BUFFER_BIT |
                                                                   VK_BUFFER_USAGE_INDIRECT_BUFFER_BIT});
    *(struct reduction_state *)made.state.words = (struct reduction_state){0};
    const struct binding bound[] = {
        {VK_DESCRIPTOR_TYPE_STORAGE_IMAGE, .view = made.levels[0]},
        {VK_DESCRIPTOR_TYPE_STORAGE_IMAGE, .view = made.levels[1]},
        {VK_DESCRIPTOR_TYPE_STORAGE_IMAGE, .view = made.levels[2]},
        {VK_DESCRIPTOR_TYPE_STORAGE_IMAGE, .view = made.counter.view},
        {VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, .buffer = made.state.handle},
    };
    made.bindings = bindings_make(device, bound, sizeof bound / sizeof *bound);
    made.half = pipeline_for(device, levels_plain, sizeof levels_plain, HALF);
    made.counting = pipeline_for(device, levels_counting, sizeof levels_counting, made.way);
    made.quarter = has_last_group() || made.way == QUEUED
                       ? pipeline_for(device, levels_steered, sizeof levels_steered, made.way)
                       : pipeline_for(device, levels_plain, sizeof levels_plain, made.way);
}

/* `way` is one of levels.h. Prints what the last frame left in the shaders' buffer. */
void dispatches_reduce(struct window *window, int way)
{
    VkDevice device = window->device->handle;
    made.way = way;
    make_objects(window);
    frames_draw(window, FRAMES, record_reduced);
    fputs("state", stdout);
    for (size_t i = 0; i < sizeof(struct reduction_state) / sizeof(uint32_t); i++)
        printf(" %u", made.state.words[i]);
    putchar('\n');

    vkDestroyPipeline(device, made.half, NULL);
    vkDestroyPipeline(device, made.counting, NULL);
    vkDestroyPipeline(device, made.quarter, NULL);
    bindings_free(device, &made.bindings);
    buffer_free(device, made.state);
    for (int level = 0; level < LEVELS; level++)
        vkDestroyImageView(device, made.levels[level], NULL);
    image_free(device, made.pyramid);
    image_free(device, made.counter);
}
