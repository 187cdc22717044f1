/* Post-processing. Radii are fractions of the picture, so that the truth is the same at every size. */
#include "scene/scene.h"

#include <stdio.h>

#define LONG_CHAIN 10
#define ATLAS_HEIGHT 1.5f /* over the scene's */

static struct image *filtered(const char *fragment, struct image *source, uint32_t divisor)
{
    struct image *target = add_target(source->format, divisor);
    add_filter(target, (struct material){.fragment = fragment, .images = {source}});
    return target;
}

static struct image *add_long_chain(struct image *source)
{
    struct image *chain[LONG_CHAIN];
    for (int i = 0; i < LONG_CHAIN; i++) {
        source = chain[i] = filtered(i % 2 ? "post.frag-fetch" : "post.frag", source, 1);
        if (enabled("alias") && i >= 2)
            source->alias = chain[i % 2];
    }
    /* Images that share memory need the same size of it. */
    for (int i = 0; i < LONG_CHAIN; i++)
        chain[i]->usage |= VK_IMAGE_USAGE_TRANSFER_SRC_BIT | VK_IMAGE_USAGE_SAMPLED_BIT;
    return source;
}

/* A compute shader fills an array, which is copied, and one layer of the copy is drawn to. */
static struct image *add_array(struct image *source)
{
    struct image like = {source->format, scene.extent, .layers = 3, .usage = VK_IMAGE_USAGE_STORAGE_BIT};
    struct image *filled = add_image(like);
    struct image *copy = add_image(like);
    add_dispatch((struct material){.compute = "post.comp-array", .images = {source}, .storage = filled},
                 scene.extent.width, scene.extent.height);
    add_pass((struct pass){PASS_COPY, {copy}, .source = filled});
    add_filter(copy, (struct material){.fragment = "post.frag-bright", .images = {source}})->layer = 1;
    return copy;
}

/* As a toolkit shows its 3D view: as one more rectangle, placed by a matrix and ordered by depth. */
static void add_tested_rectangle(struct image *source)
{
    scene.pass = add_scene_pass((struct pass){.color = {graph.screen}, .depth = add_target(VK_FORMAT_D32_SFLOAT, 1)});
    struct material material = {"hud.vert-matrix", .fragment = "post.frag-plain", .depth = DEPTH_TEST,
                                .images = {source}};
    add_draw(add_material(scene.pass, material),
             add_item((struct item){scene.quad, .camera = CAMERA_HUD, .model = glms_mat4_identity()}));
}

/* Returns the image that the scene goes on from. */
static struct image *add_detour(struct image *source, VkExtent2D extent)
{
    struct image *detour = add_image((struct image){VK_FORMAT_R8G8B8A8_UNORM, extent});
    if (chosen("detour_by", "upload")) {
        detour->pixels = gpu_calloc((size_t)extent.width * extent.height, sizeof *detour->pixels);
        detour->usage = VK_IMAGE_USAGE_SAMPLED_BIT;
        return source;
    }
    if (chosen("detour_by", "blit")) {
        add_pass((struct pass){PASS_BLIT, {detour}, .source = source});
        return detour;
    }
    const char *fragment = chosen("detour_by", "fetch") ? "post.frag-fetch_by_varying" : "post.frag";
    add_filter(detour, (struct material){.fragment = fragment, .images = {source}});
    if (chosen("detour_by", "mips")) {
        detour->levels = 1 + (uint32_t)log2(MAX(extent.width, extent.height));
        add_pass((struct pass){PASS_LEVELS, {detour}, .keep_color = true});
    } else if (chosen("detour_by", "compute")) {
        struct image *stored = add_image((struct image){VK_FORMAT_R16G16B16A16_SFLOAT, extent});
        add_dispatch((struct material){.compute = "post.comp", .images = {detour}, .storage = stored}, extent.width,
                     extent.height);
        return stored;
    }
    return detour;
}

/* Two pooled targets, and the same shaders throughout. */
static void add_turning_chain(struct image *source, int length)
{
    struct image *pool[] = {add_target(source->format, 1), add_target(source->format, 1)};
    const struct item *items[] = {add_item((struct item){scene.triangle}),
                                  add_item((struct item){scene.triangle, .values.x = 1})};
    bool upside_down = chosen("y", "last_pass");
    for (int i = 0; i <= length; i++) {
        bool turns = i < length ? i % 3 == 0 : upside_down;
        struct image *target = i < length ? pool[i % 2] : graph.screen;
        scene.pass = add_scene_pass((struct pass){.color = {target}});
        add_draw(add_material(scene.pass, (struct material){"fullscreen.vert-by_item", .fragment = "post.frag-plain",
                                                            .images = {source}, .no_vertices = true}),
                 items[turns]);
        upside_down ^= turns;
        source = target;
    }
}

static bool has_history(void)
{
    return chosen("post", "history") || chosen("post", "reprojected");
}

bool needs_frame_before(void)
{
    return has_history() || chosen("upscaler", "temporal");
}

/* The ways to the window that need no effect of post.frag's. False if none is chosen. */
static bool add_plain_ending(struct image *source)
{
    if (number("chain") > 0) {
        add_turning_chain(source, (int)number("chain"));
        return true;
    }
    if (chosen("post", "tested")) {
        add_tested_rectangle(source);
        return true;
    }
    if (chosen("post", "long"))
        source = add_long_chain(source);
    if (chosen("post", "long") || chosen("post", "blit") || chosen("post", "copy")) {
        add_pass((struct pass){chosen("post", "copy") ? PASS_COPY : PASS_BLIT,
                               {graph.screen},
                               .source = source,
                               .flipped = chosen("y", "last_pass")});
        return true;
    }
    return false;
}

struct area scene_region(void)
{
    float region[2] = {1, 1 / ATLAS_HEIGHT};
    if (!chosen("post", "atlas"))
        numbers("region", region, 2);
    return (struct area){0, 0, region[0], region[1]};
}

static void show_region(void)
{
    struct area region = scene_region();
    scene.pass->draws[0].item = add_item((struct item){scene.triangle, .values = {{region.width, region.height}}});
}

/* A storage image with the scene at its top, and room for its smaller levels below. */
static struct image *add_atlas(struct image *source)
{
    VkExtent2D extent = {scene.extent.width, (uint32_t)((float)scene.extent.height * ATLAS_HEIGHT)};
    struct image *atlas = add_image((struct image){source->format, extent});
    add_dispatch((struct material){.compute = "post.comp", .images = {source}, .storage = atlas}, scene.extent.width,
                 scene.extent.height);
    return atlas;
}

static void scissor_above_status_bar(void)
{
    if (chosen("band", "on") && !*setting("png"))
        scene.pass->draws[0].item = add_item((struct item){scene.triangle, .scissor = {0, 0, 1, 0.84f}});
}

void add_post(void)
{
    struct image *source = scene.color;
    float detour[2];
    if (numbers("detour", detour, 2))
        source = add_detour(source, (VkExtent2D){(uint32_t)detour[0], (uint32_t)detour[1]});
    if (enabled("upscaler"))
        source = add_upscaler(source);
    struct material last = {.fragment = "post.frag", .images = {source}};
    scene.color = graph.screen;
    scene.pass = NULL;
    if (add_plain_ending(source))
        return;

    static char fragment[64];
    snprintf(fragment, sizeof fragment, "post.frag-%s", chosen("post", "atlas") ? "region" : setting("post"));
    if (enabled("post") && !chosen("post", "sample") && !chosen("post", "compute"))
        last.fragment = fragment;
    if (chosen("post", "bloom")) {
        struct image *bright = filtered("post.frag-bright", source, 2);
        last.images[1] = filtered("post.frag-down", filtered("post.frag-across", bright, 2), 4);
    } else if (chosen("post", "compute")) {
        last.images[0] = add_target(source->format, 1);
        add_dispatch((struct material){.compute = "post.comp", .images = {source}, .storage = last.images[0]},
                     scene.extent.width, scene.extent.height);
    } else if (chosen("post", "atlas")) {
        last.images[0] = add_atlas(source);
    } else if (chosen("post", "array")) {
        last.images[0] = add_array(source);
    } else if (has_history()) {
        last.images[1] = add_target(source->format, 1);
        last.images[2] = chosen("post", "reprojected") ? scene.depth : NULL;
    } else if (chosen("post", "mips")) {
        source->levels = 1 + (uint32_t)log2(MAX(source->extent.width, source->extent.height));
        add_pass((struct pass){PASS_LEVELS, {source}, .keep_color = true});
    } else if (source->eyes && !graph.screen->eyes) {
        last.fragment = "post.frag-layers";
    }
    if (chosen("y", "last_pass"))
        last.vertex = "fullscreen.vert-flip";
    scene.pass = add_filter(graph.screen, last);
    if (chosen("post", "region") || chosen("post", "atlas"))
        show_region();
    scissor_above_status_bar();
    if (has_history())
        add_pass((struct pass){PASS_COPY, {last.images[1]}, .source = source});
}

/* The largest that has the picture's shape, in the middle of the window. */
static struct area between_bars(VkExtent2D window)
{
    float width = (float)(scene.picture.width * window.height) / (float)(scene.picture.height * window.width);
    return width < 1 ? (struct area){(1 - width) / 2, 0, width, 1}
                     : (struct area){0, (1 - 1 / width) / 2, 1, 1 / width};
}

static const struct item *add_boxed_item(void)
{
    struct area box = between_bars(graph.screen->extent);
    return add_item((struct item){scene.quad, .values = {{box.x, box.y, box.width, box.height}}});
}

/* As an emulator shows its console's picture. */
static void add_boxed_quad(struct image *back)
{
    scene.pass = add_filter(graph.screen,
                            (struct material){"fullscreen.vert-quad", .fragment = "post.frag-plain", .images = {back}});
    scene.pass->draws[0].item = add_boxed_item();
}

/* As Proton's full-screen scaler does, where it may not store to the swapchain. */
static void add_computed_box(struct image *back)
{
    VkExtent2D window = graph.screen->extent;
    struct image *scaled = add_image((struct image){VK_FORMAT_R16G16B16A16_SFLOAT, window});
    add_dispatch((struct material){.compute = "post.comp-boxed", .images = {back}, .storage = scaled}, window.width,
                 window.height);
    scene.pass = add_pass((struct pass){PASS_BLIT, {graph.screen}, .source = scaled});
}

void add_window(void)
{
    float size[2];
    if (!*setting("png") && numbers("window", size, 2)) {
        struct image *back = graph.screen;
        back->is_early = true;
        graph.screen = add_image((struct image){back->format, {(uint32_t)size[0], (uint32_t)size[1]}, .kept = true});
        if (chosen("window_by", "blit") || chosen("window_by", "blit_boxed"))
            scene.pass = add_pass((struct pass){PASS_BLIT, {graph.screen}, .source = back});
        else if (chosen("window_by", "quad_boxed"))
            add_boxed_quad(back);
        else if (chosen("window_by", "compute_boxed"))
            add_computed_box(back);
        else
            scene.pass =
                add_filter(graph.screen, (struct material){.fragment = "post.frag-fetch_by_varying", .images = {back}});
        if (chosen("window_by", "draw_boxed") || chosen("window_by", "blit_boxed"))
            scene.pass->region = between_bars(graph.screen->extent);
    }
    if (!enabled("window_bar"))
        return;
    scene.pass = add_scene_pass((struct pass){.color = {graph.screen}, .keep_color = true});
    add_status_bar();
}
