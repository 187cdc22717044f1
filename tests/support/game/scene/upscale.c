/* From the scene's size to the picture's, in compute shaders. */
#include "scene/scene.h"

#define TILE_PIXELS 8

static struct image *add_picture(void)
{
    return add_image((struct image){VK_FORMAT_R16G16B16A16_SFLOAT, scene.picture});
}

static struct image *add_step(struct material material, uint32_t tile_pixels)
{
    VkExtent2D size = scene.picture;
    float width = (float)size.width, height = (float)size.height;
    material.storage = add_picture();
    struct pass pass = {PASS_COMPUTE, .groups = {(size.width + tile_pixels - 1) / tile_pixels,
                                                 (size.height + tile_pixels - 1) / tile_pixels}};
    add_draw(add_material(add_pass(pass), material),
             add_item((struct item){scene.triangle, .values = {{width, height, 1 / width, 1 / height}}}));
    return material.storage;
}

/* The history is the frame before alone, so that two frames make the truth. */
static struct image *add_temporal(struct image *source)
{
    struct image *history = add_picture();
    struct image *mixed = add_step((struct material){.compute = "upscale.comp-accumulate",
                                                     .images = {source, history, scene.depth, scene.velocities}},
                                   TILE_PIXELS);
    struct image *alone = add_step((struct material){.compute = "upscale.comp", .images = {source}}, TILE_PIXELS);
    add_pass((struct pass){PASS_COPY, {history}, .source = alone});
    return mixed;
}

struct image *add_upscaler(struct image *source)
{
    if (chosen("upscaler", "temporal"))
        return add_temporal(source);
    return add_step((struct material){.compute = "upscale.comp-spatial", .images = {source}}, 2 * TILE_PIXELS);
}
