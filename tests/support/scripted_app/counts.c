/* Frames that count their wall, square and mark with queries and in their shaders, and print the last frame's counts.
 * Every edge is at a multiple of four pixels, so that an eye of another size covers exactly as much. */
#include "scripted_app.h"

#include "counting.frag.h"
#include "counting.vert.h"
#include "lists.frag.h"
#include "marking.frag.h"
#include "through.geom.h"

#include <stdio.h>
#include <string.h>

#define DRAWS 3
#define FIRST_TICKET 100000
#define MOST_PIXELS (1 << 20)
#define UNTOUCHED 0x77777777U
#define COLOUR VK_IMAGE_ASPECT_COLOR_BIT
/* Vertices, primitives, vertex shaders, primitives before and after clipping, and fragment shaders. */
#define STATISTICS 0xe7
#define STATISTIC_COUNT 6

struct counters {
    uint32_t vertices[4], pixels[4], tickets[4], swapped[4], last_tickets[4];
    uint32_t layers[MOST_PIXELS];
};

/* What is copied on the GPU: with gaps, and in both widths. */
struct copies {
    uint32_t condition, padding;
    uint64_t statistics[DRAWS][STATISTIC_COUNT];
    struct {
        uint32_t count, available, gap;
    } samples[DRAWS];
};

enum pool {
    SAMPLES,
    STATISTIC,
    POOLS
};

static struct {
    VkQueryPool pools[POOLS];
    struct buffer counters, copies;
    struct image heads, small;
    struct bindings bindings;
    VkPipeline pipelines[2], small_pipeline, geometry_pipeline;
    float square_across;
} made;

static void draw(const struct window *window, VkCommandBuffer commands, uint32_t which)
{
    struct constants constants = scene_square(window);
    float size = which ? 16.0F / 15 : 16;
    for (int i = 0; i < 12; i++)
        constants.transform[i] *= size;
    constants.transform[12] = which ? made.square_across : 0;
    if (which == 0) {
        constants.transform[14] += 1;
        constants.transform[15] += 1;
        constants = scene_painted(window, constants, 100, 100, 100);
    } else if (which == 2) {
        constants = (struct constants){{0.1F, 0, 0, 0, 0, 2.0F / 15, 0, 0, 0, 0, 1, 0, -0.75F, -2.0F / 3, 0, 1}};
        constants = scene_painted(window, constants, 200, 40, 30);
    }
    vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_GRAPHICS, made.pipelines[which < 2]);
    vkCmdPushConstants(commands, made.bindings.layout, VK_SHADER_STAGE_VERTEX_BIT, 0, sizeof constants, &constants);
    vkCmdDraw(commands, 4, 1, 0, which);
}

static void begin_queries(VkCommandBuffer commands, uint32_t query)
{
    vkCmdBeginQuery(commands, made.pools[SAMPLES], query, VK_QUERY_CONTROL_PRECISE_BIT);
    vkCmdBeginQuery(commands, made.pools[STATISTIC], query, 0);
}

static void end_queries(VkCommandBuffer commands, uint32_t query)
{
    for (int pool = 0; pool < POOLS; pool++)
        vkCmdEndQuery(commands, made.pools[pool], query);
}

static void draw_nothing_with_geometry(VkCommandBuffer commands)
{
    vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_GRAPHICS, made.geometry_pipeline);
    vkCmdDraw(commands, 0, 1, 0, 0);
}

static void draw_each_in_queries(const struct window *window, VkCommandBuffer commands)
{
    bindings_bind(&made.bindings, commands, VK_PIPELINE_BIND_POINT_GRAPHICS);
    for (uint32_t which = 0; which < DRAWS; which++) {
        begin_queries(commands, which);
        if (made.geometry_pipeline && which == 1)
            draw_nothing_with_geometry(commands);
        draw(window, commands, which);
        end_queries(commands, which);
    }
}

static void begin_frame(const struct window *window)
{
    VkCommandBuffer commands = window->device->commands;
    struct counters *counters = (struct counters *)made.counters.words;
    const uint32_t areas[DRAWS] = {160 * 120, 32 * 32, 16 * 16};
    memset(counters, 0, sizeof *counters);
    for (int i = 0; i < DRAWS; i++) {
        counters->tickets[i] = FIRST_TICKET;
        counters->last_tickets[i] = FIRST_TICKET + areas[i] - 1;
    }
    for (int pool = 0; pool < POOLS; pool++)
        vkCmdResetQueryPool(commands, made.pools[pool], 0, DRAWS);
    transition(commands, made.heads.handle, COLOUR, VK_IMAGE_LAYOUT_UNDEFINED, VK_IMAGE_LAYOUT_GENERAL);
    vkCmdClearColorImage(commands, made.heads.handle, VK_IMAGE_LAYOUT_GENERAL, &(VkClearColorValue){0}, 1,
                         &(VkImageSubresourceRange){COLOUR, 0, 1, 0, 1});
    transition(commands, made.heads.handle, COLOUR, VK_IMAGE_LAYOUT_GENERAL, VK_IMAGE_LAYOUT_GENERAL);
}

static void record_inside(const struct window *window, uint32_t index)
{
    begin_frame(window);
    scene_begin(window, index, 0);
    draw_each_in_queries(window, window->device->commands);
    scene_end(window, index);
}

static void record_in_secondary(const struct window *window, uint32_t index)
{
    begin_frame(window);
    secondary_begin(window);
    draw_each_in_queries(window, window->device->secondary);
    CHECK(vkEndCommandBuffer(window->device->secondary));
    secondary_execute(window, index);
}

static void draw_small_pass(const struct window *window)
{
    VkCommandBuffer commands = window->device->commands;
    const struct constants whole = {{1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1}};
    pass_begin(commands, made.small, (VkExtent2D){8, 8}, 0);
    vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_GRAPHICS, made.small_pipeline);
    vkCmdPushConstants(commands, window->device->layout, VK_SHADER_STAGE_VERTEX_BIT, 0, sizeof whole, &whole);
    vkCmdDraw(commands, 4, 1, 0, 0);
    vkCmdEndRendering(commands);
}

/* The first query is around a pass on a small target and the window's pass, the second around nothing, and the third
 * around the small pass. */
static void record_around(const struct window *window, uint32_t index)
{
    VkCommandBuffer commands = window->device->commands;
    begin_frame(window);
    begin_queries(commands, 0);
    draw_small_pass(window);
    scene_begin(window, index, 0);
    bindings_bind(&made.bindings, commands, VK_PIPELINE_BIND_POINT_GRAPHICS);
    for (uint32_t which = 0; which < DRAWS; which++)
        draw(window, commands, which);
    scene_end(window, index);
    end_queries(commands, 0);
    begin_queries(commands, 1);
    end_queries(commands, 1);
    begin_queries(commands, 2);
    draw_small_pass(window);
    end_queries(commands, 2);
}

/* In a command buffer of its own, and on a condition that is false, which does not hold copies back. */
static void copy_results(const struct window *window)
{
    struct copies *copies = (struct copies *)made.copies.words;
    memset(copies, UNTOUCHED & 0xff, sizeof *copies);
    copies->condition = 0;
    VkCommandBuffer commands = commands_begin(window->device);
    VkConditionalRenderingBeginInfoEXT condition = {VK_STRUCTURE_TYPE_CONDITIONAL_RENDERING_BEGIN_INFO_EXT, NULL,
                                                    made.copies.handle};
    DEVICE_CALL(window, vkCmdBeginConditionalRenderingEXT)(commands, &condition);
    vkCmdCopyQueryPoolResults(commands, made.pools[SAMPLES], 0, DRAWS, made.copies.handle,
                              offsetof(struct copies, samples), sizeof *copies->samples,
                              VK_QUERY_RESULT_WITH_AVAILABILITY_BIT);
    vkCmdCopyQueryPoolResults(commands, made.pools[STATISTIC], 0, DRAWS, made.copies.handle,
                              offsetof(struct copies, statistics), sizeof *copies->statistics,
                              VK_QUERY_RESULT_64_BIT | VK_QUERY_RESULT_WAIT_BIT);
    DEVICE_CALL(window, vkCmdEndConditionalRenderingEXT)(commands);
    commands_run(window->device);
}

static void print_words(const char *name, const uint32_t *words)
{
    printf("count %s %u %u %u\n", name, words[0], words[1], words[2]);
}

static void print_statistics(const char *name, uint64_t statistics[DRAWS][STATISTIC_COUNT])
{
    printf("count %s", name);
    for (int i = 0; i < DRAWS * STATISTIC_COUNT; i++)
        printf(" %llu", (unsigned long long)statistics[i / STATISTIC_COUNT][i % STATISTIC_COUNT]);
    putchar('\n');
}

static void print_counts(const struct window *window)
{
    VkDevice device = window->device->handle;
    uint32_t samples[DRAWS];
    uint64_t statistics[DRAWS][STATISTIC_COUNT];
    CHECK(vkGetQueryPoolResults(device, made.pools[SAMPLES], 0, DRAWS, sizeof samples, samples, sizeof *samples,
                                VK_QUERY_RESULT_WAIT_BIT));
    CHECK(vkGetQueryPoolResults(device, made.pools[STATISTIC], 0, DRAWS, sizeof statistics, statistics,
                                sizeof *statistics, VK_QUERY_RESULT_64_BIT | VK_QUERY_RESULT_WAIT_BIT));
    print_words("samples", samples);
    print_statistics("statistics", statistics);

    copy_results(window);
    struct copies *copies = (struct copies *)made.copies.words;
    for (int i = 0; i < DRAWS; i++) {
        samples[i] = copies->samples[i].count;
        if (!copies->samples[i].available || copies->samples[i].gap != UNTOUCHED)
            die("a copy of a query is not laid out as asked");
    }
    print_words("copied_samples", samples);
    print_statistics("copied_statistics", copies->statistics);

    const struct counters *counters = (struct counters *)made.counters.words;
    uint32_t pixels_by_layers[4] = {0};
    for (uint32_t i = 0; i < 160 * 120; i++)
        pixels_by_layers[counters->layers[i] < 3 ? counters->layers[i] : 3]++;
    print_words("vertices", counters->vertices);
    print_words("pixels", counters->pixels);
    print_words("tickets", counters->tickets);
    print_words("swapped", counters->swapped);
    print_words("layers", pixels_by_layers);
}

static void make_objects(const struct window *window, const uint32_t *fragment, size_t fragment_bytes)
{
    VkDevice device = window->device->handle;
    for (int pool = 0; pool < POOLS; pool++) {
        VkQueryPoolCreateInfo info = {VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO,
                                      .queryType = pool ? VK_QUERY_TYPE_PIPELINE_STATISTICS : VK_QUERY_TYPE_OCCLUSION,
                                      .queryCount = DRAWS, .pipelineStatistics = pool ? STATISTICS : 0};
        CHECK(vkCreateQueryPool(device, &info, NULL, &made.pools[pool]));
    }
    made.counters = buffer_make(
        device, (VkBufferCreateInfo){.size = sizeof(struct counters), .usage = VK_BUFFER_USAGE_STORAGE_BUFFER_BIT});
    made.copies = buffer_make(device, (VkBufferCreateInfo){.size = sizeof(struct copies),
                                                           .usage = VK_BUFFER_USAGE_TRANSFER_DST_BIT |
                                                                    VK_BUFFER_USAGE_CONDITIONAL_RENDERING_BIT_EXT});
    made.heads = image_make(device,
                            gpu_image_info(VK_FORMAT_R32_UINT, window->chain.extent,
                                           VK_IMAGE_USAGE_STORAGE_BIT | VK_IMAGE_USAGE_TRANSFER_DST_BIT),
                            COLOUR);
    made.small = image_make(
        device, gpu_image_info(window->view_format, (VkExtent2D){8, 8}, VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT), COLOUR);
    const struct binding bound[] = {
        {VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, .buffer = made.counters.handle},
        {VK_DESCRIPTOR_TYPE_STORAGE_IMAGE, .view = made.heads.view},
    };
    made.bindings = bindings_make(device, bound, 2);
    for (int in_3d = 0; in_3d < 2; in_3d++) {
        const VkShaderModule modules[] = {module_make(device, counting_vert, sizeof counting_vert),
                                          module_make(device, fragment, fragment_bytes)};
        made.pipelines[in_3d] =
            pipeline_make(device, modules,
                          &(struct pipeline_shape){made.bindings.layout, window->chain.extent, window->view_format,
                                                   scene_depth_format(window), in_3d});
    }
    struct window small = *window;
    small.chain.extent = (VkExtent2D){8, 8};
    small.depthless = true;
    made.small_pipeline = scene_pipeline(&small, false, 0);
}

static void count_frames(struct window *window, int count, void (*record)(const struct window *window, uint32_t index))
{
    VkDevice device = window->device->handle;
    frames_draw(window, count, record);
    print_counts(window);
    for (int i = 0; i < 2; i++) {
        vkDestroyQueryPool(device, made.pools[i], NULL);
        vkDestroyPipeline(device, made.pipelines[i], NULL);
    }
    vkDestroyPipeline(device, made.small_pipeline, NULL);
    bindings_free(device, &made.bindings);
    buffer_free(device, made.counters);
    buffer_free(device, made.copies);
    image_free(device, made.heads);
    image_free(device, made.small);
}

void counts_inside(struct window *window, int count)
{
    make_objects(window, counting_frag, sizeof counting_frag);
    count_frames(window, count, record_inside);
}

void counts_in_secondary(struct window *window, int count)
{
    make_objects(window, counting_frag, sizeof counting_frag);
    count_frames(window, count, record_in_secondary);
}

/* A pipeline with a geometry shader is used inside the second query, for a driver that has no multiview for those. */
void counts_layered(struct window *window, int count)
{
    VkDevice device = window->device->handle;
    make_objects(window, counting_frag, sizeof counting_frag);
    const VkShaderModule modules[] = {module_make(device, counting_vert, sizeof counting_vert), scene_fragment(device)};
    struct pipeline_shape shape = {made.bindings.layout, window->chain.extent, window->view_format,
                                   scene_depth_format(window),
                                   .geometry = module_make(device, through_geom, sizeof through_geom)};
    made.geometry_pipeline = pipeline_make(device, modules, &shape);
    count_frames(window, count, record_inside);
    vkDestroyPipeline(device, made.geometry_pipeline, NULL);
    made.geometry_pipeline = VK_NULL_HANDLE;
}

void counts_around(struct window *window, int count)
{
    make_objects(window, counting_frag, sizeof counting_frag);
    count_frames(window, count, record_around);
}

/* Each draw's shader only marks it as seen, and the square is near the right edge of the game's view. */
void counts_marks(struct window *window, int count)
{
    made.square_across = 1.5F;
    make_objects(window, marking_frag, sizeof marking_frag);
    count_frames(window, count, record_inside);
    made.square_across = 0;
}

void counts_lists(struct window *window, int count)
{
    make_objects(window, lists_frag, sizeof lists_frag);
    count_frames(window, count, record_inside);
}
