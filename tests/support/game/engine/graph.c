#include "engine/graph.h"

#include <string.h>

struct graph graph;

struct image *add_image(struct image image)
{
    if (graph.image_count == MAX_IMAGES)
        die("too many images");
    image.eyes = image.eyes && graph.multiview;
    image.layers = image.eyes ? 2 : MAX(image.layers, 1);
    image.levels = MAX(image.levels, 1);
    image.samples = MAX(image.samples, 1);
    graph.images[graph.image_count] = image;
    return &graph.images[graph.image_count++];
}

static void use(struct image *image, VkImageUsageFlags usage, bool reads)
{
    if (!image)
        return;
    image->usage |= usage;
    image->kept |= reads;
}

struct pass *add_pass(struct pass pass)
{
    if (graph.pass_count == MAX_PASSES)
        die("too many passes");
    VkImageUsageFlags input = pass.two_subpasses ? VK_IMAGE_USAGE_INPUT_ATTACHMENT_BIT : 0;
    use(pass.color[0], pass.kind == PASS_DRAW ? VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT : VK_IMAGE_USAGE_TRANSFER_DST_BIT,
        pass.keep_color);
    use(pass.color[1], VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT | input, false);
    use(pass.color[2], VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT | input, false);
    use(pass.depth, VK_IMAGE_USAGE_DEPTH_STENCIL_ATTACHMENT_BIT | input, pass.keep_depth);
    use(pass.resolve, VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT, false);
    use(pass.source, VK_IMAGE_USAGE_TRANSFER_SRC_BIT, true);
    pass.shared |= graph.multiview && pass.color[0] && !pass.color[0]->eyes;
    graph.passes[graph.pass_count] = pass;
    return &graph.passes[graph.pass_count++];
}

struct material *add_material(struct pass *pass, struct material material)
{
    for (int i = 0; i < MATERIAL_IMAGES; i++)
        use(material.images[i], VK_IMAGE_USAGE_SAMPLED_BIT, true);
    use(material.storage, VK_IMAGE_USAGE_STORAGE_BIT, false);
    material.pass = pass;
    material.index = graph.material_count++;
    material.next = graph.materials;
    graph.materials = gpu_calloc(1, sizeof material);
    *graph.materials = material;
    return graph.materials;
}

struct item *add_item(struct item item)
{
    if (graph.item_count == MAX_ITEMS)
        die("too many items");
    item.index = graph.item_count++;
    item.part = item.part ? item.part : PART_WORLD;
    item.own_view = item.viewport.width > 0 || item.scissor.width > 0 || item.max_depth > 0;
    graph.items[item.index] = item;
    return &graph.items[item.index];
}

void add_draw(const struct material *material, const struct item *item)
{
    struct pass *pass = material->pass;
    if (pass->draw_count == pass->draw_capacity) {
        pass->draw_capacity = 2 * pass->draw_capacity + 16;
        struct draw *draws = gpu_calloc(pass->draw_capacity, sizeof *draws);
        if (pass->draw_count)
            memcpy(draws, pass->draws, pass->draw_count * sizeof *draws);
        pass->draws = draws;
    }
    pass->draws[pass->draw_count++] = (struct draw){material, item};
    for (int i = 0; i < MATERIAL_IMAGES; i++)
        if (material->images[i])
            graph.uniforms.items[item->index].images[i] = (uint32_t)(material->images[i] - graph.images);
}

VkExtent2D pass_extent(const struct pass *pass)
{
    return (pass->color[0] ? pass->color[0] : pass->depth)->extent;
}
