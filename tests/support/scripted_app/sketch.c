/* Draws with shaders that a test has made up: N.vert.spv and N.frag.spv in the working directory, for N from 0, with
 * the file `uniforms` at binding 0. Pair 0 paints what the others may sample: a colour and a depth target of the
 * window's size at bindings 1 and 2, and a small texture at 3. Each other pair's picture is saved as N.rgba. */
#include "scripted_app.h"

#include <stdio.h>

#define COLOUR VK_IMAGE_ASPECT_COLOR_BIT
#define DEPTH VK_IMAGE_ASPECT_DEPTH_BIT
#define GENERAL VK_IMAGE_LAYOUT_GENERAL
#define FILE_WORDS (1 << 16)
#define BINDINGS 4
#define VERTICES 24

struct canvas {
    VkExtent2D extent;
    struct image colour, depth;
};

struct studio {
    struct device *device;
    struct canvas scene, texture, result;
    struct buffer uniforms, pixels;
    VkSampler sampler;
    VkDescriptorSetLayout set_layout;
    VkDescriptorPool pool;
    VkDescriptorSet set;
    VkPipelineLayout layout;
};

static size_t read_words(const char *path, uint32_t *words)
{
    FILE *file = fopen(path, "rb");
    if (!file)
        die(path);
    size_t count = fread(words, sizeof *words, FILE_WORDS, file);
    fclose(file);
    return count;
}

static struct canvas canvas_make(VkDevice device, VkExtent2D extent)
{
    VkImageUsageFlags read = VK_IMAGE_USAGE_SAMPLED_BIT | VK_IMAGE_USAGE_TRANSFER_SRC_BIT;
    VkImageCreateInfo colour =
                          gpu_image_info(VK_FORMAT_R8G8B8A8_UNORM, extent, read | VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT),
                      depth = gpu_image_info(VK_FORMAT_D32_SFLOAT, extent,
                                             read | VK_IMAGE_USAGE_DEPTH_STENCIL_ATTACHMENT_BIT);
    return (struct canvas){extent, image_make(device, colour, COLOUR), image_make(device, depth, DEPTH)};
}

static void make_set(struct studio *studio)
{
    VkDevice device = studio->device->handle;
    VkDescriptorSetLayoutBinding bindings[BINDINGS];
    for (uint32_t i = 0; i < BINDINGS; i++)
        bindings[i] = (VkDescriptorSetLayoutBinding){
            i, i ? VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER : VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER, 1,
            VK_SHADER_STAGE_ALL};
    VkDescriptorSetLayoutCreateInfo set_layout = {VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO,
                                                  .bindingCount = BINDINGS, .pBindings = bindings};
    CHECK(vkCreateDescriptorSetLayout(device, &set_layout, NULL, &studio->set_layout));
    VkPipelineLayoutCreateInfo layout = {VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO, .setLayoutCount = 1,
                                         .pSetLayouts = &studio->set_layout};
    CHECK(vkCreatePipelineLayout(device, &layout, NULL, &studio->layout));
    VkDescriptorPoolSize sizes[] = {{bindings[0].descriptorType, 1}, {bindings[1].descriptorType, BINDINGS - 1}};
    VkDescriptorPoolCreateInfo pool = {VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO, .maxSets = 1, .poolSizeCount = 2,
                                       .pPoolSizes = sizes};
    CHECK(vkCreateDescriptorPool(device, &pool, NULL, &studio->pool));
    VkDescriptorSetAllocateInfo set = {VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO, NULL, studio->pool, 1,
                                       &studio->set_layout};
    CHECK(vkAllocateDescriptorSets(device, &set, &studio->set));
    VkSamplerCreateInfo sampler = {VK_STRUCTURE_TYPE_SAMPLER_CREATE_INFO, .magFilter = VK_FILTER_LINEAR,
                                   .minFilter = VK_FILTER_LINEAR, .addressModeU = VK_SAMPLER_ADDRESS_MODE_CLAMP_TO_EDGE,
                                   .addressModeV = VK_SAMPLER_ADDRESS_MODE_CLAMP_TO_EDGE};
    CHECK(vkCreateSampler(device, &sampler, NULL, &studio->sampler));

    VkImageView views[] = {VK_NULL_HANDLE, studio->scene.colour.view, studio->scene.depth.view,
                           studio->texture.colour.view};
    for (uint32_t i = 0; i < BINDINGS; i++) {
        VkWriteDescriptorSet write = {VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
                                      NULL,
                                      studio->set,
                                      i,
                                      0,
                                      1,
                                      bindings[i].descriptorType,
                                      &(VkDescriptorImageInfo){studio->sampler, views[i], GENERAL},
                                      &(VkDescriptorBufferInfo){studio->uniforms.handle, 0, 1024}};
        vkUpdateDescriptorSets(device, 1, &write, 0, NULL);
    }
}

/* Every third pair is not tested against depth, as a game's 2D is not. */
static VkPipeline make_pipeline(const struct studio *studio, int pair, VkExtent2D extent)
{
    static uint32_t words[FILE_WORDS];
    VkShaderModule modules[2];
    for (int i = 0; i < 2; i++) {
        char path[32];
        snprintf(path, sizeof path, "%d.%s.spv", pair, i ? "frag" : "vert");
        VkShaderModuleCreateInfo code = {VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO,
                                         .codeSize = read_words(path, words) * sizeof *words, .pCode = words};
        CHECK(vkCreateShaderModule(studio->device->handle, &code, NULL, &modules[i]));
    }
    return pipeline_make(studio->device->handle, modules,
                         &(struct pipeline_shape){studio->layout, extent, VK_FORMAT_R8G8B8A8_UNORM,
                                                  VK_FORMAT_D32_SFLOAT, pair % 3 != 2});
}

static void paint(const struct studio *studio, const struct canvas *canvas, int pair)
{
    VkPipeline pipeline = make_pipeline(studio, pair, canvas->extent);
    VkRenderingAttachmentInfo colour = {VK_STRUCTURE_TYPE_RENDERING_ATTACHMENT_INFO, .imageView = canvas->colour.view,
                                        .imageLayout = GENERAL, .loadOp = VK_ATTACHMENT_LOAD_OP_CLEAR},
                              depth = colour;
    depth.imageView = canvas->depth.view;
    depth.clearValue.depthStencil.depth = 1;
    VkRenderingInfo pass = {VK_STRUCTURE_TYPE_RENDERING_INFO, NULL, 0, {{0}, canvas->extent}, 1, 0, 1, &colour, &depth};
    VkBufferImageCopy all = {.imageSubresource = {COLOUR, 0, 0, 1},
                             .imageExtent = {canvas->extent.width, canvas->extent.height, 1}};

    VkCommandBuffer commands = commands_begin(studio->device);
    transition(commands, canvas->colour.handle, COLOUR, VK_IMAGE_LAYOUT_UNDEFINED, GENERAL);
    transition(commands, canvas->depth.handle, DEPTH, VK_IMAGE_LAYOUT_UNDEFINED, GENERAL);
    vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_GRAPHICS, pipeline);
    vkCmdBindDescriptorSets(commands, VK_PIPELINE_BIND_POINT_GRAPHICS, studio->layout, 0, 1, &studio->set, 0, NULL);
    vkCmdBeginRendering(commands, &pass);
    vkCmdDraw(commands, VERTICES, 2, 0, 0);
    vkCmdEndRendering(commands);
    transition(commands, canvas->colour.handle, COLOUR, GENERAL, GENERAL);
    transition(commands, canvas->depth.handle, DEPTH, GENERAL, GENERAL);
    vkCmdCopyImageToBuffer(commands, canvas->colour.handle, GENERAL, studio->pixels.handle, 1, &all);
    commands_run(studio->device);
    vkDestroyPipeline(studio->device->handle, pipeline, NULL);
}

static void studio_finish(const struct studio *studio)
{
    VkDevice device = studio->device->handle;
    vkDestroySampler(device, studio->sampler, NULL);
    vkDestroyDescriptorPool(device, studio->pool, NULL);
    vkDestroyPipelineLayout(device, studio->layout, NULL);
    vkDestroyDescriptorSetLayout(device, studio->set_layout, NULL);
    buffer_free(device, studio->pixels);
    buffer_free(device, studio->uniforms);
    const struct canvas *canvases[] = {&studio->scene, &studio->texture, &studio->result};
    for (int i = 0; i < 3; i++) {
        image_free(device, canvases[i]->colour);
        image_free(device, canvases[i]->depth);
    }
}

void sketch_pairs(struct window *window, int count)
{
    VkDevice device = window->device->handle;
    VkExtent2D extent = window->chain.extent;
    size_t size = sizeof(uint32_t) * extent.width * extent.height;
    struct studio studio = {
        window->device,
        canvas_make(device, extent),
        canvas_make(device, (VkExtent2D){16, 16}),
        canvas_make(device, extent),
        buffer_make(device, (VkBufferCreateInfo){.size = sizeof(uint32_t[FILE_WORDS]),
                                                 .usage = VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT}),
        buffer_make(device, (VkBufferCreateInfo){.size = size, .usage = VK_BUFFER_USAGE_TRANSFER_DST_BIT}),
    };
    read_words("uniforms", studio.uniforms.words);
    make_set(&studio);
    paint(&studio, &studio.texture, 0);
    for (int pair = 1; pair <= count; pair++) {
        paint(&studio, &studio.scene, 0);
        paint(&studio, &studio.result, pair);
        char path[32];
        snprintf(path, sizeof path, "%d.rgba", pair);
        FILE *file = fopen(path, "wb");
        if (!file || fwrite(studio.pixels.words, 1, size, file) != size || fclose(file))
            die(path);
        window_draw(window);
    }
    studio_finish(&studio);
}
